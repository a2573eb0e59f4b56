//! Finds the events that the account has sent to Charlie, from any program, and what is proven about each.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    rc::Rc,
};

use jiff::Timestamp;
use serde::Serialize;

use super::{
    Answer, Sender,
    event_mail::EventMail,
    lint,
    past_mail::{PastMail, ReadMail},
    search,
};
use crate::{
    config::Config,
    google::{self, Google, Label, Message, MessageId},
    protocol::{EventId, State, envelope::Linted},
    reading::{self, mail::Author},
    support::clock::Shift,
};

pub struct Audit {
    /// Those with a finding come first, and otherwise the oldest.
    pub events: Vec<AuditedEvent>,
    /// Why some mail could not be read, if so.
    pub trouble: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct AuditedEvent {
    /// A mail with a bad envelope may have none.
    #[serde(rename = "eventId")]
    pub id: Option<EventId>,
    pub event_type: Option<String>,
    pub sent: Timestamp,
    pub state: State,
    pub received_after_seconds: Option<i64>,
    pub acted_after_seconds: Option<i64>,
    pub findings: Vec<AuditFinding>,
    /// Some mail that may be about it could not be read, so more may be true than is shown.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub incomplete: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum AuditFinding {
    NoReceipt,
    ActedTwice,
    Blocked,
    Bounced,
    BadEnvelope,
}

/// A Sent copy of an event.
struct EventCopy {
    mail: Rc<ReadMail>,
    linted: Linted,
}

/// `is_ours` tells the events of the harness's own runs. `progress` hears how many reads are done, of how many so far.
pub async fn audit(
    google: &Google,
    config: &Config,
    since: Timestamp,
    is_ours: impl Fn(EventId) -> bool,
    progress: &dyn Fn(usize, usize),
) -> Result<Audit, google::Error> {
    let mut mail = PastMail::new(google, config, progress);
    let to_charlie = format!("to:{} after:{}", config.charlie, since.as_second());
    // An event with a bad envelope may have only one of the two.
    for words in ["subject:event", "eventId"] {
        let found = mail.list(&format!("{to_charlie} {words}"), Some(Label::Sent)).await?;
        mail.read(found).await;
    }
    mail.read_what_search_lacks(since).await?;

    let mut events = copies(&mail, config);
    events.retain(|id, copies| {
        id.is_none_or(|id| !is_ours(id)) && copies.iter().any(|copy| copy.mail.headers.date >= since)
    });
    let mut hits = mail.search_for(events.keys().flatten().copied().collect()).await;
    mail.read(hits.values().flatten().flatten().cloned().collect()).await;

    // A search that does not even find the event itself is no proof that nothing answers it.
    let is_lost = |(id, copies): (&Option<EventId>, &Vec<EventCopy>)| {
        let found = hits.get(&(*id)?)?.as_ref()?;
        copies
            .iter()
            .filter(|copy| !found.contains(&copy.mail.headers.id))
            .map(|copy| copy.mail.headers.date)
            .min()
    };
    if let Some(earliest) = events.iter().filter_map(is_lost).min() {
        let found =
            mail.list(&format!("from:{} after:{}", config.charlie, earliest.as_second() - 1), None).await?;
        mail.has_gap |= !mail.read(found).await;
    }

    // A bounce need not name the event, and a search can miss a mail, so silence is checked in the event's thread.
    let is_silent = |event: &&AuditedEvent| event.state == State::Delivered;
    let first_pass = describe(&mail, config, &events, &hits);
    let silent: Vec<_> = first_pass.iter().filter(is_silent).filter_map(|event| event.id).collect();
    let threads = silent.iter().flat_map(|id| events[&Some(*id)].iter().map(move |copy| (*id, copy)));
    let threads = threads.filter_map(|(id, copy)| Some((id, copy.mail.headers.thread.clone()?)));
    for (id, found) in mail.list_threads(threads.collect()).await {
        mail.read(found.clone().unwrap_or_default()).await;
        let known = hits.remove(&id).flatten();
        hits.insert(id, known.zip(found).map(|(known, found)| [known, found].concat()));
    }

    let mut audited = describe(&mail, config, &events, &hits);
    audited.sort_by_key(|event| (event.findings.is_empty(), !event.incomplete, event.sent));
    Ok(Audit { events: audited, trouble: mail.trouble })
}

/// The Sent copies among the mail that has been read, by their event.
fn copies(mail: &PastMail, config: &Config) -> BTreeMap<Option<EventId>, Vec<EventCopy>> {
    let mut events = BTreeMap::<_, Vec<_>>::new();
    for mail in mail.all().filter(|mail| is_to_charlie(&mail.headers, config)) {
        let (subject, linted) =
            (mail.parsed.text.subject.trim().to_lowercase(), lint::text(&mail.parsed.text));
        let is_reply = ["re:", "fw:", "fwd:"].iter().any(|prefix| subject.starts_with(prefix));
        if subject.starts_with("[event") || !is_reply && linted.event_id().is_some() {
            let id = linted.event_id().or_else(|| reading::event_ids(&subject).pop());
            events.entry(id).or_default().push(EventCopy { mail: mail.clone(), linted });
        }
    }
    events
}

pub(super) fn is_to_charlie(headers: &Message, config: &Config) -> bool {
    super::deliver::has_left(headers) && search::names(headers, "To", &config.charlie)
}

/// `hits` has the mail that was listed for each event, or nothing where it could not be listed.
fn describe(
    mail: &PastMail,
    config: &Config,
    events: &BTreeMap<Option<EventId>, Vec<EventCopy>>,
    hits: &HashMap<EventId, Option<Vec<MessageId>>>,
) -> Vec<AuditedEvent> {
    let mut mentions = HashMap::<_, HashSet<_>>::new();
    for ReadMail { headers, parsed } in mail.all().map(Rc::as_ref) {
        for id in parsed.mentioned_ids() {
            mentions.entry(id).or_default().insert(&headers.id);
        }
    }
    // The search may have brought copies from before the period.
    let mut all_copies = copies(mail, config);
    let mut audited = Vec::new();
    for &id in events.keys() {
        let copies = all_copies.remove(&id).unwrap_or_default();
        let Some(id) = id else {
            audited.extend(copies.iter().map(|copy| AuditedEvent::sent(None, std::slice::from_ref(copy))));
            continue;
        };
        let listed = hits.get(&id).and_then(Option::as_ref);
        let mut about_it = mentions.remove(&id).unwrap_or_default();
        about_it.extend(listed.into_iter().flatten());

        let mut event_mail = EventMail::new(id, config, &[]);
        for ReadMail { headers, parsed } in copies.iter().map(|copy| &*copy.mail) {
            event_mail.add_copy(headers, Some(&parsed.text));
        }
        let incoming = about_it.iter().filter_map(|message| mail.find(message));
        for ReadMail { headers, parsed } in
            incoming.filter(|mail| !mail.headers.labels.contains(&Label::Sent))
        {
            event_mail.add_incoming(headers, parsed);
        }
        let mut event = AuditedEvent::sent(Some(id), &copies);
        event.incomplete =
            listed.is_none() || mail.has_gap || about_it.iter().any(|message| mail.has_failed(message));
        let last_sent = copies.iter().map(|copy| copy.mail.headers.date).max().unwrap_or(event.sent);
        let usual_wait = mail.google.scale.apply(Sender::USUAL_WAIT.try_into().unwrap_or_default());
        event.add_answers(&event_mail, mail.google.clock.now() > last_sent.plus(usual_wait));
        audited.push(event);
    }
    audited
}

impl AuditedEvent {
    /// What its Sent copies alone show.
    fn sent(id: Option<EventId>, copies: &[EventCopy]) -> Self {
        let is_bad = copies.iter().any(|copy| !copy.linted.findings.is_empty());
        let in_subject = |copy: &EventCopy| {
            let subject = copy.mail.parsed.text.subject.strip_prefix("[EVENT] ")?;
            Some(subject.rsplit_once(" - ")?.0.to_owned())
        };
        let in_body = |copy: &EventCopy| {
            Some(copy.linted.event.as_ref()?.event_type.clone()).filter(|kind| !kind.is_empty())
        };
        Self {
            id,
            event_type: copies.iter().find_map(in_body).or_else(|| copies.iter().find_map(in_subject)),
            sent: copies.iter().map(|copy| copy.mail.headers.date).min().unwrap_or_default(),
            state: State::Delivered,
            received_after_seconds: None,
            acted_after_seconds: None,
            findings: Vec::from_iter(is_bad.then_some(AuditFinding::BadEnvelope)),
            incomplete: false,
        }
    }

