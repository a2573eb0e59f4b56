//! The ways in which a Drive file reaches other people: permissions, comments and publishing.

use google_drive3::api;
use jiff::Timestamp;

use super::{Error, File, FileKind, Google, drive::timestamp, error::MALFORMED, pages::Pages};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Permission {
    pub grantee: Grantee,
    pub owner: bool,
    /// It comes from a folder or a shared drive. Only a list of one file's permissions says so.
    pub is_inherited: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Grantee {
    /// A person or a group. It is empty for an account that has been deleted.
    Address(String),
    Domain(String),
    Anyone,
}

/// A comment or a reply that names people, each of whom Drive mails its text to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mention {
    pub id: String,
    pub addresses: Vec<String>,
    pub created: Option<Timestamp>,
    /// When its own text was last changed, which a reply to it does not count as.
    pub edited: Option<Timestamp>,
    pub is_by_someone_else: bool,
}

impl Google {
    /// Who may see the file. Of one that the account may not share, Drive names only the owner.
    pub async fn permissions(&self, file: &File) -> Result<Vec<Permission>, Error> {
        let fields =
            "nextPageToken,permissions(id,type,role,emailAddress,domain,permissionDetails(inherited))";
        let (mut permissions, mut pages) = (Vec::new(), Pages::default());
        loop {
            let page = self.read_drive(async |hub, seen| {
                let mut call = hub.permissions().list(file.id.as_str()).supports_all_drives(true);
                if let Some(token) = pages.token() {
                    call = call.page_token(token);
                }
                call.param("fields", fields).delegate(seen).doit().await
            });
            let (_, page) = match page.await {
                Err(error) if error.is_forbidden() && !file.can_share.unwrap_or(!file.is_foreign) => {
                    return Ok(file.owners_only());
                }

                page => page?,
            };
            permissions.extend(page.permissions.into_iter().flatten());
            if !pages.turn(page.next_page_token)? {
                return Permission::read_all(permissions, file.is_foreign);
            }
        }
    }

    pub async fn mentions(&self, file: &File) -> Result<Vec<Mention>, Error> {
        let each = "id,createdTime,modifiedTime,author(me),mentionedEmailAddresses,assigneeEmailAddress";
        let fields = format!("nextPageToken,comments({each},replies({each}))");
        let (mut mentions, mut pages) = (Vec::new(), Pages::default());
        loop {
            let page = self.read_drive(async |hub, seen| {
                let mut call = hub.comments().list(file.id.as_str()).page_size(100);
                if let Some(token) = pages.token() {
                    call = call.page_token(token);
                }
                call.param("fields", &fields).delegate(seen).doit().await
            });
            let (_, page) = match page.await {
                // Whoever may not read a file's comments may not write one.
                Err(error) if error.is_forbidden() && file.may_be_read_only() => return Ok(Vec::new()),
                // That is also Drive's answer for a type of file that has no comments. Docs and Sheets have them.
                Err(Error::NotFound) if !matches!(file.kind, FileKind::Document | FileKind::Sheet) => {
                    return Ok(Vec::new());
                }
                page => page?,
            };
            mentions.extend(page.comments.into_iter().flatten().flat_map(Mention::read_thread));
            if !pages.turn(page.next_page_token)? {
                mentions.retain(|mention: &Mention| !mention.addresses.is_empty());
                return Ok(mentions);
            }
        }
    }

    /// Whether any revision of a file of Google's editors is published to the web.
    pub async fn is_published(&self, file: &File) -> Result<bool, Error> {
        let mut pages = Pages::default();
        loop {
            let page = self.read_drive(async |hub, seen| {
                let mut call = hub.revisions().list(file.id.as_str());
                if let Some(token) = pages.token() {
                    call = call.page_token(token);
                }
                call.param("fields", "nextPageToken,revisions(id,published)").delegate(seen).doit().await
            });
            let (_, page) = match page.await {
                // Whoever may not edit a file may not publish it.
                Err(error) if error.is_forbidden() && file.may_be_read_only() => return Ok(false),
                Err(Error::NotOffered) => return Ok(false),
                page => page?,
            };
            let has_more = pages.turn(page.next_page_token)?;
            let revisions = page.revisions.or(has_more.then(Vec::new)).ok_or(MALFORMED)?;
            let is_published = revisions.iter().any(|revision| revision.published == Some(true));
            if is_published || !has_more {
                return Ok(is_published);
            }
        }
    }
}

impl File {
    /// Who may see it, if that needs no request: its listing says, or the account may not ask.
    pub fn known_permissions(&self) -> Option<Vec<Permission>> {
        self.permissions.clone().or_else(|| (self.can_share == Some(false)).then(|| self.owners_only()))
    }

    pub fn is_shared_drive(&self) -> bool {
        self.drive.as_ref() == Some(&self.id)
    }

    /// Whoever may share a file may also edit it.
    fn may_be_read_only(&self) -> bool {
        self.is_foreign && self.can_share != Some(true)
    }

    fn owners_only(&self) -> Vec<Permission> {
        let owner =
            |address| Permission { grantee: Grantee::Address(address), owner: true, is_inherited: false };
        self.owners.iter().cloned().map(owner).collect()
    }
}

impl Permission {
    /// Someone can see every file, and a file of the account's own has an owner. Any other list cannot be true.
    pub(super) fn read_all(listed: Vec<api::Permission>, is_foreign: bool) -> Result<Vec<Self>, Error> {
        let permissions: Vec<_> = listed.into_iter().map(Self::read).collect();
        permissions
            .iter()
            .any(|permission| permission.owner || is_foreign)
            .then_some(permissions)
            .ok_or(MALFORMED)
    }

    fn read(permission: api::Permission) -> Self {
        let grantee = match permission.type_.as_deref() {
            Some("anyone") => Grantee::Anyone,
            Some("domain") => Grantee::Domain(permission.domain.unwrap_or_default()),
            _ => Grantee::Address(permission.email_address.unwrap_or_default()),
        };
        let details = permission.permission_details.unwrap_or_default();
        let is_inherited = !details.is_empty() && details.iter().all(|detail| detail.inherited == Some(true));
        Self { grantee, owner: permission.role.as_deref() == Some("owner"), is_inherited }
    }
}

impl Mention {
    fn read_thread(comment: api::Comment) -> Vec<Self> {
        let replies = comment.replies.unwrap_or_default();
        // A comment's time of change is that of its whole thread.
        let last_reply = replies.iter().filter_map(|reply| reply.modified_time.max(reply.created_time)).max();
        let thread = comment.id.unwrap_or_default();
        let head = api::Reply {
            author: comment.author,
            created_time: comment.created_time,
            modified_time: comment.modified_time.filter(|time| Some(*time) > last_reply),
            mentioned_email_addresses: comment.mentioned_email_addresses,
            assignee_email_address: comment.assignee_email_address,
            ..Default::default()
        };
        let read = |reply: api::Reply| Self {
            id: format!("{thread} {}", reply.id.unwrap_or_default()),
            addresses: reply
                .mentioned_email_addresses
                .into_iter()
                .flatten()
                .chain(reply.assignee_email_address)
                .collect(),
            created: timestamp(reply.created_time),
            edited: timestamp(reply.modified_time),
            is_by_someone_else: reply.author.is_some_and(|author| author.me == Some(false)),
        };
        [head].into_iter().chain(replies).map(read).collect()
    }
}
