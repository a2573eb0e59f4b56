//! What all of Google's APIs share on the wire: parameters, JSON answers and the shape of errors.

use std::str::FromStr;

use serde_json::{Value, json};
use wiremock::ResponseTemplate;

pub type Response = Result<ResponseTemplate, ApiError>;

/// A query string or a form.
pub struct Parameters(Vec<(String, String)>);

impl Parameters {
    pub fn parse(encoded: &[u8]) -> Self {
        Self(url::form_urlencoded::parse(encoded).into_owned().collect())
    }

    pub fn all(&self, name: &'static str) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    pub fn get(&self, name: &'static str) -> Option<&str> {
        self.all(name).next()
    }

    pub fn parsed<T: FromStr>(&self, name: &'static str) -> Result<Option<T>, ApiError> {
        self.get(name).map(|value| value.parse().map_err(|_| ApiError::invalid(name))).transpose()
    }
}

/// A 200 with this JSON. As in Google's answers, a key with no value is left out.
pub fn ok(mut body: Value) -> Response {
    drop_nulls(&mut body);
    Ok(ResponseTemplate::new(200).set_body_json(body))
}

/// Gmail leaves out an empty array.
pub fn unless_empty(items: impl IntoIterator<Item = Value>) -> Value {
    let items: Vec<Value> = items.into_iter().collect();
    if items.is_empty() { Value::Null } else { items.into() }
}

fn drop_nulls(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        Value::Object(map) => map.retain(|_, value| {
            drop_nulls(value);
            !value.is_null()
        }),
        _ => {}
    }
}

/// An error of the Gmail or Drive API.
#[derive(Debug, thiserror::Error)]
#[error("{status}, {message}")]
pub struct ApiError {
    status: u16,
    reason: String,
    message: String,
}

impl ApiError {
    pub fn new(status: u16, reason: &str, message: impl Into<String>) -> Self {
        Self { status, reason: reason.to_owned(), message: message.into() }
    }

    pub fn invalid(what: &str) -> Self {
        Self::new(400, "invalidArgument", format!("Invalid value for {what}"))
    }

    pub fn with_reason(self, reason: Option<String>) -> Self {
        Self { reason: reason.unwrap_or(self.reason), ..self }
    }

    /// The commonest error with this status.
    pub fn of_status(status: u16) -> Self {
        let (reason, message) = match status {
            400 => ("failedPrecondition", "Precondition check failed."),
            401 => ("authError", "Invalid Credentials"),
            403 => ("forbidden", "The caller does not have permission"),
            404 => ("notFound", "Requested entity was not found."),
            _ => ("backendError", "Backend Error"),
        };
        Self::new(status, reason, message)
    }
}

impl From<ApiError> for ResponseTemplate {
    fn from(ApiError { status, reason, message }: ApiError) -> Self {
        // The marker lets a test prove that no error body reaches a report or the terminal.
        let message = format!("SECRET-error: {message}");
        let name = match status {
            400 if reason == "failedPrecondition" => "FAILED_PRECONDITION",
            401 => "UNAUTHENTICATED",
            403 => "PERMISSION_DENIED",
            404 => "NOT_FOUND",
            429 => "RESOURCE_EXHAUSTED",
            503 => "UNAVAILABLE",
            500.. => "INTERNAL",
            _ => "INVALID_ARGUMENT",
        };
        let (domain, detail) = match reason.as_str() {
            "accessNotConfigured" => ("usageLimits", Some("SERVICE_DISABLED")),
            "insufficientPermissions" => ("global", Some("ACCESS_TOKEN_SCOPE_INSUFFICIENT")),
            "rateLimitExceeded" | "userRateLimitExceeded" => ("usageLimits", None),
            _ => ("global", None),
        };
        let details = detail.map(|reason| {
            json!([{"@type": "type.googleapis.com/google.rpc.ErrorInfo", "reason": reason, "domain": "googleapis.com"}])
        });
        let errors = json!([{"message": message, "domain": domain, "reason": reason}]);
        let mut body = json!({
            "error": {"code": status, "message": message, "errors": errors, "status": name, "details": details}
        });
        drop_nulls(&mut body);
        Self::new(status).set_body_json(body)
    }
}
