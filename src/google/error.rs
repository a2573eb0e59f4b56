//! What can go wrong with a call, in our own words: Google's may quote a mail or a token.

use std::fmt;

use jiff::{SignedDuration, Timestamp, fmt::rfc2822};
use serde::Deserialize;

use super::Refusal;
use crate::support::{clock::TimeScale, private, text};

const LOG_IN: &str = "run `charlie-harness login` (a login to an app in Testing expires after seven days)";
const LOOK_IT_UP: &str = "that API's guide to errors explains it";

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("Google no longer accepts the login: {0}; {advice}", advice = .0.advice().unwrap_or(LOG_IN))]
    LoginDead(Refusal),
    #[error("the login lacks a scope: {0}; run `charlie-harness login` and tick every box")]
    MissingScope(Refusal),
    #[error("the {0} API is switched off in your Google Cloud project; enable it at {page}", page = .0.console_page())]
    ApiDisabled(Api),
    #[error("Google's rate limit was reached: {refusal}; try again {}", after(*.wait))]
    RateLimited { wait: Option<SignedDuration>, refusal: Refusal },
    #[error("Google has no such item")]
    NotFound,
    #[error("{0}; try again later")]
    Unavailable(Cause),
    #[error("Google refused a request: {0}; {advice}", advice = .0.advice().unwrap_or(LOOK_IT_UP))]
    Refused(Refusal),
    #[error("the file is too large to read back from Drive; check it in Drive's web page")]
    TooLarge,
    /// The admin has switched forwarding off, or the type of a file has no revisions.
    #[error("Google does not offer this for the account or the file")]
    NotOffered,
}

/// Why Google gave no usable answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Cause {
    #[error("Google has trouble: {0}")]
    Failed(Refusal),
    #[error("Google is down, and asks for a wait")]
    Down(Option<SignedDuration>),
    #[error("Google did not answer in time")]
    Timeout,
    #[error("Google could not be reached over the network")]
    Unreachable,
    #[error("{}", private::OUT_OF_FILES)]
    OutOfFiles,
    #[error(
        "no trusted TLS connection to Google could be made \
         (is a proxy or a sign-in page in the way, or is this computer's date wrong?)"
    )]
    Untrusted,
    #[error("the connection to Google dropped")]
    ConnectionLost,
    #[error("Google's answer was cut short or malformed")]
    Malformed,
    #[error("Google's answer to {call} was cut short or malformed")]
    Undecodable { call: String },
    #[error("Google's list did not come to an end")]
    EndlessList,
    #[error("Drive did not finish its search")]
    IncompleteSearch,
    #[error("Google's token endpoint gave no token")]
    NoToken,
    #[error("Google says that the account is not ready for this (does it have Gmail and Drive?): {0}")]
    Precondition(Refusal),
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SendError {
    /// It is certain that Google did not act on the request.
    #[error("{0}")]
    NotSent(Error),
    /// Google may have acted on it, so repeating it may send the mail twice.
    #[error("{0}")]
    Unknown(Error),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    Gmail,
    Drive,
    Calendar,
}

pub(super) const MALFORMED: Error = Error::Unavailable(Cause::Malformed);

impl Error {
    /// Whether the same call may work later with nothing changed.
    pub fn is_transient(&self) -> bool {
        matches!(self, Self::RateLimited { .. } | Self::Unavailable(_))
    }

    /// Whether Google or the network is down, as opposed to turning this client away.
    pub fn is_outage(&self) -> bool {
        use Cause::{EndlessList, IncompleteSearch, Precondition};
        matches!(self, Self::Unavailable(cause) if !matches!(cause, EndlessList | IncompleteSearch | Precondition(_)))
    }

    /// Whether Google wants no more requests for now.
    pub fn asks_for_rest(&self) -> bool {
        matches!(self, Self::RateLimited { .. } | Self::Unavailable(Cause::Down(_)))
    }

    /// The wait that Google named, in its own time.
    pub fn named_wait(&self) -> Option<SignedDuration> {
        match *self {
            Self::RateLimited { wait, .. } | Self::Unavailable(Cause::Down(wait)) => wait,
            _ => None,
        }
    }

    /// Whether Google turned the request down with this status, for a reason that has no error of its own.
    pub fn is_refusal(&self, status: u16) -> bool {
        matches!(self, Self::Refused(refusal) if refusal.status == Some(status))
    }

    pub(super) fn is_forbidden(&self) -> bool {
        self.is_refusal(403) || matches!(self, Self::MissingScope(_))
    }

    /// The cause without the advice to try again, for when the harness decides that itself.
    pub fn brief(&self) -> String {
        match self {
            Self::Unavailable(cause) => cause.to_string(),
            Self::RateLimited { refusal, .. } => format!("Google's rate limit was reached: {refusal}"),
            _ => self.to_string(),
        }
    }

    /// The wait that Google asked for, in clock time. A short one is kept whole at any scale, since an
    /// emulator counts it in real seconds.
    pub fn asked_wait(&self, scale: TimeScale) -> Option<SignedDuration> {
        let asked = self.named_wait()?;
        Some(scale.apply(asked).max(asked.min(SignedDuration::from_secs(5))))
    }
}

