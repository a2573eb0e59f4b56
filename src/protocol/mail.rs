//! Turns a subject and a body into the bytes that Gmail sends.
