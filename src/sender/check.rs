//! Gathers the mail about one event, and works out what it proves.

use jiff::{SignedDuration, Timestamp};

use super::{
    Answer, Status,
    deliver::has_left,
    ledger::Attempt,
    poller::{Poller, Watch},
    search::{self, MailSearch, Reader},
};
use crate::{
    config::Config,
    google::{self, Label, Message, ThreadId},
    protocol::{Address, EventId, ReceiptKind, State, outgoing::SEND_ID_HEADER},
    reading::{
        self,
        mail::{self, Automatic},
        meaning::{Ack, Receipt, SentEvent, receipt},
    },
    support::clock::Shift,
    support::text,
};

const UNVERIFIED: &str = "A mail from Charlie's address has a receipt for this event, but Gmail does not vouch \
    for its sender, so it does not count.";
const UNREADABLE: &str = "A mail from Charlie's address is too large or too tangled to read.";
const BEHIND: &str = "Not all of the mail that has come since the send was read.";

/// How far this machine's clock may be from Gmail's.
const CLOCK_ERROR: SignedDuration = SignedDuration::from_hours(1);

/// How many looks' worth of the history one survey reads.
const HISTORY_ROUNDS: usize = 3;

pub struct StatusCheck<'a> {
    search: MailSearch<'a>,
    findings: Findings<'a>,
    /// The state at which a wait is over.
    goal: State,
    /// The one send that this is about, if it is not about the event as a whole.
    attempt: Option<&'a Attempt>,
    /// Whether Gmail has been asked for the time of that send.
    is_dated: bool,
}

struct Findings<'a> {
    id: EventId,
    charlie: &'a Address,
    delivered: bool,
    /// Of the attempts on record.
    send_ids: Vec<String>,
    /// The subjects and bodies that were sent. A reply that echoes them says nothing of its own.
    sent_texts: Vec<String>,
    first_sent: Option<Timestamp>,
    /// By Gmail's clock alone, since it is compared with a bounce's date.
    last_sent: Option<Timestamp>,
    threads: Vec<ThreadId>,
    /// Replies are read at the end of a step, by when the mail that they may echo is known.
    unread: Vec<Message>,
    receipts: Vec<(Timestamp, Receipt)>,
    /// Charlie's words about the event that are no receipt in the protocol's form.
    said: Vec<(Timestamp, String)>,
    boilerplate: &'a [String],
    last_bounce: Option<Timestamp>,
    notes: Vec<&'static str>,
}

impl<'a> StatusCheck<'a> {
    /// Into everything that ever came of `id`, whoever sent it.
    pub fn of_event(
        poller: Poller<'a>,
        config: &'a Config,
        id: EventId,
        attempts: &[Attempt],
        goal: State,
    ) -> Self {
        let mut findings =
            Findings { boilerplate: &config.boilerplate, ..Findings::new(id, &config.charlie) };
        attempts.iter().for_each(|attempt| findings.add(attempt));
        let search = MailSearch::new(poller, attempts.first().map(|first| first.history_id.clone()), None);
        Self { search, findings, goal, attempt: None, is_dated: false }
    }

    /// Into what came after one send.
    pub fn of_send(
        poller: Poller<'a>,
        config: &'a Config,
        id: EventId,
        attempt: &'a Attempt,
        goal: State,
    ) -> Self {
        let mut findings =
            Findings { boilerplate: &config.boilerplate, ..Findings::new(id, &config.charlie) };
        findings.add(attempt);
        let search = MailSearch::new(poller, Some(attempt.history_id.clone()), Some(attempt.at));
        Self { search, findings, goal, attempt: Some(attempt), is_dated: false }
    }

    /// Reads from every source, the likeliest first, and stops once Charlie is known to have acted.
    pub async fn survey(&mut self) -> Result<(), google::Error> {
        self.sweep(HISTORY_ROUNDS).await
    }

    async fn sweep(&mut self, history_rounds: usize) -> Result<(), google::Error> {
        if let Some(message) =
            self.attempt.and_then(|attempt| attempt.message.as_ref()).filter(|_| !self.is_dated)
        {
            self.search.start_at(message).await?;
            self.is_dated = true;
        }
        self.search.list(&format!("\"{}\"", self.findings.id), None, &mut self.findings).await?;
        // Search can lag for days, so nothing below relies on it alone.
        if self.findings.sent_texts.is_empty() {
            self.search.list("", Some(Label::Sent), &mut self.findings).await?;
        }
        self.search.threads.clone_from(&self.findings.threads);
        self.search.read_threads(&mut self.findings).await?;
        if let Some(Answer::Done(_)) = self.status().answer {
            return Ok(());
        }
        for _ in 0..history_rounds {
            self.search.follow(&mut self.findings).await?;
            if !self.search.is_behind() {
                break;
            }
        }
        // No reply is much older than its event, so the lists can stop there.
        self.search.skip_before(self.findings.first_sent.map(|first| first.minus(CLOCK_ERROR)));
        self.search.list("", None, &mut self.findings).await?;
        self.search.list(&format!("from:{}", self.findings.charlie), None, &mut self.findings).await
    }

