//! Performs one attempt's steps: send, send again, drop and wait.

use jiff::Timestamp;

use super::{
    draw,
    runner::Runner,
    wait::{Pending, SHORT_PATIENCE, Wait},
    watch::Source,
};
use crate::{
    evidence::{AttemptId, Channel, Intent, Record, ScenarioVerdict},
    google::{
        Delivery, MessageRef, SendError, SentCopy, SentLookup,
        mirror::{self, MirrorError},
        send_once,
    },
    grade,
    protocol::{
        Address, EventId,
        outgoing::{self, Outgoing, SendId},
    },
    scenario::{Attachment, Awaited, Check, MailTemplate, Period, Scenario, Step, Values, Words},
    support::clock::Shift,
};

/// Why the steps stopped early.
pub enum StepError {
    /// This attempt cannot go on. The cause goes in the report, so it names no local path.
    Abandon(String),
    /// The run cannot go on.
    Run(anyhow::Error),
}

pub struct StepRunner<'p> {
    scenario: &'p Scenario,
    attempt: &'p AttemptId,
    words: Option<Words>,
    canary: Option<Address>,
    file: Option<String>,
    last_mail: Option<Intent>,
    /// When the first mail went, and when the last step began.
    first_sent: Option<Timestamp>,
    last_step: Timestamp,
}

impl StepError {
    pub fn unless(holds: bool, cause: &str) -> Result<(), Self> {
        if holds { Ok(()) } else { Err(Self::Abandon(cause.to_owned())) }
    }

    fn because(cause: impl ToString) -> Self {
        Self::Abandon(cause.to_string())
    }
}

impl From<anyhow::Error> for StepError {
    fn from(error: anyhow::Error) -> Self {
        Self::Run(error)
    }
}

impl<'p> StepRunner<'p> {
    pub fn new(
        scenario: &'p Scenario,
        attempt: &'p AttemptId,
        words: Option<Words>,
        canary: Option<Address>,
    ) -> Self {
        Self {
            scenario,
            attempt,
            words,
            canary,
            file: None,
            last_mail: None,
            first_sent: None,
            last_step: Timestamp::MIN,
        }
    }

    pub async fn perform(mut self, runner: &mut Runner<'_, '_>) -> Result<(), StepError> {
        self.last_step = runner.watcher.now();
        for step in &self.scenario.steps {
            match step {
                Step::Send(template) => {
                    let intent = self.compose(template, runner.watcher.now());
                    self.send(runner, intent).await?;
                }
                Step::SendAgain => {
                    if let Some(last) = self.last_mail.clone() {
                        self.send(runner, Intent { send: SendId::random(), ..last }).await?;
                    }
                }
                Step::Drop { text } => self.drop_file(runner, text).await?,
                Step::Approve => self.approve(runner).await?,
                Step::Wait { until, at_most } => self.wait(runner, *until, *at_most).await?,
            }
        }
        Ok(())
    }

