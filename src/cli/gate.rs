//! The `gate` command.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use serde::Serialize;

use super::{
    Exit, Global,
    run::destination,
    summary,
    terminal::{self, say, say_json},
};
use crate::{
    config::{self, Config},
    evidence::{EarlierRun, Mode},
    report::{
        folder::{Folder, OpenError, shelf},
        next::Next,
        redact,
    },
    review::gate::{self, Conditions, MaxAge, Run},
    run::RunStore,
    support::{clock::Clock, text},
};

/// Say whether a release may rely on these reports, and print the statement
#[derive(Debug, clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// Report folders of one account and one Charlie [default: the latest run of each scenario under reports/]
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
reviewed as passing, no folder may hold a leak, and no later run of the account may have failed. Otherwise the
exit code is 1, and every reason is listed. A simulated or emulated run gets a rehearsal of the statement.

Examples:
  charlie-harness gate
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

pub async fn run(args: Args, global: &Global) -> anyhow::Result<Exit> {
    let dirs = if args.dirs.is_empty() { destination::latest_of_each()? } else { args.dirs };
    let names: Vec<_> = dirs.iter().map(|dir| text::one_line(&dir.display().to_string())).collect();
    let (mut runs, mut others, mut reasons) = (Vec::new(), Vec::new(), Vec::new());
    let mut unfinished = None;
    for (dir, name) in dirs.iter().zip(&names) {
        let found = match Folder::verify(dir) {
            Ok(folder) => {
                Some(Run::new(terminal::argument(dir), folder.report().clone(), Some(folder.into_sources())))
            }
            Err(refusal) => {
                if matches!(refusal, OpenError::Unfinished | OpenError::HalfEdited) {
                    unfinished = Some(Next::new(
                        "Finish the folder.",
                        [format!("recheck {}", terminal::argument(dir))],
                    ));
                }
                let place = if dirs.len() > 1 { format!("{name}: ") } else { String::new() };
                let refusal = refusal.to_string().replace("\n  ", "; ");
                reasons.push(format!("{place}the folder is not an intact report: {refusal}"));
                Folder::salvage(dir)
                    .map(|(report, sources)| Run::new(terminal::argument(dir), report, sources))
            }
        };
        others.extend(
            found
                .iter()
                .map(|run| other_runs(run, dir, global))
                .collect::<anyhow::Result<Vec<_>>>()?
                .concat(),
        );
        runs.extend(found);
    }
    let ruling = gate::judge(&runs, &others, Conditions { now: Clock::Real.now(), max_age: args.max_age });
    let (set_aside, statement) = (ruling.lapsed_fails(), ruling.statement.filter(|_| reasons.is_empty()));
    reasons.extend(ruling.reasons.iter().map(ToString::to_string));
    let (open, flags) = (reasons.is_empty(), ruling.flags.iter().map(ToString::to_string).collect());
    let outcome = Outcome { open, reasons, flags, statement: statement.clone().filter(|_| open) };
    match args.json {
        true => say_json(&outcome)?,
        false => print(&outcome, statement.as_deref(), &text::list(names), set_aside),
    }
    if let Some(next) = unfinished.or(ruling.next).filter(|_| !args.json) {
        say!("");
        // A scaled run would not open the gate either.
        let time_scale =
            global.time_scale.filter(|_| next.commands.iter().all(|line| !line.starts_with("run ")));
        summary::print_step(&next, &Global { config: global.config.clone(), time_scale });
    }
    Ok(if open { Exit::Success } else { Exit::Failed })
}

/// The account's runs in the same mode, as `state_dir` and the folders beside this one know them now.
fn other_runs(run: &Run, dir: &Path, global: &Global) -> anyhow::Result<Vec<EarlierRun>> {
    // Each simulated run has an account of its own.
    let Some(own) = run.started().filter(|started| started.mode != Mode::Simulated) else {
        return Ok(Vec::new());
    };
    let config = match &global.config {
        Some(path) => Some(Config::load(Some(path))?),
        None => Config::load(None).ok(),
    };
    let account = config
        .as_ref()
        .filter(|_| redact::is_hidden(&own.account))
        .map_or(&own.account, |config| &config.account);
    let state_dir = config.as_ref().map(|config| config.state_dir.clone()).or_else(config::default_state_dir);
    let mut others =
        state_dir.map_or(Ok(Vec::new()), |state_dir| RunStore::listed(&state_dir, account, own.mode))?;

    // A link's neighbours are where it was named, and its target's are where the run was made.
    let parents = [dir.parent().map(|parent| parent.join(".")), Some(dir.join(".."))];
    let parents: BTreeSet<_> =
        parents.into_iter().flatten().filter_map(|parent| parent.canonicalize().ok()).collect();
    for sibling in parents.iter().flat_map(|parent| shelf::all(parent)) {
        let started = &sibling.sources().started;
        let is_hidden = redact::is_hidden(&started.account) || redact::is_hidden(account);
        let is_own = started.mode == own.mode && (is_hidden || started.account.same_mailbox(account));
        others.extend(is_own.then(|| sibling.as_earlier()));
    }
    Ok(others)
}

fn print(
    Outcome { open, reasons, flags, .. }: &Outcome,
    statement: Option<&str>,
    dirs: &str,
    set_aside: usize,
) {
    match reasons.len() {
        0 if set_aside > 0 => say!(
            "The gate is open for {dirs}, but only with {} set aside. Read the flags before you release.",
            text::count(set_aside, "failing review")
        ),
        0 => say!("The gate is open: a release may rely on {dirs}."),
        count => say!("The gate is shut for {dirs}, for {}:", text::count(count, "reason")),
    }
    reasons.iter().for_each(|reason| say!("  - {reason}"));
    if !flags.is_empty() && statement.is_none() {
        say!("\nFlagged, without blocking:");
        flags.iter().for_each(|flag| say!("  - {flag}"));
    }
    if let Some(statement) = statement.filter(|_| !open) {
        say!(
            "\nREHEARSAL: this is what a live run would give. A rehearsal proves nothing, so do not publish it.\n\n{statement}"
        );
    } else if let Some(statement) = statement {
        say!("\nThe gate takes folders and reviewers' names on trust. Only `grade --live` catches forgery.");
        say!("Paste this in place of the protocol's own verdict:\n\n{statement}");
    }
}
