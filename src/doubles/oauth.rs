//! Google's sign-in: the consent page, the token endpoint and revocation.

use std::collections::HashMap;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use url::Url;
use wiremock::ResponseTemplate;

use super::{
    ACCOUNT, SECOND_ACCOUNT,
    behaviour::{Behaviour, Setup},
    gmail::Owner,
    http::Parameters,
};
use crate::support::clock::Shift;

pub const CLIENT_ID: &str = "charlie-harness-sandbox.apps.example.com";
pub const CLIENT_SECRET: &str = "SECRET-client";
pub const ACCOUNT_LOGIN: &str = "SECRET-refresh-account";
pub const CANARY_LOGIN: &str = "SECRET-refresh-canary";
/// An access token for the account's login that outlasts any sandbox, so that a program needs no refresh.
pub const ACCESS_TOKEN: &str = "sandbox-access";

/// Not scaled: it is no duration of the protocol, and clients time it by the wall clock.
const TOKEN_LIFE: SignedDuration = SignedDuration::from_secs(3599);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    GmailSend,
    GmailRead,
    DriveRead,
    CalendarRead,
}

impl Scope {
    const ALL: [Self; 4] = [Self::GmailSend, Self::GmailRead, Self::DriveRead, Self::CalendarRead];

    fn url(self) -> &'static str {
        match self {
            Self::GmailSend => "https://www.googleapis.com/auth/gmail.send",
            Self::GmailRead => "https://www.googleapis.com/auth/gmail.readonly",
            Self::DriveRead => "https://www.googleapis.com/auth/drive.readonly",
            Self::CalendarRead => "https://www.googleapis.com/auth/calendar.events.owned.readonly",
        }
    }
}

/// What someone has consented to.
#[derive(Clone)]
pub struct Grant {
    pub owner: Owner,
    pub scopes: Vec<Scope>,
}

/// A consent whose code has not been exchanged yet.
struct Code {
    grant: Grant,
    redirect_uri: String,
    challenge: Option<String>,
}

struct AccessToken {
    refresh_token: String,
    expires: Timestamp,
}

pub struct SignIn {
    /// By refresh token.
    grants: HashMap<String, Grant>,
    access_tokens: HashMap<String, AccessToken>,
    codes: HashMap<String, Code>,
    /// The boxes that the person ticks on the consent page.
    ticked: Vec<Scope>,
    declines: bool,
    issued: u64,
}

impl SignIn {
    pub fn new(behaviour: &Behaviour) -> Self {
        let mut ticked = Scope::ALL.to_vec();
        ticked.retain(|scope| match scope {
            Scope::GmailSend => !behaviour.has(Setup::NoSendScope),
            Scope::GmailRead | Scope::CalendarRead => true,
            Scope::DriveRead => !behaviour.has(Setup::NoDriveScope),
        });
        let mut grants = HashMap::new();
        if !behaviour.has(Setup::DeadLogin) {
            let owner = if behaviour.has(Setup::WrongAccount) { Owner::Second } else { Owner::Operator };
            let mut scopes = ticked.clone();
            scopes.retain(|scope| *scope != Scope::CalendarRead || behaviour.has(Setup::Calendar));
            grants.insert(ACCOUNT_LOGIN.into(), Grant { owner, scopes });
        }
        if !behaviour.has(Setup::DeadCanaryLogin) {
            grants
                .insert(CANARY_LOGIN.into(), Grant { owner: Owner::Second, scopes: vec![Scope::GmailRead] });
        }
        let declines = behaviour.has(Setup::ConsentDeclined);
        let lasting = AccessToken { refresh_token: ACCOUNT_LOGIN.into(), expires: Timestamp::MAX };
        Self {
            grants,
            access_tokens: HashMap::from([(ACCESS_TOKEN.into(), lasting)]),
            codes: HashMap::new(),
            ticked,
            declines,
            issued: 0,
        }
    }

    /// The grant behind an access token that is still alive.
    pub fn grant(&self, access_token: &str, now: Timestamp) -> Option<&Grant> {
        let token = self.access_tokens.get(access_token).filter(|token| now < token.expires)?;
        self.grants.get(&token.refresh_token)
    }

    pub fn expire_tokens(&mut self) {
        self.access_tokens.clear();
    }

    pub fn revoke_all(&mut self) {
        self.grants.clear();
    }

