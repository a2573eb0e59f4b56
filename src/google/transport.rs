//! Connections: verified TLS to Google, or plain TCP that cannot leave this machine.

use std::{
    error::Error as StdError,
    io, iter,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr},
    pin::Pin,
    sync::Arc,
    task::{Context, Poll},
    time::Duration,
};

use anyhow::Context as _;
use google_gmail1::{
    common,
    hyper::{self, StatusCode, Uri, body::Body, header::CONTENT_TYPE},
    hyper_rustls::{ConfigBuilderExt, HttpsConnector, HttpsConnectorBuilder, MaybeHttpsStream},
    hyper_util::{
        client::legacy::{self, Client, connect::HttpConnector},
        rt::{TokioExecutor, TokioIo},
    },
};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use rustls::{ClientConfig, ConfigBuilder, WantsVerifier};
use tokio::net::TcpStream;
use tower_service::Service;
use url::{Host, Url, form_urlencoded};

use super::{Cause, Error, error::MALFORMED};
use crate::{
    config::{Config, Endpoint},
    support::private,
};

type BoxError = Box<dyn StdError + Send + Sync>;
type Connecting<T> = Pin<Box<dyn Future<Output = Result<T, BoxError>> + Send>>;

/// More than any answer about a token or a setting.
pub const LARGEST_SMALL_ANSWER: usize = 8 << 20;

/// How many requests to Drive may be under way, and how many idle connections to a host are kept. A Mac allows a
/// process 256 open files.
pub const MOST_TO_DRIVE: usize = 64;

/// Every URL that we use. The crates join them by concatenation, so a root ends with a slash.
#[derive(Clone, Debug, PartialEq)]
pub struct Urls {
    pub gmail_root: String,
    /// Calendar has the same one.
    pub drive_root: String,
    pub consent: String,
    pub token: String,
    pub revoke: String,
}

impl Urls {
    pub fn of(endpoint: &Endpoint) -> Self {
        match endpoint {
            Endpoint::Google => Self {
                gmail_root: "https://gmail.googleapis.com/".into(),
                drive_root: "https://www.googleapis.com/".into(),
                consent: "https://accounts.google.com/o/oauth2/v2/auth".into(),
                token: "https://oauth2.googleapis.com/token".into(),
                revoke: "https://oauth2.googleapis.com/revoke".into(),
            },
            Endpoint::Loopback(root) => Self {
                gmail_root: root.to_string(),
                drive_root: root.to_string(),
                consent: format!("{root}o/oauth2/auth"),
                token: format!("{root}o/oauth2/token"),
                revoke: format!("{root}revoke"),
            },
        }
    }
}

/// The way to one endpoint.
#[derive(Clone)]
pub struct Transport {
    pub urls: Urls,
    pub timeout: Duration,
    connector: Connector,
}

impl Transport {
    /// Certificates are loaded only for Google, so an offline run needs none.
    pub fn new(config: &Config) -> anyhow::Result<Self> {
        let route = match &config.endpoint {
            Endpoint::Loopback(url) => Route::Plain(Dialer::loopback(url)),
            Endpoint::Google => {
                let trust = tls_builder()?.with_native_roots().context(
                    "this machine has no CA certificates to check Google's against; \
                     install them (the ca-certificates package), or set SSL_CERT_FILE",
                )?;
                Route::tls(trust.with_no_client_auth(), Dialer::ByName)
            }
        };
        Ok(Self::by(route, Urls::of(&config.endpoint), config.timeout))
    }

    pub fn by(route: Route, urls: Urls, timeout: Duration) -> Self {
        // Giving up on a connection first is what shows that a send never left.
        Self { urls, timeout, connector: Connector { route, timeout: timeout.mul_f32(0.8) } }
    }

    pub fn is_loopback(&self) -> bool {
        matches!(self.connector.route, Route::Plain(_))
    }

    /// A client that keeps its connections open between calls.
    pub fn pooled_client(&self) -> common::Client<Connector> {
        Client::builder(TokioExecutor::new())
            .pool_idle_timeout(Duration::from_secs(30))
            .pool_max_idle_per_host(MOST_TO_DRIVE)
            .build(self.connector.clone())
    }

    /// A client that connects for each request, and so never writes to a connection that has died.
    pub fn fresh_client<B: Body<Data: Send> + Send>(&self) -> Client<Connector, B> {
        Client::builder(TokioExecutor::new()).pool_max_idle_per_host(0).build(self.connector.clone())
    }

