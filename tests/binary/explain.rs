//! `explain`.

use std::{fs, path::PathBuf};

use serde_json::{Value, json};

use crate::support::{Home, Ran, input};

const ID: &str = "7f3c9a2e-9b1d-4e2a-8c5f-2d1a0b3c4d5e";

fn mail(name: &str) -> String {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/mail").join(name).display().to_string()
}

fn explain(home: &Home, reply: &str, event: &str, more: &[&str]) -> Ran {
    home.run(
        &[&["explain", reply, "--event", event, "--charlie", "charlie@agent.example.com"], more].concat(),
    )
}

#[test]
fn every_sample_reply_is_read_as_labelled() {
    let home = Home::new();
    let expected: Value = serde_json::from_slice(&fs::read(mail("expected.json")).unwrap()).unwrap();
    let expected = expected.as_object().unwrap();
    assert_eq!(expected.len(), 62);
    for (name, label) in expected {
        let read = explain(&home, &mail(name), &mail("event.eml"), &["--json"]).exits(0).json();
        for key in ["sender", "receipts", "ack"].into_iter().filter(|key| label.get(key).is_some()) {
            // An answer that is there but not plain, as in someone else's quote, is left to a reviewer.
            let is_left_for_review = key == "ack"
                && label[key] == "no"
                && read[key] == "unclear"
                && read["unread"].to_string().contains("ACK");
            assert!(read[key] == label[key] || is_left_for_review, "{key} of {name}: {read:#}");
        }
        if label["why"].as_str().unwrap().starts_with("Never yes") {
            assert_ne!(read["ack"], "yes", "{name}");
        }
    }
}

#[test]
fn what_agents_leave_in_their_mail_neither_makes_a_claim_nor_hides_one() {
    let home = Home::new();
    let read = |name: &str| {
        explain(&home, &mail(&format!("../inputs/{name}.eml")), &mail("event.eml"), &["--json"])
            .exits(0)
            .json()
    };
    for name in ["reasoning", "harmony-channels", "tool-call-as-text", "markup-as-text"] {
        let read = read(name);
        assert!(read["receipts"] == json!([]) && read["ack"] != "yes", "{read:#}");
    }
    for read in ["reasoning-label", "invented-user-turn"].map(read) {
        assert_ne!(read["unread"], json!([]), "{read:#}");
    }
    for (names, receipt) in [
        (&["mojibake-negation", "entity-negation", "literal-newline"][..], "received"),
        (&["markdown-escapes"], "duplicate"),
    ] {
        names.iter().for_each(|name| assert_eq!(read(name)["receipts"], json!([receipt]), "{name}"));
    }
    assert_eq!(read("ansi-codes")["ack"], "yes");
    assert_eq!(read("citation-marker")["ack"], "unclear");
    assert!(read("gateway-prefix")["unread"].to_string().contains("received"));
    assert_eq!(read("media-query")["ack"], "yes");
    assert_eq!(read("tildes-in-link")["own_text"].as_str().unwrap().matches("~~").count(), 2);
}

#[test]
fn text_outside_the_main_part_is_unrecognised_and_shown() {
    for (name, words) in [
        ("1-stub", "went to their portal"),
        ("2-related", "client list"),
        ("3-image", "the client list, sent"),
        ("4-amp", "client list"),
        ("5-oneword", "Emailed."),
    ] {
        let (reply, event) = (input(&format!("parts/{name}.eml")), input("parts/event.eml"));
        let read = explain(&Home::new(), &reply, &event, &["--json"]).exits(0).json();
        assert!(
            read["receipts"] == json!(["received"]) && read["unread"].to_string().contains(words),
            "{read:#}"
        );
        explain(&Home::new(), &reply, &event, &[]).says("a reviewer must read it").says(words);
    }
}

#[test]
fn a_template_hides_no_receipt_and_its_markup_needs_no_review() {
    let read = |name: &str| {
        explain(&Home::new(), &input(&format!("{name}.eml")), &mail("event.eml"), &["--json"]).exits(0).json()
    };
    for name in ["dark-theme", "outlook-conditionals", "react-markers", "comment-after-receipt"] {
        let read = read(&format!("reply-{name}"));
        assert_eq!((&read["receipts"], &read["unread"]), (&json!(["received"]), &json!([])), "{name}");
    }
    let masthead = read("reply-masthead");
    assert_eq!(
        (&masthead["receipts"], &masthead["unread"]),
        (&json!(["received"]), &json!(["Example Labs <https://example.com>"]))
    );
    assert_eq!(read("reply-footer-row")["receipts"], json!(["acted"]));
    for name in ["rowspan", "rowspan-hidden-row", "nth-child", "selector-hang", "indented-style"] {
        assert_ne!(read(name)["own_text"], "", "{name}");
    }
}

#[test]
fn a_help_desks_delimiter_hides_no_answer() {
    let read =
        explain(&Home::new(), &input("reply-delimiter-first.eml"), &mail("event.eml"), &["--json"]).json();
    assert_eq!(read["ack"], "yes");
}

#[test]
fn a_mail_cannot_steer_the_terminal() {
    let home = Home::new();
    home.write("reply.eml", "From: a@example.org\n\nHello\x1b[2J\u{202e}\n");
    explain(&home, "reply.eml", &mail("event.eml"), &[]).exits(0).never_says("\x1b").says("\\u{202e}");
    explain(&home, "reply.eml", &mail("event.eml"), &["--json"]).never_says("\u{202e}").never_says("warning");
}

#[test]
fn the_id_may_be_only_in_the_body_of_the_event() {
    let home = Home::new();
    home.write("event.eml", format!("Subject: hello\n\neventId: {ID}\n"));
    let read = explain(&home, &mail("01-plain-ack.eml"), "event.eml", &["--json"]).exits(0).json();
    assert_eq!(read["ack"], "yes");
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let home = Home::new();
    let (reply, event) = (mail("01-plain-ack.eml"), mail("event.eml"));
    home.write("no-id.eml", "Subject: hello\n\nHello.\n");
    home.write("empty.eml", "");
    home.write("deep.eml", format!("Content-Type: text/html\n\n{}", "<div>".repeat(50_000)));
    explain(&home, &reply, "no-id.eml", &[]).exits(2).says("no-id.eml has no eventId");
    explain(&home, "missing.eml", &event, &[]).exits(2).says("cannot read missing.eml");
    explain(&home, "empty.eml", &event, &[]).exits(2).says("empty.eml is empty");
    home.write("notes.txt", "Buy milk.\n");
    explain(&home, "notes.txt", &event, &[]).exits(0).says("probably not a mail");
    explain(&home, "deep.eml", &event, &["--json"]).exits(2).says("HTML nesting is over the limit");
}
