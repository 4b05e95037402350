//! Builds declarations, elements and motions.

use super::builder::Builder;
use super::grammar::{Node, Nodes, Rule};
use super::tree::{
    Binding, Branches, Component, Element, Function, Item, ItemKind, LoopHead, Motion, MotionKey,
    Name, Parameter, Property, Statement, StatementKind,
};
use crate::base::diagnostic::Result;
use crate::base::memory;

impl<'t> Builder<'t> {
    pub fn items_into(&mut self, nodes: &mut Nodes<'t>, items: &mut Vec<Item>) {
        self.read_entries(nodes, |this, node| this.item_into(node, items));
    }

    fn build_items(&mut self, nodes: &mut Nodes<'t>) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        self.read_block(nodes, Rule::items, |this, node| this.item_into(node, &mut items))?;
        items.shrink_to_fit();
        Ok(items)
    }

    fn item_into(&mut self, mut node: Node<'t>, items: &mut Vec<Item>) -> Result<()> {
        let (span, is_private) = (self.span(node.bytes()), node.rule == Rule::private_item);
        if is_private && let Some(mut declaration) = node.clone().children().next() {
            declaration.interrupted = node.interrupted;
            node = declaration;
        }
        let (kind, outcome) = match self.read(node.clone(), Self::build_item) {
            Ok(kind) if !node.interrupted => (kind, Ok(())),
            outcome => (ItemKind::Broken(self.declared_by(node)), outcome.map(drop)),
        };
        memory::push(items, Item { kind, span, is_private });
        outcome
    }

    /// The name that an entry with a syntax error declares, if it was parsed.
    pub fn declared_by(&self, node: Node<'t>) -> Option<Name> {
        let names_before = match node.rule {
            Rule::element => 1,
            Rule::let_binding
            | Rule::var_binding
            | Rule::function
            | Rule::procedure
            | Rule::component
            | Rule::motion
            | Rule::machine
            | Rule::act
            | Rule::scene => 0,
            _ => return None,
        };
        let mut children = node.children().filter(|child| child.rule != Rule::member_kind);
        let name = children.nth(names_before).filter(|child| child.rule == Rule::name)?;
        Some(self.name_of(&name))
    }

    fn build_item(&mut self, nodes: &mut Nodes<'t>) -> Result<ItemKind> {
        Ok(match nodes.parent {
            Rule::property => ItemKind::Property(self.build_property(nodes)?),
            Rule::element => ItemKind::Element(self.build_element(nodes)?),
            Rule::let_binding => ItemKind::Let(self.build_binding(nodes)?),
            Rule::var_binding => ItemKind::Var(self.build_binding(nodes)?),
            Rule::picture_for => ItemKind::For {
                head: self.build_loop_head(nodes)?,
                key: self.build_optional_expression(nodes)?,
                body: self.build_items(nodes)?,
            },
            Rule::picture_if => ItemKind::If(self.build_branches(nodes, Self::build_items)?),
            Rule::function => ItemKind::Fn(self.build_function(nodes)?),
            Rule::procedure => ItemKind::Proc(self.build_function(nodes)?),
            Rule::component => ItemKind::Component(Component {
                name: self.build_name(nodes)?,
                parameters: self.build_parameters(nodes)?,
                body: self.build_items(nodes)?,
            }),
            Rule::motion => ItemKind::Motion(self.build_motion(nodes)?),
            Rule::machine => self.build_machine(nodes)?,
            Rule::act => {
                ItemKind::Act { name: self.build_name(nodes)?, body: self.build_items(nodes)? }
            }
            Rule::scene => ItemKind::Scene {
                name: self.build_name(nodes)?,
                continues: self.build_optional_name(nodes),
                body: self.build_items(nodes)?,
            },
            Rule::script => ItemKind::Script(self.build_statements(nodes)?),
            Rule::stage => ItemKind::Stage(self.build_properties(nodes)?),
            Rule::languages => ItemKind::Languages(self.build_labels(nodes)?),
            Rule::macros => {
                let latex = self.expect(nodes, Rule::raw_text)?;
                ItemKind::Macros(latex.text.trim_matches('`').into())
            }
            Rule::choices => ItemKind::Choices(self.build_labels(nodes)?),
            _ => {
                let path = self.expect(nodes, Rule::text)?;
                ItemKind::Use {
                    path_span: self.span(path.bytes()),
                    path: self.build_plain_text(path)?,
                    alias: self.build_optional_name(nodes),
                }
            }
        })
    }

