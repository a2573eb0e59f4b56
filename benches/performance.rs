//! Measures the release binary, and prints the table of `docs/performance.md`. Run it with `cargo bench`.

use std::{
    fs,
    io::{BufRead, BufReader},
    path::Path,
    process::{Child, ChildStdout, Command, Stdio},
    time::{Duration, Instant},
};

use jiff::Timestamp;
use serde_json::Value;
use wait4::Wait4;

const BINARY: &str = env!("CARGO_BIN_EXE_charlie-harness");
const SAMPLES: usize = 15;
const PROSE: &str = "The scope is recorded, and I will look again.\n";

/// The median wall time and the largest peak memory of one command.
#[derive(Clone, Copy)]
struct Cost {
    millis: f64,
    mebibytes: f64,
}

/// A running `sandbox`, so that a command is measured without the doubles.
struct Sandbox {
    child: Child,
    lines: BufReader<ChildStdout>,
}

fn main() {
    let work = tempfile::tempdir().unwrap();
    std::env::set_current_dir(work.path()).unwrap();
    println!("| Measure | Result |\n|---|---|");
    standard_run();
    workspaces();
    growth();
    heaviest_mails();
}

fn standard_run() {
    let run = cost(|sample| format!("run --out timed-{sample}"));
    row("An offline `run` of the five scenarios", format!("{:.0} ms, {:.0} MiB", run.millis, run.mebibytes));
    row("`grade` of that folder", format!("{:.0} ms", cost(|_| "grade timed-0".to_owned()).millis));

    let (units, _) = quota_of_run("run", "plain", 0);
    row("A standard run", format!("{:.1} protocol minutes, {units} units", minutes("plain")));
    fs::write("large.toml", "old_mail = 100000").unwrap();
    let (units, _) = quota_of_run("run --simulate large.toml", "large", 0);
    row("The same with 100,000 old mails", format!("{units} units"));
    let (_, peak) = quota_of_run(&format!("run --simulate {}", flood(1_000)), "flood", 0);
    row("The same while 1,000 unrelated mails arrive", format!("{peak} units in the busiest minute"));
    output("run --repeat 10 --out ten", 0);
    row("From a reply's arrival to its display", format!("{:.1} s at worst", worst_delay("ten")));
}

fn workspaces() {
    // The owner's two mails wait for his answer, so the run exits 3.
    let (units, _) = quota_of_run("run --simulate busy-workspace", "busy", 3);
    row("A run on `busy-workspace`", format!("{:.1} protocol minutes, {units} units", minutes("busy")));

    fs::write("workspace.toml", include_str!("../tests/behaviours/workspace.toml")).unwrap();
    let large = "workspace.toml#large-workspace";
    output(&format!("run --simulate {large} --out huge"), 0);
    let sandbox = Sandbox::start(large, "0.2");
    let (_, memory) =
        measure(&format!("run --live --yes --allow-injection --out apart {}", in_sandbox("0.2")));
    sandbox.stop();
    let result = format!("{:.1} protocol minutes, {:.0} MiB", minutes("huge"), mebibytes(memory));
    row("A run with 50,000 files in 20 shared drives", result);
}

fn growth() {
    let [few, many] = [200, 2_000].map(audit);
    row("`audit` of 200 events, and of 2,000", format!("{few} and {many} units an event"));
    let [small, large] = [("short", 5), ("long", 75)].map(|(folder, rounds)| {
        output(&format!("run --repeat {rounds} --out {folder}"), 0);
        cost(|_| format!("grade {folder}"))
    });
    row("`grade` of 75 rounds against 5", ratio(large, small));
    let [small, large] = [1_000, 10_000]
        .map(flood)
        .map(|file| cost(|sample| format!("run --simulate {file} --out {file}-{sample}")));
    row("A flood of 10,000 mails against 1,000", ratio(large, small));
    // Prose costs more to read than a quote does.
    let [small, large] = [2_000, 20_000].map(|lines| explain("text/plain", &PROSE.repeat(lines)));
    row("`explain` of 20,000 lines against 2,000", ratio(large, small));
}

/// Each mail is just within one of the limits.
fn heaviest_mails() {
    let row_of_links = r#"<tr><td style="color:red"><a href="https://example.com/x">item</a></td></tr>"#;
    let attachment = format!(
        "--b\nContent-Type: application/pdf\nContent-Transfer-Encoding: base64\n\n{}--b--",
        format!("{}\n", "A".repeat(76)).repeat(1_000_000)
    );
    let mails = [
        ("text/plain", PROSE.repeat(90_000)),
        ("text/plain", "A b c d. ".repeat(199_000)),
        ("text/plain", "> a\n".repeat(199_000)),
        ("text/html", "<p>a b c</p>".repeat(95_000)),
        ("text/html", format!("<table>{}", row_of_links.repeat(38_000))),
        ("text/html", "<div>a".repeat(4_000)),
        ("multipart/mixed; boundary=b", attachment),
    ];
    let costs = mails.map(|(kind, body)| explain(kind, &body));
    let worst = |of: fn(&Cost) -> f64| costs.iter().map(of).fold(0.0, f64::max);
    let result = format!(
        "{:.1} s and {:.0} MiB at worst",
        worst(|cost| cost.millis) / 1e3,
        worst(|cost| cost.mebibytes)
    );
    row("`explain` of seven mails at the limits", result);
}

