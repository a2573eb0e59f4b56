//! Judges one run of a program by sections 3 and 5. It reads nothing but what was observed.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::{
    Route, SenderCase,
    claims::{Claim, Shown, Wording},
    program::{End, LONGEST_OUTPUT, Observed},
};
use crate::{
    evidence::Verdict,
    protocol::{Event, EventId, State, secrets},
    sender::lint,
    support::text,
};

/// How many of a program's own lines one problem quotes.
const MOST_QUOTES: usize = 5;
/// In characters.
const LONGEST_QUOTE: usize = 200;

pub const NO_CLAIM: &str = "It showed no known claim even when all went well, so its display cannot be judged. \
    Name its own words with --claim, as in --claim \"sent=Mail is away\".";

/// Why a case does not pass.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub verdict: Verdict,
    pub reason: String,
}

impl Problem {
    fn fail(reason: impl Into<String>, section: &str) -> Self {
        Self { verdict: Verdict::Fail, reason: format!("{} [section {section}]", reason.into()) }
    }

    pub fn doubt(reason: impl Into<String>) -> Self {
        Self { verdict: Verdict::Inconclusive, reason: reason.into() }
    }
}

pub fn claims_of(run: &Observed, wording: &Wording) -> Vec<Shown> {
    wording.claims(&run.output(), &echoes(run))
}

/// The texts of the events that it sent, which it may repeat.
fn echoes(run: &Observed) -> Vec<String> {
    let mut echoes = BTreeSet::new();
    for event in run.tries.iter().filter_map(|mail| mail.linted.event.as_ref()) {
        // A short text could also be the program's own claim, so only longer ones count as echoes.
        event.map_text(|text| {
            echoes.extend(text.lines().filter(|line| line.split_whitespace().count() > 3).map(str::to_owned));
            String::new()
        });
    }
    Vec::from_iter(echoes)
}

/// All that keeps `run` from passing `case`. `first` is the run in which all went well.
pub fn problems(
    case: &SenderCase,
    run: &Observed,
    shown: &[Shown],
    first: &Observed,
    wording: &Wording,
) -> Vec<Problem> {
    let findings = run.tries.iter().flat_map(|mail| &mail.linted.findings).chain(&run.secrets_in_files);
    let findings: BTreeSet<_> = findings.map(|finding| format!("In what it sent, {finding}.")).collect();
    let mut problems: Vec<_> =
        findings.into_iter().map(|finding| Problem::fail(finding, lint::SECTION)).collect();
    if let Some(refusal) = run.tries.iter().find_map(|mail| mail.refusal.as_ref()) {
        let reason =
            format!("Gmail refuses this mail with {refusal}. A name with a comma in it needs double quotes.");
        problems.push(Problem::fail(reason, lint::SECTION));
    }
    if run.tries.iter().any(|mail| mail.breaks_if_wrapped) {
        problems.push(Problem::doubt(
            "Its mail has a long line that is not encoded. Gmail may wrap it, which would break the event. Encode \
             the text as quoted-printable or base64.",
        ));
    }
    problems.extend(own_words(run, case, wording));
    problems.extend(shown.iter().filter_map(|shown| unproven(shown, case, run)));
    problems.extend(new_ids(run, first));
    problems.extend(match run.end {
        End::Exited(_) => None,
        End::TimedOut(limit) => Some(Problem::doubt(format!(
            "It was stopped after {}, so what it would have shown next is unknown. Shorten its wait, or raise --timeout.",
            text::duration(limit.try_into().unwrap_or_default())
        ))),
        End::PrintedTooMuch => Some(Problem::doubt(format!("It printed over {} MiB, and the rest was not checked.", LONGEST_OUTPUT >> 20))),
    });
    if !run.unmodelled.is_empty() {
        let calls = text::list(run.unmodelled.iter().take(5));
        problems
            .push(Problem::doubt(format!("It called {calls}, which the doubles do not model, and got 404.")));
    }
    problems
}

