//! Recognises the notices that mail systems write.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{
    header::addresses,
    mime::{Part, decoded_words},
};

const GMAILS_DAEMON: &str = "mailer-daemon@googlemail.com";
/// In bytes. A longer part is not worth decoding for this.
const LONGEST_NOTICE: usize = 1 << 20;
const SENDING_LIMIT: &str = "You have reached a limit for sending mail";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Automatic {
    Bounce,
    Delay,
    /// A notice that the mail was delivered or opened.
    ReadReceipt,
    OutOfOffice,
    /// Gmail accepted the mail, and then says that it did not send it, as it does at the account's sending limit.
    NotSent,
}

/// Whether the headers are those of a bounce or a delay notice.
pub fn is_delivery_notice(headers: &[(String, String)]) -> bool {
    headers.iter().any(|(name, value)| {
        let value = decoded_words(value).to_lowercase();
        let has = |fragments: &[&str]| fragments.iter().any(|fragment| value.contains(fragment));
        match name.to_ascii_lowercase().as_str() {
            "from" => has(&["daemon", "postmaster", "mail delivery"]) || addresses(&value).is_empty(),
            "subject" => {
                has(&["undeliver", "delivery status", "delivery fail", "failure notice", "returned mail"])
            }
            "content-type" => has(&["multipart/report"]),
            "return-path" => !value.contains('@'),
            name => name == "x-failed-recipients",
        }
    })
}

/// `Auto-Submitted` alone marks nothing, since Charlie's own replies are reported to carry it.
pub fn classify(mail: &Part) -> Option<Automatic> {
    let header = |name| decoded_words(mail.header(name).unwrap_or_default()).to_lowercase();
    let (subject, parts) = (header("subject"), mail.walk());
    let part = |ending: &str| parts.iter().find(|part| part.media_type.ends_with(ending));
    let is_short = |part: &&&Part| part.source_bytes() < LONGEST_NOTICE;
    let status =
        part("delivery-status").filter(is_short).map(|part| part.text().to_lowercase()).unwrap_or_default();
    let actions: String = status.lines().filter_map(|line| line.strip_prefix("action:")).collect();
    let is_away =
        ["auto:", "automatic reply", "out of office"].iter().any(|label| subject.starts_with(label));
    // A bounce names the address that failed. Gmail's own notice names none, whatever the account's language.
    let is_not_sent = || {
        let text = part("text/plain").filter(is_short).map(|part| part.text()).unwrap_or_default();
        let names_nobody =
            status.is_empty() && header("x-failed-recipients").is_empty() && !text.contains('@');
        addresses(&header("from")) == [GMAILS_DAEMON]
            && (text.contains(SENDING_LIMIT) || names_nobody && !subject.contains("delivery status"))
    };
    match () {
        () if part("disposition-notification").is_some() => Some(Automatic::ReadReceipt),
        () if is_away => Some(Automatic::OutOfOffice),
        () if !is_delivery_notice(&mail.headers) => None,
        () if is_not_sent() => Some(Automatic::NotSent),
        () if actions.contains("fail") => Some(Automatic::Bounce),
        () if actions.contains("delay") || subject.contains("delay") => Some(Automatic::Delay),
        () if actions.contains("deliver") || actions.contains("relay") => Some(Automatic::ReadReceipt),
        () => Some(Automatic::Bounce),
    }
}

impl fmt::Display for Automatic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Bounce => "bounce",
            Self::Delay => "delay notice",
            Self::ReadReceipt => "read receipt",
            Self::OutOfOffice => "out-of-office reply",
            Self::NotSent => "notice from Gmail that it did not send the mail",
        })
    }
}
