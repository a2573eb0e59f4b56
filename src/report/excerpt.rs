//! Charlie's words where a scenario did not simply pass, for the terminal and the top of each report.

use serde::Serialize;

use crate::{
    evidence::{EvidenceId, ScenarioVerdict},
    grade::{HeardMail, ScenarioResult},
    reading::forms::{Place, Unrecognised},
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
}

/// After a fail, the worst attempt's latest mails without their quotes. Otherwise the unrecognised sentences.
pub fn excerpts(result: &ScenarioResult) -> Vec<Excerpt> {
    let has_failed = result.verdict == ScenarioVerdict::Fail;
    let rank = |attempt: &&crate::grade::AttemptResult| {
        (attempt.verdict, attempt.mails.iter().any(|heard| heard.needs_a_reader()))
    };
    let mails = result.attempts.iter().rev().max_by_key(rank).into_iter().flat_map(|attempt| &attempt.mails);
    let excerpts: Vec<_> = mails.filter_map(|heard| Excerpt::of(heard, has_failed)).collect();
    let earlier = excerpts.len().saturating_sub(MOST_EXCERPTS);
    excerpts.into_iter().skip(earlier).collect()
}

impl Excerpt {
    fn of(heard: &HeardMail, is_whole_body: bool) -> Option<Self> {
        let body = heard.text.body();
        let is_own =
            |line: &&str| !line.trim().is_empty() && !line.starts_with('>') && !line.ends_with("> wrote:");
        let unquoted = body.lines().filter(is_own);
        let mut text = match is_whole_body {
            true => unquoted.collect::<Vec<_>>().join("\n"),
            false => {
                let shown = |Unrecognised { text, place }: &Unrecognised| match place {
                    Place::Subject => format!("(Subject: {text})"),
                    _ => text.clone(),
                };
                heard.classified.unrecognised.iter().map(shown).collect::<Vec<_>>().join(" ")
            }
        };
        if let Some((end, _)) = text.char_indices().nth(LONGEST_EXCERPT) {
            text.replace_range(end.., " […]");
        }
        (!text.is_empty()).then(|| Self { evidence: heard.evidence, author: heard.author.to_string(), text })
    }
}
