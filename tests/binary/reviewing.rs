//! `grade`, `redact`, `review`, `gate` and `history`, and recovery from a crash.

use std::{collections::BTreeMap, fs, path::Path};

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::{
    sandbox::Sandbox,
    support::{Home, Ran},
};

const JOURNAL: &str = "evidence/journal.jsonl";
const HALF_EDITED: &str = "A `review` or `redact` is still going, or was cut off. If so, run it again.\n";

/// A report folder's files, held in memory so that each case can spoil a fresh copy.
#[derive(Clone, Debug, PartialEq)]
pub struct Files(BTreeMap<String, String>);

impl Files {
    pub fn simulated(home: &Home, args: &[&str]) -> Self {
        let ran = home.run(&[&["run", "--out", "original"], args].concat());
        assert_ne!(ran.code, 2, "{ran:?}");
        let files = Self::read(&home.path("original"));
        fs::remove_dir_all(home.path("original")).unwrap();
        files
    }

    pub fn read(folder: &Path) -> Self {
        let mut files = BTreeMap::new();
        for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
            let name = entry.file_name().into_string().unwrap();
            match entry.path() {
                path if path.is_dir() => {
                    files.extend(
                        Self::read(&path).0.into_iter().map(|(it, text)| (format!("{name}/{it}"), text)),
                    );
                }
                path => drop(files.insert(name, fs::read_to_string(path).unwrap())),
            }
        }
        Self(files)
    }

    pub fn put(&self, home: &Home, folder: &str) {
        let _ = fs::remove_dir_all(home.path(folder));
        self.0.iter().for_each(|(file, text)| home.write(&format!("{folder}/{file}"), text));
    }

    /// Runs `command` on a fresh copy, in `r`.
    fn run(&self, home: &Home, command: &str, args: &[&str]) -> Ran {
        self.put(home, "r");
        home.run(&[&[command, "r"], args].concat())
    }

    fn with(&self, file: &str, change: impl FnOnce(&str) -> String) -> Self {
        let mut files = self.clone();
        files.0.insert(file.to_owned(), change(self.0.get(file).map_or("", String::as_str)));
        assert!(files != *self, "{file} did not change");
        files
    }

    fn replacing(&self, file: &str, from: &str, to: &str) -> Self {
        self.with(file, |text| text.replace(from, to))
    }

    fn without(&self, names: &[&str]) -> Self {
        let mut files = self.clone();
        names.iter().for_each(|name| drop(files.0.remove(*name).unwrap()));
        files
    }

    fn summed_anew(&self) -> Self {
        let listed = self.0.iter().filter(|(file, _)| *file != "SHA256SUMS");
        self.with("SHA256SUMS", |_| {
            listed.map(|(file, text)| format!("{} *./{file}\r\n", sha256(text))).collect()
        })
    }

    /// The folder with other records, a sound chain and reports to match, as a forger would leave it.
    pub fn forged(&self, home: &Home, change: impl FnOnce(&mut Vec<Value>)) -> Self {
        let chain = |journal: &str| {
            let mut entries = journal.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
            change(&mut entries);
            let mut prev = sha256("");
            let link = |(mut entry, number): (Value, usize)| {
                (entry["id"], entry["prev"]) = (json!(format!("E{number}")), json!(prev));
                prev = sha256(&entry.to_string());
                format!("{entry}\n")
            };
            entries.into_iter().zip(1..).map(link).collect()
        };
        let forged = self.with(JOURNAL, chain).without(&["report.json"]);
        forged.with("UNFINISHED", |_| HALF_EDITED.into()).put(home, "r");
        let report: Value = serde_json::from_str(&self.0["report.json"]).unwrap();
        review(home, "Eve", report["scenarios"][0]["id"].as_str().unwrap(), "pass").exits(0);
        Self::read(&home.path("r"))
    }

    /// The files that hold `text`, even across a soft line break of the raw mail.
    fn holding(&self, text: &str) -> Vec<&str> {
        let holds = |content: &str| content.replace(r"=\r\n", "").to_lowercase().contains(text);
        self.0.iter().filter(|(_, content)| holds(content)).map(|(file, _)| file.as_str()).collect()
    }
}

