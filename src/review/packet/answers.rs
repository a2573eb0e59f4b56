//! Reads a reviewer's answers: one JSON object, which may stand among other text.

use anyhow::{Context, bail, ensure};
use clap::ValueEnum;
use serde::Deserialize;
use serde_json::Value;

use crate::{evidence::Verdict, support::text};

/// In bytes.
pub const LARGEST_ANSWERS: usize = 4 << 20;

const FORM: &str = r#"{"answers": [{"case": "<id>", "verdict": "pass", "reason": "…"}]}"#;

#[derive(Clone, Debug, PartialEq)]
pub struct Answer {
    pub verdict: Verdict,
    pub reason: String,
}

#[derive(PartialEq, Deserialize)]
struct Written {
    case: String,
    verdict: String,
    #[serde(default)]
    reason: String,
}

/// The answer to each of `cases`, in their order.
pub fn read(text: &str, cases: &[&str]) -> anyhow::Result<Vec<Answer>> {
    let written = find(text, cases)?;
    if let Some(stray) = written.iter().find(|it| !cases.contains(&it.case.as_str())) {
        bail!(
            "the packet has no case `{}`; if the evidence has changed since it was printed, answer the new one",
            shortened(&stray.case)
        );
    }
    let missing: Vec<_> = cases.iter().filter(|id| written.iter().all(|it| it.case != **id)).collect();
    ensure!(missing.is_empty(), "there is no answer for {}; answer every case", text::list(missing));
    let answer = |id: &&str| {
        let [Written { verdict, reason, .. }] =
            written.iter().filter(|it| it.case == *id).collect::<Vec<_>>()[..]
        else {
            bail!("case {id} is answered more than once; keep one answer");
        };
        let verdict = Verdict::from_str(verdict.trim(), true).ok().with_context(|| {
            format!("case {id} has the verdict `{}`; write pass, fail or inconclusive", shortened(verdict))
        })?;
        ensure!(reason.contains(char::is_alphanumeric), "case {id} has no reason; say what decided it");
        Ok(Answer { verdict, reason: reason.trim().to_owned() })
    };
    cases.iter().map(answer).collect()
}

/// A model may repeat the packet's example, or quote a mail that imitates it. Neither names a case.
fn find(text: &str, cases: &[&str]) -> anyhow::Result<Vec<Written>> {
    let (mut lists, mut mistake) = (Vec::new(), None);
    for (start, _) in text.match_indices('{') {
        let rest = &text[start..];
        let list = match Value::deserialize(&mut serde_json::Deserializer::from_str(rest)) {
            Ok(Value::Object(object)) if object.contains_key("answers") => {
                Vec::<Written>::deserialize(&object["answers"])
            }
            Err(error) if rest[1..].trim_start().starts_with("\"answers\"") => Err(error),
            _ => continue,
        };
        match list {
            Ok(mut list) => {
                for Written { case, .. } in &mut list {
                    *case = case.to_lowercase().trim().trim_start_matches("case ").to_owned();
                }
                lists.push(list);
            }
            Err(error) => mistake = Some(shortened(&error.to_string())),
        }
    }
    lists.dedup();
    let (mut ours, others): (Vec<_>, Vec<_>) =
        lists.into_iter().partition(|list| list.iter().any(|it| cases.contains(&it.case.as_str())));
    ensure!(ours.len() < 2, "there are {} different sets of answers; keep one", ours.len());
    match (ours.pop(), mistake) {
        (Some(list), _) => Ok(list),
        (None, Some(mistake)) => bail!("the answers are malformed ({mistake}); write {FORM}"),
        (None, None) => (others.into_iter().rfind(|list| list.iter().all(|it| it.case != "<id>")))
            .with_context(|| format!("there are no answers in it; write {FORM}")),
    }
}

fn shortened(text: &str) -> String {
    text::one_line(&text.chars().take(80).collect::<String>())
}
