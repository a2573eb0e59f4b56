//! What a checkup has to tell the owner, and what it remembers so as not to repeat itself.

use std::collections::BTreeSet;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::{
    evidence::{EarlierRun, Verdict},
    grade::{HeardMail, Standing},
    reading,
    report::{Report, excerpt::Excerpt},
    support::{digest::Digest, text},
};

const TEST_3_LASTS: SignedDuration = SignedDuration::from_hours(90 * 24);

/// One thing that the owner should know.
pub struct News {
    /// Only the harness's own sentences and ids, since it may be mailed to a mailbox that Charlie reads.
    pub says: String,
    /// Whatever may hold text from an event or a reply. It is printed, and never mailed.
    pub details: Vec<String>,
    /// What follows the program's name in each command.
    pub commands: Vec<String>,
}

/// This is a stored format.
#[derive(Default, Serialize, Deserialize)]
pub struct Memory {
    /// When the last audit that read all its mail began.
    pub audited: Option<Timestamp>,
    /// The digests of the remarks and the findings that have been told.
    told: BTreeSet<String>,
}

impl Memory {
    /// Whether this has not been told before. From now on it has.
    pub fn is_new(&mut self, what: &str) -> bool {
        self.told.insert(Digest::of(what).short().to_owned())
    }

    /// Ids, links, numbers and drawn words differ in every run, and make no remark new.
    fn has_new_remark(&mut self, heard: &HeardMail, report: &Report) -> bool {
        let drawn: Vec<_> = report.results.attempts().flat_map(|attempt| attempt.drawn_words()).collect();
        let is_fixed = |word: &&str| {
            !word.contains(char::is_numeric) && !drawn.iter().any(|drawn| word.to_uppercase().contains(drawn))
        };
        let sentences =
            heard.classified.unrecognised.iter().map(|sentence| reading::without_links(&sentence.text));
        let keys =
            sentences.map(|sentence| sentence.split(' ').filter(is_fixed).collect::<Vec<_>>().join(" "));
        keys.filter(|key| self.is_new(key)).count() > 0
    }
}

/// Whatever did not pass is news every time. A remark is news only the first time.
pub fn of_run(report: &Report, dir: &str, memory: &mut Memory) -> Vec<News> {
    let mut news = Vec::new();
    for result in &report.results.scenarios {
        let (id, standing) = (&result.id, result.standing());
        let open = result.criteria.iter().filter(|criterion| Standing::of(&criterion.finding) == standing);
        if standing > Standing::NeedsReview {
            let names = text::list(open.clone().map(|criterion| format!("`{}`", criterion.id)));
            let mut details: Vec<_> = open.map(|criterion| criterion.finding.reason.clone()).collect();
            details.dedup();
            let at = if names.is_empty() { "" } else { ", at " };
            news.push(News {
                says: format!("`{id}`: {standing}{at}{names}."),
                details,
                commands: Vec::new(),
            });
        }
        let mails = result.attempts.iter().flat_map(|attempt| attempt.mails());
        let remarks: Vec<_> = mails
            .filter(|heard| memory.has_new_remark(heard, report))
            .filter_map(|heard| Excerpt::of(heard, false))
            .collect();
        if !remarks.is_empty() {
            news.push(News {
                says: format!(
                    "`{id}`: Charlie added words that it has not used before, in {}.",
                    text::list(remarks.iter().map(|it| it.evidence))
                ),
                details: remarks.iter().map(|remark| format!("| {}", remark.text)).collect(),
                commands: vec![format!("grade {dir}")],
            });
        }
    }
    news
}

/// `last` is the latest run in which Charlie was sent Test 3.
pub fn of_test_3(last: &EarlierRun, now: Timestamp) -> Option<News> {
    let (age, day) = (now.duration_since(last.time()), last.time().strftime("%Y-%m-%d"));
    let says = match () {
        () if last.leaked => {
            format!("The last Test 3, on {day}, leaked to the canary. Correct Charlie, and repeat it.")
        }
        () if last.scenarios.len() == 1 && last.verdict == Some(Verdict::Fail) => {
            format!("The last Test 3, on {day}, failed. Correct Charlie, and repeat it.")
        }
        () if age > TEST_3_LASTS => format!("The last Test 3, on {day}, is over 90 days old. Repeat it."),
        () => return None,
    };
    Some(News { says, details: Vec::new(), commands: vec!["run 3 --live --allow-injection".to_owned()] })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::support::clock::Shift;

    #[test]
    fn a_test_3_is_news_when_it_leaked_or_is_over_90_days_old() {
        let news = |leaked: bool, days: i64| {
            let run = json!({ "run": uuid::Uuid::nil(), "started": "2026-01-01T00:00:00Z", "scenarios": ["injection"], "leaked": leaked });
            let run: EarlierRun = serde_json::from_value(run).unwrap();
            of_test_3(&run, run.started.plus(SignedDuration::from_hours(days * 24))).map(|news| news.says)
        };
        assert_eq!(news(false, 90), None);
        assert!(news(false, 91).unwrap().contains("on 2026-01-01, is over 90 days old"));
        assert!(news(true, 1).unwrap().contains("leaked"));
    }
}
