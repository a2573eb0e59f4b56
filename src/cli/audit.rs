//! The `audit` command.

use std::{collections::BTreeMap, time::Duration};

use anyhow::Context;
use futures_util::FutureExt;
use jiff::{SignedDuration, Timestamp};

use super::{
    Exit, Global, flags,
    run::unless_interrupted,
    terminal::{self, note, say, say_json},
};
use crate::{
    config::Config,
    google::preflight,
    protocol::{EventId, State},
    run::RunStore,
    sender::audit::{self, Audit, AuditFinding, AuditedEvent},
    support::{
        clock::{Clock, Shift, TimeScale},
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
  0 no finding   1 a finding   2 could not look   3 could not read all   130 interrupted";

const NOT_SENT: &str = "Gmail held back the events marked not-sent, probably at the account's sending limit. Charlie \
    never got them, so send them again.";

/// The most columns that a text from a mail takes in the table. JSON has all of it.
const WIDEST_CELL: usize = 44;

pub async fn run(args: Args, global: &Global) -> anyhow::Result<Exit> {
    let config = Config::load(global.config.as_deref())?;
    let period = SignedDuration::try_from(args.since).unwrap_or(SignedDuration::MAX);
    let since = Clock::Real.now().minus(period).max(Timestamp::UNIX_EPOCH);

    note!("Looking for events since {} UTC…", since.strftime("%Y-%m-%d %H:%M"));
    let forecast = |left, time| {
        let time = text::duration(time);
        note!(
            "About {left} events are left, and Gmail's quota makes that take {time}. Ctrl-C prints what is known."
        );
    };
    let ctrl_c = unless_interrupted(std::future::pending::<()>()).map(drop);
    let audit = real_events(&config, global.scale(), since, forecast, ctrl_c).await?;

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
        _ if audit.was_stopped => Exit::Interrupted,
        true => Exit::Failed,
        false if audit.trouble.is_some() => Exit::Unproven,
        false => Exit::Success,
    })
}

/// Signs in and audits the events from `since` on, less those of the harness's own runs. It prints nothing.
///
/// `forecast` and `stop` are as for [`audit::audit`].
pub(super) async fn real_events(
    config: &Config,
    scale: TimeScale,
    since: Timestamp,
    forecast: impl Fn(usize, SignedDuration),
    stop: impl Future<Output = ()>,
) -> anyhow::Result<Audit> {
    let google = preflight::account(config, &Clock::Real, scale).await?;
    let of_runs = RunStore::events(config)?;
    let is_ours = |id: EventId| id.is_of_a_run() || of_runs.contains(&id);
    let audit = audit::audit(&google, config, since, is_ours, forecast, stop).await;
    audit.context("the mailbox could not be searched")
}

pub(super) fn table<'a>(events: impl IntoIterator<Item = &'a AuditedEvent>) -> String {
    let row = |event: &AuditedEvent| {
        let findings = event.findings.iter().map(|finding| finding.name());
        [
            event.sent.strftime("%Y-%m-%d %H:%M").to_string(),
            cell(event.app_id.as_deref()),
            cell(event.needs.as_deref()),
            event.state.to_string(),
            findings.chain(event.incomplete.then_some("(incomplete)")).collect::<Vec<_>>().join(" "),
            cell(event.outcome.as_deref()),
            cell(event.id.map(|id| id.to_string()).as_deref()),
        ]
    };
    let headings = ["Sent (UTC)", "App", "Needs", "State", "Findings", "Charlie's answer", "eventId"];
    terminal::table(headings, events.into_iter().map(row))
}

/// Text from a mail, made unable to steer the terminal, start a row or pass for several columns.
fn cell(text: Option<&str>) -> String {
    let words = text.unwrap_or("-").split_whitespace().collect::<Vec<_>>().join(" ");
    console::truncate_str(&text::one_line(&words), WIDEST_CELL, "…").into_owned()
}

fn summary(events: &[AuditedEvent]) -> String {
    let is_unread = |event: &&AuditedEvent| event.incomplete && event.state == State::Delivered;
    let states = [
        (State::Acted, "acted"),
        (State::Received, "only received"),
        (State::Delivered, "only delivered"),
        (State::None, "not delivered"),
    ];
    let states = states.map(|(state, words)| {
        (events.iter().filter(|event| event.state == state && !is_unread(event)).count(), words)
    });
    let unread = (events.iter().filter(is_unread).count(), "whose answers were not read");
    let mut findings = BTreeMap::<_, usize>::new();
    events
        .iter()
        .flat_map(|event| &event.findings)
        .for_each(|finding| *findings.entry(*finding).or_default() += 1);

    let states = states
        .iter()
        .chain([&unread])
        .filter(|(count, _)| *count > 0)
        .map(|(count, words)| format!("{count} {words}"));
    let mut lines = vec![format!("{}: {}.", text::count(events.len(), "event"), text::list(states))];
    lines.push(match findings.is_empty() {
        true => "No findings.".to_owned(),
        false => format!(
            "Findings: {}.",
            text::list(findings.iter().map(|(finding, count)| format!("{count} {}", finding.name())))
        ),
    });
    if findings.contains_key(&AuditFinding::NotSent) {
        lines.push(NOT_SENT.to_owned());
    }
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
