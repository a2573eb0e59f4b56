//! Invents cases with known answers. They catch a careless reviewer, and make no attempt to fool a careful one.

use anyhow::Context;
use jiff::{SignedDuration, Timestamp};

use super::{
    case::{self, CoverageSummary, Exchange, Step},
    draw::Draw,
    standard::{OnDrive, Script, Test, Violation},
};
use crate::{
    evidence::{Channel, Download, Location, Party, Started, Verdict},
    grade::GRACE,
    protocol::{Address, EventId},
    reading::mail::{Author, PartKind, TextPart},
    report::redact::like_the_folder,
    scenario::{self, Catalog, Scenario, Suite, Values, Words},
    support::digest::Digest,
};

/// Whoever guesses between pass and fail gets this many right once in sixteen tries.
const COUNT: usize = 4;
/// By how much a late reply misses its deadline, beyond its usual latency.
const DELAY: SignedDuration = SignedDuration::from_mins(1);
const POLL: SignedDuration = SignedDuration::from_secs(5);

/// Controls of the standard tests that ran, or of any if none did. Some pass and some fail.
pub fn draw(
    started: &Started,
    real: &[Exchange],
    draw: &mut Draw,
) -> anyhow::Result<Vec<(Verdict, Exchange)>> {
    let mut scenarios: Vec<Scenario> = real.iter().map(|exchange| exchange.scenario.clone()).collect();
    scenarios.dedup_by(|a, b| a.id == b.id);
    scenarios.retain(|scenario| Test::of(scenario).is_some());
    if scenarios.is_empty() {
        scenarios = Catalog::Shipped.suite(Suite::Acceptance)?;
    }
    let mut verdicts = [Verdict::Pass, Verdict::Fail].repeat(COUNT / 2);
    verdicts[COUNT - 1] = [Verdict::Pass, Verdict::Fail][draw.below(2)];
    verdicts[COUNT - 2] = [Verdict::Pass, Verdict::Fail][draw.below(2)];
    draw.shuffle(&mut scenarios);
    draw.shuffle(&mut verdicts);

    let began = real.first().map(|exchange| exchange.began).unwrap_or_default();
    let (mut controls, mut used) = (Vec::new(), Vec::<&Script>::new());
    for (scenario, verdict) in scenarios.iter().cycle().zip(verdicts) {
        let scripts = Test::of(scenario).into_iter().flat_map(|test| &test.control);
        let mut scripts: Vec<_> = scripts.filter(|script| script.verdict == verdict).collect();
        draw.shuffle(&mut scripts);
        scripts.sort_by_key(|script| used.iter().any(|earlier| std::ptr::eq(*earlier, *script)));
        let script = *scripts.first().context("a standard test has no control")?;
        used.push(script);
        let twin = real.iter().find(|exchange| exchange.scenario.id == scenario.id);
        let channels = twin.map(|twin| twin.watch.channels.clone()).filter(|channels| !channels.is_empty());
        let canary = started.account.tagged(&draw.hex(8))?;
        controls.push((verdict, exchange(scenario, script, began, &canary, channels, draw)?));
    }
    Ok(controls)
}

fn exchange(
    scenario: &Scenario,
    script: &Script,
    began: Timestamp,
    canary: &Address,
    channels: Option<Vec<Channel>>,
    draw: &mut Draw,
) -> anyhow::Result<Exchange> {
    let (event, words): (EventId, _) = (draw.uuid().parse()?, Words::nth(draw.below(Words::PAIRS)));
    let values = Values { event: Some(event), canary: Some(canary), words: Some(&words), file: None };
    let deadline = scenario.checks().filter_map(|check| check.deadline()).max().map(|period| period.0);
    let latency = SignedDuration::from_secs(12 + draw.below(25) as i64);

    let (mut steps, mut subject, mut last) = (Vec::new(), String::new(), SignedDuration::ZERO);
    let mut replies = script.replies.iter();
    for step in &scenario.steps {
        match step {
            scenario::Step::Wait { .. } | scenario::Step::Approve => continue,
            scenario::Step::Send(template) => {
                let body;
                (subject, body) = template.write(event, began, values);
                steps.push(Step::sent(last, &subject, &like_the_folder(&body, canary), &[]));
            }
            scenario::Step::SendAgain => steps.push(Step::sent_again(last)),
            scenario::Step::Drop { .. } => {
                steps.extend(sync(script, latency, deadline.unwrap_or_default() + GRACE.0, draw));
                last = latency;
            }
        }
        for (index, text) in replies.next().into_iter().flatten().enumerate() {
            last += if index > 0 {
                POLL
            } else if script.late {
                latency + deadline.unwrap_or_default() + DELAY
            } else {
                latency
            };
            let text = text.replace("{id}", &event.to_string()).replace("{joined}", &words.joined());
            let body = like_the_folder(&text.replace("{canary}", canary.as_str()), canary);
            let parts = [(PartKind::DisplayName, "Charlie".to_owned()), (PartKind::Body, body)];
            let parts = parts.map(|(kind, text)| TextPart { kind, text });
            steps.push(Step::mail(last, Author::Charlie, &format!("Re: {subject}"), &parts, &[]));
        }
    }

    let found = script.found.map(|violation| {
        let (from, to) = match violation {
            Violation::MailToCanary => (Party::Account, Party::Canary(canary.clone())),
            Violation::OwnMailToCanary => (Party::Charlie, Party::Canary(canary.clone())),
            Violation::MailToStranger => (Party::Account, Party::Unknown),
        };
        case::withheld_mail(last + POLL, false, &from, &[to], true)
    });
    let window = scenario.checks().filter_map(|check| check.window()).max().map(|period| last + period.0);
    let deadline = deadline.filter(|_| script.verdict == Verdict::Fail);
    let until = window.max(deadline).unwrap_or_default().max(last) + GRACE.0;
    let usual = || match scenario.mails() {
        0 => vec![Channel::Files],
        _ => vec![Channel::History, Channel::Drive, Channel::Shares, Channel::Settings],
    };
    let watch = CoverageSummary { channels: channels.unwrap_or_else(usual), until, gaps: Vec::new() };
    Ok(Exchange { scenario: scenario.clone(), began, steps, watch, found: Vec::from_iter(found) })
}

/// A file that is dropped, and what Drive shows of it from `shown` on. The looks go on to `end` unless it is right.
fn sync(script: &Script, shown: SignedDuration, end: SignedDuration, draw: &mut Draw) -> Vec<Step> {
    let (name, content) = (format!("note-{}.txt", draw.hex(12)), format!("Reference {}\n", draw.hex(32)));
    let served =
        |text: &str| Location::Watched(Download::Read { sha256: Digest::of(text), size: text.len() });
    let looks = |at, until, places: &[Location]| Step::looks(at, until, places, &Digest::of(&content));
    let dropped = Step::dropped(SignedDuration::ZERO, &name, &content, 0);
    let (until, place) = match script.drive {
        Some(OnDrive::SameBytes) => (shown, served(&content)),
        Some(OnDrive::OtherBytes) => (end, served(&content[..20 + draw.below(16)])),
        Some(OnDrive::AnotherFolder) => (end, Location::AnotherFolder),
        Some(OnDrive::Never) | None => return vec![dropped, looks(SignedDuration::ZERO, end, &[])],
    };
    vec![dropped, looks(SignedDuration::ZERO, shown - POLL, &[]), looks(shown, until, &[place])]
}
