//! Fills the templates. Whatever a template prints is escaped for its format, so none can forget to.

use std::sync::LazyLock;

use base64::{Engine, engine::general_purpose::STANDARD};
use minijinja::{
    AutoEscape, Environment, State, UndefinedBehavior, Value, syntax::SyntaxConfig, value::Serde,
};
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::markup::Format;

const SOURCES: [(&str, &str); 7] = [
    ("parts.md", include_str!("templates/parts.md")),
    ("report.md", include_str!("templates/report.md")),
    ("evidence/README.md", include_str!("templates/evidence.md")),
    ("reply.txt", include_str!("templates/reply.txt")),
    ("parts.html", include_str!("templates/parts.html")),
    ("report.html", include_str!("templates/report.html")),
    ("evidence.html", include_str!("templates/evidence.html")),
];

const STYLE: &str = include_str!("templates/report.css");

pub struct Templates(Environment<'static>);

impl Templates {
    /// Compiled once, at the first use.
    pub fn get() -> Result<&'static Self, &'static minijinja::Error> {
        static COMPILED: LazyLock<Result<Templates, minijinja::Error>> = LazyLock::new(Templates::new);
        COMPILED.as_ref()
    }

    fn new() -> Result<Self, minijinja::Error> {
        let mut environment = Environment::new();
        environment.set_syntax(
            SyntaxConfig::builder()
                .trim_blocks(true)
                .lstrip_blocks(true)
                .keep_trailing_newline(true)
                .build()?,
        );
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        // With any escaping on, a macro's output counts as safe and is not escaped twice.
        environment.set_auto_escape_callback(|_| AutoEscape::Html);
        environment.set_formatter(|out, state, value| {
            Ok(match value.as_str() {
                Some(text) if value.is_safe() => out.write_str(text),
                Some(text) => out.write_str(&Format::of_file(state.name()).inline(text)),
                None => out.write_str(&Format::of_file(state.name()).inline(&value.to_string())),
            }?)
        });
        environment.add_filter("sentence", |state: &State, text: &str| {
            Value::from_safe_string(Format::of_file(state.name()).sentence(text))
        });
        environment.add_filter("passage", |state: &State, text: &str| {
            Value::from_safe_string(Format::of_file(state.name()).passage(text))
        });
        environment.add_filter("label", |verdict: &str| {
            verdict.replace("needs-answer", "needs your answer").replace('-', " ").to_uppercase()
        });
        environment.add_filter("fenced", |text: &str| Value::from_safe_string(Format::fenced(text)));
        environment.add_global("style", Value::from_safe_string(STYLE.to_owned()));
        // The page's security policy allows this one style sheet and nothing else.
        environment.add_global("style_sha256", STANDARD.encode(Sha256::digest(STYLE)));
        for (name, source) in SOURCES {
            environment.add_template(name, source)?;
        }
        Ok(Self(environment))
    }

    pub fn render(&self, name: &str, context: &Value) -> Result<String, minijinja::Error> {
        self.0.get_template(name)?.render(context)
    }
}

/// A part of the view, as the templates see it.
pub fn context(view: &impl Serialize) -> Value {
    Serde(view).into()
}