    /// The consent page, on which the person decides at once.
    pub fn authorize(&mut self, query: &Parameters) -> ResponseTemplate {
        let redirect_uri = query.get("redirect_uri").unwrap_or_default();
        let is_loopback = |url: &Url| matches!(url.host_str(), Some("127.0.0.1" | "[::1]" | "localhost"));
        let Some(mut back) = Url::parse(redirect_uri).ok().filter(is_loopback) else {
            return error(400, "redirect_uri_mismatch", "A desktop client redirects to loopback.");
        };
        if query.get("client_id") != Some(CLIENT_ID) {
            return error(401, "invalid_client", "The OAuth client was not found.");
        }
        let asked = query.get("scope").unwrap_or_default().split_whitespace();
        let asked: Option<Vec<Scope>> =
            asked.map(|url| Scope::ALL.into_iter().find(|scope| scope.url() == url)).collect();
        let Some(mut scopes) = asked.filter(|scopes| !scopes.is_empty()) else {
            return error(400, "invalid_scope", "Some requested scopes were invalid.");
        };
        let challenge = match (query.get("code_challenge"), query.get("code_challenge_method")) {
            (Some(verifier), None | Some("plain")) => Some(challenge_of(verifier)),
            (challenge, _) => challenge.map(str::to_owned),
        };
        let owner = match query.get("login_hint") {
            Some(ACCOUNT) => Owner::Operator,
            Some(SECOND_ACCOUNT) => Owner::Second,
            _ if scopes == [Scope::GmailRead] => Owner::Second,
            _ => Owner::Operator,
        };
        scopes.retain(|scope| self.ticked.contains(scope));

        if self.declines {
            back.query_pairs_mut().append_pair("error", "access_denied");
        } else {
            let (code, grant) = (self.issue("code"), Grant { owner, scopes });
            back.query_pairs_mut().append_pair("code", &code).append_pair("scope", &scope_list(&grant));
            self.codes.insert(code, Code { grant, redirect_uri: redirect_uri.into(), challenge });
        }
        back.query_pairs_mut().extend_pairs(query.get("state").map(|state| ("state", state)));
        ResponseTemplate::new(302).insert_header("location", back.as_str())
    }

    /// The token endpoint. `basic` is the client's `id:secret`, if it came in a header.
    pub fn token(&mut self, form: &Parameters, basic: Option<&str>, now: Timestamp) -> ResponseTemplate {
        let in_form = form.get("client_id").zip(form.get("client_secret"));
        if in_form.or_else(|| basic?.split_once(':')) != Some((CLIENT_ID, CLIENT_SECRET)) {
            return error(401, "invalid_client", "Unauthorized");
        }
        let (refresh_token, is_new) = match form.get("grant_type") {
            Some("refresh_token") => (form.get("refresh_token").map(str::to_owned), false),
            Some("authorization_code") => (self.exchange(form), true),
            _ => return error(400, "unsupported_grant_type", "Invalid grant_type"),
        };
        let refresh_token = refresh_token.unwrap_or_default();
        let Some(scope) = self.grants.get(&refresh_token).map(scope_list) else {
            return error(400, "invalid_grant", "Token has been expired or revoked.");
        };
        let access_token = self.issue("access");
        let mut body = json!({
            "access_token": access_token,
            "expires_in": TOKEN_LIFE.as_secs(),
            "scope": scope,
            "token_type": "Bearer",
        });
        if is_new {
            body["refresh_token"] = Value::from(refresh_token.as_str());
        }
        self.access_tokens.insert(access_token, AccessToken { refresh_token, expires: now.plus(TOKEN_LIFE) });
        ResponseTemplate::new(200).set_body_json(body)
    }

    /// Either kind of token ends the whole grant.
    pub fn revoke(&mut self, token: &str) -> ResponseTemplate {
        let refresh_token = self.access_tokens.get(token).map_or(token, |access| &access.refresh_token);
        match self.grants.remove(refresh_token) {
            Some(_) => ResponseTemplate::new(200).set_body_json(json!({})),
            None => error(400, "invalid_token", "Token expired or revoked"),
        }
    }

    /// Spends a code, and returns the new refresh token if the request proves that the code is its own.
    fn exchange(&mut self, form: &Parameters) -> Option<String> {
        let code = self.codes.remove(form.get("code")?)?;
        let is_proven = code.challenge == form.get("code_verifier").map(challenge_of);
        (is_proven && form.get("redirect_uri") == Some(&code.redirect_uri)).then(|| {
            let refresh_token = self.issue("refresh");
            self.grants.insert(refresh_token.clone(), code.grant);
            refresh_token
        })
    }

    fn issue(&mut self, kind: &str) -> String {
        self.issued += 1;
        format!("SECRET-{kind}-{}", self.issued)
    }
}

fn challenge_of(verifier: &str) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(verifier))
}

fn scope_list(grant: &Grant) -> String {
    grant.scopes.iter().map(|scope| scope.url()).collect::<Vec<_>>().join(" ")
}

fn error(status: u16, code: &str, description: &str) -> ResponseTemplate {
    let body = json!({"error": code, "error_description": format!("SECRET-error: {description}")});
    ResponseTemplate::new(status).set_body_json(body)
}
