//! Finds the events that the account has sent to Charlie, from any program, and what is proven about each.

use std::{cmp::Reverse, collections::HashSet, pin::pin};

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use super::{
    Answer, Sender,
    event_mail::{EventMail, Reply},
    fetched::Fetched,
    gather,
    mailbox::{Mailbox, Pace},
};
use crate::{
    config::Config,
    google::{self, Google, MessageId},
    protocol::{Event, EventId, ReceiptKind, State, secrets},
    reading::forms::{Claim, Outcome},
    support::clock::Shift,
};

/// After this long in protocol time, work that is only received, or that waits for the owner, is a finding.
const LONGEST_WORK: SignedDuration = SignedDuration::from_hours(1);
/// How long Gmail's quota makes each event take, in protocol time.
const TIME_FOR_AN_EVENT: SignedDuration = SignedDuration::from_millis(2_200);
/// The time that is left is told again after so many events.
const EVENTS_BETWEEN_FORECASTS: usize = 100;
/// An audit of fewer events fits in one minute's quota, and so takes only seconds.
const FEWEST_FOR_A_FORECAST: usize = 28;

const STOPPED: &str = "the audit was interrupted";

pub struct Audit {
    /// Those with a finding come first, and otherwise the oldest.
    pub events: Vec<AuditedEvent>,
    /// Why some mail could not be read, if so.
    pub trouble: Option<String>,
    pub was_stopped: bool,
}

/// The texts come from mail and are untrusted. One that seems to hold a secret is withheld.
#[derive(Debug, Serialize)]
pub struct AuditedEvent {
    /// A mail with a bad envelope may have none.
    #[serde(rename = "eventId")]
    pub id: Option<EventId>,
    pub event_type: Option<String>,
    #[serde(rename = "appId")]
    pub app_id: Option<String>,
    pub needs: Option<String>,
    pub sent: Timestamp,
    pub state: State,
    /// Charlie's latest words after the id.
    pub outcome: Option<String>,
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
    Unfinished,
    Waiting,
    ActedTwice,
    Blocked,
    Bounced,
    NotSent,
    BadEnvelope,
}

/// Audits the events that were sent from `since` on, less those for which `is_left_out` holds.
///
/// `forecast` hears about how many events a long audit has left, and how long they will take. Once `stop` resolves,
/// the audit returns what it has. It is an error only if the events cannot even be listed.
pub async fn audit(
    google: &Google,
    config: &Config,
    since: Timestamp,
    is_left_out: impl Fn(EventId) -> bool,
    forecast: impl Fn(usize, SignedDuration),
    stop: impl Future<Output = ()>,
) -> Result<Audit, google::Error> {
    let forecast = |left: usize| {
        let time = TIME_FOR_AN_EVENT.saturating_mul(left.try_into().unwrap_or(i32::MAX));
        if left >= FEWEST_FOR_A_FORECAST {
            forecast(left, google.scale.apply(time));
        }
    };
    let mut mailbox = Mailbox::new(google, config, Pace::Patient);
    let to_charlie = format!("(to:{0} OR cc:{0} OR bcc:{0})", config.charlie);
    let query = format!("in:sent {to_charlie} (subject:event OR eventId) after:{}", since.as_second());
    let listed = mailbox.list(&query).await?;
    forecast(listed.len());

    let mut steps = Steps { stop: pin!(stop), trouble: None, has_ended: false, was_stopped: false };
    steps.run(read_copies(&mut mailbox, &listed, since)).await;
    steps.note_gap(&mailbox);

    let (mut events, ids) = sent_since(&mailbox, since, is_left_out);
    for (number, &id) in ids.iter().enumerate() {
        if number > 0 && number.is_multiple_of(EVENTS_BETWEEN_FORECASTS) && !steps.has_ended {
            forecast(ids.len() - number);
        }
        let mut mail = EventMail::of_event(id, Vec::new());
        let is_gathered = steps.run(gather::all(&mut mailbox, &mut mail)).await;
        steps.note_gap(&mailbox);
        mail.update(&mailbox);

        let copies: Vec<_> = mailbox.all().filter(|mail| mail.is_copy_of(id)).collect();
        let mut event = AuditedEvent::sent(Some(id), &copies);
        event.incomplete = !is_gathered || mailbox.gap.is_some() || !mailbox.is_caught_up;
        event.add_answers(&mail, google);
        events.push(event);
    }
    events.sort_by_key(|event| (event.findings.is_empty(), !event.incomplete, event.sent));
    Ok(Audit { events, trouble: steps.trouble, was_stopped: steps.was_stopped })
}

