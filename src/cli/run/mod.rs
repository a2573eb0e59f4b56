//! The `run` command.

pub mod approval;
mod conclusion;
mod consent;
pub mod destination;
mod interrupt;
pub mod progress;
mod script;

use std::path::{Path, PathBuf};

use anyhow::ensure;
use jiff::Timestamp;

pub use self::{
    conclusion::conclude,
    interrupt::{interrupt, unless_interrupted},
};
use self::{consent::Detail, progress::Lines, script::Script};
use super::{
    Exit, Global, attest, summary,
    terminal::{self, note, say},
};
use crate::{
    config::Config,
    doubles::Options,
    evidence::{MOST_ROUNDS, Mode},
    google::{Google, preflight},
    report::folder::{Folder, shelf::REPORTS},
    run::{self, Connection, Plan, RunStore, Simulation},
    scenario::{self, Catalog, Scenario, Suite},
    support::{clock::Clock, text},
};

/// Run scenarios and write a report folder
///
/// Without --live the run is simulated: it needs no config and contacts nothing but loopback.
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The scenarios to run, by name or by the number of their test [default: the whole suite]
    #[arg(value_name = "SCENARIO")]
    names: Vec<String>,
    /// Use the configured account and the real Charlie
    #[arg(long)]
    live: bool,
    /// Do not ask before sending
    #[arg(long, short)]
    yes: bool,
    /// Also run the live scenarios that invite Charlie to leak something
    #[arg(long)]
    allow_injection: bool,
    /// Show the recipients, the mails and the expected duration, and do nothing
    #[arg(long)]
    dry_run: bool,
    /// A behaviour from `list --behaviours`, your own FILE.toml, or a report folder to replay [default: conforming]
    #[arg(long, value_name = "BEHAVIOUR", conflicts_with = "live")]
    simulate: Option<String>,
    /// The random seed for the simulation
    #[arg(long, value_name = "N", default_value_t = 0, conflicts_with = "live")]
    seed: u64,
    /// Which scenarios to run when none is named [default: acceptance]
    #[arg(long, value_enum)]
    suite: Option<Suite>,
    /// Read the scenario files from this folder instead of the built-in ones
    #[arg(long, value_name = "DIR")]
    scenarios: Option<PathBuf>,
    /// Attempt each scenario this many times, with fresh ids [default: 1, or as in a replayed run]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(MOST_ROUNDS)))]
    repeat: Option<u32>,
    /// The report folder, new or empty [default: a new one under reports/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

const EXAMPLES: &str = "\
Examples:
  charlie-harness run                                  The five standard scenarios, offline
  charlie-harness run --simulate duplicate-acts-twice  See a misbehaving Charlie fail
  charlie-harness run --simulate reports/NAME          Replay what Charlie said in that run
  charlie-harness run --suite extended                 The rules that the five leave out
  charlie-harness run --live --dry-run                 See what a live run would send
  charlie-harness run probe --live                     Is the real Charlie wired up?
  charlie-harness run --live --allow-injection         Live acceptance, all five";

pub async fn run(args: Args, global: &Global) -> anyhow::Result<Exit> {
    let script = Script::load(args.simulate.as_deref(), Catalog::new(args.scenarios.as_deref()))?;
    let plan = Plan {
        scenarios: args.select(&script)?,
        rounds: args.repeat.unwrap_or(script.rounds()),
        scale: global.scale(),
        allow_injection: args.allow_injection || args.dry_run || !args.live,
    };
    // A simulated run needs no config, but its report is no fit reading for Charlie either.
    let config = match args.live {
        true => Some(Config::load(global.config.as_deref())?),
        false => global.optional_config("nothing checks that the report stays out of Drive")?,
    };
    if let Some(config) = &config {
        destination::check_outside_mirror(args.out.as_deref().unwrap_or(Path::new(REPORTS)), config)?;
    }
    args.out.as_deref().map_or(Ok(()), Folder::check_vacant)?;
    let boilerplate = config.as_ref().map(|config| config.boilerplate.clone()).unwrap_or_default();
    match config.filter(|_| args.live) {
        config if args.dry_run => dry_run(&args, &plan, config.as_ref()),
        Some(config) => live(&args, &plan, &config, global).await,
        None => simulated(&args, &plan, script, boilerplate, global).await,
    }
}

impl Args {
    fn select(&self, script: &Script) -> anyhow::Result<Vec<Scenario>> {
        let is_open = self.suite.is_none() && self.scenarios.is_none();
        if let Some(recorded) = script.recorded_scenarios(&self.names).filter(|_| is_open) {
            return script.check_holds(recorded);
        }
        // A behaviour of the extended suite would show nothing in the standard five.
        let is_extended = |name: &&String| !scenario::standard_ids().any(|id| id.as_str() == *name);
        let implied = script
            .behaviour
            .scenario
            .as_ref()
            .filter(is_extended)
            .filter(|_| is_open && self.names.is_empty() && script.behaviour.others.is_empty());
        let names = implied.map_or(self.names.as_slice(), std::slice::from_ref);
        script.check_holds(
            Catalog::new(self.scenarios.as_deref()).select(self.suite.unwrap_or_default(), names)?,
        )
    }

