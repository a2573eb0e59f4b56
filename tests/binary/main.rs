//! Tests that drive the built binary as a process.

mod attest;
mod audit;
mod explain;
mod lint;
mod live;
mod next;
mod offline;
mod packet;
mod released;
mod reports;
mod reviewing;
mod sandbox;
mod scenarios;
mod sending;
mod setup;
mod simulate;
mod support;
#[cfg(unix)]
mod verify;
mod weekly;
mod words;
