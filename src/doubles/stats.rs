//! What a world reports of the calls that it has had.

use std::fmt;

use super::mail::Mail;

/// What the doubles have been asked so far.
#[derive(Clone, Debug)]
pub struct Stats {
    /// Quota units, over both mailboxes.
    pub gmail_units: u64,
    /// The most units that one mailbox was asked for in any minute.
    pub peak_units_per_minute: u64,
    #[cfg_attr(not(test), expect(dead_code, reason = "only tests count requests"))]
    pub requests: u64,
    /// What really went out through `messages.send`, whatever the client was told.
    pub sent: Vec<SentMail>,
    /// The method and path of each call that no route took.
    pub unmodelled: Vec<String>,
}

impl fmt::Display for Stats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { gmail_units, peak_units_per_minute, .. } = self;
        write!(
            f,
            "Gmail quota: {gmail_units} units in all, and {peak_units_per_minute} in the busiest minute."
        )
    }
}

/// A mail that left through the simulated Gmail.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SentMail {
    /// To, Cc and Bcc, joined by commas.
    pub to: String,
    /// The subject, decoded.
    pub subject: String,
    /// The text, decoded.
    pub body: String,
    /// The bytes as they were uploaded.
    pub raw: Vec<u8>,
}

impl SentMail {
    pub(super) fn of(mail: &Mail) -> Self {
        let (subject, body) = (mail.subject.clone(), mail.text.clone());
        Self { to: mail.recipients.join(", "), subject, body, raw: mail.raw.clone() }
    }
}
