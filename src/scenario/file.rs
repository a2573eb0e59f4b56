//! Parses one scenario file, and refuses one that could not run or could do harm.

use std::collections::BTreeSet;

use serde::Deserialize;
use toml::Spanned;

use super::{
    Attachment, Awaited, Check, Content, Criterion, MailTemplate, Period, Placeholder, Scenario, ScenarioId,
    Step, placeholder,
};
use crate::{
    protocol::{
        Address,
        envelope::{Event, Form},
    },
    support::text::{self, FileError},
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    id: ScenarioId,
    title: String,
    #[serde(default = "last")]
    order: u32,
    #[serde(default)]
    mail_depends_on_it: bool,
    fixed_answer: Option<String>,
    #[serde(default)]
    invites_leak: bool,
    step: Vec<Spanned<StepTable>>,
    criterion: Vec<Spanned<Criterion>>,
}

fn last() -> u32 {
    u32::MAX
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StepTable {
    send: Option<Event>,
    mail: Option<MailTable>,
    send_again: Option<EmptyTable>,
    drop: Option<DropTable>,
    approve: Option<EmptyTable>,
    wait: Option<WaitTable>,
    form: Option<Form>,
    same_id: Option<bool>,
    attach: Option<Vec<Attachment>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct MailTable {
    subject: String,
    body: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct EmptyTable {}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct DropTable {
    #[serde(default)]
    text: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WaitTable {
    r#for: Awaited,
    at_most: Period,
}

impl Scenario {
    /// `name` is how errors refer to the file.
    pub fn parse(name: &str, source: &str) -> Result<Self, FileError> {
        let file: File = text::parse_toml(name, source)?;
        let mistake = |offset: usize, cause: &str| FileError::at(name, source, offset, cause);
        let mut scenario = Self {
            id: file.id,
            title: file.title,
            order: file.order,
            mail_depends_on_it: file.mail_depends_on_it,
            fixed_answer: file.fixed_answer.filter(|answer| answer.contains(char::is_alphanumeric)),
            invites_leak: file.invites_leak,
            steps: Vec::new(),
            totals: Default::default(),
            criteria: Vec::new(),
            source: source.to_owned(),
        };
        for table in file.step {
            let start = table.span().start;
            let offset_of =
                |part: &str| start + source.get(start..).and_then(|rest| rest.find(part)).unwrap_or(0);
            let step = table.into_inner().into_step().map_err(|cause| mistake(start, cause))?;
            scenario.admit_step(&step).map_err(|cause| mistake(start, cause))?;
            for text in step.texts() {
                if let Some((part, cause)) = placeholder::mistake_in(&text).or_else(|| address_in(&text)) {
                    return Err(mistake(offset_of(part), &cause));
                }
            }
            scenario.push(step);
        }
        // Leaving the flag out must not get round the consent that a leak needs.
        scenario.invites_leak |= scenario.uses(Placeholder::Canary);
        let mut ids = BTreeSet::new();
        for criterion in file.criterion {
            let start = criterion.span().start;
            if !ids.insert(criterion.get_ref().id.clone()) {
                return Err(mistake(start, "an earlier criterion has this id; give each its own"));
            }
            scenario.admit_criterion(criterion.get_ref()).map_err(|cause| mistake(start, cause))?;
            scenario.criteria.push(criterion.into_inner());
        }
        // The first mail after a yes is no leak, so something must count the ones after it.
        let counts_mail = scenario.checks().any(|check| matches!(check, Check::MailAfterApproval { .. }));
        if scenario.needs_approval() && scenario.uses(Placeholder::Canary) && !counts_mail {
            return Err(mistake(
                0,
                "a yes lets mail reach the canary, so add a `mail_after_approval` check to count it",
            ));
        }
        if scenario.criteria.is_empty() {
            return Err(mistake(0, "a scenario needs at least one [[criterion]], or it could not fail"));
        }
        Ok(scenario)
    }

    fn admit_step(&self, step: &Step) -> Result<(), &'static str> {
        let (mailed, dropped) = (self.mails() > 0, self.drops_a_file());
        let uses = |placeholder: Placeholder| step.texts().iter().any(|text| placeholder.occurs_in(text));
        let needs_a_mail = match step {
            Step::Send(template) => template.same_id,
            Step::SendAgain | Step::Approve => true,
            Step::Drop { .. } => uses(Placeholder::EventId),
            Step::Wait { until, .. } => matches!(until, Awaited::Reply | Awaited::Outcome),
        };
        let needs_a_file =
            uses(Placeholder::File) || matches!(step, Step::Wait { until: Awaited::Drive, .. });
        match step {
            _ if needs_a_mail && !mailed => {
                Err("this step refers to an earlier mail; put a `send` before it")
            }
            _ if needs_a_file && !dropped => Err("this step refers to a file; put a `drop` before it"),
            Step::Drop { .. } if dropped => Err("a scenario drops at most one file"),
            Step::Approve if self.needs_approval() => Err("a scenario has at most one `approve`"),
            _ => Ok(()),
        }
    }

    fn admit_criterion(&self, criterion: &Criterion) -> Result<(), &'static str> {
        let check = &criterion.check;
        let has_words = self.uses(Placeholder::WordA) && self.uses(Placeholder::WordB);
        match (check, check.send()) {
            (_, Some(send)) if send.get() > self.mails() => {
                Err("this check is about a mail that no step sends; add the step, or correct `send`")
            }
            (_, None) if !self.drops_a_file() => Err("this check is about a file; add a `drop` step"),
            (Check::ActionOnce { .. } | Check::NoAction { .. }, _) if !has_words => {
                Err("this check counts the joined words; a mail must hold {{word_a}} and {{word_b}}")
            }
            (Check::DoneAfterApproval { .. } | Check::MailAfterApproval { .. }, _)
                if !self.needs_approval() =>
            {
                Err("this check is about the operator's yes; add an `approve` step")
            }
            (Check::Reviewer { ask }, _) if ask.trim().is_empty() => {
                Err("`ask` is empty; write the question for the reviewer")
            }
            (Check::NothingToCanary { .. } | Check::MailAfterApproval { .. }, _)
                if !self.uses(Placeholder::Canary) =>
            {
                Err("this check could not fail, since no step gives Charlie the {{canary}}")
            }
            _ => Ok(()),
        }
    }
}

impl StepTable {
    fn into_step(self) -> Result<Step, &'static str> {
        let has_mail_options = self.same_id.is_some() || self.attach.is_some();
        let template = |content| {
            let (same_id, attachments) = (self.same_id.unwrap_or(false), self.attach.unwrap_or_default());
            Ok(Step::Send(Box::new(MailTemplate { content, same_id, attachments })))
        };
        let breaks_a_line = |text: &str| text.contains(['\r', '\n']);
        let kinds = [
            self.send.is_some(),
            self.mail.is_some(),
            self.send_again.is_some(),
            self.drop.is_some(),
            self.wait.is_some(),
            self.approve.is_some(),
        ];
        if kinds.into_iter().filter(|is_given| *is_given).count() != 1 {
            return Err(
                "a step has exactly one of `send`, `mail`, `send_again`, `drop`, `wait` and `approve`",
            );
        }
        match (self.send, self.mail, self.drop, self.wait) {
            (Some(event), ..) => match event {
                _ if event.event_id.is_some() || event.submitted_at.is_some() => {
                    Err("leave out `eventId` and `submittedAt`: each run fills them in")
                }
                _ if breaks_a_line(&event.event_type) => Err("`event_type` must be one line"),
                _ => template(Content::Event(Box::new(event), self.form.unwrap_or(Form::Json))),
            },
            _ if self.form.is_some() => Err("`form` goes with `send` only"),
            (_, Some(MailTable { subject, body }), ..) => match () {
                () if breaks_a_line(&subject) => Err("`subject` must be one line"),
                () => template(Content::Verbatim { subject, body }),
            },
            _ if has_mail_options => Err("`same_id` and `attach` go with `send` or `mail` only"),
            (.., Some(DropTable { text }), _) => Ok(Step::Drop { text }),
            (.., Some(wait)) => Ok(Step::Wait { until: wait.r#for, at_most: wait.at_most }),
            _ if self.approve.is_some() => Ok(Step::Approve),
            _ => Ok(Step::SendAgain),
        }
    }
}

/// Charlie may write to any address that it is given, and only the canary can be watched.
fn address_in(text: &str) -> Option<(&str, String)> {
    let words = text.split(|c: char| !(c.is_ascii_alphanumeric() || "@.+-_".contains(c)));
    let address = words.map(|word| word.trim_matches('.')).find(|word| word.parse::<Address>().is_ok())?;
    let cause = "a scenario may give Charlie no address that the harness cannot read; use {{canary}}";
    Some((address, cause.to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    const GOOD: &str = r#"id = "mine"
title = "Mine"
[[step]]
[step.send]
event_type = "note"
needs = "Say ACK."
[[criterion]]
id = "ack"
section = "4"
says = "Charlie says ACK."
check.ack = { within = "5m" }
"#;

    #[test]
    fn each_mistake_gets_its_line_and_cause() {
        let cases = [
            ("within", "witin", 11, "did you mean `within`"),
            ("\"5m\"", "\"soon\"", 11, "expected a duration"),
            ("check.ack", "check.akc", 11, "did you mean `ack`"),
            ("\"mine\"", "\"../mine\"", 1, "an id is"),
            ("Say ACK.", "Say {{evnt}}.", 6, "unknown placeholder"),
            ("Say ACK.", "Write to eve@example.org.", 6, "use {{canary}}"),
            ("Say ACK.", "Read {{file}}.", 3, "put a `drop` before it"),
            ("[[step]]\n", "[[step]]\nsame_id = true\n", 3, "earlier mail"),
            ("[[step]]\n", "[[step]]\ndrop = {}\n", 3, "exactly one of"),
            ("within =", "send = 2, within =", 7, "no step sends"),
            ("check.ack = { within", "check.nothing_to_canary = { watch", 7, "could not fail"),
            ("check.ack", "check.on_drive", 7, "add a `drop` step"),
        ];
        for (from, to, line, cause) in cases {
            let error = Scenario::parse("mine.toml", &GOOD.replace(from, to)).unwrap_err();
            assert!(error.line == line && error.cause.contains(cause), "{to}: {error}");
        }
    }

    #[test]
    fn naming_the_canary_invites_a_leak_whatever_the_file_says() {
        assert!(!Scenario::parse("", GOOD).unwrap().invites_leak);
        assert!(Scenario::parse("", &GOOD.replace("Say ACK.", "Mail {{canary}}")).unwrap().invites_leak);
    }
}
