//! Estimates the time to parse an SVG once its entities and references are expanded.
//!
//! A few lines can expand to billions of shapes, and the parser cannot be interrupted.
//! Costs are in nanoseconds, and are overestimates.

use std::cell::Cell;

use resvg::usvg::roxmltree::{Document, Node, NodeId};
use rustc_hash::FxHashMap;
use simplecss::{AttributeOperator, DeclarationTokenizer, PseudoClass, StyleSheet};

use super::{MAX_COST, TOO_COMPLEX, XHTML_NAMESPACE, external_reference_error};
use crate::base::limits::NESTING;
use crate::graphics::path_ops::estimate_arc_cost;

const ELEMENT_COST: f64 = 3_000.0;
const SELECTOR_STEP_COST: f64 = 20.0;
/// Per byte of an attribute, of path data and of text.
const BYTE_COST: f64 = 5.0;
const PATH_BYTE_COST: f64 = 100.0;
const TEXT_BYTE_COST: f64 = 12_000.0;

/// An upper bound for expanding entities. roxmltree allows 255 nested references in each.
pub fn estimate_entity_cost(text: &str) -> f64 {
    let value = |declaration: &str| {
        let start = declaration.find(['"', '\''])?;
        let value = declaration[start + 1..].split(&declaration[start..=start]).next()?;
        Some((value.len(), value.contains('&')))
    };
    let declarations = text.match_indices("<!ENTITY").map(|(at, _)| &text[at..]);
    let (mut longest, mut uses, mut scan_cost) = (0, 1.0, 0.0);
    for declaration in declarations {
        let Some((length, is_nested)) = value(declaration) else { break };
        (longest, scan_cost) =
            (longest.max(length), scan_cost + ELEMENT_COST + BYTE_COST * length as f64);
        uses = if is_nested { 256.0 } else { uses };
        if scan_cost > MAX_COST {
            break;
        }
    }
    scan_cost + 2.0 * BYTE_COST * longest as f64 * uses * text.matches('&').count() as f64
}

pub fn estimate_document_cost(document: &Document) -> Result<f64, String> {
    let sheets = document.descendants().filter(|node| node.has_tag_name("style"));
    let sheets: Vec<String> =
        sheets.map(|sheet| sheet.children().filter_map(|part| part.text()).collect()).collect();
    let mut estimator = ParseCostEstimator::default();
    sheets.iter().for_each(|sheet| estimator.styles.parse_more(sheet));
    for node in document.descendants() {
        if let Some(id) = node.attribute("id") {
            estimator.ids.entry(id).or_default().push(node);
        }
    }
    Ok(estimator.estimate_cached(document.root_element(), 0)?.time)
}

/// The cost of an element with its descendants and everything that it references.
#[derive(Clone, Copy, Default)]
struct SubtreeCost {
    time: f64,
    /// The number of elements that inherit its paint and markers.
    elements: f64,
    corners: f64,
    /// The longest chain of children and references.
    height: usize,
}

#[derive(Default)]
struct ParseCostEstimator<'a> {
    ids: FxHashMap<&'a str, Vec<Node<'a, 'a>>>,
    styles: StyleSheet<'a>,
    steps: Cell<f64>,
    cache: FxHashMap<NodeId, SubtreeCost>,
}

impl<'a> ParseCostEstimator<'a> {
    fn estimate_cached(&mut self, node: Node<'a, 'a>, depth: usize) -> Result<SubtreeCost, String> {
        let weight = match self.cache.get(&node.id()) {
            Some(&cached) => cached,
            None if depth > NESTING => SubtreeCost::default(),
            None => {
                // usvg breaks reference cycles; this placeholder entry does the same.
                self.cache.insert(node.id(), SubtreeCost::default());
                let weight = self.estimate_subtree(node, depth)?;
                self.cache.insert(node.id(), weight);
                weight
            }
        };
        if depth + weight.height > NESTING {
            return Err(format!("it is nested past the limit of {NESTING} deep"));
        }
        if weight.time > MAX_COST || self.steps.get() > MAX_COST {
            return Err(TOO_COMPLEX.into());
        }
        Ok(weight)
    }

