//! Markdown descriptions of names, for hover, completion and the reference.

use super::Analysis;
use crate::base::source::{STDLIB_SOURCE, Span};
use crate::compiler::stdlib;
use crate::schema::{DefaultValue, ElementKind, PropertyInfo, PropertyType};
use crate::syntax::keywords::Form;

/// A heading in the language's own syntax, and Markdown under it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Description {
    pub heading: String,
    pub doc: String,
}

impl Description {
    pub fn new(heading: impl Into<String>, doc: impl Into<String>) -> Self {
        Self { heading: heading.into(), doc: doc.into() }
    }
}

pub fn describe_kind(kind: ElementKind) -> Description {
    let own = Vec::from_iter(kind.own_properties().map(PropertyInfo::name));
    Description::new(format!("{} {{ {} }}", kind.name(), own.join(", ")), kind.doc())
}

pub fn describe_property(property: &PropertyInfo) -> Description {
    let default = match default_of(property) {
        Some(default) => format!("; by default `{default}`"),
        None if property.default == DefaultValue::Required => ", and must be given".into(),
        None => String::new(),
    };
    let doc = format!("{}\n\nIt takes {}{default}.", property.doc, property.value_type.describe());
    Description::new(property.name(), doc)
}

/// A property's default as an author would write it.
pub fn default_of(property: &PropertyInfo) -> Option<String> {
    Some(match (property.default, property.value_type) {
        (DefaultValue::Required | DefaultValue::Unset, _) => return None,
        (DefaultValue::Number(radians), PropertyType::Angle) => {
            format!("{}deg", radians.to_degrees().round())
        }
        (DefaultValue::Number(seconds), PropertyType::Time) => format!("{seconds}s"),
        (DefaultValue::Number(number), _) => number.to_string(),
        (DefaultValue::Vector(x, y), _) => format!("({x}, {y})"),
        (DefaultValue::Range(start, end), _) => format!("{start}..{end}"),
        (DefaultValue::Bool(boolean), _) => boolean.to_string(),
        (DefaultValue::Word(word), _) => word.into(),
    })
}

/// The line on which a name is declared, and the `//` comment above it or at its end.
pub fn describe_declaration(analysis: &Analysis, name: Span) -> Description {
    match name.is_in_stdlib() {
        true => describe_stdlib_name(name),
        false => describe_line(&analysis.trees.sources.get(name.file).text, name),
    }
}

/// Describes a component of the standard library like a built-in element, or else a function or
/// a parameter.
pub fn describe_stdlib_name(name: Span) -> Description {
    let Description { heading, doc } = describe_line(&STDLIB_SOURCE.text, name);
    let Some(component) = stdlib::iterate_components().find(|it| it.name.span == name) else {
        let heading = heading.trim_start_matches("fn ").trim_end_matches([',', '{', ' ']);
        return Description::new(heading, doc);
    };
    let parameters = Vec::from_iter(component.parameters.iter().map(|it| it.name.symbol.as_str()));
    Description::new(format!("{} {{ {} }}", component.name.symbol, parameters.join(", ")), doc)
}

pub fn describe_children_slot() -> Description {
    Description::new("children {}", "In a component, the children that its caller gives it.")
}

fn describe_line(text: &str, name: Span) -> Description {
    const MAX_LINE_BYTES: usize = 120;
    const MAX_COMMENT_BYTES: usize = 2_000;
    let start = name.start as usize;
    let before = &text[text.floor_char_boundary(start.saturating_sub(MAX_COMMENT_BYTES))..start];
    let (above, lead) = before.rsplit_once('\n').unwrap_or(("", before));
    let lead = if lead.len() > MAX_LINE_BYTES { "" } else { lead };
    let rest = text[start..text.floor_char_boundary(start + MAX_LINE_BYTES)].lines().next();
    let line = [lead, rest.unwrap_or_default()].concat();
    let (code, trailing_comment) = match line.split_once("//") {
        Some((code, trailing_comment)) if code.matches('"').count() % 2 == 0 => {
            (code, trailing_comment.trim())
        }
        _ => (&*line, ""),
    };
    // The comment above `fn f(x)` is about `f`, and not about `x`.
    let leads_line = lead.trim_start().trim_start_matches("private ").split_whitespace().count()
        <= 1
        && !lead.contains(['(', '{']);
    let comments = above.rsplit('\n').map_while(|line| line.trim().strip_prefix("//"));
    let mut comments: Vec<_> = comments.map(|line| line.trim_start_matches('/').trim()).collect();
    comments.reverse();
    let doc = if leads_line && !comments.is_empty() {
        comments.join("\n")
    } else {
        trailing_comment.into()
    };
    Description::new(code.trim().trim_end_matches('{').trim_end(), doc)
}

pub fn describe_keyword(form: &Form) -> Description {
    Description::new(form.usage, form.doc)
}
