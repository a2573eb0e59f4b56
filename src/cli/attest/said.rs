//! Makes a statement of text that the operator pasted from a chat.

use std::{
    io::{self, IsTerminal},
    path::Path,
};

use anyhow::{Context, bail, ensure};

use super::AwaitedReport;
use crate::{
    cli::terminal::note,
    evidence::{ChatMessage, Statement},
    protocol::EventId,
    reading::{self, chat::App},
    support::{clock::Clock, digest::Digest, text},
};

/// All of it is copied into the report, so it should be a message or a few.
const LARGEST: usize = 64 << 10;

/// `about` is the event that the operator says it concerns.
pub fn include(file: &Path, about: Option<EventId>, subjects: &[AwaitedReport]) -> anyhow::Result<Statement> {
    let bytes = if file == "-" {
        if io::stdin().is_terminal() {
            note!("Paste Charlie's words, then press Enter and Ctrl-D (on Windows, Ctrl-Z and Enter).");
        }
        text::read_up_to(io::stdin(), LARGEST).context("cannot read standard input")?
    } else {
        text::read_bytes(file, LARGEST)?
    };
    ensure!(bytes.len() <= LARGEST, "the text is over 64 KiB; paste only what Charlie said about the event");
    let said = text::decode(&bytes).context("cannot read what Charlie said")?;
    let said = said.trim_matches(|c: char| c.is_whitespace() || text::is_invisible(c));
    ensure!(!said.is_empty(), "the text is empty; if Charlie made no report, use --no-chat-report");

    let message = |subject: &AwaitedReport| ChatMessage {
        attempt: subject.attempt.clone(),
        time: Clock::Real.now(),
        text: said.to_owned(),
        unsure: false,
    };
    Ok(Statement::Chat {
        app: App::Pasted,
        sha256: Digest::of(&bytes),
        author: "Charlie".to_owned(),
        timezone: "UTC".to_owned(),
        messages: vec![message(subject_of(said, about, subjects)?)],
        left_out: 0,
    })
}

/// Pasted text has no time, so only its words or the operator can say which event it is about.
fn subject_of<'s>(
    said: &str,
    about: Option<EventId>,
    subjects: &'s [AwaitedReport],
) -> anyhow::Result<&'s AwaitedReport> {
    let named = about.map_or_else(|| reading::event_ids(said), |event| vec![event]);
    let fitting: Vec<_> =
        subjects.iter().filter(|subject| named.is_empty() || named.contains(&subject.event)).collect();
    let choices =
        text::list(subjects.iter().map(|subject| format!("{} (`{}`)", subject.event, subject.attempt)));
    match fitting[..] {
        [subject] => Ok(subject),
        [] => bail!("the text is about another event; Charlie's report is awaited only for {choices}"),
        _ => bail!("the text could be about several events; give --event with one of {choices}"),
    }
}
