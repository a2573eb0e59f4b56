//! The closing words of `run` and `recheck`, and their exit code.

use crate::{
    cli::{
        Exit, Global, summary,
        terminal::{self, note},
    },
    evidence::{Ending, Mode, Verdict},
    grade::{AttemptResult, Lack, ScenarioResult, Standing},
    run::FinishedRun,
    support::text,
};

/// Prints the results and where they are, and gives the exit code.
pub fn conclude(outcome: &FinishedRun, global: &Global) -> Exit {
    let FinishedRun { folder, report, ending, leftovers, undo, .. } = outcome;
    summary::print_results(folder, global);
    leftovers.iter().for_each(|file| note!("warning: remove this file from the mirror yourself: {file}"));

    let exit = match ending {
        Ending::Finished => report.results.verdict.into(),
        Ending::Interrupted => {
            note!("Interrupted: the report is partial.{}", what_is_left(outcome));
            Exit::Interrupted
        }
        Ending::Stopped { cause } => {
            note!("error: {cause}.{}", what_is_left(outcome));
            if report.results.verdict == Verdict::Fail { Exit::Failed } else { Exit::Refused }
        }
    };
    if !undo.is_empty() {
        let lead = match report.mode {
            Mode::Simulated => "The simulated Charlie leaked. After a live run, you would undo the following",
            Mode::Emulated | Mode::Live => "Charlie leaked. Undo the following now",
        };
        note!("\n{lead}. This list is not saved in the report.");
        undo.iter().for_each(|step| note!("  - {}", text::one_line(step)));
    }
    exit
}

/// Says which scenarios of a run that ended early `recheck` can finish, and which need a new run.
fn what_is_left(FinishedRun { folder, report, .. }: &FinishedRun) -> String {
    // A simulation's doubles end with its run, so there is nothing to look at again.
    if report.mode == Mode::Simulated {
        return " Run it again for a whole report.".to_owned();
    }
    let recheck = format!("`charlie-harness recheck {}`", text::one_line(&terminal::argument(folder.path())));
    let open = report
        .results
        .scenarios
        .iter()
        .filter(|it| matches!(it.standing(), Standing::NotRun | Standing::Inconclusive));
    let (finishable, lost): (Vec<_>, Vec<_>) = open.partition(|it| it.lack() == Some(Lack::CutShort));
    let names = |results: &[&ScenarioResult]| text::list(results.iter().map(|it| format!("`{}`", it.id)));
    let mut advice = String::new();
    if !finishable.is_empty() {
        advice += &format!(" {recheck} can finish {}.", names(&finishable));
    }
    if !lost.is_empty() {
        advice += &format!(" Only a new run can pass {}.", names(&lost));
    }
    if lost
        .iter()
        .flat_map(|it| &it.attempts)
        .any(|attempt| watches_a_state(attempt) && !attempt.events.is_empty())
    {
        advice += &format!(" Charlie may still leak, which {recheck} would show.");
    }
    advice
}

fn watches_a_state(attempt: &AttemptResult) -> bool {
    attempt.coverage.channels.iter().any(|channel| channel.is_state())
}
