//! API tokens and private keys: by a known form, or by a prefix, a webhook's address or a label before a
//! random-looking value.

use regex::Captures;

use super::fold::{Pattern, before, is_stand_in};

static PRIVATE_KEY: Pattern = Pattern::new(
    r"-{3}\ ?BEGIN\ [A-Z0-9\ ]{0,30}PRIVATE\ KEY | PuTTY-User-Key-File-\d | AGE-SECRET-KEY-1\w{20}",
);

static ISSUED: Pattern = Pattern::new(
    r"(?-i) (?:\b|_) (?:
        (?: gh[pousr] | npm | hf | gsk | whsec | shp(?:at|ss|ca|pa) | do[opr]_v1 | lin_api | ntn | sbp | r8
          | [sr]k_(?:live|test) ) _[A-Za-z0-9]{16}
      | (?: github_pat_ | gl(?:pat|rt|dt)- | GOCSPX- | ya29\. | 1//0 | AIza | pypi-Ag | hv[sb]\. | ATATT3
          | sq0(?:atp|csp)- | dckr_pat_ | tskey-[a-z]+- | sk-(?:ant|proj|svcacct|admin|or|live|test)- ) [\w-]{20}
      | (?: sk | xai | pplx ) -[A-Za-z0-9]{20}
      | x(?:ox[a-z]|app)-[A-Za-z0-9-]{10}                 # Slack
      | (?:AKIA|ASIA)[A-Z0-9]{16}\b                       # AWS
      | SG\.[\w-]{16,}\.[\w-]{16}                         # SendGrid
      | (?:SK|key-|dapi)[0-9a-f]{32}\b                    # Twilio, Mailgun, Databricks
      | [0-9a-f]{32}-us\d                                 # Mailchimp
      | pat[A-Za-z0-9]{14}\.[0-9a-f]{32}                  # Airtable
      | pat-[a-z]{2}\d-[0-9a-f]{8}-                       # HubSpot
      | (?:bot)?\d{8,10}:AA[\w-]{30}                      # Telegram
      | eyJ[\w-]{8,}\.[\w-]{8,}\.                         # JSON Web Token
    )",
);

/// Any issuer's form: a short word in one case and a separator, then the value. Not in a path or an address.
static PREFIXED: Pattern = Pattern::new(
    r"(?-i) (?: ^ | [[:ascii:]--[\w/.@+%-]] ) (?<prefix> [a-z][a-z0-9]{1,11} | [A-Z][A-Z0-9]{1,11} ) [_.-]
      (?<value> [\w.-]{27,} ) (?<at> @? )",
);

/// Prefixes that say that the value is a digest or an id.
static NAMES_A_THING: Pattern = Pattern::new(
    r"^(?: sha\d*|md5|hash|commit|rev|build|image|trace|span|id|req|request|resp|msg|chatcmpl|run|job|task|event|evt
         | order|invoice|txn|file|doc )$",
);

/// A link's campaign parameters go to analytics and grant nothing, however random they look. An issuer's known
/// form is still found there.
static CAMPAIGN: Pattern = Pattern::new(r"\butm_[a-z]+=$");

/// Whoever has a webhook's address can post to it, so a random part in its path is a credential.
static WEBHOOK: Pattern = Pattern::new(
    r"(?: \b(?:web)?hooks?\.[\w.-]+ | /(?:[a-z]+_|(?:incoming-?)?web-?)?hooks?(?:b\d)? | /with/key ) / (?<path>[\w@/.%-]+)",
);

/// A link whose user name is a key.
static IN_LINK: Pattern = Pattern::new(r"://(?<value>[\w-]{20,}):?@");

