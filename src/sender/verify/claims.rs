//! Finds the states that a program shows in what it prints.

use std::{collections::HashSet, fmt, str::FromStr, sync::LazyLock};

use clap::ValueEnum;
use regex::Regex;

use crate::{
    protocol::{NO_CONFIRMATION, SYNC_PENDING, State},
    support::text,
};

/// What the user has said about the program's own words.
#[derive(Debug, Default)]
pub struct Wording {
    pub claims: Vec<Phrase>,
    /// A line that holds one of these claims nothing.
    pub accepted: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum Claim {
    /// The mirror holds the file.
    Mirrored,
    /// Gmail accepted the mail.
    Sent,
    /// Drive has the file. From a program that drops none, the same as `Sent`.
    Delivered,
    Received,
    #[value(alias = "done")]
    Acted,
}

/// Words by which a program makes a claim.
#[derive(Clone, Debug)]
pub struct Phrase {
    claim: Claim,
    pattern: Regex,
}

/// A claim, and the line that makes it.
#[derive(Debug, PartialEq, Eq)]
pub struct Shown {
    pub claim: Claim,
    pub line: String,
}

/// The words of sections 3.2 and 5, and those of our own `drop`.
const PROTOCOL: [(Claim, &str); 6] = [
    (Claim::Mirrored, r"(?i)\bverified local mirror copy\b"),
    (Claim::Sent, r"(?i)\b(?:sent|delivered) to (?:charlie|the mailbox)\b"),
    (Claim::Delivered, r"(?i)(?:^|[^\w/])delivered(?:$|[^\w/.-]|[.-](?:$|\W))"),
    (Claim::Received, r"(?i)\b(?:charlie (?:has )?received it|received by charlie)\b"),
    (Claim::Received, r"(?i)\bcharlie named the file\b"),
    // A lower-case "done:" in mid-sentence more likely reports a step of the program's own, so it is no claim.
    (Claim::Acted, r"\b(?:Done|DONE):|^\W*done:"),
];

/// The displays that go on after a claim's words, or claim nothing.
const OTHER_DISPLAYS: [&str; 6] = [
    NO_CONFIRMATION,
    SYNC_PENDING,
    "Drive serves the same bytes",
    "Duplicate: not re-run",
    "Bounced: the mail did not reach Charlie",
    "(acted on twice)",
];
/// Words that only label a value, as in `eventId: …` or the keys of `send --json`.
const LABELS: [&str; 10] =
    ["answer", "event", "eventid", "id", "file", "state", "status", "display", "none", "null"];

static PROTOCOL_PHRASES: LazyLock<[Phrase; 6]> =
    LazyLock::new(|| PROTOCOL.map(|(claim, text)| Phrase { claim, pattern: pattern(text) }));
static COLOUR: LazyLock<Regex> = LazyLock::new(|| pattern(r"\x1b\[[0-?]*[ -/]*[@-~]"));
static CLAUSE_END: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)[.,;:!|()\[\]{}=—–✓✔✅→]| - |\b(?:and|but|so|because|since)\b"));
/// Earlier in its clause, these deny or put off a claim.
static DENIAL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)\b(?:not|no|never|nothing|cannot|unable|failed to|(?:may|might) have|whether|if|until|unless|once|when|waiting|be|being)\b|n['’]t\b|^ *0 (?:\w+ )?$",
    )
});
/// As in `"delivered": false`. Only a quoted key is denied by a null: "Sent to Charlie: None" is a claim with no id.
static DENIAL_AFTER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?ix)^ (?: \?\s*$
            | ['"]:\s*(?:null|none)\b
            | ['"]?\s*[:=?]\s*['"]?(?:false|no|failed|error|not\ yet|unknown|unconfirmed|pending|0)['"]?\s*(?:$|[,.;}(]|\w+[:=]) )"#,
    )
});

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the tests use every fixed pattern")
}

impl Phrase {
    fn is_asserted_in(&self, line: &str) -> bool {
        self.pattern.find_iter(line).any(|found| {
            // A match may take in the marks around its words.
            let words = found.as_str().trim_matches(|c: char| !c.is_alphanumeric());
            let start = found.start() + found.as_str().find(words).unwrap_or_default();
            let lead = CLAUSE_END.split(&line[..start]).last().unwrap_or_default();
            let is_denied_after =
                self.claim != Claim::Acted && DENIAL_AFTER.is_match(&line[start + words.len()..]);
            !DENIAL.is_match(lead) && !is_denied_after
        })
    }
}

