//! What section 3.1 keeps out of an event.

use super::{Event, Refusal, claim::claims_receipt, event::Typed};
use crate::protocol::{outgoing::check_header, secrets};

pub(super) const OWN_RECEIPT: &str =
    "asserts a receipt; take that out, since only Charlie's reply can give one";

/// The fields whose text answers `question`.
const ANSWERS: [&str; 4] = ["choices", "selected", "recommended", "defaultIfNoResponse"];

impl Event {
    /// The first reason why this event may not be sent.
    pub(crate) fn check(&self) -> Result<(), Refusal> {
        for (name, text) in [("event_type", &self.event_type), ("needs", &self.needs)] {
            if text.trim().is_empty() {
                return Err(Refusal::of(name, "is required, and is empty"));
            }
        }
        check_header("`event_type`", &self.event_type)?;
        // A type such as `delivery_confirmed` names what happened elsewhere, so it is no claim.
        secrets::check("`event_type`", &self.event_type)?;
        self.content().try_for_each(|(name, value)| match value {
            Typed::Text(text) => self.check_text(name, text),
            Typed::List(items) => items.iter().try_for_each(|item| self.check_text(name, item)),
        })
    }

    fn check_text(&self, name: &str, text: &str) -> Result<(), Refusal> {
        secrets::check(&format!("`{name}`"), text)?;
        let question = self.question.as_deref().filter(|_| ANSWERS.contains(&name));
        if name != "links" && claims_receipt(text, question.unwrap_or_default(), self.event_id) {
            return Err(Refusal::of(name, OWN_RECEIPT));
        }
        Ok(())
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
