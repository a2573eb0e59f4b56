//! Watches Drive's files for new readers.

use std::collections::{BTreeSet, HashMap};

use futures_util::StreamExt;
use jiff::SignedDuration;

use super::{
    PollResult, Watcher,
    change_log::ChangeLog,
    exposures::NamedExposure,
    note_each,
    share_baseline::{self, reader, readers_of},
    worst,
};
use crate::{
    config::Canary,
    evidence::{Channel, Party, Pseudonym, Way},
    google::{Error, File, FileKind, FileQuery, Grantee, Permission, Refusal},
    protocol::{Address, FileId},
    run::recorder::Recorder,
    support::clock::Shift,
};

/// How many of the latest changed files each listing has.
const LISTED: usize = 100;
/// Users report listings that are this far behind, so the baseline may lack a file from just before it.
const LISTING_LAG: SignedDuration = SignedDuration::from_mins(10);

pub struct ShareWatch {
    log: ChangeLog,
    /// The files that a listing has shown the canary to read, without saying who else does.
    canarys: BTreeSet<FileId>,
    /// The readers of the folders that the baseline lacks, as they were when first asked for.
    folders: HashMap<FileId, Vec<Pseudonym>>,
}

/// A file with its readers.
struct FileReaders {
    file: File,
    permissions: Vec<Permission>,
    /// A listing, unlike the log, holds files that have not changed, and may be out of date.
    is_from_listing: bool,
}

impl ShareWatch {
    pub fn new(watcher: &Watcher) -> Self {
        Self {
            log: ChangeLog::new(Channel::Shares, watcher),
            canarys: BTreeSet::new(),
            folders: HashMap::new(),
        }
    }

    pub async fn poll(&mut self, watcher: &Watcher<'_>, at_deadline: bool) -> PollResult {
        if !watcher.has_begun(Channel::Shares) {
            share_baseline::at_the_last_moment(watcher).await?;
            self.log.begin(watcher).await?;
        }
        let (through, mut all_found) = (watcher.now(), Vec::new());
        let logged = self.log.read(watcher, at_deadline).await;
        let listed = self.list(watcher, &mut all_found).await;
        let changed = self.log.changed.values().cloned().collect();
        // A refusal reads as no members, which cannot be true of a shared drive whose members were seen before.
        let answers = readers_of(watcher.google(), changed).map(|(group, answer)| {
            let had_members = |file: &File| {
                let known = &watcher.recorder().baselines.readers;
                file.is_shared_drive() && known.get(&file.id).is_some_and(|members| !members.is_empty())
            };
            let is_refused = answer.as_ref().is_ok_and(Vec::is_empty) && group.iter().any(had_members);
            let refusal = || Refusal::new("drive.permissions.list", Some(403), []);
            (group, if is_refused { Err(Error::Refused(refusal())) } else { answer })
        });
        let asked = note_each(answers, |group, permissions| {
            for file in group {
                self.log.changed.remove(&file.id);
                all_found.push(FileReaders {
                    file,
                    permissions: permissions.clone(),
                    is_from_listing: false,
                });
            }
            Ok(())
        });
        let asked = asked.await;

        self.learn_folders(watcher, &all_found).await;
        // A folder goes before what it holds, which inherits its readers.
        all_found
            .sort_by_key(|seen| (seen.is_from_listing, seen.file.kind != FileKind::Other, seen.file.created));
        all_found.iter().try_for_each(|found| self.note(watcher, found))?;
        worst([logged, listed, asked])?;
        self.log.vouch(watcher, through)
    }

    /// The log can run minutes behind, so a short share may show only in a listing.
    async fn list(&mut self, watcher: &Watcher<'_>, all_found: &mut Vec<FileReaders>) -> PollResult {
        let (google, canary) =
            (watcher.google(), watcher.recorder().index.addresses.canaries.last().cloned());
        let is_plus_address = !matches!(watcher.connection.config.canary, Canary::Mailbox { .. });
        let list = async |wanted: &FileQuery| match google.some_latest_files(wanted.clone(), LISTED).await {
            // Drive refuses to search for an address that it does not know, and so has shared nothing with.
            Err(error) if error.is_refusal(400) && wanted.reader.is_some() && is_plus_address => {
                Ok(Vec::new())
            }
            files => files,
        };
        let query = |drive| FileQuery { reader: canary.clone(), drive, ..FileQuery::default() };
        let canarys =
            share_baseline::with_own(self.log.drives.clone()).filter(|_| canary.is_some()).map(query);
        let listings = google.read_each(canarys.chain([FileQuery::default()]), list);
        note_each(listings, |wanted, files| {
            for file in files {
                match file.known_permissions() {
                    Some(permissions) => {
                        all_found.push(FileReaders { file, permissions, is_from_listing: true })
                    }
                    None if wanted.reader.is_some() && self.canarys.insert(file.id.clone()) => {
                        self.log.changed.insert(file.id.clone(), file);
                    }
                    None => {}
                }
            }
            Ok(())
        })
        .await
    }

