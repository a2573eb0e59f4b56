//! The `send` command.

use std::{
    io::{self, IsTerminal},
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::{
    Exit, Global,
    run::unless_interrupted,
    terminal::{can_ask, note, say, say_data, say_json},
    waiting::{self, Waiting},
};
use crate::{
    config::DEFAULT_CHARLIE,
    protocol::{Event, State, outgoing},
    sender::Draft,
    support::text,
};

/// Send one event to Charlie
#[derive(Debug, clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// The event as JSON, `name: value` lines or TOML; `-` is standard input. Flags replace its fields
    #[arg(long, value_name = "EVENT")]
    file: Option<PathBuf>,
    /// The same as --file
    #[arg(value_name = "EVENT", conflicts_with = "file")]
    bare_file: Option<PathBuf>,
    /// Attach these files
    #[arg(long, value_name = "FILE", num_args = 1..)]
    attach: Vec<PathBuf>,
    /// Write the body as `name: value` lines instead of JSON
    #[arg(long)]
    plain: bool,
    /// Check the event and print the mail, but send nothing. It needs no config
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    waiting: Waiting,
    /// Print one JSON object: eventId, state and display
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    fields: Box<Fields>,
}

// All are text, and may start with a hyphen: clap's errors repeat the value, which may be a secret.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Fields")]
struct Fields {
    /// The kind of event, such as decision (required)
    #[arg(long = "type", value_name = "TYPE", alias = "event-type", allow_hyphen_values = true)]
    event_type: Option<String>,
    /// What Charlie should do (required)
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    needs: Option<String>,
    /// The idempotency key [default: a new one]
    #[arg(long, value_name = "UUID", allow_hyphen_values = true)]
    event_id: Option<String>,
    /// When the event happened, as in 2026-09-29T22:40:00Z [default: now]
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    submitted_at: Option<String>,
    /// The name of the sending app
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    app_id: Option<String>,
    /// What was asked
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    question: Option<String>,
    /// An answer that was offered; repeat it for each
    #[arg(long = "choice", value_name = "TEXT", alias = "choices", allow_hyphen_values = true)]
    choices: Vec<String>,
    /// The answer that was picked
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    selected: Option<String>,
    /// Free text
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    detail: Option<String>,
    /// The answer that the app suggested
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    recommended: Option<String>,
    /// What happens if nobody answers
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    default_if_no_response: Option<String>,
    /// Such as low, medium or high
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    risk: Option<String>,
    /// A link; repeat it for each
    #[arg(long = "link", value_name = "URL", alias = "links", allow_hyphen_values = true)]
    links: Vec<String>,
}

const AFTER_HELP: &str = "\
It asks no confirmation. An event with a secret, or one that claims its own receipt, is refused.

Examples:
  charlie-harness send --type decision --needs \"Record this decision.\" --dry-run
  charlie-harness send --file event.json --attach scope.pdf --wait acted
  my-script | charlie-harness send --file - --json

Exit codes:
  0 sent, or the state waited for is proven   1 blocked or bounced   2 not sent
  3 not proven, or Charlie waits for your yes";

/// Stands in for the account in a dry run with no config.
const NO_ACCOUNT: &str = "you@example.com";

pub async fn run(args: Args, global: &Global) -> anyhow::Result<Exit> {
    let mut draft = Draft::from(event(args.file.or(args.bare_file), *args.fields)?);
    if args.plain {
        draft = draft.plain();
    }
    let mut size = 0;
    for path in &args.attach {
        let (name, bytes) = read_named(path, outgoing::LARGEST_ATTACHMENTS)?;
        size += bytes.len();
        outgoing::check_size(size)?;
        draft = draft.attach(name, bytes);
    }
    if args.dry_run {
        return dry_run(draft, global, args.json);
    }

    // What is wrong with the event comes before what is wrong with the set-up.
    let sender = global.sender().or_else(|error| {
        draft.check()?;
        Err(error)
    })?;
    let id = draft.event_id();
    let Some(sent) = unless_interrupted(sender.send(draft)).await else {
        note!("Interrupted, and the mail may have left. Check with `charlie-harness status {id}`.");
        return Ok(Exit::Interrupted);
    };
    let sent = sent?;
    note!("eventId: {id}");
    let (status, exit) = args.waiting.wait(&sender, sent, global).await;
    waiting::show_or_warn(&status, status.notes(), args.json);
    Ok(exit)
}

