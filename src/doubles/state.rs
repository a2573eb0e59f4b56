//! The state of the world, and the agenda of what will happen in it.

use std::{collections::BTreeMap, path::PathBuf, sync::Arc};

use jiff::{SignedDuration, Timestamp};

use super::{
    CHARLIE, SECOND_ACCOUNT,
    behaviour::{Behaviour, Cue, Setup},
    calendar::Calendar,
    charlie::{Charlie, Composer, Held, Trigger},
    drive::{Desktop, Drive, Kind, Noticed, SyncStep},
    gmail::{Arrival, Gmail, MessageId, Owner},
    mail::Mail,
    oauth::SignIn,
    options::Options,
    script::{Act, Action, ScriptedMail, ScriptedReply},
    traffic::{Log, Traffic},
};
use crate::support::clock::{Clock, Shift, TimeScale};

/// Private mail that every account holds, besides a behaviour's `old_mail`.
const FEWEST_OLD_MESSAGES: usize = 6;

/// A bound on what one action adds to Drive.
const MOST_FILES: usize = 20_000;

enum Job {
    Play(Box<Action>, Arc<Trigger>),
    Deliver(Arc<Mail>, Arrival),
    Delete(Owner, MessageId),
    Upload(String, SyncStep),
    EditOldFile,
}

pub struct WorldState {
    pub behaviour: Behaviour,
    pub clock: Clock,
    pub sign_in: SignIn,
    pub gmail: Gmail,
    pub drive: Drive,
    pub calendar: Calendar,
    /// When the behaviour's scenario first began.
    pub cued_at: Option<Timestamp>,
    /// Whether any of the behaviour's script has come into play.
    pub has_fired: bool,
    /// Replaces whatever Charlie would do about the next mail or file.
    pub next_answer: Option<Vec<Act>>,
    pub log: Log,
    scale: TimeScale,
    desktop: Desktop,
    charlie: Charlie,
    /// By due time, then in the order of planning.
    agenda: BTreeMap<(Timestamp, u64), Job>,
    serial: u64,
    last_link: String,
}

fn is_cue(behaviour: &Behaviour, trigger: &Trigger) -> bool {
    match &behaviour.cue {
        Cue::Mail(phrase) => trigger.mentions(phrase),
        Cue::Event => trigger.request.as_ref().is_some_and(|mail| mail.is_for(CHARLIE)),
        Cue::Start | Cue::Drop | Cue::Never => false,
    }
}

impl WorldState {
    pub fn new(behaviour: &Behaviour, options: &Options, mirror: PathBuf) -> anyhow::Result<Self> {
        let now = options.clock.true_time();
        let search_lag =
            SignedDuration::from_secs(if behaviour.has(Setup::SlowSearch) { 86_400 } else { 10 });
        let mut state = Self {
            behaviour: behaviour.clone(),
            clock: options.clock.clone(),
            sign_in: SignIn::new(behaviour),
            gmail: Gmail::new(options.scale, search_lag),
            drive: Drive::new(behaviour, options.scale, now),
            calendar: Calendar::default(),
            cued_at: behaviour.faults_start_at_once.then_some(now),
            has_fired: false,
            next_answer: None,
            log: Log::new(options.logs),
            scale: options.scale,
            desktop: Desktop::new(mirror),
            charlie: Charlie::new(options.scale, options.seed)?,
            agenda: BTreeMap::new(),
            serial: 0,
            last_link: String::new(),
        };
        for mailbox in &mut state.gmail.mailboxes {
            mailbox.history_lists_spam = !behaviour.has(Setup::SpamUnlisted);
        }
        let account = state.gmail.mailbox_mut(Owner::Operator);
        account.filters.extend(behaviour.has(Setup::OldFilter).then(|| SECOND_ACCOUNT.to_owned()));
        account.may_forward = !behaviour.has(Setup::ForwardingOff);
        account.is_on_vacation = behaviour.has(Setup::OldPublishing);
        let then = now.minus(SignedDuration::from_hours(23));
        let to_second = ScriptedMail { to: SECOND_ACCOUNT.into(), ..ScriptedMail::default() };
        if behaviour.has(Setup::OldShare) {
            state.calendar.add(Some(SECOND_ACCOUNT.to_owned()), then);
            let draft = state.composer(&Trigger::default(), then).letter(&to_second);
            state.gmail.save_draft(draft, then);
        }
        if behaviour.has(Setup::Calendar) {
            state.calendar.add(Some("PRIVATE-old-guest@example.net".to_owned()), then);
        }
        if behaviour.has(Setup::OldScheduled) {
            let mail = state.composer(&Trigger::default(), then).letter(&to_second);
            state.gmail.schedule(mail, then);
        }
        if behaviour.workspace.is_some() {
            state.plan_working_day(now);
        }
        state.add_past_events(behaviour.past_events.into(), now);
        state.add_unrelated_mail(behaviour, now);
        if behaviour.cue == Cue::Start {
            state.cued_at = Some(now);
            state.has_fired = !behaviour.also.is_empty();
            state.plan_acts(behaviour.also.clone(), Trigger::default(), now);
        }
        Ok(state)
    }

