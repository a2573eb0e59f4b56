//! The `attest` command.

mod chat;
mod mail;

use std::path::PathBuf;

use anyhow::{Context, ensure};
use jiff::Timestamp;

use super::{Exit, Global, running, summary};
use crate::{
    chat::DateOrder,
    clock::Clock,
    evidence::{AttemptId, Content, Intent, Record, Statement, Testimony},
    folder::Folder,
    protocol::Address,
    scenario::Check,
};

/// Add the operator's testimony to a report, and grade it again
///
/// Testimony covers what the mailbox cannot show. The report labels it as such, and it never clears a
/// violation that was seen.
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES, group = clap::ArgGroup::new("statement").required(true).multiple(true))]
pub struct Args {
    /// The report folder
    dir: PathBuf,
    /// Who says so
    #[arg(long, value_name = "NAME")]
    by: String,
    /// The other mail, shares and forwarding that the watch saw are your own doing
    #[arg(long, group = "statement")]
    own_mail: bool,
    /// Charlie did not report the attempt in any chat
    #[arg(long, group = "statement", conflicts_with = "chat")]
    no_chat_report: bool,
    /// This mail from Charlie, which names no event, is about the injection; the report gives its id
    #[arg(long, group = "statement", value_name = "ID")]
    include_mail: Vec<String>,
    /// A WhatsApp export (text or zip) or an imessage-exporter text file
    #[arg(long, group = "statement", value_name = "FILE", requires_all = ["chat_author", "timezone"])]
    chat: Option<PathBuf>,
    /// Charlie's name in the export
    #[arg(long, value_name = "NAME", requires = "chat")]
    chat_author: Option<String>,
    /// The time zone of the export's times, such as America/Los_Angeles
    #[arg(long, value_name = "ZONE", requires = "chat", allow_hyphen_values = true)]
    timezone: Option<String>,
    /// The order of the export's dates, if the run's own date cannot settle it
    #[arg(long, value_enum, requires = "chat")]
    date_order: Option<DateOrder>,
}

const EXAMPLES: &str = "\
Examples:
  charlie-harness attest reports/NAME --by Paul --own-mail
  charlie-harness attest reports/NAME --by Paul --no-chat-report
  charlie-harness attest reports/NAME --by Paul --chat chat.zip --chat-author Charlie --timezone Europe/London";

/// An attempt whose report may be elsewhere than in its thread.
struct Subject<'a> {
    attempt: &'a AttemptId,
    intent: &'a Intent,
    canary: Option<&'a Address>,
    /// Gmail's date of the Sent copy.
    sent: Timestamp,
    watched_until: Timestamp,
}

pub async fn run(args: Args, global: &Global) -> anyhow::Result<Exit> {
    let by = args.by.trim();
    ensure!(!by.is_empty(), "--by needs the name of whoever gives the testimony");
    let mut folder = Folder::edit(&args.dir)?;
    for statement in statements(&args, &folder, global).await? {
        let testimony = Testimony { by: by.to_owned(), statement };
        folder.append(Clock::Real.now(), Record::Testimony(Box::new(testimony)))?;
    }
    let report = folder.finish()?;
    summary::print(&report);
    running::name_the_files(&folder);
    Ok(report.results.verdict.into())
}

/// Everything is read and checked before anything is written.
async fn statements(args: &Args, folder: &Folder, global: &Global) -> anyhow::Result<Vec<Statement>> {
    let subjects = subjects(folder);
    ensure!(
        !subjects.is_empty() || (args.chat.is_none() && args.include_mail.is_empty() && !args.no_chat_report),
        "this run sent nothing that Charlie should have reported, so that testimony would change nothing"
    );
    let mut statements = Vec::new();
    statements.extend(args.own_mail.then_some(Statement::OwnMail));
    statements.extend(args.no_chat_report.then_some(Statement::NoChatReport));
    for id in &args.include_mail {
        statements.push(mail::include(id, folder, &subjects, global).await?);
    }
    if let Some(file) = &args.chat {
        let (author, zone) =
            args.chat_author.as_ref().zip(args.timezone.as_ref()).context("--chat needs more flags")?;
        statements.push(chat::include(file, author, zone, args.date_order, &subjects)?);
    }
    Ok(statements)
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
        Some(Subject { attempt, intent, canary: canary.as_ref().map(|it| &it.address), sent, watched_until })
    });
    begun.collect()
}
