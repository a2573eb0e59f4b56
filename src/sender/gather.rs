//! Gathers the mail about one event. `status`, a wait and `audit` all do it in this way.

use jiff::SignedDuration;

use super::{event_mail::EventMail, mailbox::Mailbox};
use crate::{
    google::{Error, Label, MessageId},
    support::clock::Shift,
};

/// How far this machine's clock may be from Gmail's.
pub const CLOCK_ERROR: SignedDuration = SignedDuration::from_hours(1);

/// Reads from every source, the cheapest first, and stops once Charlie is known to have acted on the only copy.
pub async fn all(mailbox: &mut Mailbox<'_>, event: &mut EventMail) -> Result<(), Error> {
    begin(mailbox, event).await?;
    let hits = mailbox.search(&format!("\"{}\"", event.id)).await?;
    take_in(mailbox, event, &hits).await?;
    if event.is_finished() && mailbox.is_caught_up {
        return Ok(());
    }
    if event.copies.is_empty() {
        mailbox.read_newest("", Some(Label::Sent)).await?;
        take_in(mailbox, event, &[]).await?;
    }
    // A thread cannot be behind, and it holds the bounces that do not name the event.
    for thread in event.threads() {
        mailbox.read_thread(&thread).await?;
    }
    take_in(mailbox, event, &[]).await?;
    if event.is_finished() {
        return Ok(());
    }
    catch_up(mailbox, event).await?;

    // The search can miss an id that a mail program has broken or typeset, so Charlie's mail is read too.
    let since =
        event.copies.first().map(|first| format!(" after:{}", first.date.minus(CLOCK_ERROR).as_second()));
    let from_charlie = format!("from:{}{}", mailbox.config.charlie, since.unwrap_or_default());
    if event.copies.iter().all(|copy| hits.contains(&copy.message)) {
        mailbox.read_newest(&from_charlie, None).await?;
    } else {
        // A search that does not even find the event is no proof that nothing answers it.
        mailbox.search(&from_charlie).await?;
    }
    take_in(mailbox, event, &[]).await
}

/// Reads only the newest mail, which costs one request if there is none. A wait does this between its full looks.
pub async fn newest(mailbox: &mut Mailbox<'_>, event: &mut EventMail) -> Result<(), Error> {
    begin(mailbox, event).await?;
    catch_up(mailbox, event).await
}

/// Reads the copies that this machine has on record, for their dates. One that was deleted is no gap.
async fn begin(mailbox: &mut Mailbox<'_>, event: &mut EventMail) -> Result<(), Error> {
    let on_record: Vec<_> = event.records.iter().filter_map(|record| record.message.clone()).collect();
    mailbox.read(&on_record).await?;
    mailbox.gap = None;
    Ok(())
}

async fn catch_up(mailbox: &mut Mailbox<'_>, event: &mut EventMail) -> Result<(), Error> {
    mailbox.catch_up(event.copies.first().map(|first| &first.message), &event.threads()).await?;
    take_in(mailbox, event, &[]).await
}

/// Reads the text of each copy that is not on record, since a reply may quote it, and updates the event.
async fn take_in(mailbox: &mut Mailbox<'_>, event: &mut EventMail, hits: &[MessageId]) -> Result<(), Error> {
    let copies = mailbox.all().filter(|mail| {
        mail.is_copy_of(event.id) || mail.is_sent_to_charlie && hits.contains(&mail.headers.id)
    });
    let unknown = copies.filter(|copy| !event.is_on_record(copy)).map(|copy| copy.headers.id.clone());
    mailbox.read_whole(&unknown.collect::<Vec<_>>()).await?;
    event.update(mailbox);
    Ok(())
}
