//! Whole mails. All are written for these tests.

use super::*;

fn html(source: &str) -> MailText {
    parse(format!("Content-Type: text/html; charset=utf-8\n\n{source}").as_bytes()).unwrap().text
}

#[test]
fn each_text_of_html_is_shown_or_hidden_or_markup() {
    use PartKind::{Body, Hidden, Markup};
    for (source, kind) in [
        ("<p style='color:#fff; font-size:0'>It went.</p>", Body),
        ("<style>.a { display: none }</style><p class=a>It went.</p>", Body),
        ("<table><caption>It went.</caption></table>", Body),
        ("<frameset>It went.", Body),
        ("<div style='DISPLAY : none !important'><p>It went.</div>", Hidden),
        ("<span style=\"visibility:hidden\">It went.</span>", Hidden),
        ("<b><div hidden></b>It went.</div>", Hidden),
        ("<title>It went.</title>", Hidden),
        ("<img src=x title='It went.'>", Hidden),
        ("<td alt='It went.'>", Hidden),
        ("<a href='It went.'><img></a>", Hidden),
        ("<img src='It went.", Hidden),
        ("<style>p > b { } /* It went. */</style>", Markup),
        ("<!-- It went. -->", Markup),
        ("<script>a < b; It went.</script>", Markup),
        ("<![CDATA[It went.]]>", Markup),
        ("<meta name=a content='It went.'>", Markup),
        ("<img src=x src='It went.'>", Markup),
        ("<p style='background: url(It went.)'>", Markup),
        ("</p It went.>", Markup),
    ] {
        let text = html(&format!("<p>Hello &amp; <b>good</b> day</p>{source}"));
        let holders: Vec<_> =
            text.parts.iter().filter(|part| part.text.contains("It went.")).map(|part| part.kind).collect();
        assert_eq!((holders, text.body().lines().next()), (vec![kind], Some("Hello & good day")), "{source}");
    }
    assert_eq!(html("<I sent the list>").joined(Hidden), "i sent the list");
    assert_eq!(html("<img src='data:image/png;base64,AAAA'>").joined(Hidden), "data:image/png");
}

#[test]
fn blocks_end_a_line_and_quotes_links_and_strikes_keep_their_marks() {
    let text = html(
        "<!DOCTYPE html><div dir=ltr class=a style='margin:0'><a href='mailto:d@example.net'>Dana</a> <s>no</s></div>\
         <blockquote type=cite>a<br>b</blockquote><table><td>c<td>d</table><ol start=2024><li><p>e</ol><pre>f\ng</pre>",
    );
    assert_eq!(text.body(), "Dana <mailto:d@example.net> ~~no~~\n\n> a\n> b\n\nc\n\nd\n\n- e\n\nf\ng");
    assert_eq!(text.parts.len(), 1);
    assert_eq!(html(&"<font size=2>a".repeat(600)).body().len(), 600);
    // The parser repeats this link in each paragraph.
    assert_eq!(html("<p><a href=https://example.net/>a<p>b<p>c").body().matches("example.net").count(), 1);
}

#[test]
fn the_names_of_the_sender_and_of_attachments_are_kept() {
    let raw = "From: =?utf-8?q?Zo=C3=AB?= <c@example.com> (sent)\nReply-To: d@example.net\n\
        Content-Type: multipart/mixed; boundary=b\n\n--b\n\nHi\n--b\nContent-Type: text/csv; name=fees.csv\n\na,1\n--b--\n";
    let text = parse(raw.as_bytes()).unwrap().text;
    let kinds = [PartKind::Body, PartKind::Attachment, PartKind::DisplayName, PartKind::ReplyTo];
    assert_eq!(kinds.map(|kind| text.joined(kind)), ["Hi", "a,1", "Zoë (sent)", "d@example.net"]);
    assert_eq!(text.files[0].to_string(), "[attachment: fees.csv, text/csv, 3 bytes]");
    assert_eq!(parse(b"From: c@example.com\nReply-To: <C@example.com>\n\n").unwrap().text.parts, []);
}

#[test]
fn a_second_text_part_is_shown_only_where_it_differs() {
    let mut text = MailText::of_body("Hello, **Paul**.\n\nIt is done.");
    text.parts.push(TextPart { kind: PartKind::Alternative, text: "Hello Paul. It\nis done.".to_owned() });
    assert_eq!(text.distinct_parts().len(), 1);
    text.parts[1].text = "Hello, Paul.\nIt is not done.".to_owned();
    assert_eq!(text.distinct_parts()[1].text, "It is not done.");
}

#[test]
fn the_author_is_charlie_only_with_gmails_proof_and_one_from() {
    let proof = "Authentication-Results: mx.google.com; dmarc=pass header.from=agent.example.com\n";
    for (headers, author) in [
        (format!("{proof}From: C <Charlie@agent.example.com>"), Some(Author::Charlie)),
        ("From: charlie@agent.example.com".to_owned(), Some(Author::Unverified)),
        (format!("{proof}From: charlie@agent.example.com\nFrom: x@example.net"), Some(Author::Unverified)),
        (format!("{proof}From: chas@agent.example.com"), Some(Author::Renamed)),
        (format!("{proof}From: charlie@notify.agent.example.com"), Some(Author::Renamed)),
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
    assert_eq!(refusal(format!("Subject: {}\n\nHi", "a".repeat(9_000))), TooComplex::HeaderLine);
    assert_eq!(refusal(format!("Subject: a\n\n{}", "a\n".repeat(200_001))), TooComplex::Lines);
    assert_eq!(refusal(format!("Subject: a\n\n{}", "A. ".repeat(200_001))), TooComplex::Lines);
    assert_eq!(refusal(format!("Subject: a\n\n{}", "a-".repeat(850_001))), TooComplex::Words);
    assert_eq!(refusal(format!("Subject: a\n\n{}", "a".repeat(5 << 20))), TooComplex::Text);
    assert_eq!(in_html("<span>".repeat(7_000)), TooComplex::HtmlDepth);
    assert_eq!(in_html(format!("<p {}>", "a=b ".repeat(300_001))), TooComplex::HtmlPieces);
    let nested: String = (0..60)
        .map(|depth| format!("Content-Type: multipart/mixed; boundary=b{depth}\n\n--b{depth}\n"))
        .collect();
    assert_eq!(refusal(nested + "\nHi"), TooComplex::MimeDepth);
}

#[test]
fn text_outside_the_parts_is_markup() {
    let raw = "Content-Type: multipart/mixed; boundary=\"--b\"\n\nBefore.\n----b\n\nHello.\n----b\nBetween.\n----b--\nAfter.\n";
    let text = parse(raw.as_bytes()).unwrap().text;
    assert_eq!(
        (text.body(), text.joined(PartKind::Markup)),
        ("Hello.".into(), "Before.\nBetween.\nAfter.".into())
    );
}

/// Fuzzing found that `mail-parser` loses its place here, and panics if its debug assertions are on.
#[test]
fn a_mail_attached_to_an_attached_mail_loses_nothing_after_it() {
    let raw = "Content-Type: multipart/mixed; boundary=b\n\n--b\nContent-Type: message/rfc822\n\n\
        Content-Type: message/rfc822\n\n\n--b\n\nLater words.\n--b--\n";
    assert!(parse(raw.as_bytes()).unwrap().mentions("Later words."));
}
