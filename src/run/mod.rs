//! Sends, drops and watches, and journals what it saw. Offline and live runs share all of it.

mod attempt;
mod draw;
mod log;
mod offline;
mod plan;
mod runner;
mod steps;
#[cfg(test)]
mod tests;
mod vault;
mod wait;
mod watch;

pub use log::{Observer, Progress, Silent};
pub use offline::Simulation;
pub use plan::Plan;
pub use runner::{Link, Outcome, resume, start};
pub use vault::Vault;
