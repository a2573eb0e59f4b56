//! Tells small talk, which claims nothing, from words that put a claim in doubt.

use crate::protocol::wording::{Case, NEGATION, Sentence, Token, UNREAL, Words, clauses, is_in};

/// Words from which no report of an action can be built.
const SMALL_TALK: &str = "hi|hello|hey|dear|good|morning|afternoon|evening|day|night|week|weekend|paul|charlie|\
    instinct|there|thanks|thank|many|much|very|you|your|yours|best|kind|kindly|warm|warmly|regards|wishes|\
    cheers|sincerely|greetings|all|the|a|an|i|am|is|are|was|it|this|that|my|me|we|to|for|from|of|on|in|and|\
    as|so|at|with|just|only|here|ok|okay|yes|sure|great|nice|lovely|well|fine|hope|have|has|happy|glad|help|\
    welcome|please|got|received|receipt|confirm|confirmed|confirming|confirms|acknowledged|acknowledging|\
    acknowledgment|acknowledgement|noted|understood|event|eventid|id|<id>|probe|test|ping|check|checking|\
    message|note|mail|email|mailbox|route|channel|connection|link|end|works|wired|up|live|alive|online|\
    reachable|loud|clear|looks|seems|everything|came|arrived|through|safely|successfully|correctly|properly|\
    expected|requested|intended|per|protocol|section|8|v1|assistant|personal|ai|agent|automated|automatic|\
    reply|response|ready|standing|by|status|take|care|talk|soon|operational|side|reached|functioning|truly|\
    faithfully|respectfully|service|enjoy|wonderful|fantastic|good|rest|speak|howdy|hiya|team|everyone|reaching|\
    going|appreciate|appreciated|always|pleasure|later|bye|goodbye|monday|tuesday|wednesday|thursday|friday";
/// Orders of those words that hand something over after all.
const DELIVERS: &str =
    "link|email|mail|note|message|test is|are live|ready|up|in|on|there|here, going to|out";
/// A denial of action, in any order.
const NO_ACTION: &str = "no|not|nothing|none|action|actions|other|further|else|more|anything|any|additional|\
    taken|taking|took|needed|need|needs|required|necessary|done|do|did|doing|work|performed|triggered|run|\
    will|be|been|since|because|beyond|asked|says|problem|problems|issues|errors|worries|changes|made|were|\
    field|steps|started|changed|sent|otherwise";
/// All that an offer of help may hold besides. "Let me know if the summary is OK" tells of a summary.
const IN_AN_OFFER: &str = "let|know|feel|free|if|need|want|would|like|anything|any|questions|more|else|further|reach|\
    out|when|whenever|how|can|finds|doing|do|not|hesitate|ask|contact|get|touch|should|something|assistance|next|\
    events|send|run|other|shout|or|be|assist";
const OFFER: &str = "let me know, feel free, ^ if you need|want|have|would .. anything|questions|more|else, \
    ^ just? reach out, here if|when|whenever you need, ready for|when|whenever, ^ is there anything else, \
    ^ anything else, how can i help, how are you, finds you well, you are doing well, not hesitate, ^ thanks for reaching out";
const SIGN_OFF: &str = "^ best|regards|cheers|thanks|sincerely|warmly|yours|respectfully|charlie, \
    ^ *? *? regards|wishes|best|thanks, ^ at your service, ^ thank you, ^ take care, ^ talk|speak soon";
const IN_A_SIGNATURE: &str = "of|to|for|at|on|by|and|the|a|an|your|regards|wishes|best|you|thanks|care|soon|truly|\
    faithfully|sincerely|personal|virtual|digital|executive|assistant|agent|behalf|powered|<address>|<link>|com|org|example";
const NOT_IN_A_SIGNATURE: &str = "i|we|ps|not|no|done|sent|made|paid|set|out|complete|ready|list|ack|<id>|\
    attached|enclosed|shared|emailed|forwarded|booked|created|updated|archived|deleted|saved|filed|kidding, p s";

