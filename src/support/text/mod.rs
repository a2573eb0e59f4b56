//! Text on its way in from people's files, and on its way out to their screens.

mod checked;
mod escape;
mod file;
mod phrase;
mod suggest;
mod toml_file;

pub(crate) use checked::checked_text;
pub use escape::{escape, escape_json, is_invisible, one_line};
pub use file::{decode, read, read_bytes, read_up_to};
pub use phrase::{capitalised, count, duration, list};
pub use suggest::{did_you_mean, with_suggestion};
pub use toml_file::{FileError, parse_toml};
