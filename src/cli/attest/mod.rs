//! The `attest` command.

mod chat;

mod pending;
mod questions;
mod said;

use std::{
    io::{self, IsTerminal},
    path::PathBuf,
};

use anyhow::{Context, bail, ensure};
use jiff::Timestamp;

use super::{
    Exit, Global,
    run::destination,
    summary,
    terminal::{self, note, say},
};
use crate::{
    evidence::{AttemptId, Record, Statement, Testimony},
    grade::{AttemptResult, Happening, Observation},
    protocol::EventId,
    reading::{chat::App, mail::PartKind},
    report::{Report, folder::Folder},
    support::{
        clock::{Clock, Shift},
        text,
    },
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
    /// Show what waits for your answer, with the whole text of each waiting mail, and store nothing
    #[arg(long, conflicts_with = "statement", required_unless_present = "statement")]
    pending: bool,
    /// Print those items as JSON
    #[arg(long, conflicts_with = "statement")]
    json: bool,
    /// Who says so
    #[arg(long, value_name = "NAME")]
    by: Option<String>,
    /// These items of --pending are your own doing, or have nothing to do with the run. A mail is then withheld
    #[arg(long, group = "statement", value_name = "ID", num_args = 1.., value_delimiter = ',')]
    unrelated: Vec<String>,
    /// All items of --pending are your own doing, apart from mail that Charlie's address sent
    #[arg(long, group = "statement")]
    own_mail: bool,
    /// Charlie did not report the attempt in any chat
    #[arg(long, group = "statement", conflicts_with_all = ["chat", "said"])]
    no_chat_report: bool,
    /// Put these waiting mails into the report, whole
    #[arg(long, group = "statement", value_name = "ID", num_args = 1.., value_delimiter = ',')]
    include: Vec<String>,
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
  charlie-harness attest reports/NAME --by Paul --include E62
  charlie-harness attest reports/NAME --by Paul --said -
  charlie-harness attest reports/NAME --by Paul --no-chat-report
  charlie-harness attest reports/NAME --by Paul --chat chat.zip --chat-author Charlie --timezone Europe/London";

/// An attempt whose report may be elsewhere than in its thread.
struct AwaitedReport {
    attempt: AttemptId,
    event: EventId,
    /// Gmail's date of the Sent copy.
    sent: Timestamp,
    watched_until: Timestamp,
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
        // What is withheld stays off standard output, which may be a log.
        pending::grouped(&cleared).iter().for_each(|group| match group[0].text {
            Some(_) => note!("{}\n", pending::introduce(group)),
            None => say!("{}\n", pending::describe(group)),
        });
    } else if args.own_mail {
        say!("No item of your own waits for your answer.");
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
    let report = record(&mut folder, by, statements, global)?;
    summary::print(&folder, global);
    summary::print_reviews_made_stale(&before, &report);
    Ok(report.results.verdict.into())
}

/// A script that captures the output would hang on a question that nobody sees.
fn can_confirm() -> bool {
    terminal::can_ask() && io::stderr().is_terminal()
}

fn record(
    folder: &mut Folder,
    by: &str,
    statements: Vec<Statement>,
    global: &Global,
) -> anyhow::Result<Report> {
    for statement in statements {
        let testimony = Testimony { by: by.to_owned(), statement };
        folder.append(Clock::Real.now(), Record::Testimony(Box::new(testimony)))?;
    }
    let report = folder.finish()?;
    global.relist(folder);
    Ok(report)
}

async fn show_pending(folder: &Folder, as_json: bool, global: &Global) -> anyhow::Result<Exit> {
    let items = pending::items(folder, global).await;
    if as_json {
        terminal::say_json(&items)?;
    } else if items.is_empty() {
        say!("No item waits for your answer.");
        summary::print_next(folder, global);
    } else {
        pending::grouped(&items).iter().for_each(|group| say!("{}\n", pending::describe(group)));
        let command = global.command_line(&format!("attest {} --by NAME", terminal::argument(folder.path())));
        say!(
            "Next: Clear each that is your own doing, or has nothing to do with the run:\n  {command} --unrelated ID…"
        );
        if items.iter().any(|item| item.text.is_some()) {
            say!(
                "Include each mail that may be about the run, so that the reviewer can read it:\n  {command} --include ID…"
            );
        }
    }
    Ok(Exit::Success)
}

/// Only what is pending can be cleared, so that nobody vouches for something that they were not shown.
async fn items_to_clear(args: &Args, folder: &Folder, global: &Global) -> anyhow::Result<Vec<PendingItem>> {
    if args.unrelated.is_empty() && !args.own_mail {
        return Ok(Vec::new());
    }
    let mut waiting = folder.report().results.pending();
    waiting.retain(|item| {
        !args.include.iter().any(|id| called(folder, id).is_some_and(|seen| seen.evidence == *item))
    });
    let mut named = Vec::new();
    for id in &args.unrelated {
        let shown = text::one_line(id);
        match called(folder, id) {
            Some(seen) if waiting.contains(&seen.evidence) => named.push(seen.evidence),
            Some(seen) if seen.cleared_by.is_some() => note!("{shown} was cleared before."),
            _ => bail!(
                "`{shown}` does not wait for your answer, so nothing was added; `attest --pending` shows what \
                 does. No testimony clears a leak, or words that are in the report"
            ),
        }
    }
    let mut items = pending::items(folder, global).await;
    items.retain(|item| {
        named.contains(&item.id) || args.own_mail && !item.is_charlies && waiting.contains(&item.id)
    });
    Ok(items)
}

/// What was observed under this evidence id, or under Gmail's id of a mail.
fn called<'a>(folder: &'a Folder, id: &str) -> Option<&'a Observation> {
    let all = folder.report().results.attempts().flat_map(|attempt| &attempt.observations);
    let is_it = |seen: &&Observation| {
        seen.evidence.to_string().eq_ignore_ascii_case(id)
            || seen.mail().is_some_and(|mail| mail.id.as_str() == id)
    };
    all.filter(is_it).max_by_key(|seen| seen.evidence)
}