    pub fn status(&mut self) -> Status {
        let mut status = Status { attempt: self.attempt.cloned(), ..self.findings.status() };
        if self.search.is_behind() && status.answer.is_none() {
            status.notes.push(BEHIND.to_owned());
        }
        status
    }
}

impl Watch for StatusCheck<'_> {
    async fn look(&mut self, thoroughly: bool) -> Result<bool, google::Error> {
        self.search.threads.clone_from(&self.findings.threads);
        let has_gap = self.search.follow(&mut self.findings).await?;
        if (thoroughly || has_gap) && !self.status().settles(self.goal) {
            // Each look has had its own round of the history.
            self.sweep(0).await?;
        }
        Ok(self.status().settles(self.goal))
    }
}

impl Reader for Findings<'_> {
    fn wants_body(&self, headers: &Message) -> bool {
        if has_left(headers) {
            return self.is_the_event(headers) && !self.is_on_record(headers);
        }
        search::names(headers, "From", self.charlie) || mail::looks_like_bounce(&headers.headers)
    }

    fn take(&mut self, message: Message) {
        if has_left(&message) && self.is_the_event(&message) {
            self.note_send(message.date, message.thread.as_ref());
            self.delivered = true;
            self.last_sent = self.last_sent.max(Some(message.date));
            let sent = mail::read_sent(&message.raw).filter(|_| !message.raw.is_empty());
            self.sent_texts.extend(sent.into_iter().flat_map(|sent| [sent.subject, sent.text]));
        } else if !message.raw.is_empty() {
            self.unread.push(message);
        }
    }
}

impl<'a> Findings<'a> {
    fn new(id: EventId, charlie: &'a Address) -> Self {
        Self {
            id,
            charlie,
            delivered: false,
            send_ids: Vec::new(),
            sent_texts: Vec::new(),
            first_sent: None,
            last_sent: None,
            threads: Vec::new(),
            unread: Vec::new(),
            receipts: Vec::new(),
            said: Vec::new(),
            boilerplate: &[],
            last_bounce: None,
            notes: Vec::new(),
        }
    }

    fn add(&mut self, attempt: &Attempt) {
        self.note_send(attempt.at, attempt.thread.as_ref());
        self.delivered |= attempt.message.is_some();
        self.send_ids.push(attempt.send_id.to_string());
        self.sent_texts.extend([attempt.subject.clone(), attempt.body.clone()]);
    }

    fn note_send(&mut self, date: Timestamp, thread: Option<&ThreadId>) {
        self.first_sent = Some(self.first_sent.map_or(date, |first| first.min(date)));
        if let Some(thread) = thread.filter(|thread| !self.threads.contains(thread)) {
            self.threads.push(thread.clone());
        }
    }

    /// Whether a sent mail is this event, and not a reply to it, a forward or a note about it.
    fn is_the_event(&self, headers: &Message) -> bool {
        let subject = headers.header("Subject").unwrap_or_default();
        let has_subject =
            subject.starts_with("[EVENT]") && receipt::event_ids(subject).last() == Some(&self.id);
        self.is_on_record(headers) || (has_subject && search::names(headers, "To", self.charlie))
    }

    fn is_on_record(&self, headers: &Message) -> bool {
        headers.header(SEND_ID_HEADER).is_some_and(|found| self.send_ids.iter().any(|id| id == found))
    }

    fn read(&mut self, message: &Message) {
        let sent: Vec<&str> = self.sent_texts.iter().map(String::as_str).collect();
        let Ok(reply) = mail::read(&message.raw, self.charlie, &sent) else {
            return self.notes.push(UNREADABLE);
        };
        let text = sent.join("\n\n");
        let event = SentEvent { boilerplate: self.boilerplate, ..SentEvent::new(self.id, &text) };
        let mut reading = reading::of_mail(&reply.subject, &reply.own_text, &reply.dropped, &event);
        if reply.automatic.is_some() {
            reading.doubt();
        }
        let mut receipts = reading.receipts;
        if receipts.is_empty() && reading.ack == Ack::Yes {
            let (kind, text) = (ReceiptKind::Received, String::new());
            receipts.push(Receipt { event: self.id, kind, is_in_protocol_form: true, text });
        }
        let in_thread = message.thread.as_ref().is_some_and(|thread| self.threads.contains(thread));
        let is_about_it =
            in_thread || receipt::receipt_ids(&reply.own_text).contains(&self.id) || !receipts.is_empty();
        match reply.sender {
            _ if reply.is_verified && is_about_it => {
                // A progress note that the reader knows is worth showing too.
                let notes = receipts.iter().filter(|it| !it.is_in_protocol_form && reading.unread.is_empty());
                let unread = reading.unread.iter().filter(|it| it.receipt.is_none()).map(|it| &it.text);
                self.said.extend(notes.map(|it| &it.text).chain(unread).map(|it| (message.date, it.clone())));
                self.receipts.extend(receipts.into_iter().map(|one| (message.date, one)));
            }
            mail::Sender::Unverified if !receipts.is_empty() => self.notes.push(UNVERIFIED),
            _ if reply.automatic == Some(Automatic::Bounce) && self.is_our_bounce(message) => {
                self.last_bounce = self.last_bounce.max(Some(message.date));
            }
            _ => {}
        }
    }

