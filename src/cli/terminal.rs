//! Printing and asking.

use std::io::{self, IsTerminal, Write};

use anyhow::Context;

/// Prints a line. Unlike `println!` it survives a closed pipe, which must not cut a run short.
macro_rules! say {
    ($($argument:tt)*) => {{
        use std::io::Write as _;
        let _ = writeln!(std::io::stdout(), $($argument)*);
    }};
}

/// As [`say!`], on standard error.
macro_rules! note {
    ($($argument:tt)*) => {{
        use std::io::Write as _;
        let _ = writeln!(std::io::stderr(), $($argument)*);
    }};
}

pub(super) use {note, say};

pub fn say_json(value: &impl serde::Serialize) -> anyhow::Result<()> {
    say!("{}", serde_json::to_string_pretty(value)?);
    Ok(())
}

/// Whether a person can answer a question.
pub fn can_ask() -> bool {
    io::stdin().is_terminal()
}

/// Shows `prompt` and returns the line that was typed, or `None` at the end of input.
pub fn ask(prompt: &str) -> anyhow::Result<Option<String>> {
    let _ = write!(io::stderr(), "{prompt}");
    let mut line = String::new();
    let read = io::stdin().read_line(&mut line).context("cannot read the answer")?;
    Ok((read > 0).then(|| line.trim().to_owned()))
}
