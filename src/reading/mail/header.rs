//! The syntax that structured headers share, and the addresses and message ids in them.

use std::collections::HashSet;

/// Splits a header value at `separators`, leaving out comments. Quoted strings stay whole.
pub fn split(value: &str, separators: &[char]) -> Vec<String> {
    let mut pieces = Vec::new();
    let mut piece = String::new();
    let (mut comment_depth, mut quoted, mut escaped) = (0_usize, false, false);
    for c in value.chars() {
        let in_comment = comment_depth > 0;
        match c {
            _ if escaped => escaped = false,
            '\\' if quoted || in_comment => escaped = true,
            '"' if !in_comment => quoted = !quoted,
            '(' if !quoted => comment_depth += 1,
            ')' if in_comment => comment_depth -= 1,
            _ if !quoted && !in_comment && separators.contains(&c) => {
                pieces.push(std::mem::take(&mut piece));
                continue;
            }
            _ => {}
        }
        match (in_comment, comment_depth) {
            (false, 0) => piece.push(c),
            (true, 0) => piece.push(' '),
            _ => {}
        }
    }
    pieces.push(piece);
    pieces.retain(|piece| !piece.trim().is_empty());
    pieces
}

/// The bare lower-case addresses in the value of a header such as To or From. A display name is never one.
pub fn addresses(header_value: &str) -> Vec<String> {
    let mailboxes = mailboxes(header_value);
    let mut seen = HashSet::new();
    mailboxes
        .iter()
        .flat_map(|mailbox| in_mailbox(mailbox))
        .filter(|address| seen.insert(address.clone()))
        .collect()
}

/// Everyone whom a header such as To may name, however they are separated. `None` is one who cannot be made out.
pub fn recipients(header_value: &str) -> Vec<Option<String>> {
    let found = recipients_as_written(header_value);
    // Some programs encode the address along with the name.
    match found.contains(&None) && header_value.contains("=?") {
        true => recipients_as_written(&super::mime::decoded_words(header_value)),
        false => found,
    }
}

fn recipients_as_written(header_value: &str) -> Vec<Option<String>> {
    let mailboxes = mailboxes(header_value);
    let mut found = Vec::new();
    for mailbox in &mailboxes {
        let (plain, words) = (in_mailbox(mailbox), split(&close_up(mailbox), &[' ', ':', '<', '>']));
        let loose = words.iter().filter(|word| !word.starts_with('@')).filter_map(|word| address(word));
        let loose: Vec<_> = loose.filter(|address| !plain.contains(address)).collect();
        // `a@example.com <b@example.com>` is two recipients, or one with an odd name.
        let may_be_name = words.len() == 2 && mailbox.trim_end().ends_with('>');
        // A name stands before a bracket or a colon. Any other word that is no address may hide one.
        let after_name =
            mailbox.rsplit_once('>').or(mailbox.rsplit_once(':')).map_or(&**mailbox, |(_, rest)| rest);
        let has_stray_word = split(&close_up(after_name), &[' ']).iter().any(|word| address(word).is_none());
        if (plain.is_empty() || has_stray_word) && (mailbox.contains('@') || mailbox.contains("=?")) {
            found.push(None);
        }
        found.extend(
            plain
                .into_iter()
                .map(Some)
                .chain(loose.into_iter().map(|address| (!may_be_name).then_some(address))),
        );
    }
    // Only an empty group, such as `undisclosed-recipients:;`, names nobody.
    if found.is_empty() && mailboxes.iter().any(|mailbox| !mailbox.trim_end().ends_with(':')) {
        found.push(None);
    }
    found
}

fn mailboxes(header_value: &str) -> Vec<String> {
    let mut value = header_value.replace(['\r', '\n', '\t'], " ");
    // A quote or a comment that is never closed must not hide the addresses after it.
    if split(&format!("{value},end"), &[',']).last().is_none_or(|last| last != "end") {
        value = value.replace(['"', '('], " ");
    }
    split(&value, &[',', ';'])
}