impl From<SendError> for Error {
    fn from((SendError::NotSent(error) | SendError::Unknown(error)): SendError) -> Self {
        error
    }
}

impl Api {
    fn console_page(self) -> &'static str {
        match self {
            Self::Gmail => "https://console.cloud.google.com/apis/library/gmail.googleapis.com",
            Self::Drive => "https://console.cloud.google.com/apis/library/drive.googleapis.com",
            Self::Calendar => "https://console.cloud.google.com/apis/library/calendar-json.googleapis.com",
        }
    }
}

impl fmt::Display for Api {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Gmail => "Gmail",
            Self::Drive => "Drive",
            Self::Calendar => "Calendar",
        })
    }
}

fn after(wait: Option<SignedDuration>) -> String {
    wait.map_or_else(|| "later".to_owned(), |wait| format!("in {}", text::duration(wait)))
}

/// A call, and its answer if that has a status other than 2xx.
#[derive(Debug, Default)]
pub(super) struct Rejection {
    pub call: String,
    pub status: u16,
    pub retry_after: Option<String>,
    pub body: ErrorBody,
}

/// The `error` object of Google's JSON. Older reasons are in `errors`, newer ones in `details`.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct ErrorBody {
    message: String,
    status: String,
    errors: Vec<Detail>,
    details: Vec<Detail>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Detail {
    reason: String,
    message: String,
}

impl ErrorBody {
    pub fn of(answer: Option<&serde_json::Value>) -> Self {
        answer.and_then(|answer| Self::deserialize(answer.get("error")?).ok()).unwrap_or_default()
    }
}

impl Rejection {
    pub fn classify(&self, api: Api, now: Timestamp) -> SendError {
        const RATE_LIMITS: [&str; 6] = [
            "rateLimitExceeded",
            "userRateLimitExceeded",
            "dailyLimitExceeded",
            "quotaExceeded",
            "RATE_LIMIT_EXCEEDED",
            "RESOURCE_EXHAUSTED",
        ];
        let (wait, refusal) = (self.wait(now), Refusal::new(&self.call, Some(self.status), self.reasons()));
        SendError::NotSent(match self.status {
            401 => Error::LoginDead(refusal),
            404 => Error::NotFound,
            429 => Error::RateLimited { wait, refusal },
            400 | 403 if self.gives(&["exportSizeLimitExceeded"]) => Error::TooLarge,
            400 | 403
                if self.gives(&["revisionsNotSupported"]) || self.says("Forwarding features disabled") =>
            {
                Error::NotOffered
            }
            403 if self.gives(&["accessNotConfigured", "SERVICE_DISABLED"]) => Error::ApiDisabled(api),
            403 if self.gives(&["insufficientPermissions", "ACCESS_TOKEN_SCOPE_INSUFFICIENT"]) => {
                Error::MissingScope(refusal)
            }
            403 if wait.is_some() || self.gives(&RATE_LIMITS) => Error::RateLimited { wait, refusal },
            400 if self.gives(&["failedPrecondition", "FAILED_PRECONDITION"]) => {
                Error::Unavailable(Cause::Precondition(refusal))
            }
            // 408 and 499 say that a request was cut short, not that it was turned down.
            status @ 400..499 if status != 408 => Error::Refused(refusal),
            _ if wait.is_some() => return SendError::Unknown(Error::Unavailable(Cause::Down(wait))),
            _ => return SendError::Unknown(Error::Unavailable(Cause::Failed(refusal))),
        })
    }

    fn reasons(&self) -> impl Iterator<Item = &str> {
        let details = self.body.errors.iter().chain(&self.body.details);
        details.map(|detail| detail.reason.as_str()).chain([self.body.status.as_str()])
    }

    fn gives(&self, reasons: &[&str]) -> bool {
        self.reasons().any(|given| reasons.contains(&given))
    }

    fn messages(&self) -> impl Iterator<Item = &String> {
        self.body.errors.iter().map(|detail| &detail.message).chain([&self.body.message])
    }

    fn says(&self, words: &str) -> bool {
        self.messages().any(|message| message.contains(words))
    }

    /// The longest wait that the header or a message asks for.
    fn wait(&self, now: Timestamp) -> Option<SignedDuration> {
        let in_header =
            self.retry_after.as_deref().map(str::trim).and_then(|text| match text.parse::<u32>() {
                Ok(seconds) => Some(SignedDuration::from_secs(seconds.into())),
                Err(_) => {
                    Some(rfc2822::DateTimeParser::new().parse_timestamp(text).ok()?.duration_since(now))
                }
            });
        let in_messages = self.messages().filter_map(|message| {
            let time = message.split_once("Retry after ")?.1.split_whitespace().next()?;
            Some(time.trim_end_matches(['.', ',', ')']).parse::<Timestamp>().ok()?.duration_since(now))
        });
        in_messages.chain(in_header).max().map(|wait| wait.max(SignedDuration::ZERO))
    }
}
