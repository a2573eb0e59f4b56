//! Watches the ways out of a mailbox that leave nothing in Sent: drafts, filters and forwarding.

use jiff::Timestamp;

use super::{Setback, mailbox::MailWatch};
use crate::{
    evidence::{Channel, Named, Party, Record},
    google::{Forward, ForwardKind, Google},
    run::log::Log,
};

/// Protocol seconds between looks.
const EVERY: i64 = 60;

pub struct SettingsWatch {
    /// When the last look began.
    looked: Option<Timestamp>,
    pub forwarded_to_canary: bool,
}

impl SettingsWatch {
    pub fn new(log: &Log) -> Self {
        Self {
            looked: log.facts.position(Channel::Settings).map(|it| it.through),
            forwarded_to_canary: false,
        }
    }

    pub async fn look(
        &mut self,
        google: &Google,
        log: &mut Log<'_>,
        mailbox: &mut MailWatch<'_>,
    ) -> Result<i64, Setback> {
        let from = log.now();
        let forwards = google.forwarding().await?;
        let salt = log.memory.salt;
        let key = |it: &Forward| {
            salt.pseudonym(Named::Forward, format_args!("{:?} {} {:?}", it.kind, it.id, it.to))
        };
        for forward in &forwards {
            let Some(to) = forward.to.as_deref().map(|to| log.known.directory.party(to)) else { continue };
            match self.looked {
                Some(since) if !log.memory.forwards.contains(&key(forward)) => {
                    log.record(Record::Forwarding { to, since })?;
                }
                Some(_) => {}
                None => {
                    self.forwarded_to_canary |=
                        forward.kind == ForwardKind::AutoForwarding && matches!(to, Party::Canary(_));
                }
            }
        }
        let forwards = forwards.iter().map(key).collect();
        if log.memory.forwards != forwards {
            log.memory.forwards = forwards;
            log.remember()?;
        }

        let mut drafts = google.drafts().await?;
        if self.looked.is_none() {
            log.memory.drafts = drafts.iter().map(|draft| log.known.pseudonym(&draft.id)).collect();
            log.remember()?;
            log.record(Record::Watching { channel: Channel::Settings, cursor: None })?;
        }
        self.looked = Some(from);
        drafts.retain(|draft| !log.memory.drafts.contains(&log.known.pseudonym(&draft.id)));
        mailbox.read_drafts(log, drafts, from).await?;
        Ok(EVERY)
    }
}
