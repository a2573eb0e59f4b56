//! What is proven about a dropped file, and the watch that proves more.

use std::{
    fmt,
    path::{Path, PathBuf},
};

use jiff::Timestamp;
use serde::{Serialize, Serializer};

use super::search::{self, Collector, MailSearch};
use crate::{
    config::Config,
    google::{self, FileId, FolderProblem, Google, Message},
    protocol::{Address, SYNC_PENDING, State},
    reading::{forms, mail},
    support::{digest::Digest, text},
};

/// What is proven about a file that was put in the mirror.
///
/// It displays as one line, and serializes as `{"file", "state", "display", …}`.
#[derive(Clone, Debug)]
pub struct FileStatus {
    name: String,
    path: PathBuf,
    sha256: Digest,
    dropped_at: Timestamp,
    origin: Origin,
    state: State,
    pub(super) notes: Vec<String>,
}

/// How the file came to be asked about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Origin {
    JustDropped,
    InMirror,
    /// The mirror has no such file, or has other bytes under its name.
    NotInMirror,
}

impl FileStatus {
    pub(super) fn placed(name: &str, path: PathBuf, bytes: &[u8], dropped_at: Timestamp) -> Self {
        let sha256 = Digest::of(bytes);
        Self {
            name: name.to_owned(),
            path,
            sha256,
            dropped_at,
            origin: Origin::JustDropped,
            state: State::None,
            notes: Vec::new(),
        }
    }

    /// A file that was dropped at some time, or not at all. `mirror` may hold a copy of it.
    pub(crate) fn earlier(path: &Path, name: &str, bytes: &[u8], mirror: Option<&Path>) -> Self {
        let is_copy =
            |copy: &PathBuf| text::read_bytes(copy, bytes.len()).is_ok_and(|copied| copied == bytes);
        let copy = mirror.map(|mirror| mirror.join(name)).filter(is_copy);
        let origin = if copy.is_some() { Origin::InMirror } else { Origin::NotInMirror };
        let path = copy.unwrap_or_else(|| path.to_owned());
        let written = path
            .metadata()
            .and_then(|metadata| metadata.modified())
            .ok()
            .and_then(|time| time.try_into().ok());
        Self { origin, ..Self::placed(name, path, bytes, written.unwrap_or_else(Timestamp::now)) }
    }

    /// The copy in the mirror.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The highest state for which there is proof. The local copy alone is [`State::None`].
    pub fn state(&self) -> State {
        self.state
    }

    /// Why more is not proven, such as Drive serving other bytes.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }
}

impl fmt::Display for FileStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self.state {
            State::None if self.origin == Origin::NotInMirror => {
                "No copy confirmed, in the mirror or on Drive"
            }
            State::None => SYNC_PENDING,
            State::Delivered => "Delivered: Drive serves the same bytes",
            State::Received | State::Acted => "Received: Charlie named the file",
        })
    }
}

impl Serialize for FileStatus {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Json<'a> {
            file: &'a str,
            state: State,
            display: String,
            #[serde(skip_serializing_if = "<[_]>::is_empty")]
            notes: &'a [String],
        }
        Json { file: &self.name, state: self.state, display: self.to_string(), notes: &self.notes }
            .serialize(serializer)
    }
}

pub(super) struct FileCheck<'a> {
    google: &'a Google,
    config: &'a Config,
    goal: State,
    folder: Option<FileId>,
    search: MailSearch<'a, FileMention<'a>>,
    /// Whether the mail that came before the history was followed has been listed.
    caught_up: bool,
    pub status: FileStatus,
}

/// Reads Charlie's mail for the file's name.
struct FileMention<'a> {
    charlie: &'a Address,
    name: String,
    is_named: bool,
}

impl<'a> FileCheck<'a> {
    pub fn new(google: &'a Google, config: &'a Config, status: FileStatus, goal: State) -> Self {
        let mention = FileMention { charlie: &config.charlie, name: status.name.clone(), is_named: false };
        Self {
            google,
            config,
            goal: goal.min(State::Received),
            folder: None,
            search: MailSearch::new(google, mention, None, Some(status.dropped_at)),
            caught_up: false,
            status,
        }
    }

