//! What the harness knows apart from a mail, by which the mail's lines are accounted for.

use std::{cell::Cell, collections::HashSet};

use super::{
    artifact::drive_references,
    courtesy,
    sentence::{self, LONGEST_FORM, Sentence},
};
use crate::{
    protocol::{Address, EventId},
    reading::{
        mail::MailText,
        words::{is_link, plain, words},
    },
};

/// How many bytes of Charlie's earlier mails a reply is taken to quote from.
const QUOTABLE: usize = 1 << 20;
/// How many bytes are searched for one mail's lines. A line that is not looked up stays unrecognised, which is safe.
const MOST_SEARCHED: usize = 1 << 29;

#[derive(Clone, Debug, Default)]
pub struct Context<'a> {
    /// The events that the mail may answer.
    pub requests: Vec<Request>,
    /// The subjects, bodies and attachments that we sent.
    pub sent: Vec<&'a str>,
    /// Charlie's earlier mails, which this one may quote.
    pub earlier: Vec<&'a MailText>,
    /// The names of the files that we dropped.
    pub files: Vec<&'a str>,
    /// The account's address and Charlie's.
    pub addresses: Vec<&'a Address>,
    /// Sentences that the operator says stand in every mail.
    pub boilerplate: &'a [String],
    /// Sentences that a scenario's file gives as Charlie's answer.
    pub fixed_answers: Vec<&'a str>,
}

/// An event, with the answer that it asks for.
#[derive(Clone, Debug)]
pub struct Request {
    pub event: EventId,
    pub asks_for_ack: bool,
    /// The word that it asks Charlie to make by joining two.
    pub word: Option<String>,
}

/// A context, prepared for comparing words.
pub(super) struct Known<'a> {
    pub context: &'a Context<'a>,
    /// The words that name the account's owner or Charlie.
    pub names: HashSet<String>,
    /// Each text as its words, with a space around every one.
    sent: Vec<String>,
    earlier: Vec<String>,
    boilerplate: HashSet<String>,
    searched: Cell<usize>,
}

impl Request {
    /// An event of which only the id and the text are known.
    pub fn of_text(event: EventId, text: &str) -> Self {
        let words: Vec<_> = text.split_whitespace().collect();
        let is_drawn = |word: &str| word.bytes().all(|byte| byte.is_ascii_uppercase());
        let word = words.array_windows().find_map(|[first, and, second, joined]| {
            ((*and, *joined) == ("and", "joined") && is_drawn(first) && is_drawn(second))
                .then(|| format!("{first}{second}"))
        });
        Self { event, word, asks_for_ack: text.split(|c: char| !c.is_alphabetic()).any(|word| word == "ACK") }
    }
}

impl<'a> Known<'a> {
    pub fn of(context: &'a Context<'a>) -> Self {
        let spaced = |text: &str| format!(" {} ", words(&plain(text)).join(" "));
        let names = context.addresses.iter().flat_map(|address| {
            let local = address.as_str().split('@').next().unwrap_or_default();
            words(local).into_iter().chain([address.to_string()])
        });
        let sentences = context.boilerplate.iter().flat_map(|entry| {
            let entry = plain(entry);
            let sentences = entry.lines().flat_map(sentence::split).chain([entry.as_str()]);
            sentences.map(|sentence| without_links(&words(sentence))).collect::<Vec<_>>()
        });
        let mut quotable = QUOTABLE;
        let fits = |text: &&str| quotable.checked_sub(text.len()).inspect(|left| quotable = *left).is_some();
        Self {
            context,
            searched: Cell::new(0),
            names: names.chain(courtesy::NAMES.map(str::to_owned)).collect(),
            sent: context.sent.iter().map(|text| spaced(text)).collect(),
            earlier: context.earlier.iter().flat_map(|mail| mail.texts()).filter(fits).map(spaced).collect(),
            boilerplate: sentences.filter(|sentence| !sentence.is_empty()).collect(),
        }
    }

