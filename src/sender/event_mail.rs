//! Picks one event's mail out of all that has been read, and says what it proves.

use std::collections::BTreeSet;

use jiff::{SignedDuration, Timestamp};

use super::{
    Answer, Status,
    fetched::{Fetched, has_left},
    ledger::SendRecord,
    mailbox::Mailbox,
};
use crate::{
    config::Config,
    google::{MessageId, ThreadId},
    protocol::{EventId, State, outgoing::SEND_ID_HEADER},
    reading::{
        self,
        forms::{self, Classified, Outcome, Place, Request},
        mail::{self, Author, Automatic, ParsedMail},
    },
    support::{clock::Shift, text},
};

const UNVERIFIED: &str = "A mail from Charlie's address has a receipt for this event, but Gmail does not vouch \
    for its sender, so it does not count.";
const MORE_ELSEWHERE: &str = "Charlie wrote more in a mail outside the event's thread. Read it in Gmail.";
const ACTED_TWICE: &str = "Charlie acted on this event twice: a repeat got a second outcome, and not the duplicate \
    receipt. The later outcome is shown.";
/// Section 4 has Charlie remember an eventId for this long.
const DEDUPE_WINDOW: SignedDuration = SignedDuration::from_hours(24);

pub struct EventMail {
    pub id: EventId,
    pub records: Vec<SendRecord>,
    /// Whether only what came after the one send on record counts.
    is_of_one_send: bool,
    /// Oldest first, as are the replies.
    pub copies: Vec<SentCopy>,
    /// The subjects and bodies that were sent. A reply that repeats them says nothing of its own.
    sent_texts: Vec<String>,
    replies: Vec<Reply>,
    /// What a mail server has said against the last copy.
    failure: Option<Answer>,
}

#[derive(PartialEq)]
pub struct SentCopy {
    pub message: MessageId,
    /// It is by Gmail's clock once the copy has been read, and until then by ours.
    pub date: Timestamp,
    thread: Option<ThreadId>,
}

/// A mail about the event from Charlie's address.
pub struct Reply {
    message: MessageId,
    pub date: Timestamp,
    pub classified: Classified,
    is_verified: bool,
    is_in_thread: bool,
}

impl EventMail {
    /// For everything that ever came of `id`, whoever sent it.
    pub fn of_event(id: EventId, records: Vec<SendRecord>) -> Self {
        let (copies, sent_texts, replies) = Default::default();
        Self { id, records, is_of_one_send: false, copies, sent_texts, replies, failure: None }
    }

    /// For what came after one send.
    pub fn of_send(id: EventId, record: SendRecord) -> Self {
        Self { is_of_one_send: true, ..Self::of_event(id, vec![record]) }
    }

    pub fn threads(&self) -> Vec<ThreadId> {
        let threads: BTreeSet<_> = self.copies.iter().filter_map(|copy| copy.thread.clone()).collect();
        Vec::from_iter(threads)
    }

    pub fn is_on_record(&self, mail: &Fetched) -> bool {
        let send_id = || mail.headers.header(SEND_ID_HEADER)?.parse().ok();
        self.records.iter().any(|record| {
            record.message.as_ref() == Some(&mail.headers.id)
                || has_left(&mail.headers) && send_id() == Some(record.send_id)
        })
    }

    /// Takes in whatever the mailbox has read since the last call.
    pub fn update(&mut self, mailbox: &Mailbox) {
        let since = self.records.first().filter(|_| self.is_of_one_send).map(|record| {
            mailbox.all().find(|mail| self.is_on_record(mail)).map_or(record.at, |copy| copy.headers.date)
        });
        let current = || mailbox.all().filter(|mail| Some(mail.headers.date) >= since);
        self.update_copies(
            current().filter(|mail| mail.is_copy_of(self.id) || self.is_on_record(mail)).collect(),
        );

        let threads = self.threads();
        let is_in_thread =
            |mail: &Fetched| threads.iter().any(|thread| mail.headers.thread.as_ref() == Some(thread));
        let names_a_send =
            |mail: &ParsedMail| self.records.iter().any(|record| mail.mentions(record.send_id));
        let is_about_it = |mail: &&Fetched| {
            is_in_thread(mail)
                || mail.named.contains(&self.id)
                || mail.parsed.as_ref().is_some_and(names_a_send)
        };
        let mut mails: Vec<_> = current().filter(is_about_it).collect();
        mails.sort_by_key(|mail| mail.headers.date);
        self.failure = self.failure_among(&mails, mailbox.config);
        self.update_replies(&mails, is_in_thread, mailbox.config);
    }

