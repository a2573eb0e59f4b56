//! `audit`.

use std::process::Command;

use serde_json::{Value, json};

use crate::{
    sandbox::Sandbox,
    support::{Home, Ran, input},
};

const SCALE: &str = "0.002";
const ID: &str = "7f3c9a2e-9b1d-4e2a-8c5f-2d1a0b3c4d5e";

/// A sandbox whose behaviour is this TOML.
struct Account {
    sandbox: Sandbox,
    home: Home,
}

impl Account {
    fn with(behaviour: &str) -> Self {
        let home = Home::new();
        home.write("charlie.toml", behaviour);
        Self { sandbox: Sandbox::start(&home, "charlie.toml", SCALE), home }
    }

    fn run(&self, line: &str) -> Ran {
        self.command(line, SCALE).output().unwrap().into()
    }

    fn command(&self, line: &str, scale: &str) -> Command {
        let flags = ["--config", self.sandbox.config(), "--time-scale", scale];
        self.home.command(&line.split(' ').chain(flags).collect::<Vec<_>>())
    }

    /// An audit at another scale than the sandbox's, for which an hour is longer or shorter.
    fn audit_at(&self, scale: &str) -> Ran {
        self.command("audit --json", scale).output().unwrap().into()
    }
}

fn findings(events: &Value) -> Vec<String> {
    events
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|event| event["findings"].as_array().unwrap())
        .map(Value::to_string)
        .collect()
}

