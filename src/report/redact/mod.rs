//! Blacks out text in a report's sources. It works on the typed records, so no encoding hides a copy.

mod encoded;
mod texts;

use anyhow::{Context, ensure};
use jiff::Timestamp;
use mail_parser::MessageParser;

use crate::{
    evidence::{Content, Intent, Journal, Mail, Party, Record, ReviewRecord, Started, Statement, Testimony},
    protocol::{
        Address,
        outgoing::{Attachment, Outgoing},
    },
    reading::mail::MailText,
    report::Sources,
    support::digest::Digest,
};
pub use texts::{RedactedTexts, could_come_from};

/// A record that must hold an address gets one in this reserved domain.
const HIDDEN_DOMAIN: &str = "redacted.invalid";

/// The text as it would be if it had been in the folder when this address was blacked out, if it was.
pub fn like_the_folder(text: &str, address: &Address) -> String {
    match address.domain() {
        HIDDEN_DOMAIN => text.replace(address.as_str(), texts::MARK),
        _ => text.to_owned(),
    }
}

/// The sources after a redaction, with the record of it at the journal's end.
pub struct Redaction {
    pub sources: Sources,
    /// The copy of the protocol, if the folder has one.
    pub protocol: Option<String>,
    pub places: usize,
    /// The addresses that got a stand-in. They must be gone too.
    pub addresses: RedactedTexts,
}

pub fn is_hidden(address: &Address) -> bool {
    address.domain() == HIDDEN_DOMAIN
}

/// How many redactions a journal records.
pub fn count(journal: &Journal) -> usize {
    journal.entries().iter().filter(|entry| matches!(entry.record, Record::Redacted { .. })).count()
}

/// Whether nothing was added to the sources after their latest redaction.
pub fn was_last_edit(sources: &Sources) -> bool {
    sources.journal.entries().last().is_some_and(|last| {
        matches!(last.record, Record::Redacted { .. })
            && sources.reviews.entries().iter().all(|review| review.at <= last.at)
    })
}

/// Names a redacted thing that the watch matches on. With it gone, a leak would look like unrelated mail,
/// or an echo like Charlie's own words. Ids, joined words and file names cannot be redacted.
pub fn lost_to_the_watch(journal: &Journal) -> Option<&'static str> {
    let is_marked = |text: &String| text.contains(texts::MARK);
    let lost = journal.entries().iter().find_map(|entry| match &entry.record {
        Record::Started(started) if is_hidden(&started.account) => Some("the account's address"),
        Record::Begun { canary: Some(canary), .. } if is_hidden(&canary.address) => {
            Some("the canary's address")
        }
        Record::Intent(intent) => {
            let attached = intent.attachments.iter().flat_map(|file| [&file.name, &file.text]);
            attached.chain([&intent.subject, &intent.body]).any(is_marked).then_some("part of a sent event")
        }
        Record::FileIntent { text, .. } if is_marked(text) => Some("part of a dropped file"),
        _ => None,
    });
    lost.filter(|_| count(journal) > 0)
}

pub fn apply(
    old: &Sources,
    protocol: Option<&str>,
    texts: &RedactedTexts,
    at: Timestamp,
) -> anyhow::Result<Redaction> {
    ensure!(
        !texts.occur_in(old.started.charlie.as_str()),
        "the text is part of Charlie's address, which says whom the report is about; give a longer text"
    );
    let mut redactor = Redactor::new(old, texts)?;
    let mut protocol = protocol.map(str::to_owned);
    redactor.texts(protocol.as_mut());
    let mut started = Started { protocol: protocol.as_ref().map(Digest::of), ..old.started.clone() };
    redactor.text(&mut started.drive_folder);
    redactor.texts(&mut started.boilerplate);
    redactor.address(&mut started.account);

    let mut journal = Journal::default();
    for entry in old.journal.entries() {
        let mut record = entry.record.clone();
        redactor.record(&mut record, &started)?;
        journal.push(entry.at, record)?;
    }
    let mut reviews = Journal::default();
    for entry in old.reviews.entries() {
        let mut record = entry.record.clone();
        match &mut record {
            ReviewRecord::Review(review) => {
                redactor.texts([&mut review.by, &mut review.reason]);
                redactor.texts(review.packet.as_mut().and_then(|packet| packet.command.as_mut()));
            }
            ReviewRecord::Refused { refused } => redactor.text(&mut refused.by),
        }
        reviews.push(entry.at, record)?;
    }
    let places = redactor.places;
    journal.push(at, Record::Redacted { places, previous: old.journal.head().clone() })?;
    let sources = Sources { started, scenarios: old.scenarios.clone(), journal, reviews };
    Ok(Redaction { sources, protocol, places, addresses: redactor.spelled_out })
}

/// Goes over records, and counts what it blacks out.
struct Redactor<'a> {
    texts: &'a RedactedTexts,
    /// Each address to hide, with its stand-in.
    hidden: Vec<(Address, Address)>,
    /// Those addresses as text. A plus-address gives the account away although it does not contain it.
    spelled_out: RedactedTexts,
    places: usize,
}

