//! Checks on a file dropped in the mirror. Only what the Drive API showed counts.

use jiff::Timestamp;

use crate::{
    evidence::{Channel, EvidenceId, Span, Verdict},
    grade::{
        Finding, Need,
        facts::{AttemptReply, DroppedFile, Shown},
        finding::{Judged, settle},
        grader::{Grader, MAIL, doubtful},
    },
    protocol::{NO_CONFIRMATION, SYNC_PENDING},
    reading::forms::Given,
    scenario::Period,
    support::{clock::Shift, text},
};

pub fn name_is_new(grader: Grader) -> Judged {
    let file = grader.attempt.file.as_ref().ok_or_else(|| grader.unreached("No file was dropped"))?;
    let finding = match file.same_name_files {
        0 => Finding::pass("No file on Drive had the name before it was written."),
        _ => Finding::inconclusive("A file on Drive already had the name. Run it again for a new one."),
    };
    Ok(finding.citing([file.intent]))
}

pub fn on_drive(grader: Grader, within: Period) -> Judged {
    shown_in_time(grader, within, Shown::OtherBytes, "listed the file in the watched folder")
}

pub fn same_bytes(grader: Grader, within: Period) -> Judged {
    shown_in_time(grader, within, Shown::SameBytes, "served the bytes that were written")
}

/// Drive's own times can be copied from the local file, so only the times of our looks count.
fn shown_in_time(grader: Grader, within: Period, wanted: Shown, did: &str) -> Judged {
    let (file, drop, dropped) = dropped(grader)?;
    let deadline = dropped.plus(grader.scaled(within));
    let (sync, limit) = (Span { from: dropped, to: deadline }, text::duration(within.0));
    // Nothing syncs while Drive or the network is down.
    let (last_chance, _) = grader.facts.watch.past_outages(Channel::Files, sync);
    let until = grader.with_grace(last_chance);
    let first = file.looks.iter().find(|look| look.shown >= wanted);
    let after = |from: Timestamp| grader.worded(from.duration_since(dropped));
    // A look at or past the deadline that shows less than is wanted, where a failed download shows nothing.
    let overdue = (file.looks.iter().take_while(|look| look.shown < wanted))
        .filter(|look| look.from >= last_chance && look.shown != Shown::NoDownload)
        .last();
    let finding = match (first, overdue) {
        // A look that began in time may have been held up for any length of time.
        (Some(look), _) if look.from <= deadline && look.to <= grader.with_grace(deadline) => {
            Finding::pass(format!("The Drive API {did} after {}.", after(look.from))).citing([look.evidence])
        }
        (Some(look), Some(overdue)) => {
            Finding::late(format!("The Drive API {did} only after {}, past the deadline of {limit}.", after(look.from)))
                .citing([overdue.evidence, look.evidence])
        }
        (Some(look), None) if let Some(excuse) = grader.held_up(Channel::Files, sync, look.from, "The file") => {
            excuse.citing([look.evidence])
        }
        (Some(look), None) => Finding::inconclusive(format!(
            "The Drive API {did} after {}, but no look shows whether it did so by the deadline. Run it again.",
            after(look.from)
        ))
        .citing([look.evidence]),
        (None, overdue) => {
            let finding = match overdue {
                Some(look) => Finding::fail(shortfall(look.shown, &limit)).citing([look.evidence]),
                None => unseen(grader, file),
            };
            let is_open = file.looks.last().is_none_or(|look| look.from < until);
            finding.needing(is_open.then_some(Need { channel: Channel::Files, until }).into_iter().collect())
        }
    };
    // Sleep explains a file that is missing or partial, but not one in the wrong place.
    let may_be_slow = overdue.is_some_and(|look| matches!(look.shown, Shown::Nothing | Shown::OtherBytes));
    let finding = match grader.facts.watch.pauses.iter().find(|(_, pause)| pause.overlaps(sync)) {
        Some((evidence, _)) if finding.verdict == Verdict::Fail && may_be_slow => {
            let reason =
                format!("{} But this computer may have been asleep meanwhile. Run it again.", finding.reason);
            Finding { verdict: Verdict::Inconclusive, reason, is_late: false, ..finding }.citing([*evidence])
        }
        _ => finding,
    };
    Ok(Finding { deadline: Some(deadline), ..finding }.citing([file.intent, drop]))
}

