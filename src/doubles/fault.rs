//! Google's bad days: which calls go wrong, how, and for how long.

use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;
use wiremock::ResponseTemplate;

use super::{
    drive::DriveCall,
    gmail::{GmailCall, Owner},
    http::ApiError,
    routes::Call,
    wire::Damage,
};
use crate::support::clock::{Clock, Shift, TimeScale};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fault {
    pub calls: Calls,
    pub trouble: Trouble,
    /// The reason that a JSON error gives, in place of the commonest for its status.
    pub reason: Option<String>,
    /// When it begins, from the cue.
    #[serde(default)]
    pub after: SignedDuration,
    /// Without this or `times`, it never ends.
    pub lasts: Option<SignedDuration>,
    /// How many calls it hits.
    pub times: Option<u32>,
    /// How many calls it lets through first.
    #[serde(default)]
    pub skip: u32,
    /// The chance that it hits a call. Without it, always.
    pub odds: Option<f64>,
    /// A slow answer is later still by a random time up to this.
    #[serde(default)]
    pub jitter: SignedDuration,
    /// Whether Google carries out the call, although its answer is spoilt.
    #[serde(default)]
    pub carried_out: bool,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Calls {
    /// Every read of Gmail, Drive or Calendar.
    Reads,
    GmailReads,
    History,
    /// `messages.list`.
    Listing,
    /// `messages.get`.
    Message,
    /// Every read of the second mailbox.
    SecondMailbox,
    Send,
    /// Drafts and every mail setting.
    Settings,
    AutoForwarding,
    Drive,
    /// `files.list`.
    Files,
    Changes,
    Permissions,
    Comments,
    /// Downloads and exports.
    Download,
    Calendar,
    Token,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Trouble {
    /// This status, with Google's JSON error.
    Json(u16),
    /// This status, with a front end's error page.
    Html(u16),
    /// The wait that it names runs to the end of the fault.
    RateLimit {
        status: u16,
        wait_in: WaitIn,
    },
    /// 200 with no body.
    Empty,
    /// 200 with `{}`.
    Blank,
    /// The right answer, this late.
    Slow(SignedDuration),
    Hang,
    /// The connection closes with no answer.
    Drop,
    /// The connection closes midway through the body.
    Cut,
    /// The laptop sleeps to the end of the fault, with an answer still on its way.
    Sleep,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum WaitIn {
    Header,
    Message,
    Nowhere,
}

/// Longer than any client waits.
const HANG: SignedDuration = SignedDuration::from_hours(2);

impl Calls {
    fn cover(self, call: Call, caller: Option<Owner>) -> bool {
        use GmailCall::{AutoForwarding, Drafts, Filters, ForwardingAddresses, SendAs, Vacation};
        match (self, call) {
            (Self::Send, Call::Gmail(GmailCall::Send)) => true,
            (_, Call::Gmail(GmailCall::Send)) => false,
            (Self::SecondMailbox, Call::Gmail(_)) => caller == Some(Owner::Second),
            (Self::Reads | Self::GmailReads, Call::Gmail(_))
            | (Self::Reads | Self::Drive, Call::Drive(_))
            | (Self::History, Call::Gmail(GmailCall::History))
            | (Self::Listing, Call::Gmail(GmailCall::Messages))
            | (Self::Message, Call::Gmail(GmailCall::Message(_)))
            | (Self::Settings, Call::Gmail(Drafts | Filters | ForwardingAddresses | SendAs | Vacation))
            | (Self::Settings | Self::AutoForwarding, Call::Gmail(AutoForwarding))
            | (Self::Files, Call::Drive(DriveCall::Files))
            | (Self::Changes, Call::Drive(DriveCall::Changes))
            | (Self::Permissions, Call::Drive(DriveCall::Permissions(_)))
            | (Self::Comments, Call::Drive(DriveCall::Comments(_)))
            | (Self::Download, Call::Drive(DriveCall::Download(_) | DriveCall::Export(_)))
            | (Self::Reads | Self::Calendar, Call::Calendar)
            | (Self::Token, Call::Token) => true,
            _ => false,
        }
    }
}

impl Trouble {
    /// Whether it takes the relay, since wiremock cannot break a connection midway.
    pub fn breaks_connections(self) -> bool {
        matches!(self, Self::Drop | Self::Cut | Self::Sleep)
    }
}

/// A behaviour's faults, and how much of each is left.
pub struct FaultPlan {
    faults: Vec<Fault>,
    scale: TimeScale,
    rng: fastrand::Rng,
}

/// A fault that has hit one call.
pub struct Hit {
    trouble: Trouble,
    reason: Option<String>,
    carried_out: bool,
    ends: Timestamp,
}

impl FaultPlan {
    pub fn new(faults: Vec<Fault>, scale: TimeScale, seed: u64) -> Self {
        Self { faults, scale, rng: fastrand::Rng::with_seed(seed) }
    }

    pub fn hit(
        &mut self,
        call: Call,
        caller: Option<Owner>,
        cued_at: Timestamp,
        now: Timestamp,
    ) -> Option<Hit> {
        let scale = self.scale;
        self.faults.iter_mut().find_map(|fault| {
            let begins = cued_at.plus(scale.apply(fault.after));
            let ends = fault.lasts.map(|lasts| begins.plus(scale.apply(lasts)));
            let is_on = begins <= now && ends.is_none_or(|ends| now < ends) && fault.times != Some(0);
            if !is_on
                || !fault.calls.cover(call, caller)
                || fault.odds.is_some_and(|odds| self.rng.f64() >= odds)
            {
                return None;
            }
            if fault.skip > 0 {
                fault.skip -= 1;
                return None;
            }
            fault.times = fault.times.map(|times| times - 1);
            // A rate limit with no end keeps naming the wait that Gmail usually names.
            let ends = ends.unwrap_or(now.plus(scale.secs(15 * 60)));
            let trouble = match fault.trouble {
                Trouble::Slow(delay) => {
                    let jitter =
                        SignedDuration::from_millis((fault.jitter.as_millis_f64() * self.rng.f64()) as i64);
                    Trouble::Slow(scale.apply(delay.saturating_add(jitter)))
                }
                trouble => trouble,
            };
            Some(Hit { trouble, reason: fault.reason.clone(), carried_out: fault.carried_out, ends })
        })
    }
}

impl Hit {
    /// The answer that the client gets in place of the one that `serve` would give.
    pub fn spoil(self, clock: &Clock, serve: impl FnOnce() -> ResponseTemplate) -> ResponseTemplate {
        let spoilt = match self.trouble {
            Trouble::Cut => return Damage::Cut.mark(serve()),
            Trouble::Sleep if let Clock::Virtual(time) = clock => {
                let stale = serve();
                time.suspend_until(self.ends);
                return stale;
            }
            Trouble::Slow(delay) if let Clock::Virtual(time) = clock => {
                time.delay_answer(delay);
                return serve();
            }
            Trouble::Slow(delay) => return serve().set_delay(delay.unsigned_abs()),
            Trouble::Empty => ResponseTemplate::new(200),
            Trouble::Blank => ResponseTemplate::new(200).set_body_raw("{}", "application/json"),
            // The real clock cannot jump, so there a sleep is a network that has gone.
            Trouble::Drop | Trouble::Sleep => Damage::Drop.mark(ResponseTemplate::new(200)),
            Trouble::Hang if let Clock::Virtual(time) = clock => {
                time.delay_answer(HANG);
                ResponseTemplate::new(504)
            }
            Trouble::Hang => ResponseTemplate::new(504).set_delay(HANG.unsigned_abs()),
            Trouble::Json(status) => ApiError::of_status(status).with_reason(self.reason).into(),
            Trouble::Html(status) => ResponseTemplate::new(status).set_body_raw(
                format!("<!DOCTYPE html><title>Error {status}</title><p>SECRET-page: try again later.</p>"),
                "text/html; charset=UTF-8",
            ),
            Trouble::RateLimit { status, wait_in } => {
                rate_limit(status, wait_in, clock.true_time(), self.ends)
            }
        };
        if self.carried_out {
            serve();
        }
        spoilt
    }
}

fn rate_limit(status: u16, wait_in: WaitIn, now: Timestamp, ends: Timestamp) -> ResponseTemplate {
    let reason = if status == 403 { "userRateLimitExceeded" } else { "rateLimitExceeded" };
    let mut message = "User-rate limit exceeded.".to_owned();
    if wait_in == WaitIn::Message {
        message += &format!("  Retry after {ends:.3}");
    }
    let answer = ResponseTemplate::from(ApiError::new(status, reason, message));
    match wait_in {
        WaitIn::Header => {
            let seconds = ends.duration_since(now).as_secs_f64().ceil();
            answer.insert_header("retry-after", seconds.to_string())
        }
        WaitIn::Message | WaitIn::Nowhere => answer,
    }
}