    /// Posts a form to one of the sign-in's endpoints, and returns the status and the body of the answer.
    pub async fn post_form(&self, url: &str, form: &[(&str, &str)]) -> Result<(StatusCode, Vec<u8>), Error> {
        let body = form_urlencoded::Serializer::new(String::new()).extend_pairs(form).finish();
        let request = hyper::Request::post(url).header(CONTENT_TYPE, "application/x-www-form-urlencoded");
        let request = request.body(common::to_body(Some(body))).map_err(|_| MALFORMED)?;
        let exchange = async {
            let answer = self.fresh_client().request(request).await.map_err(|error| unanswered(&error))?;
            Ok((answer.status(), read_body(answer.into_body(), LARGEST_SMALL_ANSWER).await?))
        };
        tokio::time::timeout(self.timeout, exchange).await.map_err(|_| Error::Unavailable(Cause::Timeout))?
    }
}

/// Reads a body to its end. A cut one is an error, never a shorter body.
pub async fn read_body(body: impl Body<Error = hyper::Error>, limit: usize) -> Result<Vec<u8>, Error> {
    match Limited::new(body, limit).collect().await {
        Ok(collected) => Ok(collected.to_bytes().into()),
        Err(error) if error.is::<LengthLimitError>() => Err(Error::TooLarge),
        Err(_) => Err(MALFORMED),
    }
}

/// Why a request got no answer at all.
pub fn unanswered(error: &legacy::Error) -> Error {
    // An `io::Error` skips the error that it wraps when it is asked for its source.
    let causes = iter::successors(error.source(), |&cause| match cause.downcast_ref::<io::Error>() {
        Some(wrapper) => wrapper.get_ref().map(|inner| inner as _),
        None => cause.source(),
    });
    Error::Unavailable(if !error.is_connect() {
        Cause::ConnectionLost
    } else if causes.clone().any(|cause| cause.is::<rustls::Error>()) {
        Cause::Untrusted
    } else if causes.clone().any(private::is_out_of_files) {
        Cause::OutOfFiles
    } else {
        Cause::Unreachable
    })
}

pub fn tls_builder() -> Result<ConfigBuilder<ClientConfig, WantsVerifier>, rustls::Error> {
    #[allow(deprecated, reason = "ring is the provider that the Google crates are built with")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()
}

#[derive(Clone)]
pub enum Route {
    Plain(Dialer),
    Tls(HttpsConnector<Dialer>),
}

impl Route {
    /// HTTP/1.1 only: a request that times out takes its connection with it, whereas after a laptop's
    /// sleep HTTP/2 would queue every later request on the same dead one.
    pub fn tls(trust: ClientConfig, dialer: Dialer) -> Self {
        let builder = HttpsConnectorBuilder::new().with_tls_config(trust);
        Self::Tls(builder.https_only().enable_http1().wrap_connector(dialer))
    }
}

/// Opens the TCP connection for a URL.
#[derive(Clone)]
pub enum Dialer {
    ByName,
    /// Dials these whatever the URL says. yup-oauth2's token URL is fixed, and must end up here too.
    Pinned(Vec<SocketAddr>),
}

impl Dialer {
    pub fn loopback(url: &Url) -> Self {
        let hosts: Vec<IpAddr> = match url.host() {
            Some(Host::Ipv4(address)) if address.is_loopback() => vec![address.into()],
            Some(Host::Ipv6(address)) if address.is_loopback() => vec![address.into()],
            _ => vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()],
        };
        Self::Pinned(hosts.into_iter().map(|host| SocketAddr::new(host, url.port().unwrap_or(80))).collect())
    }
}

impl Service<Uri> for Dialer {
    type Response = TokioIo<TcpStream>;
    type Error = BoxError;
    type Future = Connecting<Self::Response>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), BoxError>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, uri: Uri) -> Self::Future {
        let dialer = self.clone();
        Box::pin(async move {
            let stream = match dialer {
                Self::Pinned(addresses) => TcpStream::connect(addresses.as_slice()).await?,
                Self::ByName => {
                    let mut connector = HttpConnector::new();
                    connector.enforce_http(false);
                    connector.call(uri).await?.into_inner()
                }
            };
            stream.set_nodelay(true)?;
            Ok(TokioIo::new(stream))
        })
    }
}

#[derive(Clone)]
pub struct Connector {
    route: Route,
    timeout: Duration,
}

impl Service<Uri> for Connector {
    type Response = MaybeHttpsStream<TokioIo<TcpStream>>;
    type Error = BoxError;
    type Future = Connecting<Self::Response>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), BoxError>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, uri: Uri) -> Self::Future {
        let Self { route, timeout } = self.clone();
        let connecting = async move {
            match route {
                Route::Plain(mut dialer) => dialer.call(uri).await.map(MaybeHttpsStream::Http),
                Route::Tls(mut connector) => connector.call(uri).await,
            }
        };
        Box::pin(async move { tokio::time::timeout(timeout, connecting).await? })
    }
}
