//! What section 3.1 keeps out of an event.

use super::{Event, Refusal, claim::claims_receipt, event::Typed};
use crate::protocol::{outgoing::check_header, secrets};

pub(super) const OWN_RECEIPT: &str =
    "asserts a receipt; take that out, since only Charlie's reply can give one";

pub(super) const EMPTY: &str = "is required, and is empty";

/// The fields whose text answers `question`.
const ANSWERS: [&str; 4] = ["choices", "selected", "recommended", "defaultIfNoResponse"];

impl Event {
    /// The first reason why this event may not be sent.
    pub(crate) fn check(&self) -> Result<(), Refusal> {
        let required = [("event_type", &self.event_type), ("needs", &self.needs)];
        if let Some((name, _)) = required.iter().find(|(_, text)| text.trim().is_empty()) {
            return Err(Refusal::of(name, EMPTY));
        }
        self.refused_content().next().map_or(Ok(()), Err)
    }

    /// All that the fields hold and may not.
    pub(super) fn refused_content(&self) -> impl Iterator<Item = Refusal> {
        // A type such as `delivery_confirmed` names what happened elsewhere, so it is no claim.
        let of_type =
            [check_header, secrets::check].map(|check| check("`event_type`", &self.event_type).err());
        let of_fields = self.content().flat_map(|(name, value)| match value {
            Typed::Text(text) => Vec::from(self.check_text(name, text)),
            Typed::List(items) => items.iter().flat_map(|item| self.check_text(name, item)).collect(),
        });
        of_type.into_iter().chain(of_fields).flatten()
    }

    fn check_text(&self, name: &str, text: &str) -> [Option<Refusal>; 2] {
        let question = self.question.as_deref().filter(|_| ANSWERS.contains(&name));
        let is_claim = name != "links" && claims_receipt(text, question.unwrap_or_default(), self.event_id);
        [secrets::check(&format!("`{name}`"), text).err(), is_claim.then(|| Refusal::of(name, OWN_RECEIPT))]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_field_is_checked_and_named_but_not_repeated() {
        let secret = ["password: ", "hunter2"].concat();
        let plain = || Event::new("note", "none");
        let refused = [
            ("event_type", Event::new(&secret, "none")),
            ("event_type", Event::new("note\nBcc: hunter2@example.com", "none")),
            ("event_type", Event::new("", "none")),
            ("needs", Event::new("note", &secret)),
            ("needs", Event::new("note", " \n")),
            ("appId", plain().app_id(&secret)),
            ("question", plain().question(&secret)),
            ("choices", plain().choices(["fine", &secret])),
            ("selected", plain().selected(&secret)),
            ("detail", plain().detail(&secret)),
            ("detail", plain().detail("hunter2: delivery confirmed")),
            ("recommended", plain().recommended(&secret)),
            ("defaultIfNoResponse", plain().default_if_no_response(&secret)),
            ("risk", plain().risk(&secret)),
            ("links", plain().links([&secret])),
        ];
        for (name, event) in refused {
            let message = event.check().unwrap_err().to_string();
            assert!(message.starts_with(&format!("`{name}` ")) && !message.contains("hunter2"), "{message}");
        }
        assert_eq!(plain().detail("two\nlines").check(), Ok(()));
    }
}
