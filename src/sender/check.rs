//! Looks through the mailbox for the mail about one event.

use jiff::SignedDuration;

use super::{Answer, Status, event_mail::EventMail, ledger::SendRecord, search::MailSearch};
use crate::{
    config::Config,
    google::{self, Google, Label},
    protocol::{Address, EventId, State},
    support::clock::Shift,
};

const BEHIND: &str = "Not all of the mail that has come since the send was read.";

/// How far this machine's clock may be from Gmail's.
const CLOCK_ERROR: SignedDuration = SignedDuration::from_hours(1);

/// How many looks' worth of the history one survey reads.
const HISTORY_ROUNDS: usize = 3;

pub struct StatusCheck<'a> {
    search: MailSearch<'a, EventMail<'a>>,
    charlie: &'a Address,
    /// The state at which a wait is over.
    goal: State,
    /// The one send that this is about, if it is not about the event as a whole.
    attempt: Option<&'a SendRecord>,
    /// Whether Gmail has been asked for the time of that send.
    is_dated: bool,
}

impl<'a> StatusCheck<'a> {
    /// Into everything that ever came of `id`, whoever sent it.
    pub fn of_event(
        google: &'a Google,
        config: &'a Config,
        id: EventId,
        attempts: &[SendRecord],
        goal: State,
    ) -> Self {
        let mail = EventMail::new(id, config, attempts);
        let search =
            MailSearch::new(google, mail, attempts.first().map(|first| first.history_id.clone()), None);
        Self { search, charlie: &config.charlie, goal, attempt: None, is_dated: false }
    }

    /// Into what came after one send.
    pub fn of_send(
        google: &'a Google,
        config: &'a Config,
        id: EventId,
        attempt: &'a SendRecord,
        goal: State,
    ) -> Self {
        let mail = EventMail::new(id, config, std::slice::from_ref(attempt));
        let search = MailSearch::new(google, mail, Some(attempt.history_id.clone()), Some(attempt.at));
        Self { search, charlie: &config.charlie, goal, attempt: Some(attempt), is_dated: false }
    }

    /// Reads from every source, the likeliest first, and stops once Charlie is known to have acted on the only copy.
    pub async fn survey(&mut self) -> Result<(), google::Error> {
        self.sweep(HISTORY_ROUNDS).await
    }

    async fn sweep(&mut self, history_rounds: usize) -> Result<(), google::Error> {
        if let Some(message) =
            self.attempt.and_then(|attempt| attempt.message.as_ref()).filter(|_| !self.is_dated)
        {
            self.search.start_at(message).await?;
            self.is_dated = true;
        }
        self.search.list(&format!("\"{}\"", self.mail().id), None).await?;
        // Search can lag for days, so nothing below relies on it alone.
        if self.mail().sent_texts.is_empty() {
            self.search.list("", Some(Label::Sent)).await?;
        }
        self.search.read_threads().await?;
        if matches!(self.status().answer, Some(Answer::Done(_))) && self.mail().copies() < 2 {
            return Ok(());
        }
        for _ in 0..history_rounds {
            self.search.follow().await?;
            if !self.search.is_behind() {
                break;
            }
        }
        // No reply is much older than its event, so the lists can stop there.
        self.search.skip_before(self.mail().first_sent.map(|first| first.minus(CLOCK_ERROR)));
        self.search.list("", None).await?;
        self.search.list(&format!("from:{}", self.charlie), None).await
    }

    fn mail(&self) -> &EventMail<'a> {
        &self.search.found.collector
    }

    pub fn status(&self) -> Status {
        let mut status = Status { attempt: self.attempt.cloned(), ..self.mail().status() };
        if self.search.is_behind() && status.answer.is_none() {
            status.notes.push(BEHIND.to_owned());
        }
        status
    }

    /// Looks once, and says whether the wait is over.
    pub async fn look(&mut self, thoroughly: bool) -> Result<bool, google::Error> {
        let has_gap = self.search.follow().await?;
        if (thoroughly || has_gap) && !self.status().settles(self.goal) {
            // Each look has had its own round of the history.
            self.sweep(0).await?;
        }
        Ok(self.status().settles(self.goal))
    }
}
