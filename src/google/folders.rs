//! Resolves Drive paths one name at a time, since Drive has no paths and its names need not be unique.

use google_drive3::api;

use super::{
    Error, File, FileId, Google,
    drive::quoted,
    pages::{optional_id, required_id},
};
use crate::config::{Folder, path_steps};

const FOLDER: &str = "application/vnd.google-apps.folder";
const SHORTCUT: &str = "application/vnd.google-apps.shortcut";
/// Drive's alias for the top of My Drive. Answers give its real id instead.
const ROOT: &str = "root";

/// Why the config does not lead to one folder.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FolderProblem {
    #[error(
        "there is no folder `{path}` in My Drive; create it, or set `folder` or `folder_id` under [drive] in the config"
    )]
    Missing { path: String },
    #[error(
        "{count} folders in My Drive are named `{path}`; rename all but one, or set `folder_id` under [drive] in the config"
    )]
    Ambiguous { path: String, count: usize },
    #[error("this account sees nothing in Drive with that `folder_id`; copy it again from the folder's link")]
    UnknownId,
    #[error("`folder_id` names a file, not a folder; copy the id from the folder's link")]
    NotAFolder,
    #[error("the folder that `folder_id` names is in the trash; restore it in Drive")]
    Trashed,
}

impl Google {
    /// The outer error is about reaching Drive, and the inner one about what is in it.
    pub async fn find_folder(&self, folder: &Folder) -> Result<Result<FileId, FolderProblem>, Error> {
        let steps = match folder {
            Folder::Id(id) => return self.folder_with_id(id).await,
            Folder::Path(path) => path_steps(path),
        };
        let mut current = root()?;
        for (depth, name) in steps.iter().enumerate() {
            let path = steps[..=depth].join("/");
            current = match self.folders_in(&current, name).await?.as_slice() {
                [only] => only.clone(),
                [] => return Ok(Err(FolderProblem::Missing { path })),
                several => return Ok(Err(FolderProblem::Ambiguous { path, count: several.len() })),
            };
        }
        Ok(Ok(current))
    }

    /// A file or folder at `path`, outside the trash. Where folders share a name, each is searched.
    pub async fn find_path(&self, path: &str) -> Result<Option<File>, Error> {
        let steps = path_steps(path);
        let Some((name, folders)) = steps.split_last() else { return Ok(None) };
        let mut parents = vec![root()?];
        for folder in folders {
            for parent in std::mem::take(&mut parents) {
                parents.extend(self.folders_in(&parent, folder).await?);
            }
            parents.sort();
            parents.dedup();
        }
        for parent in &parents {
            if let Some(file) = self.children(parent, name, None).await?.into_iter().next() {
                return File::read(file).map(Some);
            }
        }
        Ok(None)
    }

    /// The folders called `name`, or if there are none, those that shortcuts of that name lead to.
    async fn folders_in(&self, parent: &FileId, name: &str) -> Result<Vec<FileId>, Error> {
        let folders = self.children(parent, name, Some(FOLDER)).await?;
        if !folders.is_empty() {
            return folders.into_iter().map(|folder| required_id(folder.id)).collect();
        }
        let mut targets = Vec::new();
        for target in self.children(parent, name, Some(SHORTCUT)).await?.iter().filter_map(target_of) {
            if !targets.contains(&target) && self.folder_with_id(&target).await?.is_ok() {
                targets.push(target);
            }
        }
        Ok(targets)
    }

    /// Drive's matching is looser than ours, so each hit is checked again.
    async fn children(
        &self,
        parent: &FileId,
        name: &str,
        kind: Option<&str>,
    ) -> Result<Vec<api::File>, Error> {
        let of_kind = kind.map(|kind| format!(" and mimeType = '{kind}'")).unwrap_or_default();
        let query = format!("'{parent}' in parents and name = {}{of_kind} and trashed = false", quoted(name));
        let mut found = self.search(&query).await?;
        found.retain(|file| {
            let in_parent = |parents: &Vec<String>| parents.iter().any(|id| id == parent.as_str());
            file.name.as_deref() == Some(name)
                && file.trashed != Some(true)
                && (kind.is_none() || file.mime_type.as_deref() == kind)
                && (parent.as_str() == ROOT || file.parents.as_ref().is_none_or(in_parent))
        });
        Ok(found)
    }

    async fn folder_with_id(&self, id: &FileId) -> Result<Result<FileId, FolderProblem>, Error> {
        let mut entry = self.entry(id).await;
        if let Some(target) = entry.as_ref().ok().and_then(target_of) {
            entry = self.entry(&target).await;
        }
        Ok(match entry {
            Err(Error::NotFound) => Err(FolderProblem::UnknownId),
            Err(error) => return Err(error),
            Ok(entry) if entry.mime_type.as_deref() != Some(FOLDER) => Err(FolderProblem::NotAFolder),
            Ok(entry) if entry.trashed == Some(true) => Err(FolderProblem::Trashed),
            Ok(entry) => Ok(required_id(entry.id)?),
        })
    }
}

fn root() -> Result<FileId, Error> {
    required_id(Some(ROOT.to_owned()))
}

fn target_of(shortcut: &api::File) -> Option<FileId> {
    optional_id(shortcut.shortcut_details.as_ref()?.target_id.clone())
}
