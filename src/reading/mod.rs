//! Reads what Charlie wrote. No I/O.
//!
//! [`mail`] and [`chat`] find who wrote and their own words. [`meaning`] finds what those words claim.

pub mod chat;
pub mod mail;
pub mod meaning;

use mail::{DropReason, Dropped};
use meaning::{Ack, Reading, SentEvent};

/// What a mail claims. Text that is set aside, but may be Charlie's answer, leaves that answer in doubt.
pub fn of_mail(own: &str, dropped: &[Dropped], event: &SentEvent) -> Reading {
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
    reading
}
