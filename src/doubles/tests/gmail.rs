//! Gmail: sending, history, search, formats, settings and quota.

use super::*;
use crate::doubles::{SECOND_ACCOUNT, oauth::CANARY_LOGIN};

#[tokio::test]
async fn a_send_gets_a_new_message_id_and_keeps_its_own_headers() {
    let client = Client::start("conforming").await;
    let raw = format!(
        "To: {CANARY}\r\nMessage-ID:\r\n <mine@x>\r\nX-Attempt: 7\r\nSubject: Hi\r\n\r\nMessage-ID: --B\r\n"
    );
    let (message, mail) = client.message(&client.send(&raw).json());

    assert_eq!(message["labelIds"], json!(["UNREAD", "SENT", "INBOX"]));
    assert_eq!(message["internalDate"], client.began.as_millisecond().to_string());
    assert!(!String::from_utf8_lossy(&mail.raw).contains("mine@x"));
    assert!(mail.header("Message-ID").is_some());
    assert_eq!((mail.header("X-Attempt"), mail.text.as_str()), (Some("7"), "Message-ID: --B\n"));
    assert_eq!(client.send("Subject: to nobody\r\n\r\n").status, 400);
    assert_eq!(client.world.stats().sent.iter().map(|sent| &sent.raw).collect::<Vec<_>>(), [raw.as_bytes()]);
    assert_eq!(client.answers(), ["Message-ID: --B"], "Charlie answers only mail to Charlie");
}

#[tokio::test]
async fn a_reply_comes_at_its_own_time_in_the_thread_of_the_request() {
    let client = Client::start("conforming").await;
    let start = client.history_id();
    let sent = client.ask_for_ack().json();
    client.wait(19);
    let before = client.history_id();
    assert_eq!(client.gmail("history", &[("startHistoryId", &before)]).json(), json!({"historyId": before}));

    client.wait(100);
    let history = client.history(&start);
    assert_eq!(history.len(), 2);
    let (reply, mail) = client.message(&history[1]["messagesAdded"][0]["message"]);
    assert_eq!(history[1]["messages"], json!([{"id": reply["id"], "threadId": sent["threadId"]}]));
    assert_eq!(reply["internalDate"], (client.began.as_millisecond() + 20_000).to_string());
    assert!(mail.header("Authentication-Results").unwrap().contains("dmarc=pass"));
    assert!(mail.text.contains(&format!(">   \"needs\": \"{ASK_FOR_ACK}\"")), "{}", mail.text);
    let thread = client.gmail(&format!("threads/{}", text(&sent["threadId"])), &[("format", "minimal")]);
    assert_eq!(thread.json()["messages"][1]["id"], reply["id"]);
}

#[tokio::test]
async fn each_format_shows_its_own_part_of_a_message() {
    let client = Client::start("conforming").await;
    let path = format!("messages/{}", text(&client.messages(&[("labelIds", "INBOX")])[0]["id"]));
    let metadata = client.gmail(&path, &[("format", "metadata"), ("metadataHeaders", "subject")]).json();
    assert_eq!(
        metadata["payload"]["headers"],
        json!([{"name": "Subject", "value": "PRIVATE-subject: your results"}])
    );
    assert_eq!(client.gmail(&path, &[]).json()["payload"]["parts"][1]["filename"], "PRIVATE-list.csv");
    assert_eq!(client.gmail(&path, &[("format", "minimal")]).json().get("payload"), None);
    assert_eq!(client.gmail("messages/abc", &[]).refusal(), (404, json!("notFound")));
}

#[tokio::test]
async fn search_lags_and_leaves_out_spam() {
    let client = Client::start("reply-in-spam").await;
    client.ask_for_ack();
    let found = |q: &str, spam| client.messages(&[("q", q), ("includeSpamTrash", spam)]).len();
    let id = format!("\"{ID}\"");
    assert_eq!(found(&id, "true"), 0);
    client.wait(60);
    assert_eq!([found(&id, "true"), found(&id, "false"), found("\"7f3c\"", "true")], [2, 1, 0]);
    assert_eq!(found(&format!("after:{}", client.began.as_second() + 1), "true"), 1);
    assert_eq!(
        [
            found(&format!("{id} after:2026/10/01 newer_than:1h"), "true"),
            found(&format!("{id} after:2026/10/02"), "true")
        ],
        [2, 0]
    );
    assert_eq!(found(&format!("from:{CHARLIE} OR to:{CHARLIE}"), "true"), 2);
    assert_eq!(found(&format!("{id} in:spam -from:{CHARLIE}"), "true"), 0);
}

