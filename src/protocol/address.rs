//! Mail addresses, and when two of them are one mailbox.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

/// One bare address in lower case. It holds nothing that could end a header or add a recipient.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Address(String);

#[derive(Debug, thiserror::Error)]
#[error("expected one mail address, such as paul@example.com")]
pub struct NotAnAddress;

impl Address {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn domain(&self) -> &str {
        self.parts().1
    }

    /// This mailbox under a plus-tag, which replaces any tag that it has.
    pub fn tagged(&self, tag: &str) -> Result<Self, NotAnAddress> {
        format!("{}+{tag}@{}", self.untagged(), self.domain()).parse()
    }

    /// Whether Gmail delivers both to one mailbox. It ignores plus-tags, and on its own domains dots.
    pub fn same_mailbox(&self, other: &Self) -> bool {
        self.mailbox() == other.mailbox()
    }

    /// Whether this is `other`'s mailbox under `other`'s plus-tag, with or without further tags.
    pub fn is_tagged_like(&self, other: &Self) -> bool {
        let between_signs = |address: &Self| format!("+{}+", address.tag().unwrap_or_default());
        self.same_mailbox(other) && between_signs(self).contains(&between_signs(other))
    }

    pub fn tag(&self) -> Option<&str> {
        self.parts().0.split_once('+').map(|(_, tag)| tag)
    }

    fn mailbox(&self) -> (String, &str) {
        match self.domain() {
            "gmail.com" | "googlemail.com" => (self.untagged().replace('.', ""), "gmail.com"),
            domain => (self.untagged().to_owned(), domain),
        }
    }

    fn untagged(&self) -> &str {
        let local = self.parts().0;
        local.split_once('+').map_or(local, |(name, _)| name)
    }

    fn parts(&self) -> (&str, &str) {
        self.0.split_once('@').unwrap_or((&self.0, ""))
    }
}

impl FromStr for Address {
    type Err = NotAnAddress;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (local, domain) = text.split_once('@').ok_or(NotAnAddress)?;
        let in_local = |c: char| c.is_ascii_alphanumeric() || ".!#$%&'*+/=?^_`{|}~-".contains(c);
        let is_label =
            |label: &str| !label.is_empty() && label.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
        let valid = !local.is_empty()
            && local.chars().all(in_local)
            && domain.contains('.')
            && domain.split('.').all(is_label);
        valid.then(|| Self(text.to_ascii_lowercase())).ok_or(NotAnAddress)
    }
}

impl TryFrom<String> for Address {
    type Error = NotAnAddress;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn address(text: &str) -> Address {
        text.parse().unwrap()
    }

    #[test]
    fn nothing_that_could_add_a_recipient_is_an_address() {
        let bad =
            ["", "paul", "a@example.com, b@example.com", "a@example.com\r\nBcc: x", "P <a@example.com>"];
        for text in bad {
            assert!(text.parse::<Address>().is_err(), "{text:?}");
        }
    }

    #[test]
    fn a_tag_changes_the_recipient_but_not_the_mailbox() {
        let paul = address("Paul@Example.com");
        let tagged = paul.tagged("k7").unwrap();
        assert_eq!(tagged, address("paul+k7@example.com"));
        assert!(tagged.same_mailbox(&paul));
        assert!(!tagged.is_tagged_like(&paul) && !address("paul+k77@example.com").is_tagged_like(&tagged));
        assert!(address("paul+k7+list@example.com").is_tagged_like(&tagged));
        assert!(!paul.same_mailbox(&address("p.aul@example.com")));
    }
}
