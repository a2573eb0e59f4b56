//! Finds the secrets that section 3.1 keeps out of an event.
