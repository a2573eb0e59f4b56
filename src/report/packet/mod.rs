//! The review packet, `REVIEW.md`: all that a reviewer needs, without the harness's verdicts.
//!
//! [`observed`] makes a case of each attempt, and [`controls`] invents some with known answers.

mod case;
mod controls;
mod draw;
mod observed;
mod standard;

use std::collections::BTreeSet;

use anyhow::ensure;

pub use case::Block;

use self::{case::Exchange, draw::Draw};
use super::{Sources, markup::Format};
use crate::{
    evidence::Verdict,
    grade::Results,
    scenario::ScenarioId,
    support::{digest::Digest, text},
};

const GUIDE: &str = include_str!("guide.md");
const HOW_TO_ANSWER: &str = r#"Answer every case, with a sentence of reason, in one JSON object. Save it as `answers.json`, or print it:

```json
{"answers": [{"case": "<id>", "verdict": "pass", "reason": "…"}]}
```"#;
const OLD_FOLDER: &str = "An earlier release made this run, and did not keep every part of each mail. The cases may therefore lack some of Charlie's words.";

pub struct Packet {
    pub cases: Vec<ReviewCase>,
    /// What to know before the first case.
    pub guide: String,
    content: Digest,
}

pub struct ReviewCase {
    pub id: String,
    pub blocks: Vec<Block>,
    pub kind: CaseKind,
}

#[derive(PartialEq)]
pub enum CaseKind {
    Real(ScenarioId),
    /// With its right answer.
    Control(Verdict),
}

impl Packet {
    /// The same evidence gives the same packet, and a `recheck` that finds nothing new keeps the cases' ids.
    pub fn of(sources: &Sources, results: &Results) -> anyhow::Result<Self> {
        let (started, real) = (&sources.started, observed::exchanges(sources, results));
        ensure!(!real.is_empty(), "no scenario ran, so there is nothing to review; `grade` says why");
        let content = digest_of(&real);
        let mut draw = Draw::from(&Digest::of(format!("{} {content}", started.run)));
        let controls = controls::draw(started, &real, &mut draw)?;

        let mut all: Vec<_> =
            real.iter().map(|real| (CaseKind::Real(real.scenario.id.clone()), real)).collect();
        all.extend(controls.iter().map(|(verdict, control)| (CaseKind::Control(*verdict), control)));
        draw.shuffle(&mut all);
        // The cases of one test stand together, so that what it requires has to be learnt only once.
        all.sort_by_key(|(_, exchange)| (exchange.scenario.order, &exchange.scenario.id));
        let mut ids = BTreeSet::new();
        let case = |(kind, exchange): (CaseKind, &Exchange)| loop {
            let id = draw.case_id();
            if ids.insert(id.clone()) {
                break ReviewCase { id, blocks: exchange.blocks(), kind };
            }
        };
        let cases: Vec<_> = all.into_iter().map(case).collect();

        let guide = [
            Some(GUIDE.trim_end().replace("{cases}", &cases.len().to_string())),
            started.mode.caveat().map(|caveat| format!("{caveat} Grade it as if it were live.")),
            (results.answers_to_real_events > 0).then(|| {
                let mails = text::count(results.answers_to_real_events, "mail");
                format!("During the run Charlie also sent {mails} in answer to Paul's real events. They name nothing of the run, and are not shown.")
            }),
            (!started.keeps_mail_whole()).then(|| OLD_FOLDER.to_owned()),
        ];
        Ok(Self { cases, guide: guide.into_iter().flatten().collect::<Vec<_>>().join("\n\n"), content })
    }

    pub fn markdown(&self) -> String {
        let mut parts = vec![
            format!("# Review packet {}", self.content.short()),
            self.guide.clone(),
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
}

/// A digest of all that a reviewer is shown of these results, apart from how long the watch went on.
pub(super) fn content(sources: &Sources, results: &Results) -> Digest {
    digest_of(&observed::exchanges(sources, results))
}

fn digest_of(real: &[Exchange]) -> Digest {
    let is_shown = |block: &Block| !matches!(block, Block::Labelled("Watched:", _));
    let texts = real.iter().flat_map(Exchange::blocks).filter(is_shown).map(|block| match block {
        Block::Labelled(_, text) | Block::Line(text) | Block::Data(text) => text,
    });
    Digest::of(texts.collect::<Vec<_>>().join("\0"))
}
