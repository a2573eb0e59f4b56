//! What may be shown of an answer in which Google turns a call down.

use std::fmt;

/// Google's longest known reason has about half as many letters.
const LONGEST_REASON: usize = 64;
/// The first is often as vague as `forbidden`, and the second then says more.
const MOST_REASONS: usize = 2;

/// It holds none of Google's free text, so it may go into a report.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    /// Google's name for the method, such as `drive.files.list`.
    call: String,
    /// yup-oauth2 does not pass on the status of an answer about a token.
    pub(super) status: Option<u16>,
    reasons: Vec<String>,
}

impl Refusal {
    /// Google's reasons are fixed words, so whatever is not one plain word is left out.
    pub fn new<'a>(call: &str, status: Option<u16>, reasons: impl IntoIterator<Item = &'a str>) -> Self {
        let is_word = |reason: &&str| {
            (1..=LONGEST_REASON).contains(&reason.len())
                && reason.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_')
        };
        let mut reasons: Vec<_> = reasons.into_iter().filter(is_word).map(str::to_owned).collect();
        reasons.dedup();
        reasons.truncate(MOST_REASONS);
        Self { call: call.to_owned(), status, reasons }
    }

    /// The fix, if the reason has a known one.
    pub(super) fn advice(&self) -> Option<&'static str> {
        self.reasons.iter().find_map(|reason| match reason.as_str() {
            "domainPolicy" | "admin_policy_enforced" => {
                Some("ask your Workspace admin to allow this API and to trust this app")
            }
            "invalid_client" | "deleted_client" | "disabled_client" => {
                Some("download a working OAuth client, and run `charlie-harness login CLIENT.json`")
            }
            _ => None,
        })
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let status = self.status.map(|status| format!("status {status}"));
        let answer: Vec<_> = status.into_iter().chain(self.reasons.iter().cloned()).collect();
        write!(
            f,
            "{} got {}",
            self.call,
            if answer.is_empty() { "an error".into() } else { answer.join(", ") }
        )
    }
}
