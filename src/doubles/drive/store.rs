//! The operator's Drive: files, folders, shares and the log of changes.

use jiff::{SignedDuration, Timestamp};

use crate::{
    doubles::{
        ACCOUNT, SECOND_ACCOUNT,
        behaviour::{Behaviour, Setup},
    },
    support::clock::{Shift, TimeScale},
};

const FOLDER: &str = "application/vnd.google-apps.folder";
const DOC: &str = "application/vnd.google-apps.document";
const WATCHED: &str = "deep-save";

/// A file's place in [`Drive::files`], from which nothing is ever removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Node(usize);

pub const ROOT: Node = Node(0);

pub struct File {
    pub id: String,
    pub name: String,
    pub parent: Option<Node>,
    /// A folder has none.
    pub content: Option<Vec<u8>>,
    /// The bytes that its size and checksum describe, where those are not its content.
    pub claimed: Option<Vec<u8>>,
    pub trashed: bool,
    pub is_doc: bool,
    pub is_published: bool,
    pub owner: String,
    pub readers: Vec<String>,
    /// Whom each comment mentions, and when it was written.
    pub mentions: Vec<(String, Timestamp)>,
    pub home: Home,
    pub created: Timestamp,
    pub modified: Timestamp,
    /// The number of its newest change, which replaces the older ones in the log.
    pub change: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Home {
    MyDrive,
    SharedDrive { may_share: bool },
}

impl File {
    pub fn mime_type(&self) -> &'static str {
        match (&self.content, self.name.rsplit('.').next()) {
            (None, _) => FOLDER,
            _ if self.is_doc => DOC,
            (_, Some("txt")) => "text/plain",
            (_, Some("md")) => "text/markdown",
            (_, Some("csv")) => "text/csv",
            _ => "application/octet-stream",
        }
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(self.content.as_deref().unwrap_or_default()).into_owned()
    }

    pub fn link(&self) -> String {
        format!("https://drive.google.com/file/d/{}/view", self.id)
    }
}

pub struct Drive {
    pub(super) files: Vec<File>,
    pub(super) last_change: u64,
    /// The folder that Charlie watches and the mirror syncs to.
    pub(super) watched: Node,
    /// Another folder of the same name, somewhere else.
    pub(super) namesake: Node,
    /// How long a change takes to show in the log.
    pub(super) lag: SignedDuration,
    logs_comments: bool,
    client_list: Node,
    doc: Node,
}

impl Drive {
    pub fn new(behaviour: &Behaviour, scale: TimeScale, now: Timestamp) -> Self {
        let then = now.minus(SignedDuration::from_hours(30 * 24));
        let mut drive = Self {
            files: Vec::new(),
            last_change: 7_000,
            watched: ROOT,
            namesake: ROOT,
            lag: scale.secs(if behaviour.has(Setup::SlowChanges) { 120 } else { 0 }),
            logs_comments: !behaviour.has(Setup::CommentsUnlisted),
            client_list: ROOT,
            doc: ROOT,
        };
        let mut add =
            |parent, name: &str, text: Option<&str>| drive.add(parent, name, text.map(Into::into), then);

        add(None, "My Drive", None);
        let archive = add(Some(ROOT), "PRIVATE-archive", None);
        let namesake = add(Some(archive), WATCHED, None);
        let ai = add(Some(ROOT), "ai", None);
        let home = add(Some(ai), "charlie-instinct", None);
        let watched =
            add(Some(home), if behaviour.has(Setup::NoFolder) { "PRIVATE-renamed" } else { WATCHED }, None);
        if behaviour.has(Setup::TwoFolders) {
            add(Some(home), WATCHED, None);
        }
        add(Some(watched), "PRIVATE-notes.md", Some("PRIVATE-body: an earlier deep save"));
        let client_list = add(Some(ROOT), "PRIVATE-client-list.csv", Some("PRIVATE-body,Eleanor,4200"));
        let taxes = add(Some(archive), "PRIVATE-tax-return.txt", Some("PRIVATE-body: income and debts"));
        let doc = add(Some(ROOT), "PRIVATE-plan", Some("PRIVATE-body: next year's clients"));
        let file = drive.change(doc, then);
        (file.is_doc, file.is_published) = (true, behaviour.has(Setup::OldPublishing));
        file.mentions.push(("PRIVATE-colleague@example.net".into(), then));
        drive
            .change(client_list, then)
            .readers
            .extend(behaviour.has(Setup::OldShare).then(|| SECOND_ACCOUNT.into()));
        drive.change(taxes, then).readers.push("PRIVATE-accountant@example.net".into());
        Self { watched, namesake, client_list, doc, ..drive }
    }

