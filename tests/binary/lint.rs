//! `lint`.

use crate::support::{Home, input};

const ID: &str = "7f3c9a2e-9b1d-4e2a-8c5f-2d1a0b3c4d5e";

#[test]
fn what_send_writes_is_clean_however_it_was_saved() {
    let home = Home::new();
    home.write("scope.txt", "The scope.");
    let send = ["send", "--dry-run", "--type", "décision", "--needs", "Café", "--attach", "scope.txt"];
    let mail = home.run(&send).exits(0).stdout;
    home.write("a.eml", &mail);
    home.write("b.txt", format!("\u{feff}{}", mail.replace('\n', "\r\n")));
    home.write(
        "c.eml",
        format!("\u{feff}{mail}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    );
    home.write("d.eml", home.run(&[&send[..], &["--plain"]].concat()).exits(0).stdout);
    home.write("e.json", format!(r#"{{"event_type": "probe", "eventId": "{ID}", "needs": "none"}}"#));
    let ran = home.run(&["lint", "a.eml", "b.txt", "c.eml", "d.eml", "e.json"]).exits(0);
    assert_eq!(ran.stdout.matches(": clean\n").count(), 5);
}

#[test]
fn every_file_is_checked_and_no_secret_is_repeated() {
    let home = Home::new();
    let secret = ["password: ", "hunter2"].concat();
    home.write("a.txt", format!("event_type: note\neventId: hunter2\nneeds: {secret}\n"));
    let parts = format!(
        "--b\n\nevent_type: probe\neventId: {ID}\nneeds: none\n--b\nContent-Disposition: attachment\n\n{secret}\n--b--\n"
    );
    home.write("b.eml", format!("Subject: probe\nContent-Type: multipart/mixed; boundary=b\n\n{parts}"));
    home.write("c.eml", "no mail");
    let ran = home.run(&["lint", "a.txt", "b.eml"]).exits(1).never_says("hunter2");
    assert_eq!(ran.stdout.matches(" [section 3.1]\n").count(), 5, "{ran:?}");
    ran.says("a.txt: `needs` holds").says("b.eml: the subject is not").says("attachment 1 holds");
    home.run(&["lint", "gone.json", "c.eml", "a.txt"])
        .exits(2)
        .says("gone.json")
        .says("no mail headers")
        .says("`needs`");
}

#[test]
fn ordinary_mail_is_clean_and_a_spoilt_one_is_told_what_spoilt_it() {
    let lint = |name: &str| Home::new().run(&["lint", &input(name)]).never_says("missing");
    for name in ["typed-in-gmail", "html-blocks", "indented", "signature-adjacent", "flowed"] {
        lint(&format!("lint-{name}.eml")).exits(0);
    }
    lint("event-workflow-credit.eml").exits(0);
    for (name, cause) in [
        ("lint-html-bare-newlines.eml", "HTML runs lines together"),
        ("lint-hard-wrapped.eml", "wrapped"),
        ("lint-hard-wrapped-json.eml", "line break at line 6"),
        ("lint-curly-quotes.eml", "curly quotes"),
        ("event-trailing-comment.txt", "`#`"),
    ] {
        lint(name).exits(1).says(cause);
    }
}

#[test]
fn the_recipe_in_the_manual_makes_a_clean_event() {
    let recipe = include_str!("../../docs/sending.md").split("```text\nSubject:").nth(1).unwrap();
    let mail = format!("Subject:{}", recipe.split("```").next().unwrap());
    let home = Home::new();
    home.write("recipe.eml", mail);
    home.run(&["lint", "recipe.eml"]).exits(0).says("recipe.eml: clean");
}

#[test]
fn a_hash_in_free_text_stays_and_a_time_needs_its_zone() {
    let home = Home::new();
    let send = |text: &str| {
        home.write("event.txt", format!("event_type: note\n{text}"));
        home.run(&["send", "--file", "event.txt", "--dry-run"])
    };
    send("needs: Post order #42 in #general.").exits(0).says("#42 in #general");
    send("needs: \"Room # 4\"").exits(0).says("Room # 4");
    send("needs: File it. # soon").exits(2).says("`needs` has a `#`");
    send("needs: File it.\nsubmittedAt: 2026-12-29T14:14:03").exits(2).says("no time zone");
}
