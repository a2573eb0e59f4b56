//! The calls of the Drive API.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use wiremock::ResponseTemplate;

use super::{
    fields,
    query::Query,
    store::{Drive, File, Home},
};
use crate::doubles::{
    ACCOUNT,
    gmail::Owner,
    http::{Answer, ApiError, Parameters, ok},
    paging::{Cursor, Pager},
};

const LARGEST_PAGE: usize = 1000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DriveCall<'a> {
    About,
    Files,
    File(&'a str),
    Download(&'a str),
    Permissions(&'a str),
    StartPageToken,
    Changes,
}

impl DriveCall<'_> {
    /// What Drive returns when `fields` is not given.
    fn default_fields(self) -> Option<&'static str> {
        match self {
            Self::About | Self::Download(_) => None,
            Self::Files => Some("kind,nextPageToken,incompleteSearch,files(kind,id,name,mimeType)"),
            Self::File(_) => Some("kind,id,name,mimeType"),
            Self::Permissions(_) => Some("kind,nextPageToken,permissions(kind,id,type,role)"),
            Self::StartPageToken => Some("*"),
            Self::Changes => Some(
                "kind,nextPageToken,newStartPageToken,\
                 changes(kind,changeType,time,removed,fileId,file(kind,id,name,mimeType))",
            ),
        }
    }
}

impl Drive {
    pub fn read(&self, owner: Owner, call: DriveCall, query: &Parameters, pager: &mut Pager) -> Answer {
        // The second account's Drive is empty.
        let is_visible = |file: &&File| owner == Owner::Operator || file.parent.is_none();
        let find = |id: &str| {
            let file = self.find(id).map(|node| self.file(node)).filter(is_visible);
            file.ok_or_else(|| ApiError::new(404, "notFound", format!("File not found: {id}.")))
        };
        let listed = self.files.iter().filter(is_visible).filter(|file| file.parent.is_some());
        let body = match call {
            DriveCall::Download(id) => return download(find(id)?),
            DriveCall::About => json!({"kind": "drive#about", "user": user(owner.address())}),
            DriveCall::File(id) => self.render(find(id)?),
            DriveCall::Files => self.list(listed, query, pager)?,
            DriveCall::Changes => self.changes(listed.collect(), query, pager)?,
            DriveCall::StartPageToken => {
                json!({"kind": "drive#startPageToken", "startPageToken": self.next_change()})
            }
            DriveCall::Permissions(id) if find(id)?.home == (Home::SharedDrive { may_share: false }) => {
                return Err(ApiError::new(403, "insufficientFilePermissions", "The user may not share it."));
            }
            DriveCall::Permissions(id) => {
                let page =
                    pager.page(Cursor::read(query, "pageSize", 100)?, (0..).zip(permissions(find(id)?)));
                json!({"kind": "drive#permissionList", "permissions": page.items, "nextPageToken": page.next_token})
            }
        };
        let mask = query.get("fields").or(call.default_fields()).ok_or_else(|| required("fields"))?;
        ok(fields::select(&body, mask)
            .ok_or_else(|| ApiError::new(400, "invalidParameter", "Invalid field selection"))?)
    }

    fn list<'a>(
        &self,
        files: impl Iterator<Item = &'a File>,
        query: &Parameters,
        pager: &mut Pager,
    ) -> Result<Value, ApiError> {
        let wanted = Query::parse(query.get("q").unwrap_or_default());
        let wanted = wanted.ok_or_else(|| ApiError::new(400, "invalid", "Invalid Value"))?;
        let found = (0..).zip(files).filter(|(_, file)| wanted.matches(file, self));
        let page = pager.page(Cursor::read(query, "pageSize", LARGEST_PAGE)?, found);
        let files: Vec<Value> = page.items.into_iter().map(|file| self.render(file)).collect();
        Ok(
            json!({"kind": "drive#fileList", "incompleteSearch": false, "files": files, "nextPageToken": page.next_token}),
        )
    }

    fn changes(
        &self,
        mut files: Vec<&File>,
        query: &Parameters,
        pager: &mut Pager,
    ) -> Result<Value, ApiError> {
        query.get("pageToken").ok_or_else(|| required("pageToken"))?;
        files.sort_by_key(|file| file.change);
        let cursor = Cursor::read(query, "pageSize", LARGEST_PAGE)?;
        let page = pager.page(cursor, files.into_iter().map(|file| (file.change, file)));
        let changes = page.items.into_iter().map(|file| {
            json!({
                "kind": "drive#change",
                "changeType": "file",
                "time": format!("{:.3}", file.modified),
                "removed": false,
                "fileId": file.id,
                "file": self.render(file),
            })
        });
        Ok(json!({
            "kind": "drive#changeList",
            "changes": changes.collect::<Value>(),
            "newStartPageToken": page.next_token.is_none().then(|| self.next_change()),
            "nextPageToken": page.next_token,
        }))
    }

    fn next_change(&self) -> String {
        (self.last_change + 1).to_string()
    }

    fn render(&self, file: &File) -> Value {
        let described = file.claimed.as_ref().or(file.content.as_ref());
        let is_mine = file.home == Home::MyDrive;
        json!({
            "kind": "drive#file",
            "id": file.id,
            "name": file.name,
            "mimeType": file.mime_type(),
            "parents": file.parent.map(|parent| [&self.file(parent).id]),
            "trashed": file.trashed,
            "size": described.map(|bytes| bytes.len().to_string()),
            "md5Checksum": described.map(|bytes| hex(&md5::Md5::digest(bytes))),
            "sha256Checksum": described.map(|bytes| hex(&Sha256::digest(bytes))),
            "createdTime": format!("{:.3}", file.created),
            "modifiedTime": format!("{:.3}", file.modified),
            "webViewLink": file.link(),
            "driveId": (!is_mine).then_some("0ASimTeam"),
            "owners": is_mine.then(|| [user(ACCOUNT)]),
            "ownedByMe": is_mine.then_some(true),
            "shared": is_mine.then_some(!file.readers.is_empty()),
            "permissions": is_mine.then(|| permissions(file).collect::<Value>()),
        })
    }
}

fn download(file: &File) -> Answer {
    let content = file.content.clone();
    let content = content
        .ok_or_else(|| ApiError::new(403, "fileNotDownloadable", "Only binary content can be downloaded."))?;
    Ok(ResponseTemplate::new(200).set_body_raw(content, file.mime_type()))
}

fn permissions(file: &File) -> impl Iterator<Item = Value> {
    let readers = file.readers.iter().map(|address| (address.as_str(), "reader"));
    [(ACCOUNT, "owner")].into_iter().chain(readers).map(|(address, role)| {
        let id = hex(&Sha256::digest(address.to_lowercase())[..10]);
        json!({"kind": "drive#permission", "id": id, "type": "user", "role": role, "emailAddress": address})
    })
}

fn user(address: &str) -> Value {
    json!({"kind": "drive#user", "displayName": "Paul", "emailAddress": address, "me": true})
}

fn required(name: &str) -> ApiError {
    ApiError::new(400, "required", format!("The '{name}' parameter is required for this method."))
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
