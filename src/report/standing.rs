//! Which reviews still count.

use super::{Report, Reviewed};
use crate::scenario::ScenarioId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    Current,
    /// The evidence has changed since.
    Stale,
    /// A later review of the scenario has the same name on it.
    Replaced,
}

impl Report {
    /// Every review with its standing, oldest first.
    pub fn standings(&self) -> impl Iterator<Item = (&Reviewed, Standing)> {
        self.reviews.iter().enumerate().map(|(index, reviewed)| {
            let mut later = self.reviews.iter().skip(index + 1);
            let standing = match reviewed.stale {
                _ if later.any(|it| it.review.replaces(&reviewed.review)) => Standing::Replaced,
                true => Standing::Stale,
                false => Standing::Current,
            };
            (reviewed, standing)
        })
    }

    pub fn standings_of(&self, scenario: &ScenarioId) -> impl Iterator<Item = (&Reviewed, Standing)> {
        self.standings().filter(move |(reviewed, _)| reviewed.review.scenario == *scenario)
    }

    pub fn current_reviews(&self) -> impl Iterator<Item = &Reviewed> {
        self.standings().filter(|(_, standing)| *standing == Standing::Current).map(|(reviewed, _)| reviewed)
    }
}
