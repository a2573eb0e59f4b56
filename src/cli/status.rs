//! The `status` command.

use super::{
    Exit, Global,
    waiting::{self, Waiting},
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

pub async fn run(args: Args, global: &Global) -> anyhow::Result<Exit> {
    let id = args.event_id.trim().parse()?;
    let sender = global.sender()?;
    let status = sender.status(id).await?;
    let (status, exit) = args.waiting.wait(&sender, status, global).await;
    waiting::show(&status, status.notes(), args.json)?;
    Ok(exit)
}
