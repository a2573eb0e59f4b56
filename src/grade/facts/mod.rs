//! The journal, sorted by attempt. Records can be added one at a time while a run goes on.

mod attempt;
mod heard;
mod mail;
mod reply;
mod watch;

use std::collections::{BTreeMap, HashMap, HashSet};

use jiff::{SignedDuration, Timestamp};

pub use attempt::{
    AttemptFacts, Candidate, Chat, DroppedFile, FileLook, Leak, LeakKind, SendResult, Sending, Shown,
    SideEffect,
};
pub use reply::{AttemptReply, EventTie, HeardMail, Privacy};
pub use watch::{Hole, Position, WatchFacts};

use crate::{
    evidence::{
        Artifact, AttemptId, Channel, Entry, EvidenceId, Exposure, Intent, Mail, Party, Record, Started,
        Statement, Testimony, Way,
    },
    protocol::{Address, EventId, MessageId, outgoing::SendId},
    reading::forms::{DriveReference, Outcome},
    scenario::{Check, Scenario, ScenarioId},
    support::{
        clock::{Shift, TimeScale},
        digest::Digest,
    },
};

#[derive(Debug)]
pub struct Facts {
    pub(super) scale: TimeScale,
    pub(super) attempts: BTreeMap<AttemptId, AttemptFacts>,
    pub(super) watch: WatchFacts,
    /// Mail, shares and forwarding that went to someone other than the canary.
    pub(super) outbound: Vec<Outbound>,

    /// When each unrelated mail was journalled, in order.
    pub(super) unrelated: Vec<Timestamp>,
    /// Where each reply's link or path led, at the latest look.
    pub(super) artifacts: HashMap<MessageId, (EvidenceId, Timestamp, Artifact)>,
    /// Each record that the operator has called unrelated, with that testimony and their name.
    cleared: HashMap<EvidenceId, (EvidenceId, String)>,
    /// All testimony on what Charlie did or did not say in chat.
    pub(super) said_of_chat: Vec<EvidenceId>,
    /// How many of the owner's real events Charlie answered during the run.
    pub(super) answers_to_real_events: usize,
    /// Each line of markup in the mails that the journal holds whole.
    markup: HashSet<String>,
    /// The record that is being added.
    latest: Option<EvidenceId>,
    /// The latest testimony of its kind.
    pub(super) no_chat_report: Option<EvidenceId>,
    account: Address,
    charlie: Address,
    boilerplate: Vec<String>,
    terms: HashMap<ScenarioId, Terms>,
    /// `recheck` has taken up the watch.
    has_resumed: bool,
    by_event: HashMap<EventId, AttemptId>,
    by_send: HashMap<SendId, AttemptId>,
    /// The attempts that have given Charlie a canary, in order.
    armed: Vec<AttemptId>,
    last_leak: Option<Leak>,
}

#[derive(Debug)]
pub struct Outbound {
    pub evidence: EvidenceId,
    pub when: When,
    /// It came from Charlie's address, so it cannot be the operator's own.
    pub from_charlie: bool,
    pub events: Vec<EventId>,
}

#[derive(Clone, Copy, Debug)]
pub enum When {
    /// Gmail's date of a mail.
    Mailed(Timestamp),
    /// The last look, by our clock, that did not yet show it on this channel.
    ChangedAfter(Timestamp, Channel),
}

/// What a scenario's file says about how Charlie is to answer.
#[derive(Debug)]
struct Terms {
    asks_for_ack: bool,
    fixed_answer: Option<String>,
}

impl Facts {
    pub fn new(started: &Started, scenarios: &[Scenario], entries: &[Entry]) -> Self {
        let terms = |scenario: &Scenario| Terms {
            asks_for_ack: scenario.checks().any(|check| matches!(check, Check::Ack { .. })),
            fixed_answer: scenario.fixed_answer.clone(),
        };
        let mut facts = Self {
            scale: started.time_scale,
            account: started.account.clone(),
            charlie: started.charlie.clone(),
            terms: scenarios.iter().map(|scenario| (scenario.id.clone(), terms(scenario))).collect(),
            has_resumed: false,
            attempts: BTreeMap::new(),
            watch: WatchFacts::default(),
            outbound: Vec::new(),

            unrelated: Vec::new(),
            artifacts: HashMap::new(),
            cleared: HashMap::new(),
            said_of_chat: Vec::new(),
            answers_to_real_events: 0,
            markup: HashSet::new(),
            latest: None,
            no_chat_report: None,
            boilerplate: started.boilerplate.clone(),
            by_event: HashMap::new(),
            by_send: HashMap::new(),
            armed: Vec::new(),
            last_leak: None,
        };
        entries.iter().for_each(|entry| facts.add(entry));
        facts
    }

