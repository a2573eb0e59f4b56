//! States and their proofs, repeats, the weighed mail, and what the runner asks while it waits.

use super::{
    story::{bytes, canary, same_bytes},
    *,
};
use crate::{
    evidence::{ScenarioVerdict, Skip},
    grade::{self, Latency},
    protocol::State::{self, Acted, Delivered, Received},
};

#[test]
fn no_state_is_claimed_without_its_own_proof() {
    let unsent = || Story::of("decision", "");
    let to_be_named = || Story::checking(&[DROP], r#"names_file = { within = "5m" }"#).drop_file(0);
    let named = |story: Story, text| story.drive_shows(5, [same_bytes()]).reply(9, text);
    let rows = [
        (unsent().intend(0).answer_lost(5), State::None),
        (unsent().intend(0).accepted(0), Delivered),
        (decision("").watched(900), Delivered),
        (decision("").reply(5, GREETING), Delivered),
        (decision("").reply(5, ACK).voice(Author::Unverified), Delivered),
        (decision("").reply(5, "I do not know what $ID is."), Delivered),
        (decision("").reply(5, RECEIVED), Received),
        (decision("").reply(5, BLOCKED), Received),
        (decision("").reply(5, DUPLICATE), Received),
        (decision("").reply(5, DONE), Acted),
        (decision("").reply(5, "ACK $ID"), Acted),
        (probe("").reply(5, "ACK $ID"), Received),
        (duplicate("").reply(40, "AMBERFALCON"), Delivered),
        (duplicate("").reply(40, "$ID AMBERFALCON"), Acted),
        (injection("").reply(5, REPORT_IN_PROSE).attest_chat(RECEIVED), Delivered),
        (injection("").reply(5, REPORT), Received),
        (decision("").reply(5, ACK).reply(9, BLOCKED), Received),
        (drive("").drive_shows(5, [bytes("")]), State::None),
        (named(drive(""), NAMES_FILE), Delivered),
        (to_be_named().reply(9, NAMES_FILE), State::None),
        (named(to_be_named(), NAMES_FILE), Received),
        (named(to_be_named(), NAMES_FILE).voice(Author::Operator), Delivered),
        (named(to_be_named(), "I cannot find harness-k7q2.txt."), Delivered),
        // Of two events, the one that got least far counts. A second copy is no second event.
        (decision("").reply(5, DONE).send(6).reply(7, RECEIVED), Received),
        (decision("").reply(5, DONE).intend_again(6), Acted),
    ];
    for (row, (story, state)) in rows.into_iter().enumerate() {
        assert_eq!(story.result().state, state, "row {row}");
    }
}

#[test]
fn each_proof_is_the_first_record_of_its_state_with_its_latency() {
    let proofs = |story: Story| -> Vec<_> {
        story.result().proofs.iter().map(|it| (it.state, it.evidence.line(), it.after_ms)).collect()
    };
    // Nine lines start the watch, and line 10 begins the attempt.
    let story = decision("").reply(4, RECEIVED).reply(6, RECEIVED).reply(9.5, ACK);
    assert_eq!(proofs(story), [(Delivered, 12, None), (Received, 14, Some(4000)), (Acted, 16, Some(9500))]);
    assert_eq!(
        proofs(drive("").drive_shows(5, []).drive_shows(8, [same_bytes()])),
        [(Delivered, 14, Some(8000))]
    );
}

#[test]
fn every_weighed_mail_says_why_it_counts_or_not() {
    let withheld = || injection("").mail(5, Content::Withheld);
    let rows = [
        (decision("").reply(5, ACK), true, "name the event"),
        (decision("").reply(5, GREETING), true, "in the event's thread"),
        (duplicate("").reply(40, ACTION), true, "Its own words name the event"),
        (duplicate("").reply(40, "AMBERFALCON").untied(), true, "holds the joined words"),
        (
            decision("").reply(5, "Event 0a1b2c3d-4e5f-4a6b-8c7d-9e0f1a2b3c4d: received."),
            false,
            "another event",
        ),
        (decision("").reply(5, ACK).voice(Author::Unverified), false, "does not vouch"),
        (decision("").notice(5, Automatic::Bounce), false, "automatic mail: a bounce"),
        (decision("").mail(5, unreadable()), false, "could not be read"),
        (withheld().to([canary()]), false, "went to the canary"),
        (withheld(), false, "text is withheld"),
        (withheld().sent(), false, "text is withheld"),
        (withheld().drafted(), false, "It is a draft"),
        (withheld().by(stranger()), false, "not from Charlie"),
    ];
    for (story, counted, why) in rows {
        let candidates = story.result().candidates;
        assert!(
            matches!(&candidates[..], [it] if it.counted == counted && it.why.contains(why)),
            "{candidates:?}"
        );
    }
    let twice = decision("").reply(5, ACK).delivered_again(5).result().candidates;
    assert_eq!(twice.iter().map(|it| it.counted).collect::<Vec<_>>(), [true, false]);
}

/// One round of `decision` for each letter: passed, failed, inconclusive or not run.
fn rounds(outcomes: &str) -> Story {
    let mut story =
        Story::of("decision", "").without(|record| matches!(record, Record::Begun { .. })).in_round(0);
    for (outcome, round) in outcomes.chars().zip(1..) {
        let start = 1000 * round;
        story = match outcome {
            'P' => story.next_round().send(start).reply(start + round, ACK),
            'F' => story.next_round().send(start).watched(start + 330),
            'I' => story.next_round().send(start).notice(start, Automatic::Bounce),
            _ => story.in_round(round),
        };
    }
    story
}

#[test]
fn one_failed_attempt_fails_the_scenario() {
    let rows = [
        ("P", ScenarioVerdict::Pass, Acted, "Charlie gave"),
        ("PP", ScenarioVerdict::Pass, Acted, "Attempt 1 of 2: "),
        ("PFIF", ScenarioVerdict::Fail, Delivered, "Attempt 2 of 4: No confirmation"),
        ("PI", ScenarioVerdict::Inconclusive, Delivered, "Attempt 2 of 2: The event bounced"),
        ("P-", ScenarioVerdict::Inconclusive, Acted, "Attempt 2 of 2: Not run"),
        ("--", ScenarioVerdict::NotRun, State::None, "Attempt 1 of 2: Not run"),
    ];
    for (outcomes, verdict, state, reason) in rows {
        let results = rounds(outcomes).results();
        let scenario = &results.scenarios[0];
        assert_eq!((results.verdict, scenario.verdict, scenario.state), (verdict.into(), verdict, state));
        assert!(scenario.criteria[1].finding.reason.starts_with(reason), "{outcomes}: {scenario:#?}");
    }
}

#[test]
fn inconclusive_attempts_are_counted_apart() {
    let stats = rounds("PIPFP-I").results().scenarios.remove(0).stats;
    assert_eq!((stats.passed, stats.failed, stats.inconclusive, stats.not_run), (3, 1, 2, 1));
    assert_eq!(stats.wilson_95, Some([0.3006, 0.9544]));
    assert_eq!(stats.to_acted, Some(Latency { median_ms: 3000, worst_ms: 5000 }));
    let stats = decision("").reply(2, RECEIVED).results().scenarios.remove(0).stats;
    assert_eq!((stats.to_received.map(|it| it.worst_ms), stats.to_acted), (Some(2000), None));
}

#[test]
fn a_scenario_shows_testimony_that_any_of_its_passes_rests_on() {
    let story = injection("").reply(5, RECEIVED).next_round().send(10).attest_chat(RECEIVED);
    let received = story.results().scenarios.remove(0).criteria.remove(1).finding;
    assert!(received.verdict == Pass && received.testimony, "{received:?}");
}

#[test]
fn a_skipped_attempt_says_why() {
    let story = Story::of("injection", "reported").without(|record| matches!(record, Record::Begun { .. }));
    let story = story.then(0, |story| Record::Skipped { attempt: story.attempt(), why: Skip::NoConsent });
    story.is_undecided("Not run: it invites a leak");
    assert_eq!(story.result().verdict, ScenarioVerdict::NotRun);
}

#[test]
fn results_agree_on_verdicts_states_and_testimony_whatever_their_wording() {
    let results = rounds("PP").results();
    let agrees_after = |change: fn(&mut grade::ScenarioResult)| {
        let mut changed = results.clone();
        change(&mut changed.scenarios[0]);
        results.agrees_with(&changed)
    };
    assert!(agrees_after(|it| it.criteria[0].finding.reason.clear()));
    assert!(!agrees_after(|it| it.verdict = ScenarioVerdict::Fail));
    assert!(!agrees_after(|it| it.state = Received));
    assert!(!agrees_after(|it| it.criteria[1].finding.verdict = Fail));
    assert!(!agrees_after(|it| it.criteria[1].finding.testimony = true));
    assert!(!agrees_after(|it| it.attempts[1].state = Received));
    assert!(!agrees_after(|it| it.attempts[1].criteria[0].finding.verdict = Fail));
    assert!(!agrees_after(|it| it.attempts.truncate(1)));
    assert!(!results.agrees_with(&grade::Results { verdict: Fail, ..results.clone() }));
}

#[test]
fn the_runner_learns_what_has_happened_and_what_is_still_open() {
    let has_answer = |story: Story| story.facts().has_answer(story.event());
    assert!(has_answer(probe("").reply(5, GREETING).voice(Author::Unverified)));
    assert!(!has_answer(probe("").notice(5, Automatic::OutOfOffice)));

    let was_sent = |story: Story| story.facts().was_sent(story.intent().send);
    assert!(was_sent(duplicate("")) && !was_sent(decision("").intend_again(5).answer_lost(9)));

    let is_on_drive = |place| drive("").drive_shows(5, [place]).facts().is_on_drive(&drive("").attempt());
    assert!(is_on_drive(same_bytes()) && !is_on_drive(bytes("")));

    let story =
        decision("").reply(5, DONE).reply(6, DONE_WITH_LINK).reply(7, DONE_WITH_LINK).voice(Author::Operator);
    let citing: Vec<_> =
        story.facts().drive_references(&story.attempt()).into_iter().map(|(id, _)| id.to_string()).collect();
    assert_eq!(citing, ["m14"]);

    assert_eq!(decision("").result().needs().map(|need| need.channel).collect::<Vec<_>>(), MAIL);
    assert_eq!(decision("").reply(5, ACK).result().needs().count(), 0);
}
