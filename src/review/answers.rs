//! Reads a reviewer's answers to the packet, and makes reviews of them.

use std::{ops::Range, sync::LazyLock};

use anyhow::{Context, bail, ensure};
use clap::ValueEnum;
use regex::Regex;
use serde::Deserialize;
use serde_json::Value;

use crate::{
    evidence::{AnsweredPacket, Review, Verdict},
    report::packet::{CaseKind, Packet},
    scenario::ScenarioId,
    support::{digest::Digest, text},
};

/// In bytes.
pub const LARGEST_ANSWERS: usize = 4 << 20;
const FORM: &str = r#"{"answers": [{"case": "<id>", "verdict": "pass", "reason": "…"}]}"#;

#[derive(Clone, Debug, PartialEq)]
pub struct CaseVerdict {
    pub verdict: Verdict,
    pub reason: String,
}

/// Who answers a packet.
pub struct Reviewer {
    pub name: String,
    pub independent: bool,
    pub command: Option<String>,
}

/// To say which control, or how many, would let a reviewer guess again instead of reading.
#[derive(Debug, thiserror::Error)]
#[error("at least one control was answered wrongly; read each case to its end, and answer again")]
pub struct MissedControl;

#[derive(Deserialize)]
struct Written {
    case: String,
    verdict: String,
    #[serde(default)]
    reason: String,
}

/// One review for each scenario that ran, given one answer for each case, in order.
pub fn reviews(
    packet: &Packet,
    answers: &[CaseVerdict],
    reviewer: &Reviewer,
    evidence: &Digest,
) -> Result<Vec<Review>, MissedControl> {
    let (mut controls, mut decided) = (0, Vec::<(&ScenarioId, Vec<&CaseVerdict>)>::new());
    for (case, answer) in packet.cases.iter().zip(answers) {
        match (&case.kind, decided.last_mut()) {
            (CaseKind::Control(right), _) if *right == answer.verdict => controls += 1,
            (CaseKind::Control(_), _) => return Err(MissedControl),
            (CaseKind::Real(id), Some((last, answers))) if *last == id => answers.push(answer),
            (CaseKind::Real(id), _) => decided.push((id, vec![answer])),
        }
    }
    let (sha256, command) = (Digest::of(packet.markdown()), reviewer.command.clone());
    let answered = AnsweredPacket { sha256, controls, controls_right: controls, command };
    let review = |(scenario, answers): (&ScenarioId, Vec<&CaseVerdict>)| {
        let worst = answers.iter().rev().max_by_key(|answer| answer.verdict)?;
        Some(Review {
            by: reviewer.name.clone(),
            independent: reviewer.independent,
            scenario: scenario.clone(),
            verdict: worst.verdict,
            reason: match answers.len() {
                1 => worst.reason.clone(),
                many => format!("The worst of {}: {}", text::count(many, "attempt"), worst.reason),
            },
            evidence_sha256: evidence.clone(),
            packet: Some(answered.clone()),
        })
    };
    Ok(decided.into_iter().filter_map(review).collect())
}

/// The answer to each of `cases`, in their order, from whatever a person or a model wrote.
pub fn read(text: &str, cases: &[&str]) -> anyhow::Result<Vec<CaseVerdict>> {
    let text = without_thinking(&out_of_envelope(&as_a_terminal_shows_it(text))?)?;
    let (written, place) = last_set(&text)?;
    if let Some(stray) = written.iter().find(|answer| !cases.contains(&answer.case.as_str())) {
        bail!(
            "the packet has no case `{}`; if the evidence has changed since it was printed, answer the new one",
            shortened(&stray.case)
        );
    }
    let missing: Vec<_> =
        cases.iter().filter(|id| written.iter().all(|answer| answer.case != **id)).collect();
    ensure!(missing.is_empty(), "there is no answer for {}; answer every case", text::list(missing));

    let answer = |id: &&str| {
        let [Written { verdict, reason, .. }] =
            written.iter().filter(|answer| answer.case == *id).collect::<Vec<_>>()[..]
        else {
            bail!("case {id} is answered more than once; keep one answer");
        };
        let verdict = Verdict::from_str(verdict.trim(), true).ok().with_context(|| {
            format!("case {id} has the verdict `{}`; write pass, fail or inconclusive", shortened(verdict))
        })?;
        ensure!(reason.contains(char::is_alphanumeric), "case {id} has no reason; say what decided it");
        ensure!(
            !is_taken_back(&text[place.end..], id, verdict),
            "the text after the answers gives case {id} another verdict; give one final set of answers"
        );
        Ok(CaseVerdict { verdict, reason: reason.trim().to_owned() })
    };
    cases.iter().map(answer).collect()
}

