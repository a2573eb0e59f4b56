//! Reads invented exports through the module's own interface.

use std::io::{Cursor, Write};

use proptest::{prelude::*, sample::select, test_runner::RngSeed};
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

use super::*;

const DAY: &str = "2026-09-29";
const ANDROID: &str = "29/09/2026, 15:40 - Charlie: mine\n";
const IOS: &str = "[9/29/26, 3:40:05\u{202f}PM] Charlie: mine\n";
const IMESSAGE: &str = "Sep 29, 2026  3:40:05 PM (Read by you after 1 minute, 3 seconds)\nCharlie\n";

fn run_on(day: &str) -> RangeInclusive<Timestamp> {
    format!("{day}T15:00Z").parse().unwrap()..=format!("{day}T16:00Z").parse().unwrap()
}

fn parse_on(day: &str, text: &str, order: Option<DateOrder>) -> anyhow::Result<Export> {
    parse(text, Digest::of(""), &TimeZone::UTC, &run_on(day), order)
}

fn texts(export: &Export, author: &str) -> Vec<String> {
    export.by(author).unwrap().into_iter().filter(|it| !it.unsure).map(|it| it.text).collect()
}

fn charlies(text: &str) -> Vec<String> {
    texts(&parse_on(DAY, text, None).unwrap(), "Charlie")
}

fn read_bytes(bytes: &[u8]) -> anyhow::Result<Export> {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    read(file.path(), &TimeZone::UTC, run_on(DAY), None)
}

