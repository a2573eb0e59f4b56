//! Ctrl-C, the closing of the terminal, and the request to terminate that a service manager or a CI job sends.

/// Resolves at any of the three. It listens from this call on, not from its first poll.
pub fn interrupt() -> anyhow::Result<impl Future<Output = ()>> {
    #[cfg(unix)]
    let (mut first, mut second, mut third) = {
        use tokio::signal::unix::{SignalKind, signal};
        // Listening for a signal would undo what `nohup` has done, so there the third is Ctrl-C again.
        let third = if ignores_hangup() { SignalKind::interrupt() } else { SignalKind::hangup() };
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?, signal(third)?)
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

/// Asking the system takes unsafe code. But a child inherits an ignored signal, so one that outlives it shows this.
#[cfg(unix)]
fn ignores_hangup() -> bool {
    let child = std::process::Command::new("/bin/sh").args(["-c", "kill -HUP $$"]).output();
    child.is_ok_and(|child| child.status.success())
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
