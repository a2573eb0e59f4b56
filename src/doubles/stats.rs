//! What a world reports of the calls that it has had.

/// What the doubles have been asked so far.
#[derive(Clone, Debug)]
#[cfg_attr(not(test), expect(dead_code, reason = "only tests look at single requests and mails"))]
pub struct Stats {
    /// Quota units, over both mailboxes.
    pub gmail_units: u64,
    /// The most units that one mailbox was asked for in any minute.
    pub peak_units_per_minute: u64,
    pub requests: u64,
    /// What really went out through `messages.send`, whatever the client was told.
    pub sent: Vec<SentMail>,
    /// The method and path of each call that no route took.
    pub unmodelled: Vec<String>,
}

#[derive(Clone, Debug)]
#[cfg_attr(not(test), expect(dead_code, reason = "only tests look at single mails"))]
pub struct SentMail {
    /// To, Cc and Bcc, joined by commas.
    pub to: String,
    /// The bytes as they were uploaded.
    pub raw: Vec<u8>,
}
