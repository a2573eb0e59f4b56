//! When a source is polled next: at its interval, at a deadline, or after a pause if Google has failed.

use jiff::{SignedDuration, Timestamp};

use super::Source;
use crate::{
    google::{Backoff, Error},
    support::clock::{Shift, TimeScale},
};

/// The protocol seconds between two polls of a mailbox.
pub const POLL: i64 = 5;
/// In protocol seconds. It outlasts the 15 minutes that Gmail's rate limit often asks for.
const PATIENCE: i64 = 20 * 60;
/// Even a refusal that looks final is tried this often.
const FEWEST_TRIES: u32 = 4;

#[derive(Debug, Default)]
pub struct Schedule {
    /// When the last finished poll began.
    pub last: Option<Timestamp>,
    /// When the next is due. Nothing means at once.
    due: Option<Timestamp>,
    trouble: Option<Failures>,
}

/// Polls that have failed in a row.
#[derive(Debug)]
struct Failures {
    error: Error,
    tries: u32,
    backoff: Backoff,
    /// The time that they and their pauses took. Time in which the computer slept is not in it.
    lost: SignedDuration,
    is_hopeless: bool,
}

impl Schedule {
    /// Brings the next poll forward, unless Google is being given a rest.
    pub fn hurry(&mut self) {
        self.due = self.due.filter(|_| self.trouble.is_some());
    }

    /// Whether the last poll worked, and has not been followed by a call to hurry.
    pub fn is_current(&self) -> bool {
        self.due.is_some() && self.trouble.is_none()
    }

    pub fn is_failing(&self) -> bool {
        self.trouble.is_some()
    }

    /// Whether so many polls have failed that a run should go on without this source.
    pub fn keeps_failing(&self) -> bool {
        self.trouble.as_ref().is_some_and(|trouble| trouble.is_hopeless || trouble.tries > FEWEST_TRIES)
    }

    /// The error for which the run has stopped waiting for this source, if any. The source is still polled.
    pub fn given_up(&self) -> Option<&Error> {
        self.trouble.as_ref().filter(|trouble| trouble.is_hopeless).map(|trouble| &trouble.error)
    }

    /// A deadline that the last poll did not reach gets a poll of its own.
    pub fn next(&self, deadlines: impl Iterator<Item = Timestamp>) -> Timestamp {
        let unreached = deadlines.filter(|deadline| Some(*deadline) > self.last && !self.is_failing());
        unreached.fold(self.due.unwrap_or(Timestamp::MIN), Timestamp::min)
    }

    pub fn note_success(&mut self, source: Source, began: Timestamp, scale: TimeScale) {
        let due = source.interval().map_or(Timestamp::MAX, |interval| began.plus(scale.secs(interval)));
        *self = Self { last: Some(began), due: Some(due), trouble: None };
    }

    pub fn note_failure(
        &mut self,
        source: Source,
        error: Error,
        (began, now): (Timestamp, Timestamp),
        scale: TimeScale,
    ) {
        let first = Backoff::starting_at(POLL, scale);
        let (tries, mut backoff, lost) = (self.trouble.take())
            .map_or((1, first, SignedDuration::ZERO), |old| {
                (old.tries.saturating_add(1), old.backoff, old.lost)
            });
        // Shares and settings have a gap if they go unseen for long, so at first their pauses do not grow.
        if source.channels().iter().any(|channel| channel.is_state() && lost < scale.secs(channel.interval()))
        {
            backoff = first;
        }
        let pause = backoff.pause_after(&error);
        let took = now.duration_since(began).min(SignedDuration::from_mins(1));
        let lost = lost.saturating_add(took).saturating_add(pause);

        let asks_too_much = error.named_wait().is_some_and(|wait| wait.as_secs() > PATIENCE);
        let is_spent = !error.is_transient() || lost > scale.secs(PATIENCE);
        let has_waited_as_asked = error.asked_wait(scale) == Some(pause) && tries > 1;
        let is_hopeless = asks_too_much || is_spent && (tries >= FEWEST_TRIES || has_waited_as_asked);
        let trouble = Some(Failures { error, tries, backoff, lost, is_hopeless });
        *self = Self { last: Some(began), due: Some(now.plus(pause)), trouble };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::google::{Cause, Refusal};

    /// The seconds at which a source that always fails is tried, until it is given up.
    fn tries(source: Source, error: &Error) -> Vec<i64> {
        let (mut schedule, mut now, mut times) = (Schedule::default(), Timestamp::UNIX_EPOCH, Vec::new());
        while schedule.given_up().is_none() {
            times.push(now.as_second());
            schedule.note_failure(source, error.clone(), (now, now), TimeScale::NORMAL);
            now = schedule.next([].into_iter());
        }
        times
    }

    #[test]
    fn trouble_is_retried_ever_more_slowly_and_not_for_ever() {
        let down = Error::Unavailable(Cause::Unreachable);
        let outage = tries(Source::Account, &down);
        assert_eq!((&outage[..6], outage.last()), (&[0, 5, 15, 35, 75, 135][..], Some(&1155)));
        assert_eq!(tries(Source::Shares, &down)[..6], [0, 5, 10, 15, 25, 45]);
        assert_eq!(tries(Source::Account, &Error::NotFound), [0, 5, 15, 35]);
        let limited = |minutes| Error::RateLimited {
            wait: Some(SignedDuration::from_mins(minutes)),
            refusal: Refusal::new("a read", Some(429), []),
        };
        assert_eq!(tries(Source::Account, &limited(15)), [0, 900]);
        assert_eq!(tries(Source::Account, &limited(180)), [0]);
    }
}
