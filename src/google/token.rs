//! Access tokens, and the scopes that they carry.

use std::fmt;

use oauth2::{RefreshToken, RequestTokenError, TokenResponse, TokenUrl};
use yup_oauth2::{
    AccessToken, AuthorizedUserAuthenticator, CustomHyperClientBuilder, authenticator::Authenticator,
    error::SendError,
};

use super::{
    Cause, Credentials, Error,
    error::MALFORMED,
    transport::{Connector, Transport, unanswered},
};

const NO_TOKEN: Error = Error::Unavailable(Cause::NoToken);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    GmailSend,
    GmailRead,
    DriveRead,
    CalendarRead,
}

impl Scope {
    const PREFIX: &str = "https://www.googleapis.com/auth/";

    pub(super) fn url(self) -> String {
        format!("{}{self}", Self::PREFIX)
    }

    /// A login made by another tool may hold a wider scope in place of ours.
    fn is_within(self, granted: &str) -> bool {
        let name = granted.strip_prefix(Self::PREFIX).unwrap_or(granted);
        let all_mail = matches!(name, "https://mail.google.com/" | "gmail.modify");
        match self {
            Self::GmailSend => all_mail || matches!(name, "gmail.send" | "gmail.compose"),
            Self::GmailRead => all_mail || name == "gmail.readonly",
            Self::DriveRead => matches!(name, "drive" | "drive.readonly"),
            Self::CalendarRead => matches!(
                name.strip_suffix(".readonly").unwrap_or(name),
                "calendar" | "calendar.events" | "calendar.events.owned"
            ),
        }
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::GmailSend => "gmail.send",
            Self::GmailRead => "gmail.readonly",
            Self::DriveRead => "drive.readonly",
            Self::CalendarRead => "calendar.events.owned.readonly",
        })
    }
}

/// The `scope` field of a token answer, which is optional.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Grant(Vec<String>);

impl Grant {
    pub fn is_listed(&self) -> bool {
        !self.0.is_empty()
    }

    pub fn has(&self, scope: Scope) -> bool {
        self.0.iter().any(|granted| scope.is_within(granted))
    }

    /// Those of `wanted` that the answer shows to be missing. One that lists no scopes shows nothing.
    pub fn lacks(&self, wanted: &[Scope]) -> Vec<Scope> {
        wanted.iter().copied().filter(|scope| self.is_listed() && !self.has(*scope)).collect()
    }

    pub(super) fn of<'a>(scopes: impl IntoIterator<Item = &'a str>) -> Self {
        Self(scopes.into_iter().flat_map(str::split_whitespace).map(str::to_owned).collect())
    }
}

/// Turns a stored login into access tokens, which stay in memory. It never prompts.
pub struct Tokens {
    authenticator: Authenticator<Connector>,
    credentials: Credentials,
    transport: Transport,
}

impl Tokens {
    /// The authorized-user flow ignores scopes, so one cached token serves every call.
    const ANY_SCOPE: &[&str] = &[];

    pub async fn new(credentials: Credentials, transport: Transport) -> std::io::Result<Self> {
        let client = CustomHyperClientBuilder::from(transport.fresh_client());
        let authenticator =
            AuthorizedUserAuthenticator::with_client(credentials.secret(), client).build().await?;
        Ok(Self { authenticator, credentials, transport })
    }

    pub async fn current(&self) -> Result<String, Error> {
        // yup-oauth2 takes a 503 with a JSON body for a token with no value, and caches it for good.
        match usable(self.transport.in_time(self.authenticator.token(Self::ANY_SCOPE)).await?)? {
            Some(token) => Ok(token),
            None => self.refreshed().await,
        }
    }

    pub async fn refreshed(&self) -> Result<String, Error> {
        let answer =
            self.transport.in_time(self.authenticator.force_refreshed_token(Self::ANY_SCOPE)).await?;
        usable(answer)?.ok_or(NO_TOKEN)
    }

    /// yup-oauth2 drops the `scope` of an answer, so the sign-in's client makes this refresh.
    pub async fn grant(&self) -> Result<Grant, Error> {
        let url = TokenUrl::new(self.transport.urls.token.clone()).map_err(|_| MALFORMED)?;
        let client = self.credentials.client.flow().set_token_uri(url);
        let token = RefreshToken::new(self.credentials.refresh_token.clone());
        let exchange = |request| self.transport.exchange(request);
        match client.exchange_refresh_token(&token).request_async(&exchange).await {
            Ok(answer) => Ok(Grant::of(answer.scopes().into_iter().flatten().map(|scope| scope.as_str()))),
            Err(RequestTokenError::ServerResponse(refused)) => Err(refusal(refused.error().as_ref())),
            Err(RequestTokenError::Request(error)) => Err(error),
            Err(_) => Err(NO_TOKEN),
        }
    }
}

fn usable(answer: Result<AccessToken, yup_oauth2::Error>) -> Result<Option<String>, Error> {
    // The Google crates panic on a token that cannot go into a header.
    let fits_a_header = |token: &&str| !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_graphic());
    match answer {
        Ok(token) => Ok(token.token().filter(fits_a_header).map(str::to_owned)),
        Err(yup_oauth2::Error::AuthError(refused)) => Err(refusal(refused.error.as_str())),
        Err(yup_oauth2::Error::HttpClientError(SendError::Hyper(error))) => Err(unanswered(&error)),
        Err(_) => Err(NO_TOKEN),
    }
}

/// Any other code, such as `internal_failure`, is the endpoint's own trouble.
fn refusal(code: &str) -> Error {
    match code {
        "invalid_grant"
        | "invalid_client"
        | "invalid_scope"
        | "unauthorized_client"
        | "deleted_client"
        | "disabled_client"
        | "access_denied"
        | "admin_policy_enforced" => Error::LoginDead,
        _ => NO_TOKEN,
    }
}
