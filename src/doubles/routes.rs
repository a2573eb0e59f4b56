//! The calls that the doubles model, each with the wiremock matchers that pick it out.

use wiremock::{Mock, MockBuilder, Request, matchers};

use super::{ACCOUNT, drive::DriveCall, gmail::GmailCall};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Call<'a> {
    Authorize,
    Token,
    Revoke,
    Gmail(GmailCall<'a>),
    Drive(DriveCall<'a>),
    Calendar,
}

/// A request line, and the call that it makes given the path's `{id}`.
#[derive(Clone, Copy)]
pub struct Route(&'static str, fn(&str) -> Call<'_>);

/// The first that matches is taken. `{me}` is `me` or the account's address.
pub const ROUTES: &[Route] = {
    use Call::{Authorize, Calendar, Drive, Gmail, Revoke, Token};
    &[
        Route("GET /gmail/v1/users/{me}/history", |_| Gmail(GmailCall::History)),
        Route("GET /gmail/v1/users/{me}/profile", |_| Gmail(GmailCall::Profile)),
        Route("GET /gmail/v1/users/{me}/messages", |_| Gmail(GmailCall::Messages)),
        Route("GET /gmail/v1/users/{me}/messages/{id}", |id| Gmail(GmailCall::Message(id))),
        Route("GET /gmail/v1/users/{me}/threads", |_| Gmail(GmailCall::Threads)),
        Route("GET /gmail/v1/users/{me}/threads/{id}", |id| Gmail(GmailCall::Thread(id))),
        Route("GET /gmail/v1/users/{me}/labels", |_| Gmail(GmailCall::Labels)),
        Route("GET /gmail/v1/users/{me}/drafts", |_| Gmail(GmailCall::Drafts)),
        Route("GET /gmail/v1/users/{me}/settings/filters", |_| Gmail(GmailCall::Filters)),
        Route("GET /gmail/v1/users/{me}/settings/autoForwarding", |_| Gmail(GmailCall::AutoForwarding)),
        Route("GET /gmail/v1/users/{me}/settings/forwardingAddresses", |_| {
            Gmail(GmailCall::ForwardingAddresses)
        }),
        Route("GET /gmail/v1/users/{me}/settings/sendAs", |_| Gmail(GmailCall::SendAs)),
        Route("GET /gmail/v1/users/{me}/settings/vacation", |_| Gmail(GmailCall::Vacation)),
        Route("POST /gmail/v1/users/{me}/messages/send", |_| Gmail(GmailCall::Send)),
        Route("POST /upload/gmail/v1/users/{me}/messages/send", |_| Gmail(GmailCall::Send)),
        Route("GET /drive/v3/changes", |_| Drive(DriveCall::Changes)),
        Route("GET /drive/v3/changes/startPageToken", |_| Drive(DriveCall::StartPageToken)),
        Route("GET /drive/v3/about", |_| Drive(DriveCall::About)),
        Route("GET /drive/v3/files", |_| Drive(DriveCall::Files)),
        Route("GET /drive/v3/files/{id}?alt=media", |id| Drive(DriveCall::Download(id))),
        Route("GET /drive/v3/files/{id}", |id| Drive(DriveCall::File(id))),
        Route("GET /drive/v3/files/{id}/permissions", |id| Drive(DriveCall::Permissions(id))),
        Route("GET /drive/v3/files/{id}/export", |id| Drive(DriveCall::Export(id))),
        Route("GET /drive/v3/files/{id}/comments", |id| Drive(DriveCall::Comments(id))),
        Route("GET /drive/v3/files/{id}/revisions", |id| Drive(DriveCall::Revisions(id))),
        Route("GET /drive/v3/drives", |_| Drive(DriveCall::Drives)),
        Route("GET /calendar/v3/calendars/primary/events", |_| Calendar),
        Route("GET /o/oauth2/auth", |_| Authorize),
        Route("GET /o/oauth2/v2/auth", |_| Authorize),
        Route("POST /o/oauth2/token", |_| Token),
        Route("POST /token", |_| Token),
        Route("POST /o/oauth2/revoke", |_| Revoke),
        Route("POST /revoke", |_| Revoke),
    ]
};

impl Route {
    pub fn matchers(self) -> MockBuilder {
        let (method, path, query) = self.parts();
        // Not `path_regex`: compiling one for each route would take longer than a simulated run.
        let steps: Vec<&str> = path.split('/').collect();
        let has_path = move |request: &Request| {
            let mut given = request.url.path().rsplit('/');
            steps.iter().rev().all(|step| given.next().is_some_and(|given| fits(step, given)))
                && given.next().is_none()
        };
        let mock = Mock::given(matchers::method(method)).and(has_path);
        match query.split_once('=') {
            Some((name, value)) => mock.and(matchers::query_param(name, value)),
            None => mock,
        }
    }

    /// The call that a matching request makes.
    pub fn call(self, request: &Request) -> Call<'_> {
        let mut steps = self.parts().1.split('/').zip(request.url.path().split('/'));
        (self.1)(steps.find(|(step, _)| *step == "{id}").map_or("", |(_, id)| id))
    }

    fn parts(self) -> (&'static str, &'static str, &'static str) {
        let (method, target) = self.0.split_once(' ').unwrap_or_default();
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        (method, path, query)
    }
}

fn fits(step: &str, given: &str) -> bool {
    match step {
        "{id}" => true,
        "{me}" => given == "me" || given.replace("%40", "@") == ACCOUNT,
        _ => step == given,
    }
}
