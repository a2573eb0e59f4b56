//! Seeded schedules of Google's faults, for the test that runs hundreds of them.

use fastrand::Rng;
use jiff::SignedDuration;

use super::{
    Behaviour,
    fault::{Calls, Fault, Trouble, WaitIn},
    script::{Act, Action},
};

impl Behaviour {
    /// This behaviour, plus Google faults drawn from `seed`. None of them costs real time.
    pub fn with_random_faults(&self, seed: u64) -> Self {
        let mut behaviour = self.clone();
        let (faults, acts) = random_schedule(seed);
        behaviour.faults.extend(faults);
        behaviour.also.extend(acts);
        behaviour
    }

    /// This behaviour, plus a fault in TOML.
    pub fn with_fault(mut self, fault: &str) -> Self {
        self.faults.push(toml::from_str(fault).unwrap());
        self
    }

    /// Times its faults from the start of the world, and not from its cue.
    pub fn with_faults_from_the_start(self) -> Self {
        Self { faults_start_at_once: true, ..self }
    }
}

/// One to five mishaps. Only sends are hit at the cue itself, so that a run can always start.
fn random_schedule(seed: u64) -> (Vec<Fault>, Vec<Act>) {
    let mut rng = Rng::with_seed(seed);
    let (mut faults, mut acts) = (Vec::new(), Vec::new());
    for _ in 0..rng.usize(1..=5) {
        let (after, lasts) = (random_time(&mut rng), Some(random_time(&mut rng)));
        let trouble = random_trouble(&mut rng);
        let reads = Fault {
            calls: Calls::Reads,
            trouble,
            reason: None,
            after,
            lasts,
            times: None,
            skip: 0,
            odds: None,
            jitter: SignedDuration::ZERO,
            carried_out: false,
        };
        match rng.u8(..16) {
            0 => acts.push(Act { after, action: Action::ExpireHistory {} }),
            1 => {
                acts.push(Act { after, action: Action::ExpireTokens {} });
                faults.extend(rng.bool().then_some(Fault { calls: Calls::Token, ..reads }));
            }
            2 => faults.push(Fault { trouble: Trouble::Sleep, ..reads }),
            3 => faults.push(Fault { lasts: None, ..reads }),
            4 | 5 => faults.push(Fault {
                calls: Calls::Send,
                after: SignedDuration::ZERO,
                lasts: None,
                times: Some(1),
                skip: pick(&mut rng, [0, 0, 0, 1, 1, 2, 3, 4]),
                // A rate limit is a refusal: the mail did not go.
                carried_out: rng.bool() && !matches!(trouble, Trouble::RateLimit { .. }),
                ..reads
            }),
            9 => {
                let late = Trouble::Slow(random_time(&mut rng));
                let trouble = pick(&mut rng, [late, Trouble::Hang]);
                faults.push(Fault { trouble, lasts: None, times: Some(1), ..reads });
            }
            10 => {
                let step = random_time(&mut rng) * pick(&mut rng, [-100, -1, -1, 1, 1, 100]);
                acts.push(Act { after, action: Action::ClockStep(step) });
            }
            // One channel alone is down, or answers with nothing.
            6..=8 => {
                use Calls::*;
                let calls = [
                    Settings,
                    AutoForwarding,
                    Files,
                    Changes,
                    Permissions,
                    Comments,
                    Calendar,
                    History,
                    Message,
                ];
                let calls = pick(&mut rng, calls);
                // Gmail gives an empty list of settings in just these ways, so there they are no fault.
                let bad =
                    if matches!(calls, Settings) { [trouble; 2] } else { [Trouble::Empty, Trouble::Blank] };
                faults.push(Fault {
                    calls,
                    trouble: pick(&mut rng, [trouble, trouble, bad[0], bad[1]]),
                    ..reads
                });
            }
            _ => {
                use Calls::{Download, Drive, GmailReads, History, Message, Reads};
                let calls = pick(&mut rng, [Reads, GmailReads, History, Message, Drive, Download]);
                faults.push(Fault { calls, times: rng.bool().then(|| rng.u32(1..=4)), ..reads });
            }
        }
    }
    (faults, acts)
}

/// Some scenarios last half a minute and some a quarter of an hour, so every scale is drawn.
fn random_time(rng: &mut Rng) -> SignedDuration {
    let longest = pick(rng, [20, 60, 300, 900]);
    SignedDuration::from_secs(rng.i64(1..=longest))
}

fn random_trouble(rng: &mut Rng) -> Trouble {
    let wait_in = pick(rng, [WaitIn::Header, WaitIn::Message, WaitIn::Nowhere]);
    let limit = |status| Trouble::RateLimit { status, wait_in };
    use Trouble::{Cut, Drop, Hang, Html, Json};
    pick(rng, [Json(500), Json(503), Html(502), limit(403), limit(429), Drop, Cut, Hang])
}

fn pick<T: Copy, const N: usize>(rng: &mut Rng, choices: [T; N]) -> T {
    choices[rng.usize(..N)]
}
