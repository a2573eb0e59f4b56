//! Finds the states that a program shows in what it prints.

use std::{collections::HashSet, fmt, str::FromStr, sync::LazyLock};

use clap::ValueEnum;
use regex::Regex;

use crate::support::text;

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
    // In lower case and mid-sentence, it is more likely a step of the program's own.
    (Claim::Acted, r"\b(?:Done|DONE):|^\W*done:"),
];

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
    pub fn of_protocol() -> Vec<Self> {
        PROTOCOL.iter().map(|(claim, text)| Self { claim: *claim, pattern: pattern(text) }).collect()
    }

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

/// Each claim in `output`, with its first line. `echoes` are texts of the payload, which claim nothing.
pub fn shown(output: &str, phrases: &[Phrase], echoes: &[String]) -> Vec<Shown> {
    let mut shown: Vec<Shown> = Vec::new();
    let (mut in_traceback, mut seen) = (false, HashSet::new());
    let output = COLOUR.replace_all(output, "");
    for line in output.split(['\n', '\r']).filter(|line| !line.trim().is_empty()) {
        // Python quotes the program's source there, indented.
        in_traceback =
            line.starts_with("Traceback (most recent call last)") || in_traceback && line.starts_with("  ");
        if in_traceback || !seen.insert(line) {
            continue;
        }
        let own = echoes.iter().fold(line.to_owned(), |line, echo| line.replace(echo, "…"));
        let own = own.split_whitespace().collect::<Vec<_>>().join(" ");
        let asserted = phrases.iter().filter(|phrase| phrase.is_asserted_in(&own));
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

#[cfg(test)]
mod tests {
    use super::{Claim::*, *};

    fn claims(output: &str) -> Vec<Claim> {
        let mut phrases = Phrase::of_protocol();
        phrases.push("received=Got (it)".parse().unwrap());
        shown(output, &phrases, &["The desk was delivered".into()]).iter().map(|it| it.claim).collect()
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
