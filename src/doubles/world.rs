//! Starts the doubles on loopback, and reports what they were asked.

use std::{
    net::{Ipv4Addr, TcpListener},
    path::PathBuf,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use anyhow::Context;
use wiremock::{Mock, MockServer, Request, Times, matchers};

use super::{
    behaviour::Behaviour, folder::Folder, options::Options, routes::ROUTES, server::Server, stage::Stage,
    stats::Stats, wire::Relay,
};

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
        for &route in ROUTES {
            let server = server.clone();
            let answer = move |request: &Request| lock(&server).answer(route.call(request), request);
            route.matchers().respond_with(answer).mount(&mock).await;
        }
        let shared = server.clone();
        Mock::given(matchers::any())
            .respond_with(move |request: &Request| lock(&shared).turn_away(request))
            .named("a call that the doubles do not model")
            .expect(if options.strict { Times::from(0) } else { Times::from(0..) })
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
