//! `sending`.
