//! Access tokens, and the scopes that they carry.

use std::fmt;

use serde::Deserialize;
use yup_oauth2::{
    AccessToken, AuthorizedUserAuthenticator, CustomHyperClientBuilder, authenticator::Authenticator,
    error::SendError,
};

use super::{
    Cause, Credentials, Error, OAuthClient, Refusal,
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

    pub(super) fn of(scopes: &str) -> Self {
        Self(scopes.split_whitespace().map(str::to_owned).collect())
    }
}

/// What the token endpoint says, whether it gives a token or turns the request down.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct TokenAnswer {
    pub access_token: String,
    pub refresh_token: String,
    pub scope: String,
    pub error: String,
}

impl TokenAnswer {
    /// For the two requests that yup-oauth2 cannot make: it has no PKCE, and it drops the `scope` of an answer.
    pub async fn ask(
        transport: &Transport,
        client: &OAuthClient,
        grant: &[(&str, &str)],
    ) -> Result<Self, Error> {
        let client = [("client_id", &*client.client_id), ("client_secret", &client.client_secret)];
        let (_, body) = transport.post_form(&transport.urls.token, &[grant, &client].concat()).await?;
        let answer: Self = serde_json::from_slice(&body).unwrap_or_default();
        if answer.access_token.is_empty() && answer.error.is_empty() { Err(NO_TOKEN) } else { Ok(answer) }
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
        match usable(self.authenticator.token(Self::ANY_SCOPE).await)? {
            Some(token) => Ok(token),
            None => self.refreshed().await,
        }
    }

    pub async fn refreshed(&self) -> Result<String, Error> {
        usable(self.authenticator.force_refreshed_token(Self::ANY_SCOPE).await)?.ok_or(NO_TOKEN)
    }

    pub async fn grant(&self) -> Result<Grant, Error> {
        let Credentials { client, refresh_token } = &self.credentials;
        let form = [("grant_type", "refresh_token"), ("refresh_token", refresh_token)];
        match TokenAnswer::ask(&self.transport, client, &form).await? {
            answer if answer.error.is_empty() => Ok(Grant::of(&answer.scope)),
            answer => Err(refusal(&answer.error)),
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
    let refusal = Refusal::new("the request for a token", None, [code]);
    match code {
        "invalid_grant"
        | "invalid_client"
        | "invalid_scope"
        | "unauthorized_client"
        | "deleted_client"
        | "disabled_client"
        | "access_denied"
        | "admin_policy_enforced" => Error::LoginDead(refusal),
        _ => Error::Unavailable(Cause::Failed(refusal)),
    }
}
