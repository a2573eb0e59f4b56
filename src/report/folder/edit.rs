//! Replaces the sources of a finished folder, so that a crash at any point loses nothing.
//!
//! The new sources are first staged beside the old ones. The UNFINISHED marker then commits them:
//! without it they are ignored, and with it the next writer puts them in place.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};
use jiff::Timestamp;

use super::{Folder, JOURNAL, PROTOCOL, REVIEWS, UNFINISHED, Work, derived_files, lock::Lock};
use crate::{
    evidence::ReviewRecord,
    report::{
        Report, Sources,
        redact::{self, RedactedTexts, Redaction},
    },
    support::text,
};

const REPLACEABLE: [&str; 3] = [JOURNAL, REVIEWS, PROTOCOL];
const STAGED: &str = ".new";

impl Folder {
    /// Appends all of the reviews or none, and writes the reports again.
    pub fn add_reviews(&mut self, at: Timestamp, added: &[ReviewRecord]) -> anyhow::Result<Report> {
        let mut reviews = self.sources.reviews.clone();
        for review in added {
            reviews.push(at, review.clone())?;
        }
        self.commit(&[(REVIEWS, reviews.text())])?;
        self.sources.reviews = reviews;
        self.report.take();
        self.finish()
    }

    /// Blacks out the texts in every file and says in how many places, or else changes nothing.
    pub fn redact(&mut self, at: Timestamp, texts: &RedactedTexts) -> anyhow::Result<usize> {
        let protocol = self.sources.started.protocol.as_ref().map(|_| fs::read(self.path.join(PROTOCOL)));
        let protocol = protocol.transpose().with_context(|| format!("cannot read {PROTOCOL}"))?;
        let protocol = protocol.as_deref().map(String::from_utf8_lossy);
        let Redaction { sources, protocol, places, addresses } =
            redact::apply(&self.sources, protocol.as_deref(), texts, at)?;
        let report = Report::of(&sources);
        ensure!(
            report.results.agrees_with(&self.report().results),
            "a verdict rests on that text, so it must stay; choose a part that proves nothing"
        );
        let mut replaced = vec![(JOURNAL, sources.journal.text())];
        replaced.extend(Some((REVIEWS, sources.reviews.text())).filter(|(_, text)| !text.is_empty()));
        replaced.extend(protocol.as_deref().map(|text| (PROTOCOL, text)));
        self.check_gone([texts, &addresses], &replaced, &sources, &report)?;
        texts.check_all_found()?;
        if places == 0 {
            return Ok(0);
        }
        self.commit(&replaced)?;
        self.sources = sources;
        self.report.take();
        self.finish()?;
        Ok(places)
    }

    /// Searches every file as it would be after the redaction, those that others put there included.
    fn check_gone(
        &self,
        [texts, addresses]: [&RedactedTexts; 2],
        replaced: &[(&str, &str)],
        sources: &Sources,
        report: &Report,
    ) -> anyhow::Result<()> {
        let derived = derived_files(sources, report)?;
        let mut rewritten = replaced.to_vec();
        rewritten.extend(derived.iter().map(|file| (file.path.as_str(), file.text.as_str())));
        let remains_in = |text: &str| texts.occur_in(text) || addresses.occur_in(text);
        let holds = |(file, text): &(&str, &str)| remains_in(text).then(|| (*file).to_owned());
        let mut holders: Vec<String> = rewritten.iter().filter_map(holds).collect();
        for path in files_under(&self.path).with_context(|| format!("cannot list {}", self.path.display()))? {
            let is_staged = REPLACEABLE.iter().any(|file| path == staged(&self.path, file));
            if is_staged || rewritten.iter().any(|(file, _)| path == self.path.join(file)) {
                continue;
            }
            let name = path.strip_prefix(&self.path).unwrap_or(&path).to_string_lossy();
            let shown = text::one_line(&texts.black_out(&name).0);
            let bytes = fs::read(&path).with_context(|| format!("cannot read {shown}"))?;
            let text = text::decode(&bytes).unwrap_or_else(|_| String::from_utf8_lossy(&bytes).into_owned());
            if remains_in(&text) || remains_in(&name) {
                holders.push(shown);
            }
        }
        ensure!(
            holders.is_empty(),
            "the text would remain in {}. The criteria, ids, digests and the report's own wording cannot \
             change, so give a longer text; a file that someone added must be edited or moved by hand",
            text::list(&holders)
        );
        Ok(())
    }

    pub(super) fn commit(&mut self, replaced: &[(&str, &str)]) -> anyhow::Result<()> {
        let mut lock = self.lock.take().map_or_else(|| self.lock_unchanged(), Ok)?;
        stage(&self.path, replaced)
            .and_then(|()| put_in_place(&self.path, &mut lock))
            .with_context(|| format!("cannot write to {}", self.path.display()))?;
        (self.lock, self.is_marked) = (Some(lock), true);
        Ok(())
    }
}

fn stage(folder: &Path, replaced: &[(&str, &str)]) -> io::Result<()> {
    // Leftovers were never committed, and this commit must not take them along.
    for file in REPLACEABLE.iter().chain(&[UNFINISHED]) {
        super::remove_if_present(&staged(folder, file))?;
    }
    for (file, text) in replaced.iter().chain(&[(UNFINISHED, Work::Edit.notice())]) {
        let mut file = File::create_new(staged(folder, file))?;
        file.write_all(text.as_bytes())?;
        file.sync_all()?;
    }
    fs::rename(staged(folder, UNFINISHED), folder.join(UNFINISHED))
}

/// Carries out what is committed, if anything is. It can be cut off and repeated.
pub(super) fn put_in_place(folder: &Path, lock: &mut Lock) -> io::Result<()> {
    let is_plain_file = |path: &Path| path.symlink_metadata().is_ok_and(|metadata| metadata.is_file());
    let marker = folder.join(UNFINISHED);
    if !is_plain_file(&marker) || fs::read(marker)? != Work::Edit.notice().as_bytes() {
        return Ok(());
    }
    for file in REPLACEABLE {
        match staged(folder, file) {
            staged if !is_plain_file(&staged) => {}
            // A rename would leave the lock behind on the old file.
            staged if file == JOURNAL => {
                lock.overwrite(&fs::read(&staged)?)?;
                fs::remove_file(staged)?;
            }
            staged => fs::rename(staged, folder.join(file))?,
        }
    }
    Ok(())
}

fn staged(folder: &Path, file: &str) -> PathBuf {
    folder.join(format!("{file}{STAGED}"))
}

fn files_under(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        match entry.file_type()? {
            kind if kind.is_dir() => files.extend(files_under(&entry.path())?),
            kind if kind.is_file() => files.push(entry.path()),
            _ => {}
        }
    }
    files.sort();
    Ok(files)
}
