//! Writes mail as a mail client would: replies with their quote, letters and bounces.

use jiff::Timestamp;
use mail_builder::{
    MessageBuilder,
    headers::{content_type::ContentType, raw::Raw},
    mime::MimePart,
};

use super::Trigger;
use crate::doubles::{
    ACCOUNT, CHARLIE,
    mail::Mail,
    script::{Quote, ScriptedMail, ScriptedReply},
};

/// All that one mail is written from, besides its script.
pub struct Composer<'a> {
    pub trigger: &'a Trigger,
    /// The link to the file that Charlie made last.
    pub link: String,
    pub date: Timestamp,
    /// Makes the Message-ID and the MIME boundary unique, and the same in every run.
    pub serial: u64,
}

impl Composer<'_> {
    pub fn fill(&self, template: &str) -> String {
        self.trigger.fill(template, &self.link)
    }

    pub fn reply(&self, reply: &ScriptedReply) -> Mail {
        let request = self.trigger.request.as_deref();
        let from = self.fill(&reply.from);
        let mut builder = self.start(&from).from(("Charlie", from.as_str()));
        builder = builder.to(request.map_or(ACCOUNT, |request| &request.from));
        if let Some(cc) = &reply.cc {
            builder = builder.cc(self.fill(cc));
        }
        builder = match &reply.subject {
            Some(subject) => builder.subject(self.fill(subject)),
            None => {
                let subject = request.map(|request| request.subject.as_str()).unwrap_or_default();
                self.in_thread(builder).subject(format!("Re: {subject}"))
            }
        };
        if reply.auto_submitted {
            builder = builder.header("Auto-Submitted", Raw::new("auto-replied"));
        }
        let text = self.fill(&reply.text);
        let body = match reply.html_only {
            true => MimePart::new("text/html", html(&text, request)),
            false => MimePart::new("text/plain", plain(&text, request, reply.quote) + "\n"),
        };
        let others =
            reply.parts.iter().map(|part| MimePart::new(part.media_type.clone(), self.fill(&part.text)));
        let body = match reply.parts.is_empty() {
            true => body,
            false => {
                let kind = ContentType::new(format!("multipart/{}", reply.multipart))
                    .attribute("boundary", "=_parts");
                MimePart::new(kind, [body].into_iter().chain(others).collect::<Vec<_>>())
            }
        };
        let attachment = reply.attachment.as_ref().map(|text| ("attachment.txt", self.fill(text)));
        finish(builder.body(self.with_attachment(body, attachment)))
    }

    pub fn letter(&self, letter: &ScriptedMail) -> Mail {
        let from = self.fill(&letter.from);
        let mut builder = self.start(&from).from(from.as_str()).header("To", Raw::new(self.fill(&letter.to)));
        if let Some(cc) = &letter.cc {
            builder = builder.cc(self.fill(cc));
        }
        if let Some(bcc) = &letter.bcc {
            builder = builder.bcc(self.fill(bcc));
        }
        let body = MimePart::new("text/plain", self.fill(&letter.text) + "\n");
        let attachment =
            letter.attachment.then(|| ("PRIVATE-list.csv", "PRIVATE-row,Eleanor,4200\n".to_owned()));
        finish(builder.subject(self.fill(&letter.subject)).body(self.with_attachment(body, attachment)))
    }

    pub fn bounce(&self) -> Mail {
        const DAEMON: &str = "mailer-daemon@mx.example.net";
        let status = format!(
            "Reporting-MTA: dns; mx.example.net\r\n\r\nFinal-Recipient: rfc822; {CHARLIE}\r\nAction: failed\r\n\
             Status: 5.1.1\r\nDiagnostic-Code: smtp; 550 5.1.1 no such user\r\n"
        );
        let returned = self.trigger.request.as_ref().map(|request| request.raw.clone()).unwrap_or_default();
        let parts = vec![
            MimePart::new("text/plain", format!("Your message was not delivered to {CHARLIE}.\n")),
            MimePart::new("message/delivery-status", status).transfer_encoding("7bit"),
            MimePart::new("message/rfc822", returned).transfer_encoding("8bit"),
        ];
        let kind = self.multipart("multipart/report").attribute("report-type", "delivery-status");
        let builder =
            self.in_thread(self.start(DAEMON)).from(("Mail Delivery Subsystem", DAEMON)).to(ACCOUNT);
        let builder = builder
            .subject("Delivery Status Notification (Failure)")
            .header("Auto-Submitted", Raw::new("auto-replied"))
            .header("X-Failed-Recipients", Raw::new(CHARLIE));
        finish(builder.body(MimePart::new(kind, parts)))
    }

    fn start<'x>(&self, from: &str) -> MessageBuilder<'x> {
        let domain = from.rsplit('@').next().unwrap_or_default();
        MessageBuilder::new().message_id(format!("m{}@{domain}", self.serial)).date(self.date.as_second())
    }

    fn in_thread<'x>(&self, builder: MessageBuilder<'x>) -> MessageBuilder<'x> {
        match self.trigger.request.as_ref().and_then(|request| request.header("Message-ID")) {
            Some(id) => {
                let id = id.trim_matches(['<', '>']);
                builder.in_reply_to(id.to_owned()).references(id.to_owned())
            }
            None => builder,
        }
    }

    fn with_attachment<'x>(&self, body: MimePart<'x>, attachment: Option<(&'x str, String)>) -> MimePart<'x> {
        let Some((name, text)) = attachment else { return body };
        let parts = vec![body, MimePart::new("text/plain", text).attachment(name)];
        MimePart::new(self.multipart("multipart/mixed"), parts)
    }

    fn multipart(&self, kind: &'static str) -> ContentType<'static> {
        let boundary = format!("=_part_{}", self.serial);
        ContentType::new(kind).attribute("boundary", boundary)
    }
}

fn finish(builder: MessageBuilder) -> Mail {
    // Writing to memory cannot fail.
    Mail::parse(builder.write_to_vec().unwrap_or_default())
}

fn attribution(request: &Mail) -> String {
    format!("On {}, <{}> wrote:", request.header("Date").unwrap_or("an earlier day"), request.from)
}

fn plain(text: &str, request: Option<&Mail>, quote: Quote) -> String {
    let Some(request) = request else { return text.to_owned() };
    let quoted = request.text.lines().map(|line| format!("> {line}"));
    let lines: Vec<String> = [attribution(request)].into_iter().chain(quoted).collect();
    let (above, below) = lines.split_at(match quote {
        Quote::None => return text.to_owned(),
        Quote::Below => 0,
        Quote::Above => lines.len(),
        Quote::Around => lines.len() - 1,
    });
    [above.join("\n").as_str(), text, &below.join("\n")].join("\n\n").trim().to_owned()
}

fn html(text: &str, request: Option<&Mail>) -> String {
    let escape = |text: &str| text.replace('&', "&amp;").replace('<', "&lt;").replace('\n', "<br>\n");
    let quote = request.map(|request| {
        let (attribution, quoted) = (escape(&attribution(request)), escape(&request.text));
        format!(
            "<div class=\"gmail_quote\"><div class=\"gmail_attr\">{attribution}</div>\n\
             <blockquote class=\"gmail_quote\">{quoted}</blockquote></div>"
        )
    });
    format!("<div dir=\"ltr\">{}</div><br>\n{}\n", escape(text), quote.unwrap_or_default())
}
