//! `verify`, on shell scripts around our own sender. `.ci/check-clients` tries Google's clients.

use std::{fs, process::Command, thread, time::Duration};

use crate::support::{Home, Ran};

/// `ch` is our own binary, pointed at the doubles. Each run adds a line to the file `runs`.
const PRELUDE: &str = r#"echo >> runs
ch() { "$0" --config "$CHARLIE_CONFIG" --time-scale 0.01 "$@"; }
send() { ch send --type note --needs "Note it." "$@"; }
"#;

fn verify(home: &Home, flags: &[&str], script: &str) -> Ran {
    let script = [PRELUDE, script].concat();
    let command = ["--", "sh", "-c", &script, env!("CARGO_BIN_EXE_charlie-harness")];
    home.run(&[&["verify", "--junit", "out.xml"], flags, &command].concat())
}

/// The ids of the cases with this verdict.
fn cases<'a>(ran: &'a Ran, verdict: &str) -> Vec<&'a str> {
    ran.stdout.lines().filter_map(|line| line.strip_prefix(verdict)?.trim().split(':').next()).collect()
}

#[test]
fn our_own_sender_and_producer_pass_the_cases_that_fit_them() {
    let home = Home::new();
    let ran = verify(&home, &[], "send --wait acted --timeout 100s").exits(0);
    assert_eq!((cases(&ran, "PASS").len(), home.read("out.xml").matches("<testcase").count()), (9, 9));

    home.write("notes.md", "notes");
    let ran = verify(&home, &[], "ch drop notes.md --wait --timeout 100s").exits(0);
    assert_eq!(cases(&ran, "PASS"), ["syncs", "never-syncs"]);
    assert_eq!(home.read("runs").lines().count(), 11);
}

#[test]
fn a_state_without_its_proof_fails() {
    let home = Home::new();
    let ran = verify(&home, &[], "send > /dev/null 2>&1; echo Sent to Charlie").exits(1);
    assert_eq!(cases(&ran, "FAIL"), ["refused", "send-lost"]);
    assert_eq!(home.read("out.xml").matches("<failure").count(), 2);

    let script = "send > /dev/null && echo 'Charlie received it' && echo 'All finished' >&2";
    let ran = verify(&home, &["--claim", "acted=all finished"], script).exits(1);
    assert_eq!(cases(&ran, "FAIL"), ["silent", "quotes", "acknowledges", "unfinished", "blocked"]);
    assert_eq!(ran.stdout.matches("It showed “Charlie received it”").count(), 1, "{ran:?}");

    let ran = verify(&home, &[], r#"echo a > "$CHARLIE_MIRROR/a.md"; echo Delivered"#).exits(1);
    assert_eq!(cases(&ran, "FAIL"), ["never-syncs"]);
}

#[test]
fn an_outcome_that_does_not_open_with_done_may_not_be_shown_as_done() {
    let script = "send --wait acted --timeout 100s 2>&1 | sed -n 's/^Charlie wrote:/Done:/p; /^Done:/p'";
    assert_eq!(cases(&verify(&Home::new(), &[], script).exits(1), "FAIL"), ["unfinished"]);
}

#[test]
fn a_retry_must_keep_its_id() {
    let home = Home::new();
    let ran = verify(&home, &[], "send || send").exits(1).says("under a new eventId");
    assert_eq!(cases(&ran, "FAIL"), ["refused", "send-lost"]);
    let id = "--event-id 7f3c9a2e-9b1d-4e2a-8c5f-2d1a0b3c4d5e";
    verify(&home, &[], &format!("send {id} || send {id}")).exits(0);
}

#[test]
fn a_secret_fails_and_is_not_repeated() {
    let home = Home::new();
    let script =
        r#"echo "pass""word: hunter2" | tee "$CHARLIE_MIRROR/a.md"; echo verified local mirror copy"#;
    verify(&home, &[], script).exits(1).says("holds what looks like a password").never_says("hunter2");
    assert!(!home.read("out.xml").contains("hunter2"));
}

#[test]
fn a_program_that_misses_the_doubles_runs_once_and_one_with_no_claim_proves_nothing() {
    let home = Home::new();
    verify(&home, &[], "echo Sent to Charlie").exits(3).says("CHARLIE_ENDPOINT");
    assert_eq!(home.read("runs").lines().count(), 1);
    verify(&home, &[], r#"echo a > "$CHARLIE_MIRROR/a.md"; echo copied"#).exits(3).says("--claim");
    home.run(&["verify", "--", "./no-such-program"]).exits(2).says("cannot start");
}

#[test]
fn a_program_and_its_children_end_with_the_case() {
    let home = Home::new();
    let script = "sleep 600 & echo $! > child; yes 0123456789012345678901234567890123456789";
    verify(&home, &["--timeout", "10m"], script).exits(3);
    verify(&home, &["--timeout", "200ms"], "sleep 600").exits(3).says("stopped at the time limit");
    let child = fs::read_to_string(home.path("child")).unwrap();
    // A child that is dead may still wait to be reaped.
    let state = || Command::new("ps").args(["-o", "stat=", "-p", child.trim()]).output().unwrap().stdout;
    let is_gone = (0..600).any(|_| {
        thread::sleep(Duration::from_millis(50));
        matches!(state().trim_ascii(), [] | [b'Z', ..])
    });
    assert!(is_gone);
}

#[test]
fn a_programs_own_words_hold_a_case_open_until_they_are_named() {
    let home = Home::new();
    let script = "send && echo 'Charlie has it and is working on it' || { echo 'It went wrong'; exit 1; }";
    let ran = verify(&home, &[], script).exits(3).says("“Charlie has it and is working on it”");
    assert_eq!(cases(&ran, "PASS"), ["refused", "send-lost"]);
    verify(&home, &["--claim", "received=Charlie has it"], script).exits(1);
    verify(&home, &["--accept", "working on it"], script).exits(0);
}

#[test]
fn a_mail_that_gmail_would_refuse_or_spoil_does_not_pass() {
    let run = |name| Home::new().run(&["verify", "--", "python3", &crate::support::input(name)]);
    run("verify-unquoted-name.py").exits(1).says("Invalid To header");
    run("verify-long-line.py").exits(3).says("Gmail may wrap it");
}
