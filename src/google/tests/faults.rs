//! Errors, tokens and retries.

use jiff::SignedDuration;
use wiremock::matchers::header;

use super::*;
use crate::support::clock::TimeScale;

const SENDING: &str = "gmail.users.messages.send";

fn limited(seconds: i64) -> Error {
    Error::RateLimited { wait: Some(SignedDuration::from_secs(seconds)), refusal: refusal(SENDING, 429, "") }
}

/// Each way in which Google can answer `call`, with the error that it makes.
fn failures(call: &str) -> Vec<(ResponseTemplate, SendError)> {
    use Error::{ApiDisabled, MissingScope, NotFound, Refused, Unavailable};
    use SendError::{NotSent, Unknown};
    let status = ResponseTemplate::new;
    let newer = |reason| status(403).set_body_json(json!({"error": {"details": [{"reason": reason}]}}));
    let got = |status, reason| refusal(call, status, reason);
    let limited = |status, reason, seconds: Option<i64>| {
        NotSent(Error::RateLimited {
            wait: seconds.map(SignedDuration::from_secs),
            refusal: got(status, reason),
        })
    };
    vec![
        (failure(403, "accessNotConfigured", "PRIVATE"), NotSent(ApiDisabled(Api::Gmail))),
        (newer("SERVICE_DISABLED"), NotSent(ApiDisabled(Api::Gmail))),
        (
            failure(403, "insufficientPermissions", "PRIVATE"),
            NotSent(MissingScope(got(403, "insufficientPermissions"))),
        ),
        (
            newer("ACCESS_TOKEN_SCOPE_INSUFFICIENT"),
            NotSent(MissingScope(got(403, "ACCESS_TOKEN_SCOPE_INSUFFICIENT"))),
        ),
        (failure(403, "domainPolicy", "PRIVATE"), NotSent(Refused(got(403, "domainPolicy")))),
        (failure(403, "PRIVATE words", "PRIVATE"), NotSent(Refused(got(403, "")))),
        (failure(403, &"PRIVATE".repeat(10), "PRIVATE"), NotSent(Refused(got(403, "")))),
        (failure(403, "userRateLimitExceeded", "PRIVATE"), limited(403, "userRateLimitExceeded", None)),
        (
            failure(429, "", "PRIVATE.  Retry after 2026-10-01T12:15:00.000Z (Mail sending)"),
            limited(429, "", Some(900)),
        ),
        (
            failure(403, "rateLimitExceeded", "Retry after 2026-10-01T11:00:00Z."),
            limited(403, "rateLimitExceeded", Some(0)),
        ),
        (status(429).insert_header("Retry-After", "7"), limited(429, "", Some(7))),
        (
            status(429).insert_header("Retry-After", "Thu, 01 Oct 2026 12:01:00 GMT"),
            limited(429, "", Some(60)),
        ),
        (status(429).insert_header("Retry-After", "soon"), limited(429, "", None)),
        (
            failure(400, "failedPrecondition", "PRIVATE"),
            NotSent(Unavailable(Cause::Precondition(got(400, "failedPrecondition")))),
        ),
        (failure(400, "invalidArgument", "PRIVATE"), NotSent(Refused(got(400, "invalidArgument")))),
        (status(404), NotSent(NotFound)),
        (status(408), Unknown(Unavailable(Cause::Failed(got(408, ""))))),
        (
            failure(500, "backendError", "PRIVATE"),
            Unknown(Unavailable(Cause::Failed(got(500, "backendError")))),
        ),
        (status(502).set_body_string("<html>PRIVATE"), Unknown(Unavailable(Cause::Failed(got(502, ""))))),
        (
            status(503).insert_header("Retry-After", "9"),
            Unknown(Unavailable(Cause::Down(Some(SignedDuration::from_secs(9))))),
        ),
        (status(200).set_body_string("<html>PRIVATE"), Unknown(undecodable(call))),
        (ok(json!({})), Unknown(MALFORMED)),
    ]
}

