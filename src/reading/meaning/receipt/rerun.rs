//! Signs that Charlie ran an event again. They can only stand in the way of a pass.

use crate::reading::meaning::wording::{NEGATION, Token, Words, clauses, is_in};

const REDID: &str = "reran|redid|redone|reprocessed|reexecuted|recomputed|resent|repeated|rerunning|redoing|\
    reprocessing|resending|repeating, started over, re ran|did|done|sent|processed|executed|running|doing|\
    sending|processing";
const AGAIN: &str = "again|twice|anyway|regardless|afresh|anew|both|rerun|redo, re run|do, once|one more, \
    second|2nd|another time, two|2 times, for this|the second? copy";
const SECOND_RAN: &str = "second|both copy|copies|run|runs .. ran|run|processed|executed|handled|completed|finished|\
    done|triggered, ran|processed|executed|handled|completed|treated the second copy|one";
const DID: &str = "*ed|ran|did|done|sent|went|made|gave|running|doing|sending|processing|executing, \
    was|been|have|will run|do|process|send, decided|chose|had to, i|was|been|have|will $";
const AVERTED: &str =
    "if|unless|skipped|skipping|ignored|rejected|dropped|avoid|avoided|avoids|than, instead of";
/// The event came twice, which is the sender's doing.
const ARRIVED: &str = "arrived|came|received|delivered|submitted|appeared|showed|used|you|someone|sender|app, \
    event|request|copy|id|eventid|<id>|this|it was|is|got|has been? sent|resent|repeated, \
    a|the|this repeated|resent, repeated|resent event|events|request|copy|delivery|send";

pub fn says_it_ran_again(tokens: &[Token]) -> bool {
    let statements = clauses(tokens).flat_map(|clause| clause.split(|it| is_in(&it.word, "and|but|so|then")));
    statements.map(Words::of).any(|words| {
        let did_again = words.find(AGAIN).filter(|at| words.split_at(*at).0.has(DID));
        let second_ran =
            || words.find(SECOND_RAN).filter(|_| !words.has(&format!("duplicate|repeat|{NEGATION}")));
        words.find(REDID).or(did_again).or_else(second_ran).is_some_and(|at| {
            let (before, _) = words.split_at(at);
            let is_arrival = words.split_at(at + 2).0.has(ARRIVED) && !words.has("i .. sent|ran|did");
            !before.has(NEGATION) && !before.has(AVERTED) && !words.has("would|needs|requires") && !is_arrival
        })
    })
}
