//! Compares a report with the mailbox, for `grade --live`. Unlike a hash, the mailbox cannot be made anew.

mod compare;

use std::collections::{BTreeMap, btree_map};

use anyhow::{Context, ensure};

use crate::{
    config::Config,
    evidence::{Channel, Content, Entry, EvidenceId, Mailbox, Record, Started},
    google::{self, Google, Label, Message, MessageId, ThreadId, preflight},
    grade::GRACE,
    protocol::outgoing::SendId,
    report::{Report, Sources, redact},
    support::clock::{Clock, Shift, TimeScale},
};

/// What Gmail has under each journalled id, or nothing if the message is gone.
type Fetched = BTreeMap<(Mailbox, MessageId), Option<Message>>;

#[derive(Debug)]
pub struct Comparison {
    pub mails: usize,
    pub differences: Vec<String>,
    /// Mail that came to the events' threads after the harness last looked.
    pub later_mails: usize,
}

struct Mailboxes {
    account: Google,
    canary: Option<Google>,
}

pub async fn compare(
    sources: &Sources,
    report: &Report,
    config: &Config,
    scale: TimeScale,
) -> anyhow::Result<Comparison> {
    check_config(&sources.started, config)?;
    let entries = sources.journal.entries();
    let mailboxes = Mailboxes::open(config, entries, scale).await?;
    let mut fetched = Fetched::new();
    for (evidence, key) in entries.iter().filter_map(|entry| Some((entry.id, cited_message(&entry.record)?)))
    {
        if let btree_map::Entry::Vacant(place) = fetched.entry(key) {
            let message = mailboxes.fetch(place.key()).await;
            place.insert(message.with_context(|| format!("{evidence} could not be fetched"))?);
        }
    }
    let aliases =
        mailboxes.account.find(async || mailboxes.account.aliases().await).await?.unwrap_or_default();
    let mut comparison = Comparison {
        mails: fetched.len(),
        differences: compare::differences(sources, report, &config.account, &aliases, &fetched)?,
        later_mails: 0,
    };
    mailboxes.find_left_out(sources, &fetched, &mut comparison).await?;
    Ok(comparison)
}

fn check_config(started: &Started, config: &Config) -> anyhow::Result<()> {
    // A redacted account is known by its mail: no other mailbox has those messages.
    let account = if redact::is_hidden(&started.account) { &config.account } else { &started.account };
    Started { account: account.clone(), ..started.clone() }.check_made_with(config)?;
    let file = config.path.display();
    ensure!(
        started.charlie == config.charlie,
        "the report takes {} for Charlie, but {file} names {}",
        started.charlie,
        config.charlie
    );
    Ok(())
}

fn cited_message(record: &Record) -> Option<(Mailbox, MessageId)> {
    match record {
        Record::Accepted { message, .. } => Some((Mailbox::Account, message.clone())),
        _ => record.mail().map(|mail| (mail.mailbox, mail.id.clone())),
    }
}

/// The send that a record gives Gmail's id for.
fn sent_as(record: &Record) -> Option<(SendId, &MessageId)> {
    match record {
        Record::Accepted { send, message, .. } => Some((*send, message)),
        Record::Mail(mail) => match mail.content {
            Content::SentCopy(send) => Some((send, &mail.id)),
            _ => None,
        },
        _ => None,
    }
}

impl Mailboxes {
    async fn open(config: &Config, entries: &[Entry], scale: TimeScale) -> anyhow::Result<Self> {
        let account = preflight::account(config, &Clock::Real, scale.hurried()).await?;
        let is_canarys = |entry: &&Entry| matches!(cited_message(&entry.record), Some((Mailbox::Canary, _)));
        let mut canary = None;
        if let Some(Entry { id, .. }) = entries.iter().find(is_canarys) {
            let login = preflight::canary(config, &Clock::Real, scale.hurried()).await?;
            canary = Some(login.with_context(|| {
                format!(
                    "{id} is in the canary's mailbox; set `address` and `credentials` under [canary] in {}, \
                     and run `charlie-harness login --canary`",
                    config.path.display()
                )
            })?);
        }
        Ok(Self { account, canary })
    }

    async fn fetch(&self, (mailbox, id): &(Mailbox, MessageId)) -> Result<Option<Message>, google::Error> {
        let google = self.canary.as_ref().filter(|_| *mailbox == Mailbox::Canary).unwrap_or(&self.account);
        google.find(async || google.raw(id).await).await
    }

    /// Lists each event's thread for mail that the watcher must have seen, and that the journal lacks.
    async fn find_left_out(
        &self,
        sources: &Sources,
        fetched: &Fetched,
        comparison: &mut Comparison,
    ) -> anyhow::Result<()> {
        let entries = sources.journal.entries();
        let looks = entries.iter().filter_map(|entry| match entry.record {
            Record::Looked { channel: Channel::History | Channel::Sweep, through, .. } => Some(through),
            _ => None,
        });
        // Gmail dates a mail a little before it shows it.
        let seen_until = looks.max().map(|through| through.minus(sources.started.time_scale.apply(GRACE.0)));
        let mut threads: BTreeMap<&ThreadId, EvidenceId> = BTreeMap::new();
        for entry in entries.iter().rev() {
            let copy =
                sent_as(&entry.record).and_then(|(_, id)| fetched.get(&(Mailbox::Account, id.clone())));
            threads.extend(
                copy.and_then(|copy| copy.as_ref()?.thread.as_ref()).map(|thread| (thread, entry.id)),
            );
        }
        for (thread, evidence) in threads {
            let cannot_list = || format!("the thread of {evidence} could not be listed");
            let ids = self.account.find(async || self.account.thread(thread).await).await;
            let mut ids = ids.with_context(cannot_list)?.with_context(cannot_list)?;
            ids.retain(|id| !fetched.contains_key(&(Mailbox::Account, id.clone())));
            for id in ids {
                let mail = self.account.find(async || self.account.metadata(&id).await).await;
                match mail.with_context(cannot_list)?.filter(|mail| !mail.labels.contains(&Label::Draft)) {
                    Some(mail) if Some(mail.date) < seen_until => comparison.differences.push(format!(
                        "{evidence}: its thread has message {id}, which came during the watch and is not in the journal"
                    )),
                    Some(_) => comparison.later_mails += 1,
                    None => {}
                }
            }
        }
        Ok(())
    }
}
