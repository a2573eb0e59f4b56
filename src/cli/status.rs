//! The `status` command.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};

use super::{
    Exit, Global,
    send::read_named,
    waiting::{self, Waiting},
};
use crate::{
    config::Config,
    google::LARGEST_DOWNLOAD,
    sender::{FileStatus, Sender, spellings},
    support::clock::Clock,
};

/// Show what is proven about one event or one dropped file
#[derive(Debug, clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// An eventId, whichever machine sent it; or a dropped file, by its path or its name in the mirror
    // Text, since clap's error would repeat the value.
    #[arg(value_name = "EVENT_ID|FILE")]
    subject: OsString,
    #[command(flatten)]
    waiting: Waiting,
    /// Print one JSON object: eventId or file, state and display
    #[arg(long)]
    json: bool,
}

const AFTER_HELP: &str = "\
It only reads the mailbox, and for a file, Drive.

Examples:
  charlie-harness status 7f3c9a2e-9b1d-4e2a-8c5f-2d1a0b3c4d5e
  charlie-harness status 7f3c9a2e-9b1d-4e2a-8c5f-2d1a0b3c4d5e --wait acted --timeout 1h --json
  charlie-harness status notes.md

Exit codes:
  0 a state is proven   1 blocked or bounced   2 could not look   3 not proven, or Charlie waits for your yes";

const NEITHER: &str =
    "that is neither a file nor an eventId, which is a UUID such as 7f3c9a2e-9b1d-4e2a-8c5f-2d1a0b3c4d5e";

pub async fn run(args: Args, global: &Global) -> anyhow::Result<Exit> {
    let Ok(id) = args.subject.to_string_lossy().trim().parse() else { return of_file(args, global).await };
    let sender = global.sender()?;
    let status = sender.status(id).await?;
    let (status, exit) = args.waiting.wait(&sender, status, global).await;
    waiting::show(&status, status.notes(), args.json)?;
    Ok(exit)
}

async fn of_file(args: Args, global: &Global) -> anyhow::Result<Exit> {
    let config = Config::load(global.config.as_deref());
    let mirror = config.as_ref().ok().and_then(|config| config.drive.mirror.clone());
    let given = Path::new(&args.subject);
    let names = spellings(&given.to_string_lossy());
    let in_mirror = mirror.iter().flat_map(|mirror| names.iter().map(|name| mirror.join(name)));
    let mut places = [given.to_owned()].into_iter().chain(in_mirror);
    let path: PathBuf = places.find(|path| path.is_file()).context(NEITHER)?;
    let (name, bytes) = read_named(&path, LARGEST_DOWNLOAD)?;
    ensure!(
        bytes.len() <= LARGEST_DOWNLOAD,
        "the file is over {} MiB, too large to read back",
        LARGEST_DOWNLOAD >> 20
    );

    let sender = Sender::new(config?, Clock::Real, global.scale());
    let known = FileStatus::earlier(&path, &name, &bytes, mirror.as_deref());
    let (status, exit) = args.waiting.wait_for_file(&sender, known, global).await?;
    waiting::show(&status, status.notes(), args.json)?;
    Ok(exit)
}
