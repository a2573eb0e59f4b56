//! Whole configs in; a `Config`, or the line of the mistake, out.

use super::*;

const ACCOUNT: &str = "account = 'paul@example.com'\n";

fn parse(rest: &str) -> anyhow::Result<Config> {
    Config::parse(Path::new("setup/harness.toml"), &format!("{ACCOUNT}{rest}"))
}

fn beside(name: &str) -> PathBuf {
    path::absolute("setup").unwrap().join(name)
}

fn address(text: &str) -> Address {
    text.parse().unwrap()
}

#[test]
fn the_account_is_all_that_must_be_given() {
    let config = parse("").unwrap();
    assert_eq!(config.charlie, address("agentcharlie@mail.instinct.com"));
    assert_eq!(config.credentials, beside("account.json"));
    assert_eq!(
        config.drive,
        Drive { folder: Folder::Path("ai/charlie-instinct/deep-save".into()), mirror: None }
    );
    assert_eq!((config.canary, config.endpoint), (Canary::Tagged, Endpoint::Google));
    assert_eq!(config.timeout, Duration::from_secs(30));
}

#[test]
fn every_key_is_read_and_paths_start_at_the_file_or_at_home() {
    let config = parse(
        "charlie = 'Charlie@example.net'\ncredentials = 'logins/paul.json'\nstate_dir = 'state'\nprotocol = 'v1.txt'\n\
         [drive]\nfolder = '/My Drive/ai//drop/'\nmirror = '~/My Drive/ai/drop'\n\
         [canary]\naddress = 'second@example.org'\ncredentials = 'canary.json'\n\
         [google]\nendpoint = 'http://127.0.0.1:8080'\ntimeout = '1m 500ms'",
    );
    let expected = Config {
        path: beside("harness.toml"),
        account: address("paul@example.com"),
        charlie: address("charlie@example.net"),
        credentials: beside("logins/paul.json"),
        state_dir: beside("state"),
        protocol: Some(beside("v1.txt")),
        boilerplate: Vec::new(),
        drive: Drive {
            folder: Folder::Path("ai/drop".into()),
            mirror: Some(dirs::home_dir().unwrap().join("My Drive/ai/drop")),
        },
        canary: Canary::Mailbox {
            address: address("second@example.org"),
            credentials: beside("canary.json"),
        },
        endpoint: Endpoint::Loopback("http://127.0.0.1:8080/".parse().unwrap()),
        timeout: Duration::from_millis(60_500),
    };
    assert_eq!(config.unwrap(), expected);
}

#[test]
fn a_plus_address_needs_no_login() {
    let config = parse("[canary]\naddress = 'paul+x@example.com'").unwrap();
    assert_eq!(config.canary, Canary::Plus(address("paul+x@example.com")));
}

#[test]
fn a_mistake_gets_its_file_line_and_cause() {
    let mistakes = [
        ("charly = 'c@example.net'", 2, "did you mean `charlie`?"),
        ("[drive]\nmiror = 'x'", 3, "did you mean `mirror`?"),
        ("charlie = 'Charlie <c@example.net>'", 2, "one mail address"),
        ("charlie = 'paul+charlie@example.com'", 2, "one mailbox"),
        ("charlie = “c@example.net”", 2, "curly quotes"),
        ("charlie =\u{a0}'c@example.net'", 2, "no-break"),
        ("credentials = ''", 2, "empty"),
        ("canary = 'second@example.org'", 2, "[canary] section"),
        ("[canary]\naddress = 'Paul@example.com'", 3, "the account itself"),
        (
            "[canary]\naddress = 'agentcharlie+x@mail.instinct.com'\ncredentials = 'c.json'",
            3,
            "Charlie's address",
        ),
        ("[canary]\naddress = 'stranger@example.org'", 3, "a mailbox that you can read"),
        ("[canary]\naddress = 'second@example.org'\ncredentials = './account.json'", 3, "its own file"),
        ("[canary]\ncredentials = 'canary.json'", 3, "no `address`"),
        ("[drive]\nfolder = 'a'\nfolder_id = 'b'", 4, "keep one"),
        ("[drive]\nfolder_id = 'a/../../x?y'", 3, "after /folders/"),
        ("[drive]\nfolder = '/'", 3, "top of My Drive"),
        ("[drive]\nmirror = \"G:\\My Drive\"", 3, "single quotes"),
        ("[drive]\nmirror = \"C:\\temp\"", 3, "single quotes"),
        ("[drive]\nmirror = '.'", 3, "`credentials` is inside the mirror"),
        ("state_dir = 'x/../sync/state'\n[drive]\nmirror = 'sync'", 4, "`state_dir` is inside the mirror"),
        ("[google]\nendpoint = 'http://example.com/'", 3, "loopback"),
        ("[google]\ntimeout = 30", 3, "with a unit"),
        ("[google]\ntimeout = '0s'", 3, "with a unit"),
    ];
    for (text, line, cause) in mistakes {
        let error = parse(text).unwrap_err().to_string();
        assert!(error.starts_with(&format!("setup/harness.toml, line {line}: ")), "{text}: {error}");
        assert_eq!(error.matches(cause).count(), 1, "{text}: {error}");
    }
}

#[test]
fn mirrors_are_suggested_where_drive_for_desktop_runs() {
    let suggest = |os| usual_mirrors(os, Path::new("home"), &address("paul@example.com"), "ai/drop");
    let streamed = "home/Library/CloudStorage/GoogleDrive-paul@example.com/My Drive/ai/drop";
    assert_eq!(suggest("macos")[0], Path::new(streamed));
    assert_eq!(suggest("windows")[0], Path::new(r"G:\My Drive").join("ai/drop"));
    for os in ["macos", "windows"] {
        assert!(suggest(os).contains(&"home/My Drive/ai/drop".into()), "{os}");
    }
    assert!(suggest("linux").is_empty());
}

#[test]
fn a_login_stays_out_of_all_of_a_real_drive_but_only_out_of_an_emulators_mirror() {
    let cases = [
        ("My Drive/a.json", "My Drive/other/drop", true),
        ("My Drive (paul@example.com)/a.json", "My Drive (paul@example.com)/drop", true),
        ("Meine Ablage/a.json", "Meine Ablage/ai/charlie-instinct/deep-save", true),
        ("a.json", "Meine Ablage/ai/charlie-instinct/deep-save", false),
        ("My Drive/../a.json", "My Drive/drop", false),
        ("a.json", "mirror", false),
        ("~/a.json", "~/ai/charlie-instinct/deep-save", false),
    ];
    for (login, mirror, is_refused) in cases {
        let text = format!("credentials = '{login}'\n[drive]\nmirror = '{mirror}'\n");
        assert_eq!(parse(&text).is_err(), is_refused, "{text}");
        parse(&format!("{text}[google]\nendpoint = 'http://127.0.0.1:1/'")).unwrap();
    }
}
