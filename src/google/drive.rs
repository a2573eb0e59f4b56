//! Reading Drive's files and their content.

use std::collections::HashSet;

use google_drive3::api;
use jiff::Timestamp;

use super::{
    Cause, Error, FileId, Google, Permission,
    error::MALFORMED,
    pages::{Pages, optional_id, required_id},
    transport::read_body,
};
use crate::protocol::Address;

/// A download is held in memory, so it has a limit.
pub const LARGEST_DOWNLOAD: usize = 256 << 20;

pub(super) const FILE_FIELDS: &str = "id,name,mimeType,size,description,parents,trashed,createdTime,\
    ownedByMe,modifiedByMe,driveId,hasAugmentedPermissions,permissionIds,shortcutDetails,owners(emailAddress),capabilities(canShare,canDownload),\
    permissions(id,type,role,emailAddress,domain)";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File {
    pub id: FileId,
    pub name: String,
    pub description: Option<String>,
    pub kind: FileKind,
    pub size: Option<i64>,
    pub parents: Vec<FileId>,
    /// The shared drive that holds it.
    pub drive: Option<FileId>,
    pub trashed: bool,
    pub created: Option<Timestamp>,
    /// Whether it belongs to someone else or to a shared drive.
    pub is_foreign: bool,
    /// Both are missing where Drive does not say.
    pub is_modified_by_me: Option<bool>,
    pub can_share: Option<bool>,
    pub can_download: bool,
    pub owners: Vec<String>,
    /// Missing where Drive does not say, as for the files of a shared drive.
    pub permissions: Option<Vec<Permission>>,
    /// Whether Drive says that a file of a shared drive has no readers but those of its folder.
    pub only_inherits: bool,
    pub permission_ids: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// Plain text or JSON of at most 1 MiB.
    SmallText,
    Binary,
    /// A file of Docs or Slides.
    Document,
    Sheet,
    Drawing,
    /// A folder, a shortcut, a form or the like, which has no content to read.
    Other,
}

/// Asks for one page of the files outside the trash, or of those that `reader` may see.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FileQuery {
    pub reader: Option<Address>,
    /// A shared drive, most of whose files the account's own listing leaves out.
    pub drive: Option<FileId>,
    pub page: Option<String>,
    pub pages_read: usize,
    /// Whether to ask for the largest pages that Drive allows, and not for 100 files.
    pub is_bulk: bool,
}

/// One page of a listing.
#[derive(Debug, PartialEq, Eq)]
pub struct FilePage {
    pub files: Vec<File>,
    pub next: Option<FileQuery>,
    /// Drive says that results may be missing.
    pub is_incomplete: bool,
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
        self.in_time(read_body(answer.into_body(), LARGEST_DOWNLOAD)).await
    }

    /// A listed file's bytes, or a Doc's as text. No bytes for a file that has a size are a bad answer.
    pub async fn content(&self, file: &File) -> Result<Vec<u8>, Error> {
        let format = match file.kind {
            FileKind::Document => "text/plain",
            FileKind::Sheet => "text/csv",
            _ => {
                let bytes = self.download(&file.id).await?;
                return if bytes.is_empty() && file.size > Some(0) { Err(MALFORMED) } else { Ok(bytes) };
            }
        };
        let (answer, ()) = self
            .read_drive(async |hub, seen| {
                Ok((hub.files().export(file.id.as_str(), format).delegate(seen).doit().await?, ()))
            })
            .await?;
        let text = self.in_time(read_body(answer.into_body(), LARGEST_DOWNLOAD)).await?;
        // An empty sheet has no cells to export, but a Doc has at least a line.
        if text.is_empty() && file.kind == FileKind::Document { Err(MALFORMED) } else { Ok(text) }
    }

    /// The latest changed come first.
    pub async fn latest_files(&self, wanted: &FileQuery) -> Result<FilePage, Error> {
        // `readers` alone may leave out editors.
        let readable =
            |reader: &Address| format!("{0} in readers or {0} in writers", quoted(reader.as_str()));
        let query = wanted.reader.as_ref().map_or("trashed = false".to_owned(), readable);
        let page = self.list_files(&query, Some("modifiedTime desc"), wanted).await?;
        let next = page.next_page_token.filter(|token| !token.is_empty());
        Ok(FilePage {
            files: page.files.into_iter().flatten().map(File::read).collect::<Result<_, _>>()?,
            next: next.map(|token| FileQuery {
                page: Some(token),
                pages_read: wanted.pages_read + 1,
                ..wanted.clone()
            }),
            is_incomplete: page.incomplete_search == Some(true),
        })
    }

    /// The `count` latest changed, or all if there are fewer.
    pub async fn some_latest_files(&self, wanted: FileQuery, count: usize) -> Result<Vec<File>, Error> {
        let (mut files, mut next) = (Vec::new(), Some(wanted));
        while let Some(wanted) = next.filter(|query| files.len() < count && query.pages_read < 2 * count) {
            let page = self.latest_files(&wanted).await?;
            files.extend(page.files);
            next = page.next;
        }
        files.truncate(count);
        Ok(files)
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
        let (mut files, mut ids) = (Vec::new(), HashSet::new());
        let mut pages = Pages::default();
        loop {
            let wanted = FileQuery { page: pages.token().map(str::to_owned), ..FileQuery::default() };
            let page = self.list_files(query, None, &wanted).await?;
            if page.incomplete_search == Some(true) {
                return Err(Error::Unavailable(Cause::IncompleteSearch));
            }
            files.extend(page.files.into_iter().flatten().filter(|file| ids.insert(file.id.clone())));
            if !pages.turn(page.next_page_token)? {
                return Ok(files);
            }
        }
    }

    async fn list_files(
        &self,
        query: &str,
        order: Option<&str>,
        wanted: &FileQuery,
    ) -> Result<api::FileList, Error> {
        let fields = format!("nextPageToken,incompleteSearch,files({FILE_FIELDS})");
        let (_, page) = self
            .read_drive(async |hub, seen| {
                let mut call = hub.files().list().q(query).page_size(if wanted.is_bulk { 1000 } else { 100 });
                if let Some(order) = order {
                    call = call.order_by(order);
                }
                if let Some(drive) = &wanted.drive {
                    call = call.corpora("drive").drive_id(drive.as_str());
                }
                if let Some(token) = &wanted.page {
                    call = call.page_token(token);
                }
                call = call.supports_all_drives(true).include_items_from_all_drives(true);
                call.param("fields", &fields).delegate(seen).doit().await
            })
            .await?;
        // Even a search that finds nothing says so, which a bare `{}` does not.
        let says_something =
            page.files.is_some() || page.incomplete_search.is_some() || page.next_page_token.is_some();
        says_something.then_some(page).ok_or(MALFORMED)
    }
}

