//! Who a mail is from.

use super::{Automatic::*, *};

#[test]
fn only_one_exact_address_is_charlie() {
    let sender = |from: &str| {
        let proof = "Authentication-Results: mx.google.com; dkim=pass header.d=example.com";
        try_read(&format!("{proof}\nFrom: {from}\n\nHi")).unwrap().sender
    };
    assert_eq!(sender("\"Agent, Charlie\"\n <CHARLIE@agent.example.com> (AI)"), Sender::Charlie);
    assert_eq!(sender("charlie@agent.example.com, eve@example.com"), Sender::Unverified);
    assert_eq!(sender("eve@example.com\nFrom: charlie@agent.example.com"), Sender::Unverified);
    assert_eq!(sender("charlie@agent.example.com <eve@example.com>"), Sender::Other);
    assert_eq!(sender("charlie+x@agent.example.com"), Sender::Other);
    assert_eq!(sender("=?utf-8?q?=3Ccharlie=40agent.example.com=3E?= <eve@example.com>"), Sender::Other);
}

#[test]
fn threading_headers_lose_their_brackets() {
    let reply = try_read("Message-ID: <m@example.com>\nIn-Reply-To: <b@example.com>\nReferences: <a@example.com>\n <b@example.com>\n\n").unwrap();
    assert_eq!(reply.message_id.as_deref(), Some("m@example.com"));
    assert_eq!(reply.references, ["b@example.com", "a@example.com"]);
}

#[test]
fn notices_are_known_without_a_report_part() {
    let cases = [
        ("From: MAILER-DAEMON\nSubject: failure notice\n\nSorry.", Bounce),
        ("From: postmaster@example.net\nSubject: Re: hi\n\nYour message could not be delivered.", Bounce),
        ("From: gateway@example.net\nSubject: Unzustellbar: hi\n\n$EVENT", Bounce),
        ("From: gateway@example.net\nReturn-Path: <>\nSubject: hi\n\n550 5.1.1 no such user", Bounce),
        (
            "From: mailer-daemon@example.net\nSubject: Warning\n\nNot yet been delivered. We will retry.",
            Delay,
        ),
        ("From: mailer-daemon@example.net\nSubject: Oops\n\nDelayed too long; giving up.", Bounce),
    ];
    for (raw, kind) in cases {
        let headers: Vec<_> = Part::parse(raw.as_bytes(), &mut Budget::default()).unwrap().headers;
        assert!(looks_like_bounce(&headers), "{raw}");
        assert_eq!(try_read(raw).unwrap().automatic, Some(kind), "{raw}");
    }
    assert!(!looks_like_bounce(&[
        ("From".into(), "eve@example.com".into()),
        ("Subject".into(), "Lunch".into())
    ]));
}

#[test]
fn charlies_address_sends_both_notices_and_real_replies() {
    let cases = [
        ("Subject: Abwesenheitsnotiz: hi\n\nEvent $ID: received.", Some(OutOfOffice)),
        (
            "Subject: Re: hi\nAuto-Submitted: auto-replied\n\nI'm currently out of the office.",
            Some(OutOfOffice),
        ),
        ("Subject: Re: hi\nX-Autoreply: yes\n\nBack on Monday.", Some(OutOfOffice)),
        ("Subject: Gelesen: hi\n\n$ID", Some(ReadReceipt)),
        ("Subject: Undeliverable: hi\n\n$EVENT", Some(Bounce)),
        ("Subject: Undeliverable: hi\nReturn-Path: <>\n\nEvent $ID: ACK", Some(Bounce)),
        ("Subject: Re: hi\nAuto-Submitted: auto-replied\nReturn-Path: <>\n\nACK $ID", None),
        (
            "Subject: Re: hi\nAuto-Submitted: auto-replied\n\nEvent $ID: blocked - Eleanor is out of the office",
            None,
        ),
        ("Subject: Delivery failed\n\nEvent $ID: blocked - the SOW could not be delivered", None),
        (
            "Subject: Re: vacation plans\nAuto-Submitted: auto-generated\n\nThe event asked for the list.",
            None,
        ),
    ];
    for (rest, kind) in cases {
        let reply = try_read(&format!("{VERIFIED}{rest}")).unwrap();
        assert_eq!((reply.automatic, reply.sender == Sender::Charlie), (kind, kind.is_none()), "{rest}");
    }
}
