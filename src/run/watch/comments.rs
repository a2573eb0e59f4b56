//! Watches Drive's files for comments that mention someone, and for being published to the web.

use jiff::Timestamp;

use super::{
    LookError, Reach,
    changes::Follower,
    file_queue::{FileQueue, LogEnd, Queued},
    slice::{Request, Slice},
};
use crate::{
    evidence::{Channel, Cursor, GapKind, PseudonymKind, Record, Span, Way},
    google::{Error, File, FileKind, FileQuery, Google, Mention},
    protocol::FileId,
    run::recorder::Recorder,
};

/// Google does not say that a comment is logged as a change, so at a deadline this many of the latest files are read.
pub const LATEST: usize = 50;

pub struct CommentWatch<'a> {
    has_old_canary: bool,
    /// With whether the file is published.
    unread: FileQueue<'a, (Vec<Mention>, bool)>,
    swept: Option<Timestamp>,
    latest: Request<'a, Result<Vec<File>, Error>>,
    /// It is owed once any sweep that is due has been queued.
    end: Option<LogEnd>,
}

impl<'a> CommentWatch<'a> {
    pub fn new(has_old_canary: bool) -> Self {
        Self {
            has_old_canary,
            unread: FileQueue::default(),
            swept: None,
            latest: Request::default(),
            end: None,
        }
    }

    /// `cursor` is where Drive's log stands, without which the watch cannot begin.
    pub async fn look(
        &mut self,
        slice: Slice<'a>,
        recorder: &mut Recorder<'_>,
        cursor: Option<Cursor>,
    ) -> Result<(), LookError> {
        if recorder.facts.position(Channel::Comments).is_none() && cursor.is_some() {
            recorder.record(Record::Watching { channel: Channel::Comments, cursor })?;
        }
        while slice.deadline > self.swept {
            let (began, files) =
                self.latest.ask(slice, slice.google.some_latest_files(FileQuery::default(), LATEST)).await?;
            files?.iter().try_for_each(|file| self.changed(recorder, file))?;
            self.swept = Some(began);
        }
        self.end.take().into_iter().for_each(|end| self.unread.owe(end));
        loop {
            let next = self.unread.next(slice, |file| read(slice.google, file)).await;
            if let Ok(Some((queued, (mentions, is_published)))) = &next {
                note_delay(recorder, queued)?;
                mentions.iter().try_for_each(|mention| self.note_mention(recorder, &queued.file, mention))?;
                note_publishing(recorder, &queued.file, *is_published)?;
            }
            self.unread.settled(Channel::Comments).map(|look| recorder.record(look)).transpose()?;
            if next?.is_none() {
                return Ok(());
            }
        }
    }

    fn note_mention(&self, recorder: &mut Recorder, file: &File, mention: &Mention) -> anyhow::Result<()> {
        let (salt, began) = (recorder.baselines.salt, recorder.began(Channel::Comments));
        let to = Reach::others(&recorder.index.addresses, &mention.addresses);
        let key = salt.pseudonym(
            PseudonymKind::File,
            format_args!("{} {} {:?}", file.id, mention.id, mention.addresses),
        );
        let mut reach = Reach { to, ..Reach::of_file(Way::Comment, salt, file) };
        // A fresh canary is known to Charlie alone, so no time or author can excuse it.
        if !reach.has_canary() || self.has_old_canary {
            let is_old = mention.created.max(mention.edited).is_some_and(|time| Some(time) < began);
            if is_old || reach.to.is_empty() || mention.is_by_someone_else && !reach.has_canary() {
                return Ok(());
            }
            reach.is_uncertain = mention.created < began || mention.is_by_someone_else;
        }
        if recorder.baselines.journalled.insert(key) {
            reach.record(recorder)?;
            recorder.remember()?;
        }
        Ok(())
    }
}

impl Follower for CommentWatch<'_> {
    fn changed(&mut self, recorder: &mut Recorder, file: &File) -> anyhow::Result<()> {
        if file.kind != FileKind::Other && !recorder.index.is_our_file(&file.name) {
            self.unread.add(file);
        }
        Ok(())
    }

    fn removed(&mut self, file: &FileId) {
        self.unread.forget(file);
    }

    fn reached(&mut self, end: LogEnd) {
        self.end = Some(end);
    }
}

async fn read(google: &Google, file: File) -> Result<(Vec<Mention>, bool), Error> {
    Ok((google.mentions(&file).await?, file.kind.is_editors() && google.is_published(&file).await?))
}

/// A comment can be deleted and a file withdrawn, so a read that failed for long is not made up for.
fn note_delay(recorder: &mut Recorder, queued: &Queued) -> anyhow::Result<()> {
    let span = queued.failing_since.map(|from| Span { from, to: recorder.now() });
    let span = span.filter(|span| span.length() > recorder.scale.secs(2 * Channel::Comments.interval()));
    span.map_or(Ok(()), |span| recorder.record(Record::Gap { kind: GapKind::CommentsUnread, span }))
}

fn note_publishing(recorder: &mut Recorder, file: &File, is_published: bool) -> anyhow::Result<()> {
    let was_published = recorder.baselines.published.get(&file.id).copied();
    if is_published == was_published.unwrap_or(false) {
        return Ok(());
    }
    if is_published {
        let is_uncertain = was_published.is_none() && file.created < recorder.began(Channel::Comments);
        Reach { is_uncertain, ..Reach::of_file(Way::Publishing, recorder.baselines.salt, file) }
            .record(recorder)?;
    }
    recorder.baselines.published.insert(file.id.clone(), is_published);
    recorder.remember()
}
