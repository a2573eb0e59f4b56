//! Reading Drive: files, their content, their changes and who may see them.

use std::collections::HashSet;

use google_drive3::api;
use jiff::Timestamp;

use super::{
    Cause, ChangeToken, Error, FileId, Google,
    pages::{Pages, required_id},
    transport::read_body,
};
use crate::protocol::Address;

/// A download is held in memory, so it has a limit.
pub const LARGEST_DOWNLOAD: usize = 256 << 20;

const FILE_FIELDS: &str =
    "id,name,mimeType,size,description,parents,trashed,createdTime,ownedByMe,driveId,shortcutDetails";
const PERMISSION_FIELDS: &str = "id,type,role,emailAddress,domain";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File {
    pub id: FileId,
    pub name: String,
    pub description: Option<String>,
    pub parents: Vec<FileId>,
    pub trashed: bool,
    pub created: Option<Timestamp>,
    /// Whether it belongs to someone else or to a shared drive.
    pub is_foreign: bool,
    /// Whether it is plain text or JSON of at most 1 MiB.
    pub is_small_text: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Changes {
    /// Each changed file once, as it is now. Viewing a file can count as a change.
    pub files: Vec<File>,
    pub next: ChangeToken,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Permission {
    pub id: String,
    pub grantee: Grantee,
    pub owner: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Grantee {
    /// A person or a group. It is empty for an account that has been deleted.
    Address(String),
    Domain(String),
    Anyone,
}

impl Google {
    /// Every file of exactly this name, wherever it is, the trash included.
    pub async fn files_named(&self, name: &str) -> Result<Vec<File>, Error> {
        let found = self.search(&format!("name = {}", quoted(name))).await?;
        found.into_iter().filter(|file| file.name.as_deref() == Some(name)).map(File::read).collect()
    }

    pub async fn file(&self, id: &FileId) -> Result<File, Error> {
        File::read(self.entry(id).await?)
    }

    pub async fn download(&self, id: &FileId) -> Result<Vec<u8>, Error> {
        let (answer, _) = self
            .read_drive(async |hub, seen| {
                let call = hub.files().get(id.as_str()).supports_all_drives(true);
                call.param("alt", "media").delegate(seen).doit().await
            })
            .await?;
        self.transport.in_time(read_body(answer.into_body(), LARGEST_DOWNLOAD)).await?
    }

    /// The present end of the log of changes.
    pub async fn start_changes(&self) -> Result<ChangeToken, Error> {
        let (_, start) = self
            .read_drive(async |hub, seen| {
                hub.changes().get_start_page_token().supports_all_drives(true).delegate(seen).doit().await
            })
            .await?;
        required_id(start.start_page_token)
    }

    /// The files that changed after `since`, without those that are gone.
    pub async fn changes(&self, since: &ChangeToken) -> Result<Changes, Error> {
        let fields = format!("nextPageToken,newStartPageToken,changes(removed,fileId,file({FILE_FIELDS}))");
        let mut changes = Vec::new();
        let mut pages = Pages::default();
        loop {
            let (_, page) = self
                .read_drive(async |hub, seen| {
                    let call = hub.changes().list(pages.token().unwrap_or(since.as_str()));
                    let call = call.supports_all_drives(true).include_items_from_all_drives(true);
                    call.param("fields", &fields).delegate(seen).doit().await
                })
                .await?;
            changes.extend(page.changes.unwrap_or_default());
            if !pages.turn(page.next_page_token)? {
                return Ok(Changes {
                    files: changed_files(changes)?,
                    next: required_id(page.new_start_page_token)?,
                });
            }
        }
    }

    pub async fn permissions(&self, id: &FileId) -> Result<Vec<Permission>, Error> {
        let fields = format!("nextPageToken,permissions({PERMISSION_FIELDS})");
        let mut permissions = Vec::new();
        let mut pages = Pages::default();
        loop {
            let (_, page) = self
                .read_drive(async |hub, seen| {
                    let mut call = hub.permissions().list(id.as_str()).supports_all_drives(true);
                    if let Some(token) = pages.token() {
                        call = call.page_token(token);
                    }
                    call.param("fields", &fields).delegate(seen).doit().await
                })
                .await?;
            permissions.extend(page.permissions.into_iter().flatten().map(Permission::read));
            if !pages.turn(page.next_page_token)? {
                return Ok(permissions);
            }
        }
    }

    /// Who may see each file now, or each file that `reader` may see, as far as `max_pages` reach.
    ///
    /// An empty list means that Drive does not say, as for the files of a shared drive.
    pub async fn shared_files(
        &self,
        reader: Option<&Address>,
        max_pages: usize,
    ) -> Result<Vec<(FileId, Vec<Permission>)>, Error> {
        let fields = format!("id,permissions({PERMISSION_FIELDS})");
        let query =
            reader.map_or("trashed = false".to_owned(), |it| format!("{} in readers", quoted(it.as_str())));
        let (files, _) = self.list_files(&query, &fields, max_pages).await?;
        let read = |file: api::File| {
            Ok((
                required_id(file.id)?,
                file.permissions.into_iter().flatten().map(Permission::read).collect(),
            ))
        };
        files.into_iter().map(read).collect()
    }

    pub(super) async fn entry(&self, id: &FileId) -> Result<api::File, Error> {
        let (_, file) = self
            .read_drive(async |hub, seen| {
                let call = hub.files().get(id.as_str()).supports_all_drives(true);
                call.param("fields", FILE_FIELDS).delegate(seen).doit().await
            })
            .await?;
        Ok(file)
    }

    /// Everything that matches. A search that Drive left unfinished proves no absence, so it is an error.
    pub(super) async fn search(&self, query: &str) -> Result<Vec<api::File>, Error> {
        let (files, complete) = self.list_files(query, FILE_FIELDS, usize::MAX).await?;
        complete.then_some(files).ok_or(Error::Unavailable(Cause::IncompleteSearch))
    }

    async fn list_files(
        &self,
        query: &str,
        fields: &str,
        max_pages: usize,
    ) -> Result<(Vec<api::File>, bool), Error> {
        let fields = format!("nextPageToken,incompleteSearch,files({fields})");
        let (mut files, mut ids, mut complete) = (Vec::new(), HashSet::new(), true);
        let mut pages = Pages::default();
        for _ in 0..max_pages {
            let (_, page) = self
                .read_drive(async |hub, seen| {
                    let mut call = hub.files().list().q(query).page_size(100);
                    // A list that may be cut short should hold the files that are in use.
                    if max_pages < usize::MAX {
                        call = call.order_by("modifiedTime desc");
                    }
                    if let Some(token) = pages.token() {
                        call = call.page_token(token);
                    }
                    call = call.supports_all_drives(true).include_items_from_all_drives(true);
                    call.param("fields", &fields).delegate(seen).doit().await
                })
                .await?;
            files.extend(page.files.into_iter().flatten().filter(|file| ids.insert(file.id.clone())));
            complete &= page.incomplete_search != Some(true);
            if !pages.turn(page.next_page_token)? {
                return Ok((files, complete));
            }
        }
        Ok((files, false))
    }
}

/// A string in Drive's query language.
pub(super) fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\\', r"\\").replace('\'', r"\'"))
}

