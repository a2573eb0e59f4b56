//! Files that only their owner may read: logins, raw mail and the ledgers in `state_dir`.

use std::{
    error::Error,
    fs,
    io::{self, Write},
    path::Path,
};

use tempfile::NamedTempFile;

pub const OUT_OF_FILES: &str =
    "this process may open no more files, so raise its limit, as with `ulimit -n 1024`";

/// Rust has no kind for this error, and `tempfile` hides its number, so only the system's words show it.
pub fn is_out_of_files(error: &(dyn Error + 'static)) -> bool {
    error.to_string().contains("Too many open files")
}

/// Creates a folder and its parents, closed to other users where the system has such modes.
pub fn create_dir(path: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Replaces a file in one step, with mode 0600. A crash leaves the old file or the new one.
pub fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let parent = path.parent().filter(|parent| !parent.as_os_str().is_empty());
    let parent = parent.unwrap_or(Path::new("."));
    create_dir(parent)?;
    // A temporary file is born with mode 0600, so the bytes are never open to others.
    let mut file = NamedTempFile::new_in(parent)?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}

/// Opens a file for reading and appending, and creates it with mode 0600 if it is missing.
pub fn open(path: &Path) -> io::Result<fs::File> {
    if let Some(parent) = path.parent() {
        create_dir(parent)?;
    }
    let mut options = fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.read(true).append(true).create(true).open(path)
}
