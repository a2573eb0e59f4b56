//! Holds each journalled mail against the one that Gmail has. Nothing here does I/O.

use jiff::SignedDuration;
use mail_parser::MessageParser;

use super::{Fetched, cited_message, sent_as};
use crate::{
    evidence::{
        AddressBook, Author, Content, Entry, Intent, Journal, Mail, Mailbox, Party, Record, Reply, Rules,
        Salt, Started, filter,
    },
    google::{Label, Message},
    grade,
    protocol::{
        Address,
        outgoing::{SEND_ID_HEADER, SendId},
    },
    reading::{mail, meaning::receipt},
    report::{Report, Sources, redact},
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
        let Some(key) = cited_message(record) else { return Vec::new() };
        match (self.fetched.get(&key).and_then(Option::as_ref), record.mail_mut()) {
            (None, _) => vec![format!("message {} is gone from Gmail, or was never there", key.1)],
            (Some(message), Some(mail)) => self.check_mail(mail, message),
            (Some(_), None) => Vec::new(),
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
        let is_digest = matches!(&mail.content, Content::Reply(reply) if reply.left_out > 0);
        let actual = filter::reread(&self.restored.started, &self.restored.journal, message, is_digest);
        let is_worth_keeping = actual.as_ref().is_some_and(|actual| self.is_worth_keeping(mail, actual));
        match (&mut mail.content, actual) {
            (Content::Reply(claimed), Some(actual)) => {
                facts.extend(self.reply_facts(claimed, &actual));
                if self.is_redacted {
                    (claimed.own_text, claimed.dropped) = (actual.own_text, actual.dropped);
                }
            }
            (Content::Reply(_), None) => facts.push(("sender", false)),
            _ if is_worth_keeping => {
                return vec!["it is a reply from Charlie, and the journal leaves its words out".to_owned()];
            }
            _ => {}
        }
        differing(facts).into_iter().collect()
    }

    fn reply_facts(&self, claimed: &Reply, actual: &Reply) -> [(&'static str, bool); 8] {
        let counts = |reply: &Reply| (reply.automatic, reply.left_out, reply.foreign_lines);
        let [claimed_margin, margin] = [claimed, actual].map(|reply| mail::margin(&reply.dropped));
        // Other rules drew these lines elsewhere.
        let has_same_rest = self.restored.started.rules != Rules::CURRENT
            || self.same(&claimed_margin, &margin) && counts(claimed) == counts(actual);
        let message_id = |reply: &Reply| reply.message_id.clone().unwrap_or_default();
        [
            ("raw digest", claimed.sha256 == actual.sha256),
            ("sender", claimed.voice == actual.voice),
            ("own words", self.same(&claimed.own_text, &actual.own_text)),
            ("signature or quotes", has_same_rest),
            ("subject", self.same(&claimed.subject, &actual.subject)),
            ("Message-ID", self.same(&message_id(claimed), &message_id(actual))),
            ("number of attachments", claimed.attachments == actual.attachments),
            ("joined words or file name", claimed.markers == actual.markers),
        ]
    }

    /// Whether the journal admits to the canary and the strangers that the mail went to.
    fn shows_recipients(&self, mail: &Mail, message: &Message) -> bool {
        let Started { account, charlie, .. } = self.restored.started.clone();
        let canaries = self.restored.journal.entries().iter().filter_map(|entry| match &entry.record {
            Record::Begun { canary, .. } => Some(canary.as_ref()?.address.clone()),
            _ => None,
        });
        let delivered_to = message.header("Delivered-To").and_then(|it| it.parse().ok());
        let aliases = self.aliases.iter().cloned().chain(delivered_to).collect();
        let addresses =
            AddressBook { account, aliases, charlie, canaries: canaries.collect(), salt: Salt::random() };
        recipients(message).iter().all(|address| match addresses.party(address) {
            canary @ Party::Canary(_) => mail.to.contains(&canary),
            Party::Other(_) => mail.to.iter().any(is_outsider),
            _ => true,
        })
    }

    /// Whether the privacy filter is certain to keep the mail's words.
    fn is_worth_keeping(&self, mail: &Mail, actual: &Reply) -> bool {
        let named = receipt::event_ids(&actual.own_text);
        let is_named =
            |entry: &Entry| matches!(&entry.record, Record::Intent(it) if named.contains(&it.event));
        let is_about_run = !actual.markers.is_empty() || self.restored.journal.entries().iter().any(is_named);
        let was_kept_then = actual.automatic.is_none() || self.restored.started.rules == Rules::CURRENT;
        was_kept_then && actual.voice == Author::Charlie && is_about_run && !mail.to.iter().any(is_outsider)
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
    let is_recipients = |name: &str| ["To", "Cc", "Bcc"].iter().any(|it| it.eq_ignore_ascii_case(name));
    mail.headers_raw()
        .filter(|(name, _)| is_recipients(name))
        .flat_map(|(_, it)| mail::addresses(it))
        .collect()
}

fn squeezed(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn differing(facts: impl IntoIterator<Item = (&'static str, bool)>) -> Option<String> {
    let names: Vec<_> = facts.into_iter().filter(|(_, agrees)| !agrees).map(|(name, _)| name).collect();
    (!names.is_empty()).then(|| format!("Gmail's copy differs in its {}", crate::support::text::list(names)))
}
