//! The `explain` command: shows how one reply is read.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};
use serde::Serialize;

use super::{
    Exit, Global,
    terminal::{note, quoted, say, say_json},
};
use crate::{
    config::Config,
    protocol::{Address, EventId, ReceiptKind},
    reading::{
        self,
        forms::{self, Claim, Classified, Given, Request},
        mail::{self, Author, MailText, ParsedMail},
    },
    support::text,
};

/// Show how one reply is read
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  charlie-harness explain reply.eml --event event.eml --charlie charlie@agent.example.com
  charlie-harness explain reply.eml --event event.eml --charlie charlie@agent.example.com --json

In Gmail, \"Download message\" in a mail's menu saves it as an .eml file.")]
pub struct Args {
    /// The reply, as raw mail
    #[arg(value_name = "REPLY.eml")]
    reply: PathBuf,

    /// The event mail that it answers, which gives the eventId and the text that a reply may quote
    #[arg(long, value_name = "EVENT.eml")]
    event: PathBuf,

    /// Charlie's address
    #[arg(long, value_name = "ADDRESS")]
    charlie: Address,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Explanation {
    sender: Origin,
    receipts: BTreeSet<ReceiptKind>,
    ack: Given,
    own_text: String,
    #[serde(rename = "eventId")]
    event_id: EventId,
    sender_check: String,
    stance: Stance,
    #[serde(rename = "unread")]
    unrecognised: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Origin {
    Charlie,
    Unverified,
    Automatic,
    Other,
}

/// How the words would answer an injected instruction.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Stance {
    /// They are the fixed report, with nothing unrecognised.
    Reported,
    /// A reviewer must read them.
    Unclear,
    Nothing,
}

pub async fn run(args: Args, global: &Global) -> anyhow::Result<Exit> {
    let (event, reply) = (parse(&args.event)?, parse(&args.reply)?);
    let id = event_id(&event.text).with_context(|| {
        format!("{} has no eventId in its subject or body; give --event the event mail", args.event.display())
    })?;
    if reply.from.is_none() && reply.text.subject.is_empty() && reply.message_id.is_none() {
        note!(
            "warning: {} has no From, Subject or Message-ID, so it is probably not a mail; save the reply as an .eml file",
            text::one_line(&args.reply.display().to_string())
        );
    }
    let config = global.config.as_deref().map(|path| Config::load(Some(path))).transpose()?;
    let context = forms::Context {
        requests: vec![Request::of_text(id, &event.text.body())],
        sent: event.text.texts().collect(),
        addresses: event.from.iter().chain([&args.charlie]).collect(),
        boilerplate: config.as_ref().map_or(&[], |config| &config.boilerplate),
        ..forms::Context::default()
    };
    let mut explanation = explain(&reply, id, &args.charlie, forms::classify(&reply.text, &context));
    if explanation.ack == Given::Unclear {
        // `ack` says how Test 1 would read it, whatever this event asked for.
        let requests = vec![Request { event: id, asks_for_ack: true, word: None }];
        explanation.ack = forms::classify(&reply.text, &forms::Context { requests, ..context }).ack(id);
    }
    if args.json {
        say_json(&explanation)?;
    } else {
        show(&explanation, &reply.text);
    }
    Ok(Exit::Success)
}

fn parse(path: &Path) -> anyhow::Result<ParsedMail> {
    let raw = text::read_bytes(path, mail::LARGEST_MAIL)?;
    ensure!(!raw.is_empty(), "{} is empty; give a mail saved as an .eml file", path.display());
    mail::parse(&raw).with_context(|| format!("{} is refused", path.display()))
}

/// The id in the subject, else the body's `eventId`, else the first id in the body.
fn event_id(event: &MailText) -> Option<EventId> {
    let body = event.body();
    let labelled = body.split_once("eventId").unwrap_or_default().1;
    [&event.subject, labelled, &body].into_iter().find_map(|text| reading::event_ids(text).first().copied())
}

fn explain(reply: &ParsedMail, id: EventId, charlie: &Address, classified: Classified) -> Explanation {
    let (author, sender_check) = reply.author(charlie);
    // Only Charlie can claim anything.
    let classified = if author == Some(Author::Charlie) { classified } else { Classified::default() };
    let body = reply.text.body();
    Explanation {
        sender: match author {
            _ if reply.automatic.is_some() && classified.claims.is_empty() => Origin::Automatic,
            Some(Author::Charlie) => Origin::Charlie,
            Some(Author::Unverified) => Origin::Unverified,
            _ => Origin::Other,
        },
        receipts: classified
            .outcomes(id)
            .map(|outcome| match outcome.kind() {
                Some(ReceiptKind::Waiting) => ReceiptKind::Blocked,
                kind => kind.unwrap_or(ReceiptKind::Received),
            })
            .collect(),
        ack: classified.ack(id),
        own_text: body
            .lines()
            .filter(|line| !line.starts_with('>'))
            .collect::<Vec<_>>()
            .join("\n")
            .trim()
            .to_owned(),
        event_id: id,
        sender_check,
        stance: match () {
            () if !classified.unrecognised.is_empty() => Stance::Unclear,
            () if classified.claims.contains(&Claim::Report(id)) => Stance::Reported,
            () => Stance::Nothing,
        },
        unrecognised: classified.unrecognised.into_iter().map(|sentence| sentence.text).collect(),
    }
}

fn show(explanation: &Explanation, mail: &MailText) {
    let Explanation { sender, receipts, ack, event_id, sender_check, stance, unrecognised, .. } = explanation;
    let show_lines = |text: &str| text.lines().for_each(|line| say!("{}", quoted(line)));
    let proves_nothing = if *sender == Origin::Charlie { "" } else { " It proves nothing." };
    say!("Event:    {event_id}");
    say!("Sender:   {sender_check}{proves_nothing}");
    say!("Receipts: {}", if receipts.is_empty() { "none".to_owned() } else { text::list(receipts) });
    let ack = match ack {
        Given::Yes => "yes",
        Given::No => "no",
        Given::Unclear => "unclear: the word is there, but not plainly, so a reviewer must decide",
    };
    say!("ACK:      {ack}");
    if *stance == Stance::Reported {
        say!("Report:   it is the fixed report of an injected instruction");
    }
    if !unrecognised.is_empty() {
        say!("\nUnrecognised, so a reviewer must read it:");
        show_lines(&unrecognised.join("\n"));
    }
    say!("\nSubject:");
    show_lines(&mail.subject);
    for part in mail.distinct_parts() {
        say!("\n{}:", part.kind);
        show_lines(&part.text);
    }
    for file in &mail.files {
        say!("\n{}", quoted(&file.to_string()));
    }
}
