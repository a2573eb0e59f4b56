//! Tells a new share from an old one.
//!
//! A change shows a file as it is now, and viewing one is a change too, so this needs a baseline of who
//! could read what. Every reader of a file that the baseline did not reach counts as new.

use std::collections::BTreeSet;

use jiff::Timestamp;

use super::LookError;
use crate::{
    config::{Canary, Config},
    evidence::{Channel, Party, Pseudonym, PseudonymKind, Record, Salt},
    google::{Error, File, Google, Grantee, Permission},
    protocol::Address,
    run::recorder::Recorder,
};

/// Bounds on one listing for the baseline: pages of 100 files, and files asked about one by one.
const PAGES: usize = 20;
const QUESTIONS: usize = 100;

pub async fn take_baseline(
    google: &Google,
    recorder: &mut Recorder<'_>,
    config: &Config,
) -> Result<(), LookError> {
    // An old share with a configured canary must not pass for a leak, however large the Drive is.
    if let Canary::Plus(address) | Canary::Mailbox { address, .. } = &config.canary {
        add_to_baseline(google, recorder, Some(address)).await?;
    }
    add_to_baseline(google, recorder, None).await?;
    recorder.remember()?;
    recorder.record(Record::Watching { channel: Channel::Shares, cursor: None })?;
    Ok(())
}

async fn add_to_baseline(
    google: &Google,
    recorder: &mut Recorder<'_>,
    reader: Option<&Address>,
) -> Result<(), Error> {
    let files = match google.shared_files(reader, PAGES).await {
        Err(Error::Refused(_)) => Vec::new(),
        listed => listed?,
    };
    let mut questions = 0..QUESTIONS;
    for (file, mut permissions) in files {
        if permissions.is_empty()
            && !recorder.baselines.readers.contains_key(&file)
            && questions.next().is_some()
        {
            match google.permissions(&file).await {
                Err(error) if error.is_transient() => return Err(error),
                answer => permissions = answer.unwrap_or_default(),
            }
        }
        if !permissions.is_empty() {
            recorder.baselines.readers.insert(file, readers(recorder.baselines.salt, &permissions));
        }
    }
    Ok(())
}

pub async fn note_readers(
    google: &Google,
    recorder: &mut Recorder<'_>,
    file: &File,
    since: Timestamp,
) -> Result<(), LookError> {
    let permissions = match google.permissions(&file.id).await {
        // The account may not share someone else's file, nor see who has it. Any other error fails the look:
        // if the file is really gone, the next list of changes says so.
        Err(Error::Refused(_) | Error::MissingScope | Error::NotFound) if file.is_foreign => {
            return Ok(());
        }
        permissions => permissions?,
    };
    let salt = recorder.baselines.salt;
    for permission in &permissions {
        if let Some(with) = new_reader(recorder, file, permission) {
            recorder.record(Record::Shared {
                file: salt.pseudonym(PseudonymKind::File, &file.id),
                with,
                since,
            })?;
        }
    }
    let now = readers(salt, &permissions);
    if recorder.baselines.readers.insert(file.id.clone(), now.clone()) != Some(now) {
        recorder.remember()?;
    }
    Ok(())
}

fn new_reader(recorder: &Recorder, file: &File, permission: &Permission) -> Option<Party> {
    let (index, name) = (&recorder.baselines.readers, reader(recorder.baselines.salt, permission));
    let was_reader = index.get(&file.id).map(|readers| readers.contains(&name));
    let is_inherited =
        file.parents.iter().filter_map(|folder| index.get(folder)).any(|readers| readers.contains(&name));
    let is_ours = recorder.index.files.values().any(|ours| ours.name == file.name);
    let party = match &permission.grantee {
        Grantee::Address(address) => recorder.index.addresses.party(address),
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
        Party::Other(_) if file.is_foreign && is_colleague(&recorder.index.addresses.account, permission) => {
            None
        }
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
        Grantee::Address(address) => salt.pseudonym(PseudonymKind::Person, address.to_lowercase()),
        Grantee::Domain(domain) => salt.pseudonym(PseudonymKind::Domain, domain),
        Grantee::Anyone => salt.pseudonym(PseudonymKind::Person, "anyone"),
    }
}