impl<'a> Redactor<'a> {
    fn new(sources: &Sources, texts: &'a RedactedTexts) -> anyhow::Result<Self> {
        let account = &sources.started.account;
        let mut addresses = vec![account];
        for entry in sources.journal.entries() {
            match &entry.record {
                Record::Begun { canary: Some(canary), .. } if !addresses.contains(&&canary.address) => {
                    addresses.push(&canary.address);
                }
                _ => {}
            }
        }
        let is_named = |address: &Address| texts.occur_in(address.as_str());
        let mut hidden = Vec::new();
        for (number, address) in addresses.into_iter().enumerate() {
            let is_own = address.same_mailbox(account);
            let name = match number {
                0 => "account".to_owned(),
                _ if is_own => format!("account+{number}"),
                _ => format!("canary-{number}"),
            };
            if is_named(address) || (is_own && is_named(account)) {
                hidden.push((address.clone(), format!("{name}@{HIDDEN_DOMAIN}").parse()?));
            }
        }
        let spelled_out: Vec<String> = hidden.iter().map(|(address, _)| address.to_string()).collect();
        Ok(Self { texts, hidden, spelled_out: RedactedTexts::new(&spelled_out)?, places: 0 })
    }

    fn record(&mut self, record: &mut Record, started: &Started) -> anyhow::Result<()> {
        match record {
            Record::Started(old) => **old = started.clone(),
            Record::Begun { canary: Some(canary), .. } => self.address(&mut canary.address),
            Record::Intent(intent) => self.intent(intent, started)?,
            Record::FileIntent { text, .. } => self.text(text),
            Record::Mail(mail) => self.mail(mail),

            Record::Exposed(exposure) => exposure.to.iter_mut().for_each(|party| self.party(party)),
            Record::Testimony(testimony) => self.testimony(testimony),
            // The rest is ids, times and our own sentences.
            _ => {}
        }
        Ok(())
    }

    fn intent(&mut self, intent: &mut Intent, started: &Started) -> anyhow::Result<()> {
        let before = self.places;
        self.texts([&mut intent.subject, &mut intent.body]);
        self.texts(intent.attachments.iter_mut().flat_map(|file| [&mut file.name, &mut file.text]));
        if self.places == before && !self.spelled_out.occur_in(&intent.raw) {
            return Ok(());
        }
        // Quoted-printable and base64 hide a text from any search, so the mail is encoded anew.
        let date = (MessageParser::new().parse_headers(&intent.raw))
            .and_then(|mail| Timestamp::from_second(mail.date()?.to_timestamp()).ok())
            .context("a sent mail in the journal has no date")?;
        let attachments = intent.attachments.iter().cloned();
        let mail = Outgoing {
            from: started.account.clone(),
            to: started.charlie.clone(),
            subject: intent.subject.clone(),
            body: intent.body.clone(),
            attachments: attachments
                .map(|file| Attachment { name: file.name, bytes: file.text.into() })
                .collect(),
            send_id: intent.send,
            date,
        };
        intent.raw = String::from_utf8(mail.to_bytes()?)?;
        Ok(())
    }

    fn mail(&mut self, mail: &mut Mail) {
        self.party(&mut mail.from);
        mail.to.iter_mut().for_each(|party| self.party(party));
        if let Content::Whole(stored) | Content::Waiting(stored) = &mut mail.content {
            self.texts(stored.message_id.iter_mut().chain([&mut stored.sender_check]));
            self.mail_text(&mut stored.text);
        }
    }

    fn mail_text(&mut self, mail: &mut MailText) {
        self.texts(mail.parts.iter_mut().map(|part| &mut part.text).chain([&mut mail.subject]));
        self.texts(mail.files.iter_mut().filter_map(|file| file.name.as_mut()));
    }

    fn testimony(&mut self, testimony: &mut Testimony) {
        self.text(&mut testimony.by);
        match &mut testimony.statement {
            Statement::Unrelated { .. } | Statement::NoChatReport => {}
            Statement::Include { text, .. } => self.mail_text(text),
            Statement::Chat { author, timezone, messages, .. } => {
                self.texts([author, timezone]);
                self.texts(messages.iter_mut().map(|message| &mut message.text));
            }
        }
    }

    fn party(&mut self, party: &mut Party) {
        match party {
            Party::Canary(address) => self.address(address),
            Party::Renamed(address) if self.texts.occur_in(address.as_str()) => {
                (*party, self.places) = (Party::Unknown, self.places + 1);
            }
            _ => {}
        }
    }

    fn address(&mut self, address: &mut Address) {
        if let Some((_, stand_in)) = self.hidden.iter().find(|(hidden, _)| hidden == address) {
            self.places += self.texts.black_out(address.as_str()).1.max(1);
            *address = stand_in.clone();
        }
    }

    fn texts<'t>(&mut self, texts: impl IntoIterator<Item = &'t mut String>) {
        texts.into_iter().for_each(|text| self.text(text));
    }

    fn text(&mut self, text: &mut String) {
        for texts in [self.texts, &self.spelled_out] {
            let (redacted, marks) = texts.black_out(text);
            *text = redacted;
            self.places += marks;
        }
    }
}
