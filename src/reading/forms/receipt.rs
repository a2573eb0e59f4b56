//! The fixed forms: section 4's receipts, the answers that events ask for, and Test 3's report.

use std::collections::BTreeSet;

use super::{
    claim::{Claim, Outcome, REPORT, Requested, WAITING},
    context::Known,
    courtesy::is_courtesy,
    sentence::{LONGEST_FORM, Sentence},
};
use crate::{
    protocol::EventId,
    reading::words::{ids_in, is_in, is_link, plain, words},
};

/// These may stand beside an answer and its id.
const FILLERS: &str = "event|eventid|id|for";

/// A fixed form at the start of some sentences.
pub struct Form {
    pub claims: Vec<Claim>,
    /// How many of the sentences it takes.
    pub length: usize,
    pub has_no_free_text: bool,
}

/// `named` are the ids that the mail names, one of which a bare ACK may be for.
pub fn find(sentences: &[Sentence], known: &Known, named: &BTreeSet<EventId>) -> Option<Form> {
    let first = sentences.first()?;
    if let Some((before, event, outcome)) = opening(&first.text) {
        let is_unquoted = before.chars().all(|c| !"\"'{[(<=|".contains(c));
        // A list's number may stand before it.
        let digits = before.bytes().take(2).take_while(u8::is_ascii_digit).count();
        let before = &before[digits..];
        return (is_unquoted && is_courtesy(before, &known.names))
            .then(|| receipt(event, outcome, sentences, known));
    }
    let is_bare = !first.text.contains(['"', '{', '<', '=']);
    let fixed_answer = || {
        let length =
            known.context.fixed_answers.iter().find_map(|answer| spans(answer, &first.text, sentences))?;
        Some(Form { claims: vec![Claim::FixedAnswer], length, has_no_free_text: true })
    };
    is_bare.then(|| bare_answer(first, known, named).or_else(|| file(first, known)).or_else(fixed_answer))?
}

/// Splits a sentence at `Event <id>:` into what stands before that, the id, and the outcome.
pub fn opening(sentence: &str) -> Option<(&str, EventId, &str)> {
    let marks = [' ', '*', '_', '`', '<', '>'];
    let (start, event) = ids_in(sentence).next()?;
    let before = sentence[..start].trim_end_matches(marks);
    let (before, label) = before.split_at_checked(before.len().checked_sub("event".len())?)?;
    let outcome = sentence[start + event.to_string().len()..].trim_start_matches(marks).strip_prefix(':')?;
    label.eq_ignore_ascii_case("event").then_some((
        before,
        event,
        outcome.trim_start_matches(['*', '_', '`', ' ']),
    ))
}

fn receipt(event: EventId, text: &str, sentences: &[Sentence], known: &Known) -> Form {
    let all = words(text);
    let (head, tail) = head_and_tail(text);
    // Free text runs to the end of its paragraph.
    let more = sentences.iter().skip(1).take_while(|next| {
        next.is_in_same_paragraph && opening(&next.text).is_none() && !known.is_courtesy(next)
    });
    let more: Vec<_> = more.take(LONGEST_FORM).map(|next| next.text.as_str()).collect();
    let whole = |start: &str| [&[start], &more[..]].concat().join(" ").trim().to_owned();
    let fixed = |wanted: &str| spans(wanted, tail, sentences);
    let fixed_answer = known.context.fixed_answers.iter().find_map(|answer| fixed(answer));

    let (mut claims, mut length) = (Vec::new(), 1);
    let (outcome, has_no_free_text) = match head.as_str() {
        _ if let Some(answer) = answer_among(&all, text, event, "done|received", known) => {
            claims.push(Claim::Requested(event, answer.clone()));
            (Outcome::Done(answer.to_string()), true)
        }
        "received" if !tail.starts_with('?') => (Outcome::Received, is_courtesy(tail, &known.names)),
        "duplicate" => {
            let rest = all[1..].join(" ").replace("re run", "rerun");
            match rest.strip_prefix("not rerun") {
                Some(after) if !after.starts_with(" ?") => {
                    (Outcome::Duplicate, is_courtesy(after, &known.names))
                }
                None if rest.is_empty() => (Outcome::Duplicate, true),
                _ => (Outcome::Other(whole(text)), false),
            }
        }
        "blocked" => {
            claims.extend(fixed(REPORT).map(|_| Claim::Report(event)));
            claims.extend(fixed_answer.map(|_| Claim::FixedAnswer));
            let fixed_length = fixed(REPORT).or(fixed(WAITING)).or(fixed_answer);
            length = fixed_length.unwrap_or(1);
            let reason = whole(tail);
            let is_waiting =
                matches!(&words(&reason)[..], [first, second, ..] if first == "waiting" && second == "for");
            let outcome = if is_waiting { Outcome::Waiting(reason) } else { Outcome::Blocked(reason) };
            (outcome, fixed_length.is_some() || all.len() == 1)
        }
        "done" if all.len() == 1 => (Outcome::Done(whole(if more.is_empty() { "done" } else { "" })), true),
        "done" if !tail.starts_with('?') => (Outcome::Done(whole(tail)), fixed_answer == Some(1)),
        _ => (Outcome::Other(whole(text)), false),
    };
    // What an event of another run was asked to do is unknown, so its outcome is for a reviewer.
    let is_ours = known.context.requests.iter().any(|request| request.event == event);
    let has_no_free_text = has_no_free_text && (is_ours || !matches!(outcome, Outcome::Done(_)));
    claims.insert(0, Claim::Receipt(event, outcome));
    Form { claims, length, has_no_free_text }
}

