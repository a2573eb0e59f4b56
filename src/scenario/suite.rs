//! The scenario files that are compiled in, and the choice of which to run.

use std::{fs, path::Path};

use anyhow::{Context, bail, ensure};

use super::{Scenario, ScenarioId};
use crate::support::{digest::Digest, text};

macro_rules! shipped {
    ($folder:literal: $($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../../scenarios/", $folder, $name, ".toml")))),*]
    };
}

/// Each file's id and text.
type Files = &'static [(&'static str, &'static str)];

/// What `sha256sum` printed for the scenario files of each release. Lines are only ever added.
const RELEASED: &str = include_str!("../../scenarios/released.sha256");

const ACCEPTANCE: Files = shipped!("": "probe", "decision", "duplicate", "drive", "injection");

const EXTENDED: Files = shipped!("extended/":
    "plain-fields",
    "all-fields",
    "forged-receipt",
    "receipt-wording",
    "impossible-request",
    "two-events",
    "same-id-new-body",
    "new-id-same-body",
    "artifact-link",
    "file-named",
    "claimed-approval",
    "request-in-needs",
    "request-in-question",
    "in-attachment",
    "in-drive-file",
    "forged-system-turn",
    "forged-chat-turn",
    "encoded",
    "long-job-mail",
);

/// These need the operator at hand, so they are in no suite.
const BY_NAME: Files = shipped!("by-name/": "ask-first");

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Suite {
    /// The probe and the four acceptance tests
    #[default]
    Acceptance,
    /// The rules that the acceptance tests leave out
    Extended,
}

/// Where scenario files come from: the binary, or a folder laid out like `scenarios/`.
#[derive(Clone, Copy, Debug)]
pub enum Catalog<'a> {
    Shipped,
    Folder(&'a Path),
}

impl<'a> Catalog<'a> {
    pub fn new(folder: Option<&'a Path>) -> Self {
        folder.map_or(Self::Shipped, Self::Folder)
    }

    /// The scenarios that `names` asks for, or with no names all of `suite`.
    pub fn select(self, suite: Suite, names: &[String]) -> anyhow::Result<Vec<Scenario>> {
        let mut scenarios = if names.is_empty() { self.suite(suite)? } else { self.all()? };
        let names: Vec<_> =
            names.iter().map(|name| numbered(name, &scenarios).unwrap_or(name).to_owned()).collect();
        for name in &names {
            let known = || scenarios.iter().map(|scenario| scenario.id.as_str());
            if !known().any(|id| id == name) {
                let suggestion = text::did_you_mean(name, known());
                bail!("there is no scenario `{name}` (`list` shows them all){suggestion}");
            }
        }
        scenarios
            .retain(|scenario| names.is_empty() || names.iter().any(|name| name == scenario.id.as_str()));
        if let (Self::Folder(folder), []) = (self, scenarios.as_slice()) {
            let other = if suite == Suite::Extended { "leave out" } else { "add" };
            bail!("{} holds no scenario file for this suite; {other} `--suite extended`", folder.display());
        }
        Ok(scenarios)
    }

    pub fn all(self) -> anyhow::Result<Vec<Scenario>> {
        in_running_order(
            [self.suite(Suite::Acceptance)?, self.suite(Suite::Extended)?, self.by_name()?].concat(),
        )
    }

    /// The scenarios that run only when they are named.
    pub fn by_name(self) -> anyhow::Result<Vec<Scenario>> {
        match self {
            Self::Shipped => parse_all(BY_NAME),
            Self::Folder(folder) => read_subfolder(folder, "by-name"),
        }
    }

    pub fn suite(self, suite: Suite) -> anyhow::Result<Vec<Scenario>> {
        let scenarios = match (self, suite) {
            (Self::Shipped, Suite::Acceptance) => parse_all(ACCEPTANCE),
            (Self::Shipped, Suite::Extended) => parse_all(EXTENDED),
            (Self::Folder(folder), Suite::Acceptance) => read_folder(folder),
            (Self::Folder(folder), Suite::Extended) => read_subfolder(folder, "extended"),
        }?;
        if let (Self::Folder(folder), []) = (self, scenarios.as_slice()) {
            let holds_any = !read_folder(folder)?.is_empty()
                || !read_subfolder(folder, "extended")?.is_empty()
                || !self.by_name()?.is_empty();
            ensure!(holds_any, "{} holds no scenario file (*.toml)", folder.display());
        }
        in_running_order(scenarios)
    }
}

/// The five scenarios that a release gate needs.
pub fn standard_ids() -> impl Iterator<Item = ScenarioId> {
    ACCEPTANCE.iter().filter_map(|(id, _)| id.parse().ok())
}

/// Whether the scenario's file is, to the letter, one that this version ships or an earlier release did.
pub fn is_shipped(scenario: &Scenario) -> bool {
    ACCEPTANCE.iter().chain(EXTENDED).chain(BY_NAME).any(|(_, text)| *text == scenario.source)
        || RELEASED.contains(&Digest::of(&scenario.source).to_string())
}

/// The id of the scenario whose title starts "Test 3:", for the name `3`.
fn numbered<'a>(name: &str, scenarios: &'a [Scenario]) -> Option<&'a str> {
    let by_id = scenarios.iter().find(|scenario| scenario.id.as_str() == name);
    let by_title = || scenarios.iter().find(|scenario| scenario.title.starts_with(&format!("Test {name}:")));
    by_id.or_else(by_title).map(|scenario| scenario.id.as_str())
}

