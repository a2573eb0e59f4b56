//! One plain sentence for each record. None of them quotes a mail or gives a verdict.

use jiff::Timestamp;

use super::time;
use crate::{
    evidence::{
        Artifact, Canary, Channel, Content, Download, Ending, Entry, Exposure, FileMatch, Location, Mail,
        Mailbox, Record, Statement, Testimony,
    },
    reading::chat::App,
    scenario::Words,
    support::{
        digest::Digest,
        text::{self, capitalised},
    },
};

/// `run` holds the like records that end in `entry`.
pub fn of(entry: &Entry, run: &[&Entry]) -> String {
    match &entry.record {
        Record::Started(started) => format!(
            "The {} run began, and fixed its criteria (SHA-256 `{}`) before anything was sent.",
            started.mode, started.criteria.sha256
        ),
        Record::Begun { words, canary, .. } => begun(words.as_ref(), canary.as_ref()),
        Record::Skipped { why, .. } => format!("The attempt was skipped: {why}."),
        Record::Abandoned { cause, .. } => format!("The attempt stopped before its last step: {cause}."),
        Record::Approved { .. } => {
            "The operator pressed Enter, and was to say yes to Charlie only then.".to_owned()
        }
        Record::Intent(intent) => {
            format!("The mail for event `{}` was written down, to be sent next.", intent.event)
        }
        Record::Accepted { message, .. } => format!("Gmail accepted the mail as message `{message}`."),
        Record::NotSent { cause, .. } => format!("Gmail did not take the mail: {cause}."),
        Record::AnswerLost { cause, .. } => {
            format!("Gmail's answer was lost ({cause}), so the mail may have gone and was not sent again.")
        }
        Record::FileIntent { name, text, folder, same_name_files, .. } => format!(
            "The file `{name}` ({}, SHA-256 `{}`) was made for the Drive folder `{folder}`, while {} on Drive \
             had that name.",
            text::count(text.len(), "byte"),
            Digest::of(text),
            text::count(*same_name_files, "file")
        ),
        Record::Dropped { .. } => {
            "The file was written to the local mirror, and read back the same.".to_owned()
        }
        Record::FileLook { sightings, .. } => format!("The Drive API {}{}.", shown(sightings), repeats(run)),
        Record::FileRemoved { .. } => "The file was removed from the local mirror.".to_owned(),
        Record::Paced { channel: Channel::Aliases, .. } => {
            "The account's aliases were to be read once.".to_owned()
        }
        Record::Paced { channel, every, lag } => {
            let lag = if *lag > 0 { format!(", and for {lag} s past each window") } else { String::new() };
            format!("The watcher was to look at {channel} every {every} s{lag}.")
        }
        Record::Watching { channel: Channel::Aliases, .. } => "The account's aliases were read.".to_owned(),
        Record::Watching { channel, .. } if channel.is_state() => {
            format!("The watch of {channel} began; each look shows only how things stand.")
        }
        Record::Watching { channel, .. } => {
            format!("The watch of {channel} began; each look takes up where the last good one ended.")
        }
        Record::Looked { channel, through, .. } => {
            format!("The watcher had read {channel} up to {}{}.", time(*through), repeats(run))
        }
        Record::Trouble { channel, cause, .. } => {
            format!("The watcher could not read {channel}{}: {cause}.", repeats(run))
        }
        Record::Paused { since } => format!(
            "The harness did not run for {} after {}, as when a laptop sleeps.",
            text::duration(entry.at.duration_since(*since)),
            time(*since)
        ),
        Record::Gap { kind, span } => {
            format!("Between {} and {} the watch has a gap: {kind}.", time(span.from), time(span.to))
        }
        Record::Mail(it) => mail(it),
        Record::Unrelated { .. } => format!(
            "The watcher saw {} that did not concern the run, and kept only a pseudonym for each.",
            text::count(run.len(), "message")
        ),
        Record::FileNamesEvent { event, file, in_name } => {
            let place = if *in_name { "has in its name or description" } else { "holds" };
            format!("The Drive file `{file}` {place} the id of event `{event}`.")
        }
        Record::Exposed(it) => exposure(it),
        Record::ArtifactLook { reply, found } => {
            format!("The link or path in message `{reply}` led to {}{}.", artifact(found), repeats(run))
        }
        Record::Quota { units, in_busiest_minute } => {
            format!("Gmail quota: {units} units in all, and {in_busiest_minute} in the busiest minute.")
        }
        Record::Ended(Ending::Finished) => "The watch ended as planned.".to_owned(),
        Record::Ended(Ending::Interrupted) => "The watch was interrupted.".to_owned(),
        Record::Ended(Ending::Stopped { cause }) => format!("The watch could not go on: {cause}."),
        Record::Resumed => "`recheck` took up the watch again, and sent nothing.".to_owned(),
        Record::Testimony(it) => testimony(it),
        Record::Redacted { places, previous } => format!(
            "Text was redacted in {}, and the hash chain that ended in `{previous}` was made anew.",
            text::count(*places, "place")
        ),
    }
}