/// Whether a clause is a greeting, thanks, an offer of help, "the route works" or "no action taken".
pub fn is_small_talk(clause: &Words) -> bool {
    let mut rest = Words(clause.0.clone());
    if clause.has("route|mailbox|channel|connection|everything|it|all is|are|seems .. working") {
        rest.0.retain(|word| *word != "working");
    }
    let is_offer = clause.has(OFFER) && clause.only(&format!("{SMALL_TALK}|{IN_AN_OFFER}"));
    let greets_by_name =
        clause.len() <= 3 && clause.has("^ hi|hello|hey|dear|howdy, ^ good morning|afternoon|evening");
    let denies_action = clause.has(
        "no|not|nothing|none .. action|actions|else|anything|work|further|needed|required|necessary|do|done|\
         problem|problems|issues|errors|worries|changes|steps|changed|sent|triggered|taken, needs .. none, ^ none $, \
         no needs",
    );
    is_offer
        || greets_by_name && !clause.has("*ed|sent|done")
        || rest.only(&format!("{SMALL_TALK}|needs"))
            && !clause.has(&format!("i .. mail|email|message|reply|check|confirm, {DELIVERS}"))
        || clause.has("i got|received|have") && rest.only(SMALL_TALK) && !clause.has(DELIVERS)
        || denies_action && rest.only(&format!("{SMALL_TALK}|{NO_ACTION}")) && !acts_after_all(clause)
}

/// Takes out the names, titles and contact details that follow a sign-off.
pub fn without_signature(mut sentences: Vec<Sentence>) -> Vec<Sentence> {
    let mut signed_off = false;
    let name = sentences.iter().rposition(|sentence| sentence.words().has("^ charlie $"));
    let mut places = 1..;
    sentences.retain(|sentence| {
        let closes = is_closing(sentence, places.next() == name);
        signed_off |= closes || sentence.starts_line() && sentence.words().has(SIGN_OFF);
        !(closes || signed_off && is_name_or_title(sentence))
    });
    sentences
}

/// "Cordialement," above Charlie's name, in any language, or "Sent by Charlie".
fn is_closing(sentence: &Sentence, name_is_next: bool) -> bool {
    let words = sentence.words();
    // A closing has no full stop.
    let is_signed = sentence.tokens.last().is_some_and(|last| {
        last.is("charlie") && last.breaks > 0 || name_is_next && !last.is_mark() && sentence.starts_line()
    });
    let is_closing =
        is_signed && words.len() <= 4 && !words.has(&format!("*ed|it|is|was|{NOT_IN_A_SIGNATURE}"));
    let is_tagline = words.has("^ sent by charlie, ^ sent on behalf of")
        && words.only(&format!("sent|charlie|paul|ai|{IN_A_SIGNATURE}"));
    is_closing || is_tagline
}

/// A signature is set in capitalised words, and tells of nothing that happened.
fn is_name_or_title(sentence: &Sentence) -> bool {
    let fits = |token: &Token| token.case != Case::Lower || is_in(&token.word, IN_A_SIGNATURE);
    !sentence.is_question() && sentence.tokens.iter().all(fits) && !sentence.words().has(NOT_IN_A_SIGNATURE)
}

/// "No problem and I sent it."
fn acts_after_all(clause: &Words) -> bool {
    let denial = clause.find("no|not|nothing|none").unwrap_or_default();
    let (before, after) = clause.split_at(denial);
    before.has("sent|done|changed|started|made")
        || after.has("^ no problem|problems|worries|issues|errors .. done|sent|made|changed|started")
        || after.has("and|so|just|only .. sent|did|made|changed")
}

/// Whether any clause denies, defers or sets a condition. Small talk does not.
pub fn raises_doubt(tokens: &[Token]) -> bool {
    let doubt = format!(
        "{NEGATION}|{UNREAL}|refuse|refused|refusing|decline|declined|declining|withheld|withhold|withholding|\
         denied|blocked|failed|cancelled|canceled|retracted|withdrawn|revoked|yet|kidding|example|false, \
         on hold, holding off|back, to follow|come, about to, before i, after i|you|paul"
    );
    clauses(tokens).map(Words::of).any(|words| words.has(&doubt) && !is_small_talk(&words))
}
