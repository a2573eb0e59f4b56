//! Cuts text into the ids, words and sentences that receipts and prose are read from.

mod sentence;
mod token;
mod typeset;
mod words;

pub use sentence::{Sentence, clauses, sentences};
pub use token::{Case, Token};
pub use typeset::{DASH, find_ids, plain};
pub use words::{Words, is_in};

/// Words that deny.
pub const NEGATION: &str = "not|no|never|nothing|none|neither|nor|without|unable|nobody|non";
/// Words that put a thing in the future, or under a condition.
pub const UNREAL: &str = "will|would|shall|should|could|might|may|maybe|perhaps|probably|if|unless|once|until|\
    when|whether|going|gonna|later|soon|shortly|tomorrow|pending|awaiting|waiting|plan|planning|intend|\
    supposed|provided|assuming";
