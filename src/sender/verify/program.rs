//! Runs the user's program once against fresh doubles, and keeps what it did.

use std::{
    collections::BTreeSet,
    env,
    ffi::OsString,
    io::{self, Read},
    process::{Command, ExitStatus, Stdio},
    sync::mpsc,
    thread,
    time::{Duration, Instant},
};

use anyhow::Context;

use super::Route;
use crate::{
    doubles::{self, Behaviour, Options, Traffic, World},
    google::LARGEST_DOWNLOAD,
    protocol::{Refusal, envelope::Linted, secrets},
    sender::lint,
    support::{clock::TimeScale, process::ProcessTree, text},
};

/// In bytes.
pub const LONGEST_OUTPUT: usize = 2 << 20;
const TICK: Duration = Duration::from_millis(10);
/// How long the output may stay open after the program and its children are killed. Only a daemon keeps it open.
const LAST_WORDS: Duration = Duration::from_secs(2);

pub struct Program {
    /// Its name, then its arguments.
    pub command: Vec<OsString>,
    /// Real time, for each case.
    pub limit: Duration,
    /// Multiplies the delays of Charlie and of sync.
    pub scale: TimeScale,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Exited(ExitStatus),
    TimedOut(Duration),
    PrintedTooMuch,
}

/// One run of the program.
pub struct Observed {
    pub end: End,
    pub stdout: String,
    pub stderr: String,
    /// The text of each of Charlie's replies.
    pub replies: Vec<String>,
    /// Each try to send a mail to Charlie, in order.
    pub tries: Vec<Try>,
    /// Whom its other mail was for.
    pub other_recipients: BTreeSet<String>,
    pub files: BTreeSet<String>,
    pub secrets_in_files: Vec<Refusal>,
    /// Calls that the doubles found at fault, and those that they do not model.
    pub rejected: BTreeSet<String>,
    pub unmodelled: BTreeSet<String>,
}

pub struct Try {
    pub linted: Linted,
    pub breaks_if_wrapped: bool,
    /// Why Gmail found the mail itself at fault, if it did.
    pub refusal: Option<String>,
    pub carried_out: bool,
    /// Gmail said that it left, or the program read the mailbox after it did.
    pub could_know: bool,
}

impl Program {
    pub async fn observe(&self, behaviour: &Behaviour) -> anyhow::Result<Observed> {
        let world = World::start(behaviour, Options::for_programs(self.scale)).await?;
        let ((stdout, to_stdout), (stderr, to_stderr)) = (io::pipe()?, io::pipe()?);
        let (name, arguments) = self.command.split_first().context("there is no COMMAND")?;
        let mut command = Command::new(name);
        command.args(arguments).stdin(Stdio::null()).stdout(to_stdout).stderr(to_stderr);
        // Python must not buffer its output, which would be lost if it were stopped at the time limit.
        command.envs(world.variables()).env("PYTHONUNBUFFERED", "1").envs(no_proxy());
        let mut tree = ProcessTree::spawn(command).with_context(|| {
            format!(
                "cannot start `{}`; give the program and each argument as a word of its own",
                name.display()
            )
        })?;

        let mut streams = [stdout, stderr].map(|pipe| (read_in_background(pipe), Vec::new()));
        let is_too_long =
            |streams: &[(_, Vec<u8>)]| streams.iter().any(|(_, bytes)| bytes.len() > LONGEST_OUTPUT);
        let (deadline, mut traffic) = (Instant::now().checked_add(self.limit), Vec::new());
        let end = loop {
            traffic.extend(world.traffic());
            streams.iter_mut().for_each(|(chunks, bytes)| bytes.extend(chunks.try_iter().flatten()));
            match tree.try_wait()? {
                Some(status) => break End::Exited(status),
                None if is_too_long(&streams) => break End::PrintedTooMuch,
                None if deadline.is_some_and(|deadline| Instant::now() >= deadline) => {
                    break End::TimedOut(self.limit);
                }
                None => tokio::time::sleep(TICK).await,
            }
        };
        drop(tree);
        let closing = Instant::now() + LAST_WORDS;
        for (chunks, bytes) in &mut streams {
            while let Ok(chunk) = chunks.recv_timeout(closing.saturating_duration_since(Instant::now())) {
                bytes.extend(chunk);
            }
        }
        traffic.extend(world.traffic());
        let end = if is_too_long(&streams) { End::PrintedTooMuch } else { end };
        let decode =
            |bytes: Vec<u8>| text::decode(&bytes).unwrap_or_else(|_| String::from_utf8_lossy(&bytes).into());
        Ok(Observed::of(end, streams.map(|(_, bytes)| decode(bytes)), traffic, &world))
    }
}