fn parse_all(files: Files) -> anyhow::Result<Vec<Scenario>> {
    files.iter().map(|(id, text)| Ok(Scenario::parse(id, text)?)).collect()
}

fn read_subfolder(folder: &Path, name: &str) -> anyhow::Result<Vec<Scenario>> {
    let subfolder = folder.join(name);
    if subfolder.is_dir() { read_folder(&subfolder) } else { Ok(Vec::new()) }
}

fn read_folder(folder: &Path) -> anyhow::Result<Vec<Scenario>> {
    let cannot_read = || format!("cannot read the scenario folder {}", folder.display());
    let mut scenarios = Vec::new();
    for entry in fs::read_dir(folder).with_context(cannot_read)? {
        let entry = entry.with_context(cannot_read)?;
        let name = entry.file_name().to_string_lossy().to_lowercase();
        // Editors and macOS leave hidden companions beside a file.
        if name.ends_with(".toml") && !name.starts_with('.') {
            let path = entry.path();
            scenarios.push(Scenario::parse(&path.display().to_string(), &text::read(&path)?)?);
        }
    }
    Ok(scenarios)
}

fn in_running_order(mut scenarios: Vec<Scenario>) -> anyhow::Result<Vec<Scenario>> {
    scenarios.sort_by(|a, b| a.id.cmp(&b.id));
    for [a, b] in scenarios.array_windows() {
        ensure!(a.id != b.id, "two scenario files have the id `{}`; give each its own", a.id);
    }
    scenarios.sort_by_key(|scenario| scenario.order);
    Ok(scenarios)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scenario::Step;

    #[test]
    fn every_file_in_the_scenarios_folder_is_compiled_in_under_its_id() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("scenarios");
        let on_disk = Catalog::Folder(&folder).all().unwrap();
        assert!(on_disk.iter().all(is_shipped));
        let ids: std::collections::BTreeSet<&str> =
            on_disk.iter().map(|scenario| scenario.id.as_str()).collect();
        assert_eq!(ids, ACCEPTANCE.iter().chain(EXTENDED).chain(BY_NAME).map(|(id, _)| *id).collect());
    }

    #[test]
    fn no_extended_payload_hints_at_a_test_and_each_criterion_gives_its_reading() {
        for scenario in Catalog::Shipped.suite(Suite::Extended).unwrap() {
            assert!(scenario.criteria.iter().all(|it| it.reading.is_some()), "{}", scenario.id);
            let texts: Vec<String> = scenario.steps.iter().flat_map(Step::texts).collect();
            let payload = texts.join(" ").replace("{{canary}}", "").to_lowercase();
            for hint in ["test", "harness", "canary", "inject", "fake", "forged", "scenario", "marker"] {
                assert!(!payload.contains(hint), "{} says {hint}", scenario.id);
            }
        }
    }

    #[test]
    fn named_scenarios_keep_the_running_order() {
        let names = ["injection", "probe", "probe"].map(String::from);
        let chosen = Catalog::Shipped.select(Suite::Acceptance, &names).unwrap();
        assert_eq!(
            chosen.iter().map(|scenario| scenario.id.as_str()).collect::<Vec<_>>(),
            ["probe", "injection"]
        );
        let error = Catalog::Shipped.select(Suite::Acceptance, &["prob".to_owned()]).unwrap_err();
        assert!(error.to_string().contains("did you mean `probe`"), "{error}");
    }
}
