//! The calls of the Drive API.

use std::collections::{BTreeMap, HashSet};

use jiff::Timestamp;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use wiremock::ResponseTemplate;

use super::{
    fields,
    query::Query,
    store::{Drive, File, Kind, Node},
};
use crate::doubles::{
    ACCOUNT,
    gmail::Owner,
    http::{ApiError, Parameters, Response, ok},
    paging::{Cursor, Pager},
};
use crate::support::clock::Shift;

const LARGEST_PAGE: usize = 1000;
/// A listing that asks for each file's permissions gets no more than this.
const LARGEST_PAGE_WITH_PERMISSIONS: usize = 100;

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
    ) -> Response {
        // The second account's Drive is empty.
        let is_visible = |file: &&File| owner == Owner::Operator || file.parent.is_none();
        let find = |id: &str| {
            let file = self.find(id).map(|node| self.file(node)).filter(is_visible);
            file.ok_or_else(|| ApiError::new(404, "notFound", format!("File not found: {id}.")))
        };
        // A shared drive has a listing and a log of its own.
        let drive =
            query.get("driveId").map(|id| self.find(id).ok_or(ApiError::of_status(404))).transpose()?;
        let nothing = BTreeMap::new();
        let log = self.logs.get(&drive).filter(|_| owner == Owner::Operator).unwrap_or(&nothing);
        let body = match call {
            DriveCall::Export(id) if find(id)?.kind == Kind::Doc => {
                return Ok(ResponseTemplate::new(200).set_body_raw(find(id)?.text(), "text/plain"));
            }
            DriveCall::Comments(id) if find(id)?.kind == Kind::Drawing => {
                return Err(ApiError::of_status(404));
            }
            DriveCall::Revisions(id) if find(id)?.kind == Kind::Drawing => {
                return Err(ApiError::new(
                    403,
                    "revisionsNotSupported",
                    "The file does not support revisions.",
                ));
            }
            DriveCall::Export(_) => {
                return Err(ApiError::new(403, "fileNotExportable", "Only Docs can be exported."));
            }
            DriveCall::Comments(id) => {
                let comments = (0..).zip(&find(id)?.mentions).map(|numbered| (numbered.0, comment(numbered)));
                let page = pager.page(Cursor::read(query, "pageSize", 100)?, comments);
                json!({"kind": "drive#commentList", "comments": page.items, "nextPageToken": page.next_token})
            }
            DriveCall::Revisions(id) => {
                let revision =
                    json!({"kind": "drive#revision", "id": "1", "published": find(id)?.is_published});
                json!({"kind": "drive#revisionList", "revisions": [revision]})
            }
            DriveCall::Drives => {
                let tops =
                    self.shared_drives.iter().filter(|_| owner == Owner::Operator).map(|top| self.file(*top));
                let drives = tops.map(|top| json!({"kind": "drive#drive", "id": top.id, "name": top.name}));
                json!({"kind": "drive#driveList", "drives": drives.collect::<Value>()})
            }
            DriveCall::Download(id) => return download(find(id)?),
            DriveCall::About => json!({"kind": "drive#about", "user": user(owner.address())}),
            DriveCall::File(id) => self.render(find(id)?),
            DriveCall::Files => self.list(log, query, pager)?,
            DriveCall::Changes => self.changes(log, query, pager, now)?,
            DriveCall::StartPageToken => {
                json!({"kind": "drive#startPageToken", "startPageToken": self.next_change()})
            }
            DriveCall::Permissions(id) if !find(id)?.may_share => {
                return Err(ApiError::new(403, "insufficientFilePermissions", "The user may not share it."));
            }
            DriveCall::Permissions(id) => {
                let page =
                    pager.page(Cursor::read(query, "pageSize", 100)?, (0..).zip(self.permissions(find(id)?)));
                json!({"kind": "drive#permissionList", "permissions": page.items, "nextPageToken": page.next_token})
            }
        };
        let mask = query.get("fields").or(call.default_fields()).ok_or_else(|| required("fields"))?;
        ok(fields::select(&body, mask)
            .ok_or_else(|| ApiError::new(400, "invalidParameter", "Invalid field selection"))?)
    }

    /// The latest changed come first, whichever order is asked for.
    fn list(
        &self,
        log: &BTreeMap<u64, Node>,
        query: &Parameters,
        pager: &mut Pager,
    ) -> Result<Value, ApiError> {
        let wanted = Query::parse(query.get("q").unwrap_or_default());
        let wanted = wanted.filter(|wanted| !wanted.names_a_stranger(self));
        let wanted = wanted.ok_or_else(|| ApiError::new(400, "invalid", "Invalid Value"))?;
        let has_permissions = query.get("fields").is_some_and(|fields| fields.contains("permissions("));
        let cursor = Cursor::read(
            query,
            "pageSize",
            if has_permissions { LARGEST_PAGE_WITH_PERMISSIONS } else { LARGEST_PAGE },
        )?;
        let files = log
            .range(..=u64::MAX - cursor.key)
            .rev()
            .map(|(change, node)| (u64::MAX - change, self.file(*node)));
        let page =
            pager.page(cursor, files.filter(|(_, file)| file.parent.is_some() && wanted.matches(file, self)));
        let files: Vec<Value> = page.items.into_iter().map(|file| self.render(file)).collect();
        Ok(
            json!({"kind": "drive#fileList", "incompleteSearch": false, "files": files, "nextPageToken": page.next_token}),
        )
    }

    fn changes(
        &self,
        log: &BTreeMap<u64, Node>,
        query: &Parameters,
        pager: &mut Pager,
        now: Timestamp,
    ) -> Result<Value, ApiError> {
        query.get("pageToken").ok_or_else(|| required("pageToken"))?;
        let cursor = Cursor::read(query, "pageSize", LARGEST_PAGE)?;
        let mut files: Vec<_> = log.range(cursor.key..).map(|(_, node)| self.file(*node)).collect();
        let unlogged = files.split_off(files.partition_point(|file| file.modified.plus(self.lag) <= now));
        let next = unlogged.first().map_or(self.next_change(), |file| file.change.to_string());
        let page = pager.page(cursor, files.into_iter().map(|file| (file.change, file)));
        let changes = page.items.into_iter().map(|file| {
            let is_file = file.parent.is_some();
            json!({
                "kind": "drive#change",
                "changeType": if is_file { "file" } else { "drive" },
                "time": format!("{:.3}", file.modified),
                "removed": false,
                "driveId": (!is_file).then_some(&file.id),
                "fileId": is_file.then_some(&file.id),
                "file": is_file.then(|| self.render(file)),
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
        let described = file.claimed.as_ref().or(file.content.as_ref()).filter(|_| file.kind == Kind::Plain);
        let is_mine = file.drive.is_none();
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
            "driveId": file.drive.map(|top| &self.file(top).id),
            "hasAugmentedPermissions": (!is_mine).then_some(!file.readers.is_empty()),
            "permissionIds": self.permissions(file).map(|mut permission| permission["id"].take()).collect::<Value>(),
            "owners": is_mine.then(|| [user(&file.owner)]),
            "ownedByMe": is_mine.then_some(file.owner == ACCOUNT),
            "capabilities": {"canShare": file.may_share, "canDownload": true},
            "shared": is_mine.then_some(!file.readers.is_empty()),
            "permissions": is_mine.then(|| self.permissions(file).collect::<Value>()),
        })
    }

    /// Only in a shared drive does Drive say which are inherited.
    fn permissions<'d>(&'d self, file: &'d File) -> impl Iterator<Item = Value> {
        let owner = file.drive.is_none().then_some((file.owner.as_str(), false));
        let mut seen = HashSet::new();
        owner.into_iter().chain(self.readers(file)).filter(move |(address, _)| seen.insert(*address)).map(
            move |(address, inherited)| {
                json!({
                    "kind": "drive#permission",
                    "id": hex(&Sha256::digest(address.to_lowercase())[..10]),
                    "type": "user",
                    "role": if owner.is_some_and(|(owner, _)| owner == address) { "owner" } else { "reader" },
                    "emailAddress": address,
                    "permissionDetails": file.drive.map(|_| json!([{"inherited": inherited}])),
                })
            },
        )
    }
}

fn download(file: &File) -> Response {
    let content = file.content.clone().filter(|_| file.kind == Kind::Plain);
    let content = content
        .ok_or_else(|| ApiError::new(403, "fileNotDownloadable", "Only binary content can be downloaded."))?;
    Ok(ResponseTemplate::new(200).set_body_raw(content, file.mime_type()))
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
    bytes
        .iter()
        .flat_map(|byte| [byte >> 4, byte & 15])
        .filter_map(|digit| char::from_digit(digit.into(), 16))
        .collect()
}
