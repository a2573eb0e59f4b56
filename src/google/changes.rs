//! Drive's logs of changes: the account's own, and one for each shared drive.

use google_drive3::api;

use super::{
    Cause, ChangeToken, Error, File, FileId, Google,
    drive::FILE_FIELDS,
    pages::{Pages, required_id},
};

/// One page of a log.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Changes {
    /// Oldest first.
    pub changes: Vec<Change>,
    /// Where the next page, or the next look, takes up.
    pub next: ChangeToken,
    pub is_last: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    /// The file as it is now. Viewing one can count as a change.
    File(Box<File>),
    /// The file is deleted for good, or out of the account's reach.
    Removed(FileId),
}

impl Google {
    /// The present end of the account's log, or of a shared drive's.
    pub async fn start_changes(&self, drive: Option<&FileId>) -> Result<ChangeToken, Error> {
        let (_, start) = self
            .read_drive(async |hub, seen| {
                let mut call = hub.changes().get_start_page_token().supports_all_drives(true);
                if let Some(drive) = drive {
                    call = call.drive_id(drive.as_str());
                }
                call.delegate(seen).doit().await
            })
            .await?;
        required_id(start.start_page_token)
    }

    /// One page only, so that an error on a later one loses nothing.
    pub async fn changes(&self, drive: Option<&FileId>, since: &ChangeToken) -> Result<Changes, Error> {
        let fields =
            format!("nextPageToken,newStartPageToken,changes(removed,fileId,driveId,file({FILE_FIELDS}))");
        let (_, page) = self
            .read_drive(async |hub, seen| {
                let mut call = hub.changes().list(since.as_str()).page_size(1000);
                if let Some(drive) = drive {
                    call = call.drive_id(drive.as_str());
                }
                call = call.supports_all_drives(true).include_items_from_all_drives(true);
                call.param("fields", &fields).delegate(seen).doit().await
            })
            .await?;
        let next_page = page.next_page_token.filter(|token| !token.is_empty());
        if next_page.as_deref() == Some(since.as_str()) {
            return Err(Error::Unavailable(Cause::EndlessList));
        }
        Ok(Changes {
            changes: page.changes.into_iter().flatten().filter_map(Change::read).collect::<Result<_, _>>()?,
            is_last: next_page.is_none(),
            next: required_id(next_page.or(page.new_start_page_token))?,
        })
    }

    pub async fn shared_drives(&self) -> Result<Vec<FileId>, Error> {
        let (mut drives, mut pages) = (Vec::new(), Pages::default());
        loop {
            let (_, page) = self
                .read_drive(async |hub, seen| {
                    let mut call = hub.drives().list().page_size(100);
                    if let Some(token) = pages.token() {
                        call = call.page_token(token);
                    }
                    call.param("fields", "nextPageToken,drives(id)").delegate(seen).doit().await
                })
                .await?;
            drives.extend(page.drives.into_iter().flatten());
            if !pages.turn(page.next_page_token)? {
                return drives.into_iter().map(|drive| required_id(drive.id)).collect();
            }
        }
    }
}

impl Change {
    /// An entry with no file is about a shared drive, whose members are the readers of its top folder.
    fn read(change: api::Change) -> Option<Result<Self, Error>> {
        let mut file = change.file.unwrap_or_default();
        file.id = file.id.or(change.file_id);
        if file.id.is_none() {
            let read = |drive| match change.removed {
                Some(true) => Self::Removed(drive),
                _ => Self::File(Box::new(File::top_of(&drive))),
            };
            return Some(required_id(Some(change.drive_id?)).map(read));
        }
        Some(match change.removed {
            Some(true) => required_id(file.id).map(Self::Removed),
            _ => File::read(file).map(|file| Self::File(Box::new(file))),
        })
    }
}
