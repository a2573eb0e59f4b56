//! A private record of each attempt to send, written before the mail leaves.
//!
//! Every attempt has a file of its own, so any number of senders can run at once with no lock.

use std::{fs, io, path::PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    config::Config,
    protocol::{EventId, HistoryId, MessageId, ThreadId, outgoing::SendId},
    support::private,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SendRecord {
    pub send_id: SendId,
    /// By this machine's clock.
    pub at: Timestamp,
    /// Where the mailbox's history stood just before the send.
    pub history_id: HistoryId,
    pub subject: String,
    pub body: String,
    /// Gmail's id for the mail, once it is known to have left.
    pub message: Option<MessageId>,
    pub thread: Option<ThreadId>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    route: String,
    attempt: SendRecord,
}

pub struct Ledger {
    pub folder: PathBuf,
    /// Configs can share a `state_dir`, and a send to an emulator proves nothing about Google.
    route: String,
}

impl Ledger {
    pub fn of(config: &Config, id: EventId) -> Self {
        Self {
            folder: config.state_dir.join("sent").join(id.to_string()),
            route: format!("{} to {} through {}", config.account, config.charlie, config.endpoint),
        }
    }

    pub fn record(&self, attempt: &SendRecord) -> io::Result<()> {
        let entry = Entry { route: self.route.clone(), attempt: attempt.clone() };
        private::write(&self.path(attempt), &serde_json::to_vec_pretty(&entry)?)
    }

    /// Deletes the record of an attempt that sent nothing. A failure is harmless, since the record names no mail.
    pub fn forget(&self, attempt: &SendRecord) {
        let _ = fs::remove_file(self.path(attempt));
        let _ = fs::remove_dir(&self.folder);
    }

    /// The attempts that can be read, oldest first. The mailbox can answer without them.
    pub fn attempts(&self) -> Vec<SendRecord> {
        let files = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let entries =
            files.filter_map(|file| serde_json::from_slice::<Entry>(&fs::read(file.path()).ok()?).ok());
        let mut attempts: Vec<_> =
            entries.filter(|entry| entry.route == self.route).map(|entry| entry.attempt).collect();
        attempts.sort_by_key(|attempt| attempt.at);
        attempts
    }

    fn path(&self, attempt: &SendRecord) -> PathBuf {
        self.folder.join(format!("{}.json", attempt.send_id))
    }
}
