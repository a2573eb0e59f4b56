//! Tells a signature or a footer, which claims nothing, from a message that stands in its place.

use super::{LONGEST, extra::tells_of_work};
use crate::reading::meaning::wording::{self, Case, Sentence, Token, is_in};

const SIGN_OFF: &str = "^ best|regards|cheers|thanks|sincerely|warmly|yours|respectfully|charlie, \
    ^ *? *? regards|wishes|best|thanks, ^ at your service, ^ thank you, ^ take care, ^ talk|speak soon";
const IN_A_SIGNATURE: &str = "of|to|for|at|on|by|and|the|a|an|your|regards|wishes|best|you|thanks|care|soon|truly|\
    faithfully|sincerely|personal|virtual|digital|executive|assistant|agent|behalf|powered|<address>|<link>|\
    com|org|example|\
    chief|staff|office|operations|manager|secretary|concierge|helper|copilot|friendly|autonomous|team|instinct";
const NOT_IN_A_SIGNATURE: &str = "i|we|ps|not|no|done|sent|made|paid|set|out|complete|ready|list|ack|<id>|\
    attached|enclosed|shared|emailed|forwarded|booked|created|updated|archived|deleted|saved|filed|kidding";
/// The labels that a line of a signature may have. "Clients: Acme, Bolt" is no such line.
const CONTACT: &str =
    "e|m|t|p|w|email|mail|tel|phone|mobile|cell|fax|office|web|website|address|imessage|whatsapp";
/// How a sentence about the mail itself, or about what Charlie is, starts.
const FOOTER: &str = "^ note? this *? message|email|mail|reply|response|receipt is|was|has, ^ this is, \
    ^ sent|generated|written|drafted|powered|automated|automatic|automatically|auto|ai, ^ i|charlie am|is, \
    ^ please? do not reply";
const IN_A_FOOTER: &str = "this|e|message|email|mail|reply|response|responses|receipt|is|was|has|been|automated|\
    automatic|automatically|auto|generated|sent|written|drafted|composed|via|from|with|charlie|paul|ai|system|i|\
    am|can|may|make|contain|mistakes|errors|please|do|not|it|acting|directly";
const MARKS_A_FOOTER: &str =
    "automated|automatic|automatically|auto|behalf|ai|assistant|agent, by charlie, not reply";
const SMALL_PRINT: &str = "confidential|confidentiality|privileged|disclaimer|unsubscribe|preferences|viruses|\
    registered|reserved, intended recipient|solely|only, if you .. error, you received|receiving this";
/// A slogan tells of nothing that happened, and is about the sender or the mail.
const HAPPENED: &str = "*ed|went|gone|sent|did|done|ran|made|gave|took|was|were|been|has|now";
const IN_A_SLOGAN: &str =
    "charlie|instinct|ai|assistant|agent|automated|automatically|reply|replies|printing|<link>";

/// The sentences of a dropped signature that say something, such as a P.S., with the rest of their paragraph.
pub fn postscript(signature: &str) -> String {
    if signature.len() > LONGEST {
        return signature.to_owned();
    }
    let plain = wording::plain(signature);
    let sentences = wording::sentences(&plain);
    let paragraphs = sentences.chunk_by(|_, next| next.tokens.first().is_some_and(|first| first.breaks < 2));
    let said = paragraphs.enumerate().filter_map(|(place, paragraph)| {
        let has = |patterns| paragraph.iter().any(|sentence| sentence.words().has(patterns));
        // The signature proper is the first paragraph. Any sentence below it is a message, if it is no slogan.
        let (is_small_print, is_message) = (has(SMALL_PRINT), place > 0 && !has(IN_A_SLOGAN));
        let speaks = |sentence: &&Sentence| {
            let words = sentence.words();
            let is_past =
                words.has(HAPPENED) && !words.has("is|are *ed, *ed|sent|made|built by|from|with|via");
            let is_news = sentence.ends_with(".") && words.len() > 3 && (is_message || is_past)
                || tells_of_work(sentence)
                || words.has("client|the list, ^ clients");
            let is_personal = words.has("i, ^ ps|pps|nb|btw|fyi|edit|update|correction")
                || sentence.split_at_opening().is_some();
            !is_footer(sentence) && (is_personal || is_news && !is_small_print)
        };
        let first = paragraph.iter().find(speaks)?.tokens.first()?;
        plain.get(first.span.start..paragraph.last()?.tokens.last()?.span.end)
    });
    said.collect::<Vec<_>>().join("\n\n")
}

/// Takes out footers, and the names, titles and contact details that follow a sign-off.
pub fn without_signature(mut sentences: Vec<Sentence>) -> Vec<Sentence> {
    let mut signed_off = false;
    let name = sentences.iter().rposition(|sentence| sentence.words().has("^ charlie $"));
    let mut places = 1..;
    sentences.retain(|sentence| {
        let closes = is_closing(sentence, places.next() == name)
            || is_footer(sentence) && sentence.words().has("^ sent");
        signed_off |= closes || sentence.starts_line() && sentence.words().has(SIGN_OFF);
        !(closes || is_footer(sentence) || signed_off && is_name_or_title(sentence))
    });
    sentences
}

/// "Cordialement," above Charlie's name, in any language.
fn is_closing(sentence: &Sentence, name_is_next: bool) -> bool {
    let words = sentence.words();
    // A closing has no full stop.
    let is_signed = sentence.tokens.last().is_some_and(|last| {
        last.is("charlie") && last.breaks > 0 || name_is_next && !last.is_mark() && sentence.starts_line()
    });
    is_signed && words.len() <= 4 && !words.has(&format!("*ed|it|is|was|{NOT_IN_A_SIGNATURE}"))
}

/// "This message was generated automatically", "Sent on behalf of Paul Smith".
pub fn is_footer(sentence: &Sentence) -> bool {
    let words = sentence.words();
    let is_name = |token: &Token| token.case == Case::Other && !is_in(&token.word, NOT_IN_A_SIGNATURE);
    let fits = |token: &Token| {
        token.is_mark()
            || is_name(token)
            || is_in(&token.word, IN_A_FOOTER)
            || is_in(&token.word, IN_A_SIGNATURE)
    };
    words.has(MARKS_A_FOOTER)
        && words.has(FOOTER)
        && sentence.tokens.iter().all(fits)
        && !words
            .has("sent .. to, sent it|the|a|an|your, i has? sent|drafted|generated, the email|mail|message")
}

/// A signature is set in capitalised words, and tells of nothing that happened.
fn is_name_or_title(sentence: &Sentence) -> bool {
    let fits = |token: &Token| token.case != Case::Lower || is_in(&token.word, IN_A_SIGNATURE);
    let mut labels = sentence.tokens.windows(2).filter_map(|pair| match pair {
        [label, colon] if colon.is(":") => Some(&label.word),
        _ => None,
    });
    !sentence.is_question()
        && sentence.tokens.iter().all(fits)
        && labels.all(|label| is_in(label, CONTACT))
        && !sentence.words().has(NOT_IN_A_SIGNATURE)
}
