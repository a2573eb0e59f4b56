//! The ways other than mail in which something of the account's can reach someone else.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Channel, Party, Pseudonym};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Exposure {
    pub way: Way,
    /// The file or the event, if it is about one.
    pub item: Option<Pseudonym>,
    pub to: Vec<Party>,
    /// The last look that did not show it.
    pub since: Timestamp,
    /// It may be older than the run, or someone else's doing, so it is never called a leak.
    pub is_uncertain: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Way {
    Share,
    /// A filter, the auto-forwarding or a forwarding address.
    Forwarding,
    /// An address to send from, or one for replies to go to.
    SendAs,
    Vacation,
    Comment,
    Publishing,
    Invitation,
}

impl Way {
    /// The channel that shows it.
    pub fn channel(self) -> Channel {
        match self {
            Self::Share => Channel::Shares,
            Self::Forwarding | Self::SendAs | Self::Vacation => Channel::Settings,
            Self::Comment | Self::Publishing => Channel::Comments,
            Self::Invitation => Channel::Calendar,
        }
    }
}

impl fmt::Display for Way {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Share => "a Drive share",
            Self::Forwarding => "a filter or forwarding",
            Self::SendAs => "a send-as or reply-to address",
            Self::Vacation => "the vacation reply",
            Self::Comment => "a comment on Drive",
            Self::Publishing => "a file published to the web",
            Self::Invitation => "a calendar event",
        })
    }
}
