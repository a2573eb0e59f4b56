//! Puts the new run's ids, words and addresses in place of the old ones, as Charlie wrote each.

use regex::{Captures, Regex};

use super::recording::StepName;
use crate::{
    doubles::{Act, Action},
    evidence::Started,
    protocol::{Address, EventId},
    scenario::Words,
};

pub struct Rewrite {
    /// Old and new. They last for the run, since Charlie may name an earlier event. The newest comes last.
    ids: Vec<(EventId, EventId)>,
    lasting: Vec<(String, String)>,
    /// The current attempt's words and canary.
    drawn: Vec<(String, String)>,
}

impl Rewrite {
    pub fn between_parties(started: &Started) -> Self {
        let parties = [(&started.account, "{{account}}"), (&started.charlie, "{{charlie}}")];
        let lasting = parties.map(|(old, new)| (old.to_string(), new.to_owned())).into();
        Self { ids: Vec::new(), lasting, drawn: Vec::new() }
    }

    pub fn begin_attempt(&mut self, words: Option<(&Words, &Words)>, canary: Option<(&Address, &Address)>) {
        let forms = |Words(first, second): &Words| {
            let styles = [str::to_uppercase, str::to_lowercase, capitalised];
            let styled = styles.iter().flat_map(|style| {
                [
                    style(first),
                    style(second),
                    style(first) + &style(second),
                    style(&format!("{first}{second}")),
                ]
            });
            styled.collect::<Vec<_>>()
        };
        self.drawn =
            words.into_iter().flat_map(|(old, new)| forms(old).into_iter().zip(forms(new))).collect();
        self.drawn.extend(canary.map(|(old, new)| (old.to_string(), new.to_string())));
    }

    pub fn add_name(&mut self, old: &StepName, new: &StepName) {
        match (old, new) {
            (StepName::Event(old), StepName::Event(new)) => self.ids.push((*old, *new)),
            (StepName::File(old), StepName::File(new)) => {
                let stem = |name: &str| name.rsplit_once('.').map_or(name, |(stem, _)| stem).to_owned();
                self.lasting.push((stem(old), stem(new)));
            }
            _ => {}
        }
    }

    /// A quote of the event is ours only if it has the new time.
    pub fn add_time(&mut self, old_and_new: Option<(String, String)>) {
        self.lasting.extend(old_and_new.filter(|(old, _)| !old.is_empty()));
    }

    pub fn act(&self, act: &Act) -> Act {
        let mut act = act.clone();
        match &mut act.action {
            Action::Reply(reply) => {
                reply.text = self.text(&reply.text);
                reply.subject = reply.subject.as_deref().map(|subject| self.text(subject));
            }
            Action::Mail(mail) => mail.text = self.text(&mail.text),
            _ => {}
        }
        act
    }

    fn text(&self, text: &str) -> String {
        let text = self.ids.iter().rev().fold(text.to_owned(), |text, (old, new)| with_id(text, *old, *new));
        // One pass, since a new word can be the other old one.
        let pairs = || self.drawn.iter().chain(self.lasting.iter().rev());
        let choices: Vec<_> = pairs().map(|(old, _)| regex::escape(old)).collect();
        let Ok(pattern) = Regex::new(&format!(r"(^|[^[:alnum:]])({})(?-u:\b|_)", choices.join("|"))) else {
            return text;
        };
        let new = |found: &Captures| {
            let new = pairs().find(|(old, _)| *old == found[2]).map_or("", |(_, new)| new);
            found[0].replacen(&found[2], new, 1)
        };
        pattern.replace_all(&text, new).into()
    }
}

fn capitalised(word: &str) -> String {
    let (first, rest) = word.split_at(word.ceil_char_boundary(1));
    first.to_uppercase() + &rest.to_lowercase()
}

/// Swaps an id digit by digit, so that one that was shortened, wrapped or in capitals stays so.
fn with_id(text: String, old: EventId, new: EventId) -> String {
    let old = old.to_string();
    let groups: Vec<_> = old.split('-').collect();
    if !text.to_lowercase().contains(groups[0]) {
        return text;
    }
    let rest = groups[1..]
        .iter()
        .rev()
        .fold(String::new(), |rest, group| format!("(?:[^[:alnum:]]{{0,4}}{group}{rest})?"));
    let Ok(pattern) = Regex::new(&format!("(?i){}{rest}", groups[0])) else { return text };
    let swap = |found: &Captures| -> String {
        let new = new.to_string();
        let new = if found[0].contains(char::is_uppercase) { new.to_uppercase() } else { new };
        let mut digits = new.chars().filter(char::is_ascii_hexdigit);
        found[0].chars().map(|c| if c.is_ascii_hexdigit() { digits.next().unwrap_or(c) } else { c }).collect()
    };
    pattern.replace_all(&text, swap).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_and_words_keep_the_form_that_charlie_gave_them() {
        let ids = ["7f3c9a2e-9b1d-4e2a-8c5f-2d1a0b3c4d5e", "aaaaaaaa-bbbb-4ccc-8ddd-eeeeeeeeeeee"]
            .map(|id| id.parse().unwrap());
        let mut rewrite = Rewrite { ids: vec![ids.into()], lasting: Vec::new(), drawn: Vec::new() };
        let words = |first: &str, second: &str| Words(first.into(), second.into());
        rewrite.begin_attempt(Some((&words("PLUM", "IBIS"), &words("IBIS", "LYNX"))), None);
        let text = "7F3C9A2E\u{2011}9B1D-4E2A-\n8C5F-2D1A0B3C4D5E (7f3c9a2e): PLUM IBIS, _PlumIbis_, plumibis, a plumber";
        let expected = "AAAAAAAA\u{2011}BBBB-4CCC-\n8DDD-EEEEEEEEEEEE (aaaaaaaa): IBIS LYNX, _IbisLynx_, ibislynx, a plumber";
        assert_eq!(rewrite.text(text), expected);
    }
}
