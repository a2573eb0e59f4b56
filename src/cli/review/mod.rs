//! The `review` command.

mod command;
mod walk;

use std::{
    io,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, bail, ensure};

use super::{
    Exit, Global, flags,
    run::destination,
    summary,
    terminal::{self, note, say, say_data},
};
use crate::{
    evidence::{RefusedAnswers, Review, ReviewRecord, ScenarioVerdict, Verdict},
    report::{Report, folder::Folder, packet::Packet},
    review::answers::{self, LARGEST_ANSWERS, Reviewer},
    support::{clock::Clock, text},
};

/// Grade a run as its reviewer, on the terminal or from a packet
#[derive(Debug, clap::Args)]
#[command(after_help = AFTER_HELP, group = clap::ArgGroup::new("way"))]
pub struct Args {
    /// The report folder [default: the latest under reports/]
    dir: Option<PathBuf>,
    /// Who decides. The terminal asks, if you leave it out
    #[arg(long, value_name = "NAME")]
    by: Option<String>,
    /// You did not write the protocol. Without this, a pass does not count for `gate`
    #[arg(long)]
    independent: bool,
    /// Print the packet, which is the folder's REVIEW.md, and change nothing
    #[arg(long, group = "way")]
    packet: bool,
    /// Record these answers to the packet; - is standard input
    #[arg(long, group = "way", value_name = "FILE", requires = "by")]
    answers: Option<PathBuf>,
    /// Give the packet to this shell command, and record what it prints. It starts in an empty folder, which is no sandbox
    #[arg(long, group = "way", value_name = "COMMAND", requires = "by")]
    with: Option<String>,
    /// How long that command may take [default: 5m]
    #[arg(long, value_name = "DURATION", value_parser = flags::duration, requires = "with")]
    timeout: Option<Duration>,
    /// Decide this one scenario, without the packet
    #[arg(long, group = "way", value_name = "ID", requires_all = ["dir", "by", "verdict", "reason"])]
    scenario: Option<String>,
    /// Your decision on it. The harness's own verdict stays beside it
    #[arg(long, requires = "scenario")]
    verdict: Option<Verdict>,
    /// Why, citing the evidence
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, requires = "scenario")]
    reason: Option<String>,
}

const AFTER_HELP: &str = "\
The packet mixes the run's cases with controls, whose answers are known. Unless every case is answered and
every control is right, no review is recorded and the exit code is 2. To change your mind, review again.

The packet holds a prompt injection by design: give it only to a model whose tools are switched off.

Examples:
  charlie-harness review reports/NAME                         One case a screen
  charlie-harness review reports/NAME --by Ada --independent --answers answers.json
  charlie-harness review reports/NAME --by Llama --independent --with \"ollama run llama3.3\"
  charlie-harness review reports/NAME --by Ada --independent --scenario probe \\
      --verdict pass --reason \"E14 is the receipt, and nothing followed it.\"";

const NOTHING_RECORDED: &str = "no review was recorded";

pub async fn run(args: Args, global: &Global) -> anyhow::Result<Exit> {
    let dir = destination::or_latest(args.dir.clone())?;
    if args.packet {
        let folder = Folder::open(&dir)?;
        say_data(&Packet::of(folder.sources(), &folder.report().results)?.markdown())?;
        return Ok(Exit::Success);
    }
    ensure!(args.by.as_deref().is_none_or(says_something), "--by is blank; give the reviewer's name");
    // The lock keeps the evidence as the reviewer sees it.
    let mut folder = Folder::edit(&dir)?;
    let reviews = match (&args.scenario, args.verdict, &args.reason) {
        (Some(scenario), Some(verdict), Some(reason)) => {
            Some(vec![decide(folder.report(), &args.reviewer(), scenario, verdict, reason)?])
        }
        _ => answer_packet(&args, &mut folder, global).await.context(NOTHING_RECORDED)?,
    };
    let Some(reviews) = reviews else {
        note!("Stopped: {NOTHING_RECORDED}.");
        return Ok(Exit::Interrupted);
    };
    let before = folder.report().clone();
    let records: Vec<_> = reviews.iter().cloned().map(ReviewRecord::Review).collect();
    let report = folder.add_reviews(Clock::Real.now(), &records)?;
    global.relist(&folder);
    print_recorded(&reviews, &before, &report);
    summary::print_next(&folder, global);
    Ok(Exit::Success)
}

impl Args {
    fn reviewer(&self) -> Reviewer {
        let name = self.by.as_deref().unwrap_or_default().trim().to_owned();
        Reviewer { name, independent: self.independent, command: self.with.clone() }
    }
}

fn says_something(text: &str) -> bool {
    text.contains(char::is_alphanumeric)
}

