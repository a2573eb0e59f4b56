//! When to look next: the poll interval, back-off after trouble, and when to stop waiting.

use std::{collections::VecDeque, time::Duration};

use jiff::{SignedDuration, Timestamp};

use crate::{
    google::Error,
    support::clock::{Shift, TimeScale},
};

/// In protocol seconds, as are the next two.
pub const POLL: i64 = 5;
const LONGEST_BACK_OFF: i64 = 60;
/// Long enough to outlast the 15 minutes that Gmail's rate limit often asks for.
const PATIENCE: i64 = 20 * 60;

/// Even a refusal that looks final is tried this often.
const FEWEST_TRIES: u32 = 4;

/// Gmail allows 6,000 units a minute. The rest is kept for polls and sends.
const UNITS_A_MINUTE: u64 = 5_000;

#[derive(Debug, Default)]
pub struct Pace {
    /// When the last look began, and when the next is due. Nothing means at once.
    last: Option<Timestamp>,
    due: Option<Timestamp>,
    /// When the look began that is not finished yet.
    pub unfinished: Option<Timestamp>,
    trouble: Option<Trouble>,
}

/// How often a source is looked at, in protocol seconds.
#[derive(Clone, Copy)]
pub struct Rhythm {
    pub interval: i64,
    /// It shows a state, so a failed look is soon tried again for as long as that can still avoid a gap.
    pub is_state: bool,
}

#[derive(Debug)]
struct Trouble {
    error: Error,
    tries: u32,
    /// The time that failed looks and their pauses took. Time asleep is not in it.
    lost: SignedDuration,
    is_hopeless: bool,
}

impl Pace {
    /// Brings the next look forward, unless Google is being given a rest.
    pub fn hurry(&mut self) {
        self.due = self.due.filter(|_| self.trouble.is_some());
    }

    pub fn is_current(&self) -> bool {
        self.due.is_some() && self.trouble.is_none()
    }

    pub fn is_troubled(&self) -> bool {
        self.trouble.is_some()
    }

    pub fn has_had_its_chance(&self) -> bool {
        self.is_current() || self.trouble.as_ref().is_some_and(|it| it.is_hopeless || it.tries > FEWEST_TRIES)
    }

    pub fn given_up(&self) -> Option<&Error> {
        self.trouble.as_ref().filter(|trouble| trouble.is_hopeless).map(|trouble| &trouble.error)
    }

    pub fn is_due(&self, now: Timestamp, deadline: Option<Timestamp>) -> bool {
        self.unfinished.is_some()
            || self.due.is_none_or(|due| due <= now)
            || (self.trouble.is_none() && deadline > self.last)
    }

    pub fn next(&self, deadline: Option<Timestamp>) -> Timestamp {
        let due = self.due.filter(|_| self.unfinished.is_none()).unwrap_or(Timestamp::MIN);
        deadline.filter(|_| self.trouble.is_none()).map_or(due, |deadline| deadline.min(due))
    }

    /// Notes how a look went.
    pub fn note(
        &mut self,
        from: Timestamp,
        now: Timestamp,
        result: Result<(), Error>,
        rhythm: Rhythm,
        scale: TimeScale,
        timeout: Duration,
    ) {
        (self.last, self.unfinished) = (Some(from), None);
        let earlier = self.trouble.take();
        let error = match result {
            Ok(()) => return self.due = Some(from.plus(scale.secs(rhythm.interval))),
            Err(error) => error,
        };
        let (tries, lost) =
            earlier.map_or((1, SignedDuration::ZERO), |it| (it.tries.saturating_add(1), it.lost));
        let doublings =
            if rhythm.is_state && lost < scale.secs(rhythm.interval) { 0 } else { (tries - 1).min(4) };
        let back_off = scale.secs((POLL << doublings).min(LONGEST_BACK_OFF));
        let pause = back_off.max(error.asked_wait(scale).unwrap_or_default());
        let took = now.duration_since(from).min(timeout.try_into().unwrap_or(SignedDuration::MAX));
        let lost = lost.saturating_add(took).saturating_add(pause);
        let asks_too_much = error.named_wait().is_some_and(|wait| wait.as_secs() > PATIENCE);
        let is_spent = !error.is_transient() || lost > scale.secs(PATIENCE);
        let is_hopeless =
            asks_too_much || (is_spent && (tries >= FEWEST_TRIES || pause > back_off && tries > 1));
        self.due = Some(now.plus(pause));
        self.trouble = Some(Trouble { error, tries, lost, is_hopeless });
    }
}

/// The Gmail units spent in the last minute, so that a flood of mail is read at a pace that Google allows.
#[derive(Debug, Default)]
pub struct Quota {
    /// The running total at each reading, oldest first. The first is the last from before the minute.
    readings: VecDeque<(Timestamp, u64)>,
}

impl Quota {
    pub fn has_room(&mut self, now: Timestamp, total: u64, scale: TimeScale) -> bool {
        if self.readings.back().is_none_or(|(_, last)| *last < total) {
            self.readings.push_back((now, total));
        }
        let minute_ago = now.minus(scale.secs(60));
        while self.readings.get(1).is_some_and(|(at, _)| *at < minute_ago) {
            self.readings.pop_front();
        }
        self.readings.front().is_none_or(|(_, before)| total - before < UNITS_A_MINUTE)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::google::Cause;

    /// The seconds at which a source that always fails is tried, until it is given up.
    fn tries(error: &Error) -> Vec<i64> {
        let (mut pace, mut now, mut times) = (Pace::default(), Timestamp::UNIX_EPOCH, Vec::new());
        while pace.given_up().is_none() {
            times.push(now.as_second());
            pace.note(
                now,
                now,
                Err(error.clone()),
                Rhythm { interval: POLL, is_state: false },
                TimeScale::NORMAL,
                Duration::from_secs(30),
            );
            now = pace.next(None);
        }
        times
    }

    #[test]
    fn trouble_is_retried_ever_more_slowly_and_not_for_ever() {
        let outage = tries(&Error::Unavailable(Cause::Status(503)));
        assert_eq!((&outage[..6], outage.last()), (&[0, 5, 15, 35, 75, 135][..], Some(&1155)));
        assert_eq!(tries(&Error::MissingScope), [0, 5, 15, 35]);
        let limited = |minutes| Error::RateLimited { wait: Some(SignedDuration::from_mins(minutes)) };
        assert_eq!(tries(&limited(15)), [0, 900]);
        assert_eq!(tries(&limited(180)), [0]);
        assert_eq!(tries(&Error::Unavailable(Cause::Down(Some(SignedDuration::from_mins(180))))), [0]);
    }

    #[test]
    fn spent_units_count_for_a_minute() {
        let mut quota = Quota::default();
        let mut has_room =
            |second, total| quota.has_room(Timestamp::from_second(second).unwrap(), total, TimeScale::NORMAL);
        assert_eq!(
            [has_room(0, 0), has_room(1, 5_000), has_room(61, 5_010), has_room(62, 5_020)],
            [true, false, false, true]
        );
    }
}
