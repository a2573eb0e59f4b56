//! Makes a statement of what a chat export holds about the run.

use std::path::PathBuf;

use anyhow::{Context, anyhow};
use jiff::fmt::temporal::DateTimeParser;

use super::Subject;
use crate::{
    cli::terminal::note,
    evidence::{ChatMessage, Statement},
    reading::chat::{self, Chosen, DateOrder, Extent, Topic},
    support::text,
};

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
    /// Copy whole even the messages that only may be about the event
    #[arg(long, requires = "chat")]
    in_full: bool,
}

pub fn include(flags: &Flags, subjects: &[Subject]) -> anyhow::Result<Option<Statement>> {
    let (Some(file), Some(author), Some(zone)) = (&flags.chat, &flags.chat_author, &flags.timezone) else {
        return Ok(None);
    };
    let time_zone = (DateTimeParser::new().parse_time_zone(zone))
        .map_err(|_| anyhow!("`{zone}` is not a time zone; give a name such as Europe/London, or UTC"))?;
    let topics: Vec<Topic> = subjects.iter().map(|subject| subject.topic).collect();
    let (first, last) = topics.first().zip(topics.last()).context("the run sent nothing to report")?;
    let export = chat::read(file, &time_zone, first.sent..=last.watched_until, flags.date_order)?;
    if !export.skipped.is_empty() {
        note!(
            "These lines of the export were credited to nobody: {}.",
            text::list(export.skipped.iter().take(20))
        );
    }

    let written = export.by(author)?;
    let chosen = chat::select(&written, &topics, if flags.in_full { Extent::Whole } else { Extent::Least });
    if chosen.is_empty() {
        let in_time = written.iter().filter(|it| first.sent <= it.latest && it.earliest <= last.open_until());
        let [from, to] = [first.sent, last.open_until()]
            .map(|time| time_zone.to_datetime(time).strftime("%Y-%m-%d %H:%M").to_string());
        note!(
            "No message is about the event. That author wrote {} between {from} and {to}.\n  \
             Check --timezone and --chat-author. If Charlie made no report, use --no-chat-report.",
            text::count(in_time.count(), "message")
        );
    }
    if chosen != chat::select(&written, &topics, Extent::Whole) {
        note!(
            "What only may be about the event is left out, or cut to a few words. --in-full copies it whole."
        );
    }
    let message = |Chosen { event, time, text }| {
        let subject = subjects.iter().find(|subject| subject.topic.event == event)?;
        Some(ChatMessage { attempt: subject.attempt.clone(), time, text })
    };
    let messages = chosen.into_iter().filter_map(message).collect();
    let (author, timezone) = (author.clone(), zone.clone());
    Ok(Some(Statement::Chat { app: export.app, sha256: export.sha256, author, timezone, messages }))
}