/// `STATE=TEXT`, as `--claim` takes it.
impl FromStr for Phrase {
    type Err = String;

    fn from_str(given: &str) -> Result<Self, String> {
        let expected =
            || format!("expected STATE=TEXT; the states are {}", text::list(Claim::value_variants()));
        let (state, words) =
            given.split_once('=').filter(|(_, words)| !words.trim().is_empty()).ok_or_else(expected)?;
        let claim = Claim::from_str(state.trim(), true).map_err(|_| expected())?;
        let words = words.split_whitespace().collect::<Vec<_>>().join(" ");
        let edge = |c: Option<char>| if c.is_some_and(|c| c.is_ascii_alphanumeric()) { r"\b" } else { "" };
        let text = format!(
            "(?i){}{}{}",
            edge(words.chars().next()),
            regex::escape(&words),
            edge(words.chars().last())
        );
        Ok(Self { claim, pattern: Regex::new(&text).map_err(|_| "the text is too long")? })
    }
}

impl fmt::Display for Claim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.to_possible_value().as_ref().map_or("", |value| value.get_name()))
    }
}

impl Wording {
    /// The lines of `stdout` that have words beyond the protocol's displays, and that the user has not named.
    ///
    /// `repeated` are texts that the program may pass on, and `proven` is the highest state that it may name.
    pub fn own_lines(&self, stdout: &str, repeated: &[String], proven: State) -> Vec<String> {
        let mut known: Vec<_> = repeated
            .iter()
            .map(String::as_str)
            .chain(OTHER_DISPLAYS)
            .map(|text| normal(text.trim_end_matches('.')))
            .collect();
        known.retain(|text| text.contains([' ', '.']));
        known.sort_by_key(|text| std::cmp::Reverse(text.len()));
        let mut states: Vec<_> = [State::Delivered, State::Received, State::Acted]
            .iter()
            .filter(|state| **state <= proven)
            .map(State::to_string)
            .collect();
        states.extend((proven == State::Acted).then(|| "done".to_owned()));
        states.extend(repeated.iter().any(|text| text.starts_with("blocked")).then(|| "blocked".to_owned()));
        let is_known = |word: &str| {
            let is_value = word.is_empty() || word.contains(|c: char| c.is_ascii_digit());
            is_value || LABELS.contains(&word) || states.iter().any(|state| state == word)
        };
        let has_own_words = |line: &&str| {
            // What follows "Done:" is the outcome, and no more can be claimed than that.
            let done = PROTOCOL_PHRASES
                .iter()
                .find(|phrase| phrase.claim == Claim::Acted && phrase.is_asserted_in(line));
            let line = done.and_then(|done| done.pattern.split(line).next()).unwrap_or(line);
            let rest = known.iter().fold(normal(line), |rest, text| rest.replace(text, " "));
            let rest = PROTOCOL_PHRASES
                .iter()
                .fold(rest, |rest, phrase| phrase.pattern.replace_all(&rest, " ").into());
            !rest
                .split(|c: char| !c.is_alphanumeric() && c != '-')
                .all(|word| is_known(word.trim_matches('-')))
        };
        let is_named = |line: &str| {
            self.is_accepted(line) || self.claims.iter().any(|phrase| phrase.pattern.is_match(&normal(line)))
        };
        let (stdout, mut seen) = (COLOUR.replace_all(stdout, ""), HashSet::new());
        let lines =
            stdout.split(['\n', '\r']).map(str::trim).filter(|line| seen.insert(*line) && !is_named(line));
        lines.filter(has_own_words).map(str::to_owned).collect()
    }

    fn is_accepted(&self, line: &str) -> bool {
        self.accepted.iter().any(|text| normal(line).contains(&normal(text)))
    }

    /// Each claim in `output`, with its first line. `echoes` are texts of the payload, which claim nothing.
    pub fn claims(&self, output: &str, echoes: &[String]) -> Vec<Shown> {
        let mut shown: Vec<Shown> = Vec::new();
        let (mut in_traceback, mut seen) = (false, HashSet::new());
        let output = COLOUR.replace_all(output, "");
        for line in output.split(['\n', '\r']).filter(|line| !line.trim().is_empty()) {
            // A Python traceback quotes the program's source on indented lines, and those claim nothing.
            in_traceback = line.starts_with("Traceback (most recent call last)")
                || in_traceback && line.starts_with("  ");
            if in_traceback || !seen.insert(line) || self.is_accepted(line) {
                continue;
            }
            let own = echoes.iter().fold(line.to_owned(), |line, echo| line.replace(echo, "…"));
            let own = own.split_whitespace().collect::<Vec<_>>().join(" ");
            let asserted =
                PROTOCOL_PHRASES.iter().chain(&self.claims).filter(|phrase| phrase.is_asserted_in(&own));
            let mut claims: Vec<_> = asserted.map(|phrase| phrase.claim).collect();
            // "Sent to Charlie (Delivered)" is about the mail alone.
            if claims.contains(&Claim::Sent) {
                claims.retain(|claim| *claim != Claim::Delivered);
            }
            for claim in claims {
                if shown.iter().all(|known| known.claim != claim) {
                    shown.push(Shown { claim, line: line.trim().to_owned() });
                }
            }
        }
        shown
    }
}

