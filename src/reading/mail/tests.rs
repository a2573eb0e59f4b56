//! Whole mails. All are written for these tests.

use proptest::prelude::*;

use super::*;

fn html(source: &str) -> MailText {
    parse(format!("Content-Type: text/html; charset=utf-8\n\n{source}").as_bytes()).unwrap().text
}

#[test]
fn what_html_does_not_show_is_kept_beside_what_it_does() {
    for source in [
        "<div style='display: none'>It went.</div>",
        "<span style=\"visibility:hidden\">It went.</span>",
        "<span style=\"color:red; font-size:0px\">It went.</span>",
        "<p hidden>It went.</p>",
        "<style>.a { display: none }</style><p class=a>It went.</p>",
        "<style>/* It went. */</style>",
        "<!-- It went. -->",
        "<script>It went.</script>",
        "<![CDATA[It went.]]>",
        "<strike>It went.</strike>",
        "<p style='text-decoration: line-through'>It went.</p>",
        "<img src=x title='It went.'>",
    ] {
        let text = html(&format!("<p>Hello &amp; <b>good</b> day</p>{source}"));
        assert_eq!(
            (text.body().as_str(), text.joined(PartKind::Hidden).as_str()),
            ("Hello & good day", "It went."),
            "{source}"
        );
    }
    for source in [
        "<title>It went.</title>",
        "<table><caption>It went.</caption></table>",
        "<ol>It went.</ol>",
        "<img alt='It went.'>",
    ] {
        assert!(html(source).texts().any(|text| text.contains("It went.")), "{source}");
    }
}

#[test]
fn a_link_with_no_text_and_words_that_look_like_a_tag_are_kept() {
    for (source, hidden) in [
        (
            "<a href='https://example.net/list'><img src='https://example.net/a.png'></a>",
            "https://example.net/list",
        ),
        ("<img src='data:image/png;base64,AAAA'>", "data:image/png"),
        ("<I sent the list>", "I sent the list"),
        ("<a href='https://example.net/?a=1&amp;b=2'>Here</a><img src='https://example.net/pixel'>", ""),
    ] {
        assert_eq!(html(source).joined(PartKind::Hidden), hidden);
    }
}

#[test]
fn quotes_links_and_strikes_keep_their_marks() {
    let text = html("<a href='mailto:d@example.net'>Dana</a> <s>no</s><blockquote>a<br>b</blockquote>");
    assert_eq!(text.body(), "Dana <mailto:d@example.net> ~~no~~\n\n> a\n> b");
    assert_eq!(text.parts.len(), 1);
    assert_eq!(html("<td style='font-size:0px'><div style='font-size:13px'>Hi</div></td>").body(), "Hi");
}

#[test]
fn an_attachment_gives_its_type_size_and_text_but_not_its_name() {
    let raw = "Content-Type: multipart/mixed; boundary=b\n\n--b\n\nHi\n--b\nContent-Type: text/csv; name=fees.csv\n\na,1\n--b--\n";
    let text = parse(raw.as_bytes()).unwrap().text;
    assert_eq!((text.body(), text.joined(PartKind::Attachment)), ("Hi".to_owned(), "a,1".to_owned()));
    assert_eq!(text.files[0].to_string(), "[attachment: text/csv, 3 bytes]");
}

#[test]
fn the_author_is_charlie_only_with_gmails_proof_and_one_from() {
    let proof = "Authentication-Results: mx.google.com; dmarc=pass header.from=agent.example.com\n";
    for (headers, author) in [
        (format!("{proof}From: C <Charlie@agent.example.com>"), Some(Author::Charlie)),
        ("From: charlie@agent.example.com".to_owned(), Some(Author::Unverified)),
        (format!("{proof}From: charlie@agent.example.com\nFrom: x@example.net"), Some(Author::Unverified)),
        (format!("{proof}From: chas@agent.example.com"), Some(Author::Renamed)),
        ("From: chas@agent.example.com".to_owned(), None),
        (format!("{proof}From: \"charlie@agent.example.com\" <x@example.net>"), None),
    ] {
        let mail = parse(format!("{headers}\n\nHi").as_bytes()).unwrap();
        assert_eq!(mail.author(&"charlie@agent.example.com".parse().unwrap()).0, author, "{headers}");
    }
}

#[test]
fn only_headers_make_a_mail_a_notice() {
    for (headers, kind) in [
        ("From: MAILER-DAEMON@example.net", Some(Automatic::Bounce)),
        ("From: mailer-daemon@googlemail.com\nX-Failed-Recipients: a@example.net", Some(Automatic::Bounce)),
        ("From: mailer-daemon@googlemail.com\nSubject: Re: Hello", Some(Automatic::NotSent)),
        ("From: x@example.net\nReturn-Path: <>", Some(Automatic::Bounce)),
        ("From: postmaster@example.net\nSubject: Delivery delayed", Some(Automatic::Delay)),
        (
            "From: x@example.net\nReturn-Path: <>\nSubject: Automatic reply: hello",
            Some(Automatic::OutOfOffice),
        ),
        ("From: x@example.net\nAuto-Submitted: auto-generated", None),
    ] {
        let raw = format!("{headers}\n\nYour message could not be delivered.");
        assert_eq!(parse(raw.as_bytes()).unwrap().automatic, kind, "{headers}");
    }
}

#[test]
fn a_mail_past_a_limit_is_refused_and_never_cut() {
    let refusal = |raw: String| parse(raw.as_bytes()).unwrap_err();
    let in_html = |source: String| refusal(format!("Content-Type: text/html\n\n{source}"));
    assert_eq!(refusal(format!("Subject: {}\n\nHi", "a".repeat(9_000))), TooComplex::Subject);
    assert_eq!(refusal(format!("Subject: a\n\n{}", "a\n".repeat(200_001))), TooComplex::Lines);
    assert_eq!(refusal(format!("Subject: a\n\n{}", "a".repeat(5 << 20))), TooComplex::Text);
    assert_eq!(in_html("<div>".repeat(600)), TooComplex::HtmlDepth);
    assert_eq!(in_html(format!("<p {}>", "a=b ".repeat(600))), TooComplex::HtmlAttributes);
    let nested: String = (0..60)
        .map(|depth| format!("Content-Type: multipart/mixed; boundary=b{depth}\n\n--b{depth}\n"))
        .collect();
    assert_eq!(refusal(nested + "\nHi"), TooComplex::MimeDepth);
}

proptest! {
    #[test]
    fn no_mail_makes_the_reader_panic(
        kind in "text/(plain|html)|multipart/(mixed|alternative); boundary=b|message/rfc822",
        body in "(<[a-z/!]{1,10}>|<table><tr><td>|<ol start=9223372036854775807><li>|--b\n|\n|> |Event |7f3c9a2e-9b1d-4e2a-8c5f-2d1a0b3c4d5e|: |\\PC{0,4}){0,30}",
    ) {
        if let Ok(mail) = parse(format!("Content-Type: {kind}\n\n{body}").as_bytes()) {
            let reading = crate::reading::forms::classify(&mail.text, &Default::default());
            prop_assert!(reading.claims.is_empty() || body.contains("7f3c9a2e"));
        }
    }
}
