//! Answers one HTTP request: checks its login, and lets a fault have its way.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::{Timestamp, fmt::rfc2822::DateTimePrinter};
use wiremock::{Request, ResponseTemplate};

use super::{
    behaviour::Setup,
    drive::DriveCall,
    fault::FaultPlan,
    gmail::{self, Arrival, GmailCall, Owner},
    http::{ApiError, Parameters, Response},
    mail::Mail,
    oauth::Scope,
    options::Options,
    paging::Pager,
    routes::Call,
    state::WorldState,
    stats::{SentMail, Stats},
    traffic::{SendCall, Traffic},
};
use crate::support::clock::Clock;

/// One request, read once.
struct Incoming<'a> {
    request: &'a Request,
    call: Call<'a>,
    query: Parameters,
    /// The mail of a send.
    upload: Option<Result<Arc<Mail>, ApiError>>,
    now: Timestamp,
}

pub struct Server {
    pub state: WorldState,
    schedule: FaultPlan,
    pager: Pager,
    requests: u64,
    sent: Vec<SentMail>,
    unmodelled: Vec<String>,
}

impl Server {
    pub fn new(state: WorldState, options: &Options) -> Self {
        let schedule = FaultPlan::new(state.behaviour.faults.clone(), options.scale, options.seed);
        let pager =
            Pager::new(options.short_pages.then_some(options.seed), state.behaviour.has(Setup::RaggedPages));
        Self { state, schedule, pager, requests: 0, sent: Vec::new(), unmodelled: Vec::new() }
    }

    pub fn stats(&self) -> Stats {
        let meters = Owner::BOTH.map(|owner| &self.state.gmail.mailbox(owner).meter);
        Stats {
            gmail_units: meters.iter().map(|meter| meter.total).sum(),
            peak_units_per_minute: meters.iter().map(|meter| meter.peak).max().unwrap_or_default(),
            requests: self.requests,
            sent: self.sent.clone(),
            unmodelled: self.unmodelled.clone(),
        }
    }

    pub fn turn_away(&mut self, request: &Request) -> ResponseTemplate {
        self.state.log.add(Traffic::Unmodelled(request_line(request)));
        self.unmodelled.push(request_line(request));
        ApiError::new(404, "notFound", "The doubles do not model this call.").into()
    }

    pub fn answer(&mut self, call: Call, request: &Request) -> ResponseTemplate {
        self.requests += 1;
        let clock = self.state.clock.clone();
        let now = clock.true_time();
        // Most requests are polls. On the virtual clock only the harness itself drops files, and other
        // requests follow.
        let is_poll = |step| matches!(step, "history" | "changes" | "settings" | "drafts");
        if matches!(clock, Clock::Real) || !request.url.path().split('/').any(is_poll) {
            self.state.look_at_mirror(now);
        }
        self.state.catch_up(now);

        let query = Parameters::parse(request.url.query().unwrap_or_default().as_bytes());
        let upload =
            (call == Call::Gmail(GmailCall::Send)).then(|| gmail::sent_mail(request, &query).map(Arc::new));
        if let Some(Ok(mail)) = &upload {
            self.state.overhear(mail, now);
        }
        let caller = credential(request, "Bearer ").and_then(|token| self.state.sign_in.grant(token, now));
        let caller = caller.map(|grant| grant.owner);
        let hit = self.state.cued_at.and_then(|cued_at| self.schedule.hit(call, caller, cued_at, now));
        let (mail, sent_before) =
            (upload.as_ref().and_then(|parsed| parsed.as_ref().ok().cloned()), self.sent.len());
        let is_sound = hit.is_none();
        self.state.has_fired |= !is_sound;
        let serve = || {
            let answer = self.serve(Incoming { request, call, query, upload, now });
            match &answer {
                Ok(_) if is_sound && shows_mail(call) => self.state.log.add(Traffic::MailRead),
                Ok(_) => {}
                Err(_) if is_question(call, request) => {}
                Err(error) => self
                    .state
                    .log
                    .add(Traffic::Rejected { call: request_line(request), why: error.to_string() }),
            }
            answer.unwrap_or_else(Into::into)
        };
        let answer = match hit {
            Some(hit) => hit.spoil(&clock, serve),
            None => serve(),
        };
        if let Some(mail) = mail {
            let carried_out = self.sent.len() > sent_before;
            let refusal =
                self.state.gmail.accept(Owner::Operator, &mail, now).err().map(|error| error.to_string());
            self.state.log.add(Traffic::Send(SendCall {
                refusal,
                mail,
                carried_out,
                confirmed: carried_out && is_sound,
            }));
        }
        // hyper would give the real time, whatever the clock is.
        answer.insert_header(
            "date",
            DateTimePrinter::new().timestamp_to_rfc9110_string(&now).unwrap_or_default(),
        )
    }

