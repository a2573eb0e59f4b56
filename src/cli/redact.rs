//! The `redact` command.

use std::path::PathBuf;

use anyhow::Context;

use super::{Exit, Global, summary, terminal::say};
use crate::{
    report::{
        folder::{Folder, OpenError},
        redact::{self, RedactedTexts},
    },
    support::{clock::Clock, text},
};

/// Black out text in every file of a report, and record that it was done
#[derive(Debug, clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// The report folder
    dir: PathBuf,
    /// A text to black out, in any case or wrapping, and also where it is percent-encoded or in base64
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
    let was_cut_off = matches!(Folder::verify(&args.dir), Err(OpenError::HalfEdited));
    let mut folder = Folder::edit(&args.dir)?;
    if was_cut_off && redact::was_last_edit(folder.sources()) {
        say!("Finished the redaction that was cut off.");
        texts.allow_missing();
    }
    let before = folder.report().clone();
    let places = folder.redact(Clock::Real.now(), &texts).context("cannot redact")?;
    if places == 0 {
        say!("The text is nowhere in the folder now.");
        return Ok(Exit::Success);
    }
    say!("Blacked out {}, and recorded the redaction. No verdict changed.", text::count(places, "place"));
    summary::print_reviews_made_stale(&before, folder.report());
    Ok(Exit::Success)
}
