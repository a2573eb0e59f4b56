//! `sandbox`, and a guard by which other tests use it.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    path::Path,
    process::{Child, Stdio},
    sync::mpsc,
    thread,
};

use base64::{Engine, engine::general_purpose::URL_SAFE};

use crate::support::Home;

/// A running `sandbox`, which is killed when this is dropped.
pub struct Sandbox {
    child: Child,
    announcement: String,
    /// All that it prints after the announcement.
    lines: mpsc::Receiver<String>,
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
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (stdout, (sender, lines)) = (BufReader::new(child.stdout.take().unwrap()), mpsc::channel());
        thread::spawn(move || stdout.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        let mut sandbox = Self { child, announcement: String::new(), lines };
        sandbox.announcement = sandbox.printed_up_to("Ctrl-C");
        sandbox
    }

    /// The owner says yes to Charlie.
    pub fn press_enter(&mut self) {
        writeln!(self.child.stdin.as_mut().unwrap()).unwrap();
    }

    /// Waits for a line that holds `text`, and gives all lines since the last call.
    pub fn printed_up_to(&self, text: &str) -> String {
        let mut printed = String::new();
        while !printed.contains(text) {
            printed += &(self.lines.recv().expect("the sandbox has ended") + "\n");
        }
        printed
    }

    /// Makes one request with the announced token, and gives the whole answer.
    fn call(&self, line: &str, body: &str) -> String {
        let endpoint = self.announced("  export CHARLIE_ENDPOINT=http://").trim_end_matches('/');
        let token = self.announced("  export CHARLIE_ACCESS_TOKEN=");
        let head = format!(
            "authorization: Bearer {token}\r\ncontent-type: message/rfc822\r\ncontent-length: {}",
            body.len()
        );
        let (mut stream, mut answer) = (TcpStream::connect(endpoint).unwrap(), String::new());
        write!(stream, "{line} HTTP/1.0\r\n{head}\r\n\r\n{body}").unwrap();
        stream.read_to_string(&mut answer).unwrap();
        answer
    }

    /// The text of the last mail that the account sent.
    pub fn newest_sent_mail(&self) -> String {
        let get = |path: &str| {
            let answer = self.call(&format!("GET /gmail/v1/users/me/messages{path}"), "");
            serde_json::from_str::<serde_json::Value>(answer.split_once("\r\n\r\n").unwrap().1).unwrap()
        };
        let id = get("?labelIds=SENT")["messages"][0]["id"].take();
        let raw = get(&format!("/{}?format=raw", id.as_str().unwrap()))["raw"].take();
        let raw = URL_SAFE.decode(raw.as_str().unwrap()).unwrap();
        mail_parser::MessageParser::new().parse(&raw).unwrap().body_text(0).unwrap().into_owned()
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
fn it_shows_each_event_its_faults_the_answer_and_a_call_that_it_does_not_model() {
    let home = Home::new();
    home.write("mine.toml", "first = [{ say = 'Event {{id}}: blocked - {{needs}}' }]");
    let sandbox = Sandbox::start(&home, "mine.toml", 0.001);
    let mail = "To: charlie@agent.example.com\r\nSubject: Hello\r\n\r\nevent_type: note\r\neventId: 7\r\nneeds: pass\
        word: hunter2\r\n";
    let answer = sandbox.call("POST /upload/gmail/v1/users/me/messages/send?uploadType=media", mail);
    assert!(answer.contains(" 200 "), "{answer}");
    let printed = sandbox.printed_up_to("  | ");
    for part in ["Event: Hello", "`eventId` is not a UUID", "the subject is not", "Charlie answers:"] {
        assert!(printed.contains(part) && !printed.contains("hunter2"), "{printed}");
    }
    assert!(sandbox.call("POST /gmail/v1/users/me/watch", "").contains(" 404 "));
    sandbox.printed_up_to("Not modelled: POST /gmail/v1/users/me/watch");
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