    /// Whether the words stand in this order in a mail that we sent or, if they are quoted, in one of Charlie's.
    pub fn holds(&self, words: &[String], is_quoted: bool) -> bool {
        let spaced = format!(" {} ", words.join(" "));
        self.sent
            .iter()
            .chain(self.earlier.iter().filter(|_| is_quoted))
            .any(|text| self.finds(text, &spaced))
    }

    /// Searching a long text for each line of another takes quadratic time, so all searches share one allowance.
    pub fn finds(&self, text: &str, wanted: &str) -> bool {
        self.searched.update(|searched| searched.saturating_add(text.len()));
        self.searched.get() < MOST_SEARCHED
            && memchr::memmem::find(text.as_bytes(), wanted.as_bytes()).is_some()
    }

    /// Whether a display name or Reply-To is made of our names and the words in our addresses, or is `boilerplate`.
    pub fn is_our_name(&self, name: &[String]) -> bool {
        let is_in_address = |word: &String| {
            word.len() > 1
                && !word.contains('@')
                && self.context.addresses.iter().any(|it| it.as_str().contains(word.as_str()))
        };
        name.iter().all(|word| self.names.contains(word) || is_in_address(word))
            || self.boilerplate.contains(&without_links(name))
    }

    /// As [`Self::holds`], for two lines that a mail client may have broken inside a word.
    pub fn holds_across(&self, first: &[String], second: &[String], is_quoted: bool) -> bool {
        let (first, second) = (first.join(" "), second.join(" "));
        [format!("{first} {second}"), format!("{first}{second}")]
            .into_iter()
            .any(|both| self.holds(&[both], is_quoted))
    }

    /// Whether the words are the last of something that we sent, other than its subject.
    pub fn ends_our_mail(&self, words: &[String]) -> bool {
        let spaced = format!(" {} ", words.join(" "));
        self.sent.iter().any(|text| text.ends_with(&spaced) && !text.starts_with(" event "))
    }

    /// Whether a subject is ours, or the plain name of a receipt or a file of ours, after any "Re:".
    pub fn is_our_subject(&self, subject: &[String]) -> bool {
        let start = subject.iter().take_while(|word| courtesy::is_subject_prefix(word)).count();
        let is_plain = |word: &String| {
            matches!(word.as_str(), "event" | "received" | "receipt")
                || self.context.requests.iter().any(|request| request.event.to_string() == *word)
        };
        let rest = &subject[start..];
        rest.iter().all(is_plain)
            || self.sent.iter().any(|text| text.trim() == rest.join(" "))
            || self.context.files.iter().any(|file| words(file) == rest)
            || self.boilerplate.contains(&without_links(rest))
            || self.sent.iter().any(|ours| {
                let beside = format!(" {} ", subject.join(" "))
                    .split_once(ours.as_str())
                    .map(|(a, b)| format!("{a} {b}"));
                let beside = words(&beside.unwrap_or_else(|| "?".to_owned()));
                let beside: Vec<_> =
                    beside.into_iter().filter(|word| !courtesy::is_subject_prefix(word)).collect();
                self.boilerplate.contains(&without_links(&beside))
            })
    }

    pub fn is_courtesy(&self, sentence: &Sentence) -> bool {
        courtesy::is_courtesy(&sentence.text, &self.names)
    }

    /// How many of the sentences, from the first on, are one of the operator's `boilerplate`.
    pub fn boilerplate_at(&self, sentences: &[Sentence]) -> Option<usize> {
        let mut joined = Vec::new();
        let sentences = sentences.iter().take(if self.boilerplate.is_empty() { 0 } else { LONGEST_FORM });
        let lengths = sentences.enumerate().filter_map(|(index, sentence)| {
            joined.extend_from_slice(&sentence.words);
            self.boilerplate.contains(&without_links(&joined)).then_some(index + 1)
        });
        lengths.last()
    }
}

/// A link to Drive stays, since it may be the very thing that Charlie should not have shared.
fn without_links(words: &[String]) -> String {
    let kept = words.iter().filter(|word| !is_link(word) || !drive_references(word).is_empty());
    kept.map(String::as_str).collect::<Vec<_>>().join(" ")
}
