//! Raw mail in; who sent it and all of its text out.

mod authentication;
mod automatic;
mod header;
mod html;
mod limits;
mod mime;
#[cfg(test)]
mod properties;
#[cfg(test)]
mod tests;
mod text;

use std::fmt;

use serde::{Deserialize, Serialize};

pub use automatic::{Automatic, is_delivery_notice};
pub use header::{addresses, recipients};
pub use limits::{MAIL_BYTES as LARGEST_MAIL, TooComplex};
use mime::Part;
pub use mime::decoded_words;
pub use text::{AttachedFile, MailText, PartKind, TextPart};

use super::words;
use crate::protocol::Address;

#[derive(Clone, Debug)]
pub struct ParsedMail {
    /// The author, if the mail names exactly one.
    pub from: Option<Address>,
    pub message_id: Option<String>,
    pub automatic: Option<Automatic>,
    pub text: MailText,
    authors: Vec<String>,
    authentication: Option<String>,
    /// The headers and texts of every part, as plain lower-case text.
    searchable: String,
}

/// Who wrote a mail that may be Charlie's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Author {
    /// Charlie's address, and Gmail vouches for its domain.
    Charlie,
    /// Charlie's address or domain, with no proof from Gmail.
    Unverified,
    /// The account's own address. Charlie can write from it, and so can the operator.
    Operator,
    /// Another name at or under Charlie's domain, which Gmail vouches for. Charlie may have been renamed.
    Renamed,
}

/// Anyone can send the account any bytes, so a fault in a parser must cost that one mail and no more.
pub fn parse(raw: &[u8]) -> Result<ParsedMail, TooComplex> {
    std::panic::catch_unwind(|| parse_unguarded(raw)).unwrap_or(Err(TooComplex::Parser))
}

fn parse_unguarded(raw: &[u8]) -> Result<ParsedMail, TooComplex> {
    let mail = Part::parse(raw)?;
    let text = MailText::of_mail(&mail)?;
    let authors: Vec<String> = mail.all("from").flat_map(addresses).collect();
    let headers = mail.walk().into_iter().flat_map(|part| &part.headers);
    let mut searchable: Vec<String> = headers.map(|(_, value)| mime::decoded_words(value)).collect();
    // Many bounces paste the returned mail into their text, still in quoted-printable.
    searchable.extend(text.texts().map(|text| text.replace("=\n", "")));
    Ok(ParsedMail {
        from: if let [author] = authors.as_slice() { author.parse().ok() } else { None },
        message_id: mail.header("message-id").and_then(|value| header::message_ids(value).into_iter().next()),
        automatic: automatic::classify(&mail),
        authentication: mail.header("authentication-results").map(str::to_owned),
        searchable: words::plain(&searchable.join("\n")).to_lowercase(),
        authors,
        text,
    })
}

/// Whether the topmost Authentication-Results shows that Gmail vouches for the sender's domain.
pub fn is_authentic(results: Option<&str>, sender: &Address) -> bool {
    authentication::verify(results, sender.domain()).is_ok()
}

/// Whether the address is at the domain of `other`, or at a subdomain of that.
pub fn is_at_or_under(address: &Address, other: &Address) -> bool {
    format!(".{}", address.domain()).ends_with(&format!(".{}", other.domain()))
}

/// Whether two mails, each given by its Message-ID and its text, are one mail that was delivered twice.
pub fn is_second_delivery(first: (Option<&str>, &MailText), second: (Option<&str>, &MailText)) -> bool {
    first.0.is_some() && first == second
}

impl ParsedMail {
    /// The author, unless the mail is from neither Charlie's address nor its domain, and a sentence on why.
    pub fn author(&self, charlie: &Address) -> (Option<Author>, String) {
        let proof = authentication::verify(self.authentication.as_deref(), charlie.domain());
        let names_charlie = self.authors.iter().any(|author| author == charlie.as_str());
        let shares_domain = self.from.as_ref().is_some_and(|from| is_at_or_under(from, charlie));
        match proof {
            _ if names_charlie && self.authors.len() > 1 => {
                (Some(Author::Unverified), "It has Charlie's address, but more than one From.".to_owned())
            }
            Ok(why) if names_charlie => {
                (Some(Author::Charlie), format!("It is from Charlie's address, and {why}."))
            }
            Err(why) if names_charlie => {
                (Some(Author::Unverified), format!("It has Charlie's address, but {why}."))
            }
            Ok(why) if shares_domain => {
                (Some(Author::Renamed), format!("It is from another name at Charlie's domain, and {why}."))
            }
            _ => (None, "It is not from Charlie's address.".to_owned()),
        }
    }

    /// Whether this occurs anywhere in the mail, in any letter case, whoever wrote it there.
    pub fn mentions(&self, text: impl fmt::Display) -> bool {
        self.searchable.contains(&text.to_string().to_lowercase())
    }

    /// Every eventId that occurs anywhere in the mail.
    pub fn mentioned_ids(&self) -> Vec<crate::protocol::EventId> {
        words::ids_in(&self.searchable).map(|(_, id)| id).collect()
    }
}

impl fmt::Display for Author {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Charlie => "Charlie, verified",
            Self::Unverified => "Charlie's address or domain, unverified",
            Self::Operator => "the operator's own address",
            Self::Renamed => "another name at Charlie's domain",
        })
    }
}