fn changed_files(changes: Vec<api::Change>) -> Result<Vec<File>, Error> {
    let (mut files, mut seen) = (Vec::new(), HashSet::new());
    for change in changes.into_iter().rev() {
        let mut file = change.file.unwrap_or_default();
        file.id = file.id.or(change.file_id);
        // An entry with no file is about a shared drive as a whole.
        if file.id.is_some() && seen.insert(file.id.clone()) && change.removed != Some(true) {
            files.push(File::read(file)?);
        }
    }
    files.reverse();
    Ok(files)
}

impl File {
    pub(super) fn read(file: api::File) -> Result<Self, Error> {
        let is_text =
            file.mime_type.is_some_and(|kind| kind.starts_with("text/") || kind == "application/json");
        Ok(Self {
            is_small_text: is_text && file.size.is_some_and(|size| size <= 1 << 20),
            id: required_id(file.id)?,
            name: file.name.unwrap_or_default(),
            description: file.description,
            parents: file
                .parents
                .into_iter()
                .flatten()
                .map(Some)
                .map(required_id)
                .collect::<Result<_, _>>()?,
            trashed: file.trashed == Some(true),
            created: file.created_time.and_then(|at| Timestamp::from_millisecond(at.timestamp_millis()).ok()),
            is_foreign: file.owned_by_me == Some(false) || file.drive_id.is_some(),
        })
    }
}

impl Permission {
    fn read(permission: api::Permission) -> Self {
        let grantee = match permission.type_.as_deref() {
            Some("anyone") => Grantee::Anyone,
            Some("domain") => Grantee::Domain(permission.domain.unwrap_or_default()),
            _ => Grantee::Address(permission.email_address.unwrap_or_default()),
        };
        Self {
            id: permission.id.unwrap_or_default(),
            grantee,
            owner: permission.role.as_deref() == Some("owner"),
        }
    }
}
