//! The exit codes, which scripts rely on.

use std::process::ExitCode;

use crate::evidence::Verdict;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Success = 0,
    /// A scenario failed, the gate is shut, or an event was blocked or bounced.
    Failed = 1,
    /// The command could not start or go on.
    Refused = 2,
    /// Nothing failed, but something is not proven.
    Unproven = 3,
    Interrupted = 130,
}

impl From<Verdict> for Exit {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Pass => Self::Success,
            Verdict::Inconclusive => Self::Unproven,
            Verdict::Fail => Self::Failed,
        }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}
