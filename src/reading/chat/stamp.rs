//! Reads the date and time at the start of a WhatsApp line, as each locale writes them.

use std::sync::LazyLock;

use jiff::civil::Time;
use regex::{Captures, Regex};

use super::unicode::Head;

// These words are in lower case, without their dots and spaces.
const BEFORE_NOON: &str =
    "am vorm fm ap dop de öö πμ sa pg ص صباحًا صباحاً قظ قبلازظهر पूर्वाह्न 上午 凌晨 清晨 早上 午前 오전";
const AFTER_NOON: &str =
    "pm nachm em ip odp du ös μμ ch ptg م مساءً بظ بعدازظهر अपराह्न 下午 中午 傍晚 晚上 午後 오후";
/// Words that say nothing of the hour. Any other may name a half of the day, so it is not skipped.
const FILLERS: &str = "à às at um om kl klo alle alas uhr h ч г р น pukul lúc ساعت";

static DATE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"^ *(\[)? *([0-9]{1,4})([./年년-]) ?([0-9]{1,2})[./月월-] ?([0-9]{1,4})[.日일]?";
    Regex::new(pattern).expect("the pattern is valid")
});
static TIME: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        r"^([^0-9\]]+)([0-9]{1,2})([:.]| ?h ?)([0-9]{2})(?:[:.]([0-9]{2}))?([^0-9\]:-]*)(\]| -(?: |$))";
    Regex::new(pattern).expect("the pattern is valid")
});
/// What is left of a start whose time is damaged: the dash, or a clock and then a name.
static REMAINS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^.{0,24} -(?: |$)|^[^0-9]{1,12}[0-9]{1,2}[:.][0-9]+[^:]*[^0-9:][^:]*: ")
        .expect("the pattern is valid")
});
/// A stamp behind a quote mark, a terminal code or the like.
static AFTER_A_PREFIX: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[0-9][./-][0-9]{1,2}[./-][0-9]+.{1,12}[0-9][:.][0-9]{2}.*:").expect("the pattern is valid")
});
static NAMED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[0-9][:.][0-9]|: ").expect("the pattern is valid"));

/// The way a phone writes its stamps, which is the same throughout one export.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Format {
    date: DateFormat,
    time: TimeFormat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct DateFormat {
    bracketed: bool,
    separator: Option<char>,
    /// Which of the three numbers has four digits.
    long_year: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct TimeFormat {
    after_comma: bool,
    with_colon: bool,
    with_seconds: bool,
    twelve_hours: bool,
}

impl Format {
    pub fn has_seconds(self) -> bool {
        self.time.with_seconds
    }
}

/// A stamp, with the three numbers of its date in the order written.
#[derive(Clone, Copy)]
pub struct Stamp {
    pub date: [i16; 3],
    pub time: Time,
}

/// What a line is in a file of a known format.
pub enum Line<'a> {
    /// A stamp, and the rest of the line.
    Start(Stamp, &'a str),
    /// It opens as the file's messages do, but its stamp is not one of theirs.
    Damaged,
    /// It has a date in another form or place, so it was probably pasted into the message before it.
    Dated,
    Continuation,
}

/// The format of the stamp that `line` starts with, if it has one.
pub fn format_of(line: &str) -> Option<Format> {
    let head = Head::of(line);
    let (date, _, rest) = date(&head.plain)?;
    let (time, ..) = time(rest, date.bracketed)?;
    Some(Format { date, time })
}

/// Tells whether `line` starts a message in a file of this `format`.
pub fn classify(line: &str, format: Format) -> Line<'_> {
    let head = Head::of(line);
    let Some((date_format, date, rest)) = date(&head.plain) else {
        return if AFTER_A_PREFIX.is_match(&head.plain) { Line::Dated } else { Line::Continuation };
    };
    let same_date = date_format == format.date;
    match time(rest, date_format.bracketed) {
        Some(_) if !same_date => Line::Dated,
        Some((time_format, time, rest)) if time_format == format.time && !head.plain.starts_with(' ') => {
            let stamp = head.plain.strip_suffix(rest).unwrap_or_default();
            Line::Start(Stamp { date, time }, head.after(stamp))
        }
        Some(_) => Line::Damaged,
        None if date_format.bracketed != format.date.bracketed => Line::Dated,
        None if date_format.bracketed && same_date && !rest.starts_with(']') => Line::Damaged,
        None if same_date && NAMED.is_match(rest) && (date_format.bracketed || REMAINS.is_match(rest)) => {
            Line::Damaged
        }
        None => Line::Dated,
    }
}

/// Turns an hour of a 12-hour clock into one of the day. Japanese counts from 0 rather than 12.
pub fn hour_of_day(hour: i8, after_noon: bool) -> Option<i8> {
    (0..=12).contains(&hour).then_some(hour % 12 + if after_noon { 12 } else { 0 })
}

fn date(text: &str) -> Option<(DateFormat, [i16; 3], &str)> {
    let found = DATE.captures(text)?;
    let numbers = [2, 4, 5].map(|index| group(&found, index));
    let format = DateFormat {
        bracketed: found.get(1).is_some(),
        separator: group(&found, 3).chars().next(),
        long_year: numbers.iter().position(|number| number.len() == 4),
    };
    let [first, second, third] = numbers.map(|number| number.parse().ok());
    Some((format, [first?, second?, third?], text.strip_prefix(group(&found, 0))?))
}

fn time(text: &str, bracketed: bool) -> Option<(TimeFormat, Time, &str)> {
    let found = TIME.captures(text).filter(|found| (group(found, 7) == "]") == bracketed)?;
    let mut after_noon = None;
    for word in [1, 6].into_iter().flat_map(|index| group(&found, index).split(',')) {
        let word = word.to_lowercase().replace(['.', ' '], "");
        let is_in = |words: &str| words.split(' ').any(|known| known == word);
        if is_in(BEFORE_NOON) || is_in(AFTER_NOON) {
            after_noon = Some(is_in(AFTER_NOON));
        } else if !word.is_empty() && !is_in(FILLERS) {
            return None;
        }
    }
    let number = |index| group(&found, index).parse::<i8>().ok();
    let hour = after_noon.map_or(number(2), |after_noon| hour_of_day(number(2)?, after_noon))?;
    let time = Time::new(hour, number(4)?, number(5).unwrap_or(0), 0).ok()?;
    let format = TimeFormat {
        after_comma: group(&found, 1).contains(','),
        with_colon: group(&found, 3) == ":",
        with_seconds: found.get(5).is_some(),
        twelve_hours: after_noon.is_some(),
    };
    Some((format, time, text.strip_prefix(group(&found, 0))?))
}

fn group<'a>(found: &Captures<'a>, index: usize) -> &'a str {
    found.get(index).map_or("", |part| part.as_str())
}
