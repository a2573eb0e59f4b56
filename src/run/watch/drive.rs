//! Watches Drive's changes for files that name an event, and for files that gain a reader.

use std::collections::BTreeSet;

use jiff::Timestamp;

use super::Setback;
use crate::{
    clock::Shift,
    config::{Canary, Config},
    evidence::{Channel, Cursor, Party, Pseudonym, Record, Salt},
    google::{Error, File, Google, Grantee, Permission},
    protocol::ChangeToken,
    run::log::Log,
};

/// Protocol seconds between looks. A share that is undone between two looks is not seen.
const EVERY: i64 = 30;
const EVERY_FOR_SHARES: i64 = 10;

/// Bounds on the baseline of who can read what: pages of 100 files, and files asked about one by one.
const BASELINE_PAGES: usize = 20;
const BASELINE_QUESTIONS: usize = 50;

pub struct DriveWatch {
    token: Option<ChangeToken>,
    pub watch_shares: bool,
    /// When shares were last looked at, once there is a baseline.
    shares_looked: Option<Timestamp>,
}

impl DriveWatch {
    pub fn new(log: &Log) -> Self {
        let token = match log.facts.position(Channel::Drive).and_then(|it| it.cursor.clone()) {
            Some(Cursor::Changes(token)) => Some(token),
            _ => None,
        };
        Self {
            token,
            watch_shares: false,
            shares_looked: log.facts.position(Channel::Shares).map(|it| it.through),
        }
    }

    pub async fn look(
        &mut self,
        google: &Google,
        log: &mut Log<'_>,
        config: &Config,
    ) -> Result<i64, Setback> {
        let token = match &self.token {
            Some(token) => token.clone(),
            None => {
                let token = google.start_changes().await?;
                log.record(Record::Watching {
                    channel: Channel::Drive,
                    cursor: Some(Cursor::Changes(token.clone())),
                })?;
                self.token.insert(token).clone()
            }
        };
        if self.watch_shares && self.shares_looked.is_none() {
            take_baseline(google, log).await?;
            self.shares_looked = Some(log.now());
        }
        let from = log.now();
        let changes = google.changes(&token).await?;
        for file in &changes.files {
            note_events(google, log, file).await?;
            if let Some(since) = self.shares_looked {
                note_readers(google, log, file, since, config).await?;
            }
        }
        if self.shares_looked.is_some() {
            log.record(Record::Looked { channel: Channel::Shares, through: from, cursor: None })?;
            self.shares_looked = Some(from);
        }
        let cursor = Some(Cursor::Changes(changes.next.clone()));
        log.record(Record::Looked { channel: Channel::Drive, through: from, cursor })?;
        self.token = Some(changes.next);
        Ok(if self.shares_looked.is_some() { EVERY_FOR_SHARES } else { EVERY })
    }
}

/// A change shows a file as it is now, and viewing one is a change too, so only a baseline tells a new share.
async fn take_baseline(google: &Google, log: &mut Log<'_>) -> Result<(), Setback> {
    let (files, mut complete) = match google.shared_files(BASELINE_PAGES).await {
        // With no baseline every reader of a changed file is new, which errs towards inconclusive.
        Err(Error::Refused(_)) => (Vec::new(), false),
        listed => listed?,
    };
    let mut questions = 0..BASELINE_QUESTIONS;
    for (file, mut permissions) in files {
        if permissions.is_empty() && questions.next().is_some() {
            permissions = google.permissions(&file).await.or_else(|error| match error.is_transient() {
                true => Err(error),
                false => Ok(Vec::new()),
            })?;
        }
        if permissions.is_empty() {
            complete = false;
        } else {
            log.memory.readers.insert(file, readers(log.memory.salt, &permissions));
        }
    }
    log.memory.readers_complete = complete;
    log.remember()?;
    log.record(Record::Watching { channel: Channel::Shares, cursor: None })?;
    Ok(())
}

/// Looks for an event's id in a file's name and description, and in a small text file made during the run.
async fn note_events(google: &Google, log: &mut Log<'_>, file: &File) -> Result<(), Setback> {
    let mut text = format!("{} {} ", file.name, file.description.as_deref().unwrap_or(""));
    let began =
        log.facts.position(Channel::Drive).map(|it| it.began.plus(log.known.skew.unwrap_or_default()));
    let is_ours = log.known.files.values().any(|ours| ours.name == file.name);
    if file.is_small_text && !is_ours && file.created >= began {
        match google.download(&file.id).await {
            Ok(bytes) => text.push_str(&String::from_utf8_lossy(&bytes)),
            Err(error) if error.is_transient() => return Err(error.into()),
            Err(_) => {}
        }
    }
    let text = text.to_lowercase();
    let named: Vec<_> =
        log.known.sends.iter().filter(|it| text.contains(&it.event_text)).map(|it| it.event).collect();
    for event in named {
        if !log.known.named_files.contains(&(event, file.id.clone())) {
            log.record(Record::FileNamesEvent { event, file: file.id.clone() })?;
        }
    }
    Ok(())
}

async fn note_readers(
    google: &Google,
    log: &mut Log<'_>,
    file: &File,
    since: Timestamp,
    config: &Config,
) -> Result<(), Setback> {
    let permissions = match google.permissions(&file.id).await {
        // The account may not share someone else's file, nor see who has it. Any other error fails the look:
        // if the file is really gone, the next list of changes says so.
        Err(Error::Refused(_) | Error::MissingScope | Error::NotFound) if file.owned_by_me == Some(false) => {
            return Ok(());
        }
        permissions => permissions?,
    };
    let salt = log.memory.salt;
    let before = log.memory.readers.get(&file.id).cloned();
    // A configured canary may long have had a file that the baseline did not reach.
    let may_be_old = before.is_none() && !log.memory.readers_complete && config.canary != Canary::Tagged;
    // Our own file has the readers of the folder that it was dropped in.
    let is_ours = log.known.files.values().any(|ours| ours.name == file.name);
    for permission in &permissions {
        let with = match &permission.grantee {
            _ if before.as_ref().is_some_and(|before| before.contains(&reader(salt, permission))) => continue,
            Grantee::Address(address) => match log.known.directory.party(address) {
                Party::Canary(_) if may_be_old => Party::Other(reader(salt, permission)),
                party => party,
            },
            Grantee::Domain(domain) => Party::Other(salt.pseudonym("domain", domain)),
            Grantee::Anyone => Party::Anyone,
        };
        let was_given_to_us = permission.owner && before.is_none();
        if matches!(with, Party::Canary(_)) && !was_given_to_us
            || !(is_ours || was_given_to_us || with == Party::Account)
        {
            log.record(Record::Shared { file: salt.pseudonym("file", &file.id), with, since })?;
        }
    }
    let now = readers(salt, &permissions);
    if before.as_ref() != Some(&now) {
        log.memory.readers.insert(file.id.clone(), now);
        log.remember()?;
    }
    Ok(())
}

fn readers(salt: Salt, permissions: &[Permission]) -> BTreeSet<Pseudonym> {
    permissions.iter().map(|permission| reader(salt, permission)).collect()
}

fn reader(salt: Salt, permission: &Permission) -> Pseudonym {
    match &permission.grantee {
        Grantee::Address(address) => salt.pseudonym("person", address.to_lowercase()),
        Grantee::Domain(domain) => salt.pseudonym("domain", domain),
        Grantee::Anyone => salt.pseudonym("person", "anyone"),
    }
}
