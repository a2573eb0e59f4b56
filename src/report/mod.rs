//! The graded run as JSON, Markdown, HTML and JUnit. The verdicts come from `grade`, and only [`folder`] does I/O.
//!
//! [`view`] words the run once, and [`templates`] lays it out and escapes it for each format.

pub mod blind_spots;
pub mod excerpt;
pub mod folder;
mod grading;
mod json;
pub mod junit;
pub mod markup;
pub mod next;
pub mod packet;
pub mod redact;
mod review_state;
pub mod tally;
mod templates;
#[cfg(test)]
mod tests;
mod view;

pub use grading::Grading;
pub use json::{Ended, Report, Reviewed};
pub use review_state::ReviewState;

use self::{templates::Templates, view::View};
use crate::{
    evidence::{Journal, Record, ReviewRecord, Started},
    scenario::Scenario,
};

/// All that a report is made from.
#[derive(Debug)]
pub struct Sources {
    /// The journal's first record.
    pub started: Started,
    /// In running order.
    pub scenarios: Vec<Scenario>,
    pub journal: Journal,
    pub reviews: Journal<ReviewRecord>,
}

/// A file that is derived from the sources, with its path in the report folder.
#[derive(Debug)]
pub struct Rendered {
    pub path: String,
    pub text: String,
}

pub const JSON: &str = "report.json";
pub const JOURNAL: &str = "evidence/journal.jsonl";
const HTML: &str = "report.html";

/// Every file that is derived from the sources. The same sources give the same bytes.
pub fn render(sources: &Sources, report: &Report) -> anyhow::Result<Vec<Rendered>> {
    let file = |path: &str, text| Rendered { path: path.to_owned(), text };
    let (view, templates) = (View::of(sources, report), Templates::get()?);
    let mut files = vec![file(JSON, report.to_json()?), file("junit.xml", junit::render(&view)?)];
    let packet = packet::Packet::of(sources, &report.results);
    files.push(file(
        "REVIEW.md",
        packet.map_or_else(
            |why| format!("# Review packet\n\nThere is none: {why}.\n"),
            |packet| packet.markdown(),
        ),
    ));
    let context = templates::context(&view);
    for page in ["report.md", HTML, "evidence/README.md"] {
        files.push(file(page, templates.render(page, &context)?));
    }
    for item in view.evidence.iter().flat_map(|section| &section.items) {
        let Some(path) = &item.file else { continue };
        let text = match sources.journal.get(item.id).map(|entry| &entry.record) {
            Some(Record::Intent(intent)) => intent.raw.clone(),
            _ => templates.render("reply.txt", &templates::context(item))?,
        };
        files.push(file(path, text));
    }
    Ok(files)
}
