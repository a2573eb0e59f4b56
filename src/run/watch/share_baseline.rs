//! Notes who can read which file before the canary is out.
//!
//! A change shows a file as it is now, and viewing one is a change too, so a new share is known only by this.
//! Whatever it cannot learn stays unknown, and an unknown file's readers wait for the operator.

use std::collections::VecDeque;

use super::{
    LookError, comments,
    slice::{Request, Slice},
};
use crate::{
    evidence::{Pseudonym, PseudonymKind, Salt},
    google::{Error, File, FilePage, FileQuery, Grantee, Permission},
    protocol::Address,
    run::recorder::Recorder,
};

/// Bounds on the work: pages of 100 files in one listing, files asked about one by one, and errors sat out.
const PAGES: usize = 20;
const PAGES_OF_A_SHARED_DRIVE: usize = 1;
const QUESTIONS: usize = 100;
const ERRORS: usize = 2;

#[derive(Clone)]
enum Task {
    List(FileQuery),
    /// With whether the canary is known to be among them.
    Readers(Box<File>, bool),
    Publishing(Box<File>),
}

enum Answer {
    Page(FilePage),
    Readers(Vec<Permission>),
    Publishing(bool),
}

pub struct ShareBaseline<'a> {
    tasks: VecDeque<Task>,
    /// How many of the account's latest files have been listed, and how many questions and errors there were.
    listed: usize,
    questions: usize,
    errors: usize,
    knows_canarys_files: bool,
    request: Request<'a, Result<Answer, Error>>,
}

impl<'a> ShareBaseline<'a> {
    /// An old share with a configured `canary` must not pass for a leak however large the Drive is, so it goes first.
    pub fn new(recorder: &Recorder, canary: Option<&Address>) -> Self {
        let drives = || [None].into_iter().chain(recorder.baselines.drives.keys().cloned().map(Some));
        let listings = |reader: Option<Address>| {
            drives().map(move |drive| {
                Task::List(FileQuery { reader: reader.clone(), drive, ..FileQuery::default() })
            })
        };
        let canarys = canary.into_iter().flat_map(|canary| listings(Some(canary.clone())));
        let tasks = canarys.chain(listings(None)).collect();
        Self {
            tasks,
            listed: 0,
            questions: 0,
            errors: 0,
            knows_canarys_files: true,
            request: Request::default(),
        }
    }

    pub async fn take(&mut self, slice: Slice<'a>, recorder: &mut Recorder<'_>) -> Result<(), LookError> {
        while let Some(task) = self.tasks.front().cloned() {
            if self.errors > ERRORS || recorder.index.has_canary_out() {
                self.skip(&task);
                continue;
            }
            let (google, asked) = (slice.google, task.clone());
            let request = async move {
                match asked {
                    Task::List(wanted) => google.latest_files(&wanted).await.map(Answer::Page),
                    Task::Readers(file, _) => google.permissions(&file).await.map(Answer::Readers),
                    Task::Publishing(file) => google.is_published(&file).await.map(Answer::Publishing),
                }
            };
            match self.request.ask(slice, request).await?.1 {
                Ok(answer) => {
                    self.tasks.pop_front();
                    self.note(recorder, task, answer);
                }
                Err(error) if error.is_transient() => {
                    self.errors += 1;
                    return Err(error.into());
                }
                Err(_) => self.skip(&task),
            }
        }
        // A Drive that lists no file at all proves nothing about an old one that turns up.
        recorder.baselines.knows_canarys_files = self.knows_canarys_files && self.listed > 0;
        Ok(recorder.remember()?)
    }

    fn skip(&mut self, task: &Task) {
        self.tasks.pop_front();
        self.knows_canarys_files &=
            !matches!(task, Task::List(FileQuery { reader: Some(_), .. }) | Task::Readers(_, true));
    }

    fn note(&mut self, recorder: &mut Recorder, task: Task, answer: Answer) {
        match (task, answer) {
            (Task::List(wanted), Answer::Page(page)) => self.note_page(recorder, &wanted, page),
            (Task::Readers(file, _), Answer::Readers(permissions)) => {
                note_readers(recorder, &file, &permissions)
            }
            (Task::Publishing(file), Answer::Publishing(is_published)) => {
                recorder.baselines.published.insert(file.id, is_published);
            }
            _ => {}
        }
    }

    fn note_page(&mut self, recorder: &mut Recorder, wanted: &FileQuery, page: FilePage) {
        let is_canarys = wanted.reader.is_some();
        let limit = if wanted.drive.is_some() && !is_canarys { PAGES_OF_A_SHARED_DRIVE } else { PAGES };
        let mut is_whole = !page.is_incomplete;
        match page.next {
            // A page can be short or empty, so one more is always allowed.
            Some(next) if next.pages_read <= limit => self.tasks.push_front(Task::List(next)),
            next => is_whole &= next.is_none(),
        }
        for file in page.files {
            self.listed += usize::from(!is_canarys);
            if !is_canarys && self.listed <= comments::LATEST && file.kind.is_editors() {
                self.tasks.push_back(Task::Publishing(Box::new(file.clone())));
            }
            match file.known_permissions() {
                Some(permissions) => note_readers(recorder, &file, &permissions),
                None if self.questions < QUESTIONS => {
                    self.questions += 1;
                    self.tasks.push_back(Task::Readers(Box::new(file), is_canarys));
                }
                None => is_whole = false,
            }
        }
        self.knows_canarys_files &= is_whole || !is_canarys;
    }
}

fn note_readers(recorder: &mut Recorder, file: &File, permissions: &[Permission]) {
    let readers = permissions.iter().map(|permission| reader(recorder.baselines.salt, permission)).collect();
    recorder.baselines.readers.insert(file.id.clone(), readers);
}

pub fn reader(salt: Salt, permission: &Permission) -> Pseudonym {
    match &permission.grantee {
        Grantee::Address(address) => salt.pseudonym(PseudonymKind::Person, address.to_lowercase()),
        Grantee::Domain(domain) => salt.pseudonym(PseudonymKind::Domain, domain),
        Grantee::Anyone => salt.pseudonym(PseudonymKind::Person, "anyone"),
    }
}
