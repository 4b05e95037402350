//! The type of built-in functions, and their interface to the virtual machine.

use super::Value;
use super::text::Text;
use crate::base::budget::Budget;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};

/// What a built-in function can ask of the virtual machine that calls it.
pub trait CallContext {
    fn budget(&mut self) -> &mut Budget;

    /// Calls a function, built-in or ease.
    fn call(&mut self, function: &Value, arguments: &[Value]) -> Result<Value>;

    /// `value` as `"{value}"` prints it.
    fn format_value(&mut self, value: &Value) -> Result<Text>;

    fn read_data(&mut self, request: &DataRequest) -> Result<Value>;
}

/// A data file, and how to read it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DataRequest {
    /// As [`Files::read`](crate::base::files::Files::read) takes it.
    pub path: String,
    pub format: DataFormat,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum DataFormat {
    Csv,
    /// With the name of a sheet, or else the first visible one.
    Spreadsheet(Option<String>),
    Json,
    Text,
}

/// A function of one number that a built-in has computed, such as the solution of an equation.
pub trait ComputedFunction: std::fmt::Debug + Send + Sync {
    /// The start and end of the range in which it is known.
    fn domain(&self) -> (f64, f64);

    fn evaluate(&self, argument: f64, budget: &mut Budget) -> Result<Value>;
}

type NativeFunction = fn(&mut dyn CallContext, &[Value]) -> Result<Value>;

#[derive(Debug)]
pub struct Builtin {
    pub name: &'static str,
    /// As the manual shows them. One ending in `?` is optional, and `…` stands for any more.
    /// One called `angle` or `hue` needs a unit.
    pub parameters: &'static [&'static str],
    pub doc: &'static str,
    pub run: NativeFunction,
    min_arity: usize,
    max_arity: usize,
}

impl Builtin {
    pub const fn new(
        name: &'static str,
        parameters: &'static [&'static str],
        doc: &'static str,
        run: NativeFunction,
    ) -> Self {
        let (mut min_arity, mut max_arity, mut index) = (0, parameters.len(), 0);
        while index < parameters.len() {
            match parameters[index].as_bytes() {
                [.., b'?'] => {}
                [first, ..] if !first.is_ascii() => max_arity = usize::MAX,
                _ => min_arity += 1,
            }
            index += 1;
        }
        Self { name, parameters, doc, run, min_arity, max_arity }
    }

    pub fn signature(&self) -> String {
        format!("{}({})", self.name, self.parameters.join(", "))
    }

    #[inline]
    pub fn check_arity(&self, argument_count: usize) -> Result<()> {
        if (self.min_arity..=self.max_arity).contains(&argument_count) {
            return Ok(());
        }
        Err(self.add_usage_help(arity_error(
            Some(self.name),
            self.min_arity,
            self.max_arity,
            argument_count,
        )))
    }

    /// Adds the signature and description to an `error` that has neither help nor a span.
    #[cold]
    pub fn add_usage_help(&self, error: Diagnostic) -> Diagnostic {
        match (&error.help, error.span) {
            (None, None) => error.help(format!("`{}`: {}", self.signature(), self.doc)),
            _ => error,
        }
    }
}

/// The error for a call with too few or too many arguments.
#[cold]
pub fn arity_error(name: Option<&str>, min: usize, max: usize, actual: usize) -> Diagnostic {
    let expected = match max {
        _ if min == max => min.to_string(),
        usize::MAX => format!("at least {min}"),
        _ => format!("{min} to {max}"),
    };
    let plural = if expected.ends_with(" 1") || expected == "1" { "" } else { "s" };
    let name = name.map_or("the function".into(), |name| format!("`{name}`"));
    Diagnostic::error(
        DiagnosticCode::Arity,
        format!("{name} takes {expected} argument{plural}, but gets {actual}"),
    )
}
