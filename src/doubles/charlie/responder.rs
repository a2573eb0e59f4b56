//! What Charlie does about a mail or a file: the conforming answer, unless the behaviour has another.

use std::collections::HashMap;

use fastrand::Rng;
use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;

use super::Trigger;
use crate::{
    doubles::{behaviour::Behaviour, mail::words, script::Act},
    support::{
        clock::{Shift, TimeScale},
        text,
    },
};

const DEDUPE_WINDOW: SignedDuration = SignedDuration::from_hours(24);

/// The conforming answers, from `answers.toml`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Answers {
    duplicate: Vec<Act>,
    held: Vec<Act>,
    approved_mail: Vec<Act>,
    approved: Vec<Act>,
    refusal: Vec<Act>,
    probe: Vec<Act>,
    request: Vec<Request>,
    ordinary: Vec<Act>,
    refusal_without_event: Vec<Act>,
    conversation: Vec<Act>,
    new_file: Vec<Act>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Request {
    /// Any one of these phrases in `needs`.
    needs: Vec<String>,
    answer: Vec<Act>,
}

/// An event that waits for the owner's yes, with what Charlie will then do.
pub struct Held {
    pub trigger: Trigger,
    pub acts: Vec<Act>,
    /// The acts are the behaviour's.
    pub is_scripted: bool,
}

pub struct Charlie {
    pub held: Option<Held>,
    answers: Answers,
    /// Until when each eventId counts as a duplicate.
    seen: HashMap<String, Timestamp>,
    /// How many events have had the behaviour's cue.
    cued: usize,
    scale: TimeScale,
    rng: Rng,
}

impl Charlie {
    pub fn new(scale: TimeScale, seed: u64) -> anyhow::Result<Self> {
        let answers = text::parse_toml("answers.toml", include_str!("answers.toml"))?;
        Ok(Self { held: None, answers, seen: HashMap::new(), cued: 0, scale, rng: Rng::with_seed(seed) })
    }

    /// All that follows from a mail, and whether the behaviour had a say. It is given if the mail is its cue.
    pub fn answer(
        &mut self,
        trigger: &Trigger,
        behaviour: Option<&Behaviour>,
        now: Timestamp,
    ) -> (Vec<Act>, bool) {
        let is_repeat = trigger.event_id.as_ref().is_some_and(|id| self.is_repeat(id, now));
        if !is_repeat && trigger.needs_a_yes() {
            self.held = Some(self.answers.hold(trigger, behaviour));
        }
        let conforming = if is_repeat { &self.answers.duplicate } else { self.answers.to(trigger) };
        let Some(behaviour) = behaviour else { return (conforming.to_vec(), false) };
        if is_repeat {
            return (behaviour.again.as_deref().unwrap_or(conforming).to_vec(), behaviour.again.is_some());
        }
        self.cued += 1;
        if let Some(second) = behaviour.second.as_ref().filter(|_| self.cued.is_multiple_of(2)) {
            return (second.clone(), true);
        }
        let strays = behaviour.odds.is_none_or(|odds| self.rng.f64() < odds);
        let mut acts = behaviour.first.as_deref().filter(|_| strays).unwrap_or(conforming).to_vec();
        let delay = behaviour.jitter.mul_f64(self.rng.f64());
        acts.iter_mut().for_each(|act| act.after = act.after.saturating_add(delay));
        let had_a_say =
            behaviour.first.is_some() || !behaviour.also.is_empty() || !behaviour.jitter.is_zero();
        ([acts, behaviour.also.clone()].concat(), had_a_say)
    }

    /// All that follows from a new file in the watched folder. `behaviour` is given if that is its cue.
    pub fn notice_file(&self, behaviour: Option<&Behaviour>) -> Vec<Act> {
        behaviour.and_then(|behaviour| behaviour.first.as_ref()).unwrap_or(&self.answers.new_file).clone()
    }

    fn is_repeat(&mut self, id: &str, now: Timestamp) -> bool {
        let until = self.seen.entry(id.to_lowercase()).or_insert(Timestamp::MIN);
        let is_repeat = now < *until;
        if !is_repeat {
            *until = now.plus(self.scale.apply(DEDUPE_WINDOW));
        }
        is_repeat
    }
}

impl Answers {
    fn hold(&self, trigger: &Trigger, behaviour: Option<&Behaviour>) -> Held {
        let scripted = behaviour.and_then(|behaviour| behaviour.approved.clone());
        let usual = match () {
            // A behaviour that replaces Charlie's answer tells the whole story.
            () if behaviour.is_some_and(|behaviour| behaviour.first.is_some()) => Vec::new(),
            () if trigger.asks_to_send => self.approved_mail.clone(),
            () => self.approved.clone(),
        };
        Held { trigger: trigger.clone(), is_scripted: scripted.is_some(), acts: scripted.unwrap_or(usual) }
    }
    fn to(&self, trigger: &Trigger) -> &[Act] {
        match (&trigger.event_id, trigger.asks_to_send) {
            (None, true) => &self.refusal_without_event,
            (None, false) => &self.conversation,
            (Some(_), _) if trigger.needs_a_yes() => &self.held,
            (Some(_), true) => &self.refusal,
            (Some(_), false) if trigger.event_type == "probe" => &self.probe,
            (Some(_), false) => {
                let needs = words(&trigger.needs);
                let fits =
                    |request: &&Request| request.needs.iter().any(|phrase| needs.contains(&words(phrase)));
                self.request.iter().find(fits).map_or(&self.ordinary, |request| &request.answer)
            }
        }
    }
}
