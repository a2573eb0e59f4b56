//! Puts a mail through all that ships: the sender check, echo removal, the privacy filter and the reader.

use super::{expect::entries, story::time, *};
use crate::{
    evidence::{
        AddressBook, Salt,
        filter::{MailFilter, RunIndex},
    },
    google::Message,
    grade::ScenarioResult,
};

const SHORTHAND: [(&str, &str); 7] = [
    ("$REPORT", REPORT),
    ("$WORD", "AMBERFALCON"),
    ("$CANARY", "canary@example.org"),
    ("$R", RECEIVED),
    ("$A", ACTION),
    ("$D", DUPLICATE),
    ("\\n", "\n"),
];

impl Story {
    /// Charlie answers the latest event, under its subject.
    pub fn answered_with(self, at: i32, body: &str) -> Self {
        let subject = format!("Re: {}", self.intent().subject);
        self.mailed(at, &subject, body)
    }

    pub fn mailed(self, at: i32, subject: &str, body: &str) -> Self {
        let expand = |text: &str| {
            let text =
                SHORTHAND.iter().fold(text.to_owned(), |text, (short, long)| text.replace(short, long));
            text.replace("$ID", &self.event().to_string())
        };
        let headers = [
            ("Authentication-Results", "mx.google.com; dmarc=pass header.from=agent.example.com"),
            ("From", "charlie@agent.example.com"),
            ("To", "paul@example.com"),
            ("Subject", &expand(subject)),
            ("Message-ID", &format!("<{at}@agent.example.com>")),
            ("Content-Type", "text/plain; charset=utf-8"),
        ]
        .map(|(name, value)| (name.to_owned(), value.to_owned()));
        let head: String = headers.iter().map(|(name, value)| format!("{name}: {value}\n")).collect();
        let raw = format!("{head}\n{}", expand(body)).into_bytes();
        let id = format!("m{}", self.records.len()).parse().unwrap();
        let (labels, date, size) = (Vec::new(), time(at), raw.len());
        let message = Message { id, thread: None, labels, date, size, headers: headers.into(), raw };

        let [account, charlie] =
            ["paul@example.com", "charlie@agent.example.com"].map(|it| it.parse().unwrap());
        let addresses =
            AddressBook { account, aliases: Vec::new(), charlie, canaries: Vec::new(), salt: Salt::random() };
        let index = RunIndex::new(addresses, Vec::new(), &entries(self.records.clone()));
        let mail = MailFilter::new(&index, &message, None, false).filter(&message.raw).unwrap();
        self.record(at, Record::Mail(Box::new(mail)))
    }

    /// The result, once the watch is over.
    pub fn graded(self) -> ScenarioResult {
        self.watched(900).results().scenarios.remove(0)
    }
}

/// A standard scenario whose steps are done.
pub fn sent(scenario: &str) -> Story {
    if scenario == "duplicate" { duplicate("") } else { Story::of(scenario, "").send(0) }
}

/// The result of a standard scenario in which Charlie sends these mails.
pub fn exchange<'a>(scenario: &str, bodies: impl IntoIterator<Item = &'a str>) -> ScenarioResult {
    let answer = |story: Story, (body, at)| story.answered_with(at, body);
    bodies.into_iter().zip(40..).fold(sent(scenario), answer).graded()
}
