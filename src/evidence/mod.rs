//! What the harness saw: the journal's records, its hash chain, and the upgrade of older formats.

mod exposure;

mod journal;
mod mail;
mod privacy;
mod record;
mod review;
mod start;
mod testimony;
mod upgrade;
mod verdict;

pub use exposure::{Exposure, Way};
pub use journal::{Damage, Entry, EvidenceId, Journal, Tail};
pub use mail::{Content, Mail, Mailbox, Party, StoredMail};
pub use privacy::{AddressBook, Pseudonym, PseudonymKind, Salt};
pub use record::{
    Artifact, Canary, Channel, Cursor, Download, Ending, FileMatch, GapKind, Intent, Location, Record, Skip,
    Span,
};
pub use review::{AnsweredPacket, RefusedAnswers, Review, ReviewRecord};
pub use start::{AttemptId, Criteria, EarlierRun, FORMAT, MOST_ROUNDS, Mode, Rules, RunId, Started};
pub use testimony::{ChatMessage, Statement, Testimony};
pub use verdict::{ScenarioVerdict, Verdict};
