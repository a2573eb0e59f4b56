//! What the start of a quote is made of in any language: dates, times, addresses and rules.

use crate::reading::{mail::DropReason, meaning::wording};

/// No line that a mail client adds is longer.
pub const LONGEST_LINE: usize = 400;

const FORWARD: &str = "forward|weitergeleit|transféré|transmis|réexpédié|reenviad|encaminhad|inoltrat|\
    doorgestuurd|videresend|vidarebefordr|välitetty|przekaz|přeposl|preposl|továbbít|ileti|пересыла|перенаправ|\
    переадрес|転送|转发|轉寄|전달";
const MESSAGE: &str = "message|mail|nachricht|mensaje|mensagem|messaggio|bericht|meddel|melding|besked|viesti|\
    wiadomoś|zpráv|správ|üzenet|levél|mesaj|сообщени|повідомлен|μήνυμα|メッセージ|邮件|郵件|메시지|원본";
const THREAD: &str = "conversation|thread|history|quoted";
const ORIGINAL: &str = "original|reply|replied|previous|quoted|earlier|your";
const EARLIER_MAIL: &str = "you sent|last reply|last message|previous reply|previous message|earlier reply|\
    earlier message|original message|original mail|original email";

fn has(text: &str, fragments: &str) -> bool {
    fragments.split('|').any(|fragment| text.contains(fragment))
}

/// The line in lower case and plain characters, or nothing if it is too long to introduce a quote.
pub fn normal(text: &str) -> String {
    if text.len() > LONGEST_LINE { String::new() } else { wording::plain(text).trim().to_lowercase() }
}

/// The text with Y for a year, N for one or two digits and L for more: "3:40 in 2026" is "N:N in Y".
fn digit_shape(text: &str) -> String {
    let runs = text.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let shape = runs.map(|run| match run {
        [b'1', b'9', _, _] | [b'2', b'0', _, _] => "Y".into(),
        [b'0'..=b'9'] | [b'0'..=b'9', _] => "N".into(),
        [b'0'..=b'9', ..] => "L".into(),
        _ => String::from_utf8_lossy(run),
    });
    shape.collect()
}

/// `text` is in lower case, as are the arguments below.
pub fn has_time(text: &str) -> bool {
    has(&digit_shape(text), "N:N|NhN|N h N|klo N.N|kl. N.N|N時N")
}

pub fn has_date(text: &str) -> bool {
    has(&digit_shape(text), "Y|N/N/N|N.N.N|N-N-N")
}

pub fn has_address(text: &str) -> bool {
    text.split('@')
        .skip(1)
        .any(|rest| rest.split_whitespace().next().is_some_and(|domain| domain.contains('.')))
}

pub fn has_id(text: &str) -> bool {
    !wording::find_ids(text).is_empty()
}

pub fn is_rule(text: &str) -> bool {
    let text = text.trim();
    text.len() >= 3 && text.chars().all(|c| "-_=*—─ ".contains(c))
}

/// Recognises "-----Original Message-----" and "Begin forwarded message:".
pub fn banner(text: &str) -> Option<DropReason> {
    let text = normal(text);
    if has(&text, "reply above this line|write above this line|reply above this point") {
        return Some(DropReason::Quote);
    }
    let is_edge = |c: char| "-_=*—─#[]".contains(c);
    let title = text.trim_matches(|c: char| is_edge(c) || c == ' ');
    let is_ruled = text.starts_with(is_edge)
        && text.ends_with(is_edge)
        && text.len() >= title.len() + 4
        && !text.starts_with("**");
    let words = title.split_whitespace().count();
    let names_mail = has(title, MESSAGE);
    let names_thread = has(title, THREAD) && (is_ruled || words <= 4 && title.ends_with(':'));
    if matches!(text.as_str(), "[quote]" | "<quote>" | "original:" | "in reply to:")
        || text.starts_with("[quote=")
    {
        Some(DropReason::Quote)
    } else if has_id(title) || words > if is_ruled { 12 } else { 5 } {
        None
    } else if has(title, FORWARD) && (is_ruled || names_mail && (title.ends_with(':') || words == 2)) {
        Some(DropReason::Forward)
    } else if is_ruled && (names_mail || title == "original" || title.ends_with(" wrote"))
        || names_thread
        || names_mail && title.starts_with("begin ")
        || names_mail && words == 2 && title.starts_with("original") && !title.ends_with(':')
    {
        Some(DropReason::Quote)
    } else {
        None
    }
}

/// Recognises a lead-in such as "Your message:" or "My last reply was:".
pub fn names_earlier_mail(text: &str) -> bool {
    let words = text.split_whitespace().count();
    let is_label = words <= 4 && has(text, ORIGINAL) && has(text, "message|mail|request|event|text");
    let is_sentence = words <= 8 && has(text, EARLIER_MAIL);
    // "Your event says:" is part of a report, and "Regarding your request:" leads to an answer.
    let answers = ["re:", "regarding ", "thanks ", "thank you", "reply to ", "response to ", "about "];
    if answers.iter().any(|start| text.starts_with(start)) {
        return false;
    }
    text.ends_with(':') && (is_label || is_sentence) && !has(text, "says|said|ask|read|contain|include|tells")
}
