//! A digest lists our event among other matters, which are private. Only its lines about the event are kept.

use super::RunIndex;
use crate::{
    evidence::Reply,
    reading::{
        mail,
        meaning::{self, receipt, wording},
    },
};

/// More lines than this are not read one by one: those that name nothing of ours are other matters.
const MOST_LINES: usize = 200;

/// A mail under such a subject is a digest, wherever the event stands in it.
const TITLES: &str = "digest|summary|briefing|recap|roundup|daily|weekly|day|today";

/// Cuts a mail that no header ties to the run down to what is about it, if it is a digest.
///
/// An answer starts with its event. In a digest other matters come first, or the event is one item of a list.
pub fn cut(index: &RunIndex, reply: &mut Reply) {
    let is_ours = |text: &str| {
        receipt::event_ids(text).into_iter().any(|id| index.has_event(id))
            || index.markers.iter().any(|(_, marker)| text.to_lowercase().contains(marker))
    };
    let is_other = |text: &str| {
        !is_ours(text)
            && (!index.reading(text, "", None).unread.is_empty() || !receipt::event_ids(text).is_empty())
    };
    let is_item = |line: &str| line.trim_start().starts_with(|c: char| "-*•".contains(c) || c.is_numeric());

    let lines: Vec<_> = reply.own_text.lines().filter(|line| !line.trim().is_empty()).collect();
    let Some(first) = lines.iter().position(|line| is_ours(line)) else { return };
    let is_other_line =
        |at: &usize| if *at < MOST_LINES { is_other(lines[*at]) } else { !is_ours(lines[*at]) };
    let others: Vec<_> = (0..lines.len()).filter(is_other_line).collect();
    let in_a_list = is_item(lines[first]) && others.iter().any(|at| is_item(lines[*at]));
    let before_it =
        meaning::split(lines[first]).iter().take_while(|it| !is_ours(it)).filter(|it| is_other(it)).count();
    let comes_later = before_it > 0 || others.first().is_some_and(|at| *at < first);
    let title = reply.subject.to_lowercase();
    let is_so_called = title.split(|c: char| !c.is_alphabetic()).any(|word| wording::is_in(word, TITLES));
    let matters = others.len() + before_it;
    if !(in_a_list || comes_later && matters > 1 || is_so_called && matters > 0) {
        return;
    }

    let sentences = lines.iter().filter(|line| is_ours(line)).flat_map(|line| meaning::split(line));
    let (private, kept): (Vec<_>, Vec<_>) = sentences.partition(|sentence| is_other(sentence));
    let margin = index.reading("", &mail::margin(&reply.dropped), None);
    reply.left_out = others.len() + private.len() + margin.unread.len() + reply.foreign_lines;
    reply.own_text = kept.join("\n");
    (reply.subject, reply.dropped, reply.foreign_lines) = Default::default();
}
