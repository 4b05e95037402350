//! Calling functions, built-ins and definitions.

use std::cell::RefCell;

use super::coroutine::{Frame, check_arity};
use super::dispatch::{Continuation, Interpreter};
use super::{Coroutine, Evaluator, Outcome};
use crate::base::budget::Budget;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::ease::Ease;
use crate::base::stack::ensure_stack;
use crate::value::text::{self, Text};
use crate::value::{Builtin, CallContext, DataRequest, Value, arity_error};
use crate::vm::bytecode::ChunkId;
use crate::vm::instruction::{Operand, Variadic};

/// The most registers that a spare coroutine retains.
const MAX_SPARE_REGISTERS: usize = 1024;

thread_local! {
    /// Finished coroutines, reused for their allocations.
    #[expect(clippy::vec_box, reason = "a call moves one in and out")]
    static SPARE_COROUTINES: RefCell<Vec<Box<Coroutine>>> = const { RefCell::new(Vec::new()) };
}

impl Evaluator<'_> {
    /// Calls a function, built-in or ease and returns its value.
    pub fn call(&mut self, function: &Value, arguments: &[Value]) -> Result<Value> {
        self.budget.charge(3)?;
        let ease = match *function {
            Value::Function(ref closure) => {
                return self.run_to_completion(closure.code, &closure.captures, arguments);
            }
            Value::Builtin(builtin) => {
                builtin.check_arity(arguments.len())?;
                return self.call_builtin(builtin, arguments);
            }
            Value::Computed(ref function) => {
                return function.evaluate(get_only_number(arguments)?, self.budget);
            }
            Value::Event(id, None) => {
                let combination = self.program.event(id)?.combination_index(arguments)?;
                return Ok(Value::Event(id, Some(combination)));
            }
            Value::Event(..) if arguments.is_empty() => return Ok(function.clone()),
            Value::Ease(ref ease) => Some(**ease),
            Value::Word(word) => Ease::named(word.as_str()),
            _ => None,
        };
        let ease = ease.ok_or_else(|| {
            function.type_error("a function").help("to multiply, write `*` before the bracket")
        })?;
        Ok(ease.at(get_only_number(arguments)?).into())
    }

    /// The value of a `let` outside scripts and functions.
    pub fn evaluate_definition(&mut self, id: ChunkId) -> Result<Value> {
        self.discard_stale_definitions();
        let cached = match self.program.constant(id) {
            Some(constant) => constant.get(),
            None => self.host.definition_cache().and_then(|cached| cached.get(&id)),
        };
        if let Some(value) = cached {
            return Ok(value.clone());
        }
        self.budget.charge(3 + self.active_definitions.len() / 4)?;
        if self.active_definitions.contains(&id) {
            let name = self.program.chunk(id).name.map_or("this", |name| name.as_str());
            return Err(Diagnostic::error(
                DiagnosticCode::Cycle,
                format!("`{name}` is defined in terms of itself"),
            )
            .help("a `let` cannot depend on its own value; use a `var` for that"));
        }
        self.active_definitions.push(id);
        let result = self.run(id, &[]);
        self.active_definitions.pop();
        let value = result?;
        if let Some(constant) = self.program.constant(id) {
            constant.get_or_init(|| value.clone());
        } else if let Some(cached) = self.host.definition_cache() {
            cached.insert(id, value.clone());
        }
        Ok(value)
    }

    /// Applies `ease`, which may be a user function, to the fraction `u`.
    pub fn ease(&mut self, ease: &Value, u: f64) -> Result<f64> {
        if let Value::Ease(ease) = ease {
            return Ok(ease.at(u));
        }
        let eased = self.call(ease, &[u.into()])?;
        eased.as_number().ok().filter(|eased| eased.is_finite()).ok_or_else(|| {
            let error = Diagnostic::error(
                DiagnosticCode::InvalidValue,
                format!("this ease gives no finite number at {u}"),
            )
            .help("an ease takes 0 to 0 and 1 to 1, as `u => u^2` does");
            match ease {
                Value::Function(closure) => error.at(self.program.chunk(closure.code).span),
                _ => error,
            }
        })
    }

    #[inline]
    pub(super) fn run_to_completion(
        &mut self,
        code: ChunkId,
        captures: &[Value],
        arguments: &[Value],
    ) -> Result<Value> {
        let mut coroutine = SPARE_COROUTINES.with_borrow_mut(Vec::pop).unwrap_or_default();
        coroutine.outer_depth = self.depth;
        coroutine.start(self.program, code, captures, arguments)?;
        let Outcome::Done(value) = ensure_stack(|| self.resume(&mut coroutine))? else {
            unreachable!("the resolver keeps effects out of functions")
        };
        if coroutine.stack.len() <= MAX_SPARE_REGISTERS {
            SPARE_COROUTINES.with_borrow_mut(|spares| spares.push(coroutine));
        }
        Ok(value)
    }

    /// The number of `arguments` must be valid.
    #[inline(always)]
    pub(super) fn call_builtin(&mut self, builtin: &Builtin, arguments: &[Value]) -> Result<Value> {
        self.budget.charge(4)?;
        (builtin.run)(self, arguments).map_err(|error| builtin.add_usage_help(error))
    }
}

