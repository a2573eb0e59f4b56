//! Stated passwords. The word is common, so what matters is whether a value follows it.

use super::{
    fold::{Pattern, after, before, is_stand_in},
    token::looks_random,
};

static LABEL: Pattern = Pattern::new(
    r"pass(?:word|wd|phrase|code|wort) | pass\ phrase | (?:\b|_)pwd? | _pass\b | kennwort | mot\ de\ passe | contrasena
      | \b(?:my|wi-?fi|admin|root|db)\ pass\b | \buser(?:name)?\ ?[:=]\ ?[!-~]{1,60}[\s/]{1,3}pass\b
      | \buser(?:name)?\ [!-~]{1,60}(?:,|\ /)\ pass\b",
);

/// What may stand between the label and a value. The group that matches says how firmly it points to one.
static LINK: Pattern = Pattern::new(
    r#"^(?: (?<assigned> = )
          | (?<colon> ["'*]*\ ?(?::|=>?)(?:\*\*\ )?\s* )
          | (?<verb> 's\  | (?:\ (?:for|to|of|on|at)(?:\ [\w.'@-]+){1,5}?)?
                     \ (?:is|was|will\ be|remains|est|es|ist|lautet) (?:\ now|\ still)? (?:\ ?:\s*|\s+) )
            (?:(?:set|changed|reset)\ to\ )?
          | (?:(?:\ (?:for|to|of)|,)(?:\ [\w.'@-]+){1,5}?|\ \([\w\ -]+\)):\s*
          | (?:\ has\ been)?(?:\ (?:set|changed|reset|updated))?\ to:?\ 
          | \ -+>?\ | \  )"#,
);

/// A password beside its user's name: in a URL, after `-u`, or as "login: admin / …".
static WITH_USER: Pattern = Pattern::new(
    r"://[\w.%+-]*: (?<certain>[[:graph:]--[/@?]]+) @[\w\[]
      | (?: \ (?:-u|--user)\ [\w.@-]+(?::|\ -p\ ) | \b(?:login|credentials|creds)(?::|\ is|\ are)\ [\w.@-]+\ ?[/:]\ ? )
        (?<likely>[[:graph:]--/]+)(?:\s|$)",
);

/// An option that takes `user:password`. A key may stand in either half, with the other empty.
static USER_OPTION: Pattern = Pattern::new(
    r#"\b(?:curl|https?|xh)(?:\.exe)?\ (?: (?:[[:print:]]|\\\r?\n)*? \s )??
       (?: (?-i:-[a-zA-Z]{0,4}[uU]|-a) | --(?:proxy-)?user | --auth ) [\ =]* ["']?
       (?<user>[[:graph:]--[:"'/]]*) : (?<value>[[:graph:]--["']]*)"#,
);

/// The place of a password in a command that is known for it.
static PASSWORD_OPTION: Pattern = Pattern::new(
    r#"(?-i) (?: \bsshpass\ +-p\ * | \b(?:mysql|mariadb|7z|(?:un)?rar\b)\w*\ (?:[[:print:]]*?\ )??-p
               | \bredis-cli\ (?:[[:print:]]*?\ )??-a\ + | \b(?:un)?zip\ (?:[[:print:]]*?\ )??-P\ +
               | \bldap\w+\ (?:[[:print:]]*?\ )??-w\ + | \ -pass(?:in|out)?\ pass: | \ -U\ ["']?[\w.\\-]+%
               | \b(?:login|mongo\w*|sqlcmd)\ (?:[[:print:]]*?\ )??-[pP]\ +
               | \ --(?:[a-z]+-)?pass(?:word|wd|phrase)?\ + | \bhtpasswd\ -\w*b\w*\ [!-~]+\ [!-~]+\ + | \ /user:[!-~]+\ + )
       ["']? (?<value>[[:graph:]--["']]+)
     | \becho\ ["']? (?<piped>[[:graph:]--["'|]]+) ["']? \ *\|\ * (?: sudo\ -k?S | [[:print:]]*?--password-stdin )"#,
);

static VALUE_FIRST: Pattern = Pattern::new(
    r"(?<value>[!-~]+)\ (?:is|as|for)\ (?:the|my|your|our)\ (?:[a-z]+\ )?password\b
      (?<thing>\ (?:manager|policy|vault|reset|change|rotation|field|store))?",
);

/// Words that describe a password, or start a remark about one.
static ORDINARY: Pattern = Pattern::new(
    r"^(?: a|an|the|this|that|these|those|my|your|his|her|its|our|their|it|i|we|you|he|she|they|what|which|who|how|why
         | in|on|at|to|of|by|for|from|with|without|as|via|per|under|over|inside|behind|about|after|before|between|out|up
         | and|or|but|if|when|where|so|than|then|is|are|was|be|been|has|have|do|does|will|can|must|should|may
         | no|not|none|never|nothing|null|nil|n/a|na|tbd|tba|todo|yes|true|false|ok|okay|off|str|string|text
         | now|still|too|very|also|just|again|already|always|often|soon|here|there|elsewhere|today|tomorrow|yesterday
         | all|any|each|every|some|same|other|more|less|one|two|something|whatever|due|overdue|please|see|ask|use|click
         | wrong|right|correct|incorrect|valid|invalid|weak|weaker|strong|stronger|good|bad|fine|great|long|longer
         | short|old|new|stale|safe|unsafe|secure|insecure|empty|blank|simple|complex|easy|hard|unique|random|common
         | private|public|ready|mandatory|necessary|unnecessary|temporary|obsolete|default|standard|key|enough|mine|yours
         | set|unset|reset|sent|kept|lost|held|known|unknown|hidden|given|taken|stolen|broken|forgotten|written|shown
         | done|gone|chosen|complete|success|failure|error|plaintext|cleartext|bcrypt|argon2|argon2id|scrypt|pbkdf2
         | 1password|bitwarden|lastpass|keepass|vault|policy|manager|oauth2|base64|sha-?\d+|aes-?\d+|utf-?8|2fa
         | urgent|different|current|important|(?:non)?compliant|(?:in)?sufficient|absent|present|recent|permanent
         | (?:ir)?relevant|redundant|(?:in)?consistent|history|[a-z]+[a-eg-z]ly
         | [a-z]{2,}(?:ed|ing|able|ible|ous|ful|less|ive|ment|ial|nal|cal|tion|sion|'s|n't)
         | \d{1,3}(?:\+|-\d{1,3}|-?(?:char|digit|day|bit|month)[a-z]*)? | \d{1,4}[/.-]\d\d?[/.-]\d{1,4}
         | \#\d+ | (?-i:[A-Z]{2,6}-\d+) | v\d[\d.]* )$",
);

/// What `password=` is set to when it is a switch.
static SETTING: Pattern =
    Pattern::new(r"^(?:true|false|yes|no|on|off|0|1|null|none|required|optional|reset)(?:&|$)");

/// After a lone word, these show that the word was the whole value.
static VALUE_ENDS: Pattern =
    Pattern::new(r"^(?: \ *(?:$|[\r\n(]) | \ (?:-|for|and|but|so|if|until|on|please)(?:\ |$) )");

#[derive(Clone, Copy, PartialEq)]
enum Separator {
    /// `password=…`
    Assigned,
    /// `password: …`
    Colon,
    /// "the password is …"
    Verb,
    /// "with password …", "change the password to …"
    Loose,
}

pub fn has_password(folded: &str) -> bool {
    let is_given =
        |value: &str| !is_stand_in(value) && !matches!(value.to_lowercase().as_str(), "password" | "pass");
    let is_port = |value: &str| value.split(':').all(|part| part.parse::<u16>().is_ok());
    let in_a_command = USER_OPTION.captures_iter(folded).any(|found| {
        let user = &found["user"];
        is_given(&found["value"]) || is_given(user) && !user.contains('@') && looks_random(user)
    }) || PASSWORD_OPTION.captures_iter(folded).any(|found| {
        let value = found.name("value").or(found.name("piped")).map_or("", |value| value.as_str());
        is_given(value) && !is_port(value) && !value.starts_with('-') && !ORDINARY.is_match(value)
    });
    let beside_a_user = WITH_USER.captures_iter(folded).any(|found| match found.name("certain") {
        Some(value) => is_given(value.as_str()),
        None => states_value(Separator::Loose, &found["likely"]),
    });
    in_a_command
        || beside_a_user
        || VALUE_FIRST
            .captures_iter(folded)
            .any(|found| found.name("thing").is_none() && states_value(Separator::Loose, &found["value"]))
        || LABEL.find_iter(folded).any(|label| {
            let is_the_product = before(folded, label.start()).ends_with('1');
            !is_the_product
                && separator(after(folded, label.end()))
                    .is_some_and(|(separator, rest)| states_value(separator, rest))
        })
}

fn separator(text: &str) -> Option<(Separator, &str)> {
    let found = LINK.captures(text)?;
    let named = [("assigned", Separator::Assigned), ("colon", Separator::Colon), ("verb", Separator::Verb)];
    let separator = named.into_iter().find(|(name, _)| found.name(name).is_some());
    Some((
        separator.map_or(Separator::Loose, |(_, separator)| separator),
        text.get(found.get_match().end()..)?,
    ))
}

/// Whether `text`, which follows a label, starts with a password.
fn states_value(separator: Separator, text: &str) -> bool {
    let (token, rest) = text.split_at(text.find(char::is_whitespace).unwrap_or(text.len()));
    let unwrapped =
        token.trim_start_matches(['"', '\'', '`']).trim_end_matches([',', ';', '.', ')', '}', ':']);
    let value = unwrapped.split(['"', '`']).next().unwrap_or_default().trim_matches(['\'', '*', '?']);
    let word = value.trim_end_matches('!');
    if separator == Separator::Assigned {
        return !is_stand_in(value) && !SETTING.is_match(word);
    }
    if is_stand_in(value) || is_ordinary(word) || (separator == Separator::Verb && word == "secret") {
        return separator != Separator::Loose && is_passphrase(text);
    }
    let has = |kind: fn(&u8) -> bool| word.as_bytes().iter().any(kind);
    let has_symbol = word.contains(['!', '@', '#', '$', '%', '^', '&', '*', '+']);
    let is_mixed = has(u8::is_ascii_alphabetic) && (has(u8::is_ascii_digit) || has_symbol);
    let is_quoted = token.starts_with(['"', '\'', '`']);
    if separator == Separator::Loose {
        return is_mixed && word.len() >= 6;
    }
    let stands_alone = !token.ends_with(|c: char| c.is_ascii_alphanumeric()) || VALUE_ENDS.is_match(rest);
    let is_value = is_quoted || is_mixed || has(u8::is_ascii_digit) || stands_alone;
    (is_value && word.len() >= 4) || is_passphrase(text)
}

/// "expired", and so also "case-sensitive" and "out-of-date".
fn is_ordinary(word: &str) -> bool {
    let is_compound = word.split('-').count() <= 3 && !word.contains(|c: char| c.is_ascii_digit());
    ORDINARY.is_match(word) || (is_compound && word.split('-').any(|part| ORDINARY.is_match(part)))
}

/// Four or more words that fill the clause, with none of the small words that a sentence needs.
fn is_passphrase(text: &str) -> bool {
    let clause = text.trim_start_matches(['"', '\'']).split(['.', ',', ';', '\n', '\r', '"']).next();
    let words: Vec<&str> = clause.unwrap_or_default().split_whitespace().collect();
    let is_plain = |word: &&str| word.len() >= 3 && word.bytes().all(|byte| byte.is_ascii_lowercase());
    // The best-known passphrase of all starts with "correct".
    let is_free = |word: &&str| *word == "correct" || !is_ordinary(word);
    words.len() >= 4 && words.iter().all(is_plain) && words.iter().all(is_free)
}
