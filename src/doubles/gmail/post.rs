//! Carries mail into the mailboxes, stamped as Gmail stamps it.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::mailbox::{Label, Mailbox, MessageId};
use crate::{
    doubles::{
        ACCOUNT, SECOND_ACCOUNT,
        http::ApiError,
        mail::{self, Mail},
    },
    support::clock::{Shift, TimeScale},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    Operator,
    Second,
}

impl Owner {
    pub const BOTH: [Self; 2] = [Self::Operator, Self::Second];

    pub fn address(self) -> &'static str {
        match self {
            Self::Operator => ACCOUNT,
            Self::Second => SECOND_ACCOUNT,
        }
    }
}

/// How a mail arrives.
#[derive(Clone, Copy)]
pub struct Arrival {
    /// Its `internalDate`, and the time in its `Received` header.
    pub date: Timestamp,
    pub stamped: Timestamp,
    pub folder: Label,
    /// Whether the sender's domain vouches for it.
    pub verified: bool,
}

impl Arrival {
    pub fn at(date: Timestamp) -> Self {
        Self { date, stamped: date, folder: Label::Inbox, verified: true }
    }
}

pub struct Gmail {
    pub mailboxes: [Mailbox; 2],
    pub(super) scale: TimeScale,
    /// How old a message must be before a search finds it.
    pub(super) search_lag: SignedDuration,
    stored: u64,
}

impl Gmail {
    pub fn new(scale: TimeScale, search_lag: SignedDuration) -> Self {
        let mailboxes = [Mailbox::new(ACCOUNT, 840_000), Mailbox::new(SECOND_ACCOUNT, 5_000)];
        Self { mailboxes, scale, search_lag: scale.apply(search_lag), stored: 0 }
    }

    pub fn mailbox(&self, owner: Owner) -> &Mailbox {
        &self.mailboxes[owner as usize]
    }

    pub fn mailbox_mut(&mut self, owner: Owner) -> &mut Mailbox {
        &mut self.mailboxes[owner as usize]
    }

    /// Fills the operator's mailbox with `count` copies of `samples`, the newest a day old.
    pub fn add_old(&mut self, samples: &[Arc<Mail>], count: usize, now: Timestamp) {
        let mut date = now.minus(SignedDuration::from_hours(24));
        for mail in samples.iter().cycle().take(count) {
            let (id, label) =
                (self.new_id(date), if mail.from == ACCOUNT { Label::Sent } else { Label::Inbox });
            self.mailbox_mut(Owner::Operator).add_old(id, mail.clone(), label, date);
            date = date.minus(SignedDuration::from_mins(30));
        }
    }

    pub fn save_draft(&mut self, mail: Mail, date: Timestamp) {
        let id = self.new_id(date);
        self.mailbox_mut(Owner::Operator).save_draft(id, mail, date);
    }

    /// Scheduled mail has no label, and bears the date on which it is to go.
    pub fn schedule(&mut self, mail: Mail, now: Timestamp) {
        let (id, date) = (self.new_id(now), now.plus(SignedDuration::from_hours(24)));
        self.mailbox_mut(Owner::Operator).add(id, Arc::new(mail), Vec::new(), date);
    }

    /// The mail as it leaves `messages.send`: Gmail sets the Message-ID, and the sender if that is not the user.
    pub fn accept(&self, owner: Owner, mail: &Mail, now: Timestamp) -> Result<Mail, ApiError> {
        if mail.recipients.is_empty() {
            return Err(ApiError::new(400, "invalidArgument", "Recipient address required"));
        }
        // A comma that is not within quotes ends an address, so a name that has one leaves a piece with no address.
        let unquoted: String = mail.header("To").unwrap_or_default().split('"').step_by(2).collect();
        if unquoted.split(',').any(|piece| !piece.contains(['@', ';']) && !piece.trim().is_empty()) {
            return Err(ApiError::new(400, "invalidArgument", "Invalid To header"));
        }
        let date = mail::date(now);
        let mut on_top = format!(
            "Received: from 1 named unknown by gmailapi.google.com with HTTPREST; {date}\n\
             Message-ID: <CAsim{:x}@mail.gmail.example.com>\n",
            self.stored
        );
        let mut removed = vec!["Message-ID"];
        if mail.header("Date").is_none() {
            on_top += &format!("Date: {date}\n");
        }
        if mail.from != owner.address() {
            on_top += &format!("From: {}\n", owner.address());
            removed.push("From");
        }
        Ok(mail.restamped(&on_top, &removed))
    }