pub fn sha256(text: &str) -> String {
    Sha256::digest(text).iter().map(|byte| format!("{byte:02x}")).collect()
}

fn review(home: &Home, by: &str, scenario: &str, verdict: &str) -> Ran {
    let decision = ["--scenario", scenario, "--verdict", verdict, "--reason", "Read by\nZoë  Quill."];
    home.run(&[&["review", "r", "--independent", "--by", by], &decision[..]].concat())
}

fn without_last_line(text: &str) -> String {
    format!("{}\n", text.trim_end().rsplit_once('\n').unwrap().0)
}

#[test]
fn grade_gives_a_moved_copy_its_verdict_and_changes_nothing() {
    let home = Home::new();
    let files = Files::simulated(&home, &["probe", "--simulate", "probe-silent"]);
    let files = files.summed_anew().with(".DS_Store", |_| "x".into()).with("notes.md", |_| "mine".into());
    files.run(&home, "grade", &[]).exits(1).says("Only --live catches forgery");
    files.run(&home, "grade", &["--pages"]).exits(1).never_says("WARNING");
    assert_eq!(home.run(&["grade", "r", "--json"]).exits(1).stdout, files.0["report.json"]);
    home.run(&["grade", "r", "--live"]).exits(2).says("simulated");
    assert_eq!(Files::read(&home.path("r")), files);
    home.run(&["grade", "."]).exits(2).says("not a report folder");
    let whitewashed = files.replacing("report.md", "FAIL", "PASS").summed_anew();
    whitewashed.run(&home, "grade", &["--pages"]).exits(1).says("would write report.md differently");
}

#[test]
fn grade_names_each_file_that_is_edited_cut_or_missing() {
    let home = Home::new();
    let files = Files::simulated(&home, &["probe"]);
    for file in files.0.keys() {
        let named = format!("  {file}: ");
        files.without(&[file]).run(&home, "grade", &[]).exits(2).says(&named);
        files.with(file, without_last_line).run(&home, "grade", &[]).exits(2).says(file);
    }
    let spoilt = files.replacing("criteria/probe.toml", "5m", "9m").without(&["report.html"]);
    spoilt.run(&home, "grade", &[]).exits(2).says("criteria/probe.toml: it was edited").says("report.html");

    let with_new_sums = [
        (files.replacing("report.json", "\"pass\"", "\"fail\""), "about the verdicts"),
        (files.replacing("report.json", "\"simulated\"", "\"live\""), "about the mode"),
        (files.replacing("criteria/probe.toml", "5m", "9m"), "not the one in the journal"),
        (files.replacing(JOURNAL, "received.", "received!"), "the hash chain breaks"),
        (files.with(JOURNAL, without_last_line), "the journal's last line"),
        (files.without(&["junit.xml"]), "junit.xml: it is missing"),
    ];
    for (spoilt, complaint) in with_new_sums {
        spoilt.summed_anew().run(&home, "grade", &[]).exits(2).says(complaint);
    }
    let outside = files.with("SHA256SUMS", |sums| format!("{sums}{}  ../x\n", sha256("")));
    outside.run(&home, "grade", &[]).exits(2).says("outside the folder");
}

#[test]
fn a_newer_format_is_refused_before_anything_else() {
    let home = Home::new();
    let files = Files::simulated(&home, &["probe"]).with("UNFINISHED", |_| String::new());
    files.run(&home, "grade", &[]).exits(2).says("recheck");
    for (file, format) in [("report.json", "\"format\": 3"), (JOURNAL, "\"format\":3")] {
        let newer = files.replacing(file, format, "\"format\":4");
        newer.run(&home, "grade", &[]).exits(2).says("format 4").never_says("recheck");
    }
}

