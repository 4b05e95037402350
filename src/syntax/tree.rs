//! The syntax tree. It owns its data, and is no deeper than the nesting limit.

use crate::base::colour::Colour;
use crate::base::number_format::NumberFormat;
use crate::base::source::Span;
use crate::base::symbol::Symbol;
use crate::base::text_style::SpanStyle;

/// A name in NFC. States, events, keys and language tags are names too, without their quotes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Name {
    pub symbol: Symbol,
    pub span: Span,
}

impl Name {
    /// The qualified name `self.member`, with the span of `member`.
    pub fn qualify(self, member: Name) -> Name {
        Name { symbol: Symbol::new(&format!("{}.{}", self.symbol, member.symbol)), ..member }
    }
}

/// An entry of a file, act, scene, component or element. Any kind parses in any of them, so
/// that the resolver can say where a misplaced one belongs.
#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    pub kind: ItemKind,
    pub span: Span,
    pub is_private: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ItemKind {
    Use {
        path: String,
        path_span: Span,
        /// The name after `as`.
        alias: Option<Name>,
    },
    Stage(Vec<Property>),
    Languages(Vec<Name>),
    /// The LaTeX of `macros`.
    Macros(String),
    Choices(Vec<Name>),
    Let(Binding),
    Var(Binding),
    Fn(Function),
    Proc(Function),
    Component(Component),
    Motion(Motion),
    Machine(Machine),
    Act {
        name: Name,
        body: Vec<Item>,
    },
    Scene {
        name: Name,
        continues: Option<Name>,
        body: Vec<Item>,
    },
    Script(Vec<Statement>),
    Property(Property),
    Element(Element),
    For {
        head: LoopHead,
        key: Option<Expr>,
        body: Vec<Item>,
    },
    If(Branches<Item>),
    /// An entry that did not parse, with the name that it declares if that much could be read,
    /// so that its uses are not reported as well.
    Broken(Option<Name>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Binding {
    pub name: Name,
    pub value: Expr,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    pub name: Name,
    pub default: Option<Expr>,
}

/// An `fn` or a `proc`. The body of `fn f(x) = e` is the one statement `return e`.
#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    pub name: Name,
    pub parameters: Vec<Parameter>,
    pub body: Vec<Statement>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Component {
    pub name: Name,
    pub parameters: Vec<Parameter>,
    pub body: Vec<Item>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Property {
    pub name: Name,
    pub value: Expr,
    /// What follows `while`, as in `motion: drive while moving`.
    pub condition: Option<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Element {
    /// Qualified by `alias`, if there is one.
    pub kind: Name,
    /// `geo` in `geo.Badge { }`.
    pub alias: Option<Name>,
    pub name: Option<Name>,
    pub body: Vec<Item>,
}

/// `for index, item in source`.
#[derive(Clone, Debug, PartialEq)]
pub struct LoopHead {
    pub index: Option<Name>,
    pub item: Name,
    pub source: Expr,
}

/// An `if` with all its `else if`s, and the entries of its `else`.
#[derive(Clone, Debug, PartialEq)]
pub struct Branches<Entry> {
    pub cases: Vec<(Expr, Vec<Entry>)>,
    pub otherwise: Vec<Entry>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Motion {
    pub name: Name,
    pub parameters: Vec<Parameter>,
    pub properties: Vec<Property>,
    pub keys: Vec<MotionKey>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct MotionKey {
    pub at: Expr,
    pub properties: Vec<Property>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Machine {
    pub name: Name,
    pub body: Vec<MachineItem>,
    /// What follows `=`, as in `machine small = minimize(large)`. `body` is then empty.
    pub construction: Option<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct MachineItem {
    pub kind: MachineItemKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum MachineItemKind {
    Var {
        name: Name,
        domain: Domain,
        initial: Option<Expr>,
    },
    Let(Binding),
    Event(Event),
    /// Only a [`RuleKind::LeadsTo`] has a `response`.
    Rule {
        kind: RuleKind,
        name: Name,
        condition: Expr,
        response: Option<Expr>,
    },
    Final(Expr),
    Nondeterministic,
    Internal(Vec<Name>),
    States(Vec<StateNode>),
    /// `state name { … }`.
    StateSettings {
        state: Name,
        properties: Vec<Property>,
    },
    Accept(Vec<Name>),
    Arrow(Arrow),
    Table {
        events: Vec<Name>,
        rows: Vec<TableRow>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RuleKind {
    Always,
    Possible,
    AlwaysPossible,
    LeadsTo,
}

/// A state after `states`, and those nested in it.
#[derive(Clone, Debug, PartialEq)]
pub struct StateNode {
    pub name: Name,
    pub children: Vec<StateNode>,
}

/// The values that a machine's variable or an event's parameter can take.
#[derive(Clone, Debug, PartialEq)]
pub enum Domain {
    Bool,
    Choices(Vec<Name>),
    /// Any other expression, such as `0..=9`. A single name is one too.
    Range(Expr),
    Array {
        item: Box<Domain>,
        length: Expr,
    },
    /// `[item; ..=bound]`, or without `is_inclusive`, `[item; ..bound]`.
    List {
        item: Box<Domain>,
        bound: Expr,
        is_inclusive: bool,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    pub name: Name,
    pub parameters: Vec<(Name, Domain)>,
    /// The tokens of `key:`, as written.
    pub keys: Vec<Name>,
    /// Every property but `key`.
    pub properties: Vec<Property>,
    pub body: Vec<Statement>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Arrow {
    pub from: Name,
    pub to: Name,
    /// Whether the target is written `history(to)`.
    pub is_history: bool,
    pub trigger: Trigger,
    pub condition: Option<Expr>,
    pub body: Vec<Statement>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Trigger {
    /// The name is empty for an empty move, `on ""`.
    On(Name),
    After(Expr),
}

#[derive(Clone, Debug, PartialEq)]
pub struct TableRow {
    pub state: Name,
    /// `None` is `-`.
    pub cells: Vec<Option<Name>>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum StatementKind {
    Let(Binding),
    Var(Binding),
    /// `target = value`, or with an operator, `target += value`.
    Assign {
        target: Expr,
        operator: Option<BinaryOp>,
        value: Expr,
    },
    /// Always an [`ExprKind::Call`].
    Call(Expr),
    If(Branches<Statement>),
    For {
        head: LoopHead,
        body: Vec<Statement>,
    },
    While {
        condition: Expr,
        body: Vec<Statement>,
    },
    Break,
    Continue,
    Return(Option<Expr>),
    Require {
        condition: Expr,
        reason: Option<Expr>,
    },
    Together(Vec<Statement>),
    Sequence(Vec<Statement>),
    /// `say none` has the expression `none`.
    Say {
        live: bool,
        text: Expr,
    },
    Narrate(Box<Narrate>),
    Sound {
        file: Expr,
        volume: Option<Box<Expr>>,
    },
    Note(Expr),
    /// The name is that of a mark.
    WaitUntil(Name),
    Timed(Timed),
    /// A statement that did not parse, with the name that it declares, if any.
    Broken(Option<Name>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Narrate {
    pub text: Expr,
    pub audio: Option<Expr>,
    pub body: Vec<Statement>,
}

/// A statement that takes time.
#[derive(Clone, Debug, PartialEq)]
pub struct Timed {
    pub action: Action,
    /// What follows `over`, or the time of `step`, `wait` and `pause`.
    pub duration: Option<Box<Expr>>,
    pub ease: Option<Box<Expr>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Step,
    Wait,
    Pause,
    Tween(Vec<TweenChange>),
    Show(Box<Targets>),
    Hide(Box<Targets>),
    Indicate(Box<Targets>),
    Morph { from: Expr, into: Expr },
    Play { motion: Expr, on: Expr },
    Send { event: Expr, tolerant: bool },
    Reach(Expr),
    Await(Expr),
    Reset(Vec<Expr>),
}

/// `target to value via route`.
#[derive(Clone, Debug, PartialEq)]
pub struct TweenChange {
    pub target: Expr,
    pub to: Expr,
    pub via: Option<Expr>,
}

/// The elements and clauses of `show`, `hide` or `indicate`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Targets {
    pub elements: Vec<Expr>,
    pub effect: Option<Expr>,
    pub stagger: Option<Expr>,
    /// What follows `from`.
    pub source: Option<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    /// The value is already scaled by the unit: `250ms` is 0.25. `inf` is a name.
    Number(f64, Option<Unit>),
    Bool(bool),
    None,
    Colour(Colour),
    Text(Vec<TextPart>),
    /// Text in backticks, without its common indent. If it holds a well-formed `\val{…}`,
    /// `as_maths` is the same text with each of those as a value; otherwise it is empty.
    RawText {
        text: String,
        as_maths: Vec<TextPart>,
    },
    /// A language tag and a text for each language.
    Translated(Vec<(Name, Expr)>),
    Name(Symbol),
    /// Two or three parts.
    Vector(Vec<Expr>),
    List(Vec<Expr>),
    Map(Vec<(Expr, Expr)>),
    Record(Vec<(Name, Expr)>),
    /// `[value for …]`, or with a key, `[key: value for …]`.
    Comprehension {
        key: Option<Box<Expr>>,
        value: Box<Expr>,
        clauses: Vec<Clause>,
    },
    Lambda {
        parameters: Vec<Name>,
        body: Box<Expr>,
    },
    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    If {
        condition: Box<Expr>,
        then: Box<Expr>,
        otherwise: Box<Expr>,
    },
    /// A pattern of `None` is `_`.
    Match {
        subject: Box<Expr>,
        arms: Vec<(Option<Expr>, Expr)>,
    },
    Field(Box<Expr>, Name),
    Index(Box<Expr>, Box<Expr>),
    Call(Box<Expr>, Vec<Expr>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Clause {
    For(LoopHead),
    If(Expr),
}

#[derive(Clone, Debug, PartialEq)]
pub enum TextPart {
    /// Characters, with escapes undone and line ends as `\n`.
    Literal(String),
    /// `{value:format}`, or `\val{…}` in maths.
    Value { value: Expr, format: NumberFormat },
    /// Maths in backticks, made of literal LaTeX and values.
    Maths(Vec<TextPart>),
    /// `\mark{name}`, or `\mark{name = time}` with the time in seconds.
    Mark { name: Name, time: Option<f64> },
    /// `\spoken{shown}{said}`.
    Spoken { shown: Vec<TextPart>, said: Vec<TextPart> },
    /// A command such as `\textbf{…}`, and the parts in its braces.
    Styled(Box<StyleCommand>, Vec<TextPart>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum StyleCommand {
    Constant(SpanStyle),
    /// `\textcolor{name}`.
    ColourName(Name),
    /// `\textcolor{\val{value}}`.
    ColourValue(Expr),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Time,
    Angle,
    Percent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Negate,
    Not,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Power,
    Multiply,
    Divide,
    Mod,
    Div,
    Add,
    Subtract,
    Range,
    RangeInclusive,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    In,
    And,
    Or,
}
