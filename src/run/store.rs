//! What runs keep in `state_dir`, away from the report: the lock, the list of runs, raw mail, baselines
//! and the details of watched items.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::{self, File, TryLockError},
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, bail};
use serde::{Deserialize, Serialize};

use super::{
    baselines::Baselines,
    details::{ItemDetails, StoredDetails},
};
use crate::{
    config::Config,
    evidence::{EarlierRun, Entry, EvidenceId, Journal, Mode, RunId, Started, Verdict},
    protocol::MessageId,
    report::{Sources, folder::Folder},
    support::{digest::Digest, private},
};

/// One account's private folder. Holding this is holding the account's lock.
#[derive(Debug)]
pub struct RunStore {
    path: PathBuf,
    /// The system releases it when the process ends, however that happens.
    _lock: File,
}

/// One line of `runs.jsonl`. A later line for a run gives its later verdict.
#[derive(Serialize, Deserialize)]
struct Listed {
    mode: Mode,
    #[serde(flatten)]
    run: EarlierRun,
    /// Where its report was written. That knows of a failure which the run did not live to list.
    #[serde(default)]
    folder: Option<String>,
}

impl RunStore {
    pub fn lock(config: &Config) -> anyhow::Result<Self> {
        let path = account_folder(config);
        let lock = private::open(&path.join("lock")).with_context(|| cannot_write(&path))?;
        match lock.try_lock() {
            Ok(()) => Ok(Self { path, _lock: lock }),
            Err(TryLockError::WouldBlock) => bail!(
                "another run holds the lock for {}; wait until it ends, or stop it with Ctrl-C",
                config.account
            ),
            Err(TryLockError::Error(error)) => Err(error).with_context(|| cannot_write(&path)),
        }
    }

    /// The raw mail that a run kept, which needs no lock to read. A full disk may have left it empty.
    pub fn raw_mail(config: &Config, run: RunId, message: &MessageId) -> Option<Vec<u8>> {
        fs::read(mail_path(&account_folder(config), run, message)).ok().filter(|raw| !raw.is_empty())
    }

    /// The details that a run kept of its journal's items, which need no lock to read.
    pub fn details(config: &Config, run: RunId, journal: &Journal) -> BTreeMap<EvidenceId, ItemDetails> {
        let bytes = fs::read(details_path(&account_folder(config), run)).unwrap_or_default();
        let lines = bytes.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok());
        let is_of_journal = |it: &StoredDetails| journal.get(it.id).is_some_and(|entry| entry.at == it.at);
        lines.filter(is_of_journal).map(|it| (it.id, it.details)).collect()
    }

    pub(super) fn keep_details(&self, run: RunId, entry: &Entry, details: ItemDetails) -> anyhow::Result<()> {
        let line = serde_json::to_string(&StoredDetails { id: entry.id, at: entry.at, details })?;
        append(&details_path(&self.path, run), format!("\n{line}").as_bytes())
    }

    pub(super) fn earlier_runs(&self, mode: Mode) -> anyhow::Result<Vec<EarlierRun>> {
        let path = self.path.join("runs.jsonl");
        let text = read_if_there(&path)?.unwrap_or_default();
        let mut runs: Vec<EarlierRun> = Vec::new();
        // A line that a crash tore is of a run that sent nothing, or that an earlier line lists.
        let listed =
            text.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice::<Listed>(line).ok());
        let mut folders = BTreeSet::new();
        for Listed { run, folder, .. } in listed.filter(|listed| listed.mode == mode) {
            folders.extend(folder);
            match runs.iter_mut().rev().find(|earlier| earlier.run == run.run) {
                Some(earlier) => earlier.learn(run.verdict),
                None => runs.push(run),
            }
        }
        for (run, verdict) in folders.iter().filter_map(|folder| Folder::verdict_so_far(Path::new(folder))) {
            runs.iter_mut().filter(|earlier| earlier.run == run).for_each(|earlier| earlier.learn(verdict));
        }
        Ok(runs)
    }

    pub(super) fn list_run(&self, folder: &Folder, verdict: Option<Verdict>) -> anyhow::Result<()> {
        list(&self.path, folder, verdict)
    }

    /// Lists a verdict that testimony has changed, if the config is the run's own. One line needs no lock.
    pub fn relist(config: &Config, folder: &Folder) -> anyhow::Result<()> {
        let path = account_folder(config);
        match path.join(folder.report().run.to_string()).is_dir() {
            true => list(&path, folder, Some(folder.report().results.verdict)),
            false => Ok(()),
        }
    }

    pub(super) fn keep_mail(&self, run: RunId, message: &MessageId, raw: &[u8]) -> anyhow::Result<()> {
        let path = mail_path(&self.path, run, message);
        // A write that fails must leave no part of a mail to be taken for the whole.
        private::write(&path, raw).with_context(|| cannot_write(&path))
    }

    /// A run whose memory is lost gets a new one: it then reads more mail again, and trusts no baseline.
    pub(super) fn recall(&self, run: RunId) -> anyhow::Result<Baselines> {
        let path = self.memory_path(run);
        let Some(bytes) = read_if_there(&path)? else { return Ok(Baselines::default()) };
        serde_json::from_slice(&bytes).with_context(|| format!("{} is damaged; delete it", path.display()))
    }

    pub(super) fn remember(&self, run: &Started, baselines: &Baselines) -> anyhow::Result<()> {
        let path = self.memory_path(run.run);
        private::write(&path, &serde_json::to_vec(baselines)?).with_context(|| cannot_write(&path))
    }

    fn memory_path(&self, run: RunId) -> PathBuf {
        self.path.join(run.to_string()).join("memory.json")
    }
}

fn list(account_folder: &Path, folder: &Folder, verdict: Option<Verdict>) -> anyhow::Result<()> {
    let Sources { started, scenarios, journal, .. } = folder.sources();
    let run = EarlierRun {
        run: started.run,
        started: journal.entries().first().map(|entry| entry.at).unwrap_or_default(),
        scenarios: scenarios.iter().map(|scenario| scenario.id.clone()).collect(),
        verdict,
    };
    let folder = folder.path().canonicalize().ok().and_then(|path| path.into_os_string().into_string().ok());
    let line = format!("\n{}", serde_json::to_string(&Listed { mode: started.mode, run, folder })?);
    append(&account_folder.join("runs.jsonl"), line.as_bytes())
}

/// An address can hold characters that a file name cannot.
fn account_folder(config: &Config) -> PathBuf {
    config.state_dir.join("runs").join(Digest::of(config.account.as_str()).short())
}

fn details_path(folder: &Path, run: RunId) -> PathBuf {
    folder.join(run.to_string()).join("items.jsonl")
}

fn mail_path(folder: &Path, run: RunId, message: &MessageId) -> PathBuf {
    folder.join(run.to_string()).join(format!("{message}.eml"))
}

fn read_if_there(path: &Path) -> anyhow::Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        read => read.map(Some).with_context(|| format!("cannot read {}", path.display())),
    }
}

fn append(path: &Path, bytes: &[u8]) -> anyhow::Result<()> {
    private::open(path).and_then(|mut file| file.write_all(bytes)).with_context(|| cannot_write(path))
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}; check `state_dir` in the config", path.display())
}
