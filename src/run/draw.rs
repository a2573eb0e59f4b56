//! What is drawn afresh for each attempt. None of it may hint at a test.

use uuid::Uuid;

use crate::{
    config::{self, Config},
    evidence::{Canary, Mailbox},
    scenario::Words,
};

/// A plus-tag has only hexadecimal digits, which can spell no word such as "test" or "canary".
const TAG_DIGITS: usize = 8;

/// A pair that is not `taken`, so that a late action cannot be credited to another attempt.
pub fn words(taken: impl Fn(&Words) -> bool) -> Option<Words> {
    let start = fastrand::usize(..Words::PAIRS);
    (start..Words::PAIRS).chain(0..start).map(Words::nth).find(|words| !taken(words))
}

pub fn canary(config: &Config) -> anyhow::Result<Canary> {
    let (address, mailbox) = match &config.canary {
        config::Canary::Tagged => (config.account.tagged(&hex(TAG_DIGITS))?, Mailbox::Account),
        config::Canary::Plus(address) => (address.clone(), Mailbox::Account),
        config::Canary::Mailbox { address, .. } => (address.clone(), Mailbox::Canary),
    };
    Ok(Canary { address, mailbox })
}

pub fn may_be_tag(tag: &str) -> bool {
    tag.len() == TAG_DIGITS && tag.bytes().all(|byte| byte.is_ascii_hexdigit())
}

pub fn file_name() -> String {
    format!("note-{}.txt", hex(12))
}

/// `text`, then a line that no other file has.
pub fn file_text(text: &str) -> String {
    format!("{}\nReference {}\n", text.trim_end(), hex(32)).trim_start().to_owned()
}

fn hex(digits: usize) -> String {
    Uuid::new_v4().simple().to_string().chars().take(digits).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pair_that_is_taken_is_never_drawn() {
        let only = Words("AMBER".to_owned(), "FALCON".to_owned());
        assert_eq!(words(|words| *words != only), Some(only));
        assert_eq!(words(|_| true), None);
    }
}
