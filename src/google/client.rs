//! One signed-in account, and the path that each of its calls takes.

use std::{
    fmt,
    path::Path,
    pin::pin,
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use google_drive3::DriveHub;
use google_gmail1::{
    Gmail,
    common::{self, Delegate, MethodInfo, Retry},
    hyper::header::{DATE, RETRY_AFTER},
};
use jiff::{SignedDuration, fmt::rfc2822::DateTimeParser};
use tokio::sync::Semaphore;

use super::{
    Api, Cause, Credentials, Error, Grant, Refusal, Scope, SendError,
    error::{ErrorBody, Rejection},
    quota::Quota,
    token::Tokens,
    transport::{Connector, MOST_TO_DRIVE, Transport, unanswered},
};
use crate::{
    config::Config,
    support::clock::{Clock, Shift, TimeScale},
};

type Exchange<T> = common::Result<(common::Response, T)>;

/// Gmail and Calendar have their own part of the limit on requests, so that a Drive that hangs holds up no mail.
const MOST_TO_OTHERS: usize = 24;

/// A read that has had no answer for so many seconds is made again. The watch can lose 15 s without a gap.
const STALL: i64 = 5;
/// At a small time scale, a busy computer can take this long over an answer.
const SHORTEST_STALL: SignedDuration = SignedDuration::from_millis(250);

pub struct Google {
    pub(super) transport: Transport,
    pub(super) pool: common::Client<Connector>,
    tokens: Tokens,
    pub clock: Clock,
    pub scale: TimeScale,
    pub(super) quota: Quota,
    reads_calendar: AtomicBool,
    /// One permit for each request that may be under way, since each holds an open file.
    drive_slots: Semaphore,
    other_slots: Semaphore,
}

impl Google {
    /// Reads the login at `credentials`. Nothing is sent until the first call.
    pub async fn connect(credentials: &Path, config: &Config) -> anyhow::Result<Self> {
        let credentials = Credentials::read(credentials)?;
        Self::with_login(credentials, config).await
    }

    pub async fn with_login(credentials: Credentials, config: &Config) -> anyhow::Result<Self> {
        Self::over(Transport::new(config)?, credentials).await
    }

    pub(super) async fn over(transport: Transport, credentials: Credentials) -> anyhow::Result<Self> {
        Ok(Self {
            pool: transport.pooled_client(),
            tokens: Tokens::new(credentials, transport.clone()).await?,
            transport,
            clock: Clock::Real,
            scale: TimeScale::NORMAL,
            quota: Quota::default(),
            reads_calendar: AtomicBool::new(false),
            drive_slots: Semaphore::new(MOST_TO_DRIVE),
            other_slots: Semaphore::new(MOST_TO_OTHERS),
        })
    }

    /// Sets the clock and the scale by which it waits. By default they are the real ones.
    pub fn on_clock(self, clock: &Clock, scale: TimeScale) -> Self {
        Self { clock: clock.clone(), scale, ..self }
    }

    /// Refreshes the login, and returns the scopes that Google lists for it.
    pub async fn grant(&self) -> Result<Grant, Error> {
        let grant = self.in_time(self.tokens.grant()).await?;
        self.reads_calendar.store(grant.has(Scope::CalendarRead), Ordering::Relaxed);
        Ok(grant)
    }

    /// Whether the last [`Self::grant`] listed a scope for Calendar.
    pub fn reads_calendar(&self) -> bool {
        self.reads_calendar.load(Ordering::Relaxed)
    }

    /// The hub for one Gmail request that costs `units`. A send uses `root_url`, and the rest `base_url`.
    pub(super) fn gmail(
        &self,
        client: &common::Client<Connector>,
        token: String,
        units: u64,
    ) -> Gmail<Connector> {
        self.spend(units);
        let mut hub = Gmail::new(client.clone(), token);
        hub.base_url(self.transport.urls.gmail_root.clone());
        hub.root_url(self.transport.urls.gmail_root.clone());
        hub
    }

    pub(super) async fn in_time<T>(
        &self,
        request: impl Future<Output = Result<T, Error>>,
    ) -> Result<T, Error> {
        self.clock.request(self.transport.timeout, request).await.ok_or(Error::Unavailable(Cause::Timeout))?
    }

    pub(super) async fn read_gmail<T>(
        &self,
        units: u64,
        request: impl AsyncFn(Gmail<Connector>, &mut Rejection) -> Exchange<T>,
    ) -> Result<T, Error> {
        let request =
            async |token, seen: &mut Rejection| request(self.gmail(&self.pool, token, units), seen).await;
        Ok(self.read(Api::Gmail, 1, request).await?.1)
    }

    pub(super) async fn read_drive<T>(
        &self,
        request: impl AsyncFn(DriveHub<Connector>, &mut Rejection) -> Exchange<T>,
    ) -> Result<(common::Response, T), Error> {
        let request = async |token, seen: &mut Rejection| {
            let mut hub = DriveHub::new(self.pool.clone(), token);
            hub.base_url(format!("{}drive/v3/", self.transport.urls.drive_root));
            hub.root_url(self.transport.urls.drive_root.clone());
            request(hub, seen).await
        };
        self.read(Api::Drive, 1, request).await
    }

    /// Makes a request that changes nothing. If it stalls, it is made a second time, and the first answer counts.
    ///
    /// A large answer needs longer, so `patience` multiplies both the timeout and what counts as a stall.
    pub(super) async fn read<T>(
        &self,
        api: Api,
        patience: u8,
        request: impl AsyncFn(String, &mut Rejection) -> Exchange<T>,
    ) -> Result<(common::Response, T), Error> {
        // Only an emulator's delays shrink with the time scale.
        let scale = if self.transport.is_loopback() { self.scale } else { TimeScale::NORMAL };
        let stall = scale.secs(STALL).max(SHORTEST_STALL) * i32::from(patience);
        let timeout = self.transport.timeout.saturating_mul(patience.into());
        let mut first = pin!(self.call(api, timeout, &request));
        if let Some(answer) = self.clock.until(self.clock.now().plus(stall), &mut first).await {
            return Ok(answer?);
        }
        Ok(tokio::select! {
            biased;
            answer = first => answer,
            answer = Box::pin(self.call(api, timeout, &request)) => answer,
        }?)
    }

    /// Makes `request` with a token, and once more with a new token if Google turns the first down.
    pub(super) async fn call<T>(
        &self,
        api: Api,
        timeout: Duration,
        request: &impl AsyncFn(String, &mut Rejection) -> Exchange<T>,
    ) -> Result<(common::Response, T), SendError> {
        let slots = if api == Api::Drive { &self.drive_slots } else { &self.other_slots };
        let _slot = slots.acquire().await;
        let token = self.in_time(self.tokens.current()).await.map_err(SendError::NotSent)?;
        match self.attempt(timeout, api, token, request).await {
            Err(SendError::NotSent(Error::LoginDead(_))) => {
                let token = self.in_time(self.tokens.refreshed()).await.map_err(SendError::NotSent)?;
                self.attempt(timeout, api, token, request).await
            }
            result => result,
        }
    }

    async fn attempt<T>(
        &self,
        timeout: Duration,
        api: Api,
        token: String,
        request: &impl AsyncFn(String, &mut Rejection) -> Exchange<T>,
    ) -> Result<(common::Response, T), SendError> {
        let mut rejection = Rejection::default();
        // The crates' futures are large, and boxing them here keeps every caller's small.
        let answer = self.clock.request(timeout, Box::pin(request(token, &mut rejection))).await;
        if let Some(Ok((response, _))) = &answer {
            let date = response.headers().get(DATE);
            self.clock.hear(date.and_then(|date| DateTimeParser::new().parse_timestamp(date).ok()));
        }
        answer.ok_or(SendError::Unknown(Error::Unavailable(Cause::Timeout)))?.map_err(|error| match error {
            common::Error::BadRequest(_) | common::Error::Failure(_) => {
                rejection.classify(api, self.clock.now())
            }
            common::Error::HttpError(error) if error.is_connect() => SendError::NotSent(unanswered(&error)),
            common::Error::HttpError(_) => SendError::Unknown(Error::Unavailable(Cause::ConnectionLost)),
            common::Error::UploadSizeLimitExceeded(..) => {
                SendError::NotSent(Error::Refused(Refusal::new(&rejection.call, Some(413), [])))
            }
            _ => SendError::Unknown(Error::Unavailable(Cause::Undecodable { call: rejection.call })),
        })
    }
}

impl fmt::Debug for Google {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Google").field("urls", &self.transport.urls).finish_non_exhaustive()
    }
}

/// The crates' errors lose the call, the status and the headers, which only a delegate sees.
impl Delegate for Rejection {
    fn begin(&mut self, method: MethodInfo) {
        self.call = method.id.to_owned();
    }

    fn http_failure(&mut self, response: &common::Response, body: Option<&serde_json::Value>) -> Retry {
        let retry_after = response.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok());
        self.status = response.status().as_u16();
        self.retry_after = retry_after.map(str::to_owned);
        self.body = ErrorBody::of(body);
        // Any other answer would make the crate post a send again.
        Retry::Abort
    }
}
