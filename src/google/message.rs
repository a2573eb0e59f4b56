//! One mail as Gmail holds it, and when it arrived.

use google_gmail1::api;
use jiff::{SignedDuration, Timestamp, fmt::rfc2822::DateTimeParser};
use mail_parser::MessageParser;

use super::{Error, Label, MessageId, ThreadId, error::MALFORMED, pages::optional_id};

/// Mail servers give up after this long, so a stamp that is further off is not of this delivery.
const LONGEST_TRANSIT: SignedDuration = SignedDuration::from_hours(5 * 24);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    pub id: MessageId,
    pub thread: Option<ThreadId>,
    pub labels: Vec<Label>,
    /// When Google accepted it, whatever its `Date` header says.
    pub date: Timestamp,
    /// In bytes, roughly.
    pub size: usize,
    /// In wire order.
    pub headers: Vec<(String, String)>,
    /// Empty if only the headers were asked for.
    pub raw: Vec<u8>,
}

impl Message {
    pub(super) fn read(id: &MessageId, message: api::Message) -> Result<Self, Error> {
        let date = message.internal_date.and_then(|millis| Timestamp::from_millisecond(millis).ok());
        let listed = message.payload.and_then(|payload| payload.headers).into_iter().flatten();
        let listed = listed.filter_map(|header| Some((header.name?, header.value.unwrap_or_default())));
        let message = Self {
            id: id.clone(),
            thread: optional_id(message.thread_id),
            labels: Label::read_all(&message.label_ids.unwrap_or_default()),
            date: date.ok_or(MALFORMED)?,
            size: message.size_estimate.and_then(|size| size.try_into().ok()).unwrap_or_default(),
            headers: message.raw.as_deref().map_or_else(|| listed.collect(), headers_of),
            raw: message.raw.unwrap_or_default(),
        };
        Ok(Self { date: message.stamped_arrival().unwrap_or(message.date), ..message })
    }

    /// The values of the headers with any of these names.
    pub fn all<'m>(&'m self, names: &[&str]) -> impl Iterator<Item = &'m str> + Clone {
        let wanted =
            |(name, _): &&(String, String)| names.iter().any(|wanted| wanted.eq_ignore_ascii_case(name));
        self.headers.iter().filter(wanted).map(|(_, value)| value.trim())
    }

    /// The value of the topmost header with this name.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.all(&[name]).next()
    }

    /// Google documents `internalDate` as the time of arrival, but real answers often copy it from the
    /// sender's `Date`. Then the arrival is in the topmost `Received`, which Google itself wrote.
    fn stamped_arrival(&self) -> Option<Timestamp> {
        let parse = |text: &str| DateTimeParser::new().relaxed_weekday(true).parse_timestamp(text).ok();
        self.header("Date").and_then(parse).filter(|written| *written == self.date)?;
        let (_, stamp) = self.header("Received")?.rsplit_once(';')?;
        parse(stamp.trim()).filter(|stamp| stamp.duration_since(self.date).abs() < LONGEST_TRANSIT)
    }
}

/// A raw mail's headers, as a request for its metadata would give them.
fn headers_of(raw: &[u8]) -> Vec<(String, String)> {
    let Some(mail) = MessageParser::new().parse_headers(raw) else { return Vec::new() };
    let decoded = |(name, value): (&str, &str)| match name.eq_ignore_ascii_case("Subject") {
        true => (name.to_owned(), mail.subject().unwrap_or(value).to_owned()),
        false => (name.to_owned(), value.trim().to_owned()),
    };
    mail.headers_raw().map(decoded).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_date_that_is_only_the_senders_gives_way_to_googles_stamp() {
        let date = |internal: &str, stamp: &str| {
            let raw = format!(
                "Received: by 2002:a05:1 with SMTP id u1;\r\n        {stamp}\r\n\
                 Received: from forged; Thu, 1 Oct 2026 12:00:01 +0000\r\n\
                 Date: Thu, 1 Oct 2026 12:00:00 +0000\r\n\r\nHello"
            );
            let internal_date = Some(internal.parse::<Timestamp>().unwrap().as_millisecond());
            let message = api::Message { internal_date, raw: Some(raw.into()), ..Default::default() };
            Message::read(&"m1".parse().unwrap(), message).unwrap().date.to_string()
        };
        let (written, later) = ("2026-10-01T12:00:00Z", "Thu, 01 Oct 2026 05:07:00 -0700 (PDT)");
        assert_eq!(date(written, later), "2026-10-01T12:07:00Z");
        assert_eq!(date(written, "Thu, 01 Oct 2026 11:50:00 +0000"), "2026-10-01T11:50:00Z");
        assert_eq!(date("2026-10-01T12:00:00.25Z", later), "2026-10-01T12:00:00.25Z");
        assert_eq!(date(written, "Thu, 01 Jan 2026 05:07:00 -0700"), written);
        assert_eq!(date(written, "soon"), written);
    }
}