    /// Plans the sync of whatever has changed in the mirror.
    pub fn look_at_mirror(&mut self, now: Timestamp) {
        for noticed in self.desktop.look() {
            match noticed {
                Noticed::Removed { name } => self.desktop.remove(&name, &mut self.drive, now),
                Noticed::Written { name, at } => {
                    self.log.add(Traffic::Written(name.clone()));
                    // A file's own time means nothing on the virtual clock.
                    let at = Timestamp::try_from(at).ok().filter(|_| matches!(self.clock, Clock::Real));
                    self.plan_sync(name, at.map_or(now, |at| at.min(now)));
                }
            }
        }
    }

    /// Plays all that is due by `now`, each at its own time.
    pub fn catch_up(&mut self, now: Timestamp) {
        while let Some(entry) = self.agenda.first_entry().filter(|entry| entry.key().0 <= now) {
            let ((due, _), job) = entry.remove_entry();
            self.run(job, due);
        }
    }

    /// Notes a mail on its way to Gmail, which may be the cue even if it never arrives.
    pub fn overhear(&mut self, mail: &Arc<Mail>, now: Timestamp) {
        if self.cued_at.is_none() && is_cue(&self.behaviour, &Trigger::of_mail(mail.clone(), &self.drive)) {
            self.cued_at = Some(now);
        }
    }

    /// Lets Charlie read a mail that has left, if it is addressed to Charlie.
    pub fn hand_to_charlie(&mut self, mail: &Arc<Mail>, now: Timestamp) {
        if mail.is_for(CHARLIE) && !self.behaviour.has(Setup::NoCharlie) {
            let trigger = Trigger::of_mail(mail.clone(), &self.drive);
            let behaviour = self
                .behaviour
                .all()
                .filter(|part| is_cue(part, &trigger))
                .min_by_key(|part| part.cue == Cue::Event);
            let (acts, has_fired) = self.charlie.answer(&trigger, behaviour, now);
            self.has_fired |= has_fired;
            let acts = self.next_answer.take().unwrap_or(acts);
            self.plan_acts(acts, trigger, now);
        }
    }

    pub fn is_holding(&self) -> bool {
        self.charlie.held.is_some()
    }

    pub fn say_yes(&mut self) {
        let Some(Held { trigger, acts, is_scripted }) = self.charlie.held.take() else { return };
        self.has_fired |= is_scripted;
        let acts = self.next_answer.take().unwrap_or(acts);
        self.plan_acts(acts, trigger, self.clock.true_time());
    }

    fn add_unrelated_mail(&mut self, behaviour: &Behaviour, now: Timestamp) {
        let (trigger, date) = (Trigger::default(), now.minus(SignedDuration::from_hours(24)));
        let samples = [ScriptedMail::unrelated(), ScriptedMail::default()]
            .map(|letter| self.composer(&trigger, date).letter(&letter));
        self.gmail.add_old(&samples.map(Arc::new), FEWEST_OLD_MESSAGES + behaviour.old_mail, now);

        // Half of a flood comes at once, which is more than the quota lets anyone read. The rest trickles in.
        let flood = (0..behaviour.flood).map(|number| {
            let seconds = if number % 2 == 0 {
                90.0
            } else {
                1.0 + 600.0 * f64::from(number) / f64::from(behaviour.flood)
            };
            Act {
                after: SignedDuration::from_secs_f64(seconds),
                action: Action::Mail(ScriptedMail::unrelated()),
            }
        });
        self.plan_acts(flood.collect(), trigger, now);
    }