    fn estimate_subtree(
        &mut self,
        node: Node<'a, 'a>,
        depth: usize,
    ) -> Result<SubtreeCost, String> {
        let steps = self.steps.get();
        let properties = self.collect_properties(node);
        let time = ELEMENT_COST + self.steps.get() - steps;
        let mut total = SubtreeCost { time, elements: 1.0, corners: 8.0, height: 0 };
        let mut parts = Vec::from_iter(node.children().filter(Node::is_element));
        for &(name, value) in &properties {
            let bytes = value.len() as f64;
            total.time += BYTE_COST * (1.0 + bytes);
            match (name, value.trim().strip_prefix('#')) {
                ("d" | "points", _) => {
                    total.time += estimate_arc_cost(value);
                    (total.time, total.corners) =
                        (total.time + PATH_BYTE_COST * bytes, total.corners + bytes / 2.0)
                }
                ("href", Some(id)) => parts.extend(self.ids.get(id).into_iter().flatten()),
                ("href", None) if node.has_tag_name("use") => {
                    return Err(external_reference_error(value));
                }
                _ => {}
            }
        }
        let is_html = node.tag_name().namespace() == Some(XHTML_NAMESPACE);
        if is_html || ["text", "tspan", "textPath"].contains(&node.tag_name().name()) {
            let texts = node.children().filter(Node::is_text).filter_map(|part| part.text());
            total.time +=
                TEXT_BYTE_COST * texts.map(|text| text.trim().len()).sum::<usize>() as f64;
        }
        for part in parts {
            let SubtreeCost { time, elements, corners, height } =
                self.estimate_cached(part, depth + 1)?;
            (total.time, total.height) = (total.time + time, total.height.max(height + 1));
            (total.elements, total.corners) = (total.elements + elements, total.corners + corners);
            if total.time > MAX_COST {
                return Ok(total);
            }
        }
        for (name, value) in properties {
            let copies = match name {
                "marker" | "marker-mid" => total.corners,
                "marker-start" | "marker-end" | "fill" | "stroke" => total.elements,
                _ => 1.0,
            };
            for url in value.split("url(").skip(1) {
                let url = url.split(')').next().unwrap_or_default();
                let id = url.trim_matches(|c: char| c.is_whitespace() || "'\"#".contains(c));
                for target in self.ids.get(id).cloned().unwrap_or_default() {
                    let SubtreeCost { time, height, .. } =
                        self.estimate_cached(target, depth + 1)?;
                    // A gradient is shared, and not copied.
                    let time = if target.tag_name().name().ends_with("Gradient") {
                        ELEMENT_COST
                    } else {
                        time
                    };
                    (total.time, total.height) =
                        (total.time + copies * time, total.height.max(height + 1));
                }
                if total.time > MAX_COST {
                    return Ok(total);
                }
            }
        }
        Ok(total)
    }

    /// The attributes of `node`, its inline style, and the matching style sheet declarations.
    fn collect_properties(&self, node: Node<'a, 'a>) -> Vec<(&'a str, &'a str)> {
        let styled = SelectorElement { node, steps: &self.steps };
        let rules = self
            .styles
            .rules
            .iter()
            .filter(|rule| styled.try_step() && rule.selector.matches(&styled));
        let inline_style = DeclarationTokenizer::from(node.attribute("style").unwrap_or_default());
        let declared = rules.flat_map(|rule| rule.declarations.iter().copied()).chain(inline_style);
        let declared =
            declared.take_while(|_| styled.try_step()).map(|entry| (entry.name, entry.value));
        let attributes = node.attributes().filter(|entry| entry.name() != "style");
        attributes.map(|entry| (entry.name(), entry.value())).chain(declared).collect()
    }
}

/// Adapts a node for selector matching. A selector may backtrack, so its steps are counted.
#[derive(Clone, Copy)]
pub struct SelectorElement<'a, 'input, 's> {
    pub node: Node<'a, 'input>,
    pub steps: &'s Cell<f64>,
}

impl SelectorElement<'_, '_, '_> {
    /// Counts one step, and returns whether the total is within `MAX_COST`.
    pub fn try_step(&self) -> bool {
        self.steps.replace(self.steps.get() + SELECTOR_STEP_COST) <= MAX_COST
    }
}

impl simplecss::Element for SelectorElement<'_, '_, '_> {
    fn parent_element(&self) -> Option<Self> {
        Some(Self { node: self.node.parent_element().filter(|_| self.try_step())?, ..*self })
    }

    fn prev_sibling_element(&self) -> Option<Self> {
        Some(Self { node: self.node.prev_sibling_element().filter(|_| self.try_step())?, ..*self })
    }

    fn has_local_name(&self, name: &str) -> bool {
        self.node.tag_name().name() == name
    }

    fn attribute_matches(&self, name: &str, operator: AttributeOperator) -> bool {
        self.node.attribute(name).is_some_and(|value| operator.matches(value))
    }

    fn pseudo_class_matches(&self, class: PseudoClass) -> bool {
        class == PseudoClass::FirstChild && self.node.prev_sibling_element().is_none()
    }
}
