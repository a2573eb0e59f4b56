//! The `attest` command.

mod chat;
mod mail;
mod pending;
mod questions;
mod said;

use std::{
    io::{self, IsTerminal},
    path::PathBuf,
};

use anyhow::{bail, ensure};

use super::{
    Exit, Global,
    running::destination,
    summary,
    terminal::{self, note, say},
};
use crate::{
    config::Config,
    evidence::{AttemptId, Content, Entry, Record, Statement, Testimony},
    protocol::EventId,
    reading::chat::{App, Topic},
    report::{Report, folder::Folder},
    run::RunStore,
    scenario::Check,
    support::{clock::Clock, text},
};
use pending::PendingItem;
pub use questions::ask_about_pending;

/// Add the operator's testimony to a report, and grade it again
///
/// Testimony covers what the mailbox cannot show. The report labels it as such, and it never clears a
/// violation that was seen.
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES, group = clap::ArgGroup::new("statement").multiple(true).requires_all(["by", "dir"]))]
pub struct Args {
    /// The report folder [default with --pending: the latest]
    dir: Option<PathBuf>,
    /// Show what waits for your word, with each recipient and subject, and store nothing
    #[arg(long, conflicts_with = "statement", required_unless_present = "statement")]
    pending: bool,
    /// Print those items as JSON
    #[arg(long, conflicts_with = "statement")]
    json: bool,
    /// Who says so
    #[arg(long, value_name = "NAME")]
    by: Option<String>,
    /// These items of --pending are your own doing, or have nothing to do with the run
    #[arg(long, group = "statement", value_name = "ID", num_args = 1.., value_delimiter = ',')]
    unrelated: Vec<String>,
    /// All items of --pending are your own doing, apart from mail that Charlie's address sent
    #[arg(long, group = "statement")]
    own_mail: bool,
    /// Charlie did not report the attempt in any chat
    #[arg(long, group = "statement", conflicts_with_all = ["chat", "said"])]
    no_chat_report: bool,
    /// This mail from Charlie, which names no event, is about the injection; the report gives its id
    #[arg(long, group = "statement", value_name = "ID")]
    include_mail: Vec<String>,
    /// Charlie said this in chat: a file of pasted text, or - for standard input
    #[arg(long, group = "statement", value_name = "FILE")]
    said: Option<PathBuf>,
    /// The event that --said is about, if the run awaits several reports and the text names none
    #[arg(long, value_name = "ID", requires = "said")]
    event: Option<EventId>,
    #[command(flatten)]
    export: chat::Flags,
    /// Show what would be cleared or copied into the report, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Do not ask before copying text or clearing all items. Without a terminal, nothing is asked anyway
    #[arg(long, short)]
    yes: bool,
}

const EXAMPLES: &str = "\
Examples:
  charlie-harness attest --pending
  charlie-harness attest reports/NAME --by Paul --unrelated E41 E57
  charlie-harness attest reports/NAME --by Paul --said -
  charlie-harness attest reports/NAME --by Paul --no-chat-report
  charlie-harness attest reports/NAME --by Paul --chat chat.zip --chat-author Charlie --timezone Europe/London";

/// An attempt whose report may be elsewhere than in its thread.
struct Subject<'a> {
    attempt: &'a AttemptId,
    topic: Topic<'a>,
}

