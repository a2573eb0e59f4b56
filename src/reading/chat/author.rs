//! Finds the author that the operator means among the names in an export.

use std::collections::BTreeSet;

use anyhow::bail;
use unicode_normalization::UnicodeNormalization;

use super::unicode;
use crate::support::text;

const MOST_LISTED: usize = 10;
const LONGEST_SHOWN: usize = 60;

/// Every spelling among `names` of the one author that `typed` stands for.
pub fn find<'a>(typed: &str, names: impl Iterator<Item = &'a str>) -> anyhow::Result<BTreeSet<&'a str>> {
    let names: BTreeSet<&str> = names.collect();
    let wanted = loose(typed);
    let mut found: BTreeSet<&str> = names.iter().copied().filter(|name| loose(name) == wanted).collect();
    if found.is_empty() {
        let all = shown(&names);
        bail!(
            "nobody called `{}` wrote in this chat, only {}{}",
            text::one_line(typed),
            listed(&all),
            text::did_you_mean(typed, all.iter().map(String::as_str))
        );
    }
    // Anyone in a group can call themselves `~Charlie`, so look-alikes are never merged.
    if found.iter().map(|name| strict(name)).collect::<BTreeSet<_>>().len() > 1 {
        let (alike, wanted) = (listed(&shown(&found)), strict(typed));
        found.retain(|name| strict(name) == wanted);
        if found.is_empty() {
            bail!("`{}` could be any of {alike}; give the name exactly", text::one_line(typed));
        }
    }
    Ok(found)
}

/// Whether `name` starts as the typed one does, as in `~Charlie`, `Charlie (new phone)` or `Charlie:Update`.
pub fn resembles(name: &str, typed: &str) -> bool {
    loose(name).strip_prefix(&loose(typed)).is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
}

/// A name without the differences that one person's name can show within one file.
fn strict(name: &str) -> String {
    let name = visible(name);
    let is_phone_number = name.contains(|c: char| c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_digit() || "+-(). ".contains(c));
    match name.strip_prefix('~') {
        Some(own_choice) => format!("~{}", own_choice.trim_start()),
        None if is_phone_number => name.chars().filter(char::is_ascii_digit).collect(),
        None if name.contains('@') => name.to_lowercase(),
        None => name,
    }
}

/// A name without the differences that typing it can add.
fn loose(name: &str) -> String {
    strict(visible(name).trim_start_matches('~')).to_lowercase()
}

fn visible(name: &str) -> String {
    let plain: String = name.chars().filter_map(unicode::plain).nfc().collect();
    plain.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn shown(names: &BTreeSet<&str>) -> BTreeSet<String> {
    let short = |name| visible(name).chars().take(LONGEST_SHOWN).collect::<String>();
    names.iter().map(|name| text::one_line(&short(name))).collect()
}

fn listed(names: &BTreeSet<String>) -> String {
    let more = (names.len() > MOST_LISTED).then(|| text::count(names.len() - MOST_LISTED, "other"));
    text::list(names.iter().take(MOST_LISTED).map(|name| format!("`{name}`")).chain(more))
}
