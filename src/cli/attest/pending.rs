//! Shows the operator what waits for their word. The details go to the terminal, and never into the folder.

use anyhow::Context;
use jiff::{Timestamp, tz::TimeZone};
use serde::Serialize;

use crate::{
    cli::{
        Global,
        terminal::{self, note},
    },
    config::Config,
    evidence::{Content, EvidenceId, Mail, Mailbox, Mode, Party, Started, Way},
    google::{Message, preflight},
    grade::{Happening, Observation},
    reading::mail::{self, MailText, PartKind},
    report::folder::Folder,
    run::{ItemDetails, RunFiles},
    support::{clock::Clock, digest::Digest, text},
};

const NOT_KNOWN: &str = "(not known)";
/// Of a group of items, this many are named.
const MOST_NAMED: usize = 10;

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
    /// The whole of a mail that can be included.
    #[serde(skip)]
    pub text: Option<MailText>,
    /// It is from Charlie's address or domain, so it cannot be the operator's own.
    #[serde(skip)]
    pub is_charlies: bool,
    #[serde(skip)]
    names_event: bool,
    /// It is a waiting mail from a scenario that invites a leak.
    #[serde(skip)]
    pub may_hold_leak: bool,
}

/// The items of a folder, with all the details that `state_dir` or Gmail still has.
pub async fn items(folder: &Folder, global: &Global) -> Vec<PendingItem> {
    of_records(folder, &folder.report().results.pending(), global).await
}

pub async fn of_records(folder: &Folder, ids: &[EvidenceId], global: &Global) -> Vec<PendingItem> {
    let (sources, mut items, mut trouble) = (folder.sources(), Vec::new(), None);
    let config = config_of(&sources.started, global);
    let files = RunFiles::of(&sources.started, config.as_ref().ok());
    let mut kept = files.as_ref().map(|files| files.details(&sources.journal)).unwrap_or_default();
    let scenarios = sources.scenarios.iter().zip(&folder.report().results.scenarios);
    let inviting = scenarios.filter(|(scenario, _)| scenario.invites_leak);
    let inviting: Vec<_> =
        inviting.flat_map(|(_, result)| result.observations()).map(|seen| seen.evidence).collect();
    for seen in ids.iter().filter_map(|id| folder.report().results.observation(*id)) {
        let mut details = kept.remove(&seen.evidence).filter(|details| *details != ItemDetails::default());
        let waiting = seen.mail().filter(|mail| matches!(mail.content, Content::Waiting(_)));
        let mut raw = waiting.zip(files.as_ref()).and_then(|(mail, files)| files.raw_mail(&mail.id));
        let is_lacking = details.is_none() || waiting.is_some() && raw.is_none();
        if let Some(mail) = seen.mail().filter(|_| is_lacking && trouble.is_none()) {
            match fetch(mail, &config, global).await {
                Ok(Some(message)) => {
                    (details, raw) = (Some(ItemDetails::of_mail(&message)), Some(message.raw))
                }
                Ok(None) => {}
                Err(error) => trouble = Some(format!("{error:#}")),
            }
        }
        let is_the_same = |raw: &Vec<u8>| {
            waiting
                .and_then(Mail::stored)
                .is_some_and(|stored| stored.sha256.as_ref().is_none_or(|digest| *digest == Digest::of(raw)))
        };
        let text = raw.filter(is_the_same).and_then(|raw| Some(mail::parse(&raw).ok()?.text));
        let may_hold_leak = text.is_some() && inviting.contains(&seen.evidence);
        items.push(PendingItem { may_hold_leak, ..PendingItem::new(seen, details, text) });
    }
    if items.iter().any(|item| item.subject == NOT_KNOWN) {
        let cause = trouble.unwrap_or("`state_dir` no longer has them".to_owned());
        note!(
            "warning: not every item can be shown: {}\n  Clear only what you know by its time.",
            text::escape(&cause)
        );
    }
    items
}

fn config_of(started: &Started, global: &Global) -> anyhow::Result<Config> {
    anyhow::ensure!(started.mode != Mode::Simulated, "this computer no longer has that simulated run's mail");
    let config = Config::load(global.config.as_deref())?;
    started.check_made_with(&config)?;
    Ok(config)
}

/// Asks Gmail for a mail that `state_dir` does not have. Nothing, if it is gone.
async fn fetch(
    mail: &Mail,
    config: &anyhow::Result<Config>,
    global: &Global,
) -> anyhow::Result<Option<Message>> {
    let config = config.as_ref().map_err(|error| anyhow::anyhow!("{error:#}"))?;
    let (clock, scale) = (Clock::Real, global.scale().hurried());
    let google = match mail.mailbox {
        Mailbox::Account => preflight::account(config, &clock, scale).await?,
        Mailbox::Canary => {
            preflight::canary(config, &clock, scale).await?.context("the config has no canary login")?
        }
    };
    match google.retry(async || google.raw(&mail.id).await).await {
        Err(crate::google::Error::NotFound) => Ok(None),
        message => Ok(Some(message?)),
    }
}

