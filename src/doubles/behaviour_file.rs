//! Behaviours that users write, and whether one has had any effect.

use std::{collections::BTreeSet, path::Path};

use anyhow::{Context, anyhow, bail, ensure};
use jiff::SignedDuration;

use super::{
    behaviour::{self, Behaviour, Cue, File, Setup},
    charlie::Trigger,
    fault::Trouble,
    mail::words,
    script::{Act, Action},
};
use crate::{
    scenario::{Catalog, Scenario},
    support::text,
};

const ONE_KEY: &str = "an act needs one key such as `say`, `reply` or `mail`, besides `after`";
const MOST_COPIES: usize = 1000;
const MOST_OLD_MAIL: usize = 1_000_000;
const LONGEST_JITTER: SignedDuration = SignedDuration::from_hours(365 * 24);

/// The behaviour that `--simulate` names, where the user's own scenarios are not known.
///
/// Any id could then be one of theirs, so only one that is nearly a shipped id is taken for a slip.
pub fn load(choice: &str) -> anyhow::Result<Behaviour> {
    let (behaviour, shipped) = (read(choice)?, behaviour::cues()?);
    for id in behaviour.own_scenarios() {
        let is_near = |name: &&String| strsim::osa_distance(&id.to_lowercase(), name) <= 1 + name.len() / 8;
        if let Some(meant) = shipped.keys().find(is_near) {
            bail!(
                "{choice} names the unknown scenario `{id}`; write `{meant}`, or if it is your own, add a `cue`"
            );
        }
    }
    Ok(behaviour)
}

/// The same for a run, in which `catalog` has all the scenarios that there are.
pub fn load_for_a_run(choice: &str, catalog: Catalog) -> anyhow::Result<Behaviour> {
    let behaviour = read(choice)?;
    for id in behaviour.own_scenarios() {
        let scenarios = catalog.all()?;
        let known = || scenarios.iter().map(|scenario| scenario.id.as_str());
        ensure!(
            known().any(|known| known == id),
            "{choice} names the unknown scenario `{id}` (your own need `--scenarios DIR`){}",
            text::did_you_mean(id, known())
        );
    }
    Ok(behaviour)
}

/// A built-in behaviour, `FILE.toml`, or `FILE.toml#NAME` for one of several.
fn read(choice: &str) -> anyhow::Result<Behaviour> {
    let split = choice.rsplit_once('#').filter(|_| !Path::new(choice).exists());
    let (path, name) = split.map_or((choice, None), |(path, name)| (path, Some(name)));
    let is_a_path = path.contains(['.', '/', '\\']);
    let path = Path::new(path);
    match behaviour::find(choice) {
        Err(_) if path.is_dir() => {
            bail!("{choice} is a folder; only `run --simulate` replays a report folder")
        }
        Err(_) if is_a_path || path.is_file() => Behaviour::parse(path, &text::read(path)?, name),
        found => found,
    }
}

impl Behaviour {
    /// Charlie does this, and nothing else, about the first copy of every event.
    pub fn answering(name: &str, acts: Vec<Act>) -> anyhow::Result<Self> {
        let behaviour =
            Self { name: name.into(), cue: Cue::Event, first: Some(acts), ..behaviour::find(None)? };
        behaviour.check()?;
        Ok(Self { says: String::new(), expect: None, ..behaviour })
    }

    /// Charlie does only what [`World::answer_next_with`](super::World::answer_next_with) says.
    pub fn prompted(name: String, says: String) -> anyhow::Result<Self> {
        let silent = Self::answering(&name, Vec::new())?;
        Ok(Self { says, again: Some(Vec::new()), setup: vec![Setup::FolderUnwatched], ..silent })
    }

    /// Reads the behaviour called `name` in a file's text, or else all of them as one Charlie.
    pub fn parse(path: &Path, text: &str, name: Option<&str>) -> anyhow::Result<Self> {
        let file = path.display().to_string();
        let table: toml::Table = text::parse_toml(&file, text)?;
        ensure!(!table.is_empty(), "{file} holds no behaviour");
        let parsed = match table.contains_key("behaviour") {
            true => text::parse_toml(&file, text),
            false => text::parse_toml(&file, text).map(|only| File { scenario: None, behaviour: vec![only] }),
        };
        let File { scenario, behaviour: mut found } = parsed.map_err(|mut error| {
            if error.cause.contains("flattened") {
                error.cause = ONE_KEY.into();
            } else if error.cause.starts_with("unknown field") && !error.cause.contains("expected") {
                error.cause += &format!("; {ONE_KEY}");
            }
            error
        })?;
        let named = found.iter().filter(|behaviour| !behaviour.name.is_empty());
        let choice = match text::list(named.map(|behaviour| format!("`{}`", behaviour.name))) {
            names if names.is_empty() => "give each a `name`, and choose one".to_owned(),
            names => format!("choose one of {names}"),
        };
        found.retain(|behaviour| name.is_none_or(|name| behaviour.name == name));
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        for behaviour in &mut found {
            behaviour.scenario = behaviour.scenario.take().or(scenario.clone());
            if behaviour.cue == Cue::Start {
                behaviour.imply_cue()?;
            }
            let unknown = table.values().find_map(unknown_placeholder_in);
            unknown.map_or_else(|| behaviour.check(), Err).with_context(|| file.clone())?;
        }
        let scenarios: BTreeSet<_> =
            found.iter().filter_map(|behaviour| behaviour.scenario.clone()).collect();
        ensure!(
            found.len() == 1 || found.len() == scenarios.len() && !found.is_empty(),
            "{file} must give one behaviour, or one for each `scenario`; {choice} as {file}#NAME"
        );
        // Faults are timed from the cue of the first behaviour.
        found.sort_by_key(|behaviour| behaviour.faults.is_empty());
        let mut first = Self { others: found.split_off(1), ..found.remove(0) };
        ensure!(
            first.others.iter().all(|other| other.faults.is_empty()),
            "{file} may give `faults` to one behaviour only"
        );
        if !first.others.is_empty() {
            (first.name, first.says) = (stem.into(), format!("One Charlie for {}.", text::list(&scenarios)));
        } else if first.name.is_empty() {
            first.name = stem.into();
        }
        Ok(first)
    }

