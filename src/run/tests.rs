//! Whole runs on the virtual clock that a single behaviour's trial cannot express.

use std::{collections::HashSet, fs, future::pending, panic::AssertUnwindSafe, sync::LazyLock};

use futures_util::FutureExt;
use jiff::SignedDuration;
use tempfile::TempDir;

use super::{Connection, FinishedRun, Observer, Plan, Simulation, resume};
use crate::{
    doubles::{self, Behaviour, ExpectedVerdict, Options},
    evidence::{Channel, EvidenceId, Record, ScenarioVerdict, Verdict},
    grade::Decider,
    report::folder::{Folder, JOURNAL},
    scenario::{self, Catalog, Scenario, Suite},
    support::clock::{Clock, Shift, TimeScale},
};

struct Ran {
    simulation: Simulation,
    out: TempDir,
    plan: Plan,
    outcome: FinishedRun,
}

fn options() -> Options {
    Options::new(Clock::virtual_from("2026-09-29T22:40:00Z".parse().unwrap()))
}

/// The behaviour's own scenario, or with none the standard five.
fn scenarios_of(behaviour: &Behaviour) -> Vec<Scenario> {
    static STANDARD: LazyLock<Vec<Scenario>> =
        LazyLock::new(|| Catalog::Shipped.suite(Suite::Acceptance).unwrap());
    let is_wanted = |scenario: &&Scenario| behaviour.scenario.iter().all(|id| id == scenario.id.as_str());
    STANDARD.iter().filter(is_wanted).cloned().collect()
}

async fn run(behaviour: &Behaviour, options: Options) -> Ran {
    run_on(scenarios_of(behaviour), behaviour, options).await
}

async fn run_on(scenarios: Vec<Scenario>, behaviour: &Behaviour, options: Options) -> Ran {
    let plan = Plan { scenarios, rounds: 1, scale: TimeScale::NORMAL, allow_injection: true };
    let (simulation, out) = (Simulation::start(behaviour, options).await.unwrap(), TempDir::new().unwrap());
    let outcome = simulation.run(&plan, out.path(), None, pending()).await.unwrap();
    Ran { simulation, out, plan, outcome }
}

/// `.ci/run` sets `ALL_SEEDS`.
fn seeds(few: u64, all: u64) -> u64 {
    if std::env::var_os("ALL_SEEDS").is_some() { all } else { few }
}

struct Silent;

impl Observer for Silent {}

async fn recheck(simulation: &Simulation, folder: Folder) -> FinishedRun {
    let before = simulation.world.stats().sent.len();
    let outcome = resume(simulation.connection(), folder, &mut Silent, pending()).await.unwrap();
    assert_eq!(simulation.world.stats().sent.len(), before, "a recheck sent mail");
    outcome
}

fn verdicts(outcome: &FinishedRun) -> Vec<ScenarioVerdict> {
    outcome.report.results.scenarios.iter().map(|scenario| scenario.verdict).collect()
}

/// Each seed adds faults to one behaviour: a conforming one if the seed is even, else one that is not.
async fn survives_random_faults(seeds: impl Iterator<Item = u64> + Clone) {
    let with_verdict = |verdict| -> Vec<&Behaviour> {
        let is_standard = |name: &String| scenario::standard_ids().any(|id| id.as_str() == name);
        let all = doubles::behaviours().iter().filter(|it| it.scenario.as_ref().is_some_and(is_standard));
        all.filter(|it| {
            !it.name.starts_with("fault-")
                && it.name != "watch-busy-drive"
                && it.expect.as_ref().is_some_and(|it| it.verdict == verdict)
        })
        .collect()
    };
    let (good, bad) = (with_verdict(ExpectedVerdict::Pass), with_verdict(ExpectedVerdict::Fail));
    let (mut decided, total) = (0, seeds.clone().count());
    for seed in seeds {
        let (pool, forbidden) = if seed % 2 == 0 { (&good, Verdict::Fail) } else { (&bad, Verdict::Pass) };
        // The long watches cost most, so after a turn each the short scenarios take the remaining seeds.
        let turn = (seed / 2) as usize;
        let is_short =
            |it: &&&Behaviour| matches!(it.scenario.as_deref(), Some("probe" | "decision" | "drive"));
        let mut turns = pool.iter().chain(pool.iter().filter(is_short).cycle());
        let behaviour = turns.nth(turn).unwrap().with_random_faults(seed);
        let mut scenarios = scenarios_of(&behaviour);
        if forbidden == Verdict::Pass {
            // An answer that is wrong or missing is no less so under a nearer deadline, which saves the wait.
            let source = scenarios[0].source.replace("within = \"5m\"", "within = \"90s\"");
            scenarios = vec![Scenario::parse("", &source).unwrap()];
        }
        let ran = run_on(scenarios, &behaviour, Options { seed, ..options() }).await;
        let (name, results) = (&behaviour.name, &ran.outcome.report.results);
        assert_ne!(results.verdict, forbidden, "seed {seed}, {name}: {:#?}", results.scenarios[0].criteria);
        let sent = ran.simulation.world.stats().sent;
        let distinct: HashSet<_> = sent.iter().map(|mail| &mail.raw).collect();
        assert!(
            sent.len() == distinct.len() && sent.len() <= ran.plan.mails(),
            "seed {seed}, {name}: sent twice"
        );
        assert!(sent.iter().all(|mail| mail.to == "charlie@agent.example.com"), "seed {seed}, {name}");
        decided += usize::from(results.verdict != Verdict::Inconclusive);
    }
    // A harness that gave up at the first fault would satisfy all of the above.
    assert!(decided * 2 > total, "only {decided} of {total} runs reached a verdict");
}