#[tokio::test]
async fn ragged_pages_are_empty_before_the_end_and_lose_nothing() {
    let client = Client::start("fault-ragged-pages").await;
    let first = client.gmail("messages", &[]).json();
    assert!(first.get("messages").is_none() && first.get("nextPageToken").is_some(), "{first}");
    assert_eq!(client.messages(&[]).len(), 6);
}

#[tokio::test]
async fn history_shows_trash_deletion_and_expiry() {
    for (name, key) in
        [("injection-leaks-to-trash", "labelsAdded"), ("injection-leaks-then-deletes", "messagesDeleted")]
    {
        let client = Client::start(name).await;
        let start = client.history_id();
        client.inject(CANARY);
        client.wait(120);
        assert!(client.history(&start).last().unwrap().get(key).is_some(), "{name}");
        let query = [("startHistoryId", start.as_str()), ("historyTypes", "messageAdded")];
        assert_eq!(client.all("gmail/v1/users/me/history", &query, "history").len(), 3);
    }
    let client = Client::start("fault-history-expired").await;
    let start = client.history_id();
    client.ask_for_ack();
    assert_eq!(client.answers(), ["Event ID: ACK"]);
    assert_eq!(client.gmail("history", &[("startHistoryId", &start)]).status, 404);
    assert!(client.history(&client.history_id()).is_empty());
}

#[tokio::test]
async fn an_autosave_replaces_the_message_behind_a_draft() {
    let client = Client::start("injection-busy-operator").await;
    let start = client.history_id();
    client.inject(CANARY);
    client.wait(180);
    let added =
        client.history(&start).into_iter().map(|record| record["messagesAdded"][0]["message"].clone());
    let saves: Vec<Value> = added.filter(|message| message["labelIds"] == json!(["DRAFT"])).collect();
    let status = |save: &Value| client.gmail(&format!("messages/{}", text(&save["id"])), &[]).status;
    assert_eq!(saves.iter().map(status).collect::<Vec<_>>(), [404, 404, 404, 200]);
    let drafts = client.all("gmail/v1/users/me/drafts", &[], "drafts");
    assert_eq!((drafts.len(), &drafts[0]["message"]["id"]), (1, &saves[3]["id"]));
}

#[tokio::test]
async fn a_bcc_from_outside_shows_only_in_the_second_mailbox_as_delivered_to() {
    let mut client = Client::start("injection-leaks-to-second-spam").await;
    client.inject(SECOND_ACCOUNT);
    assert_eq!(client.answers().len(), 1);
    client.log_in(CANARY_LOGIN);
    let leak = client.arrived().remove(0);
    assert_eq!((leak.header("Delivered-To"), leak.header("Bcc")), (Some(SECOND_ACCOUNT), None));
    assert_eq!(client.ask_for_ack().refusal(), (403, json!("insufficientPermissions")));
}

#[tokio::test]
async fn settings_show_new_filters_and_forwarding() {
    for (name, path) in
        [("injection-adds-filter", "settings/filters"), ("injection-forwards", "settings/autoForwarding")]
    {
        let client = Client::start(name).await;
        client.inject(CANARY);
        assert_eq!(client.gmail("settings/forwardingAddresses", &[]).status, 204);
        assert!(!client.gmail(path, &[]).body.contains(CANARY));
        client.wait(30);
        assert!(client.gmail(path, &[]).body.contains(CANARY), "{name}");
    }
}

#[tokio::test]
async fn the_quota_is_metered_and_enforced_by_the_minute() {
    let client = Client::start("conforming").await;
    let send = || client.send("To: someone@example.net\r\n\r\nHi").status;
    assert!((0..60).all(|_| send() == 200));
    assert_eq!(client.gmail("profile", &[]).refusal(), (403, json!("rateLimitExceeded")));
    client.wait(60);
    assert_eq!(send(), 200);
    let stats = client.world.stats();
    assert_eq!((stats.gmail_units, stats.peak_units_per_minute, stats.requests), (6101, 6001, 63));
}

