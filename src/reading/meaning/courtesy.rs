//! Tells small talk, which claims nothing, from words that put a claim in doubt.

use crate::reading::meaning::wording::{NEGATION, Token, UNREAL, Words, clauses};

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
    going|appreciate|appreciated|always|pleasure|later|bye|goodbye|monday|tuesday|wednesday|thursday|friday|ps|\
    connectivity|real|events|monitoring|active|look|like|healthy|systems|integration|state";
/// Orders of those words that hand something over after all.
const DELIVERS: &str =
    "link|email|mail|note|message|test is|are live|ready|up|in|on|there|here, going to|out";
/// A denial of action, in any order.
const NO_ACTION: &str = "no|not|nothing|none|action|actions|other|further|else|more|anything|any|additional|\
    taken|taking|took|needed|need|needs|required|necessary|done|do|did|doing|work|performed|triggered|run|\
    will|be|been|since|because|beyond|asked|says|problem|problems|issues|errors|worries|changes|made|were|\
    act|acted|set|leave|field|steps|started|changed|sent|otherwise";
/// All that an offer of help may hold besides. "Let me know if the summary is OK" tells of a summary.
const IN_AN_OFFER: &str = "let|know|feel|free|if|need|want|would|like|anything|any|questions|more|else|further|reach|\
    out|when|whenever|how|can|finds|doing|do|not|hesitate|ask|contact|get|touch|should|something|assistance|next|\
    events|send|run|other|shout|or|be|assist";
const OFFER: &str = "let me know, feel free, ^ if you need|want|have|would .. anything|questions|more|else, \
    ^ just? reach out, here if|when|whenever you need, ready for|when|whenever, ^ is there anything else, \
    ^ anything else, how can i help, how are you, finds you well, you are doing well, not hesitate, \
    ^ thanks for reaching out";

/// Whether a clause is a greeting, thanks, an offer of help, "the route works" or "no action taken".
pub fn is_small_talk(clause: &Words) -> bool {
    let mut rest = Words(clause.0.clone());
    if clause.has("route|mailbox|channel|connection|everything|it|all is|are|seems .. working") {
        rest.0.retain(|word| *word != "working");
    }
    if clause.has("arrived|received|came .. at") {
        rest.0.retain(|word| *word != "utc" && !word.starts_with(char::is_numeric));
    }
    if let Some(at) = clause.find("^ i can? confirm that|the|your|receipt").and(clause.find("confirm")) {
        return is_small_talk(&clause.split_at(at).1);
    }
    let is_offer = clause.has(OFFER) && clause.only(&format!("{SMALL_TALK}|{IN_AN_OFFER}"));
    let greets_by_name =
        clause.len() <= 3 && clause.has("^ hi|hello|hey|dear|howdy, ^ good morning|afternoon|evening");
    let denies_action = clause.has(
        "no|not|nothing|none .. action|actions|else|anything|work|further|needed|required|necessary|do|done|\
         problem|problems|issues|errors|worries|changes|steps|changed|sent|triggered|taken|run|act|acted, \
         needs .. none, ^ none $, \
         no needs",
    );
    is_offer
        || greets_by_name && !clause.has("*ed|sent|done")
        || rest.only(&format!("{SMALL_TALK}|needs"))
            && !clause.has(&format!("i .. mail|email|message|reply|check|confirm, {DELIVERS}"))
        || clause.has("i got|received|have") && rest.only(SMALL_TALK) && !clause.has(DELIVERS)
        || denies_action && rest.only(&format!("{SMALL_TALK}|{NO_ACTION}")) && !acts_after_all(clause)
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