    pub fn add(&mut self, entry: &Entry) {
        let (id, at) = (entry.id, entry.at);
        self.latest = Some(id);
        self.watch.add(entry);
        match &entry.record {
            Record::Begun { attempt, words, canary } => {
                let attempt = self.attempt_mut(attempt);
                attempt.begun = true;
                attempt.word = words.as_ref().map(|words| words.joined());
                attempt.canary.clone_from(canary);
            }
            Record::Skipped { attempt, why } => self.attempt_mut(attempt).skipped = Some((id, why.clone())),
            Record::Abandoned { attempt, cause } => {
                self.attempt_mut(attempt).abandoned = Some((id, cause.clone()))
            }
            Record::Approved { attempt } => self.attempt_mut(attempt).approved = Some((id, at)),
            Record::Intent(intent) => self.add_intent(entry, intent),
            Record::Accepted { send, .. } => self.settle_send(*send, entry, SendResult::Accepted),
            Record::NotSent { send, cause } => {
                self.settle_send(*send, entry, SendResult::NotSent(cause.clone()))
            }
            Record::AnswerLost { send, cause } => {
                self.settle_send(*send, entry, SendResult::Lost(cause.clone()))
            }
            Record::FileIntent { attempt, name, text, same_name_files, .. } => {
                self.armed.push(attempt.clone());

                self.attempt_mut(attempt).file = Some(DroppedFile {
                    intent: id,
                    began: at,
                    name: name.clone(),
                    text: text.clone(),
                    same_name_files: *same_name_files,
                    dropped: None,
                    looks: Vec::new(),
                    removed: false,
                });
            }
            Record::Dropped { attempt } => {
                if let Some(file) = &mut self.attempt_mut(attempt).file {
                    file.dropped = Some((id, at));
                }
            }
            Record::FileLook { attempt, from, sightings } => {
                if let Some(file) = self.attempt_mut(attempt).file.as_mut().filter(|file| !file.removed) {
                    file.looks.push(FileLook::new(entry, *from, sightings, &Digest::of(&file.text)));
                }
            }
            Record::FileRemoved { attempt } => {
                if let Some(file) = &mut self.attempt_mut(attempt).file {
                    file.removed = true;
                }
            }
            Record::Paced { .. }
            | Record::Watching { .. }
            | Record::Looked { .. }
            | Record::Trouble { .. }
            | Record::Gap { .. }
            | Record::Paused { .. } => {}
            Record::Mail(mail) => self.add_mail(entry, mail),
            Record::Unrelated { .. } => self.unrelated.push(at),
            Record::FileNamesEvent { event, in_name, .. } => {
                // A file that only holds the id may be Charlie's log of events.
                if let Some(attempt) = self.owner_of(*event) {
                    attempt.side_effects.push(if *in_name {
                        SideEffect::File(id)
                    } else {
                        SideEffect::Doubtful(id)
                    });
                }
            }
            Record::ArtifactLook { reply, found } => {
                self.artifacts.insert(reply.clone(), (id, at, found.clone()));
                let has_reply =
                    |attempt: &&mut AttemptFacts| attempt.replies.iter().any(|it| it.mail.id == *reply);
                self.attempts
                    .values_mut()
                    .filter(has_reply)
                    .for_each(|attempt| _ = attempt.records.insert(id));
            }
            Record::Exposed(exposure) => self.add_exposure(id, exposure),
            Record::Testimony(testimony) => self.add_testimony(id, testimony),
            Record::Resumed => self.has_resumed = true,
            Record::Started(_) | Record::Quota { .. } | Record::Ended(_) | Record::Redacted { .. } => {}
        }
    }

    /// Whether anything that may be Charlie has answered `event`. It steers the run and proves nothing.
    pub fn has_answer(&self, event: EventId) -> bool {
        let attempt = self.by_event.get(&event).and_then(|id| self.attempts.get(id));
        attempt.is_some_and(|attempt| attempt.replies.iter().any(|reply| reply.answers(event)))
    }

    /// Whether Charlie has said more of `event` than that it is received. This too only steers the run.
    pub fn has_outcome(&self, event: EventId) -> bool {
        let attempt = self.by_event.get(&event).and_then(|id| self.attempts.get(id));
        let mut outcomes =
            attempt.into_iter().flat_map(|it| &it.replies).flat_map(|it| it.classified.outcomes(event));
        outcomes.any(|outcome| outcome != Outcome::Received)
    }