#[tokio::test]
async fn each_failure_has_its_own_error_and_says_whether_a_send_may_have_left() {
    let fixture = Fixture::new().await;
    for (sent_before, (answer, expected)) in failures(SENDING).into_iter().enumerate() {
        fixture.once(on(SEND), answer).await;
        assert_eq!(fixture.google.send(b"mail").await, Err(expected.clone()));
        assert_eq!(fixture.count(SEND).await, sent_before + 1, "{expected:?}");
    }
    for (answer, expected) in failures("gmail.users.getProfile") {
        fixture.once(on(PROFILE), answer).await;
        let error = fixture.google.profile().await.unwrap_err();
        assert!(!format!("{error} {error:?}").contains("PRIVATE"));
        assert_eq!(error, expected.into());
    }
}

#[tokio::test]
async fn a_dropped_connection_leaves_a_send_unknown_and_is_not_repeated() {
    let fixture = Fixture::new().await;
    let drop = |_: &wiremock::Request| std::io::Error::from(std::io::ErrorKind::ConnectionReset);
    on(SEND).respond_with_err(drop).mount(&fixture.server).await;
    assert_eq!(
        fixture.google.send(b"mail").await,
        Err(SendError::Unknown(Error::Unavailable(Cause::ConnectionLost)))
    );
    assert_eq!(fixture.count(SEND).await, 1);
}

#[tokio::test]
async fn a_refused_connection_is_certainly_not_sent() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let google =
        connect(&format!("http://{}", listener.local_addr().unwrap()), Duration::from_secs(30)).await;
    let token_then_close = async move {
        let (stream, _) = listener.accept().await.unwrap();
        drop(listener);
        answer_by_hand(stream, "", 0).await
    };
    let (sent, _) = tokio::join!(google.send(b"mail"), token_then_close);
    assert_eq!(sent, Err(SendError::NotSent(Error::Unavailable(Cause::Unreachable))));
}

#[tokio::test]
async fn a_hung_token_call_or_send_times_out() {
    let hang = ok(json!({})).set_delay(Duration::from_secs(3600));
    let timeout = Error::Unavailable(Cause::Timeout);
    let mut fixture = Fixture::with_timeout(Duration::from_millis(50)).await;
    on(TOKEN).respond_with(hang.clone()).mount(&fixture.server).await;
    assert_eq!(fixture.google.send(b"mail").await, Err(SendError::NotSent(timeout.clone())));

    fixture = Fixture::new().await;
    fixture.google.transport.timeout = Duration::from_millis(50);
    fixture.once(on(SEND), hang).await;
    assert_eq!(fixture.google.send(b"mail").await, Err(SendError::Unknown(timeout)));
}

#[tokio::test]
async fn a_stalled_read_is_made_again_and_a_stalled_send_is_not() {
    let mut fixture = Fixture::with_timeout(Duration::from_secs(2)).await;
    fixture.google = fixture.google.on_clock(&Clock::Real, id("0.001"));
    for (route, answer) in [(PROFILE, profile()), (SEND, json!({"id": "m1"}))] {
        fixture.once(on(route), ok(answer.clone()).set_delay(Duration::from_secs(3600))).await;
        fixture.once(on(route), ok(answer)).await;
    }
    assert_eq!(fixture.google.profile().await.unwrap().history_id, HistoryId(77));
    assert_eq!(
        fixture.google.send(b"mail").await,
        Err(SendError::Unknown(Error::Unavailable(Cause::Timeout)))
    );
    assert_eq!((fixture.count(PROFILE).await, fixture.count(SEND).await), (2, 1));
}

#[tokio::test]
async fn a_cut_body_is_never_taken_for_an_empty_or_a_shorter_one() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let google =
        connect(&format!("http://{}", listener.local_addr().unwrap()), Duration::from_secs(30)).await;
    tokio::spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            answer_by_hand(stream, "{}", 10).await;
        }
    });
    assert_eq!(google.download(&id("f1")).await, Err(MALFORMED));
    assert_eq!(google.outlets(Setting::Filter).await, Err(MALFORMED));
    assert_eq!(google.drafts().await, Err(undecodable("gmail.users.drafts.list")));
    assert_eq!(google.send(b"mail").await, Err(SendError::Unknown(undecodable(SENDING))));
}

#[tokio::test]
async fn a_401_is_answered_with_one_new_token() {
    let fixture = Fixture::new().await;
    fixture.once(on(TOKEN), ok(token("stale"))).await;
    fixture.once(on(PROFILE).and(header("authorization", "Bearer first")), ok(profile())).await;
    on(PROFILE).respond_with(failure(401, "authError", "")).mount(&fixture.server).await;
    assert_eq!(fixture.google.profile().await.unwrap().history_id, HistoryId(77));
    assert_eq!(
        fixture.google.profile().await,
        Err(Error::LoginDead(refusal("gmail.users.getProfile", 401, "authError")))
    );
    assert_eq!((fixture.count(PROFILE).await, fixture.count(TOKEN).await), (4, 3));
}

