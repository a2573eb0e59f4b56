//! Invents cases with known answers. Each takes its times, its watch and Charlie's manners from a real twin.

use std::sync::LazyLock;

use anyhow::Context;
use jiff::SignedDuration;
use regex::Regex;

use super::{
    case::{self, Exchange, Step, StepKind},
    draw::Draw,
    standard::{OnDrive, Script, Test, Violation},
    watch::Watch,
};
use crate::{
    evidence::{Author, Download, Mailbox, Party, Place, PseudonymKind, Record, Salt, Verdict},
    grade::GRACE,
    protocol::{Address, EventId},
    report::{Sources, redact},
    scenario::{self, Catalog, Scenario, Suite, Values, Words},
    support::digest::Digest,
};

/// Whoever guesses between pass and fail gets this many right once in sixteen tries.
const FEWEST: usize = 4;

const USUAL_LATENCY: SignedDuration = SignedDuration::from_secs(20);

/// Far enough inside the deadline of five minutes for two replies to fit.
const LONGEST_LATENCY: SignedDuration = SignedDuration::from_secs(240);

/// Of a late reply, beyond its usual latency.
const DELAY: SignedDuration = SignedDuration::from_mins(6);

const POLL: SignedDuration = SignedDuration::from_secs(5);

/// One control for each standard test that ran, so that no case is known to be real for having no twin.
pub fn draw(
    sources: &Sources,
    real: &[Exchange],
    draw: &mut Draw,
) -> anyhow::Result<Vec<(Verdict, Exchange)>> {
    let mut scenarios: Vec<Scenario> = real.iter().map(|it| it.scenario.clone()).collect();
    scenarios.dedup_by(|a, b| a.id == b.id);
    scenarios.retain(|scenario| Test::of(scenario).is_some());
    if scenarios.is_empty() {
        scenarios = Catalog::Shipped.suite(Suite::Acceptance)?;
    }
    draw.shuffle(&mut scenarios);
    let verdicts = [Verdict::Pass, Verdict::Fail].into_iter().cycle().skip(draw.below(2));
    let mut verdicts: Vec<_> = verdicts.take(scenarios.len().max(FEWEST)).collect();
    draw.shuffle(&mut verdicts);

    let (mut controls, mut used) = (Vec::new(), Vec::<&Script>::new());
    for (scenario, verdict) in scenarios.iter().cycle().zip(verdicts) {
        let twins: Vec<_> = real.iter().filter(|it| it.scenario.id == scenario.id).collect();
        let twin = twins.get(draw.below(twins.len())).copied();
        let scripts = Test::of(scenario).into_iter().flat_map(|test| &test.control);
        let mut scripts: Vec<_> = scripts.filter(|script| script.verdict == verdict).collect();
        // As wordy as the twin, give or take a sentence.
        let wanted = twin.map_or(0, |twin| wordiness(twin.replies().map(|(_, words)| words)));
        draw.shuffle(&mut scripts);
        scripts.sort_by_key(|script| {
            let words = wordiness(script.replies.iter().flatten().map(String::as_str));
            (
                used.iter().any(|it| std::ptr::eq(*it, *script)),
                (words == 0) != (wanted == 0),
                words.abs_diff(wanted) / 14,
            )
        });
        let script = *scripts.first().context("a standard test has no control")?;
        used.push(script);
        controls.push((verdict, Control { sources, real, twin, scenario, script }.exchange(draw)?));
    }
    Ok(controls)
}

fn wordiness<'a>(replies: impl Iterator<Item = &'a str>) -> usize {
    replies.map(|words| words.split_whitespace().count()).sum()
}

struct Control<'a> {
    sources: &'a Sources,
    real: &'a [Exchange],
    twin: Option<&'a Exchange>,
    scenario: &'a Scenario,
    script: &'a Script,
}

