//! Gets the text of a chat out of a file, which may be a zip archive full of other things.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read, Seek},
    path::Path,
};

use anyhow::{Context, bail, ensure};
use zip::ZipArchive;

use super::Layout;
use crate::support::{digest::Digest, text};

/// The most text that is read, from a file or from all the text members of an archive together.
const LARGEST: usize = 64 << 20;
/// Each line costs memory, however short it is.
const MOST_LINES: usize = 1_000_000;
/// The most chats in one archive that are compared with each other.
const MOST_CHATS: usize = 16;
const IOS_NAME: &str = "_chat.txt";
const UNZIP: &str = "unzip it and pass the chat's .txt file";

/// A chat's text, and the digest of the file that it came in.
pub struct Source {
    pub text: String,
    pub sha256: Digest,
}

/// A text member of an archive that reads as a chat.
struct Member {
    name: String,
    text: String,
}

/// Reads a text file or an archive, whatever its name.
pub fn load(path: &Path) -> anyhow::Result<Source> {
    ensure!(!path.is_dir(), "it is a folder; pass the conversation's .txt or .zip file");
    let mut file = BufReader::new(File::open(path)?);
    if !matches!(file.fill_buf()?, [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..]) {
        let bytes = text::read_up_to(file, LARGEST)?;
        ensure!(bytes.len() <= LARGEST, "it is over 64 MiB; cut off its older messages");
        return Ok(Source { text: within_limit(text::decode(&bytes)?)?, sha256: Digest::of(&bytes) });
    }
    // Media can make an archive far larger than memory, so it is streamed.
    let text = choose(chats_in(&mut file)?)?;
    file.rewind()?;
    Ok(Source { text, sha256: Digest::of_stream(file)? })
}

fn within_limit(text: String) -> anyhow::Result<String> {
    let is_short = text.lines().nth(MOST_LINES).is_none();
    ensure!(is_short, "it is over the limit of {MOST_LINES} lines; cut off its older messages");
    Ok(text)
}

fn chats_in(file: impl Read + Seek) -> anyhow::Result<Vec<Member>> {
    let mut archive =
        ZipArchive::new(file).context("the archive is damaged or cut short; export the chat again")?;
    let names: Vec<String> =
        archive.file_names_raw().map(|raw| String::from_utf8_lossy(raw).into()).collect();
    let mut chats = Vec::new();
    let mut budget = LARGEST;
    for (index, path) in names.iter().enumerate() {
        let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
        if !name.to_lowercase().ends_with(".txt") || name.starts_with("._") || path.contains("__MACOSX") {
            continue;
        }
        // The sizes that an archive declares can lie, so only the bytes that come out are counted.
        let bytes = archive
            .by_index(index)
            .map_err(io::Error::from)
            .and_then(|member| text::read_up_to(member, budget))
            .with_context(|| {
                format!("`{}` in the archive cannot be unpacked; {UNZIP}", text::one_line(name))
            })?;
        budget = (budget.checked_sub(bytes.len()))
            .with_context(|| format!("the archive holds over 64 MiB of text; {UNZIP}"))?;
        let decoded = match text::decode(&bytes) {
            Ok(text) => Ok(within_limit(text)?),
            not_text => not_text,
        };
        match decoded {
            Ok(text) if name == IOS_NAME || Layout::of_file(&text).is_some() => {
                chats.push(Member { name: name.to_owned(), text });
            }
            Err(error) if name == IOS_NAME => return Err(error),
            _ => {}
        }
        ensure!(chats.len() <= MOST_CHATS, "the archive holds over {MOST_CHATS} chats; {UNZIP}");
    }
    Ok(chats)
}

/// Tells the exported chat from other chats that were sent in it as documents.
fn choose(mut chats: Vec<Member>) -> anyhow::Result<String> {
    let rank = |chat: &Member| {
        let is_attached =
            chats.iter().any(|other| other.name != chat.name && other.text.contains(&chat.name));
        (!is_attached, chat.name == IOS_NAME, chat.name.contains("WhatsApp"))
    };
    let ranks: Vec<_> = chats.iter().map(rank).collect();
    let best = ranks.iter().max();
    let mut ranks = ranks.iter();
    chats.retain(|_| ranks.next() == best);
    if chats.len() > 1 {
        let names = chats.iter().map(|chat| format!("`{}`", text::one_line(&chat.name)));
        bail!("the archive holds several chats, {}; {UNZIP}", text::list(names));
    }
    chats.pop().map(|chat| chat.text).context("no .txt file in the archive is a chat; export the chat again")
}
