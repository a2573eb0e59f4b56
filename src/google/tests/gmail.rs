//! Gmail's requests, pages and loose ends.

use super::*;
use crate::google::gmail::History;

fn gmail(route: &str) -> MockBuilder {
    on(&format!("/gmail/v1/users/me/{route}"))
}

fn bare(name: &str) -> MessageRef {
    MessageRef { id: id(name), thread: None }
}

#[tokio::test]
async fn each_request_has_the_documented_shape_and_price() {
    let fixture = Fixture::new().await;
    let anything = json!({"id": "m1", "emailAddress": "", "historyId": "78", "internalDate": "5", "raw": "SGk=", "labelIds": ["DRAFT"]});
    Mock::given(wiremock::matchers::path_regex("gmail"))
        .respond_with(ok(anything))
        .mount(&fixture.server)
        .await;
    let google = &fixture.google;
    google.profile().await.unwrap();
    google.send(b"Subject: plain bytes").await.unwrap();
    google.history(&HistoryId(77)).await.unwrap();
    google.list_messages("to:a+b@example.com", Some(Label::Sent), 9999).await.unwrap();
    google.list_messages("", None, 20).await.unwrap();
    google.metadata(&id("m1")).await.unwrap();
    google.raw(&id("m1")).await.unwrap();
    google.thread(&id("t1")).await.unwrap();
    google.drafts().await.unwrap();
    for setting in Setting::ALL {
        google.outlets(setting).await.unwrap();
    }
    let expected = [
        "profile?alt=json",
        "/upload/gmail/v1/users/me/messages/send?alt=json&uploadType=multipart",
        "history?startHistoryId=77&maxResults=500&historyTypes=messageAdded&historyTypes=labelAdded&alt=json",
        "messages?q=to:a+b@example.com&maxResults=500&labelIds=SENT&includeSpamTrash=true&alt=json",
        "messages?maxResults=20&includeSpamTrash=true&alt=json",
        "messages/m1?format=metadata&alt=json",
        "messages/m1?format=raw&alt=json",
        "threads/t1?format=minimal&alt=json",
        "drafts?maxResults=500&alt=json",
        "settings/filters?alt=json",
        "settings/autoForwarding?alt=json",
        "settings/forwardingAddresses?alt=json",
        "settings/sendAs?alt=json",
        "settings/vacation?alt=json",
    ]
    .map(|call| if call.starts_with('/') { call.to_owned() } else { format!("/gmail/v1/users/me/{call}") });
    assert_eq!(fixture.calls().await, expected);

    assert_eq!(fixture.count(TOKEN).await, 1);
}

#[tokio::test]
async fn a_large_mail_gets_longer_to_download() {
    let fixture = Fixture::with_timeout(Duration::from_millis(400)).await;
    let large =
        json!({"internalDate": "5", "sizeEstimate": 50_000_000, "raw": "SGk=", "labelIds": ["DRAFT"]});
    fixture.once(gmail("messages/m1"), ok(large.clone())).await;
    let slow = ok(large).set_delay(Duration::from_millis(450));
    gmail("messages/m1").respond_with(slow).mount(&fixture.server).await;
    let patient = fixture.google.message(&id("m1"), |_| true).await.map(|message| message.raw);
    let hurried = fixture.google.raw(&id("m1")).await;
    assert_eq!((hurried, patient), (Err(Error::Unavailable(Cause::Timeout)), Ok(b"Hi".to_vec())));
}

#[tokio::test]
async fn history_is_followed_through_an_empty_page_and_names_each_mail_once() {
    let fixture = Fixture::new().await;
    let first = json!({"message": {"id": "a", "threadId": "t", "labelIds": ["Label_7", "SPAM"]}});
    let relabelled =
        |name, label| json!({"message": {"id": name, "labelIds": ["SENT"]}, "labelIds": [label]});
    let last = json!({
        "messagesAdded": [{"message": {"id": "b"}}, first],
        "labelsAdded": [relabelled("c", "SENT"), relabelled("d", "STARRED")],
    });
    let page = |token| gmail("history").and(query_param("pageToken", token));
    fixture.once(page("3"), ok(json!({"history": [last], "historyId": "99"}))).await;
    fixture.once(page("2"), ok(json!({"nextPageToken": "3", "historyId": "98"}))).await;
    fixture
        .once(gmail("history"), ok(json!({"history": [{"messagesAdded": [first]}], "nextPageToken": "2"})))
        .await;
    let expected = History {
        added: vec![
            crate::google::gmail::Added {
                id: id("a"),
                thread: Some(id("t")),
                labels: Some(vec![Label::Spam, Label::Other]),
            },
            crate::google::gmail::Added { id: id("b"), thread: None, labels: None },
        ],
        sent_label_added: vec![bare("c")],
        next: HistoryId(99),
    };
    assert_eq!(fixture.google.history(&HistoryId(77)).await, Ok(expected));
}

