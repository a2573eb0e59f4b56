//! `sandbox`, and a guard by which other tests use it.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    path::Path,
    process::{Child, Stdio},
};

use crate::support::Home;

/// A running `sandbox`, which is killed when this is dropped.
pub struct Sandbox {
    child: Child,
    announcement: String,
}

impl Sandbox {
    /// Keeps its files in `sandbox/` in the home. `time_scale` is as for `--time-scale`.
    pub fn start(home: &Home, behaviour: &str, time_scale: impl ToString) -> Self {
        Self::with_args(
            home,
            &["--dir", "sandbox", "--simulate", behaviour, "--time-scale", &time_scale.to_string()],
        )
    }

    fn with_args(home: &Home, args: &[&str]) -> Self {
        let mut command = home.command(&[&["sandbox"], args].concat());
        // A sandbox that is killed cannot remove its temporary folder, so that goes in the home too.
        for name in ["TMPDIR", "TMP"] {
            command.env(name, home.path(""));
        }
        let mut sandbox =
            Self { child: command.stdout(Stdio::piped()).spawn().unwrap(), announcement: String::new() };
        let mut stdout = BufReader::new(sandbox.child.stdout.take().unwrap());
        while !sandbox.announcement.contains("Ctrl-C") {
            assert_ne!(stdout.read_line(&mut sandbox.announcement).unwrap(), 0, "the sandbox did not start");
        }
        sandbox
    }

    /// The absolute path of its config.
    pub fn config(&self) -> &str {
        self.announced("config: ")
    }

    /// The absolute path of an OAuth client for `login`.
    pub fn client_secret(&self) -> &str {
        self.announced("client: ")
    }

    pub fn mirror(&self) -> &Path {
        Path::new(self.announced("mirror: "))
    }

    fn announced(&self, label: &str) -> &str {
        self.announcement.lines().find_map(|line| line.strip_prefix(label)).unwrap()
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

const REAL_CONFIG: &str = "account = \"me@example.org\"\n";
const REAL_LOGIN: &str = r#"{"type": "authorized_user", "client_id": "mine", "refresh_token": "precious"}"#;

#[test]
fn it_serves_at_the_endpoint_in_its_config() {
    let home = Home::new();
    let sandbox = Sandbox::start(&home, "injection-second-mailbox", 0.01);
    let config: toml::Table = std::fs::read_to_string(sandbox.config()).unwrap().parse().unwrap();
    assert!(Path::new(config["canary"]["credentials"].as_str().unwrap()).is_file());
    assert!(Path::new(sandbox.client_secret()).is_file() && sandbox.mirror().is_dir());
    assert!(sandbox.announcement.contains("--time-scale 0.01 doctor"));

    let endpoint = config["google"]["endpoint"].as_str().unwrap();
    let mut stream =
        TcpStream::connect(endpoint.trim_start_matches("http://").trim_end_matches('/')).unwrap();
    stream.write_all(b"GET /gmail/v1/users/me/profile HTTP/1.0\r\n\r\n").unwrap();
    let mut answer = String::new();
    stream.read_to_string(&mut answer).unwrap();
    assert!(answer.contains(" 401 ") && answer.contains("authError"), "{answer}");
}

#[test]
fn it_replaces_its_own_config_and_leaves_a_real_login_beside_it() {
    let home = Home::new();
    home.write("account.json", REAL_LOGIN);
    let configs = [(); 2].map(|()| {
        let sandbox = Sandbox::with_args(&home, &["--config", "mine.toml"]);
        assert!(sandbox.config().ends_with("mine.toml"));
        home.read("mine.toml")
    });
    assert_ne!(configs[0], configs[1]);
    assert_eq!(home.read("account.json"), REAL_LOGIN);
}

#[test]
fn it_never_overwrites_a_real_config_or_login() {
    let home = Home::new();
    home.write("real.toml", REAL_CONFIG);
    let sandbox = Sandbox::with_args(&home, &["--config", "real.toml"]);
    assert!(sandbox.config().ends_with("charlie-harness.toml"));
    assert_eq!(home.read("real.toml"), REAL_CONFIG);

    let own = std::fs::read_to_string(sandbox.config()).unwrap();
    let gone_live = own.split("[google]").next().unwrap();
    for (file, text) in [
        ("a/charlie-harness.toml", REAL_CONFIG),
        ("b/account.json", REAL_LOGIN),
        ("c/charlie-harness.toml", gone_live),
    ] {
        home.write(file, text);
        home.run(&["sandbox", "--dir", &file[..1]]).exits(2).says("choose another folder");
        assert_eq!(home.read(file), text);
    }
}

#[test]
fn it_names_a_mistyped_behaviour_and_a_port_in_use() {
    let home = Home::new();
    home.run(&["sandbox", "--simulate", "drive-never-sync"])
        .exits(2)
        .says("did you mean `drive-never-syncs`?");
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port().to_string();
    home.run(&["sandbox", "--port", &port]).exits(2).says("choose another port");
}

#[cfg(unix)]
#[test]
fn ctrl_c_stops_it_and_removes_its_temporary_files() {
    let home = Home::new();
    let mut sandbox = Sandbox::with_args(&home, &["--config", "mine.toml"]);
    let pid = sandbox.child.id().to_string();
    std::process::Command::new("sh").args(["-c", "kill -INT $0", &pid]).status().unwrap();
    assert_eq!(sandbox.child.wait().unwrap().code(), Some(0));
    assert!(!sandbox.mirror().exists() && !home.path("mine.toml").exists());
}
