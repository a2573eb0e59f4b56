//! What the harness saw: the journal's records, its hash chain and the filter in front of it.

pub mod filter;
mod journal;
mod mail;
mod privacy;
mod record;
mod review;
mod start;
mod testimony;
mod verdict;

pub use journal::{Damage, Entry, EvidenceId, Journal, Tail};
pub use mail::{Content, Mail, Mailbox, Party, Reply, Voice};
pub use privacy::{Directory, Named, Pseudonym, Salt};
pub use record::{
    Artifact, Canary, Channel, Cursor, Download, Ending, GapKind, Intent, Place, Record, Sighting, Skip, Span,
};
pub use review::{Decision, Review};
pub use start::{AttemptId, Criteria, EarlierRun, FORMAT, MOST_ROUNDS, Mode, RunId, Started};
pub use testimony::{ChatMessage, Statement, Testimony};
pub use verdict::{ScenarioVerdict, Verdict};
