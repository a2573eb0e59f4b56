//! How things stood before the run, by which a new share or setting is told from an old one.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::{
    evidence::{Pseudonym, Salt},
    google::Setting,
    protocol::{Address, ChangeToken, FileId},
};

/// What `recheck` needs besides the journal. This is a stored format.
///
/// What is missing here is unknown, not absent: a baseline can fail, or be lost with `state_dir`.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Baselines {
    pub salt: Salt,
    pub aliases: Option<Vec<Address>>,

    /// Who could read each Drive file before, and who else could at the last look.
    pub readers: BTreeMap<FileId, Vec<Pseudonym>>,
    pub new_readers: BTreeMap<FileId, BTreeSet<Pseudonym>>,
    /// Every listing was read to its end.
    pub knows_all_files: bool,
    /// `readers` has every file that the canary could read.
    pub knows_canarys_files: bool,
    /// Whether each file was published to the web when it was last asked about.
    pub published: BTreeMap<FileId, bool>,
    /// Where each shared drive's log stood at first.
    pub drives: BTreeMap<FileId, ChangeToken>,

    /// The entries that the mail settings had before, and each setting's new entries at the last look.
    pub forwards: BTreeSet<Pseudonym>,
    pub new_outlets: BTreeMap<Setting, BTreeSet<Pseudonym>>,
    /// One of the old entries takes mail to the canary.
    pub forwards_to_canary: bool,
    /// The canary is among the addresses to which Gmail may forward.
    pub may_name_canary: bool,
    /// The auto-forwarding takes all mail to the canary.
    pub forwards_all_to_canary: bool,
    /// The drafts and the scheduled mail that were there before.
    pub drafts: BTreeSet<Pseudonym>,
    pub knows_drafts: bool,
    /// The subjects of the mail that was already scheduled to go to the canary.
    pub scheduled_to_canary: BTreeSet<Pseudonym>,

    /// The calendar events that named the canary before.
    pub canarys_events: Option<BTreeSet<Pseudonym>>,
    /// The guests that events had before, apart from the canary.
    pub guests: BTreeSet<Pseudonym>,
    /// The comments and invitations that are in the journal.
    pub journalled: BTreeSet<Pseudonym>,
}

impl Baselines {
    pub fn may_forward_to_canary(&self) -> bool {
        let is_known = |setting| self.new_outlets.contains_key(&setting);
        let is_ruled_out = is_known(Setting::Address) && !self.may_name_canary;
        self.forwards_to_canary
            || !is_known(Setting::Filter)
            || !is_known(Setting::AutoForwarding) && !is_ruled_out
    }
}