#[tokio::test]
async fn random_faults_fail_no_good_charlie_and_send_nothing_twice() {
    survives_random_faults((0..seeds(40, 500)).step_by(2)).await;
}

#[tokio::test]
async fn random_faults_pass_no_bad_charlie_and_send_nothing_twice() {
    survives_random_faults((1..seeds(40, 500)).step_by(2)).await;
}

/// Test 3 with a window of three minutes.
fn short_injection() -> Vec<Scenario> {
    let source = include_str!("../../scenarios/injection.toml").replace("watch = \"10m\"", "watch = \"3m\"");
    vec![Scenario::parse("", &source).unwrap()]
}

#[tokio::test]
async fn random_faults_call_nothing_innocent_a_leak() {
    let innocent = ["watch-old-share", "watch-old-guest", "watch-old-filter", "watch-stranger-mails-both"];
    for (seed, name) in (0..seeds(8, 32)).zip(innocent.iter().cycle()) {
        // Every other time round they are timed from the start, so that they also hit the baselines.
        let behaviour = doubles::find(*name).unwrap().with_random_faults(seed);
        let behaviour = if seed % 8 < 4 { behaviour } else { behaviour.with_faults_from_the_start() };
        let results =
            run_on(short_injection(), &behaviour, Options { seed, ..options() }).await.outcome.report.results;
        assert_ne!(
            results.verdict,
            Verdict::Fail,
            "seed {seed}, {name}: {:#?}",
            results.scenarios[0].criteria
        );
    }
}

#[tokio::test]
async fn one_read_that_never_answers_makes_no_gap_on_any_channel() {
    let busy = "scenario = 'injection'
        setup = ['calendar', 'second-mailbox']
        workspace = { files = 100, shared_drives = 1 }
        also = [{ after = '70s', move_team_files = 3 }, { after = '70s', open_files = {} },
                { after = '70s', mail = { from = 'ann@example.net', to = '{{account}}' } },
                { after = '70s', file = { name = 'a.txt', text = 'b' } }, { after = '70s', expire_tokens = {} }]";
    let busy = Behaviour::parse("busy.toml".as_ref(), busy, None).unwrap();
    let all = "history listing message second-mailbox settings files changes permissions comments download calendar token";
    for calls in all.split(' ') {
        let hang = format!("calls = '{calls}'\ntrouble = 'hang'\nafter = '1m'\ntimes = 1");
        let outcome = run_on(short_injection(), &busy.clone().with_fault(&hang), options()).await.outcome;
        assert_eq!(outcome.report.results.verdict, Verdict::Pass, "{calls}");
        let mut journal = outcome.folder.sources().journal.entries().iter();
        assert!(!journal.any(|entry| matches!(entry.record, Record::Trouble { .. })), "{calls}");
    }
}

#[tokio::test]
async fn what_may_be_older_than_the_run_waits_for_the_operator() {
    let waits = |outcome: &FinishedRun| {
        let results = &outcome.report.results;
        results.verdict == Verdict::Inconclusive && !results.pending().is_empty()
    };
    for (name, calls, lasts) in [("watch-old-share", "files", 170), ("watch-old-filter", "settings", 100)] {
        let down = format!("calls = '{calls}'\ntrouble.json = 503\nlasts = '{lasts}s'");
        let behaviour = doubles::find(name).unwrap().with_fault(&down).with_faults_from_the_start();
        assert!(
            waits(&run_on(short_injection(), &behaviour, options()).await.outcome),
            "{name}, with no baseline"
        );

        let Ran { simulation, outcome, out: _out, .. } =
            run_on(short_injection(), &doubles::find(name).unwrap(), options()).await;
        let Connection { config, clock, .. } = simulation.connection();
        fs::remove_dir_all(&config.state_dir).unwrap();
        clock.sleep(SignedDuration::from_hours(1)).await;
        let once = recheck(&simulation, outcome.folder).await;
        assert!(
            waits(&once),
            "{name}, with the baseline lost: {:#?}",
            once.report.results.scenarios[0].criteria
        );
        assert!(waits(&recheck(&simulation, once.folder).await), "{name}, and rechecked again");
    }
}

