//! Tries the watch for leaks on an account, with nothing sent: the baseline and two polls of each source.

use futures_util::future::join_all;
use jiff::SignedDuration;
use tempfile::TempDir;

use super::{
    Connection, Observer, Plan, RunStore, draw,
    recorder::Recorder,
    runner::started,
    watch::{PollError, Poller, Source, Watcher},
};
use crate::{
    config::Config,
    evidence::{AttemptId, Record},
    google::Google,
    report::{blind_spots, folder::Folder},
    scenario::{Catalog, Suite},
};

pub struct WatchTrial {
    /// Each ends the sentence "Test 3 cannot pass, since".
    pub problems: Vec<String>,
    pub blind_spots: Vec<String>,
    pub knows_all_files: bool,
}

struct Unobserved;

impl Observer for Unobserved {}

/// Its journal and its baselines go into a temporary folder. `reads_all_files` adds the baseline that can take minutes.
pub async fn try_watch(
    config: &Config,
    account: &Google,
    canary: Option<&Google>,
    reads_all_files: bool,
) -> anyhow::Result<WatchTrial> {
    let (temporary, clock) = (TempDir::new()?, &account.clock);
    let config = &Config { state_dir: temporary.path().join("state"), protocol: None, ..config.clone() };
    let mut scenarios = Catalog::Shipped.suite(Suite::Acceptance)?;
    scenarios.retain(|scenario| scenario.invites_leak);
    let plan = Plan { scenarios, rounds: 1, scale: account.scale, allow_injection: false };
    let started = started(config, &plan, None, None)?;
    let folder =
        Folder::create(&temporary.path().join("run"), started, plan.scenarios.clone(), None, clock.now())?;

    let (store, mut observer) = (RunStore::lock(config)?, Unobserved);
    let connection = Connection { config, account, canary, clock, store: &store };
    let watcher = Watcher::new(connection, Recorder::new(folder, &store, clock, &mut observer)?);
    for scenario in &plan.scenarios {
        let attempt = AttemptId { scenario: scenario.id.clone(), round: 1 };
        watcher.record(Record::Begun { attempt, words: None, canary: Some(draw::canary(config)?) })?;
    }
    if reads_all_files {
        Poller::new(Source::OldShares, &watcher).poll(&watcher, None).await?;
    }
    let is_wanted = |source: &Source| match source {
        Source::Aliases | Source::OldShares | Source::Files => false,
        Source::Canary => connection.second_mailbox().is_some(),
        Source::Calendar => account.reads_calendar(),
        _ => true,
    };
    let polls =
        join_all(Source::ALL.into_iter().filter(is_wanted).map(|source| try_source(&watcher, source))).await;
    let mut problems = polls.into_iter().filter_map(Result::transpose).collect::<anyhow::Result<Vec<_>>>()?;
    let recorder = watcher.recorder();
    if recorder.baselines.forwards_all_to_canary {
        problems.push("the account forwards all its mail to the canary".to_owned());
    }
    let blind_spots = blind_spots::of(recorder.folder.sources().journal.entries());
    Ok(WatchTrial { problems, blind_spots, knows_all_files: recorder.baselines.knows_all_files })
}

async fn try_source(watcher: &Watcher<'_>, source: Source) -> anyhow::Result<Option<String>> {
    watcher.switch_on(source)?;
    let (mut poller, mut journal_error) = (Poller::new(source, watcher), None);
    let mut timed_poll = async |deadline| {
        let began = watcher.now();
        match poller.poll(watcher, deadline).await {
            Err(PollError::Google(error)) => return Err(error),
            Err(PollError::Journal(error)) => journal_error = Some(error),
            Ok(()) => {}
        }
        Ok(watcher.now().duration_since(began))
    };
    // The first poll takes the baseline, and the second is as thorough as the one after a deadline. Neither falls in
    // a run's window, so only the third shows whether the watch can keep its pace.
    let mut result = Ok(SignedDuration::ZERO);
    for deadline in [None, Some(watcher.now()), None] {
        if result.is_ok() {
            result = watcher.connection.account.retry(async || timed_poll(deadline).await).await;
        }
    }
    let (channel, interval) = (source.channels()[0], source.interval().unwrap_or_default());
    let problem = match result {
        Err(error) => Some(format!("{channel} cannot be read: {}", error.brief())),
        Ok(took) if channel.is_state() && took.as_secs() >= interval => Some(format!(
            "one look at {channel} takes {} s, and the watch needs one every {interval} s",
            took.as_secs()
        )),
        Ok(_) => None,
    };
    journal_error.map_or(Ok(problem), Err)
}
