//! Drops quoted and forwarded mail: lines with a quote mark, and all that follows an introduction.

mod attribution;
mod header_block;
mod signs;

use super::{DropReason, echo::Echoes, line::Line};
use crate::support::text::is_invisible;

/// The lines that announce another mail.
struct Introduction {
    lines: usize,
    reason: DropReason,
    /// A mail client wrote it. "Paul wrote:" alone may be Charlie's own lead-in.
    is_certain: bool,
    /// Below a header block, a marked line is a quote inside the other mail and not its start.
    has_headers: bool,
}

/// Drops the lines that carry a quote mark, and the unmarked ends that re-wrapping broke off them.
pub fn drop_marked(lines: &mut [Line]) {
    let marked: Vec<bool> = lines.iter().map(|line| is_marked(&line.text)).collect();
    let mut broken_off = false;
    for (at, line) in lines.iter_mut().enumerate() {
        let is_marked = |at: usize| marked.get(at) == Some(&true);
        let goes_on = is_marked(at + 1) || line.text.starts_with(char::is_lowercase);
        if is_marked(at) || broken_off && goes_on {
            line.drop_as(DropReason::Quote);
        }
        let text = line.text.trim_end();
        broken_off =
            is_marked(at) && text.len() >= 60 && text.ends_with(|c: char| c.is_alphanumeric() || c == ':');
    }
}

fn is_marked(text: &str) -> bool {
    let text = text.trim_start_matches(|c: char| c.is_whitespace() || is_invisible(c));
    let after_initials = text.trim_start_matches(char::is_alphabetic);
    let has_initials =
        (1..=8).contains(&(text.len() - after_initials.len())) && after_initials.starts_with("> ");
    let is_table_row = text.trim_end().len() > 1 && text.trim_end().ends_with(['|', '│']);
    // GroupWise puts its attribution between two of these, and leaves the quote unmarked.
    let is_attribution = text.starts_with(">>> ") && text.trim_end().ends_with(" >>>");
    text.starts_with(['>', '＞', '›', '»', '┃', '▎', '▌']) && !is_attribution
        || text.starts_with("&gt;")
        || text.starts_with(['|', '│']) && !is_table_row
        || has_initials
}

/// Drops each attribution, header block and "Original Message" rule, with the mail that it introduces.
pub fn drop_introduced(lines: &mut Vec<Line>, echoes: &Echoes) {
    split_off_attributions(lines);
    let mut at = 0;
    while let Some((above, rest)) = lines.split_at_mut_checked(at).filter(|(_, rest)| !rest.is_empty()) {
        let Some(introduction) = introduction(rest) else {
            at += 1;
            continue;
        };
        let (own, following) = rest.split_at_mut(introduction.lines.min(rest.len()));
        let length = quoted_length(&introduction, above, following, echoes);
        let footer = footer_start(&introduction, following.get(..length).unwrap_or_default());
        let rule = above
            .iter_mut()
            .rev()
            .take(3)
            .find(|line| !line.is_blank())
            .filter(|line| signs::is_rule(&line.text));
        for line in own.iter_mut().chain(following.iter_mut().take(length)).chain(rule) {
            line.dropped = Some(introduction.reason);
        }
        for line in following.iter_mut().take(length).skip(footer.unwrap_or(length)) {
            line.dropped = Some(DropReason::Signature);
        }
        at += introduction.lines + length;
    }
}

/// Our mail quotes nothing and has no footer, so what follows an unmarked copy of it is the sender's.
fn footer_start(introduction: &Introduction, quoted: &[Line]) -> Option<usize> {
    let is_echo = |line: &Line| line.dropped == Some(DropReason::Echo);
    let is_ours =
        introduction.reason == DropReason::Quote && is_echo(quoted.iter().find(|it| !it.is_blank())?);
    let end = quoted.iter().rposition(is_echo).filter(|_| is_ours)? + 1;
    let rest = quoted.get(end..)?;
    // Any further mail is someone else's, and may be private.
    let holds_another_mail = rest.iter().any(|line| line.dropped == Some(DropReason::Quote))
        || (0..rest.len()).any(|at| rest.get(at..).and_then(self::introduction).is_some());
    (!holds_another_mail).then_some(end)
}

/// Gives an attribution that shares its line with an answer a line of its own.
fn split_off_attributions(lines: &mut Vec<Line>) {
    for mut line in std::mem::take(lines) {
        let start = attribution::start_within(&line.text).filter(|_| line.is_own());
        let attribution = start.map(|start| Line { text: line.text.split_off(start), dropped: None });
        lines.push(line);
        lines.extend(attribution);
    }
}

fn introduction(lines: &[Line]) -> Option<Introduction> {
    let first = lines.first().filter(|line| line.is_own())?;
    let certain = |lines, reason, has_headers| Introduction { lines, reason, is_certain: true, has_headers };
    if let Some(reason) = signs::banner(&first.text) {
        let blank = lines.iter().skip(1).take(3).take_while(|line| line.is_blank()).count();
        let headers = lines.get(1 + blank..).and_then(header_block::length);
        return Some(certain(1 + headers.map_or(0, |length| blank + length), reason, headers.is_some()));
    }
    header_block::length(lines)
        .map(|length| certain(length, DropReason::Quote, true))
        .or_else(|| attribution::read(lines))
}

/// How many of the lines after an introduction are the other mail, beyond those that are marked.
fn quoted_length(introduction: &Introduction, above: &[Line], following: &[Line], echoes: &Echoes) -> usize {
    let blank = following.iter().take_while(|line| line.is_blank()).count();
    let Some(first) = following.get(blank) else { return 0 };
    let is_forward = introduction.reason == DropReason::Forward;
    if first.dropped == Some(DropReason::Quote) && !introduction.has_headers && !is_forward {
        return 0;
    }
    if !introduction.is_certain && first.dropped == Some(DropReason::Echo) {
        return 0;
    }
    // An unmarked quote has no visible end. Only a mail that says nothing above it can have an answer below.
    if is_forward || !answers_below(above) {
        return following.len();
    }
    let is_indented = |line: &&Line| {
        line.is_blank() || line.text.starts_with(['\t', '\u{a0}']) || line.text.starts_with("  ")
    };
    let indented = following.iter().take_while(is_indented).count();
    echoes.whole_copy(following).or((indented > blank).then_some(indented)).unwrap_or(following.len())
}

fn answers_below(above: &[Line]) -> bool {
    let own: Vec<&Line> =
        above.iter().take(20).filter(|line| line.is_own() && !signs::is_rule(&line.text)).collect();
    let is_greeting =
        |line: &&Line| line.text.trim_end().ends_with(',') && line.text.split_whitespace().count() <= 3;
    let points_down = |line: &&Line| line.text.contains("below") || line.text.contains("inline");
    above.len() <= 20 && (own.iter().all(is_greeting) || own.iter().any(points_down))
}
