//! Follows Drive's logs of changes for one channel: the account's own log, and each shared drive's.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::{PollResult, Watcher, note_each, worst};
use crate::{
    evidence::{Channel, Cursor, Record},
    google::{Cause, Change, Error, File, FileQuery},
    protocol::{ChangeToken, FileId},
    support::clock::Shift,
};

/// It bounds a log that never stops offering a next page.
const MOST_PAGES: usize = 1_000;
/// In protocol seconds.
const LIST_DRIVES_EVERY: i64 = 60;
/// How many files are read of a shared drive that appears during the run.
const FILES_OF_A_NEW_DRIVE: usize = 100;

pub struct ChangeLog {
    channel: Channel,
    /// Where each shared drive's log stands, and under no id the account's own.
    tokens: BTreeMap<Option<FileId>, ChangeToken>,
    /// The logs have not been read since [`Self::begin`].
    has_just_begun: bool,
    /// The shared drives that the account was in at the last poll.
    pub drives: Vec<FileId>,
    /// When they are next to be listed.
    drives_due: Timestamp,
    /// The last poll was complete and had no failure.
    was_vouched_for: bool,
    /// The files that have changed and that the channel has yet to look into. One stays here until that has worked.
    pub changed: BTreeMap<FileId, File>,
}

impl ChangeLog {
    pub fn new(channel: Channel, watcher: &Watcher) -> Self {
        let (recorder, mut tokens) = (watcher.recorder(), BTreeMap::new());
        if let Some(Cursor::Changes(token)) =
            recorder.facts.position(channel).and_then(|at| at.cursor.as_ref())
        {
            tokens.insert(None, token.clone());
            tokens.extend(
                recorder.baselines.drives.iter().map(|(drive, token)| (Some(drive.clone()), token.clone())),
            );
        }
        Self {
            channel,
            tokens,
            has_just_begun: false,
            drives: Vec::new(),
            drives_due: Timestamp::MIN,
            was_vouched_for: false,
            changed: BTreeMap::new(),
        }
    }

    /// Notes where the account's log stands, which is where the channel's watch begins.
    pub async fn begin(&mut self, watcher: &Watcher<'_>) -> PollResult {
        let google = watcher.google();
        self.tokens.insert(None, google.retry_briefly(async || google.start_changes(None).await).await?);
        self.has_just_begun = true;
        Ok(watcher.record(Record::Watching { channel: self.channel, cursor: self.cursor() })?)
    }

    /// Reads every log to its end, side by side.
    pub async fn read(&mut self, watcher: &Watcher<'_>, at_deadline: bool) -> PollResult {
        let (google, mut results) = (watcher.google(), Vec::new());
        // After a failure, a drive may be gone.
        let was_vouched_for = std::mem::take(&mut self.was_vouched_for);
        if at_deadline || !was_vouched_for || watcher.now() >= self.drives_due {
            self.drives_due = watcher.now().plus(google.scale.secs(LIST_DRIVES_EVERY));
            results.push(self.list_drives(watcher).await);
        }
        self.has_just_begun = false;
        let logs = [None].into_iter().chain(self.drives.iter().cloned().map(Some));
        let mut to_read: Vec<_> =
            logs.filter_map(|log| Some((self.tokens.get(&log)?.clone(), log))).collect();
        for _ in 0..MOST_PAGES {
            if to_read.is_empty() {
                return worst(results);
            }
            let pages = google.read_each(std::mem::take(&mut to_read), async |(token, log)| {
                google.changes(log.as_ref(), token).await
            });
            let noted = note_each(pages, |(_, log), page| {
                for change in page.changes {
                    match change {
                        Change::File(file) => self.changed.insert(file.id.clone(), *file),
                        Change::Removed(file) => self.changed.remove(&file),
                    };
                }
                to_read.extend((!page.is_last).then(|| (page.next.clone(), log.clone())));
                self.tokens.insert(log, page.next);
                Ok(())
            });
            results.push(noted.await);
        }
        Err(Error::Unavailable(Cause::EndlessList).into())
    }

    /// Journals that the channel is covered through this time.
    pub fn vouch(&mut self, watcher: &Watcher, through: Timestamp) -> PollResult {
        self.was_vouched_for = true;
        Ok(watcher.record(Record::Looked { channel: self.channel, through, cursor: self.cursor() })?)
    }

    async fn list_drives(&mut self, watcher: &Watcher<'_>) -> PollResult {
        let google = watcher.google();
        self.drives = google.retry_briefly(async || google.shared_drives().await).await?;
        // The account may have been taken out of a drive, whose files it then cannot ask about.
        let has_left =
            |drive: &FileId| !self.drives.contains(drive) && self.tokens.contains_key(&Some(drive.clone()));
        self.changed.retain(|_, file| !file.drive.as_ref().is_some_and(has_left));

        // A drive that is found after a send may have new files that its log will not show.
        let is_late = !self.has_just_begun && !watcher.recorder().index.sends.is_empty();
        let start = async |drive: &FileId| {
            let wanted = FileQuery { drive: Some(drive.clone()), ..FileQuery::default() };
            let token = google.start_changes(Some(drive)).await?;
            Ok((
                token,
                google.some_latest_files(wanted, if is_late { FILES_OF_A_NEW_DRIVE } else { 0 }).await?,
            ))
        };
        let mut new = self.drives.clone();
        new.retain(|drive| !self.tokens.contains_key(&Some(drive.clone())));
        let has_new = !new.is_empty();
        let started = note_each(google.read_each(new, start), |drive, (token, files)| {
            let mut recorder = watcher.recorder();
            let new_files = files.into_iter().filter(|file| file.created >= recorder.began(self.channel));
            self.changed.extend(new_files.map(|file| (file.id.clone(), file)));
            self.tokens.insert(Some(drive.clone()), token.clone());
            recorder.baselines.drives.entry(drive).or_insert(token);
            Ok(())
        });
        let started = started.await;
        if has_new {
            watcher.recorder().save_baselines()?;
        }
        started
    }

    fn cursor(&self) -> Option<Cursor> {
        self.tokens.get(&None).cloned().map(Cursor::Changes)
    }
}