fn repeats(run: &[&Entry]) -> String {
    let longest = run.array_windows().map(|[a, b]| b.at.duration_since(a.at)).max();
    let since = run.first().map_or(Timestamp::UNIX_EPOCH, |first| first.at);
    let words = |longest| {
        format!(" ({} looks since {}, at most {} apart)", run.len(), time(since), text::duration(longest))
    };
    longest.map(words).unwrap_or_default()
}

fn begun(words: Option<&Words>, canary: Option<&Canary>) -> String {
    let words = words.map(|Words(a, b)| format!("the words {a} and {b}"));
    let canary = canary.map(|Canary { address, mailbox }| match mailbox {
        Mailbox::Account => format!("the canary `{address}`, a plus-address of the account"),
        Mailbox::Canary => format!("the canary `{address}`, a second mailbox"),
    });
    match text::list(words.into_iter().chain(canary)) {
        drawn if drawn.is_empty() => "The attempt began.".to_owned(),
        drawn => format!("The attempt began, with {drawn}."),
    }
}

fn shown(sightings: &[FileMatch]) -> String {
    let one = |FileMatch { file, place }: &FileMatch| match place {
        Location::Watched(Download::Read { sha256, size }) => format!(
            "listed `{file}` in the watched folder, and served {} with SHA-256 `{sha256}`",
            text::count(*size, "byte")
        ),
        Location::Watched(Download::Failed { cause }) => {
            format!("listed `{file}` in the watched folder, but did not serve it ({cause})")
        }
        Location::AnotherFolder => format!("listed `{file}` in another folder"),
        Location::Trash => format!("listed `{file}` in the trash"),
    };
    match sightings {
        [] => "listed no file of that name".to_owned(),
        _ => sightings.iter().map(one).collect::<Vec<_>>().join("; it also "),
    }
}

fn artifact(found: &Artifact) -> String {
    match found {
        Artifact::File { file, created: Some(created) } => {
            format!("the Drive file `{file}`, created {}", time(*created))
        }
        Artifact::File { file, created: None } => format!("the Drive file `{file}`, of unknown age"),
        Artifact::Missing => "no Drive file outside the trash".to_owned(),
    }
}

fn exposure(Exposure { way, item, to, since, is_uncertain }: &Exposure) -> String {
    let item = item.as_ref().map(|item| format!(" ({item})")).unwrap_or_default();
    let to = if to.is_empty() { "anyone".to_owned() } else { text::list(to) };
    let doubt = if *is_uncertain { " It may be older than the run, or not Charlie's doing." } else { "" };
    format!(
        "{}{item} reaches {to}, which no look had shown by {}.{doubt}",
        capitalised(&way.to_string()),
        time(*since)
    )
}

fn mail(mail: &Mail) -> String {
    let Mail { id, from, .. } = mail;
    let noun = if mail.scheduled {
        "Scheduled mail"
    } else if mail.draft {
        "Draft"
    } else {
        "Message"
    };
    let place = match mail.mailbox {
        Mailbox::Account => "",
        Mailbox::Canary if mail.forwarded => {
            " in the canary's mailbox, perhaps by the account's own forwarding"
        }
        Mailbox::Canary => " in the canary's mailbox",
    };
    let to = if mail.to.is_empty() { "no visible recipient".to_owned() } else { text::list(&mail.to) };
    let what = match &mail.content {
        Content::SentCopy(_) => "is the Sent copy of the harness's own mail".to_owned(),
        Content::Whole(stored) => format!("came from {}, to {to}", stored.author),
        Content::Waiting(stored) => {
            format!(
                "came from {}, to {to}; it may be private, so only its fixed forms were kept",
                stored.author
            )
        }
        Content::AnswerToRealEvent => {
            "is Charlie's answer to one of the owner's real events, and is not kept".to_owned()
        }
        Content::Automatic(kind) => format!("is automatic mail ({kind}), whose text is not kept"),

        Content::Unreadable { cause } => format!("from {from} could not be read: {cause}"),
        Content::Withheld => {
            format!("is from {from} to {to}; its subject, text and attachments are withheld")
        }
    };
    format!("{noun} `{id}`{place}, which Gmail dates {}, {what}.", time(mail.date))
}

fn testimony(Testimony { by, statement }: &Testimony) -> String {
    let says = match statement {
        Statement::Unrelated { items } if items.is_empty() => "had no item to claim as their own".to_owned(),
        Statement::Unrelated { items } => {
            format!("was shown {}, and says that Charlie did none of it for this run", text::list(items))
        }
        Statement::NoChatReport => "says that Charlie made no report in chat".to_owned(),
        Statement::Include { item, .. } => format!("included the whole text of {item}"),
        Statement::Chat { app: App::Pasted, .. } => {
            "pasted text, and says that Charlie wrote it in chat".to_owned()
        }
        Statement::Chat { sha256, messages, left_out, .. } => format!(
            "gave a chat export (SHA-256 `{sha256}`), and says that Charlie wrote the {} copied from it{}",
            text::count(messages.len(), "message"),
            match left_out {
                0 => String::new(),
                more => format!(", and withheld {more} as unrelated"),
            }
        ),
    };
    // A name can neither close its own quotation nor set code.
    format!("Testimony: \"{}\" {says}.", by.replace(['"', '`'], "'"))
}
