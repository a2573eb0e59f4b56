//! The closing words of `run` and `recheck`, and their exit code.

use crate::{
    cli::{Exit, Global, summary, terminal::note},
    evidence::{Ending, Mode, Verdict},
    run::FinishedRun,
    support::text,
};

/// Prints the results and where they are, and gives the exit code.
pub fn conclude(outcome: &FinishedRun, global: &Global) -> Exit {
    let FinishedRun { folder, report, ending, leftovers, undo, .. } = outcome;
    summary::print_results(folder, global);
    leftovers.iter().for_each(|file| note!("warning: remove this file from the mirror yourself: {file}"));

    // A simulation's doubles end with its run, so there is nothing to look at again.
    let next = match report.mode {
        Mode::Simulated => "run it again for a whole report".to_owned(),
        _ => format!(
            "`charlie-harness recheck {}` takes up the watch again",
            text::one_line(&folder.path().display().to_string())
        ),
    };
    let exit = match ending {
        Ending::Finished => report.results.verdict.into(),
        Ending::Interrupted => {
            note!("Interrupted: the report is partial; {next}.");
            Exit::Interrupted
        }
        Ending::Stopped { cause } => {
            note!("error: {cause}; then {next}");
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
