//! Resolves qualified names such as `geo.area`, and explains names that an import does not provide.

use super::Resolver;
use super::places::{Accessor, split_path};
use crate::base::diagnostic::{Diagnostic, DiagnosticCode};
use crate::base::source::Span;
use crate::base::suggest::format_alternatives;
use crate::base::symbol::Symbol;
use crate::compiler::declarations::{Resolution, ScopeId};
use crate::syntax::tree::{Expr, ExprKind, Name};

impl Resolver<'_> {
    /// The imported file that `alias` names, if any. Indexes the use.
    pub(super) fn resolve_alias(&mut self, alias: Name) -> Option<ScopeId> {
        let found = self.declarations.lookup(self.scope, alias.symbol)?;
        let Resolution::Alias(file) = found.resolution else { return None };
        self.reporter.index_use(alias.span, found.span);
        Some(file)
    }

    pub(super) fn lookup_stdlib_function(&self, name: Name) -> Option<(Resolution, Span)> {
        let found = self.declarations.lookup_stdlib(name.symbol);
        found.filter(|(resolution, _)| matches!(resolution, Resolution::Function(_)))
    }

    /// The qualified name `base.member`, if `base` is an alias that no local shadows.
    fn qualify_member(&mut self, base: Name, member: Name) -> Option<Name> {
        let is_alias = !self.stack.has_local(base.symbol) && self.resolve_alias(base).is_some();
        is_alias.then(|| base.qualify(member))
    }

    /// `expr` as a plain or qualified name.
    pub(super) fn extract_name(&mut self, expr: &Expr) -> Option<Name> {
        match &expr.kind {
            &ExprKind::Name(symbol) => Some(Name { symbol, span: expr.span }),
            ExprKind::Field(base, member) if let ExprKind::Name(symbol) = base.kind => {
                self.qualify_member(Name { symbol, span: base.span }, *member)
            }
            _ => None,
        }
    }

    /// Like [`split_path`], but the first name may be qualified.
    pub(super) fn split_qualified_path<'e>(
        &mut self,
        expr: &'e Expr,
    ) -> Option<(Name, Vec<Accessor<'e>>)> {
        let (mut name, mut accessors) = split_path(expr)?;
        if let Some(&Accessor::Field(member)) = accessors.first()
            && let Some(qualified) = self.qualify_member(name, member)
        {
            name = qualified;
            accessors.remove(0);
        }
        Some((name, accessors))
    }

    /// The error for an unresolved `name` that is private, or qualified by an alias, or needs one.
    pub(super) fn explain_missing_import(&self, name: Name) -> Option<Diagnostic> {
        let (declarations, symbol) = (self.declarations, name.symbol);
        let create_error =
            |message: String| Diagnostic::error(DiagnosticCode::UnknownName, message).at(name.span);
        if let Some(declaration) = declarations.find_private(self.scope, symbol) {
            let error = create_error(format!("`{symbol}` is private to its file"));
            let help = "remove `private` from its declaration to use it here";
            return Some(error.related(declaration, "declared here").help(help));
        }
        let Some((alias, member)) = symbol.as_str().split_once('.') else {
            return declarations.visible_names(self.scope).find_map(|(alias, resolution)| {
                let Resolution::Alias(file) = resolution else { return None };
                declarations.exported_names([file]).find(|(own, _)| symbol == **own)?;
                let error = create_error(format!("nothing is called `{symbol}` here"));
                Some(super::hints::suggest_replacement(
                    error,
                    name.span,
                    &format!("{alias}.{symbol}"),
                ))
            });
        };
        let Resolution::Alias(file) =
            declarations.lookup(self.scope, Symbol::new(alias))?.resolution
        else {
            return None;
        };
        let names = Vec::from_iter(declarations.exported_names([file]).map(|(name, _)| name));
        if names.contains(&member) {
            return None;
        }
        let help = match names.is_empty() {
            true => "that file has no public declarations".into(),
            false => format!("use {}", format_alternatives(&names)),
        };
        Some(create_error(format!("`{alias}` has no `{member}`")).help(help).suggest(member, names))
    }
}
