//! Colour literals in a file, and the source forms of a colour.

use super::Analysis;
use super::tokens::{TokenKind, tokenize};
use crate::base::colour::Colour;
use crate::base::source::{FileId, Span};
use crate::compiler::index::Target;

/// Each hex colour and colour name of the main file, in order.
pub fn document_colours(analysis: &Analysis) -> Vec<(Span, Colour)> {
    let Some((main, source)) = analysis.trees.sources.iter().next() else { return Vec::new() };
    let hex = tokenize(&source.text).filter(|token| token.kind == TokenKind::Colour).filter_map(
        |token| {
            let span = Span::new(FileId::default(), token.start..token.start + token.text.len());
            Some((span, Colour::from_hex(token.text)?))
        },
    );
    let words = analysis.index.iter().filter(|(_, target)| matches!(target, Target::Word));
    let words = words.filter(|(span, _)| span.file == main);
    let named =
        words.filter_map(|&(span, _)| Some((span, Colour::from_name(analysis.text(span))?)));
    let mut all: Vec<_> = hex.chain(named).collect();
    all.sort_by_key(|(span, _)| *span);
    all.dedup();
    all
}

/// Its name if it has one, its hex form, and its `rgb()` form.
pub fn colour_presentations(colour: Colour) -> Vec<String> {
    let bytes @ [red, green, blue, alpha] = colour.to_rgba8();
    let is_match = |name: &&str| Colour::from_name(name).map(Colour::to_rgba8) == Some(bytes);
    let alpha = if alpha == u8::MAX { String::new() } else { format!(", {:.2}", colour.alpha()) };
    let name = Colour::names().filter(is_match).min().map(String::from);
    name.into_iter()
        .chain([colour.to_hex(), format!("rgb({red}, {green}, {blue}{alpha})")])
        .collect()
}