fn get_only_number(arguments: &[Value]) -> Result<f64> {
    match arguments {
        [argument] => argument.as_number(),
        _ => Err(arity_error(None, 1, 1, arguments.len())),
    }
}

impl<'a> Interpreter<'_, 'a> {
    /// Runs `call`, whose coroutines count the frames of this one towards the call depth.
    #[inline(always)]
    pub(super) fn with_nested_depth(
        &mut self,
        call: impl FnOnce(&mut Evaluator<'a>) -> Result<Value>,
    ) -> Result<Value> {
        let outer_depth = std::mem::replace(&mut self.evaluator.depth, self.coroutine.depth());
        let result = call(self.evaluator);
        self.evaluator.depth = outer_depth;
        result
    }

    pub(super) fn call_value(
        &mut self,
        callee: Operand,
        arguments: Variadic,
    ) -> Result<Continuation> {
        let function = self.memory.get(callee);
        if let Value::Function(closure) = function {
            return self.push_frame(closure.code, closure.captures.as_slice(), arguments);
        }
        let function = function.clone();
        let result = self.with_operands(arguments, |this, values| {
            this.with_nested_depth(|evaluator| evaluator.call(&function, values))
        })?;
        self.memory.set(arguments.destination, result);
        Ok(Continuation::Jump(0))
    }

    pub(super) fn push_frame(
        &mut self,
        code: ChunkId,
        captures: *const [Value],
        arguments: Variadic,
    ) -> Result<Continuation> {
        let (chunk, coroutine) = (self.evaluator.program.chunk(code), &mut *self.coroutine);
        check_arity(chunk, arguments.count as usize)?;
        let base = coroutine.top_frame().base + arguments.first.byte_offset();
        coroutine.reserve_frame(base, chunk)?;
        let registers = &mut coroutine.stack[base / size_of::<Value>()..];
        registers[arguments.count as usize..chunk.parameters.len()].fill(Value::Absent);
        coroutine.frames.push(Frame::new(code, chunk, base, arguments.destination, captures));
        Ok(Continuation::SwitchFrame)
    }
}

impl CallContext for Evaluator<'_> {
    fn budget(&mut self) -> &mut Budget {
        self.budget
    }

    fn call(&mut self, function: &Value, arguments: &[Value]) -> Result<Value> {
        Evaluator::call(self, function, arguments)
    }

    fn read_data(&mut self, request: &DataRequest) -> Result<Value> {
        self.program.data.read(request, self.budget)
    }

    fn format_value(&mut self, value: &Value) -> Result<Text> {
        text::to_text(value, self.program, self.budget)
    }
}
