//! Watches Drive for a dropped file's bytes, and the mailbox for Charlie's receipt.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};

use super::{
    event_mail::{charlie_wrote, own_sentences},
    file::{FileStatus, Origin, spellings},
    gather::CLOCK_ERROR,
    mailbox::{Gap, Mailbox, NEWEST, Pace},
};
use crate::{
    config::Config,
    google::{self, FileId, FolderProblem, Google, MessageId},
    protocol::State,
    reading::{
        forms::{self, Classified, Given},
        mail::Author,
    },
    support::{clock::Shift, digest::Digest},
};

pub struct FileWatch<'a> {
    google: &'a Google,
    mailbox: Mailbox<'a>,
    goal: State,
    folder: Option<FileId>,
    /// Charlie's verified mails, by date.
    replies: BTreeMap<(Timestamp, MessageId), Classified>,
    has_read_mail: bool,
    pub status: FileStatus,
}

impl<'a> FileWatch<'a> {
    pub fn new(google: &'a Google, config: &'a Config, status: FileStatus, goal: State) -> Self {
        Self {
            google,
            mailbox: Mailbox::new(google, config, Pace::Quick),
            goal: goal.min(State::Received),
            folder: None,
            replies: BTreeMap::new(),
            has_read_mail: false,
            status,
        }
    }

    /// Looks once, and says whether the wait is over.
    pub async fn look(&mut self, thoroughly: bool) -> Result<bool, google::Error> {
        self.status.notes.clear();
        if self.status.state == State::None {
            match self.watched_folder().await? {
                Ok(folder) => self.look_on_drive(&folder).await?,
                Err(problem) => {
                    self.status.notes = vec![format!("Drive was not checked: {problem}")];
                    return Ok(true);
                }
            }
        }
        let needs_mail = self.status.state >= State::Delivered || self.goal > State::Delivered;
        let looked = if needs_mail { self.look_in_mail(thoroughly).await } else { Ok(()) };
        if self.status.state >= self.goal { Ok(true) } else { looked.map(|()| false) }
    }

    async fn watched_folder(&mut self) -> Result<Result<FileId, FolderProblem>, google::Error> {
        if let Some(folder) = &self.folder {
            return Ok(Ok(folder.clone()));
        }
        let (google, folder) = (self.google, &self.mailbox.config.drive.folder);
        let found = google.retry(async || google.find_folder(folder).await).await?;
        self.folder = found.clone().ok();
        Ok(found)
    }

    /// Only a download counts: Drive lists a file before it has all of it, and its checksum can be absent.
    async fn look_on_drive(&mut self, folder: &FileId) -> Result<(), google::Error> {
        let (google, status, mut files) = (self.google, &mut self.status, Vec::new());
        for name in spellings(&status.name) {
            files.extend(google.retry(async || google.files_named(&name).await).await?);
        }
        files.retain(|file| !file.trashed && file.parents.contains(folder));
        let mut failure = Ok(());
        for file in files {
            match google.retry(async || google.download(&file.id).await).await {
                Ok(bytes) if Digest::of(&bytes) == status.sha256 => {
                    status.state = State::Delivered;
                    status.notes.clear();
                    // A copy can keep an old time, but no mail is about a file that Drive did not have yet.
                    if let Some(created) = file.created.filter(|_| status.origin != Origin::JustDropped) {
                        status.since = status.since.max(created);
                    }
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

    /// A receipt counts only once Drive has these bytes under the name.
    async fn look_in_mail(&mut self, thoroughly: bool) -> Result<(), google::Error> {
        let earliest = self.status.since.minus(CLOCK_ERROR);
        self.gather(earliest, thoroughly || !self.has_read_mail).await?;
        self.classify_new_mail();
        if !std::mem::replace(&mut self.has_read_mail, true) {
            self.correct_the_start(earliest);
        }
        let status = &mut self.status;
        let replies =
            self.replies.iter().filter(|((date, _), _)| *date >= status.since).map(|(_, reply)| reply);
        if status.state >= State::Delivered
            && replies.clone().any(|reply| reply.file(&status.name) == Given::Yes)
        {
            status.state = State::Received;
        }
        let said =
            replies.flat_map(own_sentences).filter(|sentence| forms::names_file(sentence, &status.name));
        status.notes.extend(charlie_wrote(said.collect()));
        status.notes.extend(self.mailbox.gap.as_ref().filter(|_| status.state < self.goal).map(Gap::note));
        Ok(())
    }

    async fn gather(&mut self, earliest: Timestamp, thoroughly: bool) -> Result<(), google::Error> {
        let mailbox = &mut self.mailbox;
        mailbox.gap = None;
        mailbox.catch_up(None, &[]).await?;
        let from_charlie = format!("from:{} after:{}", mailbox.config.charlie, earliest.as_second().max(0));
        // Long after the drop, the receipt is no longer among the newest of Charlie's mails.
        if thoroughly && mailbox.read_newest(&from_charlie, None).await? == NEWEST {
            for name in spellings(&self.status.name) {
                mailbox.search(&format!("{from_charlie} \"{}\"", name.replace('"', " "))).await?;
            }
        }
        Ok(())
    }

    fn classify_new_mail(&mut self) {
        let context = forms::Context { files: vec![&self.status.name], ..forms::Context::default() };
        for mail in self.mailbox.all() {
            if let Some(parsed) = &mail.parsed
                && parsed.author(&self.mailbox.config.charlie).0 == Some(Author::Charlie)
            {
                let key = (mail.headers.date, mail.headers.id.clone());
                self.replies.entry(key).or_insert_with(|| forms::classify(&parsed.text, &context));
            }
        }
    }

    /// The drop was timed by this machine's clock, which may be off. The first look at the mail gives Gmail's time.
    fn correct_the_start(&mut self, earliest: Timestamp) {
        let newest = self.replies.keys().map(|(date, _)| *date).fold(earliest, Timestamp::max);
        let (after_newest, status) = (newest.plus(SignedDuration::from_millis(1)), &mut self.status);
        // A mail that was there before Drive had the file is not about it.
        if status.state == State::None {
            status.since = status.since.max(after_newest);
        }
        // A mail that comes after this look came after the drop.
        if self.mailbox.gap.is_none() {
            status.since = status.since.min(after_newest);
        }
    }
}
