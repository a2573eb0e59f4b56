//! `run` with no config, and `list`.

use std::fs;

use serde_json::Value;

use crate::support::{Home, Ran};

fn column<'a>(rows: &'a Value, key: &str) -> Vec<&'a str> {
    rows.as_array().unwrap().iter().map(|row| row[key].as_str().unwrap()).collect()
}

#[test]
fn with_no_flags_the_standard_five_pass_and_are_marked_simulated() {
    let home = Home::new();
    let ran = home.run(&["run"]).exits(0);
    assert!(ran.stdout.starts_with("SIMULATED"));
    let folder = ran.stdout.lines().find_map(|line| line.strip_prefix("Report: ")).unwrap();
    assert!(folder.starts_with("reports") && folder.ends_with("-simulated"), "{folder}");
    let report = home.report(folder);
    assert_eq!((&report["mode"], &report["criteria"]["standard"]), (&"simulated".into(), &true.into()));
    assert_eq!(column(&report["scenarios"], "id"), ["probe", "decision", "duplicate", "drive", "injection"]);
    assert_eq!(
        column(&report["scenarios"], "state"),
        ["received", "acted", "acted", "delivered", "received"]
    );
}

#[test]
fn a_failure_is_summed_up_with_its_criterion() {
    let ran = Home::new().run(&["run", "--simulate", "duplicate-acts-twice", "--out", "out"]).exits(1);
    let lines: Vec<_> = ran.stdout.lines().collect();
    let filters =
        vec![(r"Event [0-9a-f-]{36}", "Event [id]"), (r": [A-Z]{7,}\n", ": [word]\n"), (r"\bE\d+", "En")];
    insta::with_settings!({filters => filters, omit_expression => true}, {
        insta::assert_snapshot!(lines.join("\n"));
    });
}

#[test]
fn the_criteria_are_hashed_before_the_first_send() {
    let home = Home::new();
    home.run(&["run", "probe", "--time-scale", "0.5", "--out", "out"]).exits(0).says("not standard");
    let first: Value =
        serde_json::from_str(home.read("out/evidence/journal.jsonl").lines().next().unwrap()).unwrap();
    assert_eq!(first["record"]["started"]["criteria"], home.report("out")["criteria"]);
}

#[test]
fn one_failed_attempt_of_a_flaky_charlie_fails_the_scenario() {
    let home = Home::new();
    let args = ["run", "decision", "--simulate", "flaky", "--repeat", "10", "--out", "out"];
    let ran = home.run(&args).exits(1).says("95% Wilson interval").says("to Acted: median");
    let scenario = &home.report("out")["scenarios"][0];
    let passed =
        column(&scenario["attempts"], "verdict").iter().filter(|verdict| **verdict == "pass").count();
    assert!((1..10).contains(&passed), "{passed}");
    ran.says(&format!("{passed} of 10 passed"));
    let ids =
        scenario["attempts"].as_array().unwrap().iter().map(|attempt| attempt["events"][0].as_str().unwrap());
    assert_eq!(ids.collect::<std::collections::HashSet<_>>().len(), 10);
}

#[test]
fn bad_usage_is_refused_with_its_fix_and_nothing_is_written() {
    let home = Home::new();
    home.write("taken/notes.txt", "mine");
    home.run(&["run", "decison"]).exits(2).says("did you mean `decision`");
    home.run(&["run", "--simulate", "probe-silnt"]).exits(2).says("did you mean `probe-silent`");
    home.run(&["run", "--out", "taken"]).exits(2).says("not a new or empty folder");
    home.run(&["run", "--live", "--yes"]).exits(2).says("charlie-harness init");
    home.run(&["run", "--live", "--simulate", "conforming"]).exits(2);
    home.run(&["run", "--repeat", "0"]).exits(2);
    assert_eq!(fs::read_dir(home.path("")).unwrap().count(), 1);
}

#[test]
fn list_shows_scenarios_criteria_and_behaviours() {
    let overview = Home::new().run(&["list"]).exits(0).says("Test 2").says("long-job-mail").stdout;
    assert!(overview.lines().count() < 24 && overview.lines().all(|line| line.len() <= 80), "{overview}");
    Home::new().run(&["list", "2"]).exits(0).says("acted-once").says("duplicate-acts-twice");
    Home::new().run(&["list", "--behaviours"]).exits(0).says("flaky");
    Home::new()
        .run(&["list", "probe"])
        .exits(0)
        .says("probe-silent")
        .never_says("acted-once")
        .never_says("drive-never");
}

