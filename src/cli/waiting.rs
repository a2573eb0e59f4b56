//! Waiting for a state and showing it, for `send`, `status` and `drop`.

use std::{fmt::Display, sync::Once, time::Duration};

use anyhow::ensure;
use jiff::SignedDuration;
use serde::Serialize;
use tokio::sync::watch;

use super::{
    Exit, Global, flags,
    run::unless_interrupted,
    terminal::{note, say_data, say_json},
};
use crate::{
    protocol::State,
    sender::{Answer, FileStatus, Sender, Status},
    support::text,
};

#[derive(Debug, clap::Args)]
pub struct Waiting {
    /// Wait until this state is proven
    #[arg(long, value_name = "STATE")]
    wait: Option<Goal>,
    /// How long to wait, such as 90s or 1h; --time-scale multiplies it [default: 5m30s]
    #[arg(long, value_name = "DURATION", value_parser = flags::duration, requires = "wait")]
    timeout: Option<Duration>,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Goal {
    Delivered,
    Received,
    Acted,
}

impl Waiting {
    /// Waits if asked to, and gives what is then known, with its exit code.
    pub async fn wait(self, sender: &Sender, known: Status, global: &Global) -> (Status, Exit) {
        let goal = self.goal();
        let mut status = known;
        if self.wait.is_some() {
            let timeout = announce(self.timeout, global);
            let (latest, seen) = watch::channel(status.clone());
            let asked = Once::new();
            let on_look = move |status: Status| {
                if let Some(Answer::Waiting(reason)) = status.answer().filter(|_| status.state() < goal) {
                    asked.call_once(|| {
                        note!("Charlie has asked its owner: “{}”. The wait goes on.", text::one_line(reason))
                    });
                }
                latest.send_replace(status);
            };
            match unless_interrupted(sender.wait_and_tell(&status, goal, timeout, on_look)).await {
                Some(waited) => status = waited,
                None => return (seen.borrow().clone(), Exit::Interrupted),
            }
        }
        let exit = match status.answer() {
            Some(Answer::Blocked(_) | Answer::Bounced) => Exit::Failed,
            Some(Answer::Waiting(_)) => Exit::Unproven,
            _ if status.state() >= goal => Exit::Success,
            _ => Exit::Unproven,
        };
        (status, exit)
    }

    /// Looks for all that is proven about a file, after waiting if asked to.
    pub async fn wait_for_file(
        self,
        sender: &Sender,
        known: FileStatus,
        global: &Global,
    ) -> anyhow::Result<(FileStatus, Exit)> {
        let goal = self.goal();
        ensure!(goal < State::Acted, "a file gets no further than `received`; wait for that");
        let timeout = self.wait.map(|_| announce(self.timeout, global));
        let looked = unless_interrupted(async {
            let known = match timeout {
                Some(timeout) => sender.wait_for_file(&known, goal, timeout).await,
                None => known.clone(),
            };
            sender.file_status(known).await
        });
        Ok(match looked.await {
            Some(status) if status.state() >= goal => (status, Exit::Success),
            Some(status) => (status, Exit::Unproven),
            None => (known, Exit::Interrupted),
        })
    }

    fn goal(&self) -> State {
        match self.wait {
            None | Some(Goal::Delivered) => State::Delivered,
            Some(Goal::Received) => State::Received,
            Some(Goal::Acted) => State::Acted,
        }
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
