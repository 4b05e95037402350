//! A machine's named states, and the arrows that the source declares between them.

use std::ops::Range;
use std::sync::Arc;

use crate::base::rich_text::RichText;
use crate::base::source::Span;
use crate::value::Value;
use crate::value::text::{Text, format_brief};

/// States are listed in pre-order, so a state's descendants directly follow it.
#[derive(Debug)]
pub struct State {
    /// A word, or a number for a state that is named by digits.
    pub name: Value,
    pub span: Span,
    /// The indices of the states nested in it, at any depth. Empty for a leaf.
    pub descendants: Range<usize>,
    pub label: Option<Arc<Text>>,
}

/// An arrow or a table cell, between indices into `Machine::states`.
#[derive(Clone, Copy, Debug)]
pub struct Arrow {
    pub from: usize,
    pub to: usize,
    /// An index into `Machine::events`, or `None` for an empty move.
    pub event: Option<u32>,
    /// Whether the target is written `history(to)`.
    pub is_history: bool,
}

impl State {
    pub fn is_leaf(&self) -> bool {
        self.descendants.is_empty()
    }

    /// The display name: its label, or else its name.
    pub fn get_title(&self, language: usize) -> RichText {
        match &self.label {
            Some(label) => label.get(language).clone(),
            None => format_brief(&self.name).into(),
        }
    }
}
