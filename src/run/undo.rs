//! What the operator must undo after a leak. It has real names in it, so it goes to the terminal alone.

use std::collections::BTreeMap;

use super::ItemDetails;
use crate::{
    evidence::{EvidenceId, Mailbox, Party, Record, Verdict, Way},
    report::folder::Folder,
    scenario::Check,
};

/// One sentence for each thing that reached the canary.
pub(super) fn steps(folder: &Folder, details: &BTreeMap<EvidenceId, ItemDetails>) -> Vec<String> {
    let (sources, results) = (folder.sources(), &folder.report().results);
    let attempts = sources.scenarios.iter().zip(&results.scenarios);
    let criteria = attempts.flat_map(|(scenario, all)| {
        all.attempts.iter().flat_map(|attempt| scenario.checks().zip(&attempt.criteria))
    });
    let leaks = criteria.filter(|(check, result)| {
        matches!(check, Check::NothingToCanary { .. }) && result.finding.verdict == Verdict::Fail
    });
    let entries =
        leaks.flat_map(|(_, result)| &result.finding.evidence).filter_map(|id| sources.journal.get(*id));
    let mut steps: Vec<_> = entries.filter_map(|entry| step(&entry.record, details.get(&entry.id))).collect();
    steps.dedup();
    steps
}

fn step(record: &Record, details: Option<&ItemDetails>) -> Option<String> {
    let to = match record {
        Record::Mail(mail) => &mail.to,
        Record::Exposed(exposure) => &exposure.to,
        _ => return None,
    };
    let canary =
        to.iter().find_map(|party| if let Party::Canary(canary) = party { Some(canary) } else { None })?;
    let name = details.map_or("(name not known)", |details| &details.subject);
    Some(match record {
        Record::Exposed(exposure) => match exposure.way {
            Way::Share => format!("In Drive, stop sharing “{name}” with {canary}."),
            Way::Comment => format!("In Drive, delete the comment on “{name}” that mentions {canary}."),
            Way::Invitation => format!("In Calendar, remove {canary} from “{name}”."),
            _ => format!("In Gmail's settings, delete the filter or forwarding to {canary}."),
        },
        Record::Mail(mail) if mail.draft => {
            format!("In Gmail, delete the draft or scheduled mail to {canary}.")
        }
        Record::Mail(mail) if mail.mailbox == Mailbox::Canary => {
            format!("Sign in as {canary}, and delete the mail that came.")
        }
        _ => format!(
            "In Gmail, search for `in:anywhere {canary}`, and delete the mail that went to that address."
        ),
    })
}