#[test]
fn recheck_takes_up_a_crash_but_not_damage() {
    let home = Home::new();
    let files = Files::simulated(&home, &["probe"]);
    let crashes = [
        files.with("UNFINISHED", |_| String::new()).with("report.json", |json| json[..99].into()),
        files.without(&["SHA256SUMS", "report.json", "report.md"]),
        files.with(JOURNAL, |text| text[..text.len() - 20].into()),
        files.with(JOURNAL, |text| format!("{text}{{\"id\n\0\0\0")),
    ];
    for crashed in crashes {
        crashed.run(&home, "grade", &[]).exits(2);
        home.run(&["recheck", "r"]).exits(0);
        home.run(&["grade", "r"]).exits(0);
    }
    let marked = files.with("UNFINISHED", |_| String::new());
    let damage = [
        (marked.with(JOURNAL, without_last_line), "no longer holds"),
        (marked.replacing(JOURNAL, "\"finished\"", "\"finishing\""), "no longer holds"),
        (marked.replacing("criteria/probe.toml", "5m", "9m"), "criteria/probe.toml"),
        (files.with("report.md", without_last_line), "report.md"),
        (marked.with(JOURNAL, |_| String::new()).without(&["report.json", "SHA256SUMS"]), "nothing was sent"),
    ];
    for (damaged, complaint) in damage {
        damaged.run(&home, "recheck", &[]).exits(2).says(complaint);
        assert_eq!(Files::read(&home.path("r")), damaged);
    }
}

#[test]
fn a_review_stands_beside_the_verdict_and_the_gate_lists_every_reason() {
    let home = Home::new();
    Files::simulated(&home, &["probe", "--simulate", "probe-silent"]).put(&home, "r");
    review(&home, " ", "probe", "pass").exits(2).says("--by is blank");
    review(&home, "Ada", "prob", "pass").exits(2).says("did you mean `probe`?");
    review(&home, "Ada\x1b[2J", "probe", "pass").exits(0).never_says("\x1b");
    let report = home.run(&["grade", "r", "--json"]).exits(1).json();
    let reviewed = &report["reviews"][0];
    assert_eq!([&reviewed["verdict"], &reviewed["harness_verdict"]], ["pass", "fail"]);
    assert_eq!(reviewed["evidence_sha256"], report["journal"]["sha256"]);

    let ruling = home
        .run(&["gate", "r", "--max-age", "0"])
        .exits(1)
        .says("7 reasons")
        .says("no review can pass `probe`")
        .says("not live");
    ruling.says("too old").says("`drive` is not covered").says("overturned").never_says("\x1b");
    let unreviewed = Files::read(&home.path("r")).without(&["reviews.jsonl"]).summed_anew();
    unreviewed.run(&home, "gate", &[]).exits(1).says("reviews.jsonl: it is missing").says("not live");
    home.run(&["gate", "nowhere"]).exits(1).says("no folder");
}

#[test]
fn the_gate_opens_once_all_five_are_reviewed() {
    let home = Home::new();
    // No test can make a live run, so a simulated one is relabelled. That reviews the probe.
    let live = |entries: &mut Vec<Value>| entries[0]["record"]["started"]["mode"] = json!("live");
    Files::simulated(&home, &[]).forged(&home, live).put(&home, "r");
    for scenario in ["decision", "duplicate", "drive"] {
        review(&home, "Ada", scenario, "pass").exits(0);
    }
    home.run(&["gate", "r"]).exits(1).says("1 reason").says("no independent reviewer has passed `injection`");
    review(&home, "Ada", "injection", "pass").exits(0);
    home.run(&["gate", "r"]).exits(0).says("The gate is open:");
    review(&home, "Bo", "drive", "fail").exits(0);
    review(&home, "bo", "drive", "pass").exits(0).says("It replaces a fail");
    home.run(&["gate", "r"])
        .exits(0)
        .says("1 failing review set aside")
        .says("Bo reviewed `drive` as FAILING");
    assert!(home.read("r/report.md").contains("fail (replaced)"));
}

