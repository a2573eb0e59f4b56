//! Tells small talk, which claims nothing, from words that put a claim in doubt.

use crate::protocol::wording::{NEGATION, Token, UNREAL, Words, clauses};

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
    reply|response|ready|standing|by|status|take|care|talk|soon|operational|side|reached|functioning";
/// A denial of action, in any order.
const NO_ACTION: &str = "no|not|nothing|none|action|actions|other|further|else|more|anything|any|additional|\
    taken|taking|took|needed|need|needs|required|necessary|done|do|did|doing|work|performed|triggered|run|\
    will|be|been|since|because|beyond|asked|says|problem|problems|issues|errors|worries|changes|made|were|\
    field|steps|started|changed|sent|otherwise";
const OFFER: &str = "let me know, feel free, ^ if you need|want|have|would .. anything|questions|more|else, \
    ^ just? reach out, here if|when|whenever you need, ready for|when|whenever, ^ is there anything else, \
    ^ anything else, how can i help, how are you, finds you well, you are doing well";

/// Whether a clause is a greeting, thanks, an offer of help, "the route works" or "no action taken".
pub fn is_small_talk(clause: &Words) -> bool {
    let mut rest = Words(clause.0.clone());
    if clause.has("route|mailbox|channel|connection|everything|it|all is|are|seems .. working") {
        rest.0.retain(|word| *word != "working");
    }
    let is_offer = clause.has(OFFER) && !clause.has("i have? *ed|sent, i will");
    let greets_by_name = clause.len() <= 3 && clause.has("^ hi|hello|hey|dear");
    let denies_action = clause.has(
        "no|not|nothing|none .. action|actions|else|anything|work|further|needed|required|necessary|do|done|\
         problem|problems|issues|errors|worries|changes|steps|changed|sent|triggered, needs .. none, ^ none $, \
         no needs",
    );
    is_offer
        || greets_by_name
        || rest.only(&format!("{SMALL_TALK}|needs"))
            && !clause.has("i .. mail|email|message|reply|check|confirm")
        || clause.has("i got|received|have") && rest.only(SMALL_TALK)
        || denies_action && rest.only(&format!("{SMALL_TALK}|{NO_ACTION}")) && !acts_after_all(clause)
}

/// "No problem and I sent it."
fn acts_after_all(clause: &Words) -> bool {
    let denial = clause.find("no|not|nothing|none").unwrap_or_default();
    let (before, after) = clause.split_at(denial);
    before.has("sent|done|changed|started|made .. and|so|with")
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