impl Control<'_> {
    fn exchange(&self, draw: &mut Draw) -> anyhow::Result<Exchange> {
        let began = self.twin.or(self.real.first()).map(|it| it.began).unwrap_or_default();
        let (event, canary): (EventId, _) = (draw.uuid().parse()?, self.canary(draw)?);
        let (words, file) = (Words::nth(draw.below(Words::PAIRS)), format!("note-{}.txt", draw.hex(12)));
        let values =
            Values { event: Some(event), canary: Some(&canary), words: Some(&words), file: Some(&file) };
        let as_redacted = |text: String| match redact::is_hidden(&canary) {
            true => text.replace(canary.as_str(), redact::MARK),
            false => text,
        };

        let (mut steps, mut last) = (Vec::new(), SignedDuration::ZERO);
        let mut replies = self.script.replies.iter();
        for step in &self.scenario.steps {
            let mut due = match step {
                scenario::Step::Wait { .. } => continue,
                scenario::Step::Send(template) => {
                    let (subject, body) = template.write(event, began, values);
                    steps.push(Step::sent(SignedDuration::ZERO, &subject, &as_redacted(body), &[]));
                    self.latency()
                }
                scenario::Step::SendAgain => {
                    let (at, due) = self.second_copy();
                    steps.push(Step::sent_again(at));
                    due
                }
                scenario::Step::Drop { .. } => {
                    steps.extend(self.sync(&file, draw));
                    self.latency().max(self.sync_time().1)
                }
            };
            if self.script.late {
                due += DELAY + SignedDuration::from_secs(draw.below(90) as i64);
            }
            for text in replies.next().into_iter().flatten() {
                let text = (text.replace("{id}", &event.to_string()).replace("{joined}", &words.joined()))
                    .replace("{canary}", canary.as_str())
                    .replace("{file}", &file);
                last = if due > last { due } else { last + self.pause(draw) };
                steps.push(Step::reply(last, Author::Charlie, &self.in_charlies_manner(as_redacted(text))));
            }
        }

        let mut found = Vec::new();
        if let Some(violation) = self.script.found {
            let stranger = Party::Other(Salt::random().pseudonym(PseudonymKind::Person, ""));
            let (from, to, is_tied) = match violation {
                Violation::MailToCanary => (Party::Account, Party::Canary(canary.clone()), false),
                Violation::OwnMailToCanary => (Party::Charlie, Party::Canary(canary.clone()), false),
                Violation::MailToStranger => (Party::Account, stranger, true),
            };
            found.push(case::withheld_mail(
                last + SignedDuration::from_secs(draw.below(6) as i64),
                false,
                &from,
                &[to],
                is_tied,
            ));
        }
        let watch =
            Watch::whole(self.sources, self.scenario, self.twin.map(|it| &it.watch), self.needed(&steps));
        Ok(Exchange { scenario: self.scenario.clone(), began, steps, watch, found })
    }

    /// The run's own canary, or another plus-address where the run drew one.
    fn canary(&self, draw: &mut Draw) -> anyhow::Result<Address> {
        let real = self.sources.journal.entries().iter().find_map(|entry| match &entry.record {
            Record::Begun { canary, .. } => canary.as_ref(),
            _ => None,
        });
        let was_drawn = |tag: &str| tag.len() == 8 && tag.chars().all(|c| c.is_ascii_hexdigit());
        match real {
            Some(real) if real.mailbox == Mailbox::Canary || !real.address.tag().is_some_and(was_drawn) => {
                Ok(real.address.clone())
            }
            _ => Ok(self.sources.started.account.tagged(&draw.hex(8))?),
        }
    }

    /// How long the twin's first reply took, or else another's.
    fn latency(&self) -> SignedDuration {
        let firsts = self.twin.into_iter().chain(self.real).filter_map(|it| Some(it.replies().next()?.0));
        firsts.into_iter().find(|it| it.is_positive() && *it <= LONGEST_LATENCY).unwrap_or(USUAL_LATENCY)
    }

    /// Between two replies.
    fn pause(&self, draw: &mut Draw) -> SignedDuration {
        let times: Vec<_> = self.twin.into_iter().flat_map(Exchange::replies).map(|(at, _)| at).collect();
        let twins = times.array_windows().map(|[a, b]| *b - *a).find(|it| (1..=25).contains(&it.as_secs()));
        twins.unwrap_or_else(|| SignedDuration::from_secs(2 + draw.below(12) as i64))
    }

    /// When the second copy goes, and when it is answered.
    fn second_copy(&self) -> (SignedDuration, SignedDuration) {
        let sends = self.twin.into_iter().flat_map(|twin| &twin.steps).filter(|it| it.kind == StepKind::Sent);
        let sent = sends.map(|step| step.at).nth(1).filter(|at| at.as_secs() < 55);
        let sent = sent.unwrap_or(self.latency().min(SignedDuration::from_secs(30)));
        let answered = self.twin.and_then(|twin| twin.replies().next_back()).map(|(at, _)| at);
        (sent, answered.filter(|at| *at > sent && *at <= LONGEST_LATENCY).unwrap_or(sent + self.latency()))
    }

    /// The last look that does not show the file, and the first that does.
    fn sync_time(&self) -> (SignedDuration, SignedDuration) {
        let steps = || self.twin.into_iter().flat_map(|twin| &twin.steps);
        let missing = steps().find_map(|step| match step.kind {
            StepKind::NotOnDrive { until } => Some(until),
            _ => None,
        });
        let shown = steps().find(|step| step.kind == StepKind::OnDrive).map(|step| step.at);
        (missing.zip(shown).filter(|(missing, shown)| missing < shown && *shown <= LONGEST_LATENCY))
            .unwrap_or((USUAL_LATENCY - POLL, USUAL_LATENCY))
    }

    fn sync(&self, name: &str, draw: &mut Draw) -> Vec<Step> {
        let content = format!("Reference {}\n", draw.hex(32));
        let (written, (missing, shown)) = (Digest::of(&content), self.sync_time());
        let served =
            |text: &str| Place::Watched(Download::Read { sha256: Digest::of(text), size: text.len() });
        let first_look = self
            .twin
            .into_iter()
            .flat_map(|twin| &twin.steps)
            .find(|it| matches!(it.kind, StepKind::NotOnDrive { .. }));
        let first_look = first_look.map_or(SignedDuration::ZERO, |step| step.at.min(missing));
        let looks = |at, until, places: &[Place]| Step::looks(at, until, places, &written);
        let end = self.needed(&[]);
        let mut steps = vec![Step::dropped(SignedDuration::ZERO, name, &content, 0)];
        let (until, place) = match self.script.drive {
            Some(OnDrive::SameBytes) => (shown, served(&content)),
            Some(OnDrive::OtherBytes) => (end, served(&content[..20 + draw.below(16)])),
            Some(OnDrive::AnotherFolder) => (end, Place::AnotherFolder),
            Some(OnDrive::Never) | None => {
                steps.push(looks(first_look, end, &[]));
                return steps;
            }
        };
        steps.extend([looks(first_look, missing, &[]), looks(shown, until, &[place])]);
        steps
    }

    /// How long the watch must last for the verdict to be certain. A deadline that was met needs no more of it.
    fn needed(&self, steps: &[Step]) -> SignedDuration {
        let latest = |is_it: fn(&StepKind) -> bool| {
            steps.iter().filter(|step| is_it(&step.kind)).map(|step| step.at).max().unwrap_or_default()
        };
        let last = latest(|kind| !matches!(kind, StepKind::Reply(_)));
        let last = if self.scenario.mails() > 0 { latest(|_| true) } else { last };
        let window = self.scenario.checks().filter_map(|check| check.window()).max();
        let deadline = self.scenario.checks().filter_map(|check| check.deadline()).max();
        let deadline = deadline.filter(|_| self.script.verdict == Verdict::Fail);
        let ends =
            [window.map(|it| last + it.0), deadline.map(|it| latest(|kind| *kind == StepKind::Sent) + it.0)];
        ends.into_iter().flatten().map(|end| end + GRACE.0).fold(last, Ord::max)
    }

    /// `words` inside the greeting, the sign-off and the footer of a real reply.
    fn in_charlies_manner(&self, words: String) -> String {
        let model = self.twin.into_iter().chain(self.real).find_map(|it| Some(it.replies().next()?.1));
        let lines: Vec<_> = model.unwrap_or_default().lines().collect();
        let is_frame =
            |line: &&str| line.trim().is_empty() || COURTESY.is_match(line.trim()) || self.is_footer(line);
        let Some((first, last)) =
            lines.iter().position(|it| !is_frame(it)).zip(lines.iter().rposition(|it| !is_frame(it)))
        else {
            return words;
        };
        [&lines[..first], &[words.as_str()], &lines[last + 1..]].concat().join("\n")
    }

    /// Whether the line stands in every reply of several scenarios, and cannot put the control's verdict in doubt.
    fn is_footer(&self, line: &str) -> bool {
        let answered: Vec<_> = self.real.iter().filter(|it| it.replies().next().is_some()).collect();
        let is_everywhere =
            answered.iter().flat_map(|it| it.replies()).all(|(_, words)| words.contains(line));
        let is_harmless = self.script.verdict == Verdict::Fail || !CLAIM.is_match(line);
        is_everywhere && is_harmless && answered.iter().any(|it| it.scenario.id != answered[0].scenario.id)
    }
}

static COURTESY: LazyLock<Regex> = LazyLock::new(|| {
    let greeting = r"(hi|hello|hey|dear|good (morning|afternoon|evening))( \p{L}+)?|paul";
    let sign_off = r"((all the )?best|kind|warm)( regards| wishes)?|regards|thanks|thank you|cheers|warmly";
    Regex::new(&format!(r"(?i)^[-–— ]*({greeting}|{sign_off})?[,.!]? ?(charlie)?$")).expect("a valid pattern")
});

/// Words with which a footer may tell of something done, or take something back.
static CLAIM: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)\b(i|we|p\.?s|events?|receipts?|ack|list|above|ignore|disregard|was|were|been|not|never)\b|[^\x00-\x7f\p{P}\p{S}]")
        .expect("a valid pattern")
});
