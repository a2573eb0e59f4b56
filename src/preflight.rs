//! Read-only checks of a set-up, each with its fix.
