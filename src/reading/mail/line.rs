//! The lines of a body, each either the sender's own or dropped for a reason.

use super::{
    DropReason, Dropped,
    limits::{self, TooComplex},
};
use crate::{reading::meaning::wording, support::text::is_invisible};

#[derive(Clone, Debug)]
pub struct Line {
    pub text: String,
    pub dropped: Option<DropReason>,
}

impl Line {
    pub fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }

    /// Whether it has text that nothing has dropped so far.
    pub fn is_own(&self) -> bool {
        self.dropped.is_none() && !self.is_blank()
    }

    /// The first reason stands.
    pub fn drop_as(&mut self, reason: DropReason) {
        self.dropped.get_or_insert(reason);
    }
}

/// A body on its way to being sorted.
#[derive(Clone, Debug, Default)]
pub struct Page {
    pub lines: Vec<Line>,
    /// Pieces taken out of the middle of lines.
    pub cut: Vec<Dropped>,
}

impl Page {
    pub fn from_plain(text: &str) -> Result<Self, TooComplex> {
        TooComplex::Lines.if_over(text.lines().count(), limits::LINES)?;
        let mut page = Self::default();
        for line in text.lines() {
            let text = page.without_struck_text(line);
            page.lines.push(Line { text, dropped: None });
        }
        Ok(page)
    }

    /// Takes out Markdown's `~~struck~~` text. Tildes in a link are part of it.
    fn without_struck_text(&mut self, mut rest: &str) -> String {
        let mut kept = String::new();
        while let Some((before, after)) = rest.split_once("~~")
            && let Some((struck, after)) = after.split_once("~~")
            && struck.contains(char::is_alphanumeric)
            && !before.rsplit(' ').next().is_some_and(|word| word.contains("://"))
        {
            kept.push_str(before);
            self.cut_out(DropReason::StruckOut, &format!("{struck}\n"));
            rest = after;
        }
        kept + rest
    }

    pub fn cut_out(&mut self, reason: DropReason, text: &str) {
        match self.cut.last_mut() {
            Some(last) if last.reason == reason => last.text.push_str(text),
            // Templates pad their preview text with characters that show nothing.
            _ if text.chars().all(|c| c.is_whitespace() || is_invisible(c)) => {}
            _ => self.cut.push(Dropped { reason, text: text.to_owned() }),
        }
    }

    pub fn append(&mut self, other: Self) {
        self.lines.push(Line { text: String::new(), dropped: None });
        self.lines.extend(other.lines);
        self.cut.extend(other.cut);
    }

    pub fn is_empty(&self) -> bool {
        self.cut.is_empty() && self.lines.iter().all(|line| wording::plain(&line.text).trim().is_empty())
    }

    /// The lines that were kept. Two blank lines stand where something was taken out between them.
    pub fn own_text(&self) -> String {
        let mut text = String::new();
        let mut gap = "";
        for line in &self.lines {
            if line.is_own() {
                text.extend([if text.is_empty() { "" } else { gap }, line.text.trim_end()]);
                gap = "\n";
            } else if !line.is_blank() {
                gap = "\n\n\n";
            } else if gap == "\n" {
                gap = "\n\n";
            }
        }
        text
    }

    /// What was not kept, with neighbouring lines of one reason joined.
    pub fn into_dropped(self) -> Vec<Dropped> {
        let mut pieces: Vec<Dropped> = Vec::new();
        let mut open = None;
        for line in self.lines {
            let goes_on = open.is_some() && (line.dropped == open || line.is_blank());
            match (pieces.last_mut(), line.dropped) {
                (Some(piece), _) if goes_on => piece.text.extend(["\n", &line.text]),
                _ if line.is_blank() => {}
                (_, reason) => {
                    open = reason;
                    pieces.extend(reason.map(|reason| Dropped { reason, text: line.text }));
                }
            }
        }
        pieces.extend(self.cut);
        for piece in &mut pieces {
            piece.text.truncate(piece.text.trim_end().len());
        }
        pieces
    }
}
