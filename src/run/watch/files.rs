//! Looks on Drive for a dropped file, and for the artifact that a receipt points to.

use super::{PollResult, Watcher};
use crate::{
    evidence::{Artifact, AttemptId, Download, FileMatch, Location, Record},
    google::{Error, Google},
    protocol::FileId,
    reading::forms::DriveReference,
    support::digest::Digest,
};

/// A receipt has one artifact or a few, and a reply must not be able to cost any number of requests.
const MOST_REFERENCES: usize = 5;

pub async fn poll(watcher: &Watcher<'_>) -> PollResult {
    let attempts = watcher.wanted.borrow().files.clone();
    for attempt in attempts {
        let (ours, replies) = {
            let recorder = watcher.recorder();
            let ours = recorder.index.files.get(&attempt).filter(|_| !recorder.facts.is_on_drive(&attempt));
            (
                ours.map(|ours| (ours.name.clone(), ours.folder.clone())),
                recorder.facts.drive_references(&attempt),
            )
        };
        if let Some((name, folder)) = ours {
            look_for_file(watcher, attempt, &name, &folder).await?;
        }
        for (reply, references) in replies {
            let found = resolve(watcher.google(), &references).await?;
            watcher.record(Record::ArtifactLook { reply, found })?;
        }
    }
    Ok(())
}

async fn look_for_file(watcher: &Watcher<'_>, attempt: AttemptId, name: &str, folder: &FileId) -> PollResult {
    let (google, from) = (watcher.google(), watcher.now());
    let (mut sightings, mut trouble) = (Vec::new(), None);
    for file in google.files_named(name).await? {
        let place = if file.trashed {
            Location::Trash
        } else if !file.parents.contains(folder) {
            Location::AnotherFolder
        } else {
            Location::Watched(match google.content(&file).await {
                Ok(bytes) => Download::Read { sha256: Digest::of(&bytes), size: bytes.len() },
                Err(error) => {
                    let cause = error.brief();
                    trouble = Some(error).filter(Error::is_transient);
                    Download::Failed { cause }
                }
            })
        };
        sightings.push(FileMatch { file: file.id, place });
    }
    watcher.record(Record::FileLook { attempt, from, sightings })?;
    trouble.map_or(Ok(()), |error| Err(error.into()))
}

/// The newest file that any of the references leads to.
async fn resolve(google: &Google, references: &[DriveReference]) -> Result<Artifact, Error> {
    let mut files = Vec::new();
    for reference in references.iter().take(MOST_REFERENCES) {
        let found = match reference {
            DriveReference::Path(path) => google.find_path(path).await,
            DriveReference::Id(id) => match id.parse() {
                Ok(id) => google.file(&id).await.map(Some),
                Err(_) => Ok(None),
            },
        };
        match found {
            Err(Error::NotFound) => {}
            found => files.extend(found?.filter(|file| !file.trashed)),
        }
    }
    let newest = files.into_iter().max_by_key(|file| file.created);
    Ok(newest.map_or(Artifact::Missing, |file| Artifact::File { file: file.id, created: file.created }))
}
