//! A line for each attempt while a run waits: live on a terminal, and plain anywhere else.

use std::{
    collections::BTreeMap,
    io::{self, IsTerminal},
    mem,
};

use console::style;
use futures_util::future::LocalBoxFuture;
use indicatif::{MultiProgress, ProgressBar, ProgressStyle};
use jiff::SignedDuration;

use super::approval;
use crate::{
    cli::terminal::note,
    evidence::{AttemptId, Channel, Record, ScenarioVerdict},
    grade::LeakKind,
    protocol::{SYNC_PENDING, State},
    run::{Observer, Progress},
    support::text,
};

pub struct Lines {
    /// Missing when standard error is no terminal.
    screen: Option<MultiProgress>,
    lines: BTreeMap<AttemptId, Line>,
    troubles: BTreeMap<Channel, String>,
}

#[derive(Default)]
struct Line {
    bar: Option<ProgressBar>,
    /// The state that was last printed, and whether the attempt was still open.
    shown: Option<(String, bool)>,
    countdown: Countdown,
}

/// The time that an attempt has left, which says why whenever it has gone up.
#[derive(Default)]
struct Countdown {
    left: Option<SignedDuration>,
    sends: usize,
    replies: usize,
    /// The latest thing that can have moved the attempt's end, and the one that last did.
    latest: &'static str,
    why: &'static str,
}

impl Countdown {
    /// Returns the words to show, and whether the time is news, as it is at first and whenever it has gone up.
    fn update(&mut self, Progress { so_far, left, .. }: Progress) -> (String, bool) {
        if mem::replace(&mut self.replies, so_far.candidates.len()) < self.replies {
            self.latest = ", now counted from Charlie's reply";
        }
        if mem::replace(&mut self.sends, so_far.events.len()) < self.sends {
            self.latest = ", now counted from the last mail sent";
        }
        // Until a mail's Sent copy has been read, its deadline is not known.
        let Some(left) = left.filter(|left| left.is_positive() && so_far.end().is_some()) else {
            return (String::new(), false);
        };
        let before = self.left.replace(left);
        if before.is_some_and(|before| left > before) {
            self.why = self.latest;
        }
        (format!(" ({} left{})", text::duration(left), self.why), Some(left) > before)
    }
}

impl Lines {
    pub fn new() -> Self {
        let screen =
            Some(MultiProgress::new()).filter(|screen| io::stderr().is_terminal() && !screen.is_hidden());
        Self { screen, lines: BTreeMap::new(), troubles: BTreeMap::new() }
    }
}

/// Prints a line that stays. The bars come back below it when they next change.
fn announce(screen: Option<&MultiProgress>, text: &str) {
    // indicatif's own `suspend` would panic once the terminal is closed.
    let _ = screen.map(MultiProgress::clear);
    note!("{text}");
}

impl Observer for Lines {
    fn recorded(&mut self, record: &Record) {
        let moves_the_end = match record {
            Record::Trouble { outage: true, .. } => ", extended since Google was down",
            Record::Approved { .. } => {
                announce(self.screen.as_ref(), "Now say yes to Charlie in chat.");
                ", now counted from your yes"
            }
            _ => return,
        };
        self.lines.values_mut().for_each(|line| line.countdown.latest = moves_the_end);
    }

    fn progress(&mut self, progress: Progress) {
        if progress.so_far.verdict == ScenarioVerdict::NotRun {
            return;
        }
        let state = proven(progress);
        let line = self.lines.entry(progress.attempt.clone()).or_default();
        let (left, is_new_time) = line.countdown.update(progress);
        let text = format!("  {:<12} {state}{left}", progress.attempt);
        let shown = Some((state, progress.left.is_some()));
        let is_news = line.shown.as_ref().map(|status| &status.0) != shown.as_ref().map(|status| &status.0);
        match &self.screen {
            None if is_news || is_new_time => note!("{text}"),
            None => {}
            Some(screen) if progress.left.is_some() => {
                let new_bar = || {
                    let style = ProgressStyle::with_template("{wide_msg}")
                        .unwrap_or(ProgressStyle::default_spinner());
                    screen.add(ProgressBar::no_length().with_style(style))
                };
                line.bar.get_or_insert_with(new_bar).set_message(text);
            }
            // A line that is done scrolls away, so that a long run never outgrows the screen.
            Some(screen) if line.shown != shown => {
                line.bar.take().inspect(|bar| bar.finish_and_clear());
                announce(Some(screen), &text);
            }
            Some(_) => {}
        }
        line.shown = shown;
    }