/// A proxy could not reach the doubles, which are on this machine's loopback.
fn no_proxy() -> [(&'static str, String); 2] {
    let hosts = env::var("no_proxy").or_else(|_| env::var("NO_PROXY")).unwrap_or_default();
    let hosts =
        if hosts == "*" { hosts } else { format!("{hosts},127.0.0.1").trim_start_matches(',').to_owned() };
    [("no_proxy", hosts.clone()), ("NO_PROXY", hosts)]
}

/// Reads a little more than [`LONGEST_OUTPUT`] at most.
fn read_in_background(pipe: io::PipeReader) -> mpsc::Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let (mut pipe, mut buffer) = (pipe.take(LONGEST_OUTPUT as u64 + 1), [0; 8192]);
        while let Ok(length @ 1..) = pipe.read(&mut buffer)
            && sender.send(buffer[..length].to_vec()).is_ok()
        {}
    });
    receiver
}

impl Observed {
    fn of(end: End, [stdout, stderr]: [String; 2], traffic: Vec<Traffic>, world: &World) -> Self {
        let mut replies = Vec::new();
        let (mut tries, mut other_recipients) = (Vec::<Try>::new(), BTreeSet::new());
        let (mut files, mut rejected, mut unmodelled) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
        for traffic in traffic {
            match traffic {
                Traffic::Send(send) if send.mail.is_for(doubles::CHARLIE) => {
                    let linted = lint::mail(&send.mail.raw)
                        .unwrap_or_else(|| Linted::of_mail(&send.mail.subject, &send.mail.text));
                    let (breaks_if_wrapped, refusal) =
                        (lint::breaks_if_wrapped(&send.mail.raw), send.refusal);
                    tries.push(Try {
                        linted,
                        breaks_if_wrapped,
                        refusal,
                        carried_out: send.carried_out,
                        could_know: send.confirmed,
                    });
                }
                Traffic::Send(send) => other_recipients.extend(send.mail.recipients.iter().cloned()),
                Traffic::MailRead => tries.iter_mut().for_each(|mail| mail.could_know |= mail.carried_out),
                Traffic::Written(name) => drop(files.insert(name)),
                Traffic::Rejected { call, why } => drop(rejected.insert(format!("{call} got {why}"))),
                Traffic::Unmodelled(call) => drop(unmodelled.insert(call)),
                Traffic::Reply(text) => replies.push(text),
                Traffic::Synced(_) => {}
            }
        }
        let check = |name: &String| {
            let bytes =
                text::read_bytes(&world.mirror_path().join(name), LARGEST_DOWNLOAD).unwrap_or_default();
            secrets::check_file("a file in the mirror", name, &bytes).err()
        };
        let secrets_in_files = files.iter().filter_map(check).collect();
        Self {
            end,
            stdout,
            stderr,
            replies,
            tries,
            other_recipients,
            files,
            secrets_in_files,
            rejected,
            unmodelled,
        }
    }

    pub fn output(&self) -> String {
        format!("{}\n{}", self.stdout.trim_end(), self.stderr).trim_matches('\n').to_owned()
    }

    /// Whether it tried this route at all.
    pub fn took(&self, route: Route) -> bool {
        match route {
            Route::Mail => !self.tries.is_empty(),
            Route::File => !self.files.is_empty(),
        }
    }
}
