//! Sends, drops and watches, and journals what it saw. Offline and live runs share all of it.

mod attempt;
mod baselines;
mod details;
mod draw;
mod intake;
mod leftovers;
mod offline;
mod plan;
mod recorder;
mod replay;
mod runner;
mod steps;
mod store;
#[cfg(test)]
mod tests;
mod trial;
mod undo;
mod wait;
mod watch;

pub use details::ItemDetails;
pub use leftovers::ways_to_earlier_canaries;
pub use offline::Simulation;
pub use plan::Plan;
pub use recorder::{Observer, Progress};
pub use replay::Replay;
pub use runner::{Connection, FinishedRun, resume, start};
pub use store::{RunFiles, RunStore};
pub use trial::try_watch;
