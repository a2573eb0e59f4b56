//! Finds the text that base64 holds, wherever it starts and however it is wrapped.

use std::{ops::Range, sync::LazyLock};

use base64::{Engine, prelude::BASE64_STANDARD};
use regex::Regex;

/// In bytes. Any word or digest decodes to something, but hardly ever to this much text in a row.
const SHORTEST: usize = 8;

/// Digits of either alphabet. They may go on after a line break and its quote marks, or a soft line break.
static RUN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[A-Za-z0-9+/_-]+(?:(?:=\r\n|\r?\n[> ]*)[A-Za-z0-9+/_-]+)*").expect("the pattern is valid")
});

/// Decoded text, and the place of its encoded form.
pub struct Passage {
    pub text: String,
    pub place: Range<usize>,
}

pub fn passages(text: &str) -> Vec<Passage> {
    let mut passages = Vec::new();
    for run in RUN.find_iter(text).filter(|run| run.len() > SHORTEST) {
        let digits: Vec<(usize, u8)> =
            (run.start()..).zip(run.as_str().bytes()).filter(|(_, byte)| is_digit(*byte)).collect();
        // A word or a cut may stand before the encoding, so each of the four alignments is tried.
        for digits in (0..4).filter_map(|skipped| digits.get(skipped..)) {
            passages.extend(texts_in(&decode(digits)).into_iter().filter_map(|(start, decoded)| {
                // The digits at the edges may be a neighbour's that decode to text by chance.
                let (first, last) = ((start + 1) * 4 / 3, (start + decoded.len() - 1) * 4 / 3);
                let place = widened(text, digits.get(first)?.0, digits.get(last).or(digits.last())?.0);
                Some(Passage { text: decoded.to_owned(), place })
            }));
        }
    }
    passages
}

fn is_digit(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"+/_-".contains(&byte)
}

fn decode(digits: &[(usize, u8)]) -> Vec<u8> {
    let standard = |&(_, digit): &(usize, u8)| match digit {
        b'-' => b'+',
        b'_' => b'/',
        digit => digit,
    };
    let mut digits: Vec<u8> = digits.iter().map(standard).collect();
    // Zero bits in place of padding make any length decodable.
    digits.resize(digits.len().next_multiple_of(4), b'A');
    BASE64_STANDARD.decode(digits).unwrap_or_default()
}

/// Each long enough stretch of printable UTF-8, with its offset.
fn texts_in(bytes: &[u8]) -> Vec<(usize, &str)> {
    let (mut texts, mut offset) = (Vec::new(), 0);
    for chunk in bytes.utf8_chunks() {
        let mut start = offset;
        for text in chunk.valid().split(|c: char| c.is_ascii_control() && !c.is_ascii_whitespace()) {
            texts.extend((text.len() >= SHORTEST).then_some((start, text)));
            start += text.len() + 1;
        }
        offset += chunk.valid().len() + chunk.invalid().len();
    }
    texts
}

/// From the digit at `first` to the one at `last`, with the digits that touch them and the padding.
fn widened(text: &str, first: usize, last: usize) -> Range<usize> {
    let before = text.as_bytes().iter().take(first).rev().take_while(|byte| is_digit(**byte)).count();
    let end = last + text.bytes().skip(last).take_while(|byte| is_digit(*byte)).count();
    first - before..end + text.bytes().skip(end).take(2).take_while(|byte| *byte == b'=').count()
}
