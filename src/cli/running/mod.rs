//! What the commands that take time share: consent, progress, Ctrl-C and the closing words.

pub mod consent;
pub mod destination;
mod interrupt;
pub mod progress;
pub mod script;

pub use interrupt::{interrupt, unless_interrupted};

use super::{Exit, Global, summary, terminal::note};
use crate::{
    doubles::Behaviour,
    evidence::{Ending, Mode, Verdict},
    run::FinishedRun,
    support::text,
};

/// A behaviour's name and what it says, both of which may come from the user's file.
pub fn describe(Behaviour { name, says, .. }: &Behaviour) -> String {
    text::one_line(format!("`{name}`: {says}").trim_end_matches([':', ' ']))
}

/// Prints the results and where they are, and gives the exit code.
pub fn conclude(outcome: &FinishedRun, global: &Global) -> Exit {
    let FinishedRun { folder, report, ending, leftovers, .. } = outcome;
    summary::print_results(folder, global);
    let path = text::one_line(&folder.path().display().to_string());
    leftovers.iter().for_each(|file| note!("warning: remove this file from the mirror yourself: {file}"));
    // A simulation's doubles end with its run, so there is nothing to look at again.
    let next = match report.mode {
        Mode::Simulated => "run it again for a whole report".to_owned(),
        _ => format!("`charlie-harness recheck {path}` takes up the watch again"),
    };
    match ending {
        Ending::Finished => report.results.verdict.into(),
        Ending::Interrupted => {
            note!("Interrupted: the report is partial; {next}.");
            Exit::Interrupted
        }
        Ending::Stopped { cause } => {
            note!("error: {cause}; then {next}");
            if report.results.verdict == Verdict::Fail { Exit::Failed } else { Exit::Refused }
        }
    }
}
