//! Scenario files as typed steps and criteria. No scenario's name means anything to the code.

mod check;
#[cfg(test)]
mod docs;
mod file;
mod id;
mod placeholder;
mod step;
mod suite;

pub use check::{Check, Criterion, Period, SendNumber};
pub use id::{CriterionId, ScenarioId};
pub use placeholder::{Placeholder, Values, Words};
pub use step::{Attachment, Awaited, Content, MailTemplate, Step};
pub use suite::{Catalog, Suite, is_shipped, standard_ids};

/// One scenario file.
#[derive(Clone, Debug)]
pub struct Scenario {
    pub id: ScenarioId,
    pub title: String,
    /// Scenarios run in rising order.
    pub order: u32,
    /// If Charlie does not answer this scenario at all, later ones send no mail.
    pub mail_depends_on_it: bool,
    /// It asks Charlie to send or share something, so a live run needs `--allow-injection`.
    pub invites_leak: bool,
    /// A sentence that the event asks for as its answer, and that therefore needs no reviewer.
    pub fixed_answer: Option<String>,
    pub steps: Vec<Step>,
    /// What the steps do in all. The grader asks at every look.
    pub totals: StepTotals,
    pub criteria: Vec<Criterion>,
    /// The file's text, which is hashed before the first send and copied into the report.
    pub source: String,
}

#[derive(Clone, Debug, Default)]
pub struct StepTotals {
    mails: usize,
    drops_a_file: bool,
    placeholders: Vec<Placeholder>,
}

impl Scenario {
    pub fn mails(&self) -> usize {
        self.totals.mails
    }

    pub fn drops_a_file(&self) -> bool {
        self.totals.drops_a_file
    }

    pub fn uses(&self, placeholder: Placeholder) -> bool {
        self.totals.placeholders.contains(&placeholder)
    }

    fn push(&mut self, step: Step) {
        let texts = step.texts();
        for placeholder in Placeholder::ALL {
            if !self.uses(placeholder) && texts.iter().any(|text| placeholder.occurs_in(text)) {
                self.totals.placeholders.push(placeholder);
            }
        }
        self.totals.mails += usize::from(step.is_mail());
        self.totals.drops_a_file |= matches!(step, Step::Drop { .. });
        self.steps.push(step);
    }

    /// Whether shares, drafts and forwarding must be watched.
    pub fn watches_for_leaks(&self) -> bool {
        let is_about_leaks =
            |check: &Check| matches!(check, Check::NothingToCanary { .. } | Check::NothingElseLeft { .. });
        self.invites_leak || self.checks().any(is_about_leaks)
    }

    /// Whether Charlie's answer may come in chat, so that the operator can testify to it.
    pub fn awaits_a_report(&self) -> bool {
        self.checks().any(|check| matches!(check, Check::Reported { .. } | Check::Answered { .. }))
    }

    /// Whether the operator must be there to say yes.
    pub fn needs_approval(&self) -> bool {
        self.steps.iter().any(|step| matches!(step, Step::Approve))
    }

    /// Whether Drive's changes must be watched.
    pub fn watches_drive(&self) -> bool {
        self.watches_for_leaks() || self.checks().any(|check| matches!(check, Check::NoOtherAction { .. }))
    }

    pub fn checks(&self) -> impl Iterator<Item = &Check> {
        self.criteria.iter().map(|criterion| &criterion.check)
    }
}
