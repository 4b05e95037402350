//! Computes the CSS declarations of each element of an SVG, including those of its HTML labels.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::rc::Rc;

use resvg::usvg::roxmltree::{Document, Node};
use rustc_hash::FxHashMap;
use simplecss::Selector;

use super::css::{self, Declaration, Variables};
use super::parse_cost::SelectorElement;
use super::{MAX_COST, TOO_COMPLEX};
use crate::base::limits::NESTING;

/// Nanoseconds per byte of a declaration that is applied, and per variable that is copied.
const BYTE_COST: f64 = 10.0;
const VARIABLE_COST: f64 = 100.0;

#[derive(Default)]
pub struct ComputedStyle {
    /// Resolved names and values, from the lowest priority to the highest. None is inherited.
    pub declarations: Vec<(String, String)>,
    /// The element's own custom properties and the inherited ones.
    pub variables: Rc<Variables>,
}

impl ComputedStyle {
    pub fn get(&self, name: &str) -> Option<&str> {
        let declaration = self.declarations.iter().rfind(|(declared, _)| declared == name);
        declaration.map(|(_, value)| value.as_str())
    }
}

pub struct Cascade<'a> {
    /// In order of specificity, and then of appearance.
    rules: Vec<(Selector<'a>, Vec<Declaration<'a>>)>,
    cost: Cell<f64>,
}

/// The text of all `<style>` elements, as [`Cascade::new`] takes it.
pub fn collect_style_sheets(document: &Document) -> String {
    let sheets = document.descendants().filter(|node| node.has_tag_name("style"));
    let texts = sheets.flat_map(|sheet| sheet.children().filter_map(|child| child.text()));
    // simplecss has no `:root`.
    css::strip_comments(&String::from_iter(texts))
        .replace("svg:root", "svg")
        .replace(":root", "svg")
}

impl<'a> Cascade<'a> {
    pub fn new(sheets: &'a str) -> Result<Self, String> {
        let mut cascade = Self { rules: Vec::new(), cost: Cell::new(0.0) };
        for (selectors, block) in css::parse_rules(sheets) {
            for selector in css::split_top_level(selectors, b',').filter_map(Selector::parse) {
                cascade.charge(BYTE_COST * block.len() as f64)?;
                cascade.rules.push((selector, css::parse_declarations(block).collect()));
            }
        }
        cascade.rules.sort_by_cached_key(|(selector, _)| selector.specificity());
        Ok(cascade)
    }

    fn charge(&self, nanoseconds: f64) -> Result<(), String> {
        self.cost.update(|cost| cost + nanoseconds);
        if self.cost.get() > MAX_COST { Err(TOO_COMPLEX.into()) } else { Ok(()) }
    }

    /// Resolves `value`. If that fails, adds it to `omissions` and returns `None`.
    pub fn resolve_value(
        &self,
        value: &str,
        variables: &Variables,
        omissions: &mut BTreeSet<String>,
    ) -> Result<Option<String>, String> {
        let resolved = css::resolve_value(value, variables)
            .map_err(|call| omissions.insert(format!("the CSS value `{call}`")))
            .ok();
        self.charge(BYTE_COST * resolved.as_deref().unwrap_or(value).len() as f64)?;
        Ok(resolved)
    }

    /// Moves `name` from `pending` to `variables`, after the variables that its value refers to.
    fn define_variable(
        &self,
        name: &str,
        pending: &mut FxHashMap<&str, &str>,
        variables: &mut Rc<Variables>,
        depth: usize,
    ) -> Result<(), String> {
        let Some(value) = pending.remove(name) else { return Ok(()) };
        for reference in value.split("var(").skip(1).filter(|_| depth < NESTING) {
            let referenced_name = reference.split([',', ')']).next().unwrap_or_default().trim();
            self.define_variable(referenced_name, pending, variables, depth + 1)?;
        }
        // An invalid variable is reported only where it is used.
        if let Some(value) = self.resolve_value(value, variables, &mut BTreeSet::new())? {
            Rc::make_mut(variables).insert(name.into(), value);
        }
        Ok(())
    }

    pub fn compute_style(
        &self,
        node: Node,
        parent: &ComputedStyle,
        omissions: &mut BTreeSet<String>,
    ) -> Result<ComputedStyle, String> {
        let element = SelectorElement { node, steps: &self.cost };
        let inline_style = css::strip_comments(node.attribute("style").unwrap_or_default());
        let rules = self.rules.iter().filter(|rule| element.try_step() && rule.0.matches(&element));
        let from_rules = rules.flat_map(|(_, declarations)| declarations.iter().copied());
        let mut declarations =
            Vec::from_iter(from_rules.chain(css::parse_declarations(&inline_style)));
        self.charge(0.0)?;
        declarations.sort_by_key(|declaration| declaration.is_important);
        let (custom, standard): (Vec<Declaration>, Vec<_>) =
            declarations.into_iter().partition(|declaration| declaration.name.starts_with("--"));
        let mut style = ComputedStyle { variables: parent.variables.clone(), ..Default::default() };
        if !custom.is_empty() {
            self.charge(style.variables.iter().fold(0.0, |cost, (name, value)| {
                cost + VARIABLE_COST + BYTE_COST * (name.len() + value.len()) as f64
            }))?;
        }
        let mut pending = FxHashMap::from_iter(custom.iter().map(|it| (it.name, it.value)));
        for Declaration { name, .. } in custom {
            self.define_variable(name, &mut pending, &mut style.variables, 0)?;
        }
        for Declaration { name, value, .. } in standard {
            if let Some(value) = self.resolve_value(value, &style.variables, omissions)? {
                style.declarations.push((name.to_ascii_lowercase(), value));
            }
        }
        Ok(style)
    }
}
