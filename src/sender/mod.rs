//! The sender's side of the protocol.
