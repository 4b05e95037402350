//! Lists a script's `show`, `hide` and `morph` targets in source order, through every branch.
//!
//! This is an abstract interpretation of the IR: it follows calls, and propagates constants and
//! element paths through locals, parameters and short loops.

use rustc_hash::FxHashMap;

use super::ir::{self, Block, Expr, ExprKind, PlaceRoot, StatementKind, Storage};
use crate::base::budget::Budget;
use crate::base::stack::ensure_stack;
use crate::base::symbol::Symbol;
use crate::syntax::tree::UnaryOp;
use crate::value::address::{LoopKey, Path};
use crate::value::{Value, operators, select};
use crate::vm::bytecode::{Action, ChunkId, Request, ScriptRequest};
use crate::vm::dependencies::mark_callers;
use crate::vm::program::VisibilityStatement;

/// The operation limit for one file. Beyond it, only running a script finds its targets.
const MAX_OPERATIONS: u64 = 50_000_000;
/// A loop with more iterations is analysed once, with an unknown item.
const MAX_UNROLLED_ITERATIONS: usize = 1_000;
const MAX_CALL_DEPTH: usize = 64;

#[derive(Clone, Default)]
enum AbstractValue {
    #[default]
    Unknown,
    Known(Value),
    /// An element below this path, with an unknown key. The flag is true if only keys follow.
    Below(Path, bool),
    List(std::rc::Rc<[AbstractValue]>),
}

use AbstractValue::{Below, Known, Unknown};

#[derive(Default)]
struct CallFrame {
    locals: FxHashMap<u32, AbstractValue>,
    captures: Vec<AbstractValue>,
}

struct Analyzer<'a> {
    functions: &'a [ir::Function],
    statements: Vec<VisibilityStatement>,
    call_stack: Vec<ChunkId>,
    /// For each function, whether it can reach a visibility statement.
    is_relevant: Vec<bool>,
    definitions: FxHashMap<ChunkId, AbstractValue>,
    budget: Budget,
}

/// Fills in each scene's `visibility_statements`.
pub fn collect_visibility_statements(functions: &[ir::Function], scenes: &mut [ir::Scene]) {
    let (statements, call_stack, definitions, budget) = Default::default();
    let is_relevant = find_relevant_functions(functions);
    let mut analyzer =
        Analyzer { functions, statements, call_stack, is_relevant, definitions, budget };
    for scene in scenes {
        if let Some(script) = scene.script {
            analyzer.visit_call(script, Vec::new(), Vec::new());
        }
        scene.visibility_statements = std::mem::take(&mut analyzer.statements);
    }
}

fn find_relevant_functions(functions: &[ir::Function]) -> Vec<bool> {
    let dependencies = functions.iter().map(|function| &function.dependencies[..]);
    mark_callers(dependencies, |index| has_visibility_statement(&functions[index].body))
}

fn has_visibility_statement(block: &Block) -> bool {
    let check_block = |block| ensure_stack(|| has_visibility_statement(block));
    block.0.iter().any(|statement| match &statement.kind {
        StatementKind::Request(Request::Script(ScriptRequest::Timed(action)), _) => {
            matches!(action, Action::Show | Action::Hide | Action::Morph)
        }
        StatementKind::Block(body)
        | StatementKind::For(_, body)
        | StatementKind::While(_, body) => check_block(body),
        StatementKind::If(cases, otherwise) => {
            cases.iter().map(|(_, body)| body).chain(otherwise).any(check_block)
        }
        _ => false,
    })
}

