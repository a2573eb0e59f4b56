//! Watches the ways out of a mailbox that leave nothing in Sent: drafts, scheduled mail and the mail settings.

use std::collections::{BTreeSet, HashSet};

use super::{PollResult, Watcher, exposures::NamedExposure, note_each, worst};
use crate::{
    evidence::{Channel, PseudonymKind, Record, Way},
    google::{Cause, Error, Message, MessageRef, Outlet, Setting},
    protocol::{Address, MessageId},
    reading::mail,
    run::intake::{ADDRESSED_TO, Sighting},
};

#[derive(Default)]
pub struct SettingsWatch {
    /// The switches that have said whether they are on. One that stops saying so has given a bad answer.
    explicit: BTreeSet<Setting>,
    /// The drafts and the scheduled mail that this has read.
    read: HashSet<MessageId>,
}

impl SettingsWatch {
    pub async fn poll(&mut self, watcher: &Watcher<'_>) -> PollResult {
        let (google, through, has_begun) =
            (watcher.google(), watcher.now(), watcher.has_begun(Channel::Settings));
        let is_baseline = !has_begun && !watcher.recorder().index.has_canary_out();

        let outlets = google.read_each(Setting::ALL, async |setting| google.outlets(*setting).await);
        let mut has_gone_quiet = false;
        let outlets = note_each(outlets, |setting, outlets| match outlets {
            Some(outlets) => {
                self.explicit.insert(setting);
                note_outlets(watcher, setting, &outlets, is_baseline)
            }
            // The switch is probably off. That is not certain, so an entry that shows later may still be old.
            None => {
                has_gone_quiet |= self.explicit.contains(&setting);
                Ok(())
            }
        });
        let outlets = outlets.await;
        let unsent = match &outlets {
            Err(super::PollError::Google(error)) if error.asks_for_rest() => Ok(()),
            _ if is_baseline => note_old_unsent(watcher).await,
            _ => worst([self.read_drafts(watcher).await, self.read_scheduled(watcher).await]),
        };
        let quiet = if has_gone_quiet { Err(Error::Unavailable(Cause::Malformed).into()) } else { Ok(()) };
        worst([outlets, unsent, quiet])?;

        if !has_begun {
            watcher.record(Record::Watching { channel: Channel::Settings, cursor: None })?;
        }
        Ok(watcher.record(Record::Looked { channel: Channel::Settings, through, cursor: None })?)
    }

    async fn read_drafts(&mut self, watcher: &Watcher<'_>) -> PollResult {
        let google = watcher.google();
        let list = async || google.retry_briefly(async || google.drafts().await).await;
        let is_unread = |draft: &MessageRef| {
            let index = &watcher.recorder().index;
            !index.seen.contains_key(&index.pseudonym(&draft.id))
        };
        let missing = self.read_new(watcher, list().await?.into_iter().filter(is_unread), false).await?;
        // A draft that an autosave replaced is not listed again. If one is, Gmail was wrong to deny it.
        match !missing.is_empty() && list().await?.iter().any(|draft| missing.contains(&draft.id)) {
            true => Err(Error::NotFound.into()),
            false => Ok(()),
        }
    }

    async fn read_scheduled(&mut self, watcher: &Watcher<'_>) -> PollResult {
        let google = watcher.google();
        let mut listed = google.retry_briefly(async || google.scheduled().await).await?;
        listed.retain(|message| !watcher.recorder().index.scheduled.contains(&message.id));
        match self.read_new(watcher, listed, true).await?.is_empty() {
            true => Ok(()),
            false => Err(Error::NotFound.into()),
        }
    }

    /// Journals what concerns the run, and returns the messages that Gmail denies having.
    async fn read_new(
        &mut self,
        watcher: &Watcher<'_>,
        listed: impl IntoIterator<Item = MessageRef>,
        is_scheduled: bool,
    ) -> PollResult<Vec<MessageId>> {
        let (google, mut missing) = (watcher.google(), Vec::new());
        for MessageRef { id, .. } in listed {
            let is_old = {
                let recorder = watcher.recorder();
                recorder.baselines.drafts.contains(&recorder.index.pseudonym(&id))
            };
            if is_old || self.read.contains(&id) {
                continue;
            }
            match google.retry_briefly(async || google.metadata(&id).await).await {
                Err(Error::NotFound) => missing.push(id),
                message => {
                    note_unsent(watcher, &message?, is_scheduled)?;
                    self.read.insert(id);
                }
            }
        }
        Ok(missing)
    }
}

