//! The `history` command.

use std::{
    io::ErrorKind,
    path::{Path, PathBuf},
};

use anyhow::Context;

use jiff::SignedDuration;

use super::{
    Exit, Global,
    terminal::{self, note, say, say_json},
};
use crate::{
    evidence::{Mode, Verdict},
    grade::Latency,
    report::folder::{JOURNAL, shelf::REPORTS},
    review::history::{self, Change, History, PassRate, Reports, Run, ScenarioRow},
    support::text,
};

/// Show results, reviews and pass rates across runs, and what changed
#[derive(Debug, clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// The folder that holds the report folders
    #[arg(value_name = "REPORTS_DIR", default_value = REPORTS)]
    dir: PathBuf,
    /// Only the runs of this mode
    #[arg(long)]
    mode: Option<Mode>,
    /// Print only what is new in the latest run, and exit 1 if anything is
    #[arg(long, conflicts_with = "json")]
    check: bool,

    /// Print JSON instead of a table
    #[arg(long)]
    json: bool,
}

const AFTER_HELP: &str = "\
A run is compared only with earlier runs of the same mode.

Examples:
  charlie-harness history
  charlie-harness history --check
  charlie-harness history archive --mode live --json";

type Row = [String; 10];

const HEADINGS: [&str; 10] = [
    "Started (UTC)",
    "Folder",
    "Verdict",
    "Reviewed",
    "Scenario",
    "Result",
    "Review",
    "Received",
    "Acted",
    "Changed",
];

pub async fn run(args: Args, _global: &Global) -> anyhow::Result<Exit> {
    let reports = match Reports::read(&args.dir, args.mode) {
        Err(error) if error.kind() == ErrorKind::NotFound && args.dir == Path::new(REPORTS) => {
            Reports::default()
        }
        read => read.with_context(|| format!("cannot list the reports in {}", args.dir.display()))?,
    };
    if args.check {
        let news = history::news(&reports);
        news.iter().for_each(|line| say!("{}", text::escape(line)));
        return Ok(if news.is_empty() { Exit::Success } else { Exit::Failed });
    }
    let history = History::of(reports);
    if args.json {
        say_json(&history)?;
        if history.runs.is_empty() {
            note!("{}", why_empty(&args));
        }
        return Ok(Exit::Success);
    }
    let groups = history.runs.chunk_by(|a, b| a.mode == b.mode);
    let mut sections: Vec<String> = groups.map(|runs| table(runs) + &pass_rates(&history, runs)).collect();
    if sections.is_empty() {
        sections.push(why_empty(&args));
    }
    let skipped = history.skipped.iter();
    sections.extend(
        skipped.map(|skipped| format!("Skipped {}: {}", text::one_line(&skipped.folder), skipped.reason)),
    );
    say!("{}", sections.join("\n\n"));
    Ok(Exit::Success)
}

fn why_empty(args: &Args) -> String {
    let dir = text::one_line(&args.dir.display().to_string());
    match args.mode {
        _ if !args.dir.exists() => {
            format!(
                "No runs: there is no folder {dir}. `charlie-harness run` makes a report, or name another folder."
            )
        }
        _ if args.dir.join(JOURNAL).exists() => {
            format!("{dir} is itself a report; name the folder that holds it.")
        }
        Some(mode) => format!("No {mode} runs in {dir}. Leave out --mode to see the others."),
        None => format!("No runs in {dir}: `charlie-harness run` makes a report."),
    }
}

/// The runs of one mode.
fn table(runs: &[Run]) -> String {
    let title = runs.first().map(|Run { mode, .. }| {
        let caveat = if *mode == Mode::Live { "" } else { ", saying nothing about Charlie or Google" };
        format!("{}{caveat}:", text::count(runs.len(), &format!("{mode} run")))
    });
    title
        .into_iter()
        .chain([terminal::table(HEADINGS, runs.iter().flat_map(rows))])
        .collect::<Vec<_>>()
        .join("\n")
}

/// A row for each scenario. Only the first names the run.
fn rows(run: &Run) -> impl Iterator<Item = Row> {
    let started = run.started.strftime("%Y-%m-%d %H:%M").to_string();
    let mut about_run =
        [started, text::one_line(&run.folder), run.verdict.to_string(), decision(run.reviewed_verdict)];
    run.scenarios.iter().map(move |row| {
        let [started, folder, verdict, reviewed] = std::mem::take(&mut about_run);
        let (received, acted) = (latency(row.to_received), latency(row.to_acted));
        let (id, result, review) =
            (row.id.to_string(), row.verdict.to_string(), decision(row.reviewed_verdict));
        [started, folder, verdict, reviewed, id, result, review, received, acted, changed(row)]
    })
}

/// A line for each scenario in the mode of `runs`.
fn pass_rates(history: &History, runs: &[Run]) -> String {
    let line = |PassRate { scenario, passed, failed, inconclusive, .. }: &PassRate| {
        let all = passed + failed + inconclusive;
        let percent = 100 * passed / all.max(1);
        format!(
            "\n  {scenario}: {passed} of {all} passed ({percent}%), {failed} failed, {inconclusive} inconclusive"
        )
    };
    let rates = history.pass_rates.iter().filter(|rate| runs.iter().any(|run| run.mode == rate.mode));
    format!("\n\nPass rates, by the harness's verdicts:{}", rates.map(line).collect::<String>())
}

fn decision(verdict: Option<Verdict>) -> String {
    verdict.map_or("-".to_owned(), |verdict| verdict.to_string())
}

fn latency(latency: Option<Latency>) -> String {
    latency.map_or("-".to_owned(), |latency| text::duration(SignedDuration::from_millis(latency.median_ms)))
}

fn changed(outcome: &ScenarioRow) -> String {
    let change = |Change { criterion, from, to }: &Change| match (from, to) {
        (Some(from), Some(to)) => format!("{criterion}: {from} -> {to}"),
        (None, _) => format!("{criterion}: added"),
        (_, None) => format!("{criterion}: removed"),
    };
    let file = outcome.criteria_file_changed.then(|| "the criteria file changed".to_owned());
    outcome.changes.iter().map(change).chain(file).collect::<Vec<_>>().join("; ")
}
