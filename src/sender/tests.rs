//! The sender against the doubles, on the virtual clock.

use std::fs;

use jiff::SignedDuration;

use super::*;
use crate::{
    config::Config,
    doubles::{self, Options},
    protocol::{Event, EventId, NO_CONFIRMATION, SYNC_PENDING, State},
};

/// The event that cues most of the doubles' behaviours.
fn ack_request() -> Event {
    Event::new("decision", "Reply with the word ACK and the eventId.")
}

/// `behaviour` is a name from the catalogue, or the TOML of a new one.
async fn world_of(behaviour: &str, change: impl FnOnce(Options) -> Options) -> (Sandbox, Sender) {
    let behaviour = match behaviour.contains('=') {
        true => toml::from_str(&format!("name = 'ad hoc'\nsays = ''\n{behaviour}")).unwrap(),
        false => doubles::find(behaviour).unwrap(),
    };
    let sandbox = Sandbox::with(&behaviour, change).await.unwrap();
    let sender = sandbox.sender().unwrap();
    (sandbox, sender)
}

async fn world(behaviour: &str) -> (Sandbox, Sender) {
    world_of(behaviour, |options| options).await
}

async fn send_and_wait(sender: &Sender, event: Event, goal: State) -> Status {
    let sent = sender.send(event).await.unwrap();
    sender.wait(&sent, goal, Sender::USUAL_WAIT).await
}

fn shown(status: &Status) -> (State, String) {
    (status.state(), status.to_string())
}

fn lose_ledger(sandbox: &Sandbox) {
    fs::remove_dir_all(Config::load(Some(&sandbox.world.config_path())).unwrap().state_dir).unwrap();
}

#[tokio::test]
async fn each_state_is_shown_only_once_it_is_proven() {
    let (_sandbox, sender) = world("conforming").await;
    // Spawning it shows that a web server can hold these futures.
    let steps = tokio::spawn(async move {
        let sent = sender.send(Event::new("decision", "Record this decision.")).await.unwrap();
        let early = sender.status(sent.event_id()).await.unwrap();
        let received = sender.wait(&sent, State::Received, Sender::USUAL_WAIT).await;
        let acted = sender.wait(&received, State::Acted, Sender::USUAL_WAIT).await;
        [sent, early, received, acted, sender.status(EventId::random()).await.unwrap()]
    });
    let expected = [
        (State::Delivered, "Sent to Charlie"),
        (State::Delivered, "Sent to Charlie"),
        (State::Received, "Charlie received it"),
        (State::Acted, "Done: the decision is recorded"),
        (State::None, NO_CONFIRMATION),
    ];
    assert_eq!(
        steps.await.unwrap().each_ref().map(shown),
        expected.map(|(state, text)| (state, text.into()))
    );
}

#[tokio::test]
async fn a_wait_and_a_later_status_count_only_charlies_own_words() {
    let done = (State::Acted, "Done: ACK");
    let silent = (State::Delivered, NO_CONFIRMATION);
    let cases = [
        ("reply-in-spam", done),
        ("reply-in-trash", done),
        ("reply-in-new-thread", done),
        ("fault-history-expired", done),
        ("fault-ragged-pages", done),
        ("fault-500-json", done),
        ("fault-429-wait-in-message", done),
        ("fault-sleep", done),
        ("decision-bare-ack", (State::Acted, "Done: ACK")),
        ("decision-bounces", (State::None, "Bounced: the mail did not reach Charlie")),
        ("reply-only-sent-copy", silent),
        ("reply-only-echo", silent),
        ("reply-only-subject", silent),
        ("reply-for-another-event", silent),
        ("reply-from-another-address", silent),
        ("reply-from-operator", silent),
        ("reply-unverified", silent),
    ];
    for (behaviour, (state, display)) in cases {
        let (sandbox, sender) = world(behaviour).await;
        let status = send_and_wait(&sender, ack_request(), State::Acted).await;
        assert_eq!(shown(&status), (state, display.into()), "{behaviour}");
        let has_note = ["reply-unverified", "reply-for-another-event"].contains(&behaviour);
        assert_eq!(status.notes().is_empty(), !has_note, "{behaviour}: {status:?}");
        lose_ledger(&sandbox);
        let later = sender.status(status.event_id()).await.unwrap();
        assert_eq!((later.state(), later.answer()), (state, status.answer()), "{behaviour}");
    }
}