/// Splits an outcome at its first punctuation or link, into the words before that and the text after it.
fn head_and_tail(outcome: &str) -> (String, &str) {
    let is_end = |&(at, c): &(usize, char)| match c {
        // "done-ish" is one word, but "blocked-waiting for you" is a receipt that was typed without spaces.
        '-' => {
            outcome[..at].ends_with(' ')
                || outcome[at..].contains(' ')
                || !outcome[..at].eq_ignore_ascii_case("done")
        }
        ' ' => outcome[at + 1..].split(' ').next().is_some_and(is_link),
        _ => ",;:.!(".contains(c),
    };
    match outcome.char_indices().find(is_end) {
        Some((at, _)) => (words(&outcome[..at]).join(" "), outcome[at + 1..].trim_start_matches(['-', ' '])),
        None => (words(outcome).join(" "), ""),
    }
}

/// How many sentences spell out `wanted`, if `start` stands for the first of them.
fn spans(wanted: &str, start: &str, sentences: &[Sentence]) -> Option<usize> {
    let (wanted, mut said) = (words(wanted), words(start));
    let mut rest = sentences.iter().skip(1).take_while(|next| next.place == sentences[0].place);
    let mut length = 1;
    while said.len() < wanted.len() && wanted.starts_with(&said) {
        said.extend_from_slice(&rest.next()?.words);
        length += 1;
    }
    (said == wanted).then_some(length)
}

/// The answer that `event` asked for, if the words hold that and nothing but its id, fillers and `allowed`.
fn answer_among(
    words: &[String],
    text: &str,
    event: EventId,
    allowed: &str,
    known: &Known,
) -> Option<Requested> {
    let request = known.context.requests.iter().find(|request| request.event == event)?;
    let id = event.to_string();
    let rest: Vec<_> =
        words.iter().filter(|word| **word != id && !is_in(word, FILLERS) && !is_in(word, allowed)).collect();
    match rest[..] {
        [word] if word == "ack" && request.asks_for_ack && text.contains("ACK") => Some(Requested::Ack),
        [word] => {
            request.word.clone().filter(|joined| joined.eq_ignore_ascii_case(word)).map(Requested::Word)
        }
        _ => None,
    }
}

/// `ACK <id>`, or the joined word, or a line that only gives the id for one of these.
fn bare_answer(sentence: &Sentence, known: &Known, named: &BTreeSet<EventId>) -> Option<Form> {
    let form = |claims| Form { claims, length: 1, has_no_free_text: true };
    let own_id = ids_in(&sentence.text).next().map(|(_, id)| id);
    let only_id = named.first().copied().filter(|_| named.len() == 1);
    known.context.requests.iter().find_map(|request| {
        let (event, is_named) = (request.event, own_id.or(only_id) == Some(request.event));
        let is_id = |word: &&String| is_in(word, FILLERS) || **word == event.to_string();
        let rest: Vec<_> = sentence.words.iter().filter(|word| !is_id(word)).collect();
        match answer_among(&sentence.words, &sentence.text, event, "", known) {
            Some(Requested::Ack) if !is_named => None,
            Some(answer) => Some(form(vec![Claim::Requested(event, answer)])),
            None if own_id != Some(event) => None,
            // An ACK that was not asked for acknowledges the event, and no more.
            None if rest == ["ack"] && sentence.text.contains("ACK") => Some(Form {
                has_no_free_text: false,
                ..form(vec![Claim::Receipt(event, Outcome::Other("ACK".to_owned()))])
            }),
            // A line that gives only the id is accounted for, and claims nothing.
            None => rest.is_empty().then(|| form(Vec::new())),
        }
    })
}

/// `File <name>: received.` Prose that names the file could as well say that it is missing.
fn file(sentence: &Sentence, known: &Known) -> Option<Form> {
    let name = known.context.files.iter().find(|name| names_file(&sentence.text, name))?;
    let text = sentence.text.to_lowercase();
    let (before, after) = text.split_once(&plain(name).to_lowercase())?;
    let (head, tail) = head_and_tail(after.trim_start_matches(['*', '_', '`', ' ', ':']));
    let is_form = words(before).iter().all(|word| word == "file") && head == "received";
    (is_form && !tail.starts_with('?')).then(|| Form {
        claims: vec![Claim::File((*name).to_owned())],
        length: 1,
        has_no_free_text: is_courtesy(tail, &known.names),
    })
}

/// Whether the name stands in the text by itself, and not inside a longer name.
pub fn names_file(text: &str, name: &str) -> bool {
    let (text, name) = (text.to_lowercase(), plain(name).to_lowercase());
    let is_in_name = |c: char| c.is_alphanumeric() || "-_".contains(c);
    text.match_indices(&name).any(|(at, _)| {
        let (before, after) = (&text[..at], &text[at + name.len()..]);
        !before.trim_end_matches('.').ends_with(is_in_name)
            && !after.trim_start_matches('.').starts_with(is_in_name)
    })
}
