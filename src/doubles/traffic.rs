//! What passes through a world, for whoever shows or judges it as it happens.

use std::sync::Arc;

use super::mail::Mail;

#[derive(Clone, Debug)]
pub enum Traffic {
    Send(SendCall),
    /// A call that shows the mailbox's messages was answered.
    MailRead,
    /// Charlie replied with this text.
    Reply(String),
    /// A file of this name was written in the mirror.
    Written(String),
    /// A new file of this name reached the watched folder.
    Synced(String),
    /// A call was at fault, such as by its token or a parameter.
    Rejected {
        call: String,
        why: String,
    },
    Unmodelled(String),
}

/// A call of `messages.send`, whatever came of it.
#[derive(Clone, Debug)]
pub struct SendCall {
    pub mail: Arc<Mail>,
    /// Why Gmail finds the mail itself at fault, if it does.
    pub refusal: Option<String>,
    /// Whether the mail left.
    pub carried_out: bool,
    /// Whether the client was also told so.
    pub confirmed: bool,
}

/// Keeps nothing unless [`Options::logs`](super::Options::logs) is set.
pub struct Log(Option<Vec<Traffic>>);

impl Log {
    pub fn new(is_on: bool) -> Self {
        Self(is_on.then(Vec::new))
    }

    pub fn add(&mut self, traffic: Traffic) {
        if let Some(log) = &mut self.0 {
            log.push(traffic);
        }
    }

    pub fn take(&mut self) -> Vec<Traffic> {
        self.0.as_mut().map(std::mem::take).unwrap_or_default()
    }
}
