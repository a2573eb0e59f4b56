//! What a [`Sender`](super::Sender) does in each call. The calls are documented there.

use std::time::Duration;

use jiff::SignedDuration;
use tokio::sync::OnceCell;

use super::{
    Draft, Error, FileStatus, Status,
    deliver::deliver,
    event_mail::EventMail,
    file_watch::FileWatch,
    gather,
    ledger::{Ledger, SendRecord},
    mailbox::{Gap, Mailbox, Pace},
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
        match deliver(google, &self.config, &mut attempt, &raw).await {
            Delivery::Sent => {
                // If this write fails, `status` still finds the mail from the record that was written above.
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

    pub async fn wait(
        &self,
        known: &Status,
        goal: State,
        timeout: Duration,
        on_look: impl Fn(Status),
    ) -> Status {
        if known.settles(goal) {
            return known.clone();
        }
        let mut event = match &known.attempt {
            Some(attempt) => EventMail::of_send(known.event_id, attempt.clone()),
            None => self.event_mail(known.event_id),
        };
        let mut status = known.clone();
        let polled = async {
            let google = self.google().await?;
            let mut mailbox = Mailbox::new(google, &self.config, Pace::Quick);
            let look = async |thoroughly| {
                let gathered = match thoroughly {
                    true => gather::all(&mut mailbox, &mut event).await,
                    false => gather::newest(&mut mailbox, &mut event).await,
                };
                status = best_of(known, status_of(&mut event, &mailbox));
                on_look(status.clone());
                if status.settles(goal) { Ok(true) } else { gathered.map(|()| false) }
            };
            let polled = wait::poll(google, signed(timeout), look).await;
            // The last look may have been cut short after it had read something.
            status = best_of(known, status_of(&mut event, &mailbox));
            polled.map_err(Error::google)
        };
        let trouble = polled.await.err();
        status.fell_short = !status.settles(goal);
        status
            .notes
            .extend(trouble.map(|error| format!("The mailbox could not be read to the end: {error}")));
        status
    }

    pub async fn status(&self, id: EventId) -> Result<Status, Error> {
        let mut mailbox = Mailbox::new(self.google().await?, &self.config, Pace::Quick);
        let mut event = self.event_mail(id);
        gather::all(&mut mailbox, &mut event).await.map_err(Error::google)?;
        Ok(status_of(&mut event, &mailbox))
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
                let mut watch = FileWatch::new(google, &self.config, status, goal);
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

    fn event_mail(&self, id: EventId) -> EventMail {
        EventMail::of_event(id, Ledger::of(&self.config, id).attempts())
    }

    async fn google(&self) -> Result<&Google, Error> {
        let sign_in = || preflight::account(&self.config, &self.clock, self.scale);
        self.google.get_or_try_init(sign_in).await.map_err(Error::other)
    }
}

/// What the mail that has been read proves, with a note if that was not all.
fn status_of(event: &mut EventMail, mailbox: &Mailbox) -> Status {
    event.update(mailbox);
    let mut status = event.status();
    // Other people's mail is no longer of interest once the event has ended.
    let gap = mailbox.gap.as_ref().filter(|gap| **gap != Gap::TooMuch || !status.settles(State::Acted));
    status.notes.extend(gap.map(Gap::note));
    status
}

/// A look that finds less than is known takes nothing back, unless it finds an answer such as a bounce.
fn best_of(known: &Status, found: Status) -> Status {
    let is_news = found.answer.is_some() || (found.state >= known.state && found.state > State::None);
    if is_news { found } else { known.clone() }
}

fn signed(duration: Duration) -> SignedDuration {
    duration.try_into().unwrap_or(SignedDuration::MAX)
}
