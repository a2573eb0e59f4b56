//! The markup by which mail clients set off quotes, forwards and signatures.

use scraper::ElementRef;

use crate::reading::{mail::DropReason, meaning::wording::is_in};

const NEVER_SHOWN: &str = "head|title|style|script|xml";
/// Outlook and others put the quoted mail after one of these, not inside it.
const STARTS_QUOTE: &str = "divrplyfwdmsg|appendonsend|stopspelling|zwchr|outlookmessageheader|__divider__";
/// These hold the attribution and the blockquotes, and an answer may be written between them.
const WRAPS_QUOTES: &str = "gmail_quote|gmail_quote_container|protonmail_quote";
const HOLDS_QUOTE: [&str; 10] = [
    "quote",
    "olk_src_body_section",
    "reference-message",
    "zmail_extra",
    "original",
    "replycontent",
    "history",
    "messagereplysection",
    "hs_reply",
    "ms-outlook-mobile-reference",
];
const SIGNATURE: &str = "gmail_signature|signature|moz-signature|protonmail_signature_block|\
    ms-outlook-mobile-signature|email-signature|front-signature|mail-signature|disclaimer";
/// A blockquote that belongs to a wrapper comes within this many nodes of its start.
const NEAR: usize = 60;

pub enum Role {
    Holds(DropReason),
    StartsQuote,
}

pub fn is_never_shown(element: ElementRef) -> bool {
    is_in(element.value().name(), NEVER_SHOWN)
}

/// `follows_own_text` tells a quote drawn with a bar from a template that puts a bar beside everything.
pub fn of(element: ElementRef, follows_own_text: bool) -> Option<Role> {
    if is_in(element.value().name(), "blockquote|includetail") || element.attr("type") == Some("cite") {
        return Some(Role::Holds(DropReason::Quote));
    }
    let labels = ["class", "id", "name", "data-marker", "data-smartmail"]
        .map(|name| element.attr(name).unwrap_or_default());
    let labels = labels.join(" ").to_ascii_lowercase();
    // Outlook prefixes the names in mail that it has handled.
    let any = |list: &str| labels.split_whitespace().any(|label| is_in(label.trim_start_matches("x_"), list));
    let style = element.attr("style").unwrap_or_default().to_ascii_lowercase().replace(' ', "");
    let has_bar = style.split(';').any(|rule| rule.starts_with("border-left:") && rule.contains("solid"));
    let is_outlook_rule = style.starts_with("border:none;border-top:solid") && follows_own_text;
    if any(STARTS_QUOTE) || is_outlook_rule {
        Some(Role::StartsQuote)
    } else if any(WRAPS_QUOTES) && has_blockquote(element) {
        None
    } else if labels.contains("forward") {
        Some(Role::Holds(DropReason::Forward))
    } else if HOLDS_QUOTE.iter().any(|label| labels.contains(label))
        || has_bar && follows_own_text && is_in(element.value().name(), "div|td")
    {
        Some(Role::Holds(DropReason::Quote))
    } else {
        any(SIGNATURE).then_some(Role::Holds(DropReason::Signature))
    }
}

fn has_blockquote(element: ElementRef) -> bool {
    element
        .descendants()
        .take(NEAR)
        .filter_map(ElementRef::wrap)
        .any(|inner| inner.value().name() == "blockquote")
}
