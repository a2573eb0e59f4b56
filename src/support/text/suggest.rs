//! Finds the known name that a mistyped one was meant to be.

/// `"; did you mean `x`?"` for the nearest of `known`, or nothing if none is near.
pub fn did_you_mean<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let plain = |name: &str| name.to_lowercase().replace(['_', '-', ' '], "");
    let typed: String = plain(typed).chars().take(100).collect();
    known
        .into_iter()
        .map(|name| (likeness(&typed, &plain(name)), name))
        .filter(|(likeness, _)| *likeness > 0.75)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, name)| format!("; did you mean `{name}`?"))
        .unwrap_or_default()
}

/// From 0 to 1. Jaro-Winkler misses a swap or a wrong letter in a short name, so one edit always counts as near.
fn likeness(typed: &str, name: &str) -> f64 {
    let is_one_slip = name.chars().count() > 2 && strsim::osa_distance(typed, name) == 1;
    strsim::jaro_winkler(typed, name).max(if is_one_slip { 0.95 } else { 0.0 })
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

    #[test]
    fn one_slip_in_a_short_name_is_forgiven() {
        for typed in ["akc", "cak", "ak", "eck", "acck"] {
            assert_eq!(did_you_mean(typed, ["accepted", "ack", "id"]), "; did you mean `ack`?", "{typed}");
        }
        assert_eq!(did_you_mean("xd", ["id"]), "");
    }
}
