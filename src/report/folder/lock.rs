//! Keeps two commands from writing to one folder at once. Readers take no lock.

use std::{
    fs::{File, TryLockError},
    io::{self, Read, Seek, SeekFrom, Write},
    path::Path,
};

use anyhow::{Context, bail, ensure};

use super::JOURNAL;

/// The journal's file, locked until this is dropped or the process dies.
///
/// Windows lets no other handle touch a locked file, so the writer reads and writes through this one.
#[derive(Debug)]
pub(super) struct Lock(File);

impl Lock {
    /// Locks the journal of an existing folder.
    pub fn take(folder: &Path) -> anyhow::Result<Self> {
        let path = folder.join(JOURNAL);
        let cannot_write = || format!("cannot write {}; work on a copy that you may change", path.display());
        let real = |path: &Path| path.canonicalize().with_context(cannot_write);
        ensure!(real(&path)?.starts_with(real(folder)?), "{} leads out of its folder", path.display());
        Self::on(File::options().read(true).write(true).open(&path).with_context(cannot_write)?, folder)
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

    pub fn read(&mut self) -> anyhow::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        (self.0.rewind())
            .and_then(|()| self.0.read_to_end(&mut bytes))
            .with_context(|| format!("cannot read {JOURNAL}"))?;
        Ok(bytes)
    }

    /// Drops all that follows the first `length` bytes. What is appended next goes there.
    pub fn keep(&mut self, length: usize) -> io::Result<()> {
        self.0.set_len(length as u64)?;
        self.0.seek(SeekFrom::End(0)).map(drop)
    }

    pub fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.0.write_all(bytes)
    }

    pub fn sync(&mut self) -> io::Result<()> {
        self.0.sync_data()
    }

    pub fn overwrite(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.keep(0)?;
        self.append(bytes)?;
        self.sync()
    }
}
