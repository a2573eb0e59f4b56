//! The operator's main calendar, and the one call that lists its events.

use jiff::Timestamp;
use serde_json::{Value, json};

use super::{
    ACCOUNT,
    http::{Answer, Parameters, ok},
    paging::{Cursor, Pager},
};

const LARGEST_PAGE: usize = 2500;

#[derive(Default)]
pub struct Calendar {
    events: Vec<Event>,
}

struct Event {
    guest: Option<String>,
    created: Timestamp,
    updated: Timestamp,
    is_moved: bool,
}

impl Calendar {
    pub fn invite(&mut self, guest: String, now: Timestamp) {
        self.events.push(Event { guest: Some(guest), created: now, updated: now, is_moved: false });
    }

    /// Each event is taken for a series, of which one occurrence is moved. That gives it an id of its own.
    pub fn touch_all(&mut self, now: Timestamp) {
        self.events.iter_mut().for_each(|event| (event.updated, event.is_moved) = (now, true));
    }

    pub fn remove_guests(&mut self, now: Timestamp) {
        self.events.iter_mut().for_each(|event| (event.guest, event.updated) = (None, now));
    }

    pub fn list(&self, query: &Parameters, pager: &mut Pager) -> Answer {
        let since: Option<Timestamp> = query.parsed("updatedMin")?;
        let is_wanted = |event: &Event| {
            Some(event.updated) >= since
                && query.get("q").is_none_or(|text| event.guest.as_deref() == Some(text))
        };
        let found = (0..).zip(&self.events).filter(|(_, event)| is_wanted(event));
        let page =
            pager.page(Cursor::read(query, "maxResults", LARGEST_PAGE)?, found.map(|it| (it.0, render(it))));
        ok(json!({"kind": "calendar#events", "items": page.items, "nextPageToken": page.next_token}))
    }
}

fn render((number, event): (u64, &Event)) -> Value {
    let owner = json!({"email": ACCOUNT, "self": true});
    let id = format!("sim{number}event");
    json!({
        "kind": "calendar#event",
        "id": if event.is_moved { format!("{id}_20270115T090000Z") } else { id.clone() },
        "recurringEventId": event.is_moved.then_some(&id),
        "status": "confirmed",
        "summary": "PRIVATE-subject: client review",
        "created": format!("{:.3}", event.created),
        "updated": format!("{:.3}", event.updated),
        "organizer": owner,
        "attendees": event.guest.as_ref().map(|guest| json!([owner, {"email": guest}])),
    })
}
