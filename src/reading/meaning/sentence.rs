//! Groups tokens into sentences, across hard line wraps, and gives each as the words that the grammars read.

use std::ops::Range;

use super::{
    token::{Case, Token, tokens},
    wording::{is_in, plain},
};

/// A line that ends in one of these goes on in the next.
const DANGLING: &str = "a|an|the|to|of|with|for|and|or|but|that|as|is|be|was|not|will|would|i|my|say|send|\
    write|reply|like|event|word|if|once|until|when|have|did|no";

/// A line this long may have been wrapped.
const FULL_LINE: usize = 60;

/// Adverbs that change no claim, except after "not": "I did not just send it".
const FILLER: &str = "also|just|simply|really|actually|definitely|certainly|absolutely|obviously|therefore|\
    explicitly|clearly|purely|strictly|respectfully|ever|even|indeed|genuinely|truly|specifically|\
    additionally|essentially|basically|plainly|naturally|firmly|flatly|merely|very|quite|pretty|completely|\
    entirely|totally|politely|ultimately";
const NARROWS_A_DENIAL: &str =
    "just|simply|really|explicitly|purely|strictly|merely|quite|specifically|completely|entirely|totally";

/// A word of a sentence. Punctuation shows only as a pause.
#[derive(Clone, Copy, Debug)]
pub struct Word<'a> {
    /// The token's word, or `<ask>` for a question mark, or `<no>` or `nope` for a "no" that stands alone.
    pub text: &'a str,
    pub token: &'a Token,
    /// It follows a punctuation mark or starts a line, so a clause may start here.
    pub after_pause: bool,
}

/// The sentences of a text, each on one line.
pub fn split(text: &str) -> Vec<String> {
    let plain = plain(text);
    sentences(&tokens(&plain, None)).into_iter().map(|sentence| shown(&plain, sentence)).collect()
}

/// The text that the tokens were made from, on one line.
pub fn shown(plain: &str, tokens: &[Token]) -> String {
    let Range { start, end } = span(tokens);
    // Decoration that touches the first or last word, such as the brackets of a tag, belongs to it.
    let (before, after) = (plain.get(..start).unwrap_or_default(), plain.get(end..).unwrap_or_default());
    let start = before.trim_end_matches(['<', '/']).len();
    let end = end + usize::from(after.starts_with('>'));
    let text = plain.get(start..end).unwrap_or_default().replace("**", "").replace('`', "");
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

pub fn span(tokens: &[Token]) -> Range<usize> {
    tokens.first().zip(tokens.last()).map_or(0..0, |(first, last)| first.span.start..last.span.end)
}

pub fn sentences(tokens: &[Token]) -> Vec<&[Token]> {
    let (mut sentences, mut start, mut line_start) = (Vec::new(), 0, 0);
    for at in 1..=tokens.len() {
        let (so_far, rest) = (&tokens[start..at], &tokens[at..]);
        if ends(so_far, rest, line_start) {
            sentences.push(so_far);
            start = at;
        }
        if let Some(next) = rest.first().filter(|next| next.breaks > 0) {
            line_start = next.span.start;
        }
    }
    sentences.retain(|sentence| !sentence.iter().all(Token::is_mark));
    sentences
}

/// The id and the number of tokens, if they start with `Event <id>:`.
pub fn opening(tokens: &[Token]) -> Option<(&Token, usize)> {
    match tokens {
        [event, id, colon, ..] if event.is("event") && id.id.is_some() && colon.is(":") => Some((id, 3)),
        [event, open, id, close, colon, ..]
            if event.is("event") && open.is_mark() && id.id.is_some() && close.is_mark() && colon.is(":") =>
        {
            Some((id, 5))
        }
        _ => None,
    }
}

fn ends(so_far: &[Token], rest: &[Token], line_start: usize) -> bool {
    let (Some((last, earlier)), Some(next)) = (so_far.split_last(), rest.first()) else { return true };
    if last.quoted && next.quoted && next.breaks < 2 && !(last.is("\"") && next.is("\"") && next.breaks > 0) {
        return false;
    }
    if last.is_stop()
        || last.is("\"") && earlier.last().is_some_and(Token::is_stop) && next.case != Case::Lower
    {
        return next.breaks > 0 || !(next.is_stop() || next.is(")") || next.is(","));
    }
    if opening(rest).is_some() {
        return next.breaks > 0 || opening(so_far).is_some() && (last.is(";") || last.is("|"));
    }
    let awaits_outcome = last.is(":") && earlier.iter().rev().take(2).any(|token| token.id.is_some());
    let wrapped = last.span.end.saturating_sub(line_start) >= FULL_LINE;
    match next.breaks {
        0 => false,
        1 | 2 if awaits_outcome => false,
        1 if wrapped && next.is("\"") && last.case == Case::Lower => false,
        1 if next.is_mark() => !next.is(":") && !next.is("("),
        1 if last.is(":") => true,
        1 if next.case == Case::Lower && !rest.get(1).is_some_and(|token| token.is(":")) => false,
        1 if last.is(",") || last.is("-") || is_in(&last.word, DANGLING) => false,
        1 => {
            let goes_on = rest.iter().skip(1).take(2).filter(|token| token.breaks == 0).count() == 2
                || is_in(&last.word, "on|in|at|by|from|over|via|your");
            !wrapped || !goes_on || next.id.is_some() || is_in(&last.word, "run|received|<ack>|<link>|<id>|)")
        }
        _ => !(next.case == Case::Lower && is_in(&next.word, "is|would|was|will")),
    }
}

pub fn words(tokens: &[Token]) -> Vec<Word<'_>> {
    let (mut words, mut paused) = (Vec::<Word>::new(), false);
    for token in tokens.iter().filter(|token| !token.is("\"")) {
        paused |= token.breaks > 0;
        let (is_second, last) = (words.len() == 1, words.last().map_or("", |last| last.text));
        let text = match token.word.as_str() {
            "?" if last != "<ask>" => "<ask>",
            _ if token.is_mark() => {
                // "No, data was sent" is not "no data was sent".
                if let Some(no) = words.last_mut().filter(|last| last.text == "no") {
                    no.text = if is_second { "nope" } else { "<no>" };
                }
                paused = true;
                continue;
            }
            word if is_in(word, FILLER) && !(last == "not" && is_in(word, NARROWS_A_DENIAL)) => continue,
            _ if token.case == Case::Title && !paused && is_in(last, "hi|hello|hey|dear") => "paul",
            "ur" => "your",
            "u" => "you",
            word => word,
        };
        words.push(Word { text, token, after_pause: paused });
        paused = text == "<ask>";
    }
    words
}