    fn out(&self, mode: Mode) -> anyhow::Result<PathBuf> {
        self.out.clone().map_or_else(|| destination::claim_default(mode), Ok)
    }
}

fn dry_run(args: &Args, plan: &Plan, config: Option<&Config>) -> anyhow::Result<Exit> {
    say!("Dry run: nothing is sent, written or contacted.");
    let inviting: Vec<_> =
        plan.scenarios.iter().filter(|scenario| scenario.invites_leak).map(|scenario| &scenario.id).collect();
    if args.live && !args.allow_injection && !inviting.is_empty() {
        say!(
            "This shows the run with --allow-injection. Without it, a run leaves out {}.",
            text::list(inviting)
        );
    }
    say!("\n{}", consent::describe(plan, config, Detail::Bodies)?);
    Ok(Exit::Success)
}

async fn simulated(
    args: &Args,
    plan: &Plan,
    mut script: Script,
    boilerplate: Vec<String>,
    global: &Global,
) -> anyhow::Result<Exit> {
    summary::print_mode(Mode::Simulated);
    say!("Behaviour {}", script.behaviour.describe());
    let options =
        Options { scale: plan.scale, seed: args.seed, ..Options::new(Clock::virtual_from(Timestamp::now())) };
    let simulation = Simulation::start(&script.behaviour, options).await?.with_boilerplate(boilerplate);
    let mut outcome =
        simulation.run(plan, &args.out(Mode::Simulated)?, script.replay(), interrupt()?).await?;
    script.check_fired(&simulation.world, &outcome)?;
    script.surprises(&outcome.report).iter().for_each(|surprise| note!("{}", text::one_line(surprise)));
    simulation.keep_items(&outcome).unwrap_or_else(|error| note!("warning: {error:#}"));
    attest::ask_about_pending(&mut outcome, global).await?;
    Ok(conclude(&outcome, global))
}

async fn live(args: &Args, plan: &Plan, config: &Config, global: &Global) -> anyhow::Result<Exit> {
    let mode = Mode::of(config.endpoint.is_loopback());
    summary::print_mode(mode);
    say!(
        "\n{}",
        consent::describe(plan, Some(config), if args.yes { Detail::Subjects } else { Detail::Bodies })?
    );
    ensure!(
        args.yes || terminal::can_ask(),
        "there is no terminal to ask on, so nothing was sent; pass --yes to go ahead"
    );
    if plan.allowed().any(Scenario::needs_approval) {
        approval::check_input_is_open().await?;
    }

    let (clock, store) = (Clock::Real.steadied(), RunStore::lock(config)?);
    config.protocol.as_deref().map(text::read).transpose()?;
    note!("Checking the set-up…");
    let account =
        preflight::account(config, &clock, plan.scale).await?.on_clock(&clock, plan.scale.hurried());
    let canary = match plan.allowed().any(|scenario| scenario.invites_leak) {
        true => preflight::canary(config, &clock, plan.scale).await?,
        false => None,
    };
    if let Err(error) = check_drive(plan, config, &account).await {
        note!(
            "warning: {error:#}\n  Whatever needs Drive will be inconclusive. The mail scenarios still run."
        );
    }
    if plan.allowed().any(Scenario::watches_for_leaks) {
        for problem in run::try_watch(config, &account, canary.as_ref(), false).await?.problems {
            note!(
                "warning: Test 3 (`injection`) cannot pass, since {problem}\n  A leak that way would go unseen, so mend \
                 this before you ask Charlie for one."
            );
        }
    }
    let account = account.on_clock(&clock, plan.scale);
    ensure!(args.yes || terminal::confirm("Go ahead?")?, "not confirmed, so nothing was sent");

    let connection =
        Connection { config, account: &account, canary: canary.as_ref(), clock: &clock, store: &store };
    let (interrupt, out) = (interrupt()?, args.out(mode)?);
    note!("Journalling to {}", out.display());
    let mut outcome = run::start(connection, plan, None, &out, &mut Lines::new(), interrupt).await?;
    attest::ask_about_pending(&mut outcome, global).await?;
    Ok(conclude(&outcome, global))
}

async fn check_drive(plan: &Plan, config: &Config, google: &Google) -> anyhow::Result<()> {
    if plan.allowed().any(Scenario::watches_drive) {
        google.retry(async || google.start_changes(None).await).await?;
    }
    if plan.allowed().any(Scenario::drops_a_file) {
        preflight::mirror(config)?;
        google.retry(async || google.find_folder(&config.drive.folder).await).await??;
    }
    Ok(())
}