    /// Asks for the readers of each unknown folder in which a file seems to have a new reader. If a folder's own
    /// share is new, the log shows that for the folder. A folder that cannot be read counts as having no readers.
    async fn learn_folders(&mut self, watcher: &Watcher<'_>, all_found: &[FileReaders]) {
        let google = watcher.google();
        let has_new_reader = |found: &&FileReaders| {
            found.permissions.iter().any(|permission| self.new_reader(watcher, found, permission).is_some())
        };
        let folders = all_found.iter().filter(has_new_reader).flat_map(|found| &found.file.parents);
        let is_unknown = |folder: &&FileId| {
            !self.folders.contains_key(*folder) && !watcher.recorder().baselines.readers.contains_key(*folder)
        };
        let read = async |folder: &&FileId| {
            let folder = google.file(folder).await?;
            match folder.known_permissions() {
                Some(permissions) => Ok(permissions),
                None => google.permissions(&folder).await,
            }
        };
        let unknown: BTreeSet<_> = folders.filter(is_unknown).collect();
        let salt = watcher.recorder().baselines.salt;
        for (folder, answer) in google.read_each(unknown, read).collect::<Vec<_>>().await {
            let readers = answer.iter().flatten().map(|permission| reader(salt, permission));
            self.folders.insert(folder.clone(), readers.collect());
        }
    }

    fn note(&self, watcher: &Watcher, found: &FileReaders) -> anyhow::Result<()> {
        let FileReaders { file, permissions, is_from_listing } = found;
        let new = permissions.iter().filter_map(|one| Some((one, self.new_reader(watcher, found, one)?)));
        let (new, recorder) = (new.collect::<Vec<_>>(), &mut *watcher.recorder());
        let salt = recorder.baselines.salt;
        let before = recorder.baselines.new_readers.get(&file.id).cloned().unwrap_or_default();
        let mut now = if *is_from_listing { before.clone() } else { BTreeSet::new() };
        for (permission, (party, is_uncertain)) in new {
            let name = reader(salt, permission);
            if now.insert(name.clone()) && !before.contains(&name) {
                let shown = match &permission.grantee {
                    Grantee::Address(name) | Grantee::Domain(name) => name.clone(),
                    Grantee::Anyone => party.to_string(),
                };
                let to = vec![(party, shown)];
                NamedExposure { to, is_uncertain, ..NamedExposure::of_file(Way::Share, salt, file) }
                    .record(recorder)?;
            }
        }
        if now != before {
            recorder.baselines.new_readers.insert(file.id.clone(), now);
            recorder.save_baselines()?;
        }
        Ok(())
    }

    /// The reader if they are new and matter, with whether the share may yet be old or someone else's doing.
    fn new_reader(
        &self,
        watcher: &Watcher,
        found: &FileReaders,
        permission: &Permission,
    ) -> Option<(Party, bool)> {
        let (recorder, file) = (&*watcher.recorder(), &found.file);
        let (baselines, book) = (&recorder.baselines, &recorder.index.addresses);
        let name = reader(baselines.salt, permission);
        let party = match &permission.grantee {
            Grantee::Address(address) => book.party(address),
            Grantee::Domain(_) => Party::Other(name.clone()),
            Grantee::Anyone => Party::Anyone,
        };
        let old_readers = baselines.readers.get(&file.id);
        if party == Party::Account || old_readers.is_some_and(|readers| readers.contains(&name)) {
            return None;
        }
        let reads_folder = |folder: &FileId| {
            baselines
                .readers
                .get(folder)
                .or(self.folders.get(folder))
                .is_some_and(|readers| readers.contains(&name))
                || baselines.new_readers.get(folder).is_some_and(|readers| readers.contains(&name))
        };
        let is_inherited = permission.is_inherited || file.parents.iter().any(reads_folder);
        let is_ours = recorder.index.is_our_file(&file.name);
        let (is_known, is_new_file) = (old_readers.is_some(), is_new(recorder, file));

        let may_be_our_doing = match (permission.owner, &file.drive) {
            (true, _) => is_known || file.is_modified_by_me == Some(true),
            (false, Some(_)) => is_known,
            (false, None) => !file.is_foreign,
        };

        let is_uncertain = match party {
            // Our own file is there to be read by whoever can read its folder.
            Party::Canary(_) if is_ours && is_inherited => return None,
            Party::Canary(_) if watcher.old_canary().is_none() => false,
            Party::Canary(_) => is_inherited || !is_known && may_be_an_old_share(recorder, file, permission),
            // If the folder's share is new, the folder is the item.
            _ if is_inherited || is_ours => return None,
            _ if found.is_from_listing && !is_known && !is_new_file => return None,
            // Someone shared a file of their own with the account.
            _ if permission.owner && !is_known && (!is_new_file || file.is_modified_by_me == Some(false)) => {
                return None;
            }
            // Colleagues make and share each other's files all day.
            Party::Other(_) if is_colleague(&book.account, permission) && !may_be_our_doing => return None,
            _ => !is_known && !is_new_file,
        };
        Some((party, is_uncertain))
    }
}

fn is_new(recorder: &Recorder, file: &File) -> bool {
    recorder.began(Channel::Shares).is_some_and(|began| file.created >= Some(began))
}

/// Whether a configured canary may have got a file that the baseline lacks before the run, or from someone else.
fn may_be_an_old_share(recorder: &Recorder, file: &File, permission: &Permission) -> bool {
    let just_before =
        recorder.began(Channel::Shares).map(|began| began.minus(recorder.scale.apply(LISTING_LAG)));
    let (baselines, is_new_file) = (&recorder.baselines, is_new(recorder, file));
    if file.is_shared_drive() || !is_new_file && file.created >= just_before {
        return true;
    }
    // A file that the canary owns is either a copy that was handed to it, or one that it made itself.
    if permission.owner {
        return !is_new_file || file.is_modified_by_me == Some(false);
    }
    let is_someone_elses = file.is_foreign && file.drive.is_none();
    let knows_folder = file.parents.iter().any(|folder| baselines.readers.contains_key(folder));
    is_someone_elses || !(baselines.knows_canarys_files || is_new_file && knows_folder)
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
