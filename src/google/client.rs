//! One signed-in account, and the path that each of its calls takes.

use std::{
    fmt,
    path::Path,
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use google_drive3::DriveHub;
use google_gmail1::{
    Gmail,
    common::{self, Delegate, MethodInfo, Retry},
    hyper::header::RETRY_AFTER,
};

use super::{
    Api, Cause, Credentials, Error, Grant, Refusal, Scope, SendError,
    error::{ErrorBody, Rejection},
    quota::Quota,
    token::Tokens,
    transport::{Connector, Transport, unanswered},
};
use crate::{
    config::Config,
    support::clock::{Clock, TimeScale},
};

pub struct Google {
    pub(super) transport: Transport,
    pub(super) pool: common::Client<Connector>,
    tokens: Tokens,
    pub clock: Clock,
    pub scale: TimeScale,
    pub(super) quota: Quota,
    reads_calendar: AtomicBool,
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
        request: impl AsyncFn(Gmail<Connector>, &mut Rejection) -> common::Result<(common::Response, T)>,
    ) -> Result<T, Error> {
        let request =
            async |token, seen: &mut Rejection| request(self.gmail(&self.pool, token, units), seen).await;
        Ok(self.call(Api::Gmail, request).await?.1)
    }

    pub(super) async fn read_drive<T>(
        &self,
        request: impl AsyncFn(DriveHub<Connector>, &mut Rejection) -> common::Result<(common::Response, T)>,
    ) -> Result<(common::Response, T), Error> {
        let request = async |token, seen: &mut Rejection| {
            let mut hub = DriveHub::new(self.pool.clone(), token);
            hub.base_url(format!("{}drive/v3/", self.transport.urls.drive_root));
            hub.root_url(self.transport.urls.drive_root.clone());
            request(hub, seen).await
        };
        Ok(self.call(Api::Drive, request).await?)
    }

    /// Makes `request` with a token, and once more with a new token if Google turns the first down.
    pub(super) async fn call<T>(
        &self,
        api: Api,
        request: impl AsyncFn(String, &mut Rejection) -> common::Result<T>,
    ) -> Result<T, SendError> {
        self.call_within(self.transport.timeout, api, request).await
    }

    pub(super) async fn call_within<T>(
        &self,
        timeout: Duration,
        api: Api,
        request: impl AsyncFn(String, &mut Rejection) -> common::Result<T>,
    ) -> Result<T, SendError> {
        let token = self.in_time(self.tokens.current()).await.map_err(SendError::NotSent)?;
        match self.attempt(timeout, api, token, &request).await {
            Err(SendError::NotSent(Error::LoginDead(_))) => {
                let token = self.in_time(self.tokens.refreshed()).await.map_err(SendError::NotSent)?;
                self.attempt(timeout, api, token, &request).await
            }
            result => result,
        }
    }

    async fn attempt<T>(
        &self,
        timeout: Duration,
        api: Api,
        token: String,
        request: &impl AsyncFn(String, &mut Rejection) -> common::Result<T>,
    ) -> Result<T, SendError> {
        let mut rejection = Rejection::default();
        // The crates' futures are large, and boxing them here keeps every caller's small.
        let answer = self.clock.request(timeout, Box::pin(request(token, &mut rejection))).await;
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
