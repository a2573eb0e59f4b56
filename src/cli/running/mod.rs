//! What the commands that take time share: consent, progress, Ctrl-C and the closing words.

pub mod consent;
pub mod destination;
mod interrupt;
pub mod progress;

pub use interrupt::{interrupt, unless_interrupted};

use super::{
    Exit, summary,
    terminal::{note, say},
};
use crate::{
    evidence::{Ending, Mode, Verdict},
    report::{self, folder::Folder},
    run::FinishedRun,
    support::text,
};

const REPLIES: &str = "evidence/replies/";

/// Beyond this many replies, their folder is named instead.
const MOST_NAMED: usize = 12;

/// Prints the results and where they are, and gives the exit code.
pub fn conclude(outcome: &FinishedRun) -> Exit {
    let FinishedRun { folder, report, ending, leftovers, .. } = outcome;
    summary::print_results(report);
    let path = text::one_line(&folder.path().display().to_string());
    name_the_files(folder);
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

/// Says where the report is, and which of its files to read before sharing it.
pub fn name_the_files(folder: &Folder) {
    let path = text::one_line(&folder.path().display().to_string());
    say!("\nReport: {path}\n  Open report.html, or hand the folder to a reviewer, who starts at REVIEW.md.");
    let prose = report::prose_files(folder.sources());
    if !prose.is_empty() {
        say!("  These files hold Charlie's own prose. Read them before you share the folder:");
        let (replies, others): (Vec<_>, Vec<_>) = prose.iter().partition(|file| file.starts_with(REPLIES));
        if replies.len() > MOST_NAMED {
            say!("    {REPLIES}* ({})", text::count(replies.len(), "file"));
        }
        let named = replies.iter().filter(|_| replies.len() <= MOST_NAMED).chain(&others);
        named.for_each(|file| say!("    {file}"));
    }
}
