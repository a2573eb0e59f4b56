//! Runs the command that answers a packet.

use std::{
    fs::File,
    io::{self, Seek, SeekFrom, Write},
    process::{Command, ExitStatus},
    time::Duration,
};

use anyhow::{Context, bail, ensure};
use jiff::SignedDuration;

use crate::{
    cli::{
        run,
        terminal::{self, note},
    },
    review::answers::LARGEST_ANSWERS,
    support::{process::ProcessTree, text},
};

/// What `--time-scale` may shorten the usual limit to.
pub const LEAST_TIME: Duration = Duration::from_secs(10);

/// The exit code of a shell that did not find a program.
const NOT_FOUND: i32 = 127;

/// What `line` printed, or nothing after Ctrl-C.
///
/// Its streams are files. Pipes would hang on a command that does not read, or that leaves a helper running.
pub async fn run(line: &str, packet: &str, limit: Duration) -> anyhow::Result<Option<String>> {
    ensure!(
        !line.trim().is_empty(),
        "--with is blank; give a command that reads the packet and prints answers"
    );
    let prepare = || {
        let (mut input, output, errors) =
            (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
        input.write_all(packet.as_bytes())?;
        input.rewind()?;
        let (folder, mut command) = (tempfile::tempdir()?, shell(line));
        command
            .current_dir(folder.path())
            .stdin(input)
            .stdout(output.try_clone()?)
            .stderr(errors.try_clone()?);
        io::Result::Ok((command, folder, [output, errors]))
    };
    let (command, _folder, streams) = prepare().context("cannot make temporary files")?;
    let worded = text::duration(SignedDuration::try_from(limit).unwrap_or(SignedDuration::MAX));
    let interrupt = run::interrupt()?;
    let mut child = ProcessTree::spawn(command).context("cannot start the shell")?;
    note!("Waiting up to {worded} for the command's answers…");
    let ended = tokio::select! {
        () = interrupt => None,
        ended = tokio::time::timeout(limit, wait(&mut child, &streams)) => Some(ended),
    };
    drop(child);
    let [mut output, errors] = streams;
    let status = match ended {
        None => return Ok(None),
        Some(Ok(status)) => status?,
        Some(Err(_)) => {
            bail!("the command did not end within {worded}; allow more with --timeout{}", tail(errors))
        }
    };
    if !status.success() {
        let hint =
            (status.code() == Some(NOT_FOUND)).then_some("; it runs in an empty folder, so give full paths");
        bail!("the command failed ({status}){}{}", hint.unwrap_or_default(), tail(errors));
    }
    let bytes = output.rewind().and_then(|()| text::read_up_to(output, LARGEST_ANSWERS))?;
    text::decode(&bytes).context("cannot read what the command printed").map(Some)
}

async fn wait(child: &mut ProcessTree, streams: &[File; 2]) -> anyhow::Result<ExitStatus> {
    loop {
        let status = child.try_wait()?;
        let is_flood =
            |file: &File| file.metadata().is_ok_and(|metadata| metadata.len() > LARGEST_ANSWERS as u64);
        ensure!(
            !streams.iter().any(is_flood),
            "the command printed over 4 MiB; it should print only the answers"
        );
        match status {
            Some(status) => return Ok(status),
            None => tokio::time::sleep(Duration::from_millis(10)).await,
        }
    }
}

/// The last lines of the command's standard error.
fn tail(mut errors: File) -> String {
    let bytes = (errors.seek(SeekFrom::End(-1000)).or_else(|_| errors.seek(SeekFrom::Start(0))))
        .and_then(|_| text::read_up_to(errors, 1000));
    let text = String::from_utf8_lossy(&bytes.unwrap_or_default()).into_owned();
    text.trim().lines().map(|line| format!("\n{}", terminal::quoted(line))).collect()
}

#[cfg(unix)]
fn shell(line: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", "--", line]);
    command
}

#[cfg(windows)]
fn shell(line: &str) -> Command {
    use std::os::windows::process::CommandExt;
    let mut command = Command::new("cmd");
    command.arg("/C").raw_arg(line);
    command
}
