//! The `charlie-harness.toml` file.
