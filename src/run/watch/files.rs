//! Looks on Drive for a dropped file, and for the artifact that a receipt points to.

use super::LookError;
use crate::{
    evidence::{Artifact, AttemptId, Author, Content, Download, FileMatch, Place, Record},
    google::{Error, Google},
    protocol::MessageId,
    reading::meaning::{self, DriveReference},
    run::recorder::Recorder,
    support::digest::Digest,
};

/// A receipt has one artifact or a few, and a reply must not be able to cost any number of requests.
const MOST_REFERENCES: usize = 5;

pub async fn look(
    google: &Google,
    recorder: &mut Recorder<'_>,
    attempts: &[AttemptId],
) -> Result<(), LookError> {
    for attempt in attempts {
        if !recorder.facts.is_on_drive(attempt) {
            look_for_file(google, recorder, attempt).await?;
        }
        for (reply, references) in references(recorder, attempt) {
            let found = resolve(google, &references).await?;
            recorder.record(Record::ArtifactLook { reply, found })?;
        }
    }
    Ok(())
}

async fn look_for_file(
    google: &Google,
    recorder: &mut Recorder<'_>,
    attempt: &AttemptId,
) -> Result<(), LookError> {
    let Some(ours) = recorder.index.files.get(attempt) else { return Ok(()) };
    let from = recorder.now();
    let (mut sightings, mut limited) = (Vec::new(), None);
    for file in google.files_named(&ours.name).await? {
        let place = if file.trashed {
            Place::Trash
        } else if !file.parents.contains(&ours.folder) {
            Place::AnotherFolder
        } else {
            Place::Watched(match google.download(&file.id).await {
                Ok(bytes) => Download::Read { sha256: Digest::of(&bytes), size: bytes.len() },
                Err(error) => {
                    let cause = error.brief();
                    limited = Some(error).filter(|error| matches!(error, Error::RateLimited { .. }));
                    Download::Failed { cause }
                }
            })
        };
        sightings.push(FileMatch { file: file.id, place });
    }
    recorder.record(Record::FileLook { attempt: attempt.clone(), from, sightings })?;
    limited.map_or(Ok(()), |error| Err(error.into()))
}

/// The links and paths in each of Charlie's replies to the attempt.
fn references(recorder: &Recorder, attempt: &AttemptId) -> Vec<(MessageId, Vec<DriveReference>)> {
    let journal = &recorder.folder.sources().journal;
    let read = |evidence| {
        let Record::Mail(mail) = &journal.get(evidence)?.record else { return None };
        let Content::Reply(reply) = &mail.content else { return None };
        (reply.voice == Author::Charlie)
            .then(|| (mail.id.clone(), meaning::drive_references(&reply.own_text)))
    };
    recorder.facts.replies_citing_drive(attempt).filter_map(read).collect()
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
