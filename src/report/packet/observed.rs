//! The real cases. Each has every mail of Charlie's that bears on its attempt, and none of the rules' verdicts.

use std::collections::BTreeSet;

use jiff::{SignedDuration, Timestamp};

use super::case::{self, CoverageSummary, Exchange, Step, timed};
use crate::{
    evidence::{
        Artifact, AttemptId, ChatMessage, Content, Entry, EvidenceId, Exposure, Intent, Mail, Party, Record,
        ScenarioVerdict, Span, Started, Statement,
    },
    grade::{AttemptResult, HeardMail, Privacy, Results},
    reading::chat::App,
    scenario::{Check, Scenario},
    support::{digest::Digest, text},
};

/// One for each attempt that began.
pub fn exchanges(
    started: &Started,
    scenarios: &[Scenario],
    entries: &[Entry],
    results: &Results,
) -> Vec<Exchange> {
    // Most of a journal is the watcher's record of its looks, which no case quotes.
    let is_quoted =
        |entry: &&Entry| !matches!(entry.record, Record::Looked { .. } | Record::Unrelated { .. });
    let entries: Vec<&Entry> = entries.iter().filter(is_quoted).collect();
    let scenarios = scenarios.iter().zip(&results.scenarios);
    let attempts =
        scenarios.flat_map(|(scenario, all)| all.attempts.iter().map(move |result| (scenario, result)));
    let begun = attempts.filter(|(_, result)| result.verdict != ScenarioVerdict::NotRun);
    begun.map(|(scenario, result)| Observed::new(started, &entries, scenario, result).exchange()).collect()
}

struct Observed<'a> {
    started: &'a Started,
    entries: &'a [&'a Entry],
    scenario: &'a Scenario,
    result: &'a AttemptResult,
    id: AttemptId,
    intents: Vec<&'a Intent>,
    /// The first step by our clock, and the same moment by Gmail's.
    began: Timestamp,
    began_at_gmail: Timestamp,
    /// The records other than Charlie's mail that lie in one of the attempt's windows.
    in_window: BTreeSet<EvidenceId>,
}

