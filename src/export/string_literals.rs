//! Extracts string literals from a program's bytecode.

use std::collections::BTreeSet;

#[cfg(feature = "web")]
use crate::base::files::resolve_relative_path;
use crate::base::rich_text::RichText;
use crate::value::Value;
use crate::value::template::TemplatePart;
use crate::vm::Program;

pub const IMAGE_EXTENSIONS: [&str; 6] = [".png", ".jpg", ".jpeg", ".webp", ".gif", ".svg"];

/// Every literal that looks like an image file name, resolved relative to each source file.
#[cfg(feature = "web")]
pub fn image_paths(program: &Program) -> BTreeSet<String> {
    let texts = if program.has_element(|it| it.capabilities.reads_images) {
        collect_string_literals(program)
    } else {
        BTreeSet::new()
    };
    let names = texts.iter().map(RichText::source).filter(|text| is_image(text));
    names
        .flat_map(|name| {
            program.sources.iter().map(|(_, from)| resolve_relative_path(&from.path, name))
        })
        .collect()
}

#[cfg(feature = "web")]
fn is_image(name: &str) -> bool {
    name.len() < 1024
        && IMAGE_EXTENSIONS.iter().any(|extension| name.to_lowercase().ends_with(extension))
}

/// The text and word constants, the literal parts of templates, and the event names.
pub fn collect_string_literals(program: &Program) -> BTreeSet<RichText> {
    let mut texts = BTreeSet::new();
    let mut values = Vec::from_iter(program.chunks().iter().flat_map(|chunk| &chunk.constants));
    while let Some(value) = values.pop() {
        match value {
            Value::Text(text) => {
                texts.extend((0..program.languages.len()).map(|index| text.get(index).to_owned()));
            }
            Value::Word(word) => texts.extend([word.as_str().into()]),
            Value::List(items) => values.extend(items.iter()),
            Value::Map(map) => values.extend(map.0.iter().flat_map(|(k, v)| [k.value(), v])),
            Value::Record(record) => values.extend(record.fields().map(|(_, value)| value)),
            _ => {}
        }
    }
    let templates = program.chunks().iter().flat_map(|chunk| &chunk.templates);
    let mut pending = Vec::from_iter(templates.flat_map(|template| &template.parts));
    while let Some(part) = pending.pop() {
        match part {
            TemplatePart::Spoken(both) => pending.extend(&both[0]),
            TemplatePart::Styled(_, parts) => pending.extend(parts),
            TemplatePart::Maths(parts) => texts.extend(
                parts.iter().filter_map(TemplatePart::as_literal).map(RichText::from_maths),
            ),
            _ => texts.extend(part.as_literal().map(RichText::from)),
        }
    }
    let events = program.machines.iter().flat_map(|machine| &machine.instances);
    texts.extend(events.map(|event| event.name.as_str().into()));
    let states = program.machines.iter().flat_map(|machine| &machine.states);
    texts.extend(states.map(|state| state.get_title(0)));
    texts
}