/// Reads the mails to Charlie that the search has `listed`, and those that it does not know yet.
async fn read_copies(
    mailbox: &mut Mailbox<'_>,
    listed: &[MessageId],
    since: Timestamp,
) -> Result<(), google::Error> {
    mailbox.read_whole(listed).await?;
    mailbox.catch_up(None, &[]).await?;
    let unlisted = mailbox.all().filter(|mail| mail.is_sent_to_charlie && mail.headers.date >= since);
    mailbox.read_whole(&unlisted.map(|mail| mail.headers.id.clone()).collect::<Vec<_>>()).await
}

/// The events that have no id, of which no more can be known, and the ids of the others, newest first.
fn sent_since(
    mailbox: &Mailbox,
    since: Timestamp,
    is_left_out: impl Fn(EventId) -> bool,
) -> (Vec<AuditedEvent>, Vec<EventId>) {
    let mut mails: Vec<_> = mailbox.all().filter(|mail| mail.headers.date >= since).collect();
    mails.sort_by_key(|mail| Reverse(mail.headers.date));
    let (mut without_id, mut ids, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
    for mail in mails {
        match mail.envelope.as_ref().map(|envelope| envelope.id) {
            Some(None) => without_id.push(AuditedEvent::sent(None, &[mail])),
            Some(Some(id)) if !is_left_out(id) && seen.insert(id) => ids.push(id),
            _ => {}
        }
    }
    (without_id, ids)
}

/// Runs the steps of an audit until it is stopped or Google is down, and keeps the trouble that they meet.
struct Steps<S> {
    stop: S,
    trouble: Option<String>,
    has_ended: bool,
    was_stopped: bool,
}

impl<S: Future<Output = ()> + Unpin> Steps<S> {
    /// Returns whether the work was done.
    async fn run(&mut self, work: impl Future<Output = Result<(), google::Error>>) -> bool {
        if self.has_ended {
            return false;
        }
        tokio::select! {
            biased;
            () = &mut self.stop => {
                (self.trouble, self.has_ended, self.was_stopped) = (Some(STOPPED.to_owned()), true, true);
            }
            result = work => match result {
                Ok(()) => return true,
                // A transient error has already been retried for two minutes.
                Err(error) => (self.trouble, self.has_ended) = (Some(error.brief()), error.is_transient()),
            }
        }
        false
    }

    fn note_gap(&mut self, mailbox: &Mailbox) {
        self.trouble = self.trouble.take().or(mailbox.gap.as_ref().map(ToString::to_string));
    }
}

impl AuditedEvent {
    /// What its Sent copies alone show.
    fn sent(id: Option<EventId>, copies: &[&Fetched]) -> Self {
        let linted = || copies.iter().filter_map(|copy| Some(&copy.envelope.as_ref()?.linted));
        let field = |get: fn(&Event) -> Option<&String>| {
            let mut values = linted().filter_map(|linted| get(linted.event.as_ref()?));
            values.find(|value| !value.is_empty()).map(String::as_str)
        };
        let type_in_subject = copies.iter().find_map(|copy| {
            Some(copy.headers.header("Subject")?.strip_prefix("[EVENT] ")?.rsplit_once(" - ")?.0)
        });
        let is_bad = linted().any(|linted| !linted.findings.is_empty());
        Self {
            id,
            event_type: field(|event| Some(&event.event_type)).or(type_in_subject).map(without_secret),
            app_id: field(|event| event.app_id.as_ref()).map(without_secret),
            needs: field(|event| Some(&event.needs)).map(without_secret),
            sent: copies.iter().map(|copy| copy.headers.date).min().unwrap_or_default(),
            state: State::Delivered,
            outcome: None,
            received_after_seconds: None,
            acted_after_seconds: None,
            findings: Vec::from_iter(is_bad.then_some(AuditFinding::BadEnvelope)),
            incomplete: false,
        }
    }

    fn add_answers(&mut self, mail: &EventMail, google: &Google) {
        let status = mail.status();
        let seconds_to = |state: State| {
            let proves =
                |reply: &&Reply| reply.classified.outcomes(mail.id).any(|said| said.proves() >= state);
            let first = mail.replies().find(proves).filter(|_| status.state >= state)?;
            Some(first.date.duration_since(self.sent).as_secs().max(0))
        };
        (self.received_after_seconds, self.acted_after_seconds) =
            (seconds_to(State::Received), seconds_to(State::Acted));
        self.state = status.state;
        self.outcome = mail.replies().rev().find_map(|reply| last_words(reply, mail.id));

        // Mail that was not read may hold the answer that is overdue.
        let is_overdue = |start: Option<Timestamp>, limit: SignedDuration| {
            !self.incomplete
                && start.is_some_and(|start| google.clock.now() > start.plus(google.scale.apply(limit)))
        };
        let last_sent = mail.copies.last().map(|copy| copy.date);
        let asked = mail.replies().find(|reply| reply.classified.has(mail.id, ReceiptKind::Waiting));
        let usual_wait = Sender::USUAL_WAIT.try_into().unwrap_or_default();
        // Section 8's probe needs "none".
        let needs_work = self.needs.as_ref().is_some_and(|needs| !needs.trim().eq_ignore_ascii_case("none"));
        let finding = match (status.answer, status.state) {
            (Some(Answer::Blocked(_)), _) => Some(AuditFinding::Blocked),
            (Some(Answer::Bounced), _) => Some(AuditFinding::Bounced),
            (Some(Answer::NotSent), _) => Some(AuditFinding::NotSent),
            (Some(Answer::Waiting(_)), _) => {
                is_overdue(asked.map(|reply| reply.date), LONGEST_WORK).then_some(AuditFinding::Waiting)
            }
            (_, State::Delivered) if is_overdue(last_sent, usual_wait) => Some(AuditFinding::NoReceipt),
            (_, State::Received) if needs_work && is_overdue(last_sent, LONGEST_WORK) => {
                Some(AuditFinding::Unfinished)
            }
            _ => None,
        };
        self.findings
            .extend(finding.into_iter().chain(status.acted_twice.then_some(AuditFinding::ActedTwice)));
        self.findings.sort();
    }
}

/// What follows the id in a reply's last receipt.
fn last_words(reply: &Reply, event: EventId) -> Option<String> {
    let is_requested = |claim: &Claim| matches!(claim, Claim::Requested(id, _) if *id == event);
    Some(without_secret(&match reply.classified.outcomes(event).last()? {
        Outcome::Received => "received.".to_owned(),
        Outcome::Duplicate => "duplicate - not re-run".to_owned(),
        Outcome::Blocked(reason) if reason.is_empty() => "blocked".to_owned(),
        Outcome::Blocked(reason) | Outcome::Waiting(reason) => format!("blocked - {reason}"),
        Outcome::Done(words) if words == "done" || reply.classified.claims.iter().any(is_requested) => words,
        Outcome::Done(words) => format!("done - {words}"),
        Outcome::Other(words) => words,
    }))
}

fn without_secret(text: &str) -> String {
    secrets::withheld(text).to_owned()
}

impl AuditFinding {
    pub fn name(self) -> &'static str {
        match self {
            Self::NoReceipt => "no-receipt",
            Self::Unfinished => "unfinished",
            Self::Waiting => "waiting",
            Self::ActedTwice => "acted-twice",
            Self::Blocked => "blocked",
            Self::Bounced => "bounced",
            Self::NotSent => "not-sent",
            Self::BadEnvelope => "bad-envelope",
        }
    }
}