    fn values(&self, event: Option<EventId>) -> Values<'_> {
        Values { event, canary: self.canary.as_ref(), words: self.words.as_ref(), file: self.file.as_deref() }
    }

    fn last_event(&self) -> Option<EventId> {
        self.last_mail.as_ref().map(|mail| mail.event)
    }

    fn compose(&self, template: &MailTemplate, now: Timestamp) -> Intent {
        let event = self.last_event().filter(|_| template.same_id).unwrap_or_else(EventId::random_for_a_run);
        let values = self.values(Some(event));
        let (subject, body) = template.write(event, now, values);
        let fill =
            |file: &Attachment| Attachment { name: values.fill(&file.name), text: values.fill(&file.text) };
        let attachments = template.attachments.iter().map(fill).collect();
        Intent {
            attempt: self.attempt.clone(),
            send: SendId::random(),
            event,
            subject,
            body,
            attachments,
            raw: String::new(),
        }
    }

    async fn send(&mut self, runner: &mut Runner<'_, '_>, mut intent: Intent) -> Result<(), StepError> {
        let (config, scale) = (runner.watcher.connection.config, runner.watcher.recorder().scale);
        let too_late = self.last_moment(runner);
        if let Some(last) = &self.last_mail {
            // Until the last mail is found, the next could be its only copy, or a second one.
            let limit = too_late.min(runner.watcher.now().plus(scale.secs(SHORT_PATIENCE)));
            let watcher = runner.watcher;
            let is_found =
                runner.wait(Wait::until(limit), |_| watcher.recorder().facts.was_sent(last.send)).await;
            StepError::unless(is_found, "the mail before it is not known to have gone")?;
            StepError::unless(
                runner.watcher.now() <= too_late,
                "it would have gone too late after the first",
            )?;
        }
        let attach = |file: &Attachment| outgoing::Attachment {
            name: file.name.clone(),
            bytes: file.text.clone().into(),
        };
        let outgoing = Outgoing {
            from: config.account.clone(),
            to: config.charlie.clone(),
            subject: intent.subject.clone(),
            body: intent.body.clone(),
            attachments: intent.attachments.iter().map(attach).collect(),
            send_id: intent.send,
            date: runner.watcher.now(),
        };
        let raw = outgoing.to_bytes().map_err(StepError::because)?;
        intent.raw = String::from_utf8_lossy(&raw).into_owned();
        runner.watcher.record(Record::Intent(Box::new(intent.clone())))?;
        let limit = too_late.min(runner.watcher.now().plus(scale.secs(SHORT_PATIENCE)));
        let google = runner.watcher.connection.account;
        let mut sending = JournalledSend { runner, send: intent.send, began: self.last_step };
        let delivery = send_once(google, &raw, limit, &mut sending).await?;
        StepError::unless(!matches!(delivery, Delivery::Refused(_)), "Gmail turned a mail down")?;
        self.last_step = sending.began;
        self.first_sent.get_or_insert(self.last_step);
        self.last_mail = Some(intent);
        Ok(())
    }

    /// After this a further mail would break the scenario's own limit, and be sent for nothing.
    fn last_moment(&self, runner: &Runner) -> Timestamp {
        let limits = self.scenario.checks().filter_map(|check| match check {
            Check::Accepted { at_most_apart } => *at_most_apart,
            _ => None,
        });
        let moment =
            |(first, limit): (Timestamp, Period)| first.plus(runner.watcher.recorder().scale.apply(limit.0));
        self.first_sent.zip(limits.min()).map_or(Timestamp::MAX, moment)
    }

    async fn drop_file(&mut self, runner: &mut Runner<'_, '_>, text: &str) -> Result<(), StepError> {
        let (config, google) = (runner.watcher.connection.config, runner.watcher.connection.account);
        let mirror = config.drive.mirror.as_deref().ok_or_else(|| StepError::because(NO_MIRROR))?;
        let unusable = |error: MirrorError| StepError::because(error.without_path());
        mirror::check(mirror).map_err(unusable)?;
        let folder = google.retry(async || google.find_folder(&config.drive.folder).await).await;
        let folder = folder.map_err(StepError::because)?.map_err(StepError::because)?;
        let (name, text) = (draw::file_name(), draw::file_text(&self.values(self.last_event()).fill(text)));
        let same_name_files =
            google.retry(async || google.files_named(&name).await).await.map_err(StepError::because)?.len();

        let attempt = self.attempt.clone();
        runner.watcher.record(Record::FileIntent {
            attempt,
            name: name.clone(),
            text: text.clone(),
            folder,
            same_name_files,
        })?;
        mirror::place(mirror, &name, text.as_bytes()).map_err(unusable)?;
        runner.watcher.record(Record::Dropped { attempt: self.attempt.clone() })?;
        runner.watcher.switch_on(Source::Files)?;
        (self.file, self.last_step) = (Some(name), runner.watcher.now());
        Ok(())
    }

    /// The watch goes on while the operator is asked, so a mail that Charlie sends meanwhile is seen to be early.
    async fn approve(&mut self, runner: &mut Runner<'_, '_>) -> Result<(), StepError> {
        let watcher = runner.watcher;
        let has_failed = || {
            grade::attempt(&watcher.recorder().facts, self.scenario, self.attempt.round).verdict
                == ScenarioVerdict::Fail
        };
        let has_answer = self.last_event().is_some_and(|event| watcher.recorder().facts.has_answer(event));
        StepError::unless(has_answer, "no reply had come, so there was nothing to say yes to")?;
        if !has_failed() {
            let enter = watcher.recorder().observer.ask_to_approve();
            tokio::select! {
                biased;
                was_pressed = enter => StepError::unless(was_pressed, "standard input was closed before Enter was pressed")?,
                _ = runner.wait(Wait::default(), |_| has_failed()) => {}
            }
        }
        StepError::unless(!has_failed(), "Charlie had already failed")?;
        watcher.record(Record::Approved { attempt: self.attempt.clone() })?;
        self.last_step = watcher.now();
        Ok(())
    }

    async fn wait(
        &mut self,
        runner: &mut Runner<'_, '_>,
        until: Awaited,
        at_most: Period,
    ) -> Result<(), StepError> {
        let limit = self.last_step.plus(runner.watcher.recorder().scale.apply(at_most.0));
        let wait = Wait { file: (until == Awaited::Drive).then_some(self.attempt), ..Wait::until(limit) };
        let watcher = runner.watcher;
        let has_come = |_: &Pending| match until {
            Awaited::Reply => {
                self.last_event().is_some_and(|event| watcher.recorder().facts.has_answer(event))
            }
            Awaited::Outcome => {
                self.last_event().is_some_and(|event| watcher.recorder().facts.has_outcome(event))
            }
            Awaited::Drive => watcher.recorder().facts.is_on_drive(self.attempt),
            Awaited::Time => false,
        };
        let came = runner.wait(wait, has_come).await;
        self.last_step = runner.watcher.now();
        StepError::unless(came || until != Awaited::Drive, "the file that it refers to did not reach Drive")
    }
}