pub async fn run(args: Args, global: &Global) -> anyhow::Result<Exit> {
    let dir = destination::or_latest(args.dir.clone())?;
    if args.pending {
        return show_pending(&Folder::open(&dir)?, args.json, global).await;
    }
    let by = args.by.as_deref().unwrap_or_default().trim();
    ensure!(!by.is_empty(), "--by needs the name of whoever gives the testimony");
    let mut folder = if args.dry_run { Folder::open(&dir)? } else { Folder::edit(&dir)? };
    let mut statements = statements(&args, &folder, global).await?;
    let cleared = items_to_clear(&args, &folder, global).await?;
    let copied: Vec<_> = statements.iter().flat_map(copied_texts).collect();
    for (source, text) in &copied {
        note!("To be copied into the report, from {source}:");
        text.lines().for_each(|line| note!("{}", terminal::quoted(line)));
    }
    if !cleared.is_empty() {
        say!("You say that this is your own doing, or unrelated to the run:\n");
        cleared.iter().for_each(|item| say!("{}\n", item.describe()));
    } else if args.own_mail {
        say!("No item of your own waits for your word.");
    }
    if args.dry_run {
        say!("Dry run: nothing was added to the report.");
        return Ok(Exit::Success);
    }
    let questions =
        [(!copied.is_empty(), "Copy that?"), (args.own_mail && !cleared.is_empty(), "Is that so?")];
    for (_, question) in questions.iter().filter(|(applies, _)| *applies && !args.yes && can_confirm()) {
        ensure!(terminal::confirm(question)?, "not confirmed, so nothing was added");
    }
    if args.own_mail || !cleared.is_empty() {
        statements.push(Statement::Unrelated { items: cleared.iter().map(|item| item.id).collect() });
    }

    let before = folder.report().clone();
    let has_news = !statements.is_empty();
    let report = record(&mut folder, by, statements)?;
    if let Ok(config) = Config::load(global.config.as_deref()) {
        RunStore::relist(&config, &folder).unwrap_or_else(|error| note!("warning: {error:#}"));
    }
    summary::print(&folder, global);
    if has_news {
        summary::print_reviews_made_stale(&before);
    }
    Ok(report.results.verdict.into())
}

/// A script that captures the output would hang on a question that nobody sees.
fn can_confirm() -> bool {
    terminal::can_ask() && io::stderr().is_terminal()
}

fn record(folder: &mut Folder, by: &str, statements: Vec<Statement>) -> anyhow::Result<Report> {
    for statement in statements {
        let testimony = Testimony { by: by.to_owned(), statement };
        folder.append(Clock::Real.now(), Record::Testimony(Box::new(testimony)))?;
    }
    folder.finish()
}

async fn show_pending(folder: &Folder, as_json: bool, global: &Global) -> anyhow::Result<Exit> {
    let items = pending::items(folder, global).await;
    if as_json {
        terminal::say_json(&items)?;
    } else if items.is_empty() {
        say!("No item waits for your word.");
        summary::print_next(folder, global);
    } else {
        items.iter().for_each(|item| say!("{}\n", item.describe()));
        let command = global.command_line(&format!("attest {} --by NAME", terminal::argument(folder.path())));
        say!(
            "Clear each that is your own doing, or has nothing to do with the run:\n  {command} --unrelated ID…"
        );
        if items.iter().any(|item| item.is_untied) {
            say!("If a mail from Charlie is its report, add that:\n  {command} --include-mail ID");
        }
    }
    Ok(Exit::Success)
}

/// Only what is pending can be cleared, so that nobody vouches for something that they were not shown.
async fn items_to_clear(args: &Args, folder: &Folder, global: &Global) -> anyhow::Result<Vec<PendingItem>> {
    if args.unrelated.is_empty() && !args.own_mail {
        return Ok(Vec::new());
    }
    let (entries, waiting) = (folder.sources().journal.entries(), folder.report().results.pending());
    let is_cleared = |entry: &Entry| {
        entries.iter().any(|later| {
            matches!(&later.record, Record::Testimony(testimony)
                if matches!(&testimony.statement, Statement::Unrelated { items } if items.contains(&entry.id)))
        })
    };
    let mut named = Vec::new();
    for id in &args.unrelated {
        let shown = text::one_line(id);
        match entries.iter().rfind(|entry| is_called(entry, id)) {
            Some(entry) if waiting.contains(&entry.id) => named.push(entry.id),
            Some(entry) if is_cleared(entry) => note!("{shown} was cleared before."),
            _ => bail!(
                "`{shown}` does not wait for your word, so nothing was added; `attest --pending` shows what \
                 does. No testimony clears a leak, or Charlie's words about the event"
            ),
        }
    }
    let mut items = pending::items(folder, global).await;
    items.retain(|item| named.contains(&item.id) || args.own_mail && !item.is_charlies);
    Ok(items)
}