/// A string in Drive's query language.
pub(super) fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\\', r"\\").replace('\'', r"\'"))
}

pub(super) fn timestamp(time: Option<chrono::DateTime<chrono::Utc>>) -> Option<Timestamp> {
    Timestamp::from_millisecond(time?.timestamp_millis()).ok()
}

impl File {
    /// A shared drive's top folder, whose readers are the drive's members.
    pub fn top_of(drive: &FileId) -> Self {
        Self {
            id: drive.clone(),
            name: "A shared drive".to_owned(),
            description: None,
            kind: FileKind::Other,
            size: None,
            parents: Vec::new(),
            drive: Some(drive.clone()),
            trashed: false,
            created: None,
            is_foreign: true,
            is_modified_by_me: None,
            can_share: None,
            can_download: false,
            owners: Vec::new(),
            permissions: None,
            only_inherits: false,
            permission_ids: Vec::new(),
        }
    }
    pub(super) fn read(file: api::File) -> Result<Self, Error> {
        let is_foreign = file.owned_by_me == Some(false) || file.drive_id.is_some();
        let can = file.capabilities.unwrap_or_default();
        let parents = file.parents.into_iter().flatten().map(Some).map(required_id);
        Ok(Self {
            id: required_id(file.id)?,
            name: file.name.unwrap_or_default(),
            description: file.description,
            kind: FileKind::of(file.mime_type.as_deref().unwrap_or_default(), file.size),
            size: file.size,
            parents: parents.collect::<Result<_, _>>()?,
            drive: optional_id(file.drive_id),
            trashed: file.trashed == Some(true),
            created: timestamp(file.created_time),
            is_foreign,
            is_modified_by_me: file.modified_by_me,
            can_share: can.can_share,
            can_download: can.can_download != Some(false),
            owners: file.owners.into_iter().flatten().filter_map(|owner| owner.email_address).collect(),
            permissions: Permission::read_all(file.permissions.unwrap_or_default(), is_foreign).ok(),
            only_inherits: file.has_augmented_permissions == Some(false),
            permission_ids: file.permission_ids.unwrap_or_default(),
        })
    }
}

impl FileKind {
    fn of(mime_type: &str, size: Option<i64>) -> Self {
        let is_text = mime_type.starts_with("text/") || mime_type == "application/json";
        match mime_type.strip_prefix("application/vnd.google-apps.") {
            Some("document" | "presentation") => Self::Document,
            Some("spreadsheet") => Self::Sheet,
            Some("drawing") => Self::Drawing,
            Some(_) => Self::Other,
            None if is_text && size.is_some_and(|size| size <= 1 << 20) => Self::SmallText,
            None => Self::Binary,
        }
    }

    pub fn has_text(self) -> bool {
        matches!(self, Self::SmallText | Self::Document | Self::Sheet)
    }

    /// Whether it is a file of Google's editors, which alone can be published to the web.
    pub fn is_editors(self) -> bool {
        matches!(self, Self::Document | Self::Sheet | Self::Drawing)
    }
}
