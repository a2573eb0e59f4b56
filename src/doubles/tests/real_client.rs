//! The doubles and the harness's own client, each written from Google's documentation, agree.

use super::*;
use crate::{
    config::Config,
    google::{Cause, Google, SendError, preflight},
    support::clock::TimeScale,
};

async fn connect(name: &str) -> (Client, Config, Google) {
    let client = Client::start(name).await;
    let config = Config::load(Some(&client.world.config_path())).unwrap();
    let google = preflight::account(&config, &client.clock, TimeScale::NORMAL).await.unwrap();
    (client, config, google)
}

fn event() -> Vec<u8> {
    format!("To: {CHARLIE}\r\nSubject: [EVENT]\r\n\r\neventId: {ID}\r\nneeds: {ASK_FOR_ACK}\r\n").into_bytes()
}

#[tokio::test]
async fn the_client_reads_gmail_and_drive_through_ragged_pages() {
    let (client, config, google) = connect("fault-ragged-pages").await;
    let profile = google.profile().await.unwrap();
    let sent = google.send(&event()).await.unwrap();
    client.drop_file("a.txt", "hello");
    client.wait(25);

    let added = google.history(&profile.history_id).await.unwrap().added;
    assert_eq!((added.len(), &added[0].id), (2, &sent.id));
    let reply = Mail::parse(google.raw(&added[1].id).await.unwrap().raw);
    assert!(reply.text.starts_with(&format!("Event {ID}: ACK")));
    assert_eq!(google.thread(&sent.thread.unwrap()).await.unwrap().len(), 2);
    assert!(google.drafts().await.unwrap().is_empty());

    let file = google.some_latest_files(Default::default(), 1).await.unwrap().remove(0);
    assert_eq!(file.parents, [google.find_folder(&config.drive.folder).await.unwrap().unwrap()]);
    assert_eq!(google.download(&file.id).await.unwrap(), b"hello");
    assert!(google.permissions(&file).await.unwrap()[0].owner);
}

#[tokio::test]
async fn the_client_knows_each_fault_for_what_it_is() {
    let limited = |answer| format!("rate limit was reached: gmail.users.getProfile got status {answer}");
    for (name, expected) in [
        ("fault-401", String::new()),
        ("fault-401-for-good", "the login: the request for a token got invalid_grant; run".into()),
        (
            "fault-403-wait-in-header",
            limited("403, userRateLimitExceeded, PERMISSION_DENIED; try again in 38 s"),
        ),
        (
            "fault-429-wait-in-message",
            limited("429, rateLimitExceeded, RESOURCE_EXHAUSTED; try again in 38 s"),
        ),
        ("fault-502-html", "Google has trouble: gmail.users.getProfile got status 502;".into()),
        ("fault-dropped-connection", Cause::ConnectionLost.to_string()),
        ("fault-hang", String::new()),
        ("fault-hang-for-good", Cause::Timeout.to_string()),
    ] {
        let (client, _, google) = connect(name).await;
        google.send(&event()).await.unwrap();
        client.wait(10);
        let error = google.profile().await.err().map(|error| error.to_string()).unwrap_or_default();
        assert!(error.contains(&expected) && error.is_empty() == expected.is_empty(), "{name}: {error}");
    }
    let (client, _, google) = connect("fault-send-answer-cut").await;
    assert!(matches!(google.send(&event()).await, Err(SendError::Unknown(_))));
    assert_eq!(client.world.stats().sent.len(), 1);
}
