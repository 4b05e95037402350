//! What every pass reports to: the diagnostics, the editor's name index, and the limits.

use super::index::{NameIndex, Target};
use crate::base::budget::CancelToken;
use crate::base::diagnostic::{self, Diagnostic, DiagnosticCode, MAX_DIAGNOSTICS};
use crate::base::memory::{self, MemoryGuard};
use crate::base::source::Span;
use crate::syntax::tree::{Item, ItemKind, Name};
use crate::translation::Message;

/// More diagnostics are recorded than listed, because some may be duplicates.
const MAX_RECORDED: usize = 4 * MAX_DIAGNOSTICS;
/// Lower than [`MAX_RECORDED`], so that warnings cannot displace errors.
const MAX_RECORDED_WARNINGS: usize = 2 * MAX_DIAGNOSTICS;

pub struct Reporter {
    diagnostics: Vec<Diagnostic>,
    /// `None` unless an editor asked for it.
    index: Option<NameIndex>,
    /// The translatable texts. `None` unless a PO file is being written.
    pub messages: Option<Vec<Message>>,
    cancel: CancelToken,
    memory: MemoryGuard,
    /// The cancellation or exceeded limit that aborted compilation.
    fatal_error: Option<Diagnostic>,
}

/// A position in the list of diagnostics.
#[derive(Clone, Copy)]
pub struct Checkpoint(usize);

impl Reporter {
    /// Starts from the parser's `diagnostics`.
    pub fn new(diagnostics: Vec<Diagnostic>, cancel: CancelToken) -> Self {
        Self {
            diagnostics,
            index: None,
            messages: None,
            cancel,
            memory: MemoryGuard::default(),
            fatal_error: None,
        }
    }

    pub fn with_index(self) -> Self {
        Self { index: Some(NameIndex::new()), ..self }
    }

    /// The sorted diagnostics, and the name index, which is empty without [`Self::with_index`].
    pub fn finish(mut self) -> (Vec<Diagnostic>, NameIndex) {
        self.diagnostics.extend(self.fatal_error);
        diagnostic::sort_and_deduplicate(&mut self.diagnostics);
        (self.diagnostics, self.index.unwrap_or_default())
    }

    pub fn cancel(&self) -> &CancelToken {
        &self.cancel
    }

    pub fn memory(&self) -> &MemoryGuard {
        &self.memory
    }

    pub fn has_errors(&self) -> bool {
        self.fatal_error.is_some() || self.diagnostics.iter().any(Diagnostic::is_error)
    }

    /// Whether to skip the source at `span`. True implies [`Self::has_errors`].
    pub fn should_stop(&mut self, span: Span) -> bool {
        if self.fatal_error.is_none()
            && let Err(error) = self.cancel.check().and_then(|()| self.memory.check())
        {
            self.abort(error.at(span));
        }
        self.fatal_error.is_some() || self.diagnostics.len() > MAX_RECORDED
    }

    /// Reports `error` as the last diagnostic, and makes [`Self::should_stop`] true.
    pub fn abort(&mut self, error: Diagnostic) {
        self.fatal_error = Some(error);
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        let limit = if diagnostic.is_error() { MAX_RECORDED } else { MAX_RECORDED_WARNINGS };
        if self.diagnostics.len() <= limit && self.fatal_error.is_none() {
            self.diagnostics.push(diagnostic);
        }
    }

    pub fn report_error(
        &mut self,
        code: DiagnosticCode,
        span: Span,
        message: impl Into<String>,
        help: impl Into<String>,
    ) {
        self.report(Diagnostic::error(code, message).at(span).help(help));
    }

    pub fn report_duplicate(&mut self, name: Name, first: Span) {
        let error = Diagnostic::error(
            DiagnosticCode::Duplicate,
            format!("`{}` is declared twice", name.symbol),
        )
        .at(name.span);
        self.report(error.related(first, "first declared here").help("rename or remove one"));
    }

    /// Reports an `item` that is not allowed in its container.
    pub fn report_misplaced(&mut self, item: &Item) {
        let (description, help) = match &item.kind {
            ItemKind::Stage(_) => ("`stage`", "move it to the top level of the file"),
            ItemKind::Macros(_) => ("`macros`", "move it to the top level of the file"),
            ItemKind::Languages(_) => ("`languages`", "move it to the top level of the file"),
            ItemKind::Act { .. } => ("an act", "move it to the top level of the file"),
            ItemKind::Scene { .. } => {
                ("a scene", "move it to the top level of the file or of an act")
            }
            ItemKind::Script(_) => ("a `script`", "put it directly inside a `scene`"),
            ItemKind::Property(_) => (
                "a property",
                "put it directly inside an element or `stage { }`; \
                 to choose its value, write `if c then a else b`",
            ),
            ItemKind::Element(_) | ItemKind::For { .. } | ItemKind::If(_) => {
                ("a part of a picture", "put it inside `scene name { … }` or a component")
            }
            ItemKind::Var(_) => ("a `var`", "declare it in the scene, and pass it to a component"),
            _ => ("this declaration", "move it out, to the scene or the top level of the file"),
        };
        self.report_error(
            DiagnosticCode::Semantic,
            item.span,
            format!("{description} cannot stand here"),
            help,
        );
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint(self.diagnostics.len())
    }

    /// The diagnostics reported after `checkpoint`, for a caller that can improve their help.
    pub fn diagnostics_since(&mut self, checkpoint: Checkpoint) -> &mut [Diagnostic] {
        &mut self.diagnostics[checkpoint.0..]
    }

    /// Discards the diagnostics reported after `checkpoint`, and returns whether there were any.
    pub fn roll_back(&mut self, checkpoint: Checkpoint) -> bool {
        self.diagnostics.drain(checkpoint.0..).len() > 0
    }

    pub fn collect_message(&mut self, create: impl FnOnce() -> Message) {
        if let Some(messages) = &mut self.messages {
            messages.push(create());
        }
    }

    pub fn is_indexing(&self) -> bool {
        self.index.is_some()
    }

    /// Records in the name index that the name at `span` refers to `target`.
    pub fn index_reference(&mut self, span: Span, target: Target) {
        if let Some(index) = &mut self.index
            && !span.is_in_stdlib()
        {
            memory::push(index, (span, target));
        }
    }

    /// Records that the name at `span` refers to the name that is declared at `declaration`.
    pub fn index_use(&mut self, span: Span, declaration: Span) {
        let target = if declaration.is_in_stdlib() { Target::Stdlib } else { Target::Declared };
        self.index_reference(span, target(declaration));
    }

    pub fn index_declaration(&mut self, span: Span) {
        self.index_use(span, span);
    }
}
