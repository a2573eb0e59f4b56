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
    config::{self, Config},
    evidence::{EarlierRun, Entry, EvidenceId, Journal, Mode, Record, RunId, Started},
    protocol::{Address, EventId, MessageId},
    report::folder::{Folder, JOURNAL},
    review::checkup::Memory,
    scenario::Scenario,
    support::{digest::Digest, private},
};

const RUNS: &str = "runs.jsonl";
const DETAILS: &str = "items.jsonl";
const CHECKUP: &str = "checkup.json";
const BASELINES: &str = "memory.json";

/// One account's private folder. Holding this is holding the account's lock.
#[derive(Debug)]
pub struct RunStore {
    path: PathBuf,
    /// The system releases it when the process ends, however that happens.
    _lock: File,
}

/// One run's private files, which need no lock to read.
pub struct RunFiles(PathBuf);

/// One line of `runs.jsonl`. A later line for a run gives its later verdict.
#[derive(Serialize, Deserialize)]
struct ListedRun {
    mode: Mode,
    #[serde(flatten)]
    run: EarlierRun,
    /// Where its report was written. That knows of a failure which the run did not live to list.
    #[serde(default)]
    folder: Option<String>,
    #[serde(default)]
    canaries: Vec<Address>,
}

impl RunFiles {
    pub fn of(started: &Started, config: Option<&Config>) -> Option<Self> {
        let folder = match started.mode {
            Mode::Simulated => config::default_state_dir()?.join("simulated"),
            _ => config.map(|config| account_folder(&config.state_dir, &config.account))?,
        };
        Some(Self(folder.join(started.run.to_string())))
    }

    /// A full disk may have left it empty.
    pub fn raw_mail(&self, message: &MessageId) -> Option<Vec<u8>> {
        fs::read(self.mail_path(message)).ok().filter(|raw| !raw.is_empty())
    }

    /// What the run kept of its journal's items.
    pub fn details(&self, journal: &Journal) -> BTreeMap<EvidenceId, ItemDetails> {
        let bytes = fs::read(self.0.join(DETAILS)).unwrap_or_default();
        let lines = bytes.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok());
        let is_of_journal =
            |stored: &StoredDetails| journal.get(stored.id).is_some_and(|entry| entry.at == stored.at);
        lines.filter(is_of_journal).map(|stored| (stored.id, stored.details)).collect()
    }

    fn mail_path(&self, message: &MessageId) -> PathBuf {
        self.0.join(format!("{message}.eml"))
    }
}

impl RunStore {
    pub fn lock(config: &Config) -> anyhow::Result<Self> {
        let path = account_folder(&config.state_dir, &config.account);
        let lock = private::open(&path.join("lock")).map_err(cannot_write(&path))?;
        match lock.try_lock() {
            Ok(()) => Ok(Self { path, _lock: lock }),
            Err(TryLockError::WouldBlock) => bail!(
                "another run holds the lock for {}; wait until it ends, or stop it with Ctrl-C",
                config.account
            ),
            Err(TryLockError::Error(error)) => Err(cannot_write(&path)(error)),
        }
    }

    pub(super) fn files(&self, run: RunId) -> RunFiles {
        RunFiles(self.path.join(run.to_string()))
    }

    pub(super) fn copy_for_attest(&self, started: &Started) -> anyhow::Result<()> {
        let RunFiles(target) =
            RunFiles::of(started, None).context("there is no data folder to keep the items in")?;
        let copy = |file: io::Result<fs::DirEntry>| {
            file.and_then(|file| private::write(&target.join(file.file_name()), &fs::read(file.path())?))
        };
        (fs::read_dir(self.files(started.run).0).and_then(|mut files| files.try_for_each(copy))).with_context(
            || format!("cannot keep the run's items in {}, so `attest` cannot show them", target.display()),
        )
    }

    pub(super) fn keep_details(&self, run: RunId, entry: &Entry, details: ItemDetails) -> anyhow::Result<()> {
        let line = serde_json::to_string(&StoredDetails { id: entry.id, at: entry.at, details })?;
        append(&self.files(run).0.join(DETAILS), &line)
    }

    /// An account's runs in one mode, oldest first, as the list and their own folders now know them.
    pub fn listed(state_dir: &Path, account: &Address, mode: Mode) -> anyhow::Result<Vec<EarlierRun>> {
        let (mut runs, mut folders) = (Vec::<EarlierRun>::new(), BTreeSet::new());
        for ListedRun { run, folder, .. } in read_list(state_dir, account, mode)? {
            folders.extend(folder);
            match runs.iter_mut().rfind(|earlier| earlier.run == run.run) {
                Some(earlier) => earlier.learn(&run),
                None => runs.push(run),
            }
        }
        for run in folders.iter().filter_map(|folder| Folder::glance(Path::new(folder))) {
            runs.iter_mut().filter(|earlier| earlier.run == run.run).for_each(|earlier| earlier.learn(&run));
        }
        Ok(runs)
    }

    /// The canaries that the account's runs gave out, the latest last.
    pub fn canaries(config: &Config, mode: Mode) -> anyhow::Result<Vec<Address>> {
        let listed = read_list(&config.state_dir, &config.account, mode)?;
        Ok(listed.into_iter().flat_map(|listed| listed.canaries).collect())
    }

