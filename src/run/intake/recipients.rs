//! Whom a mail went to, by the headers that its sender wrote and those that servers stamped on it.

use super::RunIndex;
use crate::{
    evidence::Party,
    google::{Label, Message},
    protocol::Address,
    reading::mail,
};

pub const ADDRESSED_TO: &[&str] = &["To", "Cc", "Bcc", "Resent-To", "Resent-Cc", "Resent-Bcc"];
const DELIVERED_TO: &[&str] = &["Delivered-To", "X-Original-To", "X-Forwarded-To"];

pub struct Recipients {
    pub to: Vec<Party>,
    /// See [`crate::evidence::Mail::forwarded`].
    pub forwarded: bool,
}

impl Recipients {
    /// `canary` is the mailbox's address, if it is the canary's own.
    pub fn of(index: &RunIndex, message: &Message, from: &Party, canary: Option<&Address>) -> Self {
        let book = &index.addresses;
        // Gmail stamps the address that it delivered to on top, so that is an alias even if no setting lists it.
        let is_received = canary.is_none() && !message.labels.contains(&Label::Sent);
        let own =
            message.header("Delivered-To").filter(|_| is_received).map(mail::addresses).unwrap_or_default();
        let named = |address: Option<String>| match address.as_deref().map(|address| book.party(address)) {
            Some(Party::Other(_)) if address.is_some_and(|address| own.contains(&address)) => Party::Account,
            party => party.unwrap_or(Party::Unknown),
        };
        let mut to: Vec<Party> = message.all(ADDRESSED_TO).flat_map(mail::recipients).map(named).collect();

        // A header that does not parse cleanly is searched for the canary, which Gmail may yet make out in it.
        if to.contains(&Party::Unknown) {
            let text = message.all(ADDRESSED_TO).map(mail::decoded_words).collect::<String>().to_lowercase();
            to.extend(
                book.canaries
                    .iter()
                    .filter(|canary| text.contains(canary.as_str()))
                    .cloned()
                    .map(Party::Canary),
            );
        }

        let stamped = message.all(&["Received"]).filter_map(received_for).map(str::to_owned);
        let stops = message.all(DELIVERED_TO).flat_map(mail::addresses).chain(stamped);
        let stops: Vec<Party> = stops.map(|address| book.party(&address)).collect();
        let came_through_account = stops.contains(&Party::Account)
            || message.header("X-Forwarded-For").is_some()
            || index.may_forward_to_canary && (to.contains(&Party::Account) || *from == Party::Account);
        let names_canary = to.iter().any(|party| matches!(party, Party::Canary(_)));

        // What reached a second mailbox is seen there. Its stamp on mail in the account only shows the way it came.
        let is_plus_address =
            |stop: &Party| matches!(stop, Party::Canary(it) if it.same_mailbox(&book.account));
        to.extend(stops.into_iter().filter(is_plus_address).chain(canary.cloned().map(Party::Canary)));
        to.sort();
        to.dedup();
        Self { to, forwarded: canary.is_some() && !names_canary && came_through_account }
    }
}

pub fn sender(message: &Message) -> Option<String> {
    message.all(&["From"]).flat_map(mail::addresses).next()
}

/// The address in a `Received` header's `for <…>`, which may be the only sign of a Bcc.
fn received_for(stamp: &str) -> Option<&str> {
    Some(stamp.rsplit_once("for <")?.1.split_once('>')?.0)
}
