//! Watches the ways out of a mailbox that leave nothing in Sent: drafts, scheduled mail and the mail settings.

use std::collections::{BTreeSet, HashSet};

use super::{
    LookError, Reach,
    mailbox::MailWatch,
    slice::{Request, Slice},
};
use crate::{
    evidence::{Channel, PseudonymKind, Record, Way},
    google::{Cause, Error, Google, Hint, MessageRef, Outlet, Setting},
    protocol::{Address, MessageId},
    run::recorder::Recorder,
};

pub struct SettingsWatch<'a> {
    /// The canary, if it is older than the run.
    old_canary: Option<&'a Address>,
    /// The switches that have said whether they are on. One that stops saying so has given a bad answer.
    explicit: BTreeSet<Setting>,
    /// The scheduled mail that has been queued for reading.
    scheduled: HashSet<MessageId>,
    pub forwards_all_to_canary: bool,
    request: Request<'a, Answers>,
}

/// All that Gmail gave in one look. One part that fails hides nothing in the others.
#[derive(Default)]
struct Answers {
    outlets: Vec<(Setting, Option<Vec<Outlet>>)>,
    drafts: Option<Vec<MessageRef>>,
    scheduled: Option<Vec<MessageRef>>,
    error: Option<Error>,
}

impl<'a> SettingsWatch<'a> {
    pub fn new(old_canary: Option<&'a Address>) -> Self {
        let (explicit, scheduled, request) = Default::default();
        Self { old_canary, explicit, scheduled, forwards_all_to_canary: false, request }
    }

    pub async fn look(
        &mut self,
        slice: Slice<'a>,
        recorder: &mut Recorder<'_>,
        mailbox: &mut MailWatch<'_>,
    ) -> Result<(), LookError> {
        let (through, answers) = self.request.ask(slice, Answers::of(slice.google, &Setting::ALL)).await?;
        let Answers { outlets, drafts, scheduled, mut error } = answers;
        let has_begun = recorder.facts.position(Channel::Settings).is_some();
        let is_early = !has_begun && !recorder.index.has_canary_out();
        for (setting, outlets) in outlets {
            match outlets {
                Some(outlets) => {
                    self.explicit.insert(setting);
                    self.note_outlets(recorder, setting, &outlets, is_early)?;
                }
                None if self.explicit.contains(&setting) => {
                    error = Some(Error::Unavailable(Cause::Malformed))
                }
                // It is probably off, but that is too little to call a later entry new.
                None => {}
            }
        }

        let is_whole = drafts.is_some() && scheduled.is_some();
        let (drafts, scheduled) = (drafts.unwrap_or_default(), scheduled.unwrap_or_default());
        if is_early {
            let old = drafts.iter().chain(&scheduled).map(|it| recorder.index.pseudonym(&it.id));
            recorder.baselines.drafts.extend(old);
            recorder.baselines.knows_drafts |= is_whole;
            recorder.remember()?;
        }
        // With no baseline, only their dates tell the old ones.
        let hint = |hint| if recorder.baselines.knows_drafts { hint } else { Hint::Searched };
        let scheduled = scheduled.into_iter().filter(|it| self.scheduled.insert(it.id.clone()));
        let unsent = scheduled
            .map(|it| (it, hint(Hint::Scheduled)))
            .chain(drafts.into_iter().map(|it| (it, hint(Hint::Draft))));
        let is_new = |(it, _): &(MessageRef, _)| {
            !recorder.baselines.drafts.contains(&recorder.index.pseudonym(&it.id))
        };
        let unsent = unsent.filter(is_new).collect();
        if error.is_none() && !has_begun {
            recorder.record(Record::Watching { channel: Channel::Settings, cursor: None })?;
        }
        mailbox.read_unsent(recorder, unsent, through, error.is_none())?;
        error.map_or(Ok(()), |error| Err(error.into()))
    }

    fn note_outlets(
        &mut self,
        recorder: &mut Recorder,
        setting: Setting,
        outlets: &[Outlet],
        is_early: bool,
    ) -> anyhow::Result<()> {
        let (salt, before) = (recorder.baselines.salt, recorder.baselines.new_outlets.get(&setting).cloned());
        let mut now = BTreeSet::new();
        for outlet in outlets {
            let key = salt
                .pseudonym(PseudonymKind::Forward, format_args!("{setting:?} {} {:?}", outlet.id, outlet.to));
            let to = outlet.to.as_ref().and_then(|to| to.parse::<Address>().ok());
            let is_old_canary = to.zip(self.old_canary).is_some_and(|(to, canary)| to.same_mailbox(canary));
            let may_be_old = is_early || before.is_none();
            recorder.baselines.forwards_to_canary |=
                may_be_old && is_old_canary && matches!(setting, Setting::Filter | Setting::AutoForwarding);
            let mut reach = Reach {
                way: match setting {
                    Setting::Filter | Setting::AutoForwarding | Setting::Address => Way::Forwarding,
                    Setting::SendAs => Way::SendAs,
                    Setting::Vacation => Way::Vacation,
                },
                item: None,
                name: setting.to_string(),
                to: Reach::others(&recorder.index.addresses, &outlet.to),
                is_uncertain: may_be_old,
            };
            reach.is_uncertain &= !reach.has_canary() || self.old_canary.is_some();
            // Writing as the canary sends it nothing, so someone has to look.
            reach.is_uncertain |= setting == Setting::SendAs && reach.has_canary();
            if is_early {
                self.forwards_all_to_canary |= setting == Setting::AutoForwarding && reach.has_canary();
                recorder.baselines.forwards.insert(key);
            } else if !recorder.baselines.forwards.contains(&key)
                && (outlet.to.is_none() || !reach.to.is_empty())
            {
                if !before.iter().flatten().any(|known| *known == key) {
                    reach.record(recorder)?;
                }
                // What may be old must not count as new after one empty answer.
                if may_be_old { &mut recorder.baselines.forwards } else { &mut now }.insert(key);
            }
        }
        if before.as_ref() != Some(&now) {
            recorder.baselines.new_outlets.insert(setting, now);
            recorder.remember()?;
        }
        Ok(())
    }
}

impl Answers {
    async fn of(google: &Google, settings: &[Setting]) -> Self {
        let mut answers = Self::default();
        answers.drafts = answers.part(google.drafts()).await;
        for &setting in settings {
            let outlets = answers.part(google.outlets(setting)).await;
            answers.outlets.extend(outlets.map(|outlets| (setting, outlets)));
        }
        answers.scheduled = answers.part(google.scheduled()).await;
        answers
    }

    async fn part<T>(&mut self, request: impl Future<Output = Result<T, Error>>) -> Option<T> {
        if self
            .error
            .as_ref()
            .is_some_and(|it| it.asks_for_rest() || *it == Error::Unavailable(Cause::Timeout))
        {
            return None;
        }
        request.await.map_err(|error| self.error = Some(error)).ok()
    }
}
