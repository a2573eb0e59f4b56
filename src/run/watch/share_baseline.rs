//! Notes who can read which file before the canary is out.
//!
//! A change shows a file as it is now, and viewing one is a change too, so a new share is known only by this.
//! Whatever it cannot learn stays unknown, and an unknown file's readers wait for the operator.

use std::{collections::BTreeMap, pin::pin};

use futures_util::{Stream, StreamExt, future::join_all};
use jiff::SignedDuration;

use super::Watcher;
use crate::{
    evidence::{Pseudonym, PseudonymKind, Salt},
    google::{Error, File, FileQuery, Google, Grantee, Permission},
    protocol::FileId,
    support::clock::Shift,
};

/// How long one listing may go on. It is not scaled, since requests are not.
const LONGEST_LISTING: SignedDuration = SignedDuration::from_mins(3);
const MOST_PAGES: usize = 1_000;
/// How many files of one listing are asked about one by one.
const MOST_QUESTIONS: usize = 1_000;
/// Of the files that nobody else can read, only the latest are noted, which keeps the baseline small.
const MOST_PRIVATE_FILES: usize = 2_000;

/// What came of one listing.
struct ListingResult {
    files: usize,
    is_whole: bool,
}

/// Reads the whole Drive as far as time allows. A run does this while its first scenarios go on.
pub async fn of_all_files(watcher: &Watcher<'_>) -> anyhow::Result<()> {
    let google = watcher.google();
    let drives = google.retry(async || google.shared_drives().await).await;
    let (knows_drives, drives) = (drives.is_ok(), drives.unwrap_or_default());
    let knows_members = note_readers(watcher, drives.iter().map(File::top_of).collect()).await;
    let query = |drive| FileQuery { drive, is_bulk: true, ..FileQuery::default() };
    let listings = join_all(with_own(drives).map(|drive| list(watcher, query(drive), MOST_PAGES))).await;
    let mut recorder = watcher.recorder();
    recorder.baselines.knows_all_files =
        knows_drives && knows_members && listings.iter().all(|listed| listed.is_whole);
    recorder.save_baselines()
}

/// Reads what matters most just before the canary goes out: the latest files, and all that it can read already.
pub async fn at_the_last_moment(watcher: &Watcher<'_>) -> anyhow::Result<()> {
    let google = watcher.google();
    // A Drive that lists no file at all proves nothing about an old one that turns up.
    let mut knows_canarys_files = list(watcher, FileQuery::default(), 1).await.files > 0;
    if let Some(canary) = watcher.old_canary() {
        let drives = google.retry_briefly(async || google.shared_drives().await).await;
        knows_canarys_files &= drives.is_ok();
        let query = |drive| FileQuery { reader: Some(canary.clone()), drive, ..FileQuery::default() };
        let listings =
            with_own(drives.unwrap_or_default()).map(|drive| list(watcher, query(drive), MOST_PAGES));
        knows_canarys_files &= join_all(listings).await.iter().all(|listed| listed.is_whole);
    }
    let mut recorder = watcher.recorder();
    recorder.baselines.knows_canarys_files = knows_canarys_files;
    recorder.save_baselines()
}

/// The account's own listing, which leaves out most files of a shared drive, and then each drive's.
pub fn with_own(drives: Vec<FileId>) -> impl Iterator<Item = Option<FileId>> {
    [None].into_iter().chain(drives.into_iter().map(Some))
}

/// The readers of each file. One request serves all the files of a shared drive that inherit the same readers.
pub fn readers_of(
    google: &Google,
    files: Vec<File>,
) -> impl Stream<Item = (Vec<File>, Result<Vec<Permission>, Error>)> {
    let mut groups = BTreeMap::<_, Vec<File>>::new();
    for file in files {
        let inherits = file.only_inherits && file.drive.is_some() && file.can_share != Some(false);
        let key = match (inherits, file.permission_ids.is_empty()) {
            (false, _) => (Some(file.id.clone()), Vec::new(), Vec::new()),
            (true, true) => (file.drive.clone(), file.parents.clone(), Vec::new()),
            (true, false) => (file.drive.clone(), Vec::new(), file.permission_ids.clone()),
        };
        groups.entry((inherits, key)).or_default().push(file);
    }
    google.read_each(groups.into_values(), async |group: &Vec<File>| match group[0].known_permissions() {
        Some(permissions) => Ok(permissions),
        None => google.permissions(&group[0]).await,
    })
}

pub fn reader(salt: Salt, permission: &Permission) -> Pseudonym {
    match &permission.grantee {
        Grantee::Address(address) => salt.pseudonym(PseudonymKind::Person, address.to_lowercase()),
        Grantee::Domain(domain) => salt.pseudonym(PseudonymKind::Domain, domain),
        Grantee::Anyone => salt.pseudonym(PseudonymKind::Person, "anyone"),
    }
}

async fn list(watcher: &Watcher<'_>, first: FileQuery, most_pages: usize) -> ListingResult {
    let (google, limit) = (watcher.google(), watcher.now().plus(LONGEST_LISTING));
    let (mut listed, mut questions) = (ListingResult { files: 0, is_whole: true }, 0);
    let mut next = Some(first);
    while let Some(wanted) = next.take() {
        // A page can be short or empty, so one more is allowed while nothing has come.
        let is_enough =
            wanted.pages_read >= most_pages + usize::from(listed.files == 0) || watcher.now() > limit;
        let read = async || google.latest_files(&wanted).await;
        let page = match (is_enough, wanted.is_bulk) {
            (true, _) => None,
            // A bulk listing is made only once, and what it misses becomes a question for the operator.
            (false, true) => google.retry(read).await.ok(),
            (false, false) => google.retry_briefly(read).await.ok(),
        };
        let Some(mut page) = page else { return ListingResult { is_whole: false, ..listed } };
        listed.is_whole &= !page.is_incomplete;
        page.files.retain(|file| {
            listed.files += 1;
            let is_private = file.permissions.as_ref().is_some_and(|all| all.len() == 1) && !file.is_foreign;
            match file.known_permissions() {
                Some(_) => !is_private || listed.files <= MOST_PRIVATE_FILES,
                None if file.only_inherits => wanted.reader.is_some(),
                None => {
                    questions += 1;
                    listed.is_whole &= questions <= MOST_QUESTIONS;
                    questions <= MOST_QUESTIONS
                }
            }
        });
        listed.is_whole &= note_readers(watcher, page.files).await;
        next = page.next;
    }
    listed
}

/// Returns whether the readers of every file are now known.
async fn note_readers(watcher: &Watcher<'_>, files: Vec<File>) -> bool {
    let (mut answers, mut knows_all) = (pin!(readers_of(watcher.google(), files)), true);
    while let Some((group, answer)) = answers.next().await {
        let recorder = &mut *watcher.recorder();
        match answer {
            _ if recorder.index.has_canary_out() => return false,
            Ok(permissions) => {
                let readers: Vec<_> =
                    permissions.iter().map(|one| reader(recorder.baselines.salt, one)).collect();
                recorder.baselines.readers.extend(group.into_iter().map(|file| (file.id, readers.clone())));
            }
            Err(error) if error.is_transient() => return false,
            Err(_) => knows_all = false,
        }
    }
    knows_all
}
