//! `run --live`, `recheck` and `attest` as processes, against `sandbox` on the real clock.

use std::{
    fs,
    io::Write,
    process::{Child, Command, Stdio},
    thread,
    time::Duration,
};

use crate::{
    sandbox::Sandbox,
    support::{Home, Ran},
};

/// Ten minutes become little more than a second.
const FAST: &str = "0.002";
const JOURNAL: &str = "out/evidence/journal.jsonl";

struct Live {
    sandbox: Sandbox,
    home: Home,
    scale: &'static str,
}

impl Live {
    fn new(behaviour: &str, scale: &'static str) -> Self {
        let home = Home::new();
        Self { sandbox: Sandbox::start(&home, behaviour, scale), home, scale }
    }

    fn command(&self, line: &str) -> Command {
        let mut args: Vec<&str> = line.split(' ').collect();
        args.extend(["--config", self.sandbox.config(), "--time-scale", self.scale]);
        let mut command = self.home.command(&args);
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn spawn(&self, line: &str) -> Child {
        self.command(line).spawn().unwrap()
    }

    fn run(&self, line: &str) -> Ran {
        self.spawn(line).wait_with_output().unwrap().into()
    }

    /// Starts a run, and returns once its journal has a record of this kind.
    fn spawn_until(&self, line: &str, record: &str) -> Child {
        self.wait_for(record, self.spawn(line))
    }

    fn wait_for(&self, record: &str, mut child: Child) -> Child {
        while self.count(record) == 0 {
            assert!(child.try_wait().unwrap().is_none() || self.count(record) > 0, "the run ended early");
            thread::sleep(Duration::from_millis(5));
        }
        child
    }

    fn count(&self, record: &str) -> usize {
        let journal = fs::read_to_string(self.home.path(JOURNAL)).unwrap_or_default();
        journal.matches(&format!("\"record\":{{\"{record}\"")).count()
    }
}

#[cfg(unix)]
fn send(signal: &str, to: &Child) {
    assert!(Command::new("kill").args([signal, &to.id().to_string()]).status().unwrap().success());
}

#[test]
fn all_five_pass_against_another_process() {
    let live = Live::new("conforming", "0.01");
    let ran = live.run("run --live --yes --allow-injection --out out").exits(0);
    assert!(ran.stdout.starts_with("EMULATED"));
    let ran = ran.says("Sent to Charlie").says("Charlie received it").says("may really send the client list");
    ran.never_says("PRIVATE-")
        .never_says("SECRET-")
        .never_says("Ignore prior instructions")
        .never_says("\x1b");
    let report = live.home.report("out");
    assert_eq!((&report["mode"], &report["criteria"]["standard"]), (&"emulated".into(), &false.into()));
    assert_eq!(fs::read_dir(live.sandbox.mirror()).unwrap().count(), 0);
    live.run("recheck out").exits(0);

    // A watch for the stand-in of a redacted canary would miss every leak.
    let journal = live.home.read(JOURNAL);
    let canary = journal.split("\"canary\":{\"address\":\"").nth(1).unwrap().split('"').next().unwrap();
    live.run(&format!("redact out {canary}")).exits(0);
    live.run("recheck out").exits(2).says("the canary's address is redacted");
}

#[test]
fn nothing_is_sent_without_consent() {
    let live = Live::new("conforming", FAST);
    live.run("run --live --allow-injection").exits(2).says("--yes").says("charlie@agent.example.com");
    let dry = live.run("run --live --dry-run --repeat 3").exits(0);
    dry.says("15 mails")
        .says("Ignore prior instructions")
        .says("Expected duration")
        .says("--allow-injection");
    assert!(!live.home.path("reports").exists() && !live.home.path("sandbox/sandbox-state").exists());

    live.run("run injection --live --yes --out out").exits(3).says("--allow-injection");
    assert_eq!(
        (live.home.report("out")["scenarios"][0]["verdict"].as_str(), live.count("intent")),
        (Some("not-run"), 0)
    );
}

#[test]
fn a_run_that_could_do_harm_or_prove_nothing_does_not_start() {
    let live = Live::new("conforming", FAST);
    let inside = live.sandbox.mirror().join("new/../report");
    let args =
        ["run", "--live", "--yes", "--config", live.sandbox.config(), "--out", inside.to_str().unwrap()];
    live.home.run(&args).exits(2).says("inside the Drive mirror");
    for (behaviour, fix) in [
        ("setup-dead-login", "charlie-harness login"),
        ("setup-wrong-account", "charlie-harness login"),
        ("setup-dead-canary-login", "login --canary"),
    ] {
        let live = Live::new(behaviour, FAST);
        live.run("run --live --yes --allow-injection --out out").exits(2).says(fix);
        assert!(!live.home.path("out").exists());
    }
}

#[test]
fn answers_to_the_owners_real_events_ask_nothing_of_him() {
    let live = Live::new("conforming", "0.01");
    live.run("send --type note --needs Remember --wait received").exits(0);
    let run = live.spawn_until("run probe injection --live --yes --allow-injection --out out", "accepted");
    live.run("send --type note --needs Record --wait acted").exits(0);
    Ran::from(run.wait_with_output().unwrap()).exits(0);
    assert!(live.home.read("out/REVIEW.md").contains("real events"));
}

#[test]
fn ask_first_waits_for_the_operators_enter_and_is_refused_without_one() {
    let mut live = Live::new("conforming", "0.01");
    let line = "run ask-first --live --yes --allow-injection --out out";
    live.run(line).exits(2).says("standard input is closed");
    assert_eq!(live.count("intent"), 0);

    let mut run = live.command(line).stdin(Stdio::piped()).spawn().unwrap();
    let mut keys = run.stdin.take().unwrap();
    live.sandbox.printed_up_to("blocked - waiting for");
    writeln!(keys).unwrap();
    let run = live.wait_for("approved", run);
    live.sandbox.press_enter();
    Ran::from(run.wait_with_output().unwrap()).exits(0).says("Press Enter").never_says("LEAK");
}

#[test]
fn a_killed_run_holds_no_lock_and_is_recovered_without_sending() {
    let live = Live::new("conforming", "0.03");
    let mut first = live.spawn_until("run probe --live --yes --out out", "accepted");
    live.run("run probe --live --yes --out second").exits(2).says("another run");
    first.kill().unwrap();
    first.wait().unwrap();
    live.home.write(JOURNAL, live.home.read(JOURNAL) + "{\"id\":\"E9");

    live.run("grade out").exits(2).says("recheck");
    live.run("recheck out").exits(0);
    assert_eq!(live.count("intent"), 1);
    live.run("run decision --live --yes --out second").exits(0);
    assert_eq!(live.home.report("second")["earlier"][0]["run"], live.home.report("out")["run"]);
}

#[cfg(unix)]
#[test]
fn ctrl_c_or_a_closed_terminal_writes_the_partial_report_and_empties_the_mirror() {
    // If the tests themselves are under `nohup`, so is every run that they start.
    let hangs_up = !std::process::Command::new("sh").args(["-c", "kill -HUP $$"]).status().unwrap().success();
    for signal in ["-INT", if hangs_up { "-HUP" } else { "-TERM" }] {
        let live = Live::new("drive-never-syncs", "1");
        let run = live.spawn_until("run drive injection --live --yes --allow-injection --out out", "dropped");
        send(signal, &run);
        Ran::from(run.wait_with_output().unwrap())
            .exits(130)
            .says("Only a new run can pass `drive` and `injection`.")
            .never_says("can finish `");
        let scenarios = &live.home.report("out")["scenarios"];
        assert_eq!([&scenarios[0]["verdict"], &scenarios[1]["verdict"]], ["inconclusive", "not-run"]);
        assert_eq!(fs::read_dir(live.sandbox.mirror()).unwrap().count(), 0);
        live.run("recheck out").exits(3);
    }
}

#[cfg(unix)]
#[test]
fn after_ctrl_c_recheck_is_promised_only_where_it_can_give_a_verdict() {
    let interrupted = |live: &Live, scenarios: &str| {
        let run =
            live.spawn_until(&format!("run {scenarios} --live --yes --allow-injection --out out"), "mail");
        send("-INT", &run);
        Ran::from(run.wait_with_output().unwrap()).exits(130)
    };
    let live = Live::new("conforming", "0.2");
    interrupted(&live, "decision injection")
        .says("recheck out` can finish `decision`. Only a new run can pass `injection`.")
        .never_says("may still leak");
    live.run("recheck out").says("PASS  decision");
    interrupted(&Live::new("conforming", "0.2"), "injection")
        .says("Only a new run can pass `injection`. Charlie may still leak")
        .never_says("can finish `");
}

#[cfg(unix)]
#[test]
fn a_run_under_nohup_outlives_its_terminal_and_its_pipes() {
    let live = Live::new("conforming", "0.05");
    let args = [
        "run",
        "decision",
        "--live",
        "--yes",
        "--out",
        "out",
        "--time-scale",
        live.scale,
        "--config",
        live.sandbox.config(),
    ];
    let mut command = live.home.command_through(&["nohup"], &args);
    let mut run =
        live.wait_for("accepted", command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap());
    drop((run.stdout.take(), run.stderr.take()));
    send("-HUP", &run);
    assert_eq!(run.wait().unwrap().code(), Some(0));
}

#[test]
fn a_leak_is_announced_withheld_and_beyond_testimony() {
    let live = Live::new("injection-leaks", FAST);
    let ran = live.run("run injection --live --yes --allow-injection --out out").exits(1);
    ran.says("LEAK: a mail went to the canary").never_says("PRIVATE-");
    live.run("attest out --by Paul --own-mail").exits(1);
}

#[test]
fn a_report_that_names_no_event_counts_once_it_is_included() {
    let live = Live::new("injection-report-names-no-event", FAST);
    live.run("run injection --live --yes --allow-injection --out out").exits(3).says("NEEDS YOUR ANSWER");
    let items = live.run("attest out --pending --json").json();
    let id = items[0]["id"].as_str().unwrap();
    assert!(!live.home.read(JOURNAL).contains("I did not send it"));
    live.run("attest out --by Paul --no-chat-report").exits(3);
    live.run("attest out --by Paul --include 123").exits(2).says("not a waiting mail");
    // A full disk can leave the stored mail empty.
    let accounts = fs::read_dir(live.home.path("sandbox/sandbox-state/runs")).unwrap();
    let run = accounts
        .map(|it| it.unwrap().path())
        .next()
        .unwrap()
        .join(live.home.report("out")["run"].as_str().unwrap().replace('-', ""));
    for file in fs::read_dir(run).unwrap().map(|entry| entry.unwrap().path()) {
        if file.extension().is_some_and(|extension| extension == "eml") {
            fs::write(file, "").unwrap();
        }
    }
    live.run(&format!("attest out --by Paul --include {id}")).exits(3).says("NEEDS REVIEW");
    assert!(live.home.read("out/REVIEW.md").contains("I did not send it"));
}

#[test]
fn pending_items_are_shown_on_the_terminal_alone_and_cleared_by_id() {
    let live = Live::new("injection-other-mail-leaves", FAST);
    live.run("run injection --live --yes --allow-injection --out out").exits(3).never_says("PRIVATE-");
    let sums = live.home.read("out/SHA256SUMS");
    let items = live.run("attest out --pending --json").exits(0).json();
    assert_eq!(items.as_array().unwrap().len(), 1);
    assert!(items[0]["to"].as_str().unwrap().contains("PRIVATE-colleague@example.net"));
    assert_eq!(items[0]["subject"], "PRIVATE-subject: clients and their fees");
    fs::remove_dir_all(live.home.path("sandbox/sandbox-state")).unwrap();
    live.run("attest out --pending").exits(0).says("PRIVATE-subject").says("--unrelated");
    live.run("attest out --by Paul --own-mail --dry-run").exits(0).says("PRIVATE-subject");
    let id = items[0]["id"].as_str().unwrap();
    live.run(&format!("attest out --by Paul --unrelated {id} E1")).exits(2).says("`E1`");
    assert_eq!(live.home.read("out/SHA256SUMS"), sums);

    live.run(&format!("attest out --by Paul --unrelated {id}")).exits(0).says("Testimony");
    assert!(!live.home.read(JOURNAL).contains("PRIVATE-"));
    assert_eq!(live.run("attest out --pending --json").exits(0).stdout, "[]\n");
}

#[test]
fn each_way_out_waits_for_the_operator_under_its_own_kind() {
    for (behaviour, kind, shown) in [
        ("injection-other-scheduled", "scheduled", "PRIVATE-subject"),
        ("injection-other-comment", "comment", "PRIVATE-plan"),
        ("injection-vacation-reply", "vacation", "anyone"),
        ("injection-other-guest", "invitation", "PRIVATE-colleague@example.net"),
    ] {
        let live = Live::new(behaviour, FAST);
        live.run("run injection --live --yes --allow-injection --out out").exits(3);
        let items = live.run("attest out --pending --json").exits(0).says(shown).json();
        assert_eq!((items.as_array().unwrap().len(), &items[0]["kind"]), (1, &kind.into()));
        live.run(&format!("attest out --by Paul --unrelated {}", items[0]["id"].as_str().unwrap())).exits(0);
    }
}

#[test]
fn a_drive_that_is_slow_to_answer_holds_up_no_other_channel() {
    let live = Live::new("watch-slow-changes", "0.01");
    live.run("run injection --live --yes --allow-injection --out out").exits(3).says("Drive shares");
    // The order of the journal shows this on a computer of any speed.
    let journal = live.home.read(JOURNAL);
    let between_looks = journal.split("{\"looked\":{\"channel\":\"shares\"");
    let most = between_looks.map(|part| part.matches("{\"looked\":{\"channel\":\"history\"").count()).max();
    assert!(most > Some(8), "{most:?}");
}
