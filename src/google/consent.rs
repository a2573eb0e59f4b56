//! Getting a login with the user's consent, and giving it up.
//!
//! yup-oauth2's own flow has no PKCE and no `state`, and waits for ever on a refusal, so it is not used.

use anyhow::{Context, anyhow, bail};
use oauth2::{
    AuthUrl, AuthorizationCode, CsrfToken, PkceCodeChallenge, PkceCodeVerifier, RedirectUrl, RefreshToken,
    RequestTokenError, RevocationUrl, TokenResponse, TokenUrl,
    basic::{BasicClient, BasicErrorResponseType, BasicRequestTokenError},
};
use url::Url;

use super::{
    Cause, Credentials, Error, Grant, OAuthClient, Scope,
    redirect::{ConsentResult, Redirect},
    transport::Transport,
};
use crate::{config::Config, protocol::Address};

const AGAIN: &str = "run `charlie-harness login` again";

/// A sign-in that waits for the user to open `url`.
pub struct Consent {
    pub url: Url,
    client: OAuthClient,
    transport: Transport,
    redirect: Redirect,
    state: CsrfToken,
    verifier: PkceCodeVerifier,
}

/// The user's yes, not yet exchanged for a login.
pub struct Code(AuthorizationCode);

impl Consent {
    pub async fn begin(
        client: OAuthClient,
        account: &Address,
        scopes: &[Scope],
        config: &Config,
    ) -> anyhow::Result<Self> {
        let transport = Transport::new(config)?;
        let redirect = Redirect::listen().await.context("cannot open a port on 127.0.0.1 for the browser")?;
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let (url, state) = flow(&client, &redirect)?
            .set_auth_uri(AuthUrl::new(transport.urls.consent.clone())?)
            .authorize_url(CsrfToken::new_random)
            .add_scopes(scopes.iter().map(|scope| oauth2::Scope::new(scope.url())))
            .set_pkce_challenge(challenge)
            // Without these two, Google leaves out the refresh token.
            .add_extra_param("access_type", "offline")
            .add_extra_param("prompt", "consent")
            .add_extra_param("login_hint", account.as_str())
            .url();
        Ok(Self { url, client, transport, redirect, state, verifier })
    }

    /// Waits, without limit, for the browser to come back.
    pub async fn answer(&self) -> anyhow::Result<Code> {
        match self.redirect.wait(self.state.secret()).await.context("the port for the browser closed")? {
            ConsentResult::Code(code) => Ok(Code(AuthorizationCode::new(code))),
            ConsentResult::Error(error) => bail!("{}, then {AGAIN}", refusal(&error)),
        }
    }

    pub async fn exchange(self, Code(code): Code) -> anyhow::Result<(Credentials, Grant)> {
        let tokens = flow(&self.client, &self.redirect)?
            .set_token_uri(TokenUrl::new(self.transport.urls.token.clone())?)
            .exchange_code(code)
            .set_pkce_verifier(self.verifier)
            .request_async(&|request| self.transport.exchange(request))
            .await
            .map_err(|error| anyhow!("{}, then {AGAIN}", failed_exchange(&error)))?;
        let refresh_token = tokens.refresh_token().map(|token| token.secret().clone());
        let refresh_token = refresh_token.filter(|token| !token.is_empty()).with_context(|| {
            format!("Google gave no refresh token; remove the app at {CONNECTIONS_PAGE}, then {AGAIN}")
        })?;
        let grant = Grant::of(tokens.scopes().into_iter().flatten().map(|scope| scope.as_str()));
        Ok((Credentials { client: self.client, refresh_token }, grant))
    }
}

/// Where a person can take an app's access away by hand.
pub const CONNECTIONS_PAGE: &str = "https://myaccount.google.com/connections";

/// Ends every login that this account has given to this app. One that is dead already is no error.
pub async fn revoke(credentials: &Credentials, config: &Config) -> anyhow::Result<()> {
    let transport = Transport::new(config)?;
    // oauth2 insists on this scheme, but it is the transport that decides on TLS.
    let url = RevocationUrl::new(transport.urls.revoke.replacen("http:", "https:", 1))?;
    let client = credentials.client.flow().set_revocation_url(url);
    let token = RefreshToken::new(credentials.refresh_token.clone());
    let exchange = async |request| match transport.exchange(request).await? {
        answer if answer.status().is_server_error() => {
            Err(Error::Unavailable(Cause::Status(answer.status().as_u16())))
        }
        answer => Ok(answer),
    };
    match client.revoke_token(token.into())?.request_async(&|request| exchange(request)).await {
        Ok(()) => Ok(()),
        Err(RequestTokenError::ServerResponse(refused)) => match refused.error().as_ref() {
            "invalid_token" | "invalid_grant" => Ok(()),
            _ => bail!("Google would not revoke the login"),
        },
        Err(RequestTokenError::Request(error)) => Err(error.into()),
        Err(_) => Err(Error::Unavailable(Cause::Malformed).into()),
    }
}

fn flow(client: &OAuthClient, redirect: &Redirect) -> anyhow::Result<BasicClient> {
    Ok(client.flow().set_redirect_uri(RedirectUrl::new(redirect.url())?))
}

fn refusal(error: &str) -> &'static str {
    match error {
        "access_denied" => {
            "consent was declined (access_denied); if Google blocked the app, add the account to its test users"
        }
        "admin_policy_enforced" => "your Workspace admin has blocked this app; ask them to trust it",
        "org_internal" => {
            "the app is Internal and this account is outside its organisation; make it External"
        }
        _ => "Google turned the sign-in down; check the app's consent screen in Google's console",
    }
}

fn failed_exchange(error: &BasicRequestTokenError<Error>) -> String {
    use BasicErrorResponseType::{InvalidClient, UnauthorizedClient};
    match error {
        RequestTokenError::Request(Error::Unavailable(cause)) => format!("{cause}; wait a moment"),
        RequestTokenError::ServerResponse(answer)
            if matches!(answer.error(), InvalidClient | UnauthorizedClient) =>
        {
            "Google does not know this OAuth client or its secret; download a new client file".into()
        }
        RequestTokenError::ServerResponse(_) => "Google did not accept the sign-in; close its tab".into(),
        _ => format!("{}; wait a moment", Cause::NoToken),
    }
}
