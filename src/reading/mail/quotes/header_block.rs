//! Recognises the From/Sent/To/Subject block that Outlook and forwards put above another mail.

use super::signs::{self, has_address, has_date, has_time};
use crate::reading::{
    mail::{DropReason, line::Line},
    meaning::wording::is_in,
};

const FROM: &str = "from|von|de|da|van|fra|från|od|lähettäjä|feladó|kimden|gönderen|de la|от|от кого|від|από|\
    差出人|送信者|发件人|寄件者|보낸 사람|보낸사람";
const OTHER: &str = "sent|date|to|cc|subject|reply-to|message-id|received|return-path|gesendet|datum|an|\
    betreff|envoyé|à|objet|enviado|enviado el|enviada em|fecha|para|asunto|assunto|inviato|data|a|oggetto|\
    verzonden|aan|onderwerp|sendt|skickat|til|till|emne|ämne|отправлено|дата|кому|тема|件名|宛先|主题|收件人";
const MOST_LINES: usize = 16;

struct Field {
    label: String,
    value: String,
}

impl Field {
    fn read(line: &Line) -> Option<Self> {
        let text = signs::normal(&line.text);
        let (label, value) = text.split_once(':')?;
        let label = label.trim_matches(['*', '_', ' ']);
        let is_label = (1..=24).contains(&label.chars().count())
            && label.split_whitespace().count() <= 3
            && !label.contains(|c: char| c.is_numeric() || "\"{,.<".contains(c))
            && !value.starts_with("//");
        is_label.then(|| Self { label: label.to_owned(), value: value.trim_matches(['*', ' ']).to_owned() })
    }

    fn is_known(&self) -> bool {
        is_in(&self.label, FROM) || is_in(&self.label, OTHER)
    }

    fn is_mailbox(&self) -> bool {
        has_address(&self.value)
            && self.value.split_whitespace().count() <= 8
            && !self.value.starts_with("mailto:")
    }

    fn is_subject(&self) -> bool {
        self.value.contains("[event]") || self.value.find(": ").is_some_and(|prefix| prefix <= 3)
    }

    fn is_date(&self) -> bool {
        has_date(&self.value) && has_time(&self.value)
    }
}

/// How many lines long the header block is that the lines start with, if they start with one.
pub fn length(lines: &[Line]) -> Option<usize> {
    let first = Field::read(lines.first()?)?;
    let precedes_date = lines.get(1).and_then(Field::read).is_some_and(|second| second.is_date());
    if !first.is_known() && !first.is_mailbox() && !precedes_date {
        return None;
    }
    let run_together =
        ["sent:", "to:", "subject:", "date:"].iter().filter(|label| first.value.contains(*label)).count();
    if is_in(&first.label, FROM) && run_together >= 2 {
        return Some(1);
    }
    let mut fields = vec![first];
    let mut length = 1;
    for (index, line) in lines.iter().enumerate().take(MOST_LINES).skip(1) {
        // One wrapped value or one blank line may come between two fields.
        let field = Field::read(line).filter(|field| index == length || field.is_known());
        if index > length + 1 || line.dropped.is_some_and(|reason| reason != DropReason::Echo) {
            break;
        } else if let Some(field) = field {
            fields.push(field);
            length = index + 1;
        }
    }
    let any = |test: fn(&Field) -> bool| fields.iter().any(test);
    let known = fields.iter().filter(|field| field.is_known()).count();
    let by_labels = known >= 2 && any(|field| is_in(&field.label, FROM))
        || known >= 3
        || known == 2 && any(Field::is_mailbox) && any(Field::is_date);
    let has_subject = any(Field::is_subject);
    let by_shape = fields.len() >= 3 && any(Field::is_mailbox) && (any(Field::is_date) || has_subject);
    // Outlook shows a known sender by name alone.
    let ends_in_subject = fields.last().is_some_and(Field::is_subject);
    let by_order =
        precedes_date && fields.len() >= 3 && (ends_in_subject || any(|field| is_in(&field.label, FROM)));
    let is_lone_sender = any(|field| is_in(&field.label, FROM) && field.is_mailbox());
    (by_labels || by_shape || by_order || is_lone_sender).then_some(length)
}
