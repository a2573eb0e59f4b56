//! Sends an event and drops a file, against a simulated Google and Charlie: `cargo run --example send`.
//!
//! For the real Charlie, replace the sandbox with `Sender::open("charlie-harness.toml")?`.

use charlie_harness::{Error, Event, Sandbox, Sender, State};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Error> {
    let sandbox = Sandbox::start().await?;
    let sender = sandbox.sender()?;

    let event = Event::new("decision", "Record this decision.")
        .question("Approve the revised scope?")
        .choices(["Approve", "Hold"])
        .selected("Approve");
    let sent = sender.send(event).await?;
    println!("send:   {sent}");
    println!("wait:   {}", sender.wait(&sent, State::Acted, Sender::USUAL_WAIT).await);

    // Later, and on any machine, the id is enough.
    println!("status: {}", sender.status(sent.event_id()).await?);

    let dropped = sender.drop_file("scope.md", b"# The revised scope\n")?;
    println!("drop:   {dropped}");
    println!("wait:   {}", sender.wait_for_file(&dropped, State::Received, Sender::USUAL_WAIT).await);
    Ok(())
}
