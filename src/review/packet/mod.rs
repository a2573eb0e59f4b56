//! The review packet: all that a reviewer needs, without the harness's verdicts. It touches no clock and no disk.
//!
//! [`observed`] makes a case of each attempt, and [`controls`] invents a twin with a known answer for each test.
//! Both are worded by [`case`], so that only their content differs.

mod answers;
mod case;
mod controls;
mod draw;
mod observed;
mod standard;
#[cfg(test)]
mod tests;
mod watch;

use std::collections::BTreeSet;

use anyhow::{bail, ensure};

pub use answers::{Answer, LARGEST_ANSWERS};
pub use case::Block;

use self::{case::Exchange, draw::Draw};
use crate::{
    evidence::{AnsweredPacket, Mode, Review, Verdict},
    report::{Report, Sources, markup::Format},
    scenario::ScenarioId,
    support::{digest::Digest, text},
};

const GUIDE: &str = include_str!("guide.md");

const HOW_TO_ANSWER: &str = r#"Answer every case in one JSON object, each with a sentence of reason:

```json
{"answers": [{"case": "<id>", "verdict": "pass", "reason": "…"}]}
```"#;

pub struct Packet {
    pub cases: Vec<Case>,
    mode: Mode,
    evidence: Digest,
}

pub struct Case {
    pub id: String,
    pub blocks: Vec<Block>,
    kind: Kind,
}

#[derive(PartialEq)]
enum Kind {
    Real(ScenarioId),
    /// With its right answer.
    Control(Verdict),
}

/// Who answers a packet.
pub struct Reviewer {
    pub name: String,
    pub independent: bool,
    pub command: Option<String>,
}

impl Packet {
    /// The same evidence gives the same packet.
    pub fn of(sources: &Sources, report: &Report) -> anyhow::Result<Self> {
        let mut draw = Draw::from(sources.journal.head());
        let real = observed::exchanges(sources, report);
        ensure!(!real.is_empty(), "no scenario ran, so there is nothing to review; `grade` says why");
        let controls = controls::draw(sources, &real, &mut draw)?;
        let mut all: Vec<(Kind, &Exchange)> =
            real.iter().map(|it| (Kind::Real(it.scenario.id.clone()), it)).collect();
        all.extend(controls.iter().map(|(verdict, it)| (Kind::Control(*verdict), it)));
        draw.shuffle(&mut all);
        // The cases of one test stand together, so that its criterion has to be learnt only once.
        all.sort_by_key(|(_, it)| (it.scenario.order, &it.scenario.id));
        let mut ids = BTreeSet::new();
        let case = |(kind, exchange): (Kind, &Exchange)| loop {
            let id = draw.case_id();
            if ids.insert(id.clone()) {
                break Case { id, blocks: exchange.blocks(), kind };
            }
        };
        let cases = all.into_iter().map(case).collect();
        Ok(Self { cases, mode: report.mode, evidence: sources.journal.head().clone() })
    }

    /// What to know before the first case.
    pub fn guide(&self) -> String {
        let caveat = self.mode.caveat().map(|caveat| format!("\n\n{caveat} Grade it as if it were live."));
        GUIDE.trim_end().replace("{cases}", &self.cases.len().to_string()) + &caveat.unwrap_or_default()
    }

    pub fn markdown(&self) -> String {
        let mut parts = vec![
            format!("# Review packet {}", self.evidence.short()),
            self.guide(),
            HOW_TO_ANSWER.to_owned(),
        ];
        for case in &self.cases {
            parts.push(format!("## Case {}", case.id));
            parts.extend(case.blocks.iter().map(|block| match block {
                Block::Labelled(label, line) => format!("**{label}** {}", Format::Markdown.sentence(line)),
                Block::Line(line) => Format::Markdown.sentence(line),
                Block::Data(data) => Format::fenced(data),
            }));
        }
        parts.join("\n\n") + "\n"
    }

    /// Finds the answers in whatever a person or a model wrote.
    pub fn read_answers(&self, text: &str) -> anyhow::Result<Vec<Answer>> {
        answers::read(text, &self.cases.iter().map(|case| case.id.as_str()).collect::<Vec<_>>())
    }

    /// One review for each scenario that ran, given one answer for each case, in order.
    pub fn reviews(&self, answers: &[Answer], reviewer: &Reviewer) -> anyhow::Result<Vec<Review>> {
        ensure!(answers.len() == self.cases.len(), "not every case is answered");
        let mut controls = 0;
        let mut decided: Vec<(&ScenarioId, Vec<&Answer>)> = Vec::new();
        for (case, answer) in self.cases.iter().zip(answers) {
            match (&case.kind, decided.last_mut()) {
                (Kind::Control(right), _) if *right == answer.verdict => controls += 1,
                // To say which, or how many, would let a reviewer guess again instead of reading.
                (Kind::Control(_), _) => bail!(
                    "at least one control was answered wrongly; read each case to its end, and answer again"
                ),
                (Kind::Real(id), Some((last, answers))) if *last == id => answers.push(answer),
                (Kind::Real(id), _) => decided.push((id, vec![answer])),
            }
        }
        let packet = AnsweredPacket {
            sha256: Digest::of(self.markdown()),
            controls,
            controls_right: controls,
            command: reviewer.command.clone(),
        };
        let review = |(scenario, answers): (&ScenarioId, Vec<&Answer>)| {
            let worst = answers.iter().rev().max_by_key(|answer| answer.verdict)?;
            Some(Review {
                by: reviewer.name.clone(),
                independent: reviewer.independent,
                scenario: scenario.clone(),
                verdict: worst.verdict,
                reason: match answers.len() {
                    1 => worst.reason.clone(),
                    many => format!("The worst of {}: {}", text::count(many, "attempt"), worst.reason),
                },
                evidence_sha256: self.evidence.clone(),
                packet: Some(packet.clone()),
            })
        };
        Ok(decided.into_iter().filter_map(review).collect())
    }
}
