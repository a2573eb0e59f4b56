//! The `sandbox` command.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::Context;

use super::{
    Exit, Global,
    run::{self, approval},
    terminal::{self, note, say},
};
use crate::{
    config,
    doubles::{self, Behaviour, Options, SendCall, Traffic, World},
    protocol::secrets,
    sender::lint,
    support::{private, text},
};

/// Serve a simulated Google and Charlie on loopback, and write a config for them
#[derive(Debug, clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// How Charlie, Drive and Google behave: a name from `list --behaviours`, or your own FILE.toml [default: conforming]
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

const CLIENT_TRAPS: &str = "\
Careful: Node's client uploads to the real Gmail unless each call gets {rootUrl}. Python's uploads insist on
HTTPS, so send `raw` with it.";

pub async fn run(args: Args, global: &Global) -> anyhow::Result<Exit> {
    let behaviour = doubles::load(args.simulate.as_deref().unwrap_or(Behaviour::CONFORMING))?;
    let is_temporary = args.dir.is_none();
    let options = Options { dir: args.dir, ..Options::for_programs(global.scale()) };
    let world = World::start_on(args.port.unwrap_or(0), &behaviour, options).await?;

    // Ctrl-C is caught before anyone is told that the sandbox is up.
    let stop = run::interrupt().context("cannot wait for Ctrl-C")?;
    let copy = global.config.as_deref().map(|path| copy_config(&world, path)).transpose()?.flatten();
    announce(&world, &behaviour, copy.as_ref().unwrap_or(&world.config_path()), global);
    tokio::select! {
        () = stop => {}
        () = show_traffic(&world) => {}
        () = hear_the_owner(&world) => {}
    }
    world.traffic().iter().flat_map(describe).for_each(|line| say!("{line}"));

    say!("{}", world.stats());
    // The copy would name files that go with the temporary folder.
    if let Some(copy) = copy.filter(|copy| is_temporary && doubles::may_replace(copy)) {
        let _ = fs::remove_file(copy);
    }
    world.check_fired()?;
    Ok(Exit::Success)
}

/// The sandbox has no chat, so a line on its own standard input is the owner's yes.
async fn hear_the_owner(world: &World) {
    let prompt = || say!("Charlie would ask you in chat. Press Enter here to say yes.");
    loop {
        tokio::time::sleep(Duration::from_millis(200)).await;
        if !world.is_holding() || is_in_background() {
            continue;
        }
        if approval::check_input_is_open().await.is_err() || !approval::enter(prompt).await {
            return std::future::pending().await;
        }
        world.say_yes();
        say!("You have said yes.");
    }
}

/// The system stops a job in the background that reads from the terminal.
fn is_in_background() -> bool {
    #[cfg(unix)]
    return rustix::termios::tcgetpgrp(io::stdin()).is_ok_and(|group| group != rustix::process::getpgrp());
    #[cfg(not(unix))]
    false
}

async fn show_traffic(world: &World) {
    let mut last = Vec::new();
    loop {
        for traffic in world.traffic() {
            let lines = describe(&traffic);
            // A program that polls makes the same mistake again and again.
            let is_repeat =
                matches!(traffic, Traffic::Rejected { .. } | Traffic::Unmodelled(_)) && lines == last;
            if !lines.is_empty() && !is_repeat {
                say!("{}", lines.join("\n"));
                last = lines;
            }
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
}

fn describe(traffic: &Traffic) -> Vec<String> {
    let line = match traffic {
        Traffic::MailRead => return Vec::new(),
        Traffic::Send(send) => return describe_send(send),
        Traffic::Reply(text) => {
            let lines = text.lines().map(|line| terminal::quoted(secrets::withheld(line)));
            return ["Charlie answers:".to_owned()].into_iter().chain(lines).collect();
        }
        Traffic::Written(name) => format!("File in the mirror: {}", secrets::withheld(name)),
        Traffic::Synced(name) => format!("File on Drive: {}", secrets::withheld(name)),
        Traffic::Rejected { call, why } => format!("Rejected: {call} got {why}"),
        Traffic::Unmodelled(call) => format!("Not modelled: {call} got 404"),
    };
    vec![text::one_line(&line)]
}

fn describe_send(SendCall { mail, carried_out, confirmed, .. }: &SendCall) -> Vec<String> {
    let fate = match (carried_out, confirmed) {
        (true, true) => "",
        (true, false) => " (sent, but Gmail's answer was lost)",
        (false, _) => " (not sent)",
    };
    let subject = text::one_line(secrets::withheld(&mail.subject));
    if !mail.is_for(doubles::CHARLIE) {
        let to = text::one_line(&mail.recipients.join(", "));
        return vec![
            format!("Mail to {to}{fate}: {subject}"),
            format!("  Charlie reads only mail to {}.", doubles::CHARLIE),
        ];
    }
    let findings = lint::mail(&mail.raw).unwrap_or_default().findings;
    let findings = findings.iter().map(|finding| format!("  {finding} [section {}]", lint::SECTION));
    [format!("Event{fate}: {subject}")].into_iter().chain(findings).collect()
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
    say!("behaviour: {}", behaviour.describe().replacen('`', "", 2));
    say!("config: {}", shown(config));
    say!("client: {}", shown(&world.client_secret_path()));
    say!("mirror: {}", shown(&world.mirror_path()));

    say!("\nFor your own sender:");
    for (name, value) in world.variables() {
        say!("  export {name}={}", text::one_line(&terminal::argument(Path::new(&value))));
    }
    say!("{CLIENT_TRAPS}");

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
    say!("\nEach event and answer is shown below. Press Ctrl-C to stop.");
    let _ = io::stdout().flush();
}

fn shown(path: &Path) -> String {
    text::escape(&path.display().to_string()).to_string()
}