impl Analyzer<'_> {
    /// Charges for one node. Returns false beyond `MAX_OPERATIONS`.
    fn charge_node(&mut self) -> bool {
        self.budget.spent() < MAX_OPERATIONS && self.budget.charge(20).is_ok()
    }

    fn visit_call(
        &mut self,
        id: ChunkId,
        arguments: Vec<AbstractValue>,
        captures: Vec<AbstractValue>,
    ) {
        if !self.is_relevant[id.0 as usize] {
            return;
        }
        if self.call_stack.contains(&id) || self.call_stack.len() > MAX_CALL_DEPTH {
            // Only a run finds the targets of a recursive call.
            return self.record_targets(&Unknown, false);
        }
        let function = &self.functions[id.0 as usize];
        let (mut frame, mut arguments) =
            (CallFrame { captures, ..CallFrame::default() }, arguments.into_iter());
        self.call_stack.push(id);
        for parameter in &function.parameters {
            let default = parameter.default.as_ref();
            let value =
                arguments.next().or_else(|| Some(self.evaluate(&default?.value, &mut frame)));
            frame.bind(parameter.binding, value.unwrap_or_default());
        }
        self.visit_block(&function.body, &mut frame);
        self.call_stack.pop();
    }

    fn visit_block(&mut self, block: &Block, frame: &mut CallFrame) {
        for statement in &block.0 {
            if !self.charge_node() {
                return self.record_targets(&Unknown, false);
            }
            ensure_stack(|| self.visit_statement(&statement.kind, frame));
        }
    }

    fn visit_statement(&mut self, statement: &StatementKind, frame: &mut CallFrame) {
        match statement {
            StatementKind::Let(binding, value) => {
                let value = self.evaluate(value, frame);
                frame.bind(*binding, value);
            }
            StatementKind::Expr(value) | StatementKind::Return(value) => {
                self.evaluate(value, frame);
            }
            StatementKind::Block(body) => self.visit_block(body, frame),
            StatementKind::If(cases, otherwise) => {
                let mut blocks = Vec::new();
                for (condition, body) in cases {
                    let is_false =
                        matches!(self.evaluate(&condition.value, frame), Known(Value::Bool(false)));
                    blocks.push((is_false && tests_local(&condition.value), body));
                }
                blocks.extend(otherwise.iter().map(|body| (false, body)));
                // In `if on { show e } else { hide e }`, the argument `on` decides which is first.
                blocks.sort_by_key(|&(is_skipped, _)| is_skipped);
                blocks.into_iter().for_each(|(_, body)| self.visit_block(body, frame));
            }
            StatementKind::For(head, body) => self.visit_loop(Some(head), body, frame),
            StatementKind::While(_, body) => self.visit_loop(None, body, frame),
            StatementKind::Request(Request::Script(request), operands) => {
                self.visit_request(*request, operands, frame);
            }
            _ => {}
        }
    }

    fn visit_loop(&mut self, head: Option<&ir::LoopHead>, body: &Block, frame: &mut CallFrame) {
        let source = head.map(|head| self.evaluate(&head.source.value, frame));
        let mut visit_iteration = |this: &mut Self, index, item| {
            if let Some(head) = head {
                frame.bind(head.index, index);
                frame.bind(head.item, item);
            }
            this.visit_block(body, frame);
        };
        // A first pass invalidates the locals that the body assigns.
        let first = self.statements.len();
        visit_iteration(self, Unknown, Unknown);
        if self.statements.len() == first {
            return;
        }
        self.statements.truncate(first);
        let items = match &source {
            Some(AbstractValue::List(items)) => items.to_vec(),
            Some(Known(items @ (Value::List(_) | Value::Range(..))))
                if items
                    .length()
                    .is_ok_and(|count| (1..=MAX_UNROLLED_ITERATIONS).contains(&count))
                    && let Ok(items) = items.items(&mut self.budget) =>
            {
                items.iter().cloned().map(Known).collect()
            }
            _ => return visit_iteration(self, Unknown, Unknown),
        };
        for (index, item) in items.into_iter().enumerate() {
            visit_iteration(self, Known(index.into()), item);
        }
    }

    fn visit_request(&mut self, request: ScriptRequest, operands: &[Expr], frame: &mut CallFrame) {
        let directions: &[bool] = match request {
            ScriptRequest::Timed(Action::Show) => &[true],
            ScriptRequest::Timed(Action::Hide) => &[false],
            ScriptRequest::Timed(Action::Morph) => &[false, true],
            ScriptRequest::Branch => {
                return match &operands[0].kind {
                    ExprKind::Closure(id, captures) => {
                        let captures = self.evaluate_all(captures, frame);
                        self.visit_call(*id, Vec::new(), captures);
                    }
                    ExprKind::Constant(Value::Function(closure)) => {
                        self.visit_call(closure.code, Vec::new(), Vec::new());
                    }
                    _ => {}
                };
            }
            _ => &[],
        };
        for (operand, &shows) in operands.iter().zip(directions) {
            let targets = self.evaluate(operand, frame);
            self.record_targets(&targets, shows);
        }
    }

    fn record_targets(&mut self, targets: &AbstractValue, shows: bool) {
        let (path, is_exact) = match targets {
            _ if !self.charge_node() => (None, false),
            AbstractValue::List(items) => {
                return items
                    .iter()
                    .for_each(|item| ensure_stack(|| self.record_targets(item, shows)));
            }
            Known(Value::List(items)) if !items.is_empty() => {
                return items.iter().for_each(|item| {
                    ensure_stack(|| self.record_targets(&Known(item.clone()), shows))
                });
            }
            Known(value) => (value.as_element_path().ok(), true),
            Below(path, has_only_keys) => ((*has_only_keys || !shows).then(|| path.clone()), false),
            Unknown => (None, false),
        };
        let is_exact = is_exact && path.is_some();
        self.statements.push(VisibilityStatement { path, is_exact, shows });
    }

    fn evaluate_all(&mut self, exprs: &[Expr], frame: &mut CallFrame) -> Vec<AbstractValue> {
        exprs.iter().map(|expr| self.evaluate(expr, frame)).collect()
    }

    fn evaluate(&mut self, expr: &Expr, frame: &mut CallFrame) -> AbstractValue {
        if self.charge_node() {
            ensure_stack(|| self.evaluate_kind(&expr.kind, frame))
        } else {
            Unknown
        }
    }

    fn evaluate_kind(&mut self, kind: &ExprKind, frame: &mut CallFrame) -> AbstractValue {
        match kind {
            ExprKind::Constant(value) => Known(value.clone()),
            ExprKind::Local(local) => match local.storage {
                Storage::Local(id) => frame.locals.get(&id.0),
                Storage::Capture(index) => frame.captures.get(index as usize),
            }
            .cloned()
            .unwrap_or_default(),
            ExprKind::Definition(id) => self.evaluate_definition(*id),
            ExprKind::List(items) => AbstractValue::List(self.evaluate_all(items, frame).into()),
            ExprKind::Descendant(base, names) => {
                names.iter().fold(self.evaluate(base, frame), |base, &name| base.get_field(name))
            }
            ExprKind::Field(base, name) => self.evaluate(base, frame).get_field(*name),
            ExprKind::Index(operands) => match &self.evaluate_all(&**operands, frame)[..] {
                [Known(Value::Element(address)), Known(key)] => {
                    LoopKey::new(key.clone(), &mut self.budget)
                        .map_or(Unknown, |key| Known(address.path.with_key(key).into()))
                }
                [Known(Value::Element(address)), _] => Below(address.path.clone(), true),
                [Known(container), Known(key)] => {
                    select::get_item(container, key, &mut self.budget).map_or(Unknown, Known)
                }
                [below @ Below(..), _] => below.clone(),
                _ => Unknown,
            },
            ExprKind::Unary(UnaryOp::Not, operand) => match self.evaluate(operand, frame) {
                Known(Value::Bool(boolean)) => Known(Value::Bool(!boolean)),
                _ => Unknown,
            },
            ExprKind::Binary(operator, operands) => {
                match &self.evaluate_all(&**operands, frame)[..] {
                    [Known(left @ Value::Number(_)), Known(right @ Value::Number(_))] => {
                        operators::apply_binary(*operator, left, right, &mut self.budget)
                            .map_or(Unknown, Known)
                    }
                    _ => Unknown,
                }
            }
            ExprKind::CallFunction(id, arguments) => {
                let arguments = self.evaluate_all(arguments, frame);
                self.visit_call(*id, arguments, Vec::new());
                Unknown
            }
            ExprKind::Edit(_, place, _) | ExprKind::CompoundAssign(_, place, _) => {
                frame.invalidate(place);
                Unknown
            }
            ExprKind::Swap(places) => {
                places.iter().for_each(|place| frame.invalidate(place));
                Unknown
            }
            _ => Unknown,
        }
    }

    fn evaluate_definition(&mut self, id: ChunkId) -> AbstractValue {
        if let Some(value) = self.definitions.get(&id) {
            return value.clone();
        }
        // The placeholder ends a cyclic definition.
        self.definitions.insert(id, Unknown);
        let value = self.evaluate(&self.functions[id.0 as usize].result, &mut CallFrame::default());
        self.definitions.insert(id, value.clone());
        value
    }
}

/// Whether `condition` is a local variable or its negation.
fn tests_local(condition: &Expr) -> bool {
    match &condition.kind {
        ExprKind::Unary(UnaryOp::Not, operand) => matches!(operand.kind, ExprKind::Local(_)),
        kind => matches!(kind, ExprKind::Local(_)),
    }
}

impl AbstractValue {
    fn get_field(self, name: Symbol) -> Self {
        match self {
            Known(Value::Element(address)) => Known(address.child(name).into()),
            Known(Value::Record(record)) => {
                record.get(name.as_str()).cloned().map_or(Unknown, Known)
            }
            Below(path, _) => Below(path, false),
            _ => Unknown,
        }
    }
}

impl CallFrame {
    fn bind(&mut self, binding: ir::Binding, value: AbstractValue) {
        // A cell is shared with branches, which may assign to it.
        let is_element = matches!(value, Known(Value::Element(_)));
        self.locals
            .insert(binding.id.0, if binding.is_cell && !is_element { Unknown } else { value });
    }

    fn invalidate(&mut self, place: &ir::Place) {
        if let PlaceRoot::Local(ir::LocalRef { storage: Storage::Local(id), .. }) = place.root {
            self.locals.remove(&id.0);
        }
    }
}
