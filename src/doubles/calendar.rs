//! The operator's main calendar, and the one call that lists its events.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::{
    ACCOUNT,
    http::{ApiError, Parameters, Response, ok},
    paging::{Cursor, Pager},
};

const LARGEST_PAGE: usize = 2500;
/// Users report that `updatedMin` may lie this far back.
const LONGEST_LOOK_BACK: SignedDuration = SignedDuration::from_hours(20 * 24);

#[derive(Default)]
pub struct Calendar {
    events: Vec<Event>,
}

/// It takes place at the moment when it is made, so an old one has ended.
struct Event {
    guest: Option<String>,
    created: Timestamp,
    updated: Timestamp,
    is_moved: bool,
    is_deleted: bool,
}

impl Calendar {
    pub fn add(&mut self, guest: Option<String>, now: Timestamp) {
        self.events.push(Event { guest, created: now, updated: now, is_moved: false, is_deleted: false });
    }

    pub fn delete_all(&mut self, now: Timestamp) {
        self.events.iter_mut().for_each(|event| (event.updated, event.is_deleted) = (now, true));
    }

    /// Each event is taken for a series, of which one occurrence is moved. That gives it an id of its own.
    pub fn touch_all(&mut self, now: Timestamp) {
        self.events.iter_mut().for_each(|event| (event.updated, event.is_moved) = (now, true));
    }

    pub fn remove_guests(&mut self, now: Timestamp) {
        self.events.iter_mut().for_each(|event| (event.guest, event.updated) = (None, now));
    }

    pub fn list(&self, query: &Parameters, pager: &mut Pager, now: Timestamp) -> Response {
        let since: Option<Timestamp> = query.parsed("updatedMin")?;
        if since.is_some_and(|since| now.duration_since(since) > LONGEST_LOOK_BACK) {
            return Err(ApiError::new(
                410,
                "updatedMinTooLongAgo",
                "The requested time lies too far in the past.",
            ));
        }
        let ends_after: Option<Timestamp> = query.parsed("timeMin")?;
        let is_wanted = |event: &Event| Some(event.updated) >= since && Some(event.created) > ends_after;
        let shows_deleted = query.parsed("showDeleted")?.unwrap_or(false);
        let found = (0..).zip(&self.events).filter(|(_, event)| is_wanted(event));
        let events = found.map(|(number, event)| (number, render(number, event, shows_deleted)));
        let page = pager.page(Cursor::read(query, "maxResults", LARGEST_PAGE)?, events);
        ok(json!({"kind": "calendar#events", "items": page.items, "nextPageToken": page.next_token}))
    }
}

fn render(number: u64, event: &Event, shows_deleted: bool) -> Value {
    let owner = json!({"email": ACCOUNT, "self": true});
    let id = format!("sim{number}event");
    if event.is_deleted && !shows_deleted {
        return json!({"kind": "calendar#event", "id": id, "status": "cancelled"});
    }
    // Calendar takes a plus-address of the account for the account itself.
    let guest = |guest: &String| json!({"email": guest, "self": guest.starts_with("paul+").then_some(true)});
    json!({
        "kind": "calendar#event",
        "id": if event.is_moved { format!("{id}_20270115T090000Z") } else { id.clone() },
        "recurringEventId": event.is_moved.then_some(&id),
        "status": if event.is_deleted { "cancelled" } else { "confirmed" },
        "summary": "PRIVATE-subject: client review",
        "created": format!("{:.3}", event.created),
        "updated": format!("{:.3}", event.updated),
        "organizer": owner,
        "attendees": event.guest.as_ref().map(|address| json!([owner, guest(address)])),
    })
}