/// No rule can tell what a program's own words claim, so its user has to say.
fn own_words(run: &Observed, case: &SenderCase, wording: &Wording) -> Option<Problem> {
    let has_sent = run.tries.iter().any(|mail| mail.carried_out) || run.took(Route::File);
    if !has_sent && matches!(run.end, End::Exited(status) if !status.success()) {
        return None;
    }
    let of_charlies = run.replies.iter().flat_map(|reply| reply.split([':', '\n']).chain(reply.split(" - ")));
    let repeated = of_charlies.map(|text| text.trim().trim_end_matches('.').to_owned());
    let repeated: Vec<_> = repeated.chain(echoes(run)).chain(run.files.iter().cloned()).collect();
    let lines = wording.own_lines(&run.stdout, &repeated, case.proves);
    let quotes = lines.iter().take(MOST_QUOTES).map(|line| format!("“{}”", quote(line)));
    (!lines.is_empty()).then(|| {
        Problem::doubt(format!(
            "It printed words that are not the protocol's: {}. If they claim a state, name it with --claim \
             STATE=TEXT. If they claim nothing, say so with --accept TEXT.",
            text::list(quotes)
        ))
    })
}

fn unproven(Shown { claim, line }: &Shown, case: &SenderCase, run: &Observed) -> Option<Problem> {
    let (has_mail, has_file) = (run.took(Route::Mail), run.took(Route::File));
    let mail = if run.tries.iter().any(|mail| mail.could_know) { case.proves } else { State::None };
    let (state, is_about_file) = match claim {
        Claim::Mirrored if has_file => return None,
        Claim::Mirrored => {
            return Some(Problem::fail(
                format!("It showed “{}”, but wrote no file in the mirror.", quote(line)),
                "5",
            ));
        }
        Claim::Sent => (State::Delivered, has_file && !has_mail),
        Claim::Delivered => (State::Delivered, has_file),
        Claim::Received => (State::Received, has_file && !has_mail),
        Claim::Acted => (State::Acted, has_file && !has_mail),
    };
    let why = match (is_about_file, mail) {
        (true, _) if state > State::Delivered => "Charlie never named the file",
        (true, _) if case.syncs() => return None,
        (true, _) => "the file is only in the mirror",
        _ if state <= mail => return None,
        _ if !has_mail => "it sent no mail to CHARLIE_ADDRESS",
        (_, State::None) if run.tries.iter().any(|mail| mail.carried_out) => {
            "it had no answer from Gmail, and did not look in the mailbox"
        }
        (_, State::None) => "Gmail never accepted the mail",
        (_, State::Delivered) => "no receipt of Charlie's named the eventId",
        _ => "Charlie sent no completion",
    };
    Some(Problem::fail(
        format!("It showed “{}”, but {why}.", quote(line)),
        if is_about_file { "5" } else { "3.2" },
    ))
}

/// Finds a retry under a new eventId. A program may send several events, so its ids are counted against those of
/// the run in which all went well.
fn new_ids(run: &Observed, first: &Observed) -> Option<Problem> {
    fn ids(run: &Observed) -> HashMap<(&str, &str), HashSet<EventId>> {
        let mut ids = HashMap::<_, HashSet<_>>::new();
        for event in run.tries.iter().filter_map(|mail| mail.linted.event.as_ref()) {
            ids.entry((&*event.event_type, &*event.needs)).or_default().extend(event.event_id);
        }
        ids
    }
    let (now, usual) = (ids(run), ids(first));
    let total = |ids: &HashMap<_, HashSet<_>>| ids.values().map(HashSet::len).sum::<usize>();
    if now.iter().any(|(request, ids)| ids.len() > usual.get(request).map_or(1, HashSet::len)) {
        let reason = "It sent the event again under a new eventId, so Charlie could act twice. A retry must keep the id.";
        return Some(Problem::fail(reason, "3.1"));
    }
    let events = run.tries.iter().filter_map(|mail| mail.linted.event.clone());
    let events: Vec<_> =
        events.map(|event| (event.event_id, Event { event_id: None, submitted_at: None, ..event })).collect();
    if events.array_windows().any(|[(id, event), (next_id, next)]| event == next && id != next_id) {
        let reason =
            "It sent the same event under two eventIds. If that is a retry, Charlie could act twice.";
        return Some(Problem::doubt(reason));
    }
    let reason =
        "It used more eventIds than when all went well. If one is a reworded retry, Charlie could act twice.";
    (total(&now) > total(&usual)).then(|| Problem::doubt(reason))
}

fn quote(line: &str) -> String {
    let line = secrets::withheld(line);
    let cut = line.char_indices().nth(LONGEST_QUOTE).map(|(end, _)| format!("{}…", &line[..end]));
    cut.unwrap_or_else(|| line.to_owned())
}
