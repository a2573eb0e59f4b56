//! Puts someone else's sender through good days and bad, and judges what it sends and shows.

mod case;
mod claims;
mod judge;
mod junit;
mod program;

use std::{
    collections::BTreeSet,
    time::{Duration, Instant},
};

use anyhow::Context;
use case::{Route, SenderCase};
pub use claims::{Claim, Phrase, Wording};
pub use judge::Problem;
pub use junit::to_xml;
pub use program::Program;
use program::{End, Observed};

use crate::{config::DEFAULT_CHARLIE, evidence::Verdict, protocol::secrets, support::text};

/// How many of the program's last lines a result keeps.
const KEPT_LINES: usize = 40;

const NOT_POINTED: &str = "No mail for Charlie and no file reached the doubles, so the program is not run again: \
    it may be talking to the real Gmail. Point it at CHARLIE_ENDPOINT with CHARLIE_ACCESS_TOKEN, and have it \
    mail CHARLIE_ADDRESS or write directly in CHARLIE_MIRROR. In Python, pass `api_endpoint` in `client_options`, \
    and send `raw`. In Node, pass {rootUrl} with each call, or uploads go to the real Gmail.";

const SENT_NOTHING: &str = "This time it sent nothing, so it is not run again. If it remembers earlier runs, \
    start it afresh each time.";
const NEVER_ENDS: &str = "It does not end even when all goes well, so the other cases are not run. For a server, \
    give a script that starts it, makes one request, prints the answer and exits.";

pub struct CaseResult {
    pub id: String,
    pub says: String,
    pub claims: Vec<Claim>,
    pub problems: Vec<Problem>,
    /// How the program ended, if not with 0.
    pub exit: Option<String>,
    /// The end of what it printed, with no secret.
    pub output: Vec<String>,
    pub took: Duration,
}

impl CaseResult {
    pub fn verdict(&self) -> Verdict {
        self.problems.iter().map(|problem| problem.verdict).max().unwrap_or(Verdict::Pass)
    }
}

/// Runs each case that fits the program, and hands over each result as it comes.
pub async fn verify(
    program: &Program,
    wording: &Wording,
    mut report: impl FnMut(CaseResult),
) -> anyhow::Result<()> {
    let cases = SenderCase::all()?;
    let (mut began, best) = (Instant::now(), cases.first().context("there is no case")?);
    let first = program.observe(&best.behaviour()?.context("the first case has no world")?).await?;
    let has_claims = !judge::claims_of(&first, wording).is_empty();
    let mut judged = |case: &SenderCase, run: &Observed| {
        let shown = judge::claims_of(run, wording);
        let has_arrived = run.took(Route::Mail) || run.took(Route::File);
        // If nothing reached the doubles, a claim is not judged: it may be true of the real Gmail.
        let is_judged =
            has_arrived || run.other_recipients.iter().any(|to| !to.eq_ignore_ascii_case(DEFAULT_CHARLIE));
        let mut problems =
            if is_judged { judge::problems(case, run, &shown, &first, wording) } else { Vec::new() };
        let was_refused = run.tries.iter().any(|mail| mail.refusal.is_some());
        problems
            .extend((!has_claims && has_arrived && !was_refused).then(|| Problem::doubt(judge::NO_CLAIM)));
        let output = run.output();
        let lines: Vec<_> = output.lines().collect();
        CaseResult {
            id: case.id.clone(),
            says: case.says.clone(),
            claims: shown.iter().map(|shown| shown.claim).collect(),
            problems,
            exit: if let End::Exited(status) = run.end {
                (!status.success()).then(|| status.to_string())
            } else {
                None
            },
            output: without_secrets(&lines[lines.len().saturating_sub(KEPT_LINES)..]),
            took: std::mem::replace(&mut began, Instant::now()).elapsed(),
        }
    };

    if !first.tries.iter().any(|mail| mail.carried_out) && !first.took(Route::File) {
        let mut result = judged(best, &first);
        if first.tries.iter().all(|mail| mail.refusal.is_none()) {
            result
                .problems
                .extend([NOT_POINTED.to_owned()].into_iter().chain(hints(&first)).map(Problem::doubt));
        }
        report(result);
        return Ok(());
    }
    for case in cases.iter().filter(|case| first.took(case.route)) {
        let own = match case.behaviour()?.filter(|_| case.id != best.id) {
            Some(behaviour) => Some(program.observe(&behaviour).await?),
            None => None,
        };
        let run = own.as_ref().unwrap_or(&first);
        let mut result = judged(case, run);
        let last = match (first.end, own.as_ref().map(|run| run.end)) {
            _ if !run.took(case.route) => Some(SENT_NOTHING),
            (End::TimedOut(_), Some(End::TimedOut(_))) => Some(NEVER_ENDS),
            _ => None,
        };
        result.problems.extend(last.map(Problem::doubt));
        report(result);
        if last.is_some() {
            break;
        }
    }
    Ok(())
}

/// What a run that delivered nothing did instead.
fn hints(run: &Observed) -> impl Iterator<Item = String> {
    let hint = |lead: &str, items: &BTreeSet<String>| {
        (!items.is_empty()).then(|| format!("{lead} {}", text::list(items.iter().take(5))))
    };
    let timed_out = matches!(run.end, End::TimedOut(_))
        .then(|| "It was stopped at the time limit, which --timeout sets.".into());
    let hints = [
        hint("Its mail was addressed to", &run.other_recipients),
        hint("Rejected:", &run.rejected),
        hint("Not modelled:", &run.unmodelled),
        timed_out,
    ];
    hints.into_iter().flatten()
}

/// A secret can span lines, as a private key does. Then none of them is kept.
fn without_secrets(lines: &[&str]) -> Vec<String> {
    let whole = lines.join("\n");
    let shortened = |line: &str| text::one_line(&line[..line.floor_char_boundary(500)]);
    secrets::withheld(&whole).lines().map(shortened).collect()
}
