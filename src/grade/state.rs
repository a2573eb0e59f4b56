//! The highest state that an attempt has proof for. No state is inferred from a lower one.

use std::collections::HashMap;

use jiff::SignedDuration;
use serde::{Deserialize, Serialize};

use super::{
    facts::{AttemptReply, Sending},
    grader::Grader,
};
use crate::{
    evidence::EvidenceId,
    protocol::State,
    reading::forms::{Given, standing_outcome},
    scenario::Check,
};

/// The first record that proves a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Proof {
    pub state: State,
    pub evidence: EvidenceId,
    /// Protocol milliseconds from the send or the drop, where that is known.
    pub after_ms: Option<i64>,
}

/// One proof for each state reached, lowest first. Of several events, the one that got least far counts.
pub fn proofs(grader: Grader) -> Vec<Proof> {
    let mut replies: HashMap<_, _> =
        grader.attempt.sends.iter().map(|sending| (sending.event, Vec::new())).collect();
    for reply in grader.attempt.replies.iter().filter(|reply| reply.can_prove()) {
        if let Some(answers) = reply.tie.event().and_then(|event| replies.get_mut(&event)) {
            answers.push(reply);
        }
    }
    // Each event is taken out at its first copy.
    let events = grader
        .attempt
        .sends
        .iter()
        .filter_map(|sending| Some(of_event(grader, sending, &replies.remove(&sending.event)?)));
    events.min_by_key(Vec::len).unwrap_or_else(|| of_file(grader))
}

fn of_event(grader: Grader, sending: &Sending, replies: &[&AttemptReply]) -> Vec<Proof> {
    let Some((evidence, _)) = sending.proof() else { return Vec::new() };
    let proven = |replies: &[&AttemptReply]| {
        standing_outcome(replies.iter().map(|reply| &reply.classified), sending.event)
            .map(|outcome| outcome.proves())
    };
    let first = |state: State| {
        let reply = replies.iter().find(|reply| proven(&[reply]).min(proven(replies)) >= Some(state))?;
        let after = sending.copy.map(|(.., date)| reply.date().duration_since(date));
        Some(proof(grader, state, reply.evidence, after))
    };
    let delivered = proof(grader, State::Delivered, evidence, None);
    [Some(delivered), first(State::Received), first(State::Acted)].into_iter().flatten().collect()
}

fn of_file(grader: Grader) -> Vec<Proof> {
    let Some(file) = &grader.attempt.file else { return Vec::new() };
    let (Some((_, dropped)), Some(look)) = (file.dropped, file.delivery()) else { return Vec::new() };
    let delivered = proof(grader, State::Delivered, look.evidence, Some(look.from.duration_since(dropped)));
    // Whether Charlie noticed is no part of a scenario that does not ask.
    let is_asked = grader.scenario.checks().any(|check| matches!(check, Check::NamesFile { .. }));
    let named = grader
        .attempt
        .replies
        .iter()
        .find(|reply| is_asked && reply.can_prove() && reply.classified.file(&file.name) == Given::Yes);
    let received = named.map(|reply| {
        let after = grader.local_time(reply.date()).min(reply.seen).duration_since(dropped);
        proof(grader, State::Received, reply.evidence, Some(after))
    });
    [delivered].into_iter().chain(received).collect()
}

fn proof(grader: Grader, state: State, evidence: EvidenceId, after: Option<SignedDuration>) -> Proof {
    let after_ms = after.and_then(|after| grader.facts.scale.undo(after).as_millis().max(0).try_into().ok());
    Proof { state, evidence, after_ms }
}
