//! Card numbers and IBANs, which carry their own checksums.

use super::fold::{Pattern, after, before};

static DIGIT_GROUPS: Pattern = Pattern::new(r"\d{4,}(?:(?:[\ \t]{1,2}|\ ?-\ ?|\.)\d+)*");
static DIGITS: Pattern = Pattern::new(r"\d+");

static CARD_LABEL: Pattern = Pattern::new(
    r"(?:card|\bcc|\bpan|visa|amex|maestro|discover)(?:[\ _-]?(?:number|num|no))?(?:\ is)?[[:punct:]\ ]{0,4}$",
);

static CARD_TALK: Pattern = Pattern::new(r"\b(?:card|visa|mastercard|amex)\b");

/// One long number in ten passes Luhn's check by chance. These say that it is something else.
static OTHER_NUMBER: Pattern = Pattern::new(
    r"(?: \b(?:invoice|inv|order|ord|po|ref|reference|tracking|shipment|ticket|serial|imei|isbn|ean|gtin|sku|commit)
          (?:[\ _-]?(?:number|num|no|id))? (?:\ is)? [[:punct:]\ ]{0,4}
        | [a-z0-9]/ | \d\. | \+ | [a-z] )$",
);

static IBAN_START: Pattern = Pattern::new(r"(?:\b|_|iban)(?<start>[a-z]{2}\ ?\d{2})");

/// Each country that issues IBANs, with their length.
const IBAN_LENGTHS: &str = "AD24 AE23 AL28 AT20 AZ28 BA20 BE16 BG22 BH22 BI27 BR29 BY28 CH21 CR22 CY28 CZ24 \
    DE22 DJ27 DK18 DO28 EE20 EG29 ES24 FI18 FK18 FO18 FR27 GB22 GE22 GI23 GL18 GR27 GT28 HN28 HR21 HU28 IE22 \
    IL23 IQ23 IS26 IT27 JO30 KW30 KZ20 LB28 LC32 LI21 LT20 LU20 LV21 LY25 MC27 MD24 ME22 MK19 MN20 MR27 MT31 \
    MU30 NI28 NL18 NO15 OM23 PK24 PL28 PS29 PT25 QA29 RO24 RS22 RU33 SA24 SC31 SD18 SE24 SI19 SK24 SM27 SO23 \
    ST25 SV28 TL23 TN24 TR26 UA29 VA22 VG24 XK20 YE30";

pub fn has_card(folded: &str) -> bool {
    DIGIT_GROUPS.find_iter(folded).filter(|run| run.len() >= 13).any(|run| {
        // A card may stand next to other numbers, such as its expiry date.
        let groups: Vec<_> = DIGITS.find_iter(run.as_str()).collect();
        (1..=5).flat_map(|count| groups.windows(count)).any(|window| {
            let (Some(first), Some(last)) = (window.first(), window.last()) else { return false };
            let groups: Vec<&str> = window.iter().map(|group| group.as_str()).collect();
            is_card(
                &groups,
                before(folded, run.start() + first.start()),
                after(folded, run.start() + last.end()),
            )
        })
    })
}

fn is_card(groups: &[&str], before: &str, after: &str) -> bool {
    let lengths: Vec<usize> = groups.iter().map(|group| group.len()).collect();
    let laid_out = matches!(
        lengths[..],
        [13..=19] | [4, 4, 4, 1..=4] | [4, 4, 4, 4, 1..=3] | [4, 6, 4 | 5] | [4, 4, 5] | [8, 8]
    );
    let digits = groups.concat();
    if !laid_out || !passes_luhn(&digits) || after.starts_with(|c: char| c.is_ascii_alphabetic()) {
        return false;
    }
    // Nobody writes an invoice number in a card's groups of four.
    let is_something_else =
        || lengths.len() <= 2 && OTHER_NUMBER.is_match(before) && !CARD_TALK.is_match(before);
    let in_a_word = before.ends_with(|c: char| c.is_ascii_alphanumeric());
    let is_blank = digits.bytes().all(|digit| digit == b'0');
    (CARD_LABEL.is_match(before) && !is_blank) || (has_issuer(&digits) && !in_a_word && !is_something_else())
}

/// Whether a card network issues numbers of this length with this start.
fn has_issuer(digits: &str) -> bool {
    let start: u32 = digits.get(..4).and_then(|start| start.parse().ok()).unwrap_or(0);
    matches!(
        (start, digits.len()),
        (4000..=4999, 13 | 16 | 19)
            | (2200..=2720 | 5000..=5999, 16)
            | (3400..=3499 | 3700..=3799, 15)
            | (3000..=3059 | 3600..=3699 | 3800..=3999, 14 | 16)
            | (3528..=3589 | 6000..=6999, 16..=19)
    )
}

fn passes_luhn(digits: &str) -> bool {
    let values = digits.chars().rev().filter_map(|digit| digit.to_digit(10)).enumerate();
    let sum: u32 =
        values.map(|(at, value)| if at % 2 == 1 { value * 2 % 10 + value / 5 } else { value }).sum();
    sum.is_multiple_of(10)
}

pub fn has_iban(folded: &str) -> bool {
    let mut starts = IBAN_START.captures_iter(folded).filter_map(|found| found.name("start"));
    starts.any(|start| starts_with_iban(&after(folded, start.start()).to_ascii_uppercase()).unwrap_or(false))
}

fn starts_with_iban(text: &str) -> Option<bool> {
    let country = text.get(..2)?;
    let length: usize =
        IBAN_LENGTHS.split(' ').find_map(|entry| entry.strip_prefix(country))?.parse().ok()?;
    let (last, _) = text.match_indices(|c| c != ' ' && c != '-').nth(length - 1)?;
    let (written, rest) = text.split_at_checked(last + 1)?;
    // Hyphens count only between groups of four, or a UUID would pass now and then.
    let in_fours = written.rsplit('-').skip(1).all(|group| group.len() == 4);
    let compact = written.replace([' ', '-'], "");
    let (head, tail) = compact.split_at_checked(4)?;
    let remainder = tail.chars().chain(head.chars()).try_fold(0, |remainder, c| {
        let value = c.to_digit(36)?;
        Some((remainder * if value < 10 { 10 } else { 100 } + value) % 97)
    })?;
    Some(remainder == 1 && in_fours && !rest.starts_with(|c: char| c.is_ascii_alphanumeric()))
}
