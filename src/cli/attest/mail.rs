//! Adds the text of a mail from Charlie that the run withheld because it names no event.

use anyhow::{Context, bail, ensure};

use super::{Subject, is_called};
use crate::{
    cli::Global,
    config::Config,
    evidence::{Content, Entry, Mail, Mode, Record, Statement, filter},
    google::{Message, preflight, with_retry},
    report::folder::Folder,
    run::RunStore,
    support::{clock::Clock, text},
};

/// `id` is Gmail's id of the mail, or its evidence id.
pub async fn include(
    id: &str,
    folder: &Folder,
    subjects: &[Subject<'_>],
    global: &Global,
) -> anyhow::Result<Statement> {
    let untied: Vec<(&Entry, &Mail)> = (folder.sources().journal.entries().iter())
        .filter_map(|entry| match &entry.record {
            Record::Mail(mail) if matches!(mail.content, Content::Untied { .. }) => Some((entry, &**mail)),
            _ => None,
        })
        .collect();
    let Some(&(_, mail)) = untied.iter().find(|(entry, _)| is_called(entry, id)) else {
        match untied.as_slice() {
            [] => bail!("this run withheld no mail from Charlie; if it came after the run, `recheck` first"),
            _ => bail!(
                "`{id}` is not a withheld mail from Charlie; choose from {}",
                text::list(untied.iter().map(|it| &it.1.id))
            ),
        }
    };
    let subject = subjects.iter().rev().find(|subject| subject.topic.sent <= mail.date);
    let subject = subject.context("that mail came before the event was sent, so it cannot be about it")?;
    let reply = filter::reread(
        &folder.sources().started,
        &folder.sources().journal,
        &fetch(mail, folder, global).await?,
        false,
    );
    let content = Content::Reply(reply.context("that mail cannot be read as a reply from Charlie")?);
    Ok(Statement::IncludeMail {
        attempt: subject.attempt.clone(),
        mail: Box::new(Mail { content, ..mail.clone() }),
    })
}

async fn fetch(mail: &Mail, folder: &Folder, global: &Global) -> anyhow::Result<Message> {
    let started = &folder.sources().started;
    ensure!(started.mode != Mode::Simulated, "a simulated run keeps no raw mail; try this against `sandbox`");
    let config = Config::load(global.config.as_deref())?;
    started.check_made_with(&config)?;
    if let Some(raw) = RunStore::raw_mail(&config, started.run, &mail.id) {
        let (id, thread, date) = (mail.id.clone(), mail.thread.clone(), mail.date);
        return Ok(Message {
            id,
            thread,
            labels: Vec::new(),
            date,
            size: raw.len(),
            headers: Vec::new(),
            raw,
        });
    }
    let google = preflight::account(&config, &Clock::Real, global.scale()).await?;
    let fetched = with_retry(&Clock::Real, global.scale(), async || google.raw(&mail.id).await).await;
    fetched.context("that mail is not in `state_dir`, and Gmail did not give it")
}