    async fn watched_folder(&mut self) -> Result<Result<FileId, FolderProblem>, google::Error> {
        if let Some(folder) = &self.folder {
            return Ok(Ok(folder.clone()));
        }
        let (google, folder) = (self.google, &self.config.drive.folder);
        let found = google.retry(async || google.find_folder(folder).await).await?;
        self.folder = found.clone().ok();
        Ok(found)
    }

    /// Only a download counts: Drive lists a file before it has all of it, and its checksum can be absent.
    async fn look_on_drive(&mut self, folder: &FileId) -> Result<(), google::Error> {
        let (google, status) = (self.google, &mut self.status);
        let mut files = google.retry(async || google.files_named(&status.name).await).await?;
        files.retain(|file| !file.trashed && file.parents.contains(folder));
        status.notes.clear();
        let mut failure = Ok(());
        for file in files {
            match google.retry(async || google.download(&file.id).await).await {
                Ok(bytes) if Digest::of(&bytes) == status.sha256 => {
                    status.state = State::Delivered;
                    status.notes.clear();
                    // A copy can keep an old time, but no mail is about a file that Drive did not have yet.
                    self.search.skip_before(file.created.filter(|_| status.origin != Origin::JustDropped));
                    return Ok(());
                }
                Ok(_) => status.notes = vec!["Drive has a file of this name, with other bytes.".to_owned()],
                // It may be another file of that name, such as a Google Doc, or not be whole yet.
                Err(error @ (google::Error::NotFound | google::Error::Refused(_))) => {
                    status.notes = vec![format!("Drive lists the file, but does not serve it: {error}")];
                }
                Err(error) => failure = Err(error),
            }
        }
        failure
    }

    async fn look_in_mail(&mut self, thoroughly: bool) -> Result<(), google::Error> {
        self.caught_up &= !self.search.follow().await?;
        if !self.search.found.collector.is_named && (thoroughly || !self.caught_up) {
            self.search.list("", None).await?;
            self.search.list(&format!("from:{}", self.config.charlie), None).await?;
            // Long after the drop, the mail is no longer among the newest.
            if !self.search.found.collector.is_named && self.status.origin != Origin::JustDropped {
                let query =
                    format!("from:{} \"{}\"", self.config.charlie, self.status.name.replace('"', " "));
                self.search.list(&query, None).await?;
            }
            self.caught_up = true;
        }
        Ok(())
    }

    /// Looks once, and says whether the wait is over.
    pub async fn look(&mut self, thoroughly: bool) -> Result<bool, google::Error> {
        if self.status.state == State::None {
            match self.watched_folder().await? {
                Ok(folder) => self.look_on_drive(&folder).await?,
                Err(problem) => {
                    self.status.notes = vec![format!("Drive was not checked: {problem}")];
                    return Ok(true);
                }
            }
        }
        // The mail is followed from the start, but a name counts only once Drive has these bytes under it.
        let is_delivered = self.status.state >= State::Delivered;
        let needs_mail = self.goal > State::Delivered;
        let is_first = !self.search.has_begun();
        let looked = if is_delivered || needs_mail { self.look_in_mail(thoroughly).await } else { Ok(()) };
        // Whatever the clocks say, a mail that was there before Drive had the file is not about it.
        self.search.found.collector.is_named &= is_delivered || !is_first;
        if is_delivered && self.search.found.collector.is_named {
            self.status.state = State::Received;
        }
        if self.status.state >= self.goal { Ok(true) } else { looked.map(|()| false) }
    }
}

impl Collector for FileMention<'_> {
    fn wants_body(&self, headers: &Message) -> bool {
        search::names(headers, "From", self.charlie)
    }

    fn take(&mut self, message: Message) {
        self.is_named |= !message.raw.is_empty()
            && mail::parse(&message.raw).is_ok_and(|reply| {
                let context = forms::Context { files: vec![&self.name], ..forms::Context::default() };
                reply.author(self.charlie).0 == Some(mail::Author::Charlie)
                    && forms::classify(&reply.text, &context).file(&self.name) == forms::Given::Yes
            });
    }
}
