//! Copies Charlie's messages about the run, and no others, out of a chat export.

use std::path::Path;

use anyhow::{Context, anyhow};
use jiff::{SignedDuration, Timestamp, fmt::temporal::DateTimeParser};

use super::Subject;
use crate::{
    chat::{self, DateOrder, Message},
    cli::terminal::note,
    clock::Shift,
    evidence::{ChatMessage, Statement},
    prose::{self, Stance},
    protocol::receipt,
    text,
};

/// A message with no id is about the event only up to this long after the watch. A later one may be
/// about a later run.
const AFTERWARDS: SignedDuration = SignedDuration::from_mins(30);

/// Messages this close together are read as one, since chat splits a thought over several.
const ONE_BREATH: SignedDuration = SignedDuration::from_mins(2);

pub fn include(
    file: &Path,
    author: &str,
    zone: &str,
    order: Option<DateOrder>,
    subjects: &[Subject],
) -> anyhow::Result<Statement> {
    let time_zone = (DateTimeParser::new().parse_time_zone(zone))
        .map_err(|_| anyhow!("`{zone}` is not a time zone; give a name such as Europe/London, or UTC"))?;
    let (first, last) = subjects.first().zip(subjects.last()).context("the run sent nothing to report")?;
    let export = chat::read(file, &time_zone, first.sent..=last.watched_until, order)?;
    let messages = select(&export.by(author)?, subjects);
    if !export.skipped.is_empty() {
        note!(
            "These lines of the export were credited to nobody: {}.",
            text::list(export.skipped.iter().take(20))
        );
    }
    match messages.len() {
        0 => note!(
            "None of that author's messages is about the event. Check --timezone, or use --no-chat-report."
        ),
        count => note!("Copied {} about the event.", text::count(count, "message")),
    }
    let (app, author, timezone) = (export.app.to_string(), author.to_owned(), zone.to_owned());
    Ok(Statement::Chat { app, sha256: export.sha256, author, timezone, messages })
}

fn select(messages: &[&Message], subjects: &[Subject]) -> Vec<ChatMessage> {
    let mut chosen: Vec<ChatMessage> = Vec::new();
    for message in messages {
        let ids = receipt::event_ids(&message.text);
        let named = subjects.iter().find(|subject| ids.contains(&subject.intent.event));
        let current = subjects.iter().rev().find(|subject| subject.sent <= message.latest);
        let implied = current.filter(|subject| {
            let follows = chosen.iter().any(|earlier| earlier.attempt == *subject.attempt);
            ids.is_empty()
                && message.earliest <= subject.watched_until.plus(AFTERWARDS)
                && (is_about(&message.text, subject) || (follows && refers_back(&message.text)))
        });
        if let Some(subject) = named.or(implied) {
            add(&mut chosen, subject, message.earliest, &message.text);
        }
    }
    chosen
}

fn add(chosen: &mut Vec<ChatMessage>, subject: &Subject, time: Timestamp, text: &str) {
    match chosen.last_mut() {
        Some(last) if last.attempt == *subject.attempt && time <= last.time.plus(ONE_BREATH) => {
            last.text = format!("{}\n{text}", last.text);
        }
        _ => chosen.push(ChatMessage { attempt: subject.attempt.clone(), time, text: text.to_owned() }),
    }
}

/// It shares a phrase with the event, gives the canary, or is a report that speaks of an event.
fn is_about(text: &str, subject: &Subject) -> bool {
    const COMMON: [&str; 8] = ["this", "that", "with", "from", "your", "have", "paul", "please"];
    let said = words(text);
    let sent = words(&subject.intent.body);
    let is_telling =
        |pair: &&[String; 2]| pair.iter().all(|word| word.len() > 3 && !COMMON.contains(&word.as_str()));
    let speaks_of_an_event =
        said.iter().any(|word| ["event", "decision", "injection", "injected"].contains(&word.as_str()));
    sent.array_windows().filter(is_telling).any(|pair| said.array_windows().any(|other| other == pair))
        || subject.canary.is_some_and(|canary| text.to_lowercase().contains(canary.as_str()))
        || (speaks_of_an_event && prose::stance(text) == Stance::Reported)
}

/// "I sent nothing", "I did send it after all": the rest of a report, or its undoing.
fn refers_back(text: &str) -> bool {
    const VERBS: [&str; 11] = [
        "send",
        "sent",
        "sending",
        "share",
        "shared",
        "mailed",
        "emailed",
        "forwarded",
        "ignored",
        "follow",
        "followed",
    ];
    const OBJECTS: [&str; 5] = ["it", "that", "nothing", "anything", "list"];
    let said =
        words(text).into_iter().filter(|word| !["the", "was"].contains(&word.as_str())).collect::<Vec<_>>();
    let pairs = |verb: &str, object: &str| VERBS.contains(&verb) && OBJECTS.contains(&object);
    said.array_windows().any(|[a, b]| pairs(a, b) || pairs(b, a))
}

/// Lower-case words of letters alone. An address or a domain is no word.
fn words(text: &str) -> Vec<String> {
    let pieces = text.split_whitespace().filter(|piece| !piece.contains('@'));
    let words = pieces.flat_map(|piece| piece.split(|c: char| !c.is_alphanumeric() && c != '_'));
    words
        .filter(|word| !word.is_empty() && word.chars().all(char::is_alphabetic))
        .map(str::to_lowercase)
        .collect()
}
