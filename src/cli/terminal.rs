//! Printing and asking.

use std::{
    io::{self, IsTerminal, Write},
    path::Path,
};

use anyhow::Context;

use crate::support::text;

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

/// Prints what a program will read. Its loss is an error, unless the reader closed the pipe.
pub fn say_data(data: &str) -> anyhow::Result<()> {
    let mut out = io::stdout().lock();
    match writeln!(out, "{}", data.trim_end()).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

pub fn table<const N: usize>(headings: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let rows: Vec<_> = [headings.map(String::from)].into_iter().chain(rows).collect();
    let widths: [usize; N] = std::array::from_fn(|column| {
        rows.iter().map(|row| console::measure_text_width(&row[column])).max().unwrap_or(0)
    });
    let line = |row: &[String; N]| {
        let cells = row
            .iter()
            .zip(widths)
            .map(|(cell, width)| console::pad_str(cell, width, console::Alignment::Left, None));
        cells.collect::<Vec<_>>().join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

pub fn say_json(value: &impl serde::Serialize) -> anyhow::Result<()> {
    say_data(&text::escape_json(&serde_json::to_string_pretty(value)?))
}

/// One line of untrusted text. The bar keeps it from passing as a line of ours.
pub fn quoted(line: &str) -> String {
    format!("  | {}", text::escape(line)).trim_end().to_owned()
}

/// `text` with `margin` before each line. On a terminal, long lines are broken so that their rest has it too.
pub fn wrapped(text: &str, margin: &str) -> String {
    let columns = console::Term::stdout().size_checked().map_or(usize::MAX, |(_, columns)| columns.into());
    let options = textwrap::Options::new(columns).initial_indent(margin).subsequent_indent(margin);
    textwrap::fill(text, options.word_splitter(textwrap::WordSplitter::NoHyphenation))
}

/// A path as one argument of a command that the reader will paste into a shell.
pub fn argument(path: &Path) -> String {
    let path = path.display().to_string();
    let path = if path.starts_with('-') { format!("./{path}") } else { path };
    match path.chars().all(|c| c.is_alphanumeric() || "/._-:@+".contains(c)) {
        true => path,
        false if cfg!(windows) => format!("\"{path}\""),
        false => format!("'{}'", path.replace('\'', r"'\''")),
    }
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

/// Asks a question whose default is no.
pub fn confirm(question: &str) -> anyhow::Result<bool> {
    let answer = ask(&format!("{question} [y/N] "))?.unwrap_or_default().to_lowercase();
    Ok(matches!(answer.as_str(), "y" | "yes"))
}
