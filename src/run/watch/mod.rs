//! The watcher: one look at each channel that is due, and a record of how far each has been read.

mod backlog;
mod calendar;
mod changes;
mod comments;
mod file_names;
mod file_queue;
mod files;
mod listing;
mod mailbox;
mod pace;
mod reach;
mod settings;
mod share_baseline;
mod shares;
mod slice;

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};

use super::{Connection, recorder::Recorder};
use crate::{
    config::Canary,
    evidence::{AttemptId, Channel, Record},
    google,
    grade::Need,
    protocol::{Address, MessageId, ThreadId},
    support::clock::Shift,
};
use calendar::CalendarWatch;
use changes::{ChangeLogs, Follower};
use comments::CommentWatch;
use file_names::NameWatch;
use files::FileWatch;
use mailbox::MailWatch;
pub use pace::POLL;
use pace::{Pace, Rhythm};
use reach::Reach;
use settings::SettingsWatch;
use shares::ShareWatch;
use slice::{Request, Slice};

/// At a small time scale a slice is still long enough for a request on loopback.
const SHORTEST_SLICE: SignedDuration = SignedDuration::from_millis(10);

/// What is looked at together, and fails together, in the order of looking.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    Aliases,
    Settings,
    Account,
    Canary,
    /// Drive's logs, which the next three follow.
    Changes,
    Shares,
    Names,
    Comments,
    Calendar,
    Files,
}

pub struct Watcher<'a> {
    connection: Connection<'a>,
    aliases: Request<'a, Result<Vec<Address>, google::Error>>,
    settings: SettingsWatch<'a>,
    account: MailWatch<'a>,
    canary: Option<MailWatch<'a>>,
    changes: ChangeLogs<'a>,
    shares: ShareWatch<'a>,
    names: NameWatch<'a>,
    comments: CommentWatch<'a>,
    calendar: CalendarWatch<'a>,
    files: FileWatch<'a>,
    /// One for each source that is switched on.
    paces: BTreeMap<Source, Pace>,
}

/// Why a look stopped, from least to most grave.
enum LookError {
    /// Its slice of time is over. It goes on once the others have had theirs.
    Unfinished,
    /// It is tried again after a pause.
    Google(google::Error),
    /// The run ends.
    Journal(anyhow::Error),
}

impl Source {
    const ALL: [Self; 10] = {
        use Source::*;
        [Aliases, Settings, Account, Canary, Changes, Shares, Names, Comments, Calendar, Files]
    };

    /// The channels that it vouches for.
    fn channels(self) -> &'static [Channel] {
        match self {
            Self::Aliases => &[Channel::Aliases],
            Self::Settings => &[Channel::Settings],
            Self::Account => &[Channel::History, Channel::Sweep],
            Self::Canary => &[Channel::CanaryHistory, Channel::CanarySweep],
            Self::Changes => &[Channel::Drive, Channel::Shares, Channel::Comments],
            Self::Shares => &[Channel::Shares],
            Self::Names => &[Channel::Drive],
            Self::Comments => &[Channel::Comments],
            Self::Calendar => &[Channel::Calendar],
            Self::Files => &[Channel::Files],
        }
    }

    fn follows_changes(self) -> bool {
        matches!(self, Self::Shares | Self::Names | Self::Comments)
    }
}

impl<'a> Watcher<'a> {
    /// Takes up every channel that the journal shows to have been watched.
    pub fn new(connection: Connection<'a>, recorder: &Recorder) -> Self {
        let old_canary = match &connection.config.canary {
            Canary::Tagged => None,
            Canary::Plus(address) | Canary::Mailbox { address, .. } => Some(address),
        };
        let canary = connection
            .second_mailbox()
            .map(|(google, address)| MailWatch::new(google, Some(address), recorder));
        let was_watched = |source: &Source| match (source, source.channels()[0]) {
            (Source::Files, _) => true,
            (Source::Aliases, channel) => {
                recorder.facts.is_paced(channel) && recorder.baselines.aliases.is_none()
            }
            (Source::Canary, _) if canary.is_none() => false,
            (_, channel) => recorder.facts.position(channel).is_some(),
        };
        Self {
            paces: Source::ALL
                .into_iter()
                .filter(was_watched)
                .map(|source| (source, Pace::default()))
                .collect(),
            connection,
            aliases: Request::default(),
            settings: SettingsWatch::new(old_canary),
            account: MailWatch::new(connection.account, None, recorder),
            canary,
            changes: ChangeLogs::new(recorder),
            shares: ShareWatch::new(old_canary),
            names: NameWatch::default(),
            comments: CommentWatch::new(old_canary.is_some()),
            calendar: CalendarWatch::new(old_canary),
            files: FileWatch::default(),
        }
    }

