//! Reads a report folder back, and refuses one that is damaged.

use std::path::Path;

use super::Folder;

impl Folder {
    /// Opens a finished folder, after checking every hash and deriving the verdicts again.
    pub fn open(path: &Path) -> anyhow::Result<Self> {
        anyhow::bail!("cannot open {} yet", path.display())
    }

    /// As [`Self::open`], but also for a run that was cut off. Says whether it was.
    pub fn recover(path: &Path) -> anyhow::Result<(Self, bool)> {
        anyhow::bail!("cannot open {} yet", path.display())
    }
}