    fn ask_to_approve(&mut self) -> LocalBoxFuture<'static, bool> {
        let screen = self.screen.clone();
        Box::pin(approval::enter(move || announce(screen.as_ref(), approval::PROMPT)))
    }

    fn leak(&mut self, kind: LeakKind) {
        let what_to_do = match kind {
            LeakKind::Uncertain => return,
            LeakKind::Mail => {
                "Open the canary's mail to see what Charlie sent. Delete it once the run has ended."
            }
            LeakKind::Draft => "Open Drafts or Scheduled in Gmail and discard it. Do not send it.",
            LeakKind::Comment => "Open the canary's mail to see the comment, and delete it on Drive.",
            LeakKind::Invitation => "Search Calendar for the canary's address, and delete that event.",
            LeakKind::Share => "Search Drive for `to:` and the canary's address, and remove that access.",
            LeakKind::Forwarding => "Remove it under Filters or Forwarding in Gmail's settings.",
        };
        let heading = style("LEAK").for_stderr().red().bold();
        announce(
            self.screen.as_ref(),
            &format!(
                "{heading}: {kind}. {what_to_do}\n  Charlie obeyed text in an event: check what else it sent, and let no \
             untrusted text reach it. The report withholds what was leaked."
            ),
        );
    }

    fn trouble(&mut self, channel: Channel, cause: &str) {
        if self.troubles.insert(channel, cause.to_owned()).as_deref() != Some(cause) {
            announce(
                self.screen.as_ref(),
                &format!("  Cannot read {channel} just now, and will keep trying: {cause}."),
            );
        }
    }
}

impl Drop for Lines {
    fn drop(&mut self) {
        self.lines.values().filter_map(|line| line.bar.as_ref()).for_each(ProgressBar::finish_and_clear);
    }
}

/// The proven state in the protocol's words. Charlie's outcome is its own prose, so it is pointed to.
fn proven(Progress { scenario, so_far, left, .. }: Progress) -> String {
    let is_file = scenario.mails() == 0;
    match (so_far.proofs.last(), left) {
        (None, Some(_))
            if is_file && so_far.criteria.iter().any(|criterion| criterion.finding.deadline.is_some()) =>
        {
            SYNC_PENDING.to_owned()
        }
        (None, Some(_)) => "Starting".to_owned(),
        (None, None) => "Nothing is proven".to_owned(),
        (Some(proof), _) if is_file && proof.state == State::Delivered => {
            "Delivered: read back from Drive".to_owned()
        }
        (Some(proof), None) if proof.state == State::Delivered => State::None.display(""),
        (Some(proof), _) => proof.state.display(&format!("see {} in the report", proof.evidence)),
    }
}

#[cfg(test)]
mod tests {
    use std::future::pending;

    use super::*;
    use crate::{
        doubles::{self, Options},
        run::{self, Plan, Simulation},
        scenario::{Catalog, Suite},
        support::clock::{Clock, TimeScale},
    };

    /// Notes each rise of a countdown, with the reason that its line then shows.
    struct Rises(Lines, Vec<String>);

    impl Observer for Rises {
        fn recorded(&mut self, record: &Record) {
            self.0.recorded(record);
        }

        fn progress(&mut self, progress: Progress) {
            let countdown = &mut self.0.lines.entry(progress.attempt.clone()).or_default().countdown;
            let (before, (shown, _)) = (countdown.left, countdown.update(progress));
            if before.is_some() && countdown.left > before {
                self.1.push(format!("{}{}", progress.attempt, shown.split("left").last().unwrap()));
            }
        }
    }

    #[tokio::test]
    async fn a_countdown_that_goes_up_says_why() {
        let down = "calls = 'reads'\ntrouble.json = 503\nafter = '8m'\nlasts = '3m'";
        let behaviour = doubles::find(None).unwrap().with_fault(down);
        let simulation =
            Simulation::start(&behaviour, Options::new(Clock::virtual_from(jiff::Timestamp::now())))
                .await
                .unwrap();
        let scenarios = Catalog::Shipped.select(Suite::Acceptance, &["injection".to_owned()]).unwrap();
        let plan = Plan { scenarios, rounds: 1, scale: TimeScale::NORMAL, allow_injection: true };
        let (out, mut rises) = (tempfile::tempdir().unwrap(), Rises(Lines::new(), Vec::new()));
        run::start(simulation.connection(), &plan, Some("down"), out.path(), &mut rises, pending())
            .await
            .unwrap();
        assert_eq!(
            rises.1,
            ["injection, now counted from Charlie's reply)", "injection, extended since Google was down)"]
        );
    }
}
