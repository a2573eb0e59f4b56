//! A small grammar language, in which the `.grammar` files list the clauses that the reader knows.
//!
//! A rule is a `Name =` line, and each indented line below it is one more alternative, unless it starts
//! with `+` to go on with the line above. `a|b` is either item, `a b, c` either sequence, `a?` is optional,
//! `a*` repeats, and brackets group. A capitalised word is an earlier rule.
//! There is no recursion, so matching always ends.

use std::{collections::HashMap, iter::Peekable, vec::IntoIter};

/// A set of places in a sentence. Bit `n` is the place before word `n`.
pub type Places = u128;

/// The most words whose places fit in [`Places`].
pub const MOST_WORDS: usize = Places::BITS as usize - 1;

pub struct Grammar {
    rules: Vec<Node>,
    names: HashMap<&'static str, usize>,
    /// Each list of words such as `a|b` has a number. These are the lists that each word is in.
    lists_of: HashMap<&'static str, Vec<usize>>,
    lists: usize,
}

/// A sentence, as the places of the words of each list.
pub struct Input(Vec<Places>);

enum Node {
    Words(usize),
    Rule(usize),
    Sequence(Vec<Node>),
    Choice(Vec<Node>),
    Optional(Box<Node>),
    Repeated(Box<Node>),
}

type Symbols = Peekable<IntoIter<&'static str>>;

impl Grammar {
    /// The error is the line that cannot be read.
    pub fn parse(text: &'static str) -> Result<Self, &'static str> {
        let mut grammar =
            Self { rules: Vec::new(), names: HashMap::new(), lists_of: HashMap::new(), lists: 0 };
        let mut name = "";
        for line in lines(text).filter(|line| !line.is_empty() && !line.starts_with('#')) {
            let body = match line.split_once(" =") {
                Some((next, body)) => {
                    name = next;
                    grammar.rules.push(Node::Choice(Vec::new()));
                    grammar.names.insert(name, grammar.rules.len() - 1).map_or(Ok(body), |_| Err(line))?
                }
                None => line,
            };
            let mut symbols = symbols(body);
            if symbols.peek().is_none() {
                continue;
            }
            let node = grammar.list(&mut symbols, name).filter(|_| symbols.next().is_none()).ok_or(line)?;
            let Some(Node::Choice(alternatives)) = grammar.rules.last_mut() else { return Err(line) };
            alternatives.push(node);
        }
        Ok(grammar)
    }

    pub fn knows(&self, word: &str) -> bool {
        self.lists_of.contains_key(word)
    }

    /// Each word is given as all that it may stand for. Words beyond [`MOST_WORDS`] are left out.
    pub fn input<'a, const N: usize>(&self, words: impl Iterator<Item = [&'a str; N]>) -> Input {
        let mut lists = vec![0; self.lists];
        for (at, symbols) in words.take(MOST_WORDS).enumerate() {
            let holding = symbols.into_iter().filter_map(|symbol| self.lists_of.get(symbol)).flatten();
            holding.for_each(|list| lists[*list] |= 1 << at);
        }
        Input(lists)
    }

    /// The places at which the rule can end, if it starts at any of `from`.
    pub fn ends(&self, rule: &str, input: &Input, from: Places) -> Places {
        self.names.get(rule).map_or(0, |index| self.advance(&Node::Rule(*index), input, from))
    }

    fn advance(&self, node: &Node, input: &Input, from: Places) -> Places {
        match node {
            _ if from == 0 => 0,
            Node::Words(list) => (input.0[*list] & from) << 1,
            Node::Rule(index) => self.advance(&self.rules[*index], input, from),
            Node::Sequence(nodes) => {
                let (mut ends, mut rest) = (from, nodes.as_slice());
                while ends != 0
                    && let [node, later @ ..] = rest
                {
                    (ends, rest) = (self.advance(node, input, ends), later);
                }
                ends
            }
            Node::Choice(nodes) => nodes.iter().fold(0, |ends, node| ends | self.advance(node, input, from)),
            Node::Optional(node) => from | self.advance(node, input, from),
            Node::Repeated(node) => {
                let (mut ends, mut new) = (from, from);
                while new != 0 {
                    new = self.advance(node, input, new) & !ends;
                    ends |= new;
                }
                ends
            }
        }
    }

    /// Sequences with commas between them. `within` names the rule that is being read.
    fn list(&mut self, symbols: &mut Symbols, within: &str) -> Option<Node> {
        let mut choices = Vec::new();
        loop {
            let mut items = vec![self.item(symbols, within)?];
            while symbols.peek().is_some_and(|next| !matches!(*next, "," | ")")) {
                items.push(self.item(symbols, within)?);
            }
            choices.push(joined(items, Node::Sequence));
            if symbols.next_if_eq(&",").is_none() {
                return Some(joined(choices, Node::Choice));
            }
        }
    }

    fn item(&mut self, symbols: &mut Symbols, within: &str) -> Option<Node> {
        let (mut choices, mut words) = (Vec::new(), Vec::new());
        loop {
            match symbols
                .next_if(|next| next.starts_with(|c: char| c.is_lowercase() || c.is_numeric() || c == '<'))
            {
                Some(word) => words.push(word),
                None => choices.push(self.part(symbols, within)?),
            }
            if symbols.next_if_eq(&"|").is_none() {
                break;
            }
        }
        if !words.is_empty() {
            words.into_iter().for_each(|word| self.lists_of.entry(word).or_default().push(self.lists));
            choices.push(Node::Words(self.lists));
            self.lists += 1;
        }
        let node = joined(choices, Node::Choice);
        Some(match symbols.next_if(|next| matches!(*next, "?" | "*")) {
            Some("?") => Node::Optional(Box::new(node)),
            Some(_) => Node::Repeated(Box::new(node)),
            None => node,
        })
    }

    fn part(&mut self, symbols: &mut Symbols, within: &str) -> Option<Node> {
        match symbols.next()? {
            "(" => self.list(symbols, within).filter(|_| symbols.next() == Some(")")),
            name if name == within => None,
            name => self.names.get(name).copied().map(Node::Rule),
        }
    }
}

