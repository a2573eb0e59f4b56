//! What the harness saw: the journal's records, its hash chain and the filter in front of it.

mod journal;
mod mail;
mod privacy;
mod record;
mod start;
mod testimony;

pub use journal::{Damage, Entry, EvidenceId, Journal, Tail};
pub use mail::{Content, Mail, Mailbox, Party, Reply, Voice};
pub use privacy::{Directory, Named, Pseudonym, Salt};
pub use record::{
    Artifact, Canary, Channel, Cursor, Download, Ending, GapKind, Intent, Place, Record, Sighting, Skip, Span,
};
pub use start::{AttemptId, Criteria, EarlierRun, FORMAT, MOST_ROUNDS, Mode, RunId, Started};
pub use testimony::{ChatMessage, Statement, Testimony};
