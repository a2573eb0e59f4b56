//! Cuts a message down to a few of its words, where the rest may be private.

use std::ops::Range;

/// What stands for words that were not copied.
const GAP: &str = "[…]";

/// The most words in an excerpt, and the most places that are tried for each length.
const LONGEST: usize = 6;
const MOST_PLACES: usize = 300;

/// Excerpts of `text`, the best first: its `cue`-th word with some before it, then a few words from anywhere.
pub fn excerpts(text: &str, cue: usize) -> impl Iterator<Item = String> {
    let words: Vec<&str> = text.split_whitespace().collect();
    let (count, end) = (words.len(), cue + 1);
    let at_cue = (3..=LONGEST).map(move |length| end.saturating_sub(length)..end);
    let anywhere = (2..=LONGEST)
        .flat_map(move |length| (length..=count).take(MOST_PLACES).map(move |end| end - length..end));
    at_cue.chain(anywhere).filter_map(move |Range { start, end }| {
        let (before, after) = ((start > 0).then_some(GAP), (end < count).then_some(GAP));
        let kept = words.get(start..end)?.iter().copied();
        Some(before.into_iter().chain(kept).chain(after).collect::<Vec<_>>().join(" "))
    })
}
