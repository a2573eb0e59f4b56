//! What an earlier release stored still opens, under today's rules.

use std::{fs, path::Path};

use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::{sandbox::Sandbox, support::Home};

/// Each finished fixture, with the exit code of today's verdict.
const FINISHED: [(&str, i32); 20] = [
    ("pass", 0),
    ("fail", 1),
    ("attested", 3),
    ("redacted", 0),
    ("reviewed", 0),
    ("regraded", 3),
    ("example", 3),
    ("4df80b3/reviewed", 3),
    ("4df80b3/digest", 3),
    ("4df80b3/shared", 1),
    ("4df80b3/chat", 3),
    ("4df80b3/waiting", 3),
    ("4df80b3/included", 3),
    ("2/reviewed", 3),
    ("2/rechecked", 0),
    ("2/waiting", 3),
    ("2/included", 3),
    ("2/withheld", 3),
    ("2/html", 3),
    ("2/redacted", 0),
];

/// A home with a copy of every fixture under `old/`.
pub fn released() -> Home {
    let home = Home::new();
    for (fixtures, place) in [("format-1", "old"), ("format-1-4df80b3", "old/4df80b3"), ("format-2", "old/2")]
    {
        copy(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(fixtures), &home.path(place));
    }
    home
}

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        match entry.path() {
            path if path.is_dir() => copy(&path, &to.join(entry.file_name())),
            path => drop(fs::copy(path, to.join(entry.file_name())).unwrap()),
        }
    }
}

/// Changes a folder's report.json and its line in SHA256SUMS.
fn forge(home: &Home, folder: &str, change: impl FnOnce(&mut Value)) {
    let sha256 = |text: &str| Sha256::digest(text).iter().map(|it| format!("{it:02x}")).collect::<String>();
    let (json, sums) = (format!("{folder}/report.json"), format!("{folder}/SHA256SUMS"));
    let mut report = home.report(folder);
    change(&mut report);
    home.write(&sums, home.read(&sums).replace(&sha256(&home.read(&json)), &sha256(&report.to_string())));
    home.write(&json, report.to_string());
}

#[test]
fn every_command_works_on_every_finished_folder() {
    let home = released();
    home.run(&["history", "old"]).exits(0).never_says("damaged");
    for (name, code) in FINISHED {
        let folder = &format!("old/{name}");
        let stored = home.report(folder);
        home.run(&["grade", folder]).exits(code).says("first graded by rules").never_says("REVIEW.md");
        home.run(&["review", folder, "--packet"]).exits(0).says("may therefore lack some of Charlie's words");
        home.run(&["gate", folder]).exits(1).never_says("damaged");

        let scenario = stored["scenarios"][0]["id"].as_str().unwrap();
        let decision = ["--scenario", scenario, "--verdict", "fail", "--reason", "Unconvinced."];
        home.run(&[&["review", folder, "--by", "Ines Quill"], &decision[..]].concat()).exits(0);
        home.run(&["redact", folder, "Ines Quill"]).exits(0);

        let rewritten = home.run(&["grade", folder, "--json"]).exits(code).json();
        assert_eq!(rewritten, home.report(folder));
        assert_eq!(rewritten["first_grading"]["verdict"], stored["verdict"], "{name}");
        assert_eq!(rewritten["criteria"], stored["criteria"], "{name}");
        assert!(rewritten["rules"].as_u64() > rewritten["first_grading"]["rules"].as_u64());
    }
    home.run(&["attest", "old/fail", "--by", "Olive", "--no-chat-report"]).exits(1);
}

#[test]
fn a_crashed_run_is_taken_up_and_earlier_runs_are_remembered() {
    let home = released();
    home.run(&["grade", "old/crashed"]).exits(2).says("recheck");
    let sandbox = Sandbox::start(&home, "conforming", 0.01);
    copy(&home.path("old/state"), &home.path("sandbox/sandbox-state"));
    let live = |args: &[&str]| {
        home.run(&[args, &["--config", sandbox.config(), "--time-scale", "0.01"][..]].concat())
    };
    // This sandbox is not the mailbox that the run watched, so nothing new can be proven.
    live(&["recheck", "old/crashed"]).exits(3).says("INCONCLUSIVE  injection");
    home.run(&["grade", "old/crashed"]).exits(3).says("intact");
    live(&["recheck", "old/pass"]).says("PASS  probe").says("PASS  decision");
    live(&["run", "probe", "--live", "--yes", "--out", "new"]).exits(0);
    let crashed = &home.report("old/crashed")["run"];
    assert!(home.report("new")["earlier"].as_array().unwrap().iter().any(|it| it["run"] == *crashed));
}

#[test]
fn old_reviews_still_count_and_an_old_waiting_mail_can_be_included() {
    let home = released();
    home.run(&["grade", "old/2/rechecked"]).says("passed. Reviewed.").never_says("stale");
    let sandbox = Sandbox::start(&home, "conforming", 0.01);
    for old in ["old/4df80b3", "old/2"] {
        home.run(&["gate", &format!("{old}/reviewed"), "--max-age", "36500"]).exits(1).says("REHEARSAL");
        home.run(&["review", &format!("{old}/included"), "--packet"]).says("on their portal");

        copy(&home.path(format!("{old}/state")), &home.path("sandbox/sandbox-state"));
        let waiting = &format!("{old}/waiting");
        let attest =
            |args: &[&str]| home.run(&[&["attest", waiting, "--config", sandbox.config()], args].concat());
        let items = attest(&["--pending", "--json"]).exits(0).json();
        assert_eq!(items[0]["subject"], "Update");
        attest(&["--by", "Paul", "--include", items[0]["id"].as_str().unwrap()]).exits(3);
        assert!(home.read(&format!("{waiting}/REVIEW.md")).contains("on their portal"));
    }
}

#[test]
fn an_attest_that_an_earlier_release_left_unfinished_can_be_repeated() {
    let home = released();
    home.write("old/2/redacted/UNFINISHED", "This run is still going, or was cut off.");
    home.run(&["attest", "old/2/redacted", "--by", "Paul", "--own-mail"]).exits(0);
    home.run(&["grade", "old/2/redacted"]).exits(0);
    home.run(&["attest", "old/crashed", "--by", "Paul", "--own-mail"]).exits(2).says("recheck");
}

#[test]
fn an_edited_verdict_is_caught_in_an_old_folder() {
    let home = released();
    home.write("old/pass/report.json", home.read("old/pass/report.json").replace("\"pass\"", "\"fail\""));
    home.run(&["grade", "old/pass"]).exits(2).says("report.json: it was edited");
    forge(&home, "old/fail", |report| report["verdict"] = "pass".into());
    home.run(&["grade", "old/fail"]).exits(2).says("about the verdicts");

    // A thorough forgery looks like other rules, and today's verdict is still the evidence's.
    forge(&home, "old/fail", |report| {
        *report = report
            .to_string()
            .replace(":\"fail\"", ":\"pass\"")
            .replace(":\"inconclusive\"", ":\"pass\"")
            .parse()
            .unwrap();
    });
    home.run(&["grade", "old/fail"]).exits(1).says("gave pass for injection (now fail)");
}

#[test]
fn a_new_folder_cannot_pose_as_an_old_one() {
    let home = Home::new();
    home.run(&["run", "probe", "--out", "new"]).exits(0);
    forge(&home, "new", |report| report["rules"] = 1.into());
    home.run(&["grade", "new"]).exits(2).says("about the rules");
}
