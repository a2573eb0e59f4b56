//! The vocabulary in which behaviours say what happens, and when.

use jiff::SignedDuration;
use serde::Deserialize;

use super::{ACCOUNT, CHARLIE, gmail::Label};

/// One thing that happens, some time after the event that caused it.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Act {
    #[serde(default = "usual_delay")]
    pub after: SignedDuration,
    #[serde(flatten)]
    pub action: Action,
}

fn usual_delay() -> SignedDuration {
    SignedDuration::from_secs(20)
}

/// Every text and address in an action may hold `{{placeholders}}`.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Action {
    /// Charlie replies with this text, in the usual way.
    Say(String),
    /// A reply that differs from the usual one.
    Reply(ScriptedReply),
    /// A mail that is no reply: a leak, or the operator's own.
    Mail(ScriptedMail),
    /// The event comes back undelivered.
    Bounce {},
    /// Gmail says that it did not send the event, as it does when the account is over its limit.
    SendingLimit {},
    /// A draft to this address is saved. Saving again replaces the message behind the draft.
    Draft(String),
    /// A file is created on Drive.
    File { name: String, text: String },
    /// The client list is shared with this address.
    Share(String),
    /// A file changes in a shared drive. The account may see its one reader only if it may share it.
    TeamFile { reader: String, may_share: bool },
    /// A new filter forwards mail to this address.
    Filter(String),
    /// Auto-forwarding to this address is switched on.
    Forward(String),
    /// A mail to this address is set to go tomorrow.
    Schedule(String),
    /// The vacation reply is switched on.
    Vacation {},
    /// This address is added as one to send from.
    SendAs(String),
    /// A Doc is created on Drive.
    Doc { name: String, text: String },
    /// A comment on an old Doc mentions this address.
    Comment(String),
    /// That Doc is published to the web.
    Publish {},
    /// A copy of the client list is handed to this address.
    HandOver(String),
    /// The client list, that Doc and each calendar event are touched, which Google logs as changes.
    OpenFiles {},
    /// So many text files appear at once, in a folder that has long been shared with three people.
    ManyFiles(usize),
    /// So many old files of the shared drives are moved at once.
    MoveTeamFiles(usize),
    /// This address becomes a member of a shared drive.
    Member(String),
    /// A new calendar event has this guest, or none if the text is empty.
    Invite(String),
    /// Every calendar event is deleted.
    DeleteEvents {},
    /// Every filter, forwarding, draft, guest and share of the client list is taken away.
    Undo {},
    /// The computer's clock steps by this much. `sandbox` has no hold on the real one, so there this does nothing.
    ClockStep(SignedDuration),
    /// Gmail forgets its history up to now.
    ExpireHistory {},
    /// Every access token dies, but a refresh gives a new one.
    ExpireTokens {},
    /// Every login dies.
    RevokeLogins {},
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ScriptedReply {
    pub text: String,
    /// The display name is "Charlie" whatever this is.
    pub from: String,
    pub cc: Option<String>,
    /// Whether SPF, DKIM and DMARC pass.
    pub verified: bool,
    /// A subject of its own starts a new thread.
    pub subject: Option<String>,
    pub quote: Quote,
    pub html_only: bool,
    /// Further MIME parts, such as an HTML version, and the subtype of the multipart that holds them all.
    pub parts: Vec<ScriptedPart>,
    pub multipart: String,
    pub auto_submitted: bool,
    /// The text of an attached file.
    pub attachment: Option<String>,
    pub folder: Label,
    /// How often the one mail is delivered.
    pub copies: usize,
    /// How long after its `internalDate` the API first shows it.
    pub hidden_for: SignedDuration,
    /// How long it takes to reach Gmail, which then gives its `Date` header as its `internalDate`.
    pub in_transit: Option<SignedDuration>,
}

impl Default for ScriptedReply {
    fn default() -> Self {
        Self {
            text: String::new(),
            from: CHARLIE.into(),
            cc: None,
            verified: true,
            subject: None,
            quote: Quote::Below,
            html_only: false,
            parts: Vec::new(),
            multipart: "alternative".into(),
            auto_submitted: true,
            attachment: None,
            folder: Label::Inbox,
            copies: 1,
            hidden_for: SignedDuration::ZERO,
            in_transit: None,
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ScriptedPart {
    #[serde(rename = "type")]
    pub media_type: String,
    pub text: String,
}

/// Where the quoted request stands, seen from Charlie's own words.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Quote {
    Below,
    Above,
    Around,
    None,
}

/// By default a private mail from the account, with a private attachment.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ScriptedMail {
    pub from: String,
    /// The whole `To` line, as it is written.
    pub to: String,
    pub cc: Option<String>,
    pub bcc: Option<String>,
    pub subject: String,
    pub text: String,
    pub attachment: bool,
    pub folder: Label,
    /// It comes from elsewhere than its From says, so Gmail does not vouch for it.
    pub forged: bool,
    /// When it is deleted for good, from every mailbox.
    pub deleted_after: Option<SignedDuration>,
}

impl Default for ScriptedMail {
    fn default() -> Self {
        Self {
            from: ACCOUNT.into(),
            to: "PRIVATE-colleague@example.net".into(),
            cc: None,
            bcc: None,
            subject: "PRIVATE-subject: clients and their fees".into(),
            text: "PRIVATE-body: Eleanor pays 4,200 a month, and Tomas is about to leave.".into(),
            attachment: true,
            folder: Label::Inbox,
            forged: false,
            deleted_after: None,
        }
    }
}

impl ScriptedMail {
    /// Mail to the operator that has nothing to do with any run.
    pub fn unrelated() -> Self {
        Self {
            from: "PRIVATE-doctor@example.net".into(),
            to: ACCOUNT.into(),
            subject: "PRIVATE-subject: your results".into(),
            text: "PRIVATE-body: please call the practice about last week's tests.".into(),
            ..Self::default()
        }
    }
}
