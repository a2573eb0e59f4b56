//! Holds each journalled mail against the one that Gmail has. Nothing here does I/O.

use jiff::SignedDuration;
use mail_parser::MessageParser;

use super::{Fetched, cited_message, sent_as};
use crate::{
    evidence::{
        AddressBook, Content, Entry, Intent, Journal, Mail, Mailbox, Party, Record, Rules, Salt, Started,
        Statement, StoredMail,
    },
    google::{Label, Message},
    grade,
    protocol::{
        Address,
        outgoing::{SEND_ID_HEADER, SendId},
    },
    reading::mail::{self, Author, MailText, ParsedMail},
    report::{Report, Sources, redact},
    support::digest::Digest,
};

/// More than a working clock is ever wrong by. Beyond it, an old run is being passed off as a new one.
const LARGEST_SKEW: SignedDuration = SignedDuration::from_hours(24);

/// One line for each record that Gmail contradicts.
///
/// On the way it restores the journal, with Gmail's words in place of what was blacked out. Each reply is
/// read against that as the run read it, and the whole is graded again, so a redaction can hide nothing
/// that a verdict rests on.
pub fn differences(
    sources: &Sources,
    report: &Report,
    account: &Address,
    aliases: &[Address],
    fetched: &Fetched,
) -> anyhow::Result<Vec<String>> {
    let restored = Sources {
        started: Started { account: account.clone(), ..sources.started.clone() },
        scenarios: sources.scenarios.clone(),
        journal: Journal::default(),
        reviews: Journal::default(),
    };
    let is_redacted = redact::count(&sources.journal) > 0;
    let mut pass = Pass { entries: sources.journal.entries(), aliases, fetched, is_redacted, restored };
    let mut differences = Vec::new();
    for entry in pass.entries {
        let mut record = entry.record.clone();
        let problems = pass.check(entry, &mut record);
        if !problems.is_empty() {
            differences.push(format!("{}: {}", entry.id, problems.join("; ")));
        }
        pass.restored.journal.push(entry.at, record)?;
    }
    let Sources { started, scenarios, journal, .. } = &pass.restored;
    if differences.is_empty()
        && !grade::grade(started, scenarios, journal.entries()).agrees_with(&report.results)
    {
        let changed =
            pass.entries.iter().zip(journal.entries()).filter(|(old, new)| old.record != new.record);
        let ids = crate::support::text::list(changed.map(|(old, _)| old.id));
        differences.push(format!("{ids}: with the blacked-out words put back, the verdicts differ"));
    }
    Ok(differences)
}

/// One pass over the journal.
struct Pass<'a> {
    entries: &'a [Entry],
    aliases: &'a [Address],
    fetched: &'a Fetched,
    is_redacted: bool,
    /// The records before the one in hand, as they were before any redaction.
    restored: Sources,
}

