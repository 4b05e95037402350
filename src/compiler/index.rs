//! The name index, which maps each name in the source to its target for an editor.

use crate::base::source::Span;
use crate::builtins::Builtin;
use crate::schema::{ElementKind, PropertyInfo};

/// Each use and declaration of a name. A declaration refers to itself, and to any other that a
/// rename must change with it. The order depends only on the structure of the source.
pub type NameIndex = Vec<(Span, Target)>;

#[derive(Clone, Copy, Debug)]
pub enum Target {
    /// A user declaration, identified by the span of its name.
    Declared(Span),
    /// A component of the standard library or its parameter, by the span of its name.
    Stdlib(Span),
    /// The `children {}` of a component.
    ChildrenSlot,
    Builtin(&'static Builtin),
    /// One of [`SPECIAL_FORMS`](crate::builtins::SPECIAL_FORMS).
    Form(&'static str),
    Kind(ElementKind),
    Property(&'static PropertyInfo),
    /// A colour's name or an option.
    Word,
    /// An element that is known only when the script runs.
    AnyElement,
}
