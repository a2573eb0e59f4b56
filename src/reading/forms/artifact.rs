//! The files that a reply points to, by Drive link or Drive path.

use std::collections::HashSet;

use url::Url;

use crate::reading::words;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum DriveReference {
    /// The id of a file or folder, from a link.
    Id(String),
    /// A path from the top of My Drive, with no slash at either end.
    Path(String),
}

/// The Drive links and Drive paths in the text, in order and without repeats.
pub fn drive_references(text: &str) -> Vec<DriveReference> {
    // A click tracker often has the real link inside its own.
    let text =
        words::plain(text).replace("%2F", "/").replace("%3A", ":").replace("%3F", "?").replace("%3D", "=");
    let mut found = Vec::new();
    for line in text.lines() {
        // Between quotes or backticks a path may hold spaces.
        for (index, piece) in line.split(['`', '"']).enumerate() {
            match path(piece).filter(|_| index % 2 == 1 && !piece.contains(", ")) {
                Some(path) => found.push(path),
                None => found.extend(in_prose(piece)),
            }
        }
    }
    let mut seen = HashSet::new();
    found.retain(|reference| seen.insert(reference.clone()));
    found
}

fn in_prose(text: &str) -> Vec<DriveReference> {
    let text = text.replace(" > ", "/").replace(" › ", "/").replace("My Drive/", "MyDrive/");
    let words = text.split(|c: char| c.is_whitespace() || "<>()[]*|".contains(c));
    let words = words.map(|word| word.trim_matches(['.', ',', ';', ':', '!', '?', '\'']));
    words.filter_map(|word| link(word).or_else(|| path(word))).collect()
}

fn link(word: &str) -> Option<DriveReference> {
    let start = ["drive.google.com/", "docs.google.com/", "drive.usercontent.google.com/"];
    let start = start.iter().filter_map(|host| word.find(host)).min()?;
    let is_whole_host = !word[..start].ends_with(|c: char| c.is_alphanumeric() || ".-".contains(c));
    let url = Url::parse(&format!("https://{}", &word[start..])).ok().filter(|_| is_whole_host)?;
    let parameter =
        |name: &str| url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into_owned());
    let mut segments = url.path_segments()?.skip_while(|segment| !matches!(*segment, "d" | "folders"));
    let id =
        segments.nth(1).and_then(|id| id.split('&').next()).map(str::to_owned).or_else(|| parameter("id"))?;
    // `/d/e/…` is a published copy, which has no file id.
    let is_id = id.len() > 1 && id.chars().all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_');
    is_id.then_some(DriveReference::Id(id))
}

fn path(text: &str) -> Option<DriveReference> {
    let roots = ["My Drive/", "MyDrive/", "Drive:/", "Drive:", "Drive/"];
    let rooted = roots.iter().find_map(|root| text.split_once(root)).map(|(_, path)| path);
    let path = rooted.unwrap_or(text).trim().trim_matches('/');
    let (first, last) = (path.split('/').next()?, path.rsplit('/').next()?);
    let has_extension = last.rsplit_once('.').is_some_and(|(_, extension)| {
        (1..=5).contains(&extension.len()) && extension.starts_with(|c: char| c.is_ascii_alphabetic())
    });
    // "and/or", "09/29/26" and "example.com/a.html" are not paths.
    let is_folder = path.matches('/').count() > 1 && path.contains('-') && path.contains(char::is_alphabetic);
    let looks_like_one =
        path.contains('/') && (has_extension || is_folder) && !first.contains(['.', ':', '@', '~', ' ']);
    (!path.is_empty() && !text.contains("://") && (rooted.is_some() || looks_like_one))
        .then(|| DriveReference::Path(path.to_owned()))
}
