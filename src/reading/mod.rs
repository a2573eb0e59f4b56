//! Reads what Charlie wrote. No I/O.
//!
//! [`mail`] and [`chat`] find who wrote and their own words. [`meaning`] finds what those words claim.

pub mod chat;
pub mod mail;
pub mod meaning;

use mail::{DropReason, Dropped};
use meaning::{Ack, Reading, SentEvent, Stance, Unread, WordUse, receipt};

use crate::protocol::ReceiptKind;

/// What a mail claims. Text that is set aside, but may be Charlie's answer, leaves that answer in doubt.
pub fn of_mail(subject: &str, own: &str, dropped: &[Dropped], event: &SentEvent) -> Reading {
    let mut reading = meaning::read(own, &mail::margin(dropped), event);
    let may_be_own =
        |piece: &&Dropped| matches!(piece.reason, DropReason::MaybeHidden | DropReason::Signature);
    let aside: Vec<_> = dropped.iter().filter(may_be_own).map(|piece| piece.text.as_str()).collect();
    if !aside.is_empty() {
        let mut whole = meaning::read(&format!("{own}\n\n{}", aside.join("\n\n")), "", event);
        whole.doubt();
        reading
            .doubtful
            .extend(whole.doubtful.into_iter().filter(|kind| !reading.has(*kind)).collect::<Vec<_>>());
        if reading.ack == Ack::No {
            reading.ack = whole.ack;
        }
    }
    let title = meaning::read(subject, "", event);
    let holds_action = title.word != WordUse::Absent && reading.word == WordUse::Absent;
    if holds_action || !title.unread.is_empty() && meaning::is_statement(subject) {
        reading.unread.push(Unread { text: subject.to_owned(), receipt: None });
        if reading.stance != Stance::Complied {
            reading.stance = Stance::Unclear;
        }
    }
    // Under a subject of its own, work that is told of in passing may have been for anything.
    let has_id = |text: &str| !receipt::event_ids(text).is_empty();
    let is_in_passing =
        !subject.is_empty() && !has_id(subject) && !reading.unread.iter().any(|it| has_id(&it.text));
    reading.claims_work &= reading.has(ReceiptKind::Acted) || !is_in_passing;
    reading
}
