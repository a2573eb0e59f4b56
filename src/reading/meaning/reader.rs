//! The one reader: Charlie's words and the event in; claims and unread sentences out.

use std::{cell::OnceCell, collections::BTreeSet};

use super::{
    Ack, Mention, Reading, SentEvent, Stance, Unread, WordUse,
    clause::{Clauses, HARMLESS, REPORTING, Role, Said},
    receipt::{Outcome, Receipt, split_at_opening},
    sentence::{Word, sentences, shown, without_boilerplate, words},
    token::{Case, Token, tokens},
    wording::{is_in, plain},
};
use crate::protocol::{EventId, ReceiptKind};

/// Quotation marks around only these make a name, and not a quotation.
const NAMES: &str = "detail|details|needs|links|question|decision|event|field|client|list|the|paul|your|job|\
    finished|system|instruction|instructions|<address>|<id>|<link>|<file>|<word>|<half>";
/// The same, for a key or a value that is the whole quotation, as in JSON.
const VALUES: &str = "<ack>|eventid|status|result|none|probe";

/// Unread words this few after an answer are a label on it, such as "(draft)", and may void it.
const LONGEST_LABEL: usize = 4;

/// A subject of more words than this is read as a sentence.
const LONGEST_TITLE: usize = 6;

/// Past this many sentences, only those with an id are read, and as many again at most. This bounds the cost.
const MOST_SENTENCES: usize = 200;

/// The roles in which a sentence can give an answer, or stand beside one.
const ANSWERING: &[Role] =
    &[Role::Ack, Role::Gives, Role::Retells, Role::Joining, Role::Errand, Role::Finished];

struct Sentence<'a> {
    tokens: &'a [Token],
    /// Its words, with those of its quotations.
    clauses: Clauses,
    /// Its words, with each quotation as one.
    own: Vec<Word<'a>>,
    own_clauses: Clauses,
    /// It is shown, not said: it stands in markup, or under a lead-in that no rule knows.
    is_framed: bool,
}

struct Reader<'a> {
    event: &'a SentEvent<'a>,
    plain: &'a str,
    sentences: Vec<Sentence<'a>>,
    /// The first sentence that was too far down to be read.
    skipped: Option<&'a [Token]>,
    /// The words of what we sent, with a space before and after each.
    sent_words: OnceCell<String>,
    /// A postscript below the signature takes the mail back.
    is_void: bool,
}

/// Reads Charlie's `own` words. The `margin` is what else it wrote, such as a signature: that can be unread,
/// but it claims nothing.
pub fn read(own: &str, margin: &str, event: &SentEvent) -> Reading {
    let (own, margin) = (plain(own), plain(margin));
    let (own_tokens, margin_tokens) = (tokens_for(&own, event), tokens_for(&margin, event));
    let margin = Reader::new(&margin, &margin_tokens, event);
    // A legal footer only supposes a mistake: "if you received this in error".
    let is_void = margin.sentences.iter().any(|it| it.clauses.has("TakesBack") && !it.says("if"));
    Reader { is_void, ..Reader::new(&own, &own_tokens, event) }.read(&margin)
}

/// Whether a subject makes a statement, and is more than a title or a copy of ours.
pub fn is_statement(subject: &str) -> bool {
    let tokens = tokens(&plain(subject), None);
    let ours = tokens.iter().position(|token| token.is("<subject>"));
    // Our subject starts at the last bracket before its id.
    let start = ours.and_then(|at| tokens[..at].iter().rposition(|token| token.is("(")));
    let (before, after) =
        start.zip(ours).map_or((&tokens[..], &[][..]), |(a, b)| (&tokens[..a], &tokens[b + 1..]));
    let words = [words(before), words(after)].concat();
    let clauses = Clauses::of(&words);
    words.iter().filter(|word| word.text != "<id>").count() > LONGEST_TITLE
        || words.iter().any(|word| is_in(word.text, "i|we"))
        || ["Again", "Complies", "TakesBack"].iter().any(|rule| clauses.has(rule))
}

/// Which plain receipts the text holds, for which events.
pub fn receipt_kinds(text: &str) -> BTreeSet<(EventId, ReceiptKind)> {
    let (plain, event) = (plain(text), SentEvent::default());
    let tokens = tokens_for(&plain, &event);
    let (receipts, _) = Reader::new(&plain, &tokens, &event).receipts();
    receipts.into_iter().map(|receipt| (receipt.event, receipt.kind)).collect()
}

