//! The code that polls each source, and the loops that run it.

use std::convert::Infallible;

use futures_util::{FutureExt, StreamExt, stream::FuturesUnordered};
use jiff::Timestamp;

use super::{
    POLL, PollError, PollResult, Source, Watcher, calendar, comments::CommentWatch, file_names::NameWatch,
    files, mailbox::MailWatch, settings::SettingsWatch, share_baseline, shares::ShareWatch,
};
use crate::evidence::{Channel, Record};

/// What each source remembers from one poll to the next.
pub enum Poller<'w, 'a> {
    Aliases,
    OldShares,
    Settings(SettingsWatch),
    Mailbox(Option<Box<MailWatch<'w, 'a>>>),
    Shares(ShareWatch),
    Names(NameWatch),
    Comments(CommentWatch),
    Calendar,
    Files,
}

impl Watcher<'_> {
    /// Watches for as long as `work` takes. It ends early only if the journal cannot be written.
    pub async fn during<T>(&self, work: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
        let loops = Source::ALL.map(|source| self.keep_polling(source).boxed_local());
        let mut loops: FuturesUnordered<_> =
            loops.into_iter().chain([self.keep_time().boxed_local()]).collect();
        tokio::select! {
            biased;
            result = Box::pin(work) => result,
            Some(Err(error)) = loops.next() => Err(error),
        }
    }

    async fn keep_polling(&self, source: Source) -> anyhow::Result<Infallible> {
        let (mut poller, scale) = (Poller::new(source, self), self.google().scale);
        loop {
            let deadline = self.wait_until_due(source).await;
            let began = self.now();
            let result = poller.poll(self, deadline).await;
            let mut schedules = self.schedules.borrow_mut();
            let schedule = schedules.entry(source).or_default();
            match result {
                Ok(()) => schedule.note_success(source, began, scale),
                Err(PollError::Journal(error)) => return Err(error),
                Err(PollError::Google(error)) => {
                    if let Some(&channel) = source.channels().first() {
                        self.record(Record::Trouble {
                            channel,
                            cause: error.brief(),
                            outage: error.is_outage(),
                        })?;
                    }
                    schedule.note_failure(source, error, (began, self.now()), scale);
                }
            }
            self.changed.notify_waiters();
        }
    }

    /// Returns the latest deadline that has passed, of those that the source is still needed for.
    async fn wait_until_due(&self, source: Source) -> Option<Timestamp> {
        // A source that is always due must still let the other loops have their turn.
        tokio::task::yield_now().await;
        loop {
            match self.next_poll(source) {
                Some(due) if due <= self.now() => {
                    return self.deadlines(source).into_iter().filter(|time| *time <= self.now()).max();
                }
                Some(due) => drop(self.connection.clock.until(due, self.next_change()).await),
                None => self.next_change().await,
            }
        }
    }

    fn next_poll(&self, source: Source) -> Option<Timestamp> {
        let is_idle = source == Source::Files && self.wanted.borrow().files.is_empty();
        let due = self.schedules.borrow().get(&source)?.next(self.deadlines(source).into_iter());
        (!is_idle && due < Timestamp::MAX).then_some(due)
    }

    fn deadlines(&self, source: Source) -> Vec<Timestamp> {
        let needs = &self.wanted.borrow().needs;
        needs.iter().filter(|need| source.channels().contains(&need.channel)).map(|need| need.until).collect()
    }

    /// Shows that the computer is awake, and keeps the progress on the terminal moving.
    async fn keep_time(&self) -> anyhow::Result<Infallible> {
        loop {
            self.connection.clock.sleep(self.google().scale.secs(POLL)).await;
            self.recorder().note_awake()?;
            self.changed.notify_waiters();
        }
    }
}

impl<'w, 'a> Poller<'w, 'a> {
    /// It takes up where the journal shows the source to have been left.
    pub fn new(source: Source, watcher: &'w Watcher<'a>) -> Self {
        let connection = watcher.connection;
        match source {
            Source::Aliases => Self::Aliases,
            Source::OldShares => Self::OldShares,
            Source::Settings => Self::Settings(SettingsWatch::default()),
            Source::Account => Self::Mailbox(Some(MailWatch::new(watcher, connection.account, None).into())),
            Source::Canary => Self::Mailbox(
                connection
                    .second_mailbox()
                    .map(|(google, address)| MailWatch::new(watcher, google, Some(address)).into()),
            ),
            Source::Shares => Self::Shares(ShareWatch::new(watcher)),
            Source::Names => Self::Names(NameWatch::new(watcher)),
            Source::Comments => Self::Comments(CommentWatch::new(watcher)),
            Source::Calendar => Self::Calendar,
            Source::Files => Self::Files,
        }
    }

    /// The first poll also takes the source's baseline. One after a `deadline` adds the reads that cost too much to
    /// make every time.
    pub async fn poll(&mut self, watcher: &Watcher<'_>, deadline: Option<Timestamp>) -> PollResult {
        let at_deadline = deadline.is_some();
        match self {
            Self::Aliases => read_aliases(watcher).await,
            Self::OldShares => Ok(share_baseline::of_all_files(watcher).await?),
            Self::Settings(settings) => settings.poll(watcher).await,
            Self::Mailbox(Some(mailbox)) => mailbox.poll(deadline).await,
            Self::Mailbox(None) => Ok(()),
            Self::Shares(shares) => shares.poll(watcher, at_deadline).await,
            Self::Names(names) => names.poll(watcher, at_deadline).await,
            Self::Comments(comments) => comments.poll(watcher, at_deadline).await,
            Self::Calendar => calendar::poll(watcher).await,
            Self::Files => files::poll(watcher).await,
        }
    }
}

async fn read_aliases(watcher: &Watcher<'_>) -> PollResult {
    let aliases = watcher.google().aliases().await?;
    let mut recorder = watcher.recorder();
    recorder.baselines.aliases = Some(aliases);
    recorder.save_baselines()?;
    Ok(recorder.record(Record::Watching { channel: Channel::Aliases, cursor: None })?)
}
