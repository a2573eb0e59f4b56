//! Numbers, durations and lists as a sentence has them.

use std::fmt::Display;

use jiff::SignedDuration;

/// "1 mail", "2 mails", "2 replies".
pub fn count(number: usize, noun: &str) -> String {
    match noun.strip_suffix('y') {
        _ if number == 1 => format!("1 {noun}"),
        Some(stem) if !stem.ends_with(['a', 'e', 'o']) => format!("{number} {stem}ies"),
        _ => format!("{number} {noun}s"),
    }
}

pub fn capitalised(text: &str) -> String {
    let mut chars = text.chars();
    chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect()
}

/// "0.25 s", "20 s", "5 min", "6 min 10 s", "2 h 5 min", "8 days".
pub fn duration(duration: SignedDuration) -> String {
    let exact = duration.as_secs_f64().abs();
    let seconds = exact.round() as u64;
    let pair = |large: u64, unit: &str, small: u64, small_unit: &str| match small {
        0 => format!("{large} {unit}"),
        _ => format!("{large} {unit} {small} {small_unit}"),
    };
    match seconds {
        0..10 => format!("{} s", (exact * 100.0).round() / 100.0),
        10..60 => format!("{seconds} s"),
        60..3600 => pair(seconds / 60, "min", seconds % 60, "s"),
        3600..172_800 => pair(seconds / 3600, "h", seconds % 3600 / 60, "min"),
        _ => pair(seconds / 86_400, "days", seconds % 86_400 / 3600, "h"),
    }
}

/// "a", "a and b", "a, b and c".
pub fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn phrases_read_as_english() {
        assert_eq!(
            [count(1, "reply"), count(2, "reply"), count(0, "day")],
            ["1 reply", "2 replies", "0 days"]
        );
        let shown =
            [250, 20_000, 300_000, 370_000, 7_500_000].map(|ms| duration(SignedDuration::from_millis(ms)));
        assert_eq!(shown, ["0.25 s", "20 s", "5 min", "6 min 10 s", "2 h 5 min"]);
        assert_eq!([list(["a"]), list(["a", "b", "c"])], ["a", "a, b and c"]);
    }
}
