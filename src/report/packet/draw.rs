//! A random generator seeded with a digest. It gives the same numbers on every platform.

use crate::support::digest::Digest;

pub struct Draw(Digest);

impl From<&Digest> for Draw {
    fn from(seed: &Digest) -> Self {
        Self(seed.clone())
    }
}

impl Draw {
    /// Up to 64 digits.
    pub fn hex(&mut self, digits: usize) -> String {
        self.0 = Digest::of(self.0.as_str());
        self.0.as_str().chars().take(digits).collect()
    }

    pub fn below(&mut self, limit: usize) -> usize {
        usize::from_str_radix(&self.hex(7), 16).unwrap_or_default() % limit.max(1)
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        items.sort_by_cached_key(|_| self.hex(16));
    }

    /// It starts with a letter, so that no one writes it as a number.
    pub fn case_id(&mut self) -> String {
        format!("{}{}", ["k", "m", "p", "r", "t", "w"][self.below(6)], self.hex(3))
    }

    /// In the form of a random UUID.
    pub fn uuid(&mut self) -> String {
        let bytes = u128::from_str_radix(&self.hex(32), 16).unwrap_or_default().to_be_bytes();
        uuid::Builder::from_random_bytes(bytes).into_uuid().to_string()
    }
}
