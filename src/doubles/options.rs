//! What a world is started with, besides its behaviour.

use std::path::PathBuf;

use crate::support::clock::{Clock, TimeScale};

#[derive(Clone, Debug)]
pub struct Options {
    pub clock: Clock,
    /// Multiplies every delay.
    pub scale: TimeScale,
    /// Decides which pages are short, and when a flaky Charlie strays.
    pub seed: u64,
    /// Where the config, the logins and the mirror go. Else a temporary folder that lives as long as the world.
    pub dir: Option<PathBuf>,
    /// More unrelated mail, from before the run.
    pub old_messages: usize,
    /// Unrelated mail that arrives in the first ten minutes.
    pub flood: usize,
    /// Whether a call that is not modelled makes wiremock panic when the world ends. It does in unit tests.
    pub strict: bool,
}

impl Options {
    pub fn new(clock: Clock) -> Self {
        Self {
            clock,
            scale: TimeScale::NORMAL,
            seed: 0,
            dir: None,
            old_messages: 0,
            flood: 0,
            strict: cfg!(test),
        }
    }
}
