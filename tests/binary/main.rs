//! Tests that drive the built binary as a process.

mod explain;
mod reviewing;
mod sandbox;
mod sending;
mod setup;
mod support;
