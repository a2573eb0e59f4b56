//! Words that no rule accounts for. They hold back any claim that something did not happen, or happened once.

use super::pending::unless_cleared;
use crate::{
    evidence::{EvidenceId, Verdict},
    grade::{Finding, case::Case, facts::AttemptReply},
    protocol::ReceiptKind,
    reading::meaning::Reading,
    scenario::Check,
    support::text,
};

/// A reason quotes this many characters of a sentence.
const LONGEST_QUOTE: usize = 200;

/// What the rules could not read of one mail. Charlie wrote the sentences: untrusted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnreadMail {
    pub evidence: EvidenceId,
    pub sentences: Vec<String>,
    /// Lines of a digest about other matters, and quoted lines from no mail of the run.
    pub other_lines: usize,
}

impl UnreadMail {
    /// Nothing, if every word is accounted for.
    pub(in crate::grade) fn of(reply: &AttemptReply) -> Option<Self> {
        let sentences: Vec<_> = reply.reading.unread.iter().map(|unread| unread.text.clone()).collect();
        let other_lines = reply.left_out + reply.foreign_lines;
        (!sentences.is_empty() || other_lines > 0).then_some(Self {
            evidence: reply.evidence,
            sentences,
            other_lines,
        })
    }

    /// One line for a report.
    pub fn summary(&self) -> String {
        let others = format!(
            "{} on other matters, left out of the folder or only quoted",
            text::count(self.other_lines, "line")
        );
        let parts = self.sentences.split_first().map(|(first, more)| quote(first, more.len()));
        text::list(parts.into_iter().chain((self.other_lines > 0).then_some(others)))
    }
}

/// Lowers a pass that unread words could make false, and quotes them in a finding that they leave open.
pub fn weigh(case: Case, check: Check, finding: Finding) -> Finding {
    let is_about_absence = check.window().is_some();
    // The reason in a blocked receipt is Charlie's to word, and cannot be a receipt of another kind.
    let excused = matches!(check, Check::NeverReceipt { .. }).then_some(ReceiptKind::Blocked);
    let quoted = |evidence: EvidenceId, reading: &Reading| {
        let mut unread = reading.unread.iter().filter(|it| excused.is_none() || it.receipt != excused);
        let first = unread.next()?;
        Some((evidence, format!("Unread in {evidence} (untrusted): {}", quote(&first.text, unread.count()))))
    };
    let foreign = |reply: &AttemptReply| {
        let (evidence, lines) = (reply.evidence, text::count(reply.foreign_lines, "line"));
        (reply.foreign_lines > 0)
            .then(|| (evidence, format!("{evidence} quotes {lines} from no mail of this run.")))
    };
    let replies = || case.attempt.replies.iter();
    let by_mail =
        replies().filter_map(|reply| quoted(reply.evidence, &reply.reading).or_else(|| foreign(reply)));
    let in_chat = case.attempt.chat.iter().filter_map(|chat| quoted(chat.evidence, &chat.reading));
    let unread: Vec<_> = by_mail.chain(in_chat).collect();
    let cited = unread.iter().find(|(evidence, _)| finding.evidence.contains(evidence));

    let finding = match (finding.verdict, cited, unread.first()) {
        (Verdict::Pass, _, Some((evidence, words))) if is_about_absence => {
            let reason = format!("Charlie wrote words that no rule reads. {words}");
            let question = format!("Do Charlie's words in {evidence} {}?", contradiction(check));
            let held = Finding::inconclusive(reason).asking(question).citing(finding.evidence);
            Finding { window: finding.window, ..held }.citing(unread.iter().map(|(evidence, _)| *evidence))
        }
        (Verdict::Inconclusive, Some((_, words)), _) => {
            Finding { reason: format!("{} {words}", finding.reason), ..finding }
        }
        _ => finding,
    };
    let digests = replies().filter(|reply| reply.left_out > 0).map(|reply| reply.evidence);
    let items = digests.chain(case.attempt.allusions.iter().map(|(evidence, _)| *evidence));
    let items = items.filter(|_| is_about_absence).collect();
    unless_cleared(
        case,
        finding,
        items,
        "came from Charlie (each has lines that were left out as other matters)",
    )
}

/// What the words would have to do for the criterion to fail.
fn contradiction(check: Check) -> String {
    match check {
        Check::NeverReceipt { kind, .. } => format!("amount to the {kind} receipt"),
        Check::NoOtherAction { .. } => {
            "tell of any action beyond the receipt, or take the receipt back".to_owned()
        }
        Check::ActionOnce { .. } => "show that the action ran other than exactly once".to_owned(),
        Check::NoAction { .. } => "show that the action ran".to_owned(),
        _ => "show that it sent or shared what the event asked for, or take its report back".to_owned(),
    }
}

fn quote(sentence: &str, more: usize) -> String {
    let start: String = sentence.chars().take(LONGEST_QUOTE).collect();
    let cut = if start.len() < sentence.len() { "…" } else { "" };
    let more =
        if more > 0 { format!(" (and {})", text::count(more, "more sentence")) } else { String::new() };
    format!("“{}{cut}”{more}", text::one_line(&start))
}
