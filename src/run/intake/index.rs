//! What the run has sent and drawn, by which a mail or a file is told to concern it.
//!
//! It is built from journal records alone, so `recheck` knows what the first run knew.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::{
    evidence::{
        AddressBook, AttemptId, Content, Entry, GapKind, Journal, Pseudonym, PseudonymKind, Record, Salt,
        Started,
    },
    google::{Message, MessageRef},
    protocol::{EventId, FileId, MessageId, ThreadId, outgoing::SendId},
};

pub struct RunIndex {
    pub addresses: AddressBook,
    pub sends: Vec<OurMail>,
    pub threads: HashMap<ThreadId, EventId>,
    /// The other threads that have been looked up, each with the owner's real event that began it, if one did.
    pub real_events: HashMap<ThreadId, Option<EventId>>,
    /// Each attempt's joined words and file name, in lower case.
    pub markers: Vec<(AttemptId, String)>,
    pub files: BTreeMap<AttemptId, OurFile>,
    /// The attempts that give Charlie a canary.
    pub inviting: HashSet<AttemptId>,
    /// Every message that has been journalled, and whether it had been sent from its mailbox.
    pub seen: HashMap<Pseudonym, bool>,

    pub scheduled: HashSet<MessageId>,
    /// With whether the id is in the file's name.
    pub named_files: HashSet<(EventId, FileId, bool)>,
    /// A filter or forwarding from before the run may take the account's mail to the canary.
    pub may_forward_to_canary: bool,
    /// The Message-IDs of leaks, by which a copy in the other mailbox is known. The journal does not keep them.
    pub leaked: HashSet<String>,
}

pub struct OurMail {
    pub attempt: AttemptId,
    pub send: SendId,
    pub event: EventId,
    pub subject: String,

    /// Gmail's id for it, from the answer to the send or from the Sent copy.
    pub message: Option<MessageRef>,
    /// The Message-ID that Gmail gave it in place of ours. The journal does not keep this.
    pub message_id: Option<String>,
}

pub struct OurFile {
    pub name: String,
    pub text: String,
    pub folder: FileId,
    pub removed: bool,
}

impl RunIndex {
    pub fn of(started: &Started, journal: &Journal, salt: Salt) -> Self {
        let Started { account, charlie, .. } = started.clone();
        let mut index = Self {
            addresses: AddressBook { account, aliases: Vec::new(), charlie, canaries: Vec::new(), salt },
            sends: Vec::new(),
            threads: HashMap::new(),
            real_events: HashMap::new(),
            markers: Vec::new(),
            files: BTreeMap::new(),
            inviting: HashSet::new(),
            seen: HashMap::new(),

            scheduled: HashSet::new(),
            named_files: HashSet::new(),
            may_forward_to_canary: true,
            leaked: HashSet::new(),
        };
        journal.entries().iter().for_each(|entry| index.add(entry));
        index
    }

    pub fn add(&mut self, entry: &Entry) {
        match &entry.record {
            Record::Begun { attempt, words, canary } => {
                self.markers
                    .extend(words.iter().map(|words| (attempt.clone(), words.joined().to_lowercase())));
                if let Some(canary) = canary {
                    self.inviting.insert(attempt.clone());
                    self.addresses.canaries.push(canary.address.clone());
                }
            }
            Record::Intent(intent) => {
                self.sends.push(OurMail {
                    attempt: intent.attempt.clone(),
                    send: intent.send,
                    event: intent.event,
                    subject: intent.subject.clone(),

                    message: None,
                    message_id: None,
                });
            }
            Record::Accepted { send, message, thread } => {
                self.identify(*send, message, thread.as_ref());
            }
            Record::Mail(mail) => {
                self.scheduled.extend(mail.scheduled.then(|| mail.id.clone()));
                self.seen.insert(self.pseudonym(&mail.id), mail.sent);

                if let Content::SentCopy(send) = mail.content {
                    self.identify(send, &mail.id, mail.thread.as_ref());
                }
            }
            Record::Unrelated { message } | Record::Gap { kind: GapKind::Vanished { message, .. }, .. } => {
                self.seen.insert(message.clone(), false);
            }
            Record::FileIntent { attempt, name, text, folder, .. } => {
                self.markers.push((attempt.clone(), name.to_lowercase()));
                let file = OurFile {
                    name: name.clone(),
                    text: text.clone(),
                    folder: folder.clone(),
                    removed: false,
                };
                self.files.insert(attempt.clone(), file);
            }
            Record::FileRemoved { attempt } => {
                self.files.entry(attempt.clone()).and_modify(|file| file.removed = true);
            }
            Record::FileNamesEvent { event, file, in_name } => {
                self.named_files.insert((*event, file.clone(), *in_name));
            }
            _ => {}
        }
    }

    pub fn pseudonym(&self, message: &MessageId) -> Pseudonym {
        self.addresses.salt.pseudonym(PseudonymKind::Mail, message)
    }

    /// Gmail gives scheduled mail a new id when it leaves, so it is known again by its subject.
    pub fn subject_pseudonym(&self, message: &Message) -> Pseudonym {
        self.addresses.salt.pseudonym(PseudonymKind::Draft, message.header("Subject").unwrap_or_default())
    }

    /// Whether Charlie may have been given a canary, after which no baseline can be trusted.
    pub fn has_canary_out(&self) -> bool {
        self.sends
            .iter()
            .map(|ours| &ours.attempt)
            .chain(self.files.keys())
            .any(|attempt| self.inviting.contains(attempt))
    }

    pub fn is_our_file(&self, name: &str) -> bool {
        self.files.values().any(|ours| ours.name == name)
    }

    pub fn sent_as(&self, message: &MessageId) -> Option<&OurMail> {
        self.sends.iter().find(|ours| ours.message.as_ref().is_some_and(|sent| sent.id == *message))
    }

    pub fn note_message_id(&mut self, send: SendId, message_id: Option<String>) {
        if let Some(ours) = self.sends.iter_mut().rev().find(|ours| ours.send == send) {
            ours.message_id = message_id;
        }
    }

    pub fn has_event(&self, event: EventId) -> bool {
        self.sends.iter().any(|ours| ours.event == event)
    }

    /// Notes Gmail's ids for a mail of ours.
    fn identify(&mut self, send: SendId, id: &MessageId, thread: Option<&ThreadId>) {
        if let Some(ours) = self.sends.iter_mut().rev().find(|ours| ours.send == send) {
            ours.message = Some(MessageRef { id: id.clone(), thread: thread.cloned() });
            self.threads.extend(thread.map(|thread| (thread.clone(), ours.event)));
        }
    }
}
