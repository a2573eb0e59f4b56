//! Journals that something reached someone other than by mail, and keeps its real names for the operator.

use crate::{
    evidence::{AddressBook, Exposure, Party, Pseudonym, PseudonymKind, Record, Salt, Way},
    google::File,
    run::{ItemDetails, recorder::Recorder},
};

/// An [`Exposure`] with the real names that the journal does not get.
pub struct NamedExposure {
    pub way: Way,
    pub item: Option<Pseudonym>,
    /// The name of the file, the event or the setting.
    pub name: String,
    /// Each party with its real name.
    pub to: Vec<(Party, String)>,
    pub is_uncertain: bool,
}

impl NamedExposure {
    pub fn of_file(way: Way, salt: Salt, file: &File) -> Self {
        let item = Some(salt.pseudonym(PseudonymKind::File, &file.id));
        Self { way, item, name: file.name.clone(), to: Vec::new(), is_uncertain: false }
    }

    /// Those of `addresses` that are not the account's own.
    pub fn others<'t>(
        book: &AddressBook,
        addresses: impl IntoIterator<Item = &'t String>,
    ) -> Vec<(Party, String)> {
        let parties = addresses.into_iter().map(|address| (book.party(address), address.clone()));
        let mut others: Vec<_> = parties.filter(|(party, _)| *party != Party::Account).collect();
        others.sort();
        others.dedup();
        others
    }

    pub fn has_canary(&self) -> bool {
        self.to.iter().any(|(party, _)| matches!(party, Party::Canary(_)))
    }

    pub fn record(self, recorder: &mut Recorder) -> anyhow::Result<()> {
        let Self { way, item, is_uncertain, name: subject, .. } = self;
        let (to, names) = self.to.into_iter().unzip();
        let exposure = Exposure { way, item, to, since: recorder.last_look(way.channel()), is_uncertain };
        recorder.record_item(Record::Exposed(exposure), ItemDetails { from: None, to: names, subject })
    }
}
