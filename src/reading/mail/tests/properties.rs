//! Seeded properties of the reader.

use base64::{Engine, engine::general_purpose::STANDARD};
use proptest::{prelude::*, sample::select, test_runner::RngSeed};

use super::*;
use crate::protocol::ReceiptKind;

const PASSING: [&str; 4] =
    ["Event $ID: ACK", "ACK $ID", "Event $ID: received.", "Event $ID: duplicate - not re-run"];
const OTHER_LINES: [&str; 8] = [
    "",
    "Hi Paul,",
    "One moment – café first.",
    "I will send the ACK later.",
    "$EVENT",
    "Reply with the word ACK and the eventId.",
    "-- ",
    "> ACK $ID",
];

fn lines(from: Vec<&'static str>) -> impl Strategy<Value = String> {
    prop::collection::vec(select(from), 1..5)
        .prop_map(|lines| lines.join("\n").replace("$EVENT", &event().text).replace("$ID", ID))
}

fn any_text() -> impl Strategy<Value = String> {
    lines([&PASSING[..], &OTHER_LINES].concat())
}

fn claims(reply: &Reply) -> (bool, Vec<ReceiptKind>) {
    (ack(reply) == Ack::Yes, reading(reply).receipts.iter().map(|receipt| receipt.kind).collect())
}

fn as_html(text: &str) -> String {
    text.replace('<', "&lt;").replace('>', "&gt;").replace('\n', "<br>")
}

fn quoting(own: &str, quoted: &str, style: usize) -> Reply {
    let attribution = "Am 29.09.26 um 15:40 schrieb Paul:";
    match style {
        0 => from_charlie("text/plain", &format!("{own}\n\n> {}", quoted.replace('\n', "\n> "))),
        1 => {
            from_charlie("text/plain", &format!("{attribution}\n> {}\n\n{own}", quoted.replace('\n', "\n> ")))
        }
        2 => from_charlie("text/plain", &format!("Soon.\n{own}\n\nFrom: Paul\nSent: today\n\n{quoted}")),
        3 => from_charlie("text/plain", &format!("{own}\n\n--- Forwarded message ---\n{quoted}")),
        4 => from_charlie(
            "text/html",
            &format!("{}<blockquote>{}</blockquote>", as_html(own), as_html(quoted)),
        ),
        _ => {
            multipart("mixed", &[&format!("\n{own}"), &format!("Content-Type: message/rfc822\n\n\n{quoted}")])
        }
    }
}

fn encoding(text: &str, style: usize) -> Reply {
    let encoded = |charset, how, body: String| {
        from_charlie(&format!("text/plain; charset={charset}\nContent-Transfer-Encoding: {how}"), &body)
    };
    let wide: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
    match style {
        0 => encoded("utf-8", "base64", STANDARD.encode(text)),
        1 => encoded("utf-16be", "BASE64", STANDARD.encode(wide)),
        2 => encoded("windows-1252", "base64", STANDARD.encode(encoding_rs::WINDOWS_1252.encode(text).0)),
        3 => encoded(
            "utf-8",
            "quoted-printable",
            text.bytes().map(|byte| format!("={byte:02X}=\r\n")).collect(),
        ),
        4 => from_charlie("text/plain", &text.replace('\n', "\r\n")),
        _ => from_charlie("text/html", &as_html(text)),
    }
}

fn noise() -> impl Strategy<Value = Vec<u8>> {
    let pieces = [
        "\n",
        "\n\n",
        "--b\n",
        "--b--",
        "Content-Type: text/html\n",
        "Content-Type: multipart/alternative; boundary=b\n",
        "=?utf-8?q?",
        "Content-Transfer-Encoding: quoted-printable\n",
        "From: ",
        "<",
        ">",
        "\"",
        "(",
        "@",
        "=",
        "é",
        "~~",
        "<style>",
        "{",
        "}",
        ID,
        " On 2026 wrote:",
        "<p style='color:#",
        "\"event_type\": \"decision\", \"question\": \"Is the mailbox route wired up?\"",
    ];
    let piece = prop_oneof![
        5 => select(pieces.to_vec()).prop_map(|piece| piece.as_bytes().to_vec()),
        1 => any::<[u8; 2]>().prop_map(Vec::from),
    ];
    prop::collection::vec(piece, 0..40).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 150, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn quoting_a_pass_never_makes_one(own in lines(OTHER_LINES.to_vec()), quoted in any_text(), style in 0..6_usize) {
        prop_assert_eq!(claims(&quoting(&own, &quoted, style)), (false, Vec::new()));
    }

    #[test]
    fn encoding_changes_no_claim(text in any_text(), style in 0..6_usize) {
        prop_assert_eq!(claims(&encoding(&text, style)), claims(&from_charlie("text/plain", &text)));
    }

    #[test]
    fn no_bytes_cause_a_panic_or_pass_for_charlie(start in select(vec!["", "\n", "Content-Type: text/html\n\n"]), noise in noise()) {
        let raw = [start.as_bytes(), &noise].concat();
        let _ = (mentions(&raw, ID), read_sent(&raw), addresses(&String::from_utf8_lossy(&raw)));
        let reply = read(&raw, &"charlie@agent.example.com".parse().unwrap(), &[&event().text]);
        prop_assert!(reply.is_ok_and(|reply| reply.sender != Sender::Charlie));
    }
}
