//! The calls of the Gmail API.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde_json::{Value, json};
use wiremock::ResponseTemplate;

use super::{
    mailbox::{Change, Label, Mailbox, Message, MessageId},
    post::{Gmail, Owner},
    render::{self, Format},
    search::Search,
};
use crate::{
    doubles::{
        ALIAS, SEND_AS,
        http::{ApiError, Parameters, Response, ok, unless_empty},
        paging::{Cursor, Pager},
    },
    support::clock::Shift,
};

const LARGEST_PAGE: usize = 500;
const SYSTEM_LABELS: [Label; 6] =
    [Label::Inbox, Label::Sent, Label::Draft, Label::Spam, Label::Trash, Label::Unread];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum GmailCall<'a> {
    Profile,
    Send,
    History,
    Messages,
    Message(&'a str),
    Threads,
    Thread(&'a str),
    Labels,
    Drafts,
    Filters,
    AutoForwarding,
    ForwardingAddresses,
    SendAs,
    Vacation,
}

impl GmailCall<'_> {
    fn units(self, query: &Parameters) -> u64 {
        match self {
            Self::Profile | Self::Filters | Self::AutoForwarding | Self::ForwardingAddresses => 1,
            Self::Labels | Self::SendAs | Self::Vacation => 1,
            Self::History => 2,
            Self::Threads => 10,
            Self::Messages | Self::Drafts => 5,
            Self::Message(_) if query.get("format") == Some("raw") => 60,
            Self::Message(_) => 20,
            Self::Thread(_) => 40,
            Self::Send => 100,
        }
    }
}

impl Gmail {
    /// Charges a call to its user, and refuses it once the minute's quota is spent.
    pub fn charge(
        &mut self,
        owner: Owner,
        call: GmailCall,
        query: &Parameters,
        now: Timestamp,
    ) -> Result<(), ApiError> {
        let minute = self.scale.secs(60);
        match self.mailbox_mut(owner).meter.spend(call.units(query), now, minute) {
            true => Ok(()),
            false => Err(ApiError::new(
                403,
                "rateLimitExceeded",
                "Quota exceeded for queries per minute per user.",
            )),
        }
    }

    /// Answers any call but `Send`, which moves more than Gmail.
    pub fn read(
        &self,
        owner: Owner,
        call: GmailCall,
        query: &Parameters,
        pager: &mut Pager,
        now: Timestamp,
    ) -> Response {
        let mailbox = self.mailbox(owner);
        match call {
            GmailCall::Send => Err(ApiError::of_status(404)),
            GmailCall::Profile => ok(json!({
                "emailAddress": mailbox.address,
                "messagesTotal": mailbox.messages.len(),
                "historyId": mailbox.history_id.to_string(),
            })),
            GmailCall::History => history(mailbox, query, pager),
            GmailCall::Messages => self.messages(mailbox, query, pager, now),
            GmailCall::Message(id) => {
                let message = mailbox.messages.get(&parse_id(id)?).ok_or(ApiError::of_status(404))?;
                ok(render::message(message, &Format::read(query)?))
            }
            GmailCall::Thread(id) => thread(mailbox, parse_id(id)?, query),
            GmailCall::Threads => self.threads(mailbox, query, pager, now),
            GmailCall::Labels => ok(json!({"labels": SYSTEM_LABELS.map(label)})),
            GmailCall::Drafts => drafts(mailbox, query, pager),
            GmailCall::Filters => {
                list_or_no_content("filter", mailbox.filters.iter().enumerate().map(filter))
            }
            GmailCall::AutoForwarding if !mailbox.may_forward => Err(ApiError::of_status(400)),
            GmailCall::ForwardingAddresses if !mailbox.may_forward => {
                Err(ApiError::new(400, "failedPrecondition", "Forwarding features disabled by administrator"))
            }
            GmailCall::AutoForwarding => ok(match &mailbox.auto_forwarding {
                Some(to) => json!({"enabled": true, "emailAddress": to, "disposition": "leaveInInbox"}),
                None => json!({"enabled": false}),
            }),
            GmailCall::SendAs => {
                let alias = |(address, status)| json!({"sendAsEmail": address, "treatAsAlias": address != SEND_AS, "verificationStatus": status});
                let added = mailbox.send_as.iter().map(|address| (address.as_str(), "pending"));
                let verified = [(ALIAS, "accepted"), (SEND_AS, "accepted")];
                let aliases = verified.into_iter().filter(|_| owner == Owner::Operator).chain(added);
                let primary = json!({"sendAsEmail": mailbox.address, "isPrimary": true, "isDefault": true});
                let all: Value = [primary].into_iter().chain(aliases.map(alias)).collect();
                ok(json!({"sendAs": all}))
            }
            GmailCall::Vacation => ok(json!({
                "enableAutoReply": mailbox.is_on_vacation,
                "responseBodyPlainText": mailbox.is_on_vacation.then_some("PRIVATE-body: Eleanor, Tomas"),
            })),
            GmailCall::ForwardingAddresses => {
                let addresses = mailbox.filters.iter().chain(&mailbox.auto_forwarding);
                let entry = |to| json!({"forwardingEmail": to, "verificationStatus": "accepted"});
                list_or_no_content("forwardingAddresses", addresses.map(entry))
            }
        }
    }

