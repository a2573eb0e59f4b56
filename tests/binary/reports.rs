//! The report folder of simulated runs, as a reviewer or a CI server reads it.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use pulldown_cmark::{Event, Options, Parser, Tag};
use regex::Regex;
use scraper::{Html, Selector};

use crate::support::Home;

/// What differs from run to run.
const FILTERS: [(&str, &str); 13] = [
    (r"=\r?\n", ""),
    (r"\r", ""),
    (r"\b[0-9a-f]{64}\b", "[digest]"),
    (r"\b[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}\b", "[uuid]"),
    (r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(\.\d+)?Z?", "[time]"),
    (r"\d{4}-\d\d-\d\d,", "[date],"),
    (r"\w{3}, \d\d? \w{3} \d{4} [\d:]{8} \+0000", "[time]"),
    (r"\b([Ee])\d+\b", "${1}n"),
    (r"([Mm]essage|listed|file|folder) `[^`]+`", "$1 `[id]`"),
    (r"\+\w+@", "+[tag]@"),
    (r"words [A-Z]+ and [A-Z]+", "words [A] and [B]"),
    (r"\d+ (bytes|lines|looks)", "[n] $1"),
    (r"version [\d.]+,", "version [n],"),
];

/// Runs the harness into `out`, and checks its exit code and every link of the folder.
fn run(args: &[&str], code: i32) -> Home {
    let home = Home::new();
    home.run(&[&["run", "--out", "out"], args].concat()).exits(code);
    check_links(&home);
    home
}

fn snapshot(name: &str, text: &str) {
    insta::with_settings!({filters => FILTERS.to_vec(), omit_expression => true}, {
        insta::assert_snapshot!(name, text);
    });
}

/// A page's links and anchors.
fn read_page(path: &Path) -> (Vec<String>, Vec<String>) {
    let text = fs::read_to_string(path).unwrap();
    let (mut links, mut html) = (Vec::new(), String::new());
    if path.extension().is_some_and(|extension| extension == "md") {
        for event in Parser::new_ext(&text, Options::ENABLE_TABLES) {
            match event {
                Event::Start(Tag::Link { dest_url, .. }) => links.push(dest_url.to_string()),
                Event::Html(tags) | Event::InlineHtml(tags) => html.push_str(&tags),
                _ => {}
            }
        }
    } else {
        html = text;
    }
    let page = Html::parse_document(&html);
    let values = |name: &str| -> Vec<String> {
        let selector = Selector::parse(&format!("[{name}]")).unwrap();
        page.select(&selector).map(|element| element.attr(name).unwrap().to_owned()).collect()
    };
    links.extend(values("href"));
    (links, values("id"))
}

fn check_links(home: &Home) {
    static EVIDENCE_ID: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#""E(\d+)""#).unwrap());
    let pages = ["report.md", "REVIEW.md", "evidence/README.md", "report.html"];
    let (mut targets, mut links) = (BTreeSet::new(), Vec::<(PathBuf, String)>::new());
    for path in pages.map(|page| home.path("out").join(page)) {
        let (hrefs, anchors) = read_page(&path);
        assert!(!hrefs.is_empty() || path.ends_with("REVIEW.md"), "{} has no links", path.display());
        for anchor in anchors {
            assert!(targets.insert((path.clone(), anchor.clone())), "two anchors are called {anchor}");
        }
        for href in hrefs {
            let (file, anchor) = href.split_once('#').unwrap_or((&href, ""));
            links.push((
                if file.is_empty() { path.clone() } else { path.with_file_name(file) },
                anchor.into(),
            ));
        }
    }
    for id in EVIDENCE_ID.captures_iter(&home.read("out/report.json")) {
        links.extend(pages[2..].iter().map(|page| (home.path("out").join(page), format!("e{}", &id[1]))));
    }
    for link @ (path, anchor) in &links {
        assert!(path.is_file() && (anchor.is_empty() || targets.contains(link)), "{link:?} leads nowhere");
    }
}

#[test]
fn a_passing_run() {
    let home = run(&[], 0);
    for (name, file) in [("pass_report", "report.md"), ("pass_junit", "junit.xml")] {
        snapshot(name, &home.read(&format!("out/{file}")));
    }
    let mut mails: Vec<_> =
        fs::read_dir(home.path("out/evidence/sent")).unwrap().map(|it| it.unwrap().path()).collect();
    mails.sort_by_key(|path| (path.as_os_str().len(), path.clone()));
    let mails: Vec<_> = mails.iter().map(|path| fs::read_to_string(path).unwrap()).collect();
    snapshot("mails_sent", &mails.join("\n\n----------\n\n"));
}

#[test]
fn a_fail_is_a_junit_failure_and_not_run_is_an_error() {
    let home = run(&["probe", "decision", "--simulate", "probe-silent"], 1);
    snapshot("fail_report", &home.read("out/report.md"));
    snapshot("fail_junit", &home.read("out/junit.xml"));
}

#[test]
fn an_inconclusive_run_asks_the_reviewer_whose_verdict_then_tops_every_format() {
    let home = run(&["decision", "--simulate", "decision-ack-promised"], 3);
    // The controls are drawn anew for each run.
    let (packet, event) =
        (home.read("out/REVIEW.md"), home.report("out")["scenarios"][0]["attempts"][0]["events"][0].clone());
    let parts = packet.split("\n## Case ").enumerate();
    let fixed = parts.filter(|(index, part)| *index == 0 || part.contains(event.as_str().unwrap()));
    snapshot(
        "inconclusive_review",
        &fixed.map(|(_, part)| part.split_once('\n').unwrap().1.trim_end()).collect::<String>(),
    );
    assert!(home.read("out/junit.xml").contains(r#"type="inconclusive""#));

    let decision = ["--scenario", "decision", "--verdict", "fail", "--reason", "It only promises."];
    home.run(&[&["review", "out", "--by", "Ada", "--independent"], &decision[..]].concat()).exits(0);
    assert_eq!(home.report("out")["reviewed_verdict"], "fail");
    for (file, reviewed) in [
        ("report.md", "# Charlie acceptance run: FAIL"),
        ("report.html", r#"<span class="badge fail">"#),
        ("junit.xml", r#"name="reviewed_verdict" value="fail""#),
    ] {
        assert!(home.read(&format!("out/{file}")).contains(reviewed), "{file}");
    }
    assert!(home.read("out/report.md").contains("Decides what the harness left open."));
    check_links(&home);
}

#[test]
fn a_repeated_run_shows_every_attempt() {
    snapshot(
        "repeat_report",
        &run(&["decision", "--simulate", "flaky", "--repeat", "6"], 1).read("out/report.md"),
    );
}

#[test]
fn links_resolve_whatever_the_watcher_saw() {
    let runs = [
        ("injection", "injection-leaks-to-second-mailbox", 1),
        ("injection", "injection-other-share", 3),
        ("injection", "injection-message-vanishes", 3),
        ("drive", "drive-bytes-differ", 1),
    ];
    for (scenario, behaviour, code) in runs {
        run(&[scenario, "--simulate", behaviour], code);
    }
}
