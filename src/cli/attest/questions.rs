//! The questions that end a run on a terminal: one key for each item that waits for the operator's word.

use console::{Key, Term};
use tokio::sync::oneshot;

use super::{Statement, pending, record};
use crate::{
    cli::{Global, run::unless_interrupted, terminal::note},
    evidence::Ending,
    report::folder::Folder,
    run::FinishedRun,
    support::text,
};

const ABOUT_A_MAIL: &str = "[i] include it in the report   [w] withhold it as unrelated   [l] decide later";

/// Records the answers as the account owner's testimony. Ctrl-C records none, and the report stands as written.
pub async fn ask_about_pending(run: &mut FinishedRun, global: &Global) -> anyhow::Result<()> {
    if run.ending != Ending::Finished || !super::can_confirm() {
        return Ok(());
    }
    let items = pending::items(&run.folder, global).await;
    if items.is_empty() {
        return Ok(());
    }
    note!("\nThe report is written, but only you can settle {}.", text::count(items.len(), "item"));
    let (mut statements, mut unrelated) = (Vec::new(), Vec::new());
    for group in pending::grouped(&items) {
        note!("\n{}", pending::introduce(&group));
        let mut key = match (&group[0].text, group[0].may_hold_leak) {
            (None, _) => {
                ask("Is this your own doing, or otherwise unrelated to this run? [y] yes   [n] no", "yn")
                    .await
            }
            (Some(_), false) => ask(ABOUT_A_MAIL, "iwl").await,
            (Some(_), true) => ask(&format!("[s] show it first   {ABOUT_A_MAIL}"), "siwl").await,
        };
        if key == Some('s') {
            note!("\n{}", pending::describe(&group));
            key = ask(ABOUT_A_MAIL, "iwl").await;
        }
        match key {
            Some('i') => statements
                .extend(group[0].text.clone().map(|text| Statement::Include { item: group[0].id, text })),
            Some('w' | 'y') => unrelated.extend(group.iter().map(|item| item.id)),
            Some(_) => {}
            None => {
                note!("\nNo answer was recorded.");
                return Ok(());
            }
        }
    }
    statements.extend((!unrelated.is_empty()).then_some(Statement::Unrelated { items: unrelated }));
    if !statements.is_empty() {
        let mut folder = Folder::edit(run.folder.path())?;
        let by = folder.sources().started.account.to_string();
        run.report = record(&mut folder, &by, statements, global)?;
        run.folder = folder;
    }
    Ok(())
}

/// Waits for one of the keys. Enter is passed over, since many press it after a letter out of habit.
async fn ask(question: &str, keys: &'static str) -> Option<char> {
    note!("{question}");
    let read = move || loop {
        match Term::stderr().read_key_raw().ok()? {
            Key::Char(key) if keys.contains(key.to_ascii_lowercase()) => {
                return Some(key.to_ascii_lowercase());
            }
            Key::CtrlC | Key::Char('\u{4}') => return None,
            _ => {}
        }
    };
    let (sender, answer) = oneshot::channel();
    std::thread::spawn(move || sender.send(read()));
    unless_interrupted(answer).await?.ok()?
}
