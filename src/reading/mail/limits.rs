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
pub const SUBJECT_BYTES: usize = 8 << 10;
/// All text parts together, once HTML is rendered.
pub const TEXT_BYTES: usize = 4 << 20;
pub const LINES: usize = 200_000;

/// Browsers stop nesting here too.
pub const HTML_DEPTH: usize = 512;
pub const HTML_NODES: usize = 200_000;
pub const HTML_ATTRIBUTES: usize = 500;

/// The limit that a mail is over.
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
    #[error("the mail's text is over the limit of {LINES} lines")]
    Lines,
    #[error("the mail's subject is over the limit of {} KiB", SUBJECT_BYTES >> 10)]
    Subject,
    #[error("the mail's HTML cannot be rendered")]
    Html,
    #[error("the mail's HTML nesting is over the limit of {HTML_DEPTH} levels")]
    HtmlDepth,
    #[error("the mail's HTML is over the limit of {HTML_NODES} nodes")]
    HtmlNodes,
    #[error("a tag in the mail's HTML is over the limit of {HTML_ATTRIBUTES} attributes")]
    HtmlAttributes,
}

impl TooComplex {
    /// Refuses with this limit if `amount` is over `limit`.
    pub(super) fn if_over(self, amount: usize, limit: usize) -> Result<(), Self> {
        if amount > limit { Err(self) } else { Ok(()) }
    }
}