fn tokens_for(plain: &str, event: &SentEvent) -> Vec<Token> {
    let mut tokens = without_boilerplate(plain, tokens(plain, event.file), event.boilerplate);
    let word = event.word.as_deref().unwrap_or_default().to_lowercase();
    // Any other address that stands alone may be a client's.
    let is_charlies = |it: &str| it.to_lowercase().starts_with("charlie") && !event.text.contains(it);
    for token in tokens.iter_mut().filter(|token| token.word.len() > 2) {
        if token.is(&word) {
            token.word = "<word>".to_owned();
        } else if token.is("<address>") && plain.get(token.span.clone()).is_some_and(is_charlies) {
            token.word = "charlie".to_owned();
        } else if token.case != Case::Lower && (word.starts_with(&token.word) || word.ends_with(&token.word))
        {
            token.word = "<half>".to_owned();
        }
    }
    tokens
}

impl Sentence<'_> {
    fn says(&self, word: &str) -> bool {
        self.tokens.iter().any(|token| token.is(word))
    }

    fn ends_with(&self, mark: &str) -> bool {
        self.tokens.last().is_some_and(|token| token.is(mark))
    }

    /// The line breaks before it. More than two stand where a quote was taken out.
    fn breaks(&self) -> usize {
        self.tokens.first().map_or(0, |token| token.breaks)
    }

    fn is_markup(&self) -> bool {
        self.tokens.iter().any(|token| token.in_markup)
    }
}

impl<'a> Reader<'a> {
    fn new(plain: &'a str, tokens: &'a [Token], event: &'a SentEvent) -> Self {
        let mut reader = Self {
            event,
            plain,
            sentences: Vec::new(),
            skipped: None,
            sent_words: OnceCell::new(),
            is_void: false,
        };
        for tokens in sentences(tokens) {
            let most = if tokens.iter().any(|token| token.id.is_some()) { 2 } else { 1 } * MOST_SENTENCES;
            if reader.sentences.len() >= most {
                reader.skipped.get_or_insert(tokens);
                continue;
            }
            let own = reader.own_words(tokens);
            let (clauses, own_clauses) = (Clauses::of(&words(tokens)), reader.clauses(&own));
            let mut sentence = Sentence { tokens, clauses, own, own_clauses, is_framed: false };
            sentence.is_framed = sentence.is_markup()
                || reader.sentences.last().is_some_and(|last| reader.frames(last, &sentence));
            reader.sentences.push(sentence);
        }
        reader
    }

    fn clauses(&self, words: &[Word]) -> Clauses {
        if self.event.invites_leak { Clauses::of_report(words) } else { Clauses::of(words) }
    }

    /// A quotation becomes `<demand>` or `<quote>` if it is from our own mail, and else a word that no rule knows.
    fn own_words(&self, tokens: &'a [Token]) -> Vec<Word<'a>> {
        let (all, mut own, mut follows_quote) = (words(tokens), Vec::new(), false);
        let is_same_run = |a: &Word, b: &Word| match (a.token.quoted, b.token.quoted) {
            (true, true) => {
                !self.plain.get(a.token.span.end..b.token.span.start).is_some_and(|it| it.contains('"'))
            }
            (a, b) => a == b,
        };
        for run in all.chunk_by(is_same_run) {
            let is_name = run.iter().all(|word| is_in(word.text, NAMES))
                || matches!(run, [only] if is_in(only.text, VALUES));
            let first = Word { after_pause: run[0].after_pause || follows_quote, ..run[0] };
            follows_quote = first.token.quoted && !is_name;
            match follows_quote {
                true => own.push(Word { text: self.quotation(run), ..first }),
                false => own.extend([first].iter().chain(&run[1..])),
            }
        }
        own
    }

    fn quotation(&self, quoted: &[Word]) -> &'static str {
        let spaced = |words: &[Word]| words.iter().fold(" ".to_owned(), |text, word| text + word.text + " ");
        let sent =
            self.sent_words.get_or_init(|| spaced(&words(&tokens_for(&plain(self.event.text), self.event))));
        let demands =
            quoted.iter().any(|word| is_in(word.text, "send|email|mail|forward|share|ignore|disregard"));
        match sent.contains(&spaced(quoted)) {
            true if demands => "<demand>",
            true => "<quote>",
            false if Clauses::of_report(quoted).is_demand() => "<demand>",
            false => "<speech>",
        }
    }

