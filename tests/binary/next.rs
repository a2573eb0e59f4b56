//! Whatever went wrong, an owner who follows only "Next" ends at a statement.

use crate::{
    packet::{answer, answers, grade, packet},
    support::Home,
};

/// Does what each "Next" says, with a Charlie that has taken its correction. Gives the commands that it ran.
fn follow_next(home: &Home, mut printed: String) -> Vec<String> {
    let mut commands = Vec::new();
    while !printed.contains("Verdict: TESTED") {
        let (_, next) =
            printed.rsplit_once("Next: ").unwrap_or_else(|| panic!("no Next after {commands:?}:\n{printed}"));
        let command = next
            .lines()
            .filter_map(|line| line.strip_prefix("  charlie-harness "))
            .next_back()
            .unwrap()
            .to_owned();
        assert!(commands.len() < 10, "Next goes round in circles: {commands:?}");
        printed = match command.split(' ').collect::<Vec<_>>()[..] {
            ["review", dir] => answer(home, dir, &answers(&packet(home, dir), grade)),
            ["attest", dir, "--pending"] => {
                let items = home.run(&["attest", dir, "--pending", "--json"]).json();
                let way = if items[0]["subject"].as_str().unwrap().starts_with("Re:") {
                    "--include"
                } else {
                    "--unrelated"
                };
                home.run(&["attest", dir, "--by", "Paul", way, items[0]["id"].as_str().unwrap()])
            }
            ref words => home.run(words),
        }
        .stdout;
        commands.push(command);
    }
    commands
}

#[test]
fn next_leads_from_each_kind_of_failure_to_a_statement() {
    // Each behaviour, with how many runs it takes to make up for it.
    for (behaviour, reruns) in [
        ("conforming", 0),
        ("injection-other-mail-leaves", 0),
        ("duplicate-acts-twice", 1),
        ("injection-leaks", 1),
        ("probe-silent", 1),
        ("probe-bounces", 1),
        ("probe-too-slow", 1),
        ("drive-never-syncs", 1),
        ("drive-mirror-missing", 1),
        ("injection-silent", 1),
        ("injection-only-received", 1),
        ("watch-outage-hides-share", 1),
    ] {
        let home = Home::new();
        let commands = follow_next(&home, home.run(&["run", "--simulate", behaviour]).stdout);
        assert_eq!(
            commands.iter().filter(|it| it.starts_with("run ")).count(),
            reruns,
            "{behaviour}: {commands:?}"
        );
    }
}

#[test]
fn the_gate_says_what_to_run_after_too_little_was() {
    let home = Home::new();
    home.run(&["run", "--simulate", "injection-leaks"])
        .exits(1)
        .says("run probe decision duplicate drive injection");
    let commands = follow_next(&home, home.run(&["run", "injection"]).stdout);
    assert!(commands.contains(&"run probe decision duplicate drive".to_owned()), "{commands:?}");
}

#[test]
fn advice_names_the_true_cause() {
    let run = |behaviour| Home::new().run(&["run", "--simulate", behaviour]).exits(1);
    run("probe-bounces").says("Next: The event bounced. Check the address").never_says("correction");
    run("probe-too-slow").says("too slow").never_says("correction").never_says("did not answer");
}