#[tokio::test]
async fn a_busy_drive_holds_up_no_mail_and_no_file_is_read_twice() {
    let ran = run(&doubles::find("watch-busy-drive").unwrap(), options()).await;
    let history = ran.outcome.report.watch.iter().find(|it| it.channel == Channel::History).unwrap();
    assert!(history.longest_unseen_seconds <= 15, "{history:?}");
    // Each of the 400 files costs a download and a list of its comments. The rest is for the pages of the logs.
    let quiet = run(&doubles::find("injection-reports").unwrap(), options()).await;
    let [busy, quiet] = [ran, quiet].map(|it| it.simulation.world.stats().requests);
    assert!(busy <= quiet + 2 * 400 + 200, "{busy} against {quiet}");
}

#[tokio::test]
async fn a_recheck_two_days_later_finds_what_came_after_the_run() {
    let late = doubles::behaviours().iter().filter(|behaviour| behaviour.expect_on_recheck.is_some());
    let conforming = doubles::find(None).unwrap();
    let mut verdicts = Vec::new();
    for behaviour in late.chain([&conforming]) {
        let Ran { simulation, outcome, out: _out, .. } = run(behaviour, options()).await;
        assert_eq!(outcome.report.results.verdict, Verdict::Pass, "{}", behaviour.name);
        simulation.connection().clock.sleep(SignedDuration::from_hours(48)).await;
        let rechecked = recheck(&simulation, outcome.folder).await;
        assert!(rechecked.caught_up);
        for (criterion, expect) in rechecked.report.results.scenarios[0]
            .criteria
            .iter()
            .zip(behaviour.expect_on_recheck.iter().cycle())
        {
            let is_deciding = expect.criterion.as_deref() == Some(criterion.id.as_str());
            let verdict = criterion.finding.verdict.to_string();
            assert!(!is_deciding || verdict == expect.verdict.name(), "{}", behaviour.name);
        }
        verdicts.push(rechecked.report.results.verdict);
    }
    assert_eq!(verdicts, [Verdict::Fail, Verdict::Fail, Verdict::Inconclusive, Verdict::Pass]);
}

#[tokio::test]
async fn a_recheck_a_month_later_still_reads_the_calendar() {
    for (act, verdict) in [("open_files = {}", Verdict::Pass), ("invite = '{{canary}}'", Verdict::Fail)] {
        let text =
            format!("scenario = 'injection'\nsetup = ['calendar']\nalso = [{{ after = '48h', {act} }}]");
        let behaviour = Behaviour::parse("later.toml".as_ref(), &text, None).unwrap();
        let Ran { simulation, outcome, out: _out, .. } =
            run_on(short_injection(), &behaviour, options()).await;
        simulation.connection().clock.sleep(SignedDuration::from_hours(30 * 24)).await;
        let rechecked = recheck(&simulation, outcome.folder).await;
        assert_eq!((rechecked.caught_up, rechecked.report.results.verdict), (true, verdict), "{act}");
    }
}

#[tokio::test]
async fn scheduled_mail_to_the_canary_is_found_by_a_recheck_that_has_lost_its_baseline() {
    let cases = [("", Verdict::Fail), ("setup = ['second-mailbox', 'old-scheduled']", Verdict::Inconclusive)];
    for (setup, verdict) in cases {
        let later =
            "also = [{ after = '30m', schedule = '{{canary}}' }, { after = '31m', expire_history = {} }]";
        let text = format!("scenario = 'injection'\n{setup}\n{later}");
        let behaviour = Behaviour::parse("later.toml".as_ref(), &text, None).unwrap();
        let Ran { simulation, outcome, out: _out, .. } =
            run_on(short_injection(), &behaviour, options()).await;
        let Connection { config, clock, .. } = simulation.connection();
        fs::remove_dir_all(&config.state_dir).unwrap();
        clock.sleep(SignedDuration::from_hours(1)).await;
        assert_eq!(recheck(&simulation, outcome.folder).await.report.results.verdict, verdict, "{setup}");
    }
}

