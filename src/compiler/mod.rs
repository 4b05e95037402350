//! From source files to a [`Program`], in four passes.
//!
//! | Pass | Input | Output |
//! |---|---|---|
//! | `collect` | syntax trees | `Declarations`: scopes, slots and signatures |
//! | `resolve` | `Declarations` | `ir::Module`: checked trees without names |
//! | `codegen` | `ir::Function`s | bytecode |
//! | `link` | bytecode and `ir::Manifest` | `Program`, with its constants evaluated |
//!
//! The first two continue after an error, so that all errors are reported. The last two run only
//! if there is none.

mod codegen;
mod collect;
mod declarations;
pub mod index;
mod formulas;
mod ir;
mod link;
mod load;
mod reporter;
mod resolve;
pub mod stdlib;
#[cfg(test)]
mod tests;
mod visibility;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use self::index::NameIndex;
pub use self::load::{ParsedFiles, parse, parse_sources};
use self::reporter::Reporter;
use crate::base::budget::CancelToken;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode};
use crate::base::source::{Sources, Span};
use crate::base::symbol::Symbol;
use crate::data::DataSource;
use crate::graphics::Resources;
use crate::schema::Library;
use crate::translation::Message;
use crate::vm::program::Program;

/// Iterates in insertion order, which keeps the output deterministic.
type SymbolMap<T> = IndexMap<Symbol, T, FxBuildHasher>;

/// What the command line changes about a file.
#[derive(Clone, Debug, Default)]
pub struct CompileOptions {
    /// The tags of the only languages to keep; empty for all. See [`Compilation::find_usage_error`].
    pub languages: Vec<String>,
    /// The name of a built-in theme that replaces the file's.
    pub theme: Option<String>,
}

pub struct Compilation {
    /// `None` if there are errors.
    pub program: Option<Program>,
    pub sources: Sources,
    /// Sorted by span.
    pub diagnostics: Vec<Diagnostic>,
}

impl Compilation {
    /// The error for a tag that [`compile_with_options`] was given and the file does not declare.
    pub fn find_usage_error(&self) -> Option<&Diagnostic> {
        let mut diagnostics = self.diagnostics.iter();
        diagnostics.find(|error| error.span.is_none() && error.code == DiagnosticCode::UnknownName)
    }
}

/// The result of [`ParsedFiles::resolve_names`].
pub struct ResolvedNames {
    pub diagnostics: Vec<Diagnostic>,
    pub index: NameIndex,
    /// False if resolution stopped early, at the limit on errors or on memory.
    pub is_complete: bool,
}

/// Parses and compiles `main` and its imports. It evaluates constants, but runs no script.
pub fn compile(
    files: &Resources,
    main: &str,
    library: &'static Library,
    cancel: &CancelToken,
) -> Compilation {
    compile_with_options(files, main, library, &CompileOptions::default(), cancel)
}

/// Like [`compile`], with `options`.
pub fn compile_with_options(
    files: &Resources,
    main: &str,
    library: &'static Library,
    options: &CompileOptions,
    cancel: &CancelToken,
) -> Compilation {
    let parsed = parse(files, main);
    let mut reporter = Reporter::new(parsed.diagnostics.clone(), cancel.clone());
    let mut module = parsed.build_ir(library, &options.languages, &mut reporter);
    module.manifest.theme_override = options.theme.as_deref().map(Symbol::new);
    // Free the syntax trees, so that they, the IR and the bytecode are never all in memory.
    drop(parsed.items);
    compile_module(module, parsed.sources, DataSource::new(files.clone()), library, reporter)
}

impl ParsedFiles {
    pub fn compile(
        &self,
        data: DataSource,
        library: &'static Library,
        cancel: &CancelToken,
    ) -> Compilation {
        let mut reporter = Reporter::new(self.diagnostics.clone(), cancel.clone());
        let module = self.build_ir(library, &[], &mut reporter);
        compile_module(module, self.sources.clone(), data, library, reporter)
    }

    /// Stops after name resolution, for an editor. It evaluates nothing, so it is always fast.
    pub fn resolve_names(&self, library: &'static Library) -> ResolvedNames {
        let mut reporter =
            Reporter::new(self.diagnostics.clone(), CancelToken::default()).with_index();
        self.build_ir(library, &[], &mut reporter);
        let is_complete = !reporter.should_stop(Span::default());
        let (diagnostics, index) = reporter.finish();
        ResolvedNames { diagnostics, index, is_complete }
    }

    /// The texts that a PO file can translate, in source order, or else the errors.
    pub fn extract_messages(
        &self,
        library: &'static Library,
    ) -> Result<Vec<Message>, Vec<Diagnostic>> {
        let mut reporter = Reporter::new(self.diagnostics.clone(), CancelToken::default());
        reporter.messages = Some(Vec::new());
        self.build_ir(library, &[], &mut reporter);
        let mut messages = reporter.messages.take().unwrap_or_default();
        messages.sort_by_key(|message| message.span);
        messages.dedup_by_key(|message| message.span);
        let errors = Vec::from_iter(reporter.finish().0.into_iter().filter(Diagnostic::is_error));
        if errors.is_empty() { Ok(messages) } else { Err(errors) }
    }

    fn build_ir(
        &self,
        library: &'static Library,
        only: &[String],
        reporter: &mut Reporter,
    ) -> ir::Module {
        let mut declarations = collect::collect_declarations(self, reporter);
        if !only.is_empty() && !reporter.has_errors() {
            collect::select_languages(only, &mut declarations, reporter);
        }
        resolve::resolve_module(&declarations, self, library, reporter)
    }
}

/// Runs the last two passes, unless `reporter` has errors.
fn compile_module(
    ir::Module { functions, mut manifest }: ir::Module,
    sources: Sources,
    data: DataSource,
    library: &'static Library,
    mut reporter: Reporter,
) -> Compilation {
    if !reporter.has_errors() {
        visibility::collect_visibility_statements(&functions, &mut manifest.scenes);
    }
    let program = if !reporter.has_errors()
        && let Some(chunks) = codegen::generate_chunks(functions, &mut reporter)
    {
        link::link_program(manifest, chunks, sources.clone(), data, library, &mut reporter)
    } else {
        None
    };
    let (diagnostics, _) = reporter.finish();
    Compilation { program, sources, diagnostics }
}
