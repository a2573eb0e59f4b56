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

/// Everything else is left out, which keeps the listing of a whole calendar small.
const FIELDS: &str = "kind,nextPageToken,items(id,recurringEventId,status,summary,created,updated,\
    organizer(email,self),attendees(email,self,resource),attendeesOmitted)";
const PAGE: i32 = 1000;

impl Google {
    /// Every event, past or to come. A series counts once, with each occurrence that was changed.
    pub async fn meetings(&self) -> Result<Vec<Meeting>, Error> {
        self.list_meetings(None, false).await
    }

    /// The events that were made, changed or deleted since `time`.
    pub async fn meetings_changed_since(&self, time: Timestamp) -> Result<Vec<Meeting>, Error> {
        // Without `showDeleted`, a deleted event comes without its guests.
        let (mut meetings, keeps_undated) = match self.list_meetings(Some(time), true).await {
            // Calendar looks back for only a few weeks, so for a later `recheck` it has to list everything.
            Err(error) if error.is_refusal(410) => (self.list_meetings(None, true).await?, false),
            meetings => (meetings?, true),
        };
        meetings.retain(|meeting| meeting.updated.map_or(keeps_undated, |updated| updated >= time));
        Ok(meetings)
    }

    async fn list_meetings(
        &self,
        since: Option<Timestamp>,
        with_deleted: bool,
    ) -> Result<Vec<Meeting>, Error> {
        let (mut meetings, mut pages) = (Vec::new(), Pages::default());
        loop {
            let request = async |token, seen: &mut Rejection| {
                let mut hub = CalendarHub::new(self.pool.clone(), token);
                hub.base_url(format!("{}calendar/v3/", self.transport.urls.drive_root));
                hub.root_url(self.transport.urls.drive_root.clone());
                let mut call = hub.events().list("primary").max_results(PAGE).show_deleted(with_deleted);
                if let Some(since) = since {
                    call =
                        call.updated_min(DateTime::from_timestamp(since.as_second(), 0).unwrap_or_default());
                }
                if let Some(token) = pages.token() {
                    call = call.page_token(token);
                }
                call.param("fields", FIELDS).delegate(seen).doit().await
            };
            let (_, page) = self.read(Api::Calendar, 1, request).await?;
            if page.kind.is_none() && page.items.is_none() && page.next_page_token.is_none() {
                return Err(MALFORMED);
            }
            for event in page.items.into_iter().flatten() {
                meetings.push(Meeting::read(event)?);
            }
            if !pages.turn(page.next_page_token)? {
                return Ok(meetings);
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
