//! The doubles, for trying the library with no account and for an app's own tests.

use std::{
    fmt,
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread,
};

use jiff::{SignedDuration, Timestamp};
use tempfile::TempDir;

use super::{Error, Sender};
use crate::{
    config::Config,
    doubles::{self, Act, Action, Behaviour, Options, SentMail, World},
    evidence::Verdict,
    run::{Plan, Simulation},
    scenario::Scenario,
    support::{
        clock::{Clock, TimeScale},
        text,
    },
};

/// A simulated Google and Charlie on loopback, for examples and an app's own tests.
///
/// Its time is simulated too, so a wait of minutes takes moments. It stops when dropped, and says
/// nothing about the real Charlie.
///
/// ```
/// use charlie_harness::{Event, Sandbox, Sender, State, Verdict};
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), charlie_harness::Error> {
/// let sandbox = Sandbox::replying(["Event {{id}}: blocked - no budget"]).await?;
/// let sender = sandbox.sender()?;
///
/// let sent = sender.send(Event::new("order", "Order the toner.")).await?;
/// let status = sender.wait(&sent, State::Acted, Sender::USUAL_WAIT).await;
/// assert_eq!(status.to_string(), "Blocked: no budget");
/// assert_eq!(sandbox.sent()[0].subject, format!("[EVENT] order - {}", sent.event_id()));
///
/// let graded = sandbox.run_scenario("scenarios/decision.toml").await?;
/// assert_eq!(graded.verdict, Verdict::Fail, "{:?}", graded.reasons);
/// # Ok(()) }
/// ```
///
/// # Panics
///
/// Dropping it panics if its behaviour never fired, as when no event held the behaviour's cue. The test
/// would otherwise pass against a Charlie that did nothing wrong.
pub struct Sandbox {
    pub(super) world: Arc<World>,
    pub(super) clock: Clock,
    /// Whether an error has already said that the behaviour never fired.
    is_reported: AtomicBool,
}

/// What came of [`Sandbox::run_scenario`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Graded {
    /// The worst of the criteria's verdicts.
    pub verdict: Verdict,
    /// The id and the reason of each criterion that did not pass.
    pub reasons: Vec<String>,
}

impl Sandbox {
    /// Starts one in which Charlie follows the protocol.
    pub async fn start() -> Result<Self, Error> {
        Self::simulate(Behaviour::CONFORMING).await
    }

    /// Starts one with a behaviour that `charlie-harness list` names, such as `decision-blocked`, or with
    /// the one in a TOML file at this path.
    pub async fn simulate(behaviour: &str) -> Result<Self, Error> {
        Self::with(&doubles::load(behaviour).map_err(Error::other)?, |options| options).await
    }

    /// Starts one in which Charlie answers every event with these mails, 20 seconds apart. With none it is
    /// silent. `{{id}}` stands for the `eventId`, and a repeated event still gets the duplicate receipt.
    pub async fn replying(texts: impl IntoIterator<Item = impl Into<String>>) -> Result<Self, Error> {
        let act = |(number, text): (i64, String)| Act {
            after: SignedDuration::from_secs(20 * number),
            action: Action::Say(text),
        };
        let acts = (1..).zip(texts.into_iter().map(Into::into)).map(act).collect();
        Self::with(&Behaviour::answering("scripted replies", acts).map_err(Error::other)?, |options| options)
            .await
    }

    pub(super) async fn with(
        behaviour: &Behaviour,
        change: impl FnOnce(Options) -> Options,
    ) -> Result<Self, Error> {
        let clock = Clock::virtual_from(Timestamp::now());
        let world =
            World::start(behaviour, change(Options::new(clock.clone()))).await.map_err(Error::other)?;
        Ok(Self { world: Arc::new(world), clock, is_reported: AtomicBool::new(false) })
    }

    /// A sender for the simulated account.
    pub fn sender(&self) -> Result<Sender, Error> {
        let config = Config::load(Some(&self.world.config_path())).map_err(Error::other)?;
        Ok(Sender::new(config, self.clock.clone(), TimeScale::NORMAL))
    }

    /// Every mail that has left the simulated account, oldest first.
    pub fn sent(&self) -> Vec<SentMail> {
        self.world.stats().sent
    }

    /// Runs a scenario file against this Charlie, and grades it. No report is kept.
    ///
    /// It is an error if the behaviour has not fired by the end. The future is not `Send`.
    pub async fn run_scenario(&self, path: impl AsRef<Path>) -> Result<Graded, Error> {
        let graded = Box::pin(self.grade(path.as_ref())).await;
        self.is_reported.fetch_or(graded.is_err(), Ordering::Relaxed);
        graded.map_err(Error::other)
    }

    async fn grade(&self, path: &Path) -> anyhow::Result<Graded> {
        let scenarios = vec![Scenario::parse(&path.display().to_string(), &text::read(path)?)?];
        let plan = Plan { scenarios, rounds: 1, scale: TimeScale::NORMAL, allow_injection: true };
        let simulation = Simulation::in_world(self.world.clone(), self.clock.clone(), plan.scale).await?;
        let out = TempDir::new()?;
        let results = simulation.run(&plan, out.path(), None, std::future::pending()).await?.report.results;
        self.world.check_fired()?;
        let criteria = results.scenarios.iter().flat_map(|scenario| &scenario.criteria);
        let unmet = criteria.filter(|criterion| criterion.finding.verdict != Verdict::Pass);
        let reasons =
            unmet.map(|criterion| format!("{}: {}", criterion.id, criterion.finding.reason)).collect();
        Ok(Graded { verdict: results.verdict, reasons })
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        if let Err(error) = self.world.check_fired()
            && !*self.is_reported.get_mut()
            && !thread::panicking()
        {
            panic!("{error}");
        }
    }
}

impl fmt::Debug for Sandbox {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sandbox").field("endpoint", &self.world.endpoint()).finish_non_exhaustive()
    }
}