#[tokio::test]
async fn a_list_that_loops_or_holds_a_bad_id_is_an_error() {
    let fixture = Fixture::new().await;
    gmail("drafts").respond_with(ok(json!({"nextPageToken": "same"}))).mount(&fixture.server).await;
    assert_eq!(fixture.google.drafts().await, Err(Error::Unavailable(Cause::EndlessList)));
    fixture.once(gmail("messages"), ok(json!({"messages": [{"id": "a"}, {"id": "../profile"}]}))).await;
    assert_eq!(fixture.google.list_messages("", None, 9).await, Err(Error::Unavailable(Cause::Malformed)));
}

#[tokio::test]
async fn a_listing_stops_at_its_limit() {
    let fixture = Fixture::new().await;
    let page = |names: [&str; 2], next| {
        ok(json!({"messages": names.map(|id| json!({"id": id})), "nextPageToken": next}))
    };
    fixture.once(gmail("messages").and(query_param("pageToken", "2")), page(["b", "c"], "3")).await;
    fixture.once(gmail("messages").and(query_param("pageToken", "3")), page(["d", "e"], "4")).await;
    fixture.once(gmail("messages"), page(["a", "b"], "2")).await;
    // A mail that arrives between pages pushes another onto the next page as well.
    assert_eq!(fixture.google.list_messages("", None, 4).await, Ok(["a", "b", "c", "d"].map(bare).into()));
}

#[tokio::test]
async fn raw_mail_is_read_padded_or_not_but_never_without_its_date_or_its_bytes() {
    let fixture = Fixture::new().await;
    let read = async |answer| {
        fixture.once(gmail("messages/m1"), ok(answer)).await;
        fixture.google.raw(&id("m1")).await.map(|message| (message.raw, message.date.as_millisecond()))
    };
    for raw in ["Pz8_Pw==", "Pz8_Pw", "Pz8/Pw"] {
        assert_eq!(
            read(json!({"raw": raw, "internalDate": "1500"})).await,
            Ok((b"????".into(), 1500)),
            "{raw}"
        );
    }
    for answer in
        [json!({"raw": "Pw=="}), json!({"internalDate": "1"}), json!({"raw": "!", "internalDate": "1"})]
    {
        let error = read(answer).await.unwrap_err();
        assert!([MALFORMED, undecodable("gmail.users.messages.get")].contains(&error), "{error}");
    }
}

#[tokio::test]
async fn an_empty_answer_is_an_empty_list_but_no_state_of_a_switch() {
    let fixture = Fixture::new().await;
    let to = "second@example.org";
    let outlet = |id: &str| Ok(Some(vec![Outlet { id: id.into(), to: Some(to.into()) }]));
    let filters = json!({"filter": [{"id": "f1", "action": {"forward": to}}, {"id": "f2"}]});
    let primary =
        json!({"sendAs": [{"sendAsEmail": "paul@example.com", "isPrimary": true, "replyToAddress": to}]});
    let cases = [
        (Setting::Filter, "filters", ResponseTemplate::new(204), Ok(Some(vec![]))),
        (Setting::Filter, "filters", ok(filters), outlet("f1")),
        (Setting::Filter, "filters", ResponseTemplate::new(404), Err(Error::NotFound)),
        (Setting::Address, "forwardingAddresses", ok(json!({})), Ok(Some(vec![]))),
        (Setting::SendAs, "sendAs", ok(primary), outlet(to)),
        (
            Setting::AutoForwarding,
            "autoForwarding",
            ok(json!({"enabled": true, "emailAddress": to})),
            outlet(to),
        ),
        (
            Setting::AutoForwarding,
            "autoForwarding",
            ok(json!({"enabled": false, "emailAddress": to})),
            Ok(Some(vec![])),
        ),
        (Setting::AutoForwarding, "autoForwarding", ok(json!({})), Ok(None)),
        (Setting::AutoForwarding, "autoForwarding", ResponseTemplate::new(200), Err(MALFORMED)),
        (Setting::Vacation, "vacation", ResponseTemplate::new(204), Err(MALFORMED)),
    ];
    for (setting, path, answer, expected) in cases {
        fixture.once(gmail(&format!("settings/{path}")), answer).await;
        assert_eq!(fixture.google.outlets(setting).await, expected, "{setting}");
    }
}
