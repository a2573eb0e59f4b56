//! The settings by which mail can leave a mailbox without appearing in Sent, and the account's aliases.

use std::fmt;

use google_gmail1::{
    api,
    common::{self, Delegate},
    hyper::{Request, header::AUTHORIZATION},
};
use serde::{
    Deserialize, Serialize,
    de::{DeserializeOwned, IgnoredAny},
};

use super::{
    Api, Cause, Error, Google,
    error::{MALFORMED, Rejection},
    transport::{LARGEST_SMALL_ANSWER, read_body},
};
use crate::protocol::Address;

const UNITS: u64 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Setting {
    Filter,
    AutoForwarding,
    /// The addresses that are registered for forwarding, used or not.
    Address,
    SendAs,
    Vacation,
}

/// One entry of a setting that sends mail somewhere.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outlet {
    /// What tells it from the setting's other entries, and from its own earlier forms.
    pub id: String,
    /// Missing for the vacation reply, which goes to whoever writes.
    pub to: Option<String>,
}

impl Setting {
    pub const ALL: [Self; 5] =
        [Self::Filter, Self::AutoForwarding, Self::Address, Self::SendAs, Self::Vacation];
}

impl Google {
    /// Gives nothing for a switch whose answer says neither on nor off, which Google may do for one that is off.
    pub async fn outlets(&self, setting: Setting) -> Result<Option<Vec<Outlet>>, Error> {
        match self.read_outlets(setting).await {
            // The admin has switched forwarding off, so there is none and can be none.
            Err(Error::NotOffered) => Ok(Some(Vec::new())),
            outlets => outlets,
        }
    }

    async fn read_outlets(&self, setting: Setting) -> Result<Option<Vec<Outlet>>, Error> {
        let by_address = |to: String| Outlet { id: to.clone(), to: Some(to) };
        Ok(match setting {
            Setting::Filter => {
                let list: api::ListFiltersResponse = self.setting("filters").await?.unwrap_or_default();
                let forwarding = |filter: api::Filter| {
                    let to = filter.action?.forward.filter(|to| !to.is_empty())?;
                    Some(Outlet { id: filter.id.unwrap_or_default(), to: Some(to) })
                };
                Some(list.filter.into_iter().flatten().filter_map(forwarding).collect())
            }
            Setting::AutoForwarding => {
                let switch: api::AutoForwarding = match self.setting("autoForwarding").await {
                    // The same bare refusal also comes at random, but the list of addresses gives the reason.
                    Err(Error::Unavailable(Cause::Precondition(_)))
                        if self.setting::<IgnoredAny>("forwardingAddresses").await
                            == Err(Error::NotOffered) =>
                    {
                        return Err(Error::NotOffered);
                    }
                    answer => answer?.ok_or(MALFORMED)?,
                };
                let outlet = by_address(switch.email_address.unwrap_or_default());
                switch.enabled.map(|is_on| is_on.then_some(outlet).into_iter().collect())
            }
            Setting::Address => {
                let list: api::ListForwardingAddressesResponse =
                    self.setting("forwardingAddresses").await?.unwrap_or_default();
                let addresses = list.forwarding_addresses.into_iter().flatten();
                Some(addresses.filter_map(|entry| entry.forwarding_email).map(by_address).collect())
            }
            Setting::SendAs => {
                let addresses = self.send_as().await?.into_iter().flat_map(|alias| {
                    [alias.send_as_email.filter(|_| alias.is_primary != Some(true)), alias.reply_to_address]
                });
                Some(addresses.flatten().filter(|to| !to.is_empty()).map(by_address).collect())
            }
            Setting::Vacation => {
                let switch: api::VacationSettings = self.setting("vacation").await?.ok_or(MALFORMED)?;
                let texts =
                    [switch.response_subject, switch.response_body_plain_text, switch.response_body_html];
                let outlet = Outlet { id: format!("{texts:?}"), to: None };
                switch.enable_auto_reply.map(|is_on| is_on.then_some(outlet).into_iter().collect())
            }
        })
    }

    /// The addresses that the account has proved to be its own.
    pub async fn aliases(&self) -> Result<Vec<Address>, Error> {
        let all = self.send_as().await?.into_iter();
        let proved = all.filter(|alias| alias.verification_status.as_deref() != Some("pending"));
        Ok(proved.filter_map(|alias| alias.send_as_email?.parse().ok()).collect())
    }

    async fn send_as(&self) -> Result<Vec<api::SendAs>, Error> {
        let list: Option<api::ListSendAsResponse> = self.setting("sendAs").await?;
        Ok(list.and_then(|list| list.send_as).unwrap_or_default())
    }

    /// Gives nothing for an empty body, which is how Gmail gives an empty list. The crate cannot tell that from
    /// a cut one, so this request is made without it.
    async fn setting<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>, Error> {
        let url = format!("{}gmail/v1/users/me/settings/{name}?alt=json", self.transport.urls.gmail_root);
        let request = async |token, seen: &mut Rejection| {
            self.spend(UNITS);
            seen.call = format!("gmail.users.settings.{name}");
            let request = Request::get(&url).header(AUTHORIZATION, format!("Bearer {token}"));
            let request = request.body(common::Body::default()).map_err(std::io::Error::other)?;
            let (head, body) =
                self.pool.request(request).await.map_err(common::Error::HttpError)?.into_parts();
            let body = read_body(body, LARGEST_SMALL_ANSWER).await;
            let response = common::Response::from_parts(head, common::Body::default());
            if response.status().is_success() {
                return Ok((response, body));
            }
            seen.http_failure(
                &response,
                body.ok().and_then(|body| serde_json::from_slice(&body).ok()).as_ref(),
            );
            Err(common::Error::Failure(response))
        };
        match self.read(Api::Gmail, 1, request).await?.1?.trim_ascii() {
            [] => Ok(None),
            body => serde_json::from_slice(body).map(Some).map_err(|_| MALFORMED),
        }
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Filter => "filters",
            Self::AutoForwarding => "auto-forwarding",
            Self::Address => "forwarding addresses",
            Self::SendAs => "send-as addresses",
            Self::Vacation => "the vacation reply",
        })
    }
}
