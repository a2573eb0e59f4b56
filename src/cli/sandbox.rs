//! The `sandbox` command.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::Context;

use super::{
    Exit, Global, running,
    terminal::{note, say},
};
use crate::{
    config,
    doubles::{self, Behaviour, Options, World},
    support::{clock::Clock, private, text},
};

/// Serve a simulated Google and Charlie on loopback, and write a config for them
#[derive(Debug, clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// How Charlie, Drive and Google behave; `list` shows the names [default: conforming]
    #[arg(long, value_name = "BEHAVIOUR")]
    simulate: Option<String>,
    /// The folder for the config, the logins and the mirror [default: a temporary one]
    #[arg(long, value_name = "DIR")]
    dir: Option<PathBuf>,
    /// The port on 127.0.0.1 [default: any free one]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
}

const AFTER_HELP: &str = "\
It runs until Ctrl-C. With --config, the config is written there, unless a real one is in the way.

Examples:
  charlie-harness sandbox --time-scale 0.02         Five minutes pass in six seconds
  charlie-harness sandbox --simulate probe-silent   A Charlie that never answers the probe
  charlie-harness sandbox --dir demo --port 8080    Keep the files, and fix the address";

pub async fn run(args: Args, global: &Global) -> anyhow::Result<Exit> {
    let behaviour = doubles::find(args.simulate.as_deref())?;
    let is_temporary = args.dir.is_none();
    let options = Options { scale: global.scale(), dir: args.dir, ..Options::new(Clock::Real) };
    let world = World::start_on(args.port.unwrap_or(0), &behaviour, options).await?;

    // Ctrl-C is caught before anyone is told that the sandbox is up.
    let stop = running::interrupt().context("cannot wait for Ctrl-C")?;
    let copy = global.config.as_deref().map(|path| copy_config(&world, path)).transpose()?.flatten();
    announce(&world, &behaviour, copy.as_ref().unwrap_or(&world.config_path()), global);
    stop.await;

    // The copy would name files that go with the temporary folder.
    if let Some(copy) = copy.filter(|copy| is_temporary && doubles::may_replace(copy)) {
        let _ = fs::remove_file(copy);
    }
    Ok(Exit::Success)
}

/// Copies the world's config to `path` and returns that, unless something real is there.
fn copy_config(world: &World, path: &Path) -> anyhow::Result<Option<PathBuf>> {
    let path = &config::expand_home(path)?;
    if !doubles::may_replace(path) {
        note!("{} is not a sandbox's own config, so it is left as it is.", shown(path));
        return Ok(None);
    }
    fs::read(world.config_path())
        .and_then(|config| private::write(path, &config))
        .and_then(|()| std::path::absolute(path).map(Some))
        .with_context(|| format!("cannot write the config {}", path.display()))
}

fn announce(world: &World, behaviour: &Behaviour, config: &Path, global: &Global) {
    say!("A simulated Google and Charlie are at {}. Nothing here reaches the real ones.", world.endpoint());
    say!("behaviour: {}: {}", behaviour.name, behaviour.says);
    say!("config: {}", shown(config));
    say!("client: {}", shown(&world.client_secret_path()));
    say!("mirror: {}", shown(&world.mirror_path()));

    let global = Global { config: Some(config.to_owned()), time_scale: global.time_scale };
    say!("\nIn another terminal, try:");
    for command in [
        "doctor",
        "run probe --live",
        "run --live --allow-injection",
        "send --type decision --needs \"Record this decision.\" --wait acted",
    ] {
        say!("  {}", global.command_line(command));
    }
    say!("\nPress Ctrl-C to stop.");
    let _ = io::stdout().flush();
}

fn shown(path: &Path) -> String {
    text::escape(&path.display().to_string()).to_string()
}
