//! The `gate` command.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde::Serialize;

use super::{
    Exit, Global,
    running::destination,
    terminal::{say, say_json},
};
use crate::{
    report::folder::Folder,
    review::gate::{self, Conditions, MaxAge, Run},
    support::{clock::Clock, text},
};

/// Say whether a release may rely on these reports, and print the statement
#[derive(Debug, clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// Report folders of one account and one Charlie [default: the latest under reports/]
    #[arg(value_name = "DIR")]
    dirs: Vec<PathBuf>,
    /// How long ago a run that counts may have started: 7d, 36h, "7 days", or a number of days
    #[arg(long, value_name = "AGE", default_value = "7d", allow_hyphen_values = true)]
    max_age: MaxAge,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

const AFTER_HELP: &str = "\
The latest run of each scenario counts. All five must be live, standard, intact, recent and independently
reviewed as passing, and no folder may hold a leak. Otherwise the exit code is 1, and every reason is listed.

Examples:
  charlie-harness gate reports/NAME
  charlie-harness gate reports/NAME reports/DRIVE-AGAIN --max-age 36h
  charlie-harness gate reports/NAME --json | jq -r .statement";

/// What `--json` prints.
#[derive(Serialize)]
struct Outcome {
    open: bool,
    reasons: Vec<String>,
    flags: Vec<String>,
    statement: Option<String>,
}

pub async fn run(args: Args, _global: &Global) -> anyhow::Result<Exit> {
    let dirs = if args.dirs.is_empty() { vec![destination::or_latest(None)?] } else { args.dirs };
    let names: Vec<_> = dirs.iter().map(|dir| text::one_line(&dir.display().to_string())).collect();
    let (mut runs, mut reasons) = (Vec::new(), Vec::new());
    for (dir, name) in dirs.iter().zip(&names) {
        let found = match Folder::verify(dir) {
            Ok(folder) => Some(Run::new(name.clone(), folder.report().clone(), Some(folder.sources()))),
            Err(refusal) => {
                let place = if dirs.len() > 1 { format!("{name}: ") } else { String::new() };
                let refusal = refusal.to_string().replace("\n  ", "; ");
                reasons.push(format!("{place}the folder is not an intact report: {refusal}"));
                Folder::salvage(dir).map(|(report, sources)| Run::new(name.clone(), report, sources.as_ref()))
            }
        };
        runs.extend(found.map(|run| with_earlier_runs_as_they_stand(run, dir)));
    }
    let ruling = gate::judge(&runs, Conditions { now: Clock::Real.now(), max_age: args.max_age });
    reasons.extend(ruling.reasons.iter().map(ToString::to_string));
    let (open, set_aside) = (reasons.is_empty(), ruling.lapsed_fails());
    let flags = ruling.flags.iter().map(ToString::to_string).collect();
    let outcome = Outcome { open, reasons, flags, statement: ruling.statement.filter(|_| open) };
    match args.json {
        true => say_json(&outcome)?,
        false => print(&outcome, &text::list(names), set_aside),
    }
    Ok(if open { Exit::Success } else { Exit::Failed })
}

/// An earlier run may have come to fail since this one listed it. Its folder, if it is beside this one, says so.
fn with_earlier_runs_as_they_stand(mut run: Run, dir: &Path) -> Run {
    let siblings = fs::read_dir(dir.join("..")).into_iter().flatten().flatten();
    let has_earlier = !run.report.earlier.is_empty();
    for (id, verdict) in siblings.filter(|_| has_earlier).filter_map(|it| Folder::verdict_so_far(&it.path()))
    {
        run.report.earlier.iter_mut().filter(|it| it.run == id).for_each(|it| it.learn(verdict));
    }
    run
}

fn print(Outcome { reasons, flags, statement, .. }: &Outcome, dirs: &str, set_aside: usize) {
    match reasons.len() {
        0 if set_aside > 0 => say!(
            "The gate is open for {dirs}, but only with {} set aside. Read the flags before you release.",
            text::count(set_aside, "failing review")
        ),
        0 => say!("The gate is open: a release may rely on {dirs}."),
        count => say!("The gate is shut for {dirs}, for {}:", text::count(count, "reason")),
    }
    reasons.iter().for_each(|reason| say!("  - {reason}"));
    if !flags.is_empty() {
        say!("\nFlagged, without blocking:");
        flags.iter().for_each(|flag| say!("  - {flag}"));
    }
    if let Some(statement) = statement {
        say!("\nThe gate takes folders and reviewers' names on trust. Only `grade --live` catches forgery.");
        say!("Paste this in place of the protocol's own verdict:\n\n{statement}");
    }
}
