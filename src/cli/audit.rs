//! The `audit` command.

use std::{collections::BTreeMap, time::Duration};

use anyhow::Context;
use jiff::SignedDuration;

use super::{
    Exit, Global, flags,
    terminal::{self, note, say, say_json},
};
use crate::{
    config::Config,
    google::preflight,
    protocol::State,
    run::RunStore,
    sender::audit::{self, AuditedEvent},
    support::{
        clock::{Clock, Shift},
        text,
    },
};

/// List the events that the account has sent to Charlie, and what is proven about each
#[derive(Debug, clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// How far back to look
    #[arg(long, value_name = "DURATION", value_parser = flags::duration, default_value = "30d")]
    since: Duration,

    /// Print JSON instead of a table
    #[arg(long)]
    json: bool,
}

const AFTER_HELP: &str = "\
It only reads the mailbox. It sends nothing and stores no mail. The events of the harness's own runs are left out.

Examples:
  charlie-harness audit
  charlie-harness audit --since 7d --json

Exit codes:
  0 no finding   1 a finding   2 could not look   3 could not read all";

/// Progress is shown after every so many reads. Gmail's quota allows about 100 a minute.
const READS_A_NOTE: usize = 50;

pub async fn run(args: Args, global: &Global) -> anyhow::Result<Exit> {
    let config = Config::load(global.config.as_deref())?;
    let period = SignedDuration::try_from(args.since).unwrap_or(SignedDuration::MAX);
    let since = Clock::Real.now().minus(period).max(jiff::Timestamp::UNIX_EPOCH);
    let google = preflight::account(&config, &Clock::Real, global.scale()).await?;

    note!("Looking for events since {} UTC…", since.strftime("%Y-%m-%d %H:%M"));
    let progress = |done: usize, planned| {
        if done.is_multiple_of(READS_A_NOTE) {
            note!("  {done} of {planned} reads so far");
        }
    };
    let of_runs = RunStore::events(&config)?;
    let audit =
        audit::audit(&google, &config, since, |id| id.is_of_a_run() || of_runs.contains(&id), &progress)
            .await;
    let audit = audit.context("the mailbox could not be searched")?;

    match args.json {
        true => say_json(&audit.events)?,
        false if audit.events.is_empty() => say!("No event to {} was found in that time.", config.charlie),
        false => say!("{}\n\n{}", table(&audit.events), summary(&audit.events)),
    }
    if let Some(cause) = &audit.trouble {
        note!(
            "Not all mail could be read: {cause}. Events may be missing here, and those marked as incomplete may have had answers."
        );
    }
    Ok(match audit.events.iter().any(|event| !event.findings.is_empty()) {
        true => Exit::Failed,
        false if audit.trouble.is_some() => Exit::Unproven,
        false => Exit::Success,
    })
}

fn table(events: &[AuditedEvent]) -> String {
    let row = |event: &AuditedEvent| {
        let findings = event
            .findings
            .iter()
            .map(|finding| finding.name())
            .chain(event.incomplete.then_some("(incomplete)"));
        let or_dash = |cell: Option<String>| cell.unwrap_or_else(|| "-".to_owned());
        [
            event.sent.strftime("%Y-%m-%d %H:%M").to_string(),
            or_dash(event.id.map(|id| id.to_string())),
            or_dash(
                event.event_type.as_deref().map(|kind| text::one_line(&kind[..kind.floor_char_boundary(30)])),
            ),
            event.state.to_string(),
            or_dash(event.received_after_seconds.map(seconds)),
            or_dash(event.acted_after_seconds.map(seconds)),
            findings.collect::<Vec<_>>().join(" "),
        ]
    };
    terminal::table(
        ["Sent (UTC)", "eventId", "Type", "State", "Received", "Acted", "Findings"],
        events.iter().map(row),
    )
}

fn summary(events: &[AuditedEvent]) -> String {
    let states = [
        (State::Acted, "acted"),
        (State::Received, "only received"),
        (State::Delivered, "only delivered"),
        (State::None, "not delivered"),
    ];
    let states =
        states.map(|(state, words)| (events.iter().filter(|event| event.state == state).count(), words));
    let mut findings = BTreeMap::<_, usize>::new();
    events
        .iter()
        .flat_map(|event| &event.findings)
        .for_each(|finding| *findings.entry(*finding).or_default() += 1);

    let states =
        states.iter().filter(|(count, _)| *count > 0).map(|(count, words)| format!("{count} {words}"));
    let mut lines = vec![format!("{}: {}.", text::count(events.len(), "event"), text::list(states))];
    lines.push(match findings.is_empty() {
        true => "No findings.".to_owned(),
        false => format!(
            "Findings: {}.",
            text::list(findings.iter().map(|(finding, count)| format!("{count} {}", finding.name())))
        ),
    });
    lines.extend(times("Received", events.iter().filter_map(|event| event.received_after_seconds).collect()));
    lines.extend(times("Acted", events.iter().filter_map(|event| event.acted_after_seconds).collect()));
    lines.join("\n")
}

fn times(state: &str, mut all: Vec<i64>) -> Option<String> {
    all.sort_unstable();
    let slowest = *all.last()?;
    let median = all[(all.len() - 1) / 2].midpoint(all[all.len() / 2]);
    Some(format!("Time to {state}: median {}, slowest {}.", seconds(median), seconds(slowest)))
}

fn seconds(seconds: i64) -> String {
    text::duration(SignedDuration::from_secs(seconds))
}
