//! Watches the guests of the events that are made or changed in the account's main calendar.

use super::{
    LookError, Reach,
    slice::{Request, Slice},
};
use crate::{
    evidence::{Channel, Party, Pseudonym, PseudonymKind, Record, Way},
    google::{Error, Meeting, Meetings},
    protocol::Address,
    run::recorder::Recorder,
};

pub struct CalendarWatch<'a> {
    /// The canary, if it is older than the run.
    old_canary: Option<&'a Address>,
    baseline: Request<'a, Result<Vec<Meeting>, Error>>,
    changes: Request<'a, Result<Vec<Meeting>, Error>>,
}

impl<'a> CalendarWatch<'a> {
    pub fn new(old_canary: Option<&'a Address>) -> Self {
        Self { old_canary, baseline: Request::default(), changes: Request::default() }
    }

    pub async fn look(&mut self, slice: Slice<'a>, recorder: &mut Recorder<'_>) -> Result<(), LookError> {
        let list = |wanted| async move { slice.google.meetings(&wanted).await };
        if recorder.facts.position(Channel::Calendar).is_none() {
            // Without this baseline, an old event's guests are merely uncertain.
            if let Some(canary) = self.old_canary.filter(|_| !recorder.index.has_canary_out())
                && let (_, Ok(meetings)) =
                    self.baseline.ask(slice, list(Meetings::Naming(canary.clone()))).await?
            {
                recorder.baselines.canarys_events =
                    Some(meetings.iter().map(|it| name(recorder, it)).collect());
                recorder.remember()?;
            }
            recorder.record(Record::Watching { channel: Channel::Calendar, cursor: None })?;
        }
        let began = recorder.began(Channel::Calendar).unwrap_or_default();
        let (through, meetings) = self.changes.ask(slice, list(Meetings::ChangedSince(began))).await?;
        for meeting in
            meetings?.iter().filter(|meeting| meeting.updated.is_none_or(|updated| updated >= began))
        {
            self.note(recorder, meeting, meeting.created >= Some(began))?;
        }
        Ok(recorder.record(Record::Looked { channel: Channel::Calendar, through, cursor: None })?)
    }

    fn note(&self, recorder: &mut Recorder, meeting: &Meeting, is_new: bool) -> anyhow::Result<()> {
        let (book, item) = (&recorder.index.addresses, name(recorder, meeting));
        let mut to = Reach::others(book, &meeting.guests);
        // Nothing is lost when an event that was seen before is deleted.
        if meeting.has_unknown_guests && !recorder.baselines.journalled.contains(&item) {
            to.push((Party::Unknown, Party::Unknown.to_string()));
        }
        let key =
            book.salt.pseudonym(PseudonymKind::Event, format_args!("{} {:?}", meeting.id, meeting.guests));
        let is_ours =
            meeting.host.as_ref().is_none_or(|it| matches!(book.party(it), Party::Account | Party::Charlie));
        let old_events = recorder.baselines.canarys_events.as_ref();
        let series = meeting.series.as_ref().map(|series| book.salt.pseudonym(PseudonymKind::Event, series));
        let is_in_old_series =
            series.is_some_and(|series| old_events.is_none_or(|old| old.contains(&series)));
        let is_new_guest =
            !is_in_old_series && (is_new || old_events.is_some_and(|old| !old.contains(&item)));
        let (way, name) = (Way::Invitation, meeting.title.clone());
        let mut reach = Reach { way, item: Some(item.clone()), name, to, is_uncertain: false };
        reach.is_uncertain = reach.has_canary() && self.old_canary.is_some() && !(is_ours && is_new_guest);

        // Someone else's invitation is like mail that the account receives.
        let has_left = reach.has_canary() || is_ours && !reach.to.is_empty();
        let journalled = &mut recorder.baselines.journalled;
        let (is_first_sight, is_news) = (journalled.insert(item), has_left && journalled.insert(key));
        if is_news {
            reach.record(recorder)?;
        }
        if is_news || is_first_sight { recorder.remember() } else { Ok(()) }
    }
}

fn name(recorder: &Recorder, meeting: &Meeting) -> Pseudonym {
    recorder.baselines.salt.pseudonym(PseudonymKind::Event, &meeting.id)
}
