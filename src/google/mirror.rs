//! Puts a file into Drive for desktop's local mirror. That proves the local write and nothing more.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use crate::support::private;

#[derive(Debug, thiserror::Error)]
pub enum MirrorError {
    #[error("the mirror {0} cannot be listed: {1}; {advice}", advice = advice(.1))]
    Unlisted(PathBuf, io::Error),
    #[error("a file's name must be one plain name, with no folder and no control character")]
    BadName,
    #[error("{0} already exists, and nothing is overwritten; give the file another name")]
    Exists(PathBuf),
    #[error("cannot write {0}: {1}; {advice}", advice = advice(.1))]
    Unwritable(PathBuf, io::Error),
    #[error("{0} did not read back as it was written")]
    Differs(PathBuf),
}

impl MirrorError {
    /// The error for a report, which names no local path.
    pub fn without_path(&self) -> String {
        match self {
            Self::Unlisted(_, cause) => format!("the mirror cannot be listed: {cause}; {}", advice(cause)),
            Self::Unwritable(_, cause) => format!("the mirror cannot be written: {cause}; {}", advice(cause)),
            _ => "the file could not be written to the mirror and read back".to_owned(),
        }
    }
}

fn advice(cause: &io::Error) -> &'static str {
    match cause.kind() {
        io::ErrorKind::PermissionDenied => {
            "check its permissions, and on macOS give your terminal Full Disk Access in System Settings, \
             Privacy & Security, then start the terminal again"
        }
        io::ErrorKind::Deadlock => "make the folder available offline in Drive for desktop",
        _ if private::is_out_of_files(cause) => private::OUT_OF_FILES,
        _ => {
            "check that Drive for desktop is running, and that `mirror` in the config is its copy of the folder"
        }
    }
}

/// macOS lets a program see a folder that it may not read, so only a listing shows that the mirror can be used.
pub fn check(mirror: &Path) -> Result<(), MirrorError> {
    let first = mirror.read_dir().and_then(|mut entries| entries.next().transpose());
    first.map(drop).map_err(|cause| MirrorError::Unlisted(mirror.to_owned(), cause))
}

/// Writes `bytes` as `name` in one step, reads them back, and returns the file's path.
pub fn place(mirror: &Path, name: &str, bytes: &[u8]) -> Result<PathBuf, MirrorError> {
    if Path::new(name).file_name() != Some(name.as_ref()) || name.contains(char::is_control) {
        return Err(MirrorError::BadName);
    }
    // A folder that we made would be one that nothing syncs.
    check(mirror)?;
    let path = mirror.join(name);
    match write_new(mirror, &path, bytes).and_then(|()| fs::read(&path)) {
        Ok(read_back) if read_back == bytes => Ok(path),
        Ok(_) => Err(MirrorError::Differs(path)),
        Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => Err(MirrorError::Exists(path)),
        Err(cause) => Err(MirrorError::Unwritable(path, cause)),
    }
}

fn write_new(folder: &Path, path: &Path, bytes: &[u8]) -> io::Result<()> {
    let is_taken = || path.symlink_metadata().is_ok();
    if is_taken() {
        return Err(io::ErrorKind::AlreadyExists.into());
    }
    // This gives it an ordinary file's mode, since the sync client may run as another user. It also keeps the
    // path out of any error.
    let create = |path: &Path| fs::File::create_new(path);
    let mut file = tempfile::Builder::new().prefix(".").suffix(".tmp").make_in(folder, create)?;
    file.as_file_mut().write_all(bytes)?;
    // A virtual drive may refuse a flush, and the read-back is the proof.
    let _ = file.as_file().sync_all();
    // Closed first, so that the sync client never finds it in use.
    let file = file.into_temp_path();
    match file.persist_noclobber(path) {
        Ok(()) => Ok(()),
        Err(_) if is_taken() => Err(io::ErrorKind::AlreadyExists.into()),
        // A virtual drive may have neither an exclusive rename nor hard links.
        Err(failed) => failed.path.persist(path).map_err(|failed| failed.error),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_placed_once_and_nothing_else_is_left() {
        let mirror = tempfile::tempdir().unwrap();
        let path = place(mirror.path(), "résumé.txt", b"first").unwrap();
        assert!(matches!(place(mirror.path(), "résumé.txt", b"second"), Err(MirrorError::Exists(_))));
        assert_eq!(fs::read(path).unwrap(), b"first");
        assert_eq!(fs::read_dir(mirror.path()).unwrap().count(), 1);
    }

    #[test]
    fn a_missing_mirror_is_not_created() {
        let home = tempfile::tempdir().unwrap();
        let mirror = home.path().join("deep-save");
        let error = place(&mirror, "a.txt", b"").unwrap_err().without_path();
        let cause = mirror.read_dir().unwrap_err();
        assert!(error.starts_with(&format!("the mirror cannot be listed: {cause}; ")), "{error}");
        assert!(!mirror.exists());
    }

    #[test]
    fn a_name_cannot_leave_the_mirror() {
        let home = tempfile::tempdir().unwrap();
        let mirror = home.path().join("deep-save");
        fs::create_dir(&mirror).unwrap();
        for name in ["", ".", "..", "../a", "a/b", "a/", "a\nb"] {
            assert!(matches!(place(&mirror, name, b""), Err(MirrorError::BadName)), "{name:?}");
        }
    }
}
