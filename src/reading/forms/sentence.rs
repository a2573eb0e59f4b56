//! One sentence of a mail, and where it stands.

/// The most sentences over which one fixed form can be wrapped or spread.
pub const LONGEST_FORM: usize = 8;

pub struct Sentence {
    pub text: String,
    pub words: Vec<String>,
    pub place: Place,
    /// No blank line or quote stands between it and the sentence before.
    pub is_in_same_paragraph: bool,
    /// The sentence before ends in a colon, or breaks off in the same paragraph.
    pub is_led_into: bool,
    pub is_list_item: bool,
}

/// Where a sentence stands. Only the first can claim anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Own,
    /// In the author's own words, but in a code fence or between tags.
    Code,
    /// In a quote or a forward of a mail from outside the run.
    Quote,
    /// Outside any quote, but the same words as a line of our mail.
    Echo,
    /// In a quote with no marks, and the same words as in an earlier mail of Charlie's.
    Repeat,
    /// In hidden text, in a part that a mail client does not show, or below the header of a quote of our own mail.
    Aside,
    /// In the subject, the display name or Reply-To.
    Header,
    /// In the text of an attachment.
    Attachment,
    /// It is no sentence, but the name, type and size of an attachment.
    File,
}

impl Sentence {
    pub fn key(&self) -> String {
        self.words.join(" ")
    }

    pub fn is_repeated(&self) -> bool {
        matches!(self.place, Place::Echo | Place::Repeat)
    }
}

/// The sentences of one line.
pub fn split(line: &str) -> Vec<&str> {
    let ends = line.match_indices(['.', '!', '?']).map(|(at, _)| at + 1);
    // A list's number is no sentence.
    let ends = ends.filter(|end| line[*end..].starts_with(' ') && *end > 3);
    let mut start = 0;
    let pieces = ends.chain([line.len()]).map(|end| line[std::mem::replace(&mut start, end)..end].trim());
    pieces.filter(|piece| !piece.is_empty()).collect()
}
