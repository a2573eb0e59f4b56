//! The `verify` command.

use std::{
    collections::BTreeSet,
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::Context;

use super::{
    Exit, Global, flags,
    run::unless_interrupted,
    summary,
    terminal::{self, note, say},
};
use crate::{
    evidence::Verdict,
    sender::verify::{self, CaseResult, Phrase, Program, Wording},
    support::text,
};

/// Run your own sender against the doubles, and judge what it sends and shows
#[derive(Debug, clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// Your program's own words for a state: sent, delivered, received, acted or mirrored. Repeat it for each
    #[arg(long = "claim", value_name = "STATE=TEXT")]
    phrases: Vec<Phrase>,
    /// A line of your program's that holds this text claims nothing. Repeat it for each
    #[arg(long = "accept", value_name = "TEXT", value_parser = not_blank)]
    accepted: Vec<String>,

    /// How long the program may run in each case
    #[arg(long, value_name = "DURATION", value_parser = flags::duration, default_value = "30s")]
    timeout: Duration,
    /// Where the results go as JUnit
    #[arg(long, value_name = "FILE", default_value = "reports/verify-junit.xml")]
    junit: PathBuf,
    /// The program and its arguments
    #[arg(value_name = "COMMAND", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

const AFTER_HELP: &str = "\
It needs no config. COMMAND runs once for each case, and must use these in place of the real ones:
  CHARLIE_ENDPOINT      The root URL of Gmail and Drive, with a trailing slash
  CHARLIE_ACCESS_TOKEN  A bearer token that works there
  CHARLIE_CREDENTIALS   An authorized_user file that works there
  CHARLIE_ADDRESS       Charlie's address
  CHARLIE_MIRROR        The mirror of the watched folder
  CHARLIE_CONFIG        A config with all of that, for programs that use this crate

Charlie answers within half a second, so a wait of two seconds is enough.

Examples:
  charlie-harness verify -- python3 send.py
  charlie-harness verify --claim \"sent=Mail is away\" --claim \"received=Got it\" -- node send.mjs
  charlie-harness verify --accept \"Loading the queue\" -- python3 send.py

Exit codes:
  0 passed   1 failed   2 could not start   3 inconclusive";

/// Charlie's 20 seconds become 0.2.
const SCALE: f64 = 0.01;
/// How many of the program's last lines are shown for a case that is inconclusive.
const SHOWN_LINES: usize = 8;

pub async fn run(args: Args, global: &Global) -> anyhow::Result<Exit> {
    let scale = global.time_scale.map_or_else(|| SCALE.try_into(), Ok)?;
    let program = Program { command: args.command, limit: args.timeout, scale };
    // The file is emptied first, so that an earlier result cannot pass for this one.
    write(&args.junit, "")?;
    let (wording, mut results) = (Wording { claims: args.phrases, accepted: args.accepted }, Vec::new());
    let verified = unless_interrupted(verify::verify(&program, &wording, |result| {
        print(&result, &results);
        results.push(result);
    }));
    let verified = verified.await;
    if !matches!(verified, Some(Ok(()))) {
        let _ = fs::remove_file(&args.junit);
    }
    let Some(()) = verified.transpose()? else {
        note!("Interrupted, so there is no verdict.");
        return Ok(Exit::Interrupted);
    };

    let verdict = Verdict::worst(results.iter().map(CaseResult::verdict));
    let passed = results.iter().filter(|result| result.verdict() == Verdict::Pass).count();
    say!(
        "\nVerdict: {}. {passed} of {} passed.",
        summary::label(verdict.into()),
        text::count(results.len(), "case")
    );
    let claims: BTreeSet<_> = results.iter().flat_map(|result| &result.claims).collect();
    if verdict == Verdict::Pass {
        say!(
            "Claims seen: {}. On standard error, only the protocol's words and those of --claim are judged.",
            text::list(claims)
        );
    }
    write(&args.junit, &verify::to_xml(&results)?)?;
    say!("JUnit: {}", text::one_line(&args.junit.display().to_string()));
    Ok(verdict.into())
}

fn not_blank(text: &str) -> Result<String, &'static str> {
    (!text.trim().is_empty())
        .then(|| text.to_owned())
        .ok_or("the text is blank, so it would accept every line")
}

fn print(result: &CaseResult, earlier: &[CaseResult]) {
    let verdict = result.verdict();
    let shown = match result.claims.as_slice() {
        [] => "no claim".to_owned(),
        claims => format!("claimed {}", text::list(claims)),
    };
    let exit = result.exit.as_ref().map(|exit| format!("; {exit}")).unwrap_or_default();
    say!("{:<13} {}: {} ({shown}{exit})", summary::label(verdict.into()), result.id, result.says);
    let is_new = |problem: &&_| !earlier.iter().any(|result| result.problems.contains(problem));
    let new: Vec<_> = result.problems.iter().filter(is_new).collect();
    new.iter().for_each(|problem| say!("{}", terminal::wrapped(&text::one_line(&problem.reason), "  ")));
    if new.len() < result.problems.len() {
        say!("  {} as above.", if new.is_empty() { "The same" } else { "The rest is" });
    }
    if verdict == Verdict::Inconclusive && !new.is_empty() {
        let last = &result.output[result.output.len().saturating_sub(SHOWN_LINES)..];
        last.iter().for_each(|line| say!("{}", terminal::quoted(line)));
    }
}

fn write(path: &Path, text: &str) -> anyhow::Result<()> {
    (path.parent().map_or(Ok(()), fs::create_dir_all))
        .and_then(|()| fs::write(path, text))
        .with_context(|| format!("cannot write {}; name another file with --junit", path.display()))
}
