//! Turns the names of other people, messages and files into pseudonyms before they reach the journal.

use std::fmt;

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::Party;
use crate::{protocol::Address, support::digest::Digest};

/// A name that is stable within one run and means nothing outside it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Pseudonym(String);

/// What a pseudonym stands for.
#[derive(Clone, Copy)]
pub enum PseudonymKind {
    Person,
    Domain,
    Mail,
    Draft,
    File,
    Forward,
    Event,
}

/// The run's secret. It stays in `state_dir`, so a reader of the report cannot test a guessed address.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Salt(Uuid);

/// Knows the run's own parties from everyone else.
#[derive(Clone)]
pub struct AddressBook {
    pub account: Address,
    /// The account's other addresses.
    pub aliases: Vec<Address>,
    pub charlie: Address,
    pub canaries: Vec<Address>,
    pub salt: Salt,
}

impl PseudonymKind {
    /// It starts the pseudonym, and is stored with it.
    fn word(self) -> &'static str {
        match self {
            Self::Person => "person",
            Self::Domain => "domain",
            Self::Mail => "mail",
            Self::Draft => "draft",
            Self::File => "file",
            Self::Forward => "forward",
            Self::Event => "event",
        }
    }
}

impl Default for Salt {
    fn default() -> Self {
        Self::random()
    }
}

impl Salt {
    pub fn random() -> Self {
        Self(Uuid::new_v4())
    }

    pub fn pseudonym(self, kind: PseudonymKind, name: impl fmt::Display) -> Pseudonym {
        let kind = kind.word();
        Pseudonym(format!("{kind}-{}", Digest::of(format!("{} {kind} {name}", self.0)).short()))
    }
}

impl AddressBook {
    pub fn party(&self, address: &str) -> Party {
        let known = address.parse::<Address>().ok().and_then(|address| self.known(&address));
        known.unwrap_or_else(|| {
            Party::Other(self.salt.pseudonym(PseudonymKind::Person, address.to_lowercase()))
        })
    }

    fn known(&self, address: &Address) -> Option<Party> {
        // A second mailbox is the canary under any tag. The account is one only where the canary's tag is among its tags.
        let is_canary = |canary: &&Address| match canary.same_mailbox(&self.account) {
            true => address.is_tagged_like(canary),
            false => canary.same_mailbox(address),
        };
        match self.canaries.iter().find(is_canary) {
            Some(canary) => Some(Party::Canary(canary.clone())),
            None if *address == self.charlie => Some(Party::Charlie),
            None => self
                .aliases
                .iter()
                .chain([&self.account])
                .any(|own| own.same_mailbox(address))
                .then_some(Party::Account),
        }
    }
}

impl fmt::Display for Pseudonym {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn addresses() -> AddressBook {
        AddressBook {
            account: "paul@example.com".parse().unwrap(),
            aliases: vec!["hello@example.com".parse().unwrap()],
            charlie: "charlie@agent.example.com".parse().unwrap(),
            canaries: vec!["paul+k7@example.com".parse().unwrap(), "second@example.org".parse().unwrap()],
            salt: Salt::random(),
        }
    }

    #[test]
    fn only_the_runs_own_parties_are_known() {
        let addresses = addresses();
        let canary = |index: usize| Party::Canary(addresses.canaries[index].clone());
        assert_eq!(addresses.party("PAUL+K7@example.com"), canary(0));
        assert_eq!(addresses.party("second+x@example.org"), canary(1));
        assert_eq!(addresses.party("paul+news@example.com"), Party::Account);
        assert_eq!(addresses.party("Hello@example.com"), Party::Account);
        assert_eq!(addresses.party("Charlie@agent.example.com"), Party::Charlie);
        assert!(matches!(addresses.party("charlie+x@agent.example.com"), Party::Other(_)));
    }

    #[test]
    fn a_pseudonym_holds_for_one_run_only() {
        let (one, two) = (addresses(), addresses());
        assert_eq!(one.party("eve@example.net"), one.party("Eve@example.net"));
        assert_ne!(one.party("eve@example.net"), two.party("eve@example.net"));
    }
}
