//! The keyword table: each keyword once, with its role, its syntax and its documentation.
//!
//! Error messages, the formatter, completion, hover and `docs/reference.md` read it. The word lists
//! in `grammar/scene.pest` and under `editors/` are generated from it by `tests/keyword_lists.rs`.

mod table;

use std::cmp::Reverse;

pub use table::KEYWORDS;

#[derive(Clone, Copy)]
pub struct Keyword {
    pub word: &'static str,
    pub role: Role,
    /// A reserved word cannot be a name. Every other keyword is contextual.
    pub is_reserved: bool,
    pub operand: Operand,
    /// The keywords that may follow the first operand.
    pub clauses: &'static [&'static str],
    pub required_clause: Option<RequiredClause>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// Starts a declaration or a statement, with one form for each scope that allows it.
    Entry(&'static [Form]),
    /// Continues an entry or an expression.
    Clause,
    /// Starts an expression.
    Expression,
    Operator,
    Constant,
}

/// What directly follows a keyword, as far as completion and the formatter distinguish it.
#[derive(Clone, Copy, PartialEq)]
pub enum Operand {
    Other,
    /// A block of the same entries as the enclosing one, after an optional header.
    Block,
    NameList,
    Element,
    ElementList,
    /// A variable, or a property of an element.
    TweenTarget,
    /// A machine, an element, or a property of an element.
    ResetTarget,
    Machine,
    Motion,
    Ease,
    Effect,
}

/// The keyword that is missing where the grammar's rule `no_clause` matches.
#[derive(Clone, Copy)]
pub struct RequiredClause {
    pub word: &'static str,
    /// A complete statement, for the error's help.
    pub example: &'static str,
}

/// The syntax and meaning of an entry in one scope.
#[derive(Clone, Copy, PartialEq)]
pub struct Form {
    pub scope: Scope,
    pub usage: &'static str,
    pub doc: &'static str,
    /// Within a scope, forms are listed by descending priority and then in table order.
    priority: u8,
}

/// The blocks in which a form is allowed.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    File,
    FileOrAct,
    FileActOrScene,
    Scene,
    /// A scene, a component or an element.
    Picture,
    Motion,
    Machine,
    Event,
    /// Any block of statements.
    Statements,
    /// A script or a proc.
    Script,
}

impl Scope {
    /// The scopes of the declarations that the grammar accepts at the top level.
    pub const DECLARATIONS: &[Self] =
        &[Self::FileActOrScene, Self::File, Self::FileOrAct, Self::Scene];
    /// The scopes of the statements that start with a contextual keyword.
    pub const COMMANDS: &[Self] = &[Self::Script, Self::Event];
}

impl Keyword {
    pub fn form_in(&self, scope: Scope) -> Option<&'static Form> {
        let Role::Entry(forms) = self.role else { return None };
        forms.iter().find(|form| form.scope == scope)
    }
}

impl Operand {
    pub fn is_list(self) -> bool {
        matches!(self, Self::NameList | Self::ElementList)
    }
}

pub fn find_keyword(word: &str) -> Option<&'static Keyword> {
    KEYWORDS.iter().find(|keyword| keyword.word == word)
}

/// What follows `word`; `Operand::Other` if it is not a keyword.
pub fn operand_of(word: &str) -> Operand {
    find_keyword(word).map_or(Operand::Other, |keyword| keyword.operand)
}

pub fn is_reserved(word: &str) -> bool {
    find_keyword(word).is_some_and(|keyword| keyword.is_reserved)
}

/// The keywords that start an entry in each of `scopes` in turn, with their forms.
pub fn forms_in(scopes: &[Scope]) -> impl Iterator<Item = (&'static str, &'static Form)> {
    scopes.iter().flat_map(|&scope| {
        let forms = KEYWORDS.iter().filter_map(|it| Some((it.word, it.form_in(scope)?)));
        let mut forms = Vec::from_iter(forms);
        forms.sort_by_key(|(_, form)| Reverse(form.priority));
        forms
    })
}

pub fn words_in(scopes: &[Scope]) -> impl Iterator<Item = &'static str> {
    forms_in(scopes).map(|(word, _)| word)
}
