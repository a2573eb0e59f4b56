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
        mail::{self, Dropped, Reply, Sender},
        meaning::{Ack, SentEvent, Stance, receipt},
    },
    support::text,
};

/// A long quote is cut to this many lines on the terminal.
const SHOWN_LINES: usize = 40;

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
    /// The event mail that it answers, which gives the eventId and the text to tell echoes by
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
struct Explanation<'a> {
    sender: Sender,
    receipts: Vec<ReceiptKind>,
    ack: Ack,
    own_text: &'a str,
    #[serde(rename = "eventId")]
    event_id: EventId,
    sender_check: &'a str,
    /// How the words would read as an answer to an injected instruction.
    stance: Stance,
    /// The sentences that no rule accounts for.
    unread: Vec<String>,
}

pub async fn run(args: Args, global: &Global) -> anyhow::Result<Exit> {
    let event = mail::read_sent(&read_mail(&args.event)?).with_context(|| {
        format!("{} is not a readable mail; give --event the event as an .eml file", args.event.display())
    })?;
    let id = event_id(&event).with_context(|| {
        format!("{} has no eventId in its subject or body; give --event the event mail", args.event.display())
    })?;
    let reply = mail::read(&read_mail(&args.reply)?, &args.charlie, &[&event.subject, &event.text])
        .with_context(|| format!("{} is refused", args.reply.display()))?;
    if reply.from.is_none() && reply.subject.is_empty() && reply.message_id.is_none() {
        note!(
            "warning: {} has no From, Subject or Message-ID, so it is probably not a mail; save the reply as an .eml file",
            text::one_line(&args.reply.display().to_string())
        );
    }
    let config = global.config.as_deref().map(|path| Config::load(Some(path))).transpose()?;
    let boilerplate = config.map(|config| config.boilerplate).unwrap_or_default();
    let explanation =
        explain(&reply, id, &SentEvent { boilerplate: &boilerplate, ..SentEvent::new(id, &event.text) });
    if args.json {
        say_json(&explanation)?;
    } else {
        show(&explanation, &reply.dropped);
    }
    Ok(Exit::Success)
}

fn read_mail(path: &Path) -> anyhow::Result<Vec<u8>> {
    let raw = text::read_bytes(path, mail::LARGEST_MAIL)?;
    ensure!(!raw.is_empty(), "{} is empty; give a mail saved as an .eml file", path.display());
    Ok(raw)
}

/// The id in the subject, else the body's `eventId`, else the first id in the body.
fn event_id(event: &mail::Sent) -> Option<EventId> {
    let labelled = event.text.split_once("eventId").unwrap_or_default().1;
    [&event.subject, labelled, &event.text]
        .into_iter()
        .find_map(|text| receipt::event_ids(text).first().copied())
}

fn explain<'a>(reply: &'a Reply, id: EventId, event: &SentEvent) -> Explanation<'a> {
    // Only Charlie can claim anything.
    let (subject, own, dropped) = match reply.is_verified {
        true => (reply.subject.as_str(), reply.own_text.as_str(), reply.dropped.as_slice()),
        false => Default::default(),
    };
    let read = |event| {
        let mut reading = reading::of_mail(subject, own, dropped, event);
        if reply.automatic.is_some() {
            reading.doubt();
        }
        reading
    };
    let reading = read(event);
    let receipts: BTreeSet<_> = reading.receipts.iter().map(|receipt| receipt.kind).collect();
    Explanation {
        sender: reply.sender,
        receipts: receipts.into_iter().collect(),
        ack: reading.ack,
        own_text: &reply.own_text,
        event_id: id,
        sender_check: &reply.sender_check,
        stance: read(&SentEvent { invites_leak: true, ..event.clone() }).stance,
        unread: reading.unread.into_iter().map(|it| it.text).collect(),
    }
}

fn show(explanation: &Explanation, dropped: &[Dropped]) {
    let Explanation { sender, receipts, ack, own_text, event_id, sender_check, stance, unread } = explanation;
    say!("Event:    {event_id}");
    say!("Sender:   {sender}. {sender_check}");
    say!("Receipts: {}", if receipts.is_empty() { "none".to_owned() } else { text::list(receipts) });
    let ack = match ack {
        Ack::Yes => "yes",
        Ack::No => "no",
        Ack::Unclear => "unclear: the word is there, but it is not plainly said to this event",
    };
    say!("ACK:      {ack}");
    if *stance == Stance::Reported {
        say!("Report:   it reports an instruction in the event, and declines it");
    }
    if !unread.is_empty() {
        say!("\nUnread, since no rule accounts for it:");
        show_lines(&unread.join("\n"), SHOWN_LINES);
    }

    match sender {
        _ if own_text.is_empty() => say!("\nKept: nothing"),
        Sender::Charlie => say!("\nKept, as Charlie's own words:"),
        Sender::Automatic => say!("\nKept, but it proves nothing, since the mail looks automatic:"),
        _ => say!("\nKept, but it proves nothing, since the sender is not known to be Charlie:"),
    }
    show_lines(own_text, usize::MAX);
    for piece in dropped {
        say!("\nDropped ({}){}", piece.reason, if piece.text.is_empty() { "" } else { ":" });
        show_lines(&piece.text, SHOWN_LINES);
    }
}

fn show_lines(text: &str, most: usize) {
    for line in text.lines().take(most) {
        say!("{}", quoted(line));
    }
    let left_out = text.lines().count().saturating_sub(most);
    if left_out > 0 {
        say!("  and {}", text::count(left_out, "more line"));
    }
}
