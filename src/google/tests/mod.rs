//! The client against small mocks, each of which shows one way in which Google can answer.

mod drive;
mod faults;
mod gmail;
mod tls;

use std::{path::Path, time::Duration};

use jiff::Timestamp;
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader},
    net::TcpListener,
};
use wiremock::{
    Mock, MockBuilder, MockServer, ResponseTemplate,
    matchers::{path, query_param},
};

use super::{error::MALFORMED, *};
use crate::{
    config::Config,
    support::clock::{Clock, TimeScale},
};

const TOKEN: &str = "/o/oauth2/token";
const PROFILE: &str = "/gmail/v1/users/me/profile";
const SEND: &str = "/upload/gmail/v1/users/me/messages/send";
const NOW: &str = "2026-10-01T12:00:00Z";

struct Fixture {
    server: MockServer,
    google: Google,
}

impl Fixture {
    async fn new() -> Self {
        Self::with_timeout(Duration::from_secs(30)).await
    }

    async fn with_timeout(timeout: Duration) -> Self {
        let server = MockServer::builder().start().await;
        on(TOKEN).respond_with(ok(token("first"))).with_priority(9).mount(&server).await;
        Self { google: connect(&server.uri(), timeout).await, server }
    }

    /// Answers the next matching request, and only that one.
    async fn once(&self, request: MockBuilder, answer: ResponseTemplate) {
        request.respond_with(answer).up_to_n_times(1).mount(&self.server).await;
    }

    async fn count(&self, path: &str) -> usize {
        self.server
            .received_requests()
            .await
            .unwrap()
            .iter()
            .filter(|request| request.url.path() == path)
            .count()
    }

    /// The path and decoded query of each request but those for tokens.
    async fn calls(&self) -> Vec<String> {
        let requests = self.server.received_requests().await.unwrap();
        let urls = requests.iter().map(|request| &request.url).filter(|url| url.path() != TOKEN);
        urls.map(|url| {
            let query: Vec<_> = url.query_pairs().map(|(key, value)| format!("{key}={value}")).collect();
            format!("{}?{}", url.path(), query.join("&"))
        })
        .collect()
    }
}

fn credentials() -> Credentials {
    let client = OAuthClient { client_id: "id".into(), client_secret: "secret".into() };
    Credentials { client, refresh_token: "refresh".into() }
}

async fn connect(endpoint: &str, timeout: Duration) -> Google {
    let text = format!("account = 'paul@example.com'\ngoogle.endpoint = '{endpoint}'");
    let config = Config { timeout, ..Config::parse(Path::new("test.toml"), &text).unwrap() };
    Google::with_login(credentials(), &config).await.unwrap().on_clock(&clock(), TimeScale::NORMAL)
}

fn clock() -> Clock {
    Clock::virtual_from(NOW.parse::<Timestamp>().unwrap())
}

fn on(route: &str) -> MockBuilder {
    Mock::given(path(route))
}

fn ok(body: Value) -> ResponseTemplate {
    ResponseTemplate::new(200).set_body_json(body)
}

fn token(value: &str) -> Value {
    json!({"access_token": value, "token_type": "Bearer", "expires_in": 3599})
}

fn profile() -> Value {
    json!({"emailAddress": "paul@example.com", "historyId": "77"})
}

fn id<T: std::str::FromStr<Err: std::fmt::Debug>>(text: &str) -> T {
    text.parse().unwrap()
}

/// Answers one request by hand, for what wiremock cannot do, and returns its head.
/// The answer promises `missing` more bytes than it has. A request for a token gets a whole one.
async fn answer_by_hand(stream: impl AsyncRead + AsyncWrite + Unpin, body: &str, missing: usize) -> String {
    let mut stream = BufReader::new(stream);
    let mut head = String::new();
    while stream.read_line(&mut head).await.unwrap() > 2 {}
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    stream.read_exact(&mut vec![0; length.unwrap_or(0)]).await.unwrap();
    let (body, missing) =
        if head.contains(TOKEN) { (token("first").to_string(), 0) } else { (body.into(), missing) };
    let length = body.len() + missing;
    let answer = format!("HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: {length}\r\n\r\n{body}");
    stream.write_all(answer.as_bytes()).await.unwrap();
    let _ = stream.shutdown().await;
    head
}

fn refusal(call: &str, status: u16, reason: &str) -> Refusal {
    Refusal::new(call, Some(status), [reason])
}

fn undecodable(call: &str) -> Error {
    Error::Unavailable(Cause::Undecodable { call: call.to_owned() })
}

fn failure(status: u16, reason: &str, message: &str) -> ResponseTemplate {
    let error =
        json!({"code": status, "message": message, "errors": [{"reason": reason, "message": message}]});
    ResponseTemplate::new(status).set_body_json(json!({"error": error}))
}
