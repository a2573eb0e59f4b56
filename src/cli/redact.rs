//! The `redact` command.

use std::path::PathBuf;

use anyhow::Context;

use super::{Exit, Global, summary, terminal::say};
use crate::{
    report::{folder::Folder, redact::RedactedTexts},
    support::{clock::Clock, text},
};

/// Black out text in every file of a report, and record that it was done
#[derive(Debug, clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// The report folder
    dir: PathBuf,
    /// A text to black out, in any case and however it is spaced, wrapped or encoded
    #[arg(required = true, value_name = "TEXT")]
    texts: Vec<String>,
}

const AFTER_HELP: &str = "\
It changes nothing if a verdict would change or a file would still hold the text.
It cannot be undone, and it makes earlier reviews stale, so redact first.

Examples:
  charlie-harness redact reports/NAME \"Acme Holdings\" \"555 0100\"
  charlie-harness redact reports/NAME -- \"-text that starts with a hyphen\"";

pub async fn run(args: Args, _global: &Global) -> anyhow::Result<Exit> {
    let texts = RedactedTexts::new(&args.texts)?;
    let mut folder = Folder::edit(&args.dir)?;
    let before = folder.report().clone();
    let places = folder.redact(Clock::Real.now(), &texts).context("cannot redact")?;
    say!("Blacked out {}, and recorded the redaction. No verdict changed.", text::count(places, "place"));
    summary::print_reviews_made_stale(&before);
    Ok(Exit::Success)
}
