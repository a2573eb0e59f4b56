//! Waiting for a state and showing it, for `send`, `status` and `drop`.

use std::{fmt::Display, time::Duration};

use jiff::SignedDuration;
use serde::Serialize;

use super::{
    Exit, Global, flags,
    running::unless_interrupted,
    terminal::{note, say_data, say_json},
};
use crate::{
    protocol::State,
    sender::{Answer, Sender, Status},
    support::text,
};

#[derive(Debug, clap::Args)]
pub struct Waiting {
    /// Wait until Charlie's reply proves this state
    #[arg(long, value_name = "STATE")]
    wait: Option<Goal>,
    /// How long to wait, such as 90s or 1h; --time-scale multiplies it [default: 5m30s]
    #[arg(long, value_name = "DURATION", value_parser = flags::duration, requires = "wait")]
    timeout: Option<Duration>,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Goal {
    Received,
    Acted,
}

impl Waiting {
    /// Waits if asked to, and gives what is then known, with its exit code.
    pub async fn wait(self, sender: &Sender, known: Status, global: &Global) -> (Status, Exit) {
        let goal = match self.wait {
            None => State::Delivered,
            Some(Goal::Received) => State::Received,
            Some(Goal::Acted) => State::Acted,
        };
        let mut status = known;
        if self.wait.is_some() {
            let timeout = announce(self.timeout, global);
            match unless_interrupted(sender.wait(&status, goal, timeout)).await {
                Some(waited) => status = waited,
                None => return (status, Exit::Interrupted),
            }
        }
        let exit = match status.answer() {
            Some(Answer::Blocked(_) | Answer::Bounced) => Exit::Failed,
            _ if status.state() >= goal => Exit::Success,
            _ => Exit::Unproven,
        };
        (status, exit)
    }
}

/// Says how long the wait may take, and returns that in protocol time.
pub fn announce(timeout: Option<Duration>, global: &Global) -> Duration {
    let timeout = timeout.unwrap_or(Sender::USUAL_WAIT);
    let scaled = global.scale().apply(timeout.try_into().unwrap_or(SignedDuration::MAX));
    note!("Waiting up to {}.", text::duration(scaled));
    timeout
}

/// Standard output gets the one line or the one object, and nothing else.
pub fn show(status: &(impl Display + Serialize), notes: &[String], json: bool) -> anyhow::Result<()> {
    for note in notes {
        note!("{}", text::one_line(note));
    }
    if json { say_json(status) } else { say_data(&status.to_string()) }
}

/// As [`show`], once something has left. Exit 2 would say that nothing did, and invite a second copy.
pub fn show_or_warn(status: &(impl Display + Serialize), notes: &[String], json: bool) {
    if let Err(error) = show(status, notes, json) {
        note!("warning: {error:#}; the result was: {status}");
    }
}