static LABELLED: Pattern = Pattern::new(
    r#"(?: (?: (?:api|access|secret|private|signing|encryption|licen[cs]e|account|auth|master)[\ _-]?key
             | token | secret | credential | \bbearer | authorization["']?:\ ?["']?basic )
           (?:\ (?:for|of)(?:\ [\w.'-]+){1,4}?)?
           (?: ["'*]*\ ?(?::|=>?)\s* | \ (?:is|was):?\s+ | \ )
         | [?&](?:key|sig|auth|x-(?:amz|goog)-signature)= )
       ["'`]? (?<value>[\w+/=.~%$*-]{8,})"#,
);

/// A bare "key" is too common a word to count before anything but a long run of mixed case and digits.
static BARE_KEY: Pattern = Pattern::new(r#"\bkey(?:\ is|\ ?[:=])\ ?["'`]?(?<value>[a-z0-9+/]{24,})"#);

/// Tokens that name a thing and grant nothing, as the key in an old Google Sheets link does.
static HARMLESS: Pattern = Pattern::new(
    r"(?:page|next|sync|continuation|idempotency|correlation|tracking|design|commit)[\ _-]?$ | /ccc\??$",
);

pub fn has_private_key(folded: &str) -> bool {
    PRIVATE_KEY.is_match(folded)
}

pub fn has_token(folded: &str) -> bool {
    let has_value = |label: &Pattern, is_token: fn(&str) -> bool| {
        label.captures_iter(folded).any(|found| {
            let value = found["value"].trim_end_matches('.');
            is_token(value)
                && !is_stand_in(value)
                && !HARMLESS.is_match(before(folded, found.get_match().start()))
        })
    };
    let is_prefixed = |found: Captures| {
        let value = found["value"].trim_end_matches('.');
        let lead = found.name("prefix").map_or("", |prefix| before(folded, prefix.start()));
        is_generated(value)
            && !CAMPAIGN.is_match(lead)
            && !is_stand_in(value)
            && found["at"].is_empty()
            && !NAMES_A_THING.is_match(&found["prefix"])
    };
    // Some hooks are an account's number and a short code.
    let is_hook = |path: &str| {
        let parts: Vec<&str> = path.split('/').collect();
        looks_random(path)
            || parts.array_windows().any(|[a, b]| a.len() >= 5 && a.parse::<u64>().is_ok() && b.len() >= 6)
    };
    ISSUED.is_match(folded)
        || PREFIXED.captures_iter(folded).any(is_prefixed)
        || WEBHOOK.captures_iter(folded).any(|found| is_hook(&found["path"]))
        || has_value(&IN_LINK, looks_random)
        || has_value(&LABELLED, looks_random)
        || has_value(&BARE_KEY, |value| kinds_of_character(value) == 3)
}

/// How many of lower case, upper case and digits `value` has.
fn kinds_of_character(value: &str) -> usize {
    let kinds = [char::is_ascii_lowercase, char::is_ascii_uppercase, char::is_ascii_digit];
    kinds.iter().filter(|kind| value.chars().any(|c| kind(&c))).count()
}

/// Stricter than [`looks_random`], for a value with no label: it is longer than an id, and is not a UUID.
fn is_generated(value: &str) -> bool {
    let runs = || value.split(|c: char| !c.is_ascii_alphanumeric());
    // Unlike words in CamelCase, it has about as many capitals as small letters.
    let is_common = |kind: fn(&u8) -> bool| value.bytes().filter(kind).count() * 5 >= value.len();
    let has_mixed_case = is_common(u8::is_ascii_uppercase) && is_common(u8::is_ascii_lowercase);
    runs().any(|run| {
        run.len() >= 27 && changes(run, u8::is_ascii_digit) >= 5
            || run.len() >= 14
                && value.len() >= 30
                && has_mixed_case
                && changes(run, u8::is_ascii_uppercase) * 4 >= run.len()
    })
}

/// How often neighbouring characters differ in being of a `kind`.
fn changes(run: &str, kind: fn(&u8) -> bool) -> usize {
    run.as_bytes().array_windows().filter(|[a, b]| kind(a) != kind(b)).count()
}

/// Tells a generated value from a word, a date, a ticket number or a name such as `rotation-2026-q3`.
pub fn looks_random(value: &str) -> bool {
    let is_random = |run: &str| {
        let (digits, cases) = (changes(run, u8::is_ascii_digit), changes(run, u8::is_ascii_uppercase));
        match run.len() {
            0..8 => false,
            8..12 => digits >= 3,
            12..24 => digits >= 1 || cases * 3 >= run.len(),
            _ => true,
        }
    };
    let runs = || value.split(|c: char| !c.is_ascii_alphanumeric());
    let mixed_runs = runs().filter(|run| run.len() >= 4 && run.contains(|c: char| c.is_ascii_digit()));
    runs().any(is_random) || mixed_runs.filter(|run| kinds_of_character(run) >= 2).count() >= 2
}
