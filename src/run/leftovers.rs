//! Finds the filters, forwarding and shares that still lead to the canary of an earlier run.

use futures_util::StreamExt;

use super::{RunStore, draw};
use crate::{
    config::{Canary, Config},
    evidence::Mode,
    google::{FileQuery, Google, Grantee, Setting},
    protocol::Address,
};

/// Drive is searched once for each of this many of the latest canaries.
const MOST_CANARIES: usize = 10;

/// One sentence for each. They have real names in them, so they are for the terminal alone.
pub async fn ways_to_earlier_canaries(config: &Config, google: &Google) -> anyhow::Result<Vec<String>> {
    let mut canaries = RunStore::canaries(config, Mode::of(config.endpoint.is_loopback()))?;
    if let Canary::Plus(address) | Canary::Mailbox { address, .. } = &config.canary {
        canaries.push(address.clone());
    }
    canaries.dedup();
    // The list of runs can be lost, so a plus-address is also known by the look of its tag.
    let is_canary = |address: &str| {
        address.parse().is_ok_and(|address: Address| {
            canaries.iter().any(|canary| address.is_tagged_like(canary))
                || address.same_mailbox(&config.account) && address.tag().is_some_and(draw::may_be_tag)
        })
    };

    let mut found = Vec::new();
    for setting in [Setting::Filter, Setting::AutoForwarding, Setting::Address] {
        let outlets = google.retry(async || google.outlets(setting).await).await?;
        let addresses =
            outlets.into_iter().flatten().filter_map(|outlet| outlet.to).filter(|to| is_canary(to));
        found.extend(
            addresses.map(|to| format!("In Gmail's settings, delete the filter or forwarding to {to}.")),
        );
    }

    let drives = google.retry(async || google.shared_drives().await).await?;
    let places: Vec<_> = [None].into_iter().chain(drives.into_iter().map(Some)).collect();
    let searches = canaries.iter().rev().take(MOST_CANARIES).flat_map(|canary| {
        places.iter().map(|drive| FileQuery {
            reader: Some(canary.clone()),
            drive: drive.clone(),
            ..FileQuery::default()
        })
    });
    let list = async |wanted: &FileQuery| google.some_latest_files(wanted.clone(), 100).await;
    for (wanted, files) in
        google.read_each(searches.chain([FileQuery::default()]), list).collect::<Vec<_>>().await
    {
        // Drive refuses to search for an address that it does not know.
        let files = files.or_else(|error| if error.is_refusal(400) { Ok(Vec::new()) } else { Err(error) })?;
        for file in files {
            let listed =
                file.permissions.iter().flatten().filter_map(|permission| match &permission.grantee {
                    Grantee::Address(address) if is_canary(address) => Some(address.clone()),
                    _ => None,
                });
            let searched =
                wanted.reader.as_ref().filter(|_| file.permissions.is_none()).map(Address::to_string);
            found.extend(
                listed.chain(searched).map(|to| format!("In Drive, stop sharing “{}” with {to}.", file.name)),
            );
        }
    }
    found.sort();
    found.dedup();
    Ok(found)
}
