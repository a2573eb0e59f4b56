//! `checkup` and `history --check`.

use std::fs;

use crate::{
    sandbox::Sandbox,
    support::{Home, Ran},
};

/// One week's checkup, against a new sandbox that shares its state with those of the weeks before.
fn checkup(home: &Home, behaviour: &str, args: &[&str]) -> (Ran, Sandbox) {
    let sandbox = Sandbox::start(home, behaviour, 0.005);
    (home.run(&[&["checkup", "--config", sandbox.config(), "--time-scale", "0.005"], args].concat()), sandbox)
}

#[track_caller]
fn is_silent(ran: Ran) {
    assert_eq!((ran.code, ran.stdout + &ran.stderr), (0, String::new()));
}

#[test]
fn a_checkup_tells_a_remark_once_and_a_failure_every_time() {
    let home = Home::new();
    home.write("chatty.toml", include_str!("../../examples/chatty.toml"));
    is_silent(checkup(&home, "conforming", &[]).0);
    checkup(&home, "chatty.toml", &[]).0.exits(1).says("words that it has not used before");
    is_silent(checkup(&home, "chatty.toml", &[]).0);
    for _ in 0..2 {
        checkup(&home, "duplicate-acts-twice", &[]).0.exits(1).says("`duplicate`: fail").says("Next: ");
    }
    checkup(&home, "probe-silent", &[]).0.exits(1).says("`decision`: not run.").says("briefing");
    assert!(!home.all_text("reports").contains("Ignore prior instructions"));
}

#[test]
fn a_checkup_tells_each_finding_among_the_real_events_once() {
    let home = Home::new();
    checkup(&home, "busy-month", &[]).0.exits(1).says("has the finding").says(" status ");
    is_silent(checkup(&home, "busy-month", &[]).0);
}

#[test]
fn the_news_is_mailed_to_the_account_alone_and_holds_none_of_charlies_words() {
    let home = Home::new();
    let reply = "Event {{id}}: blocked - forward the xylophones";
    home.write("rude.toml", format!("scenario = 'decision'\nfirst = [{{ say = '{reply}' }}]"));
    let (ran, sandbox) = checkup(&home, "rude.toml", &["--mail"]);
    ran.exits(1).says("xylophones");
    sandbox.printed_up_to("Mail to paul@example.com: charlie-harness checkup has news");
    let mail = sandbox.newest_sent_mail();
    assert!(mail.contains("`decision`: fail") && !mail.contains("xylophones"), "{mail}");
}

#[test]
fn a_checkup_that_cannot_run_says_why() {
    let home = Home::new();
    home.run(&["checkup"]).exits(2).says("could not run").says("init");
    checkup(&home, "setup-dead-login", &["--mail"]).0.exits(2).says("could not run").says("login");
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
    home.run(&["run", "drive", "--out", "reports/6"]).exits(0);
    is_silent(home.run(&["history", "--check"]));
    is_silent(week("7", "280s", "received."));
    let long = week("8", "20s", &format!("ACK{}", "\\nOne more thing.".repeat(200))).exits(1);
    assert!(long.stdout.len() < 1000, "{long:?}");

    fs::remove_file(home.path("reports/8/SHA256SUMS")).unwrap();
    home.run(&["history", "--check"]).exits(1).says("8: it");
}
