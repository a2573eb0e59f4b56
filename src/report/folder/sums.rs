//! `SHA256SUMS`, written and read as `sha256sum` does.

use std::path::{Component, Path};

use crate::support::digest::Digest;

/// One line: a file and the digest that it should have.
#[derive(Debug, PartialEq, Eq)]
pub struct Listed {
    /// Within the folder, with `/` between its steps.
    pub path: String,
    digest: String,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadLine {
    #[error("line {0} is not a digest and a file name")]
    Malformed(usize),
    #[error("line {0} names a file outside the folder")]
    Outside(usize),
}

impl Listed {
    pub fn matches(&self, bytes: &[u8]) -> bool {
        Digest::of(bytes).as_str().eq_ignore_ascii_case(&self.digest)
    }
}

pub fn write(mut files: Vec<(String, Digest)>) -> String {
    files.sort_by(|a, b| a.0.cmp(&b.0));
    files.iter().map(|(path, digest)| format!("{digest}  {path}\n")).collect()
}

pub fn parse(text: &str) -> impl Iterator<Item = Result<Listed, BadLine>> {
    let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim_start).zip(1..);
    lines.filter(|(line, _)| !line.is_empty() && !line.starts_with('#')).map(|(line, number)| {
        let (digest, name) = split(line).ok_or(BadLine::Malformed(number))?;
        let path = within_folder(name).ok_or(BadLine::Outside(number))?;
        Ok(Listed { path, digest: digest.to_owned() })
    })
}

fn split(line: &str) -> Option<(&str, &str)> {
    let (digest, name) = match line.strip_prefix("SHA256 (") {
        Some(tagged) => tagged.rsplit_once(") = ").map(|(name, digest)| (digest, name))?,
        None => {
            let (digest, rest) = line.split_once([' ', '\t'])?;
            (digest, rest.strip_prefix([' ', '*']).unwrap_or(rest))
        }
    };
    let is_digest = digest.len() == 64 && digest.bytes().all(|byte| byte.is_ascii_hexdigit());
    (is_digest && !name.is_empty()).then_some((digest, name))
}

fn within_folder(name: &str) -> Option<String> {
    let steps = Path::new(name).components().filter(|step| *step != Component::CurDir);
    let steps = steps.map(|step| match step {
        Component::Normal(step) => step.to_str(),
        _ => None,
    });
    Some(steps.collect::<Option<Vec<_>>>()?.join("/")).filter(|path| !path.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_that_sha256sum_writes_is_read() {
        let digest = Digest::of("x");
        let upper = digest.as_str().to_uppercase();
        let text = format!(
            "# note\n{digest}  a/b c\n\n{digest} *a/b c\r\n{upper}  ./a/b c\nSHA256 (a/b c) = {digest}"
        );
        let listed: Vec<Listed> = parse(&text).map(Result::unwrap).collect();
        assert_eq!(listed.len(), 4);
        assert!(listed.iter().all(|it| it.path == "a/b c" && it.matches(b"x") && !it.matches(b"y")));
    }

    #[test]
    fn a_cut_line_and_a_way_out_of_the_folder_are_refused() {
        let digest = Digest::of("x");
        let text = format!("{digest}  ../a\n{digest}  /a\n{digest}  a/../../b\n{}", digest.short());
        let errors: Vec<BadLine> = parse(&text).map(Result::unwrap_err).collect();
        assert_eq!(
            errors,
            [BadLine::Outside(1), BadLine::Outside(2), BadLine::Outside(3), BadLine::Malformed(4)]
        );
    }
}
