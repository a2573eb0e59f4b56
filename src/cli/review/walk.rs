//! Walks a reviewer through the packet on a terminal. Nothing is stored here, so quitting leaves nothing.

use anyhow::{Context, ensure};
use console::{Key, Term, style};

use super::says_something;
use crate::{
    cli::terminal::{self, say},
    evidence::Verdict,
    report::packet::{Block, Packet, ReviewCase},
    review::answers::{CaseVerdict, Reviewer},
    support::text,
};

/// The rows that a screen keeps for its heading, its keys and the reason.
const FRAME: usize = 4;

/// A pass needs no typed reason, since the controls show whether the cases were read.
const PASSED: &str = "Passed on the terminal, with no remark.";

enum Choice {
    Decided(Verdict),
    Back,
    Quit,
}

/// An answer for each case, or nothing if the reviewer quit. It asks for what `reviewer` lacks.
pub fn run(packet: &Packet, reviewer: &mut Reviewer) -> anyhow::Result<Option<Vec<CaseVerdict>>> {
    let screen = Term::stdout();
    ensure!(
        terminal::can_ask() && screen.is_term(),
        "there is no terminal to ask on; print the cases with --packet, then give --by and --answers or --with"
    );
    say!("{}\n", terminal::wrapped(&packet.guide.replace("**", ""), ""));
    while !says_something(&reviewer.name) {
        let Some(name) = terminal::ask("Your name: ")? else { return Ok(None) };
        reviewer.name = name;
    }
    if reviewer.independent {
        let Some(_) = terminal::ask("Press Enter to begin. ")? else { return Ok(None) };
    } else {
        reviewer.independent = terminal::confirm("Are you independent: you did not write the protocol?")?;
    }

    let mut answers = Vec::new();
    while let Some(case) = packet.cases.get(answers.len()) {
        let heading = format!("Case {} ({} of {})", case.id, answers.len() + 1, packet.cases.len());
        match choose(&screen, &heading, case).context("cannot use the terminal")? {
            Choice::Quit => return Ok(None),
            Choice::Back => drop(answers.pop()),
            Choice::Decided(verdict @ Verdict::Pass) => {
                answers.push(CaseVerdict { verdict, reason: PASSED.to_owned() })
            }
            Choice::Decided(verdict) => {
                let prompt = format!("Why {verdict}? (Enter alone to choose again) ");
                let Some(reason) = terminal::ask(&prompt)? else { return Ok(None) };
                answers.extend(says_something(&reason).then_some(CaseVerdict { verdict, reason }));
            }
        }
    }
    screen.clear_screen()?;
    Ok(Some(answers))
}

/// A case that is taller than the screen scrolls, and takes no verdict until its end has been shown.
fn choose(screen: &Term, heading: &str, case: &ReviewCase) -> std::io::Result<Choice> {
    let (mut top, mut is_read) = (0, false);
    loop {
        let lines = lines(case);
        let rows = screen
            .size_checked()
            .map_or(lines.len(), |(rows, _)| usize::from(rows).saturating_sub(FRAME).max(1));
        let last_top = lines.len().saturating_sub(rows);
        top = top.min(last_top);
        is_read |= top == last_top;
        screen.clear_screen()?;
        say!("{}", style(heading).bold().reverse());
        lines.iter().skip(top).take(rows).for_each(|line| say!("{line}"));
        let keys = match (is_read, last_top > 0) {
            (false, _) => "[space] more   [b] back   [q] quit",
            (true, true) => "[p] pass   [f] fail   [i] inconclusive   [↑↓] scroll   [b] back   [q] quit",
            (true, false) => "[p] pass   [f] fail   [i] inconclusive   [b] back   [q] quit",
        };
        say!("{}", style(keys).bold().reverse());
        match screen.read_key_raw()? {
            Key::Char('p' | 'P') if is_read => return Ok(Choice::Decided(Verdict::Pass)),
            Key::Char('f' | 'F') if is_read => return Ok(Choice::Decided(Verdict::Fail)),
            Key::Char('i' | 'I') if is_read => return Ok(Choice::Decided(Verdict::Inconclusive)),
            Key::Char('b' | 'B') => return Ok(Choice::Back),
            Key::Char('q' | 'Q' | '\u{4}') | Key::CtrlC => return Ok(Choice::Quit),
            Key::Char(' ') | Key::Enter | Key::PageDown => top += rows,
            Key::ArrowDown => top += 1,
            Key::PageUp => top = top.saturating_sub(rows),
            Key::ArrowUp => top = top.saturating_sub(1),
            _ => {}
        }
    }
}

fn lines(case: &ReviewCase) -> Vec<String> {
    let paragraph = |block: &Block| match block {
        Block::Labelled(label, line) => terminal::wrapped(&format!("{label} {}", text::one_line(line)), "")
            .replacen(label, &style(label).bold().to_string(), 1),
        Block::Line(line) => terminal::wrapped(&text::one_line(line), ""),
        Block::Data(data) => terminal::wrapped(&text::escape(data.trim_end()).replace('\t', "    "), "  | "),
    };
    case.blocks.iter().map(paragraph).collect::<Vec<_>>().join("\n").lines().map(str::to_owned).collect()
}
