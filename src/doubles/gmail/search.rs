//! The `q` of `messages.list`.

use jiff::{SignedDuration, Timestamp, civil::Date};

use super::mailbox::{Label, Message};
use crate::{doubles::mail::words, support::clock::Shift};

/// Every group must match, and a group matches if any of its terms does.
pub struct Search(Vec<Vec<Term>>);

enum Term {
    Not(Box<Term>),
    After(Timestamp),
    Before(Timestamp),
    In(Label),
    Anywhere,
    Scheduled,
    Header(&'static [&'static str], String),
    Phrase(String),
}

impl Search {
    pub fn parse(query: &str, now: Timestamp) -> Self {
        let mut groups: Vec<Vec<Term>> = Vec::new();
        let (mut in_quotes, mut in_braces, mut joins) = (false, false, false);
        let tokens = query.split(|letter: char| {
            in_quotes ^= letter == '"';
            letter.is_whitespace() && !in_quotes
        });
        for token in tokens.filter(|token| !matches!(*token, "" | "AND")) {
            if token == "OR" {
                joins = true;
                continue;
            }
            let term = Term::parse(token.trim_matches(['(', ')', '{', '}']), now);
            match groups.last_mut() {
                Some(group) if joins || in_braces => group.push(term),
                _ => groups.push(vec![term]),
            }
            in_braces = (in_braces || token.starts_with('{')) && !token.ends_with('}');
            joins = false;
        }
        // Words are the dearest to match, so dates and labels thin out a large mailbox first.
        groups
            .sort_by_key(|group| group.iter().any(|term| matches!(term, Term::Header(..) | Term::Phrase(_))));
        Self(groups)
    }

    pub fn matches(&self, message: &Message) -> bool {
        self.0.iter().all(|group| group.iter().any(|term| term.matches(message)))
    }

    pub fn asks_for_spam_or_trash(&self) -> bool {
        self.0
            .iter()
            .flatten()
            .any(|term| matches!(term, Term::Anywhere | Term::In(Label::Spam | Label::Trash)))
    }
}

impl Term {
    /// As in Gmail, whatever is no operator is words to look for.
    fn parse(token: &str, now: Timestamp) -> Self {
        if let Some(rest) = token.strip_prefix('-') {
            return Self::Not(Box::new(Self::parse(rest.trim_start_matches('-'), now)));
        }
        Self::operator(token, now).unwrap_or_else(|| Self::Phrase(words(token)))
    }

    fn operator(token: &str, now: Timestamp) -> Option<Self> {
        let (name, value) = token.split_once(':')?;
        let time = || match value.parse() {
            Ok(seconds) => Timestamp::from_second(seconds).ok(),
            // A date means midnight where Google is.
            Err(_) => {
                let date = Date::strptime("%Y/%m/%d", value.replace('-', "/")).ok()?;
                Some(date.in_tz("America/Los_Angeles").ok()?.timestamp())
            }
        };
        let header = |names| Self::Header(names, words(value));
        Some(match name {
            "after" => Self::After(time()?),
            "before" => Self::Before(time()?),
            "newer_than" => {
                let units = [('h', 1), ('d', 24), ('m', 30 * 24), ('y', 365 * 24)];
                let (count, hours) =
                    units.iter().find_map(|(unit, hours)| Some((value.strip_suffix(*unit)?, hours)))?;
                Self::After(
                    now.minus(SignedDuration::from_hours(i64::from(count.parse::<u16>().ok()?) * hours)),
                )
            }
            "in" if value == "anywhere" => Self::Anywhere,
            "in" if value == "scheduled" => Self::Scheduled,
            "in" | "is" | "label" => Self::In(Label::named(value.trim_end_matches('s'))?),
            "from" => header(&["From"]),
            "to" => header(&["To", "Cc", "Bcc"]),
            "cc" => header(&["Cc"]),
            "bcc" => header(&["Bcc"]),
            "deliveredto" => header(&["Delivered-To"]),
            "subject" => header(&["Subject"]),
            "rfc822msgid" => header(&["Message-ID"]),
            _ => return None,
        })
    }

    fn matches(&self, message: &Message) -> bool {
        match self {
            Self::Not(term) => !term.matches(message),
            Self::After(time) => message.date >= *time,
            Self::Before(time) => message.date < *time,
            Self::In(label) => message.labels.contains(label),
            Self::Anywhere => true,
            Self::Scheduled => message.labels.is_empty(),
            Self::Header(names, phrase) => {
                let mut values = names.iter().filter_map(|name| message.mail.header(name));
                values.any(|value| words(value).contains(phrase))
            }
            Self::Phrase(phrase) => message.mail.searchable().contains(phrase),
        }
    }
}
