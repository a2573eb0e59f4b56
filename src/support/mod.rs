//! What any program needs: text, time, hashes and private files.

pub mod clock;
pub mod digest;
pub mod private;
pub mod process;
pub mod text;