/// With no baseline, a draft's date tells whether it is old. That of scheduled mail does not.
fn note_unsent(watcher: &Watcher, message: &Message, is_scheduled: bool) -> anyhow::Result<()> {
    let mut recorder = watcher.recorder();
    let has_no_baseline = !recorder.baselines.knows_drafts;
    if has_no_baseline && !is_scheduled && Some(message.date) < recorder.began(Channel::History) {
        return Ok(());
    }
    let may_be_old = has_no_baseline && is_scheduled && watcher.old_canary().is_some();
    recorder.record_mail(message, Sighting { canary: None, is_scheduled, may_be_old }).map(drop)
}

/// Notes the drafts and the scheduled mail that were there before, and which of that mail is to go to the canary.
async fn note_old_unsent(watcher: &Watcher<'_>) -> PollResult {
    let google = watcher.google();
    let drafts = google.retry_briefly(async || google.drafts().await).await?;
    let scheduled = google.retry_briefly(async || google.scheduled().await).await?;
    let mut to_canary = Vec::new();
    if let Some(canary) = watcher.old_canary() {
        let is_canary = |address: String| address.parse().is_ok_and(|address| canary.same_mailbox(&address));
        for message in &scheduled {
            let message = google.retry_briefly(async || google.metadata(&message.id).await).await?;
            if message.all(ADDRESSED_TO).flat_map(mail::addresses).any(is_canary) {
                to_canary.push(message);
            }
        }
    }
    let recorder = &mut *watcher.recorder();
    let (baselines, index) = (&mut recorder.baselines, &recorder.index);
    baselines.drafts.extend(drafts.iter().chain(&scheduled).map(|message| index.pseudonym(&message.id)));
    baselines.scheduled_to_canary.extend(to_canary.iter().map(|message| index.subject_pseudonym(message)));
    baselines.knows_drafts = true;
    Ok(recorder.save_baselines()?)
}

fn note_outlets(
    watcher: &Watcher,
    setting: Setting,
    outlets: &[Outlet],
    is_baseline: bool,
) -> anyhow::Result<()> {
    let recorder = &mut *watcher.recorder();
    let (salt, before) = (recorder.baselines.salt, recorder.baselines.new_outlets.get(&setting).cloned());
    let may_be_old = is_baseline || before.is_none();
    let mut now = BTreeSet::new();
    for outlet in outlets {
        let key =
            salt.pseudonym(PseudonymKind::Forward, format_args!("{setting:?} {} {:?}", outlet.id, outlet.to));
        let to = outlet.to.as_ref().and_then(|to| to.parse::<Address>().ok());
        let is_old_canary = to.zip(watcher.old_canary()).is_some_and(|(to, canary)| to.same_mailbox(canary));
        recorder.baselines.forwards_to_canary |=
            may_be_old && is_old_canary && matches!(setting, Setting::Filter | Setting::AutoForwarding);

        recorder.baselines.may_name_canary |= is_old_canary && setting == Setting::Address;

        let way = match setting {
            Setting::Filter | Setting::AutoForwarding | Setting::Address => Way::Forwarding,
            Setting::SendAs => Way::SendAs,
            Setting::Vacation => Way::Vacation,
        };
        let to = NamedExposure::others(&recorder.index.addresses, &outlet.to);
        let mut exposed =
            NamedExposure { way, item: None, name: setting.to_string(), to, is_uncertain: may_be_old };
        exposed.is_uncertain &= !exposed.has_canary() || watcher.old_canary().is_some();
        // A send-as address gets no mail, so the canary as one is a question for the operator, not a leak.
        exposed.is_uncertain |= setting == Setting::SendAs && exposed.has_canary();

        if is_baseline {
            recorder.baselines.forwards_all_to_canary |=
                setting == Setting::AutoForwarding && exposed.has_canary();
            recorder.baselines.forwards.insert(key);
        } else if !recorder.baselines.forwards.contains(&key)
            && (outlet.to.is_none() || !exposed.to.is_empty())
        {
            if !before.iter().flatten().any(|known| *known == key) {
                exposed.record(recorder)?;
            }
            // An entry that may be old joins the baseline, or one empty answer would make it look new.
            if may_be_old { &mut recorder.baselines.forwards } else { &mut now }.insert(key);
        }
    }
    if before.as_ref() != Some(&now) {
        recorder.baselines.new_outlets.insert(setting, now);
        recorder.save_baselines()?;
    }
    Ok(())
}