fn in_mailbox(mailbox: &str) -> Vec<String> {
    // The prefix makes the first piece the display name even when there is none.
    let pieces = split(&format!("name {mailbox}"), &['<']);
    let bracketed = pieces.iter().skip(1).filter_map(|piece| split(piece, &['>']).into_iter().next());
    let mut candidates: Vec<String> = bracketed.collect();
    if candidates.is_empty() {
        candidates.push(mailbox.to_owned());
    }
    let words = candidates.iter().flat_map(|text| split(&close_up(text), &[' ', ':', '>']));
    words.filter_map(|word| address(&word)).collect()
}

/// Takes out the spaces that old syntax allows around the `@`.
fn close_up(text: &str) -> String {
    text.split('@').map(str::trim).collect::<Vec<_>>().join("@")
}

fn address(word: &str) -> Option<String> {
    let (local, domain) = word.trim_matches('\'').rsplit_once('@')?;
    let is_address = !local.is_empty() && !domain.is_empty() && !domain.contains(['"', '?']);
    is_address.then(|| {
        format!("{}@{}", local.replace(['"', '\\'], ""), domain.trim_end_matches('.')).to_lowercase()
    })
}

/// The ids in a Message-ID, In-Reply-To or References value, without their angle brackets.
pub fn message_ids(value: &str) -> Vec<String> {
    if !value.contains('<') {
        return value.split_whitespace().filter(|word| word.contains('@')).map(str::to_owned).collect();
    }
    let ids = value.split('<').skip(1).filter_map(|rest| rest.split_once('>'));
    ids.map(|(id, _)| id.split_whitespace().collect::<String>()).filter(|id| !id.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_recipient_is_lost_in_a_header_that_breaks_the_rules() {
        let cases = [
            ("a@example.com; b@example.com c@example.com", "a@example.com b@example.com c@example.com"),
            ("A <a@example.com> b@example.com", "a@example.com b@example.com"),
            ("b@example.com A <a@example.com>", "a@example.com b@example.com"),
            ("Doe, J <a@example.com>", "a@example.com"),
            ("\"x@example.org\" <a@example.com>", "a@example.com"),
            ("a@example.com <a@example.com>", "a@example.com"),
            ("x@example.org <a@example.com>", "a@example.com ?"),
            ("a@example.com, \"x@example.org\"", "a@example.com ?"),
            ("=?utf-8?b?eEBleGFtcGxlLm9yZw==?=", "x@example.org"),
            ("a@example.com =?utf-8?b?eEBleGFtcGxlLm9yZw==?=", "a@example.com x@example.org"),
            ("A <a@example.com> =?utf-8?b?eEBleGFtcGxlLm9yZw==?=", "a@example.com x@example.org"),
            ("=?utf-8?q?Zo=C3=AB?= <a@example.com>", "a@example.com"),
            ("a@example.com and x at example.org", "? a@example.com"),
            ("bob", "?"),
            ("undisclosed-recipients:;", ""),
            ("", ""),
        ];
        for (value, expected) in cases {
            let found: Vec<_> = recipients(value).into_iter().map(|it| it.unwrap_or("?".into())).collect();
            assert_eq!(found.join(" "), expected, "{value}");
        }
    }

    #[test]
    fn addresses_are_found_in_every_form_and_display_names_are_not() {
        let cases = [
            ("A@Example.com", "a@example.com"),
            ("\"Doe, J <x@example.org>\" <a@example.com>,\r\n\tb@example.com", "a@example.com b@example.com"),
            ("x@example.org <a@example.com>", "a@example.com"),
            (
                "team: a@example.com, B <b@example.com>;, c@example.com",
                "a@example.com b@example.com c@example.com",
            ),
            ("undisclosed-recipients:;", ""),
            ("=?utf-8?q?x@example.org?= <a@example.com>", "a@example.com"),
            ("a@example.com (really (x@example.org))", "a@example.com"),
            ("\"a+k\"@example.com; b @ example.com.", "a+k@example.com b@example.com"),
            ("<@relay.example.org:a@example.com>", "a@example.com"),
            ("\"Never closed <a@example.com>", "a@example.com"),
            ("<a@example.com> <b@example.com>", "a@example.com b@example.com"),
            ("\"x@example.org\"", ""),
            ("<>", ""),
        ];
        for (value, expected) in cases {
            assert_eq!(addresses(value).join(" "), expected, "{value}");
        }
    }
}
