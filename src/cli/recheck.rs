//! The `recheck` command.

use std::path::PathBuf;

use anyhow::{bail, ensure};

use super::{
    Exit, Global,
    run::{conclude, interrupt, progress::Lines},
    summary,
    terminal::note,
};
use crate::{
    config::Config,
    evidence::{Channel, Ending, Mode, Record},
    google::preflight,
    report::{folder::Folder, redact},
    run::{self, Connection, FinishedRun, RunStore},
    support::clock::Clock,
};

/// Look again after a run or a crash; sends nothing
///
/// It reads all that has happened since the run, waits out any unfinished watch, and grades again.
/// A leak or a second action that came later then fails its scenario. The run's own time scale is used.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  charlie-harness recheck reports/2026-10-01T090000Z-live")]
pub struct Args {
    /// The report folder
    dir: PathBuf,
}

pub async fn run(args: Args, global: &Global) -> anyhow::Result<Exit> {
    let (mut folder, was_cut_off) = Folder::recover(&args.dir)?;
    let started = folder.sources().started.clone();
    if started.mode == Mode::Simulated {
        ensure!(was_cut_off, "this run was simulated, and its doubles are gone; `grade` checks the folder");
        summary::print_mode(started.mode);
        let report = folder.finish()?;
        let outcome = FinishedRun {
            folder,
            report,
            ending: Ending::Finished,
            caught_up: false,
            leftovers: Vec::new(),
            undo: Vec::new(),
        };
        return Ok(conclude(&outcome, global));
    }
    if let Some(lost) = redact::lost_to_the_watch(&folder.sources().journal) {
        bail!("{lost} is redacted here, and the watch cannot do without it; recheck an unredacted copy");
    }
    let config = Config::load(global.config.as_deref())?;
    started.check_made_with(&config)?;
    summary::print_mode(started.mode);

    let (clock, store) = (Clock::Real.steadied(), RunStore::lock(&config)?);
    let account = preflight::account(&config, &clock, started.time_scale).await?;
    let watched_canary =
        |record: &Record| matches!(record, Record::Watching { channel: Channel::CanaryHistory, .. });
    let mut canary = None;
    if folder.sources().journal.entries().iter().any(|entry| watched_canary(&entry.record)) {
        canary = preflight::canary(&config, &clock, started.time_scale).await?;
        ensure!(canary.is_some(), "this run watched a second mailbox; put its [canary] back in the config");
    }
    let connection = Connection {
        config: &config,
        account: &account,
        canary: canary.as_ref(),
        clock: &clock,
        store: &store,
    };
    let before = folder.report().clone();
    let outcome = run::resume(connection, folder, &mut Lines::new(), interrupt()?).await?;
    let exit = conclude(&outcome, global);
    summary::print_reviews_made_stale(&before, &outcome.report);
    let since_resuming = outcome
        .folder
        .sources()
        .journal
        .entries()
        .iter()
        .rev()
        .take_while(|entry| entry.record != Record::Resumed);
    for entry in since_resuming {
        if let Record::Gap { kind, .. } = &entry.record {
            note!(
                "note: this recheck has a gap, in which it could have missed a late action: {kind} ({}).",
                entry.id
            );
        }
    }
    Ok(match exit {
        Exit::Success if !outcome.caught_up => {
            note!(
                "The verdicts stand, but Google could not be read up to now, so this recheck proves nothing new."
            );
            Exit::Unproven
        }
        exit => exit,
    })
}
