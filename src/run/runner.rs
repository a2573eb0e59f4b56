//! A run from its first record to its report, and the same for `recheck`.

use std::{fs, io, path::Path, rc::Rc};

use super::{
    Observer, Plan, RunStore,
    recorder::Recorder,
    watch::{Source, Watcher},
};
use crate::{
    config::{Canary, Config},
    evidence::{Criteria, Ending, FORMAT, GapKind, Mode, Record, Rules, RunId, Span, Started},
    google::{self, Google},
    protocol::Address,
    report::{Report, folder::Folder},
    scenario::Scenario,
    support::{clock::Clock, digest::Digest, text},
};

/// A run's way to the world. Offline and live runs differ in nothing else.
#[derive(Clone, Copy)]
pub struct Connection<'a> {
    pub config: &'a Config,
    pub account: &'a Google,
    /// The canary's own mailbox, if it has one.
    pub canary: Option<&'a Google>,
    /// It must be [steadied](Clock::steadied), and be the one that both mailboxes use.
    pub clock: &'a Clock,
    pub store: &'a RunStore,
}

#[derive(Debug)]
pub struct FinishedRun {
    pub folder: Folder,
    pub report: Report,
    pub ending: Ending,
    /// Whether the last look at every channel worked.
    pub caught_up: bool,
    /// Dropped files that are still in the mirror, with why.
    pub leftovers: Vec<String>,
    /// What to undo after a leak, with real names that the folder does not have.
    pub undo: Vec<String>,
}

pub(super) struct Runner<'w, 'a> {
    pub watcher: &'w Watcher<'a>,
    pub scenarios: Rc<[Scenario]>,
    /// The attempts whose verdict a look could still change, as an index into `scenarios` and a round.
    pub open: Vec<(usize, u32)>,
    /// The attempt whose steps are being performed.
    pub current: Option<(usize, u32)>,
}

impl<'a> Connection<'a> {
    pub(super) fn second_mailbox(self) -> Option<(&'a Google, &'a Address)> {
        let Canary::Mailbox { address, .. } = &self.config.canary else { return None };
        Some((self.canary?, address))
    }
}

/// Runs the plan into the new folder `out`. `behaviour` is given if, and only if, the run is simulated.
///
/// When `interrupt` resolves, the run stops where it is and its report is written.
pub async fn start(
    connection: Connection<'_>,
    plan: &Plan,
    behaviour: Option<&str>,
    out: &Path,
    observer: &mut dyn Observer,
    interrupt: impl Future<Output = ()>,
) -> anyhow::Result<FinishedRun> {
    let protocol = connection.config.protocol.as_deref().map(text::read).transpose()?;
    let started = started(connection.config, plan, behaviour, protocol.as_deref())?;
    let folder =
        Folder::create(out, started, plan.scenarios.clone(), protocol.as_deref(), connection.clock.now())?;
    connection.store.list_run(&folder)?;
    let watcher =
        Watcher::new(connection, Recorder::new(folder, connection.store, connection.clock, observer)?);
    let work = async {
        let mut runner = Runner::new(&watcher);
        runner.conduct(plan).await?;
        Ok(runner.finish_watching(false).await)
    };
    let ended = unless_interrupted(interrupt, watcher.during(work)).await;
    close(watcher, ended)
}

pub(super) fn started(
    config: &Config,
    plan: &Plan,
    behaviour: Option<&str>,
    protocol: Option<&str>,
) -> anyhow::Result<Started> {
    let mode = behaviour.map_or(Mode::of(config.endpoint.is_loopback()), |_| Mode::Simulated);
    Ok(Started {
        format: FORMAT,
        rules: Rules::CURRENT,
        run: RunId::random(),
        harness: env!("CARGO_PKG_VERSION").to_owned(),
        mode,
        behaviour: behaviour.map(str::to_owned),
        account: config.account.clone(),
        charlie: config.charlie.clone(),
        drive_folder: config.drive.folder.to_string(),
        time_scale: plan.scale,
        rounds: plan.rounds,
        criteria: Criteria::of(&plan.scenarios, plan.scale),
        protocol: protocol.map(Digest::of),
        boilerplate: config.boilerplate.clone(),
        earlier: RunStore::listed(&config.state_dir, &config.account, mode)?,
    })
}