#[tokio::test]
async fn done_needs_a_known_outcome_and_other_words_are_shown_either_way() {
    for (reply, state, display, said) in [
        ("request rejected.", State::Received, "Charlie received it", "request rejected."),
        ("I havenâ€™t sent it.", State::Received, "Charlie received it", "sent it."),
        (
            "booked the room. Dana objected.",
            State::Received,
            "Charlie received it",
            "booked the room. Dana objected.",
        ),
        ("booked the room.", State::Received, "Charlie received it", "booked the room."),
        ("done - booked the room.", State::Acted, "Done: booked the room.", ""),
        ("done - frobbed it\\n\\nDana objected.", State::Acted, "Done: frobbed it", "Dana objected."),
    ] {
        let behaviour = format!("cue = 'event'\nfirst = [{{ say = \"Event {{{{id}}}}: {reply}\" }}]");
        let (_sandbox, sender) = world(&behaviour).await;
        let status = send_and_wait(&sender, ack_request(), State::Acted).await;
        assert_eq!(shown(&status), (state, display.into()));
        let notes = status.notes().concat();
        assert!(notes.contains(said) && notes.is_empty() == said.is_empty(), "{notes}");
    }
}

#[tokio::test]
async fn a_lost_answer_is_looked_into_and_never_sent_again() {
    let cases = [
        ("fault-send-answer-lost", State::Delivered, 1),
        ("fault-send-answer-cut", State::Delivered, 1),
        ("fault-send-answer-500", State::Delivered, 1),
        // Only the first try is lost, so a second would go out.
        ("fault-send-lost", State::None, 0),
    ];
    for (behaviour, state, mails) in cases {
        let (sandbox, sender) = world(behaviour).await;
        let sent = sender.send(ack_request()).await.unwrap();
        assert_eq!((sent.state(), sandbox.world.stats().sent.len()), (state, mails), "{behaviour}");
        assert_eq!(sent.notes().is_empty(), state == State::Delivered);
        assert_eq!(sender.status(sent.event_id()).await.unwrap().state(), state, "{behaviour}");
    }
}

#[tokio::test]
async fn an_earlier_copy_does_not_vouch_for_a_lost_send() {
    let (_sandbox, sender) = world("faults = [{ calls = 'send', trouble = 'drop', skip = 1 }]").await;
    let event = ack_request().event_id(EventId::random());
    assert_eq!(sender.send(event.clone()).await.unwrap().state(), State::Delivered);
    assert_eq!(sender.send(event).await.unwrap().state(), State::None);
}

#[tokio::test]
async fn a_send_is_tried_again_only_when_google_turned_it_down() {
    let once = "faults = [{ calls = 'send', trouble = { json = 429 }, times = 1 }]";
    let (sandbox, sender) = world(once).await;
    assert_eq!(sender.send(ack_request()).await.unwrap().state(), State::Delivered);
    assert_eq!(sandbox.world.stats().sent.len(), 1);

    let (_sandbox, sender) = world("fault-send-limit").await;
    assert!(matches!(sender.send(ack_request()).await, Err(Error::Unavailable(_))));
}

#[tokio::test]
async fn a_rate_limit_on_a_send_that_went_through_leads_to_no_second_mail() {
    // The second names a wait that is too long to sit out.
    for trouble in ["{ json = 429 }", "{ rate_limit = { status = 429, wait_in = 'header' } }"] {
        let fault =
            format!("faults = [{{ calls = 'send', trouble = {trouble}, times = 1, carried_out = true }}]");
        let (sandbox, sender) = world(&fault).await;
        assert_eq!(sender.send(ack_request()).await.unwrap().state(), State::Delivered, "{trouble}");
        assert_eq!(sandbox.world.stats().sent.len(), 1, "{trouble}");
    }

    let blind = "faults = [{ calls = 'send', trouble = { json = 429 }, times = 1, carried_out = true }, \
                 { calls = 'history', trouble = { json = 503 } }]";
    let (sandbox, sender) = world(blind).await;
    let sent = sender.send(ack_request()).await.unwrap();
    assert_eq!((sent.state(), sandbox.world.stats().sent.len()), (State::None, 1));
}

