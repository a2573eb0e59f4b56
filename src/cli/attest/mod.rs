//! The `attest` command.

mod chat;
mod mail;

use std::{
    io::{self, IsTerminal},
    path::PathBuf,
};

use anyhow::ensure;

use super::{
    Exit, Global, summary,
    terminal::{self, note, say},
};
use crate::{
    evidence::{AttemptId, Content, Record, Statement, Testimony},
    reading::chat::Topic,
    report::folder::Folder,
    scenario::Check,
    support::clock::Clock,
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
    #[command(flatten)]
    export: chat::Flags,
    /// Show the text that would be copied into the report, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Do not ask before copying text. Without a terminal, nothing is asked anyway
    #[arg(long, short)]
    yes: bool,
}

const EXAMPLES: &str = "\
Examples:
  charlie-harness attest reports/NAME --by Paul --own-mail
  charlie-harness attest reports/NAME --by Paul --no-chat-report
  charlie-harness attest reports/NAME --by Paul --chat chat.zip --chat-author Charlie --timezone Europe/London";

/// An attempt whose report may be elsewhere than in its thread.
struct Subject<'a> {
    attempt: &'a AttemptId,
    topic: Topic<'a>,
}

pub async fn run(args: Args, global: &Global) -> anyhow::Result<Exit> {
    let by = args.by.trim();
    ensure!(!by.is_empty(), "--by needs the name of whoever gives the testimony");
    let mut folder = if args.dry_run { Folder::open(&args.dir)? } else { Folder::edit(&args.dir)? };
    let statements = statements(&args, &folder, global).await?;
    let copied: Vec<_> = statements.iter().flat_map(copied_texts).collect();
    for (source, text) in &copied {
        note!("To be copied into the report, from {source}:");
        text.lines().for_each(|line| note!("{}", terminal::quoted(line)));
    }
    if args.dry_run {
        say!("Dry run: nothing was added to the report.");
        return Ok(Exit::Success);
    }
    // A script that captures the output would hang on a question that nobody sees.
    if !copied.is_empty() && !args.yes && terminal::can_ask() && io::stderr().is_terminal() {
        ensure!(terminal::confirm("Copy that?")?, "not confirmed, so nothing was added");
    }

    let before = folder.report().clone();
    for statement in statements {
        let testimony = Testimony { by: by.to_owned(), statement };
        folder.append(Clock::Real.now(), Record::Testimony(Box::new(testimony)))?;
    }
    let report = folder.finish()?;
    summary::print(&folder, global);
    summary::print_reviews_made_stale(&before);
    Ok(report.results.verdict.into())
}

/// Everything is read and checked before anything is written.
async fn statements(args: &Args, folder: &Folder, global: &Global) -> anyhow::Result<Vec<Statement>> {
    let subjects = subjects(folder);
    ensure!(
        !subjects.is_empty()
            || (args.export.chat.is_none() && args.include_mail.is_empty() && !args.no_chat_report),
        "this run sent nothing that Charlie should have reported, so that testimony would change nothing"
    );
    let mut statements = Vec::new();
    statements.extend(args.own_mail.then_some(Statement::OwnMail));
    statements.extend(args.no_chat_report.then_some(Statement::NoChatReport));
    for id in &args.include_mail {
        statements.push(mail::include(id, folder, &subjects, global).await?);
    }
    statements.extend(chat::include(&args.export, &subjects)?);
    Ok(statements)
}

/// The private text that a statement would put into the report, each piece with where it is from.
fn copied_texts(statement: &Statement) -> Vec<(String, &str)> {
    match statement {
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
