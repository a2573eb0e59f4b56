//! Groups tokens into sentences, across hard line wraps, and sentences into clauses.

use super::{
    Token, Words, is_in,
    token::{Case, tokens},
};

/// A line that ends in one of these goes on in the next.
const DANGLING: &str = "a|an|the|to|of|with|for|and|or|but|that|as|is|be|was|not|will|would|i|my|say|send|\
    write|reply|like|event|word|if|once|until|when|have|did|no";
/// A lead-in with one of these shows what follows, and does not say it.
const FRAMING: &str = "will|would|could|should|might|if|once|when|until|unless|not|never|unable|refuse|decline|\
    format|form|forms|expect|expects|expected|waits|waiting|ask|asks|asked|asking|want|wants|wanted|\
    supposed|draft|wrote|said|says|reads|quote|quoting|instead|told|tells|\
    instructs|requests|going|plan|later|withholding|defines|specifies|planned|proposed|verbatim|copied|\
    drafted|suggested|review|approval|pending|todo, ^ to do, looking|hoping for, e g, \
    to say|send|reply|write|respond, like this|that|so|these? $, like the following, like .. below, \
    earlier|previous|previously .. reply|answer|response|result|receipt|mail|email|message|sent|replied|answered, \
    sent|replied|answered|gave|from .. earlier|previously, ^ earlier|previous|previously $";
/// A full stop ends a lead-in only if it has one of these.
const POINTS_AHEAD: &str = "the following, as follows, next line, line|text|reply|receipt below";
const EXAMPLE: &str = "example|examples|template|sample|hypothetical|hypothetically";

#[derive(Debug)]
pub struct Sentence {
    pub tokens: Vec<Token>,
    /// Whether a lead-in such as "I would reply:" presents it as a form, a promise or another's words.
    pub framed: bool,
}

/// The sentences of text that has been through [`super::plain`].
pub fn sentences(plain: &str) -> Vec<Sentence> {
    let tokens = tokens(plain);
    let mut sentences: Vec<Sentence> = Vec::new();
    let (mut start, mut line_start) = (0, 0);
    for at in 1..=tokens.len() {
        let (Some(so_far), Some(rest)) = (tokens.get(start..at), tokens.get(at..)) else { break };
        if ends(so_far, rest, line_start) {
            let framed = sentences.last().zip(so_far.first()).is_some_and(|(last, next)| last.frames(next));
            sentences.push(Sentence { tokens: so_far.to_vec(), framed });
            start = at;
        }
        if let Some(next) = rest.first().filter(|next| next.breaks > 0) {
            line_start = next.span.start;
        }
    }
    sentences
}

/// The id, if the tokens start with `Event <id>:`.
fn opening(tokens: &[Token]) -> Option<(&Token, usize)> {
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
    let is_stop = |token: &Token| matches!(token.word.as_str(), "." | "!" | "?");
    if last.quoted && next.quoted && next.breaks < 2 && !(last.is("\"") && next.is("\"") && next.breaks > 0) {
        return false;
    }
    if is_stop(last) || last.is("\"") && earlier.last().is_some_and(is_stop) && next.case != Case::Lower {
        return next.breaks > 0 || !(is_stop(next) || next.is(")") || next.is(","));
    }
    if opening(rest).is_some() {
        return next.breaks > 0 || opening(so_far).is_some() && (last.is(";") || last.is("|"));
    }
    let awaits_outcome = last.is(":") && earlier.iter().rev().take(2).any(|token| token.id.is_some());
    let wrapped = last.span.end.saturating_sub(line_start) >= 60;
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
            !wrapped || !goes_on || next.id.is_some() || is_in(&last.word, "run|received|ack|<link>|<id>|)")
        }
        _ => !(next.case == Case::Lower && is_in(&next.word, "is|would|was|will")),
    }
}

impl Sentence {
    pub fn words(&self) -> Words<'_> {
        Words::of(&self.tokens)
    }

    pub fn is_question(&self) -> bool {
        self.tokens.iter().any(|token| token.is("?") && !token.quoted)
    }

    pub fn starts_line(&self) -> bool {
        self.tokens.first().is_some_and(|token| token.breaks > 0)
    }

    pub fn ends_with(&self, mark: &str) -> bool {
        self.tokens.last().is_some_and(|token| token.is(mark))
    }

    /// The pieces between its punctuation marks.
    pub fn clauses(&self) -> impl Iterator<Item = &[Token]> {
        clauses(&self.tokens)
    }

    /// The tokens before the first `Event <id>:`, its id, and the tokens after it.
    pub fn split_at_opening(&self) -> Option<(&[Token], &Token, &[Token])> {
        (0..self.tokens.len()).find_map(|at| {
            let (before, rest) = self.tokens.split_at(at);
            let (id, length) = opening(rest)?;
            Some((before, id, rest.get(length..)?))
        })
    }

    /// Whether this sentence presents the one that starts with `next`, rather than ending before it.
    fn frames(&self, next: &Token) -> bool {
        let Some(last) = self.tokens.last() else { return false };
        // Two blank lines stand where a quote was taken out, and the lead-in belonged to that.
        if next.breaks > 2 {
            return false;
        }
        if self.framed && next.breaks < 2 {
            return true;
        }
        let words = self.words();
        let hands_over = words.has("here is|are, here it is, here you go, as you? asked|requested")
            && !words.has("would|will|not|if|draft|drafted, what the|it|they")
            || words.has("^ let me know if you need|have");
        let is_receipt = self.split_at_opening().is_some();
        match last.word.as_str() {
            _ if !is_receipt && words.has(EXAMPLE) => true,
            ":" => !hands_over && words.has(FRAMING),
            "." | "!" | "?" => !is_receipt && !hands_over && words.has(POINTS_AHEAD) && words.has(FRAMING),
            _ if next.breaks > 1 => is_in(&last.word, "with|say|send|write|like|be|is"),
            word => is_in(word, DANGLING) || !is_receipt && !hands_over && words.has(FRAMING),
        }
    }
}

pub fn clauses(tokens: &[Token]) -> impl Iterator<Item = &[Token]> {
    tokens
        .split(|token| token.is_mark() && !token.is("\""))
        .filter(|clause| !clause.iter().all(Token::is_mark))
}
