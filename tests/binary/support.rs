//! Runs the binary in a folder of its own, where no real config or login can be found.

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Output, Stdio},
    sync::LazyLock,
};

/// A temporary folder that is both the working folder and the home of each command.
pub struct Home(tempfile::TempDir);

/// What a finished command printed, and its exit code.
#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

/// The path of a file in `tests/inputs`.
pub fn input(name: &str) -> String {
    format!("{}/tests/inputs/{name}", env!("CARGO_MANIFEST_DIR"))
}

/// How many seeds a seeded test tries: few by default, and all of them with `ALL_SEEDS` set, as in `.ci/run`.
pub fn seeds(few: u64, all: u64) -> u64 {
    if std::env::var_os("ALL_SEEDS").is_some() { all } else { few }
}

/// Each behaviour in `tests/behaviours`, as `--simulate` takes it and as its file gives it.
pub static BEHAVIOURS: LazyLock<Vec<(String, toml::Table)>> = LazyLock::new(|| {
    let files = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/behaviours")).unwrap();
    let mut all = Vec::new();
    for path in files.map(|entry| entry.unwrap().path()) {
        let file: toml::Table = fs::read_to_string(&path).unwrap().parse().unwrap();
        for mut behaviour in
            file["behaviour"].as_array().unwrap().iter().map(|one| one.as_table().unwrap().clone())
        {
            if let Some(scenario) = file.get("scenario") {
                behaviour.entry("scenario").or_insert(scenario.clone());
            }
            all.push((format!("{}#{}", path.display(), behaviour["name"].as_str().unwrap()), behaviour));
        }
    }
    all
});

impl Home {
    /// The text of every file in a folder.
    pub fn all_text(&self, folder: impl AsRef<Path>) -> String {
        let paths = fs::read_dir(self.path(folder)).unwrap().map(|entry| entry.unwrap().path());
        paths
            .map(|path| if path.is_dir() { self.all_text(path) } else { fs::read_to_string(path).unwrap() })
            .collect()
    }
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(relative)
    }

    pub fn write(&self, relative: &str, bytes: impl AsRef<[u8]>) {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap_or_else(|error| panic!("{relative}: {error}"))
    }

    /// The `report.json` of a report folder.
    pub fn report(&self, folder: &str) -> serde_json::Value {
        serde_json::from_str(&self.read(&format!("{folder}/report.json"))).unwrap()
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_charlie-harness"));
        // A test gives a behaviour by its name alone.
        let in_full = |arg: &str| {
            let found = BEHAVIOURS.iter().find(|(_, behaviour)| behaviour["name"].as_str() == Some(arg));
            found.map_or(arg.to_owned(), |(choice, _)| choice.clone())
        };
        let is_behaviour = |index: usize| index > 0 && args[index - 1] == "--simulate";
        let args = args
            .iter()
            .enumerate()
            .map(|(index, &arg)| if is_behaviour(index) { in_full(arg) } else { arg.to_owned() });
        command.args(args).current_dir(self.0.path()).stdin(Stdio::null()).env("NO_COLOR", "1");
        for name in ["HOME", "USERPROFILE", "APPDATA", "XDG_CONFIG_HOME", "XDG_DATA_HOME"] {
            command.env(name, self.0.path());
        }
        command
    }

    /// The same command, started by a program such as `nohup`.
    pub fn command_through(&self, starter: &[&str], args: &[&str]) -> Command {
        let (inner, mut command) = (self.command(args), Command::new(starter[0]));
        command.args(&starter[1..]).arg(inner.get_program()).args(inner.get_args());
        command.envs(inner.get_envs().filter_map(|(name, value)| Some((name, value?))));
        command.current_dir(self.0.path()).stdin(Stdio::null());
        command
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        self.command(args).output().unwrap().into()
    }
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.printed(text), "{text:?} is missing from:\n{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        assert!(!self.printed(text), "{text:?} is in:\n{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}:\n{}", self.stdout))
    }

    fn printed(&self, text: &str) -> bool {
        self.stdout.contains(text) || self.stderr.contains(text)
    }
}