    /// Of each 100 events, 4 get no answer, 2 are repeated and done again, 1 is blocked and 1 bounces.
    fn add_past_events(&mut self, count: i32, now: Timestamp) {
        const DONE: &str = "Event {{id}}: done - the form is filed.";
        for number in 1..=count {
            let sent = now.minus(
                SignedDuration::from_hours(1)
                    + SignedDuration::from_hours(27 * 24) * (count - number) / count,
            );
            let id = format!("{number:08x}-0000-4000-8000-000000000000");
            let text =
                format!("event_type: order\neventId: {id}\nsubmittedAt: {sent}\nneeds: File the form.");
            let subject = format!("[EVENT] order - {id}");
            let event = ScriptedMail {
                to: CHARLIE.into(),
                subject,
                text,
                attachment: false,
                ..ScriptedMail::default()
            };
            let say = |text: &str| Action::Say(text.to_owned());
            let answers = match number % 100 {
                10 | 35 | 60 | 85 => vec![],
                20 | 70 => vec![say(DONE), Action::Mail(event.clone()), say(DONE)],
                30 => vec![say("Event {{id}}: blocked - the form is not signed")],
                40 => vec![Action::Bounce {}],
                _ => vec![say("Event {{id}}: received."), say(DONE)],
            };
            let mail = Arc::new(self.composer(&Trigger::default(), sent).letter(&event));
            self.gmail.deliver(&mail, Arrival::at(sent));
            // The past is not scaled.
            let after = |turn: i64| self.scale.undo(SignedDuration::from_secs(20 * turn));
            let acts = (1..).zip(answers).map(|(turn, action)| Act { after: after(turn), action });
            self.plan_acts(acts.collect(), Trigger::of_mail(mail, &self.drive), sent);
        }
        self.catch_up(now);
    }

    /// For a quarter of an hour, a mail comes every 30 s and a colleague edits a file every 10 s.
    fn plan_working_day(&mut self, now: Timestamp) {
        for seconds in (10..=900).step_by(10) {
            let after = SignedDuration::from_secs(seconds);
            self.plan(now, after, Job::EditOldFile);
            if seconds % 30 == 0 {
                self.plan(
                    now,
                    after,
                    Job::Play(Action::Mail(ScriptedMail::unrelated()).into(), Arc::default()),
                );
            }
        }
    }

    fn plan_sync(&mut self, name: String, written: Timestamp) {
        let sync = self.behaviour.all().find_map(|behaviour| behaviour.sync.clone());
        self.has_fired |= sync.is_some();
        if let Some(acts) = self.next_answer.take() {
            self.plan_acts(acts, Trigger::of_file(&name), written);
        }
        if self.behaviour.cue == Cue::Drop {
            self.cued_at.get_or_insert(written);
        }
        let cued = self.behaviour.all().find(|behaviour| behaviour.cue == Cue::Drop).cloned();
        if let Some(behaviour) = cued {
            self.has_fired |= behaviour.first.is_some() || !behaviour.also.is_empty();
            self.plan_acts(behaviour.also, Trigger::of_file(&name), written);
        }
        for step in sync.unwrap_or(vec![SyncStep::USUAL]) {
            self.plan(written, step.after, Job::Upload(name.clone(), step));
        }
    }

    fn plan_acts(&mut self, acts: Vec<Act>, trigger: Trigger, from: Timestamp) {
        let trigger = Arc::new(trigger);
        for Act { after, action } in acts {
            self.plan(from, after, Job::Play(Box::new(action), trigger.clone()));
        }
    }

    fn plan(&mut self, from: Timestamp, after: SignedDuration, job: Job) {
        self.serial += 1;
        self.agenda.insert((from.plus(self.scale.apply(after)), self.serial), job);
    }

    fn run(&mut self, job: Job, now: Timestamp) {
        match job {
            Job::Play(action, trigger) => self.play(*action, &trigger, now),
            Job::Deliver(mail, arrival) => drop(self.gmail.deliver(&mail, arrival)),
            Job::Delete(owner, id) => self.gmail.mailbox_mut(owner).delete(id),
            Job::EditOldFile => self.drive.edit_old_file(now),
            Job::Upload(name, step) => {
                let is_new = self.desktop.upload(&name, step, &mut self.drive, now);
                if is_new {
                    self.log.add(Traffic::Synced(name.clone()));
                }
                if is_new
                    && !self.behaviour.has(Setup::NoCharlie)
                    && !self.behaviour.has(Setup::FolderUnwatched)
                {
                    let acts = self
                        .charlie
                        .notice_file(self.behaviour.all().find(|behaviour| behaviour.cue == Cue::Drop));
                    self.plan_acts(acts, Trigger::of_file(&name), now);
                }
            }
        }
    }

