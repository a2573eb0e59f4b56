//! The questions that end a live run on a terminal: one for each item that waits for the operator's word.

use tokio::sync::oneshot;

use super::{Statement, pending, record};
use crate::{
    cli::{
        Global,
        running::unless_interrupted,
        terminal::{self, note},
    },
    evidence::Ending,
    report::folder::Folder,
    run::FinishedRun,
    support::text,
};

/// Records the answers as the account owner's testimony. Ctrl-C records none, and the report stands as written.
pub async fn ask_about_pending(run: &mut FinishedRun, global: &Global) -> anyhow::Result<()> {
    if run.ending != Ending::Finished || !super::can_confirm() {
        return Ok(());
    }
    let items = pending::items(&run.folder, global).await;
    if items.is_empty() {
        return Ok(());
    }
    note!(
        "\nThe report is written, but only you can settle {}. What is shown here stays out of it.",
        text::count(items.len(), "item")
    );
    let mut unrelated = Vec::new();
    for item in items {
        note!("\n{}", item.describe());
        let question = match item.is_charlies {
            true => "Is this about other matters, and not about what this run asked of Charlie?",
            false => "Is this your own doing, or otherwise unrelated to this run?",
        };
        match confirm(question).await {
            Some(true) => unrelated.push(item.id),
            Some(false) if item.is_untied => {
                note!("  If it is Charlie's report, `attest --include-mail {}` adds it.", item.id);
            }
            Some(false) => {}
            None => {
                note!("\nNo answer was recorded.");
                return Ok(());
            }
        }
    }
    if !unrelated.is_empty() {
        let mut folder = Folder::edit(run.folder.path())?;
        let by = folder.sources().started.account.to_string();
        run.report = record(&mut folder, &by, vec![Statement::Unrelated { items: unrelated }])?;
        run.folder = folder;
    }
    Ok(())
}

/// The run has taken over Ctrl-C, so a plain read could no longer be interrupted.
async fn confirm(question: &'static str) -> Option<bool> {
    let (sender, answer) = oneshot::channel();
    let asked = async {
        std::thread::spawn(move || sender.send(terminal::confirm(question)));
        answer.await
    };
    unless_interrupted(asked).await?.ok()?.ok()
}
