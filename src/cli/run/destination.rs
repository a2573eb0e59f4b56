//! Where a report folder may go, and which one is the latest.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use anyhow::{Context, bail};
use jiff::Timestamp;

use crate::{
    cli::terminal::note,
    config::Config,
    evidence::Mode,
    report::folder::shelf::{self, REPORTS},
    scenario,
    support::text,
};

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
    let folder = shelf::all(Path::new(REPORTS)).pop().with_context(no_report)?.path().to_owned();
    note!("Using the latest report, {}.", text::one_line(&folder.display().to_string()));
    Ok(folder)
}

/// The folders under `reports/` with the latest run of each standard scenario. A rehearsal displaces no live run.
pub fn latest_of_each() -> anyhow::Result<Vec<PathBuf>> {
    let folders = shelf::all(Path::new(REPORTS));
    let latest = folders.iter().max_by_key(|folder| folder.report().mode).with_context(no_report)?;
    let of_each = shelf::latest_of_each(&folders, &latest.sources().started);
    let mut chosen: Vec<_> = scenario::standard_ids().filter_map(|id| of_each.get(&id).cloned()).collect();
    chosen.sort();
    chosen.dedup();
    Ok(if chosen.is_empty() { vec![latest.path().to_owned()] } else { chosen })
}

fn no_report() -> String {
    format!("there is no report in {REPORTS}/; name a report folder, or make one with `charlie-harness run`")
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