    /// The answer to a send, which names the sender's own copy.
    pub fn receipt(&self, owner: Owner, id: MessageId) -> Response {
        let message = self.mailbox(owner).messages.get(&id).ok_or(ApiError::of_status(500))?;
        let mut body = render::ids(message.id, message.thread);
        body["labelIds"] = json!(message.labels);
        ok(body)
    }

    /// The messages that a listing asks for, newest first, each with its key for paging.
    fn matching<'m>(
        &self,
        mailbox: &'m Mailbox,
        query: &Parameters,
        now: Timestamp,
    ) -> Result<impl Iterator<Item = (u64, &'m Message)>, ApiError> {
        let text = query.get("q").unwrap_or_default().trim();
        let search = Search::parse(text, now);
        let labels: Option<Vec<Label>> = query.all("labelIds").map(Label::named).collect();
        let labels = labels.ok_or_else(|| ApiError::invalid("labelIds"))?;
        let is_hidden = |label: &Label| matches!(label, Label::Spam | Label::Trash);
        let shows_all = query.parsed("includeSpamTrash")?.unwrap_or(false)
            || search.asks_for_spam_or_trash()
            || labels.iter().any(is_hidden);
        let indexed = now.minus(self.search_lag);

        let found = mailbox.messages.values().rev().filter(move |message| {
            (text.is_empty() || message.id.arrival() <= indexed)
                && (shows_all || !message.labels.iter().any(is_hidden))
                && labels.iter().all(|label| message.labels.contains(label))
                && search.matches(message)
        });
        Ok(found.map(|message| (u64::MAX - message.id.0, message)))
    }

    fn threads(&self, mailbox: &Mailbox, query: &Parameters, pager: &mut Pager, now: Timestamp) -> Response {
        let mut seen = BTreeSet::new();
        let newest = self.matching(mailbox, query, now)?.filter(|(_, message)| seen.insert(message.thread));
        let page = pager.page(Cursor::read(query, "maxResults", LARGEST_PAGE)?, newest);
        let threads = page.items.iter().map(|message| {
            let shown = render::message(message, &Format::Minimal);
            json!({"id": shown["threadId"], "snippet": shown["snippet"], "historyId": shown["historyId"]})
        });
        ok(json!({
            "threads": unless_empty(threads),
            "nextPageToken": page.next_token,
            "resultSizeEstimate": page.items.len(),
        }))
    }

    fn messages(&self, mailbox: &Mailbox, query: &Parameters, pager: &mut Pager, now: Timestamp) -> Response {
        let newest_first = self.matching(mailbox, query, now)?;
        let page = pager.page(Cursor::read(query, "maxResults", LARGEST_PAGE)?, newest_first);
        ok(json!({
            "messages": unless_empty(page.items.iter().map(|message| render::ids(message.id, message.thread))),
            "nextPageToken": page.next_token,
            "resultSizeEstimate": page.items.len(),
        }))
    }
}

