//! OAuth, and the mistakes of set-up.

use url::Url;

use super::*;

// The example of RFC 7636, appendix B.
const VERIFIER: &str = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk";
const CHALLENGE: &str = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM";
const REDIRECT: &str = "http://127.0.0.1:9/";
const SCOPES: &str =
    "https://www.googleapis.com/auth/gmail.send https://www.googleapis.com/auth/gmail.readonly";

fn consent(client: &Client, redirect_uri: &str) -> Response {
    let query = [
        ("client_id", CLIENT_ID),
        ("redirect_uri", redirect_uri),
        ("scope", SCOPES),
        ("state", "s 1"),
        ("code_challenge", CHALLENGE),
        ("code_challenge_method", "S256"),
    ];
    client.get("o/oauth2/auth", &query)
}

fn returned(response: &Response, name: &str) -> String {
    let back = Url::parse(response.header("location").unwrap()).unwrap();
    back.query_pairs().find(|(key, _)| key == name).unwrap().1.into_owned()
}

fn exchange(client: &Client, code: &str, verifier: &str) -> Value {
    let form = [
        ("grant_type", "authorization_code"),
        ("code", code),
        ("code_verifier", verifier),
        ("redirect_uri", REDIRECT),
    ];
    client.token_request(&form).json()
}

#[tokio::test]
async fn a_code_works_once_and_only_with_its_verifier() {
    let mut client = Client::start("setup-dead-login").await;
    assert_eq!(client.log_in(ACCOUNT_LOGIN).json()["error"], "invalid_grant");
    assert_eq!(consent(&client, "https://example.net/").status, 400);
    let code = returned(&consent(&client, REDIRECT), "code");
    assert_eq!(exchange(&client, &code, "another")["error"], "invalid_grant");

    let redirect = consent(&client, REDIRECT);
    assert_eq!((redirect.status, returned(&redirect, "state").as_str()), (302, "s 1"));
    let tokens = exchange(&client, &returned(&redirect, "code"), VERIFIER);
    assert_eq!(tokens["scope"], SCOPES);
    assert_eq!(exchange(&client, &returned(&redirect, "code"), VERIFIER)["error"], "invalid_grant");

    client.log_in(text(&tokens["refresh_token"]));
    assert_eq!(client.gmail("profile", &[]).json()["emailAddress"], "paul@example.com");
    assert_eq!(client.post("revoke", &[("token", text(&tokens["refresh_token"]))]).status, 200);
    assert_eq!(client.gmail("profile", &[]).refusal(), (401, json!("authError")));
}

#[tokio::test]
async fn consent_can_be_declined_or_partial() {
    let client = Client::start("setup-consent-declined").await;
    assert_eq!(returned(&consent(&client, REDIRECT), "error"), "access_denied");
    let client = Client::start("setup-missing-scope").await;
    let tokens = exchange(&client, &returned(&consent(&client, REDIRECT), "code"), VERIFIER);
    assert_eq!(tokens["scope"], "https://www.googleapis.com/auth/gmail.readonly");
}

#[tokio::test]
async fn set_up_mistakes_get_googles_own_answers() {
    let client = Client::start("setup-drive-api-off").await;
    assert_eq!(client.drive("files", &[]).refusal(), (403, json!("accessNotConfigured")));
    assert_eq!(client.gmail("profile", &[]).status, 200);
    client.wait(3600);
    assert_eq!(client.gmail("profile", &[]).status, 401);
    let client = Client::start("setup-wrong-account").await;
    assert_eq!(client.gmail("profile", &[]).json()["emailAddress"], "second@example.org");
}
