//! The category of a diagnostic, for callers to match on.

use std::fmt;

/// Displays as a stable kebab-case name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum DiagnosticCode {
    /// A source file is not UTF-8 or has unsupported line endings.
    Encoding,
    /// The source does not parse.
    Syntax,
    /// A variable, field, property, event or other name does not resolve.
    UnknownName,
    /// A name resolves to several declarations.
    AmbiguousName,
    /// A name, key or property is declared twice.
    Duplicate,
    /// A definition depends on itself.
    Cycle,
    /// A construct is not valid in its context.
    Semantic,
    /// A file that was loaded has errors of its own.
    Import,
    /// A value has the wrong type or unit.
    Type,
    /// A call has too few or too many arguments.
    Arity,
    /// A value has the right type but is outside the valid range.
    InvalidValue,
    /// A computed function is called outside the range for which it is known.
    OutOfDomain,
    /// A numerical method cannot meet its tolerance.
    NoConvergence,
    /// An index or key is not in its container.
    Index,
    /// An element lacks a required property.
    MissingProperty,
    /// An element path matches nothing in the scene graph.
    MissingElement,
    /// LaTeX does not parse or typeset.
    InvalidMaths,
    /// An image does not decode or has an unsuitable format.
    InvalidImage,
    /// An audio file does not decode.
    InvalidAudio,
    /// A machine rejected an event that a script sent.
    EventRejected,
    /// No sequence of events satisfies a condition.
    UnreachableGoal,
    /// Model checking refuted a machine's rule.
    RuleViolated,
    /// An event is enabled in no reachable state.
    DeadEvent,
    /// A named state is not reachable.
    UnreachableState,
    /// A reachable state allows no event, and is not final.
    Deadlock,
    /// A text lacks a declared language.
    MissingTranslation,
    /// A speech engine or a voice is not installed.
    MissingVoice,
    /// A line to synthesise has a formula without `\spoken`.
    UnspokenFormula,
    /// No font covers a character.
    MissingGlyph,
    /// A font family is not installed.
    MissingFont,
    /// An image has a feature that is not drawn.
    UnsupportedImageFeature,
    /// A radius, thickness or font size is negative.
    NegativeLength,
    /// The stage or a clip cuts a text, or an element is never on the stage.
    OffStage,
    /// The ink of two texts overlaps.
    TextOverlap,
    /// A text is too small to read.
    TextTooSmall,
    /// A text differs too little from what is painted behind it.
    LowContrast,
    /// The caption covers a text.
    UnderCaption,
    /// A caption ends before it can be read.
    CaptionTooShort,
    /// A caption lasts no time.
    CaptionNeverShown,
    /// A variable changes that a tweened property would have followed.
    OverriddenProperty,
    /// An input exceeds a size limit in `limits`.
    Limit,
    /// A script or frame exceeded its operation limit.
    BudgetExhausted,
    /// A script or frame exceeded its memory limit.
    OutOfMemory,
    /// The computation was cancelled.
    Cancelled,
    /// The check, or the list of its diagnostics, is incomplete.
    Truncated,
    /// A file cannot be read or written.
    File,
    /// A file does not exist.
    FileNotFound,
    /// An encoder or container writer failed.
    Export,
    /// A program, display or stream of the host is unavailable.
    Environment,
    /// A command-line or API argument is invalid.
    Usage,
    /// A request from an editor or a web page is invalid.
    Protocol,
}

impl DiagnosticCode {
    /// The codes that a warning of `canal check` can have, and so a comment can allow.
    pub const WARNINGS: [Self; 19] = [
        Self::TextOverlap,
        Self::OffStage,
        Self::TextTooSmall,
        Self::LowContrast,
        Self::UnderCaption,
        Self::CaptionTooShort,
        Self::CaptionNeverShown,
        Self::OverriddenProperty,
        Self::MissingElement,
        Self::MissingTranslation,
        Self::MissingGlyph,
        Self::MissingFont,
        Self::NegativeLength,
        Self::InvalidValue,
        Self::UnsupportedImageFeature,
        Self::Duplicate,
        Self::Deadlock,
        Self::DeadEvent,
        Self::UnreachableState,
    ];

    /// Whether any further evaluation under the same `Budget` would fail too.
    pub fn is_fatal(self) -> bool {
        matches!(self, Self::BudgetExhausted | Self::OutOfMemory | Self::Cancelled)
    }

    /// Whether a batch of separate evaluations should stop. `OutOfMemory` does not qualify,
    /// because the failed evaluation frees its memory.
    pub fn aborts_batch(self) -> bool {
        matches!(self, Self::BudgetExhausted | Self::Cancelled)
    }
}

impl fmt::Display for DiagnosticCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Encoding => "encoding",
            Self::Syntax => "syntax",
            Self::UnknownName => "unknown-name",
            Self::AmbiguousName => "ambiguous-name",
            Self::Duplicate => "duplicate",
            Self::Cycle => "cycle",
            Self::Semantic => "semantic",
            Self::Import => "import",
            Self::Type => "type",
            Self::Arity => "arity",
            Self::InvalidValue => "invalid-value",
            Self::OutOfDomain => "out-of-domain",
            Self::NoConvergence => "no-convergence",
            Self::Index => "index",
            Self::MissingProperty => "missing-property",
            Self::MissingElement => "missing-element",
            Self::InvalidMaths => "invalid-maths",
            Self::InvalidImage => "invalid-image",
            Self::InvalidAudio => "invalid-audio",
            Self::EventRejected => "event-rejected",
            Self::UnreachableGoal => "unreachable-goal",
            Self::RuleViolated => "rule-violated",
            Self::DeadEvent => "dead-event",
            Self::UnreachableState => "unreachable-state",
            Self::Deadlock => "deadlock",
            Self::MissingTranslation => "missing-translation",
            Self::MissingVoice => "missing-voice",
            Self::UnspokenFormula => "unspoken-formula",
            Self::MissingGlyph => "missing-glyph",
            Self::MissingFont => "missing-font",
            Self::UnsupportedImageFeature => "unsupported-image-feature",
            Self::NegativeLength => "negative-length",
            Self::OffStage => "off-stage",
            Self::TextOverlap => "text-overlap",
            Self::TextTooSmall => "text-too-small",
            Self::LowContrast => "low-contrast",
            Self::UnderCaption => "under-caption",
            Self::CaptionTooShort => "caption-too-short",
            Self::CaptionNeverShown => "caption-never-shown",
            Self::OverriddenProperty => "overridden-property",
            Self::Limit => "limit",
            Self::BudgetExhausted => "budget-exhausted",
            Self::OutOfMemory => "out-of-memory",
            Self::Cancelled => "cancelled",
            Self::Truncated => "truncated",
            Self::File => "file",
            Self::FileNotFound => "file-not-found",
            Self::Export => "export",
            Self::Environment => "environment",
            Self::Usage => "usage",
            Self::Protocol => "protocol",
        })
    }
}
