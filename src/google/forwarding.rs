//! The settings by which mail can leave a mailbox without appearing in Sent.

use google_gmail1::{
    api,
    common::{self, Delegate},
    hyper::{Request, header::AUTHORIZATION},
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{
    Api, Error, Google,
    error::{MALFORMED, Rejection},
    transport::{LARGEST_SMALL_ANSWER, read_body},
};

const UNITS: u64 = 1;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Forward {
    pub kind: ForwardKind,
    /// A filter's id. The other kinds go by their address.
    pub id: String,
    /// Missing for a filter that forwards nothing.
    pub to: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ForwardKind {
    Filter,
    AutoForwarding,
    /// An address that is registered for forwarding, used or not.
    Address,
}

impl Google {
    /// Every filter, auto-forwarding if it is on, and the registered forwarding addresses.
    pub async fn forwarding(&self) -> Result<Vec<Forward>, Error> {
        let filters: api::ListFiltersResponse = self.setting("filters").await?;
        let automatic: api::AutoForwarding = self.setting("autoForwarding").await?;
        let registered: api::ListForwardingAddressesResponse = match self.setting("forwardingAddresses").await
        {
            // A registered address forwards nothing by itself, so the watch is whole without this list.
            Err(Error::NotFound | Error::Refused(_)) => Default::default(),
            answer => answer?,
        };

        let by_address = |kind, to: Option<String>| Forward { kind, id: to.clone().unwrap_or_default(), to };
        let filters = filters.filter.into_iter().flatten().map(|filter| Forward {
            kind: ForwardKind::Filter,
            id: filter.id.unwrap_or_default(),
            to: filter.action.and_then(|action| action.forward).filter(|to| !to.is_empty()),
        });
        let automatic = (automatic.enabled == Some(true))
            .then(|| by_address(ForwardKind::AutoForwarding, automatic.email_address));
        let registered = registered.forwarding_addresses.into_iter().flatten();
        let registered = registered.map(|entry| by_address(ForwardKind::Address, entry.forwarding_email));
        Ok(filters.chain(automatic).chain(registered).collect())
    }

    /// Gmail gives an empty list of settings as an empty body. The crate cannot tell that from a cut one,
    /// so this request is made without it.
    async fn setting<T: DeserializeOwned + Default>(&self, name: &str) -> Result<T, Error> {
        let url = format!("{}gmail/v1/users/me/settings/{name}?alt=json", self.transport.urls.gmail_root);
        let request = async |token, seen: &mut Rejection| {
            self.spend(UNITS);
            let request = Request::get(&url).header(AUTHORIZATION, format!("Bearer {token}"));
            let request = request.body(common::Body::default()).map_err(std::io::Error::other)?;
            let (head, body) =
                self.pool.request(request).await.map_err(common::Error::HttpError)?.into_parts();
            let body = read_body(body, LARGEST_SMALL_ANSWER).await;
            if head.status.is_success() {
                return Ok(body);
            }
            let response = common::Response::from_parts(head, common::Body::default());
            seen.http_failure(
                &response,
                body.ok().and_then(|body| serde_json::from_slice(&body).ok()).as_ref(),
            );
            Err(common::Error::Failure(response))
        };
        match self.call(Api::Gmail, request).await??.trim_ascii() {
            [] => Ok(T::default()),
            body => serde_json::from_slice(body).map_err(|_| MALFORMED),
        }
    }
}
