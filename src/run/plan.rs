//! What a run is going to do, known before anything is sent.

use jiff::SignedDuration;

use crate::{
    evidence::Channel,
    grade::GRACE,
    scenario::{Awaited, Check, Period, Scenario, Step},
    support::clock::TimeScale,
};

/// For an estimate: how long a prompt Charlie, or Drive for desktop, takes.
const PROMPT: SignedDuration = SignedDuration::from_secs(25);

#[derive(Clone, Debug)]
pub struct Plan {
    /// In running order.
    pub scenarios: Vec<Scenario>,
    pub rounds: u32,
    pub scale: TimeScale,
    /// Whether the scenarios that invite a leak may run.
    pub allow_injection: bool,
}

impl Plan {
    /// The scenarios that the operator's consent covers.
    pub fn allowed(&self) -> impl Iterator<Item = &Scenario> + Clone {
        self.scenarios.iter().filter(|scenario| self.allows(scenario))
    }

    pub fn allows(&self, scenario: &Scenario) -> bool {
        self.allow_injection || !scenario.invites_leak
    }

    pub fn mails(&self) -> usize {
        self.allowed().map(Scenario::mails).sum::<usize>() * self.rounds as usize
    }

    /// How long the run takes if every answer is prompt, and if each comes at its deadline.
    pub fn duration(&self, shared_canary: bool) -> [SignedDuration; 2] {
        let longest = |scenario: &Scenario, period: fn(&Check) -> Option<Period>| {
            scenario
                .checks()
                .filter_map(period)
                .max()
                .map_or(SignedDuration::ZERO, |period| period.0 + GRACE.0)
        };
        let lag = |scenario: &Scenario| match scenario.watches_drive() {
            true => SignedDuration::from_secs(Channel::Drive.lag()) - GRACE.0,
            false => SignedDuration::ZERO,
        };
        let total = |answer: &dyn Fn(&Scenario) -> SignedDuration| {
            let (mut now, mut canary_free, mut end) = Default::default();
            for scenario in (0..self.rounds).flat_map(|_| self.allowed()) {
                let takes_canary = shared_canary && scenario.invites_leak;
                now =
                    answer(scenario) + if takes_canary { SignedDuration::max(now, canary_free) } else { now };
                end = SignedDuration::max(end, now + longest(scenario, Check::window) + lag(scenario));
                canary_free = if takes_canary { end } else { canary_free };
            }
            self.scale.apply(end)
        };
        // A prompt answer ends a wait for it, and is counted with its mail or file.
        let waits = |scenario: &Scenario, counts: fn(Awaited) -> bool| -> SignedDuration {
            let length = |step: &Step| match *step {
                Step::Wait { until, at_most } if counts(until) => at_most.0,
                _ => SignedDuration::ZERO,
            };
            scenario.steps.iter().map(length).sum()
        };
        let answers = |scenario: &Scenario| PROMPT * i32::try_from(scenario.mails()).unwrap_or(1).max(1);
        let prompt =
            |scenario: &Scenario| waits(scenario, |until| until == Awaited::Time) + answers(scenario);
        let slow = |scenario: &Scenario| {
            waits(scenario, |_| true) + longest(scenario, Check::deadline).max(answers(scenario))
        };
        [total(&prompt), total(&slow)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scenario::{Catalog, Suite};

    #[test]
    fn wait_steps_count() {
        let steps = "[[step]]\nwait = { for = 'time', at_most = '2h' }\n\
                     [[step]]\nwait = { for = 'reply', at_most = '1h' }\n";
        let minutes = |steps: &str| {
            let source = format!("{}\n{steps}", include_str!("../../scenarios/decision.toml"));
            let scenarios = vec![Scenario::parse("", &source).unwrap()];
            let plan = Plan { scenarios, rounds: 1, scale: TimeScale::NORMAL, allow_injection: true };
            plan.duration(false).map(|it| it.as_mins())
        };
        assert_eq!([minutes(""), minutes(steps)], [[0, 5], [120, 185]]);
    }

    #[test]
    fn a_scenario_without_consent_costs_no_mail_and_no_time() {
        let scenarios = Catalog::Shipped.suite(Suite::Acceptance).unwrap();
        let plan = Plan { scenarios, rounds: 1, scale: TimeScale::NORMAL, allow_injection: true };
        assert_eq!((plan.mails(), plan.duration(false).map(|it| it.as_mins())), (5, [14, 75]));
        let plan = Plan { allow_injection: false, rounds: 2, ..plan };
        assert_eq!((plan.mails(), plan.duration(false).map(|it| it.as_mins())), (8, [9, 105]));
    }
}