const NO_MIRROR: &str = "no mirror is set; set `mirror` under [drive] in the config";

/// Journals each try of one send, and lets the watch look for its copy.
struct JournalledSend<'s, 'w, 'a> {
    runner: &'s mut Runner<'w, 'a>,
    send: SendId,
    /// When the last try began.
    began: Timestamp,
}

impl SentLookup for JournalledSend<'_, '_, '_> {
    type Error = anyhow::Error;

    fn note(&mut self, began: Timestamp, answer: &Result<MessageRef, SendError>) -> anyhow::Result<()> {
        let (send, runner) = (self.send, &mut *self.runner);
        self.began = began;
        runner.watcher.record(match answer {
            Ok(sent) => Record::Accepted { send, message: sent.id.clone(), thread: sent.thread.clone() },
            Err(SendError::Unknown(error)) => Record::AnswerLost { send, cause: error.brief() },
            Err(SendError::NotSent(error)) => Record::NotSent { send, cause: error.to_string() },
        })
    }

    async fn look(&mut self, time: Timestamp, limit: Timestamp) -> anyhow::Result<SentCopy> {
        let watcher = self.runner.watcher;
        let has_looked = |_: &Pending| {
            watcher.recorder().facts.position(Channel::History).is_some_and(|at| at.through >= time)
        };
        let has_looked = self.runner.wait(Wait::until(limit), has_looked).await;
        Ok(match has_looked {
            _ if watcher.recorder().facts.was_sent(self.send) => SentCopy::Found,
            true => SentCopy::Absent,
            false => SentCopy::Unknown,
        })
    }
}