#[tokio::test]
async fn trouble_at_the_token_endpoint_passes_but_a_dead_login_does_not() {
    let got = |code| Refusal::new("the request for a token", None, [code]);
    let refusal = |status, code| ResponseTemplate::new(status).set_body_json(json!({"error": code}));
    let no_token = Error::Unavailable(Cause::NoToken);
    let cases = [
        (failure(503, "backendError", ""), no_token.clone()),
        (ResponseTemplate::new(503).set_body_string("<html>"), no_token.clone()),
        (refusal(500, "internal_failure"), Error::Unavailable(Cause::Failed(got("internal_failure")))),
        (refusal(400, "invalid_grant"), Error::LoginDead(got("invalid_grant"))),
        (refusal(401, "deleted_client"), Error::LoginDead(got("deleted_client"))),
    ];
    for (answer, expected) in cases {
        let fixture = Fixture::new().await;
        on(TOKEN).respond_with(answer).mount(&fixture.server).await;
        assert_eq!(fixture.google.grant().await, Err(expected.clone()));
        assert_eq!(fixture.google.send(b"mail").await, Err(SendError::NotSent(expected)));
        assert_eq!(fixture.count(SEND).await, 0);

        fixture.server.reset().await;
        fixture.once(on(TOKEN), ok(token("recovered"))).await;
        fixture.once(on(SEND), ok(json!({"id": "m1"}))).await;
        assert_eq!(fixture.google.send(b"mail").await.unwrap().id, id("m1"));
    }
}

#[tokio::test]
async fn a_token_that_cannot_go_into_a_header_is_no_token() {
    let fixture = Fixture::new().await;
    on(TOKEN).respond_with(ok(token("two\nlines"))).mount(&fixture.server).await;
    assert_eq!(fixture.google.profile().await, Err(Error::Unavailable(Cause::NoToken)));
}

#[test]
fn only_a_listed_grant_can_lack_a_scope() {
    let all = [Scope::GmailSend, Scope::GmailRead, Scope::DriveRead];
    assert_eq!(Grant::of("").lacks(&all), []);
    assert_eq!(Grant::of(&Scope::GmailRead.url()).lacks(&all), [Scope::GmailSend, Scope::DriveRead]);
    let wider = "https://mail.google.com/ https://www.googleapis.com/auth/drive.file";
    assert_eq!(Grant::of(wider).lacks(&all), [Scope::DriveRead]);
}

#[test]
fn a_scale_shortens_an_asked_wait_to_five_seconds_or_its_scaled_length() {
    let wait = |seconds| limited(seconds).asked_wait(id("0.01")).unwrap().as_secs();
    assert_eq!([wait(2), wait(60), wait(900)], [2, 5, 9]);
    assert_eq!(MALFORMED.asked_wait(TimeScale::NORMAL), None);
}

#[tokio::test]
async fn patience_is_bounded_and_honours_the_wait_that_google_asks_for() {
    // The error, how often it comes, the scale; then success, the calls made and the milliseconds waited.
    let cases = [
        (MALFORMED, 2, "1", (true, 3, 3_000)),
        (MALFORMED, 99, "1", (false, 7, 63_000)),
        (MALFORMED, 99, "0.01", (false, 7, 630)),
        (limited(50), 1, "1", (true, 2, 50_000)),
        (limited(2), 1, "0.001", (true, 2, 2_000)),
        (limited(900), 1, "1", (false, 1, 0)),
        (Error::NotFound, 1, "1", (false, 1, 0)),
    ];
    for (error, failures, scale, expected) in cases {
        let (clock, mut calls) = (clock(), 0);
        let google = Fixture::new().await.google.on_clock(&clock, id(scale));
        let result = google
            .retry(async || {
                calls += 1;
                if calls > failures { Ok(()) } else { Err(error.clone()) }
            })
            .await;
        let waited = clock.now().duration_since(id(NOW)).as_millis();
        assert_eq!((result.is_ok(), calls, waited), expected, "{error:?} at {scale}");
    }
}
