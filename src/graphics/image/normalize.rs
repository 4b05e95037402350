//! Rewrites an SVG in the subset that usvg reads: resolved inline styles, and text for HTML labels.

use std::collections::BTreeSet;

use resvg::usvg::roxmltree::{Document, NS_XML_URI, Node};
use simplecss::DeclarationTokenizer;

use super::XHTML_NAMESPACE;
use super::cascade::{Cascade, ComputedStyle, collect_style_sheets};
use super::html_label::{LabelStyle, convert_label};
use crate::base::stack::ensure_stack;
use crate::graphics::Resources;
use crate::graphics::xml::Escaped;

const SVG_NAMESPACE: &str = "http://www.w3.org/2000/svg";
const XLINK_NAMESPACE: &str = "http://www.w3.org/1999/xlink";
/// The feature with which a `<switch>` tests for `<foreignObject>`.
const EXTENSIBILITY_FEATURE: &str = "http://www.w3.org/TR/SVG11/feature#Extensibility";

/// Returns the new source, and adds what it cannot express to `omissions`.
pub fn normalize_svg(
    resources: &Resources,
    document: &Document,
    omissions: &mut BTreeSet<String>,
) -> Result<String, String> {
    let sheets = collect_style_sheets(document);
    let cascade = Cascade::new(&sheets)?;
    let mut writer = Normalizer { resources, cascade, omissions, output: String::new() };
    writer.write_element(document.root_element(), &Default::default(), &Default::default())?;
    Ok(writer.output)
}

struct Normalizer<'a> {
    resources: &'a Resources,
    cascade: Cascade<'a>,
    omissions: &'a mut BTreeSet<String>,
    output: String,
}

impl Normalizer<'_> {
    fn write_element(
        &mut self,
        node: Node,
        parent_style: &ComputedStyle,
        parent_label_style: &LabelStyle,
    ) -> Result<(), String> {
        let tag = node.tag_name().name();
        let is_svg = node.tag_name().namespace().is_none_or(|uri| uri == SVG_NAMESPACE);
        let is_label = tag == "foreignObject";
        let needs_other_extension =
            node.attribute("requiredExtensions").is_some_and(|uri| uri != XHTML_NAMESPACE);
        if !is_svg || tag == "style" || (is_label && needs_other_extension) {
            return Ok(());
        }
        if matches!(tag, "animate" | "animateTransform" | "animateMotion" | "script" | "flowRoot") {
            self.omissions.insert(format!("its `<{tag}>` element"));
            return Ok(());
        }
        let style = self.cascade.compute_style(node, parent_style, self.omissions)?;
        let label_style = parent_label_style.inherit(node, &style);
        let tag = if is_label { "g" } else { tag };
        self.output += &format!("<{tag}");
        if node.parent_element().is_none() {
            self.output += &format!(" xmlns='{SVG_NAMESPACE}' xmlns:xlink='{XLINK_NAMESPACE}'");
        }
        self.write_attributes(node, &style)?;
        self.output.push('>');
        if is_label {
            let (resources, cascade) = (self.resources, &self.cascade);
            self.output +=
                &convert_label(resources, cascade, node, &style, &label_style, self.omissions)?;
        }
        for child in node.children().filter(|_| !is_label) {
            if child.is_element() {
                ensure_stack(|| self.write_element(child, &style, &label_style))?;
            } else if child.is_text() {
                self.output += &Escaped(child.text().unwrap_or_default()).to_string();
            }
        }
        self.output += &format!("</{tag}>");
        Ok(())
    }

    fn write_attributes(&mut self, node: Node, style: &ComputedStyle) -> Result<(), String> {
        for attribute in node.attributes() {
            let (name, mut value) = (attribute.name(), attribute.value().to_owned());
            let prefix = match (attribute.namespace(), name, value.as_str()) {
                (None, "style" | "class", _)
                | (None, "requiredFeatures", EXTENSIBILITY_FEATURE)
                | (None, "requiredExtensions", XHTML_NAMESPACE) => continue,
                (None, ..) => "",
                (Some(XLINK_NAMESPACE), ..) => "xlink:",
                (Some(NS_XML_URI), ..) => "xml:",
                _ => continue,
            };
            if ["fill", "stroke", "font"].iter().any(|start| name.starts_with(start))
                || name.ends_with("color")
                || value.contains("var(--")
            {
                match self.cascade.resolve_value(&value, &style.variables, self.omissions)? {
                    Some(resolved) => value = resolved,
                    None => continue,
                }
            }
            self.output += &format!(" {prefix}{name}=\"{}\"", Escaped(&value));
        }
        // usvg discards all that follows a declaration that it cannot tokenize.
        let declarations =
            style.declarations.iter().map(|(name, value)| format!("{name}:{value};"));
        let inline_style = String::from_iter(declarations.filter(|declaration| {
            DeclarationTokenizer::from(format!("{declaration}a:b").as_str()).count() == 2
        }));
        if !inline_style.is_empty() {
            self.output += &format!(" style=\"{}\"", Escaped(&inline_style));
        }
        Ok(())
    }
}
