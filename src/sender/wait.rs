//! Looks again and again until something has come, or the time is up.

use jiff::SignedDuration;

use crate::{
    google::{Backoff, Cause, Error, Google},
    support::clock::Shift,
};

/// In protocol seconds.
const INTERVAL: i64 = 5;
/// The first look, the last, and one in so many between them are thorough. The others read only the newest mail.
const THOROUGH_EVERY: usize = 6;
/// How long past its deadline a look may run. It is not scaled, since requests are not.
const GRACE: SignedDuration = SignedDuration::from_secs(10);

/// Calls `look` until it says that the wait is over, or `timeout` in protocol time has passed.
///
/// `look` is told whether to look thoroughly, and must lose nothing if it fails or is cut short. An error means that
/// the last look failed, so what it would have shown is unknown.
pub async fn poll(
    google: &Google,
    timeout: SignedDuration,
    mut look: impl AsyncFnMut(bool) -> Result<bool, Error>,
) -> Result<(), Error> {
    let (clock, scale) = (&google.clock, google.scale);
    let deadline = clock.now().plus(scale.apply(timeout));
    let (mut looks, mut trouble) = (0, Error::Unavailable(Cause::Timeout));
    loop {
        looks += 1;
        let is_last = clock.now() >= deadline;
        let limit = deadline.max(clock.now()).plus(GRACE);
        let result = match clock.until(limit, look(is_last || looks % THOROUGH_EVERY == 1)).await {
            Some(result) => result,
            // The computer has slept through the deadline, so the last look is still to be made.
            None if !is_last && clock.now() > limit.plus(GRACE) => continue,
            None => return Err(trouble),
        };
        let next = match result {
            Ok(is_over) if is_over || is_last => return Ok(()),
            Ok(_) => clock.now().plus(scale.secs(INTERVAL)),
            Err(error) => {
                let is_too_late = clock.now().plus(error.asked_wait(scale).unwrap_or_default()) > deadline;
                if is_last || is_too_late || !error.is_transient() {
                    return Err(error);
                }
                trouble = error;
                clock.now().plus(Backoff::starting_at(INTERVAL, scale).pause_after(&trouble))
            }
        };
        clock.sleep_until(next.min(deadline)).await;
    }
}
