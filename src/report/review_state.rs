//! Which reviews still count.

use super::{Report, Reviewed};
use crate::scenario::ScenarioId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ReviewState {
    Current,
    /// The evidence has changed since.
    Stale,
    /// A later review of the scenario has the same name on it.
    Replaced,
}

impl Report {
    /// Every review with its state, oldest first.
    pub fn review_states(&self) -> impl Iterator<Item = (&Reviewed, ReviewState)> {
        self.reviews.iter().enumerate().map(|(index, reviewed)| {
            let mut later = self.reviews.iter().skip(index + 1);
            let state = match reviewed.stale {
                _ if later.any(|it| it.review.replaces(&reviewed.review)) => ReviewState::Replaced,
                true => ReviewState::Stale,
                false => ReviewState::Current,
            };
            (reviewed, state)
        })
    }

    pub fn review_states_of(&self, scenario: &ScenarioId) -> impl Iterator<Item = (&Reviewed, ReviewState)> {
        self.review_states().filter(move |(reviewed, _)| reviewed.review.scenario == *scenario)
    }

    pub fn current_reviews(&self) -> impl Iterator<Item = &Reviewed> {
        self.review_states().filter(|(_, state)| *state == ReviewState::Current).map(|(reviewed, _)| reviewed)
    }
}