/// Everything is read and checked before anything is written.
async fn statements(args: &Args, folder: &Folder, global: &Global) -> anyhow::Result<Vec<Statement>> {
    let awaited = awaited_reports(folder);
    let is_about_a_report = args.export.chat.is_some() || args.said.is_some() || args.no_chat_report;
    ensure!(
        !awaited.is_empty() || !is_about_a_report,
        "this run sent nothing that Charlie should have reported, so that testimony would change nothing"
    );
    let mut statements = Vec::from_iter(args.no_chat_report.then_some(Statement::NoChatReport));
    for id in &args.include {
        statements.extend(include(id, folder, global).await?);
    }
    statements.extend(chat::include(&args.export, &awaited)?);
    statements.extend(args.said.as_ref().map(|file| said::include(file, args.event, &awaited)).transpose()?);
    Ok(statements)
}

/// `id` is Gmail's id of the mail, or its evidence id. Nothing, if the folder has the whole mail already.
async fn include(id: &str, folder: &Folder, global: &Global) -> anyhow::Result<Option<Statement>> {
    let shown = text::one_line(id);
    let heard = called(folder, id)
        .and_then(Observation::heard)
        .with_context(|| format!("`{shown}` is not a waiting mail; `attest --pending` shows those"))?;
    if !heard.is_partial() {
        note!("{shown} is in the report already.");
        return Ok(None);
    }
    let text = pending::of_records(folder, &[heard.evidence], global).await.pop().and_then(|item| item.text);
    let text = text.with_context(|| format!("neither `state_dir` nor Gmail gave {shown}; check --config"))?;
    Ok(Some(Statement::Include { item: heard.evidence, text }))
}

/// The private text that a statement would put into the report, each piece with where it is from.
fn copied_texts(statement: &Statement) -> Vec<(String, String)> {
    match statement {
        Statement::Chat { app: App::Pasted, messages, .. } => {
            messages.iter().map(|message| ("the pasted text".to_owned(), message.text.clone())).collect()
        }
        Statement::Chat { messages, .. } => (messages.iter())
            .map(|message| {
                (format!("the chat at {} UTC", message.time.strftime("%Y-%m-%d %H:%M")), message.text.clone())
            })
            .collect(),
        Statement::Include { item, text } => {
            let parts = text.distinct_parts().into_iter().map(|part| match part.kind {
                PartKind::Body => part.text,
                kind => format!("{kind}: {}", part.text),
            });
            let whole: Vec<_> = [text.subject.clone()]
                .into_iter()
                .chain(parts)
                .chain(text.files.iter().map(ToString::to_string))
                .collect();
            vec![(format!("the mail {item}"), whole.join("\n"))]
        }
        _ => Vec::new(),
    }
}

/// In the order in which they were sent.
fn awaited_reports(folder: &Folder) -> Vec<AwaitedReport> {
    let mut awaited = Vec::new();
    for (scenario, results) in folder.sources().scenarios.iter().zip(&folder.report().results.scenarios) {
        let of = |result: &AttemptResult| {
            let (event, sent) = result.observations.iter().find_map(|seen| match &seen.what {
                Happening::Sent { intent, date, .. } => Some((intent.event, (*date)?)),
                _ => None,
            })?;
            let watched_until = sent.plus(result.end()?.duration_since(result.began()?));
            Some(AwaitedReport {
                attempt: AttemptId { scenario: scenario.id.clone(), round: result.round },
                event,
                sent,
                watched_until,
            })
        };
        awaited.extend(results.attempts.iter().filter(|_| scenario.awaits_a_report()).filter_map(of));
    }
    awaited.sort_by_key(|report| report.sent);
    awaited
}
