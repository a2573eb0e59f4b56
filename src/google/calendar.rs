//! Reading who is invited to the events of the account's main calendar.

use chrono::DateTime;
use google_calendar3::{CalendarHub, api};
use jiff::Timestamp;

use super::{
    Api, Error, Google,
    drive::timestamp,
    error::{MALFORMED, Rejection},
    pages::Pages,
};
use crate::protocol::Address;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Meeting {
    pub id: String,
    /// The series that it is one occurrence of.
    pub series: Option<String>,
    pub title: String,
    pub created: Option<Timestamp>,
    pub updated: Option<Timestamp>,
    /// Its organiser, unless that is the account.
    pub host: Option<String>,
    pub guests: Vec<String>,
    /// The guests that Calendar takes for the account itself, as it may a plus-address.
    pub own_guests: Vec<String>,
    /// Calendar did not give all its guests, as for an event that is deleted.
    pub has_unknown_guests: bool,
}

/// Which events are wanted.
#[derive(Clone, Debug)]
pub enum Meetings {
    /// Those that were made, changed or deleted since then.
    ChangedSince(Timestamp),
    Naming(Address),
    /// Those that end later than this.
    Upcoming(Timestamp),
}

impl Google {
    pub async fn meetings(&self, wanted: &Meetings) -> Result<Vec<Meeting>, Error> {
        let date = |time: &Timestamp| DateTime::from_timestamp(time.as_second(), 0).unwrap_or_default();
        let (mut events, mut pages) = (Vec::new(), Pages::default());
        loop {
            let request = async |token, seen: &mut Rejection| {
                let mut hub = CalendarHub::new(self.pool.clone(), token);
                hub.base_url(format!("{}calendar/v3/", self.transport.urls.drive_root));
                hub.root_url(self.transport.urls.drive_root.clone());
                let call = hub.events().list("primary");
                let mut call = match wanted {
                    Meetings::Naming(address) => call.q(address.as_str()),
                    Meetings::Upcoming(time) => call.time_min(date(time)),
                    // Without `showDeleted`, a deleted event comes without its guests.
                    Meetings::ChangedSince(time) => call.updated_min(date(time)).show_deleted(true),
                };
                if let Some(token) = pages.token() {
                    call = call.page_token(token);
                }
                call.delegate(seen).doit().await
            };
            let (_, page) = self.read(Api::Calendar, 1, request).await?;
            if page.kind.is_none() && page.items.is_none() && page.next_page_token.is_none() {
                return Err(MALFORMED);
            }
            events.extend(page.items.into_iter().flatten());
            if !pages.turn(page.next_page_token)? {
                return events.into_iter().map(Meeting::read).collect();
            }
        }
    }
}

impl Meeting {
    fn read(event: api::Event) -> Result<Self, Error> {
        // Of a deleted event only the id is promised. One occurrence of a series had the series' guests.
        let is_bare = event.status.as_deref() == Some("cancelled")
            && (event.organizer.is_none() && event.attendees.is_none() && event.recurring_event_id.is_none());
        let people = event.attendees.into_iter().flatten().filter(|guest| guest.resource != Some(true));
        let (own, others): (Vec<_>, _) = people.partition(|guest| guest.self_ == Some(true));
        let addresses = |guests: Vec<api::EventAttendee>| {
            guests.into_iter().map(|guest| guest.email.unwrap_or_default()).collect()
        };
        Ok(Self {
            id: event.id.ok_or(MALFORMED)?,
            series: event.recurring_event_id,
            title: event.summary.unwrap_or_default(),
            created: timestamp(event.created),
            updated: timestamp(event.updated),
            host: event
                .organizer
                .filter(|organiser| organiser.self_ != Some(true))
                .and_then(|organiser| organiser.email),
            guests: addresses(others),
            own_guests: addresses(own),
            has_unknown_guests: is_bare || event.attendees_omitted == Some(true),
        })
    }
}
