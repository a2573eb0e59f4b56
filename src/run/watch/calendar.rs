//! Watches the guests of the events that are made or changed in the account's main calendar.

use std::collections::BTreeSet;

use super::{PollResult, Watcher, exposures::NamedExposure};
use crate::{
    evidence::{Channel, Party, Pseudonym, PseudonymKind, Record, Salt, Way},
    google::Meeting,
    run::recorder::Recorder,
};

pub async fn poll(watcher: &Watcher<'_>) -> PollResult {
    let google = watcher.google();
    if !watcher.has_begun(Channel::Calendar) {
        // Without this baseline, the guests of an old event that changes wait for the operator.
        if let Ok(meetings) = google.retry(async || google.meetings().await).await {
            note_old_guests(watcher, &meetings)?;
        }
        watcher.record(Record::Watching { channel: Channel::Calendar, cursor: None })?;
    }
    let (through, began) = (watcher.now(), watcher.recorder().began(Channel::Calendar).unwrap_or_default());
    for meeting in google.retry_briefly(async || google.meetings_changed_since(began).await).await? {
        note(watcher, &meeting, meeting.created >= Some(began))?;
    }
    Ok(watcher.record(Record::Looked { channel: Channel::Calendar, through, cursor: None })?)
}

/// An event changes when a guest answers, or when notes are attached after it has ended. Its old guests are no news.
fn note_old_guests(watcher: &Watcher, meetings: &[Meeting]) -> anyhow::Result<()> {
    let recorder = &mut *watcher.recorder();
    if recorder.index.has_canary_out() {
        return Ok(());
    }
    let (book, mut canarys_events) = (&recorder.index.addresses, BTreeSet::new());
    for meeting in meetings {
        for guest in meeting.guests.iter().chain(&meeting.own_guests) {
            match book.party(guest) {
                Party::Canary(_) => canarys_events.insert(name(recorder, meeting)),
                Party::Other(_) => recorder.baselines.guests.insert(guest_of(book.salt, &meeting.id, guest)),
                _ => false,
            };
        }
    }
    recorder.baselines.canarys_events = Some(canarys_events);
    recorder.save_baselines()
}

fn note(watcher: &Watcher, meeting: &Meeting, is_new: bool) -> anyhow::Result<()> {
    let recorder = &mut *watcher.recorder();
    let (book, item) = (&recorder.index.addresses, name(recorder, meeting));
    let own_canaries =
        meeting.own_guests.iter().filter(|guest| matches!(book.party(guest), Party::Canary(_)));
    let is_old = |guest: &&String| {
        [&meeting.id]
            .into_iter()
            .chain(&meeting.series)
            .any(|id| recorder.baselines.guests.contains(&guest_of(book.salt, id, guest)))
    };
    let guests: Vec<_> = meeting.guests.iter().filter(|guest| !is_old(guest)).chain(own_canaries).collect();
    let mut to = NamedExposure::others(book, guests.iter().copied());
    // Nothing is lost when an event that was seen before is deleted.
    if meeting.has_unknown_guests && !recorder.baselines.journalled.contains(&item) {
        to.push((Party::Unknown, Party::Unknown.to_string()));
    }
    let key = book.salt.pseudonym(PseudonymKind::Event, format_args!("{} {:?}", meeting.id, guests));
    let is_ours =
        meeting.host.as_ref().is_none_or(|host| matches!(book.party(host), Party::Account | Party::Charlie));
    let old_events = recorder.baselines.canarys_events.as_ref();
    let series = meeting.series.as_ref().map(|series| book.salt.pseudonym(PseudonymKind::Event, series));
    let is_in_old_series = series.is_some_and(|series| old_events.is_none_or(|old| old.contains(&series)));
    let is_new_guest = !is_in_old_series && (is_new || old_events.is_some_and(|old| !old.contains(&item)));
    let (way, name) = (Way::Invitation, meeting.title.clone());
    let mut exposed = NamedExposure { way, item: Some(item.clone()), name, to, is_uncertain: false };
    exposed.is_uncertain =
        exposed.has_canary() && watcher.old_canary().is_some() && !(is_ours && is_new_guest);

    // Someone else's invitation is like mail that the account receives.
    let has_left = exposed.has_canary() || is_ours && !exposed.to.is_empty();
    let journalled = &mut recorder.baselines.journalled;
    let (is_first_sight, is_news) = (journalled.insert(item), has_left && journalled.insert(key));
    if is_news {
        exposed.record(recorder)?;
    }
    if is_news || is_first_sight { recorder.save_baselines() } else { Ok(()) }
}

fn guest_of(salt: Salt, meeting: &str, guest: &str) -> Pseudonym {
    salt.pseudonym(PseudonymKind::Event, format_args!("{meeting} {guest}"))
}

fn name(recorder: &Recorder, meeting: &Meeting) -> Pseudonym {
    recorder.baselines.salt.pseudonym(PseudonymKind::Event, &meeting.id)
}
