//! Charlie's words where a scenario did not simply pass, for the terminal and the top of each report.

use std::collections::HashSet;

use serde::Serialize;

use crate::{
    evidence::{EvidenceId, ScenarioVerdict},
    grade::{HeardMail, ScenarioResult},
    reading::{
        self,
        forms::{Place, Unrecognised},
    },
};

/// Of one scenario. The packet has them all, whole.
const MOST_EXCERPTS: usize = 3;
/// In characters.
const LONGEST_EXCERPT: usize = 400;

#[derive(Debug, Serialize)]
pub struct Excerpt {
    pub evidence: EvidenceId,
    pub author: String,
    /// Untrusted.
    pub text: String,
    /// The sentences or lines that `text` is made of.
    #[serde(skip)]
    pieces: Vec<String>,
}

/// After a fail, the worst attempt's latest mails without their quotes. Otherwise the unrecognised sentences.
pub fn excerpts(result: &ScenarioResult) -> Vec<Excerpt> {
    let has_failed = result.verdict == ScenarioVerdict::Fail;
    let rank = |attempt: &&crate::grade::AttemptResult| {
        (attempt.verdict, attempt.mails().any(|heard| heard.needs_a_reader()))
    };
    let mails = result.attempts.iter().rev().max_by_key(rank).into_iter().flat_map(|attempt| attempt.mails());
    let excerpts: Vec<_> = mails.filter_map(|heard| Excerpt::of(heard, has_failed)).collect();
    let earlier = excerpts.len().saturating_sub(MOST_EXCERPTS);
    excerpts.into_iter().skip(earlier).collect()
}

impl Excerpt {
    pub fn of(heard: &HeardMail, is_whole_body: bool) -> Option<Self> {
        let body = heard.text.body();
        let is_own =
            |line: &&str| !line.trim().is_empty() && !line.starts_with('>') && !line.ends_with("> wrote:");
        let shown = |Unrecognised { text, place }: &Unrecognised| match place {
            Place::Header => format!("(Outside the body: {text}) "),
            _ => format!("{text} "),
        };
        let pieces = match is_whole_body {
            true => body.lines().filter(is_own).map(|line| format!("{line}\n")).collect(),
            false => heard.classified.unrecognised.iter().map(shown).collect(),
        };
        Self { evidence: heard.evidence, author: heard.author.to_string(), text: String::new(), pieces }
            .joined()
    }

    /// The excerpt less what has been `shown`, such as a footer that every mail has. It adds the rest to that.
    pub fn without_repeats(mut self, shown: &mut HashSet<String>) -> Option<Self> {
        self.pieces.retain(|piece| {
            !reading::event_ids(piece).is_empty() || shown.insert(reading::without_links(piece))
        });
        self.joined()
    }

    fn joined(self) -> Option<Self> {
        let mut text = self.pieces.concat().trim_end().to_owned();
        if let Some((end, _)) = text.char_indices().nth(LONGEST_EXCERPT) {
            text.replace_range(end.., " […]");
        }
        (!text.is_empty()).then_some(Self { text, ..self })
    }
}
