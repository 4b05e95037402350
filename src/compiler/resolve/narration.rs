//! Lowers `narrate`, `sound` and `narration` to requests.

use super::Resolver;
use super::names::Expectation;
use super::translations::{FALLBACK_TAG, is_tag};
use crate::base::source::Span;
use crate::compiler::formulas::check_formulas;
use crate::compiler::ir::{self, Block};
use crate::schema::PropertyType;
use crate::syntax::tree::{Expr, ExprKind, Narrate};
use crate::vm::bytecode::{Request, ScriptRequest, SoundRequest};

impl Resolver<'_> {
    /// A branch starts the line, and runs the block and a wait for the line's end together. Only
    /// that branch and its descendants are inside the narration.
    pub(super) fn resolve_narrate(&mut self, narrate: &Narrate, span: Span, block: &mut Block) {
        let Narrate { text, audio, body } = narrate;
        self.mark_translatable(text);
        check_formulas(text, false, &self.files.sources, &self.declarations.macros, self.reporter);
        let outer_keyword = std::mem::replace(&mut self.branch_keyword, "narrate");
        self.spawn_branch(span, block, |this, line| {
            let operands = [
                this.resolve_caption(text),
                audio.as_ref().map_or(ir::Expr::none(span), |it| this.resolve_per_language(it)),
            ];
            let operands_span = text.span.to(audio.as_ref().unwrap_or(text).span);
            line.push_script(ScriptRequest::Sound(SoundRequest::Narrate), operands, operands_span);
            this.spawn_branch(span, line, |this, branch| *branch = this.resolve_block(body));
            this.spawn_branch(span, line, |_, branch| {
                branch.push_script(ScriptRequest::Sound(SoundRequest::WaitForEnd), [], span);
            });
            line.push_script(ScriptRequest::Join, [], span);
        });
        block.push_script(ScriptRequest::Join, [], span);
        self.branch_keyword = outer_keyword;
    }

    pub(super) fn resolve_sound(&mut self, file: &Expr, volume: Option<&Expr>, block: &mut Block) {
        let operands = [
            self.resolve_as(file, &Expectation::Type(PropertyType::Text)),
            self.resolve_optional(volume, PropertyType::Number, 1.0.into(), file.span),
        ];
        let span = file.span.to(volume.unwrap_or(file).span);
        block.push_script(ScriptRequest::Sound(SoundRequest::Effect), operands, span);
    }

    /// The special form `narration`.
    pub(super) fn resolve_narration(&mut self, span: Span) -> ir::Expr {
        if !self.stack.is_in_script() {
            let message = "only the statements of a `narrate` block can read `narration`";
            let help = "copy it there, as in `let length = narration.duration`";
            return self.reject_expr(span, message, help);
        }
        let request = Request::Script(ScriptRequest::Sound(SoundRequest::ReadNarration));
        ir::ExprKind::Request(Box::new(request), Vec::new()).at(span)
    }

    /// The value of `voice` or `audio`. A translated text becomes a list by language, with `none`
    /// for a missing one: another language's voice or recording is no substitute.
    pub(super) fn resolve_per_language(&mut self, value: &Expr) -> ir::Expr {
        let ExprKind::Translated(translations) = &value.kind else {
            return self.resolve_expr(value);
        };
        let languages = self.declarations.languages.iter();
        let tags = Vec::from_iter(languages.map(|language| language.tag.as_str()));
        self.check_translation_tags(translations, &tags, value.span);
        let find = |tag| translations.iter().find(|(name, _)| is_tag(name, tag));
        let items = tags.iter().map(|&tag| match find(tag).or_else(|| find(FALLBACK_TAG)) {
            Some((_, text)) => self.resolve_text(text, None, false),
            None => ir::Expr::none(value.span),
        });
        ir::ExprKind::List(items.collect()).at(value.span)
    }
}
