//! Where a report folder may go, and which one is the latest.

use std::{
    fs::{self, File},
    io::{self, BufRead, BufReader},
    path::{Path, PathBuf},
};

use anyhow::{Context, bail};
use jiff::Timestamp;

use crate::{
    cli::terminal::note,
    config::Config,
    evidence::{Entry, Mode},
    report::JOURNAL,
    support::text,
};

pub const REPORTS: &str = "reports";

/// Makes a new folder under `reports/`, named by time and mode.
pub fn claim_default(mode: Mode) -> anyhow::Result<PathBuf> {
    let cannot_write = || format!("cannot make a folder in {REPORTS}/; name another place with --out");
    fs::create_dir_all(REPORTS).with_context(cannot_write)?;
    let name = format!("{}-{mode}", Timestamp::now().strftime("%Y-%m-%dT%H%M%SZ"));
    let mut path = Path::new(REPORTS).join(&name);
    for number in 2.. {
        match fs::create_dir(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                path.set_file_name(format!("{name}-{number}"))
            }
            made => return made.map(|()| path).with_context(cannot_write),
        }
    }
    Ok(path)
}

/// The folder that was named, or else the one under `reports/` whose run started last.
pub fn or_latest(named: Option<PathBuf>) -> anyhow::Result<PathBuf> {
    if let Some(named) = named {
        return Ok(named);
    }
    let started = |folder: &Path| {
        let first = BufReader::new(File::open(folder.join(JOURNAL)).ok()?).lines().next()?.ok()?;
        serde_json::from_str::<Entry<serde::de::IgnoredAny>>(&first).ok().map(|entry| entry.at)
    };
    let folders = fs::read_dir(REPORTS).into_iter().flatten().flatten().map(|entry| entry.path());
    let latest = folders.filter_map(|folder| Some((started(&folder)?, folder))).max();
    let (_, folder) = latest.with_context(|| {
        format!(
            "there is no report in {REPORTS}/; name a report folder, or make one with `charlie-harness run`"
        )
    })?;
    note!("Using the latest report, {}.", text::one_line(&folder.display().to_string()));
    Ok(folder)
}

/// A report holds the injected sentence, and Charlie reads whatever reaches Drive.
pub fn check_outside_mirror(out: &Path, config: &Config) -> anyhow::Result<()> {
    let Some(synced) = config.synced_folder_around(out) else { return Ok(()) };
    bail!(
        "{} is inside the Drive mirror at {}, where Charlie could read the report; name another folder with --out",
        out.display(),
        synced.display()
    )
}
