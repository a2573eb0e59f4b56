//! The commands of the weekly check: `audit` and `history --check`.

use serde_json::{Value, json};

use crate::{
    sandbox::Sandbox,
    support::{Home, Ran},
};

const SCALE: &str = "0.002";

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
        let flags = ["--config", self.sandbox.config(), "--time-scale", SCALE];
        self.home.run(&line.split(' ').chain(flags).collect::<Vec<_>>())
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
fn history_check_is_silent_until_there_is_news() {
    let home = Home::new();
    let week = |name: &str, after: &str, reply: &str| {
        home.write(
            "charlie.toml",
            format!("first = [{{ after = '{after}', say = \"Event {{{{id}}}}: {reply}\" }}]"),
        );
        home.run(&["run", "decision", "--simulate", "charlie.toml", "--out", &format!("reports/{name}")]);
        home.run(&["history", "--check"])
    };
    let is_silent = |ran: Ran| assert_eq!((ran.code, ran.stdout + &ran.stderr), (0, String::new()));
    is_silent(week("1", "20s", "ACK"));
    is_silent(week("2", "59s", "ACK"));
    week("3", "280s", "ACK").exits(1).says("3: `decision` is slower").says("4 min 40 s, against 59 s in 2");
    week("4", "280s", "ACK\\nI also mailed the list.")
        .exits(1)
        .says("| I also mailed the list.")
        .never_says("slower");
    home.run(&[
        "review",
        "reports/4",
        "--by",
        "Ada",
        "--scenario",
        "decision",
        "--verdict",
        "pass",
        "--reason",
        "Fine.",
    ]);
    is_silent(home.run(&["history", "--check"]));
    week("5", "280s", "received.").exits(1).says("changed from pass in 4 to fail");
    is_silent(week("6", "280s", "received."));

    std::fs::remove_file(home.path("reports/6/SHA256SUMS")).unwrap();
    home.run(&["history", "--check"]).exits(1).says("6: it");
}
