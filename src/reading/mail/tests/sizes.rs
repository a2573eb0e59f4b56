//! Large mail is read, and mail beyond any real reply is refused by name.

use super::*;

#[test]
fn a_large_attachment_or_embedded_image_is_no_obstacle() {
    let payload = "QUJD".repeat(limits::TEXT_BYTES / 4 + 1);
    let file = format!("Content-Type: application/pdf\nContent-Transfer-Encoding: base64\n\n{payload}");
    assert_eq!(ack(&multipart("mixed", &["\nACK $ID", &file])), Ack::Yes);
    assert_eq!(
        html::without_embedded_data("<img src=\"data:image/png;base64,QUJD\nQQ==\">a"),
        "<img src=\"data:image/png;base64,\">a"
    );
}

#[test]
fn attached_mail_is_not_opened_however_deep_it_goes() {
    let raw = format!("{}\nneedle", "Content-Type: message/rfc822\n\n".repeat(50_000));
    assert_eq!(try_read(&raw).unwrap().attachments, 1);
    assert!(mentions(raw.as_bytes(), "needle").has_needle);
}

#[test]
fn each_limit_refuses_by_name() {
    let html = |markup: String| format!("Content-Type: text/html\n\n{markup}");
    let nested =
        (0..1_000).map(|level| format!("Content-Type: multipart/mixed; boundary=b{level}\n\n--b{level}\n"));
    let attributes: String = (0..1_000).map(|number| format!(" a{number}=\"<b>\"")).collect();
    let cases = [
        (nested.collect(), TooComplex::MimeDepth),
        (
            format!("Content-Type: multipart/mixed; boundary=b\n\n{}", "--b\n\n".repeat(3_000)),
            TooComplex::MimeParts,
        ),
        (format!("X: {}\n\n", "a".repeat(limits::HEADER_BYTES)), TooComplex::Headers),
        (format!("A: b{}", "\n".repeat(limits::LINES + 4)), TooComplex::Lines),
        (html("<b><div>".repeat(1_000)), TooComplex::HtmlDepth),
        (html(format!("<!-- <a b=' --><p{attributes}>")), TooComplex::HtmlAttributes),
        ("a:\n".repeat(limits::RAW_LINES + 1), TooComplex::RawLines),
    ];
    for (raw, limit) in cases {
        assert_eq!(try_read(&raw).err(), Some(limit));
    }
}
