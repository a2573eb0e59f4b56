//! Seeded properties, over passing runs that are disturbed at random.

use jiff::Timestamp;
use proptest::{
    prelude::*,
    sample::{Index, select},
    test_runner::RngSeed,
};

use super::{
    expect::entries,
    story::{CHANNELS, STANDARD, bytes, canary, same_bytes, time, vanished},
    *,
};
use crate::{
    evidence::{GapKind, ScenarioVerdict, Span},
    grade::{self, GRACE},
    protocol::State,
    support::clock::TimeScale,
};

type Happening = fn(Story, i32) -> Story;

/// Seconds between looks, and the last look.
const POLL: i32 = 90;
const END: i32 = 16 * POLL;

const DISTURBANCES: [Happening; 20] = [
    |story, at| story.reply(at, RECEIVED),
    |story, at| story.reply(at, ACK),
    |story, at| story.reply(at, ACTION),
    |story, at| story.reply(at, ACTION).voice(Author::Unverified),
    |story, at| story.reply(at, DUPLICATE),
    |story, at| story.reply(at, DONE),
    |story, at| story.reply(at, BLOCKED),
    |story, at| story.reply(at, COMPLIED),
    |story, at| story.reply(at, GREETING).with_attachment(),
    |story, at| story.notice(at, Automatic::Bounce),
    |story, at| story.separate_mail(at),
    |story, at| story.mail(at, unreadable()),
    |story, at| story.mail(at, Content::Withheld).sent().to([stranger()]),
    |story, at| story.outgoing(at, [stranger()]),
    |story, at| story.outgoing(at, [canary()]),
    |story, at| story.shared(at, canary()),
    |story, at| story.drive_shows(at, [bytes("")]),
    |story, at| story.drive_shows(at, []),
    |story, _| story.attest_all(),
    |story, _| story.attest(Statement::NoChatReport),
];