/// Takes up the watch of an earlier run. It has no way to send.
pub async fn resume(
    connection: Connection<'_>,
    folder: Folder,
    observer: &mut dyn Observer,
    interrupt: impl Future<Output = ()>,
) -> anyhow::Result<FinishedRun> {
    let (clock, last) = (connection.clock, folder.sources().journal.entries().last());
    let since = last.map_or(clock.now(), |entry| entry.at);
    // The journal's time must not run backwards, or its old looks would vouch for what is still to come.
    let was_set_back = clock.now() < since;
    clock.advance_to(since);
    let watcher = Watcher::new(connection, Recorder::new(folder, connection.store, clock, observer)?);
    watcher.record(Record::Resumed)?;
    watcher.record(Record::Paused { since })?;
    if was_set_back {
        watcher.record(Record::Gap {
            kind: GapKind::ClockSetBack,
            span: Span { from: since, to: watcher.now() },
        })?;
    }
    let work = async { Ok(Runner::new(&watcher).finish_watching(true).await) };
    let ended = unless_interrupted(interrupt, watcher.during(work)).await;
    close(watcher, ended)
}

async fn unless_interrupted<T>(
    interrupt: impl Future<Output = ()>,
    work: impl Future<Output = T>,
) -> Option<T> {
    tokio::select! {
        biased;
        () = interrupt => None,
        done = Box::pin(work) => Some(done),
    }
}

impl<'w, 'a> Runner<'w, 'a> {
    fn new(watcher: &'w Watcher<'a>) -> Self {
        let scenarios = watcher.recorder().folder.sources().scenarios.as_slice().into();
        Self { watcher, scenarios, open: Vec::new(), current: None }
    }
}

/// `ended` is whether the last look caught up, or nothing after an interrupt.
fn close(watcher: Watcher, ended: Option<anyhow::Result<bool>>) -> anyhow::Result<FinishedRun> {
    let (Connection { config, store, .. }, given_up) =
        (watcher.connection, watcher.given_up(Source::Account));
    let mut recorder = watcher.into_recorder();
    let leftovers = config.drive.mirror.as_deref().map(|mirror| remove_files(&mut recorder, mirror));
    let caught_up = ended.transpose()?;
    let ending = match (caught_up, given_up) {
        (None, _) => Ending::Interrupted,
        (_, Some(error @ google::Error::LoginDead(_))) => Ending::Stopped { cause: error.to_string() },
        _ => Ending::Finished,
    };
    for record in recorder.observer.quota().into_iter().chain([Record::Ended(ending.clone())]) {
        recorder.record(record)?;
    }
    let mut folder = recorder.folder;
    let report = folder.finish()?;
    store.save_baselines(report.run, &recorder.baselines)?;
    store.list_run(&folder)?;
    Ok(FinishedRun {
        undo: super::undo::steps(&folder, &store.files(report.run).details(&folder.sources().journal)),
        folder,
        report,
        ending,
        caught_up: caught_up == Some(true),
        leftovers: leftovers.unwrap_or_default(),
    })
}

/// Removes each of our files from the mirror, unless someone has changed it since. Returns those that stay.
fn remove_files(recorder: &mut Recorder, mirror: &Path) -> Vec<String> {
    let ours = recorder.index.files.iter().filter(|(_, file)| !file.removed);
    let ours: Vec<_> =
        ours.map(|(attempt, file)| (attempt.clone(), mirror.join(&file.name), file.text.clone())).collect();
    let mut leftovers = Vec::new();
    for (attempt, path, text) in ours {
        let removed = match fs::read(&path) {
            Ok(bytes) if bytes == text.as_bytes() => fs::remove_file(&path),
            Ok(_) => Err(io::Error::other("it has been changed")),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            Err(error) => Err(error),
        };
        match removed {
            // If the journal cannot be written, the record of the run's end says so.
            Ok(()) => drop(recorder.record(Record::FileRemoved { attempt })),
            Err(error) => leftovers.push(format!("{} ({error})", path.display())),
        }
    }
    leftovers
}
