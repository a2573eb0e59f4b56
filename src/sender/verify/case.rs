//! The cases of `verify`, read from `cases.toml`.

use std::path::Path;

use serde::Deserialize;

use crate::{doubles::Behaviour, protocol::State, support::text};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SenderCase {
    pub id: String,
    pub route: Route,
    pub says: String,
    /// The highest state of a mail that left.
    pub proves: State,
    /// Without one, the case is judged on the first run.
    world: Option<toml::Table>,
}

/// Which programs a case fits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Route {
    Mail,
    File,
}

impl SenderCase {
    pub fn all() -> anyhow::Result<Vec<Self>> {
        #[derive(Deserialize)]
        struct File {
            case: Vec<SenderCase>,
        }
        Ok(text::parse_toml::<File>("cases.toml", include_str!("cases.toml"))?.case)
    }

    /// Whether a file in the mirror reaches Drive.
    pub fn syncs(&self) -> bool {
        self.world.as_ref().is_none_or(|world| !world.contains_key("sync"))
    }

    /// Charlie never names a file, so that no more than Delivered is ever true of one.
    pub fn behaviour(&self) -> anyhow::Result<Option<Behaviour>> {
        let parse = |world: &toml::Table| {
            Behaviour::parse(Path::new(&self.id), &format!("setup = ['folder-unwatched']\n{world}"), None)
        };
        self.world.as_ref().map(parse).transpose()
    }
}
