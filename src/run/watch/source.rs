//! The sources that the watcher polls.

use crate::evidence::Channel;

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