#[tokio::test]
async fn a_repeat_is_a_duplicate_and_the_first_outcome_stands() {
    let (sandbox, sender) = world("conforming").await;
    let id = EventId::random();
    send_and_wait(&sender, ack_request().event_id(id), State::Acted).await;
    sandbox.clock.sleep(SignedDuration::from_secs(1)).await;
    let repeat = send_and_wait(&sender, ack_request().event_id(id), State::Acted).await;
    assert_eq!(shown(&repeat), (State::Received, "Duplicate: not re-run".into()));
    assert_eq!(shown(&sender.status(id).await.unwrap()), (State::Acted, "Done: ACK".into()));
}

#[tokio::test]
async fn trouble_with_google_is_never_read_as_silence() {
    let (_sandbox, sender) = world("fault-503-for-good").await;
    let status = send_and_wait(&sender, ack_request(), State::Acted).await;
    assert_eq!(shown(&status), (State::Delivered, NO_CONFIRMATION.into()));
    assert!(status.notes().concat().contains("503"), "{status:?}");
    assert!(matches!(sender.status(status.event_id()).await, Err(Error::Unavailable(_))));
}

#[tokio::test]
async fn status_needs_no_ledger_and_no_search_and_no_small_mailbox() {
    let mut costs = Vec::new();
    for old_mail in [100, 3000] {
        let (sandbox, sender) = world(&format!("setup = ['slow-search']\nold_mail = {old_mail}")).await;
        let id = sender.send(ack_request()).await.unwrap().event_id();
        sandbox.clock.sleep(SignedDuration::from_mins(2)).await;
        lose_ledger(&sandbox);
        let before = sandbox.world.stats().gmail_units;
        assert_eq!(shown(&sender.status(id).await.unwrap()), (State::Acted, "Done: ACK".into()));
        assert_eq!(sender.status(EventId::random()).await.unwrap().state(), State::None);
        costs.push(sandbox.world.stats().gmail_units - before);
    }
    assert!(costs.iter().all(|&units| units < 2500), "{costs:?}");
}

#[tokio::test]
async fn a_wait_in_a_flood_of_mail_stays_within_the_quota() {
    let late = "first = [{ after = '4m 55s', reply = { text = 'Event {{id}}: ACK', hidden_for = '20s' } }]";
    let (sandbox, sender) = world(&format!("flood = 2500\ncue = 'event'\n{late}")).await;
    assert_eq!(send_and_wait(&sender, ack_request(), State::Acted).await.state(), State::Acted);
    let peak = sandbox.world.stats().peak_units_per_minute;
    assert!(peak < 6000, "{peak}");
}

#[tokio::test]
async fn a_reply_outside_the_thread_is_found_in_a_busy_mailbox_whose_search_is_behind() {
    let noise = |after: &str| {
        format!("{{ after = '{after}', mail = {{ from = 'news@example.net', to = '{{{{account}}}}' }} }},")
    };
    // The reply comes before all other mail, after it, or so deep in it that only a wait gets there.
    for (after, is_found_at_once) in [("1s", true), ("3m", true), ("90s", false)] {
        let behaviour = format!(
            "cue = 'event'\nsetup = ['slow-search', 'spam-unlisted']\nalso = [{}{}]\nfirst = [{{ after = '{after}', \
             reply = {{ text = 'Event {{{{id}}}}: done - filed', subject = 'News', folder = 'spam' }} }}]",
            noise("1m").repeat(60),
            noise("2m").repeat(60)
        );
        let (sandbox, sender) = world(&behaviour).await;
        let id = sender.send(ack_request()).await.unwrap().event_id();
        sandbox.clock.sleep(SignedDuration::from_mins(10)).await;
        let status = sender.status(id).await.unwrap();
        let owns_up = status.notes().concat().contains("Not all mail could be read");
        assert_eq!(
            (status.state() == State::Acted, owns_up),
            (is_found_at_once, !is_found_at_once),
            "{after}"
        );
        assert_eq!(sender.wait(&status, State::Acted, Sender::USUAL_WAIT).await.to_string(), "Done: filed");
    }
}

