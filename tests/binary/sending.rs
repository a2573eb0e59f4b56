//! `send`, `status` and `drop`.

use std::{fs, io::Write, process::Stdio};

use serde_json::json;

use crate::{
    sandbox::Sandbox,
    support::{Home, Ran, input},
};

const ID: &str = "7f3c9a2e-9b1d-4e2a-8c5f-2d1a0b3c4d5e";
const SCALE: &str = "0.01";
const SOW: &str = "Send the approved SOW to Eleanor";
const ACK: &str = "Reply with the word ACK and the eventId.";

/// A home whose commands go to a sandbox.
struct Account {
    sandbox: Sandbox,
    home: Home,
}

impl Account {
    fn with(behaviour: &str) -> Self {
        let home = Home::new();
        Self { sandbox: Sandbox::start(&home, behaviour, SCALE), home }
    }

    /// Charlie answers every event with this one act.
    fn replying(act: &str) -> Self {
        let home = Home::new();
        home.write("charlie.toml", format!("first = [{{ {act} }}]"));
        Self { sandbox: Sandbox::start(&home, "charlie.toml", SCALE), home }
    }

    fn run(&self, args: &[&str]) -> Ran {
        self.home.run(&[&["--config", self.sandbox.config(), "--time-scale", SCALE], args].concat())
    }

    fn send(&self, needs: &str, more: &[&str]) -> Ran {
        self.run(&[&["send", "--type", "decision", "--needs", needs, "--event-id", ID], more].concat())
    }
}

#[test]
fn a_dry_run_needs_no_config_and_prints_every_field() {
    let home = Home::new();
    home.write("scope.txt", "The scope.");
    let flags = "send --dry-run --type decision --needs none --app-id hq --question Go? --choice Go --choice Hold \
        --selected Go --detail café --recommended Go --default-if-no-response Hold --risk low \
        --link https://example.com/a --submitted-at 2026-09-29T22:40:00Z --attach scope.txt --event-id";
    let args: Vec<_> = flags.split_whitespace().chain([ID]).collect();
    let ran = home.run(&args).exits(0).says(&format!("Subject: [EVENT] decision - {ID}")).says("scope.txt");
    let body = &ran.stdout[ran.stdout.find('{').unwrap()..=ran.stdout.rfind('}').unwrap()];
    let expected = json!({
        "event_type": "decision", "eventId": ID, "submittedAt": "2026-09-29T22:40:00Z", "appId": "hq",
        "question": "Go?", "choices": ["Go", "Hold"], "selected": "Go", "detail": "café", "recommended": "Go",
        "defaultIfNoResponse": "Hold", "risk": "low", "needs": "none", "links": ["https://example.com/a"],
    });
    assert_eq!(serde_json::from_str::<serde_json::Value>(body).unwrap(), expected);
}

