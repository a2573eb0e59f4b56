//! Getting a login with the user's consent, and giving it up.
//!
//! yup-oauth2's own flow has no PKCE and no `state`, and waits for ever on a refusal, so it is not used.

use anyhow::{Context, anyhow, bail};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use sha2::{Digest, Sha256};
use url::Url;
use uuid::Uuid;

use super::{
    Cause, Credentials, Error, Grant, OAuthClient, Refusal, Scope,
    redirect::{ConsentResult, Redirect},
    token::TokenAnswer,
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
    state: String,
    verifier: String,
}

/// The user's yes, not yet exchanged for a login.
pub struct Code(String);

impl Consent {
    pub async fn begin(
        client: OAuthClient,
        account: &Address,
        scopes: &[Scope],
        config: &Config,
    ) -> anyhow::Result<Self> {
        let transport = Transport::new(config)?;
        let redirect = Redirect::listen().await.context("cannot open a port on 127.0.0.1 for the browser")?;
        let secret = || format!("{}{}", Uuid::new_v4().simple(), Uuid::new_v4().simple());
        let (state, verifier) = (secret(), secret());
        let scopes: Vec<_> = scopes.iter().map(|scope| scope.url()).collect();
        let parameters = [
            ("response_type", "code"),
            ("client_id", &client.client_id),
            ("redirect_uri", &redirect.url()),
            ("scope", &scopes.join(" ")),
            ("state", &state),
            ("code_challenge", &BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(&verifier))),
            ("code_challenge_method", "S256"),
            ("login_hint", account.as_str()),
            // Without these two, Google leaves out the refresh token.
            ("access_type", "offline"),
            ("prompt", "consent"),
        ];
        let url = Url::parse_with_params(&transport.urls.consent, parameters)?;
        Ok(Self { url, client, transport, redirect, state, verifier })
    }

    /// Waits, without limit, for the browser to come back.
    pub async fn answer(&self) -> anyhow::Result<Code> {
        match self.redirect.wait(&self.state).await.context("the port for the browser closed")? {
            ConsentResult::Code(code) => Ok(Code(code)),
            ConsentResult::Error(error) => bail!("{}, then {AGAIN}", why_declined(&error)),
        }
    }

    pub async fn exchange(self, Code(code): Code) -> anyhow::Result<(Credentials, Grant)> {
        let form = [
            ("grant_type", "authorization_code"),
            ("code", &code),
            ("code_verifier", &self.verifier),
            ("redirect_uri", &self.redirect.url()),
        ];
        let answer = TokenAnswer::ask(&self.transport, &self.client, &form).await;
        let answer = answer.map_err(|error| anyhow!("{}; wait a moment, then {AGAIN}", error.brief()))?;
        match answer.error.as_str() {
            "" if answer.refresh_token.is_empty() => {
                bail!("Google gave no refresh token; remove the app at {CONNECTIONS_PAGE}, then {AGAIN}")
            }
            "" => Ok((
                Credentials { client: self.client, refresh_token: answer.refresh_token },
                Grant::of(&answer.scope),
            )),
            "invalid_client" | "unauthorized_client" => {
                bail!(
                    "Google does not know this OAuth client or its secret; download a new client file, then {AGAIN}"
                )
            }
            code => {
                let refusal = Refusal::new("the request for a token", None, [code]);
                bail!("Google did not accept the sign-in: {refusal}; close its tab, then {AGAIN}")
            }
        }
    }
}

/// Where a person can take an app's access away by hand.
pub const CONNECTIONS_PAGE: &str = "https://myaccount.google.com/connections";

/// Ends every login that this account has given to this app. One that is dead already is no error.
pub async fn revoke(credentials: &Credentials, config: &Config) -> anyhow::Result<()> {
    let transport = Transport::new(config)?;
    let (status, body) =
        transport.post_form(&transport.urls.revoke, &[("token", &credentials.refresh_token)]).await?;
    let answer: TokenAnswer = serde_json::from_slice(&body).unwrap_or_default();
    let refusal = Refusal::new("the revocation", Some(status.as_u16()), [answer.error.as_str()]);
    match answer.error.as_str() {
        _ if status.is_success() => Ok(()),
        _ if status.is_server_error() => Err(Error::Unavailable(Cause::Failed(refusal)).into()),
        "invalid_token" | "invalid_grant" => Ok(()),
        _ => bail!("Google would not revoke the login: {refusal}"),
    }
}

fn why_declined(error: &str) -> String {
    let known = match error {
        "access_denied" => {
            "consent was declined (access_denied); if Google blocked the app, add the account to its test users"
        }
        "admin_policy_enforced" => "your Workspace admin has blocked this app; ask them to trust it",
        "org_internal" => {
            "the app is Internal and this account is outside its organisation; make it External"
        }
        _ => {
            let refusal = Refusal::new("the sign-in", None, [error]);
            return format!("{refusal}; check the app's consent screen in Google's console");
        }
    };
    known.to_owned()
}
