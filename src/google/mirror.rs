//! Puts a file into Drive for desktop's local mirror. That proves the local write and nothing more.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

#[derive(Debug, thiserror::Error)]
pub enum MirrorError {
    #[error("the mirror folder {0} is missing; start Drive for desktop, or correct `drive.mirror`")]
    Missing(PathBuf),
    #[error("a file's name must be one plain name, with no folder and no control character")]
    BadName,
    #[error("{0} already exists, and nothing is overwritten; give the file another name")]
    Exists(PathBuf),
    #[error("cannot write {path}: {cause}")]
    Unwritable { path: PathBuf, cause: io::Error },
    #[error("{0} did not read back as it was written")]
    Differs(PathBuf),
}

/// Writes `bytes` as `name` in one step, reads them back, and returns the file's path.
pub fn place(mirror: &Path, name: &str, bytes: &[u8]) -> Result<PathBuf, MirrorError> {
    if Path::new(name).file_name() != Some(name.as_ref()) || name.contains(char::is_control) {
        return Err(MirrorError::BadName);
    }
    // A folder that we made would be one that nothing syncs.
    if !mirror.is_dir() {
        return Err(MirrorError::Missing(mirror.to_owned()));
    }
    let path = mirror.join(name);
    match write_new(mirror, &path, bytes).and_then(|()| fs::read(&path)) {
        Ok(read_back) if read_back == bytes => Ok(path),
        Ok(_) => Err(MirrorError::Differs(path)),
        Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => Err(MirrorError::Exists(path)),
        Err(cause) => Err(MirrorError::Unwritable { path, cause }),
    }
}

fn write_new(folder: &Path, path: &Path, bytes: &[u8]) -> io::Result<()> {
    let is_taken = || path.symlink_metadata().is_ok();
    if is_taken() {
        return Err(io::ErrorKind::AlreadyExists.into());
    }
    let mut builder = tempfile::Builder::new();
    // An ordinary file's mode, less the umask: the sync client may run as another user.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut file = builder.prefix(".").suffix(".tmp").tempfile_in(folder)?;
    file.write_all(bytes)?;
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
        assert!(matches!(place(&mirror, "a.txt", b""), Err(MirrorError::Missing(_))));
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
