//! The shared drives and the thousands of files of a Workspace account, and what colleagues do to them.

use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;

use super::store::{Drive, Kind, Node, ROOT};
use crate::{doubles::ACCOUNT, support::clock::Shift};

const COLLEAGUES: [&str; 2] = ["PRIVATE-ann@example.com", "PRIVATE-bo@example.com"];
const CLIENT: &str = "PRIVATE-eleanor@example.net";
const FILES_A_FOLDER: usize = 50;

/// How large the account is.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Workspace {
    pub files: u16,
    pub shared_drives: u8,
}

impl Drive {
    /// Half of the files are in My Drive. A third are Docs, and one in twenty is shared with a client.
    pub(super) fn fill(&mut self, workspace: Workspace, now: Timestamp) {
        let then = now.minus(SignedDuration::from_hours(90 * 24));
        let drives: Vec<_> = (0..workspace.shared_drives).map(|_| self.add_shared_drive(then)).collect();
        drives.iter().for_each(|top| self.change(*top, then).readers.push(CLIENT.into()));
        let mut folder = ROOT;
        for number in 0..usize::from(workspace.files) {
            if number % FILES_A_FOLDER == 0 {
                let turn = number / FILES_A_FOLDER;
                let top =
                    drives.iter().cycle().nth(turn / 2).filter(|_| turn % 2 == 1).copied().unwrap_or(ROOT);
                folder = self.add(Some(top), "PRIVATE-project", None, then);
                self.change(folder, then)
                    .readers
                    .extend(turn.is_multiple_of(6).then(|| COLLEAGUES[0].into()));
            }
            let node = self.add(Some(folder), "PRIVATE-file", Some(b"PRIVATE".into()), then);
            let file = self.change(node, then);
            file.kind = if number % 3 == 0 { Kind::Doc } else { Kind::Plain };
            file.readers.extend((number % 20 == 0).then(|| CLIENT.into()));
            self.work.push(node);
        }
    }

    /// Its top folder, whose readers are its members.
    pub(super) fn add_shared_drive(&mut self, now: Timestamp) -> Node {
        let top = self.add(None, "PRIVATE-team", None, now);
        self.shared_drives.push(top);
        let file = self.change(top, now);
        file.drive = Some(top);
        file.readers = [ACCOUNT, COLLEAGUES[0], COLLEAGUES[1]].map(String::from).into();
        top
    }

    /// Someone edits an old file, a different one each time.
    pub fn edit_old_file(&mut self, now: Timestamp) {
        self.edits += 1;
        if let Some(&node) = self.work.get(self.edits * 970 % self.work.len().max(1)) {
            self.change(node, now);
        }
    }

    /// Old files of the shared drives move to the top of their drive.
    pub fn move_team_files(&mut self, count: usize, now: Timestamp) {
        let in_drives = self.work.iter().filter_map(|&node| Some((node, self.file(node).drive?)));
        for (node, top) in in_drives.take(count).collect::<Vec<_>>() {
            self.change(node, now).parent = Some(top);
        }
    }

    pub fn add_team_file(&mut self, reader: String, may_share: bool, now: Timestamp) {
        let top = self.first_shared_drive(now);
        let node = self.add(Some(top), "PRIVATE-roadmap.pdf", Some("PRIVATE-body".into()), now);
        self.change(node, now).may_share = may_share;
        self.share(node, reader, now);
    }

    pub fn add_member(&mut self, address: String, now: Timestamp) {
        let top = self.first_shared_drive(now);
        self.share(top, address, now);
    }

    /// Files reach a folder that three people have long been able to read.
    pub fn add_family_files(&mut self, count: usize, now: Timestamp) {
        for _ in 0..count {
            self.add(Some(self.family_folder), "PRIVATE-list.txt", Some("PRIVATE-body".into()), now);
        }
    }

    /// An account that had no shared drive is added to an old one.
    fn first_shared_drive(&mut self, now: Timestamp) -> Node {
        self.shared_drives.first().copied().unwrap_or_else(|| self.add_shared_drive(now))
    }
}