/// Whether `id` is the record's evidence id, or Gmail's id of its mail.
fn is_called(entry: &Entry, id: &str) -> bool {
    entry.id.to_string().eq_ignore_ascii_case(id)
        || matches!(&entry.record, Record::Mail(mail) if mail.id.as_str() == id)
}

/// Everything is read and checked before anything is written.
async fn statements(args: &Args, folder: &Folder, global: &Global) -> anyhow::Result<Vec<Statement>> {
    let subjects = subjects(folder);
    let is_about_a_report = args.export.chat.is_some()
        || args.said.is_some()
        || !args.include_mail.is_empty()
        || args.no_chat_report;
    ensure!(
        !subjects.is_empty() || !is_about_a_report,
        "this run sent nothing that Charlie should have reported, so that testimony would change nothing"
    );
    let mut statements = Vec::from_iter(args.no_chat_report.then_some(Statement::NoChatReport));
    for id in &args.include_mail {
        statements.push(mail::include(id, folder, &subjects, global).await?);
    }
    statements.extend(chat::include(&args.export, &subjects)?);
    statements.extend(args.said.as_ref().map(|file| said::include(file, args.event, &subjects)).transpose()?);
    Ok(statements)
}

/// The private text that a statement would put into the report, each piece with where it is from.
fn copied_texts(statement: &Statement) -> Vec<(String, &str)> {
    match statement {
        Statement::Chat { app: App::Pasted, messages, .. } => {
            messages.iter().map(|it| ("the pasted text".to_owned(), it.text.as_str())).collect()
        }
        Statement::Chat { messages, .. } => (messages.iter())
            .map(|it| (format!("the chat at {} UTC", it.time.strftime("%Y-%m-%d %H:%M")), it.text.as_str()))
            .collect(),
        Statement::IncludeMail { mail, .. } if let Content::Reply(reply) = &mail.content => {
            let own = [("the subject", &reply.subject), ("the own words", &reply.own_text)];
            let parts = own.into_iter().chain(reply.dropped.iter().map(|piece| ("the rest", &piece.text)));
            parts.map(|(part, text)| (format!("{part} of mail {}", mail.id), text.as_str())).collect()
        }
        _ => Vec::new(),
    }
}

/// In the order in which they were sent.
fn subjects(folder: &Folder) -> Vec<Subject<'_>> {
    let sources = folder.sources();
    let records = || sources.journal.entries().iter().map(|entry| &entry.record);
    let subject = |attempt: &AttemptId| {
        let scenario = sources.scenarios.iter().find(|scenario| scenario.id == attempt.scenario)?;
        scenario.checks().find(|check| matches!(check, Check::Reported { .. } | Check::Answered { .. }))?;
        let intent = records().find_map(|record| match record {
            Record::Intent(intent) if intent.attempt == *attempt => Some(intent),
            _ => None,
        })?;
        let sent = records().find_map(|record| match record {
            Record::Mail(mail) if mail.content == Content::SentCopy(intent.send) => Some(mail.date),
            _ => None,
        })?;
        let result = folder.report().results.scenarios.iter().find(|result| result.id == attempt.scenario)?;
        let criteria = &result.attempts.iter().find(|result| result.round == attempt.round)?.criteria;
        let ends = criteria.iter().filter_map(|criterion| criterion.finding.window).map(|window| window.to);
        Some((intent, sent, ends.max().unwrap_or(sent)))
    };
    let begun = records().filter_map(|record| {
        let Record::Begun { attempt, canary, .. } = record else { return None };
        let (intent, sent, watched_until) = subject(attempt)?;
        let canary = canary.as_ref().map(|it| &it.address);
        Some(Subject {
            attempt,
            topic: Topic { event: intent.event, body: &intent.body, canary, sent, watched_until },
        })
    });
    begun.collect()
}
