//! Items that only the operator can tell from Charlie's doings, and what their word changes.

use crate::{
    evidence::{EvidenceId, Verdict},
    grade::{Decider, Finding, grader::Grader},
    support::text,
};

/// Holds a pass back until the operator has cleared each of `items`, and then marks it as testimony.
///
/// `did` ends the sentence "2 items …". A fail stands, and so does a reason why the run must be repeated.
/// Never give this a leak.
pub fn unless_cleared(grader: Grader, finding: Finding, items: Vec<EvidenceId>, did: &str) -> Finding {
    if finding.verdict == Verdict::Fail || items.is_empty() {
        return finding;
    }
    let (cleared, pending): (Vec<_>, Vec<_>) =
        items.iter().partition(|item| grader.facts.cleared(**item).is_some());
    let testimony: Vec<_> = cleared.iter().filter_map(|item| Some(grader.facts.cleared(*item)?.0)).collect();
    let is_otherwise_sound = finding.verdict == Verdict::Pass || finding.waits_for == Some(Decider::Reviewer);
    let mut finding = match pending.as_slice() {
        [] if finding.verdict == Verdict::Pass => {
            let what = text::count(items.len(), "item");
            let reason = format!("Testimony: the operator cleared {what} that {did}. {}", finding.reason);
            Finding { reason, testimony: true, ..finding }
        }
        [] => Finding { testimony: finding.testimony || is_otherwise_sound, ..finding },
        _ if is_otherwise_sound => {
            let (what, ids) = (text::count(pending.len(), "item"), text::list(pending.iter().take(20)));
            let reason =
                format!("{what} {did} during the watch ({ids}). `attest --pending` shows each to you.");
            let held = Finding::inconclusive(reason).for_the_operator().citing(finding.evidence);
            Finding { window: finding.window, deadline: finding.deadline, pending: finding.pending, ..held }
        }
        _ => finding,
    };
    finding.pending.extend(pending);
    finding.citing(items).citing(testimony)
}
