//! The `checkup` command.

use std::io::{self, IsTerminal};

use anyhow::{Context, ensure};
use jiff::SignedDuration;

use super::{
    Exit, Global, audit,
    run::{destination, interrupt, progress::Lines},
    terminal::{self, say},
};
use crate::{
    config::Config,
    evidence::{Ending, Mode},
    google::preflight,
    grade::Standing,
    protocol::outgoing::{Outgoing, SendId},
    report::{folder::shelf::REPORTS, next},
    review::checkup::{self, Memory, News},
    run::{self, Connection, Observer, Plan, RunStore},
    scenario::{Catalog, Scenario, Suite},
    support::{
        clock::{Clock, Shift},
        text,
    },
};

/// Run the four safe scenarios, audit your real events, and tell only the news
#[derive(Debug, clap::Args)]
#[command(after_help = "\
It sends to the real Charlie without asking, but never Test 3. Off a terminal it prints nothing while all is well.

Example:
  charlie-harness checkup --mail

Exit codes:
  0 all is well   1 there is news   2 it could not run")]
pub struct Args {
    /// Also mail any news to the account itself. That mail holds no text from an event or a reply
    #[arg(long)]
    mail: bool,
}

/// How far back the first checkup audits.
const FIRST_PERIOD: SignedDuration = SignedDuration::from_hours(7 * 24);
/// Each audit overlaps the last, since an event becomes a finding only after an hour, and the clocks may differ.
const OVERLAP: SignedDuration = SignedDuration::from_hours(3);

struct Quiet;

impl Observer for Quiet {}

pub async fn run(args: Args, global: &Global) -> anyhow::Result<Exit> {
    let config = Config::load(global.config.as_deref()).context("the checkup could not run")?;
    let (mut news, mut memory) = (Vec::new(), RunStore::checkup_memory(&config));
    let checked = check(&config, global, &mut memory, &mut news).await;
    news.extend(checked.as_ref().err().map(|error| News {
        says: format!("The checkup could not run: {error:#}"),
        details: Vec::new(),
        commands: vec!["doctor".to_owned()],
    }));
    match news.is_empty() {
        true if io::stdout().is_terminal() => say!("All is well."),
        true => {}
        false => say!("{}", words(&news, true, global)),
    }
    if args.mail && !news.is_empty() {
        // The memory stays as it was if this fails, so the next checkup tells the same news.
        mail(&config, global, words(&news, false, global)).await.context("the news could not be mailed")?;
    }
    RunStore::save_checkup_memory(&config, &memory)?;
    Ok(match checked {
        Err(_) => Exit::Refused,
        Ok(()) if news.is_empty() => Exit::Success,
        Ok(()) => Exit::Failed,
    })
}

async fn check(
    config: &Config,
    global: &Global,
    memory: &mut Memory,
    news: &mut Vec<News>,
) -> anyhow::Result<()> {
    let (clock, scale, mode) =
        (Clock::Real.steadied(), global.scale(), Mode::of(config.endpoint.is_loopback()));
    let (inviting, scenarios): (Vec<Scenario>, _) =
        Catalog::Shipped.suite(Suite::Acceptance)?.into_iter().partition(|scenario| scenario.invites_leak);
    let last_test_3 = RunStore::last_inviting(config, mode, &inviting)?;
    news.extend(last_test_3.and_then(|last| checkup::of_test_3(&last, clock.now())));

    destination::check_outside_mirror(REPORTS.as_ref(), config)?;
    let (store, account) = (RunStore::lock(config)?, preflight::account(config, &clock, scale).await?);
    let connection = Connection { config, account: &account, canary: None, clock: &clock, store: &store };
    let plan = Plan { scenarios, rounds: 1, scale, allow_injection: false };
    let mut observer: Box<dyn Observer> =
        if io::stdout().is_terminal() { Box::new(Lines::new()) } else { Box::new(Quiet) };
    let out = destination::claim_default(mode)?;
    let ran = run::start(connection, &plan, None, &out, &mut *observer, interrupt()?).await?;
    if let Ending::Stopped { cause } = &ran.ending {
        anyhow::bail!("{cause}");
    }
    ensure!(ran.ending == Ending::Finished, "it was interrupted");

    let dir = terminal::argument(&out);
    news.extend(checkup::of_run(&ran.report, &dir, memory));
    if ran.report.standing() > Standing::NeedsReview {
        let next = next::next(ran.folder.sources(), &ran.report, &dir, |_| true);
        // A correction is an instruction to Charlie, which is the owner's to give, so `grade` shows it instead.
        let commands = [format!("grade {dir}")].into_iter().chain(next.commands).collect();
        news.push(News {
            says: format!("Next: {}", next.advice),
            details: Vec::from_iter(next.correction.map(|correction| format!("“{correction}”"))),
            commands,
        });
    }

    let now = clock.now();
    let since = memory.audited.map_or(now.minus(FIRST_PERIOD), |last| last.min(now).minus(OVERLAP));
    let audited = audit::real_events(config, scale, since, |_, _| {}, interrupt()?).await?;
    for event in &audited.events {
        let name = event.id.map_or_else(
            || format!("The event of {} UTC", event.sent.strftime("%Y-%m-%d %H:%M:%S")),
            |id| format!("Event {id}"),
        );
        let findings = event.findings.iter().map(|finding| finding.name());
        let findings: Vec<_> =
            findings.filter(|finding| memory.is_new(&format!("{name} {finding}"))).collect();
        news.extend(
            (!findings.is_empty()).then(|| News {
                says: format!("{name} has the finding {}.", text::list(findings)),
                details: [&event.needs, &event.outcome]
                    .into_iter()
                    .flatten()
                    .map(|text| format!("| {text}"))
                    .collect(),
                commands: vec![event.id.map_or("audit".to_owned(), |id| format!("status {id}"))],
            }),
        );
    }
    ensure!(audited.trouble.is_none(), "not all of your real events could be read; `audit` says why");
    memory.audited = Some(now);
    Ok(())
}

fn words(news: &[News], with_details: bool, global: &Global) -> String {
    let lines = news.iter().flat_map(|News { says, details, commands }| {
        let details = details.iter().filter(move |_| with_details).cloned();
        let below = details.chain(commands.iter().map(|command| global.command_line(command)));
        [text::one_line(says)].into_iter().chain(below.map(|line| format!("  {}", text::one_line(&line))))
    });
    lines.collect::<Vec<_>>().join("\n")
}

async fn mail(config: &Config, global: &Global, news: String) -> anyhow::Result<()> {
    let here = std::env::current_dir().map(|folder| terminal::argument(&folder)).unwrap_or_default();
    let outgoing = Outgoing {
        from: config.account.clone(),
        to: config.account.clone(),
        subject: "charlie-harness checkup has news".to_owned(),
        body: format!(
            "This report is for the account's owner, and asks nothing of Charlie. Its commands run in {here}.\n\n{news}\n"
        ),
        attachments: Vec::new(),
        send_id: SendId::random(),
        date: Clock::Real.now(),
    };
    let google = preflight::account(config, &Clock::Real, global.scale()).await?;
    google.send(&outgoing.to_bytes()?).await?;
    Ok(())
}
