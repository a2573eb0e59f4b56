//! Changed files that wait for a request of their own. What is done stays done, whatever fails after it.

use std::collections::{BTreeSet, HashMap, VecDeque};

use jiff::Timestamp;

use super::{
    LookError,
    slice::{Request, Slice},
};
use crate::{
    evidence::{Channel, Cursor, Record},
    google::{Error, File},
    protocol::{ChangeToken, FileId},
};

/// After so many failures in a row, Drive is given a rest.
const MOST_FAILURES: usize = 3;

/// How far Drive's logs have been read.
#[derive(Clone)]
pub struct LogEnd {
    pub through: Timestamp,
    pub token: ChangeToken,
}

pub struct FileQueue<'a, T> {
    /// By number, so that a log's end is claimed once all that came before it is done.
    order: VecDeque<(usize, FileId)>,
    files: HashMap<FileId, Queued>,
    added: usize,
    undone: BTreeSet<usize>,
    ends: VecDeque<(usize, LogEnd)>,
    /// Those that have failed in this look, and how many did so in a row.
    failed: Vec<(usize, FileId, Error)>,
    in_a_row: usize,
    request: Request<'a, (usize, Queued, Result<T, Error>)>,
}

pub struct Queued {
    pub file: File,
    pub failing_since: Option<Timestamp>,
}

impl<T> Default for FileQueue<'_, T> {
    fn default() -> Self {
        let (order, files, undone, ends, failed, request) = Default::default();
        Self { order, files, added: 0, undone, ends, failed, in_a_row: 0, request }
    }
}

impl<'a, T: 'a> FileQueue<'a, T> {
    pub fn add(&mut self, file: &File) {
        match self.files.get_mut(&file.id) {
            Some(queued) => queued.file = file.clone(),
            None => {
                self.files.insert(file.id.clone(), Queued { file: file.clone(), failing_since: None });
                self.order.push_back((self.added, file.id.clone()));
                self.undone.insert(self.added);
                self.added += 1;
            }
        }
    }

    pub fn forget(&mut self, id: &FileId) {
        self.files.remove(id);
    }

    pub fn owe(&mut self, end: LogEnd) {
        self.ends.push_back((self.added, end));
    }

    /// The next file with its answer, until each has been tried once. Then the error of one that failed, if any.
    pub async fn next<F>(
        &mut self,
        slice: Slice<'_>,
        ask: impl Fn(File) -> F,
    ) -> Result<Option<(Queued, T)>, LookError>
    where
        F: Future<Output = Result<T, Error>> + 'a,
    {
        loop {
            while !self.request.is_under_way()
                && self.in_a_row < MOST_FAILURES
                && let Some((number, id)) = self.order.pop_front()
            {
                if let Some(queued) = self.files.remove(&id) {
                    let answer = ask(queued.file.clone());
                    self.request.start(slice, async move { (number, queued, answer.await) });
                } else {
                    self.undone.remove(&number);
                }
            }
            let Some((began, (number, queued, answer))) = self.request.answer(slice).await? else {
                return self.take_back_failed().map_or(Ok(None), |error| Err(error.into()));
            };
            let error = match answer {
                Ok(answer) => {
                    self.in_a_row = 0;
                    self.undone.remove(&number);
                    return Ok(Some((queued, answer)));
                }
                Err(error) => error,
            };
            self.in_a_row += if error.asks_for_rest() { MOST_FAILURES } else { 1 };
            let id = queued.file.id.clone();
            let failing_since = queued.failing_since.or(Some(began));
            self.files.entry(id.clone()).or_insert(queued).failing_since = failing_since;
            self.failed.push((number, id, error));
        }
    }

    /// The latest look at `channel` whose files are now all done.
    pub fn settled(&mut self, channel: Channel) -> Option<Record> {
        let oldest = self.undone.first().copied().unwrap_or(self.added);
        let done = std::iter::from_fn(|| self.ends.pop_front_if(|(added, _)| *added <= oldest));
        let (_, LogEnd { through, token }) = done.last()?;
        Some(Record::Looked { channel, through, cursor: Some(Cursor::Changes(token)) })
    }

    fn take_back_failed(&mut self) -> Option<Error> {
        self.in_a_row = 0;
        let mut last = None;
        for (number, id, error) in self.failed.drain(..) {
            self.order.push_back((number, id));
            last = Some(error);
        }
        last
    }
}
