//! The `gate` command.

use std::path::PathBuf;

use super::{Exit, Global, terminal::say};
use crate::{
    report::{folder::Folder, redact},
    review::gate::{self, Conditions, MaxAge},
    scenario,
    support::{clock::Clock, text},
};

/// Exit 0 only where a release may rely on this report
#[derive(Debug, clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// The report folder
    dir: PathBuf,
    /// How long ago the run may have started: 7d, 36h, "7 days", or a number of days
    #[arg(long, value_name = "AGE", default_value = "7d", allow_hyphen_values = true)]
    max_age: MaxAge,
}

const AFTER_HELP: &str = "\
The report must be live, standard, intact and recent, cover all five scenarios, and have each of them
independently reviewed as passing. Otherwise the exit code is 1, and every reason is listed.

Examples:
  charlie-harness gate reports/NAME
  charlie-harness gate reports/NAME --max-age 36h";

pub async fn run(args: Args, _global: &Global) -> anyhow::Result<Exit> {
    let conditions = Conditions {
        now: Clock::Real.now(),
        max_age: args.max_age,
        has_foreign_criteria: false,
        redactions: 0,
    };
    let mut reasons = Vec::new();
    let ruling = match Folder::verify(&args.dir) {
        Ok(folder) => {
            let has_foreign_criteria = !folder.sources().scenarios.iter().all(scenario::is_shipped);
            let redactions = redact::count(&folder.sources().journal);
            gate::judge(folder.report(), Conditions { has_foreign_criteria, redactions, ..conditions })
        }
        Err(refusal) => {
            reasons.push(format!("the folder is not an intact report: {refusal}").replace('\n', "\n  "));
            Folder::salvage(&args.dir).map(|report| gate::judge(&report, conditions)).unwrap_or_default()
        }
    };
    reasons.extend(ruling.reasons.iter().map(ToString::to_string));

    let dir = text::one_line(&args.dir.display().to_string());
    match reasons.len() {
        0 if ruling.lapsed_fails() > 0 => say!(
            "The gate is open for {dir}, but only with {} set aside. Read the flags before you release.",
            text::count(ruling.lapsed_fails(), "failing review")
        ),
        0 => say!("The gate is open: a release may rely on {dir}."),
        count => say!("The gate is shut for {dir}, for {}:", text::count(count, "reason")),
    }
    reasons.iter().for_each(|reason| say!("  - {reason}"));
    if !ruling.flags.is_empty() {
        say!("\nFlagged, without blocking:");
        ruling.flags.iter().for_each(|flag| say!("  - {flag}"));
    }
    if reasons.is_empty() {
        say!(
            "\nThe gate takes the folder and its reviewers' names on trust. Only `grade --live` catches forgery."
        );
    }
    Ok(if reasons.is_empty() { Exit::Success } else { Exit::Failed })
}
