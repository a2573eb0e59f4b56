//! Finds the secrets that section 3.1 keeps out of an event, in time linear in the text.
//!
//! It catches accidents, by a secret's shape or by the words that introduce it. It cannot stop
//! someone who sets out to hide one.

mod account;
mod code;
mod file;
mod fold;
mod password;
#[cfg(test)]
mod tests;
mod token;

use std::fmt;

pub use file::check_file;
pub(super) use fold::{Pattern, fold};

use super::Refusal;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Secret {
    PrivateKey,
    Token,
    Iban,
    Card,
    Code,
    Password,
}

impl Secret {
    const ALL: [Self; 6] =
        [Self::PrivateKey, Self::Token, Self::Iban, Self::Card, Self::Code, Self::Password];

    fn is_in(self, folded: &str) -> bool {
        match self {
            Self::PrivateKey => token::has_private_key(folded),
            Self::Token => token::has_token(folded),
            Self::Iban => account::has_iban(folded),
            Self::Card => account::has_card(folded),
            Self::Code => code::has_code(folded),
            Self::Password => password::has_password(folded),
        }
    }
}

impl fmt::Display for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::PrivateKey => "a private key",
            Self::Token => "an API token or key",
            Self::Iban => "an IBAN",
            Self::Card => "a card number",
            Self::Code => "a one-time code or PIN",
            Self::Password => "a password",
        })
    }
}

/// One kind of secret that `text` holds, as it stands or with a link's escapes undone.
pub fn find(text: &str) -> Option<Secret> {
    let find_in = |text: &str| {
        let folded = fold(text);
        Secret::ALL.into_iter().find(|secret| secret.is_in(&folded))
    };
    find_in(text).or_else(|| find_in(&fold::unescaped_links(text)?))
}

/// `line` itself, unless it holds a secret.
pub fn withheld(line: &str) -> &str {
    find(line).map_or(line, |_| "[withheld: it holds what looks like a secret]")
}

/// Refuses text that holds a secret. `field` says where it came from.
pub fn check(field: &str, text: &str) -> Result<(), Refusal> {
    find(text).map_or(Ok(()), |secret| Err(refusal(field, secret)))
}

fn refusal(field: &str, secret: Secret) -> Refusal {
    let problem = format!(
        "holds what looks like {secret}; take it out, since the mailbox and Drive keep what they get"
    );
    Refusal::new(field, problem)
}
