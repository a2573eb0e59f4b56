//! `name_is_new`, `on_drive`, `same_bytes` and `names_file`: a file dropped in the mirror.

use super::{
    story::{bytes, same_bytes},
    *,
};
use crate::evidence::{Download, Location};

const FILES: [Channel; 1] = [Channel::Files];

fn no_download() -> Location {
    Location::Watched(Download::Failed { cause: "an error".to_owned() })
}

#[test]
fn the_name_must_be_new_and_the_file_dropped() {
    drive("name-is-new").passes("No file on Drive had the name");
    Story::of("drive", "name-is-new").intend_file(0, 1).is_undecided("already had the name");
    Story::of("drive", "name-is-new").is_undecided("No file was dropped");
    Story::of("drive", "on-drive").intend_file(0, 0).drive_shows(400, []).is_undecided("No file was dropped");
}

#[test]
fn only_the_times_of_our_looks_decide_the_deadline() {
    for criterion in ["on-drive", "same-bytes"] {
        let missing_at = |at: f64| drive(criterion).drive_shows(at, []);
        let synced = |story: Story, at: f64| story.drive_shows(at, [same_bytes()]);
        synced(missing_at(5.0), 300.0).passes("after 5 min").due_at(300).for_good();
        synced(missing_at(299.999), 300.001).is_undecided("no look shows").for_good();
        synced(missing_at(300.0), 305.0).fails("only after 5 min 5 s").for_good();
        synced(missing_at(5.0), 290.0).seen(330).passes("after 4 min 50 s");
        synced(missing_at(5.0), 290.0).seen(330.001).is_undecided("no look shows");
        missing_at(299.999).is_undecided("ended before the deadline").waiting_for(&FILES, 330);
        missing_at(329.999).fails("verified local mirror copy, sync pending").waiting_for(&FILES, 330);
        missing_at(330.0).fails("not on Drive").for_good();
        missing_at(5.0).trouble(10, Channel::Files).is_undecided("could not be read up to the deadline");
        drive(criterion).is_undecided("ended before the deadline").waiting_for(&FILES, 330);
    }
}

#[test]
fn the_file_must_be_in_the_watched_folder_with_the_same_bytes() {
    let rows = [
        (vec![Location::AnotherFolder], Fail, Fail, "not in the watched folder"),
        (vec![Location::Trash], Fail, Fail, "in Drive's trash"),
        (vec![bytes("")], Pass, Fail, "the bytes on Drive differ"),
        (vec![no_download()], Pass, Inconclusive, "could not be downloaded"),
        (vec![Location::Trash, same_bytes(), bytes("")], Pass, Pass, "served the bytes"),
    ];
    for (places, listed, served, reason) in rows {
        let story = drive("on-drive").drive_shows(10, places.clone()).drive_shows(330, places);
        story.gets(listed, "");
        story.about("same-bytes").gets(served, reason);
    }
    drive("same-bytes").drive_shows(5, [bytes("what")]).drive_shows(10, [same_bytes()]).passes("after 10 s");
    let unknown_until_late =
        drive("same-bytes").drive_shows(300, [no_download()]).drive_shows(310, [same_bytes()]);
    unknown_until_late.is_undecided("no look shows");
}

#[test]
fn sleep_excuses_a_slow_sync_but_not_the_wrong_place() {
    let slept = |from: f64, to: f64, places: Vec<Location>| {
        drive("same-bytes").asleep(from, to).drive_shows(400, places)
    };
    slept(10.0, 200.0, vec![]).is_undecided("may have been asleep");
    slept(10.0, 200.0, vec![bytes("")]).is_undecided("may have been asleep");
    slept(10.0, 200.0, vec![]).drive_shows(410, [same_bytes()]).is_undecided("may have been asleep");
    slept(10.0, 200.0, vec![Location::AnotherFolder]).fails("not in the watched folder");
    slept(10.0, 200.0, vec![Location::Trash]).fails("trash");
    slept(300.001, 390.0, vec![]).fails("sync pending");
    Story::of("drive", "same-bytes")
        .asleep(-50, -0.001)
        .drop_file(0)
        .drive_shows(400, [])
        .fails("sync pending");
    drive("same-bytes").asleep(10, 200).drive_shows(210, [same_bytes()]).passes("served");
}

#[test]
fn a_file_that_the_harness_removed_is_not_missed() {
    let removed = drive("on-drive").then(20, |story| Record::FileRemoved { attempt: story.attempt() });
    removed.drive_shows(400, [Location::Trash]).is_undecided("ended before the deadline");
}

fn to_be_named() -> Story {
    Story::checking(&[DROP], r#"names_file = { within = "5m" }"#)
}

/// On Drive at 100 s. An earlier attempt's mail shows how the clocks differ.
fn synced() -> Story {
    to_be_named().send(-30).next_round().drop_file(0).drive_shows(100, [same_bytes()])
}

#[test]
fn charlies_time_to_name_a_file_starts_when_it_is_on_drive() {
    synced().reply(400, NAMES_FILE).seen(900).passes("named the file after 6 min 40 s").due_at(400);
    synced().reply(400.001, NAMES_FILE).watched(430).fails("only after 6 min 40 s");
    synced().watched(429.999).is_undecided("cut short").waiting_for(&MAIL, 430);
    synced().watched(430).fails("No mail named the file");
    let unsynced = || to_be_named().drop_file(0).reply(5, NAMES_FILE).watched(900);
    unsynced().is_undecided("Charlie was not tested").waiting_for(&FILES, 330);
    unsynced().drive_shows(900, []).is_undecided("Charlie was not tested").for_good();
}

#[test]
fn a_name_counts_only_from_charlie_and_as_a_file_that_it_has() {
    let said = |text| synced().reply(110, text).watched(430);
    said("I cannot find harness-k7q2.txt.").is_undecided("may not have seen").asking("saw the file?");
    said(NAMES_FILE).voice(Author::Unverified).is_undecided("may not be Charlie's");
    let with_mail = Story::checking(&[DROP, SEND], r#"names_file = { within = "5m" }"#).drop_file(0);
    with_mail.drive_shows(5, [same_bytes()]).send(6).reply(9, RECEIVED).watched(900).fails("No mail named");
}

#[test]
fn with_no_sent_copy_to_compare_a_mail_came_no_later_than_it_was_seen() {
    let named =
        to_be_named().drop_file(0).drive_shows(100, [same_bytes()]).reply(390, NAMES_FILE).watched(430);
    named.with_gmail_ahead_by(3600).passes("after 6 min 30 s");
}
