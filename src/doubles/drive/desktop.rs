//! Drive for desktop: watches a real folder, and uploads what appears there some time later.

use std::{
    collections::{BTreeMap, HashMap},
    fs,
    path::PathBuf,
    time::SystemTime,
};

use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;

use super::store::{Drive, Node};

/// One stage of an upload.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SyncStep {
    pub after: SignedDuration,
    #[serde(default)]
    bytes: Bytes,
    #[serde(default)]
    place: Destination,
}

impl SyncStep {
    pub const USUAL: Self =
        Self { after: SignedDuration::from_secs(12), bytes: Bytes::Whole, place: Destination::Watched };
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Bytes {
    #[default]
    Whole,
    Empty,
    Half,
    Altered,
    /// Altered, while Drive reports the checksum of the original.
    AlteredUnderChecksum,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Destination {
    #[default]
    Watched,
    #[serde(rename = "namesake")]
    SameNameFolder,
    Trash,
}

pub enum Noticed {
    Written { name: String, at: SystemTime },
    Removed { name: String },
}

pub struct Desktop {
    mirror: PathBuf,
    /// The size and time of each file at the last look.
    seen: BTreeMap<String, (u64, SystemTime)>,
    uploaded: HashMap<String, Node>,
}

impl Desktop {
    /// Files that are in the mirror already are left alone.
    pub fn new(mirror: PathBuf) -> Self {
        let mut desktop = Self { mirror, seen: BTreeMap::new(), uploaded: HashMap::new() };
        desktop.look();
        desktop
    }

    /// What has changed in the mirror since the last look.
    pub fn look(&mut self) -> Vec<Noticed> {
        let entries = fs::read_dir(&self.mirror).into_iter().flatten().flatten();
        let files = entries.filter_map(|entry| {
            let name = entry.file_name().into_string().ok()?;
            let metadata = entry.metadata().ok().filter(fs::Metadata::is_file)?;
            let is_temporary = name.starts_with(['.', '~']) || name.ends_with(".tmp");
            (!is_temporary).then_some((name, (metadata.len(), metadata.modified().ok()?)))
        });
        let before = std::mem::replace(&mut self.seen, files.collect());
        let written = self.seen.iter().filter(|(name, stamp)| before.get(*name) != Some(stamp));
        let removed = before.keys().filter(|name| !self.seen.contains_key(*name));
        written
            .map(|(name, (_, at))| Noticed::Written { name: name.clone(), at: *at })
            .chain(removed.map(|name| Noticed::Removed { name: name.clone() }))
            .collect()
    }

    /// Carries out one step, and says whether it put a new file in the watched folder.
    pub fn upload(&mut self, name: &str, step: SyncStep, drive: &mut Drive, now: Timestamp) -> bool {
        let Ok(whole) = fs::read(self.mirror.join(name)) else { return false };
        let mut content = whole.clone();
        match step.bytes {
            Bytes::Whole => {}
            Bytes::Empty => content.clear(),
            Bytes::Half => content.truncate(whole.len() / 2),
            Bytes::Altered | Bytes::AlteredUnderChecksum => {
                content.iter_mut().take(1).for_each(|byte| *byte ^= 1)
            }
        }
        let is_new = !self.uploaded.contains_key(name);
        let parent =
            if step.place == Destination::SameNameFolder { drive.same_name_folder } else { drive.watched };
        let node =
            self.uploaded.entry(name.to_owned()).or_insert_with(|| drive.add(Some(parent), name, None, now));
        let file = drive.change(*node, now);
        file.content = Some(content);
        file.claimed = (step.bytes == Bytes::AlteredUnderChecksum).then_some(whole);
        file.trashed = step.place == Destination::Trash;
        is_new && step.place == Destination::Watched
    }

    /// A file that leaves the mirror goes to Drive's trash.
    pub fn remove(&mut self, name: &str, drive: &mut Drive, now: Timestamp) {
        if let Some(node) = self.uploaded.remove(name) {
            drive.change(node, now).trashed = true;
        }
    }
}
