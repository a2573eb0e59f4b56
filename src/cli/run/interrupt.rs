//! Ctrl-C, the closing of the terminal, and the request to terminate that a service manager or a CI job sends.

/// Resolves at any of the three. It listens from this call on, not from its first poll.
pub fn interrupt() -> anyhow::Result<impl Future<Output = ()>> {
    #[cfg(unix)]
    let (mut first, mut second, mut third) = {
        use tokio::signal::unix::{SignalKind, signal};
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?, signal(SignalKind::hangup())?)
    };
    #[cfg(windows)]
    let (mut first, mut second, mut third) = {
        use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};
        (ctrl_c()?, ctrl_break()?, ctrl_close()?)
    };
    Ok(async move {
        tokio::select! {
            _ = first.recv() => {}
            _ = second.recv() => {}
            _ = third.recv() => {}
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