    /// The latest run that got as far as giving Charlie a canary in one of `scenarios`.
    pub fn last_inviting(
        config: &Config,
        mode: Mode,
        scenarios: &[Scenario],
    ) -> anyhow::Result<Option<EarlierRun>> {
        let lines = read_list(&config.state_dir, &config.account, mode)?;
        let has_invited =
            |run: &EarlierRun| lines.iter().any(|line| line.run.run == run.run && !line.canaries.is_empty());
        let mut runs = Self::listed(&config.state_dir, &config.account, mode)?;
        runs.retain(|run| {
            has_invited(run) && scenarios.iter().any(|scenario| run.scenarios.contains(&scenario.id))
        });
        Ok(runs.into_iter().max_by_key(EarlierRun::time))
    }

    /// If it is lost or damaged, the next checkup only tells some things again.
    pub fn checkup_memory(config: &Config) -> Memory {
        let bytes =
            fs::read(account_folder(&config.state_dir, &config.account).join(CHECKUP)).unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }

    pub fn save_checkup_memory(config: &Config, memory: &Memory) -> anyhow::Result<()> {
        let path = account_folder(&config.state_dir, &config.account).join(CHECKUP);
        private::write(&path, &serde_json::to_vec(memory)?).map_err(cannot_write(&path))
    }

    /// The events in the journals of the account's runs, as far as their folders are still where they were written.
    pub fn events(config: &Config) -> anyhow::Result<BTreeSet<EventId>> {
        let listed = read_list(&config.state_dir, &config.account, Mode::of(config.endpoint.is_loopback()))?;
        let folders: BTreeSet<_> = listed.into_iter().filter_map(|listed| listed.folder).collect();
        let journals =
            folders.iter().filter_map(|folder| fs::read_to_string(Path::new(folder).join(JOURNAL)).ok());
        let event_of = |line: &str| {
            let entry: serde_json::Value = serde_json::from_str(line).ok()?;
            entry.pointer("/record/intent/event")?.as_str()?.parse().ok()
        };
        Ok(journals.flat_map(|journal| journal.lines().filter_map(event_of).collect::<Vec<_>>()).collect())
    }

    pub(super) fn list_run(&self, folder: &Folder) -> anyhow::Result<()> {
        list(&self.path, folder)
    }

    /// Lists what testimony or a review has changed, if the config is the run's own. One line needs no lock.
    pub fn relist(config: &Config, folder: &Folder) -> anyhow::Result<()> {
        let path = account_folder(&config.state_dir, &config.account);
        if path.join(folder.report().run.to_string()).is_dir() { list(&path, folder) } else { Ok(()) }
    }

    pub(super) fn keep_mail(&self, run: RunId, message: &MessageId, raw: &[u8]) -> anyhow::Result<()> {
        let path = self.files(run).mail_path(message);
        // A write that fails must leave no part of a mail to be taken for the whole.
        private::write(&path, raw).map_err(cannot_write(&path))
    }

    /// A run whose baselines are lost gets new ones: it then reads more mail again, and calls nothing old a leak.
    pub(super) fn load_baselines(&self, run: RunId) -> anyhow::Result<Baselines> {
        let path = self.files(run).0.join(BASELINES);
        let Some(bytes) = read_if_there(&path)? else { return Ok(Baselines::default()) };
        serde_json::from_slice(&bytes).with_context(|| format!("{} is damaged; delete it", path.display()))
    }

    pub(super) fn save_baselines(&self, run: RunId, baselines: &Baselines) -> anyhow::Result<()> {
        let path = self.files(run).0.join(BASELINES);
        private::write(&path, &serde_json::to_vec(baselines)?).map_err(cannot_write(&path))
    }
}

fn list(account_folder: &Path, folder: &Folder) -> anyhow::Result<()> {
    let (sources, mut run) = (folder.sources(), folder.report().as_earlier());
    let records = || sources.journal.entries().iter().map(|entry| &entry.record);
    run.verdict.take_if(|_| !records().any(|record| matches!(record, Record::Ended(_))));
    let canaries = records().filter_map(|record| match record {
        Record::Begun { canary, .. } => Some(canary.as_ref()?.address.clone()),
        _ => None,
    });
    let path = folder.path().canonicalize().ok().and_then(|path| path.into_os_string().into_string().ok());
    let listed = ListedRun { mode: sources.started.mode, run, folder: path, canaries: canaries.collect() };
    append(&account_folder.join(RUNS), &serde_json::to_string(&listed)?)
}

fn read_list(state_dir: &Path, account: &Address, mode: Mode) -> anyhow::Result<Vec<ListedRun>> {
    let text = read_if_there(&account_folder(state_dir, account).join(RUNS))?.unwrap_or_default();
    // A line that a crash tore is of a run that sent nothing, or that an earlier line lists.
    let listed =
        text.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice::<ListedRun>(line).ok());
    Ok(listed.filter(|listed| listed.mode == mode).collect())
}

/// An address can hold characters that a file name cannot.
fn account_folder(state_dir: &Path, account: &Address) -> PathBuf {
    state_dir.join("runs").join(Digest::of(account.as_str()).short())
}

fn read_if_there(path: &Path) -> anyhow::Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        read => read.map(Some).with_context(|| format!("cannot read {}", path.display())),
    }
}

/// The line feed goes first, so that a torn line never spoils the next one.
fn append(path: &Path, line: &str) -> anyhow::Result<()> {
    private::open(path)
        .and_then(|mut file| file.write_all(format!("\n{line}").as_bytes()))
        .map_err(cannot_write(path))
}

fn cannot_write(path: &Path) -> impl FnOnce(io::Error) -> anyhow::Error {
    move |error| {
        let advice = match private::is_out_of_files(&error) {
            true => private::OUT_OF_FILES,
            false => "check `state_dir` in the config",
        };
        anyhow::anyhow!("cannot write {}: {error}; {advice}", path.display())
    }
}