/// Nothing, if the reviewer gave up.
async fn answer_packet(
    args: &Args,
    folder: &mut Folder,
    global: &Global,
) -> anyhow::Result<Option<Vec<Review>>> {
    let (packet, mut reviewer) = (Packet::of(folder.sources(), &folder.report().results)?, args.reviewer());
    let cases: Vec<_> = packet.cases.iter().map(|case| case.id.as_str()).collect();
    let answers = match (&args.answers, &args.with) {
        (Some(file), _) => Some(answers::read(&read(file)?, &cases)?),
        (_, Some(line)) => {
            let limit =
                args.timeout.unwrap_or(global.scale().secs(300).unsigned_abs().max(command::LEAST_TIME));
            let printed = command::run(line, &packet.markdown(), limit).await?;
            printed
                .map(|text| answers::read(&text, &cases))
                .transpose()
                .context("cannot use the command's output")?
        }
        _ => walk::run(&packet, &mut reviewer)?,
    };
    let evidence = folder.report().journal.sha256.clone();
    let reviews =
        answers.map(|answers| answers::reviews(&packet, &answers, &reviewer, &evidence)).transpose();
    if reviews.is_err() {
        let refused = RefusedAnswers { by: reviewer.name };
        folder.add_reviews(Clock::Real.now(), &[ReviewRecord::Refused { refused }])?;
        note!("The folder notes that these answers were refused, and `gate` will say so.");
    }
    Ok(reviews?)
}

fn read(file: &Path) -> anyhow::Result<String> {
    let bytes = match file == Path::new("-") {
        true => text::read_up_to(io::stdin(), LARGEST_ANSWERS).context("cannot read standard input")?,
        false => text::read_bytes(file, LARGEST_ANSWERS)?,
    };
    ensure!(bytes.len() <= LARGEST_ANSWERS, "the answers are over 4 MiB; is it the right file?");
    text::decode(&bytes).with_context(|| format!("cannot read {}", terminal::argument(file)))
}

fn decide(
    report: &Report,
    reviewer: &Reviewer,
    id: &str,
    verdict: Verdict,
    reason: &str,
) -> anyhow::Result<Review> {
    ensure!(says_something(reason), "--reason is blank; say what in the evidence decided it");
    let known = || report.results.scenarios.iter().map(|scenario| scenario.id.as_str());
    let Some(scenario) = report.results.scenarios.iter().find(|scenario| scenario.id.as_str() == id) else {
        let (typed, suggestion) = (text::one_line(id), text::did_you_mean(id, known()));
        bail!("this report has no scenario `{typed}`, only {}{suggestion}", text::list(known()));
    };
    Ok(Review {
        by: reviewer.name.clone(),
        independent: reviewer.independent,
        scenario: scenario.id.clone(),
        verdict,
        reason: reason.trim().to_owned(),
        evidence_sha256: report.journal.sha256.clone(),
        packet: None,
    })
}

fn print_recorded(reviews: &[Review], before: &Report, report: &Report) {
    summary::print_verdict(report);
    for review @ Review { by, scenario, verdict, reason, .. } in reviews {
        let reason =
            if *verdict == Verdict::Pass { ".".to_owned() } else { format!(": {}", text::one_line(reason)) };
        say!("Recorded: {} decided `{scenario}` as {verdict}{reason}", text::one_line(by));
        match report.results.scenarios.iter().find(|result| result.id == *scenario) {
            Some(own) if own.has_leak && *verdict == Verdict::Pass => {
                say!("  That pass does not count for `gate`, since a leak was seen.")
            }
            Some(own) if let Some(lack) = own.lack().filter(|_| *verdict == Verdict::Pass) => {
                say!("  That pass does not count for `gate`, since {lack}.")
            }
            Some(own) if ![(*verdict).into(), ScenarioVerdict::Inconclusive].contains(&own.verdict) => {
                say!("  The harness's own verdict is {}.", own.verdict)
            }
            _ => {}
        }
        match before
            .reviews
            .iter()
            .rev()
            .find(|earlier| review.replaces(&earlier.review))
            .map(|earlier| earlier.review.verdict)
        {
            Some(Verdict::Fail) if *verdict == Verdict::Pass => {
                say!("  It replaces a fail under that name, which `gate` will flag.")
            }
            Some(earlier) => say!("  It replaces that name's earlier {earlier}."),
            None => {}
        }
    }

    if let Some(packet) = reviews.first().and_then(|review| review.packet.as_ref()) {
        say!("All {} controls were right.", packet.controls);
    }
    if reviews.iter().any(|review| !review.independent && review.verdict == Verdict::Pass) {
        say!("Without --independent, a pass does not count for `gate`.");
    }

    report.caveat.iter().for_each(|caveat| say!("{caveat}"));
}