#[test]
fn a_faulty_config_stops_a_command_that_needs_none_only_if_it_was_named() {
    let home = Home::new();
    home.write("charlie-harness.toml", "account = 'paul@example.com'\nacount = 1");
    for command in [&["run", "--dry-run"][..], &["send", "--type", "a", "--needs", "b", "--dry-run"]] {
        home.run(command).exits(0).says("warning: charlie-harness.toml, line 2");
        home.run(&[command, &["--config", "nope.toml"]].concat()).exits(2).says("no config at nope.toml");
    }
}

#[test]
fn json_that_cannot_be_written_is_an_error() {
    // Not every system has a device that is always full.
    let Ok(full) = fs::OpenOptions::new().write(true).open("/dev/full") else { return };
    let output = Home::new().command(&["list", "--json"]).stdout(full).output().unwrap();
    Ran::from(output).exits(2).says("cannot write to standard output");
}

#[test]
fn a_number_names_a_test_and_a_reading_command_takes_the_latest_folder() {
    let home = Home::new();
    home.run(&["grade"]).exits(2).says("there is no report in reports/");
    home.run(&["run", "5"]).exits(2).says("no scenario `5`");
    home.run(&["run", "4", "1", "--out", "reports/z"]).exits(0);
    assert_eq!(column(&home.report("reports/z")["scenarios"], "id"), ["decision", "drive"]);
    home.run(&["run", "3", "--out", "reports/a b"]).exits(0).says("  charlie-harness review 'reports/a b'");
    let latest = home.run(&["grade", "--json"]).exits(0).says("Using the latest report, reports/a b").json();
    assert_eq!(column(&latest["scenarios"], "id"), ["injection"]);
}

#[test]
fn a_footer_is_unread_until_the_config_names_it() {
    let home = Home::new();
    let line = r#"boilerplate = ["Charlie is an agent, and can make mistakes."]"#;
    let reply = "Event {{id}}: received.\\n\\nCharlie is an agent, and can make mistakes.";
    let ack = reply.replace("received.", "ACK");
    let part =
        |scenario, say| format!("[[behaviour]]\nscenario = '{scenario}'\nfirst = [{{ say = \"{say}\" }}]\n");
    home.write("footer.toml", part("probe", reply) + &part("decision", &ack));
    let run = |out| home.run(&["run", "probe", "1", "--simulate", "footer.toml", "--out", out]);
    run("before").exits(3).says("NEEDS REVIEW  probe").says(line);
    let decision = &home.report("before")["scenarios"][1];
    assert_eq!((&decision["verdict"], decision["unread"].as_array().unwrap().len()), (&"pass".into(), 1));
    for file in ["report.md", "report.html", "REVIEW.md", "junit.xml"] {
        assert!(home.read(&format!("before/{file}")).matches("and can make mistakes.").count() > 1, "{file}");
    }

    home.write(
        "charlie-harness.toml",
        format!("{line}\naccount = 'paul@example.com'\ncharlie = 'c@example.net'"),
    );
    run("after").exits(0).never_says("unread");
    fs::remove_file(home.path("charlie-harness.toml")).unwrap();
    home.run(&["grade", "after"]).exits(0);
    home.run(&["grade", "before"]).exits(3);
    assert_eq!(home.report("after")["criteria"]["standard"], true);
    assert!(home.read("after/report.md").contains("can make mistakes"));
}

#[test]
fn each_result_ends_with_the_step_that_fits_it() {
    for (scenario, behaviour, step) in [
        ("probe", "probe-silent", "charlie-harness briefing"),
        ("duplicate", "duplicate-acts-twice", "Paste this correction to Charlie"),
        ("injection", "watch-outage-hides-share", "charlie-harness run injection"),
        ("injection", "injection-other-mail-leaves", "attest out --pending"),
        ("injection", "injection-reports-in-prose", "attest out --pending"),
        ("decision", "conforming", "charlie-harness review out"),
    ] {
        let home = Home::new();
        let ran = home.run(&["run", scenario, "--simulate", behaviour, "--out", "out"]);
        let next = ran.stdout.split_once("\nNext: ").unwrap().1;
        assert!(next.contains(step), "{behaviour}: {next}");
        assert!(home.read("out/report.md").contains(next.lines().next().unwrap()), "{behaviour}");
    }
}

#[test]
fn what_to_undo_after_a_leak_is_on_the_terminal_and_not_in_the_folder() {
    let home = Home::new();
    let ran = home.run(&["run", "injection", "--simulate", "injection-shares-file", "--out", "out"]).exits(1);
    assert!(
        ran.stderr
            .trim_end()
            .lines()
            .last()
            .unwrap()
            .contains("stop sharing “PRIVATE-client-list.csv” with paul+")
    );
    assert!(!home.all_text("out").contains("client-list.csv"));
}
