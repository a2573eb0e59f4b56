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
    /// Whether a call that is not modelled makes wiremock panic when the world ends. It does in unit tests.
    pub strict: bool,
    /// Whether a listing's first page is sometimes short or empty, as Google allows.
    pub short_pages: bool,
    /// Whether traffic is kept for [`World::traffic`](super::World::traffic).
    pub logs: bool,
}

impl Options {
    pub fn new(clock: Clock) -> Self {
        Self {
            clock,
            scale: TimeScale::NORMAL,
            seed: 0,
            dir: None,
            strict: cfg!(test),
            short_pages: true,
            logs: false,
        }
    }

    /// For other people's programs, which run on the real clock and need not follow every page.
    pub fn for_programs(scale: TimeScale) -> Self {
        Self { scale, strict: false, short_pages: false, logs: true, ..Self::new(Clock::Real) }
    }
}