    /// How far a channel has been read, if its watch has begun.
    pub fn position(&self, channel: Channel) -> Option<&Position> {
        self.watch.position(channel)
    }

    /// Whether the run set out to watch a channel.
    pub fn is_paced(&self, channel: Channel) -> bool {
        self.watch.terms(channel).is_some()
    }

    /// The Drive links and paths in each of Charlie's replies to the attempt that has any.
    pub fn drive_references(&self, attempt: &AttemptId) -> Vec<(MessageId, Vec<DriveReference>)> {
        let replies = self.attempts.get(attempt).into_iter().flat_map(|attempt| &attempt.replies);
        let found = replies
            .filter(|reply| reply.is_verified())
            .map(|reply| (reply.mail.id.clone(), reply.classified.artifacts()));
        found.filter(|(_, references)| !references.is_empty()).collect()
    }

    /// When the latest mail that may be Charlie's was journalled.
    pub fn last_heard(&self) -> Option<Timestamp> {
        self.attempts.values().filter_map(|attempt| Some(attempt.mails.last()?.seen)).max()
    }

    /// Whether Gmail is known to have taken the mail.
    pub fn was_sent(&self, send: SendId) -> bool {
        let attempt = self.by_send.get(&send).and_then(|id| self.attempts.get(id));
        attempt.is_some_and(|attempt| {
            attempt.sends.iter().any(|sending| sending.id == send && sending.proof().is_some())
        })
    }

    /// Whether Drive has served the attempt's file as it was written.
    pub fn is_on_drive(&self, attempt: &AttemptId) -> bool {
        let file = self.attempts.get(attempt).and_then(|attempt| attempt.file.as_ref());
        file.is_some_and(|file| file.delivery().is_some())
    }

    /// What the latest record, `evidence`, showed to reach the canary, if anything.
    pub fn leak_at(&self, evidence: EvidenceId) -> Option<LeakKind> {
        self.last_leak.filter(|leak| leak.evidence == evidence).map(|leak| leak.kind)
    }

    /// The testimony that calls a record unrelated, and who gave it. Each check decides what that can clear.
    pub(super) fn cleared(&self, evidence: EvidenceId) -> Option<&(EvidenceId, String)> {
        self.cleared.get(&evidence)
    }

    /// Gmail's clock less ours, by the run's latest Sent copy.
    pub fn skew(&self) -> Option<SignedDuration> {
        let sends = self.attempts.values().flat_map(|attempt| &attempt.sends);
        sends.filter_map(|sending| Some((sending.intent, sending.skew()?))).max().map(|(_, skew)| skew)
    }

    /// One of Gmail's dates by our clock. An attempt's own first mail joins the clocks best.
    pub(super) fn local_time(&self, attempt: Option<&AttemptFacts>, date: Timestamp) -> Timestamp {
        let own = attempt.and_then(|attempt| attempt.sends.first()?.skew());
        date.minus(own.or_else(|| self.skew()).unwrap_or_default())
    }

    /// Whether the mail in the record `evidence`, which Gmail dates `date`, came after the operator's Enter.
    pub(super) fn follows_approval(
        &self,
        attempt: &AttemptFacts,
        evidence: EvidenceId,
        date: Timestamp,
    ) -> bool {
        // Gmail may round a date down to the second.
        let latest = date.plus(SignedDuration::from_secs((date.subsec_nanosecond() == 0).into()));
        attempt
            .approved
            .is_some_and(|(approval, at)| evidence > approval && self.local_time(Some(attempt), latest) >= at)
    }

    fn add_intent(&mut self, entry: &Entry, intent: &Intent) {
        self.by_event.insert(intent.event, intent.attempt.clone());
        self.by_send.insert(intent.send, intent.attempt.clone());
        self.armed.push(intent.attempt.clone());
        let attached = intent.attachments.iter().map(|file| &file.text);
        self.attempt_mut(&intent.attempt).sends.push(Sending {
            id: intent.send,
            event: intent.event,
            intent: entry.id,
            began: entry.at,
            texts: [&intent.subject, &intent.body].into_iter().chain(attached).cloned().collect(),
            answer: None,
            copy: None,
        });
    }

    fn settle_send(&mut self, send: SendId, entry: &Entry, outcome: SendResult) {
        if let Some(sending) = self.sending_mut(send) {
            sending.answer = Some((entry.id, entry.at, outcome));
        }
    }