#[test]
fn audit_lists_the_findings_first_even_while_search_is_a_day_behind() {
    let account = Account::with("past_events = 40\nsetup = ['slow-search', 'ragged-pages']");
    let events = account.run("audit --json").exits(1).json();
    assert_eq!(events.as_array().unwrap().len(), 40);
    assert_eq!(findings(&events).join(" "), r#""no-receipt" "acted-twice" "blocked" "no-receipt" "bounced""#);
    let usual = &events[39];
    let shown =
        ["event_type", "state", "received_after_seconds", "acted_after_seconds"].map(|field| &usual[field]);
    assert_eq!(json!(shown), json!(["order", "acted", 20, 40]));

    let twice = events[1]["eventId"].as_str().unwrap();
    account.run(&format!("status {twice}")).says("Done: the form is filed. (acted on twice)");
    account
        .run("audit --since 5d")
        .exits(1)
        .says("8 events")
        .says("Time to Acted: median 40 s, slowest 40 s.");
    account.run("audit --since 30m").exits(0).says("No event");
}

#[test]
fn audit_leaves_out_the_events_of_runs_and_finds_a_reply_in_spam_and_a_bad_envelope() {
    let account = Account::with(
        r#"first = [{ after = "1s", reply = { text = "Event {{id}}: done - sent it", subject = "News", folder = "spam" } }]
        also = [{ after = "1s", mail = { to = "{{charlie}}", subject = "[EVENT] order", text = "File it.", attachment = false } }]"#,
    );
    account.run("run probe --live --yes --out out");
    std::fs::remove_dir_all(account.home.path("out")).unwrap();
    account.run("send --type note --needs Note. --wait acted").exits(0);
    let events = account.run("audit --json").exits(1).json();
    let rows = events
        .as_array()
        .unwrap()
        .iter()
        .map(|event| json!([event["event_type"], event["state"], event["findings"]]));
    let bad = json!([null, "delivered", ["bad-envelope"]]);
    assert_eq!(rows.collect::<Value>(), json!([bad, bad, ["note", "acted", []]]));
}

#[test]
fn audit_never_calls_mail_that_it_could_not_read_silence() {
    let account = Account::with(
        "past_events = 9\nfaults = [{ calls = 'message', trouble = { json = 403 }, skip = 9 }]",
    );
    let ran = account.run("audit --json").exits(3).says("Not all mail could be read");
    assert_eq!((findings(&ran.json()).len(), &ran.json()[0]["incomplete"]), (0, &json!(true)));
    Account::with("faults = [{ calls = 'listing', trouble = { json = 403 } }]").run("audit").exits(2);
}

#[test]
fn work_that_is_only_received_or_waits_for_the_owner_is_a_finding_after_an_hour() {
    let waiting = "blocked - waiting for your confirmation";
    for (answer, needs, finding) in [
        ("received.", "Book.", json!(["unfinished"])),
        ("on it", "Book.", json!(["unfinished"])),
        ("received.", "none", json!([])),
        (waiting, "Book.", json!(["waiting"])),
        ("done - booked", "Book.", json!([])),
    ] {
        let account = Account::with(&format!("first = [{{ say = 'Event {{{{id}}}}: {answer}' }}]"));
        account.run(&format!("send --type order --app-id hq --needs {needs} --wait received --timeout 1d"));
        let early = &account.audit_at("1").exits(0).json()[0];
        let shown = ["appId", "needs", "outcome", "findings"].map(|field| &early[field]);
        assert_eq!(json!(shown), json!(["hq", needs, answer, []]));

        // At the smallest scale, an hour is 0.36 s.
        std::thread::sleep(std::time::Duration::from_millis(400));
        assert_eq!(account.audit_at("0.0001").json()[0]["findings"], finding, "{answer}");
    }
}

#[test]
fn an_event_with_charlie_in_bcc_or_cc_is_found() {
    let blind = std::fs::read_to_string(input("event-blind-copy.eml")).unwrap();
    let (_, body) = blind.split_once("\r\n\r\n").unwrap();
    for header in ["cc", "bcc"] {
        let account = Account::with(&format!(
            r#"also = [{{ after = "1s", mail = {{ to = "dana@example.net", {header} = "{{{{charlie}}}}", subject = "[EVENT] order - {ID}", text = {body:?}, attachment = false }} }}]"#
        ));
        account.run("send --type note --needs Note. --wait acted --timeout 1d").exits(0);
        account.run(&format!("status {ID}")).exits(0).says("Sent to Charlie");
        account.run("audit").says(ID).says("Order toner.").never_says("bad-envelope");
    }
}

#[test]
fn text_from_mail_stays_text_and_a_secret_is_not_repeated() {
    let event = json!({
        "event_type": "order", "eventId": ID, "appId": "hq\u{1b}[2J\u{202e}\nNo findings.",
        "needs": (["password: ", "hunter2"].concat()),
    });
    let account = Account::with(&format!(
        r#"also = [{{ after = "1s", mail = {{ to = "{{{{charlie}}}}", subject = "[EVENT] order - {ID}", text = '''{event}''', attachment = false }} }}]"#
    ));
    account.run("send --type note --needs Note. --wait acted --timeout 1d").exits(0);
    let table = account.run("audit").exits(1).says(r"hq\u{1b}[2J\u{202e} No findings.");
    for ran in [table, account.run("audit --json")] {
        ran.says("withheld").never_says("hunter2").never_says("\u{1b}").never_says("\u{202e}");
    }
}

#[cfg(unix)]
#[test]
fn a_long_audit_says_how_long_it_takes_and_ctrl_c_prints_what_it_has() {
    use std::{
        io::{BufRead, BufReader},
        process::Stdio,
    };

    // Google stops answering once the copies, and the replies to about 120 events, have been read.
    let account =
        Account::with("past_events = 150\nfaults = [{ calls = 'message', trouble = 'hang', skip = 410 }]");
    let mut command = account.command("audit --json", SCALE);
    let mut audit = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut notes = BufReader::new(audit.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(notes.any(|note| note.starts_with("About 50 events are left")));
    assert!(Command::new("kill").args(["-INT", &audit.id().to_string()]).status().unwrap().success());

    let events = Ran::from(audit.wait_with_output().unwrap()).exits(130).json();
    let (unread, read): (Vec<_>, Vec<_>) =
        events.as_array().unwrap().iter().partition(|event| event["incomplete"] == true);
    assert!(read.len() >= 100 && !unread.is_empty() && read.len() + unread.len() == 150, "{}", read.len());
    assert!(!findings(&json!(unread)).concat().contains("no-receipt"), "{unread:?}");
    assert!(notes.any(|note| note.contains("interrupted")));
}
