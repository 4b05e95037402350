//! Errors, warnings and notes, each with a code, a span and optional help.

use std::ops::Deref;

pub use super::diagnostic_code::DiagnosticCode;
use super::source::Span;
use super::symbol::Symbol;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Error,
    Warning,
    Note,
}

/// An edit that an editor can apply automatically.
#[derive(Clone, Debug, PartialEq)]
pub struct Fix {
    pub title: String,
    pub span: Span,
    pub replacement: String,
}

/// The frame in which a diagnostic was found.
#[derive(Clone, Debug, PartialEq)]
pub struct Occurrence {
    pub scene: Symbol,
    /// From the start of the scene.
    pub seconds: f64,
    pub language: Symbol,
    /// The paths of the named elements that it concerns.
    pub elements: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Details {
    pub severity: Severity,
    pub code: DiagnosticCode,
    pub message: String,
    /// `None` only until a caller that knows the span adds it with [`Diagnostic::at`].
    pub span: Option<Span>,
    pub help: Option<String>,
    /// Secondary spans, each with a label.
    pub related: Vec<(Span, String)>,
    pub fix: Option<Fix>,
    pub occurrence: Option<Box<Occurrence>>,
}

/// Boxed, so that a `Result` on a hot path stays small.
#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic(Box<Details>);

pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;

impl Diagnostic {
    #[cold]
    fn new(severity: Severity, code: DiagnosticCode, message: String) -> Self {
        let related = Vec::new();
        Self(Box::new(Details {
            severity,
            code,
            message,
            span: None,
            help: None,
            related,
            fix: None,
            occurrence: None,
        }))
    }

    pub fn error(code: DiagnosticCode, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, code, message.into())
    }

    pub fn warning(code: DiagnosticCode, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, code, message.into())
    }

    pub fn note(code: DiagnosticCode, message: impl Into<String>) -> Self {
        Self::new(Severity::Note, code, message.into())
    }

    /// Sets the span, unless an inner call has already set a more precise one.
    pub fn at(mut self, span: Span) -> Self {
        self.0.span.get_or_insert(span);
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    pub fn related(mut self, span: Span, label: impl Into<String>) -> Self {
        self.0.related.push((span, label.into()));
        self
    }

    pub fn fix(mut self, title: impl Into<String>, span: Span, text: impl Into<String>) -> Self {
        self.0.fix = Some(Fix { title: title.into(), span, replacement: text.into() });
        self
    }

    /// Offers the candidate nearest to the misspelt `name` as the help and as a fix for the
    /// diagnostic's span. With no near candidate, nothing changes.
    pub fn suggest<'a>(self, name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        let Some(nearest) = super::suggest::find_closest_match(name, candidates) else {
            return self;
        };
        let diagnostic = self.help(format!("did you mean `{nearest}`?"));
        match diagnostic.span {
            Some(span) => diagnostic.fix(format!("Change to `{nearest}`"), span, nearest),
            None => diagnostic,
        }
    }

    pub fn prefix(mut self, prefix: &str) -> Self {
        self.0.message.insert_str(0, prefix);
        self
    }

    pub fn suffix(mut self, suffix: &str) -> Self {
        self.0.message.push_str(suffix);
        self
    }

    pub fn with_occurrence(mut self, occurrence: Occurrence) -> Self {
        self.0.occurrence = Some(Box::new(occurrence));
        self
    }

    pub fn into_warning(mut self) -> Self {
        self.0.severity = Severity::Warning;
        self
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl Deref for Diagnostic {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

/// The maximum number of diagnostics reported for each severity.
pub const MAX_DIAGNOSTICS: usize = 500;

/// Sorts by span, removes duplicates, and truncates to [`MAX_DIAGNOSTICS`] with a note.
pub fn sort_and_deduplicate(diagnostics: &mut Vec<Diagnostic>) {
    diagnostics.sort_by_key(|diagnostic| diagnostic.span);
    diagnostics.dedup_by(|a, b| (a.span, &a.message) == (b.span, &b.message));
    let (mut counts, mut first_omitted) = ([0; 3], None);
    diagnostics.retain(|diagnostic| {
        let count = &mut counts[diagnostic.severity as usize];
        *count += 1;
        first_omitted = first_omitted.or(diagnostic.span.filter(|_| *count > MAX_DIAGNOSTICS));
        *count <= MAX_DIAGNOSTICS
    });
    let message = format!("more follow; only the first {MAX_DIAGNOSTICS} of a kind are listed");
    diagnostics.retain(|diagnostic| first_omitted.is_none() || diagnostic.message != message);
    diagnostics.extend(first_omitted.map(|span| {
        Diagnostic::note(DiagnosticCode::Truncated, message).at(span).help("fix these first")
    }));
}
