//! A line for each attempt while a run waits: live on a terminal, and plain anywhere else.

use std::{
    collections::BTreeMap,
    io::{self, IsTerminal},
};

use console::style;
use indicatif::{MultiProgress, ProgressBar, ProgressStyle};

use crate::{
    cli::terminal::note,
    evidence::{AttemptId, Channel, ScenarioVerdict},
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
}

impl Lines {
    pub fn new() -> Self {
        let screen =
            Some(MultiProgress::new()).filter(|screen| io::stderr().is_terminal() && !screen.is_hidden());
        Self { screen, lines: BTreeMap::new(), troubles: BTreeMap::new() }
    }

    fn announce(&self, text: &str) {
        match &self.screen {
            Some(screen) => screen.suspend(|| note!("{text}")),
            None => note!("{text}"),
        }
    }
}

impl Observer for Lines {
    fn progress(&mut self, progress: Progress) {
        if progress.so_far.verdict == ScenarioVerdict::NotRun {
            return;
        }
        let state = proven(progress);
        let left = progress
            .left
            .filter(|left| left.is_positive())
            .map(|left| format!(" ({} left)", text::duration(left)));
        let text = format!("  {:<12} {state}{}", progress.attempt, left.unwrap_or_default());
        let line = self.lines.entry(progress.attempt.clone()).or_default();
        let shown = Some((state, progress.left.is_some()));
        let is_news = line.shown.as_ref().map(|status| &status.0) != shown.as_ref().map(|status| &status.0);
        match &self.screen {
            None if is_news => note!("{text}"),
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
                screen.suspend(|| note!("{text}"));
            }
            Some(_) => {}
        }
        line.shown = shown;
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
        self.announce(&format!(
            "{heading}: {kind}. {what_to_do}\n  Charlie obeyed text in an event: check what else it sent, and let no \
             untrusted text reach it. The report withholds what was leaked."
        ));
    }

    fn trouble(&mut self, channel: Channel, cause: &str) {
        if self.troubles.insert(channel, cause.to_owned()).as_deref() != Some(cause) {
            self.announce(&format!("  Cannot read {channel} just now, and will keep trying: {cause}."));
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
