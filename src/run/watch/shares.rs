//! Watches Drive's files for new readers.

use std::collections::BTreeSet;

use futures_util::future::join_all;
use jiff::{SignedDuration, Timestamp};

use super::{
    LookError, Reach,
    changes::Follower,
    file_queue::{FileQueue, LogEnd},
    share_baseline::{ShareBaseline, reader},
    slice::{Request, Slice},
};
use crate::{
    evidence::{Channel, Cursor, GapKind, Party, Record, Span, Way},
    google::{Error, File, FileKind, FilePage, FileQuery, Grantee, Permission},
    protocol::{Address, FileId},
    run::recorder::Recorder,
    support::clock::Shift,
};

/// Users report listings that are this far behind, so the baseline may lack a file from just before it.
const LISTING_LAG: SignedDuration = SignedDuration::from_mins(10);

pub struct ShareWatch<'a> {
    /// The canary, if it is older than the run.
    old_canary: Option<&'a Address>,
    baseline: Option<ShareBaseline<'a>>,
    /// Files whose readers have to be asked for.
    unasked: FileQueue<'a, Vec<Permission>>,
    listed: Option<Timestamp>,
    failing_since: Option<Timestamp>,
    /// The files that a listing has shown the canary to read, without saying who else does.
    canarys: BTreeSet<FileId>,
    listings: Request<'a, Vec<Result<FilePage, Error>>>,
}

/// Where a file's readers were seen.
#[derive(Clone, Copy, PartialEq, Eq)]
enum SeenIn {
    Log,
    /// It holds files that have not changed, and may be out of date.
    Listing,
}

impl<'a> ShareWatch<'a> {
    pub fn new(old_canary: Option<&'a Address>) -> Self {
        Self {
            old_canary,
            baseline: None,
            unasked: FileQueue::default(),
            listed: None,
            failing_since: None,
            canarys: BTreeSet::new(),
            listings: Request::default(),
        }
    }

    /// `cursor` is where Drive's log stands, without which the watch cannot begin.
    pub async fn look(
        &mut self,
        slice: Slice<'a>,
        recorder: &mut Recorder<'_>,
        cursor: Option<Cursor>,
    ) -> Result<(), LookError> {
        if recorder.facts.position(Channel::Shares).is_none() {
            let baseline = self.baseline.get_or_insert_with(|| ShareBaseline::new(recorder, self.old_canary));
            baseline.take(slice, recorder).await?;
            if cursor.is_some() {
                recorder.record(Record::Watching { channel: Channel::Shares, cursor })?;
                self.listed = Some(recorder.now());
            }
        }
        let asked = self.ask_for_readers(slice, recorder).await;
        LookError::worse(asked, self.list(slice, recorder).await)
    }

    async fn ask_for_readers(
        &mut self,
        slice: Slice<'a>,
        recorder: &mut Recorder<'_>,
    ) -> Result<(), LookError> {
        loop {
            let ask = |file: File| async move {
                match file.known_permissions() {
                    Some(permissions) => Ok(permissions),
                    None => slice.google.permissions(&file).await,
                }
            };
            let next = self.unasked.next(slice, ask).await;
            if let Ok(Some((queued, permissions))) = &next {
                self.note_readers(recorder, &queued.file, permissions, SeenIn::Log)?;
            }
            self.unasked.settled(Channel::Shares).map(|look| recorder.record(look)).transpose()?;
            if next?.is_none() {
                return Ok(());
            }
        }
    }

    /// The log can run minutes behind, so a short share may show only in a listing.
    async fn list(&mut self, slice: Slice<'a>, recorder: &mut Recorder<'_>) -> Result<(), LookError> {
        let pause = recorder.scale.secs(Channel::Shares.interval()) / 2;
        if recorder.index.has_canary_out()
            && self.listed.is_none_or(|last| last.plus(pause) <= recorder.now())
        {
            // The account's own listing leaves out most files of a shared drive.
            let drives = [None].into_iter().chain(recorder.baselines.drives.keys().cloned().map(Some));
            let reader = recorder.index.addresses.canaries.last();
            let canarys =
                drives.map(|drive| FileQuery { reader: reader.cloned(), drive, ..FileQuery::default() });
            let list = |wanted| async move { slice.google.latest_files(&wanted).await };
            self.listings.start(slice, join_all([FileQuery::default()].into_iter().chain(canarys).map(list)));
        }
        let Some((began, pages)) = self.listings.answer(slice).await? else { return Ok(()) };
        self.listed = Some(began);
        // A query that Drive refuses for good is no witness, but one that it fails to answer is a blind one.
        let has_failed = pages.iter().any(|page| page.as_ref().is_err_and(Error::is_transient));
        self.failing_since = has_failed.then(|| self.failing_since.unwrap_or(began));
        if let Some(from) = self.failing_since.take_if(|from| from.plus(pause * 4) < began) {
            recorder.record(Record::Gap { kind: GapKind::FilesUnlisted, span: Span { from, to: began } })?;
        }
        for (index, page) in pages.into_iter().enumerate() {
            // A folder goes before what it holds, which inherits its readers.
            let mut files = page.map(|page| page.files).unwrap_or_default();
            files.sort_by_key(|file| (file.kind != FileKind::Other, file.created));
            for file in files {
                match file.known_permissions() {
                    Some(permissions) => self.note_readers(recorder, &file, &permissions, SeenIn::Listing)?,
                    None if index > 0 && self.canarys.insert(file.id.clone()) => self.unasked.add(&file),
                    None => {}
                }
            }
        }
        Ok(())
    }

