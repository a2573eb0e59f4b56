//! Decides which receipt, if any, the words after `Event <id>:` make.

use super::ReceiptKind;
use crate::protocol::wording::{Case, NEGATION, Sentence, Token, UNREAL, Words, clauses};

/// Signs that work is finished. An outcome with none of them claims nothing.
const FINISHED: &str = "*ed|done|complete|ready|success|successful|successfully|sent|made|wrote|written|put|\
    set|built|ran|found|paid|bought|told|gave|took|kept|left|drew|did|used|added|ack|<link>|erledigt|\
    terminé|fait|hecho|completado|fatto, here is|are, answer|result|word|total is|are|was, ^ result|answer, \
    is|are in|at|on .. drive|folder|calendar";
/// Steps on the way, many of which look like finished work.
const UNDER_WAY: &str = "am|is|are|now|still|currently|be *ing, ^ on it, being|getting, \
    queued|enqueued|started|starting|begun|began|underway|progress|ongoing|wip|todo|tbd|eta|deferred|\
    postponed|delayed|paused|planned|acknowledged|noted|understood|seen|ingested|triaged|assigned|initiated|\
    almost|nearly|halfway|partly|partially|partial|half|incomplete|unfinished|moment|escalated|flagged, \
    asked|requested .. paul|you|confirmation|approval, confirmation|approval requested, \
    ^ i? have? accepted|opened|read|logged|scheduled|delivered $, ^ accepted for, got it|this|your, \
    ^ ok|okay|roger $, ^ i? have? received, under way|review, on hold, about|ready|yet|need|needs|have to, \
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

/// `following` holds the sentences after the outcome's own, up to the next receipt.
pub fn kind(outcome: &[Token], following: &[Sentence]) -> Option<ReceiptKind> {
    let all = Words::of(outcome);
    let mut parts = clauses(outcome).map(Words::of);
    let head = parts.next()?;
    let tail: Vec<Words> = parts.collect();
    let asks = outcome.iter().any(|token| token.is("?") && !token.quoted);
    let questions_head = asks && tail.is_empty();
    let same_paragraph = |next: &&Sentence| next.tokens.first().is_some_and(|token| token.breaks < 2);
    let afterwards = || following.iter().take_while(same_paragraph).map(Sentence::words);

    if head.has("^ blocked") {
        return (!(questions_head && head.len() == 1)).then_some(ReceiptKind::Blocked);
    }
    if head.has("^ received") {
        let denied = all.has(
            "^ received nothing|not|false|is|would|means, ^ received no $, is what, would be, by nobody|no",
        );
        let denied = denied || afterwards().any(|words| words.has("^ just? kidding"));
        return (!questions_head && !denied).then_some(ReceiptKind::Received);
    }
    if head.has("^ duplicate") {
        let ran_again = tail
            .iter()
            .cloned()
            .chain(following.iter().map(Sentence::words))
            .any(|words| says_it_ran_again(&words));
        return (!asks && !ran_again && is_duplicate(outcome)).then_some(ReceiptKind::Duplicate);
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
        ^ duplicate .. not|no|nothing .. rerun|rerunning|run|running|repeated|repeating|redone|again|action, \
        ^ duplicate event|request|detected? so? skipped|ignored|already";
    words.has(not_run)
        && !words.has(
            "if|would|maybe|perhaps|unless|sure|wrong, is|was what|the, ^ duplicate no $, not a duplicate",
        )
        && !clauses(outcome)
            .any(|clause| Words::of(clause).has("not a duplicate, ^ maybe|perhaps|unless, is|was what"))
}

fn says_it_ran_again(words: &Words) -> bool {
    let again = words
        .find("reran|rerun|rerunning|redid|anyway, re ran|run|running, ran|did|done|sent|running .. again");
    again.is_some_and(|at| !words.split_at(at).0.has(&format!("{NEGATION}|if|to|skipped")))
}
