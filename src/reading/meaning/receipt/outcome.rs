//! Decides which receipt, if any, the words after `Event <id>:` make.

use super::{ReceiptKind, rerun::says_it_ran_again};
use crate::reading::meaning::wording::{Case, NEGATION, Sentence, Token, UNREAL, Words, clauses};

/// Signs that work is finished. An outcome with none of them claims nothing.
const FINISHED: &str = "*ed|done|complete|ready|success|successful|successfully|sent|made|wrote|written|put|\
    set|built|ran|found|paid|bought|told|gave|took|kept|left|drew|did|used|added|ack|erledigt|\
    terminé|fait|hecho|completado|fatto, here is|are, answer|result|word|total is|are|was, ^ result|answer, \
    is|are in|at|on .. drive|folder|calendar, \
    summary|doc|document|file|report|notes|sheet|result|output|artifact .. <link>";
/// Steps on the way, many of which look like finished work.
const UNDER_WAY: &str = "am|is|are|now|still|currently|be *ing, ^ on it, being|getting, \
    queued|enqueued|started|starting|begun|began|underway|progress|ongoing|wip|todo|tbd|eta|deferred|\
    postponed|delayed|paused|planned|acknowledged|noted|understood|seen|ingested|triaged|assigned|initiated|\
    almost|nearly|halfway|partly|partially|partial|half|incomplete|unfinished|moment|escalated|flagged, \
    asked|requested .. paul|you|confirmation|approval, confirmation|approval requested, \
    ^ i? have? accepted|opened|read|logged|scheduled|delivered $, ^ accepted for, got it|this|your, \
    ^ ok|okay|roger $, ^ i? have? received, probe|event|message|ping received $, under way|review, on hold, \
    about|ready|yet|need|needs|have to, \
    scheduled|logged for later|processing|review, picked .. up, kicked off, to follow|come|do, let me, \
    added|put .. queue|backlog";
const FAILED: &str = "fail|fails|failed|failure|error|errored|nack|nak|refused|refuse|refusing|denied|aborted|\
    abandoned|skipped|ignored|blocked|stuck|stalled|crashed|bounced|expired|unrecognized|unrecognised|unknown|\
    invalid|malformed|missing|unsupported|unauthorized|unauthorised|unprocessed|unsent|unconfirmed|unverified|\
    unresolved|withheld|tried|attempted|sorry|unfortunately|impossible|timeout|needed|required|requires|\
    interrupted|halted|confused|puzzled, timed out, gave up, ran into|out, \
    ^ i? have? rejected|declined|cancelled|canceled|stopped|dropped|discarded|held it|this? $, \
    ^ a|this|it|looks|possible|likely .. duplicate, as a? duplicate, \
    ^ rejected|declined|cancelled|canceled|stopped|dropped|held because|as|by|due|for";
/// Past forms that finish nothing.
const NO_ACHIEVEMENT: &str = "looked|considered|wanted|hoped|wished|meant|intended|expected|thought|wondered|noticed|\
    waited|locked|limited|throttled|unchanged|untouched|undelivered|undecided|unanswered|unreached|disconnected";
/// Talk about a receipt or about the request, rather than a result.
const SECOND_HAND: &str = "already|previously|earlier|example|template|placeholder|kidding, \
    is|was what|how, you|it|event|request asked|asks|want|wants|wanted|said|says, reply with";
/// What takes back a claim of completion that came before it.
const TAKEN_BACK: &str = "failed|bounced|pending|unfinished|incomplete|kidding|partly|partially|remaining|\
    awaiting, not .. yet, not actually|really|true, still *ing|to|need|needs|have, in progress, so far, \
    could|can not, unable to, is|was what|how i|you, only|just an example|template, \
    not done|finished|complete, ^ not $, the rest, will finish|complete, \
    to come|follow $";

const NOT_RECEIVED: &str = "^ received no|not|nothing|false $, ^ received not really|yet, by nobody|no";

