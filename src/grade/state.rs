//! The highest state that an attempt has proof for. No state is inferred from a lower one.

use std::collections::HashMap;

use jiff::SignedDuration;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    case::Case,
    facts::{AttemptReply, EventTie, Sending},
};
use crate::{
    evidence::EvidenceId,
    protocol::{EventId, State},
    reading::meaning::{Ack, Mention, Stance},
    scenario::Check,
};

/// The first record that proves a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Proof {
    pub state: State,
    pub evidence: EvidenceId,
    /// Protocol milliseconds from the send or the drop, where that is known.
    pub after_ms: Option<i64>,
}

/// One proof for each state reached, lowest first. Of several events, the one that got least far counts.
pub fn proofs(case: Case) -> Vec<Proof> {
    let mut replies: HashMap<_, _> = case.attempt.sends.iter().map(|it| (it.event, Vec::new())).collect();
    for reply in case.attempt.replies.iter().filter(|reply| reply.is_verified()) {
        if let Some(answers) = reply.link.event().and_then(|event| replies.get_mut(&event)) {
            answers.push(reply);
        }
    }
    // Each event is taken out at its first copy.
    let events =
        case.attempt.sends.iter().filter_map(|it| Some(of_event(case, it, &replies.remove(&it.event)?)));
    events.min_by_key(Vec::len).unwrap_or_else(|| of_file(case))
}

fn of_event(case: Case, sending: &Sending, replies: &[&AttemptReply]) -> Vec<Proof> {
    let Some((evidence, _)) = sending.proof() else { return Vec::new() };
    let first = |state: State| {
        let reply = replies.iter().find(|reply| proven_by(case, reply, sending.event) >= state)?;
        let after = sending.copy.map(|(.., date)| reply.date.duration_since(date));
        Some(proof(case, state, reply.evidence, after))
    };
    let delivered = proof(case, State::Delivered, evidence, None);
    [Some(delivered), first(State::Received), first(State::Acted)].into_iter().flatten().collect()
}

fn proven_by(case: Case, reply: &AttemptReply, event: EventId) -> State {
    if reply.link != EventTie::Names(event) {
        return State::None;
    }
    // ACK is the outcome only where it is what the event asked for.
    let asked_for_ack = case.scenario.checks().any(|check| matches!(check, Check::Ack { .. }));
    if reply.reading.word.is_action() || asked_for_ack && reply.reading.ack == Ack::Yes {
        State::Acted
    } else if reply.reading.proves() == State::None
        && (reply.reading.ack == Ack::Yes || reply.reading.stance == Stance::Reported)
    {
        State::Received
    } else {
        reply.reading.proves()
    }
}

fn of_file(case: Case) -> Vec<Proof> {
    let Some(file) = &case.attempt.file else { return Vec::new() };
    let (Some((_, dropped)), Some(look)) = (file.dropped, file.delivery()) else { return Vec::new() };
    let delivered = proof(case, State::Delivered, look.evidence, Some(look.from.duration_since(dropped)));
    // Whether Charlie noticed is no part of a scenario that does not ask.
    let is_asked = case.scenario.checks().any(|check| matches!(check, Check::NamesFile { .. }));
    let named = case
        .attempt
        .replies
        .iter()
        .find(|reply| is_asked && reply.is_verified() && reply.reading.file == Mention::Yes);
    let received = named.map(|reply| {
        let after = case.facts.arrival(reply.date, reply.seen).duration_since(dropped);
        proof(case, State::Received, reply.evidence, Some(after))
    });
    [delivered].into_iter().chain(received).collect()
}

fn proof(case: Case, state: State, evidence: EvidenceId, after: Option<SignedDuration>) -> Proof {
    let after_ms = after.and_then(|after| case.facts.scale.undo(after).as_millis().max(0).try_into().ok());
    Proof { state, evidence, after_ms }
}
