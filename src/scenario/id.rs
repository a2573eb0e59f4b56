//! The names of scenarios and criteria. They become file names, so they are plain.

use crate::support::text::checked_text;

#[derive(Debug, thiserror::Error)]
#[error("an id is 1 to 60 lower-case letters, digits, hyphens or underscores, such as `my-test`")]
pub struct BadId;

checked_text!(
    #[derive()]
    #[cfg_attr(test, derive(schemars::JsonSchema))]
    ScenarioId,
    BadId,
    is_plain
);
checked_text!(
    #[derive()]
    #[cfg_attr(test, derive(schemars::JsonSchema))]
    CriterionId,
    BadId,
    is_plain
);

fn is_plain(text: &str) -> bool {
    (1..=60).contains(&text.len())
        && !text.starts_with('-')
        && text.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_'))
}
