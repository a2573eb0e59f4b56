//! Looks on Drive for a dropped file, and for the artifact that a receipt points to.

use super::{
    LookError,
    slice::{Request, Slice},
};
use crate::{
    evidence::{Artifact, AttemptId, Download, FileMatch, Place, Record},
    google::{Error, Google},
    protocol::FileId,
    reading::forms::DriveReference,
    run::recorder::Recorder,
    support::digest::Digest,
};

/// A receipt has one artifact or a few, and a reply must not be able to cost any number of requests.
const MOST_REFERENCES: usize = 5;

#[derive(Default)]
pub struct FileWatch<'a> {
    /// What was found, up to the first error.
    request: Request<'a, (Vec<Record>, Result<(), Error>)>,
}

struct WantedFile {
    attempt: AttemptId,
    name: String,
    folder: FileId,
}

impl<'a> FileWatch<'a> {
    pub async fn look(
        &mut self,
        slice: Slice<'a>,
        recorder: &mut Recorder<'_>,
        attempts: &[AttemptId],
    ) -> Result<(), LookError> {
        let wanted = |attempt: &AttemptId| {
            let ours = recorder.index.files.get(attempt).filter(|_| !recorder.facts.is_on_drive(attempt))?;
            Some(WantedFile {
                attempt: attempt.clone(),
                name: ours.name.clone(),
                folder: ours.folder.clone(),
            })
        };
        let files: Vec<_> = attempts.iter().filter_map(wanted).collect();
        let replies: Vec<_> =
            attempts.iter().flat_map(|attempt| recorder.facts.drive_references(attempt)).collect();
        let request = async move {
            let mut found = Vec::new();
            let result = async {
                for file in files {
                    look_for_file(slice, file, &mut found).await?;
                }
                for (reply, references) in replies {
                    found.push(Record::ArtifactLook {
                        reply,
                        found: resolve(slice.google, &references).await?,
                    });
                }
                Ok(())
            };
            let result = result.await;
            (found, result)
        };
        let (_, (found, result)) = self.request.ask(slice, request).await?;
        found.into_iter().try_for_each(|record| recorder.record(record))?;
        Ok(result?)
    }
}

async fn look_for_file(slice: Slice<'_>, ours: WantedFile, found: &mut Vec<Record>) -> Result<(), Error> {
    let (google, from) = (slice.google, slice.clock.now());
    let (mut sightings, mut trouble) = (Vec::new(), None);
    for file in google.files_named(&ours.name).await? {
        let place = if file.trashed {
            Place::Trash
        } else if !file.parents.contains(&ours.folder) {
            Place::AnotherFolder
        } else {
            Place::Watched(match google.content(&file).await {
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
    found.push(Record::FileLook { attempt: ours.attempt, from, sightings });
    trouble.map_or(Ok(()), Err)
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