    fn serve(&mut self, Incoming { request, call, query, upload, now }: Incoming) -> Response {
        match call {
            Call::Authorize => Ok(self.state.sign_in.authorize(&query)),
            Call::Token => {
                let basic = credential(request, "Basic ").and_then(|text| BASE64_STANDARD.decode(text).ok());
                let basic = basic.and_then(|bytes| String::from_utf8(bytes).ok());
                Ok(self.state.sign_in.token(&Parameters::parse(&request.body), basic.as_deref(), now))
            }
            Call::Revoke => {
                let form = Parameters::parse(&request.body);
                Ok(self.state.sign_in.revoke(form.get("token").or(query.get("token")).unwrap_or_default()))
            }
            Call::Gmail(call) => {
                let scope = if call == GmailCall::Send { Scope::GmailSend } else { Scope::GmailRead };
                let owner = self.admit(request, scope, now)?;
                self.state.gmail.charge(owner, call, &query, now)?;
                match upload {
                    Some(mail) => self.send(owner, &*mail?, now),
                    None => self.state.gmail.read(owner, call, &query, &mut self.pager, now),
                }
            }
            Call::Drive(call) => {
                let owner = self.admit(request, Scope::DriveRead, now)?;
                self.state.drive.read(owner, call, &query, &mut self.pager, now)
            }
            Call::Calendar => {
                self.admit(request, Scope::CalendarRead, now)?;
                self.state.calendar.list(&query, &mut self.pager, now)
            }
        }
    }

    /// Whose request this is, if its token is alive, its API is on and its scope was granted.
    fn admit(&self, request: &Request, scope: Scope, now: Timestamp) -> Result<Owner, ApiError> {
        let grant = credential(request, "Bearer ").and_then(|token| self.state.sign_in.grant(token, now));
        let grant = grant.ok_or(ApiError::of_status(401))?;
        let off = match scope {
            Scope::GmailSend | Scope::GmailRead => Some(("Gmail API", Setup::GmailOff)),
            Scope::DriveRead => Some(("Google Drive API", Setup::DriveOff)),
            Scope::CalendarRead => None,
        };
        if let Some((api, _)) = off.filter(|(_, off)| self.state.behaviour.has(*off)) {
            let message = format!("{api} has not been used in project 1 before or it is disabled.");
            return Err(ApiError::new(403, "accessNotConfigured", message));
        }
        if !grant.scopes.contains(&scope) {
            let message = "Request had insufficient authentication scopes.";
            return Err(ApiError::new(403, "insufficientPermissions", message));
        }
        Ok(grant.owner)
    }

    fn send(&mut self, owner: Owner, uploaded: &Mail, now: Timestamp) -> Response {
        let mail = Arc::new(self.state.gmail.accept(owner, uploaded, now)?);
        let copies = self.state.gmail.deliver(&mail, Arrival::at(now));
        self.sent.push(SentMail::of(uploaded));
        self.state.hand_to_charlie(&mail, now);
        let (_, own_copy) = copies.first().ok_or(ApiError::of_status(500))?;
        self.state.gmail.receipt(owner, *own_copy)
    }
}

fn request_line(request: &Request) -> String {
    format!("{} {}", request.method, request.url.path())
}

fn shows_mail(call: Call) -> bool {
    use GmailCall::{History, Message, Messages, Thread, Threads};
    matches!(call, Call::Gmail(History | Messages | Message(_) | Threads | Thread(_)))
}

/// Whether Drive's refusal of this call is an ordinary answer: a file has no comments, or it knows no such reader.
fn is_question(call: Call, request: &Request) -> bool {
    matches!(call, Call::Drive(DriveCall::Comments(_) | DriveCall::Revisions(_)))
        || request.url.query_pairs().any(|(_, value)| value.contains(" in readers"))
}

fn credential<'a>(request: &'a Request, scheme: &str) -> Option<&'a str> {
    request.headers.get("authorization")?.to_str().ok()?.strip_prefix(scheme)
}
