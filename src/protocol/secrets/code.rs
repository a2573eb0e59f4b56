//! One-time codes and PINs. A few digits are a secret only by the words around them.

use super::fold::{Pattern, after, before};

/// "Your verification code for the bank is 123 456".
static LABEL_FIRST: Pattern = Pattern::new(
    r#"(?:\b|_)
       (?: (?: one[\ _-]?(?:time|off) | single-use | verification | verify | security | log[\ -]?in | sign[\ -]?in
             | auth | authentication | authenticator | access | sms | recovery | backup | reset | unlock | door
             | alarm | 2fa | mfa | otp | (?:two|2)[\ -](?:factor|step) )
           [\ _-]? (?:codes?|passcode|password|pin|token)
         | t?otp | passcode | code\ de\ verification | codigo\ de\ verificacion | (?:bestatigungs|sicherheits)code )
       (?: (?:\ (?:for|from|we|i|he|she|they|you|that)(?:\ [a-z.'-]+){1,5}?)? (?:\ (?:is|was|are|est|es|ist|lautet):?|:)
         | ["'*]*\ ?[:=-] )?
       \s* ["'`*(\#]*
       (?<code> (?:g-)?\d{3,4}[\ -]\d{3,4} | \d\d?(?:\ \d\d?){2,7}
              | [a-z0-9]{4,5}(?:-[a-z0-9]{4,5}){1,3} | (?:g-)?\d{4,8} | [a-z0-9]{6,10} )\b"#,
);

/// Words that are often innocent, and so count only before the usual number of digits.
static LOOSE_LABEL: Pattern = Pattern::new(
    r#"(?:\b|_)
       (?: (?: 2fa | mfa | authenticator(?:\ app)?\ (?:shows|says) | confirmation\ code | (?:your|the|my)\ code | (?:\d|six)-digit\ code
             | code\ (?:from|we|i|they|he|she)(?:\ [a-z.'-]+){1,4}? )
           (?:\ is:?|\ ?[:=])?\ ? (?:\d{6}|\d{3}[\ -]\d{3})
         | pin (?:\ number)? (?:\ for(?:\ [a-z.'-]+){1,4}?)? (?:\ is:?|["']?\ ?[:=]) \ ?["']?\d{4,8}
         | pin\ code (?:\ is:?|\ ?[:=])?\ ?\d{4}
         | (?-i:PIN)\ \d{4,8}
         | cv[vc]2? (?:\ is:?|["']?\ ?[:=])? \ ?["']?\d{3,4} )\b"#,
);

/// "123456 is your code", "Enter 123456 to sign in".
static WORDS_AFTER: Pattern = Pattern::new(
    r"\b(?:\d{4,8}|\d{3}[\ -]\d{3})\ (?:is|as)\ (?:your|the|my)\ (?:[a-z-]+\ ){0,2}
        (?: (?:verification|security|log-?in|sign-?in|authentication|2fa|one-time|access)\ (?:pass)?code | otp | pin )\b
      | \bcode(?::|\ is)?\ \d{4,8}[[:punct:]\ ]+(?:it\ )?(?:expires\ in|valid\ for)\ \d+\ (?:min|sec)
      | \b\d{6}\ is\ your\ (?:(?-i:[A-Z][A-Za-z]+)\ )?code\b
      | \b(?:use|enter|type)\ (?:(?:the\ |this\ )?code:?\ )?(?:\d{4,8}|\d{3}[\ -]\d{3})
        \ to\ (?:verify|log\ ?in|sign[\ -]?in|authenticate|confirm\ your|reset\ your|unlock)",
);

/// A booking's confirmation code is a reference, and no key.
static BOOKING: Pattern =
    Pattern::new(r"\b(?:booking|order|flight|hotel|reservation|airline|payment|delivery)(?:'s)?\ $");

/// The digits go on as a date, an amount or a phone number.
static GOES_ON: Pattern = Pattern::new(r"^[.,/:-]\d");

pub fn has_code(folded: &str) -> bool {
    let ends_at = |end: usize| !GOES_ON.is_match(after(folded, end));
    WORDS_AFTER.is_match(folded)
        || LOOSE_LABEL
            .find_iter(folded)
            .any(|found| ends_at(found.end()) && !BOOKING.is_match(before(folded, found.start())))
        || LABEL_FIRST.captures_iter(folded).any(|found| {
            let digits = found["code"].bytes().filter(u8::is_ascii_digit).count();
            digits >= 2 && ends_at(found.get_match().end())
        })
}
