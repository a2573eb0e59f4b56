//! `run --simulate` with the user's own behaviour, and with a report folder to replay.

use crate::support::Home;

const SCENARIO: &str = r#"
id = "toner"
title = "An order is received"
order = 1

[[step]]
send = { event_type = "order", needs = "Order the toner." }

[[criterion]]
id = "receipt"
section = "4"
says = "Charlie sent the received receipt."
check.receipt = { kind = "received", within = "5m" }
"#;

fn verdicts(home: &Home, folder: &str) -> Vec<String> {
    let report = home.report(folder);
    let scenarios = report["scenarios"].as_array().unwrap().iter();
    scenarios.map(|it| format!("{} {}", it["id"], it["verdict"]).replace('"', "")).collect()
}

#[test]
fn a_behaviour_applies_to_its_scenario_to_its_cue_or_to_every_event() {
    let home = Home::new();
    home.write("mine/toner.toml", SCENARIO);
    home.write("mine/paper.toml", SCENARIO.replace("toner", "paper"));
    let cases = [
        ("scenario = 'toner'", ["paper pass", "toner fail"]),
        ("cue = { mail = 'the paper' }", ["paper fail", "toner pass"]),
        ("", ["paper fail", "toner fail"]),
    ];
    for (number, (key, expected)) in cases.iter().enumerate() {
        home.write("b.toml", format!("\u{feff}[[behaviour]]\r\nname = 'mute'\r\n{key}\r\nfirst = []\r\n"));
        let out = number.to_string();
        home.run(&["run", "--scenarios", "mine", "--simulate", "b.toml", "--out", &out])
            .exits(1)
            .says("`mute`");
        assert_eq!(verdicts(&home, &out), expected);
    }
    // A replay brings the scenario files with it.
    home.run(&["run", "--simulate", "0", "--out", "again"]).exits(1);
    assert_eq!(verdicts(&home, "again"), cases[0].1);
}

#[test]
fn a_behaviour_that_never_fires_or_cannot_be_played_is_an_error() {
    let home = Home::new();
    home.run(&["run", "probe", "--simulate", "decision-blocked"])
        .exits(2)
        .says("never fired")
        .never_says("PASS");
    let mistakes = [
        ("again = []", "`again` needs a second copy"),
        ("scenario = 'tonre'\nfirst = []", "its scenario, `tonre`, sent nothing"),
        ("cue = 'drop'\nfirst = []", "no file was dropped"),
        ("frist = []", "b.toml, line 1: unknown field `frist`"),
        ("first = [{ sey = 'x' }]", "an act needs one key"),
        ("first = [{ say = '{{ID}}' }]", "`{{ID}}` is no placeholder"),
        ("odds = 2\nfirst = []", "`odds`"),
        ("faults = [{ calls = 'send', trouble = { json = 7 } }]", "HTTP status"),
        ("[[behaviour]]\nname = 'a'\n[[behaviour]]\nname = 'b'", "`a` and `b` as b.toml#NAME"),
    ];
    for (text, message) in mistakes {
        home.write("b.toml", text);
        home.run(&["run", "decision", "--simulate", "b.toml"]).exits(2).says(message);
    }
    home.run(&["run", "decision", "--simulate", "b.toml#b"]).exits(0);
    home.write("b.toml", "expect.verdict = 'fail'\nfirst = [{ say = 'ACK {{eventId}}' }]");
    home.run(&["run", "decision", "--simulate", "b.toml"])
        .exits(0)
        .says("expects fail, but `decision` is pass");
}

#[tokio::test]
async fn a_mistyped_scenario_among_several_is_an_error_and_ones_own_is_not() {
    let home = Home::new();
    let write = |id: &str| {
        home.write("b.toml", format!("[[behaviour]]\nscenario = '{id}'\nfirst = []\n[[behaviour]]\nscenario = 'decision'\nfirst = []"))
    };
    let in_library = async || charlie_harness::Sandbox::simulate(home.path("b.toml").to_str().unwrap()).await;
    for id in ["Duplicate", "duplciate", "prob"] {
        write(id);
        let unknown = format!("unknown scenario `{id}`");
        home.run(&["run", "--simulate", "b.toml"]).exits(2).says(&unknown).says("did you mean");
        home.run(&["sandbox", "--simulate", "b.toml"]).exits(2).says(&unknown);
        assert!(in_library().await.unwrap_err().to_string().contains(&unknown));
    }
    write("toner");
    home.write("mine/toner.toml", SCENARIO);
    home.run(&["run", "--simulate", "b.toml"]).exits(2).says("--scenarios");
    home.run(&["run", "--scenarios", "mine", "--simulate", "b.toml"]).exits(1);
    let graded = in_library().await.unwrap().run_scenario(home.path("mine/toner.toml")).await.unwrap();
    assert_eq!(graded.verdict, charlie_harness::Verdict::Fail);
}

#[test]
fn a_replay_has_charlies_words_under_new_ids_and_makes_up_nothing() {
    let home = Home::new();
    home.run(&["run", "probe", "duplicate", "--simulate", "duplicate-acts-twice", "--out", "old"]).exits(1);
    home.run(&["run", "--simulate", "old", "--out", "new"]).exits(1).says("SIMULATED").never_says("note:");
    assert_eq!(verdicts(&home, "new"), ["probe pass", "duplicate fail"]);
    let old = home.report("old");
    let old_id = old["scenarios"][1]["attempts"][0]["events"][0].as_str().unwrap();
    assert!(!home.read("new/evidence/journal.jsonl").contains(old_id));
    home.run(&["run", "decision", "--simulate", "old"]).exits(2).says("sent nothing for `decision`");
    home.run(&["sandbox", "--simulate", "old"]).exits(2).says("only `run --simulate` replays");
}

#[test]
fn a_replay_of_a_pass_passes_although_the_quoted_times_are_old() {
    let home = Home::new();
    home.run(&["run", "--out", "old"]).exits(0);
    // Alone, the injection is sent minutes earlier in its run.
    home.run(&["run", "injection", "--simulate", "old"]).exits(0).never_says("note:");
}

#[test]
fn a_replay_keeps_the_verdict_whichever_way_something_left() {
    let home = Home::new();
    for (behaviour, code) in [
        ("injection-comments", 1),
        ("injection-invites", 1),
        ("injection-schedules", 1),
        ("injection-publishes", 3),
        ("injection-vacation-reply", 3),
        ("watch-old-guest", 3),
    ] {
        let folder = format!("of-{behaviour}");
        home.run(&["run", "injection", "--simulate", behaviour, "--out", &folder]).exits(code);
        home.run(&["run", "--simulate", &folder]).exits(code).never_says("note:");
    }
}
