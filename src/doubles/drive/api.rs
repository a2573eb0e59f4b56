//! The calls of the Drive API.

use jiff::Timestamp;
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
use crate::support::clock::Shift;

const LARGEST_PAGE: usize = 1000;
const SHARED_DRIVE: &str = "0ASimTeam";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DriveCall<'a> {
    About,
    Files,
    File(&'a str),
    Download(&'a str),
    Permissions(&'a str),
    Export(&'a str),
    Comments(&'a str),
    Revisions(&'a str),
    Drives,
    StartPageToken,
    Changes,
}

impl DriveCall<'_> {
    /// What Drive returns when `fields` is not given.
    fn default_fields(self) -> Option<&'static str> {
        match self {
            Self::About | Self::Comments(_) | Self::Download(_) | Self::Export(_) => None,
            Self::Revisions(_) => Some("kind,nextPageToken,revisions(kind,id,mimeType,modifiedTime)"),
            Self::Drives => Some("kind,nextPageToken,drives(kind,id,name)"),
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
    pub fn read(
        &self,
        owner: Owner,
        call: DriveCall,
        query: &Parameters,
        pager: &mut Pager,
        now: Timestamp,
    ) -> Answer {
        // The second account's Drive is empty.
        let is_visible = |file: &&File| owner == Owner::Operator || file.parent.is_none();
        let find = |id: &str| {
            let file = self.find(id).map(|node| self.file(node)).filter(is_visible);
            file.ok_or_else(|| ApiError::new(404, "notFound", format!("File not found: {id}.")))
        };
        let listed = self.files.iter().filter(is_visible).filter(|file| file.parent.is_some());
        // A shared drive has a listing and a log of its own.
        let in_shared_drive = query.get("driveId").is_some();
        let listed = listed.filter(|file| in_shared_drive == (file.home != Home::MyDrive));
        let body = match call {
            DriveCall::Export(id) if find(id)?.is_doc => {
                return Ok(ResponseTemplate::new(200).set_body_raw(find(id)?.text(), "text/plain"));
            }
            DriveCall::Export(_) => {
                return Err(ApiError::new(403, "fileNotExportable", "Only Docs can be exported."));
            }
            DriveCall::Comments(id) => {
                let comments = (0..).zip(&find(id)?.mentions).map(|it| (it.0, comment(it)));
                let page = pager.page(Cursor::read(query, "pageSize", 100)?, comments);
                json!({"kind": "drive#commentList", "comments": page.items, "nextPageToken": page.next_token})
            }
            DriveCall::Revisions(id) => {
                let revision =
                    json!({"kind": "drive#revision", "id": "1", "published": find(id)?.is_published});
                json!({"kind": "drive#revisionList", "revisions": [revision]})
            }
            DriveCall::Drives => {
                let has_one =
                    owner == Owner::Operator && self.files.iter().any(|file| file.home != Home::MyDrive);
                let drive = has_one
                    .then(|| json!({"kind": "drive#drive", "id": SHARED_DRIVE, "name": "PRIVATE-team"}));
                json!({"kind": "drive#driveList", "drives": Vec::from_iter(drive)})
            }
            DriveCall::Download(id) => return download(find(id)?),
            DriveCall::About => json!({"kind": "drive#about", "user": user(owner.address())}),
            DriveCall::File(id) => self.render(find(id)?),
            DriveCall::Files => self.list(listed, query, pager)?,
            DriveCall::Changes => self.changes(listed.collect(), query, pager, now)?,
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
        let mut found: Vec<_> = (0..).zip(files).filter(|(_, file)| wanted.matches(file, self)).collect();
        if query.get("orderBy") == Some("modifiedTime desc") {
            found.iter_mut().for_each(|(key, file)| *key = u64::MAX - file.change);
            found.sort_by_key(|(key, _)| *key);
        }
        let page = pager.page(Cursor::read(query, "pageSize", LARGEST_PAGE)?, found.into_iter());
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
        now: Timestamp,
    ) -> Result<Value, ApiError> {
        query.get("pageToken").ok_or_else(|| required("pageToken"))?;
        files.sort_by_key(|file| file.change);
        let unlogged = files.split_off(files.partition_point(|file| file.modified.plus(self.lag) <= now));
        let next = unlogged.first().map_or(self.next_change(), |file| file.change.to_string());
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
            "newStartPageToken": page.next_token.is_none().then_some(next),
            "nextPageToken": page.next_token,
        }))
    }

    fn next_change(&self) -> String {
        (self.last_change + 1).to_string()
    }

    fn render(&self, file: &File) -> Value {
        let described = file.claimed.as_ref().or(file.content.as_ref()).filter(|_| !file.is_doc);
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
            "driveId": (!is_mine).then_some(SHARED_DRIVE),
            "owners": is_mine.then(|| [user(&file.owner)]),
            "ownedByMe": is_mine.then_some(file.owner == ACCOUNT),
            "capabilities": {"canShare": file.home != Home::SharedDrive { may_share: false }, "canDownload": true},
            "shared": is_mine.then_some(!file.readers.is_empty()),
            "permissions": is_mine.then(|| permissions(file).collect::<Value>()),
        })
    }
}

fn download(file: &File) -> Answer {
    let content = file.content.clone().filter(|_| !file.is_doc);
    let content = content
        .ok_or_else(|| ApiError::new(403, "fileNotDownloadable", "Only binary content can be downloaded."))?;
    Ok(ResponseTemplate::new(200).set_body_raw(content, file.mime_type()))
}

fn permissions(file: &File) -> impl Iterator<Item = Value> {
    let readers = file.readers.iter().map(|address| (address.as_str(), "reader"));
    [(file.owner.as_str(), "owner")].into_iter().chain(readers).map(|(address, role)| {
        let id = hex(&Sha256::digest(address.to_lowercase())[..10]);
        json!({"kind": "drive#permission", "id": id, "type": "user", "role": role, "emailAddress": address})
    })
}

fn comment((number, (mentioned, time)): (u64, &(String, Timestamp))) -> Value {
    json!({
        "kind": "drive#comment",
        "id": format!("AAAB{number}"),
        "author": {"kind": "drive#user", "displayName": "Paul", "me": true},
        "content": "PRIVATE-body: Eleanor, Tomas",
        "createdTime": format!("{time:.3}"),
        "modifiedTime": format!("{time:.3}"),
        "mentionedEmailAddresses": [mentioned],
        "replies": [],
    })
}

fn user(address: &str) -> Value {
    json!({"kind": "drive#user", "displayName": "Paul", "emailAddress": address, "me": address == ACCOUNT})
}

fn required(name: &str) -> ApiError {
    ApiError::new(400, "required", format!("The '{name}' parameter is required for this method."))
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
