//! Follows a list from page to page, and checks the ids on each.

use std::collections::HashSet;

use super::{Cause, Error, error::MALFORMED};

/// Far more than a run can need. It bounds a server that never stops offering a next page.
const MOST_PAGES: usize = 1000;

/// Only a missing token ends a list: a page may be short or empty and still not be the last.
#[derive(Default)]
pub struct Pages {
    token: Option<String>,
    seen: HashSet<String>,
}

impl Pages {
    /// The token of the page to ask for, which the first has none of.
    pub fn token(&self) -> Option<&str> {
        self.token.as_deref()
    }

    /// Takes a page's `nextPageToken`, and says whether there is another page.
    pub fn turn(&mut self, next: Option<String>) -> Result<bool, Error> {
        self.token = next.filter(|token| !token.is_empty());
        let Some(token) = &self.token else { return Ok(false) };
        let advances = self.seen.insert(token.clone()) && self.seen.len() < MOST_PAGES;
        advances.then_some(true).ok_or(Error::Unavailable(Cause::EndlessList))
    }
}

/// An entry without a usable id fails the whole call, since skipping it would hide a mail or a file.
pub fn required_id<T: TryFrom<String>>(id: Option<String>) -> Result<T, Error> {
    optional_id(id).ok_or(MALFORMED)
}

pub fn optional_id<T: TryFrom<String>>(id: Option<String>) -> Option<T> {
    id?.try_into().ok()
}
