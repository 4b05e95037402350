//! The evaluator: the one register machine that runs expressions, scripts, pictures and events.
//!
//! `threaded` runs each instruction's fast path, which handles the usual operands and cannot fail.
//! Where that does not apply, `dispatch` runs the instruction's `general` form.

mod calls;
mod construct;
mod coroutine;
mod dispatch;
mod fast_paths;
mod general;
mod memory;
mod select;
mod threaded;
mod writes;

pub use coroutine::Coroutine;

use self::dispatch::Interpreter;
use super::bytecode::{ChunkId, Request};
use super::host::Host;
use super::program::Program;
use crate::base::budget::Budget;
use crate::base::diagnostic::Result;
use crate::value::Value;

pub struct Evaluator<'a> {
    pub program: &'a Program,
    pub host: &'a mut dyn Host,
    pub budget: &'a mut Budget,
    /// The call depth of the coroutine that waits for a built-in or a definition.
    depth: usize,
    /// The definitions that are being evaluated, outermost first.
    active_definitions: Vec<ChunkId>,
    /// Whether a variable was written without a call of the host, whose cache of definitions is
    /// then stale.
    has_direct_write: bool,
}

/// Why a coroutine stopped.
#[derive(Debug)]
pub enum Outcome {
    Done(Value),
    Request(Request),
}

impl<'a> Evaluator<'a> {
    pub fn new(program: &'a Program, host: &'a mut dyn Host, budget: &'a mut Budget) -> Self {
        let active_definitions = Vec::new();
        Self { program, host, budget, depth: 0, active_definitions, has_direct_write: false }
    }

    /// Runs code that makes no requests to its end.
    pub fn run(&mut self, code: ChunkId, arguments: &[Value]) -> Result<Value> {
        self.run_to_completion(code, &[], arguments)
    }

    /// Runs `coroutine` until it returns or yields a request.
    #[inline]
    pub fn resume(&mut self, coroutine: &mut Coroutine) -> Result<Outcome> {
        let outcome = Interpreter::new(self, coroutine).run();
        self.discard_stale_definitions();
        outcome.map_err(|error| coroutine.attach_location(error, self.program))
    }

    #[inline]
    fn discard_stale_definitions(&mut self) {
        if std::mem::take(&mut self.has_direct_write)
            && let Some(cache) = self.host.definition_cache()
        {
            cache.clear();
        }
    }
}
