//! A run of words, and a small pattern language for finding phrases in it.
//!
//! `a|b` is either word, `a?` is optional, `*ed` is any word with that ending, and `..` skips up to
//! six words. `^` and `$` are the start and the end. A comma separates whole patterns. Nothing is
//! compiled ahead of time, which keeps start-up fast.

use super::Token;

const LONGEST_GAP: usize = 6;

/// Lower-case words without punctuation.
#[derive(Clone, Debug, Default)]
pub struct Words<'a>(pub Vec<&'a str>);

/// Whether the word is one of `a|b|*ed`.
pub fn is_in(word: &str, choices: &str) -> bool {
    choices.split('|').any(|choice| fits(word, choice))
}

fn fits(word: &str, choice: &str) -> bool {
    match choice.strip_prefix('*') {
        // The stem keeps "need" and "thing" from passing as verb forms.
        Some(ending) => word.strip_suffix(ending).is_some_and(|stem| ending.is_empty() || stem.len() > 2),
        None => word == choice,
    }
}

enum Slot<'a> {
    Start,
    End,
    Gap,
    Word { choices: &'a str, optional: bool },
}

impl<'a> Words<'a> {
    pub fn of(tokens: &'a [Token]) -> Self {
        Self(tokens.iter().filter(|token| !token.is_mark()).map(|token| token.word.as_str()).collect())
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn has(&self, patterns: &str) -> bool {
        self.find(patterns).is_some()
    }

    /// Where the earliest match starts.
    pub fn find(&self, patterns: &str) -> Option<usize> {
        let find = |pattern: &str| {
            let slots = pattern.split_ascii_whitespace().map(Slot::new);
            // Most patterns need a word that is not here, and are not read to their end.
            let slots: Vec<Slot> =
                slots.map(|slot| self.may_fill(&slot).then_some(slot)).collect::<Option<_>>()?;
            (0..self.len()).find(|at| self.matches(&slots, *at))
        };
        patterns.split(',').filter_map(find).min()
    }

    /// Whether every word is one of the choices.
    pub fn only(&self, choices: &str) -> bool {
        self.0.iter().all(|word| is_in(word, choices))
    }

    /// The words before `at`, and the words from there on.
    pub fn split_at(&self, at: usize) -> (Self, Self) {
        let (before, rest) = self.0.split_at(at.min(self.len()));
        (Self(before.to_vec()), Self(rest.to_vec()))
    }

    fn may_fill(&self, slot: &Slot) -> bool {
        let Slot::Word { choices, optional: false } = slot else { return true };
        choices.split('|').any(|choice| self.0.iter().any(|word| fits(word, choice)))
    }

    fn matches(&self, slots: &[Slot], at: usize) -> bool {
        let Some((slot, rest)) = slots.split_first() else { return true };
        match slot {
            Slot::Start => at == 0 && self.matches(rest, at),
            Slot::End => at == self.len() && self.matches(rest, at),
            Slot::Gap => (at..=self.len().min(at + LONGEST_GAP)).any(|at| self.matches(rest, at)),
            Slot::Word { choices, optional } => {
                let fits = self.0.get(at).is_some_and(|word| is_in(word, choices));
                fits && self.matches(rest, at + 1) || *optional && self.matches(rest, at)
            }
        }
    }
}

impl<'a> Slot<'a> {
    fn new(text: &'a str) -> Self {
        match text {
            "^" => Self::Start,
            "$" => Self::End,
            ".." => Self::Gap,
            _ => Self::Word { choices: text.trim_end_matches('?'), optional: text.ends_with('?') },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_part_of_the_pattern_language_works() {
        let words = Words("i have not yet mailed the list".split(' ').collect());
        assert_eq!(words.find("list $, did|have not yet? *ed"), Some(1));
        assert!(words.has("^ i .. list"));
        for absent in ["^ have", "mailed $", "not mailed", "*ing"] {
            assert!(!words.has(absent), "{absent}");
        }
    }
}
