//! Editor features in terms of byte offsets and spans, independent of the protocol.

mod analysis;
pub mod colours;
pub mod completion;
pub mod describe;
pub mod document_symbols;
pub mod highlight;
mod hover;
mod rename;
#[cfg(test)]
mod tests;
mod tokens;

pub use analysis::Analysis;

/// What a name is, for the icon beside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    Act,
    Scene,
    ElementKind,
    Component,
    Element,
    Property,
    Machine,
    Event,
    Motion,
    Function,
    Variable,
    Constant,
    Word,
    Colour,
    Keyword,
}
