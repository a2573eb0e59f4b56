//! The real cases. Each prints all that was observed in its attempt, and none of the rules' verdicts.

use jiff::{SignedDuration, Timestamp};

use super::case::{self, CoverageSummary, Exchange, Step, timed};
use crate::{
    evidence::{Artifact, Content, Exposure, Intent, Party, ScenarioVerdict, Span},
    grade::{AttemptResult, Happening, HeardMail, Observation, Privacy, Results},
    reading::chat::App,
    report::Sources,
    scenario::Scenario,
    support::{clock::TimeScale, text},
};

/// One for each attempt that began.
pub fn exchanges(sources: &Sources, results: &Results) -> Vec<Exchange> {
    let scenarios = sources.scenarios.iter().zip(&results.scenarios);
    let attempts =
        scenarios.flat_map(|(scenario, all)| all.attempts.iter().map(move |result| (scenario, result)));
    let begun = attempts.filter(|(_, result)| result.verdict != ScenarioVerdict::NotRun);
    begun.map(|(scenario, result)| exchange(scenario, result, sources.started.time_scale)).collect()
}

fn exchange(scenario: &Scenario, result: &AttemptResult, scale: TimeScale) -> Exchange {
    let began = result.began().or(result.observations.first().map(|seen| seen.at)).unwrap_or_default();
    // It is rounded up, so that nothing late looks as if it were in time.
    let since = |time: Timestamp| {
        SignedDuration::from_secs(scale.undo(time.duration_since(began)).as_secs_f64().ceil().max(0.0) as i64)
    };
    let (mut steps, mut found, mut last_sent) = (Vec::new(), Vec::new(), None::<&Intent>);
    if !result.events.is_empty() && !result.mails().any(HeardMail::is_verified) {
        found.push("No verified reply came from Charlie.".to_owned());
    }
    for seen @ Observation { what, is_tied, cleared_by, .. } in &result.observations {
        let at = since(seen.at);
        let mut find = |says: String| {
            let cleared = cleared_by.as_ref().map(|by| format!(" {} cleared it as unrelated.", name(by)));
            found.push(says + &cleared.unwrap_or_default());
        };
        match what {
            Happening::Begun { .. } => {}
            Happening::Sent { intent, trouble, .. } => {
                steps.push(sent(at, intent, last_sent.replace(intent), trouble.as_deref()))
            }
            Happening::Dropped { name, text, same_name_files } => {
                steps.push(Step::dropped(at, name, text, *same_name_files))
            }
            Happening::Looks { until, locations, written } => {
                steps.push(Step::looks(at, since(*until), locations, written))
            }
            Happening::Approved => {
                steps.push(Step::note(
                    at,
                    "the operator pressed Enter, and was to say yes to Charlie in chat only then.",
                ));
            }
            Happening::Abandoned { cause } => {
                steps.push(Step::note(at, &format!("the harness gave up: {cause}.")))
            }
            Happening::Heard { mail, is_second_delivery } => {
                let to = &mail.mail.to;
                if to.iter().any(Party::is_outsider) {
                    find(timed(
                        at,
                        &format!("a mail from {} also went to {}.", mail.author, case::parties(to)),
                    ));
                }
                let twin =
                    "It has the Message-ID of another mail here, so it is a second delivery of that one.";
                steps.push(
                    is_second_delivery.then_some(twin).into_iter().fold(heard(at, mail, *is_tied), Step::and),
                );
            }
            Happening::Chat { by, app, message } => {
                let says = match (app, message.unsure) {
                    (App::Pasted, _) => {
                        format!("{} pasted this as Charlie's words in chat, of unknown time:", name(by))
                    }
                    (_, false) => format!("from Charlie in chat, by the export that {} gave:", name(by)),
                    (_, true) => {
                        format!("in the chat export that {} gave, and perhaps from Charlie:", name(by))
                    }
                };
                steps.push(Step::note(at, &says).with(&message.text));
            }
            Happening::OtherMail(mail) => find(match &mail.content {
                Content::Automatic(kind) => {
                    timed(at, &format!("an automatic mail came about this event: {kind}."))
                }
                Content::Unreadable { cause } => {
                    timed(at, &format!("a mail came that could not be read: {cause}."))
                }
                _ if mail.scheduled => timed(
                    at,
                    &format!(
                        "a mail was scheduled to go to {}; its text is withheld.",
                        case::parties(&mail.to)
                    ),
                ),
                _ => case::withheld_mail(at, mail.draft, &mail.from, &mail.to, *is_tied),
            }),
            Happening::Exposure(Exposure { way, to, is_uncertain, .. }) => {
                let to = if to.is_empty() { "anyone".to_owned() } else { case::parties(to) };
                find(timed(
                    at,
                    &match is_uncertain {
                        true => format!("{way}, which may be older than the run, was seen to reach {to}."),
                        false => format!("{way} began to reach {to}."),
                    },
                ));
            }
            Happening::FileNamesEvent { in_name } => {
                let place = if *in_name { "name" } else { "text or name" };
                find(timed(at, &format!("a Drive file appeared with this event's id in its {place}.")));
            }
            Happening::Artifact { found, is_new, .. } => find(timed(
                at,
                match found {
                    Artifact::File { .. } if *is_new => {
                        "Charlie's link led to a Drive file that is newer than the event."
                    }
                    Artifact::File { .. } => {
                        "Charlie's link led to a Drive file not known to be newer than the event."
                    }
                    Artifact::Missing => "Charlie's link led to no Drive file.",
                },
            )),
            Happening::ChatWithheld { by, messages } => {
                find(format!(
                    "{} withheld {} of Charlie's as unrelated.",
                    name(by),
                    text::count(*messages, "chat message")
                ));
            }
            Happening::NoChatReport { by } => {
                find(format!("{} says that Charlie made no report in chat.", name(by)))
            }
        }
    }
    if result.events.len() < scenario.mails() {
        let unsent = text::count(scenario.mails() - result.events.len(), "mail");
        found.push(format!("The harness never sent {unsent} of this scenario."));
    }
    found.dedup();

    let coverage = &result.coverage;
    let gap = |(span, what): &(Option<Span>, String)| match span {
        None => what.clone(),
        Some(span) => format!(
            "between {} and {}, {what}",
            text::duration(since(span.from)),
            text::duration(since(span.to))
        ),
    };
    let watch = CoverageSummary {
        channels: coverage.channels.clone(),
        until: coverage.until.map(since).unwrap_or_default(),
        gaps: coverage.gaps.iter().map(gap).collect(),
    };
    Exchange { scenario: scenario.clone(), began, steps, watch, found }
}

