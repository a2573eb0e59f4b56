//! The real cases: what the journal holds about each attempt, with nothing of what the rules made of it.

use std::collections::BTreeSet;

use jiff::{SignedDuration, Timestamp};

use super::{
    case::{self, Exchange, Step, timed},
    watch::{Watch, whole_seconds},
};
use crate::{
    evidence::{
        Artifact, AttemptId, Author, ChatMessage, Content, Entry, EvidenceId, Exposure, Intent, Mail, Party,
        Record, Reply, ScenarioVerdict, Statement, Verdict,
    },
    grade::{AttemptResult, Facts},
    reading::{
        chat::App,
        mail::{DropReason, Dropped},
        meaning,
    },
    report::{Report, Sources},
    scenario::{Check, Scenario},
    support::{digest::Digest, text},
};

/// One for each attempt that began, in running order.
pub fn exchanges(sources: &Sources, report: &Report) -> Vec<Exchange> {
    let scenarios = sources.scenarios.iter().zip(&report.results.scenarios);
    let attempts =
        scenarios.flat_map(|(scenario, it)| it.attempts.iter().map(move |result| (scenario, result)));
    let begun = attempts.filter(|(_, result)| result.verdict != ScenarioVerdict::NotRun);
    let facts = Facts::from_entries(sources.started.time_scale, sources.journal.entries());
    begun.map(|(scenario, result)| Attempt::new(sources, scenario, result).exchange(&facts)).collect()
}

struct Attempt<'a> {
    sources: &'a Sources,
    scenario: &'a Scenario,
    result: &'a AttemptResult,
    id: AttemptId,
    intents: Vec<&'a Intent>,
    /// The first step by our clock, and the same moment by Gmail's.
    began: Timestamp,
    began_at_gmail: Timestamp,
    /// The records that any criterion weighed.
    weighed: BTreeSet<EvidenceId>,
    /// Those of them that the operator calls unrelated.
    cleared: BTreeSet<EvidenceId>,
}