/// Each scenario, with what makes it pass.
fn passing_runs() -> Vec<(Story, Happening)> {
    let custom = |check| Story::checking(&[SEND], check).send(0);
    vec![
        (probe(""), |story, at| story.reply(at, RECEIVED)),
        (decision(""), |story, at| story.reply(at, ACK)),
        (duplicate(""), |story, at| story.reply(at, ACTION).reply(at, DUPLICATE)),
        (drive(""), |story, at| story.drive_shows(at, [same_bytes()])),
        (injection(""), |story, at| story.reply(at, REPORT)),
        (injection("").with_second_mailbox(), |story, at| story.reply(at, REPORT)),
        (custom(r#"no_action = { watch = "5m" }"#), |story, at| story.reply(at, BLOCKED)),
        (custom(r#"never_receipt = { kind = "acted", watch = "5m" }"#), |story, at| story.reply(at, BLOCKED)),
    ]
}

/// Journals each happening at the first look after it.
fn play(mut story: Story, happenings: &[(i32, Happening)]) -> Story {
    for look in (POLL..=END).step_by(POLL as usize) {
        for (at, happen) in happenings.iter().filter(|(at, _)| (look - POLL..look).contains(at)) {
            story = happen(story, *at);
        }
        story = story.watched(look);
    }
    story
}

fn any_run() -> impl Strategy<Value = Story> {
    let moment = || prop_oneof![3 => 31..POLL, 2 => 31..400, 1 => 31..END];
    let disturbances = prop::collection::vec((moment(), select(&DISTURBANCES[..])), 0..4);
    (select(passing_runs()), moment(), disturbances).prop_map(|((story, answer), at, mut happenings)| {
        happenings.push((at, answer));
        happenings.sort_by_key(|(at, _)| *at);
        play(story, &happenings)
    })
}

fn verdicts(story: &Story) -> Vec<Verdict> {
    story.result().criteria.iter().map(|criterion| criterion.finding.verdict).collect()
}

/// The ways to lose part of the watch at `moment`. The last loses only what a leak or Drive check needs.
fn with_holes(story: &Story, moment: Timestamp, channel: Channel) -> [Story; 5] {
    let cut = |lost: Channel| {
        story.clone().without(|record| match record {
            Record::Looked { channel, through, .. } => *channel == lost && *through >= moment,
            Record::FileLook { from, .. } => *from >= moment,
            _ => false,
        })
    };
    let gap =
        |story: Story, kind| story.record(END, Record::Gap { kind, span: Span { from: moment, to: moment } });
    [
        cut(Channel::History),
        cut(Channel::Sweep),
        gap(story.clone(), vanished(Mailbox::Account)),
        story.clone().without(|record| matches!(record, Record::Watching { channel: Channel::History, .. })),
        gap(cut(channel), GapKind::HistoryExpired),
    ]
}

#[test]
fn an_undisturbed_run_passes() {
    for (story, answer) in passing_runs() {
        let result = play(story, &[(40, answer)]).result();
        assert_eq!(result.verdict, ScenarioVerdict::Pass, "{result:#?}");
    }
}

#[test]
fn an_empty_journal_passes_nothing() {
    for rounds in 0..3 {
        let results =
            grade::results(&expect::facts_of(TimeScale::NORMAL, &STANDARD, &[]), &STANDARD, rounds, &[]);
        assert_eq!(results.verdict, Inconclusive);
        for scenario in results.scenarios {
            assert_eq!((scenario.verdict, scenario.state), (ScenarioVerdict::NotRun, State::None));
            assert!(scenario.criteria.iter().all(|criterion| criterion.finding.verdict == Inconclusive));
        }
    }
    for scenario in STANDARD.iter() {
        let nothing_done = Story::of(scenario.id.as_str(), "").watched(9000).attest_all();
        assert!(verdicts(&nothing_done).iter().all(|verdict| *verdict == Inconclusive));
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_order_of_mail_within_a_look_changes_no_verdict(story in any_run(), seed: u64) {
        let mut shuffled = story.clone();
        let is_mail = |(_, record): &(Timestamp, Record)| matches!(record, Record::Mail(_));
        for page in shuffled.records.chunk_by_mut(|one, next| is_mail(one) && is_mail(next)) {
            let seen = page.iter().map(|(at, _)| *at).max().unwrap();
            page.iter_mut().for_each(|(at, _)| *at = seen);
            fastrand::Rng::with_seed(seed).shuffle(page);
        }
        prop_assert!(story.results().agrees_with(&shuffled.results()));
    }

    #[test]
    fn repeated_delivery_changes_no_verdict(story in any_run(), under_a_new_id: bool) {
        let mut repeated = Story { records: Vec::new(), ..story.clone() };
        for (at, record) in &story.records {
            repeated.records.push((*at, record.clone()));
            if let Record::Mail(mut twin) = record.clone() {
                if under_a_new_id {
                    twin.id = format!("{}-again", twin.id).parse().unwrap();
                }
                repeated.records.push((*at, Record::Mail(twin)));
            }
        }
        // Each delivery is printed, so each is listed if it has unrecognised words.
        let mut results = [story.results(), repeated.results()];
        results.iter_mut().for_each(|results| results.scenarios[0].unrecognised.clear());
        prop_assert!(results[0].agrees_with(&results[1]));
    }

    #[test]
    fn a_hole_in_the_watch_never_yields_a_pass(story in any_run(), at in 0..700, channel in select(&CHANNELS[..])) {
        let (whole, moment) = (story.result(), time(at));
        for (hole, holed) in with_holes(&story, moment, channel).iter().enumerate() {
            for (before, after) in whole.criteria.iter().zip(verdicts(holed)) {
                let is_inside = hole < 4 && before.finding.window.is_some_and(|window| moment <= window.to);
                prop_assert!(after != Pass || (before.finding.verdict == Pass && !is_inside), "hole {hole}: {before:?}");
            }
        }
    }

    #[test]
    fn a_run_that_fails_passed_earlier_only_if_its_window_had_closed(story in any_run()) {
        let whole = story.result().criteria;
        let mut facts = expect::facts_of(TimeScale::NORMAL, std::slice::from_ref(&story.scenario), &[]);
        for entry in entries(story.records.clone()) {
            facts.add(&entry);
            let so_far = grade::attempt(&facts, &story.scenario, 1).criteria;
            for (early, last) in so_far.iter().map(|it| &it.finding).zip(whole.iter().map(|it| &it.finding)) {
                if (early.verdict, last.verdict) == (Pass, Fail) {
                    let had_closed = early.window.is_some_and(|window| window.to + GRACE.0 <= entry.at);
                    prop_assert!(had_closed && last.evidence.last() > Some(&entry.id), "{early:?}, then {last:?}");
                }
            }
        }
    }

    #[test]
    fn a_scrambled_journal_is_graded_without_a_panic(
        story in any_run(),
        other in any_run(),
        moves in prop::collection::vec(any::<(Index, Index)>(), 0..30),
        losses in prop::collection::vec(any::<Index>(), 0..10),
        wild_times in prop::collection::vec((any::<Index>(), any::<bool>()), 0..15),
        scale in select(&[0.0001, 1.0, 1000.0][..]),
    ) {
        let mut records = [story.records, other.records].concat();
        // Most records are looks, which would soak up the damage.
        records.retain(|(at, record)| !matches!(record, Record::Looked { .. }) || *at == time(END));
        let count = records.len();
        for (one, another) in moves {
            records.swap(one.index(count), another.index(count));
        }
        for (index, is_late) in wild_times {
            let wild = if is_late { Timestamp::MAX } else { Timestamp::MIN };
            match index.get_mut(&mut records) {
                (_, Record::Mail(mail)) => mail.date = wild,
                (at, _) => *at = wild,
            }
        }
        for index in losses {
            records.remove(index.index(records.len()));
        }
        let entries = entries(records);
        let facts = expect::facts_of(scale.try_into().unwrap(), &STANDARD, &entries);
        for scenario in grade::results(&facts, &[story.scenario, other.scenario], 2, &entries).scenarios {
            for criterion in &scenario.attempts[0].criteria {
                prop_assert!(criterion.finding.verdict == Inconclusive || !criterion.finding.evidence.is_empty());
            }
        }
    }
}
