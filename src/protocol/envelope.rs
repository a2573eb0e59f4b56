//! Section 3.1's envelope.