    fn update_copies(&mut self, read: Vec<&Fetched>) {
        let mut copies: Vec<_> = read.iter().map(|mail| SentCopy::of_mail(mail)).collect();
        let on_record = self.records.iter().filter_map(SentCopy::of_record);
        copies.extend(on_record.filter(|copy| read.iter().all(|mail| mail.headers.id != copy.message)));
        copies.sort_by_key(|copy| copy.date);
        let on_record = self.records.iter().flat_map(|record| [record.subject.as_str(), &record.body]);
        let texts = read.iter().filter_map(|mail| mail.parsed.as_ref()).flat_map(|mail| mail.text.texts());
        let sent_texts = on_record.chain(texts).map(str::to_owned).collect();
        // How a reply reads depends on what was sent, and in which threads.
        if (&copies, &sent_texts) != (&self.copies, &self.sent_texts) {
            (self.copies, self.sent_texts, self.replies) = (copies, sent_texts, Vec::new());
        }
    }

    /// Classifies each new reply. One is classified again only if a mail that it may quote turns up later.
    fn update_replies(
        &mut self,
        mails: &[&Fetched],
        is_in_thread: impl Fn(&Fetched) -> bool,
        config: &Config,
    ) {
        let mut context = forms::Context {
            requests: vec![Request::of_text(self.id, &self.sent_texts.join("\n"))],
            sent: self.sent_texts.iter().map(String::as_str).collect(),
            addresses: vec![&config.account, &config.charlie],
            boilerplate: &config.boilerplate,
            ..forms::Context::default()
        };
        for (place, (mail, parsed, is_verified)) in from_charlie(mails, config).into_iter().enumerate() {
            if self.replies.get(place).is_none_or(|known| known.message != mail.headers.id) {
                self.replies.truncate(place);
                self.replies.push(Reply {
                    message: mail.headers.id.clone(),
                    date: mail.headers.date,
                    classified: forms::classify(&parsed.text, &context),
                    is_verified,
                    is_in_thread: is_in_thread(mail)
                        || reading::event_ids(&parsed.text.subject).contains(&self.id),
                });
            }
            context.earlier.extend(is_verified.then_some(&parsed.text));
        }
    }

    /// Finds a notice that takes back the last copy. A forward in the same thread can fail too, and does not count.
    fn failure_among(&self, mails: &[&Fetched], config: &Config) -> Option<Answer> {
        let last_read =
            mails.iter().rfind(|mail| self.copies.iter().any(|copy| copy.message == mail.headers.id));
        let since = last_read.map(|copy| copy.headers.date);
        let sent_next = mails.iter().find(|mail| has_left(&mail.headers) && Some(mail.headers.date) > since);
        mails.iter().filter(|mail| Some(mail.headers.date) >= since).find_map(|mail| {
            let notice = mail.parsed.as_ref()?;
            let is_charlies = notice.author(&config.charlie).0 == Some(Author::Charlie);
            // Gmail's own notice names no recipient, so it is about the mail that was sent just before it.
            let follows_the_copy = sent_next.is_none_or(|next| mail.headers.date < next.headers.date);
            match notice.automatic? {
                Automatic::Bounce if notice.mentions(&config.charlie) && !is_charlies => {
                    Some(Answer::Bounced)
                }
                Automatic::NotSent if follows_the_copy => Some(Answer::NotSent),
                _ => None,
            }
        })
    }

    /// Charlie's verified replies, oldest first.
    pub fn replies(&self) -> impl DoubleEndedIterator<Item = &Reply> {
        self.replies.iter().filter(|reply| reply.is_verified)
    }

    fn outcome(&self) -> Option<Outcome> {
        forms::standing_outcome(self.replies().map(|reply| &reply.classified), self.id)
    }

    /// Whether Charlie has acted on the only copy, so that no more mail is expected.
    pub fn is_finished(&self) -> bool {
        matches!(self.outcome(), Some(Outcome::Done(_))) && self.copies.len() < 2
    }

    /// Whether the action ran again after a copy that Charlie should have known for a repeat.
    fn was_acted_on_twice(&self) -> bool {
        let is_done =
            |reply: &&Reply| reply.classified.outcomes(self.id).any(|said| said.proves() == State::Acted);
        let runs =
            forms::runs_of_the_action(self.replies().filter(is_done), |reply| &reply.classified, self.id);
        runs.array_windows().any(|[first, second]| {
            let mut copies = self.copies.iter().rev().filter(|copy| copy.date <= second.date);
            copies.next().is_some_and(|repeat| {
                copies.any(|original| {
                    original.date <= first.date && repeat.date < original.date.plus(DEDUPE_WINDOW)
                })
            })
        })
    }