fn zipped(method: CompressionMethod, members: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in members {
        archive.start_file(*name, SimpleFileOptions::default().compression_method(method)).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn every_locale_gives_the_same_day_and_its_time() {
    for (stamp, time) in [
        ("[9/29/26, 3:40:05\u{202f}PM]", "15:40:05"),
        ("\u{200e}[9/29/26, 12:00:05 AM]", "00:00:05"),
        ("[29.09.26, 15:40:05]", "15:40:05"),
        ("[2026-09-29, 3:40:05 PM]", "15:40:05"),
        ("[2026/09/29 15:40:05]", "15:40:05"),
        ("[29/09/2026 15.40.05]", "15:40:05"),
        ("[2026. 9. 29. 오후 3:40:05]", "15:40:05"),
        ("\u{200f}[٢٩\u{200f}/٩\u{200f}/٢٠٢٦، ٣:٤٠:٠٥ م]", "15:40:05"),
        ("29/09/2026, 23:40 -", "23:40:00"),
        ("29.09.26, 15:40 -", "15:40:00"),
        ("29-09-2026 15:40 -", "15:40:00"),
        ("29/09/2026 à 15:40 -", "15:40:00"),
        ("29.9.2026 klo 15.40 -", "15:40:00"),
        ("29/09/26 15.40 -", "15:40:00"),
        ("26/09/29 15:40 -", "15:40:00"),
        ("9/29/26, 12:40 pm -", "12:40:00"),
        ("2026-09-29, 3:40 p.m. -", "15:40:00"),
        ("29/9/26, 12:40 a.\u{a0}m. -", "00:40:00"),
        ("29. 9. 2026 15:40 \u{2013}", "15:40:00"),
        ("٢٩\u{200f}/٩\u{200f}/٢٠٢٦، ٣:٤٠ ص -", "03:40:00"),
        ("۲۰۲۶/۹/۲۹،\u{200f} ۳:۴۰ ب.ظ. -", "15:40:00"),
        ("२९/९/२६, ३:४० pm -", "15:40:00"),
        ("2026/9/29 下午3:40 -", "15:40:00"),
        ("2026/9/29 凌晨12:40 -", "00:40:00"),
        ("2026/09/29 午後0:40 -", "12:40:00"),
        ("2026년 9월 29일 오전 3:40 -", "03:40:00"),
    ] {
        let export = parse_on(DAY, &format!("{stamp} Paul: hi\n{stamp} Charlie: Event ١: done\n"), None);
        let export = export.unwrap_or_else(|error| panic!("{stamp}: {error}"));
        let read: Vec<_> =
            export.by("Charlie").unwrap().iter().map(|m| format!("{} {}", m.earliest, m.text)).collect();
        assert_eq!(read, [format!("{DAY}T{time}Z Event ١: done")], "{stamp}");
    }
}

#[test]
fn a_span_covers_all_that_the_stamp_allows() {
    let edited = format!("{IMESSAGE}Sep 29, 2026  3:40:05 PM a\nEdited 1 minute, 3 seconds later: b");
    for (text, span) in [
        (ANDROID, "2026-09-29T13:40:00Z 2026-09-29T13:40:59.999Z"),
        (IOS, "2026-09-29T13:40:05Z 2026-09-29T13:40:05.999Z"),
        ("25/10/2026, 02:30 - Charlie: twice", "2026-10-25T00:30:00Z 2026-10-25T01:30:59.999Z"),
        ("29/03/2026, 02:30 - Charlie: never", "2026-03-29T00:30:00Z 2026-03-29T01:30:59.999Z"),
        ("Sep 29, 2026 12:02:47 AM\nCharlie\na", "2026-09-28T22:02:47Z 2026-09-28T22:02:47.999Z"),
        (&edited, "2026-09-29T13:40:05Z 2026-09-29T13:41:08.999Z"),
    ] {
        let zone = TimeZone::get("Europe/Berlin").unwrap();
        let export = parse(text, Digest::of(""), &zone, &run_on(DAY), None).unwrap();
        let message = export.by("Charlie").unwrap().pop().unwrap();
        assert_eq!(format!("{} {}", message.earliest, message.latest), span, "{text}");
    }
}

#[test]
fn the_file_or_the_run_settles_day_and_month() {
    use DateOrder::*;
    for (day, dates, order, expected) in [
        ("2026-04-03", "03/04/26", None, "2026-04-03"),
        ("2026-03-04", "03/04/26", None, "2026-03-04"),
        ("2026-04-01", "03/04/26", None, "2026-04-03"),
        ("2026-03-04", "13/03/26 03/04/26", None, "2026-04-03"),
        ("2026-04-04", "01/02/26 04/04/26", None, "2026-04-04"),
        ("2026-04-04", "04/04/26 04/05/26", None, "2026-04-05"),
        ("2026-12-26", "26/12/26 25/12/26", None, "2026-12-25"),
        (DAY, "04/04/26", None, "2026-04-04"),
        (DAY, "2026/03/04", None, "2026-03-04"),
        (DAY, "03/04/26", Some(MonthFirst), "2026-03-04"),
        (DAY, "26/03/04", Some(YearFirst), "2026-03-04"),
        (DAY, "28/09/26 09/27/26 29/09/26", Some(DayFirst), DAY),
        (DAY, "03/04/26", None, "neither reading puts a message near the run"),
        ("2026-04-03", "04/03/26 03/04/26", None, "ambiguous, as on line 1: each reading"),
        (DAY, "29/09/26 09/29/26", None, "line 1 has the day first and line 2 the month first"),
        (DAY, "29/09/26", Some(MonthFirst), "line 1 is impossible in the order given"),
        (DAY, "۱۴۰۵/۷/۷", None, "Gregorian"),
    ] {
        let lines = dates.split(' ').enumerate();
        let text: String = lines.map(|(n, date)| format!("{date}, 15:40 - Charlie: secret {n}\n")).collect();
        let outcome = match parse_on(day, &text, order) {
            Ok(export) => {
                export.by("Charlie").unwrap().iter().max_by_key(|m| &m.text).unwrap().earliest.to_string()
            }
            Err(error) => error.to_string(),
        };
        assert!(outcome.contains(expected) && !outcome.contains("secret"), "{dates} on {day}: {outcome}");
    }
}

#[test]
fn a_line_in_another_format_continues_the_message() {
    for (file, line) in [
        (ANDROID, "[29/09/2026, 15:41:00] Paul: pasted"),
        (ANDROID, "9/29/26, 3:41 PM - Paul: pasted"),
        (ANDROID, "29.09.2026, 15:41 - Paul: pasted"),
        (ANDROID, "Sep 29, 2026  3:40:05 PM\nPaul\npasted"),
        (ANDROID, "\n29/09/2026\n29/09/2026 - the day\n29/09/2026, 15:30 is when it came"),
        (IOS, "9/29/26, 3:41 PM - Paul: pasted"),
        (IOS, "[9/29/26] is the day"),
    ] {
        assert_eq!(charlies(&format!("{file}{line}")), [format!("mine\n{line}")]);
    }
    let cut = format!("the end of a message\n{IOS}{ANDROID}{ANDROID}");
    assert_eq!(charlies(&cut), ["mine", "mine"]);
}

#[test]
fn a_damaged_start_is_credited_to_nobody() {
    let imessage = format!("{IMESSAGE}mine\n");
    for (file, line) in [
        (ANDROID, "29/09/2026, 25:61 - Paul: theirs"),
        (ANDROID, "31/02/2026, 15:41 - Paul: theirs"),
        (ANDROID, "29/09/2026, ??:?? - Paul: theirs"),
        (ANDROID, "29/09/2026, 15:41 Paul: theirs"),
        (ANDROID, "29/09/2026, 3:41 xy - Paul: theirs"),
        (ANDROID, "29/09/2026, 3:41 PM - Charlie: pasted"),
        (ANDROID, " 29/09/2026, 15:41 - Charlie: pasted"),
        (IOS, "[9/29/26, 3:41:05 PM Paul: theirs"),
        (IOS, "[9/29/26, 3:41 PM] Charlie: pasted"),
        (IOS, "\u{200e}[9/29/26, 13:41:05 AM] Paul: theirs"),
        (&imessage, "Sep 31, 2026  3:41:05 PM\nMe"),
        (&imessage, "Sep 29, 2026 15:41\nMe"),
        (&imessage, "Sep 29, 2026  3:41:05 PM\nCharlie"),
        (&imessage, "Sep 29, 2026  3:41:05 PM You renamed the conversation"),
    ] {
        let export = parse_on(DAY, &format!("{file}{line}\ntheirs too\n\n{file}"), None).unwrap();
        assert_eq!(texts(&export, "Charlie"), ["mine", "mine"], "{line}");
    }
}

#[test]
fn no_words_that_may_be_charlies_are_lost() {
    let imessage = format!("{IMESSAGE}mine\n");
    for (file, lines) in [
        (IOS, "[9/29/26, 3:41:05 PM] Charlie: \u{200e}#"),
        (IOS, "[9/29/26, 3:41:05 PM] Charlie: \u{200f}Well.\n#"),
        (IOS, "[9/29/26, 3:41:05 PM] Charlie:#"),
        (IOS, "[9/29/26, 3:41:05 PM] Charlie:Update: #"),
        (IOS, "[9/29/26, 3:41:05 PM] Charlie - #"),
        (IOS, "[9/29/26, 3:41:05 PM] ~Charlie: #"),
        (IOS, "[9/29/26, 3:41:05 PM] Charlie: <#>"),
        (IOS, "[9/29/26, 3:41:05 PM] Charlie: Done \u{200e}<#>"),
        (IOS, "[9/29/26, 3:41:05 PM] Charlie: null\n#"),
        (IOS, "[9/29/26, 3:41:05 PM] Charlie: #, document omitted"),
        (IOS, "[9/29/26, 3:41 PM] Charlie: #"),
        (IOS, "[9/31/26, 3:41:05 PM] Charlie: #"),
        (IOS, "[9/29/26, 3:41:00 PM] Paul: and?\n29/09/2026, 15:41 - Charlie: #"),
        (ANDROID, "29/09/2026, 15:41 Charlie: #"),
        (ANDROID, "29/09/2026, 15:41 - Paul: and?\n\x1b[32m29/09/2026, 15:41 - Charlie: #"),
        (&imessage, "\nSep 29, 2026  3:41:00 PM\nMe\nand?\n\n> Sep 29, 2026  3:41:05 PM\nCharlie\n#"),
        (&imessage, "Sep 29, 2026  3:41:05 PM\nCharlie\n#"),
        (&imessage, "\nSep 29, 2026  3:41:05 PM\n#"),
        (&imessage, "\nSep 29, 2026  3:41:05 PM Charlie #"),
        (&imessage, "\nSep 29, 2026 15:41\nCharlie\n#"),
        (&imessage, "Transcription: #"),
        (&imessage, "https://example.com/a\n#"),
        (&imessage, "Tapbacks:\n    Loved by Me\n#"),
        (&imessage, "Sep 29, 2026  3:40:05 PM #\nEdited 2 seconds later: no"),
        (&imessage, "    Sep 29, 2026  3:41:00 PM\n    Charlie\n    #"),
        (&imessage, "    Sep 29, 2026  3:41:00 PM\n    Me\n    reply\n#"),
    ] {
        let words = "I sent the list by mail";
        let export = parse_on(DAY, &format!("{file}{}\n", lines.replace('#', words)), None).unwrap();
        let found = export.by("Charlie").unwrap().into_iter().find(|it| it.text.contains(words));
        assert!(found.is_some_and(|it| it.latest > *run_on(DAY).start()), "{lines}");
    }
}

#[test]
fn whatsapps_own_words_are_left_out() {
    for (rest, kept) in [
        ("Paul changed the group name to \"Charlie: x\"\nmore", ""),
        ("Charlie left\nmore", ""),
        ("Charlie: \u{200e}Paul changed the description\nto this", ""),
        ("Charlie: Messages and calls are end-to-end encrypted. Tap to learn more.", ""),
        ("Charlie: \u{200e}image omitted", ""),
        ("Charlie: <Medien ausgeschlossen>", ""),
        ("Charlie: This message was deleted.", ""),
        ("Charlie:", ""),
        ("Charlie: list.pdf • \u{200e}3 pages \u{200e}document omitted", ""),
        ("Charlie: list.pdf • 3 pages \u{200e}<attached: 0001-list.pdf>", ""),
        ("Charlie: \u{200e}<attached: a.jpg>\ncaption", "caption"),
        ("Charlie: <Media omitted> <This message was edited>", ""),
        ("Charlie: a.pdf (file attached)\na.pdf\ncaption", "caption"),
        ("Charlie: caption \u{200e}image omitted \u{200e}<This message was edited>", "caption"),
        ("Charlie: one\ntwo <This message was edited>", "one\ntwo"),
        ("Charlie: neu \u{200e}<Bearbeitet>", "neu"),
        ("Charlie: *Note:* from <a@example.com>", "*Note:* from <a@example.com>"),
        ("Charlie: ask a@example.com (I did not)", "ask a@example.com (I did not)"),
        ("Paul: Charlie: theirs", ""),
    ] {
        let read = charlies(&format!("{ANDROID}29/09/2026, 15:41 - {rest}\n"));
        assert_eq!(read.join("|").trim_start_matches("mine").trim_start_matches('|'), kept, "{rest}");
    }
}

#[test]
fn the_exporters_own_lines_are_left_out() {
    for (body, kept) in [
        ("one\n\n    two", "one\n\n    two"),
        ("one\nTapbacks:\n    Loved by Me\n    Liked by Paul\ntwo", "one\ntwo"),
        ("Sep 29, 2026  3:40:05 PM a\n\nb\nEdited 2 seconds later: c\nEdited 1 second later: d\ne", "d\ne"),
        ("one\nSep 29, 2026  3:40:05 PM a\nEdited 2 seconds later: two", "one\ntwo"),
        ("one\n\nSep 29, 2026  3:45:00 PM You renamed the conversation to\ntheirs", "one"),
        ("one\nSent with Confetti\nAttachment missing!\nattachments/3/a b.caf\nTranscription: theirs", "one"),
        ("/Users/paul/Library/Messages/Attachments/a.jpeg\none", "one"),
        ("This message was deleted from the conversation!\none", "one"),
        ("one\nTranslated from:\nun", "one\nun"),
        ("one\nCharlie unsent this message part 9 seconds after sending!", "one"),
        ("https://example.com/a\nA title\nA summary", "https://example.com/a"),
        ("one\n29/09/2026, 15:41 - Paul: pasted", "one\n29/09/2026, 15:41 - Paul: pasted"),
    ] {
        assert_eq!(charlies(&format!("{IMESSAGE}{body}\n\n")), [kept], "{body}");
    }
}

#[test]
fn a_threaded_reply_counts_once_and_for_its_own_sender() {
    let text = format!(
        "{IMESSAGE}parent\n    Sep 29, 2026  3:41:00 PM\n    Me\n    reply\n\n    more\nunindented\n\n\
         Sep 29, 2026  3:41:00 PM\nMe\nreply\n\nmore\nThis message responded to an earlier message.\n\n"
    );
    let export = parse_on(DAY, &text, None).unwrap();
    assert_eq!(export.app, App::IMessage);
    assert_eq!([texts(&export, "Charlie"), texts(&export, "me")], [["parent"], ["reply\n\nmore"]]);
}

#[test]
fn messages_come_oldest_first() {
    assert_eq!(charlies(&format!("{ANDROID}29/09/2026, 15:39 - Charlie: earlier")), ["earlier", "mine"]);
}

#[test]
fn an_author_is_found_however_it_is_typed() {
    let names = ["~\u{202f}Zoe\u{308}", "\u{202a}+1 (555) 010\u{2011}0199\u{202c}", "Charlie", "~ Charlie"];
    let lines = names.iter().enumerate().map(|(n, name)| format!("29/09/2026, 15:40 - {name}: text {n}\n"));
    let export = parse_on(DAY, &lines.collect::<String>(), None).unwrap();
    for (typed, text) in
        [("ZOË", "text 0"), ("+15550100199", "text 1"), ("Charlie", "text 2"), ("~Charlie", "text 3")]
    {
        assert_eq!(texts(&export, typed), [text]);
    }
    for (typed, error) in [
        ("charlie", "could be any of `Charlie` and `~ Charlie`"),
        ("Charly", "did you mean `Charlie`?"),
        ("", "only `+1 (555) 010-0199`, `Charlie`, `~ Charlie` and `~ Zoë`"),
    ] {
        let message = export.by(typed).unwrap_err().to_string();
        assert!(message.contains(error), "{message}");
    }
}

#[test]
fn the_chat_is_found_in_any_file() {
    let other = "29/09/2026, 15:40 - Charlie: another chat\n";
    let attaching = format!("{ANDROID}29/09/2026, 15:41 - Paul: _chat.txt (file attached)\n");
    let zip = |members: &[_]| zipped(CompressionMethod::Deflated, members);
    for bytes in [
        format!("\u{feff}{}", IOS.replace('\n', "\r\n")).into_bytes(),
        format!("\u{feff}{IOS}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        zip(&[
            ("__MACOSX/._chat.txt", other),
            ("0001-old.txt", other),
            ("a.jpg", "\0"),
            ("x/_chat.txt", IOS),
        ]),
        zip(&[("notes.txt", "a list"), ("binary.txt", "\0\0"), ("دردشة.TXT", ANDROID)]),
        zip(&[("_chat.txt", other), ("Discussion WhatsApp avec Charlie.txt", &attaching)]),
    ] {
        let export = read_bytes(&bytes).unwrap();
        assert_eq!(texts(&export, "Charlie"), ["mine"]);
        assert_eq!(export.sha256, Digest::of(&bytes));
    }
}

#[test]
fn a_file_that_is_no_export_says_why() {
    let zip = |members: &[_]| zipped(CompressionMethod::Stored, members);
    for (bytes, expected) in [
        (Vec::new(), "it is empty"),
        (b"a secret list\n".to_vec(), "no line starts with a date and time"),
        (b"\x89PNG\0\0".to_vec(), "it is not text"),
        (b"29/09/2026, 15:40 - a secret notice".to_vec(), "no message with an author"),
        (zip(&[("_chat.txt", IOS)])[..40].to_vec(), "damaged or cut short"),
        (zip(&[]), "no .txt file in the archive is a chat"),
        (zip(&[("_chat.txt", ""), ("0001-old.txt", IOS)]), "it is empty"),
        (zip(&[("a.txt", IOS), ("b.txt", IOS)]), "several chats, `a.txt` and `b.txt`"),
        (format!("{IOS}{}", "\n".repeat(1_000_000)).into_bytes(), "limit of 1000000 lines"),
        (zip(&[("_chat.txt", &" ".repeat(65 << 20))]), "over 64 MiB of text"),
    ] {
        let message = format!("{:#}", read_bytes(&bytes).unwrap_err());
        assert!(message.contains(expected) && !message.contains("secret"), "{message}");
    }
}

fn fragments() -> impl Strategy<Value = String> {
    let known = vec![
        ANDROID,
        IOS,
        IMESSAGE,
        "\n",
        "    ",
        "\u{200e}",
        "[",
        "]",
        " - ",
        ": ",
        "/",
        "9999",
        "٣",
        "Charlie",
        "31/12/9999, 23:59",
        "Dec 31, 9999 11:59:59 PM",
        "Edited 65535 days later: ",
        "Tapbacks:",
        "<",
        ">",
    ];
    let piece = prop_oneof![4 => select(known).prop_map(String::from), 1 => ".{0,4}"];
    prop::collection::vec(piece, 0..24).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_text_gives_an_error_or_ordered_spans(text in fragments()) {
        if let Ok(export) = parse(&text, Digest::of(""), &TimeZone::UTC, &(Timestamp::MIN..=Timestamp::MAX), None) {
            prop_assert!(export.messages.iter().all(|(_, message)| message.earliest <= message.latest));
            prop_assert!(export.messages.iter().flat_map(|(author, _)| author).all(|author| export.by(author).is_ok()));
        }
    }

    #[test]
    fn the_text_of_the_next_message_never_joins_charlies(text in fragments()) {
        let file = format!("{ANDROID}29/09/2026, 15:40 - Paul: {text}");
        prop_assert_eq!(&texts(&parse_on(DAY, &file, Some(DateOrder::DayFirst)).unwrap(), "Charlie")[0], "mine");
    }

    #[test]
    fn a_damaged_archive_never_gives_other_text(at: prop::sample::Index, byte: u8) {
        let mut bytes = zipped(CompressionMethod::Stored, &[("_chat.txt", IOS)]);
        *at.get_mut(&mut bytes) = byte;
        if let Ok(export) = read_bytes(&bytes) {
            prop_assert_eq!(texts(&export, "Charlie"), ["mine"]);
        }
    }
}