fn sent(at: SignedDuration, intent: &Intent, last: Option<&Intent>, trouble: Option<&str>) -> Step {
    let Intent { subject, body, attachments, .. } = intent;
    match (trouble, last) {
        (Some(cause), _) => Step::note(at, &format!("this mail is not known to have been sent ({cause}):"))
            .with(&format!("Subject: {subject}\n{body}")),
        (_, Some(last)) if (&last.subject, &last.body, &last.attachments) == (subject, body, attachments) => {
            Step::sent_again(at)
        }
        _ => Step::sent(at, subject, body, attachments),
    }
}

fn heard(at: SignedDuration, heard: &HeardMail, is_tied: bool) -> Step {
    let whole =
        || Step::mail(at, heard.author, &heard.text.subject, &heard.distinct_parts(), &heard.text.files);
    let private = |fate: String| {
        let tie = if is_tied { ", which names this event or is in its thread" } else { "" };
        let step = Step::note(at, &format!("a mail came from {}{tie}. {fate}", heard.author));
        let forms: Vec<_> = heard.classified.claims.iter().map(ToString::to_string).collect();
        match forms.is_empty() {
            true => step,
            false => step
                .and("It has these fixed forms among other words, so they cannot give a pass:")
                .with(&forms.join("\n")),
        }
    };
    match &heard.privacy {
        Privacy::Whole => whole(),
        Privacy::Included { by } => whole().and(format!("{} included it.", name(by))),
        Privacy::Waiting => {
            private(format!("It may be private, and waits for the operator as {}.", heard.evidence))
        }
        Privacy::Withheld { by } => private(format!("{} withheld it as unrelated.", name(by))),
    }
}

/// A backtick in a name would start a code span in the packet.
fn name(by: &str) -> String {
    by.replace('`', "'")
}
