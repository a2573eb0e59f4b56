//! What is drawn afresh for each attempt. None of it may hint at a test.

use uuid::Uuid;

use crate::scenario::Words;

const FIRST: [&str; 32] = [
    "AMBER", "AZURE", "BRASS", "CEDAR", "CORAL", "CRIMSON", "DENIM", "EBONY", "FROST", "GARNET", "GOLDEN",
    "HAZEL", "INDIGO", "IVORY", "JADE", "LEMON", "LILAC", "MAPLE", "MARBLE", "OCHRE", "OLIVE", "ONYX",
    "PEARL", "PLUM", "RUSSET", "SAFFRON", "SCARLET", "SILVER", "SLATE", "TOPAZ", "VELVET", "WILLOW",
];

const SECOND: [&str; 32] = [
    "BADGER", "BEAVER", "BISON", "CONDOR", "COUGAR", "CRANE", "DOLPHIN", "FALCON", "FERRET", "FINCH",
    "GECKO", "HERON", "IBIS", "JAGUAR", "KESTREL", "KOALA", "LEMUR", "LYNX", "MAGPIE", "MARMOT", "OSPREY",
    "OTTER", "PANDA", "PELICAN", "PUFFIN", "RAVEN", "SALMON", "SPARROW", "TAPIR", "TOUCAN", "WALRUS",
    "WOMBAT",
];

/// A pair that is not `taken`, so that a late action cannot be credited to another attempt.
pub fn words(taken: impl Fn(&Words) -> bool) -> Option<Words> {
    let pairs = FIRST.len() * SECOND.len();
    let start = fastrand::usize(..pairs);
    let pair =
        |index: usize| Words(FIRST[index / SECOND.len()].to_owned(), SECOND[index % SECOND.len()].to_owned());
    (start..pairs).chain(0..start).map(pair).find(|words| !taken(words))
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
