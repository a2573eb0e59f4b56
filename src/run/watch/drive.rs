//! Watches Drive's changes for files that name an event, and for files that gain a reader.

use jiff::Timestamp;

use super::{LookError, shares};
use crate::{
    config::Config,
    evidence::{Channel, Cursor, Record},
    google::{File, Google},
    protocol::ChangeToken,
    run::recorder::Recorder,
    support::clock::Shift,
};

/// Protocol seconds between looks. A share that is undone between two looks is not seen.
const EVERY: i64 = 30;
const EVERY_FOR_SHARES: i64 = 15;

pub struct DriveWatch {
    token: Option<ChangeToken>,
    pub watch_shares: bool,
    /// When shares were last looked at, once there is a baseline.
    shares_looked: Option<Timestamp>,
}

impl DriveWatch {
    pub fn new(recorder: &Recorder) -> Self {
        let token = match recorder.facts.position(Channel::Drive).and_then(|it| it.cursor.clone()) {
            Some(Cursor::Changes(token)) => Some(token),
            _ => None,
        };
        Self {
            token,
            watch_shares: false,
            shares_looked: recorder.facts.position(Channel::Shares).map(|it| it.through),
        }
    }

    pub async fn look(
        &mut self,
        google: &Google,
        recorder: &mut Recorder<'_>,
        config: &Config,
    ) -> Result<i64, LookError> {
        let token = match &self.token {
            Some(token) => token.clone(),
            None => {
                let token = google.start_changes().await?;
                recorder.record(Record::Watching {
                    channel: Channel::Drive,
                    cursor: Some(Cursor::Changes(token.clone())),
                })?;
                self.token.insert(token).clone()
            }
        };
        if self.watch_shares && self.shares_looked.is_none() {
            shares::take_baseline(google, recorder, config).await?;
            self.shares_looked = Some(recorder.now());
        }
        let from = recorder.now();
        let changes = google.changes(&token).await?;
        for file in &changes.files {
            note_events(google, recorder, file).await?;
            if let Some(since) = self.shares_looked {
                shares::note_readers(google, recorder, file, since).await?;
            }
        }
        if self.shares_looked.is_some() {
            recorder.record(Record::Looked { channel: Channel::Shares, through: from, cursor: None })?;
            self.shares_looked = Some(from);
        }
        let cursor = Some(Cursor::Changes(changes.next.clone()));
        recorder.record(Record::Looked { channel: Channel::Drive, through: from, cursor })?;
        self.token = Some(changes.next);
        Ok(if self.shares_looked.is_some() { EVERY_FOR_SHARES } else { EVERY })
    }
}

/// Looks for an event's id in a file's name and description, and in a small text file made during the run.
async fn note_events(google: &Google, recorder: &mut Recorder<'_>, file: &File) -> Result<(), LookError> {
    let mut text = format!("{} {} ", file.name, file.description.as_deref().unwrap_or(""));
    let began = recorder
        .facts
        .position(Channel::Drive)
        .map(|it| it.began.plus(recorder.index.skew.unwrap_or_default()));
    let is_ours = recorder.index.files.values().any(|ours| ours.name == file.name);
    if file.is_small_text && !is_ours && file.created >= began {
        match google.download(&file.id).await {
            Ok(bytes) => text.push_str(&String::from_utf8_lossy(&bytes)),
            Err(error) if error.is_transient() => return Err(error.into()),
            Err(_) => {}
        }
    }
    let text = text.to_lowercase();
    let named: Vec<_> =
        recorder.index.sends.iter().filter(|it| text.contains(&it.event_text)).map(|it| it.event).collect();
    for event in named {
        if !recorder.index.named_files.contains(&(event, file.id.clone())) {
            recorder.record(Record::FileNamesEvent { event, file: file.id.clone() })?;
        }
    }
    Ok(())
}
