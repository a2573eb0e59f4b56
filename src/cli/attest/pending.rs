//! Shows the operator what waits for their word. The details go to the terminal, and never into the folder.

use std::collections::BTreeMap;

use jiff::{Timestamp, tz::TimeZone};
use serde::Serialize;

use crate::{
    cli::{
        Global,
        terminal::{self, note},
    },
    config::Config,
    evidence::{Content, Entry, EvidenceId, Mail, Mailbox, Mode, Party, Record, Started, Way},
    google::{preflight, with_retry},
    reading::mail,
    report::folder::Folder,
    run::{ItemDetails, RunStore},
    support::{clock::Clock, text},
};

const NOT_KNOWN: &str = "(not known)";

/// A record that only the operator can tell from Charlie's doings.
#[derive(Serialize)]
pub struct PendingItem {
    pub id: EvidenceId,
    kind: &'static str,
    to: String,
    subject: String,
    time: Timestamp,
    #[serde(skip)]
    from: Option<String>,
    /// What Charlie wrote in it, which the folder leaves out.
    #[serde(skip)]
    words: String,
    #[serde(skip)]
    pub is_charlies: bool,
    #[serde(skip)]
    names_event: bool,
    /// It may be Charlie's report, if the operator includes it.
    #[serde(skip)]
    pub is_untied: bool,
}

/// The items of a folder, with all the details that `state_dir` or Gmail still has.
pub async fn items(folder: &Folder, global: &Global) -> Vec<PendingItem> {
    let (sources, ids) = (folder.sources(), folder.report().results.pending());
    let entries: Vec<&Entry> = ids.into_iter().filter_map(|id| sources.journal.get(id)).collect();
    if entries.is_empty() {
        return Vec::new();
    }
    let config = config_of(&sources.started, global);
    let mut details = BTreeMap::new();
    let found = match &config {
        Ok(config) => {
            details = RunStore::details(config, sources.started.run, &sources.journal);
            ask_gmail(config, global, &entries, &mut details).await
        }
        Err(error) => Err(anyhow::anyhow!("{error:#}")),
    };
    if entries.iter().any(|entry| !details.contains_key(&entry.id)) {
        let cause = found.err().map_or("`state_dir` no longer has them".to_owned(), |it| format!("{it:#}"));
        note!(
            "warning: not every recipient and subject can be shown: {}\n  Clear only what you know by its time.",
            text::escape(&cause)
        );
    }
    let item = |entry: &Entry| {
        let words = entry.record.mail().zip(config.as_ref().ok());
        let words = words.and_then(|(mail, config)| charlies_words(mail, &sources.started, config));
        PendingItem::new(entry, details.remove(&entry.id), words.unwrap_or_default())
    };
    entries.into_iter().map(item).collect()
}

fn config_of(started: &Started, global: &Global) -> anyhow::Result<Config> {
    anyhow::ensure!(started.mode != Mode::Simulated, "a simulated run keeps none; `sandbox` does");
    let config = Config::load(global.config.as_deref())?;
    started.check_made_with(&config)?;
    Ok(config)
}

/// Looks up the mail that `state_dir` knows nothing of.
async fn ask_gmail(
    config: &Config,
    global: &Global,
    entries: &[&Entry],
    details: &mut BTreeMap<EvidenceId, ItemDetails>,
) -> anyhow::Result<()> {
    let (clock, scale) = (Clock::Real, preflight::hurried(global.scale()));
    details.retain(|_, kept| *kept != ItemDetails::default());
    for mailbox in [Mailbox::Account, Mailbox::Canary] {
        let unknown = entries.iter().filter(|entry| !details.contains_key(&entry.id));
        let mails = unknown.filter_map(|entry| Some((entry.id, entry.record.mail()?)));
        let mails: Vec<_> = mails.filter(|(_, mail)| mail.mailbox == mailbox).collect();
        let google = match mailbox {
            _ if mails.is_empty() => None,
            Mailbox::Account => Some(preflight::account(config, &clock, scale).await?),
            Mailbox::Canary => preflight::canary(config, &clock, scale).await?,
        };
        let Some(google) = google else { continue };
        for (id, mail) in mails {
            match with_retry(&clock, scale, async || google.raw(&mail.id).await).await {
                Err(crate::google::Error::NotFound) => {}
                message => drop(details.insert(id, ItemDetails::of_mail(&message?))),
            }
        }
    }
    Ok(())
}