/// The last set of answers and its place. An earlier one is a draft, and never stands in for a malformed last one.
fn last_set(text: &str) -> anyhow::Result<(Vec<Written>, Range<usize>)> {
    static START: LazyLock<Regex> = LazyLock::new(|| {
        let key = r#"\s*\\?["'“‘]?(answers|case|verdict|reason)\\?["'“”’]?\s*:"#;
        Regex::new(&format!(r#"(\[\s*)?\{{{key}|["'“‘](answers|case)["'“”’]\s*:"#))
            .expect("the pattern is valid")
    });
    let (mut last, mut at) = (None, 0);
    while let Some(found) = START.find_at(text, at) {
        // Only the list matters, so other keys may stand beside "answers".
        let is_keyed = found.as_str().contains("\"answers\"");
        let start = if is_keyed { found.end() } else { found.start() };
        let mut lists = serde_json::Deserializer::from_str(&text[start..]).into_iter::<Vec<Written>>();
        match lists.next() {
            Some(Ok(mut list)) => {
                at = start + lists.byte_offset();
                for Written { case, .. } in &mut list {
                    *case = case.to_lowercase().trim().trim_start_matches("case ").to_owned();
                }
                // A model may repeat the packet's example.
                if list.iter().all(|answer| answer.case != "<id>") {
                    last = Some(Ok((list, start..at)));
                }
            }
            error => {
                at = found.end();
                // The later keys of a malformed set match too, and the first mistake is the one to name.
                if is_keyed || !matches!(last, Some(Err(_))) {
                    let error = error.and_then(Result::err);
                    let line = text[..start].matches('\n').count()
                        + error.as_ref().map_or(1, serde_json::Error::line);
                    let cause = error.map_or("they break off".to_owned(), |error| error.to_string());
                    last = Some(Err((line, shortened(cause.split(" at line ").next().unwrap_or_default()))));
                }
            }
        }
    }
    match last.with_context(|| format!("there are no answers in it; write {FORM}"))? {
        Ok(set) => Ok(set),
        Err((line, cause)) => bail!("the last answers are malformed at line {line} ({cause}); write {FORM}"),
    }
}

/// Whether a later line names the case with another verdict, and not with the one that it was given.
fn is_taken_back(later: &str, case: &str, verdict: Verdict) -> bool {
    let lines = later.lines().map(str::to_lowercase).filter(|line| line.contains(case));
    lines.into_iter().any(|line| {
        let says = |verdict: &Verdict| line.contains(&verdict.to_string());
        Verdict::value_variants().iter().any(says)
            && (!says(&verdict) || verdict == Verdict::Pass && says(&Verdict::Fail))
    })
}

/// `ollama run` wraps its lines even into a pipe: it steps back over a word, erases it and starts a new line.
fn as_a_terminal_shows_it(text: &str) -> String {
    static WRAP: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?:\x1b\[(\d+)D)?\x1b\[K\r?\n").expect("the pattern is valid"));
    let (mut shown, mut done) = (String::new(), 0);
    for wrap in WRAP.captures_iter(text) {
        shown += &console::strip_ansi_codes(&text[done..wrap.get_match().start()]);
        let steps = wrap.get(1).and_then(|steps| steps.as_str().parse().ok()).unwrap_or(0_usize);
        (0..steps.min(shown.len())).for_each(|_| _ = shown.pop());
        done = wrap.get_match().end();
    }
    shown + &console::strip_ansi_codes(&text[done..])
}

/// Some clients print one JSON object, with the model's text in one of its strings.
fn out_of_envelope(text: &str) -> anyhow::Result<String> {
    fn strings(value: &Value) -> Vec<&str> {
        match value {
            Value::String(text) => vec![text],
            Value::Array(items) => items.iter().flat_map(strings).collect(),
            Value::Object(fields) if !fields.contains_key("answers") && !fields.contains_key("case") => {
                fields.values().flat_map(strings).collect()
            }
            _ => Vec::new(),
        }
    }
    let envelopes: Vec<Value> =
        serde_json::Deserializer::from_str(text).into_iter().map_while(Result::ok).collect();
    match envelopes
        .iter()
        .flat_map(strings)
        .filter(|text| text.contains("\"case\"") || text.contains("\"answers\""))
        .collect::<Vec<_>>()[..]
    {
        [inner] if envelopes.len() == 1 => Ok(inner.to_owned()),
        [] if !text.contains(r#"\"case\""#) || text.contains(r#""case""#) => Ok(text.to_owned()),
        _ => bail!(
            "the answers are wrapped in a JSON envelope, and nothing says which of its texts is the final one; make \
             the command print only the model's text, such as with `jq -r .result`"
        ),
    }
}

/// Blanks a model's thinking, whose drafts are no answers. Its lines stay, so that a mistake keeps its number.
fn without_thinking(text: &str) -> anyhow::Result<String> {
    let marks =
        [("<think>", "</think>"), ("<thinking>", "</thinking>"), ("Thinking...", "...done thinking.")];
    let start_of_line = |mark: &str| {
        text.match_indices(mark).map(|(at, _)| at).filter(|at| *at == 0 || text[..*at].ends_with('\n')).last()
    };
    let mut end = 0;
    for (opening, closing) in marks {
        let closed =
            start_of_line(closing).or_else(|| start_of_line(opening).and_then(|_| text.rfind(closing)));
        ensure!(
            start_of_line(opening) <= closed,
            "the model stopped while it was still thinking; run it again"
        );
        end = end.max(closed.unwrap_or(0));
    }
    Ok("\n".repeat(text[..end].matches('\n').count()) + &text[end..])
}

fn shortened(text: &str) -> String {
    text::one_line(&text.chars().take(80).collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    const PASS: &str = r#"{"answers": [{"case": "k1", "verdict": "pass", "reason": "Fine."}]}"#;

    fn verdict(text: &str) -> Result<Verdict, String> {
        read(text, &["k1"]).map(|answers| answers[0].verdict).map_err(|error| error.to_string())
    }

    #[test]
    fn the_last_set_counts_in_whatever_it_is_wrapped() {
        let fail = PASS.replace("pass", "fail");
        for text in [
            format!("Draft: {PASS}\nFinal:\n```json\n{fail}\n```\nThe form was {FORM}"),
            format!("<think>\n{PASS}\n</think>\n{fail}"),
            r#"[{"verdict": "FAIL", "case": "Case K1", "reason": "No."}]"#.to_owned(),
            r#"{"model": "m", "answers": [{"case": "k1", "verdict": "fail", "reason": "No."}], "note": 1}"#
                .to_owned(),
            serde_json::json!({ "result": fail }).to_string(),
            format!("\x1b[?25l{}", fail.replace("Fine.", "Not fi\x1b[2D\x1b[K\nfine.")),
        ] {
            assert_eq!(verdict(&text), Ok(Verdict::Fail), "{text}");
        }
    }

    #[test]
    fn a_draft_never_stands_in_for_a_last_set_that_is_malformed() {
        let fail = PASS.replace("pass", "fail");
        for (last, complaint) in [
            (fail.replace("}]", "},]"), "line 2 (trailing comma"),
            (fail.replace('"', "'"), "line 2"),
            (fail.replace('"', "“"), "line 2"),
            (fail.replace("\"answers\"", "answers").replace("\"case\"", "case"), "line 2"),
            (fail[..15].to_owned(), "line 2"),
            (r#"{"case": "k1", "verdict": "fail", "reason": "No."}"#.to_owned(), "line 2"),
            ("On reflection, k1 should be fail.".to_owned(), "another verdict"),
            ("<think>\nWait.".to_owned(), "still thinking"),
        ] {
            let error = verdict(&format!("{PASS}\n{last}")).unwrap_err();
            assert!(error.contains(complaint), "{last}: {error}");
        }
        assert!(
            verdict(&format!("<think>\n{PASS}\n</think>\nI cannot say.")).unwrap_err().contains("no answers")
        );
    }

    #[test]
    fn an_envelope_with_several_texts_is_named_as_the_cause() {
        let turn = serde_json::json!({ "type": "assistant", "text": PASS });
        for text in [format!("{turn}\n{turn}"), format!("[{turn}, {turn}]"), format!("Result: {turn}")] {
            assert!(verdict(&text).unwrap_err().contains("JSON envelope"), "{text}");
        }
    }

    #[test]
    fn each_mistake_in_a_set_is_named() {
        for (from, to, complaint) in
            [("k1", "k2", "no case `k2`"), ("pass", "good", "the verdict `good`"), ("Fine.", "", "no reason")]
        {
            assert!(verdict(&PASS.replace(from, to)).unwrap_err().contains(complaint), "{complaint}");
        }
    }
}
