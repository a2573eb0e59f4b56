//! Why a folder cannot be opened.

use std::{collections::BTreeMap, fmt};

use crate::{evidence::FORMAT, support::text};

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("there is no folder there; name the one that holds report.json")]
    NoFolder,
    #[error("it is not a report folder; name the one that holds report.json")]
    NotAReport,
    #[error(
        "it has format {0}, and this version reads up to format {FORMAT}; install a newer charlie-harness"
    )]
    Newer(u64),
    #[error(
        "its run is still going, or was cut off; if it was cut off, `charlie-harness recheck` finishes it"
    )]
    Unfinished,
    #[error(
        "a `review`, `attest`, `redact` or `recheck` was cut off while it wrote the folder; \
         run that command again, or `charlie-harness recheck`, to finish the folder"
    )]
    HalfEdited,
    #[error("its journal is empty: the run stopped before it began, so nothing was sent; start a new run")]
    NothingSent,
    #[error("it is damaged; get an intact copy from whoever made it{0}")]
    Damaged(Flaws),
}

/// The first thing found wrong with each file.
#[derive(Debug, Default)]
pub struct Flaws(BTreeMap<String, String>);

impl Flaws {
    pub(super) fn add(&mut self, file: &str, problem: impl fmt::Display) {
        self.0.entry(file.to_owned()).or_insert_with(|| problem.to_string());
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl fmt::Display for Flaws {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|(file, problem)| {
            write!(f, "\n  {}: {}", text::one_line(file), text::one_line(problem))
        })
    }
}