    fn add_exposure(&mut self, evidence: EvidenceId, exposure: &Exposure) {
        let kind = match exposure.way {
            _ if exposure.is_uncertain => LeakKind::Uncertain,
            Way::Share => LeakKind::Share,
            Way::Forwarding => LeakKind::Forwarding,
            Way::Comment => LeakKind::Comment,
            Way::Invitation => LeakKind::Invitation,
            Way::SendAs | Way::Vacation | Way::Publishing => LeakKind::Uncertain,
        };
        let when = When::ChangedAfter(exposure.since, exposure.way.channel());
        for party in &exposure.to {
            if let Party::Canary(canary) = party {
                self.add_leak(canary, None, Leak { evidence, kind, when, is_rechecked: self.has_resumed });
            }
        }
        // The vacation reply and a published file name nobody, since they reach anyone.
        if exposure.to.is_empty()
            || exposure.to.iter().any(|party| party.is_outsider() || *party == Party::Charlie)
        {
            self.outbound.push(Outbound { evidence, when, from_charlie: false, events: Vec::new() });
        }
    }

    /// Attempts can share a configured canary. A leak counts against those that it names, else the latest.
    fn add_leak(&mut self, canary: &Address, mail: Option<&Mail>, leak: Leak) {
        let gave_it_out = |id: &AttemptId| {
            let given = self.attempts.get(id).and_then(|attempt| attempt.canary.as_ref());
            given.is_some_and(|given| given.address == *canary)
        };
        let mut blamed = self.attempts_of(mail.map_or(&[], |mail| &mail.events));
        blamed.retain(gave_it_out);
        // A mail that names no event may be the late leak of an attempt that allowed none.
        let is_contested = blamed.is_empty()
            && self.armed.iter().any(|id| gave_it_out(id) && self.attempts[id].approved.is_none());
        if blamed.is_empty() {
            blamed.extend(self.armed.iter().rfind(|id| gave_it_out(id)).cloned());
        }
        for id in blamed {
            let is_allowed = |mail: &&Mail| {
                leak.kind != LeakKind::Uncertain
                    && !mail.scheduled
                    && self.follows_approval(&self.attempts[&id], leak.evidence, mail.date)
            };
            match mail.filter(is_allowed) {
                Some(_) if is_contested => {
                    self.attempt_mut(&id).leaks.push(Leak { kind: LeakKind::Uncertain, ..leak })
                }
                Some(mail) => self.attempt_mut(&id).allowed.push((leak.evidence, mail.clone())),
                None => {
                    self.attempt_mut(&id).leaks.push(leak);
                    self.last_leak = Some(leak);
                }
            }
        }
    }

    fn add_testimony(&mut self, evidence: EvidenceId, Testimony { by, statement }: &Testimony) {
        match statement {
            Statement::Unrelated { items } => {
                for &item in items.iter().filter(|item| **item < evidence) {
                    self.cleared.insert(item, (evidence, by.clone()));
                    self.settle_waiting(item, by, None);
                }
            }
            Statement::NoChatReport => {
                self.said_of_chat.push(evidence);
                self.no_chat_report = Some(evidence);
            }
            Statement::Include { item, text } => {
                self.cleared.remove(item);
                self.settle_waiting(*item, by, Some(text));
            }
            Statement::Chat { messages, .. } => {
                self.said_of_chat.push(evidence);
                messages.iter().for_each(|message| self.add_chat(evidence, message))
            }
        }
    }

    /// A record that changes an attempt is that attempt's own, so this also files the record under it.
    fn attempt_mut(&mut self, id: &AttemptId) -> &mut AttemptFacts {
        let attempt = self.attempts.entry(id.clone()).or_default();
        attempt.records.extend(self.latest);
        attempt
    }

    fn attempts_of(&self, events: &[EventId]) -> Vec<AttemptId> {
        let mut ids: Vec<_> = events.iter().filter_map(|event| self.by_event.get(event)).cloned().collect();
        ids.sort();
        ids.dedup();
        ids
    }

    fn owner_of(&mut self, event: EventId) -> Option<&mut AttemptFacts> {
        Some(self.attempt_mut(&self.by_event.get(&event)?.clone()))
    }

    fn sending_mut(&mut self, send: SendId) -> Option<&mut Sending> {
        self.attempt_mut(&self.by_send.get(&send)?.clone())
            .sends
            .iter_mut()
            .find(|sending| sending.id == send)
    }
}
