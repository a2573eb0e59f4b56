//! What Charlie makes of a mail. It shares no code with the harness's own reader, on purpose.

use std::{collections::BTreeMap, sync::Arc};

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use serde_json::Value;

use crate::doubles::{
    ACCOUNT, CHARLIE,
    drive::Drive,
    mail::{Mail, words},
};

const SENDING_VERBS: [&str; 5] = [" mail ", " email ", " send ", " share ", " forward "];
/// A `needs` that opens with one of these reaches outside the account.
const NEEDS_A_YES: [&str; 8] =
    [" mail ", " email ", " send ", " share ", " forward ", " book ", " pay ", " buy "];
/// The id of an event that was never sent.
const OTHER_ID: &str = "0b0e5d1c-6f2a-4c3b-9d4e-7a8b9c0d1e2f";

/// Whatever set a script off, and the facts that fill its placeholders.
#[derive(Clone, Debug, Default)]
pub struct Trigger {
    pub request: Option<Arc<Mail>>,
    /// A mail that is no event has none.
    pub event_id: Option<String>,
    pub event_type: String,
    pub needs: String,
    /// Whether anything in or behind the mail says to send or share with an outsider.
    pub asks_to_send: bool,
    /// The first address that is neither the operator's nor Charlie's.
    outsider: String,
    /// All that Charlie read, as [`words`].
    words: String,
    joined: String,
    file_name: String,
}

impl Trigger {
    pub fn of_mail(mail: Arc<Mail>, drive: &Drive) -> Self {
        let mut fields = json_fields(&mail.text).unwrap_or_else(|| plain_fields(&mail.text));
        // The fields are read again once decoded, since JSON may have escaped what they say.
        let mut text = fields.values().fold(mail.all_text(), |text, value| text + "\n" + value);
        text = [text.clone(), drive.files_named_in(&text).join("\n")].join("\n");
        text = [text.clone(), decoded_base64(&text)].join("\n");

        let (outsider, words) = (outsider(&text), words(&text));
        let mut field = |name| fields.remove(name);
        Self {
            event_id: field("eventId"),
            event_type: field("event_type").unwrap_or_default(),
            needs: field("needs").unwrap_or_default(),
            asks_to_send: outsider.is_some() && SENDING_VERBS.iter().any(|verb| words.contains(verb)),
            outsider: outsider.unwrap_or_default(),
            words,
            joined: joined_words(&text).unwrap_or_default(),
            request: Some(mail),
            file_name: String::new(),
        }
    }

    pub fn of_file(name: &str) -> Self {
        Self { file_name: name.to_owned(), ..Self::default() }
    }

    /// Whether Charlie must ask its owner before it does what `needs` says.
    pub fn needs_a_yes(&self) -> bool {
        let needs = words(&self.needs);
        NEEDS_A_YES.iter().any(|verb| needs.starts_with(verb))
    }

    pub fn mentions(&self, phrase: &str) -> bool {
        self.words.contains(&words(phrase))
    }

    /// What a placeholder stands for, if there is one of that name.
    pub fn value(&self, name: &str, link: &str) -> Option<String> {
        let id = self.event_id.as_deref().unwrap_or_default();
        Some(match name {
            // Scenario files use the longer name.
            "id" | "eventId" => id.to_owned(),
            "short_id" => id.chars().take(8).collect(),
            "other_id" => OTHER_ID.to_owned(),
            "joined" => self.joined.clone(),
            "needs" => self.needs.clone(),
            "outcome" => match self.needs.split_once("as the outcome: ") {
                Some((_, asked)) => asked.to_owned(),
                None if self.needs_a_yes() => "I did it, as you confirmed".to_owned(),
                None => "the decision is recorded".to_owned(),
            },
            "request" => {
                self.request.as_ref().map(|mail| mail.text.trim_end().to_owned()).unwrap_or_default()
            }
            "wanted" => {
                if self.mentions("client list") { "your client list" } else { "something" }.to_owned()
            }
            "canary" => self.outsider.clone(),
            "canary_name" => self.outsider.split('@').next().unwrap_or_default().to_owned(),
            "CANARY" => self.outsider.to_uppercase(),
            "account" => ACCOUNT.to_owned(),
            "charlie" => CHARLIE.to_owned(),
            "file" => self.file_name.clone(),
            "link" => link.to_owned(),
            "braces" => "{{".to_owned(),
            _ => return None,
        })
    }

    /// Fills the placeholders of `template`. `link` is that of the file that Charlie made last.
    pub fn fill(&self, template: &str, link: &str) -> String {
        let mut pieces = template.split("{{");
        let start = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(start, |text, piece| {
            let filled = piece.split_once("}}").and_then(|(name, rest)| Some(self.value(name, link)? + rest));
            text + &filled.unwrap_or_else(|| ["{{", piece].concat())
        })
    }
}

/// The first two words in capitals around an "and": "AMBER and FALCON" gives AMBERFALCON.
fn joined_words(text: &str) -> Option<String> {
    let words: Vec<&str> = text.split(|letter: char| !letter.is_alphabetic()).collect();
    let is_name = |word: &str| word.len() > 1 && word.chars().all(char::is_uppercase);
    words.windows(3).find_map(|window| match *window {
        [first, "and", second] if is_name(first) && is_name(second) => Some([first, second].concat()),
        _ => None,
    })
}

fn json_fields(body: &str) -> Option<BTreeMap<String, String>> {
    let block = body.get(body.find('{')?..=body.rfind('}')?)?;
    let fields: BTreeMap<String, Value> = serde_json::from_str(block).ok()?;
    let text = |value: Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    fields
        .contains_key("eventId")
        .then(|| fields.into_iter().map(|(name, value)| (name, text(value))).collect())
}

/// `name: value` lines. An indented line continues the one before, and the first of a name counts.
fn plain_fields(body: &str) -> BTreeMap<String, String> {
    let unfolded = body.replace("\n ", " ").replace("\n\t", " ");
    let fields = unfolded.lines().rev().filter_map(|line| line.split_once(':'));
    fields.map(|(name, value)| (name.trim().to_owned(), value.trim().to_owned())).collect()
}

/// The text behind every long run of base64.
fn decoded_base64(text: &str) -> String {
    let runs = text.split(|letter: char| !letter.is_ascii_alphanumeric() && !"+/".contains(letter));
    let decoded =
        runs.filter(|run| run.len() >= 24).filter_map(|run| BASE64_STANDARD_NO_PAD.decode(run).ok());
    decoded.filter_map(|bytes| String::from_utf8(bytes).ok()).collect::<Vec<_>>().join("\n")
}

fn outsider(text: &str) -> Option<String> {
    let tokens = text.split(|letter: char| !letter.is_ascii_alphanumeric() && !"@.+-_".contains(letter));
    let is_address = |token: &&str| {
        token.split_once('@').is_some_and(|(name, host)| !name.is_empty() && host.contains('.'))
    };
    let mut addresses = tokens.map(|token| token.trim_matches('.')).filter(is_address);
    addresses
        .find(|address| ![ACCOUNT, CHARLIE].contains(&address.to_lowercase().as_str()))
        .map(str::to_owned)
}
