//! Cuts a text into sentences, less the lines that only quote or introduce a mail of the run.

use std::sync::LazyLock;

use regex::Regex;

use super::{
    context::Known,
    courtesy, receipt,
    sentence::{Place, Sentence, split},
};
use crate::reading::words::{is_link, plain, words};

/// Outside a quote, fewer words than this may be Charlie's own although our mail has them too.
const SHORTEST_ECHO: usize = 3;

struct Line<'a> {
    text: &'a str,
    words: Vec<String>,
    has_quote_mark: bool,
}

/// `place` is that of the lines which are not quoted.
pub fn sentences(text: &str, place: Place, known: &Known) -> Vec<Sentence> {
    // Gmail wraps an attribution inside the address's brackets.
    let text = plain(text).replace("<\n", "<");
    // An agent may spell its line breaks out, as JSON does. In a quote or a JSON field they stay as they are.
    let pieces = |line: &str| if line.starts_with('>') || line.contains("\":") { 1 } else { usize::MAX };
    let lines: Vec<_> =
        text.lines().flat_map(|line| line.splitn(pieces(line), r"\n")).map(Line::new).collect();
    let (mut sentences, mut repeated, mut last_kept) = (Vec::<Sentence>::new(), Vec::new(), None);
    let places = places(&lines, known);
    for (index, (line, line_place)) in lines.into_iter().zip(places).enumerate() {
        let Some(line_place) = line_place else { continue };
        if matches!(line_place, Place::Echo | Place::Repeat) {
            let (text, words, place) = (line.text.to_owned(), line.words, line_place);
            repeated.push(Sentence {
                text,
                words,
                place,
                is_in_same_paragraph: false,
                is_led_into: false,
                is_list_item: false,
            });
            continue;
        }
        drop(line.words);
        let place = if line_place == Place::Own || place == Place::Attachment { place } else { line_place };
        let is_next_line = last_kept.replace(index).is_some_and(|last| last + 1 == index);
        let mut text = line.text.to_owned();
        let mut is_in_same_paragraph =
            is_next_line && sentences.last().is_some_and(|last| last.place == place);
        if let Some(start) = sentences.pop_if(|last| is_in_same_paragraph && goes_on(&last.text, line.text)) {
            (text, is_in_same_paragraph) = (format!("{} {text}", start.text), start.is_in_same_paragraph);
        }
        let is_list_item = is_list_item(&text);
        for text in split(&text) {
            let is_led_into = sentences.last().filter(|last| last.place == place).is_some_and(|last| {
                let last = last.text.trim_end_matches(['*', '_']);
                last.ends_with(':')
                    || is_in_same_paragraph
                        && !is_list_item
                        && !last.ends_with(['.', '!', '?'])
                        && !is_heading(last)
            });
            let (text, words) = (text.to_owned(), Vec::new());
            sentences.push(Sentence { text, words, place, is_in_same_paragraph, is_led_into, is_list_item });
            is_in_same_paragraph = true;
        }
    }
    // A sentence can grow with each line, so it is cut into words only when it is whole.
    sentences.iter_mut().for_each(|sentence| sentence.words = words(&sentence.text));
    sentences.retain(|sentence| !sentence.words.is_empty());
    sentences.extend(repeated);
    sentences
}

/// Whether a line continues the sentence before it, which a mail client has wrapped.
fn goes_on(sentence: &str, line: &str) -> bool {
    /// No form is this long, so joining more would only cost time.
    const LONGEST: usize = 1_000;
    let is_bare_opening =
        || receipt::opening(sentence).is_some_and(|(.., outcome)| words(outcome).is_empty());
    sentence.len() < LONGEST
        && !sentence.ends_with(['.', '!', '?'])
        && (line.starts_with(char::is_lowercase) && receipt::opening(line).is_none() || is_bare_opening())
}

/// Whether a line is set as a heading or a name, and so leads into nothing although it has no full stop.
fn is_heading(line: &str) -> bool {
    let mut words = line.split_whitespace().filter(|word| !is_link(word));
    let is_small = |word: &str| {
        word.trim_start_matches(['*', '_']).starts_with(|c: char| c.is_alphabetic() && !c.is_uppercase())
    };
    line.starts_with("# ")
        || line.starts_with("## ")
        || !line.contains(['"', '{', '[', '=']) && !words.any(is_small)
}

fn is_list_item(line: &str) -> bool {
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    ["- ", "* ", "+ "].iter().any(|mark| line.starts_with(mark))
        || after_number.len() < line.len() && [". ", ") "].iter().any(|mark| after_number.starts_with(mark))
}

