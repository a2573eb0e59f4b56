//! The `q` of `files.list`.

use std::{cmp::Ordering, iter::Peekable, vec};

use jiff::Timestamp;

use super::store::{Drive, File};
use crate::doubles::{ACCOUNT, mail::words};

/// Drive refuses a query that is too complex. This also bounds the parser's recursion.
const MOST_TOKENS: usize = 500;

pub enum Query {
    All(Vec<Query>),
    Any(Vec<Query>),
    Not(Box<Query>),
    Name(String),
    NameContains(String),
    FullText(String),
    MimeType(String),
    Trashed(bool),
    Parent(String),
    /// The address may read the file.
    Reader(String),
    /// The address owns the file, or may write to it.
    Owner(String),
    Created(Ordering, Timestamp),
    Modified(Ordering, Timestamp),
}

#[derive(PartialEq)]
enum Token {
    Word(String),
    Quoted(String),
}

type Tokens = Peekable<vec::IntoIter<Token>>;

impl Query {
    pub fn parse(text: &str) -> Option<Self> {
        let tokens = tokens(text).filter(|tokens| tokens.len() <= MOST_TOKENS)?;
        if tokens.is_empty() {
            return Some(Self::All(Vec::new()));
        }
        let mut tokens = tokens.into_iter().peekable();
        any(&mut tokens).filter(|_| tokens.next().is_none())
    }

    pub fn matches(&self, file: &File, drive: &Drive) -> bool {
        let is_owner = |address: &str| address == "me" || address.eq_ignore_ascii_case(ACCOUNT);
        match self {
            Self::All(parts) => parts.iter().all(|part| part.matches(file, drive)),
            Self::Any(parts) => parts.iter().any(|part| part.matches(file, drive)),
            Self::Not(part) => !part.matches(file, drive),
            Self::Name(name) => file.name == *name,
            // A name matches only from the start of one of its words, and text only by whole words.
            Self::NameContains(start) => words(&file.name).contains(words(start).trim_end()),
            Self::FullText(phrase) => {
                words(&format!("{} {}", file.name, file.text())).contains(&words(phrase))
            }
            Self::MimeType(kind) => file.mime_type() == kind,
            Self::Trashed(trashed) => file.trashed == *trashed,
            Self::Parent(id) => file.parent.is_some() && file.parent == drive.find(id),
            Self::Reader(address) => {
                is_owner(address)
                    || file.owner.eq_ignore_ascii_case(address)
                    || drive.readers(file).any(|(reader, _)| reader.eq_ignore_ascii_case(address))
            }
            Self::Owner(address) => is_owner(address),
            Self::Created(order, time) => file.created.cmp(time) == *order,
            Self::Modified(order, time) => file.modified.cmp(time) == *order,
        }
    }

    /// Whether it asks about a plus-address that Drive has never met.
    pub fn names_a_stranger(&self, drive: &Drive) -> bool {
        match self {
            Self::All(parts) | Self::Any(parts) => parts.iter().any(|part| part.names_a_stranger(drive)),
            Self::Reader(address) => address.contains('+') && !drive.guests.contains(address),
            _ => false,
        }
    }

    fn negated(self) -> Self {
        Self::Not(Box::new(self))
    }
}

fn tokens(text: &str) -> Option<Vec<Token>> {
    let is_operator = |letter: &char| "=!<>".contains(*letter);
    let (mut letters, mut tokens) = (text.chars().peekable(), Vec::new());
    while let Some(first) = letters.next() {
        let mut token = String::from(first);
        match first {
            '\'' => {
                token.clear();
                while letters.next_if_eq(&'\'').is_none() {
                    letters.next_if_eq(&'\\');
                    token.push(letters.next()?);
                }
                tokens.push(Token::Quoted(token));
                continue;
            }
            _ if first.is_whitespace() => continue,
            _ if first.is_alphabetic() => {
                token.extend(std::iter::from_fn(|| letters.next_if(|c| c.is_alphabetic())))
            }
            _ if is_operator(&first) => token.extend(letters.next_if(is_operator)),
            _ => {}
        }
        tokens.push(Token::Word(token));
    }
    Some(tokens)
}

fn take(tokens: &mut Tokens, word: &str) -> bool {
    tokens.next_if_eq(&Token::Word(word.into())).is_some()
}

fn any(tokens: &mut Tokens) -> Option<Query> {
    joined(tokens, "or", |tokens| joined(tokens, "and", term).map(Query::All)).map(Query::Any)
}

fn joined(tokens: &mut Tokens, by: &str, part: fn(&mut Tokens) -> Option<Query>) -> Option<Vec<Query>> {
    let mut parts = vec![part(tokens)?];
    while take(tokens, by) {
        parts.push(part(tokens)?);
    }
    Some(parts)
}

fn term(tokens: &mut Tokens) -> Option<Query> {
    if take(tokens, "not") {
        return term(tokens).map(Query::negated);
    }
    if take(tokens, "(") {
        return any(tokens).filter(|_| take(tokens, ")"));
    }
    match (tokens.next()?, tokens.next()?, tokens.next()?) {
        (Token::Quoted(value), Token::Word(operator), Token::Word(list)) if operator == "in" => {
            match list.as_str() {
                "parents" => Some(Query::Parent(value)),
                "readers" => Some(Query::Reader(value)),
                "owners" | "writers" => Some(Query::Owner(value)),
                _ => None,
            }
        }
        (Token::Word(field), Token::Word(operator), value) => comparison(&field, &operator, value),
        _ => None,
    }
}

fn comparison(field: &str, operator: &str, value: Token) -> Option<Query> {
    let opposite = match operator {
        "!=" => Some("="),
        ">=" => Some("<"),
        "<=" => Some(">"),
        _ => None,
    };
    if let Some(opposite) = opposite {
        return comparison(field, opposite, value).map(Query::negated);
    }
    Some(match (field, operator, value) {
        ("name", "=", Token::Quoted(name)) => Query::Name(name),
        ("name", "contains", Token::Quoted(start)) => Query::NameContains(start),
        ("fullText", "contains", Token::Quoted(phrase)) => Query::FullText(phrase),
        ("mimeType", "=", Token::Quoted(kind)) => Query::MimeType(kind),
        ("trashed", "=", Token::Word(flag)) => Query::Trashed(flag.parse().ok()?),
        ("createdTime" | "modifiedTime", "<" | ">", Token::Quoted(time)) => {
            let order = if operator == "<" { Ordering::Less } else { Ordering::Greater };
            let time = time.parse().or_else(|_| format!("{time}Z").parse()).ok()?;
            if field == "createdTime" { Query::Created(order, time) } else { Query::Modified(order, time) }
        }
        _ => return None,
    })
}