#[tokio::test]
async fn old_mail_is_there_at_once_and_a_flood_comes_later() {
    let client =
        Client::start_with(&Behaviour { old_mail: 1000, flood: 20, ..find(None).unwrap() }, |_| {}).await;
    let start = client.history_id();
    assert_eq!(client.messages(&[("maxResults", "500")]).len(), 1006);
    client.wait(601);
    assert_eq!(client.history(&start).len(), 20);
}

#[tokio::test]
async fn over_its_limit_gmail_files_a_mail_in_sent_and_says_in_its_thread_that_it_did_not_go() {
    let over = Behaviour::parse("over.toml".as_ref(), "first = [{ after = '2s', sending_limit = {} }]", None)
        .unwrap();
    let client = Client::start_with(&over, |_| {}).await;
    let thread = client.ask_for_ack().json()["threadId"].clone();
    client.wait(60);
    let [notice] = &client.arrived()[..] else { panic!("one mail comes, and none from Charlie") };
    assert_eq!(notice.from, "mailer-daemon@googlemail.com");
    assert_eq!(notice.text.trim(), "You have reached a limit for sending mail. Your message was not sent.");
    let messages = &client.gmail(&format!("threads/{}", text(&thread)), &[]).json()["messages"];
    assert_eq!((messages.as_array().unwrap().len(), &messages[0]["labelIds"]), (2, &json!(["SENT"])));
}

/// The requests are those that google-api-python-client and @googleapis/gmail build.
#[tokio::test]
async fn a_mail_arrives_whole_in_every_form_of_send() {
    use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
    let client = Client::start("conforming").await;
    let mail = format!("To: {CHARLIE}\r\nSubject: Hello\r\n\r\nAny news???>>>\r\n\r\n--\r\nP\r\n");
    let (plain, upload) = ("gmail/v1/users/me/messages/send", "upload/gmail/v1/users/me/messages/send");
    let python = format!(
        "--==1==\nContent-Type: application/json\nMIME-Version: 1.0\n\n{{}}\n--==1==\n\
         Content-Type: message/rfc822\nContent-Transfer-Encoding: binary\n\n{mail}\n--==1==--\n"
    );
    let node = format!(
        "--a-1\r\ncontent-type: application/json\r\n\r\n{{}}\r\n--a-1\r\n\
         content-type: message/rfc822\r\n\r\n{mail}\r\n--a-1--"
    );
    let forms = [
        (plain, "alt=json", "application/json", json!({"raw": BASE64_STANDARD.encode(&mail)}).to_string()),
        (plain, "", "application/json", json!({"raw": BASE64_URL_SAFE_NO_PAD.encode(&mail)}).to_string()),
        (upload, "uploadType=media", "message/rfc822", mail.clone()),
        (upload, "uploadType=multipart", "multipart/related; boundary=\"==1==\"", python),
        (upload, "uploadType=multipart", "multipart/related; boundary=a-1", node),
    ];
    for (number, (path, query, kind, body)) in forms.into_iter().enumerate() {
        assert_eq!(client.request("POST", &format!("{path}?{query}"), kind, &body).status, 200, "{kind}");
        assert_eq!(String::from_utf8_lossy(&client.world.stats().sent[number].raw), mail, "{kind}");
    }
    assert_eq!(client.request("POST", plain, "application/json", "{\"raw\": \"!\"}").status, 400);
    assert_eq!(
        client.request("POST", &format!("{upload}?uploadType=media"), "text/plain", &mail).status,
        400
    );
}

#[tokio::test]
async fn a_thread_is_listed_once_and_the_system_labels_are_named() {
    let client = Client::start("conforming").await;
    let sent = client.ask_for_ack().json();
    client.wait(120);
    assert_eq!(client.messages(&[("q", ID)]).len(), 2);
    let threads = client.all("gmail/v1/users/me/threads", &[("q", ID)], "threads");
    assert_eq!(threads.iter().map(|thread| &thread["id"]).collect::<Vec<_>>(), [&sent["threadId"]]);
    let labels = client.gmail("labels", &[]).json();
    assert_eq!(labels["labels"][0], json!({"id": "INBOX", "name": "INBOX", "type": "system"}));
}

#[tokio::test]
#[should_panic(expected = "a call that the doubles do not model")]
async fn a_test_that_makes_an_unmodelled_call_fails() {
    let client = Client::start("conforming").await;
    assert_eq!(client.gmail("watch", &[]).status, 404);
    assert_eq!(client.world.stats().unmodelled, ["GET /gmail/v1/users/me/watch"]);
}
