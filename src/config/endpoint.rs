//! Where requests go: to Google, or to this machine, and nowhere else.

use std::{fmt, str::FromStr};

use serde::Deserialize;
use url::{Host, Url};

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub enum Endpoint {
    #[default]
    Google,
    /// The doubles or an emulator. Gmail, Drive and OAuth all go there.
    Loopback(Url),
}

/// It does not repeat the URL, which may hold a password.
#[derive(Debug, thiserror::Error)]
#[error("{0}; write the endpoint as http://127.0.0.1:PORT/, or leave it out to use Google")]
pub struct BadEndpoint(&'static str);

impl Endpoint {
    pub fn is_loopback(&self) -> bool {
        matches!(self, Self::Loopback(_))
    }
}

impl FromStr for Endpoint {
    type Err = BadEndpoint;

    fn from_str(text: &str) -> Result<Self, BadEndpoint> {
        let url = Url::parse(text).map_err(|_| BadEndpoint("this is not the URL of a loopback server"))?;
        let on_this_machine = match url.host() {
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            Some(Host::Domain(name)) => name == "localhost",
            None => false,
        };
        let problem = if !on_this_machine {
            "the login is sent to the endpoint, so it must be a loopback address"
        } else if url.scheme() != "http" {
            "a loopback endpoint speaks plain http"
        } else if !url.username().is_empty() || url.password().is_some() {
            "a loopback endpoint takes no user name or password"
        } else if url.path() != "/" || url.query().is_some() || url.fragment().is_some() {
            "a loopback endpoint ends after its port"
        } else {
            return Ok(Self::Loopback(url));
        };
        Err(BadEndpoint(problem))
    }
}

impl TryFrom<String> for Endpoint {
    type Error = BadEndpoint;

    fn try_from(text: String) -> Result<Self, BadEndpoint> {
        text.parse()
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Google => f.pad("Google"),
            Self::Loopback(url) => f.pad(url.as_str()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loopback_url_gains_its_trailing_slash() {
        for text in ["http://127.0.0.1:8080", "http://localhost:8080", "http://[::1]:8080"] {
            assert_eq!(text.parse::<Endpoint>().unwrap().to_string(), format!("{text}/"));
        }
    }

    #[test]
    fn whatever_only_looks_like_loopback_is_refused() {
        let bad = [
            "",
            "127.0.0.1:8080",
            "http://example.com/",
            "http://192.0.2.1/",
            "http://0.0.0.0:8080/",
            "http://127.0.0.1.example.com/",
            "http://localhost.example.com/",
            "http://127.0.0.1@example.com/",
            "http://127.0.0.1:80@example.com/",
            "http://example.com\\@127.0.0.1/",
            "http://example.com#@127.0.0.1/",
            "http://user:word@127.0.0.1/",
            "https://127.0.0.1:8080/",
            "http://127.0.0.1:8080/gmail/",
            "http://127.0.0.1:8080/?to=example.com",
        ];
        for text in bad {
            assert!(text.parse::<Endpoint>().unwrap_err().to_string().contains("loopback"), "{text}");
        }
    }
}
