//! The [`Sender`], through which apps and the command line do everything.

use std::{panic, path::Path, sync::Arc, time::Duration};

use tokio::{runtime::Handle, sync::oneshot, task};

use super::{Draft, Error, FileStatus, Status, session::Session};
use crate::{
    config::Config,
    protocol::{EventId, State},
    support::clock::{Clock, TimeScale},
};

/// Sends events and files to Charlie from one Google account, and finds out what became of them.
///
/// It signs in when it first needs Google. Clones share the login, and calls may run at the same time.
/// The calls need a tokio runtime, and each holds one of its blocking threads.
///
/// ```
/// use charlie_harness::{Event, Sandbox, Sender, State};
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), charlie_harness::Error> {
/// let sandbox = Sandbox::start().await?;
/// let sender = sandbox.sender()?; // For the real Charlie: Sender::open("charlie-harness.toml")?
///
/// let sent = sender.send(Event::new("decision", "Record this decision.")).await?;
/// assert_eq!(sent.to_string(), "Sent to Charlie");
///
/// let status = sender.wait(&sent, State::Acted, Sender::USUAL_WAIT).await;
/// assert_eq!(status.state(), State::Acted);
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
pub struct Sender(Arc<Session>);

impl Sender {
    /// The protocol's five minutes for a reply, and 30 seconds for the mail to show.
    pub const USUAL_WAIT: Duration = Duration::from_secs(330);

    /// A sender for the account in a `charlie-harness.toml`.
    pub fn open(config: impl AsRef<Path>) -> Result<Self, Error> {
        let config = Config::load(Some(config.as_ref())).map_err(Error::other)?;
        Ok(Self::new(config, Clock::Real, TimeScale::NORMAL))
    }

    pub(crate) fn new(config: Config, clock: Clock, scale: TimeScale) -> Self {
        Self(Arc::new(Session::new(config, clock, scale)))
    }

    /// Checks an [`Event`](crate::Event) or a [`Draft`], and mails it at most once.
    ///
    /// The state is [`State::Delivered`], or [`State::None`] if Gmail's answer was lost and no copy showed
    /// in Sent. The mail may then have left or not: ask [`Self::status`] later, or send it again under the
    /// same `eventId`, which Charlie runs only once in 24 hours.
    pub async fn send(&self, draft: impl Into<Draft>) -> Result<Status, Error> {
        let draft = draft.into();
        self.on_blocking_thread(async move |session| session.send(draft).await).await
    }

    /// Watches the mailbox until `goal` is proven, a final [`Answer`](crate::Answer) comes, or `timeout` is over.
    /// It goes on after [`Answer::Waiting`](crate::Answer::Waiting), since the owner may yet say yes.
    ///
    /// After [`Self::send`], only what came after that send counts, so a repeated event shows as a
    /// duplicate. Trouble with Google is in [`Status::notes`], and never takes back what was proven.
    pub async fn wait(&self, known: &Status, goal: State, timeout: Duration) -> Status {
        self.wait_and_tell(known, goal, timeout, drop).await
    }

    /// As [`Self::wait`], and tells `on_look` what is known after each look.
    pub(crate) async fn wait_and_tell(
        &self,
        known: &Status,
        goal: State,
        timeout: Duration,
        on_look: impl Fn(Status) + Send + 'static,
    ) -> Status {
        let known = known.clone();
        self.on_blocking_thread(async move |session| session.wait(&known, goal, timeout, on_look).await).await
    }

    /// What the mailbox proves about an event now, whichever machine sent it.
    ///
    /// An id that is nowhere to be found has [`State::None`]. If Google fails, that is an error instead.
    pub async fn status(&self, id: EventId) -> Result<Status, Error> {
        self.on_blocking_thread(async move |session| session.status(id).await).await
    }

    /// Checks a file for secrets and writes it into the mirror in one step. It overwrites nothing, and
    /// needs no network.
    pub fn drop_file(&self, name: &str, bytes: &[u8]) -> Result<FileStatus, Error> {
        self.0.drop_file(name, bytes)
    }

    /// Watches until `goal` is proven or `timeout` is over. A file gets no further than [`State::Received`].
    ///
    /// Delivered needs the same bytes from the watched Drive folder. Received also needs Charlie's receipt,
    /// `File <name>: received.` Trouble with Google is in [`FileStatus::notes`].
    pub async fn wait_for_file(&self, known: &FileStatus, goal: State, timeout: Duration) -> FileStatus {
        let known = known.clone();
        self.on_blocking_thread(async move |session| session.watch_file(&known, goal, Some(timeout)).await)
            .await
    }

    /// Looks once for all that is proven about a file, however long a download takes.
    pub(crate) async fn file_status(&self, known: FileStatus) -> FileStatus {
        self.on_blocking_thread(async move |session| session.watch_file(&known, State::Received, None).await)
            .await
    }

    /// Runs `work` on a blocking thread, until it ends or the caller stops waiting.
    ///
    /// That keeps disk writes and long scans off a web server's workers. It also makes our futures `Send`,
    /// which the compiler cannot prove of the async closures in `google`.
    async fn on_blocking_thread<T: Send + 'static>(
        &self,
        work: impl AsyncFnOnce(Arc<Session>) -> T + Send + 'static,
    ) -> T {
        let (session, runtime) = (self.0.clone(), Handle::current());
        let (_waiting, abandoned) = oneshot::channel::<()>();
        let thread = task::spawn_blocking(move || {
            runtime.block_on(async {
                tokio::select! {
                    biased;
                    _ = abandoned => None,
                    result = work(session) => Some(result),
                }
            })
        });
        match thread.await {
            Ok(Some(result)) => result,
            Err(error) if error.is_panic() => panic::resume_unwind(error.into_panic()),
            // The runtime is shutting down, and is about to drop the caller too.
            _ => std::future::pending().await,
        }
    }
}
