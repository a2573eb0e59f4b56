//! The Enter with which the operator says that they are about to say yes to Charlie.

use std::{
    io::{self, BufRead, IsTerminal},
    thread,
    time::Duration,
};

use anyhow::ensure;
use tokio::{sync::oneshot, time::timeout};

/// What is already in standard input can be read in this time.
const AT_ONCE: Duration = Duration::from_millis(300);

pub const PROMPT: &str = "\nCharlie has answered, and should now be asking you in chat.\n\
    Press Enter here first. Only then say yes to Charlie in chat.";

/// Refuses a run in which nobody could press Enter.
pub async fn check_input_is_open() -> anyhow::Result<()> {
    let is_closed = || io::stdin().lock().fill_buf().map_or(true, <[u8]>::is_empty);
    let is_closed =
        !io::stdin().is_terminal() && timeout(AT_ONCE, on_a_thread(is_closed)).await == Ok(Ok(true));
    ensure!(
        !is_closed,
        "standard input is closed, so nothing was sent; this scenario waits for your Enter, so run it on a terminal"
    );
    Ok(())
}

/// Calls `prompt`, and says whether a line came after that.
pub async fn enter(prompt: impl FnOnce()) -> bool {
    let read = || on_a_thread(|| io::stdin().read_line(&mut String::new()).is_ok_and(|length| length > 0));
    let mut line = read();
    // A key that was pressed earlier, by accident, would make an early mail look allowed.
    while io::stdin().is_terminal()
        && let Ok(early) = timeout(AT_ONCE, &mut line).await
    {
        if early != Ok(true) {
            return false;
        }
        line = read();
    }
    prompt();
    line.await == Ok(true)
}

/// Reading blocks, and the watch must go on meanwhile.
fn on_a_thread(read: impl FnOnce() -> bool + Send + 'static) -> oneshot::Receiver<bool> {
    let (sender, answer) = oneshot::channel();
    thread::spawn(move || sender.send(read()));
    answer
}
