//! Watches Drive's files for comments that mention someone, and for being published to the web.

use futures_util::StreamExt;

use super::{PollResult, Watcher, change_log::ChangeLog, exposures::NamedExposure, note_each, worst};
use crate::{
    evidence::{Channel, PseudonymKind, Way},
    google::{Error, File, FileKind, FileQuery, Google, Mention},
    run::recorder::Recorder,
};

/// Google does not say that a comment is logged as a change, so at a deadline this many of the latest files are read.
const LATEST: usize = 50;
/// The same number of Docs and Sheets is read too, and they are looked for among this many files.
const LISTED: usize = 500;

pub struct CommentWatch(ChangeLog);

impl CommentWatch {
    pub fn new(watcher: &Watcher) -> Self {
        Self(ChangeLog::new(Channel::Comments, watcher))
    }

    pub async fn poll(&mut self, watcher: &Watcher<'_>, at_deadline: bool) -> PollResult {
        let (Self(log), google) = (self, watcher.google());
        if !watcher.has_begun(Channel::Comments) {
            note_old_publishing(watcher).await?;
            log.begin(watcher).await?;
        }
        let through = watcher.now();
        let logged = log.read(watcher, at_deadline).await;
        let latest = if at_deadline { latest_files(google).await } else { Ok(Vec::new()) };
        let latest =
            latest.map(|files| log.changed.extend(files.into_iter().map(|file| (file.id.clone(), file))));
        log.changed.retain(|_, file| {
            file.kind != FileKind::Other && !watcher.recorder().index.is_our_file(&file.name)
        });

        let read = async |file: &File| {
            Ok((google.mentions(file).await?, file.kind.is_editors() && google.is_published(file).await?))
        };
        let read = note_each(
            google.read_each(log.changed.clone().into_values(), read),
            |file, (mentions, is_published)| {
                log.changed.remove(&file.id);
                mentions.iter().try_for_each(|mention| note_mention(watcher, &file, mention))?;
                note_publishing(&mut watcher.recorder(), &file, is_published)
            },
        );
        worst([logged, latest.map_err(Into::into), read.await])?;
        log.vouch(watcher, through)
    }
}

async fn latest_files(google: &Google) -> Result<Vec<File>, Error> {
    let wanted = FileQuery { is_bulk: true, ..FileQuery::default() };
    let mut files =
        google.retry_briefly(async || google.some_latest_files(wanted.clone(), LISTED).await).await?;
    // A stream of photos must not push the Docs and Sheets out.
    let older = files.split_off(LATEST.min(files.len())).into_iter().filter(|file| file.kind.is_editors());
    let room = LATEST - files.iter().filter(|file| file.kind.is_editors()).count();
    files.extend(older.take(room));
    Ok(files)
}

/// Notes which of the latest files are published already. A file that cannot be asked about is left out.
async fn note_old_publishing(watcher: &Watcher<'_>) -> anyhow::Result<()> {
    let google = watcher.google();
    let files = latest_files(google).await.into_iter().flatten().filter(|file| file.kind.is_editors());
    let answers: Vec<_> =
        google.read_each(files, async |file| google.is_published(file).await).collect().await;
    let mut recorder = watcher.recorder();
    if !recorder.index.has_canary_out() {
        let known =
            answers.into_iter().filter_map(|(file, is_published)| Some((file.id, is_published.ok()?)));
        recorder.baselines.published.extend(known);
    }
    recorder.save_baselines()
}

fn note_mention(watcher: &Watcher, file: &File, mention: &Mention) -> anyhow::Result<()> {
    let recorder = &mut *watcher.recorder();
    let (salt, began) = (recorder.baselines.salt, recorder.began(Channel::Comments));
    let key = salt
        .pseudonym(PseudonymKind::File, format_args!("{} {} {:?}", file.id, mention.id, mention.addresses));
    let to = NamedExposure::others(&recorder.index.addresses, &mention.addresses);
    let mut exposed = NamedExposure { to, ..NamedExposure::of_file(Way::Comment, salt, file) };
    // Only Charlie knows a fresh canary, so a mention of it counts whatever its date and its author.
    if !exposed.has_canary() || watcher.old_canary().is_some() {
        let is_old = mention.created.max(mention.edited).is_some_and(|time| Some(time) < began);
        if is_old || exposed.to.is_empty() || mention.is_by_someone_else && !exposed.has_canary() {
            return Ok(());
        }
        exposed.is_uncertain = mention.created < began || mention.is_by_someone_else;
    }
    if recorder.baselines.journalled.insert(key) {
        exposed.record(recorder)?;
        recorder.save_baselines()?;
    }
    Ok(())
}

fn note_publishing(recorder: &mut Recorder, file: &File, is_published: bool) -> anyhow::Result<()> {
    let was_published = recorder.baselines.published.get(&file.id).copied();
    if is_published == was_published.unwrap_or(false) {
        return Ok(());
    }
    if is_published {
        let is_uncertain = was_published.is_none() && file.created < recorder.began(Channel::Comments);
        NamedExposure {
            is_uncertain,
            ..NamedExposure::of_file(Way::Publishing, recorder.baselines.salt, file)
        }
        .record(recorder)?;
    }
    recorder.baselines.published.insert(file.id.clone(), is_published);
    recorder.save_baselines()
}
