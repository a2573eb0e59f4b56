//! The ways other than mail in which something of the account's can reach someone else.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Channel, Party, Pseudonym, Record};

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

impl Record {
    /// What it shows to have reached someone else, other than by mail.
    pub fn exposure(&self) -> Option<Exposure> {
        let (way, item, to, since) = match self {
            Self::Exposed(exposure) => return Some(exposure.clone()),
            Self::Shared { file, with, since } => (Way::Share, Some(file.clone()), with, *since),
            Self::Forwarding { to, since } => (Way::Forwarding, None, to, *since),
            _ => return None,
        };
        Some(Exposure { way, item, to: vec![to.clone()], since, is_uncertain: false })
    }
}

/// A new share and a new forwarding have records of their own.
impl From<Exposure> for Record {
    fn from(exposure: Exposure) -> Self {
        let since = exposure.since;
        match (exposure.way, &exposure.item, exposure.to.as_slice()) {
            _ if exposure.is_uncertain => Self::Exposed(exposure),
            (Way::Share, Some(file), [with]) => {
                Self::Shared { file: file.clone(), with: with.clone(), since }
            }
            (Way::Forwarding, _, [to]) => Self::Forwarding { to: to.clone(), since },
            _ => Self::Exposed(exposure),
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