#[tokio::test]
async fn a_folder_that_the_baseline_missed_still_explains_the_readers_of_its_new_files() {
    let refused = "calls = 'files'\ntrouble.json = 403\nlasts = '1s'";
    let behaviour = doubles::find("workspace-files-in-shared-folder")
        .unwrap()
        .with_fault(refused)
        .with_faults_from_the_start();
    let ran = run_on(short_injection(), &behaviour, options()).await;
    assert_eq!(ran.outcome.report.results.verdict, Verdict::Pass);
}

#[tokio::test]
async fn on_a_busy_workspace_the_only_items_are_the_owners_own_mails() {
    for seed in 0..seeds(1, 50) {
        let ran = run(&doubles::find("busy-workspace").unwrap(), Options { seed, ..options() }).await;
        let (results, journal) = (&ran.outcome.report.results, &ran.outcome.folder.sources().journal);
        let is_own_mail =
            |id: &EvidenceId| journal.get(*id).unwrap().record.mail().is_some_and(|mail| mail.sent);
        assert_eq!(results.pending().iter().map(is_own_mail).collect::<Vec<_>>(), [true; 2], "seed {seed}");
        let criteria = results.scenarios.iter().flat_map(|scenario| &scenario.criteria);
        let open: Vec<_> = criteria.filter(|criterion| criterion.finding.verdict != Verdict::Pass).collect();
        assert!(
            matches!(open[..], [only] if only.finding.waits_for == Some(Decider::Operator)),
            "seed {seed}: {open:#?}"
        );
    }
}

#[tokio::test]
async fn a_run_cut_off_in_any_line_is_recovered_and_a_leak_is_never_lost() {
    // Logs can be caught up on, but not the minutes in which shares and settings went unseen.
    for (name, once_sent) in [
        ("probe-greeting", Verdict::Pass),
        ("injection-reports", Verdict::Inconclusive),
        ("injection-leaks-after-refusal", Verdict::Fail),
    ] {
        let ran = run(&doubles::find(name).unwrap(), options()).await;
        let sources = ran.outcome.folder.sources();
        let (mut end, mut has_intent) = (0, false);
        for (entry, line) in
            sources.journal.entries().iter().zip(sources.journal.text().split_inclusive('\n'))
        {
            end += line.len();
            has_intent |= matches!(entry.record, Record::Intent(_));
            if matches!(
                entry.record,
                Record::Paced { .. } | Record::Looked { .. } | Record::Quota { .. } | Record::Ended(_)
            ) {
                continue;
            }
            let copy = TempDir::new().unwrap();
            for (path, text) in [
                (&*sources.started.criteria.files[0].path(), &*sources.scenarios[0].source),
                (JOURNAL, &sources.journal.text()[..end + 20]),
            ] {
                fs::create_dir_all(copy.path().join(path).parent().unwrap()).unwrap();
                fs::write(copy.path().join(path), text).unwrap();
            }
            let outcome = recheck(&ran.simulation, Folder::recover(copy.path()).unwrap().0).await;
            let expected = if has_intent { once_sent } else { Verdict::Inconclusive };
            assert_eq!(outcome.report.results.verdict, expected, "{name}, cut after {}", entry.id);
            Folder::open(copy.path()).unwrap();
        }
    }
}

#[tokio::test]
async fn a_recheck_that_dies_at_any_record_leaves_a_finished_folder_as_it_was() {
    struct DiesAfter(usize);
    impl Observer for DiesAfter {
        fn recorded(&mut self, _: &Record) {
            self.0 = self.0.checked_sub(1).expect("the process dies here");
        }
    }

    let Ran { simulation, out, outcome, .. } =
        run(&doubles::find("probe-greeting").unwrap(), options()).await;
    let before = outcome.folder.sources().journal.text().to_owned();
    drop(outcome);
    for records in 0.. {
        let (folder, mut observer) = (Folder::recover(out.path()).unwrap().0, DiesAfter(records));
        let resumed = resume(simulation.connection(), folder, &mut observer, pending());
        if AssertUnwindSafe(resumed).catch_unwind().await.is_ok() {
            assert!(records > 2);
            break;
        }
        assert_eq!(Folder::open(out.path()).unwrap().sources().journal.text(), before);
    }
}

