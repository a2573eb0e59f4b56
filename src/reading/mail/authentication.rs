//! Whether Gmail vouches for the domain that a mail is from (RFC 8601).

use public_suffix::{DEFAULT_PROVIDER, EffectiveTLDProvider};

use super::header::split;

const GMAIL: &str = "mx.google.com";
/// The only results that are repeated to the reader, since the rest of the header is the sender's text.
const RESULTS: [&str; 8] =
    ["pass", "fail", "softfail", "neutral", "none", "policy", "temperror", "permerror"];

/// One `method=result` clause, and the domain that it is about.
struct Check {
    method: &'static str,
    result: &'static str,
    domain: Option<String>,
}

/// Judges the topmost Authentication-Results. Either way the text is the end of a sentence that says why.
pub fn verify(topmost: Option<&str>, from_domain: &str) -> Result<String, String> {
    let clauses = split(topmost.ok_or("the mail has no Authentication-Results header")?, &[';']);
    let server = clauses.first().and_then(|clause| clause.split_whitespace().next());
    if !server.is_some_and(|server| server.eq_ignore_ascii_case(GMAIL)) {
        return Err("the topmost Authentication-Results header is not Gmail's".to_owned());
    }
    let checks: Vec<Check> =
        clauses.iter().skip(1).filter_map(|clause| Check::parse(clause, from_domain)).collect();
    let proves = |check: &&Check| {
        check.result == "pass" && check.domain.as_deref().is_some_and(|domain| aligned(domain, from_domain))
    };
    match checks.iter().filter(proves).min_by_key(|check| check.method != "dmarc") {
        Some(proof) => Ok(format!("Gmail reports {}", proof.describe())),
        None if checks.is_empty() => Err("Gmail reports no DMARC, DKIM or SPF result".to_owned()),
        None => {
            let seen = crate::support::text::list(checks.iter().take(4).map(Check::describe));
            Err(format!("nothing passed for its domain: Gmail reports {seen}"))
        }
    }
}

/// DMARC's relaxed alignment: both lie under one registered domain. A public suffix aligns with nothing.
fn aligned(domain: &str, from_domain: &str) -> bool {
    let registered = |domain| DEFAULT_PROVIDER.effective_tld_plus_one(domain).ok();
    registered(domain).is_some() && registered(domain) == registered(from_domain)
}

impl Check {
    fn parse(clause: &str, from_domain: &str) -> Option<Self> {
        let clause = clause.to_ascii_lowercase().split('=').map(str::trim).collect::<Vec<_>>().join("=");
        let words = split(&clause, &[' ', '\t']);
        let pairs: Vec<(&str, &str)> = words.iter().filter_map(|word| word.split_once('=')).collect();
        let (method, result) = words.first()?.split_once('=')?;
        let (method, properties): (_, &[&str]) = match method.split('/').next()? {
            "dmarc" => ("dmarc", &["header.from"]),
            "dkim" => ("dkim", &["header.d", "header.i"]),
            "spf" => ("spf", &["smtp.mailfrom"]),
            _ => return None,
        };
        let value = properties.iter().find_map(|name| pairs.iter().find(|(key, _)| key == name));
        // DMARC is about From by definition, so it need not name it.
        let implied = (method == "dmarc" && !clause.contains("header.")).then_some(from_domain);
        Some(Self {
            method,
            result: RESULTS.into_iter().find(|known| *known == result).unwrap_or("unknown"),
            domain: value.map(|(_, value)| *value).or(implied).and_then(domain),
        })
    }

    fn describe(&self) -> String {
        let about = self.domain.as_ref().map(|domain| format!(" for {domain}")).unwrap_or_default();
        format!("{}={}{about}", self.method, self.result)
    }
}

fn domain(value: &str) -> Option<String> {
    let domain = value.rsplit('@').next()?.trim_matches(['"', '<', '>']).trim_end_matches('.');
    let is_domain = domain.chars().all(|c| c.is_ascii_alphanumeric() || ".-_".contains(c));
    (is_domain && (1..=253).contains(&domain.len())).then(|| domain.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passes(clauses: &str, from: &str) -> bool {
        verify(Some(&format!("mx.google.com; {clauses}")), from).is_ok()
    }

    #[test]
    fn any_one_aligned_pass_is_proof() {
        for clauses in [
            "dmarc=pass (p=NONE) header.from=example.com",
            "spf=pass; dkim=pass; dmarc=pass",
            "dkim=fail header.i=@agent.example.com; DKIM = Pass (a; b) header.d=Example.com",
            "dkim/1=pass header.i=@mail.agent.example.com header.b=\"a;b=\"",
            "spf=pass smtp.mailfrom=\"bounce+a=b@agent.example.com\"",
        ] {
            assert!(passes(clauses, "agent.example.com"), "{clauses}");
        }
    }

    #[test]
    fn a_pass_anywhere_else_is_not() {
        for clauses in [
            "spf=fail (x; dmarc=pass header.from=agent.example.com) smtp.mailfrom=agent.example.com",
            "spf=fail (a \\); (b) dkim=pass header.d=example.com) smtp.mailfrom=a@example.org",
            "spf=pass smtp.mailfrom=\"a; dkim=pass header.d=example.com \"@example.org",
            "spf=pass smtp.mailfrom=\"a@example.com\"@example.org",
            "spf=pass smtp.helo=agent.example.com",
            "arc=pass (i=1 dkim=pass dkdomain=example.com) header.from=example.com",
            "dkim=pass header.d=example.org; dkim=fail header.d=example.com",
            "dkim=pass header.i=@example.com header.d=example.org",
            "dkim=pass header.d=notexample.com",
            "dkim=pass header.d=example.com.example.org",
            "dkim=pass header.d=com",
            "dkim=passed header.d=example.com",
            "dmarc=pass header.from=example.org",
            "dmarc=pass header.from=",
            "spf=pass; dkim=pass",
        ] {
            assert!(!passes(clauses, "agent.example.com"), "{clauses}");
        }
        assert!(!passes("dkim=pass header.d=other.co.uk", "example.co.uk"));
        assert!(
            verify(Some("mx.google.com.example.org; dkim=pass header.d=example.com"), "example.com").is_err()
        );
    }
}
