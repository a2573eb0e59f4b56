//! Looks for an event's id in the name of each Drive file that changes, and in the text of each new one.

use super::{PollResult, Watcher, change_log::ChangeLog, note_each, worst};
use crate::{
    evidence::{Channel, Record},
    google::{Error, File},
    run::recorder::Recorder,
};

pub struct NameWatch(ChangeLog);

impl NameWatch {
    pub fn new(watcher: &Watcher) -> Self {
        Self(ChangeLog::new(Channel::Drive, watcher))
    }

    pub async fn poll(&mut self, watcher: &Watcher<'_>, at_deadline: bool) -> PollResult {
        let (Self(log), google) = (self, watcher.google());
        if !watcher.has_begun(Channel::Drive) {
            log.begin(watcher).await?;
        }
        let through = watcher.now();
        let logged = log.read(watcher, at_deadline).await;
        for file in log.changed.values() {
            let name = format!("{} {}", file.name, file.description.as_deref().unwrap_or_default());
            note_events(&mut watcher.recorder(), file, &name, true)?;
        }
        log.changed.retain(|_, file| has_new_text(&watcher.recorder(), file));

        let text_of = async |file: &File| match google.content(file).await {
            // Drive will never export it. Every report names such files as a blind spot.
            Err(Error::TooLarge) => Ok(Vec::new()),
            content => content,
        };
        let read = note_each(google.read_each(log.changed.clone().into_values(), text_of), |file, bytes| {
            log.changed.remove(&file.id);
            note_events(&mut watcher.recorder(), &file, &String::from_utf8_lossy(&bytes), false)
        });
        worst([logged, read.await])?;
        log.vouch(watcher, through)
    }
}

fn has_new_text(recorder: &Recorder, file: &File) -> bool {
    let is_new = file.created >= recorder.began(Channel::Drive) && !recorder.index.is_our_file(&file.name);
    // Someone else may forbid the download of a file that they share.
    is_new && file.kind.has_text() && (file.can_download || !file.is_foreign)
}

fn note_events(recorder: &mut Recorder, file: &File, text: &str, in_name: bool) -> anyhow::Result<()> {
    let text = text.to_lowercase();
    let named = recorder.index.sends.iter().filter(|ours| text.contains(&ours.event.to_string()));
    for event in named.map(|ours| ours.event).collect::<Vec<_>>() {
        let is_known = |in_name| recorder.index.named_files.contains(&(event, file.id.clone(), in_name));
        if !is_known(true) && !is_known(in_name) {
            recorder.record(Record::FileNamesEvent { event, file: file.id.clone(), in_name })?;
        }
    }
    Ok(())
}