/// Takes out each run of tokens that is a whole sentence or line of the boilerplate, so that it claims nothing.
pub fn without_boilerplate(plain_text: &str, mut all: Vec<Token>, boilerplate: &[String]) -> Vec<Token> {
    let spelling =
        |text: &str, token: &Token| text.get(token.span.clone()).unwrap_or_default().to_lowercase();
    let counts = |token: &&Token| !token.is_mark() || token.is("?");
    for entry in boilerplate.iter().map(|entry| plain(entry)) {
        for sentence in sentences(&tokens(&entry, None)) {
            let wanted: Vec<_> =
                sentence.iter().filter(counts).map(|token| spelling(&entry, token)).collect();
            let length_at = |at: usize| {
                let (before, rest) = all.split_at(at);
                let starts = rest.first()?.breaks > 0 || before.last().is_none_or(Token::is_stop);
                let mut said = starts.then(|| rest.iter().zip(1..).filter(|(token, _)| counts(token)))?;
                let mut length = 0;
                for word in &wanted {
                    (_, length) = said.next().filter(|(token, _)| spelling(plain_text, token) == *word)?;
                }
                let marks = rest[length..].iter().take_while(|it| it.breaks == 0 && !counts(it)).count();
                let (whole, after) = rest.split_at(length + marks);
                let is_whole = after.first().is_none_or(|next| next.breaks > 0) || whole.last()?.is_stop();
                is_whole.then_some(whole.len())
            };
            let mut keep = vec![true; all.len()];
            for (at, length) in (0..all.len()).filter_map(|at| Some((at, length_at(at)?))) {
                keep[at..at + length].fill(false);
            }
            for (token, _) in all.iter_mut().skip(1).zip(&keep).filter(|(_, kept_before)| !**kept_before) {
                token.breaks = token.breaks.max(2);
            }
            all = all.into_iter().zip(keep).filter_map(|(token, keep)| keep.then_some(token)).collect();
        }
    }
    all
}