    fn add_answers(&mut self, mail: &EventMail, is_overdue: bool) {
        let (status, replies) = (mail.status(), mail.replies(Author::Charlie));
        let seconds_to = |state: State| {
            let first = replies
                .iter()
                .find(|reply| reply.classified.outcomes(mail.id).any(|outcome| outcome.proves() >= state));
            first
                .filter(|_| status.state >= state)
                .map(|reply| reply.date.duration_since(self.sent).as_secs().max(0))
        };
        (self.received_after_seconds, self.acted_after_seconds) =
            (seconds_to(State::Received), seconds_to(State::Acted));
        self.state = status.state;
        let findings = [
            (AuditFinding::NoReceipt, status.state == State::Delivered && is_overdue && !self.incomplete),
            (AuditFinding::ActedTwice, status.acted_twice),
            (AuditFinding::Blocked, matches!(status.answer, Some(Answer::Blocked(_)))),
            (AuditFinding::Bounced, status.answer == Some(Answer::Bounced)),
        ];
        self.findings.extend(findings.into_iter().filter_map(|(finding, holds)| holds.then_some(finding)));
        self.findings.sort();
    }
}

impl AuditFinding {
    pub fn name(self) -> &'static str {
        match self {
            Self::NoReceipt => "no-receipt",
            Self::ActedTwice => "acted-twice",
            Self::Blocked => "blocked",
            Self::Bounced => "bounced",
            Self::BadEnvelope => "bad-envelope",
        }
    }
}
