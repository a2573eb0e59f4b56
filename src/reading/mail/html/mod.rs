//! Renders HTML as the lines that a reader sees, with quotes marked and hidden text taken out.

mod parse;
mod role;
mod style;

use scraper::{ElementRef, Node};

use super::{
    DropReason,
    limits::TooComplex,
    line::{Line, Page},
};
pub use parse::without_embedded_data;
use role::Role;
use style::{Doubted, Look};

const BLOCKS: &str = "address|article|aside|blockquote|center|dd|details|div|dl|dt|fieldset|figcaption|figure|\
    footer|form|h1|h2|h3|h4|h5|h6|header|hr|li|main|nav|ol|p|pre|section|summary|table|tr|ul";

/// How much of the limits the HTML parts of one mail have used.
#[derive(Default)]
pub struct Cost {
    nodes: usize,
}

/// What an element hands down to its content.
#[derive(Clone, Copy)]
struct Context {
    look: Look,
    dropped: Option<DropReason>,
    keeps_spaces: bool,
}

/// The walk keeps its own stack, so that no depth of nesting can overflow the real one.
enum Step<'a> {
    Text(&'a str, Context),
    Open(ElementRef<'a>, Context),
    Close(ElementRef<'a>, Context),
}

pub fn render(html: &str, cost: &mut Cost) -> Result<Page, TooComplex> {
    let document = parse::document(html, cost)?;
    let doubted = Doubted::of(&document);
    let mut writer = Writer::default();
    let outermost = Context { look: Look::PLAIN, dropped: None, keeps_spaces: false };
    let mut steps = vec![Step::Open(document.root_element(), outermost)];
    while let Some(step) = steps.pop() {
        match step {
            Step::Text(text, context) => writer.text(text, context),
            Step::Close(element, context) => writer.close(element, context),
            Step::Open(element, _) if role::is_never_shown(element) => {}
            Step::Open(element, outer) => {
                let context =
                    writer.open(element, Context { look: outer.look.inside(element, &doubted), ..outer });
                steps.push(Step::Close(element, context));
                steps.extend(element.children().rev().filter_map(|child| match child.value() {
                    Node::Text(text) => Some(Step::Text(text, context)),
                    _ => Some(Step::Open(ElementRef::wrap(child)?, context)),
                }));
            }
        }
    }
    writer.end_line();
    Ok(writer.page)
}

#[derive(Default)]
struct Writer {
    page: Page,
    line: String,
    line_dropped: Option<DropReason>,
    /// Targets of the links in this line. They go at its end, where they cannot split a receipt.
    links: Vec<String>,
    /// Set at a marker below which the whole rest of the mail is a quote.
    rest_dropped: Option<DropReason>,
    has_own_text: bool,
}

impl Writer {
    fn open(&mut self, element: ElementRef, mut context: Context) -> Context {
        let name = element.value().name();
        context.keeps_spaces |= name == "pre"
            || element.attr("style").is_some_and(|style| style.contains(" pre") || style.contains(":pre"));
        self.break_around(element, context);
        let has_role = context.dropped.is_none() && context.look.unseen() != Some(DropReason::Hidden);
        match role::of(element, self.has_own_text).filter(|_| has_role) {
            Some(Role::Holds(reason)) => context.dropped = Some(reason),
            Some(Role::StartsQuote) => self.rest_dropped = Some(DropReason::Quote),
            None => {}
        }
        match name {
            _ if context.look.unseen() == Some(DropReason::Hidden) => {}
            "br" if self.line.is_empty() => self.blank_line(),
            "br" => self.end_line(),
            "hr" => self.push_line("---".to_owned(), context.dropped.or(self.rest_dropped)),
            "td" | "th" if !self.line.is_empty() => self.line.push('\t'),
            "q" => self.text("\"", context),
            _ => {}
        }
        context
    }

    fn close(&mut self, element: ElementRef, context: Context) {
        if element.value().name() == "q" {
            self.text("\"", context);
        }
        let target = element.attr("href").map(str::trim).filter(|href| href.starts_with("http"));
        if let Some(target) = target.filter(|target| !self.line.trim_end().ends_with(target))
            && context.look.unseen().is_none()
            && !self.line.is_empty()
        {
            self.links.push(format!(" <{}>", target.replace(char::is_whitespace, "%20")));
        }
        self.break_around(element, context);
    }

    fn break_around(&mut self, element: ElementRef, context: Context) {
        let name = element.value().name();
        let is_block = BLOCKS.split('|').any(|block| block == name);
        if let Some(reason) = context.look.unseen().filter(|_| is_block || matches!(name, "br" | "td")) {
            self.page.cut_out(reason, "\n");
        }
        if context.look.unseen() == Some(DropReason::Hidden) {
            return;
        }
        if is_block {
            self.end_line();
        }
        // Outlook writes each line as a paragraph with no margin.
        let is_paragraph = name == "p" && !element.attr("class").is_some_and(|class| class.contains("Mso"));
        if is_paragraph {
            self.blank_line();
        }
    }

    fn text(&mut self, text: &str, context: Context) {
        let dropped = context.dropped.or(self.rest_dropped);
        // A quote is someone else's words however it is styled.
        let is_quoted = matches!(dropped, Some(DropReason::Quote | DropReason::Forward));
        if let Some(reason) = context.look.unseen().filter(|_| !is_quoted) {
            return self.page.cut_out(reason, text);
        }
        if !text.trim().is_empty() {
            if dropped != self.line_dropped {
                self.end_line();
                self.line_dropped = dropped;
            }
            self.has_own_text |= dropped.is_none();
        }
        for c in text.chars() {
            match c {
                '\n' if context.keeps_spaces && self.line.is_empty() => self.blank_line(),
                '\n' if context.keeps_spaces => self.end_line(),
                _ if !c.is_ascii_whitespace() || context.keeps_spaces => self.line.push(c),
                _ if self.line.is_empty() || self.line.ends_with([' ', '\t']) => {}
                _ => self.line.push(' '),
            }
        }
    }

    fn blank_line(&mut self) {
        if self.page.lines.last().is_some_and(|line| !line.is_blank()) {
            self.push_line(String::new(), None);
        }
    }

    fn end_line(&mut self) {
        if !self.line.is_empty() {
            let mut text = std::mem::take(&mut self.line);
            text.extend(self.links.drain(..));
            self.push_line(text, self.line_dropped);
        }
    }

    fn push_line(&mut self, text: String, dropped: Option<DropReason>) {
        self.page.lines.push(Line { text, dropped });
    }
}
