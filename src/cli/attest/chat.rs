//! Makes a statement of what a chat export holds about the run.

use std::{collections::BTreeSet, path::PathBuf};

use anyhow::{Context, anyhow};
use jiff::fmt::temporal::DateTimeParser;

use super::Subject;
use crate::{
    cli::terminal::{can_ask, note},
    evidence::{ChatMessage, Statement},
    reading::chat::{self, Chosen, DateOrder, Extent, Topic},
    support::text,
};

const MOST_LISTED: usize = 30;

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
    let written = export.by(author)?;
    let chosen = chat::select(&written, &topics, if flags.in_full { Extent::Whole } else { Extent::Least });
    let in_time = written.iter().filter(|it| first.sent <= it.latest && it.earliest <= last.open_until());
    let mut left_out: BTreeSet<usize> = in_time.clone().map(|it| it.line).collect();
    chosen.iter().flat_map(|it| &it.lines).for_each(|line| _ = left_out.remove(line));
    if !left_out.is_empty() {
        let more = (left_out.len() > MOST_LISTED).then(|| format!("{} more", left_out.len() - MOST_LISTED));
        note!(
            "Left out as being about other matters: what Charlie wrote, or may have, at line {} of the export.\n  \
             Read that. If any of it is about the event, add it with --said.",
            text::list(left_out.iter().take(MOST_LISTED).map(usize::to_string).chain(more))
        );
    }
    for message in in_time.clone().filter(|it| can_ask() && left_out.contains(&it.line)).take(MOST_LISTED) {
        note!("  {}: {}", message.line, text::one_line(&message.text.chars().take(300).collect::<String>()));
    }
    if chosen.is_empty() {
        let [from, to] = [first.sent, last.open_until()]
            .map(|time| time_zone.to_datetime(time).strftime("%Y-%m-%d %H:%M").to_string());
        note!(
            "No message is about the event. That author wrote {} between {from} and {to}.\n  \
             Check --timezone and --chat-author. If Charlie made no report, use --no-chat-report.",
            text::count(in_time.filter(|it| !it.unsure).count(), "message")
        );
    }
    if chosen != chat::select(&written, &topics, Extent::Whole) {
        note!(
            "What only may be about the event is left out, or cut to a few words. --in-full copies it whole."
        );
    }
    let message = |Chosen { event, time, text, unsure, .. }| {
        let subject = subjects.iter().find(|subject| subject.topic.event == event)?;
        Some(ChatMessage { attempt: subject.attempt.clone(), time, text, unsure })
    };
    let messages = chosen.into_iter().filter_map(message).collect();
    let (author, timezone) = (author.clone(), zone.clone());
    let (app, sha256, left_out) = (export.app, export.sha256, left_out.len());
    Ok(Some(Statement::Chat { app, sha256, author, timezone, messages, left_out }))
}
