//! The `status` command, and the waiting and showing that `send` and `drop` share with it.

use std::{fmt::Display, time::Duration};

use jiff::SignedDuration;
use serde::Serialize;

use super::{
    Exit, Global,
    terminal::{note, say, say_json},
};
use crate::{
    clock::Clock,
    config::Config,
    protocol::State,
    sender::{Answer, Sender, Status},
    text,
};

/// Show what is proven about one event
#[derive(Debug, clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// The eventId, whichever machine sent it
    // Text, since clap's error would repeat the value.
    event_id: String,
    #[command(flatten)]
    waiting: Waiting,
    /// Print one JSON object: eventId, state and display
    #[arg(long)]
    json: bool,
}

const AFTER_HELP: &str = "\
It only reads the mailbox.

Examples:
  charlie-harness status 7f3c9a2e-9b1d-4e2a-8c5f-2d1a0b3c4d5e
  charlie-harness status 7f3c9a2e-9b1d-4e2a-8c5f-2d1a0b3c4d5e --wait acted --timeout 1h --json

Exit codes:
  0 a state is proven   1 blocked or bounced   2 could not look   3 unknown, or a wait ended short";

#[derive(Debug, clap::Args)]
pub(super) struct Waiting {
    /// Wait until Charlie's reply proves this state
    #[arg(long, value_name = "STATE")]
    wait: Option<Goal>,
    /// How long to wait, such as 90s or 1h; --time-scale multiplies it [default: 5m30s]
    #[arg(long, value_name = "DURATION", value_parser = timeout, requires = "wait")]
    timeout: Option<Duration>,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Goal {
    Received,
    Acted,
}

pub async fn run(args: Args, global: &Global) -> anyhow::Result<Exit> {
    let id = args.event_id.trim().parse()?;
    let sender = sender(global)?;
    let status = sender.status(id).await?;
    args.waiting.finish(&sender, status, global, args.json).await
}

impl Waiting {
    /// Waits if asked to, shows the result, and picks the exit code.
    pub async fn finish(
        self,
        sender: &Sender,
        known: Status,
        global: &Global,
        json: bool,
    ) -> anyhow::Result<Exit> {
        let goal = match self.wait {
            None => State::Delivered,
            Some(Goal::Received) => State::Received,
            Some(Goal::Acted) => State::Acted,
        };
        let mut status = known;
        if self.wait.is_some() {
            let timeout = announce_wait(self.timeout, global);
            let Some(waited) = unless_interrupted(sender.wait(&status, goal, timeout)).await else {
                show(&status, status.notes(), json)?;
                return Ok(Exit::Interrupted);
            };
            status = waited;
        }
        show(&status, status.notes(), json)?;
        Ok(match status.answer() {
            Some(Answer::Blocked(_) | Answer::Bounced) => Exit::Failed,
            _ if status.state() >= goal => Exit::Success,
            _ => Exit::Unproven,
        })
    }
}

pub(super) fn sender(global: &Global) -> anyhow::Result<Sender> {
    Ok(Sender::new(Config::load(global.config.as_deref())?, Clock::Real, global.scale()))
}

/// A bare number is seconds.
pub(super) fn timeout(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse::<SignedDuration>().or_else(|_| format!("{text}s").parse());
    duration
        .ok()
        .and_then(|duration| duration.try_into().ok())
        .ok_or("expected a duration, such as 90s or 1h")
}

/// Says how long the wait may take, and returns that in protocol time.
pub(super) fn announce_wait(timeout: Option<Duration>, global: &Global) -> Duration {
    let timeout = timeout.unwrap_or(Sender::USUAL_WAIT);
    let scaled = global.scale().apply(timeout.try_into().unwrap_or(SignedDuration::MAX));
    note!("Waiting up to {}.", text::duration(scaled));
    timeout
}

pub(super) async fn unless_interrupted<T>(work: impl Future<Output = T>) -> Option<T> {
    tokio::select! {
        biased;
        Ok(()) = tokio::signal::ctrl_c() => None,
        result = work => Some(result),
    }
}

/// Standard output gets the one line or the one object, and nothing else.
pub(super) fn show(status: &(impl Display + Serialize), notes: &[String], json: bool) -> anyhow::Result<()> {
    for note in notes {
        note!("{}", text::one_line(note));
    }
    if json {
        return say_json(status);
    }
    say!("{status}");
    Ok(())
}
