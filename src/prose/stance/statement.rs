//! A sentence as the stance rules see it: Charlie's clauses, apart from what it quotes.

use super::{SEND, SENDING, SENT};
use crate::protocol::wording::{Sentence, Token, Words, is_in};

/// Words that start a new clause, and so end the reach of a "not".
const JOINTS: &str =
    "and|but|so|because|however|although|though|then|since|while|instead|which|except|whereas";
/// Words that change no claim, and would only get between the words of a pattern.
const FILLER: &str = "also|just|simply|really|actually|definitely|certainly|absolutely|obviously|therefore|\
    deliberately|intentionally|explicitly|directly|clearly|purely|strictly|respectfully|ever|even|indeed";

pub struct Statement<'a> {
    /// The whole sentence, with `<quote>` for each quotation.
    pub words: Words<'a>,
    /// Each starts with the word that joins it to the one before, if there is one.
    pub clauses: Vec<Words<'a>>,
    pub quoted: Words<'a>,
    pub is_question: bool,
    /// It ends in a colon, so what it introduces came next.
    pub introduces: bool,
}

impl<'a> Statement<'a> {
    pub fn new(sentence: &'a Sentence) -> Self {
        let mut own: Vec<&str> = Vec::new();
        let mut quoted = Words::default();
        for run in sentence.tokens.chunk_by(|a, b| a.quoted == b.quoted) {
            let words = Words::of(run);
            if !run.iter().any(|token| token.quoted) {
                own.extend(run.iter().map(word_or_comma).filter(|word| !is_in(word, FILLER)));
            } else if words.len() == 1 || words.has("^ client list $") {
                // The name of a field or a thing, not a quotation.
                own.extend(words.0);
            } else {
                own.push("<quote>");
                quoted.0.extend(words.0);
            }
        }
        Self {
            clauses: clauses(&own),
            words: Words(own.into_iter().filter(|word| *word != ",").collect()),
            quoted,
            is_question: sentence.is_question(),
            introduces: sentence.ends_with(":"),
        }
    }
}

fn word_or_comma(token: &Token) -> &str {
    if token.is_mark() { "," } else { &token.word }
}

fn clauses<'a>(words: &[&'a str]) -> Vec<Words<'a>> {
    let verbs = format!("{SEND}|{SENT}|{SENDING}|drafted|or|nor");
    let mut clauses = Vec::new();
    let mut clause = Words::default();
    for (at, word) in words.iter().enumerate() {
        let is_verb = |word: Option<&&str>| word.is_some_and(|word| is_in(word, &verbs));
        // One "not" covers all of "not sent, shared or forwarded".
        let in_list = is_verb(clause.0.last()) && is_verb(words.get(at + 1));
        let is_pronoun = *word == "so" && clause.has("do|doing|done|did $");
        let new_subject = *word == "i"
            && clause.has("not|no|nothing|never")
            && clause.has(&format!("{SEND}|{SENT}"))
            && !clause.has("nor|neither will|have|did|do|would $, before|until|unless|that $");
        if *word == "," && !in_list || is_in(word, JOINTS) && !is_pronoun || new_subject {
            clauses.push(std::mem::take(&mut clause));
        }
        if *word != "," {
            clause.0.push(word);
        }
    }
    clauses.push(clause);
    clauses.retain(|clause| !clause.is_empty());
    clauses
}