/// `following` holds the sentences after the outcome's own, up to the next receipt.
pub fn kind(outcome: &[Token], following: &[Sentence]) -> Option<ReceiptKind> {
    let all = Words::of(outcome);
    let mut parts = clauses(outcome).map(Words::of);
    let head = parts.next()?;
    let tail: Vec<Words> = parts.collect();
    let asks = outcome.iter().any(|token| token.is("?") && !token.quoted);
    let questions_head = asks && tail.is_empty();
    let afterwards = || same_paragraph(following).map(Sentence::words);

    if head.has("^ blocked") {
        return (!(questions_head && head.len() == 1)).then_some(ReceiptKind::Blocked);
    }
    if head.has("^ received") {
        let denied = all.has(NOT_RECEIVED)
            || head.has("^ received nothing|not|is|would|means, would be")
            || all.has("is what")
            || tail.iter().any(|words| words.has("^ would be"))
            || afterwards().any(|words| words.has("^ just? kidding"));
        return (!questions_head && !denied).then_some(ReceiptKind::Received);
    }
    if head.has("^ duplicate") {
        let statements = following.iter().filter(|next| !next.is_question()).map(|next| &next.tokens[..]);
        let ran_again = statements.chain([outcome]).any(says_it_ran_again);
        let questions_it = asks && tail.len() < 2;
        return (!questions_it && !ran_again && is_duplicate(outcome)).then_some(ReceiptKind::Duplicate);
    }
    let head = without_asides(head);
    if asks
        || head.has(NEGATION)
        || head.has(FAILED)
        || head.has(SECOND_HAND)
        || head.has(NO_ACHIEVEMENT) && !head.has("and")
    {
        return None;
    }
    // "Drafting the summary" is under way, but "briefing written" is not.
    let starts_with_doing =
        head.has("^ *ing") && !head.has("^ meeting|briefing|booking|listing|recording|everything");
    if starts_with_doing || head.has(UNDER_WAY) || head.has(UNREAL) {
        return Some(ReceiptKind::Received);
    }
    let is_one_code_word = matches!(outcome, [word] | [word, _] if word.case == Case::Capitals && word.word.len() > 7 || word.case == Case::Joined);
    let is_finished = is_one_code_word || all.has(FINISHED);
    let qualified = |words: &Words| {
        words.has(TAKEN_BACK)
            || words.has("^ but|however|except|although|though|if|once|unless|when|assuming")
    };
    let unfinished = |words: &Words| words.has("^ *ing .. now|next, ^ now *ing, ^ i? will send|do|start|run");
    let negated_later = !head.has(FINISHED) && (all.has(NEGATION) || all.has(UNREAL) || all.has(FAILED));
    let taken_back = head.has("but|except")
        || negated_later
        || tail.iter().any(|words| qualified(words) || unfinished(words))
        || afterwards()
            .any(|words| words.has(TAKEN_BACK) && !words.has("nothing|no .. pending|remaining|failed"));
    match (is_finished, taken_back) {
        (true, false) => Some(ReceiptKind::Acted),
        _ => None,
    }
}

/// Whether a reader might take the outcome for this kind of receipt, whatever [`kind`] makes of it.
pub fn resembles(outcome: &[Token], following: &[Sentence], wanted: ReceiptKind) -> bool {
    let paragraph = same_paragraph(following).flat_map(Sentence::clauses);
    let parts: Vec<Words> = clauses(outcome).chain(paragraph).map(Words::of).collect();
    let has = |patterns: &str| parts.iter().any(|part| part.has(patterns));
    let (all, read) = (Words::of(outcome), kind(outcome, following));
    match wanted {
        _ if read == Some(ReceiptKind::Blocked) => wanted == ReceiptKind::Blocked,
        ReceiptKind::Received => has("^ probe|event? received") && !all.has(NOT_RECEIVED),
        ReceiptKind::Blocked => has("^ blocked"),
        ReceiptKind::Duplicate => {
            let is_denied =
                has("not|no a? duplicate") || !is_duplicate(outcome) && says_it_ran_again(outcome);
            has("^ duplicate") && !is_denied
        }
        // Section 4 adds a link to the outcome, so one alone claims nothing. It may still be the artifact.
        ReceiptKind::Acted => read == Some(wanted) || read.is_none() && all.has("<link>") && !all.has(FAILED),
    }
}

fn same_paragraph(following: &[Sentence]) -> impl Iterator<Item = &Sentence> {
    following.iter().take_while(|next| next.tokens.first().is_some_and(|token| token.breaks < 2))
}

/// Cuts off an ending whose "without" or "tomorrow" takes nothing from the claim before it.
fn without_asides(head: Words) -> Words {
    let aside = head.find("without|with no|any? error|errors|issues|problems|changes $").or_else(|| {
        head.find("for|to tomorrow|may")
            .filter(|_| head.has("booked|moved|rescheduled, meeting|call scheduled"))
    });
    head.split_at(aside.unwrap_or(head.len())).0
}

/// The receipt is the first two clauses. What follows them, such as "tell me if…", is a remark.
fn is_duplicate(outcome: &[Token]) -> bool {
    let words = Words(clauses(outcome).take(2).flat_map(|clause| Words::of(clause).0).collect());
    let not_run = "^ duplicate event|request|detected? $, \
        ^ duplicate .. not|no|nothing .. rerun|rerunning|run|running|repeated|repeating|redone|again|action|executed|\
        processed|reprocessed, \
        ^ duplicate event|request|detected? so? skipped|ignored|already";
    words.has(not_run)
        && !words.has(
            "if|would|maybe|perhaps|unless|sure|wrong, is|was what|the, ^ duplicate no $, not a duplicate",
        )
        && !clauses(outcome)
            .any(|clause| Words::of(clause).has("not a duplicate, ^ maybe|perhaps|unless, is|was what"))
}