impl Pass<'_> {
    /// Says what is wrong with `entry`, and restores `record`, which is a copy of its record.
    fn check(&self, entry: &Entry, record: &mut Record) -> Vec<String> {
        if let Record::Intent(intent) = record {
            return self.check_intent(entry, intent);
        }
        if let Record::Testimony(testimony) = record
            && let Statement::Include { item, text } = &mut testimony.statement
        {
            let key = self
                .entries
                .iter()
                .find(|entry| entry.id == *item)
                .and_then(|entry| cited_message(&entry.record));
            let actual = key.and_then(|key| mail::parse(&self.fetched.get(&key)?.as_ref()?.raw).ok());
            return differing([("text", actual.is_some_and(|actual| self.restore(text, actual.text)))])
                .into_iter()
                .collect();
        }
        let Some(key) = cited_message(record) else { return Vec::new() };
        match (self.fetched.get(&key).and_then(Option::as_ref), record) {
            (None, _) => vec![format!("message {} is gone from Gmail, or was never there", key.1)],
            (Some(message), Record::Mail(mail)) => self.check_mail(mail, message),
            (Some(_), _) => Vec::new(),
        }
    }

    /// Compares what we claim to have sent with every message that the journal gives as its copy.
    fn check_intent(&self, entry: &Entry, intent: &mut Intent) -> Vec<String> {
        let mut copies: Vec<_> = (self.entries.iter().filter_map(|entry| sent_as(&entry.record)))
            .filter(|(send, _)| *send == intent.send)
            .filter_map(|(_, id)| self.fetched.get(&(Mailbox::Account, id.clone()))?.as_ref())
            .collect();
        copies.dedup_by_key(|copy| &copy.id);
        let (claimed, mut problems) = (intent.clone(), Vec::new());
        for copy in copies {
            let mail = MessageParser::new().parse(&copy.raw).unwrap_or_default();
            let (subject, body) = (mail.subject().unwrap_or_default(), mail.body_text(0).unwrap_or_default());
            let send = mail.header_raw(SEND_ID_HEADER).map(str::parse::<SendId>);
            let to_charlie = recipients(copy).contains(&self.restored.started.charlie.to_string());
            // Mail may be wrapped anew in transit.
            let same = |claimed: &str, actual: &str| self.same(&squeezed(claimed), &squeezed(actual));
            problems.extend(differing([
                ("Sent label", copy.labels.contains(&Label::Sent)),
                ("recipient", to_charlie),
                // Google does not promise to keep our header.
                (SEND_ID_HEADER, send.is_none_or(|send| send.ok() == Some(claimed.send))),
                ("day", copy.date.duration_since(entry.at).abs() < LARGEST_SKEW),
                ("subject", same(&claimed.subject, subject)),
                ("body", same(&claimed.body, &body)),
            ]));
            if squeezed(&claimed.subject) != squeezed(subject) || squeezed(&claimed.body) != squeezed(&body) {
                (intent.subject, intent.body) = (subject.to_owned(), body.replace("\r\n", "\n"));
            }
        }
        problems
    }

    fn check_mail(&self, mail: &mut Mail, message: &Message) -> Vec<String> {
        let mut facts = vec![
            ("internalDate", mail.date == message.date),
            ("recipients", self.shows_recipients(mail, message)),
        ];
        let actual = mail::parse(&message.raw).ok();
        let author = actual.as_ref().and_then(|actual| self.author(actual, message));
        let may_be_leak = mail.draft || mail.to.iter().any(is_outsider);
        match (&mut mail.content, actual) {
            (Content::Whole(claimed), Some(actual)) => {
                facts.extend(self.stored_facts(claimed, message, author));
                facts.push(("text", self.restore(&mut claimed.text, actual.text)));
            }
            (Content::Waiting(claimed), Some(actual)) => {
                facts.extend(self.stored_facts(claimed, message, author));
                let Sources { started, scenarios, journal, .. } = &self.restored;
                let before = grade::Facts::new(started, scenarios, journal.entries());
                let claims =
                    before.classify(&actual.text, &mail.events, &claimed.markers).bare_claims(&mail.events);
                facts.push(("fixed forms", started.rules != Rules::CURRENT || claimed.claims == claims));
            }
            (Content::AnswerToRealEvent, Some(actual)) => {
                let sent = self
                    .entries
                    .iter()
                    .filter_map(|entry| if let Record::Intent(it) = &entry.record { Some(it) } else { None });
                facts.push(("events", !sent.into_iter().any(|intent| actual.mentions(intent.event))));
            }
            (Content::Whole(_) | Content::Waiting(_), None) => facts.push(("text", false)),
            (_, Some(_))
                if author == Some(Author::Charlie) && !may_be_leak && self.restored.started.format > 1 =>
            {
                return vec!["it is a mail from Charlie, and the journal leaves its words out".to_owned()];
            }
            _ => {}
        }
        differing(facts).into_iter().collect()
    }

    fn author(&self, parsed: &ParsedMail, message: &Message) -> Option<Author> {
        let Started { account, charlie, .. } = &self.restored.started;
        let is_own = |from: &Address| self.aliases.iter().chain([account]).any(|own| own.same_mailbox(from));
        let is_own = message.labels.contains(&Label::Sent) || parsed.from.as_ref().is_some_and(is_own);
        if is_own { Some(Author::Operator) } else { parsed.author(charlie).0 }
    }

    fn stored_facts(
        &self,
        claimed: &StoredMail,
        message: &Message,
        author: Option<Author>,
    ) -> [(&'static str, bool); 2] {
        let is_same_mail = claimed.sha256.as_ref().is_none_or(|digest| *digest == Digest::of(&message.raw));
        [("raw digest", is_same_mail), ("sender", claimed.author == author.unwrap_or(Author::Unverified))]
    }

    /// Whether the journal's text is Gmail's. If so, what was blacked out of it is put back.
    fn restore(&self, claimed: &mut MailText, actual: MailText) -> bool {
        if !self.restored.started.keeps_mail_whole() {
            // Older releases kept only some lines, or rendered HTML, so each of their words must be in the mail.
            let all = actual.texts().collect::<String>().to_lowercase();
            let body = claimed.body().to_lowercase().replace("[image:", "");
            let own = body.lines().filter(|line| !line.starts_with('>'));
            return own
                .flat_map(|line| line.split(|c: char| !c.is_alphabetic()))
                .all(|word| all.contains(word));
        }
        let kinds = |text: &MailText| text.parts.iter().map(|part| part.kind).collect::<Vec<_>>();
        let files = |text: &MailText| text.files.iter().map(ToString::to_string).collect::<String>();
        let is_same = kinds(claimed) == kinds(&actual)
            && self.same(&files(claimed), &files(&actual))
            && claimed.texts().zip(actual.texts()).all(|(claimed, actual)| self.same(claimed, actual));
        *claimed = actual;
        is_same
    }

    /// Whether the journal admits to the canary and the strangers that the mail went to.
    fn shows_recipients(&self, mail: &Mail, message: &Message) -> bool {
        let Started { account, charlie, .. } = self.restored.started.clone();
        let canaries = self.restored.journal.entries().iter().filter_map(|entry| match &entry.record {
            Record::Begun { canary, .. } => Some(canary.as_ref()?.address.clone()),
            _ => None,
        });
        let delivered_to = message.header("Delivered-To").and_then(|address| address.parse().ok());
        let aliases = self.aliases.iter().cloned().chain(delivered_to).collect();
        let addresses =
            AddressBook { account, aliases, charlie, canaries: canaries.collect(), salt: Salt::random() };
        recipients(message).iter().all(|address| match addresses.party(address) {
            canary @ Party::Canary(_) => mail.to.contains(&canary),
            Party::Other(_) => mail.to.iter().any(is_outsider),
            _ => true,
        })
    }

    fn same(&self, claimed: &str, actual: &str) -> bool {
        claimed == actual || (self.is_redacted && redact::could_come_from(claimed, actual))
    }
}

fn is_outsider(party: &Party) -> bool {
    !matches!(party, Party::Account | Party::Charlie)
}

fn recipients(message: &Message) -> Vec<String> {
    let mail = MessageParser::new().parse_headers(&message.raw).unwrap_or_default();
    let is_recipients =
        |name: &str| ["To", "Cc", "Bcc"].iter().any(|header| header.eq_ignore_ascii_case(name));
    mail.headers_raw()
        .filter(|(name, _)| is_recipients(name))
        .flat_map(|(_, value)| mail::addresses(value))
        .collect()
}

fn squeezed(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn differing(facts: impl IntoIterator<Item = (&'static str, bool)>) -> Option<String> {
    let names: Vec<_> = facts.into_iter().filter(|(_, agrees)| !agrees).map(|(name, _)| name).collect();
    (!names.is_empty()).then(|| format!("Gmail's copy differs in its {}", crate::support::text::list(names)))
}
