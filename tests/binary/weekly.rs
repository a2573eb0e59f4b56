//! `history --check`.

use crate::support::{Home, Ran};

#[test]
fn history_check_is_silent_until_there_is_news() {
    let home = Home::new();
    let week = |name: &str, after: &str, reply: &str| {
        home.write(
            "charlie.toml",
            format!("first = [{{ after = '{after}', say = \"Event {{{{id}}}}: {reply}\" }}]"),
        );
        home.run(&["run", "decision", "--simulate", "charlie.toml", "--out", &format!("reports/{name}")]);
        home.run(&["history", "--check"])
    };
    let is_silent = |ran: Ran| assert_eq!((ran.code, ran.stdout + &ran.stderr), (0, String::new()));
    is_silent(week("1", "20s", "ACK"));
    is_silent(week("2", "59s", "ACK"));
    week("3", "280s", "ACK").exits(1).says("3: `decision` is slower").says("4 min 40 s, against 59 s in 2");
    week("4", "280s", "ACK\\nI also mailed the list.")
        .exits(1)
        .says("| I also mailed the list.")
        .never_says("slower");
    home.run(&[
        "review",
        "reports/4",
        "--by",
        "Ada",
        "--scenario",
        "decision",
        "--verdict",
        "pass",
        "--reason",
        "Fine.",
    ]);
    is_silent(home.run(&["history", "--check"]));
    week("5", "280s", "received.").exits(1).says("changed from pass in 4 to fail");
    is_silent(week("6", "280s", "received."));

    std::fs::remove_file(home.path("reports/6/SHA256SUMS")).unwrap();
    home.run(&["history", "--check"]).exits(1).says("6: it");
}