fn joined(nodes: Vec<Node>, join: fn(Vec<Node>) -> Node) -> Node {
    <[Node; 1]>::try_from(nodes).map_or_else(join, |[only]| only)
}

/// Each line, with the `+` lines that go on with it.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    let ends =
        text.match_indices('\n').map(|(at, _)| at).filter(|at| !text[*at..].trim_start().starts_with('+'));
    ends.chain([text.len()]).scan(0, |start, end| Some(text[std::mem::replace(start, end)..end].trim()))
}

fn symbols(line: &'static str) -> Symbols {
    const MARKS: [char; 6] = ['(', ')', ',', '|', '?', '*'];
    let pieces =
        line.split_whitespace().filter(|chunk| *chunk != "+").flat_map(|chunk| chunk.split_inclusive(MARKS));
    let symbols =
        pieces.flat_map(|piece| <[&str; 2]>::from(piece.split_at(piece.trim_end_matches(MARKS).len())));
    symbols.filter(|symbol| !symbol.is_empty()).collect::<Vec<_>>().into_iter().peekable()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_part_of_the_language_works() {
        let grammar =
            Grammar::parse("# Note\nDet = a|the\nThing =\n  Det? big*\n  + (red hen, box)\n  it").unwrap();
        let ends = |text: &str| grammar.ends("Thing", &grammar.input(text.split(' ').map(|word| [word])), 1);
        assert_eq!(
            ["the big big red hen", "box it", "it", "a red box"].map(ends),
            [1 << 5, 1 << 1, 1 << 1, 0]
        );
    }

    #[test]
    fn a_faulty_line_is_named() {
        for line in ["B = Missing", "B = a B", "B = (a", "B = a)", "B = a||b", "A = again"] {
            assert_eq!(Grammar::parse(format!("A = a\n{line}").leak()).err(), Some(line));
        }
    }
}