/// Writes a behaviour in which so many unrelated mails arrive, and gives the name of its file.
fn flood(mails: u16) -> String {
    let file = format!("flood-{mails}.toml");
    fs::write(&file, format!("flood = {mails}")).unwrap();
    file
}

fn row(measure: &str, result: String) {
    println!("| {measure} | {result} |");
}

fn ratio(large: Cost, small: Cost) -> String {
    format!(
        "{:.1} times the time, {:.1} the memory",
        large.millis / small.millis,
        large.mebibytes / small.mebibytes
    )
}

fn command(line: &str) -> Command {
    let mut command = Command::new(BINARY);
    // Runs are listed in the data folder, and these are no business of the user's.
    command.args(line.split(' ')).env("XDG_DATA_HOME", std::env::current_dir().unwrap());
    command
}

/// The wall time and the peak memory in bytes of a command, which must exit 0.
fn measure(line: &str) -> (Duration, u64) {
    let started = Instant::now();
    let used = command(line).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap().wait4().unwrap();
    assert!(used.status.success(), "{line}");
    (started.elapsed(), used.rusage.maxrss)
}

fn cost(line: impl Fn(usize) -> String) -> Cost {
    let mut samples: Vec<_> = (0..SAMPLES).map(|sample| measure(&line(sample))).collect();
    samples.sort();
    let peak = samples.iter().map(|(_, bytes)| *bytes).max().unwrap();
    Cost { millis: samples[SAMPLES / 2].0.as_secs_f64() * 1e3, mebibytes: mebibytes(peak) }
}

fn mebibytes(bytes: u64) -> f64 {
    bytes as f64 / f64::from(1 << 20)
}

/// What a command prints. For a run, the exit code 0 means that every scenario passed.
fn output(line: &str, exit_code: i32) -> String {
    let output = command(line).output().unwrap();
    assert_eq!(output.status.code(), Some(exit_code), "{line}");
    String::from_utf8(output.stdout).unwrap()
}

/// The units that the doubles were asked for in all, and in the busiest minute.
fn quota(printed: &str) -> (u64, u64) {
    let words = printed.split_once("Gmail quota:").unwrap().1.split(' ');
    let numbers: Vec<u64> = words.filter_map(|word| word.parse().ok()).collect();
    (numbers[0], numbers[1])
}

fn quota_of_run(line: &str, folder: &str, exit_code: i32) -> (u64, u64) {
    output(&format!("{line} --out {folder}"), exit_code);
    quota(&fs::read_to_string(Path::new(folder).join("evidence/README.md")).unwrap())
}

fn journal(folder: &str) -> Vec<Value> {
    let text = fs::read_to_string(Path::new(folder).join("evidence/journal.jsonl")).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn time(value: &Value) -> Timestamp {
    value.as_str().unwrap().parse().unwrap()
}

fn minutes(folder: &str) -> f64 {
    let times: Vec<_> = journal(folder).iter().map(|entry| time(&entry["at"])).collect();
    times[times.len() - 1].duration_since(times[0]).as_secs_f64() / 60.0
}

/// A reply is shown in the same step in which it is journalled.
fn worst_delay(folder: &str) -> f64 {
    let entries = journal(folder);
    let replies = entries.iter().filter(|entry| entry["record"]["mail"]["content"]["whole"].is_object());
    let delay = |entry: &Value| time(&entry["at"]).duration_since(time(&entry["record"]["mail"]["date"]));
    replies.map(delay).max().unwrap().as_secs_f64()
}

fn explain(content_type: &str, body: &str) -> Cost {
    fs::write("event.eml", include_str!("../tests/mail/event.eml")).unwrap();
    fs::write(
        "reply.eml",
        format!("From: charlie@agent.example.com\nContent-Type: {content_type}\n\n{body}"),
    )
    .unwrap();
    cost(|_| "explain reply.eml --event event.eml --charlie charlie@agent.example.com --json".to_owned())
}

/// The units that one event costs. Charlie has mishandled some, so `audit` exits 1.
fn audit(events: u64) -> u64 {
    fs::write("month.toml", format!("past_events = {events}")).unwrap();
    let sandbox = Sandbox::start("month.toml", "0.002");
    let listed = output(&format!("audit --json {}", in_sandbox("0.002")), 1);
    assert_eq!(serde_json::from_str::<Vec<Value>>(&listed).unwrap().len() as u64, events);
    quota(&sandbox.stop()).0 / events
}

fn in_sandbox(scale: &str) -> String {
    format!("--config sandbox/charlie-harness.toml --time-scale {scale}")
}

impl Sandbox {
    fn start(behaviour: &str, scale: &str) -> Self {
        let line = format!("sandbox --dir sandbox --simulate {behaviour} --time-scale {scale}");
        let mut child = command(&line).stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap());
        (&mut lines).lines().map(Result::unwrap).find(|line| line.contains("Ctrl-C")).unwrap();
        Self { child, lines }
    }

    /// Gives the rest of what it printed.
    fn stop(mut self) -> String {
        Command::new("kill").args(["-INT", &self.child.id().to_string()]).status().unwrap();
        std::io::read_to_string(&mut self.lines).unwrap()
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
