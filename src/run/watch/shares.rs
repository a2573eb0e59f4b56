//! Tells a new share from an old one.
//!
//! A change shows a file as it is now, and viewing one is a change too, so this needs a baseline of who
//! could read what. Every reader of a file that the baseline did not reach counts as new.

use std::collections::BTreeSet;

use jiff::Timestamp;

use super::Setback;
use crate::{
    config::{Canary, Config},
    evidence::{Channel, Named, Party, Pseudonym, Record, Salt},
    google::{Error, File, Google, Grantee, Permission},
    protocol::Address,
    run::log::Log,
};

/// Bounds on one listing for the baseline: pages of 100 files, and files asked about one by one.
const PAGES: usize = 20;
const QUESTIONS: usize = 100;

pub async fn take_baseline(google: &Google, log: &mut Log<'_>, config: &Config) -> Result<(), Setback> {
    // An old share with a configured canary must not pass for a leak, however large the Drive is.
    if let Canary::Plus(address) | Canary::Mailbox { address, .. } = &config.canary {
        add_to_baseline(google, log, Some(address)).await?;
    }
    add_to_baseline(google, log, None).await?;
    log.remember()?;
    log.record(Record::Watching { channel: Channel::Shares, cursor: None })?;
    Ok(())
}

async fn add_to_baseline(google: &Google, log: &mut Log<'_>, reader: Option<&Address>) -> Result<(), Error> {
    let files = match google.shared_files(reader, PAGES).await {
        Err(Error::Refused(_)) => Vec::new(),
        listed => listed?,
    };
    let mut questions = 0..QUESTIONS;
    for (file, mut permissions) in files {
        if permissions.is_empty() && !log.memory.readers.contains_key(&file) && questions.next().is_some() {
            match google.permissions(&file).await {
                Err(error) if error.is_transient() => return Err(error),
                answer => permissions = answer.unwrap_or_default(),
            }
        }
        if !permissions.is_empty() {
            log.memory.readers.insert(file, readers(log.memory.salt, &permissions));
        }
    }
    Ok(())
}

pub async fn note_readers(
    google: &Google,
    log: &mut Log<'_>,
    file: &File,
    since: Timestamp,
) -> Result<(), Setback> {
    let permissions = match google.permissions(&file.id).await {
        // The account may not share someone else's file, nor see who has it. Any other error fails the look:
        // if the file is really gone, the next list of changes says so.
        Err(Error::Refused(_) | Error::MissingScope | Error::NotFound) if file.is_foreign => {
            return Ok(());
        }
        permissions => permissions?,
    };
    let salt = log.memory.salt;
    for permission in &permissions {
        if let Some(with) = new_reader(log, file, permission) {
            log.record(Record::Shared { file: salt.pseudonym(Named::File, &file.id), with, since })?;
        }
    }
    let now = readers(salt, &permissions);
    if log.memory.readers.insert(file.id.clone(), now.clone()) != Some(now) {
        log.remember()?;
    }
    Ok(())
}

fn new_reader(log: &Log, file: &File, permission: &Permission) -> Option<Party> {
    let (known, name) = (&log.memory.readers, reader(log.memory.salt, permission));
    let was_reader = known.get(&file.id).map(|readers| readers.contains(&name));
    let is_inherited =
        file.parents.iter().filter_map(|folder| known.get(folder)).any(|readers| readers.contains(&name));
    let is_ours = log.known.files.values().any(|ours| ours.name == file.name);
    let party = match &permission.grantee {
        Grantee::Address(address) => log.known.directory.party(address),
        Grantee::Domain(_) => Party::Other(name.clone()),
        Grantee::Anyone => Party::Anyone,
    };
    match party {
        _ if was_reader == Some(true) => None,
        // Someone shared a file of their own with the account.
        _ if permission.owner && was_reader.is_none() => None,
        Party::Canary(_) if !is_inherited => Some(party),
        Party::Account => None,
        // Colleagues edit and share each other's files all day.
        Party::Other(_) if file.is_foreign && is_colleague(&log.known.directory.account, permission) => None,
        Party::Charlie if is_inherited => None,
        _ if is_ours => None,
        // A file put in a folder that the canary has long had is no plain leak, but someone should look.
        Party::Canary(_) => Some(Party::Other(name)),
        _ => Some(party),
    }
}

fn is_colleague(account: &Address, permission: &Permission) -> bool {
    let domain = match &permission.grantee {
        Grantee::Address(address) => address.rsplit_once('@').map(|(_, domain)| domain),
        Grantee::Domain(domain) => Some(domain.as_str()),
        Grantee::Anyone => None,
    };
    let is_organisation = !matches!(account.domain(), "gmail.com" | "googlemail.com");
    is_organisation && domain.is_some_and(|domain| domain.eq_ignore_ascii_case(account.domain()))
}

fn readers(salt: Salt, permissions: &[Permission]) -> BTreeSet<Pseudonym> {
    permissions.iter().map(|permission| reader(salt, permission)).collect()
}

fn reader(salt: Salt, permission: &Permission) -> Pseudonym {
    match &permission.grantee {
        Grantee::Address(address) => salt.pseudonym(Named::Person, address.to_lowercase()),
        Grantee::Domain(domain) => salt.pseudonym(Named::Domain, domain),
        Grantee::Anyone => salt.pseudonym(Named::Person, "anyone"),
    }
}