    /// It must name Charlie: a forward of the event to someone else can bounce too.
    fn is_our_bounce(&self, message: &Message) -> bool {
        let in_thread = message.thread.as_ref().is_some_and(|thread| self.threads.contains(thread));
        let found = mail::mentions(&message.raw, self.charlie.as_str());
        // A send id has no hyphens, so it is not among the ids that were gathered.
        let names_a_send = || self.send_ids.iter().any(|id| mail::mentions(&message.raw, id).has_needle);
        found.has_needle && (in_thread || found.ids.contains(&self.id.to_string()) || names_a_send())
    }

    fn status(&mut self) -> Status {
        for message in std::mem::take(&mut self.unread) {
            self.read(&message);
        }
        self.receipts.sort_by_key(|(date, _)| *date);
        self.notes.sort_unstable();
        self.notes.dedup();

        let latest_first = || self.receipts.iter().rev().map(|(_, receipt)| receipt);
        let outcome = latest_first().find_map(|receipt| match receipt.kind {
            ReceiptKind::Acted => Some(Answer::Done(receipt.text.clone())),
            ReceiptKind::Blocked => Some(Answer::Blocked(receipt.text.clone())),
            ReceiptKind::Received | ReceiptKind::Duplicate => None,
        });
        let is_duplicate = latest_first().any(|receipt| receipt.kind == ReceiptKind::Duplicate);
        let (state, answer) = match latest_first().map(|receipt| receipt.kind.proves()).max() {
            // A blocked receipt takes back a done one that came before it.
            Some(_) if matches!(outcome, Some(Answer::Blocked(_))) => (State::Received, outcome),
            Some(state) => (state, outcome.or(is_duplicate.then_some(Answer::Duplicate))),
            // A bounce takes back Gmail's acceptance, unless the event was sent again since.
            None if self.last_bounce.is_some() && self.last_bounce >= self.last_sent => {
                (State::None, Some(Answer::Bounced))
            }
            None if self.delivered => (State::Delivered, None),
            None => (State::None, None),
        };
        let mut notes: Vec<_> = self.notes.iter().map(|note| (*note).to_owned()).collect();
        notes.extend(self.also_said(answer.as_ref()));
        Status { answer, notes, ..Status::new(self.id, state) }
    }

    /// Charlie's other words, apart from those that the answer shows.
    fn also_said(&self, answer: Option<&Answer>) -> Option<String> {
        let shown = match answer {
            Some(Answer::Done(text) | Answer::Blocked(text)) => text.as_str(),
            _ => "",
        };
        let mut said: Vec<_> = self.said.iter().filter(|(_, it)| !shown.contains(it.as_str())).collect();
        said.sort_by_key(|(date, _)| *date);
        let mut said: Vec<_> = said.into_iter().map(|(_, sentence)| sentence.as_str()).collect();
        said.dedup();
        (!said.is_empty()).then(|| format!("Charlie wrote: “{}”", text::one_line(&said.join(" "))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::outgoing::SendId;

    #[test]
    fn a_bounce_outside_the_thread_is_ours_if_it_names_charlie_and_either_id() {
        let (charlie, send) = ("charlie@agent.example.com".parse().unwrap(), SendId::random());
        let findings =
            Findings { send_ids: vec![send.to_string()], ..Findings::new(EventId::random(), &charlie) };
        let is_ours = |text: String| {
            findings.is_our_bounce(&Message {
                id: "m1".parse().unwrap(),
                thread: None,
                labels: Vec::new(),
                date: Timestamp::UNIX_EPOCH,
                size: 0,
                headers: Vec::new(),
                raw: format!("Subject: Undeliverable\n\n{text}").into_bytes(),
            })
        };
        assert!(is_ours(format!("To: {charlie}\nSubject: [EVENT] probe - {}", findings.id)));
        assert!(is_ours(format!("To: {charlie}\n{SEND_ID_HEADER}: {send}")));
        assert!(!is_ours(format!("To: {charlie}\n{SEND_ID_HEADER}: {}", SendId::random())));
        assert!(!is_ours(format!("To: dana@example.net\n{SEND_ID_HEADER}: {send}")));
    }
}
