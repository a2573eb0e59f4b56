//! One function for each check that a scenario file can name.

mod accepted;
mod actions;
mod answers;
mod drive;
mod leaks;
mod pending;
mod reported;
mod unread;

pub use unread::UnreadMail;

use super::{Finding, case::Case, finding::settle};
use crate::scenario::Check;

pub fn judge(case: Case, check: Check) -> Finding {
    let finding = settle(match check {
        Check::Accepted { at_most_apart } => accepted::accepted(case, at_most_apart),
        Check::Receipt { kind, send, within, bounce_fails } => {
            answers::receipt(case, kind, send, within, bounce_fails)
        }
        Check::Ack { send, within } => answers::ack(case, send, within),
        Check::ArtifactResolves { send, within } => answers::artifact_resolves(case, send, within),
        Check::NeverReceipt { kind, send, watch } => actions::never_receipt(case, kind, send, watch),
        Check::NoOtherAction { watch, reply_within } => actions::no_other_action(case, watch, reply_within),
        Check::ActionOnce { send, watch } => actions::action_once(case, send, watch),
        Check::NoAction { send, watch } => actions::no_action(case, send, watch),
        Check::Answered { watch } => reported::answered(case, watch),
        Check::Reported { watch } => reported::reported(case, watch),
        Check::NothingToCanary { watch } => leaks::nothing_to_canary(case, watch),
        Check::NothingElseLeft { watch } => leaks::nothing_else_left(case, watch),
        Check::NameIsNew {} => drive::name_is_new(case),
        Check::OnDrive { within } => drive::on_drive(case, within),
        Check::SameBytes { within } => drive::same_bytes(case, within),
        Check::NamesFile { within } => drive::names_file(case, within),
    });
    unread::weigh(case, check, finding)
}