fn event(file: Option<PathBuf>, fields: Fields) -> anyhow::Result<Event> {
    let flags = fields.pairs()?;
    let text = match file {
        Some(path) if path != Path::new("-") => Some(text::read(&path)?),
        None if !flags.is_empty() => None,
        None if can_ask() => {
            anyhow::bail!("there is no event; give --file EVENT, or --type TYPE --needs TEXT")
        }
        _ => {
            let bytes = text::read_up_to(io::stdin(), outgoing::LARGEST_MAIL)
                .context("cannot read standard input")?;
            ensure!(
                !bytes.is_empty(),
                "standard input is empty; give --file EVENT, or --type TYPE --needs TEXT"
            );
            ensure!(bytes.len() <= outgoing::LARGEST_MAIL, "the event is over Gmail's limit of 35 MiB");
            Some(text::decode(&bytes).context("cannot read standard input")?)
        }
    };
    Ok(match text {
        Some(text) => Event::read(&text, flags)?,
        None => Event::from_pairs(flags)?,
    })
}

impl Fields {
    /// The fields that were given, under their wire names.
    fn pairs(self) -> anyhow::Result<Vec<(String, Value)>> {
        let one = |text: Option<String>| Vec::from_iter(text);
        let given = [
            ("event_type", one(self.event_type)),
            ("needs", one(self.needs)),
            ("eventId", one(self.event_id)),
            ("submittedAt", one(self.submitted_at)),
            ("appId", one(self.app_id)),
            ("question", one(self.question)),
            ("choices", self.choices),
            ("selected", one(self.selected)),
            ("detail", one(self.detail)),
            ("recommended", one(self.recommended)),
            ("defaultIfNoResponse", one(self.default_if_no_response)),
            ("risk", one(self.risk)),
            ("links", self.links),
        ];
        let pair = |(name, texts): (&str, Vec<String>)| {
            // `--detail $EMPTY --dry-run` must not become a real send.
            ensure!(
                !texts.iter().any(|text| is_flag(text)),
                "`{name}` has no value: another flag follows it"
            );
            let value = match texts.as_slice() {
                [only] => json!(only),
                several => json!(several),
            };
            Ok((name.to_owned(), value))
        };
        given.into_iter().filter(|(_, texts)| !texts.is_empty()).map(pair).collect()
    }
}

fn is_flag(text: &str) -> bool {
    let name = text.split('=').next().and_then(|flag| flag.strip_prefix("--")).unwrap_or_default();
    text == "-h"
        || (name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_ascii_lowercase() || c == '-'))
}

/// A file's own name, and its bytes. It reads one more than `limit`, so that the caller can refuse it.
pub(super) fn read_named(path: &Path, limit: usize) -> anyhow::Result<(String, Vec<u8>)> {
    let bytes = text::read_bytes(path, limit)?;
    let name = path.file_name().and_then(|name| name.to_str());
    let name = name.with_context(|| format!("the name of {} is not Unicode; rename it", path.display()))?;
    Ok((name.to_owned(), bytes))
}

fn dry_run(draft: Draft, global: &Global, json: bool) -> anyhow::Result<Exit> {
    let config = global.optional_config("its addresses are not shown")?;
    let (from, to) = match &config {
        Some(config) => (config.account.clone(), config.charlie.clone()),
        None => (NO_ACCOUNT.parse()?, DEFAULT_CHARLIE.parse()?),
    };
    let id = draft.event_id();
    let mut mail = draft.into_mail(&from, &to, Timestamp::now())?;
    // Only the encoded mail shows whether it is over Gmail's limit.
    mail.to_bytes()?;
    if json {
        let display = "Dry run: nothing was sent";
        say_json(&json!({"eventId": id, "state": State::None, "display": display, "mail": mail.readable()}))?;
    } else if io::stdout().is_terminal() {
        let attachments = std::mem::take(&mut mail.attachments);
        say!("{}", text::escape(&mail.readable()));
        for file in attachments {
            say!("Attached: {} ({})", text::one_line(&file.name), text::count(file.bytes.len(), "byte"));
        }
    } else {
        say_data(&mail.readable())?;
    }
    if config.is_none() {
        note!("No usable config was found, so From and To are stand-ins.");
    }
    note!("Dry run: nothing was sent.");
    Ok(Exit::Success)
}
