//! Visiting the parts of an expression, and the items of a body.

use super::tree::{Clause, Expr, ExprKind, Item, ItemKind, StyleCommand, TextPart};

impl Item {
    /// The bodies of items directly inside this one.
    pub fn list_bodies(&self) -> Vec<&[Item]> {
        match &self.kind {
            ItemKind::Act { body, .. }
            | ItemKind::Scene { body, .. }
            | ItemKind::For { body, .. } => vec![body],
            ItemKind::Component(component) => vec![&component.body],
            ItemKind::Element(element) => vec![&element.body],
            ItemKind::If(branches) => {
                let cases = branches.cases.iter().map(|(_, body)| &body[..]);
                cases.chain([&branches.otherwise[..]]).collect()
            }
            _ => Vec::new(),
        }
    }
}

/// `items` and their descendants, in no specified order.
pub fn iterate_items(items: &[Item]) -> impl Iterator<Item = &Item> {
    let (mut current, mut pending) = (items.iter(), Vec::new());
    std::iter::from_fn(move || {
        loop {
            match current.next() {
                Some(item) => {
                    pending.extend(item.list_bodies());
                    return Some(item);
                }
                None => current = pending.pop()?.iter(),
            }
        }
    })
}

impl Expr {
    /// Visits each direct sub-expression in source order, also those in texts and clauses.
    pub fn for_each_child(&self, visit: &mut dyn FnMut(&Expr)) {
        match &self.kind {
            ExprKind::Number(..)
            | ExprKind::Bool(_)
            | ExprKind::None
            | ExprKind::Colour(_)
            | ExprKind::Name(_) => {}
            ExprKind::Text(parts) | ExprKind::RawText { as_maths: parts, .. } => {
                visit_values(parts, visit);
            }
            ExprKind::Translated(named) | ExprKind::Record(named) => {
                named.iter().for_each(|(_, value)| visit(value));
            }
            ExprKind::Vector(items) | ExprKind::List(items) => items.iter().for_each(visit),
            ExprKind::Map(entries) => {
                entries.iter().flat_map(|(key, value)| [key, value]).for_each(visit);
            }
            ExprKind::Comprehension { key, value, clauses } => {
                key.iter().chain([value]).for_each(|part| visit(part));
                for clause in clauses {
                    match clause {
                        Clause::For(head) => visit(&head.source),
                        Clause::If(condition) => visit(condition),
                    }
                }
            }
            ExprKind::Lambda { body: only, .. }
            | ExprKind::Unary(_, only)
            | ExprKind::Field(only, _) => visit(only),
            ExprKind::Binary(_, left, right) | ExprKind::Index(left, right) => {
                visit(left);
                visit(right);
            }
            ExprKind::If { condition, then, otherwise } => {
                [condition, then, otherwise].into_iter().for_each(|part| visit(part));
            }
            ExprKind::Match { subject, arms } => {
                visit(subject);
                let parts = arms.iter().flat_map(|(pattern, value)| pattern.iter().chain([value]));
                parts.for_each(visit);
            }
            ExprKind::Call(callee, arguments) => {
                visit(callee);
                arguments.iter().for_each(visit);
            }
        }
    }
}

fn visit_values(parts: &[TextPart], visit: &mut dyn FnMut(&Expr)) {
    visit_text_parts(parts, &mut |part| match part {
        TextPart::Value { value, .. } => visit(value),
        TextPart::Styled(command, _) if let StyleCommand::ColourValue(value) = &**command => {
            visit(value)
        }
        _ => {}
    });
}

/// Calls `visit` on each of `parts` and on the parts inside them, in source order.
pub fn visit_text_parts(parts: &[TextPart], visit: &mut dyn FnMut(&TextPart)) {
    for part in parts {
        visit(part);
        match part {
            TextPart::Literal(_) | TextPart::Mark { .. } | TextPart::Value { .. } => {}
            TextPart::Maths(parts) | TextPart::Styled(_, parts) => visit_text_parts(parts, visit),
            TextPart::Spoken { shown, said } => {
                visit_text_parts(shown, visit);
                visit_text_parts(said, visit);
            }
        }
    }
}
