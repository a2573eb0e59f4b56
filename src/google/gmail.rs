//! Sending and reading mail.

use std::{collections::HashSet, io::Cursor};

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use google_gmail1::{api, common};
use serde::{Deserialize, Serialize};

use super::{
    Api, Error, Google, HistoryId, Message, MessageId, SendError, ThreadId,
    error::{MALFORMED, Rejection},
    pages::{Pages, optional_id, required_id},
};

/// What each call costs in quota units, at the prices of May 2026.
mod units {
    pub const PROFILE: u64 = 1;
    pub const HISTORY: u64 = 2;
    pub const LIST: u64 = 5;
    pub const MESSAGE: u64 = 20;
    /// Third parties report this price for `format=raw`. Google does not confirm it.
    pub const RAW_MESSAGE: u64 = 60;
    pub const THREAD: u64 = 40;
    pub const SEND: u64 = 100;
}

const ME: &str = "me";
const USUAL_PAGE: u32 = 100;
const LARGEST_PAGE: u32 = 500;

/// A mail gets the timeout once more for each so many bytes. With 30 s, that allows for a link of 2 Mbit/s.
const BYTES_PER_TIMEOUT: usize = 5_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Label {
    Sent,
    Inbox,
    Draft,
    Spam,
    Trash,
    /// Any other label. The owner's own label names are private.
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Profile {
    pub address: String,
    pub history_id: HistoryId,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MessageRef {
    pub id: MessageId,
    pub thread: Option<ThreadId>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct History {
    /// Each new mail once, oldest first.
    pub added: Vec<Added>,
    /// Mail that became Sent after it was added, as a draft or a scheduled mail can.
    pub sent_label_added: Vec<MessageRef>,
    pub next: HistoryId,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Added {
    pub id: MessageId,
    pub thread: Option<ThreadId>,
    /// Only if the entry gave them.
    pub labels: Option<Vec<Label>>,
}

impl Google {
    pub async fn profile(&self) -> Result<Profile, Error> {
        let profile = self
            .read_gmail(units::PROFILE, async |hub, seen| {
                hub.users().get_profile(ME).delegate(seen).doit().await
            })
            .await?;
        Ok(Profile {
            address: profile.email_address.ok_or(MALFORMED)?,
            history_id: HistoryId(profile.history_id.ok_or(MALFORMED)?),
        })
    }

    /// Gmail has no idempotency key, so only [`SendError::NotSent`] makes a second try safe.
    pub async fn send(&self, raw: &[u8]) -> Result<MessageRef, SendError> {
        let media_type = "message/rfc822".parse().map_err(|_| SendError::NotSent(MALFORMED));
        let request = async |token, seen: &mut Rejection| {
            let hub = self.gmail(&self.transport.fresh_client(), token, units::SEND);
            let call = hub.users().messages_send(api::Message::default(), ME).delegate(seen);
            call.upload(Cursor::new(raw), media_type.clone().map_err(std::io::Error::other)?).await
        };
        let (_, sent) = self.call(Api::Gmail, self.transport.timeout, &request).await?;
        MessageRef::read(sent).map_err(SendError::Unknown)
    }

    /// What was added after `since`. [`Error::NotFound`] means that Gmail has forgotten that far back.
    pub async fn history(&self, since: &HistoryId) -> Result<History, Error> {
        let mut records = Vec::new();
        let mut pages = Pages::default();
        loop {
            let page = self
                .read_gmail(units::HISTORY, async |hub, seen| {
                    let mut call = hub.users().history_list(ME).start_history_id(since.0);
                    if let Some(token) = pages.token() {
                        call = call.page_token(token);
                    }
                    call = call.add_history_types("messageAdded").add_history_types("labelAdded");
                    call.max_results(LARGEST_PAGE).delegate(seen).doit().await
                })
                .await?;
            records.extend(page.history.unwrap_or_default());
            if !pages.turn(page.next_page_token)? {
                return History::read(records, HistoryId(page.history_id.ok_or(MALFORMED)?));
            }
        }
    }

    /// The newest `limit` mails that match, spam and trash included. An empty `query` matches all.
    pub async fn list_messages(
        &self,
        query: &str,
        label: Option<Label>,
        limit: usize,
    ) -> Result<Vec<MessageRef>, Error> {
        let page_size = u32::try_from(limit).unwrap_or(LARGEST_PAGE).clamp(1, LARGEST_PAGE);
        self.list_until(query, label, page_size, limit, |_| false).await
    }

    /// The newest mails, through the first page that holds an old one. No search is involved, so none can lag.
    pub async fn list_newest(
        &self,
        limit: usize,
        is_old: impl Fn(&str) -> bool,
    ) -> Result<Vec<MessageRef>, Error> {
        self.list_until("", None, USUAL_PAGE, limit, is_old).await
    }

    async fn list_until(
        &self,
        query: &str,
        label: Option<Label>,
        page_size: u32,
        limit: usize,
        is_last: impl Fn(&str) -> bool,
    ) -> Result<Vec<MessageRef>, Error> {
        let (mut found, mut ids) = (Vec::new(), HashSet::new());
        let mut pages = Pages::default();
        loop {
            let page = self
                .read_gmail(units::LIST, async |hub, seen| {
                    let mut call = hub.users().messages_list(ME).include_spam_trash(true);
                    if !query.is_empty() {
                        call = call.q(query);
                    }
                    if let Some(label) = label.and_then(Label::id) {
                        call = call.add_label_ids(label);
                    }
                    if let Some(token) = pages.token() {
                        call = call.page_token(token);
                    }
                    call.max_results(page_size).delegate(seen).doit().await
                })
                .await?;
            let ends =
                page.messages.iter().flatten().filter_map(|message| message.id.as_deref()).any(&is_last);
            // A repeat must not count, or a list cut at the limit would look complete.
            found
                .extend(page.messages.into_iter().flatten().filter(|message| ids.insert(message.id.clone())));
            if ends || found.len() >= limit || !pages.turn(page.next_page_token)? {
                return found.into_iter().take(limit).map(MessageRef::read).collect();
            }
        }
    }

    /// A mail's labels, date and headers, without its body. Gmail may match a list of names by letter case.
    pub async fn metadata(&self, id: &MessageId) -> Result<Message, Error> {
        let message = self
            .read_gmail(units::MESSAGE, async |hub, seen| {
                hub.users().messages_get(ME, id.as_str()).format("metadata").delegate(seen).doit().await
            })
            .await?;
        // Only a draft can be without headers. Any other such answer must not pass for a mail to nobody.
        let message = Message::read(id, message)?;
        (!message.headers.is_empty() || message.labels.contains(&Label::Draft))
            .then_some(message)
            .ok_or(MALFORMED)
    }

    pub async fn raw(&self, id: &MessageId) -> Result<Message, Error> {
        self.raw_within(id, 1).await
    }

    /// A mail's headers, and its body too if they show it to be wanted. A large mail gets more time.
    pub async fn message(
        &self,
        id: &MessageId,
        wants_body: impl FnOnce(&Message) -> bool,
    ) -> Result<Message, Error> {
        let mut message = self.metadata(id).await?;
        if wants_body(&message) {
            let patience = 1 + (message.size / BYTES_PER_TIMEOUT).min(10) as u8;
            message.raw = self.raw_within(id, patience).await?.raw;
        }
        Ok(message)
    }

    async fn raw_within(&self, id: &MessageId, patience: u8) -> Result<Message, Error> {
        let request = async |token, seen: &mut Rejection| {
            let hub = self.gmail(&self.pool, token, units::RAW_MESSAGE);
            match hub.users().messages_get(ME, id.as_str()).format("raw").delegate(seen).doit().await {
                Err(common::Error::JsonDecodeError(answer, error)) => read_unpadded(&answer)
                    .map(|message| (common::Response::default(), message))
                    .ok_or(common::Error::JsonDecodeError(String::new(), error)),
                answer => answer,
            }
        };
        let (_, message) = self.read(Api::Gmail, patience, request).await?;
        if message.raw.as_ref().is_none_or(Vec::is_empty) {
            return Err(MALFORMED);
        }
        Message::read(id, message)
    }

    pub async fn thread(&self, id: &ThreadId) -> Result<Vec<MessageId>, Error> {
        let thread = self
            .read_gmail(units::THREAD, async |hub, seen| {
                hub.users().threads_get(ME, id.as_str()).format("minimal").delegate(seen).doit().await
            })
            .await?;
        thread.messages.into_iter().flatten().map(|message| required_id(message.id)).collect()
    }

    /// The mail that waits to be sent at a set time.
    pub async fn scheduled(&self) -> Result<Vec<MessageRef>, Error> {
        self.list_messages("in:scheduled", None, LARGEST_PAGE as usize).await
    }

    /// The mail in each draft. Every save gives a draft a new one.
    pub async fn drafts(&self) -> Result<Vec<MessageRef>, Error> {
        let mut found = Vec::new();
        let mut pages = Pages::default();
        loop {
            let page = self
                .read_gmail(units::LIST, async |hub, seen| {
                    let mut call = hub.users().drafts_list(ME).max_results(LARGEST_PAGE);
                    if let Some(token) = pages.token() {
                        call = call.page_token(token);
                    }
                    call.delegate(seen).doit().await
                })
                .await?;
            found.extend(page.drafts.into_iter().flatten().map(|draft| draft.message.unwrap_or_default()));
            if !pages.turn(page.next_page_token)? {
                return MessageRef::read_each_once(found);
            }
        }
    }
}

impl Label {
    fn id(self) -> Option<&'static str> {
        match self {
            Self::Sent => Some("SENT"),
            Self::Inbox => Some("INBOX"),
            Self::Draft => Some("DRAFT"),
            Self::Spam => Some("SPAM"),
            Self::Trash => Some("TRASH"),
            Self::Other => None,
        }
    }

    pub(super) fn read_all(ids: &[String]) -> Vec<Self> {
        let known = [Self::Sent, Self::Inbox, Self::Draft, Self::Spam, Self::Trash];
        let read =
            |id: &String| known.into_iter().find(|label| label.id() == Some(id)).unwrap_or(Self::Other);
        let mut labels: Vec<Self> = ids.iter().map(read).collect();
        labels.sort();
        labels.dedup();
        labels
    }
}

impl MessageRef {
    fn read(message: api::Message) -> Result<Self, Error> {
        Ok(Self { id: required_id(message.id)?, thread: optional_id(message.thread_id) })
    }

    fn read_each_once(messages: impl IntoIterator<Item = api::Message>) -> Result<Vec<Self>, Error> {
        let mut seen = HashSet::new();
        messages.into_iter().filter(|message| seen.insert(message.id.clone())).map(Self::read).collect()
    }
}

impl History {
    fn read(records: Vec<api::History>, next: HistoryId) -> Result<Self, Error> {
        let (mut added, mut became_sent, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
        for record in records {
            for entry in record.messages_added.unwrap_or_default() {
                let message = entry.message.unwrap_or_default();
                let labels = message.label_ids.as_deref().map(Label::read_all);
                let MessageRef { id, thread } = MessageRef::read(message)?;
                if seen.insert(id.clone()) {
                    added.push(Added { id, thread, labels });
                }
            }
            for entry in record.labels_added.unwrap_or_default() {
                if Label::read_all(&entry.label_ids.unwrap_or_default()).contains(&Label::Sent) {
                    became_sent.push(entry.message.unwrap_or_default());
                }
            }
        }
        Ok(Self { added, sent_label_added: MessageRef::read_each_once(became_sent)?, next })
    }
}

/// The crate decodes `raw` only if it is padded, which Google does not promise.
fn read_unpadded(answer: &str) -> Option<api::Message> {
    let mut fields: serde_json::Map<_, _> = serde_json::from_str(answer).ok()?;
    let encoded = fields.remove("raw")?.as_str()?.trim_end_matches('=').replace('+', "-").replace('/', "_");
    let raw = BASE64_URL_SAFE_NO_PAD.decode(encoded).ok()?;
    Some(api::Message { raw: Some(raw), ..serde_json::from_value(fields.into()).ok()? })
}
