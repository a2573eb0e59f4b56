//! Drive: its files, the API that reads them, and the desktop app that fills it from the mirror.

mod api;
mod desktop;
mod fields;
mod query;
mod store;
mod workspace;

pub use api::DriveCall;
pub use desktop::{Desktop, Noticed, SyncStep};
pub use store::{Drive, Kind};
pub use workspace::Workspace;
