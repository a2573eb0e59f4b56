//! Ctrl-C, and the request to terminate that a service manager or a CI job sends.

/// Resolves at Ctrl-C or a request to terminate. It listens from this call on, not from its first poll.
pub fn interrupt() -> anyhow::Result<impl Future<Output = ()>> {
    #[cfg(unix)]
    let (mut first, mut second) = {
        use tokio::signal::unix::{SignalKind, signal};
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?)
    };
    #[cfg(windows)]
    let (mut first, mut second) = (tokio::signal::windows::ctrl_c()?, tokio::signal::windows::ctrl_break()?);
    Ok(async move {
        tokio::select! {
            _ = first.recv() => {}
            _ = second.recv() => {}
        }
    })
}

/// Does the work, or gives nothing if it is interrupted.
pub async fn unless_interrupted<T>(work: impl Future<Output = T>) -> Option<T> {
    let Ok(interrupt) = interrupt() else { return Some(work.await) };
    tokio::select! {
        biased;
        () = interrupt => None,
        result = work => Some(result),
    }
}
