//! The one error of the library.

use crate::{
    google::{self, mirror::MirrorError},
    protocol::Refusal,
};

/// Why a call did nothing. After an error from [`Sender::send`](crate::Sender::send), no mail has left.
///
/// Each message names the cause and its fix, and none repeats a field's value.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The event or the file breaks a rule, and would be refused again.
    #[error("{0}")]
    Refused(String),
    /// The config, the login or a local folder cannot be used.
    #[error("{0}")]
    Setup(String),
    /// Google is busy or out of reach. The same call may work later.
    #[error("{0}")]
    Unavailable(String),
}

// These are not `From`, which would put private types and anyhow's in the public API.
impl Error {
    pub(super) fn refused(refusal: Refusal) -> Self {
        Self::Refused(refusal.to_string())
    }

    pub(super) fn google(error: google::Error) -> Self {
        Self::other(error.into())
    }

    pub(super) fn mirror(error: MirrorError) -> Self {
        match error {
            MirrorError::BadName | MirrorError::Exists(_) => Self::Refused(error.to_string()),
            _ => Self::Setup(error.to_string()),
        }
    }

    pub(super) fn other(error: anyhow::Error) -> Self {
        let message = format!("{error:#}");
        let may_pass = error.downcast_ref().is_some_and(google::Error::is_transient);
        if may_pass { Self::Unavailable(message) } else { Self::Setup(message) }
    }
}