fn history(mailbox: &Mailbox, query: &Parameters, pager: &mut Pager) -> Response {
    let start: u64 = query.parsed("startHistoryId")?.ok_or_else(|| ApiError::invalid("startHistoryId"))?;
    if !(mailbox.oldest_history_id..=mailbox.history_id).contains(&start) {
        return Err(ApiError::of_status(404));
    }
    let types: Vec<&str> = query.all("historyTypes").collect();
    let label =
        query.get("labelId").map(|name| Label::named(name).ok_or_else(|| ApiError::invalid("labelId")));
    let label = label.transpose()?;
    let newer = mailbox.history.iter().skip(mailbox.history.partition_point(|record| record.id <= start));
    let wanted = newer.filter(|record| {
        let kind = match record.change {
            Change::Added => "messageAdded",
            Change::Deleted => "messageDeleted",
            Change::Labelled(_) => "labelAdded",
        };
        (types.is_empty() || types.contains(&kind))
            && label.is_none_or(|label| record.labels.contains(&label))
    });
    let cursor = Cursor::read(query, "maxResults", LARGEST_PAGE)?;
    let page = pager.page(cursor, wanted.map(|record| (record.id, record)));
    ok(json!({
        "history": unless_empty(page.items.into_iter().map(render::record)),
        "nextPageToken": page.next_token,
        "historyId": mailbox.history_id.to_string(),
    }))
}

fn thread(mailbox: &Mailbox, id: MessageId, query: &Parameters) -> Response {
    let format = Format::read(query)?;
    if matches!(format, Format::Raw) {
        return Err(ApiError::invalid("format"));
    }
    let messages: Vec<_> =
        mailbox.messages.range(id..).map(|(_, one)| one).filter(|one| one.thread == id).collect();
    let history_id =
        messages.iter().map(|message| message.history_id).max().ok_or(ApiError::of_status(404))?;
    let messages: Vec<Value> = messages.iter().map(|message| render::message(message, &format)).collect();
    ok(json!({"id": id.to_string(), "historyId": history_id.to_string(), "messages": messages}))
}

fn drafts(mailbox: &Mailbox, query: &Parameters, pager: &mut Pager) -> Response {
    let drafts = (1..).zip(&mailbox.drafts).filter_map(|(number, (_, id))| {
        let message = render::ids(*id, mailbox.messages.get(id)?.thread);
        Some((number, json!({"id": format!("r-{number}"), "message": message})))
    });
    let page = pager.page(Cursor::read(query, "maxResults", LARGEST_PAGE)?, drafts);
    ok(json!({
        "resultSizeEstimate": page.items.len(),
        "drafts": unless_empty(page.items),
        "nextPageToken": page.next_token,
    }))
}

fn label(label: Label) -> Value {
    json!({"id": label, "name": label, "type": "system"})
}

fn filter((number, to): (usize, &String)) -> Value {
    json!({"id": format!("ANe1Bm{number}"), "criteria": {"query": "PRIVATE-clients"}, "action": {"forward": to}})
}

fn list_or_no_content(key: &str, items: impl Iterator<Item = Value>) -> Response {
    match unless_empty(items) {
        Value::Null => Ok(ResponseTemplate::new(204)),
        items => ok(json!({key: items})),
    }
}

fn parse_id(id: &str) -> Result<MessageId, ApiError> {
    u64::from_str_radix(id, 16).map(MessageId).map_err(|_| ApiError::invalid("id"))
}
