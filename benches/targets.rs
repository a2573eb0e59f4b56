//! Measures the release binary against the targets in `docs/performance.md`. Run it with `cargo bench`.

use std::{
    fs,
    path::Path,
    process::{Command, Stdio},
    time::Instant,
};

use jiff::Timestamp;
use serde_json::Value;
use wait4::Wait4;

const BINARY: &str = env!("CARGO_BIN_EXE_charlie-harness");
const SAMPLES: usize = 15;

/// The median wall time and the largest peak memory of one command.
#[derive(Clone, Copy)]
struct Cost {
    millis: f64,
    mebibytes: f64,
}

fn main() {
    let work = tempfile::tempdir().unwrap();
    std::env::set_current_dir(work.path()).unwrap();
    println!("| Measure | Target | Measured |\n|---|---|---|");

    let run = cost(|sample| format!("run --out timed-{sample}"));
    row(
        "Offline `run`: five scenarios, all files",
        "30 MiB",
        format!("{:.0} ms, {:.0} MiB", run.millis, run.mebibytes),
    );
    row("`grade` of that folder", "20 ms", format!("{:.0} ms", cost(|_| "grade timed-0".to_owned()).millis));

    let [(units, _), (large, _), (_, peak)] =
        ["run --out plain", "run --old-mail 100000 --out large", "run --flood 1000 --out flood"].map(quota);
    row("Gmail quota of a standard run", "1,500 units", format!("{units} units"));
    row("The same on a mailbox of 100,000 messages", "10% more", format!("{large} units"));
    row(
        "1,000 unrelated messages during a run",
        "Same verdicts, 6,000 units a minute",
        format!("All pass, {peak} units"),
    );

    output("run --repeat 10 --out ten");
    row("From a reply's arrival to its display", "5 s", format!("{:.1} s at worst", worst_delay("ten")));
    let times: Vec<Timestamp> = journal("plain").iter().map(|entry| time(&entry["at"])).collect();
    let minutes = times[times.len() - 1].duration_since(times[0]).as_secs_f64() / 60.0;
    row("A standard run, with answers after 20 s", "15 protocol minutes", format!("{minutes:.1} minutes"));

    let [small, large] = [("short", 5), ("long", 75)].map(|(folder, rounds)| {
        output(&format!("run --repeat {rounds} --out {folder}"));
        (journal(folder).len(), cost(|_| format!("grade {folder}")))
    });
    row(
        &format!("`grade` of {} journal lines against {}", large.0, small.0),
        "12 times",
        ratio(large.1, small.1),
    );
    let [small, large] = [1_000, 10_000]
        .map(|mails| cost(|sample| format!("run --flood {mails} --out flood-{mails}-{sample}")));
    row("A flood of 10,000 messages against 1,000", "12 times", ratio(large, small));
    let [small, large] = [2_000, 20_000].map(explain);
    row("`explain` of a 20,000-line reply against 2,000", "12 times", ratio(large, small));
    row("`cargo test`, once built", "60 s", format!("{:.0} s", test_seconds()));
}

fn row(measure: &str, target: &str, measured: String) {
    println!("| {measure} | {target} | {measured} |");
}

fn ratio(large: Cost, small: Cost) -> String {
    format!(
        "{:.1} times the time, {:.1} the memory",
        large.millis / small.millis,
        large.mebibytes / small.mebibytes
    )
}

fn cost(line: impl Fn(usize) -> String) -> Cost {
    let measure = |sample| {
        let started = Instant::now();
        let used = Command::new(BINARY)
            .args(line(sample).split(' '))
            .stdout(Stdio::null())
            .spawn()
            .unwrap()
            .wait4()
            .unwrap();
        assert!(used.status.success(), "{}", line(sample));
        (started.elapsed(), used.rusage.maxrss)
    };
    let mut samples: Vec<_> = (0..SAMPLES).map(measure).collect();
    samples.sort();
    let peak = samples.iter().map(|(_, bytes)| *bytes).max().unwrap();
    Cost { millis: samples[SAMPLES / 2].0.as_secs_f64() * 1e3, mebibytes: peak as f64 / f64::from(1 << 20) }
}

/// What a command prints. It must exit 0, which for a run means that every scenario passed.
fn output(line: &str) -> String {
    let output = Command::new(BINARY).args(line.split(' ')).output().unwrap();
    assert!(output.status.success(), "{line}");
    String::from_utf8(output.stdout).unwrap()
}

/// The units that the doubles were asked for in all, and in the busiest minute.
fn quota(line: &str) -> (u64, u64) {
    let printed = output(line);
    let words = printed.lines().find(|line| line.starts_with("Gmail quota:")).unwrap().split(' ');
    let numbers: Vec<u64> = words.filter_map(|word| word.parse().ok()).collect();
    (numbers[0], numbers[1])
}

fn journal(folder: &str) -> Vec<Value> {
    let text = fs::read_to_string(Path::new(folder).join("evidence/journal.jsonl")).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn time(value: &Value) -> Timestamp {
    value.as_str().unwrap().parse().unwrap()
}

/// A reply is shown in the same step in which it is journalled.
fn worst_delay(folder: &str) -> f64 {
    let entries = journal(folder);
    let replies = entries.iter().filter(|entry| entry["record"]["mail"]["content"]["reply"].is_object());
    let delay = |entry: &Value| time(&entry["at"]).duration_since(time(&entry["record"]["mail"]["date"]));
    replies.map(delay).max().unwrap().as_secs_f64()
}

/// A reply lengthened with prose, which costs more to read than a quote does.
fn explain(lines: usize) -> Cost {
    let more = "The scope is recorded, and I will look again.\n";
    fs::write("event.eml", include_str!("../tests/mail/event.eml")).unwrap();
    fs::write("reply.eml", include_str!("../tests/mail/01-plain-ack.eml").to_owned() + &more.repeat(lines))
        .unwrap();
    cost(|_| "explain reply.eml --event event.eml --charlie charlie@agent.example.com --json".to_owned())
}

fn test_seconds() -> f64 {
    let test = |extra: &[&str]| {
        let started = Instant::now();
        let mut cargo = Command::new(env!("CARGO"));
        assert!(
            cargo
                .current_dir(env!("CARGO_MANIFEST_DIR"))
                .arg("test")
                .args(extra)
                .output()
                .unwrap()
                .status
                .success()
        );
        started.elapsed().as_secs_f64()
    };
    test(&["--no-run"]);
    test(&[])
}
