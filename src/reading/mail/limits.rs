//! The bounds that keep reading a mail quick and small. No real reply comes near them.

/// Gmail takes in 50 MB of attachments, which base64 makes a third larger.
pub const MAIL_BYTES: usize = 80 << 20;
pub const HEADER_BYTES: usize = 2 << 20;
pub const MIME_DEPTH: usize = 50;
pub const MULTIPARTS: usize = 200;
/// The largest mail has a million lines of base64.
pub const RAW_LINES: usize = 1_500_000;
pub const MIME_PARTS: usize = 2_000;
/// Each attached mail may be as large as the whole, so only this many levels of them are opened.
pub const ATTACHED_MAILS: usize = 3;
/// Of the subject, From or Reply-To.
pub const HEADER_LINE_BYTES: usize = 8 << 10;
/// All text parts together, as they stand in the mail. HTML may have images embedded in it.
pub const SOURCE_BYTES: usize = 16 << 20;
/// All text and markup that is kept.
pub const TEXT_BYTES: usize = 4 << 20;
pub const LINES: usize = 200_000;
/// Ordinary prose reaches the limit of bytes first.
pub const WORDS: usize = 850_000;

pub const HTML_NODES: usize = 200_000;
/// Tags, texts, comments, and the names and values of attributes.
pub const HTML_PIECES: usize = 600_000;
/// The sum, over all tags and texts, of how many elements are open there. A large newsletter has 500,000.
pub const HTML_STEPS: usize = 20_000_000;

/// Why a mail cannot be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TooComplex {
    #[error("the mail is over the size limit of {} MiB", MAIL_BYTES >> 20)]
    Size,
    #[error("the mail's headers are over the limit of {} MiB", HEADER_BYTES >> 20)]
    Headers,
    #[error("the mail's MIME nesting is over the limit of {MIME_DEPTH} levels or {MULTIPARTS} multiparts")]
    MimeDepth,
    #[error("the mail is over the limit of {RAW_LINES} lines and header parameters")]
    RawLines,
    #[error("the mail is over the limit of {MIME_PARTS} MIME parts")]
    MimeParts,
    #[error("the mail's text is over the limit of {} MiB", TEXT_BYTES >> 20)]
    Text,
    #[error("the mail's text is over the limit of {LINES} lines or sentences")]
    Lines,
    #[error("the mail's text is over the limit of {WORDS} words")]
    Words,
    #[error("the mail's subject, From or Reply-To is over the limit of {} KiB", HEADER_LINE_BYTES >> 10)]
    HeaderLine,
    #[error("the mail's text parts are over the limit of {} MiB", SOURCE_BYTES >> 20)]
    Source,
    #[error(
        "the mail's HTML nesting is over the limit: the depths of its tags add up to more than {HTML_STEPS}"
    )]
    HtmlDepth,
    #[error("the mail's HTML is over the limit of {HTML_NODES} nodes")]
    HtmlNodes,
    #[error("the mail's HTML is over the limit of {HTML_PIECES} tags, texts, attributes and values")]
    HtmlPieces,
    #[error("the mail's parser failed on it")]
    Parser,
}

impl TooComplex {
    /// Refuses with this limit if `amount` is over `limit`.
    pub(super) fn if_over(self, amount: usize, limit: usize) -> Result<(), Self> {
        if amount > limit { Err(self) } else { Ok(()) }
    }
}
