//! Looks for secrets in a file, and says on which line, since a refusal may not repeat the value.

use super::{Refusal, check, find, refusal};
use crate::support::text;

/// A heading is repeated before each of its cells, and only its end can be read as a label.
const LONGEST_HEADING: usize = 40;

/// Checks a file's name, and its content if that is text. `field` says which file it is.
pub fn check_file(field: &str, name: &str, bytes: &[u8]) -> Result<(), Refusal> {
    check(&format!("the name of {field}"), name)?;
    let content = match text::decode(bytes) {
        Ok(content) => content,
        // A log with a stray NUL is still text, and so is UTF-16 that lacks its mark.
        Err(_) if let Ok(content) = str::from_utf8(bytes) => content.replace('\0', ""),
        Err(_) => return Ok(()),
    };
    if is_oauth_file(&content) {
        return Err(Refusal::new(field, "is an OAuth login or client file, which must never be sent"));
    }
    let table = Table::of(name, &content);
    let in_line = |(line, number): (&str, usize)| {
        let labelled = table.as_ref().filter(|_| number > 1).and_then(|table| table.label(line));
        let secret = find(labelled.as_deref().unwrap_or(line))?;
        Some(refusal(&format!("line {number} of {field}"), secret))
    };
    let by_line = || content.lines().zip(1..).find_map(in_line);
    // A label and its value may stand on two lines. In a table, they are then inside one quoted cell.
    let found = match table {
        Some(_) => by_line().or_else(|| {
            let quoted = content.split('"').skip(1).step_by(2);
            quoted.filter(|cell| cell.contains('\n')).find_map(find).map(|secret| refusal(field, secret))
        }),
        None => find(&content).map(|secret| by_line().unwrap_or_else(|| refusal(field, secret))),
    };
    found.map_or(Ok(()), Err)
}

/// A Google login, such as the harness's own, is a secret whatever its tokens look like.
fn is_oauth_file(content: &str) -> bool {
    content.trim_start().starts_with('{')
        && ["\"client_id\"", "\"client_secret\""].iter().all(|key| content.contains(key))
}

/// A CSV file, whose headings tell a password from a word, and an invoice number from a card's.
struct Table<'a> {
    separator: char,
    headings: Vec<&'a str>,
}

impl<'a> Table<'a> {
    fn of(name: &str, content: &'a str) -> Option<Self> {
        let first = content
            .lines()
            .next()
            .filter(|_| [".csv", ".tsv"].iter().any(|ending| name.to_lowercase().ends_with(ending)))?;
        let separator = ['\t', ';', ','].into_iter().find(|separator| first.contains(*separator))?;
        let end = |heading: &'a str| {
            &heading[heading.ceil_char_boundary(heading.len().saturating_sub(LONGEST_HEADING))..]
        };
        Some(Self { separator, headings: cells(first, separator).map(end).collect() })
    }

    /// A row as `heading: cell` lines. One that does not fit the headings is read as it stands.
    fn label(&self, row: &str) -> Option<String> {
        let cells: Vec<&str> = cells(row, self.separator).collect();
        let pairs = self.headings.iter().zip(&cells).filter(|(_, cell)| !cell.is_empty());
        (cells.len() == self.headings.len())
            .then(|| pairs.map(|(heading, cell)| format!("{heading}: {cell}\n")).collect())
    }
}

fn cells(row: &str, separator: char) -> impl Iterator<Item = &str> {
    let mut is_quoted = false;
    let ends_cell = move |c| {
        is_quoted ^= c == '"';
        c == separator && !is_quoted
    };
    row.split(ends_cell).map(|cell| cell.trim().trim_matches('"'))
}
