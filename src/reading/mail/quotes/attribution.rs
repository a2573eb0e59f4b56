//! Recognises `On <date>, <someone> wrote:` by its shape: a date, an author and a colon.

use super::{
    Introduction,
    signs::{self, LONGEST_LINE, has_address, has_date, has_id, has_time},
};
use crate::reading::{
    mail::{DropReason, line::Line},
    meaning::wording::is_in,
};

/// Needed only where the date or the address is missing.
const WROTE: &str = "wrote|writes|quoting|schrieb|schreibt|zitat|écrit|escribió|escreveu|scritto|schreef|\
    geschreven|skrev|skrifaði|kirjoitti|kirjutas|napisał|napisała|pisze|napsal|napísal|írta|scris|yazdı|\
    написал|написала|пишет|пише|έγραψε|כתב|كتب|menulis|viết";
const WROTE_WITHOUT_SPACES: [&str; 5] = ["写道", "寫道", "書きました", "작성", "เขียนว่า"];
/// No client puts these in an attribution, but a sentence about a date has them.
const PROSE: &str =
    "i|me|my|we|it|is|was|this|that|as|for|with|your|event|asked|asks|here|received|completed|done";

/// The attribution that the lines start with. Clients wrap one over up to three lines.
pub fn read(lines: &[Line]) -> Option<Introduction> {
    if is_name_above_date(lines) {
        return Some(Introduction {
            lines: 2,
            reason: DropReason::Quote,
            is_certain: true,
            has_headers: false,
        });
    }
    if let Some(lines) = scattered(lines) {
        return Some(Introduction { lines, reason: DropReason::Quote, is_certain: true, has_headers: false });
    }
    let mut text = String::new();
    for (index, line) in lines.iter().take(3).enumerate() {
        let next = signs::normal(&line.text);
        // A wrapped address may leave its closing bracket at the start of a line, like a quote mark.
        if next.is_empty()
            || line.dropped.is_some() && !(next.starts_with('>') && next.len() < 20 && text.contains('<'))
        {
            return None;
        }
        text.extend([" ", &next]);
        if let Some(is_certain) = judge(text.trim()) {
            return Some(Introduction {
                lines: index + 1,
                reason: DropReason::Quote,
                is_certain,
                has_headers: false,
            });
        }
        let starts_one = has_date(&text) || has_time(&text) || has_address(&text) || text.starts_with(" on ");
        let next_stands_alone = lines
            .get(index + 1)
            .map(|line| signs::normal(&line.text))
            .is_some_and(|next| has_date(&next) && has_date(&text) || next.starts_with("on "));
        if !starts_one || next_stands_alone || has_id(&text) || text.ends_with(['!', '?']) || is_prose(&text)
        {
            return None;
        }
    }
    None
}

/// How many lines an attribution takes if its address is a link that was broken over several.
fn scattered(lines: &[Line]) -> Option<usize> {
    let first = signs::normal(&lines.first()?.text);
    let starts = first.starts_with("on ") && has_date(&first) && !first.ends_with(':') && !is_prose(&first);
    let ends = |line: &Line| line.text.trim_start_matches(['>', ' ']).trim_end() == "wrote:";
    starts.then(|| lines.iter().take(6).position(ends)).flatten().map(|last| last + 1)
}

/// A few clients write only the author's full name, with the date below it.
fn is_name_above_date(lines: &[Line]) -> bool {
    let [name, date, ..] = lines else { return false };
    let date = signs::normal(&date.text);
    let is_name = |word: &str| word.starts_with(char::is_uppercase) && word.chars().all(char::is_alphabetic);
    (2..=3).contains(&name.text.split_whitespace().take(4).count())
        && name.text.split_whitespace().all(is_name)
        && (1..=4).contains(&words(&date).count())
        && has_date(&date)
        && has_time(&date)
        && !is_prose(&date)
        && !date.contains(": ")
}

fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    let chunks = text.split_whitespace().filter(|chunk| !chunk.contains('@'));
    chunks.flat_map(|chunk| chunk.split(|c: char| !c.is_alphabetic())).filter(|word| !word.is_empty())
}

fn is_prose(text: &str) -> bool {
    words(text).any(|word| is_in(word, PROSE))
}

/// Whether the text is an attribution, and if so whether a client wrote it.
fn judge(text: &str) -> Option<bool> {
    let text = text.trim_matches(['-', ' ', '*', '_']);
    let has_verb = words(text).any(|word| is_in(word, WROTE))
        || WROTE_WITHOUT_SPACES.iter().any(|verb| text.contains(verb));
    // The quoted mail may start on the same line.
    if let Some((start, _)) = text.split_once("wrote:").filter(|(start, _)| start.starts_with("on "))
        && (has_date(start) || has_time(start) || has_address(start))
    {
        return Some(true);
    }
    if has_id(text) && (text.starts_with("event") || !has_verb) {
        return None;
    }
    let (dated, timed, addressed) = (has_date(text), has_time(text), has_address(text));
    let is_stamped =
        dated && timed && addressed && text.contains('<') && !words(text).any(|word| is_in(word, "i|me"));
    if is_stamped && (text.ends_with(':') || text.ends_with(">>>")) {
        return Some(true);
    }
    let ends_in_verb = words(text).next_back().is_some_and(|word| is_in(word, WROTE));
    if !text.ends_with(':') {
        let closed = ends_in_verb
            || text.ends_with('>') && timed && !text.contains(": ") && !is_prose(text) && has_verb;
        // Some clients write no more than the date and the author, with no colon.
        let is_bare_stamp = addressed
            && text.contains('<')
            && !text.contains(": ")
            && !is_prose(text)
            && (text.ends_with('>') || text.starts_with("from "));
        return ((closed || is_bare_stamp) && dated && (addressed || timed)).then_some(true);
    }
    if has_verb && (dated || timed || addressed) && (ends_in_verb || !is_prose(text))
        || !is_prose(text) && (dated && timed && words(text).count() >= 2 || addressed && (dated || timed))
    {
        return Some(true);
    }
    if addressed && !is_prose(text) && text.contains(['<', '(']) && words(text).count() <= 8 {
        return Some(false);
    }
    let is_lead_in = has_verb && words(text).count() <= 6 && (ends_in_verb || !is_prose(text));
    (is_lead_in || signs::names_earlier_mail(text)).then_some(false)
}

/// Where an English attribution starts in the middle of a line, as some phones leave it.
pub fn start_within(text: &str) -> Option<usize> {
    let (before, _) = text.split_once(" wrote:")?;
    let start = before.rfind(" On ")? + 1;
    let attribution = before.get(start..).filter(|text| text.len() < LONGEST_LINE)?.to_lowercase();
    let follows_words = before.get(..start)?.contains(char::is_alphanumeric);
    (follows_words && (has_date(&attribution) || has_time(&attribution))).then_some(start)
}