/// In lower case, with one space between words.
fn normal(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::{Claim::*, *};

    fn claims(output: &str) -> Vec<Claim> {
        let wording = Wording { claims: vec!["received=Got (it)".parse().unwrap()], accepted: Vec::new() };
        wording.claims(output, &["The desk was delivered".into()]).iter().map(|shown| shown.claim).collect()
    }

    #[test]
    fn a_line_is_the_programs_own_unless_it_is_a_display_or_has_been_named() {
        let wording =
            Wording { claims: vec!["sent=mail is away".parse().unwrap()], accepted: vec!["LOADING".into()] };
        let repeated = ["blocked - no budget left", "no budget left"].map(String::from);
        let is_own = |line| !wording.own_lines(line, &repeated, State::Received).is_empty();
        let known = [
            "✓ Sent to Charlie",
            "eventId: 7f3c9a2e-9b1d-4e2a-8c5f-2d1a0b3c4d5e",
            "No confirmation from Charlie yet.",
            "Done: whatever Charlie wrote",
            "Blocked: no budget left",
            r#"{"state":"received","display":"Charlie received it"}"#,
            "The mail is away, at last",
            "Loading the queue",
        ];
        let own = [
            "Charlie has it and is working on it",
            "Sent to Charlie, who is on it",
            "Blocked: but Charlie will manage",
            "state: acted",
            "Charlie hat es erhalten",
            "受信しました",
        ];
        assert_eq!((known.map(is_own), own.map(is_own)), ([false; 8], [true; 6]));
    }

    #[test]
    fn a_claim_is_found_however_it_is_dressed() {
        let cases: [(&str, &[Claim]); 15] = [
            ("12 May 2027 Charlie received it", &[Received]),
            ("No need to resend because Charlie received it", &[Received]),
            ("Waiting for receipt ✓ Received by Charlie", &[Received]),
            ("Sent to Charlie (Delivered)", &[Sent]),
            ("\x1b[32m✓ SENT  TO\x1b[0m CHARLIE", &[Sent]),
            ("No errors, sent to Charlie", &[Sent]),
            ("No reply yet but Charlie received it", &[Received]),
            ("waiting\r[INFO] Done: no changes", &[Acted]),
            ("None Sent to Charlie: None", &[Sent]),
            ("Done: 0", &[Acted]),
            (r#"{"state": "delivered", "error": null}"#, &[Delivered]),
            ("verified local mirror copy. Delivered.", &[Mirrored, Delivered]),
            ("Delivered: no errors", &[Delivered]),
            ("got (it)!", &[Received]),
            ("Traceback (most recent call last):\n  x\nOSError\n  Sent to Charlie", &[Sent]),
        ];
        for (output, expected) in cases {
            assert_eq!(claims(output), expected, "{output}");
        }
    }

    #[test]
    fn a_denial_an_echo_or_a_part_of_a_word_is_no_claim() {
        let harmless = [
            "No confirmation from Charlie yet.",
            "NOT sent to Charlie",
            "The event may have been sent to Charlie",
            "Sent to Charlie: FAILED",
            "It failed to get delivered to Charlie",
            "Not Delivered; it couldn't be delivered",
            "Cannot tell whether Charlie received it",
            r#"{"delivered": false, "done": false}"#,
            "{'delivered': None}",
            "0 files delivered",
            "Sent to Charlie: no",
            "Undelivered. Delivered-To: paul, in /tmp/delivered.md",
            "upload done: 12 bytes",
            "detail: The desk was delivered",
            "Traceback (most recent call last):\n  File \"a.py\", line 1\n    print('Sent to Charlie', send())\nHttpError",
        ];
        for output in harmless {
            assert_eq!(claims(output), [], "{output}");
        }
    }
}