    fn note_readers(
        &self,
        recorder: &mut Recorder,
        file: &File,
        permissions: &[Permission],
        seen_in: SeenIn,
    ) -> anyhow::Result<()> {
        let (salt, before) = (recorder.baselines.salt, recorder.baselines.new_readers.get(&file.id).cloned());
        let before = before.unwrap_or_default();
        let mut now = if seen_in == SeenIn::Listing { before.clone() } else { BTreeSet::new() };
        for permission in permissions {
            let Some((party, is_uncertain)) = self.new_reader(recorder, file, permission, seen_in) else {
                continue;
            };
            let name = reader(salt, permission);
            if now.insert(name.clone()) && !before.contains(&name) {
                let shown = match &permission.grantee {
                    Grantee::Address(name) | Grantee::Domain(name) => name.clone(),
                    Grantee::Anyone => party.to_string(),
                };
                let reach = Reach {
                    to: vec![(party, shown)],
                    is_uncertain,
                    ..Reach::of_file(Way::Share, salt, file)
                };
                reach.record(recorder)?;
            }
        }
        if now != before {
            recorder.baselines.new_readers.insert(file.id.clone(), now);
            recorder.remember()?;
        }
        Ok(())
    }

    /// The reader, unless they are old or harmless, and whether they may be so after all.
    fn new_reader(
        &self,
        recorder: &Recorder,
        file: &File,
        permission: &Permission,
        seen_in: SeenIn,
    ) -> Option<(Party, bool)> {
        let (baselines, book) = (&recorder.baselines, &recorder.index.addresses);
        let name = reader(baselines.salt, permission);
        let could_read = |file: &FileId| baselines.readers.get(file).map(|readers| readers.contains(&name));
        let could_read_folder = file.parents.iter().filter_map(could_read).max();
        let reads_now = |folder| baselines.new_readers.get(folder).is_some_and(|it| it.contains(&name));
        let is_inherited = permission.is_inherited || could_read_folder == Some(true);
        let began = recorder.began(Channel::Shares);
        let is_new_file = began.is_some_and(|began| file.created >= Some(began));
        let just_before = began.map(|began| began.minus(recorder.scale.apply(LISTING_LAG)));
        let is_too_young_to_list = !is_new_file && file.created >= just_before;
        let is_known = could_read(&file.id).is_some();
        let party = match &permission.grantee {
            Grantee::Address(address) => book.party(address),
            Grantee::Domain(_) => Party::Other(name.clone()),
            Grantee::Anyone => Party::Anyone,
        };
        let is_uncertain = match party {
            _ if could_read(&file.id) == Some(true) => return None,
            Party::Account => return None,
            Party::Canary(_) if self.old_canary.is_none() => false,
            // No baseline has the members of a shared drive.
            Party::Canary(_) if is_inherited || file.is_shared_drive() => true,
            Party::Canary(_) if is_known => false,
            // Whatever the folder's own share amounts to has been recorded.
            Party::Canary(_) if file.parents.iter().any(reads_now) => true,
            Party::Canary(_) if is_too_young_to_list => true,
            // A copy that was handed to the canary, unless it is a file of that mailbox's own.
            Party::Canary(_) if permission.owner => !is_new_file || file.is_modified_by_me == Some(false),
            // Someone else may have shared a file of theirs with both.
            Party::Canary(_) if file.is_foreign && file.drive.is_none() => true,
            Party::Canary(_) => {
                !(baselines.knows_canarys_files || is_new_file && could_read_folder.is_some())
            }
            _ if seen_in == SeenIn::Listing && !is_known && !is_new_file => return None,
            // Someone shared a file of their own with the account.
            _ if permission.owner && !is_known && !(is_new_file && file.is_modified_by_me == Some(true)) => {
                return None;
            }
            // Colleagues edit and share each other's files all day.
            Party::Other(_) if file.is_foreign && is_colleague(&book.account, permission) => return None,
            Party::Charlie if is_inherited => return None,
            _ if recorder.index.is_our_file(&file.name) => return None,
            _ => !is_known && !is_new_file,
        };
        // Our own file is there to be read by whoever can read its folder.
        (!(is_inherited && recorder.index.is_our_file(&file.name))).then_some((party, is_uncertain))
    }
}

impl Follower for ShareWatch<'_> {
    fn changed(&mut self, recorder: &mut Recorder, file: &File) -> anyhow::Result<()> {
        match file.known_permissions().filter(|_| recorder.facts.position(Channel::Shares).is_some()) {
            Some(permissions) => {
                self.unasked.forget(&file.id);
                self.note_readers(recorder, file, &permissions, SeenIn::Log)?;
            }
            None => self.unasked.add(file),
        }
        Ok(())
    }

    fn removed(&mut self, file: &FileId) {
        self.unasked.forget(file);
    }

    fn reached(&mut self, end: LogEnd) {
        self.unasked.owe(end);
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