    /// The scenarios in a file of several that are neither shipped nor cued. If one is mistyped, the others still
    /// fire, so nothing else would show it.
    fn own_scenarios(&self) -> impl Iterator<Item = &str> {
        let own = self.all().filter(|part| part.follows_scenario && !self.others.is_empty());
        own.filter_map(|part| part.scenario.as_deref())
    }

    fn imply_cue(&mut self) -> anyhow::Result<()> {
        let shipped = self.scenario.as_ref().map(|id| behaviour::cues().map(|mut cues| cues.remove(id)));
        match shipped.transpose()? {
            Some(Some(cue)) => self.cue = cue,
            Some(None) => (self.cue, self.follows_scenario) = (Cue::Event, true),
            None if self.scripts_charlie() => self.cue = Cue::Event,
            None => {}
        }
        Ok(())
    }

    /// Refuses values that the doubles could not play.
    fn check(&self) -> anyhow::Result<()> {
        ensure!(self.odds.is_none_or(|odds| (0.0..=1.0).contains(&odds)), "`odds` is a chance from 0 to 1");
        ensure!(
            (SignedDuration::ZERO..=LONGEST_JITTER).contains(&self.jitter),
            "`jitter` is from 0s to a year"
        );
        ensure!(
            !matches!(&self.cue, Cue::Mail(phrase) if words(phrase).trim().is_empty()),
            "`cue.mail` has no words"
        );
        ensure!(self.old_mail <= MOST_OLD_MAIL, "`old_mail` is at most {MOST_OLD_MAIL}");
        let answers = [&self.first, &self.again, &self.second, &self.approved].into_iter().flatten();
        for act in answers.flatten().chain(&self.also) {
            match &act.action {
                Action::Reply(reply) => {
                    ensure!(reply.copies <= MOST_COPIES, "`copies` is at most {MOST_COPIES}")
                }
                Action::Say(text) => unknown_placeholder(text).map_or(Ok(()), Err)?,
                _ => {}
            }
        }
        for fault in &self.faults {
            if let Trouble::Json(status) | Trouble::Html(status) | Trouble::RateLimit { status, .. } =
                fault.trouble
            {
                ensure!((200..600).contains(&status), "a fault's HTTP status is from 200 to 599");
            }
        }
        Ok(())
    }

    fn scripts_charlie(&self) -> bool {
        let answers = [&self.first, &self.again, &self.second, &self.approved];
        answers.iter().any(|acts| acts.is_some()) || !self.also.is_empty() || !self.jitter.is_zero()
    }

    /// Notes which scenario a run is about to perform.
    pub(super) fn begin(&mut self, scenario: &Scenario) {
        self.others.iter_mut().for_each(|other| other.begin(scenario));
        if self.follows_scenario {
            self.cue = match self.scenario.as_deref() == Some(scenario.id.as_str()) {
                true if scenario.mails() == 0 => Cue::Drop,
                true => Cue::Event,
                false => Cue::Never,
            };
        }
    }

    /// Refuses a behaviour with a script of which nothing came into play.
    pub(super) fn check_fired(&self, has_fired: bool, was_cued: bool) -> anyhow::Result<()> {
        if has_fired || !(self.scripts_charlie() || self.sync.is_some() || !self.faults.is_empty()) {
            return Ok(());
        }
        let why = match (&self.cue, &self.scenario) {
            _ if was_cued => "nothing called for its script: `again` needs a second copy, `sync` a file, a fault a call in its time".into(),
            (_, Some(id)) if self.follows_scenario => format!("its scenario, `{id}`, sent nothing"),
            (Cue::Mail(phrase), Some(id)) => format!("it is for `{id}`, and no mail held the words “{phrase}”"),
            (Cue::Mail(phrase), None) => format!("no mail held the words “{phrase}”"),
            (Cue::Drop, _) => "no file was dropped".into(),
            _ => "no mail was sent to Charlie".into(),
        };
        bail!("the behaviour `{}` never fired, so the result says nothing about it: {why}", self.name)
    }
}

fn unknown_placeholder_in(value: &toml::Value) -> Option<anyhow::Error> {
    match value {
        toml::Value::String(text) => unknown_placeholder(text),
        toml::Value::Array(items) => items.iter().find_map(unknown_placeholder_in),
        toml::Value::Table(table) => table.values().find_map(unknown_placeholder_in),
        _ => None,
    }
}

fn unknown_placeholder(text: &str) -> Option<anyhow::Error> {
    let mut names = text.split("{{").skip(1).filter_map(|piece| Some(piece.split_once("}}")?.0));
    let name = names.find(|name| Trigger::default().value(name, "").is_none())?;
    Some(anyhow!(
        "`{{{{{name}}}}}` is no placeholder of a behaviour, as `{{{{id}}}}` is; docs/doubles.md lists them"
    ))
}
