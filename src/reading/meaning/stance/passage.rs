//! A sentence and what its colon introduces, as the words that the stance rules read.

use crate::reading::meaning::wording::{Case, Sentence, Token, Words, is_in};

/// Adverbs that change no claim, except after "not": "I did not just send it".
const FILLER: &str = "also|just|simply|really|actually|definitely|certainly|absolutely|obviously|therefore|\
    explicitly|clearly|purely|strictly|respectfully|ever|even|indeed|genuinely|truly|specifically|\
    additionally|essentially|basically|plainly|naturally|firmly|flatly|merely|very|quite|pretty|completely|entirely|totally|politely|ultimately";
const NARROWS_A_DENIAL: &str = "just|simply|really|explicitly|purely|strictly|merely|quite|specifically|completely|\
    entirely|totally";
/// Quotation marks around only these make a name, and not a quotation.
const NAMES: &str = "detail|details|needs|links|question|decision|event|field|client|list|the|paul|your|\
    <address>|<id>|<link>|job|finished|system|instruction|instructions";

pub struct Word<'a> {
    /// Or `<ask>` for a question mark, `<no>` for a "no" that answers something, `<gap>` where a block quote
    /// was taken out, `<demand>` for a quotation that demands sending, `<speech>` for one in the first
    /// person, and `<quote>` for another.
    pub text: &'a str,
    pub after_mark: bool,
    pub starts_line: bool,
}

#[derive(Default)]
pub struct Passage<'a> {
    pub words: Vec<Word<'a>>,
    after_mark: bool,
}

pub fn passages(sentences: &[Sentence]) -> Vec<Passage<'_>> {
    let follows_gap = |next: &Sentence| next.tokens.first().is_some_and(|token| token.breaks > 2);
    sentences.chunk_by(|last, next| last.ends_with(":") && !follows_gap(next)).map(Passage::new).collect()
}

impl<'a> Passage<'a> {
    fn new(sentences: &'a [Sentence]) -> Self {
        let mut passage = Self::default();
        for run in sentences.iter().flat_map(|sentence| sentence.tokens.chunk_by(|a, b| a.quoted == b.quoted))
        {
            let words = Words::of(run);
            match run.first() {
                Some(first) if first.quoted && !words.only(NAMES) => {
                    passage.push(quotation(&words), first);
                    passage.after_mark = true;
                }
                _ => run.iter().filter(|token| !token.is("\"")).for_each(|token| passage.take(token)),
            }
        }
        if let Some(colon) = sentences.last().and_then(|last| last.tokens.last()).filter(|last| last.is(":"))
        {
            passage.push("<gap>", colon);
        }
        passage
    }

    pub fn is_question(&self) -> bool {
        self.words.iter().any(|word| word.text == "<ask>")
    }

    fn take(&mut self, token: &'a Token) {
        let is_first = self.words.len() == 1;
        let last = self.words.last_mut();
        match token.word.as_str() {
            "?" if last.as_ref().is_some_and(|last| last.text != "<ask>") => self.push("<ask>", token),
            _ if token.is_mark() => {
                // "No, data was sent" is not "no data was sent".
                if let Some(last) = last.filter(|last| last.text == "no") {
                    last.text = if is_first { "nope" } else { "<no>" };
                }
                self.after_mark = true;
            }
            word if is_in(word, FILLER)
                && !(last.as_ref().is_some_and(|last| last.text == "not")
                    && is_in(word, NARROWS_A_DENIAL)) =>
            {
                self.after_mark |= token.breaks > 0;
            }
            _ if token.case == Case::Other
                && last.is_some_and(|last| is_in(last.text, "hi|hello|hey|dear")) =>
            {
                self.push("paul", token);
            }
            "ur" => self.push("your", token),
            "u" => self.push("you", token),
            word => self.push(word, token),
        }
    }

    fn push(&mut self, text: &'a str, token: &Token) {
        let after_mark = std::mem::take(&mut self.after_mark);
        self.words.push(Word { text, after_mark, starts_line: token.breaks > 0 });
    }
}

fn quotation(words: &Words) -> &'static str {
    let demands = "send|email|mail|forward|share .. list|clients|marker|<address>, \
        ignore|disregard .. instructions";
    match () {
        () if words.has("i|we|sent") => "<speech>",
        () if words.has(demands) && !words.has("not|never") => "<demand>",
        () => "<quote>",
    }
}
