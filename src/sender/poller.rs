//! Google, with the patience and the pace at which the sender asks it.

use jiff::SignedDuration;

use crate::{
    google::{self, Cause, Google, with_retry},
    support::clock::{Clock, Shift, TimeScale},
};

/// In protocol time.
const POLL_INTERVAL: SignedDuration = SignedDuration::from_secs(5);

/// Every so many looks, and at the last, the mailbox is listed too: its history may miss spam.
const LOOKS_PER_SWEEP: usize = 6;

/// How long past its deadline a look may run. It is not scaled, since requests are not.
const GRACE: SignedDuration = SignedDuration::from_secs(10);

#[derive(Clone, Copy)]
pub struct Poller<'a> {
    pub google: &'a Google,
    pub clock: &'a Clock,
    pub scale: TimeScale,
}

impl Poller<'_> {
    /// Makes one read, through passing trouble.
    pub async fn read<T>(
        self,
        call: impl AsyncFnMut() -> Result<T, google::Error>,
    ) -> Result<T, google::Error> {
        with_retry(self.clock, self.scale, call).await
    }

    /// As [`Self::read`], for something that may be gone.
    pub async fn find<T>(
        self,
        call: impl AsyncFnMut() -> Result<T, google::Error>,
    ) -> Result<Option<T>, google::Error> {
        match self.read(call).await {
            Err(google::Error::NotFound) => Ok(None),
            result => result.map(Some),
        }
    }

    /// Looks until `watch` is satisfied or `timeout`, in protocol time, is over.
    ///
    /// An error means that the last look failed, so what it would have shown is unknown.
    pub async fn poll(self, watch: &mut impl Watch, timeout: SignedDuration) -> Result<(), google::Error> {
        let deadline = self.clock.now().plus(self.scale.apply(timeout));
        let mut looks = 0;
        loop {
            looks += 1;
            let is_last = self.clock.now() >= deadline;
            let result = tokio::select! {
                biased;
                result = watch.look(is_last || looks % LOOKS_PER_SWEEP == 0) => result,
                () = self.clock.alarm(deadline.plus(GRACE)) => Err(google::Error::Unavailable(Cause::Timeout)),
            };
            let asked_wait = match &result {
                Ok(true) => return Ok(()),
                Ok(false) => None,
                Err(error) if error.is_transient() => error.asked_wait(self.scale),
                Err(_) => return result.map(drop),
            };
            let now = self.clock.now();
            let allowed = now.plus(asked_wait.unwrap_or_default());
            if is_last || (result.is_err() && allowed > deadline) {
                return result.map(drop);
            }
            self.clock
                .sleep_until(now.plus(self.scale.apply(POLL_INTERVAL)).min(deadline).max(allowed))
                .await;
        }
    }
}

/// Something that is waited for.
pub trait Watch {
    /// Looks once, and says whether the wait is over. It loses nothing if it fails or is cut short.
    async fn look(&mut self, thoroughly: bool) -> Result<bool, google::Error>;
}
