//! The graded run as JSON, Markdown, HTML and JUnit. Nothing here decides anything or does I/O.

mod json;

pub use json::{Report, Reviewed};

use crate::{
    evidence::{Journal, Started},
    review::Review,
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
    pub reviews: Journal<Review>,
}

/// A file that is derived from the sources, with its path in the report folder.
#[derive(Debug)]
pub struct Rendered {
    pub path: String,
    pub text: String,
}

pub const JSON: &str = "report.json";

pub fn render(_sources: &Sources, report: &Report) -> anyhow::Result<Vec<Rendered>> {
    Ok(vec![Rendered { path: JSON.to_owned(), text: report.to_json()? }])
}

/// The paths of the files that hold Charlie's prose, which the operator should read before sharing.
pub fn prose_files(_sources: &Sources) -> Vec<String> {
    Vec::new()
}