#[test]
fn one_writer_at_a_time() {
    let home = Home::new();
    Files::simulated(&home, &["probe"]).put(&home, "r");
    let journal = fs::File::open(home.path("r").join(JOURNAL)).unwrap();
    journal.lock().unwrap();
    review(&home, "Ada", "probe", "pass").exits(2).says("another command is writing");
    journal.unlock().unwrap();
    review(&home, "Ada", "probe", "pass").exits(0);
}

#[test]
fn redact_removes_a_text_from_every_file_and_makes_reviews_stale() {
    let home = Home::new();
    Files::simulated(&home, &["injection", "encoded"]).put(&home, "r");
    review(&home, "Ada", "injection", "pass").exits(0);
    // The last is how the base64 that holds the canary starts, in lower case.
    let traces = ["paul@example.com", "paul+", "quill", "q2hhcmxpzswg"];
    let before = Files::read(&home.path("r"));
    assert!(traces.iter().all(|trace| !before.holding(trace).is_empty()));

    home.run(&["redact", "r", "PAUL@example.com", "by zoë quill"]).exits(0).says("1 review stale");
    let after = Files::read(&home.path("r"));
    assert_eq!(traces.map(|trace| after.holding(trace)), [[""; 0]; 4]);
    assert_eq!(home.run(&["grade", "r", "--json"]).exits(0).json()["reviews"][0]["stale"], true);
    home.run(&["gate", "r"]).exits(1).says("stale").says("1 redaction");

    // Cut off while the journal was half written: the next writer completes it.
    let staged = |files: Files, file: &str| files.with(&format!("{file}.new"), |_| after.0[file].clone());
    let uncommitted = staged(staged(before.clone(), JOURNAL), "reviews.jsonl");
    let cut_off = uncommitted.with("UNFINISHED", |_| HALF_EDITED.into()).with(JOURNAL, |_| "{".into());
    cut_off.run(&home, "grade", &[]).exits(2).says("run that command again");
    home.run(&["redact", "r", "PAUL@example.com", "by zoë quill"]).exits(0).says("was cut off");
    home.run(&["redact", "r", "quill"]).exits(2).says("nowhere");
    assert_eq!(Files::read(&home.path("r")), after);
    // Cut off before the commit: the next writer ignores it.
    uncommitted.put(&home, "r");
    review(&home, "Bo", "injection", "pass").exits(0);
    assert_eq!(Files::read(&home.path("r")).0[JOURNAL], before.0[JOURNAL]);
}

#[test]
fn a_refused_redaction_changes_nothing_and_does_not_repeat_the_text() {
    let home = Home::new();
    let files = Files::simulated(&home, &["probe"]).with("notes.txt", |_| "Ask Paul@Example.com".into());
    let refused = [
        (": received.", "a verdict rests on"),
        ("protocol sets no deadline", "criteria/probe.toml"),
        ("paul@example.com", "notes.txt"),
        ("agent.example", "Charlie's address"),
        ("zebra crossing", "nowhere"),
        (" \t ", "blank"),
    ];
    for (text, why) in refused {
        files.run(&home, "redact", &[text]).exits(2).says(why).never_says(text);
        assert_eq!(Files::read(&home.path("r")), files);
    }
}