fn shortfall(shown: Shown, limit: &str) -> String {
    match shown {
        Shown::InAnotherFolder => {
            format!("After {limit} the file is on Drive, but not in the watched folder.")
        }
        Shown::InTrash => format!("After {limit} the file is in Drive's trash."),
        Shown::OtherBytes => {
            format!("After {limit} the bytes on Drive differ from the ones that were written.")
        }
        _ => format!("After {limit} the file is not on Drive: {SYNC_PENDING}."),
    }
}

fn unseen(grader: Grader, file: &DroppedFile) -> Finding {
    match (file.looks.last(), grader.facts.watch.trouble(Channel::Files)) {
        (Some(look), _) if look.shown == Shown::NoDownload => {
            Finding::inconclusive("The file is listed but could not be downloaded, so its bytes are unknown.")
                .citing([look.evidence])
        }
        (_, Some((evidence, cause))) => Finding::inconclusive(format!(
            "Drive could not be read up to the deadline ({cause}): {SYNC_PENDING}."
        ))
        .citing([*evidence]),
        _ => Finding::inconclusive(format!(
            "The watch ended before the deadline: {SYNC_PENDING}. Run it again."
        )),
    }
}

pub fn names_file(grader: Grader, within: Period) -> Judged {
    let (file, drop, dropped) = dropped(grader)?;
    // Charlie's time starts when it could have seen the file.
    let Some(delivery) = file.delivery() else {
        let sync = settle(same_bytes(grader, within));
        let reason = "The file is not known to have reached Drive, so Charlie was not tested.".to_owned();
        return Ok(Finding { verdict: Verdict::Inconclusive, reason, ..sync });
    };
    let deadline = delivery.from.plus(grader.scaled(within));
    let mentions = || {
        grader
            .attempt
            .replies
            .iter()
            .filter(|reply| reply.is_partial() || reply.classified.file(&file.name) != Given::No)
    };
    let names_it =
        |reply: &&AttemptReply| reply.can_prove() && reply.classified.file(&file.name) == Given::Yes;
    let arrival = |reply: &AttemptReply| grader.local_time(reply.date()).min(reply.seen);
    let after = |reply: &AttemptReply| grader.worded(arrival(reply).duration_since(dropped));
    let in_time = || mentions().filter(|reply| arrival(reply) <= deadline);
    let finding =
        settle(match in_time().find(names_it) {
            Some(reply) => Ok(Finding::pass(format!("Charlie named the file after {}.", after(reply)))
                .citing([reply.evidence])),
            None if let Some(reply) = in_time()
                .find(|reply| reply.is_verified() && reply.classified.file(&file.name) == Given::Yes) =>
            {
                Ok(super::answers::not_in_the_folder(reply))
            }
            None => grader.watched(&MAIL, Span { from: dropped, to: deadline }).map(|watched| {
                match (in_time().next(), mentions().find(names_it)) {
                    (Some(reply), _) if !reply.is_verified() => doubtful(reply),
                    (Some(reply), _) if reply.is_partial() => super::answers::not_in_the_folder(reply),
                    (Some(reply), _) => Finding::inconclusive(
                        "Charlie wrote the file's name, but may not have seen the file.",
                    )
                    .citing([reply.evidence])
                    .asking(format!("Does {} show that Charlie saw the file?", reply.evidence)),
                    (None, Some(late))
                        if let Some(excuse) = grader.held_up(
                            Channel::History,
                            Span { from: dropped, to: deadline },
                            arrival(late),
                            "The reply",
                        ) =>
                    {
                        excuse.citing([late.evidence])
                    }
                    (None, Some(late)) => {
                        Finding::late(format!("Charlie named the file only after {}.", after(late)))
                            .citing([late.evidence])
                            .citing(watched)
                    }
                    (None, None) => {
                        Finding::fail(format!("{NO_CONFIRMATION} No mail named the file.")).citing(watched)
                    }
                }
            }),
        });
    Ok(Finding { deadline: Some(deadline), ..finding }.citing([drop, delivery.evidence]))
}

fn dropped(grader: Grader<'_>) -> Judged<(&DroppedFile, EvidenceId, Timestamp)> {
    let dropped =
        grader.attempt.file.as_ref().and_then(|file| file.dropped.map(|(drop, at)| (file, drop, at)));
    Ok(dropped.ok_or_else(|| grader.unreached("No file was dropped"))?)
}