    pub fn status(&self) -> Status {
        let (state, answer) = match self.outcome() {
            Some(outcome) => (outcome.proves(), Answer::of(outcome)),
            None if self.failure.is_some() || self.copies.is_empty() => (State::None, self.failure.clone()),
            None => (State::Delivered, None),
        };
        let has_unverified = self
            .replies
            .iter()
            .any(|reply| !reply.is_verified && reply.classified.outcomes(self.id).next().is_some());
        let acted_twice = self.was_acted_on_twice();
        let has_more = self.replies().any(|reply| {
            !reply.is_in_thread
                && reply.classified.unrecognised.iter().any(|sentence| {
                    sentence.place == Place::Own && !reading::event_ids(&sentence.text).contains(&self.id)
                })
        });
        let notes = [(acted_twice, ACTED_TWICE), (has_more, MORE_ELSEWHERE), (has_unverified, UNVERIFIED)];
        let notes = notes.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| note.to_owned());
        let notes = notes.chain(self.other_words(answer.as_ref())).collect();
        let attempt = self.records.first().filter(|_| self.is_of_one_send).cloned();
        Status { answer, notes, acted_twice, attempt, ..Status::new(self.id, state) }
    }

    /// Charlie's unrecognised words about the event, less those that the answer shows or has made stale.
    fn other_words(&self, answer: Option<&Answer>) -> Option<String> {
        let outcomes = self.replies().flat_map(|reply| reply.classified.outcomes(self.id));
        let answers = outcomes.filter_map(Answer::of);
        let shown: Vec<_> =
            answers.filter(|said| Some(said) == answer || matches!(said, Answer::Waiting(_))).collect();
        let is_shown = |words: &str| {
            shown.iter().filter_map(Answer::words).any(|shown| {
                let start = shown.split(". ").next().unwrap_or_default().trim_end_matches('.');
                !shown.is_empty() && (shown.contains(words) || words.trim_end_matches('.').ends_with(start))
            })
        };
        let (mut said, opening) = (Vec::new(), format!("{}:", self.id));
        for reply in self.replies() {
            for sentence in own_sentences(&reply.classified) {
                // Under another subject a mail may be a digest of private matters, so only what names the event is shown.
                let is_about_it = reply.is_in_thread || reading::event_ids(sentence).contains(&self.id);
                let words = sentence.split_once(&opening).map_or(sentence, |(_, rest)| rest.trim());
                said.extend((is_about_it && !is_shown(words)).then_some(words));
            }
        }
        charlie_wrote(said)
    }
}

impl SentCopy {
    fn of_mail(Fetched { headers, .. }: &Fetched) -> Self {
        Self { message: headers.id.clone(), date: headers.date, thread: headers.thread.clone() }
    }

    fn of_record(record: &SendRecord) -> Option<Self> {
        Some(Self { message: record.message.clone()?, date: record.at, thread: record.thread.clone() })
    }
}

/// The mails from Charlie's address, each delivery once, and whether Gmail vouches for each.
fn from_charlie<'m>(mails: &[&'m Fetched], config: &Config) -> Vec<(&'m Fetched, &'m ParsedMail, bool)> {
    let mut found: Vec<(_, &ParsedMail, _)> = Vec::new();
    for mail in mails.iter().filter(|mail| !has_left(&mail.headers)) {
        let Some(parsed) = &mail.parsed else { continue };
        let is_verified = match parsed.author(&config.charlie).0 {
            Some(Author::Charlie) => true,
            Some(Author::Unverified) => false,
            _ => continue,
        };
        let delivery = |mail: &'m ParsedMail| (mail.message_id.as_deref(), &mail.text);
        let is_repeat = found.iter().any(|(_, first, was_verified)| {
            *was_verified == is_verified && mail::is_second_delivery(delivery(first), delivery(parsed))
        });
        found.extend((!is_repeat).then_some((*mail, parsed, is_verified)));
    }
    found
}

/// The unrecognised sentences that stand in the author's own words.
pub fn own_sentences(mail: &Classified) -> impl Iterator<Item = &str> {
    let own = mail.unrecognised.iter().filter(|sentence| matches!(sentence.place, Place::Own | Place::Code));
    own.map(|sentence| sentence.text.as_str())
}

/// The note that passes on these sentences, each once.
pub fn charlie_wrote(mut said: Vec<&str>) -> Option<String> {
    let mut seen = BTreeSet::new();
    said.retain(|sentence| seen.insert(*sentence));
    (!said.is_empty()).then(|| format!("Charlie wrote: “{}”", text::one_line(&said.join(" "))))
}