    fn build_element(&mut self, nodes: &mut Nodes<'t>) -> Result<Element> {
        let first = self.build_name(nodes)?;
        let member = self.read_optional(nodes, Rule::member_kind, Self::build_name)?;
        Ok(Element {
            kind: member.map_or(first, |member| first.qualify(member)),
            alias: member.map(|_| first),
            name: self.build_optional_name(nodes),
            body: self.build_items(nodes)?,
        })
    }

    pub fn build_binding(&mut self, nodes: &mut Nodes<'t>) -> Result<Binding> {
        Ok(Binding { name: self.build_name(nodes)?, value: self.build_expression(nodes)? })
    }

    pub fn build_property(&mut self, nodes: &mut Nodes<'t>) -> Result<Property> {
        let Binding { name, value } = self.build_binding(nodes)?;
        Ok(Property { name, value, condition: self.build_optional_expression(nodes)? })
    }

    pub fn build_properties(&mut self, nodes: &mut Nodes<'t>) -> Result<Vec<Property>> {
        let mut properties = Vec::new();
        self.read_block(nodes, Rule::properties, |this, node| {
            this.read(node, Self::build_property).map(|property| properties.push(property))
        })?;
        Ok(properties)
    }

    pub fn build_loop_head(&mut self, nodes: &mut Nodes<'t>) -> Result<LoopHead> {
        let names = self.expect(nodes, Rule::loop_names)?;
        let (index, item) = self.read(names, |this, names| {
            let first = this.build_name(names)?;
            Ok(this.build_optional_name(names).map_or((None, first), |item| (Some(first), item)))
        })?;
        Ok(LoopHead { index, item, source: self.build_expression(nodes)? })
    }

    pub fn build_branches<Entry>(
        &mut self,
        nodes: &mut Nodes<'t>,
        block: fn(&mut Self, &mut Nodes<'t>) -> Result<Vec<Entry>>,
    ) -> Result<Branches<Entry>> {
        let mut cases = Vec::new();
        while let Some(condition) = self.build_optional_expression(nodes)? {
            cases.push((condition, block(self, nodes)?));
        }
        let otherwise = if nodes.peek().is_some() { block(self, nodes)? } else { Vec::new() };
        Ok(Branches { cases, otherwise })
    }

    fn build_parameters(&mut self, nodes: &mut Nodes<'t>) -> Result<Vec<Parameter>> {
        let parameters = self.read_optional(nodes, Rule::parameters, |this, list| {
            this.read_each(list, Rule::parameter, |this, parts| {
                Ok(Parameter {
                    name: this.build_name(parts)?,
                    default: this.build_optional_expression(parts)?,
                })
            })
        })?;
        Ok(parameters.unwrap_or_default())
    }

    fn build_function(&mut self, nodes: &mut Nodes<'t>) -> Result<Function> {
        let (name, parameters) = (self.build_name(nodes)?, self.build_parameters(nodes)?);
        let body = match self.build_optional_expression(nodes)? {
            Some(value) => {
                vec![Statement { span: value.span, kind: StatementKind::Return(Some(value)) }]
            }
            None => self.build_statements(nodes)?,
        };
        Ok(Function { name, parameters, body })
    }

    fn build_motion(&mut self, nodes: &mut Nodes<'t>) -> Result<Motion> {
        let (name, parameters) = (self.build_name(nodes)?, self.build_parameters(nodes)?);
        let (mut properties, mut keys) = (Vec::new(), Vec::new());
        self.read_block(nodes, Rule::motion_entries, |this, node| {
            let span = this.span(node.bytes());
            if node.rule == Rule::property {
                properties.push(this.read(node, Self::build_property)?);
            } else {
                keys.push(this.read(node, |this, parts| {
                    let at = this.build_expression(parts)?;
                    Ok(MotionKey { at, properties: this.build_properties(parts)?, span })
                })?);
            }
            Ok(())
        })?;
        Ok(Motion { name, parameters, properties, keys })
    }
}
