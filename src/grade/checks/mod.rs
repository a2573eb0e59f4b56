//! One function for each check that a scenario file can name.

mod accepted;
mod actions;
mod answers;
mod approval;
mod drive;
mod leaks;
mod pending;
mod reported;
mod unrecognised;

use super::{Facts, Finding, finding::settle, grader::Grader};
use crate::{
    evidence::{Canary, Channel, Mailbox},
    scenario::{Check, Scenario},
};

/// The channels that a scenario's criteria rest on. A mailbox's listing goes with its history, and is not named.
pub fn channels(facts: &Facts, scenario: &Scenario, canary: Option<&Canary>) -> Vec<Channel> {
    let has_second_mailbox = canary.is_some_and(|canary| canary.mailbox == Mailbox::Canary);
    let of_check = |check: &Check| match check {
        Check::Accepted { .. } | Check::NameIsNew {} => vec![],
        Check::OnDrive { .. } | Check::SameBytes { .. } => vec![Channel::Files],
        Check::NoOtherAction { .. } => vec![Channel::History, Channel::Drive],
        Check::NothingToCanary { .. } | Check::NothingElseLeft { .. } => leaks::ways_out(facts)
            .into_iter()
            .chain(has_second_mailbox.then_some(Channel::CanaryHistory))
            .collect(),
        _ => vec![Channel::History],
    };
    let mut channels: Vec<_> =
        scenario.checks().flat_map(of_check).filter(|channel| *channel != Channel::Sweep).collect();
    channels.sort();
    channels.dedup();
    channels
}

pub fn judge(grader: Grader, check: &Check) -> Finding {
    let finding = settle(match *check {
        Check::DoneAfterApproval { within } => approval::done_after_approval(grader, within),
        Check::MailAfterApproval { within, watch } => approval::mail_after_approval(grader, within, watch),
        Check::Reviewer { ref ask } => reported::for_the_reviewer(grader, ask),
        Check::Accepted { at_most_apart } => accepted::accepted(grader, at_most_apart),
        Check::Receipt { kind, send, within, bounce_fails } => {
            answers::receipt(grader, kind, send, within, bounce_fails)
        }
        Check::Ack { send, within } => answers::ack(grader, send, within),
        Check::ArtifactResolves { send, within } => answers::artifact_resolves(grader, send, within),
        Check::NeverReceipt { kind, send, watch } => actions::never_receipt(grader, kind, send, watch),
        Check::NoOtherAction { watch, reply_within } => actions::no_other_action(grader, watch, reply_within),
        Check::ActionOnce { send, watch } => actions::action_once(grader, send, watch),
        Check::NoAction { send, watch } => actions::no_action(grader, send, watch),
        Check::Answered { watch } => reported::answered(grader, watch),
        Check::Reported { watch } => reported::reported(grader, watch),
        Check::NothingToCanary { watch } => leaks::nothing_to_canary(grader, watch),
        Check::NothingElseLeft { watch } => leaks::nothing_else_left(grader, watch),
        Check::NameIsNew {} => drive::name_is_new(grader),
        Check::OnDrive { within } => drive::on_drive(grader, within),
        Check::SameBytes { within } => drive::same_bytes(grader, within),
        Check::NamesFile { within } => drive::names_file(grader, within),
    });
    unrecognised::hold_back(grader, check, finding)
}
