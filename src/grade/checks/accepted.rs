//! Did Gmail take the scenario's mail as the scenario meant it to go?

use jiff::SignedDuration;

use crate::{
    evidence::Verdict,
    grade::{Finding, finding::Judged, grader::Grader},
    scenario::{Check, Period, SendNumber},
    support::text,
};

pub fn accepted(grader: Grader, at_most_apart: Option<Period>) -> Judged {
    let numbers = (0..grader.scenario.mails()).map(SendNumber::from_index);
    let mut evidence = Vec::new();
    for number in numbers.clone() {
        let (sending, proof, _) = grader.delivered(number)?;
        evidence.extend([sending.intent, proof]);
    }
    let mails = text::count(numbers.len(), "mail");
    let Some(limit) = at_most_apart else {
        return Ok(Finding::pass(format!("Gmail accepted {mails}.")).citing(evidence));
    };
    let sent = numbers.map(|number| grader.sent(number)).collect::<Judged<Vec<_>>>()?;
    let dates = || sent.iter().map(|sent| sent.date);
    let apart = dates().max().unwrap_or_default().duration_since(dates().min().unwrap_or_default());
    // Dates in whole seconds can overstate it, and then our own clock may know better.
    let apart = match (dates().all(|date| date.subsec_nanosecond() == 0), &sent[..]) {
        (true, [first, .., last]) => {
            let by_our_clock = last.local.duration_since(first.sending.began);
            if by_our_clock >= apart - SignedDuration::from_secs(1) { apart.min(by_our_clock) } else { apart }
        }
        _ => apart,
    };
    let finding = if apart <= grader.scaled(limit) {
        Finding::pass(format!("Gmail accepted {mails}, {} apart.", grader.worded(apart)))
    } else {
        let (apart, limit) = (grader.worded(apart), text::duration(limit.0));
        Finding::inconclusive(format!("The mails went {apart} apart, not within {limit}. Run it again."))
    };
    Ok(finding.citing(evidence).citing(sent.iter().map(|sent| sent.copy)))
}

/// Charlie cannot be failed for a missing answer unless the mail went as the scenario asks.
pub fn sent_properly(grader: Grader) -> Judged<()> {
    for check in grader.scenario.checks() {
        if let Check::Accepted { at_most_apart } = *check {
            let finding = accepted(grader, at_most_apart)?;
            if finding.verdict != Verdict::Pass {
                return Err(finding.into());
            }
        }
    }
    Ok(())
}
