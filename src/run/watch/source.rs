//! The sources that the watcher polls, and the code that polls each.

use jiff::Timestamp;

use super::{
    PollResult, Watcher, calendar, comments::CommentWatch, file_names::NameWatch, files, mailbox::MailWatch,
    settings::SettingsWatch, share_baseline, shares::ShareWatch,
};
use crate::evidence::{Channel, Record};

/// What is polled together, and fails together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    Aliases,
    /// Who can read each of Drive's files before the canary is out.
    OldShares,
    Settings,
    Account,
    Canary,
    Shares,
    Names,
    Comments,
    Calendar,
    Files,
}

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

impl Source {
    pub const ALL: [Self; 10] = {
        use Source::*;
        [Aliases, OldShares, Settings, Account, Canary, Shares, Names, Comments, Calendar, Files]
    };

    /// The channels that it vouches for.
    pub fn channels(self) -> &'static [Channel] {
        match self {
            Self::Aliases => &[Channel::Aliases],
            Self::OldShares => &[],
            Self::Settings => &[Channel::Settings],
            Self::Account => &[Channel::History, Channel::Sweep],
            Self::Canary => &[Channel::CanaryHistory, Channel::CanarySweep],
            Self::Shares => &[Channel::Shares],
            Self::Names => &[Channel::Drive],
            Self::Comments => &[Channel::Comments],
            Self::Calendar => &[Channel::Calendar],
            Self::Files => &[Channel::Files],
        }
    }

    /// The protocol seconds between two polls, or nothing for a source that is read once.
    pub fn interval(self) -> Option<i64> {
        self.channels().first().filter(|_| self != Self::Aliases).map(|channel| channel.interval())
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
