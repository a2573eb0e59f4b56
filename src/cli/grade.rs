//! The `grade` command.

use std::path::PathBuf;

use anyhow::{Context, ensure};

use super::{
    Exit, Global,
    run::destination,
    summary,
    terminal::{note, say, say_json},
};
use crate::{
    config::Config,
    evidence::Mode,
    report::folder::Folder,
    review::crosscheck::{self, Comparison},
    support::text,
};

/// Check a report folder and derive its verdicts again
#[derive(Debug, clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// The report folder [default: the latest under reports/]
    dir: Option<PathBuf>,
    /// Also fetch each journalled mail from Gmail again, and compare. This needs the run's config
    #[arg(long)]
    live: bool,
    /// Also write the pages and evidence files again in memory, and warn of any that differ
    #[arg(long)]
    pages: bool,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

const AFTER_HELP: &str = "\
It changes nothing. Hashes catch accidents; only --live catches forgery.
The exit code is the verdict's, or 2 if the folder is damaged or Gmail contradicts it.

Examples:
  charlie-harness grade reports/NAME
  charlie-harness grade reports/NAME --live
  charlie-harness grade reports/NAME --json | jq .verdict";

const HASHES_ONLY: &str =
    "Hashes catch accidents. Only --live catches forgery: whoever edits a folder can make its hashes anew.";
const BEYOND_LIVE: &str = "--live cannot vouch for Drive, for testimony or for when the harness looked, \
                           and it cannot catch mail left out of the journal from outside those threads.";

pub async fn run(args: Args, global: &Global) -> anyhow::Result<Exit> {
    let folder = Folder::open(&destination::or_latest(args.dir)?)?;
    let checked = match args.live {
        true => check_live(&folder, global).await?,
        false if args.pages => check_wording(&folder)?,
        false => HASHES_ONLY.to_owned(),
    };
    let report = folder.report();
    let intact = match &report.first_grading {
        None => "The folder is intact, and its evidence gives the verdicts that it states.".to_owned(),
        Some(first) => format!(
            "The folder is intact. {}",
            report
                .regraded()
                .unwrap_or(format!("It was first graded by {}, with the same verdicts.", first.rules))
        ),
    };
    if args.json {
        say_json(report)?;
        note!("{intact}\n{checked}");
    } else {
        summary::print(&folder, global);
        say!("\n{intact}\n{checked}");
    }
    Ok(report.results.verdict.into())
}

/// A later version may word a report differently, so a difference is no proof of an edit.
fn check_wording(folder: &Folder) -> anyhow::Result<String> {
    Ok(match folder.files_not_as_rendered()?.as_slice() {
        [] => format!("Its pages and evidence files match the journal.\n{HASHES_ONLY}"),
        files => format!(
            "WARNING: this program would write {} differently. Either another version wrote them, or they were \
             edited and hashed again. Rely on the verdicts above and on the journal.\n{HASHES_ONLY}",
            text::list(files)
        ),
    })
}

/// Says what was compared. Anything short of a full match is an error.
async fn check_live(folder: &Folder, global: &Global) -> anyhow::Result<String> {
    let report = folder.report();
    ensure!(
        report.mode != Mode::Simulated,
        "this run was simulated, so no mailbox holds its mail; leave out --live"
    );
    let config = Config::load(global.config.as_deref())?;
    let Comparison { mails, mut differences, later_mails } =
        (crosscheck::compare(folder.sources(), report, &config, global.scale()).await)
            .context("the report was not compared with Gmail")?;
    let mut lines = vec![
        format!(
            "The journal matches Gmail for its {}, and no mail is missing from the events' threads.",
            text::count(mails, "mail")
        ),
        BEYOND_LIVE.to_owned(),
    ];
    let reworded = folder.files_not_as_rendered()?;
    if report.harness == env!("CARGO_PKG_VERSION") {
        differences.extend(reworded.iter().map(|file| format!("{file}: it is not what the evidence gives")));
    } else if !reworded.is_empty() {
        lines
            .push(format!("Another version wrote {}, so the wording was not checked.", text::list(reworded)));
    }
    ensure!(differences.is_empty(), "the report cannot be relied on:\n  {}", differences.join("\n  "));
    if later_mails > 0 {
        let mails = text::count(later_mails, "mail");
        lines.push(format!(
            "{mails} came to those threads after the watch; `charlie-harness recheck` reads on."
        ));
    }
    Ok(lines.join("\n"))
}
