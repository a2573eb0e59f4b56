//! Why an event or a file may not be sent.

/// A reason not to send. It names the field and never repeats the value, which may be a secret.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{field} {problem}")]
pub struct Refusal {
    field: String,
    problem: String,
}

impl Refusal {
    /// `problem` completes a sentence that starts with `field`.
    pub fn new(field: impl Into<String>, problem: impl Into<String>) -> Self {
        Self { field: field.into(), problem: problem.into() }
    }

    /// As [`Self::new`], for one of the envelope's fields.
    pub fn of(name: &str, problem: impl Into<String>) -> Self {
        Self::new(format!("`{name}`"), problem)
    }
}
