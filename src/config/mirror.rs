//! Where Drive for desktop keeps My Drive, and what must stay out of it. Its name is translated, and it
//! can be moved.

use std::path::{self, Component, Path, PathBuf};

use super::{Config, Folder, path_steps};
use crate::protocol::Address;

/// The likely local copies of the Drive path `folder` on the system named `os`, the likeliest first.
pub fn usual_mirrors(os: &str, home: &Path, account: &Address, folder: &str) -> Vec<PathBuf> {
    let mirrored = [home.join("My Drive"), home.join(format!("My Drive ({account})"))];
    let streamed: Vec<PathBuf> = match os {
        "macos" => vec![
            home.join(format!("Library/CloudStorage/GoogleDrive-{account}/My Drive")),
            home.join("Google Drive/My Drive"),
            "/Volumes/GoogleDrive/My Drive".into(),
        ],
        // G: is the default, and each further account takes the next free letter.
        "windows" => ('G'..='J').map(|letter| format!(r"{letter}:\My Drive").into()).collect(),
        _ => return Vec::new(),
    };
    let steps: PathBuf = path_steps(folder).into_iter().collect();
    streamed.into_iter().chain(mirrored).map(|top| top.join(&steps)).collect()
}

impl Config {
    /// The synced folder that holds `path`, if one does. Charlie can read whatever reaches Drive.
    pub fn synced_folder_around(&self, path: &Path) -> Option<PathBuf> {
        let mirror = self.drive.mirror.as_ref()?;
        let spellings = [mirror.clone(), resolve(mirror)];
        // An emulator syncs its mirror alone, which often lies beside its logins and reports.
        let tops = spellings.iter().filter(|_| !self.endpoint.is_loopback());
        let tops = tops.filter_map(|mirror| top_of_drive(mirror, &self.drive.folder));
        let path = resolve(path);
        tops.chain([mirror.as_path()]).map(resolve).find(|synced| path.starts_with(synced))
    }
}

/// The local My Drive: known by that name, or as what is left of `mirror` without the steps of `folder`.
fn top_of_drive<'a>(mirror: &'a Path, folder: &Folder) -> Option<&'a Path> {
    let is_named = |top: &&Path| {
        top.file_name()
            .and_then(|name| name.to_str())
            .is_some_and(|name| name == "My Drive" || name.starts_with("My Drive ("))
    };
    mirror.ancestors().find(is_named).or_else(|| {
        let Folder::Path(steps) = folder else { return None };
        let top = mirror.ancestors().nth(path_steps(steps).len()).filter(|_| mirror.ends_with(steps))?;
        // Whoever keeps ~/ai/drop in step with Drive has not put their whole home there.
        let holds_home = dirs::home_dir().is_some_and(|home| resolve(&home).starts_with(resolve(top)));
        (!holds_home).then_some(top)
    })
}

/// Follows links and `..` in a path whose end need not exist yet.
fn resolve(path: &Path) -> PathBuf {
    let mut resolved = PathBuf::new();
    for part in path::absolute(path).as_deref().unwrap_or(path).components() {
        if part == Component::ParentDir {
            resolved.pop();
        } else {
            resolved.push(part);
        }
        // A bare Windows drive letter would resolve to that drive's working folder.
        if !matches!(part, Component::Prefix(_)) {
            resolved = resolved.canonicalize().unwrap_or(resolved);
        }
    }
    resolved
}