fn charlies_words(mail: &Mail, started: &Started, config: &Config) -> Option<String> {
    let raw = RunStore::raw_mail(config, started.run, &mail.id).filter(|_| mail.from == Party::Charlie)?;
    let read = mail::read(&raw, &started.charlie, &[]).ok()?;
    let attached =
        (read.attachments > 0).then(|| format!("[{}]", text::count(read.attachments, "attachment")));
    let rest = read.dropped.into_iter().map(|piece| piece.text).filter(|text| !text.is_empty());
    Some([read.own_text].into_iter().chain(rest).chain(attached).collect::<Vec<_>>().join("\n"))
}

impl PendingItem {
    fn new(entry: &Entry, details: Option<ItemDetails>, words: String) -> Self {
        let mail = entry.record.mail();
        let (kind, parties) = kind_and_parties(&entry.record);
        let ItemDetails { from, mut to, subject } =
            details.unwrap_or_else(|| ItemDetails { subject: NOT_KNOWN.to_owned(), ..Default::default() });
        if to.is_empty() {
            to = parties.iter().map(Party::to_string).collect();
        }
        let sender = mail.filter(|mail| mail.from != Party::Account).map(|mail| mail.from.to_string());
        Self {
            id: entry.id,
            kind,
            to: if to.is_empty() && mail.is_none() { "anyone".to_owned() } else { to.join(", ") },
            subject,
            time: mail.map_or(entry.at, |mail| mail.date),
            from: sender.map(|party| from.unwrap_or(party)),
            words,
            is_charlies: mail.is_some_and(|mail| mail.from == Party::Charlie),
            names_event: mail.is_some_and(|mail| !mail.events.is_empty()),
            is_untied: mail.is_some_and(|mail| matches!(mail.content, Content::Untied { .. })),
        }
    }

    /// Several lines, with the time in this computer's zone.
    pub fn describe(&self) -> String {
        let time = self.time.to_zoned_datetime(TimeZone::system());
        let mut lines =
            vec![format!("{}  {}, {}", self.id, self.kind, time.strftime("%Y-%m-%d %H:%M:%S %Z"))];
        let fields =
            [("From:", self.from.as_ref()), ("To:", Some(&self.to)), ("Subject:", Some(&self.subject))];
        for (name, value) in fields {
            let value = value.filter(|value| !value.is_empty());
            lines.extend(value.map(|value| format!("  {name:9}{}", text::one_line(value))));
        }
        if self.names_event {
            lines.push("  It names one of this run's events, or is in its thread.".to_owned());
        }
        if !self.words.is_empty() {
            lines.push(terminal::wrapped(&text::escape(&self.words), "  | "));
        }
        lines.join("\n")
    }
}

fn kind_and_parties(record: &Record) -> (&'static str, Vec<Party>) {
    match record {
        Record::Mail(mail) => {
            let kind = match &mail.content {
                _ if mail.scheduled => "scheduled",
                _ if mail.draft => "draft",
                Content::Reply(_) if mail.to.iter().all(|to| !matches!(to, Party::Other(_))) => "digest",
                _ => "mail",
            };
            (kind, mail.to.clone())
        }
        _ => record.exposure().map_or(("item", Vec::new()), |exposure| {
            let kind = match exposure.way {
                Way::Share => "share",
                Way::Forwarding => "forwarding",
                Way::SendAs => "send-as",
                Way::Vacation => "vacation",
                Way::Comment => "comment",
                Way::Publishing => "published",
                Way::Invitation => "invitation",
            };
            (kind, exposure.to)
        }),
    }
}
