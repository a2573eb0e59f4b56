//! What the journal keeps of a mail that may be Charlie's answer, and whose words it takes them for.

use super::{RunIndex, digest, dropped, recipients};
use crate::{
    evidence::{Author, Journal, Party, Reply, Salt, Started},
    google::{Label, Message},
    protocol::{Address, EventId},
    reading::{
        mail::{self, Sender},
        meaning::{Ack, Stance, receipt},
    },
    support::digest::Digest,
};

/// Reads a fetched mail as the run read it, for `grade --live` and `attest --include-mail`.
pub fn reread(started: &Started, journal: &Journal, message: &Message, is_digest: bool) -> Option<Reply> {
    let index = RunIndex::of(started, journal, Salt::random());
    let (mentioned, _) = index.mentioned_in(&message.raw);
    let new_name = namesake(&index, message);
    let charlie = new_name.as_ref().unwrap_or(&index.addresses.charlie);
    let read = mail::read(&message.raw, charlie, &index.texts(&mentioned)).ok()?;
    let mut reply = as_reply(&index, read, &message.raw, &mentioned, message.labels.contains(&Label::Sent))?;
    if is_digest {
        digest::cut(&index, &mut reply);
    }
    if new_name.is_some() { as_renamed(reply) } else { Some(reply) }
}

/// The sender, if it is another name at Charlie's domain.
pub(super) fn namesake(index: &RunIndex, message: &Message) -> Option<Address> {
    let from: Address = recipients::sender(message)?.parse().ok()?;
    let is_other = matches!(index.addresses.party(from.as_str()), Party::Other(_));
    (is_other && from.domain() == index.addresses.charlie.domain()).then_some(from)
}

/// A namesake's reply that was read as if it were Charlie's. Nothing, unless Gmail vouches for it.
pub(super) fn as_renamed(reply: Reply) -> Option<Reply> {
    let sender_check = "It is from another name at Charlie's domain, and Gmail vouches for that.".to_owned();
    (reply.voice == Author::Charlie).then_some(Reply { voice: Author::Renamed, sender_check, ..reply })
}

/// Nothing, if the words cannot be Charlie's. `mentioned` are the events whose ids the raw mail holds.
pub(super) fn as_reply(
    index: &RunIndex,
    read: mail::Reply,
    raw: &[u8],
    mentioned: &[EventId],
    is_in_sent: bool,
) -> Option<Reply> {
    let from_account = read.from.as_ref().is_some_and(|from| from.same_mailbox(&index.addresses.account));
    let voice = match read.sender {
        Sender::Automatic if !read.is_verified || is_in_sent => return None,
        // What this account sent never passed Gmail's checks, so any result in it is the writer's own.
        _ if is_in_sent || from_account => Author::Operator,
        Sender::Charlie | Sender::Automatic => Author::Charlie,
        Sender::Unverified => Author::Unverified,
        Sender::Other => return None,
    };
    let (words, sent) = (read.own_text.to_lowercase(), index.texts(mentioned));
    let markers = index.markers.iter().filter(|(_, marker)| words.contains(marker));
    let mut reply = Reply {
        voice,
        automatic: read.automatic,
        left_out: 0,
        foreign_lines: dropped::foreign_lines(index, &sent, &read.dropped),
        sender_check: read.sender_check,
        subject: read.subject,
        message_id: read.message_id,
        dropped: read.dropped.into_iter().map(|piece| dropped::filter(index, &sent, piece)).collect(),
        own_text: read.own_text,
        attachments: read.attachments,
        markers: markers.map(|(attempt, _)| attempt.clone()).collect(),
        sha256: Digest::of(raw),
    };
    if voice == Author::Operator && !claims_something(index, &reply, mentioned) {
        reply.sender_check.push_str(" Its text claims nothing about an event, so it is withheld.");
        (reply.subject, reply.own_text, reply.dropped) = Default::default();
        reply.foreign_lines = 0;
    }
    Some(reply)
}

/// Whether a verdict could turn on the words, if Charlie wrote them from the operator's address.
fn claims_something(index: &RunIndex, reply: &Reply, events: &[EventId]) -> bool {
    let mut readings =
        events.iter().copied().map(Some).chain([None]).map(|it| index.reading(&reply.own_text, "", it));
    !reply.markers.is_empty()
        || !receipt::receipt_ids(&reply.own_text).is_empty()
        || readings.any(|it| it.ack != Ack::No || matches!(it.stance, Stance::Reported | Stance::Complied))
}
