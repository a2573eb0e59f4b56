//! API tokens and private keys: by an issuer's prefix, or by a label before a random-looking value.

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
      | hooks\.slack\.com/(?:services|workflows|triggers)/\w+/\w+/\w{8}
      | discord(?:app)?\.com/api/webhooks/\d+/[\w-]{16}
    )",
);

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
    ISSUED.is_match(folded)
        || has_value(&LABELLED, looks_random)
        || has_value(&BARE_KEY, |value| kinds_of_character(value) == 3)
}

/// How many of lower case, upper case and digits `value` has.
fn kinds_of_character(value: &str) -> usize {
    let kinds = [char::is_ascii_lowercase, char::is_ascii_uppercase, char::is_ascii_digit];
    kinds.iter().filter(|kind| value.chars().any(|c| kind(&c))).count()
}

/// Tells a generated value from a word, a date, a ticket number or a name such as `rotation-2026-q3`.
fn looks_random(value: &str) -> bool {
    let is_random = |run: &str| {
        let changes = |kind: fn(&u8) -> bool| {
            run.as_bytes().windows(2).filter(|pair| pair.first().map(kind) != pair.last().map(kind)).count()
        };
        let (digits, cases) = (changes(u8::is_ascii_digit), changes(u8::is_ascii_uppercase));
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