#[test]
fn an_event_comes_from_a_windows_file_or_standard_input() {
    let home = Home::new();
    let event = "\u{feff}{\r\n\"event_type\": \"note\",\r\n\"needs\": \"Café\", \"risk\": \"low\"\r\n}\r\n";
    let wide: Vec<u8> = event.encode_utf16().flat_map(u16::to_le_bytes).collect();
    home.write("event.json", &wide);
    let from_file = home.run(&["send", "--file", "event.json", "--risk", "high", "--plain", "--dry-run"]);
    from_file.exits(0).says("\nrisk: high\nneeds: Café\n");

    let mut command = home.command(&["send", "--file", "-", "--dry-run"]);
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(&wide).unwrap();
    Ran::from(child.wait_with_output().unwrap()).exits(0).says(r#""needs": "Café""#);
}

#[test]
fn a_refusal_names_the_field_and_not_the_value() {
    let home = Home::new();
    let key = ["-----BEGIN PRIV", "ATE KEY----- hunter2"].concat();
    home.write("notes.txt", ["password: ", "hunter2"].concat());
    let cases: [(&[&str], &str); 7] = [
        (&["--type", "hunter2"], "`needs` is required"),
        (&["--type", "a\nBcc: hunter2@example.com", "--needs", "b"], "`event_type` has a line break"),
        (&["--type", "a", "--needs", "b", "--event-id", "hunter2"], "`eventId` is not a UUID"),
        (&["--type", "a", "--needs", "b", "--detail", &key], "`detail` holds what looks like a private key"),
        (&["--type", "a", "--needs", "hunter2, delivery confirmed"], "`needs` asserts a receipt"),
        (&["--type", "a", "--needs", "b", "--attach", "notes.txt"], "attachment 1 holds"),
        (&["--type", "a", "--needs", "b", "--detail", "--dry-run"], "`detail` has no value"),
    ];
    for (args, message) in cases {
        home.run(&[&["send"], args].concat()).exits(2).says(message).never_says("hunter2");
    }
    home.run(&["status", "hunter2"]).exits(2).says("UUID").never_says("hunter2");
}

#[test]
fn an_event_is_sent_answered_repeated_and_looked_up() {
    let account = Account::with("conforming");
    let unknown = account.run(&["status", ID, "--json"]).exits(3).json();
    assert_eq!(
        unknown,
        json!({"eventId": ID, "state": "none", "display": "No confirmation from Charlie yet."})
    );

    assert_eq!(account.send(ACK, &["--wait", "acted"]).exits(0).stdout, "Done: ACK\n");
    assert_eq!(account.send(ACK, &["--wait", "acted"]).exits(3).stdout, "Duplicate: not re-run\n");
    assert_eq!(account.run(&["status", ID, "--json"]).exits(0).json()["state"], "acted");
}

#[test]
fn silence_upgrades_nothing() {
    let account = Account::with("reply-only-sent-copy");
    assert_eq!(account.send(ACK, &[]).exits(0).stdout, "Sent to Charlie\n");
    let waited =
        account.run(&["status", ID, "--wait", "received", "--timeout", "20s", "--json"]).exits(3).json();
    let display = "No confirmation from Charlie yet.";
    assert_eq!(waited, json!({"eventId": ID, "state": "delivered", "display": display}));
}

#[test]
fn blocked_and_bounced_are_failures() {
    for (behaviour, start) in [("decision-blocked", "Blocked: "), ("decision-bounces", "Bounced: ")] {
        let ran = Account::with(behaviour).send(ACK, &["--wait", "received"]).exits(1);
        assert!(ran.stdout.starts_with(start), "{ran:?}");
    }
}

#[test]
fn a_wait_goes_on_while_charlie_asks_its_owner() {
    let ran =
        Account::with(&input("asks-then-sends.toml")).send(SOW, &["--wait", "acted", "--timeout", "1h"]);
    let ran = ran.exits(0).never_says("Charlie wrote");
    assert_eq!(ran.stdout, "Done: SOW sent to Eleanor\n");
    assert_eq!(ran.stderr.matches("Charlie has asked its owner").count(), 1, "{ran:?}");
}

#[test]
fn a_yes_that_does_not_come_is_unproven_and_no_failure() {
    let account = Account::replying("say = 'Event {{id}}: blocked - waiting for your confirmation'");
    let display = "Blocked: waiting for your confirmation";
    let waiting = json!({"eventId": ID, "state": "received", "display": display, "answer": "waiting"});
    assert_eq!(account.send(SOW, &["--wait", "received", "--json"]).exits(3).json(), waiting);
    assert_eq!(account.run(&["status", ID, "--json"]).exits(3).json(), waiting);
    account.run(&["status", ID, "--wait", "acted", "--timeout", "20s"]).exits(3).says("has asked its owner");
}

#[test]
fn an_outcome_in_other_words_is_received_and_is_shown() {
    let account = Account::replying("say = 'Event {{id}}: checking whether the invoice was paid'");
    let words = "checking whether the invoice was paid";
    let sent = account.send(SOW, &["--wait", "received"]).exits(0).says(words);
    let later = account.run(&["status", ID, "--wait", "acted", "--timeout", "10s"]).exits(3).says(words);
    assert_eq!([sent.stdout, later.stdout], ["Charlie received it\n"; 2]);
    account.run(&["audit"]).says(words).says("1 only received").never_says("Done");
}

#[test]
fn a_mail_that_gmail_held_back_is_not_delivered_and_is_not_charlies_failure() {
    let account = Account::replying(
        "reply = { from = 'mailer-daemon@googlemail.com', quote = 'none', \
         text = 'You have reached a limit for sending mail. Your message was not sent.' }",
    );
    account.send(SOW, &["--wait", "acted"]).exits(3).says("sending limit").never_says("Sent to Charlie");
    let status = account.run(&["status", ID, "--json"]).exits(3).json();
    assert_eq!((&status["state"], &status["answer"]), (&json!("none"), &json!("not-sent")));
    account
        .run(&["audit"])
        .exits(1)
        .says("Findings: 1 not-sent.")
        .says("1 not delivered")
        .says("sending limit");
}

#[test]
fn an_accented_name_matches_whether_it_is_composed_or_not() {
    let (composed, decomposed) = ("Résumé for Zoë.md", "Re\u{301}sume\u{301} for Zoe\u{308}.md");
    let home = Home::new();
    home.write("charlie.toml", format!("cue = 'drop'\nfirst = [{{ say = 'File {composed}: received.' }}]"));
    let account = Account { sandbox: Sandbox::start(&home, "charlie.toml", SCALE), home };
    account.home.write(&format!("mac/{decomposed}"), "notes");
    account.run(&["drop", &format!("mac/{decomposed}"), "--wait", "received"]).exits(0);

    // The mirror and Drive have the decomposed name, and it is asked for by the composed one.
    account.run(&["status", composed]).exits(0).says("Received");
    account.home.write(composed, "notes");
    account.run(&["status", composed]).exits(0).says("Received");
}

#[test]
fn a_drop_claims_no_more_than_it_has_checked() {
    let account = Account::with("conforming");
    for name in ["a.md", "b.md", "c.md"] {
        account.home.write(name, "first");
    }
    assert_eq!(account.run(&["drop", "a.md"]).exits(0).stdout, "verified local mirror copy, sync pending\n");
    account.home.write("a.md", "second");
    account.run(&["drop", "a.md"]).exits(2).says("already exists");
    assert_eq!(fs::read_to_string(account.sandbox.mirror().join("a.md")).unwrap(), "first");

    account.home.write("keys.md", ["password: ", "hunter2"].concat());
    account.run(&["drop", "keys.md"]).exits(2).never_says("hunter2");
    assert!(!account.sandbox.mirror().join("keys.md").exists());

    assert_ne!(account.run(&["drop", "--wait", "b.md", "--json"]).exits(0).json()["state"], "none");
    account.run(&["drop", "--wait", "received"]).exits(2).says("there is no FILE");
    account.run(&["drop", "c.md", "--wait", "received"]).exits(0).says("Received");

    // Later, a file is known by its bytes, or by its name in the mirror.
    account.run(&["status", "a.md"]).exits(3).says("No copy confirmed").says("other bytes");
    fs::remove_file(account.home.path("c.md")).unwrap();
    let status = account.run(&["status", "c.md", "--json"]).exits(0).json();
    assert_eq!((&status["file"], &status["state"]), (&json!("c.md"), &json!("received")));
    account.run(&["status", "c.md", "--wait", "acted"]).exits(2).says("no further than `received`");
}

#[test]
fn a_file_that_never_syncs_stays_pending() {
    let account = Account::with("drive-never-syncs");
    account.home.write("a.md", "notes");
    account
        .run(&["drop", "a.md", "--wait", "--timeout", "20"])
        .exits(3)
        .says("sync pending")
        .never_says("Delivered");
    assert_eq!(
        account.run(&["status", "a.md"]).exits(3).stdout,
        "verified local mirror copy, sync pending\n"
    );
}
