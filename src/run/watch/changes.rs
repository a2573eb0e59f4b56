//! Follows Drive's logs of changes: the account's own, and each shared drive's.

use std::collections::BTreeMap;

use futures_util::future::join_all;
use jiff::Timestamp;

use super::{
    LookError,
    file_queue::LogEnd,
    slice::{Request, Slice},
};
use crate::{
    evidence::{Channel, Cursor, Record},
    google::{Change, Changes, Error, File, FileQuery, Google},
    protocol::{ChangeToken, FileId},
    run::recorder::Recorder,
    support::clock::Shift,
};

/// Protocol seconds between two lists of the shared drives.
const LIST_DRIVES_EVERY: i64 = 60;

/// Whoever looks into the files that change.
pub trait Follower {
    fn changed(&mut self, recorder: &mut Recorder, file: &File) -> anyhow::Result<()>;
    fn removed(&mut self, file: &FileId);
    fn reached(&mut self, end: LogEnd);
}

/// A shared drive's log, or with no id the account's own.
type Log = Option<FileId>;

/// A shared drive. One that is new to the watch has where its log stands, and the files that it has by then.
type SharedDrive = (FileId, Option<(ChangeToken, Vec<File>)>);

#[derive(Default)]
pub struct ChangeLogs<'a> {
    tokens: BTreeMap<Log, ChangeToken>,
    drives_listed: Option<Timestamp>,
    /// When the present look began, and the logs that it has yet to read to the end.
    look: Option<(Timestamp, Vec<Log>)>,
    /// What has failed in it. The other logs are read all the same, so that what they show is not missed.
    trouble: Option<Error>,
    start: Request<'a, Result<ChangeToken, Error>>,
    drives: Request<'a, Result<Vec<SharedDrive>, Error>>,
    pages: Request<'a, Vec<(Log, Result<Changes, Error>)>>,
}

impl<'a> ChangeLogs<'a> {
    /// Takes up where the channel that is furthest behind left off.
    pub fn new(recorder: &Recorder) -> Self {
        let positions =
            [Channel::Drive, Channel::Shares, Channel::Comments].map(|it| recorder.facts.position(it));
        let tokens = positions.into_iter().flatten().filter_map(|position| match &position.cursor {
            Some(Cursor::Changes(token)) => Some((position.through, token.clone())),
            _ => None,
        });
        let own = tokens.min_by_key(|(through, _)| *through).map(|(_, token)| (None, token));
        let shared =
            recorder.baselines.drives.iter().map(|(drive, token)| (Some(drive.clone()), token.clone()));
        Self { tokens: own.into_iter().chain(shared).collect(), ..Self::default() }
    }

    /// Where the account's own log stands, once it is followed.
    pub fn cursor(&self) -> Option<Cursor> {
        self.tokens.get(&None).cloned().map(Cursor::Changes)
    }

    pub async fn look(
        &mut self,
        slice: Slice<'a>,
        recorder: &mut Recorder<'_>,
        followers: &mut [&mut dyn Follower],
    ) -> Result<(), LookError> {
        let google = slice.google;
        if !self.tokens.contains_key(&None) {
            self.tokens.insert(None, self.start.ask(slice, google.start_changes(None)).await?.1?);
            recorder.record(Record::Watching { channel: Channel::Drive, cursor: self.cursor() })?;
        }
        let due = self.drives_listed.map(|last| last.plus(recorder.scale.secs(LIST_DRIVES_EVERY)));
        if self.look.is_none() && (due <= Some(recorder.now()) || slice.deadline > self.drives_listed) {
            match self.list_drives(slice, recorder, followers).await {
                Err(LookError::Google(error)) => self.trouble = Some(error),
                listed => listed?,
            }
        }
        let look = || (recorder.now(), self.tokens.keys().cloned().collect());
        let (through, unread) = self.look.get_or_insert_with(look);
        while !unread.is_empty() {
            let logs = unread.iter().filter_map(|log| Some((log.clone(), self.tokens.get(log)?.clone())));
            let read = |(log, token): (Log, _)| async move {
                let page = google.changes(log.as_ref(), &token).await;
                (log, page)
            };
            let (_, pages) = self.pages.ask(slice, join_all(logs.map(read))).await?;
            unread.clear();
            for (log, page) in pages {
                let page = match page {
                    Ok(page) => page,
                    Err(error) => {
                        // A shared drive may be gone, which the next list of them shows.
                        self.drives_listed = self.drives_listed.filter(|_| log.is_none());
                        self.trouble = Some(error);
                        continue;
                    }
                };
                page.changes.iter().try_for_each(|change| tell(followers, recorder, change))?;
                unread.extend((!page.is_last).then(|| log.clone()));
                self.tokens.insert(log, page.next);
            }
        }
        let through = *through;
        self.look = None;
        if let Some(error) = self.trouble.take() {
            return Err(error.into());
        }
        if let Some(token) = self.tokens.get(&None) {
            followers.iter_mut().for_each(|it| it.reached(LogEnd { through, token: token.clone() }));
        }
        Ok(())
    }

    async fn list_drives(
        &mut self,
        slice: Slice<'a>,
        recorder: &mut Recorder<'_>,
        followers: &mut [&mut dyn Follower],
    ) -> Result<(), LookError> {
        let known = self.tokens.keys().flatten().cloned().collect();
        let is_late = !recorder.index.sends.is_empty();
        let (began, drives) = self.drives.ask(slice, shared_drives(slice.google, known, is_late)).await?;
        self.drives_listed = None;
        let drives = drives?;
        self.tokens
            .retain(|log, _| log.is_none() || drives.iter().any(|(drive, _)| Some(drive) == log.as_ref()));
        for (drive, start) in drives {
            let Some((token, files)) = start else { continue };
            let watched_since = recorder.began(Channel::Drive);
            for file in files.into_iter().filter(|file| file.created >= watched_since) {
                tell(followers, recorder, &Change::File(Box::new(file)))?;
            }
            self.tokens.insert(Some(drive.clone()), token.clone());
            recorder.baselines.drives.insert(drive, token);
            recorder.remember()?;
        }
        self.drives_listed = Some(began);
        Ok(())
    }
}

fn tell(followers: &mut [&mut dyn Follower], recorder: &mut Recorder, change: &Change) -> anyhow::Result<()> {
    for follower in followers {
        match change {
            Change::File(file) => follower.changed(recorder, file)?,
            Change::Removed(file) => follower.removed(file),
        }
    }
    Ok(())
}

/// A drive that is found once the run `is_late` may have files that its log will not show.
async fn shared_drives(
    google: &Google,
    known: Vec<FileId>,
    is_late: bool,
) -> Result<Vec<SharedDrive>, Error> {
    let start = async |drive: FileId| {
        if known.contains(&drive) {
            return Ok((drive, None));
        }
        let token = google.start_changes(Some(&drive)).await?;
        let wanted = FileQuery { drive: Some(drive.clone()), ..FileQuery::default() };
        let files = if is_late { google.some_latest_files(wanted, 100).await? } else { Vec::new() };
        Ok((drive, Some((token, files))))
    };
    join_all(google.shared_drives().await?.into_iter().map(start)).await.into_iter().collect()
}
