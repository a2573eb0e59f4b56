//! Builds the tree as the HTML standard says, within limits that keep the time and the memory linear.
//!
//! `html5gum` cuts the tokens, and `html5ever` nests them. The tokeniser of `html5ever` is not used, because it
//! takes quadratic time over a tag's attributes and drops a repeated one. No attribute enters the tree but a
//! number that leads to its [`Tag`], so the tree's rules can lose none.

use std::cell::Cell;

use ego_tree::{NodeId, Tree};
use html5ever::{
    Attribute, QualName,
    interface::Tracer,
    ns,
    tokenizer::{self, TagKind, Token, TokenSink, TokenSinkResult, states::RawKind},
    tree_builder::{TreeBuilder, TreeBuilderOpts},
};
use html5gum::{
    Span, State, Tokenizer,
    emitters::callback::{CallbackEmitter, CallbackEvent},
};
use scraper::{Html, HtmlTreeSink, Node, node::Element};

use super::tag::{Manner, Tag};
use crate::reading::mail::limits::{self, TooComplex};

const NUMBER: &str = "number";

pub struct Document {
    pub tree: Tree<Node>,
    pub tags: Vec<Tag>,
    pub markup: Vec<String>,
}

struct Builder<'a> {
    source: &'a str,
    tree: TreeBuilder<NodeId, HtmlTreeSink>,
    tags: Vec<Tag>,
    markup: Vec<String>,
    /// The start tag that is being read.
    element: String,
    attributes: Vec<(String, String)>,
    /// Where the last whole tag or comment ends in the source.
    done: usize,
    effort: &'a mut Effort,
}

/// How much of the limits all the HTML of one mail has used.
#[derive(Default)]
pub struct Effort {
    pieces: usize,
    /// The elements that were open at each token, since the tree's rules may search them all.
    steps: Cell<usize>,
}

pub fn document(source: &str, effort: &mut Effort) -> Result<Document, TooComplex> {
    let options = TreeBuilderOpts { scripting_enabled: false, ..TreeBuilderOpts::default() };
    let tree = TreeBuilder::new(HtmlTreeSink::new(Html::new_document()), options);
    let (tags, markup, element, attributes) = Default::default();
    let mut builder = Builder { source, tree, tags, markup, element, attributes, done: 0, effort };
    let emitter = CallbackEmitter::new(|event: CallbackEvent, span| builder.take(event, span).transpose());
    let mut tokenizer = Tokenizer::new_with_emitter(source, emitter);
    while let Some(Ok(state)) = tokenizer.next() {
        tokenizer.set_state(state?);
    }
    drop(tokenizer);
    builder.add(Token::EOFToken)?;
    let Builder { tree, tags, markup, .. } = builder;
    Ok(Document { tree: tree.sink.0.into_inner().tree, tags, markup })
}

/// The element's place among [`Document::tags`], if its tag holds anything.
pub fn number_of(element: &Element) -> Option<usize> {
    element.attrs().next()?.1.parse().ok()
}

impl Builder<'_> {
    /// Gives the state in which the tokeniser must go on, if the token changes it.
    fn take(&mut self, event: CallbackEvent, span: Span<usize>) -> Result<Option<State>, TooComplex> {
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        let source = |from, to| self.source.get(from..to).unwrap_or_default().to_owned();
        self.effort.pieces +=
            usize::from(!matches!(event, CallbackEvent::Error(_) | CallbackEvent::CloseStartTag { .. }));
        TooComplex::HtmlPieces.if_over(self.effort.pieces, limits::HTML_PIECES)?;
        match event {
            CallbackEvent::OpenStartTag { name } => {
                (self.element, self.attributes) = (text(name), Vec::new())
            }
            CallbackEvent::AttributeName { name } => self.attributes.push((text(name), String::new())),
            CallbackEvent::AttributeValue { value } => {
                self.attributes.last_mut().into_iter().for_each(|(_, last)| *last += &text(value));
            }
            CallbackEvent::CloseStartTag { self_closing } => {
                self.done = span.end;
                let (name, attributes) =
                    (std::mem::take(&mut self.element), std::mem::take(&mut self.attributes));
                let tag = Tag::sort(&name, attributes, &mut self.markup);
                let number = (tag != Tag::default()).then_some(self.tags.len());
                self.tags.extend(number.map(|_| tag));
                return self.add_tag(TagKind::StartTag, &name, self_closing, number);
            }
            CallbackEvent::EndTag { name } => {
                self.done = span.end;
                let is_bare = span.end - span.start <= name.len() + "</ >".len();
                if !is_bare || !name.iter().all(|byte| byte.is_ascii_alphanumeric() || b":-".contains(byte)) {
                    self.markup.push(source(span.start, span.end));
                }
                return self.add_tag(TagKind::EndTag, &text(name), false, None);
            }
            CallbackEvent::String { value } => return self.add(Token::CharacterTokens(text(value).into())),
            CallbackEvent::Doctype {
                name: b"html",
                public_identifier: None,
                system_identifier: None,
                ..
            } if span.end - span.start <= "<!doctype html >".len() => {}
            CallbackEvent::Comment { .. }
            | CallbackEvent::Doctype { .. }
            | CallbackEvent::ProcessingInstruction { .. } => {
                self.markup.push(source(span.start, span.end));
                self.done = span.end;
            }
            // The standard drops a tag that never ends, and with it the rest of the mail.
            CallbackEvent::Error(html5gum::Error::EofInTag) => {
                let words = vec![source(self.done, self.source.len())];
                self.tags.push(Tag { words, link: None, manner: Manner::default() });
            }
            CallbackEvent::Error(_) => {}
        }
        Ok(None)
    }

    fn add_tag(
        &mut self,
        kind: TagKind,
        name: &str,
        self_closing: bool,
        number: Option<usize>,
    ) -> Result<Option<State>, TooComplex> {
        // After a frameset, the standard drops all text.
        let name = if name == "frameset" { "div" } else { name }.into();
        let attribute = |number: usize| Attribute {
            name: QualName::new(None, ns!(), NUMBER.into()),
            value: number.to_string().into(),
        };
        let attrs = number.map(attribute).into_iter().collect();
        self.add(Token::TagToken(tokenizer::Tag {
            kind,
            name,
            self_closing,
            attrs,
            had_duplicate_attributes: false,
        }))
    }

    fn add(&mut self, token: Token) -> Result<Option<State>, TooComplex> {
        self.tree.trace_handles(self.effort);
        TooComplex::HtmlDepth.if_over(self.effort.steps.get(), limits::HTML_STEPS)?;
        TooComplex::HtmlNodes.if_over(self.tree.sink.0.borrow().tree.nodes().len(), limits::HTML_NODES)?;
        Ok(match self.tree.process_token(token, 1) {
            TokenSinkResult::Plaintext => Some(State::PlainText),
            TokenSinkResult::RawData(RawKind::Rcdata) => Some(State::RcData),
            TokenSinkResult::RawData(RawKind::Rawtext) => Some(State::RawText),
            TokenSinkResult::RawData(_) => Some(State::ScriptData),
            _ => None,
        })
    }
}

impl Tracer for Effort {
    type Handle = NodeId;

    fn trace_handle(&self, _: &NodeId) {
        self.steps.update(|steps| steps + 1);
    }
}
