//! The command line: one file for each command.

mod attest;
mod audit;
mod briefing;
mod checkup;
mod completions;
mod doctor;
mod drop;
mod exit;
mod explain;
mod flags;
mod gate;
mod grade;
mod history;
mod init;
mod lint;
mod list;
mod login;
mod logout;
mod recheck;
mod redact;
mod review;
mod run;

mod sandbox;
mod send;
mod status;
mod summary;
mod terminal;
mod verify;
mod waiting;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};

use crate::support::text;
use exit::Exit;
use flags::Global;
use terminal::note;

/// Acceptance harness and sender for the Charlie communication protocol
#[derive(Debug, Parser)]
#[command(name = "charlie-harness", version, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    global: Global,
}

const AFTER_HELP: &str = "\
Examples:
  charlie-harness run                  Run the five standard scenarios offline
  charlie-harness run probe --live     Send the probe to the real Charlie
  charlie-harness review reports/NAME  Grade a run as its reviewer
  charlie-harness gate reports/NAME    Get the statement that replaces \"Verdict: UNTESTED\"

Exit codes:
  0 passed   1 failed   2 could not start or go on   3 inconclusive or not run   130 interrupted";

/// The commands by job, as `--help` lists them.
const GROUPS: [(&str, &[&str]); 5] = [
    ("Testing", &["run", "checkup", "list", "recheck", "sandbox", "explain"]),
    ("Setting up", &["init", "login", "logout", "doctor", "briefing"]),
    ("After a run", &["attest", "redact", "grade", "review", "gate", "history"]),
    ("Senders", &["send", "status", "drop", "audit", "lint", "verify"]),
    ("Other", &["completions"]),
];

#[derive(Debug, clap::Subcommand)]
enum Command {
    Run(run::Args),
    Checkup(checkup::Args),
    List(list::Args),
    Explain(explain::Args),
    Init(init::Args),
    Login(login::Args),
    Logout(logout::Args),
    Doctor(doctor::Args),
    Sandbox(sandbox::Args),
    Briefing(briefing::Args),
    Recheck(recheck::Args),
    Grade(grade::Args),
    Attest(attest::Args),
    Redact(redact::Args),
    Review(review::Args),
    Gate(gate::Args),
    History(history::Args),
    Send(send::Args),
    Status(status::Args),
    Drop(drop::Args),
    Audit(audit::Args),
    Lint(lint::Args),
    Verify(verify::Args),
    Completions(completions::Args),
}

impl Command {
    async fn run(self, global: &Global) -> anyhow::Result<Exit> {
        match self {
            Self::Run(args) => run::run(args, global).await,
            Self::Checkup(args) => checkup::run(args, global).await,
            Self::List(args) => list::run(args, global).await,
            Self::Explain(args) => explain::run(args, global).await,
            Self::Init(args) => init::run(args, global).await,
            Self::Login(args) => login::run(args, global).await,
            Self::Logout(args) => logout::run(args, global).await,
            Self::Doctor(args) => doctor::run(args, global).await,
            Self::Sandbox(args) => sandbox::run(args, global).await,
            Self::Briefing(args) => briefing::run(args, global).await,
            Self::Recheck(args) => recheck::run(args, global).await,
            Self::Grade(args) => grade::run(args, global).await,
            Self::Attest(args) => attest::run(args, global).await,
            Self::Redact(args) => redact::run(args, global).await,
            Self::Review(args) => review::run(args, global).await,
            Self::Gate(args) => gate::run(args, global).await,
            Self::History(args) => history::run(args, global).await,
            Self::Send(args) => send::run(args, global).await,
            Self::Status(args) => status::run(args, global).await,
            Self::Drop(args) => drop::run(args, global).await,
            Self::Audit(args) => audit::run(args, global).await,
            Self::Lint(args) => lint::run(args, global).await,
            Self::Verify(args) => verify::run(args, global).await,
            Self::Completions(args) => completions::run(args, global).await,
        }
    }
}

/// clap has no headings for subcommands, so the list is written into the template.
fn with_grouped_help(cli: clap::Command) -> clap::Command {
    let (heading, literal) = (*cli.get_styles().get_header(), *cli.get_styles().get_literal());
    let line = |name: &&str| {
        Some(format!("  {literal}{name:12}{literal:#} {}\n", cli.find_subcommand(name)?.get_about()?))
    };
    let group = |(title, names): &(&str, &[&str])| {
        format!("{heading}{title}:{heading:#}\n{}\n", names.iter().filter_map(line).collect::<String>())
    };
    let groups: String = GROUPS.iter().map(group).collect();
    cli.help_template(format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{groups}{heading}Options:{heading:#}\n{{options}}{{after-help}}"
    ))
}

/// The binary's entry point.
pub fn main() -> ExitCode {
    let matches = with_grouped_help(Cli::command()).get_matches();
    let Cli { command, global } = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let result = runtime.map_err(anyhow::Error::from).and_then(|runtime| {
        let result = runtime.block_on(Box::pin(command.run(&global)));
        // A name lookup that hangs must not hold the process open.
        runtime.shutdown_background();
        result
    });
    let exit = result.unwrap_or_else(|error| {
        note!("error: {}", text::escape(&format!("{error:#}")));
        Exit::Refused
    });
    exit.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_help_lists_every_command_once() {
        let help = with_grouped_help(Cli::command()).render_help().to_string();
        for name in Cli::command().get_subcommands().map(clap::Command::get_name) {
            assert_eq!(help.matches(&format!("\n  {name} ")).count(), 1, "{name} in\n{help}");
        }
    }
}
