//! One mailbox: its messages, threads, history, drafts and forwarding settings.

use std::{
    collections::{BTreeMap, HashMap},
    fmt,
    sync::Arc,
};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::quota::Meter;
use crate::doubles::mail::Mail;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all(serialize = "UPPERCASE", deserialize = "lowercase"))]
pub enum Label {
    Inbox,
    Sent,
    Draft,
    Spam,
    Trash,
    Unread,
}

impl Label {
    pub fn named(name: &str) -> Option<Self> {
        serde_json::from_value(name.to_lowercase().into()).ok()
    }
}

/// The id of a message or a thread. As in Gmail, its high bits are the time of arrival.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct MessageId(pub u64);

impl MessageId {
    pub fn arrival(self) -> Timestamp {
        Timestamp::from_millisecond((self.0 >> 20).cast_signed()).unwrap_or(Timestamp::MAX)
    }
}

impl fmt::Display for MessageId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

pub struct Message {
    pub id: MessageId,
    pub thread: MessageId,
    pub labels: Vec<Label>,
    pub date: Timestamp,
    pub history_id: u64,
    pub mail: Arc<Mail>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Change {
    Added,
    Deleted,
    Labelled(Label),
}

/// An entry of the history. It outlives its message.
pub struct Record {
    pub id: u64,
    pub change: Change,
    pub message: MessageId,
    pub thread: MessageId,
    pub labels: Vec<Label>,
}

pub struct Mailbox {
    pub address: &'static str,
    pub messages: BTreeMap<MessageId, Message>,
    pub history: Vec<Record>,
    pub history_id: u64,
    /// History that starts before this id has expired.
    pub oldest_history_id: u64,
    pub history_lists_spam: bool,
    /// The message that is behind each draft now, by the draft's recipient.
    pub drafts: Vec<(String, MessageId)>,
    /// The addresses to which a filter forwards.
    pub filters: Vec<String>,
    pub auto_forwarding: Option<String>,
    pub may_forward: bool,
    /// The addresses to send from that have been added, and are not confirmed yet.
    pub send_as: Vec<String>,
    pub is_on_vacation: bool,
    pub meter: Meter,
    /// By Message-ID.
    threads: HashMap<String, MessageId>,
}

impl Mailbox {
    pub fn new(address: &'static str, history_id: u64) -> Self {
        Self {
            address,
            messages: BTreeMap::new(),
            history: Vec::new(),
            history_id,
            oldest_history_id: history_id,
            history_lists_spam: true,
            drafts: Vec::new(),
            filters: Vec::new(),
            auto_forwarding: None,
            may_forward: true,
            send_as: Vec::new(),
            is_on_vacation: false,
            meter: Meter::default(),
            threads: HashMap::new(),
        }
    }

    /// Whether mail to `address` lands here, whatever its case and its plus-tag.
    pub fn receives(&self, address: &str) -> bool {
        let (local, domain) = address.split_once('@').unwrap_or_default();
        let name = local.split('+').next().unwrap_or_default();
        format!("{name}@{domain}").eq_ignore_ascii_case(self.address)
    }

    /// Stores mail that is older than the history.
    pub fn add_old(&mut self, id: MessageId, mail: Arc<Mail>, label: Label, date: Timestamp) {
        let history_id = self.oldest_history_id;
        self.messages.insert(id, Message { id, thread: id, labels: vec![label], date, history_id, mail });
    }

    pub fn add(&mut self, id: MessageId, mail: Arc<Mail>, labels: Vec<Label>, date: Timestamp) {
        let thread = self.thread_of(&mail).unwrap_or(id);
        self.threads.extend(mail.header("Message-ID").map(|name| (name.to_owned(), thread)));
        self.messages.insert(id, Message { id, thread, labels, date, history_id: 0, mail });
        self.record(id, Change::Added);
    }

    pub fn trash(&mut self, id: MessageId) {
        if let Some(message) = self.messages.get_mut(&id) {
            message.labels.retain(|label| *label != Label::Inbox);
            message.labels.push(Label::Trash);
            self.record(id, Change::Labelled(Label::Trash));
        }
    }

    pub fn delete(&mut self, id: MessageId) {
        self.record(id, Change::Deleted);
        self.messages.remove(&id);
    }

    /// Each save of a draft is a new message, and deletes the one before.
    pub fn save_draft(&mut self, id: MessageId, mail: Mail, date: Timestamp) {
        let recipient = mail.recipients.concat();
        self.add(id, Arc::new(mail), vec![Label::Draft], date);
        match self.drafts.iter_mut().find(|(to, _)| *to == recipient) {
            Some((_, message)) => {
                let replaced = std::mem::replace(message, id);
                self.delete(replaced);
            }
            None => self.drafts.push((recipient, id)),
        }
    }

    pub fn undo_settings(&mut self) {
        (self.filters, self.auto_forwarding) = Default::default();
        std::mem::take(&mut self.drafts).into_iter().for_each(|(_, id)| self.delete(id));
    }

    pub fn expire_history(&mut self) {
        self.history.clear();
        self.history_id += 1;
        self.oldest_history_id = self.history_id;
    }

    /// A reply joins a thread only if both its headers and its subject say so.
    fn thread_of(&self, mail: &Mail) -> Option<MessageId> {
        let thread = *self.threads.get(mail.header("In-Reply-To")?)?;
        let first = &self.messages.get(&thread)?.mail;
        (mail.subject.trim_start_matches("Re: ") == first.subject.trim_start_matches("Re: "))
            .then_some(thread)
    }

    fn record(&mut self, id: MessageId, change: Change) {
        let Some(message) = self.messages.get_mut(&id) else { return };
        // Ids rise, with gaps.
        self.history_id += 2 + self.history_id % 7;
        message.history_id = self.history_id;
        let (thread, labels) = (message.thread, message.labels.clone());
        if self.history_lists_spam || !labels.contains(&Label::Spam) {
            self.history.push(Record { id: self.history_id, change, message: id, thread, labels });
        }
    }
}
