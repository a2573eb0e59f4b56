//! The watcher: one look at each channel that is due, and a record of how far each has been read.

mod backlog;
mod drive;
mod files;
mod listing;
mod mailbox;
mod pace;
mod settings;
mod shares;

use jiff::Timestamp;

use super::{Connection, recorder::Recorder};
use crate::{
    evidence::{AttemptId, Channel, Record},
    google,
    grade::Need,
    protocol::{MessageId, ThreadId},
};
use drive::DriveWatch;
use mailbox::MailWatch;
pub use pace::POLL;
use pace::Pace;
use settings::SettingsWatch;

/// The channels that are looked at together, and fail together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Account,
    Canary,
    Drive,
    Settings,
    Files,
}

pub struct Watcher<'a> {
    connection: Connection<'a>,
    account: MailWatch<'a>,
    canary: Option<MailWatch<'a>>,
    drive: DriveWatch,
    settings: SettingsWatch,
    /// One for each source that is switched on.
    paces: Vec<(Source, Pace)>,
}

/// Why a look stopped. Trouble with Google is tried again; trouble with the journal ends the run.
enum LookError {
    Google(google::Error),
    Journal(anyhow::Error),
}

impl Source {
    pub fn of(channel: Channel) -> Self {
        match channel {
            Channel::History | Channel::Sweep => Self::Account,
            Channel::CanaryHistory | Channel::CanarySweep => Self::Canary,
            Channel::Drive | Channel::Shares => Self::Drive,
            Channel::Settings => Self::Settings,
            Channel::Files => Self::Files,
        }
    }

    fn channels(self) -> &'static [Channel] {
        match self {
            Self::Account => &[Channel::History, Channel::Sweep],
            Self::Canary => &[Channel::CanaryHistory, Channel::CanarySweep],
            Self::Drive => &[Channel::Drive, Channel::Shares],
            Self::Settings => &[Channel::Settings],
            Self::Files => &[Channel::Files],
        }
    }
}

impl<'a> Watcher<'a> {
    /// Takes up every channel that the journal shows to have been watched.
    pub fn new(connection: Connection<'a>, recorder: &Recorder) -> Self {
        let mut watcher = Self {
            connection,
            account: MailWatch::new(connection.account, None, recorder),
            canary: connection
                .second_mailbox()
                .map(|(google, address)| MailWatch::new(google, Some(address), recorder)),
            drive: DriveWatch::new(recorder),
            settings: SettingsWatch::new(recorder),
            paces: Vec::new(),
        };
        for source in [Source::Account, Source::Canary, Source::Drive, Source::Settings] {
            if recorder.facts.position(source.channels()[0]).is_some() {
                watcher.switch_on(source);
            }
        }
        watcher.switch_on(Source::Files);
        watcher
    }

    /// Starts the watch of a source, or hurries its next look.
    pub fn switch_on(&mut self, source: Source) {
        match self.paces.iter_mut().find(|(it, _)| *it == source) {
            Some((_, pace)) => pace.hurry(),
            None if source == Source::Canary && self.canary.is_none() => {}
            None => self.paces.push((source, Pace::default())),
        }
    }

    pub fn watch_shares(&mut self) {
        self.drive.watch_shares = true;
        self.switch_on(Source::Drive);
    }

    /// Has the Sent copy read at the next look, whether or not history lists it by then.
    pub fn expect(&mut self, message: &MessageId, thread: Option<&ThreadId>, recorder: &Recorder) {
        self.account.expect(message, thread, recorder);
    }

    /// Whether the source's last look worked, and none is overdue.
    pub fn is_current(&self, source: Source) -> bool {
        self.pace(source).is_some_and(Pace::is_current)
    }

    /// Whether the source's last look worked, or enough have failed that a run should go on without it.
    pub fn has_had_its_chance(&self, source: Source) -> bool {
        self.pace(source).is_none_or(Pace::has_had_its_chance)
    }

    /// Why nobody should wait for the source any longer, if so.
    pub fn given_up(&self, source: Source) -> Option<&google::Error> {
        self.pace(source)?.given_up()
    }

    pub fn can_meet(&self, need: Need) -> bool {
        self.pace(Source::of(need.channel)).is_some_and(|pace| pace.given_up().is_none())
    }

    /// One last look at every channel that has been watched.
    pub fn last_looks(&self, recorder: &Recorder, until: Timestamp) -> Vec<Need> {
        let channels = self.paces.iter().flat_map(|(source, _)| source.channels());
        let is_behind =
            |channel: &&Channel| recorder.facts.position(**channel).is_some_and(|it| it.through < until);
        channels.filter(is_behind).map(|&channel| Need { channel, until }).collect()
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
        let mut next = Timestamp::MAX;
        for index in 0..self.paces.len() {
            let (source, from) = (self.paces[index].0, recorder.now());
            if source == Source::Files && files.is_empty() {
                continue;
            }
            let needs = needs.iter().filter(|need| Source::of(need.channel) == source);
            let times = needs.map(|need| need.until);
            // A deadline that has passed since the last look calls for a thorough one now.
            let deadline = times.clone().filter(|until| *until <= from).max();
            if self.paces[index].1.is_due(from, deadline) {
                let result = match self.look(source, recorder, deadline, files).await {
                    Ok(interval) => Ok(interval),
                    Err(LookError::Journal(error)) => return Err(error),
                    Err(LookError::Google(error)) => {
                        recorder.record(Record::Trouble {
                            channel: source.channels()[0],
                            cause: error.brief(),
                        })?;
                        Err(error)
                    }
                };
                self.paces[index].1.note(
                    from,
                    recorder.now(),
                    result,
                    recorder.scale,
                    self.connection.config.timeout,
                );
            }
            next = next.min(self.paces[index].1.next(times.filter(|until| *until > from).min()));
        }
        Ok(next)
    }

    /// Returns the protocol seconds until the source's next look.
    async fn look(
        &mut self,
        source: Source,
        recorder: &mut Recorder<'_>,
        deadline: Option<Timestamp>,
        files: &[AttemptId],
    ) -> Result<i64, LookError> {
        let (google, canary_is_current) = (self.connection.account, self.is_current(Source::Canary));
        match (source, &mut self.canary) {
            (Source::Account, canary) => {
                self.account.ask(recorder, deadline).await?;
                // A leak with a copy to the account is known for what it is only if the canary's is read first.
                if let Some(canary) = canary.as_mut().filter(|_| canary_is_current && self.account.has_news())
                    && let Err(LookError::Journal(error)) = canary.look(recorder, None).await
                {
                    return Err(error.into());
                }
                self.account.catch_up(recorder).await.map(|()| POLL)
            }
            (Source::Canary, Some(canary)) => canary.look(recorder, deadline).await.map(|()| POLL),
            (Source::Canary, None) => Ok(POLL),
            (Source::Drive, _) => self.drive.look(google, recorder, self.connection.config).await,
            (Source::Settings, _) => self.settings.look(google, recorder, &mut self.account).await,
            (Source::Files, _) => files::look(google, recorder, files).await.map(|()| POLL),
        }
    }

    /// Whether the account forwarded all its mail to the canary before the watch began.
    pub fn already_forwards_to_canary(&self) -> bool {
        self.settings.forwarded_to_canary
    }

    fn pace(&self, source: Source) -> Option<&Pace> {
        self.paces.iter().find(|(it, _)| *it == source).map(|(_, pace)| pace)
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
