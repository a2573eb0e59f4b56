//! Where a report folder may go.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use anyhow::{Context, bail};
use jiff::Timestamp;

use crate::{config::Config, evidence::Mode};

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

/// A report holds the injected sentence, and Charlie reads whatever reaches Drive.
pub fn check_outside_mirror(out: &Path, config: &Config) -> anyhow::Result<()> {
    let Some(synced) = config.synced_folder_around(out) else { return Ok(()) };
    bail!(
        "{} is inside the Drive mirror at {}, where Charlie could read the report; name another folder with --out",
        out.display(),
        synced.display()
    )
}
