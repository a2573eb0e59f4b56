//! What a [`Sender`](super::Sender) does in each call. The calls are documented there.

use std::time::Duration;

use jiff::SignedDuration;
use tokio::sync::OnceCell;

use super::{
    Draft, Error, FileStatus, Status,
    check::StatusCheck,
    deliver::deliver,
    file::FileCheck,
    ledger::{Ledger, SendRecord},
    wait,
};
use crate::{
    config::Config,
    google::{Delivery, Google, mirror, preflight},
    protocol::{EventId, State, secrets},
    support::clock::{Clock, TimeScale},
};

#[derive(Debug)]
pub struct Session {
    config: Config,
    clock: Clock,
    scale: TimeScale,
    google: OnceCell<Google>,
}

impl Session {
    pub fn new(config: Config, clock: Clock, scale: TimeScale) -> Self {
        Self { config, clock, scale, google: OnceCell::new() }
    }

    pub async fn send(&self, draft: Draft) -> Result<Status, Error> {
        let id = draft.event_id();
        let mail = draft.into_mail(&self.config.account, &self.config.charlie, self.clock.now())?;
        let raw = mail.to_bytes().map_err(Error::refused)?;

        let google = self.google().await?;
        let history_id =
            google.retry(async || google.profile().await).await.map_err(Error::google)?.history_id;
        let mut attempt = SendRecord {
            send_id: mail.send_id,
            at: self.clock.now(),
            history_id,
            subject: mail.subject,
            body: mail.body,
            message: None,
            thread: None,
        };
        let ledger = Ledger::of(&self.config, id);
        ledger.record(&attempt).map_err(|cause| {
            let folder = ledger.folder.display();
            Error::Setup(format!("cannot write to {folder}: {cause}; nothing was sent; check `state_dir`"))
        })?;

        let mut status = Status::new(id, State::None);
        match deliver(google, &mut attempt, &raw).await {
            Delivery::Sent => {
                // The intent is on record, and from that `status` can find the mail again.
                let _ = ledger.record(&attempt);
                status.state = State::Delivered;
            }
            Delivery::AnswerLost(cause) => status.notes.push(format!(
                "It is unknown whether the mail left, and it was not sent again. No copy was found in Sent \
                 after this: {cause}. Check its status, or send it again under the same eventId."
            )),
            Delivery::Refused(error) => {
                ledger.forget(&attempt);
                return Err(Error::other(anyhow::Error::from(error).context("the event was not sent")));
            }
        }
        Ok(Status { attempt: Some(attempt), ..status })
    }

    pub async fn wait(&self, known: &Status, goal: State, timeout: Duration) -> Status {
        if known.settles(goal) {
            return known.clone();
        }
        let (found, trouble) = match self.google().await {
            Ok(google) => {
                let id = known.event_id;
                let mut check = match &known.attempt {
                    Some(attempt) => StatusCheck::of_send(google, &self.config, id, attempt, goal),
                    None => self.check(google, id, goal),
                };
                let polled =
                    wait::poll(google, signed(timeout), async |thoroughly| check.look(thoroughly).await)
                        .await;
                (Some(check.status()), polled.err().map(Error::google))
            }
            Err(error) => (None, Some(error)),
        };
        let is_news = |found: &Status| {
            found.answer.is_some() || (found.state >= known.state && found.state > State::None)
        };
        let mut status = found.filter(is_news).unwrap_or_else(|| known.clone());
        status.fell_short = !status.settles(goal);
        status
            .notes
            .extend(trouble.map(|error| format!("The mailbox could not be read to the end: {error}")));
        status
    }

    pub async fn status(&self, id: EventId) -> Result<Status, Error> {
        let mut check = self.check(self.google().await?, id, State::Acted);
        check.survey().await.map_err(Error::google)?;
        Ok(check.status())
    }

    pub fn drop_file(&self, name: &str, bytes: &[u8]) -> Result<FileStatus, Error> {
        secrets::check_file("the file", name, bytes).map_err(Error::refused)?;
        let folder = preflight::mirror(&self.config).map_err(Error::other)?;
        let dropped_at = self.clock.now();
        let path = mirror::place(folder, name, bytes).map_err(Error::mirror)?;
        Ok(FileStatus::placed(name, path, bytes, dropped_at))
    }

    /// With no `timeout`, it looks once.
    pub async fn watch_file(&self, known: &FileStatus, goal: State, timeout: Option<Duration>) -> FileStatus {
        let mut status = known.clone();
        status.notes.clear();
        let trouble = match self.google().await {
            Ok(google) => {
                let mut watch = FileCheck::new(google, &self.config, status, goal);
                let polled = match timeout {
                    Some(timeout) => {
                        wait::poll(google, signed(timeout), async |thoroughly| watch.look(thoroughly).await)
                            .await
                    }
                    None => watch.look(true).await.map(drop),
                };
                status = watch.status;
                polled.err().map(Error::google)
            }
            Err(error) => Some(error),
        };
        status.notes.extend(trouble.map(|error| format!("Google could not be checked to the end: {error}")));
        status
    }

    fn check<'a>(&'a self, google: &'a Google, id: EventId, goal: State) -> StatusCheck<'a> {
        StatusCheck::of_event(google, &self.config, id, &Ledger::of(&self.config, id).attempts(), goal)
    }

    async fn google(&self) -> Result<&Google, Error> {
        let sign_in = || preflight::account(&self.config, &self.clock, self.scale);
        self.google.get_or_try_init(sign_in).await.map_err(Error::other)
    }
}

fn signed(duration: Duration) -> SignedDuration {
    duration.try_into().unwrap_or(SignedDuration::MAX)
}