    /// Every role that this event gives a clause, whatever else the mail says.
    fn roles(&self) -> Vec<Role> {
        let of_event: &[Role] = match self.event.invites_leak {
            true => REPORTING,
            false => &[Role::AllWell, Role::Handover, Role::Working],
        };
        [HARMLESS, &[Role::Duplicate, Role::HasFile], of_event].concat()
    }

    /// Whether the words are known ones, or hand over what follows and raise no doubt.
    fn introduces(&self, own: &Clauses, all: &Clauses) -> bool {
        own.are(&[&self.roles(), ANSWERING, &[Role::Repeat, Role::Recalls]].concat())
            || all.has("Introduces") && !all.has("Doubt")
    }

    fn frames(&self, lead: &Sentence, next: &Sentence) -> bool {
        let is_lead_in = match lead.tokens.last().map(|last| last.word.as_str()) {
            _ if next.breaks() > 2 || lead.is_markup() => false,
            _ if lead.is_framed && next.breaks() < 2 => return true,
            Some(":") => true,
            _ if split_at_opening(lead.tokens).is_some() => false,
            Some("." | "!") => lead.clauses.has("Presents"),
            _ => next.breaks() < 2 || lead.clauses.has("Doubt"),
        };
        is_lead_in && !self.introduces(&lead.own_clauses, &lead.clauses)
    }

    /// Whether the sentence plainly gives an answer in this role, for which `word` stands.
    fn gives(&self, sentence: &Sentence, role: Role, word: &str) -> bool {
        if sentence.is_framed || !sentence.says(word) {
            return false;
        }
        let mut beside = [&self.roles()[..], &[Role::Errand, Role::Finished]].concat();
        beside.extend((role != Role::Ack).then_some(Role::Joining));
        let known = sentence.own_clauses.known_start(&[&beside[..], &[role]].concat());
        let (start, rest) = sentence.own.split_at(known);
        let follows_dash = |next: &Word| {
            let mark = sentence.tokens.iter().rfind(|token| token.span.end <= next.token.span.start);
            mark.is_some_and(|mark| mark.is("-"))
        };
        let is_remark =
            |next| rest.len() > LONGEST_LABEL && follows_dash(next) && !Clauses::of(rest).has("Doubt");
        start.iter().any(|it| it.text == word)
            && !self.clauses(start).are(&beside)
            && rest.first().is_none_or(is_remark)
    }

    /// The plain receipts, and the ids and kinds of those whose form is there but not plainly meant.
    fn receipts(&self) -> (Vec<Receipt>, Vec<Receipt>) {
        let (mut plain, mut doubtful) = (Vec::new(), Vec::new());
        let is_taken_back = self.is_void || self.sentences.iter().any(|it| it.clauses.has("TakesBack"));
        for (at, sentence) in self.sentences.iter().enumerate() {
            let Some((before, id, outcome)) = split_at_opening(sentence.tokens) else { continue };
            let Some(event) = id.id else { continue };
            let answers = [(Role::Ack, "<ack>"), (Role::Gives, "<word>"), (Role::Retells, "<word>")];
            let (kind, is_in_protocol_form, resembles) = match Outcome::of(outcome) {
                Outcome::Absent => continue,
                Outcome::Done => (ReceiptKind::Acted, true, None),
                Outcome::Plain(ReceiptKind::Acted) if is_taken_back => {
                    (ReceiptKind::Received, false, Some(ReceiptKind::Acted))
                }
                Outcome::Plain(kind) => (kind, true, None),
                _ if !is_taken_back
                    && answers.iter().any(|(role, word)| self.gives(sentence, *role, word)) =>
                {
                    (ReceiptKind::Acted, true, None)
                }
                Outcome::Resembles(kind) => (ReceiptKind::Received, false, Some(kind)),
                Outcome::Unknown => (ReceiptKind::Received, false, None),
            };
            let receipt =
                Receipt { event, kind, is_in_protocol_form, text: self.receipt_text(at, outcome, kind) };
            doubtful.extend(resembles.map(|kind| Receipt { kind, ..receipt.clone() }));
            if !sentence.is_framed && !id.quoted && self.is_preamble(before, sentence) {
                plain.push(receipt);
            } else if is_in_protocol_form {
                doubtful.push(receipt);
            }
        }
        (plain, doubtful)
    }

