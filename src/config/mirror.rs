//! Where Drive for desktop usually keeps My Drive. Its name is translated and it can be moved, so these
//! are only suggestions.

use std::path::{Path, PathBuf};

use super::path_steps;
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