    /// Delivers the notice that follows a send when the account is over its limit, in the thread of that mail.
    pub fn say_not_sent(&mut self, sent: Option<&Mail>, now: Timestamp) {
        let header = |name| sent.and_then(|sent| sent.header(name)).unwrap_or_default();
        let (subject, id, date) = (header("Subject"), header("Message-ID"), mail::date(now));
        let notice = format!(
            "From: Mail Delivery Subsystem <mailer-daemon@googlemail.com>\r\nTo: {ACCOUNT}\r\n\
             Subject: Re: {subject}\r\nDate: {date}\r\nMessage-ID: <notice-{}@mx.example.com>\r\n\
             In-Reply-To: {id}\r\nReferences: {id}\r\nContent-Type: text/plain; charset=UTF-8\r\n\r\n\
             You have reached a limit for sending mail. Your message was not sent.\r\n",
            self.stored
        );
        self.deliver(&Arc::new(Mail::parse(notice.into())), Arrival::at(now));
    }

    /// Stores a copy in the mailbox of the sender and of each recipient. The sender's comes first.
    pub fn deliver(&mut self, mail: &Arc<Mail>, arrival: Arrival) -> Vec<(Owner, MessageId)> {
        let mut owners = Owner::BOTH;
        owners.sort_by_key(|owner| owner.address() != mail.from);
        let mut copies: Vec<_> =
            owners.into_iter().filter_map(|owner| Some((owner, self.store(owner, mail, arrival)?))).collect();
        let is_filtered = self.mailbox(Owner::Operator).filters.iter().any(|to| to == SECOND_ACCOUNT);
        if is_filtered && mail.from != ACCOUNT && matches!(copies[..], [(Owner::Operator, _)]) {
            let mut forwarded =
                mail.restamped(&format!("X-Forwarded-For: {ACCOUNT} {SECOND_ACCOUNT}\n"), &[]);
            forwarded.recipients = vec![SECOND_ACCOUNT.to_owned()];
            copies.extend(
                self.store(Owner::Second, &Arc::new(forwarded), arrival).map(|id| (Owner::Second, id)),
            );
        }
        copies
    }

    fn store(&mut self, owner: Owner, mail: &Arc<Mail>, arrival: Arrival) -> Option<MessageId> {
        let recipient = mail.recipients.iter().find(|address| self.mailbox(owner).receives(address));
        let folder = if arrival.folder == Label::Spam { Label::Spam } else { Label::Inbox };
        let (copy, labels) = match (mail.from == owner.address() && arrival.verified, recipient) {
            (false, None) => return None,
            (true, None) => (mail.clone(), vec![Label::Sent]),
            (true, Some(_)) => (mail.clone(), vec![Label::Unread, Label::Sent, folder]),
            (false, Some(recipient)) => {
                let copy = mail.restamped(&transit_headers(&mail.from, recipient, arrival), &["Bcc"]);
                (Arc::new(copy), vec![Label::Unread, folder])
            }
        };
        let id = self.new_id(arrival.date);
        let mailbox = self.mailbox_mut(owner);
        mailbox.add(id, copy, labels, arrival.date);
        if arrival.folder == Label::Trash {
            mailbox.trash(id);
        }
        Some(id)
    }

    fn new_id(&mut self, date: Timestamp) -> MessageId {
        self.stored += 1;
        MessageId((date.as_millisecond().max(0).unsigned_abs() << 20) | (self.stored & 0xf_ffff))
    }
}

fn transit_headers(from: &str, recipient: &str, arrival: Arrival) -> String {
    let domain = from.rsplit('@').next().unwrap_or_default();
    let results = match arrival.verified {
        true => format!(
            "dkim=pass header.i=@{domain} header.s=s1 header.b=c2lnbmVk;\n       \
             spf=pass (google.com: domain of {from} designates 192.0.2.25 as permitted sender) \
             smtp.mailfrom={from};\n       \
             dmarc=pass (p=NONE sp=NONE dis=NONE) header.from={domain}"
        ),
        false => format!(
            "spf=softfail (google.com: 192.0.2.25 is not a permitted sender) smtp.mailfrom={from};\n       \
             dmarc=fail (p=NONE sp=NONE dis=NONE) header.from={domain}"
        ),
    };
    format!(
        "Delivered-To: {recipient}\n\
         Return-Path: <{from}>\n\
         Received: from out.{domain} (out.{domain}. [192.0.2.25])\n        \
         by mx.google.com with ESMTPS; {}\n\
         Authentication-Results: mx.google.com;\n       {results}\n",
        mail::date(arrival.stamped)
    )
}
