//! Lowers the bodies of scenes and components, with their loops and branches, to draw requests.

use super::Resolver;
use super::lets::BodyBuilder;
use super::locals::{ElementScope, Role};
use crate::base::source::Span;
use crate::compiler::declarations::SceneDecl;
use crate::compiler::ir::{self, Block, LocalRef, Storage};
use crate::syntax::tree::{Expr, Item, ItemKind, LoopHead};
use crate::vm::bytecode::{DrawRequest, Request};

impl<'a> Resolver<'a> {
    pub(super) fn resolve_scene_picture(&mut self, scene: &SceneDecl<'a>) {
        self.index_element_names(scene.body);
        self.define_function(scene.picture, Role::Picture, |this, block| {
            scene.body.iter().for_each(|item| this.resolve_picture_item(item, block));
            ir::Expr::none(scene.name.span)
        });
    }

    /// Like [`Self::resolve_children`], but the paths of the children start at the address that is
    /// current here.
    pub(super) fn resolve_element_scope(
        &mut self,
        items: &'a [Item],
        span: Span,
        body: &mut BodyBuilder<'a>,
    ) {
        self.index_element_names(items);
        let (address, start) = (self.stack.create_local(false, span), body.block.0.len());
        self.stack.element_scopes.push(ElementScope { items, address, is_address_used: false });
        self.resolve_children(items, body);
        if self.stack.element_scopes.pop().is_some_and(|scope| scope.is_address_used) {
            let request = Box::new(Request::Draw(DrawRequest::CurrentAddress));
            let value = ir::ExprKind::Request(request, Vec::new()).at(span);
            let kind = ir::StatementKind::Let(address.binding(), value);
            body.block.0.insert(start, ir::Statement { kind, span });
        }
    }

    /// Resolves all `items` except the properties.
    pub(super) fn resolve_children(&mut self, items: &'a [Item], body: &mut BodyBuilder<'a>) {
        for item in items {
            match &item.kind {
                ItemKind::Let(binding) => self.resolve_pending_let(binding.name.symbol, body),
                ItemKind::Element(_) | ItemKind::For { .. } | ItemKind::If(_) => {
                    self.hoist_lets_for_item(item, body);
                    self.resolve_picture_item(item, &mut body.block);
                }
                &ItemKind::Broken(Some(name)) => _ = self.declare_local(name, false),
                ItemKind::Broken(None) | ItemKind::Property(_) => {}
                _ => self.reporter.report_misplaced(item),
            }
        }
    }

    fn resolve_picture_item(&mut self, item: &'a Item, block: &mut Block) {
        if self.reporter.should_stop(item.span) {
            return;
        }
        match &item.kind {
            ItemKind::Element(element) if self.declarations.is_slot(self.scope, element) => {
                self.resolve_slot(element, block);
            }
            ItemKind::Element(element) => {
                let element = self.with_scope(|this| this.resolve_element(element));
                block.push(ir::StatementKind::Block(element), item.span);
            }
            ItemKind::If(branches) => {
                block.push(self.resolve_branches(branches, Self::resolve_branch_body), item.span);
            }
            ItemKind::For { head, key, body } => {
                self.with_scope(|this| this.resolve_picture_loop(head, key.as_ref(), body, block));
            }
            _ => {}
        }
    }

    /// Begins the body of a loop or branch, where properties are not allowed.
    fn begin_control_body(&mut self, items: &'a [Item]) -> BodyBuilder<'a> {
        let properties = items.iter().filter(|item| matches!(item.kind, ItemKind::Property(_)));
        properties.for_each(|item| self.reporter.report_misplaced(item));
        self.begin_body(items)
    }

    fn resolve_branch_body(&mut self, items: &'a [Item]) -> Block {
        let mut body = self.begin_control_body(items);
        self.with_scope(|this| this.resolve_children(items, &mut body));
        body.block
    }

    fn resolve_picture_loop(
        &mut self,
        head: &LoopHead,
        key: Option<&Expr>,
        items: &'a [Item],
        block: &mut Block,
    ) {
        let (span, has_key) = (head.source.span, key.is_some());
        let head = self.resolve_loop_head(head);
        let index = LocalRef { storage: Storage::Local(head.index.id), is_cell: false };
        let (key, key_span) = match key {
            Some(key) => (self.resolve_expr(key), key.span),
            None => (ir::ExprKind::Local(index).at(span), span),
        };
        let mut body = self.begin_control_body(items);
        body.block.push_draw(DrawRequest::BeginIteration(has_key), [key], key_span);
        self.resolve_element_scope(items, span, &mut body);
        body.block.push_draw(DrawRequest::EndScope, [], span);
        if has_key {
            block.push_draw(DrawRequest::BeginKeys, [], span);
        }
        block.push(ir::StatementKind::For(Box::new(head), body.block), span);
        if has_key {
            block.push_draw(DrawRequest::EndKeys, [], span);
        }
    }
}