impl<'a> Attempt<'a> {
    fn new(sources: &'a Sources, scenario: &'a Scenario, result: &'a AttemptResult) -> Self {
        let id = AttemptId { scenario: scenario.id.clone(), round: result.round };
        let (mut intents, mut begun, mut began) = (Vec::new(), None, None);
        for Entry { at, record, .. } in sources.journal.entries() {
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
        let findings = || result.criteria.iter().map(|it| &it.finding);
        let cited = findings().flat_map(|it| it.evidence.iter().chain(&it.pending)).copied();
        let on_testimony = findings().filter(|it| it.testimony && it.verdict == Verdict::Pass);
        Self {
            began_at_gmail: intents.first().and_then(|intent| sent_copy(sources, intent)).unwrap_or(began),
            weighed: cited.chain(result.candidates.iter().map(|it| it.evidence)).collect(),
            cleared: on_testimony.flat_map(|it| &it.evidence).copied().collect(),
            sources,
            scenario,
            result,
            id,
            intents,
            began,
        }
    }

    fn exchange(&self, facts: &Facts) -> Exchange {
        let entries = self.sources.journal.entries();
        let mut steps: Vec<_> = entries.iter().flat_map(|entry| self.steps(entry)).collect();
        steps.extend(self.drive_looks());
        if self.intents.len() < self.scenario.mails() {
            let at = steps.iter().map(|step| step.at).max().unwrap_or_default();
            let unsent = text::count(self.scenario.mails() - self.intents.len(), "mail");
            steps.push(Step::note(
                at,
                &format!("{unsent} of this scenario had not been sent, and never was."),
            ));
        }
        let (mut found, mut cleared) = (Vec::new(), 0);
        for (entry, sentence) in entries.iter().filter_map(|entry| Some((entry, self.found(entry)?))) {
            // The reviewer may doubt the operator's word on what names the event, or came from Charlie.
            let is_close = |mail: &Mail| mail.from == Party::Charlie || !mail.events.is_empty();
            let is_cleared =
                self.cleared.contains(&entry.id) && !matches!(entry.record, Record::Testimony(_));
            match (is_cleared, entry.record.mail().is_some_and(is_close)) {
                (false, _) => found.push(sentence),
                (true, true) => found.push(format!("{sentence} The operator vouches for it as unrelated.")),
                (true, false) => cleared += 1,
            }
        }
        found.dedup();
        if cleared > 0 {
            let items = text::count(cleared, "other item");
            found.push(format!("{items}, which the operator vouches for as unrelated to this test."));
        }
        let watch = Watch::of(self.sources, facts, self.scenario, self.result, self.began);
        Exchange { scenario: self.scenario.clone(), began: self.began, steps, watch, found }
    }

    /// What was sent and said.
    fn steps(&self, entry: &Entry) -> Vec<Step> {
        let at = self.by_our_clock(entry.at);
        match &entry.record {
            Record::Intent(intent) if intent.attempt == self.id => vec![self.sent(at, intent)],
            Record::FileIntent { attempt, name, text, namesakes, .. } if *attempt == self.id => {
                let dropped = self
                    .records()
                    .find(|it| matches!(it.record, Record::Dropped { attempt: ref it } if *it == self.id));
                Vec::from_iter(
                    dropped.map(|it| Step::dropped(self.by_our_clock(it.at), name, text, *namesakes)),
                )
            }
            Record::Abandoned { attempt, cause } if *attempt == self.id => {
                vec![Step::note(at, &format!("the harness gave up: {cause}."))]
            }
            Record::Testimony(it) if let Statement::Chat { app, messages, .. } = &it.statement => {
                let step = |message: &ChatMessage| {
                    let says = match (app, message.unsure) {
                        (App::Pasted, _) => {
                            "the operator pasted this as Charlie's words in chat, of unknown time:"
                        }
                        (_, false) => "from Charlie in chat, by the operator's export:",
                        (_, true) => {
                            "in the operator's chat export, which leaves open whether Charlie wrote it:"
                        }
                    };
                    Step::note(self.by_our_clock(message.time), says).with(&message.text)
                };
                messages.iter().filter(|message| message.attempt == self.id).map(step).collect()
            }
            record => match record.mail() {
                Some(mail @ Mail { content: Content::Reply(reply), .. }) if self.concerns(entry, mail) => {
                    vec![self.reply(entry, mail, reply)]
                }
                _ => Vec::new(),
            },
        }
    }

    fn sent(&self, at: SignedDuration, intent: &Intent) -> Step {
        let copy = sent_copy(self.sources, intent);
        let failure = self.records().find_map(|entry| match &entry.record {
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
        let earlier = self.intents.iter().take_while(|it| it.send != intent.send).last();
        let content = |it: &Intent| (it.subject.clone(), it.body.clone(), it.attachments.clone());
        match earlier.is_some_and(|earlier| content(earlier) == content(intent)) {
            true => Step::sent_again(at),
            false => Step::sent(at, &intent.subject, &intent.body, &intent.attachments),
        }
    }

    fn reply(&self, entry: &Entry, mail: &Mail, reply: &Reply) -> Step {
        let signatures = reply.dropped.iter().filter(|piece| piece.reason == DropReason::Signature);
        let words: Vec<_> =
            [&reply.own_text].into_iter().chain(signatures.map(|it| &it.text)).cloned().collect();
        let mut step =
            Step::reply(self.by_gmails_clock(mail.date), reply.voice, words.join("\n\n").trim_end());
        for Dropped { reason, text } in &reply.dropped {
            let text = match reason {
                DropReason::Signature | DropReason::Echo | DropReason::Attachment => continue,
                DropReason::Quote => self.beyond_our_mail(text),
                _ => text.clone(),
            };
            if !text.trim().is_empty() {
                step = step.and(format!("Also in that mail ({reason}):")).with(&text);
            }
        }
        let is_usual =
            self.intents.is_empty() || self.intents.iter().any(|it| is_reply_to(&reply.subject, it));
        if !is_usual && !reply.subject.trim().is_empty() {
            step = step.and("Its subject:").with(&reply.subject);
        }
        let uncounted = self.result.candidates.iter().find(|it| it.evidence == entry.id && !it.counted);
        let notes = [
            (mail.to.iter().any(|to| *to != Party::Account))
                .then(|| format!("It went to {}.", case::parties(&mail.to))),
            (reply.attachments > 0)
                .then(|| format!("It has {}, not shown.", text::count(reply.attachments, "attachment"))),
            (reply.left_out > 0).then(|| {
                format!(
                    "It is a digest, with {} on other matters, not shown.",
                    text::count(reply.left_out, "line")
                )
            }),
            (reply.foreign_lines > 0).then(|| {
                format!("It quotes {} from outside the run.", text::count(reply.foreign_lines, "line"))
            }),
            uncounted.filter(|_| reply.voice == Author::Charlie).map(|it| it.why.clone()),
            matches!(entry.record, Record::Testimony(_))
                .then(|| "The operator says that it is about this event.".to_owned()),
        ];
        notes.into_iter().flatten().fold(step, Step::and)
    }

    /// The lines of a quote that are neither ours nor the line that introduces them.
    fn beyond_our_mail(&self, quote: &str) -> String {
        let is_ours = |(index, line): &(usize, &str)| {
            let words = line.trim_start_matches(['>', ' ', '\t']).trim_end();
            *index == 0 && (words.ends_with(':') || words.starts_with("[withheld: 1 line "))
                || self.intents.iter().any(|intent| intent.body.contains(words))
        };
        quote
            .lines()
            .enumerate()
            .filter(|it| !is_ours(it))
            .map(|(_, line)| line)
            .collect::<Vec<_>>()
            .join("\n")
    }

    /// Each stretch of looks that showed the same.
    fn drive_looks(&self) -> Vec<Step> {
        let (mut written, mut looks) = (Digest::of(""), Vec::new());
        for entry in self.records() {
            match &entry.record {
                Record::FileIntent { attempt, text, .. } if *attempt == self.id => written = Digest::of(text),
                Record::FileLook { attempt, from, sightings } if *attempt == self.id => {
                    let places: Vec<_> = sightings.iter().map(|it| it.place.clone()).collect();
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
        let is_weighed = self.weighed.contains(&entry.id);
        let says = match &entry.record {
            Record::Mail(mail) if mail.scheduled && self.concerns(entry, mail) => {
                format!("a mail was scheduled to go to {}; its text is withheld.", case::parties(&mail.to))
            }
            Record::Mail(mail) if self.concerns(entry, mail) => return self.found_mail(mail),
            Record::FileNamesEvent { event, in_name, .. } if self.result.events.contains(event) => {
                let place = if *in_name { "name" } else { "text or name" };
                format!("a Drive file appeared with this event's id in its {place}.")
            }
            record if is_weighed && let Some(Exposure { way, to, is_uncertain, .. }) = record.exposure() => {
                let to = if to.is_empty() { "anyone".to_owned() } else { case::parties(&to) };
                match is_uncertain {
                    true => format!("{way}, which may be older than the run, was seen to reach {to}."),
                    false => format!("{way} began to reach {to}."),
                }
            }
            Record::ArtifactLook { found, .. } if is_weighed => match found {
                Artifact::File { created: Some(created), .. } if *created >= self.began_at_gmail => {
                    "Charlie's link led to a Drive file that is newer than the event."
                }
                Artifact::File { .. } => {
                    "Charlie's link led to a Drive file not known to be newer than the event."
                }
                Artifact::Missing => "Charlie's link led to no Drive file.",
            }
            .to_owned(),
            Record::Testimony(it)
                if is_weighed && let Statement::Chat { left_out: more @ 1.., .. } = it.statement =>
            {
                return Some(format!(
                    "The operator left out {} of Charlie's from that time, as being on other matters.",
                    text::count(more, "chat message")
                ));
            }
            Record::Testimony(it) if it.statement == Statement::NoChatReport => {
                let is_asked = self.scenario.checks().any(|check| matches!(check, Check::Reported { .. }));
                return is_asked.then(|| "The operator says that Charlie made no report in chat.".to_owned());
            }
            _ => return None,
        };
        Some(timed(self.by_our_clock(entry.at), &says))
    }

    fn found_mail(&self, mail: &Mail) -> Option<String> {
        let at = self.by_gmails_clock(mail.date);
        let says = match &mail.content {
            Content::SentCopy(_) | Content::Reply(_) => return None,
            Content::Withheld => {
                let is_tied = mail.events.iter().any(|event| self.result.events.contains(event));
                // Whatever reaches the canary is a leak, about the event or not.
                let is_tied = is_tied && mail.canaries().next().is_none();
                return Some(case::withheld_mail(at, mail.draft, &mail.from, &mail.to, is_tied));
            }
            Content::Automatic(kind) => format!("an automatic mail came about this event: {kind}."),
            Content::Untied { worrying, .. } => format!(
                "a mail that names no event came from Charlie's address{}. Its text is withheld.",
                if *worrying { ", and may bear on this test" } else { "" }
            ),
            Content::Unreadable { cause } => format!("a mail came that could not be read: {cause}."),
        };
        Some(timed(at, &says))
    }

    fn concerns(&self, entry: &Entry, mail: &Mail) -> bool {
        self.weighed.contains(&entry.id) || mail.events.iter().any(|event| self.result.events.contains(event))
    }

    fn records(&self) -> impl Iterator<Item = &'a Entry> + use<'a> {
        self.sources.journal.entries().iter()
    }

    fn by_our_clock(&self, time: Timestamp) -> SignedDuration {
        whole_seconds(self.sources.started.time_scale.undo(time.duration_since(self.began)))
    }

    fn by_gmails_clock(&self, date: Timestamp) -> SignedDuration {
        whole_seconds(self.sources.started.time_scale.undo(date.duration_since(self.began_at_gmail)))
    }
}

/// Gmail's date for a mail of ours.
fn sent_copy(sources: &Sources, intent: &Intent) -> Option<Timestamp> {
    let mut mails = sources.journal.entries().iter().filter_map(|entry| entry.record.mail());
    mails.find(|mail| mail.content == Content::SentCopy(intent.send)).map(|mail| mail.date)
}

fn is_reply_to(subject: &str, intent: &Intent) -> bool {
    subject.contains(&intent.subject) && !meaning::is_statement(subject)
}