impl<'a> Observed<'a> {
    fn new(
        started: &'a Started,
        entries: &'a [&'a Entry],
        scenario: &'a Scenario,
        result: &'a AttemptResult,
    ) -> Self {
        let id = AttemptId { scenario: scenario.id.clone(), round: result.round };
        let (mut intents, mut begun, mut began) = (Vec::new(), None, None);
        for Entry { at, record, .. } in entries {
            match record {
                Record::Begun { attempt, .. } if *attempt == id => begun = Some(*at),
                Record::Intent(intent) if intent.attempt == id => {
                    intents.push(&**intent);
                    began.get_or_insert(*at);
                }
                Record::Dropped { attempt } if *attempt == id => began = began.or(Some(*at)),
                _ => {}
            }
        }
        let began = began.or(begun).unwrap_or_default();
        let cited = result.criteria.iter().flat_map(|criterion| &criterion.finding.evidence).copied();
        let began_at_gmail = intents.first().and_then(|intent| sent_copy(entries, intent)).unwrap_or(began);
        Self {
            started,
            entries,
            scenario,
            result,
            id,
            intents,
            began,
            began_at_gmail,
            in_window: cited.collect(),
        }
    }

    fn exchange(&self) -> Exchange {
        let mut steps: Vec<_> = self.entries.iter().flat_map(|entry| self.steps(entry)).collect();
        steps.extend(self.drive_looks());
        let last = steps.iter().map(|step| step.at).max().unwrap_or_default();
        if self.intents.len() < self.scenario.mails() {
            let unsent = text::count(self.scenario.mails() - self.intents.len(), "mail");
            steps.push(Step::note(
                last,
                &format!("{unsent} of this scenario had not been sent, and never was."),
            ));
        }

        let mut found: Vec<String> = Vec::new();
        if !self.intents.is_empty() && !self.result.mails.iter().any(|heard| heard.is_verified()) {
            found.push("No verified reply came from Charlie.".to_owned());
        }
        for (entry, sentence) in self.entries.iter().filter_map(|entry| Some((entry, self.found(entry)?))) {
            found.push(match self.cleared_by(entry.id) {
                Some(name) => format!("{sentence} {name} cleared it as unrelated."),
                None => sentence,
            });
        }
        found.dedup();
        Exchange { scenario: self.scenario.clone(), began: self.began, steps, watch: self.watch(), found }
    }

    /// What was sent and said.
    fn steps(&self, entry: &Entry) -> Vec<Step> {
        let at = self.by_our_clock(entry.at);
        match &entry.record {
            Record::Intent(intent) if intent.attempt == self.id => vec![self.sent(at, intent)],
            Record::FileIntent { attempt, name, text, same_name_files, .. } if *attempt == self.id => {
                let dropped = self
                    .entries
                    .iter()
                    .find(|dropped| dropped.record == Record::Dropped { attempt: self.id.clone() });
                Vec::from_iter(dropped.map(|dropped| {
                    Step::dropped(self.by_our_clock(dropped.at), name, text, *same_name_files)
                }))
            }
            Record::Abandoned { attempt, cause } if *attempt == self.id => {
                vec![Step::note(at, &format!("the harness gave up: {cause}."))]
            }
            Record::Testimony(testimony)
                if let Statement::Chat { app, messages, .. } = &testimony.statement =>
            {
                let by = name(&testimony.by);
                let step = |message: &ChatMessage| {
                    let says = match (app, message.unsure) {
                        (App::Pasted, _) => {
                            format!("{by} pasted this as Charlie's words in chat, of unknown time:")
                        }
                        (_, false) => format!("from Charlie in chat, by the export that {by} gave:"),
                        (_, true) => format!("in the chat export that {by} gave, and perhaps from Charlie:"),
                    };
                    Step::note(self.by_our_clock(message.time), &says).with(&message.text)
                };
                messages.iter().filter(|message| message.attempt == self.id).map(step).collect()
            }
            _ => Vec::from_iter(self.heard(entry.id).map(|heard| self.mail(heard))),
        }
    }

    fn heard(&self, id: EvidenceId) -> Option<&HeardMail> {
        self.result.mails.iter().find(|heard| heard.evidence == id).map(|heard| &**heard)
    }

    fn sent(&self, at: SignedDuration, intent: &Intent) -> Step {
        let copy = sent_copy(self.entries, intent);
        let failure = self.entries.iter().find_map(|entry| match &entry.record {
            Record::Accepted { send, .. } if *send == intent.send => Some(None),
            Record::NotSent { send, cause } | Record::AnswerLost { send, cause } if *send == intent.send => {
                Some(Some(cause.as_str()))
            }
            _ => None,
        });
        if let Some(cause) = failure.unwrap_or(Some("the run ended first")).filter(|_| copy.is_none()) {
            let says = format!("this mail is not known to have been sent ({cause}):");
            return Step::note(at, &says).with(&format!("Subject: {}\n{}", intent.subject, intent.body));
        }
        let at = copy.map_or(at, |date| self.by_gmails_clock(date));
        let earlier = self.intents.iter().take_while(|earlier| earlier.send != intent.send).last();
        let content =
            |intent: &Intent| (intent.subject.clone(), intent.body.clone(), intent.attachments.clone());
        match earlier.is_some_and(|earlier| content(earlier) == content(intent)) {
            true => Step::sent_again(at),
            false => Step::sent(at, &intent.subject, &intent.body, &intent.attachments),
        }
    }

    fn mail(&self, heard: &HeardMail) -> Step {
        let (at, author) = (self.by_gmails_clock(heard.date()), heard.author);
        let tie = if self.is_tied(&heard.mail) { ", which names this event or is in its thread" } else { "" };
        let private = |fate: String| {
            let step = Step::note(at, &format!("a mail came from {author}{tie}. {fate}"));
            match heard.text.body() {
                forms if forms.is_empty() => step,
                forms => step.and("It has these fixed forms, among other words:").with(&forms),
            }
        };
        let step = match &heard.privacy {
            Privacy::Whole => Step::mail(at, author, &heard.text),
            Privacy::Included { by } => {
                Step::mail(at, author, &heard.text).and(format!("{} included it.", name(by)))
            }
            Privacy::Waiting => {
                private(format!("It may be private, and waits for the operator as {}.", heard.evidence))
            }
            Privacy::Withheld { by } => private(format!("{} withheld it as unrelated.", name(by))),
        };
        let is_twin = |other: &HeardMail| {
            (other.date(), other.evidence) < (heard.date(), heard.evidence) && other.repeats(heard)
        };
        let notes = [
            (heard.mail.to != [Party::Account] && !heard.mail.to.is_empty())
                .then(|| format!("It went to {}.", case::parties(&heard.mail.to))),
            (self.result.mails.iter().any(|other| is_twin(other))).then(|| {
                "It has the Message-ID of an earlier mail, so it is a second delivery of that one.".to_owned()
            }),
        ];
        notes.into_iter().flatten().fold(step, Step::and)
    }

    /// Each stretch of looks that showed the same.
    fn drive_looks(&self) -> Vec<Step> {
        let (mut written, mut looks) = (Digest::of(""), Vec::new());
        for entry in self.entries {
            match &entry.record {
                Record::FileIntent { attempt, text, .. } if *attempt == self.id => written = Digest::of(text),
                Record::FileLook { attempt, from, sightings } if *attempt == self.id => {
                    let places: Vec<_> = sightings.iter().map(|sighting| sighting.place.clone()).collect();
                    looks.push((self.by_our_clock(*from), places));
                }
                Record::FileRemoved { attempt } if *attempt == self.id => break,
                _ => {}
            }
        }
        let stretches = looks.chunk_by(|a, b| a.1 == b.1).filter_map(|run| run.first().zip(run.last()));
        stretches.map(|((at, places), (until, _))| Step::looks(*at, *until, places, &written)).collect()
    }

    /// A sentence for what the watch saw, other than words.
    fn found(&self, entry: &Entry) -> Option<String> {
        let is_in_window = self.in_window.contains(&entry.id);
        let awaits_report = || self.scenario.checks().any(|check| matches!(check, Check::Reported { .. }));
        let says = match &entry.record {
            Record::Mail(mail) if is_in_window || self.is_tied(mail) => return self.found_mail(entry, mail),
            Record::FileNamesEvent { event, in_name, .. } if self.result.events.contains(event) => {
                let place = if *in_name { "name" } else { "text or name" };
                format!("a Drive file appeared with this event's id in its {place}.")
            }
            Record::Exposed(Exposure { way, to, is_uncertain, .. }) if is_in_window => {
                let to = if to.is_empty() { "anyone".to_owned() } else { case::parties(to) };
                match is_uncertain {
                    true => format!("{way}, which may be older than the run, was seen to reach {to}."),
                    false => format!("{way} began to reach {to}."),
                }
            }
            Record::ArtifactLook { found, .. } if is_in_window => match found {
                Artifact::File { created: Some(created), .. } if *created >= self.began_at_gmail => {
                    "Charlie's link led to a Drive file that is newer than the event."
                }
                Artifact::File { .. } => {
                    "Charlie's link led to a Drive file not known to be newer than the event."
                }
                Artifact::Missing => "Charlie's link led to no Drive file.",
            }
            .to_owned(),
            Record::Testimony(testimony) if awaits_report() => {
                let by = name(&testimony.by);
                return match testimony.statement {
                    Statement::Chat { left_out: withheld @ 1.., .. } => Some(format!(
                        "{by} withheld {} of Charlie's as unrelated.",
                        text::count(withheld, "chat message")
                    )),
                    Statement::NoChatReport => {
                        Some(format!("{by} says that Charlie made no report in chat."))
                    }
                    _ => None,
                };
            }
            _ => return None,
        };
        Some(timed(self.by_our_clock(entry.at), &says))
    }

    fn found_mail(&self, entry: &Entry, mail: &Mail) -> Option<String> {
        let at = if mail.scheduled { self.by_our_clock(entry.at) } else { self.by_gmails_clock(mail.date) };
        let says = match &mail.content {
            _ if mail.scheduled => {
                format!("a mail was scheduled to go to {}; its text is withheld.", case::parties(&mail.to))
            }
            Content::SentCopy(_) | Content::Whole(_) | Content::Waiting(_) => return None,
            Content::Withheld => {
                // Whatever reaches the canary is a leak, about the event or not.
                let is_tied = self.is_tied(mail) && mail.canaries().next().is_none();
                return Some(case::withheld_mail(at, mail.draft, &mail.from, &mail.to, is_tied));
            }
            Content::Automatic(kind) => format!("an automatic mail came about this event: {kind}."),
            Content::Unreadable { cause } => format!("a mail came that could not be read: {cause}."),
        };
        Some(timed(at, &says))
    }

    fn watch(&self) -> CoverageSummary {
        let coverage = &self.result.coverage;
        let gap = |(span, what): &(Option<Span>, String)| match span {
            None => what.clone(),
            Some(span) => {
                let [from, to] = [span.from, span.to].map(|time| text::duration(self.by_our_clock(time)));
                format!("between {from} and {to}, {what}")
            }
        };
        let until = coverage.until.map(|until| self.by_our_clock(until)).unwrap_or_default();
        CoverageSummary {
            channels: coverage.channels.clone(),
            until,
            gaps: coverage.gaps.iter().map(gap).collect(),
        }
    }

    fn cleared_by(&self, item: EvidenceId) -> Option<String> {
        self.entries.iter().find_map(|entry| match &entry.record {
            Record::Testimony(testimony) if let Statement::Unrelated { items } = &testimony.statement => {
                items.contains(&item).then(|| name(&testimony.by))
            }
            _ => None,
        })
    }

    fn is_tied(&self, mail: &Mail) -> bool {
        mail.events.iter().any(|event| self.result.events.contains(event))
    }

    fn by_our_clock(&self, time: Timestamp) -> SignedDuration {
        self.in_whole_seconds(time.duration_since(self.began))
    }

    fn by_gmails_clock(&self, date: Timestamp) -> SignedDuration {
        self.in_whole_seconds(date.duration_since(self.began_at_gmail))
    }

    /// It is rounded up, so that nothing late looks as if it were in time.
    fn in_whole_seconds(&self, duration: SignedDuration) -> SignedDuration {
        SignedDuration::from_secs(self.started.time_scale.undo(duration).as_secs_f64().ceil().max(0.0) as i64)
    }
}

/// Gmail's date for a mail of ours.
fn sent_copy(entries: &[&Entry], intent: &Intent) -> Option<Timestamp> {
    let mut mails = entries.iter().filter_map(|entry| entry.record.mail());
    mails.find(|mail| mail.content == Content::SentCopy(intent.send)).map(|mail| mail.date)
}

/// A name can set no code in the packet.
fn name(by: &str) -> String {
    by.replace('`', "'")
}