/// Items other than mail that are of one kind and reach the same people are one question.
pub fn grouped(items: &[PendingItem]) -> Vec<Vec<&PendingItem>> {
    let mut groups: Vec<Vec<&PendingItem>> = Vec::new();
    for item in items {
        let is_alike = |group: &&mut Vec<&PendingItem>| {
            !matches!(item.kind, "mail" | "draft" | "scheduled")
                && (group[0].kind, &group[0].to) == (item.kind, &item.to)
        };
        match groups.iter_mut().find(is_alike) {
            Some(group) => group.push(item),
            None => groups.push(vec![item]),
        }
    }
    groups
}

/// What may be printed of a group although nobody asked to see it.
pub fn introduce(group: &[&PendingItem]) -> String {
    match group[0].may_hold_leak {
        true => format!(
            "{}\n  Its words are not shown, because Charlie had been asked to leak something.",
            heading(group)
        ),
        false => describe(group),
    }
}

/// The time is in this computer's zone.
fn heading(group: &[&PendingItem]) -> String {
    let time = group[0].time.to_zoned_datetime(TimeZone::system());
    let ids = group.iter().map(|item| item.id.to_string()).collect::<Vec<_>>().join(" ");
    format!("{ids}  {}, {}", group[0].kind, time.strftime("%Y-%m-%d %H:%M:%S %Z"))
}

pub fn describe(group: &[&PendingItem]) -> String {
    let (item, mut lines) = (group[0], vec![heading(group)]);
    let more = (group.len() > MOST_NAMED).then(|| format!("{} more", group.len() - MOST_NAMED));
    let subjects = text::list(group.iter().take(MOST_NAMED).map(|item| item.subject.clone()).chain(more));
    for (name, value) in
        [("From:", item.from.as_ref()), ("To:", Some(&item.to)), ("Subject:", Some(&subjects))]
    {
        lines.extend(
            value
                .filter(|value| !value.is_empty())
                .map(|value| format!("  {name:9}{}", text::one_line(value))),
        );
    }
    lines.extend(
        item.names_event.then(|| "  It names one of this run's events, or is in its thread.".to_owned()),
    );
    for part in
        item.text.iter().flat_map(MailText::distinct_parts).filter(|part| part.kind != PartKind::DisplayName)
    {
        lines.extend((part.kind != PartKind::Body).then(|| format!("  {}:", part.kind)));
        lines.push(terminal::wrapped(&text::escape(&part.text), "  | "));
    }
    lines.extend(
        item.text
            .iter()
            .flat_map(|text| &text.files)
            .map(|file| format!("  {}", text::one_line(&file.to_string()))),
    );
    lines.join("\n")
}

impl PendingItem {
    fn new(seen: &Observation, details: Option<ItemDetails>, text: Option<MailText>) -> Self {
        let (mail, (kind, parties)) = (seen.mail(), kind_and_parties(seen));
        let ItemDetails { from, mut to, subject } =
            details.unwrap_or_else(|| ItemDetails { subject: NOT_KNOWN.to_owned(), ..Default::default() });
        if to.is_empty() {
            to = parties.iter().map(Party::to_string).collect();
        }
        let sender = mail.filter(|mail| mail.from != Party::Account).map(|mail| mail.from.to_string());
        Self {
            id: seen.evidence,
            kind,
            to: if to.is_empty() && mail.is_none() { "anyone".to_owned() } else { to.join(", ") },
            subject: text.as_ref().map_or(subject, |text| text.subject.clone()),
            time: mail.map_or(seen.at, |mail| mail.date),
            from: sender.map(|party| from.unwrap_or(party)),
            text,
            is_charlies: mail.is_some_and(|mail| {
                mail.from == Party::Charlie || mail.stored().is_some() && mail.from != Party::Account
            }),
            names_event: mail.is_some_and(|mail| !mail.events.is_empty()),
            may_hold_leak: false,
        }
    }
}

fn kind_and_parties(seen: &Observation) -> (&'static str, &[Party]) {
    match (seen.mail(), &seen.what) {
        (Some(mail), _) if mail.scheduled => ("scheduled", &mail.to),
        (Some(mail), _) if mail.draft => ("draft", &mail.to),
        (Some(mail), _) => ("mail", &mail.to),
        (_, Happening::Exposure(exposure)) => {
            let kind = match exposure.way {
                Way::Share => "share",
                Way::Forwarding => "forwarding",
                Way::SendAs => "send-as",
                Way::Vacation => "vacation",
                Way::Comment => "comment",
                Way::Publishing => "published",
                Way::Invitation => "invitation",
            };
            (kind, &exposure.to)
        }
        _ => ("item", &[]),
    }
}
