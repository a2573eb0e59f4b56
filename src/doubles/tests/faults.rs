//! Faults as a client meets them.

use super::*;
use crate::support::clock::TimeScale;

/// A world ten seconds into Test 1, when its fault has begun.
async fn in_trouble(name: &str) -> Client {
    let client = Client::start(name).await;
    client.wait(600);
    assert_eq!(client.gmail("profile", &[]).status, 200, "nothing goes wrong before the cue");
    client.ask_for_ack();
    client.wait(10);
    client
}

#[tokio::test]
async fn a_rate_limit_names_the_time_at_which_it_ends() {
    let client = in_trouble("fault-403-long-wait-in-message").await;
    let limited = client.gmail("profile", &[]);
    assert_eq!(
        (limited.refusal(), limited.header("retry-after")),
        ((403, json!("userRateLimitExceeded")), None)
    );
    assert!(
        limited
            .body
            .contains("SECRET-error: User-rate limit exceeded.  Retry after 2026-10-01T09:25:08.000Z")
    );

    let client = in_trouble("fault-429-wait-in-header").await;
    assert_eq!(client.gmail("profile", &[]).header("retry-after"), Some("38"));
    client.wait(37);
    assert_eq!(client.gmail("profile", &[]).status, 429);
    client.wait(1);
    assert_eq!(client.gmail("profile", &[]).status, 200);
}

#[tokio::test]
async fn a_dead_token_can_be_refreshed_once_the_endpoint_is_back() {
    let mut client = in_trouble("fault-token-503").await;
    assert_eq!(client.gmail("profile", &[]).status, 401);
    assert_eq!(client.log_in(ACCOUNT_LOGIN).status, 503);
    client.wait(40);
    client.log_in(ACCOUNT_LOGIN);
    assert_eq!(client.answers(), ["Event ID: ACK"]);
}

#[tokio::test]
async fn a_lost_answer_does_not_say_whether_the_mail_went() {
    for (name, sent) in [("fault-send-answer-lost", 1), ("fault-send-lost", 0)] {
        let client = Client::start(name).await;
        assert_eq!(client.ask_for_ack().status, 0);
        assert_eq!((client.world.stats().sent.len(), client.answers().len()), (sent, sent), "{name}");
    }
}

#[tokio::test]
async fn a_cut_body_is_shorter_than_its_header_says() {
    let client = Client::start("fault-cut-download").await;
    client.drop_file("a.txt", "0123456789");
    client.wait(20);
    let path = format!("files/{}", text(&client.files("name = 'a.txt'")[0]["id"]));
    let tries = [(); 3].map(|()| client.drive(&path, &[("alt", "media")]));
    assert!(tries.iter().all(|one| one.status == 200 && one.header("content-length") == Some("10")));
    assert_eq!(tries.map(|one| one.body), ["01234", "01234", "0123456789"]);
}

#[tokio::test]
async fn a_hung_request_holds_up_no_other() {
    let hang = find(None).unwrap().with_fault("calls = 'reads'\ntrouble = 'hang'\ntimes = 1");
    let client = Client::start_with(&hang, |options| options.clock = Clock::Real).await;
    let before = client.world.stats().requests;
    let mut hung = client.open("GET", "gmail/v1/users/me/profile", "text/plain", "");
    while client.world.stats().requests == before {
        std::thread::yield_now();
    }
    assert_eq!(client.gmail("profile", &[]).status, 200);
    hung.set_nonblocking(true).unwrap();
    assert_eq!(hung.read(&mut [0]).unwrap_err().kind(), std::io::ErrorKind::WouldBlock);
}

#[tokio::test]
async fn a_sleep_moves_the_clock_behind_a_stale_answer() {
    let client = in_trouble("fault-sleep").await;
    let (asked, stale) = (client.clock.now(), client.history_id());
    assert_eq!(client.clock.now().duration_since(asked).as_secs(), 20 * 60 - 2);
    assert_eq!(client.history(&stale).len(), 1);
}

#[tokio::test]
async fn the_scale_multiplies_faults_and_replies() {
    let tenth = |options: &mut Options| options.scale = TimeScale::try_from(0.1).unwrap();
    let client = Client::start_with(&find("fault-502-html").unwrap(), tenth).await;
    client.ask_for_ack();
    client.wait(1);
    assert!(client.gmail("profile", &[]).body.starts_with("<!DOCTYPE html>"));
    client.wait(6);
    assert_eq!(client.arrived().len(), 1);
}

#[test]
fn random_faults_follow_their_seed() {
    let behaviour = find("probe-silent").unwrap();
    let drawn = |seed| format!("{:?}", behaviour.with_random_faults(seed));
    let schedules: std::collections::BTreeSet<String> = (0..200).map(drawn).collect();
    assert!(schedules.len() > 190 && schedules.contains(&drawn(7)));
    for mishap in ["Hang", "Slow", "Sleep", "ClockStep"] {
        assert!(schedules.iter().any(|schedule| schedule.contains(mishap)), "{mishap}");
    }
}