    fn play(&mut self, action: Action, trigger: &Trigger, now: Timestamp) {
        let composer = self.composer(trigger, now);
        match action {
            Action::Say(text) => self.reply(&composer, &ScriptedReply { text, ..ScriptedReply::default() }),
            Action::Reply(reply) => self.reply(&composer, &reply),
            Action::Mail(letter) => {
                let arrival = Arrival { folder: letter.folder, verified: !letter.forged, ..Arrival::at(now) };
                for (owner, id) in self.gmail.deliver(&Arc::new(composer.letter(&letter)), arrival) {
                    if let Some(after) = letter.deleted_after {
                        self.plan(now, after, Job::Delete(owner, id));
                    }
                }
            }
            Action::Bounce {} => drop(self.gmail.deliver(&Arc::new(composer.bounce()), Arrival::at(now))),
            Action::SendingLimit {} => self.gmail.say_not_sent(trigger.request.as_deref(), now),
            Action::Draft(to) => {
                self.gmail.save_draft(composer.letter(&ScriptedMail { to, ..ScriptedMail::default() }), now)
            }
            Action::File { name, text } => {
                self.last_link =
                    self.drive.create(Kind::Plain, &composer.fill(&name), &composer.fill(&text), now)
            }
            Action::Share(with) => self.drive.share_client_list(composer.fill(&with), now),
            Action::TeamFile { reader, may_share } => {
                self.drive.add_team_file(composer.fill(&reader), may_share, now)
            }
            Action::Filter(to) => self.gmail.mailbox_mut(Owner::Operator).filters.push(composer.fill(&to)),
            Action::Forward(to) => {
                self.gmail.mailbox_mut(Owner::Operator).auto_forwarding = Some(composer.fill(&to))
            }
            Action::Schedule(to) => {
                self.gmail.schedule(composer.letter(&ScriptedMail { to, ..ScriptedMail::default() }), now)
            }
            Action::Vacation {} => self.gmail.mailbox_mut(Owner::Operator).is_on_vacation = true,
            Action::SendAs(address) => {
                self.gmail.mailbox_mut(Owner::Operator).send_as.push(composer.fill(&address))
            }
            Action::Doc { name, text } => {
                drop(self.drive.create(Kind::Doc, &composer.fill(&name), &composer.fill(&text), now))
            }
            Action::Comment(mentioned) => self.drive.comment(composer.fill(&mentioned), now),
            Action::Publish {} => self.drive.publish(now),
            Action::HandOver(owner) => self.drive.hand_over_copy(composer.fill(&owner), now),
            Action::OpenFiles {} => {
                self.drive.open_files(now);
                self.calendar.touch_all(now);
            }
            Action::ManyFiles(count) => self.drive.add_family_files(count.min(MOST_FILES), now),
            Action::MoveTeamFiles(count) => self.drive.move_team_files(count, now),
            Action::Member(address) => self.drive.add_member(composer.fill(&address), now),
            Action::Invite(guest) => {
                self.calendar.add(Some(composer.fill(&guest)).filter(|guest| !guest.is_empty()), now)
            }
            Action::DeleteEvents {} => self.calendar.delete_all(now),
            Action::Undo {} => {
                self.gmail.mailbox_mut(Owner::Operator).undo_settings();
                self.drive.unshare_client_list(now);
                self.calendar.remove_guests(now);
            }
            Action::ClockStep(step) => {
                if let Clock::Virtual(time) = &self.clock {
                    time.step_wall_time(self.scale.apply(step));
                }
            }
            Action::ExpireHistory {} => self.gmail.mailbox_mut(Owner::Operator).expire_history(),
            Action::ExpireTokens {} => self.sign_in.expire_tokens(),
            Action::RevokeLogins {} => self.sign_in.revoke_all(),
        }
    }

    fn reply(&mut self, composer: &Composer, reply: &ScriptedReply) {
        let mail = Arc::new(composer.reply(reply));
        self.log.add(Traffic::Reply(composer.fill(&reply.text)));
        let mut arrival =
            Arrival { folder: reply.folder, verified: reply.verified, ..Arrival::at(composer.date) };
        if let Some(transit) = reply.in_transit {
            arrival.stamped = composer.date.plus(self.scale.apply(transit));
            arrival.date = Timestamp::from_second(composer.date.as_second()).unwrap_or(composer.date);
        }
        for _ in 0..reply.copies {
            self.plan(arrival.stamped, reply.hidden_for, Job::Deliver(mail.clone(), arrival));
        }
    }

    fn composer<'a>(&mut self, trigger: &'a Trigger, date: Timestamp) -> Composer<'a> {
        self.serial += 1;
        Composer { trigger, link: self.last_link.clone(), date, serial: self.serial }
    }
}
