//! Hover documentation for names and keywords.

use super::Analysis;
use super::completion::context::CursorContext;
use super::describe::{
    Description, describe_children_slot, describe_declaration, describe_keyword, describe_kind,
    describe_property,
};
use super::tokens::is_word_part;
use crate::base::colour::Colour;
use crate::base::source::{FileId, Span};
use crate::builtins;
use crate::compiler::index::Target;

impl Analysis {
    pub fn hover(&self, offset: usize) -> Option<(Span, Description)> {
        let Some((span, target)) = self.name_at(offset) else { return self.keyword_at(offset) };
        let description = match target {
            Target::Declared(name) | Target::Stdlib(name) => describe_declaration(self, name),
            Target::ChildrenSlot => describe_children_slot(),
            Target::Builtin(builtin) => Description::new(builtin.signature(), builtin.doc),
            Target::Form(name) => {
                let mut forms = builtins::special_form_names().zip(builtins::SPECIAL_FORMS);
                forms
                    .find(|(form, _)| *form == name)
                    .map(|(_, &(to, doc))| Description::new(to, doc))?
            }
            Target::Kind(kind) => describe_kind(kind),
            Target::Property(property) => describe_property(property),
            Target::Word => {
                let hex = Colour::from_name(self.text(span))?.to_hex();
                Description::new(self.text(span), format!("The colour `{hex}`."))
            }
            Target::AnyElement => return None,
        };
        Some((span, description))
    }

    fn keyword_at(&self, offset: usize) -> Option<(Span, Description)> {
        let text = &self.trees.sources.iter().next()?.1.text;
        let end = text.len() - text.get(offset..)?.trim_start_matches(is_word_part).len();
        let context = CursorContext::at(text, end).filter(CursorContext::is_at_entry_start)?;
        let word = &text[context.word_start..end];
        let (_, form) = context.block().keywords().find(|&(keyword, _)| keyword == word)?;
        Some((Span::new(FileId::default(), context.word_start..end), describe_keyword(form)))
    }
}
