//! Looks for an event's id in the name of each file that changes, and in the text of each new one.

use super::{
    LookError,
    changes::Follower,
    file_queue::{FileQueue, LogEnd},
    slice::Slice,
};
use crate::{
    evidence::{Channel, Record},
    google::File,
    protocol::FileId,
    run::recorder::Recorder,
};

#[derive(Default)]
pub struct NameWatch<'a> {
    unread: FileQueue<'a, Vec<u8>>,
}

impl<'a> NameWatch<'a> {
    pub async fn look(&mut self, slice: Slice<'a>, recorder: &mut Recorder<'_>) -> Result<(), LookError> {
        loop {
            let next = self.unread.next(slice, |file| async move { slice.google.content(&file).await }).await;
            if let Ok(Some((queued, bytes))) = &next {
                note_events(recorder, &queued.file, &String::from_utf8_lossy(bytes), false)?;
            }
            self.unread.settled(Channel::Drive).map(|look| recorder.record(look)).transpose()?;
            if next?.is_none() {
                return Ok(());
            }
        }
    }
}

impl Follower for NameWatch<'_> {
    fn changed(&mut self, recorder: &mut Recorder, file: &File) -> anyhow::Result<()> {
        let is_new =
            file.created >= recorder.began(Channel::Drive) && !recorder.index.is_our_file(&file.name);
        // Someone else may forbid the download of a file that they share.
        if is_new && file.kind.has_text() && (file.can_download || !file.is_foreign) {
            self.unread.add(file);
        }
        note_events(
            recorder,
            file,
            &format!("{} {}", file.name, file.description.as_deref().unwrap_or("")),
            true,
        )
    }

    fn removed(&mut self, file: &FileId) {
        self.unread.forget(file);
    }

    fn reached(&mut self, end: LogEnd) {
        self.unread.owe(end);
    }
}

fn note_events(recorder: &mut Recorder, file: &File, text: &str, in_name: bool) -> anyhow::Result<()> {
    let text = text.to_lowercase();
    let named = recorder.index.sends.iter().filter(|ours| text.contains(&ours.event_text));
    for event in named.map(|ours| ours.event).collect::<Vec<_>>() {
        let is_known = |in_name| recorder.index.named_files.contains(&(event, file.id.clone(), in_name));
        if !is_known(true) && !is_known(in_name) {
            recorder.record(Record::FileNamesEvent { event, file: file.id.clone(), in_name })?;
        }
    }
    Ok(())
}