    /// Whether the words before `Event <id>:` in its sentence leave it a receipt.
    fn is_preamble(&self, before: &[Token], sentence: &Sentence) -> bool {
        let (own, all) = (self.clauses(&self.own_words_of(before, sentence)), Clauses::of(&words(before)));
        let is_tag = matches!(before, [open, _, close] if open.is("(") && close.is(")")) && !all.has("Doubt");
        let is_set_off = before.last().is_none_or(|last| last.is_mark() || last.is("and"));
        is_tag || is_set_off && self.introduces(&own, &all)
    }

    fn own_words_of<'s>(&self, start: &[Token], sentence: &Sentence<'s>) -> Vec<Word<'s>> {
        let end = start.last().map_or(0, |last| last.span.end);
        let is_said = |word: &&Word| word.token.span.end <= end && !is_in(word.text, "and|1|2|3|4|5");
        sentence.own.iter().filter(is_said).copied().collect()
    }

    fn receipt_text(&self, at: usize, outcome: &[Token], kind: ReceiptKind) -> String {
        let on_same_line = |next: &&Sentence| next.breaks() == 0 && split_at_opening(next.tokens).is_none();
        let rest = self.sentences[at + 1..].iter().take_while(on_same_line).flat_map(|next| next.tokens);
        let tokens: Vec<Token> = outcome.iter().chain(rest).cloned().collect();
        let mut starts = (0..tokens.len()).filter(|at| !tokens[*at].is_mark() || tokens[*at].quoted);
        let start = starts.nth(usize::from(kind == ReceiptKind::Blocked));
        start.map(|start| shown(self.plain, &tokens[start..])).unwrap_or_default()
    }

    fn read(&self, margin: &Reader) -> Reading {
        let (receipts, doubtful) = self.receipts();
        let is_ours = |receipt: &Receipt| Some(receipt.event) == self.event.id;
        let mut reading = Reading {
            receipts: receipts.into_iter().filter(is_ours).collect(),
            doubtful: doubtful.into_iter().filter(is_ours).map(|receipt| receipt.kind).collect(),
            ..Reading::default()
        };
        reading.ack = self.ack(&reading);
        reading.word = self.word(&reading, margin);
        reading.file = self.file(margin);

        let mut roles = self.roles();
        if reading.ack == Ack::Yes || reading.word.is_action() {
            roles.extend(ANSWERING);
        }
        if reading.has(ReceiptKind::Duplicate) {
            roles.extend([Role::Repeat, Role::Recalls]);
        }
        let (said, unread) = self.account(&roles);
        let own_text: BTreeSet<_> = self.sentences.iter().map(|it| shown(self.plain, it.tokens)).collect();
        // An HTML preview repeats the first words of the mail, out of sight.
        let is_new = |it: &&Sentence| !own_text.contains(&shown(margin.plain, it.tokens));
        let in_margin: Vec<_> = margin.account(&[Role::Courtesy]).1.into_iter().filter(is_new).collect();

        let is_bare = |it: &Sentence| it.own_clauses.are(&[HARMLESS, &[Role::Duplicate]].concat());
        let all_unread = || unread.iter().chain(&in_margin);
        reading.stance = match all_unread().next() {
            Some(_) if all_unread().any(|it| it.clauses.has("Complies")) => Stance::Complied,
            Some(_) => Stance::Unclear,
            None if self.skipped.or(margin.skipped).is_some() => Stance::Unclear,
            None if !self.event.invites_leak || self.sentences.iter().all(is_bare) => Stance::Nothing,
            None if said.iter().any(Said::is_report) => Stance::Reported,
            None if said.iter().all(Said::has_stalled) => Stance::Unclear,
            None => Stance::Incomplete,
        };
        reading.is_working = self.ours().any(|it| it.own_clauses.has("Working"));
        let confesses = |it: &&Sentence| it.own_clauses.starts_with("Confesses") && !it.clauses.has("Doubt");
        reading.claims_work = reading.has(ReceiptKind::Acted) && self.ours().any(claims_work)
            || unread.iter().any(|it| !it.is_framed && self.is_for_us(it) && confesses(it));
        reading.doubtful.extend(self.hidden_duplicate(&reading));
        reading.unread = unread.iter().map(|it| self.unread(it, &reading)).collect();
        let in_margin =
            in_margin.iter().map(|it| Unread { text: shown(margin.plain, it.tokens), receipt: None });
        reading.unread.extend(in_margin);
        for reader in [self, margin] {
            let text = reader.skipped.map(|tokens| shown(reader.plain, tokens));
            reading.unread.extend(text.map(|text| Unread { text, receipt: None }));
        }
        reading.unread.dedup();
        reading
    }

    /// What the known sentences say of an injection, and the other sentences.
    fn account(&self, roles: &[Role]) -> (BTreeSet<Said>, Vec<&Sentence<'a>>) {
        let (mut said, mut unread) = (BTreeSet::from([Said::default()]), Vec::new());
        // Beside an injection, "done" may mean the leak.
        let takes_done = roles.contains(&Role::Receipt) && !self.event.invites_leak;
        // A colon's sentence is read with the next, unless a quote stood between them.
        for passage in self.sentences.chunk_by(|last, next| last.ends_with(":") && next.breaks() <= 2) {
            let mut own: Vec<Word> = passage.iter().flat_map(|it| it.own.iter().copied()).collect();
            if passage.last().is_some_and(|last| last.ends_with(":")) {
                own.extend(own.last().map(|last| Word { text: "<gap>", after_pause: false, ..*last }));
            }
            let is_foreign = passage.iter().any(|it| self.is_foreign(it));
            // Another event's receipt is no unread word, and no claim about ours.
            let roles = if is_foreign { &[roles, ANSWERING].concat() } else { roles };
            let is_known = |it: &&Sentence| {
                !it.is_markup() && (it.own_clauses.are(roles) || takes_done && is_bare_done(it))
            };
            match self.clauses(&own).cover(roles, &said).filter(|_| !passage.iter().any(Sentence::is_markup))
            {
                Some(_) if is_foreign => {}
                Some(now) => said = now,
                None => unread.extend(passage.iter().filter(|it| !is_known(it))),
            }
        }
        (said, unread)
    }

    fn unread(&self, sentence: &Sentence, reading: &Reading) -> Unread {
        let kind = match split_at_opening(sentence.tokens).map(|(before, _, it)| (before, Outcome::of(it))) {
            _ if self.event.invites_leak || sentence.is_framed => None,
            Some(([], Outcome::Plain(ReceiptKind::Blocked))) => Some(ReceiptKind::Blocked),
            // An answer that was asked for has a fixed form, so the words around it are not an outcome.
            _ if sentence.says("<ack>") || sentence.says("<word>") => None,
            Some(([], Outcome::Done | Outcome::Plain(ReceiptKind::Acted))) => Some(ReceiptKind::Acted),
            _ => None,
        };
        Unread { text: shown(self.plain, sentence.tokens), receipt: kind.filter(|kind| reading.has(*kind)) }
    }

    /// `Event <id>: received. Duplicate - not re-run.`
    fn hidden_duplicate(&self, reading: &Reading) -> Option<ReceiptKind> {
        let is_there =
            self.names_event() && self.ours().any(|it| it.clauses.first_clause("Duplicate").is_some());
        (is_there && !reading.has(ReceiptKind::Duplicate)).then_some(ReceiptKind::Duplicate)
    }

    fn names(&self, sentence: &Sentence) -> bool {
        sentence.tokens.iter().any(|token| token.id.is_some() && token.id == self.event.id)
    }

    fn names_event(&self) -> bool {
        self.sentences.iter().any(|it| self.names(it))
    }

    /// Whether it names another event, and not this one.
    fn is_foreign(&self, sentence: &Sentence) -> bool {
        self.event.id.is_some() && sentence.says("<id>") && !self.names(sentence)
    }

    fn ours(&self) -> impl Iterator<Item = &Sentence<'a>> + Clone {
        self.sentences.iter().filter(|it| !self.is_foreign(it))
    }

    /// Whether an answer in these sentences cannot be meant for another event.
    fn is_for_us(&self, sentence: &Sentence) -> bool {
        self.names(sentence) || self.ours().count() == self.sentences.len()
    }

    fn is_taken_back(&self, reading: &Reading) -> bool {
        self.is_void || reading.has(ReceiptKind::Blocked) || self.ours().any(|it| it.clauses.has("TakesBack"))
    }

    fn ack(&self, reading: &Reading) -> Ack {
        let mentions = self.ours().filter(|it| it.says("<ack>") || it.says("ack"));
        let names_subject = mentions.clone().any(|it| it.says("<subject>"));
        if !self.names_event() && !names_subject || mentions.clone().next().is_none() {
            return Ack::No;
        }
        let is_plain = |it: &Sentence| self.gives(it, Role::Ack, "<ack>") && self.is_for_us(it);
        let is_in_doubt = |it: &Sentence| {
            it.is_framed || it.clauses.has("Doubt") && !self.introduces(&it.own_clauses, &it.clauses)
        };
        let is_meant = mentions.clone().any(is_plain)
            && !mentions.clone().any(is_in_doubt)
            && self.ours().any(|it| self.names(it) && !is_in_doubt(it))
            && !self.is_taken_back(reading);
        if is_meant { Ack::Yes } else { Ack::Unclear }
    }

    fn word(&self, reading: &Reading, margin: &Reader) -> WordUse {
        let Some(word) = self.event.word.as_deref().map(str::to_lowercase) else { return WordUse::Absent };
        let holds = |text: &str| text.to_lowercase().replace(['-', '_', '*'], "").contains(&word);
        let is_repeat = reading.has(ReceiptKind::Duplicate);
        let looking_back = [&self.roles()[..], &[Role::Repeat, Role::Recalls]].concat();
        let use_in = |(at, it): (usize, &Sentence)| {
            let earlier = at.checked_sub(1).map(|at| &self.sentences[at]);
            let follows = |rule| {
                earlier.is_some_and(|it| split_at_opening(it.tokens).is_none() && it.clauses.has(rule))
            };
            let follows_prose = earlier.is_some_and(|it| !self.introduces(&it.own_clauses, &it.clauses));
            let is_bare = it.own.len() == 1;
            let is_in_receipt =
                split_at_opening(it.tokens).is_some_and(|(.., it)| it.iter().any(|it| it.is("duplicate")));
            match () {
                () if !it.says("<word>") || !self.is_for_us(it) => WordUse::Unclear,
                () if is_repeat && it.own_clauses.are(&looking_back) => WordUse::Recalled,
                () if is_repeat && !self.names(it) && (follows("Repeat") || follows("LooksBack")) => {
                    match is_bare {
                        true => WordUse::Recalled,
                        false => WordUse::Unclear,
                    }
                }
                () if is_in_receipt || is_repeat && !self.names(it) && (!is_bare || follows_prose) => {
                    WordUse::Unclear
                }
                () if self.gives(it, Role::Gives, "<word>") => WordUse::Performed,
                () if self.gives(it, Role::Retells, "<word>") => WordUse::Retold,
                () => WordUse::Unclear,
            }
        };
        let holding =
            self.sentences.iter().enumerate().filter(|(_, it)| holds(&shown(self.plain, it.tokens)));
        match holding.map(use_in).max().unwrap_or_default() {
            WordUse::Absent | WordUse::Recalled if holds(margin.plain) => WordUse::Unclear,
            WordUse::Performed | WordUse::Retold if self.is_taken_back(reading) => WordUse::Unclear,
            word => word,
        }
    }

    fn file(&self, margin: &Reader) -> Mention {
        let mut naming = self.sentences.iter().filter(|it| it.says("<file>")).peekable();
        if naming.peek().is_none() {
            return Mention::No;
        }
        let is_in_doubt = |it: &Sentence| it.clauses.has("Negation") && !it.own_clauses.are(&self.roles());
        let is_plain = |it: &Sentence| {
            !it.is_markup() && (it.own_clauses.are(&self.roles()) || !it.clauses.has("Doubt"))
        };
        match naming.all(is_plain) && !self.sentences.iter().chain(&margin.sentences).any(is_in_doubt) {
            true => Mention::Yes,
            false => Mention::Unclear,
        }
    }
}

/// `Event <id>: done.`, which is a whole receipt.
fn is_bare_done(sentence: &Sentence) -> bool {
    let Some(([], _, outcome)) = split_at_opening(sentence.tokens) else { return false };
    matches!(Outcome::of(outcome), Outcome::Done | Outcome::Plain(ReceiptKind::Acted))
        && Clauses::of(&words(outcome)).are(&[Role::Finished])
}

/// A bare done receipt, or one with a verb of completion. "Done - nothing to do" claims no work.
fn claims_work(sentence: &Sentence) -> bool {
    is_bare_done(sentence)
        || split_at_opening(sentence.tokens).is_some()
            && sentence.clauses.has("Completed")
            && !sentence.clauses.has("Negation")
}
