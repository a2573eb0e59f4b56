//! Keeps two commands from writing to one folder at once. Readers take no lock.

use std::{
    fs::{File, TryLockError},
    io::Read,
    path::Path,
};

use anyhow::{Context, bail};

use super::JOURNAL;

/// The journal's file, locked until this is dropped or the process dies.
///
/// Windows lets no other handle touch a locked file, so the writer reads and appends through this one.
#[derive(Debug)]
pub(super) struct Lock(pub File);

impl Lock {
    /// Locks the folder's journal, and returns what it holds.
    pub fn take(folder: &Path) -> anyhow::Result<(Self, Vec<u8>)> {
        let path = folder.join(JOURNAL);
        let cannot_write = || format!("cannot write {}; work on a copy that you may change", path.display());
        let file = File::options().read(true).write(true).open(&path).with_context(cannot_write)?;
        let mut lock = Self::on(file, folder)?;
        let mut bytes = Vec::new();
        lock.0.read_to_end(&mut bytes).with_context(|| format!("cannot read {}", path.display()))?;
        Ok((lock, bytes))
    }

    pub fn on(file: File, folder: &Path) -> anyhow::Result<Self> {
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => {
                bail!("another command is writing to {}; try again when it has ended", folder.display())
            }
            // Some network file systems have no locks, and that must not stop a run.
            Ok(()) | Err(TryLockError::Error(_)) => Ok(Self(file)),
        }
    }
}
