//! The syntactic context of the cursor, from the text before it, which need not parse.

use crate::base::symbol::Symbol;
use crate::ide::tokens::{Token, TokenKind, is_word_part, tokenize};
use crate::schema::{self, PropertyInfo};
use crate::syntax::keywords::{Form, Operand, Scope, forms_in, operand_of};

/// What a pair of braces holds.
#[derive(Clone, Copy)]
pub enum Block<'t> {
    File,
    Act(&'t str),
    Scene(&'t str),
    Component(&'t str),
    /// With its kind.
    Element(&'t str),
    /// The body of a picture's `for` or `if`.
    Picture,
    Settings(&'static [PropertyInfo]),
    Motion,
    Machine(&'t str),
    Table,
    Event,
    /// The statements of an arrow, or those nested in an event.
    Arrow,
    /// Nested states.
    States,
    Statements,
    Script,
    /// A record, a translated text or the arms of a `match`.
    Value,
}

impl Block<'_> {
    pub fn keywords(self) -> impl Iterator<Item = (&'static str, &'static Form)> {
        let scopes: &[Scope] = match self {
            Self::File => &[Scope::FileOrAct, Scope::File, Scope::FileActOrScene],
            Self::Act(_) => &[Scope::FileOrAct, Scope::FileActOrScene],
            Self::Scene(_) => &[Scope::Scene, Scope::Picture, Scope::FileActOrScene],
            Self::Component(_) | Self::Element(_) | Self::Picture => &[Scope::Picture],
            Self::Motion => &[Scope::Motion],
            Self::Machine(_) => &[Scope::Machine],
            Self::Event | Self::Arrow => &[Scope::Event, Scope::Statements],
            Self::Statements => &[Scope::Statements],
            Self::Script => &[Scope::Script, Scope::Statements],
            Self::Settings(_) | Self::Table | Self::States | Self::Value => &[],
        };
        forms_in(scopes)
    }
}

/// An open block.
pub struct OpenBlock<'t> {
    pub block: Block<'t>,
    /// Where its current entry starts in [`Context::tokens`].
    start: usize,
    /// The brackets that are open in that entry.
    brackets: usize,
    /// How many of [`Context::names`] were declared outside it.
    names_before: usize,
}

/// A name from an earlier entry of an open block.
#[derive(Clone, Copy, PartialEq)]
pub enum PrecedingName<'t> {
    Local(&'t str),
    Element(&'t str),
    Property(&'t str),
}

pub struct CursorContext<'t> {
    /// Where the word that is being typed starts.
    pub word_start: usize,
    /// From the file inwards.
    pub levels: Vec<OpenBlock<'t>>,
    /// The current entry of each level, up to the next level or the word.
    tokens: Vec<Token<'t>>,
    names: Vec<PrecedingName<'t>>,
}

impl<'t> CursorContext<'t> {
    /// `None` inside a comment, a text, a number or a hex colour.
    pub fn at(text: &'t str, offset: usize) -> Option<Self> {
        let before = text.get(..offset)?.trim_end_matches(is_word_part);
        if before.ends_with('#') || text[before.len()..offset].starts_with(char::is_numeric) {
            return None;
        }
        let file = OpenBlock { block: Block::File, start: 0, brackets: 0, names_before: 0 };
        let (word_start, levels) = (before.len(), vec![file]);
        let mut context = Self { word_start, levels, tokens: Vec::new(), names: Vec::new() };
        let mut tokens = tokenize(before).peekable();
        while let Some(token) = tokens.next() {
            match token.kind {
                TokenKind::Unterminated => return None,
                TokenKind::LineEnd => context.line_end(token, tokens.peek()),
                TokenKind::Punctuation => context.push_punctuation(token),
                // `private` does not change the context of what follows it.
                _ if context.follows_private() => context.tokens = vec![token],
                _ => context.tokens.push(token),
            }
            context.truncate_entry();
        }
        Some(context)
    }

    pub fn block(&self) -> Block<'t> {
        self.level().block
    }

    /// The tokens of the entry that the cursor is in, up to the word.
    pub fn entry(&self) -> &[Token<'t>] {
        &self.tokens[self.level().start..]
    }

    /// Whether nothing but `private` precedes the word in its entry.
    pub fn is_at_entry_start(&self) -> bool {
        self.entry().is_empty() || self.follows_private()
    }

    fn follows_private(&self) -> bool {
        matches!((self.block(), self.entry()), (Block::File, [Token { text: "private", .. }]))
    }

    pub fn is_in_brackets(&self) -> bool {
        self.level().brackets > 0
    }

    /// The tokens before the innermost block's `{`.
    pub fn head(&self) -> &[Token<'t>] {
        let outer = self.levels.iter().rev().nth(1);
        &self.tokens[outer.map_or(0, |outer| outer.start)..self.level().start]
    }

    /// The earlier entries of every open block.
    pub fn preceding_names(&self) -> &[PrecedingName<'t>] {
        &self.names
    }

    pub fn has_property(&self, name: &str) -> bool {
        self.names[self.level().names_before..].contains(&PrecedingName::Property(name))
    }

    /// The parameters and loop variables of the entries around the cursor.
    pub fn bound_names(&self) -> Vec<&'t str> {
        let ends = self.levels.iter().skip(1).map(|level| level.start).chain([self.tokens.len()]);
        let entries =
            self.levels.iter().zip(ends).map(|(level, end)| &self.tokens[level.start..end]);
        entries.flat_map(names_bound_in).collect()
    }

    /// Only the two ends of an entry matter, and a long list has millions of tokens between them.
    fn truncate_entry(&mut self) {
        const KEPT_AT_EACH_END: usize = 2_000;
        if self.entry().len() > 4 * KEPT_AT_EACH_END {
            let middle =
                self.level().start + KEPT_AT_EACH_END..self.tokens.len() - KEPT_AT_EACH_END;
            self.tokens.drain(middle);
        }
    }

    fn level(&self) -> &OpenBlock<'t> {
        self.levels.last().expect("the file's level stays")
    }

    fn brackets(&mut self) -> &mut usize {
        &mut self.levels.last_mut().expect("the file's level stays").brackets
    }

    fn line_end(&mut self, end: Token, next: Option<&Token>) {
        // An unindented declaration implies that a bracket above it is unclosed.
        let at_margin = next.filter(|next| next.start == end.start + 1).map(|next| next.text);
        if matches!(at_margin, Some("act" | "component" | "machine" | "scene")) {
            let kept = match (at_margin, self.levels.get(1).map(|level| level.block)) {
                (Some("scene"), Some(Block::Act(_))) => 2,
                _ => 1,
            };
            while self.levels.len() > kept {
                self.close_block();
            }
            return self.end_entry();
        }
        let continues = self.entry().last().is_some_and(|last| match last.kind {
            TokenKind::Punctuation => !matches!(last.text, ")" | "]" | "}" | ":" | "." | "-" | ","),
            _ => matches!(last.text, "and" | "or"),
        });
        let is_joined = next.is_some_and(|next| matches!(next.text, "{" | "then" | "else"));
        if !(continues || is_joined || self.is_in_brackets()) {
            self.end_entry();
        }
    }

    fn push_punctuation(&mut self, token: Token<'t>) {
        match token.text {
            "{" => {
                let (block, start) = (self.classify_block(), self.tokens.len());
                let names_before = self.names.len();
                return self.levels.push(OpenBlock { block, start, brackets: 0, names_before });
            }
            "}" if self.levels.len() == 1 => return,
            "}" => self.close_block(),
            "(" | "[" => *self.brackets() += 1,
            ")" | "]" => *self.brackets() = self.brackets().saturating_sub(1),
            "," | ";" if !self.is_in_brackets() => {
                // Language tags have no completions, so their list is not tracked.
                let has_commas =
                    |word| word == "for" || word != "languages" && operand_of(word).is_list();
                let is_list = matches!(self.entry(), [first, second, ..]
                    if has_commas(first.text) && second.text != ":");
                if token.text == ";" || !is_list {
                    return self.end_entry();
                }
            }
            _ => {}
        }
        self.tokens.push(token);
    }

    fn close_block(&mut self) {
        if let Some(level) = self.levels.pop() {
            self.tokens.truncate(level.start);
            self.names.truncate(level.names_before);
        }
    }

    fn end_entry(&mut self) {
        let is_in_picture = matches!(self.block(), Block::Element(_) | Block::Picture);
        let is_outermost = matches!(
            self.block(),
            Block::File | Block::Act(_) | Block::Scene(_) | Block::Machine(_)
        );
        let earlier = match *self.entry() {
            [name, Token { text: ":", .. }, ..] => Some(PrecedingName::Property(name.text)),
            [Token { text: "let" | "var", .. }, name, ..] if !is_outermost => {
                Some(PrecedingName::Local(name.text))
            }
            [kind, name, Token { text: "}", .. }] if is_in_picture && kind.text != "if" => {
                Some(PrecedingName::Element(name.text))
            }
            _ => None,
        };
        self.names.extend(earlier);
        self.tokens.truncate(self.level().start);
        *self.brackets() = 0;
    }

    /// The kind of block that a `{` opens after the current entry.
    fn classify_block(&self) -> Block<'t> {
        let entry = self.entry();
        let word = |index: usize| entry.get(index).map_or("", |token| token.text);
        let has = |text| entry.iter().any(|token| token.text == text);
        let is_control = operand_of(word(0)) == Operand::Block;
        let kind = match word(1) {
            "." => Symbol::new(&[word(0), ".", word(2)].concat()).as_str(),
            _ => word(0),
        };
        match (self.block(), word(0), word(1)) {
            (_, "theme", ":") => Block::Settings(schema::THEME),
            (_, "captions", ":") => Block::Settings(schema::CAPTIONS),
            (_, _, ":") | (_, "let" | "var", _) => Block::Value,
            _ if self.is_in_brackets() => Block::Value,
            (Block::Script, ..) if is_control => Block::Script,
            (Block::Statements, ..) if is_control => Block::Statements,
            (Block::Event | Block::Arrow, ..) if is_control => Block::Arrow,
            (Block::Motion, "at", _) => Block::Settings(schema::MOTION_KEY),
            (Block::Machine(_), ..) if has("->") => Block::Arrow,
            (Block::Machine(_), "state", _) => Block::Settings(schema::STATE),
            (Block::Machine(_), "states", _) | (Block::States, ..) => Block::States,
            (Block::Machine(_), "event", _) => Block::Event,
            (Block::Machine(_), "table", _) => Block::Table,
            (Block::File | Block::Act(_) | Block::Scene(_), first, name) => match first {
                "fn" if entry.last().is_some_and(|last| last.text == ")") => Block::Statements,
                "fn" => Block::Value,
                "proc" | "script" => Block::Script,
                "stage" => Block::Settings(schema::STAGE),
                "act" => Block::Act(name),
                "scene" => Block::Scene(name),
                "component" => Block::Component(name),
                "motion" => Block::Motion,
                "machine" => Block::Machine(name),
                _ if is_control => Block::Picture,
                _ => Block::Element(kind),
            },
            (Block::Component(_) | Block::Element(_) | Block::Picture, ..) => {
                if is_control {
                    Block::Picture
                } else {
                    Block::Element(kind)
                }
            }
            _ => Block::Value,
        }
    }
}

