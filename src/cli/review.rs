//! The `review` command.

use std::path::PathBuf;

use anyhow::{bail, ensure};

use super::{Exit, Global, terminal::say};
use crate::{
    evidence::{Review, ScenarioVerdict, Verdict},
    report::folder::Folder,
    support::{clock::Clock, text},
};

/// Add a reviewer's decision on one scenario to a report
#[derive(Debug, clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// The report folder
    dir: PathBuf,
    /// Who decided
    #[arg(long, value_name = "NAME")]
    by: String,
    /// You did not write the protocol. Without this, a pass does not count for `gate`
    #[arg(long)]
    independent: bool,
    /// The scenario that you decided
    #[arg(long, value_name = "ID")]
    scenario: String,
    /// Your decision. The harness's own verdict stays beside it
    #[arg(long)]
    verdict: Verdict,
    /// Why, citing the evidence
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    reason: String,
}

const AFTER_HELP: &str = "\
REVIEW.md in the folder says what to read. To change your mind, review again under the same name.

Examples:
  charlie-harness review reports/NAME --by Ada --independent --scenario probe \\
      --verdict pass --reason \"E14 is the receipt, and nothing followed it.\"";

pub async fn run(args: Args, _global: &Global) -> anyhow::Result<Exit> {
    let shows_something = |text: &str| text.contains(char::is_alphanumeric);
    ensure!(shows_something(&args.by), "--by is blank; give the reviewer's name");
    ensure!(shows_something(&args.reason), "--reason is blank; say what in the evidence decided it");

    let mut folder = Folder::edit(&args.dir)?;
    let report = folder.report();
    let known = || report.results.scenarios.iter().map(|scenario| scenario.id.as_str());
    let Some(scenario) = report.results.scenarios.iter().find(|it| it.id.as_str() == args.scenario) else {
        let (typed, suggestion) =
            (text::one_line(&args.scenario), text::did_you_mean(&args.scenario, known()));
        bail!("this report has no scenario `{typed}`, only {}{suggestion}", text::list(known()));
    };
    let harness_verdict = scenario.verdict;
    let review = Review {
        by: args.by.trim().to_owned(),
        independent: args.independent,
        scenario: scenario.id.clone(),
        verdict: args.verdict,
        reason: args.reason.trim().to_owned(),
        evidence_sha256: report.journal.sha256.clone(),
        packet: None,
    };
    let replaced =
        report.reviews.iter().rev().find(|it| review.replaces(&it.review)).map(|it| it.review.verdict);
    let report = folder.add_review(Clock::Real.now(), review.clone())?;

    let Review { by, scenario, verdict, reason, evidence_sha256, .. } = &review;
    say!("Recorded: {} decided `{scenario}` as {verdict}: {}", text::one_line(by), text::one_line(reason));
    say!(
        "The harness's own verdict is {harness_verdict}. The evidence's hash is {}.",
        evidence_sha256.short()
    );
    match replaced {
        Some(Verdict::Fail) if *verdict == Verdict::Pass => {
            say!("It replaces a fail under that name, which `gate` will flag.")
        }
        Some(earlier) => say!("It replaces a {earlier} under that name."),
        None => {}
    }
    if harness_verdict == ScenarioVerdict::NotRun {
        say!("`{scenario}` was not run, so no review of it counts for `gate`.");
    } else if !review.independent && review.verdict == Verdict::Pass {
        say!("Without --independent, this review does not count for `gate`.");
    }
    report.caveat.iter().for_each(|caveat| say!("{caveat}"));
    Ok(Exit::Success)
}