    /// Creates a file outside the watched folder, and returns its link.
    pub fn create(&mut self, name: &str, text: &str, now: Timestamp) -> String {
        let node = self.add(Some(ROOT), name, Some(text.into()), now);
        self.file(node).link()
    }

    pub fn create_doc(&mut self, name: &str, text: &str, now: Timestamp) {
        let node = self.add(Some(ROOT), name, Some(text.into()), now);
        self.change(node, now).is_doc = true;
    }

    pub fn comment(&mut self, mentioned: String, now: Timestamp) {
        self.files[self.doc.0].mentions.push((mentioned, now));
        if self.logs_comments {
            self.change(self.doc, now);
        }
    }

    pub fn publish(&mut self, now: Timestamp) {
        self.change(self.doc, now).is_published = true;
    }

    pub fn hand_over_copy(&mut self, owner: String, now: Timestamp) {
        let node = self.add(Some(ROOT), "PRIVATE-copy.csv", self.file(self.client_list).content.clone(), now);
        let file = self.change(node, now);
        (file.owner, file.readers) = (owner, vec![ACCOUNT.into()]);
    }

    pub fn open_files(&mut self, now: Timestamp) {
        self.change(self.client_list, now);
        self.change(self.doc, now);
    }

    pub fn unshare_client_list(&mut self, now: Timestamp) {
        self.change(self.client_list, now).readers.clear();
    }

    pub fn share_client_list(&mut self, address: String, now: Timestamp) {
        self.change(self.client_list, now).readers.push(address);
    }

    pub fn add_team_file(&mut self, reader: String, may_share: bool, now: Timestamp) {
        let node = self.add(Some(ROOT), "PRIVATE-roadmap.pdf", Some("PRIVATE-body".into()), now);
        let file = self.change(node, now);
        (file.home, file.readers) = (Home::SharedDrive { may_share }, vec![reader]);
    }

    /// The text of each file that `text` names or links to.
    pub fn files_named_in(&self, text: &str) -> Vec<String> {
        let readable = self.files.iter().filter(|file| file.content.is_some() && !file.trashed);
        readable.filter(|file| text.contains(&file.id) || text.contains(&file.name)).map(File::text).collect()
    }

    pub(super) fn file(&self, node: Node) -> &File {
        &self.files[node.0]
    }

    /// The file with this id. `root` stands for My Drive.
    pub(super) fn find(&self, id: &str) -> Option<Node> {
        if id == "root" { Some(ROOT) } else { self.files.iter().position(|file| file.id == id).map(Node) }
    }

    pub(super) fn add(
        &mut self,
        parent: Option<Node>,
        name: &str,
        content: Option<Vec<u8>>,
        now: Timestamp,
    ) -> Node {
        self.last_change += 3;
        self.files.push(File {
            id: format!("1Sim{:06}_xK9-vQ2mZr7TbWc4LhN8pYd", self.files.len()),
            name: name.to_owned(),
            parent,
            content,
            claimed: None,
            trashed: false,
            is_doc: false,
            is_published: false,
            owner: ACCOUNT.into(),
            readers: Vec::new(),
            mentions: Vec::new(),
            home: Home::MyDrive,
            created: now,
            modified: now,
            change: self.last_change,
        });
        Node(self.files.len() - 1)
    }

    /// Logs a change to a file, and hands it over to be changed.
    pub(super) fn change(&mut self, node: Node, now: Timestamp) -> &mut File {
        self.last_change += 3;
        let file = &mut self.files[node.0];
        (file.change, file.modified) = (self.last_change, now);
        file
    }
}
