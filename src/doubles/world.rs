//! Starts the doubles on loopback, and reports what they were asked.

use std::{
    ffi::OsString,
    net::{Ipv4Addr, TcpListener},
    path::PathBuf,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use anyhow::Context;
use wiremock::{Mock, MockServer, Request, Times, matchers};

use super::{
    CHARLIE, behaviour::Behaviour, folder::Folder, oauth::ACCESS_TOKEN, options::Options, routes::ROUTES,
    script::Act, server::Server, state::WorldState, stats::Stats, traffic::Traffic, wire::Relay,
};
use crate::scenario::Scenario;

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
        let state = WorldState::new(behaviour, &options, folder.mirror())?;
        let server = Arc::new(Mutex::new(Server::new(state, &options)));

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

    pub fn behaviour_name(&self) -> String {
        lock(&self.server).state.behaviour.name.clone()
    }

    pub fn stats(&self) -> Stats {
        lock(&self.server).stats()
    }

    /// The environment by which another program finds this world.
    pub fn variables(&self) -> [(&'static str, OsString); 6] {
        [
            ("CHARLIE_ENDPOINT", self.endpoint().into()),
            ("CHARLIE_ACCESS_TOKEN", ACCESS_TOKEN.into()),
            ("CHARLIE_CREDENTIALS", self.folder.login().into()),
            ("CHARLIE_ADDRESS", CHARLIE.into()),
            ("CHARLIE_MIRROR", self.mirror_path().into()),
            ("CHARLIE_CONFIG", self.config_path().into()),
        ]
    }

    /// Plays what has come due, and gives all that has happened since the last call.
    pub fn traffic(&self) -> Vec<Traffic> {
        let state = &mut lock(&self.server).state;
        let now = state.clock.true_time();
        state.look_at_mirror(now);
        state.catch_up(now);
        state.log.take()
    }

    /// Says which scenario a run is about to perform, for a behaviour that has no cue.
    pub fn begin(&self, scenario: &Scenario) {
        lock(&self.server).state.behaviour.begin(scenario);
    }

    /// Charlie does this about the next mail or file, in place of what the behaviour says.
    pub fn answer_next_with(&self, acts: Vec<Act>) {
        lock(&self.server).state.next_answer = Some(acts);
    }

    /// Whether Charlie waits for its owner's yes.
    pub fn is_holding(&self) -> bool {
        lock(&self.server).state.is_holding()
    }

    /// The owner says yes in chat to the last event that Charlie held.
    pub fn say_yes(&self) {
        lock(&self.server).state.say_yes();
    }

    /// An error if the behaviour has made no difference so far.
    pub fn check_fired(&self) -> anyhow::Result<()> {
        let state = &mut lock(&self.server).state;
        state.look_at_mirror(state.clock.true_time());
        state.behaviour.check_fired(state.has_fired, state.cued_at.is_some())
    }
}

fn listen(port: u16) -> anyhow::Result<TcpListener> {
    TcpListener::bind((Ipv4Addr::LOCALHOST, port))
        .with_context(|| format!("cannot listen on port {port} of 127.0.0.1; choose another port"))
}

fn lock(server: &Mutex<Server>) -> MutexGuard<'_, Server> {
    server.lock().unwrap_or_else(PoisonError::into_inner)
}
