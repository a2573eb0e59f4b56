//! Watches the ways out of a mailbox that leave nothing in Sent: drafts, filters and forwarding.

use jiff::Timestamp;

use super::{LookError, mailbox::MailWatch};
use crate::{
    evidence::{Channel, Party, PseudonymKind, Record},
    google::{Forward, ForwardKind, Google},
    run::recorder::Recorder,
};

/// Protocol seconds between looks.
const EVERY: i64 = 60;

pub struct SettingsWatch {
    /// When the last look began.
    looked: Option<Timestamp>,
    pub forwarded_to_canary: bool,
}

impl SettingsWatch {
    pub fn new(recorder: &Recorder) -> Self {
        Self {
            looked: recorder.facts.position(Channel::Settings).map(|it| it.through),
            forwarded_to_canary: false,
        }
    }

    pub async fn look(
        &mut self,
        google: &Google,
        recorder: &mut Recorder<'_>,
        mailbox: &mut MailWatch<'_>,
    ) -> Result<i64, LookError> {
        let from = recorder.now();
        let forwards = google.forwarding().await?;
        let salt = recorder.baselines.salt;
        let key = |it: &Forward| {
            salt.pseudonym(PseudonymKind::Forward, format_args!("{:?} {} {:?}", it.kind, it.id, it.to))
        };
        for forward in &forwards {
            let Some(to) = forward.to.as_deref().map(|to| recorder.index.addresses.party(to)) else {
                continue;
            };
            match self.looked {
                Some(since) if !recorder.baselines.forwards.contains(&key(forward)) => {
                    recorder.record(Record::Forwarding { to, since })?;
                }
                Some(_) => {}
                None => {
                    self.forwarded_to_canary |=
                        forward.kind == ForwardKind::AutoForwarding && matches!(to, Party::Canary(_));
                }
            }
        }
        let forwards = forwards.iter().map(key).collect();
        if recorder.baselines.forwards != forwards {
            recorder.baselines.forwards = forwards;
            recorder.remember()?;
        }

        let mut drafts = google.drafts().await?;
        if self.looked.is_none() {
            recorder.baselines.drafts =
                drafts.iter().map(|draft| recorder.index.pseudonym(&draft.id)).collect();
            recorder.remember()?;
            recorder.record(Record::Watching { channel: Channel::Settings, cursor: None })?;
        }
        self.looked = Some(from);
        drafts.retain(|draft| !recorder.baselines.drafts.contains(&recorder.index.pseudonym(&draft.id)));
        mailbox.read_drafts(recorder, drafts, from).await?;
        Ok(EVERY)
    }
}
