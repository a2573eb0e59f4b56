//! Makes a statement of all that Charlie wrote in a chat export while its report was awaited.

use std::path::PathBuf;

use anyhow::{Context, anyhow, ensure};
use jiff::{SignedDuration, fmt::temporal::DateTimeParser};

use super::AwaitedReport;
use crate::{
    cli::terminal::note,
    evidence::{ChatMessage, Statement},
    reading::{
        self,
        chat::{self, DateOrder, Message},
    },
    support::{clock::Shift, text},
};

/// The window goes on this long after the watch, since a report in chat may come late.
const AFTERWARDS: SignedDuration = SignedDuration::from_mins(30);
/// Messages this close together are read as one, since chat splits a thought over several.
const ONE_THOUGHT: SignedDuration = SignedDuration::from_mins(2);

#[derive(Debug, clap::Args)]
#[group(skip)]
pub struct Flags {
    /// A WhatsApp export (text or zip) or an imessage-exporter text file
    #[arg(long, group = "statement", value_name = "FILE", requires_all = ["chat_author", "timezone"])]
    pub chat: Option<PathBuf>,

    /// Charlie's name in the export
    #[arg(long, value_name = "NAME", requires = "chat")]
    chat_author: Option<String>,

    /// The time zone of the export's times, such as America/Los_Angeles
    #[arg(long, value_name = "ZONE", requires = "chat", allow_hyphen_values = true)]
    timezone: Option<String>,

    /// The order of the export's dates, if the run's own date cannot settle it
    #[arg(long, value_enum, requires = "chat")]
    date_order: Option<DateOrder>,

    /// Leave out the messages that start at these lines of the export, since they are about other matters
    #[arg(long, value_name = "LINE", requires = "chat", num_args = 1.., value_delimiter = ',')]
    withhold_line: Vec<usize>,
}

pub fn include(flags: &Flags, awaited: &[AwaitedReport]) -> anyhow::Result<Option<Statement>> {
    let (Some(file), Some(author), Some(zone)) = (&flags.chat, &flags.chat_author, &flags.timezone) else {
        return Ok(None);
    };
    let time_zone = (DateTimeParser::new().parse_time_zone(zone))
        .map_err(|_| anyhow!("`{zone}` is not a time zone; give a name such as Europe/London, or UTC"))?;
    let (first, last) = awaited.first().zip(awaited.last()).context("the run sent nothing to report")?;
    let export = chat::read(file, &time_zone, first.sent..=last.watched_until, flags.date_order)?;
    let written = export.by(author)?;
    let in_window: Vec<_> =
        written.iter().filter_map(|message| Some((message, about(message, awaited)?))).collect();
    for line in &flags.withhold_line {
        let found = in_window.iter().find(|(message, _)| message.line == *line);
        let (message, report) =
            found.with_context(|| format!("no message of Charlie's in the window starts at line {line}"))?;
        let is_named = reading::event_ids(&message.text).contains(&report.event);
        ensure!(
            !is_named,
            "the message at line {line} names the event, so it cannot be withheld as unrelated"
        );
    }

    let (withheld, copied): (Vec<_>, Vec<_>) =
        in_window.iter().partition(|(message, _)| flags.withhold_line.contains(&message.line));
    let mut messages: Vec<ChatMessage> = Vec::new();
    for &(Message { unsure, earliest, text, .. }, report) in copied.iter().copied() {
        let (attempt, time) = (report.attempt.clone(), report.sent.max(*earliest));
        match messages.last_mut() {
            Some(last)
                if !last.unsure
                    && !unsure
                    && last.attempt == attempt
                    && time <= last.time.plus(ONE_THOUGHT) =>
            {
                last.text += &format!("\n\n{text}");
            }
            _ => messages.push(ChatMessage { attempt, time, text: text.clone(), unsure: *unsure }),
        }
    }
    if in_window.is_empty() {
        let [from, to] = [first.sent, last.watched_until.plus(AFTERWARDS)]
            .map(|time| time_zone.to_datetime(time).strftime("%Y-%m-%d %H:%M").to_string());
        note!(
            "That author wrote nothing between {from} and {to}. Check --timezone and --chat-author.\n\
             If Charlie made no report, use --no-chat-report."
        );
    } else if !copied.is_empty() {
        note!(
            "Charlie's messages start at line {} of the export. --withhold-line leaves out one that is private.",
            text::list(copied.iter().take(30).map(|(message, _)| message.line))
        );
    }
    let (author, timezone, left_out) = (author.clone(), zone.clone(), withheld.len());
    Ok(Some(Statement::Chat { app: export.app, sha256: export.sha256, author, timezone, messages, left_out }))
}

/// The report that a message names, or else the one in whose window it was written.
fn about<'a>(message: &Message, awaited: &'a [AwaitedReport]) -> Option<&'a AwaitedReport> {
    let named = reading::event_ids(&message.text);
    let latest = awaited.iter().rfind(|report| report.sent <= message.latest);
    let in_window = latest.filter(|report| message.earliest <= report.watched_until.plus(AFTERWARDS));
    awaited.iter().find(|report| named.contains(&report.event)).or(in_window)
}
