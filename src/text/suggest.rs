//! Finds the known name that a mistyped one was meant to be.

/// `"; did you mean `x`?"` for the nearest of `known`, or nothing if none is near.
pub fn did_you_mean<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let plain = |name: &str| name.to_lowercase().replace(['_', '-', ' '], "");
    let typed: String = plain(typed).chars().take(100).collect();
    known
        .into_iter()
        .map(|name| (strsim::jaro_winkler(&typed, &plain(name)), name))
        .filter(|(likeness, _)| *likeness > 0.75)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, name)| format!("; did you mean `{name}`?"))
        .unwrap_or_default()
}

/// Adds a suggestion to serde's "unknown field `x`, expected one of `a`, `b`".
pub fn with_suggestion(message: &str) -> String {
    // The `toml` crate has its own wording for the keys of an enum's variant.
    let keys = message.strip_prefix("unexpected keys in table: ");
    if let Some((typed, known)) = keys.and_then(|keys| keys.split_once(", available keys: ")) {
        return format!("{message}{}", did_you_mean(typed, known.split(", ")));
    }
    let mut quoted = message.split('`').skip(1).step_by(2);
    match quoted.next() {
        Some(typed) if message.starts_with("unknown ") => format!("{message}{}", did_you_mean(typed, quoted)),
        _ => message.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_near_name_is_suggested() {
        let message = with_suggestion("unknown field `event_id`, expected `event_type` or `eventId`");
        assert!(message.ends_with("did you mean `eventId`?"), "{message}");
        assert_eq!(did_you_mean("zzz", ["needs"]), "");
    }
}