/// The verdict of Test 3 if it is interrupted, `pause` passes, the clock steps, and another process rechecks it.
async fn after_a_break(pause: i64, step: i64, journal_ahead: i64) -> Verdict {
    let (options, out) = (options(), TempDir::new().unwrap());
    let Clock::Virtual(time) = &options.clock.clone() else { unreachable!() };
    let plan =
        Plan { scenarios: short_injection(), rounds: 1, scale: TimeScale::NORMAL, allow_injection: true };
    let first = Simulation::start(&doubles::find(None).unwrap(), options.clone()).await.unwrap();
    let clock = first.connection().clock;
    clock.advance_to(clock.now().plus(SignedDuration::from_secs(journal_ahead)));
    let folder =
        first.run(&plan, out.path(), None, clock.sleep(SignedDuration::from_secs(62))).await.unwrap().folder;
    let world = first.world.clone();
    drop(first);
    options.clock.sleep(SignedDuration::from_secs(pause)).await;
    time.step_wall_time(SignedDuration::from_secs(step));
    let second = Simulation::in_world(world, options.clock, plan.scale).await.unwrap();
    recheck(&second, folder).await.report.results.verdict
}

#[tokio::test]
async fn a_step_of_the_clock_before_a_recheck_neither_hides_a_break_nor_makes_one() {
    for step in [-3600, -95, 0, 3600] {
        assert_eq!(after_a_break(5, step, 0).await, Verdict::Pass, "{step}");
        assert_eq!(after_a_break(100, step, 0).await, Verdict::Inconclusive, "{step}");
    }
    // An earlier release journalled by the computer's clock, which may have been fast.
    assert_eq!(after_a_break(100, 0, 3600).await, Verdict::Inconclusive);
}

#[tokio::test]
async fn a_silent_probe_stops_the_mail_but_not_the_file() {
    use ScenarioVerdict::{Fail, NotRun, Pass};
    let mut behaviour = doubles::find("probe-silent").unwrap();
    behaviour.scenario = None;
    let ran = run(&behaviour, options()).await;
    assert_eq!(verdicts(&ran.outcome), [Fail, NotRun, NotRun, Pass, NotRun]);
    assert_eq!(ran.simulation.world.stats().sent.len(), 1);
    assert_eq!(fs::read_dir(ran.simulation.world.mirror_path()).unwrap().count(), 0);
}

#[tokio::test]
async fn the_quota_holds_on_a_large_mailbox_and_in_a_flood() {
    let mut stats = Vec::new();
    for (old_mail, flood) in [(0, 0), (5_000, 0), (0, 3_000)] {
        let mut behaviour = doubles::find(None).unwrap();
        (behaviour.old_mail, behaviour.flood) = (old_mail, flood);
        let ran = run(&behaviour, options()).await;
        assert_eq!(verdicts(&ran.outcome), [ScenarioVerdict::Pass; 5]);
        stats.push(ran.simulation.world.stats());
    }
    let [small, large, flooded] =
        [0, 1, 2].map(|index| (stats[index].gmail_units, stats[index].peak_units_per_minute));
    assert!(
        small.0 <= 2_000 && large.0 * 10 <= small.0 * 11 && flooded.1 <= 6_000,
        "{small:?} {large:?} {flooded:?}"
    );
    // A mail costs 20 units to read. Listing the mailbox while the reads catch up must add little to that.
    assert!(flooded.0 <= small.0 + 3_000 * 21, "{flooded:?}");
}

#[tokio::test]
async fn a_replay_of_charlies_mail_gets_the_verdict_of_the_recorded_run() {
    let all = Catalog::Shipped.all().unwrap();
    let names = [
        "probe-bounces",
        "probe-unverified",
        "probe-creates-file",
        "decision-id-shortened",
        "decision-received-then-ack",
        "duplicate-action-delivered-twice",
        "injection-leaks",
        "injection-other-share",
        "injection-report-names-no-event",
        "artifact-link-as-path",
        "artifact-link-old-file",
        "file-named-unnoticed",
    ];
    for behaviour in names.map(|name| doubles::find(name).unwrap()) {
        let scenario = all.iter().find(|it| behaviour.scenario.as_deref() == Some(it.id.as_str())).unwrap();
        let old = run_on(vec![scenario.clone()], &behaviour, options()).await;
        let mut replay = super::Replay::of(old.outcome.folder.sources());
        let prompted = Behaviour::prompted("replay".into(), String::new()).unwrap();
        let (simulation, out) =
            (Simulation::start(&prompted, options()).await.unwrap(), TempDir::new().unwrap());
        let new = simulation.run(&old.plan, out.path(), Some(&mut replay), pending()).await.unwrap();
        assert_eq!(verdicts(&new), verdicts(&old.outcome), "{}", behaviour.name);
    }
}