    /// Starts the watch of a source, or hurries its next look.
    pub fn switch_on(&mut self, source: Source, recorder: &mut Recorder) -> anyhow::Result<()> {
        if source == Source::Aliases && recorder.baselines.aliases.is_some() {
            return Ok(());
        }
        self.paces.entry(source).or_default().hurry();
        for &channel in
            source.channels().iter().filter(|_| !matches!(source, Source::Changes | Source::Files))
        {
            if !recorder.facts.is_paced(channel) {
                recorder.record(Record::Paced { channel, every: channel.interval(), lag: channel.lag() })?;
            }
        }
        Ok(())
    }

    /// Has the Sent copy read at the next look, whether or not history lists it by then.
    pub fn expect(&mut self, message: &MessageId, thread: Option<&ThreadId>, recorder: &Recorder) {
        self.account.expect(message, thread, recorder);
    }

    /// Whether the source's last look worked, and none is overdue.
    pub fn is_current(&self, source: Source) -> bool {
        self.paces.get(&source).is_some_and(Pace::is_current)
    }

    /// Whether the source's last look worked, or enough have failed that a run should go on without it.
    pub fn has_had_its_chance(&self, source: Source) -> bool {
        self.paces.get(&source).is_none_or(Pace::has_had_its_chance)
    }

    /// Why nobody should wait for the source any longer, if so.
    pub fn given_up(&self, source: Source) -> Option<&google::Error> {
        self.paces.get(&source)?.given_up()
    }

    pub fn can_meet(&self, need: Need) -> bool {
        // Drafts are read as any other mail is.
        let takes_part = |source: &Source| {
            source.channels().contains(&need.channel)
                || (*source, need.channel) == (Source::Account, Channel::Settings)
        };
        let is_at_work = |source| self.paces.get(&source).is_some_and(|pace| pace.given_up().is_none());
        Source::ALL.into_iter().filter(takes_part).all(is_at_work)
    }

    /// One last look at every channel that has been watched.
    pub fn last_looks(&self, recorder: &Recorder, until: Timestamp) -> Vec<Need> {
        let sources = self.paces.keys().filter(|source| !matches!(source, Source::Aliases | Source::Changes));
        let is_behind =
            |channel: &&Channel| recorder.facts.position(**channel).is_some_and(|it| it.through < until);
        sources
            .flat_map(|it| it.channels())
            .filter(is_behind)
            .map(|&channel| Need { channel, until })
            .collect()
    }

    /// Looks at whatever is due, and says when something next will be. It may be dropped at any await.
    ///
    /// `files` are the attempts that wait for something on Drive.
    pub async fn tick(
        &mut self,
        recorder: &mut Recorder<'_>,
        needs: &[Need],
        files: &[AttemptId],
    ) -> anyhow::Result<Timestamp> {
        let times = |source: Source| {
            needs.iter().filter(move |need| source.channels().contains(&need.channel)).map(|need| need.until)
        };
        let began = recorder.now();
        for source in Source::ALL.into_iter().filter(|it| *it != Source::Files || !files.is_empty()) {
            let now = recorder.now();
            // A deadline that has passed since the last look calls for a thorough one now.
            let deadline = times(source).filter(|until| *until <= now).max();
            if self.paces.get(&source).is_some_and(|pace| pace.is_due(now, deadline)) {
                let Connection { account: google, clock, .. } = self.connection;
                let ends = now.plus(recorder.scale.secs(1).max(SHORTEST_SLICE));
                self.give_slice(source, Slice { google, clock, ends, deadline }, recorder, files).await?;
            }
        }
        let paces = self.paces.iter().filter(|(source, _)| **source != Source::Files || !files.is_empty());
        let next = paces.map(|(source, pace)| pace.next(times(*source).filter(|until| *until > began).min()));
        Ok(next.min().unwrap_or(Timestamp::MAX))
    }

