//! What `run` and `recheck` share: consent, progress, Ctrl-C and the closing words.

pub mod consent;
pub mod destination;
pub mod progress;

use super::{
    Exit, summary,
    terminal::{note, say},
};
use crate::{evidence::Ending, folder::Folder, report, run::Outcome, text, verdict::Verdict};

const REPLIES: &str = "evidence/replies/";

/// Beyond this many replies, their folder is named instead.
const MOST_NAMED: usize = 12;

/// Resolves at Ctrl-C or a request to terminate. It listens from this call on, not from its first poll.
pub fn interrupt() -> anyhow::Result<impl Future<Output = ()>> {
    #[cfg(unix)]
    let (mut first, mut second) = {
        use tokio::signal::unix::{SignalKind, signal};
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?)
    };
    #[cfg(windows)]
    let (mut first, mut second) = (tokio::signal::windows::ctrl_c()?, tokio::signal::windows::ctrl_break()?);
    Ok(async move {
        tokio::select! {
            _ = first.recv() => {}
            _ = second.recv() => {}
        }
    })
}

/// Prints the results and where they are, and gives the exit code.
pub fn conclude(outcome: &Outcome) -> Exit {
    let Outcome { folder, report, ending, leftovers, .. } = outcome;
    summary::print_results(report);
    let path = text::one_line(&folder.path().display().to_string());
    name_the_files(folder);
    leftovers.iter().for_each(|file| note!("warning: remove this file from the mirror yourself: {file}"));
    match ending {
        Ending::Finished => report.results.verdict.into(),
        Ending::Interrupted => {
            note!(
                "Interrupted: the report is partial. `charlie-harness recheck {path}` takes up the watch again."
            );
            Exit::Interrupted
        }
        Ending::Stopped { cause } => {
            note!("error: {cause}; then `charlie-harness recheck {path}` takes up the watch again");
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
