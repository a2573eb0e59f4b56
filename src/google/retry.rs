//! Repeats a one-off read through passing trouble, for a bounded time.

use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use jiff::SignedDuration;

use super::Error;
use crate::support::clock::{Clock, TimeScale};

/// In protocol time. The time that the calls themselves take counts too.
const PATIENCE: SignedDuration = SignedDuration::from_mins(2);

const PAUSES: ExponentialBuilder =
    ExponentialBuilder::new().with_max_delay(Duration::from_secs(30)).without_max_times();

/// Repeats `call` while its error is transient. Never use it for a send.
///
/// It gives up at once if Google asks for a longer wait than it has left.
pub async fn with_retry<T>(
    clock: &Clock,
    scale: TimeScale,
    mut call: impl AsyncFnMut() -> Result<T, Error>,
) -> Result<T, Error> {
    let mut pauses = PAUSES.build();
    let mut spent = SignedDuration::ZERO;
    loop {
        let started = clock.now();
        let error = match call().await {
            Err(error) if error.is_transient() => error,
            result => return result,
        };
        let pause = pauses.next().and_then(|pause| pause.try_into().ok()).unwrap_or(PATIENCE);
        let asked = |scale| error.asked_wait(scale).unwrap_or_default();
        let took = clock.now().duration_since(started).max(SignedDuration::ZERO);
        spent = spent.saturating_add(took).saturating_add(pause.max(asked(TimeScale::NORMAL)));
        if spent > PATIENCE {
            return Err(error);
        }
        clock.sleep(scale.apply(pause).max(asked(scale))).await;
    }
}