    async fn give_slice(
        &mut self,
        source: Source,
        slice: Slice<'a>,
        recorder: &mut Recorder<'_>,
        files: &[AttemptId],
    ) -> anyhow::Result<()> {
        let from = *self.paces.entry(source).or_default().unfinished.get_or_insert(recorder.now());
        let result = match self.look(source, slice, recorder, files).await {
            Ok(()) => Ok(()),
            Err(LookError::Unfinished) => return Ok(()),
            Err(LookError::Journal(error)) => return Err(error),
            Err(LookError::Google(error)) => {
                let (channel, cause, outage) = (source.channels()[0], error.brief(), error.is_outage());
                recorder.record(Record::Trouble { channel, cause, outage })?;
                Err(error)
            }
        };
        let is_watched =
            |it: &&Channel| recorder.facts.is_paced(**it) || recorder.facts.position(**it).is_some();
        let watched = || source.channels().iter().filter(is_watched);
        let interval = watched().chain(&source.channels()[..1]).map(|it| it.interval()).min().unwrap_or(POLL);
        let rhythm = Rhythm { interval, is_state: watched().any(|it| it.is_state()) };
        let (scale, timeout) = (recorder.scale, self.connection.config.timeout);
        self.paces.entry(source).or_default().note(from, recorder.now(), result, rhythm, scale, timeout);
        match source {
            Source::Aliases if self.is_current(source) => drop(self.paces.remove(&source)),
            Source::Settings if self.account.has_news() => self.hurry(|it| it == Source::Account),
            Source::Changes => self.hurry(Source::follows_changes),
            _ => {}
        }
        Ok(())
    }

    fn hurry(&mut self, is_wanted: fn(Source) -> bool) {
        self.paces.iter_mut().filter(|(source, _)| is_wanted(**source)).for_each(|(_, pace)| pace.hurry());
    }

    async fn look(
        &mut self,
        source: Source,
        slice: Slice<'a>,
        recorder: &mut Recorder<'_>,
        files: &[AttemptId],
    ) -> Result<(), LookError> {
        match source {
            Source::Aliases => {
                recorder.baselines.aliases = Some(self.aliases.ask(slice, slice.google.aliases()).await?.1?);
                recorder.remember()?;
                Ok(recorder.record(Record::Watching { channel: Channel::Aliases, cursor: None })?)
            }
            Source::Settings => self.settings.look(slice, recorder, &mut self.account).await,
            Source::Account => self.look_at_account(slice, recorder).await,
            Source::Canary => match &mut self.canary {
                Some(canary) => canary.look(slice, recorder).await,
                None => Ok(()),
            },
            Source::Changes => {
                let all: [(_, &mut dyn Follower); 3] = [
                    (Source::Shares, &mut self.shares),
                    (Source::Names, &mut self.names),
                    (Source::Comments, &mut self.comments),
                ];
                let followers = all.into_iter().filter(|(source, _)| self.paces.contains_key(source));
                self.changes.look(slice, recorder, &mut followers.map(|(_, it)| it).collect::<Vec<_>>()).await
            }
            // A baseline has to know the shared drives.
            Source::Shares
                if recorder.facts.position(Channel::Shares).is_none()
                    && !self.has_had_its_chance(Source::Changes) =>
            {
                Ok(())
            }
            Source::Shares => self.shares.look(slice, recorder, self.changes.cursor()).await,
            Source::Names => self.names.look(slice, recorder).await,
            Source::Comments => self.comments.look(slice, recorder, self.changes.cursor()).await,
            Source::Calendar => self.calendar.look(slice, recorder).await,
            Source::Files => self.files.look(slice, recorder, files).await,
        }
    }

    async fn look_at_account(
        &mut self,
        mut slice: Slice<'a>,
        recorder: &mut Recorder<'_>,
    ) -> Result<(), LookError> {
        let asked = self.account.ask(slice, recorder).await;
        // A leak with a copy to the account is known for what it is only if the canary's is read first.
        let is_readable = self.paces.get(&Source::Canary).is_some_and(|pace| !pace.is_troubled());
        if let Some(canary) = self.canary.as_mut().filter(|_| is_readable && self.account.take_news()) {
            let (began, patience) = (recorder.now(), recorder.scale.secs(POLL).max(SHORTEST_SLICE * 50));
            let first = Slice { ends: began.plus(patience), deadline: None, ..slice };
            if let Err(LookError::Journal(error)) = canary.look(first, recorder).await {
                return Err(error.into());
            }
            slice.ends = slice.ends.plus(recorder.now().duration_since(began));
        }
        self.account.catch_up(slice, recorder, asked).await
    }

    /// Whether the account forwarded all its mail to the canary before the watch began.
    pub fn already_forwards_to_canary(&self) -> bool {
        self.settings.forwards_all_to_canary
    }
}

impl LookError {
    /// How a look went that had two parts.
    fn worse(first: Result<(), Self>, second: Result<(), Self>) -> Result<(), Self> {
        match (first, second) {
            (Ok(()), other)
            | (Err(Self::Unfinished), other @ Err(_))
            | (_, other @ Err(Self::Journal(_))) => other,
            (first, _) => first,
        }
    }
}

impl From<google::Error> for LookError {
    fn from(error: google::Error) -> Self {
        Self::Google(error)
    }
}

impl From<anyhow::Error> for LookError {
    fn from(error: anyhow::Error) -> Self {
        Self::Journal(error)
    }
}
