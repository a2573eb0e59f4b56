//! Starts the doubles on loopback, and reports what they were asked.

use std::{
    net::{Ipv4Addr, TcpListener},
    path::PathBuf,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use anyhow::Context;
use wiremock::{Mock, MockServer, Request, matchers};

use super::{behaviour::Behaviour, folder::Folder, server::Server, stage::Stage, wire::Relay};
use crate::support::clock::{Clock, TimeScale};

#[derive(Clone, Debug)]
pub struct Options {
    pub clock: Clock,
    /// Multiplies every delay.
    pub scale: TimeScale,
    /// Decides which pages are short, and when a flaky Charlie strays.
    pub seed: u64,
    /// Where the config, the logins and the mirror go. Else a temporary folder that lives as long as the world.
    pub dir: Option<PathBuf>,
    /// More unrelated mail, from before the run.
    pub old_messages: usize,
    /// Unrelated mail that arrives in the first ten minutes.
    pub flood: usize,
}

impl Options {
    pub fn new(clock: Clock) -> Self {
        Self { clock, scale: TimeScale::NORMAL, seed: 0, dir: None, old_messages: 0, flood: 0 }
    }
}

/// What the doubles have been asked so far.
#[derive(Clone, Debug)]
#[cfg_attr(not(test), expect(dead_code, reason = "only tests look at single requests and mails"))]
pub struct Stats {
    /// Quota units, over both mailboxes.
    pub gmail_units: u64,
    /// The most units that one mailbox was asked for in any minute.
    pub peak_units_per_minute: u64,
    pub requests: u64,
    /// What really went out through `messages.send`, whatever the client was told.
    pub sent: Vec<SentMail>,
}

#[derive(Clone, Debug)]
#[cfg_attr(not(test), expect(dead_code, reason = "only tests look at single mails"))]
pub struct SentMail {
    /// To, Cc and Bcc, joined by commas.
    pub to: String,
    /// The bytes as they were uploaded.
    pub raw: Vec<u8>,
}

/// Gmail, Drive, Google's sign-in and Charlie. They are served until this is dropped.
pub struct World {
    server: Arc<Mutex<Server>>,
    endpoint: String,
    _relay: Option<Relay>,
    _mock: MockServer,
    folder: Folder,
}

impl World {
    /// Serves on any free port.
    pub async fn start(behaviour: &Behaviour, options: Options) -> anyhow::Result<Self> {
        Self::start_on(0, behaviour, options).await
    }

    pub async fn start_on(port: u16, behaviour: &Behaviour, options: Options) -> anyhow::Result<Self> {
        let front = listen(port)?;
        let endpoint = format!("http://{}/", front.local_addr()?);
        let folder = Folder::claim(options.dir.as_deref())?;
        let stage = Stage::new(behaviour, &options, folder.mirror())?;
        let server = Arc::new(Mutex::new(Server::new(stage, &options)));

        let (listener, relay) = if behaviour.faults.iter().any(|fault| fault.trouble.breaks_connections()) {
            let back = listen(0)?;
            let relay = Relay::start(front, back.local_addr()?).context("cannot start the doubles' relay")?;
            (back, Some(relay))
        } else {
            (front, None)
        };
        let mock = MockServer::builder().listener(listener).disable_request_recording().start().await;
        let shared = server.clone();
        Mock::given(matchers::any())
            .respond_with(move |request: &Request| lock(&shared).answer(request))
            .mount(&mock)
            .await;

        folder
            .furnish(behaviour, &endpoint)
            .with_context(|| format!("cannot write {}", folder.config().display()))?;
        Ok(Self { server, endpoint, _relay: relay, _mock: mock, folder })
    }

    /// A `charlie-harness.toml` for this world.
    pub fn config_path(&self) -> PathBuf {
        self.folder.config()
    }

    /// A Desktop-type OAuth client, for `login`.
    pub fn client_secret_path(&self) -> PathBuf {
        self.folder.client()
    }

    /// The folder that the simulated Drive for desktop syncs.
    pub fn mirror_path(&self) -> PathBuf {
        self.folder.mirror()
    }

    /// The address of every API, with its trailing slash.
    pub fn endpoint(&self) -> &str {
        &self.endpoint
    }

    pub fn stats(&self) -> Stats {
        lock(&self.server).stats()
    }
}

fn listen(port: u16) -> anyhow::Result<TcpListener> {
    TcpListener::bind((Ipv4Addr::LOCALHOST, port))
        .with_context(|| format!("cannot listen on port {port} of 127.0.0.1; choose another port"))
}

fn lock(server: &Mutex<Server>) -> MutexGuard<'_, Server> {
    server.lock().unwrap_or_else(PoisonError::into_inner)
}