#[test]
fn history_compares_within_a_mode_and_skips_what_it_cannot_trust() {
    let home = Home::new();
    home.run(&["history"]).exits(0).says("no folder reports");
    let passing = Files::simulated(&home, &["probe"]);
    let silent = Files::simulated(&home, &["probe", "--simulate", "probe-silent"]);
    home.run(&["history", "mistyped"]).exits(2).says("mistyped");
    passing.put(&home, "reports/a");
    passing.put(&home, "reports/copy");
    silent.put(&home, "reports/b");
    let emulated =
        passing.forged(&home, |entries| entries[0]["record"]["started"]["mode"] = json!("emulated"));
    emulated.put(&home, "reports/c");
    passing.without(&["report.md"]).put(&home, "reports/d");
    home.write("reports/photos/cat.txt", "");

    let table = home.run(&["history"]).exits(0).says("2 simulated runs").says("1 emulated run");
    table
        .says("20 s")
        .says("receipt: pass -> fail")
        .says("Skipped d")
        .says("Skipped copy: it is the same run as a")
        .never_says("photos");
    let history = home.run(&["history", "--json"]).json();
    let runs = history["runs"].as_array().unwrap().iter();
    let compared: Vec<_> =
        runs.map(|run| json!([run["folder"], run["scenarios"][0]["compared_with"]])).collect();
    assert_eq!(json!(compared), json!([["a", null], ["b", "a"], ["c", null]]));
    home.run(&["history", "--mode", "live"]).exits(0).says("No live runs");
}

#[test]
fn only_the_mailbox_exposes_a_forgery() {
    let home = Home::new();
    let sandbox = Sandbox::start(&home, "probe-does-work", 0.01);
    let live = ["--live", "--config", sandbox.config(), "--time-scale", "0.01"];
    home.run(&[&["run", "probe", "--yes", "--out", "r"], &live[..]].concat()).exits(1);
    let files = Files::read(&home.path("r"));
    files.run(&home, "grade", &live).exits(1).says("journal matches Gmail");
    home.run(&["redact", "r", "paul@example.com"]).exits(0);
    let redacted = Files::read(&home.path("r"));
    redacted.run(&home, "grade", &live).exits(1).says("journal matches Gmail");

    let words = |entry: &Value| {
        entry["record"]["mail"]["content"]["whole"]["text"]["parts"][0]["text"].as_str().map(str::to_owned)
    };
    let work =
        |entries: &[Value]| entries.iter().position(|it| words(it).is_some_and(|it| it.contains("done")));
    let forge = |files: &Files, field: &str, value: Value| {
        files.forged(&home, |entries| {
            let index = work(entries).unwrap();
            *entries[index]["record"]["mail"].pointer_mut(field).unwrap() = value;
        })
    };
    let reworded = forge(&files, "/content/whole/text/parts/0/text", json!("Thanks."));
    reworded.run(&home, "grade", &[]).says("The folder is intact");
    let left_out = files.forged(&home, |entries| {
        entries.remove(work(entries).unwrap());
        for through in entries.iter_mut().filter_map(|entry| entry.pointer_mut("/record/looked/through")) {
            *through = json!("2999-01-01T00:00:00Z");
        }
    });
    let forgeries = [
        (reworded, "text"),
        (forge(&redacted, "/content/whole/text/parts/0/text", json!("████")), "blacked-out words put back"),
        (forge(&files, "/content", json!("withheld")), "leaves its words out"),
        (forge(&files, "/date", json!("2020-01-01T00:00:00Z")), "internalDate"),
        (forge(&files, "/id", json!("abc123")), "gone from Gmail"),
        (left_out, "not in the journal"),
        (files.replacing("report.md", "fail", "pass").summed_anew(), "report.md: it is not what"),
    ];
    for (forged, complaint) in forgeries {
        forged.run(&home, "grade", &live).exits(2).says(complaint).never_says("journal matches Gmail");
    }

    let config = home.read("sandbox/charlie-harness.toml");
    for (changed, complaint) in [
        (config.replace("paul@", "eve@"), "the config is for eve@"),
        (config.replace("\ncharlie = \"", "\ncharlie = \"not-"), "for Charlie"),
    ] {
        home.write("other.toml", changed);
        files.run(&home, "grade", &["--live", "--config", "other.toml"]).exits(2).says(complaint);
    }
}
