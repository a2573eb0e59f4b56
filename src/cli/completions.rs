//! The `completions` command.

use clap::CommandFactory;
use clap_complete::Shell;

use super::{Cli, Exit, Global, terminal::say_data};

/// Print a script that completes commands and flags in your shell
#[derive(Debug, clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// The shell to write it for
    shell: Shell,
}

const AFTER_HELP: &str = "\
Examples:
  source <(charlie-harness completions zsh)    In ~/.zshrc, after compinit
  eval \"$(charlie-harness completions bash)\"   In ~/.bashrc
  charlie-harness completions fish > ~/.config/fish/completions/charlie-harness.fish";

pub async fn run(args: Args, _global: &Global) -> anyhow::Result<Exit> {
    // clap_complete panics if it cannot write, so it is not handed a pipe that may close.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), env!("CARGO_PKG_NAME"), &mut script);
    // For bash it spells a hyphenated name in two ways, and then no subcommand's case is ever reached.
    say_data(&String::from_utf8_lossy(&script).replace("charlie__subcmd__harness", "charlie__harness"))?;
    Ok(Exit::Success)
}
