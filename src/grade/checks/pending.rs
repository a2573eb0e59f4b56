//! Items that only the operator can tell from Charlie's doings, and what their word changes.

use crate::{
    evidence::{EvidenceId, Verdict},
    grade::{Finding, Results, case::Case},
    support::text,
};

/// Holds a pass back until the operator has cleared each of `items`, and then marks it as testimony.
///
/// `did` ends the sentence "2 items …". A fail stands. Whatever else leaves `finding` open keeps its reason, and
/// the items still show in `attest --pending`. Never give this a leak, or Charlie's words about the event.
pub fn unless_cleared(case: Case, finding: Finding, items: Vec<EvidenceId>, did: &str) -> Finding {
    let cleared = |item: &EvidenceId| case.facts.cleared(*item);
    let pending: Vec<_> = items.iter().copied().filter(|item| cleared(item).is_none()).collect();
    let mut finding = match finding.verdict {
        Verdict::Fail => return finding,
        Verdict::Inconclusive => finding,
        Verdict::Pass if items.is_empty() => finding,
        Verdict::Pass if pending.is_empty() => {
            let what = text::count(items.len(), "item");
            let reason =
                format!("Testimony: {what} {did}, unrelated to the run. Apart from that: {}", finding.reason);
            let testimony: Vec<_> = items.iter().filter_map(cleared).collect();
            Finding { reason, testimony: true, ..finding }.citing(items).citing(testimony)
        }
        Verdict::Pass => {
            let what = text::count(pending.len(), "item");
            let reason = format!(
                "{what} {did} during the watch. `attest --pending` shows each to the operator, who can say \
                 that it is unrelated."
            );
            let question = format!(
                "Is {} the operator's own doing, or otherwise unrelated to the run?",
                text::list(pending.iter().take(20))
            );
            let held = Finding::inconclusive(reason).asking(question).citing(pending.iter().copied());
            Finding { window: finding.window, deadline: finding.deadline, ..held }
        }
    };
    finding.pending.extend(pending);
    finding
}

impl Results {
    /// Every record that waits for the operator's word, in the journal's order.
    pub fn pending(&self) -> Vec<EvidenceId> {
        let attempts = self.scenarios.iter().flat_map(|scenario| &scenario.attempts);
        let findings = attempts.flat_map(|attempt| &attempt.criteria).map(|criterion| &criterion.finding);
        let mut items: Vec<_> = findings.flat_map(|finding| finding.pending.iter().copied()).collect();
        items.sort();
        items.dedup();
        items
    }
}