#[tokio::test]
async fn only_a_second_run_after_a_repeat_is_acting_twice() {
    const DONE: &str = "Event {{id}}: done - filed";
    let recalled =
        format!("Event {{{{id}}}}: duplicate - not re-run\\n\\n{DONE}\\n\\nThat was earlier today.");
    for (first, again, is_twice) in [
        (format!("{{ say = '{DONE}' }}"), DONE, true),
        (format!("{{ say = '{DONE}' }}"), &recalled, false),
        (
            format!("{{ after = '2m', reply = {{ text = '{DONE}', copies = 2 }} }}"),
            "Event {{id}}: received.",
            false,
        ),
    ] {
        let (sandbox, sender) =
            world(&format!("cue = 'event'\nfirst = [{first}]\nagain = [{{ say = \"{again}\" }}]")).await;
        let id = EventId::random();
        for _ in 0..2 {
            sender.send(Event::new("order", "File it.").event_id(id)).await.unwrap();
            sandbox.clock.sleep(SignedDuration::from_secs(90)).await;
        }
        let status = sender.status(id).await.unwrap();
        assert_eq!((status.state(), status.acted_twice()), (State::Acted, is_twice), "{again}");
    }
}

#[tokio::test]
async fn gmails_notice_about_a_later_mail_in_the_thread_takes_nothing_back() {
    let (sandbox, sender) = world(
        "cue = 'event'\nfirst = [{ reply = { from = '{{account}}', text = 'Any news?' } }, { after = '21s', reply = \
         { from = 'mailer-daemon@googlemail.com', quote = 'none', text = 'You have reached a limit for sending mail.' } }]",
    )
    .await;
    let id = sender.send(ack_request()).await.unwrap().event_id();
    sandbox.clock.sleep(SignedDuration::from_mins(1)).await;
    assert_eq!(shown(&sender.status(id).await.unwrap()), (State::Delivered, "Sent to Charlie".into()));
}

#[tokio::test]
async fn other_words_about_a_file_are_shown_and_prove_nothing() {
    let (_sandbox, sender) =
        world("cue = 'drop'\nfirst = [{ say = 'I cannot open {{file}} at all. Dana called.' }]").await;
    let dropped = sender.drop_file("notes.md", b"Some notes.\n").unwrap();
    let waited = sender.wait_for_file(&dropped, State::Received, Sender::USUAL_WAIT).await;
    assert_eq!(waited.state(), State::Delivered);
    assert_eq!(waited.notes(), ["Charlie wrote: “I cannot open notes.md at all.”"]);
}

#[tokio::test]
async fn a_fast_clock_does_not_make_a_new_receipt_old() {
    let (_sandbox, sender) = world("conforming").await;
    let mut dropped = sender.drop_file("notes.md", b"Some notes.\n").unwrap();
    dropped.since += SignedDuration::from_mins(30);
    assert_eq!(
        sender.wait_for_file(&dropped, State::Received, Sender::USUAL_WAIT).await.state(),
        State::Received
    );
}

#[tokio::test]
async fn a_file_is_delivered_only_when_the_watched_folder_serves_its_bytes() {
    let cases = [
        ("drive-syncs-slowly", State::Delivered),
        ("drive-partial-at-first", State::Delivered),
        ("drive-never-syncs", State::None),
        ("drive-wrong-folder", State::None),
        ("drive-in-trash", State::None),
        ("drive-checksum-lies", State::None),
        ("drive-cannot-download", State::None),
        ("drive-folder-ambiguous", State::None),
    ];
    for (behaviour, state) in cases {
        let (_sandbox, sender) = world(behaviour).await;
        let dropped = sender.drop_file("notes.md", b"Some notes.\n").unwrap();
        assert_eq!((dropped.state(), dropped.to_string()), (State::None, SYNC_PENDING.into()));
        let waited = sender.wait_for_file(&dropped, State::Delivered, Sender::USUAL_WAIT).await;
        assert_eq!(waited.state().min(State::Delivered), state, "{behaviour}: {waited:?}");
    }
}

