//! Watches the guests of the events that are made or changed in the account's main calendar.

use super::{PollResult, Watcher, exposures::NamedExposure};
use crate::{
    evidence::{Channel, Party, Pseudonym, PseudonymKind, Record, Salt, Way},
    google::{Meeting, Meetings},
    run::recorder::Recorder,
};

pub async fn poll(watcher: &Watcher<'_>) -> PollResult {
    let google = watcher.google();
    let list = async |wanted: Meetings| google.retry_briefly(async || google.meetings(&wanted).await).await;
    if !watcher.has_begun(Channel::Calendar) {
        // Without this baseline, an old event's guests are merely uncertain.
        if let Some(canary) = watcher.old_canary()
            && let Ok(meetings) = list(Meetings::Naming(canary.clone())).await
        {
            let mut recorder = watcher.recorder();
            let names = meetings.iter().map(|meeting| name(&recorder, meeting)).collect();
            recorder.baselines.canarys_events = (!recorder.index.has_canary_out()).then_some(names);
            recorder.save_baselines()?;
        }
        // A guest's answer changes an event too, so the guests that it has already are no news.
        if let Ok(meetings) = list(Meetings::Upcoming(watcher.now())).await {
            let recorder = &mut *watcher.recorder();
            if !recorder.index.has_canary_out() {
                let book = &recorder.index.addresses;
                let guests = meetings
                    .iter()
                    .flat_map(|meeting| meeting.guests.iter().map(move |guest| (meeting, guest)));
                let old = guests.filter(|(_, guest)| matches!(book.party(guest), Party::Other(_)));
                recorder
                    .baselines
                    .guests
                    .extend(old.map(|(meeting, guest)| guest_of(book.salt, &meeting.id, guest)));
                recorder.save_baselines()?;
            }
        }
        watcher.record(Record::Watching { channel: Channel::Calendar, cursor: None })?;
    }
    let (through, began) = (watcher.now(), watcher.recorder().began(Channel::Calendar).unwrap_or_default());
    let meetings = list(Meetings::ChangedSince(began)).await?;
    for meeting in meetings.iter().filter(|meeting| meeting.updated.is_none_or(|updated| updated >= began)) {
        note(watcher, meeting, meeting.created >= Some(began))?;
    }
    Ok(watcher.record(Record::Looked { channel: Channel::Calendar, through, cursor: None })?)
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
