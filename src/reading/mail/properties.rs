//! Generated HTML and MIME. The seed is fixed, so that a failure can be repeated.

use base64::prelude::{BASE64_STANDARD, Engine};
use proptest::{prelude::*, sample::select, test_runner::RngSeed};

use super::{MailText, parse_unguarded};
use crate::reading::forms::{Context, classify};

/// Stands for a word that is numbered once the whole mail has been generated.
const WORD: &str = "§";
const ELEMENTS: &str = "a b i p div span table tr td th tbody caption colgroup ul li pre blockquote font nobr select \
    option textarea title style script head body html frameset frame template svg math foreignObject desc noscript \
    iframe xmp noembed plaintext button form img br hr meta link base object video v:rect o:p custom-element";
const ATTRIBUTES: &str = "href src srcset background action poster data content cite alt title data-note onclick \
    xlink:href xmlns class style id name width";

fn one_of(list: &'static str) -> impl Strategy<Value = &'static str> {
    select(list.split_whitespace().collect::<Vec<_>>())
}

/// Tags in any order, whether or not they nest, with words in every text and every attribute's address.
fn html() -> impl Strategy<Value = String> {
    let address = (one_of(ATTRIBUTES), one_of("\" '"))
        .prop_map(|(name, quote)| format!(" {name}={quote}https://example.net/{WORD}{quote}"));
    let other = select(vec![" hidden", " style='display:none'", " rowspan=9", " style='background:url(§)'"]);
    let attributes = prop::collection::vec(prop_oneof![address, other.prop_map(str::to_owned)], 0..3);
    let piece = prop_oneof![
        4 => (one_of(ELEMENTS), attributes).prop_map(|(name, all)| format!("<{name}{}>", all.concat())),
        3 => one_of(ELEMENTS).prop_map(|name| format!("</{name}>")),
        4 => select(vec![" § ", "§", "\n§\n", "&amp;§"]).prop_map(str::to_owned),
        1 => select(vec!["<!-- § -->", "<![CDATA[§]]>", "<?§?>", "</p §>", "<§>", "<!DOCTYPE §>", "<a href='§", "<!--§", "\0"])
            .prop_map(str::to_owned),
    ];
    prop::collection::vec(piece, 0..40).prop_map(|pieces| pieces.concat())
}

#[derive(Clone, Debug)]
enum Tree {
    Leaf { headers: &'static str, text: String, is_encoded: bool },
    Multipart(&'static str, Vec<Tree>),
}

fn tree() -> impl Strategy<Value = Tree> {
    let of_html = select(vec!["text/html", "text/x-amp-html", "text/html; name=§.html"]);
    let of_text =
        select(vec!["text/plain", "text/plain; format=flowed", "text/calendar", "application/json; name=§"]);
    let content = prop_oneof![3 => (of_html, html()), 1 => (of_text, Just("§ \n> §".to_owned()))];
    let leaf = (content, any::<bool>()).prop_map(|((headers, text), is_encoded)| Tree::Leaf {
        headers,
        text,
        is_encoded,
    });
    leaf.prop_recursive(3, 8, 3, |inner| {
        (one_of("mixed alternative related"), prop::collection::vec(inner, 1..4))
            .prop_map(|(subtype, parts)| Tree::Multipart(subtype, parts))
    })
}

/// Numbers each word as it writes it, so that `words` ends as their count.
fn numbered(text: &str, words: &mut usize) -> String {
    let mut pieces = text.split(WORD);
    let first = pieces.next().unwrap().to_owned();
    pieces.fold(first, |text, piece| {
        *words += 1;
        format!("{text}word{words}x{piece}")
    })
}

fn write(tree: &Tree, depth: usize, words: &mut usize) -> String {
    match tree {
        Tree::Leaf { headers, text, is_encoded } => {
            let (headers, text) = (numbered(headers, words), numbered(text, words));
            let (encoding, text) =
                if *is_encoded { ("base64", BASE64_STANDARD.encode(text)) } else { ("8bit", text) };
            format!("Content-Type: {headers}\nContent-Transfer-Encoding: {encoding}\n\n{text}\n")
        }
        Tree::Multipart(subtype, parts) => {
            let parts: String =
                parts.iter().map(|part| format!("--b{depth}\n{}", write(part, depth + 1, words))).collect();
            format!("Content-Type: multipart/{subtype}; boundary=b{depth}\n\n{parts}--b{depth}--\n")
        }
    }
}

fn as_printed(text: &MailText) -> String {
    let parts = text.distinct_parts().into_iter().map(|part| part.text);
    parts.chain(text.files.iter().map(ToString::to_string)).chain([text.subject.clone()]).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: if std::env::var_os("ALL_SEEDS").is_some() { 4_000 } else { 400 },
        rng_seed: RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_word_of_any_mail_is_printed(tree in tree()) {
        let mut words = 0;
        let headers = numbered("From: § <c@example.com>\nReply-To: §@example.net\nSubject: §\n", &mut words);
        let raw = headers + &write(&tree, 0, &mut words);
        let printed = as_printed(&parse_unguarded(raw.as_bytes()).unwrap().text);
        for number in 1..=words {
            prop_assert!(printed.contains(&format!("word{number}x")), "word {number} of\n{raw}\nis not in\n{printed}");
        }
    }

    #[test]
    fn no_mail_makes_the_reader_panic_or_invent_a_claim(
        kind in "text/(plain|html)|multipart/(mixed|alternative); boundary=b|message/rfc822",
        body in "(<[a-z/!]{1,10}>|<table><tr><td>|<ol start=9223372036854775807><li>|--b\n|\n|> |Event |7f3c9a2e-9b1d-4e2a-8c5f-2d1a0b3c4d5e|: |\\PC{0,4}){0,30}",
    ) {
        if let Ok(mail) = parse_unguarded(format!("Content-Type: {kind}\n\n{body}").as_bytes()) {
            prop_assert!(classify(&mail.text, &Context::default()).claims.is_empty() || body.contains("7f3c9a2e"));
        }
    }
}
