//! Cuts listings into pages that, like Google's, can be short or empty before the end.

use fastrand::Rng;

use super::http::{ApiError, Parameters};

pub struct Pager {
    /// Without one, no page is short by chance.
    rng: Option<Rng>,
    ragged: bool,
}

pub struct Page<T> {
    pub items: Vec<T>,
    pub next_token: Option<String>,
}

/// Where a page starts and how much it may hold.
pub struct Cursor {
    /// The key of its first item. A token holds a key, not an offset, so new items do not shift it.
    pub key: u64,
    /// How many pages came before.
    turn: u64,
    size: usize,
}

impl Cursor {
    pub fn read(parameters: &Parameters, size_name: &'static str, largest: usize) -> Result<Self, ApiError> {
        let token = parameters.get("pageToken").unwrap_or("0");
        let (key, turn) = token.split_once('~').unwrap_or((token, "0"));
        let number = |text: &str| text.parse().map_err(|_| ApiError::invalid("pageToken"));
        let size = parameters.parsed(size_name)?.unwrap_or(100).clamp(1, largest);
        Ok(Self { key: number(key)?, turn: number(turn)?, size })
    }
}

impl Pager {
    pub fn new(seed: Option<u64>, ragged: bool) -> Self {
        Self { rng: seed.map(Rng::with_seed), ragged }
    }

    /// One page of `items`, whose keys rise.
    pub fn page<T>(&mut self, cursor: Cursor, items: impl Iterator<Item = (u64, T)>) -> Page<T> {
        let mut rest = items.skip_while(|(key, _)| *key < cursor.key).peekable();
        let size = match (self.ragged, cursor.turn) {
            _ if rest.peek().is_none() => 0,
            (true, turn) if turn % 2 == 0 => 0,
            (true, _) => cursor.size.min(2),
            (false, 0) => {
                self.rng.as_mut().map(|rng| rng.usize(..8)).filter(|size| *size < 2).unwrap_or(cursor.size)
            }
            (false, _) => cursor.size,
        };
        let items = rest.by_ref().take(size).map(|(_, item)| item).collect();
        let next_token = rest.peek().map(|(key, _)| format!("{key}~{}", cursor.turn.saturating_add(1)));
        Page { items, next_token }
    }
}
