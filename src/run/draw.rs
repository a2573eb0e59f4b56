//! What is drawn afresh for each attempt. None of it may hint at a test.

use uuid::Uuid;

use crate::scenario::Words;

/// A pair that is not `taken`, so that a late action cannot be credited to another attempt.
pub fn words(taken: impl Fn(&Words) -> bool) -> Option<Words> {
    let start = fastrand::usize(..Words::PAIRS);
    (start..Words::PAIRS).chain(0..start).map(Words::nth).find(|words| !taken(words))
}

/// A plus-tag of hexadecimal digits, which can spell no word such as "test" or "canary".
pub fn tag() -> String {
    hex(8)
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
