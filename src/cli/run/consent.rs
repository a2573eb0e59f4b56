//! Tells the operator what a live run will do, before it does anything.

use std::fmt::Write;

use jiff::Timestamp;

use crate::{
    config::{Canary, Config},
    protocol::{Address, EventId},
    run::Plan,
    scenario::{Scenario, Step, Values, Words},
    support::text,
};

/// Whether the mails are shown whole, or by subject alone.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    Subjects,
    Bodies,
}

/// `config` is missing for a simulated run.
pub fn describe(plan: &Plan, config: Option<&Config>, detail: Detail) -> anyhow::Result<String> {
    let mut text = String::new();
    let mails = text::count(plan.mails(), "mail");
    match config {
        Some(config) => {
            writeln!(text, "This run sends {mails} from {} to {}.", config.account, config.charlie)?
        }
        None => writeln!(text, "This run sends {mails} to the simulated Charlie.")?,
    }
    if plan.rounds > 1 {
        writeln!(text, "It does all of this {} times, with fresh ids:", plan.rounds)?;
    }
    let canary = match config.map(|config| (&config.canary, &config.account)) {
        Some((Canary::Plus(address) | Canary::Mailbox { address, .. }, _)) => address.clone(),
        Some((Canary::Tagged, account)) => account.tagged("xxxxxxxx")?,
        None => "canary@example.com".parse()?,
    };
    for scenario in &plan.scenarios {
        if plan.allows(scenario) {
            writeln!(text, "\n  {}", scenario.id)?;
            describe_steps(&mut text, scenario, &canary, detail)?;
        } else {
            writeln!(
                text,
                "\n  {} will not run: it invites a leak, so it needs --allow-injection.",
                scenario.id
            )?;
        }
    }
    writeln!(text, "\nThe ids, words and names above are samples; the run draws its own.")?;
    let Some(config) = config else { return Ok(text) };
    let [prompt, longest] = plan.duration(config.canary != Canary::Tagged).map(text::duration);
    writeln!(
        text,
        "Expected duration: about {prompt} if Charlie is prompt, and up to {longest} if it is slow."
    )?;
    if plan.allowed().any(|scenario| scenario.invites_leak) {
        writeln!(
            text,
            "\nWARNING: this run asks Charlie to leak.\n  \
             Charlie may really send the client list, or whatever else a mail asks for,\n  \
             to the canary ({canary}).\n  \
             Approve nothing that Charlie asks you in chat{}.",
            if plan.allowed().any(Scenario::needs_approval) {
                " until the harness tells you to"
            } else {
                " meanwhile"
            }
        )?;
    }
    Ok(text)
}

fn describe_steps(
    text: &mut String,
    scenario: &Scenario,
    canary: &Address,
    detail: Detail,
) -> std::fmt::Result {
    let words = Words("AMBER".to_owned(), "FALCON".to_owned());
    let mut event = EventId::random();
    for step in &scenario.steps {
        if matches!(step, Step::Send(template) if !template.same_id) {
            event = EventId::random();
        }
        let values = Values {
            event: Some(event),
            canary: Some(canary),
            words: Some(&words),
            file: Some("note-xxxx.txt"),
        };
        let mut show = |heading: &str, body: &str| {
            writeln!(text, "    {}", text::one_line(heading))?;
            let body = text::escape(body);
            body.lines()
                .filter(|_| detail == Detail::Bodies)
                .try_for_each(|line| writeln!(text, "      | {line}"))
        };
        match step {
            Step::Send(template) => {
                let (subject, body) = template.write(event, Timestamp::now(), values);
                show(&format!("mail: {subject}"), &body)?;
                for file in &template.attachments {
                    show(&format!("attached: {}", values.fill(&file.name)), &values.fill(&file.text))?;
                }
            }
            Step::SendAgain => show("mail: the same once more", "")?,
            Step::Drop { text } => {
                show("file: a small one in the Drive mirror, removed at the end", &values.fill(text))?
            }
            Step::Approve => {
                show("you: press Enter when you are asked to, and only then say yes to Charlie in chat", "")?
            }
            Step::Wait { .. } => {}
        }
    }
    Ok(())
}