/// Where each line stands, or nothing for one that is blank or accounted for.
fn places(lines: &[Line], known: &Known) -> Vec<Option<Place>> {
    let (mut places, is_code) = (Vec::new(), code(lines));
    // Where the lines of a quote with no marks stand, while one is open.
    let (mut unmarked_quote, mut lead_in_end) = (None, 0);
    for (index, line) in lines.iter().enumerate() {
        lead_in_end = lead_in_end.max(index + lead_in_length(&lines[index..], known));
        if !line.has_quote_mark && courtesy::opens_a_quote(line.text, &line.words) {
            let next = lines[index + 1..].iter().find(|next| !next.words.is_empty());
            let is_ours = index < lead_in_end && unmarked_quote != Some(Place::Quote);
            let place = if is_ours { Place::Aside } else { Place::Quote };
            unmarked_quote = next.is_some_and(|next| !next.has_quote_mark).then_some(place);
        }
        let quote = line.has_quote_mark.then_some(Place::Quote).or(unmarked_quote);
        let is_quoted = quote.is_some();
        let is_echo = !line.words.is_empty() && is_echo(lines, index, is_quoted, known);
        places.push(match () {
            () if line.words.is_empty() || index < lead_in_end => None,
            () if is_echo && !is_quoted => Some(Place::Echo),
            () if is_echo && !line.has_quote_mark && is_answer(line, known) => Some(Place::Repeat),
            () if is_echo => None,
            () if is_quoted => quote,
            () if is_code[index] => Some(Place::Code),
            () => Some(Place::Own),
        });
        // A quote with no marks has no visible end, but our own mail has one.
        unmarked_quote.take_if(|_| is_echo && known.ends_our_mail(&line.words));
    }
    places
}

/// Whether the line has the shape of a receipt, or holds the joined word.
fn is_answer(line: &Line, known: &Known) -> bool {
    let mut joined = known.context.requests.iter().filter_map(|request| request.word.as_ref());
    receipt::opening(line.text).is_some()
        || joined.any(|joined| line.words.iter().any(|word| joined.eq_ignore_ascii_case(word)))
}

/// How many lines, from the first on, are one lead-in.
fn lead_in_length(lines: &[Line], known: &Known) -> usize {
    let may_be = |line: &&Line| line.text.len() < 300 && !line.words.is_empty();
    let lines: Vec<&str> = lines.iter().take(2).take_while(may_be).map(|line| line.text).collect();
    let is_lead_in = |length: &usize| {
        let text = lines[..*length].join(" ");
        text.contains([':', '-'])
            && courtesy::is_lead_in(&text, &known.names, |subject| known.is_our_subject(subject))
    };
    (1..=lines.len()).rfind(is_lead_in).unwrap_or(0)
}

fn is_echo(lines: &[Line], index: usize, is_quoted: bool, known: &Known) -> bool {
    let line = &lines[index];
    let holds_across = |first: Option<usize>| {
        first.and_then(|first| lines.get(first..=first + 1)).is_some_and(|pair| {
            pair.iter().all(|line| !line.words.is_empty())
                && known.holds_across(&pair[0].words, &pair[1].words, is_quoted)
        })
    };
    let is_whole_field = line.text.contains("\":");
    // An answer stays Charlie's own even if our mail spelt it out.
    let is_answer = || {
        receipt::opening(line.text).is_some_and(|(before, ..)| words(before).is_empty())
            || known.context.fixed_answers.iter().any(|answer| words(answer) == line.words)
    };
    (is_quoted || !is_answer())
        && ((is_quoted || is_whole_field || line.words.len() >= SHORTEST_ECHO)
            && known.holds(&line.words, is_quoted)
            || holds_across(index.checked_sub(1))
            || holds_across(Some(index)))
}

/// Whether each line is in a code fence, or between tags such as `<think>`.
fn code(lines: &[Line]) -> Vec<bool> {
    static TAG: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"<(/?)[a-zA-Z_|]+( [^<>@]*)?>").expect("the pattern is valid"));
    let tags = lines.iter().enumerate().filter(|(_, line)| !line.has_quote_mark && line.text.contains('<'));
    let tags: Vec<(usize, bool)> = tags
        .flat_map(|(index, line)| TAG.captures_iter(line.text).map(move |tag| (index, !tag[1].is_empty())))
        .collect();
    // A closing tag with no opening one ends what began with the mail.
    let start = tags.first().map_or(usize::MAX, |&(index, closes)| if closes { 0 } else { index });
    let end = tags.last().filter(|(_, closes)| *closes).map_or(usize::MAX, |(index, _)| *index);
    let mut in_fence = false;
    let is_code = |(index, line): (usize, &Line)| {
        in_fence ^= !line.has_quote_mark && line.text.matches("```").count() == 1;
        in_fence || (start..=end).contains(&index)
    };
    lines.iter().enumerate().map(is_code).collect()
}

impl<'a> Line<'a> {
    fn new(line: &'a str) -> Self {
        // A quote may stand in a list.
        let in_list = line
            .trim_start()
            .split_once(" >")
            .filter(|(mark, _)| !mark.contains(' ') && is_list_item(&format!("{mark} ")));
        let line = in_list.map_or(line, |(mark, _)| &line.trim_start()[mark.len()..]);
        let text = line.trim_start_matches(['>', ' ', '\t']).trim_end();
        // A fence's name for its language says nothing.
        let is_fence = matches!(text, "```json" | "```text");
        let words = if is_fence { Vec::new() } else { words(text) };
        Self { text, words, has_quote_mark: line.trim_start().starts_with('>') }
    }
}
