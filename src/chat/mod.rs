//! Reads WhatsApp and iMessage exports.
