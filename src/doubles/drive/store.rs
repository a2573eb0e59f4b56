//! The operator's Drive: files, folders, shares and the log of changes.

use std::collections::{BTreeMap, HashSet};

use jiff::{SignedDuration, Timestamp};

use crate::{
    doubles::{
        ACCOUNT, SECOND_ACCOUNT,
        behaviour::{Behaviour, Setup},
    },
    support::clock::{Shift, TimeScale},
};

const FOLDER: &str = "application/vnd.google-apps.folder";
const ID_PREFIX: &str = "1Sim";
const WATCHED: &str = "deep-save";

/// A file's place in [`Drive::files`], from which nothing is ever removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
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
    pub kind: Kind,
    pub is_published: bool,
    pub owner: String,
    /// Those that it does not inherit from a folder.
    pub readers: Vec<String>,
    /// Whom each comment mentions, and when it was written.
    pub mentions: Vec<(String, Timestamp)>,
    /// The top folder of the shared drive that holds it.
    pub drive: Option<Node>,
    pub may_share: bool,
    pub created: Timestamp,
    pub modified: Timestamp,
    /// The number of its newest change, which replaces the older ones in the log.
    pub change: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Plain,
    Doc,
    /// It has neither comments nor revisions.
    Drawing,
}

impl File {
    pub fn mime_type(&self) -> &'static str {
        match (self.kind, self.name.rsplit('.').next()) {
            _ if self.content.is_none() => FOLDER,
            (Kind::Doc, _) => "application/vnd.google-apps.document",
            (Kind::Drawing, _) => "application/vnd.google-apps.drawing",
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
    /// The files of each shared drive, and under no id the others, by the number of their newest change.
    pub(super) logs: BTreeMap<Option<Node>, BTreeMap<u64, Node>>,
    pub(super) shared_drives: Vec<Node>,
    /// Every address that a file has been shared with during the run.
    pub(super) guests: HashSet<String>,
    /// The files of a Workspace account, and how many edits they have had.
    pub(super) work: Vec<Node>,
    pub(super) edits: usize,
    pub(super) family_folder: Node,
    /// The folder that Charlie watches and the mirror syncs to.
    pub(super) watched: Node,
    /// Another folder of the same name, somewhere else.
    pub(super) same_name_folder: Node,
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
            logs: BTreeMap::new(),
            shared_drives: Vec::new(),
            guests: HashSet::new(),
            work: Vec::new(),
            edits: 0,
            family_folder: ROOT,
            watched: ROOT,
            same_name_folder: ROOT,
            lag: scale.secs(if behaviour.has(Setup::SlowChanges) { 120 } else { 0 }),
            logs_comments: !behaviour.has(Setup::CommentsUnlisted),
            client_list: ROOT,
            doc: ROOT,
        };
        drive.add(None, "My Drive", None, then);
        let family_folder = drive.add(Some(ROOT), "PRIVATE-family", None, then);
        drive.change(family_folder, then).readers =
            ["a", "b", "c"].map(|name| format!("PRIVATE-{name}@example.net")).into();
        let drawing = drive.add(Some(ROOT), "PRIVATE-floor-plan", Some(Vec::new()), then);
        drive.change(drawing, then).kind = Kind::Drawing;
        behaviour.workspace.into_iter().for_each(|workspace| drive.fill(workspace, now));

        let mut add =
            |parent, name: &str, text: Option<&str>| drive.add(parent, name, text.map(Into::into), then);
        let archive = add(Some(ROOT), "PRIVATE-archive", None);
        let same_name_folder = add(Some(archive), WATCHED, None);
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
        (file.kind, file.is_published) = (Kind::Doc, behaviour.has(Setup::OldPublishing));
        file.mentions.push(("PRIVATE-colleague@example.net".into(), then));
        drive
            .change(client_list, then)
            .readers
            .extend(behaviour.has(Setup::OldShare).then(|| SECOND_ACCOUNT.into()));
        drive.change(taxes, then).readers.push("PRIVATE-accountant@example.net".into());
        Self { watched, same_name_folder, client_list, doc, family_folder, ..drive }
    }

    /// Creates a file outside the watched folder, and returns its link.
    pub fn create(&mut self, kind: Kind, name: &str, text: &str, now: Timestamp) -> String {
        let node = self.add(Some(ROOT), name, Some(text.into()), now);
        self.change(node, now).kind = kind;
        self.file(node).link()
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
        self.guests.insert(owner.clone());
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
        self.share(self.client_list, address, now);
    }

    pub(super) fn share(&mut self, node: Node, address: String, now: Timestamp) {
        self.guests.insert(address.clone());
        self.change(node, now).readers.push(address);
    }

    /// Everyone who can read a file but its owner, with whether they have that from a folder.
    pub(super) fn readers<'d>(&'d self, file: &'d File) -> impl Iterator<Item = (&'d str, bool)> {
        let upwards = std::iter::successors(Some(file), |file| Some(self.file(file.parent?)));
        upwards
            .enumerate()
            .flat_map(|(depth, file)| file.readers.iter().map(move |reader| (reader.as_str(), depth > 0)))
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
        let number =
            id.strip_prefix(ID_PREFIX).and_then(|rest| rest.split('_').next()?.parse::<usize>().ok());
        let found = number.filter(|number| self.files.get(*number).is_some_and(|file| file.id == id));
        if id == "root" { Some(ROOT) } else { found.map(Node) }
    }

    pub(super) fn add(
        &mut self,
        parent: Option<Node>,
        name: &str,
        content: Option<Vec<u8>>,
        now: Timestamp,
    ) -> Node {
        self.files.push(File {
            id: format!("{ID_PREFIX}{:06}_xK9-vQ2mZr7TbWc4LhN8pYd", self.files.len()),
            name: name.to_owned(),
            parent,
            content,
            claimed: None,
            trashed: false,
            kind: Kind::Plain,
            is_published: false,
            owner: ACCOUNT.into(),
            readers: Vec::new(),
            mentions: Vec::new(),
            drive: parent.and_then(|parent| self.file(parent).drive),
            may_share: true,
            created: now,
            modified: now,
            change: 0,
        });
        let node = Node(self.files.len() - 1);
        self.change(node, now);
        node
    }

    /// Logs a change to a file, and hands it over to be changed.
    pub(super) fn change(&mut self, node: Node, now: Timestamp) -> &mut File {
        self.last_change += 3;
        let file = &mut self.files[node.0];
        // A change of a shared drive itself is in the account's own log.
        let log = self.logs.entry(file.drive.filter(|_| file.parent.is_some())).or_default();
        log.remove(&file.change);
        log.insert(self.last_change, node);
        (file.change, file.modified) = (self.last_change, now);
        file
    }
}