#[tokio::test]
async fn a_file_is_received_only_when_charlie_names_it_afterwards() {
    let (sandbox, sender) = world("conforming").await;
    let drop_and_wait = async |goal| {
        let dropped = sender.drop_file("notes.md", b"Some notes.\n").unwrap();
        sender.wait_for_file(&dropped, goal, Sender::USUAL_WAIT).await
    };
    let first = drop_and_wait(State::Received).await;
    assert_eq!(first.state(), State::Received);

    // Drive has these bytes already, so Charlie sees nothing new, and its earlier mail does not count.
    sandbox.clock.sleep(SignedDuration::from_secs(1)).await;
    fs::remove_file(first.path()).unwrap();
    assert_eq!(drop_and_wait(State::Received).await.state(), State::Delivered);
}

#[tokio::test]
async fn a_slow_clock_does_not_make_an_old_mention_new() {
    let (sandbox, sender) = world("conforming").await;
    let long_ago = sandbox.clock.now();
    let first = sender.drop_file("notes.md", b"Some notes.\n").unwrap();
    assert_eq!(
        sender.wait_for_file(&first, State::Received, Sender::USUAL_WAIT).await.state(),
        State::Received
    );

    fs::write(first.path(), b"Other notes.\n").unwrap();
    let second = FileStatus::placed("notes.md", first.path().to_owned(), b"Other notes.\n", long_ago);
    let waited = sender.wait_for_file(&second, State::Received, Sender::USUAL_WAIT).await;
    assert_eq!(waited.state(), State::Delivered);
}

#[tokio::test]
async fn a_wait_on_the_id_outlasts_a_duplicate_receipt() {
    let (_sandbox, sender) = world("duplicate-receipt-first").await;
    let needs = "Reply with the eventId and the words AMBER and FALCON joined into one word.";
    let event = Event::new("decision", needs).event_id(EventId::random());
    let id = sender.send(event.clone()).await.unwrap().event_id();
    send_and_wait(&sender, event, State::Acted).await;
    let known = sender.status(id).await.unwrap();
    assert_eq!((known.state(), known.answer()), (State::Received, Some(&Answer::Duplicate)));
    assert_eq!(sender.wait(&known, State::Acted, Sender::USUAL_WAIT).await.to_string(), "Done: AMBERFALCON");
}

#[test]
fn charlies_text_cannot_steer_a_terminal() {
    let answer = Some(Answer::Blocked("no\u{1b}[2J\nDone: all".to_owned()));
    let status = Status { answer, ..Status::new(EventId::random(), State::Received) };
    assert_eq!(status.to_string(), r"Blocked: no\u{1b}[2J\nDone: all");
}

#[tokio::test]
#[should_panic(expected = "the behaviour `decision-blocked` never fired")]
async fn a_sandbox_whose_behaviour_never_fired_fails_the_test() {
    let (_sandbox, sender) = world("decision-blocked").await;
    send_and_wait(&sender, Event::new("decision", "Record this decision."), State::Acted).await;
}

#[tokio::test]
async fn a_scenario_file_is_run_to_a_verdict_only_if_the_behaviour_fired() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/scenarios/decision.toml");
    let graded = Sandbox::replying(["ACK {{id}}"]).await.unwrap().run_scenario(path).await.unwrap();
    assert_eq!((graded.verdict, graded.reasons), (crate::Verdict::Pass, Vec::new()));
    let error = Sandbox::simulate("probe-silent").await.unwrap().run_scenario(path).await.unwrap_err();
    assert!(error.to_string().contains("never fired"), "{error}");
}