/// The names after `for`, before `=>`, and in the brackets of a declaration.
fn names_bound_in<'t>(entry: &[Token<'t>]) -> Vec<&'t str> {
    let is_listed = |token: &&Token| token.text == "," || token.kind == TokenKind::Word;
    let mut bound: Vec<&Token> = Vec::new();
    let mut depth = 0;
    let declares = entry.first().is_some_and(|first| {
        matches!(first.text, "fn" | "proc" | "component" | "motion" | "event")
    });
    let mut is_in_parameters = declares && entry.get(2).is_some_and(|third| third.text == "(");
    for (index, token) in entry.iter().enumerate() {
        let (before, after) = (entry[..index].iter().rev(), entry[index + 1..].iter());
        match token.text {
            "for" => bound.extend(after.take_while(is_listed).take_while(|name| name.text != "in")),
            "=>" if index > 0 && entry[index - 1].text == ")" => {
                bound.extend(before.skip(1).take_while(is_listed));
            }
            "=>" => bound.extend(before.take(1)),
            "(" | "[" => depth += 1,
            ")" | "]" => {
                depth -= 1;
                is_in_parameters &= depth > 0;
            }
            _ => {}
        }
        if is_in_parameters && depth == 1 && matches!(token.text, "(" | ",") {
            bound.extend(entry.get(index + 1));
        }
    }
    bound
        .into_iter()
        .filter(|token| token.kind == TokenKind::Word)
        .map(|token| token.text)
        .collect()
}

/// The names of the path that ends these tokens: `a` and `b` for `1 + a[i].b`.
pub fn trailing_path<'t>(entry: &[Token<'t>]) -> Vec<&'t str> {
    let (mut names, mut depth, mut expects_name) = (Vec::new(), 0, true);
    for token in entry.iter().rev() {
        match token.text {
            "]" if expects_name => depth += 1,
            "[" if depth > 0 => depth -= 1,
            _ if depth > 0 => {}
            "." if !expects_name => expects_name = true,
            name if expects_name && token.kind == TokenKind::Word => {
                names.push(name);
                expects_name = false;
            }
            _ => break,
        }
    }
    names.reverse();
    names
}
