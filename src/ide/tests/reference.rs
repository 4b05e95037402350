//! Writes `docs/reference.md` from the declarations that the checker and the editor use.

use std::fs;
use std::path::Path;

use crate::builtins::{SPECIAL_FORMS, TOPICS};
use crate::compiler::stdlib;
use crate::ide::describe;
use crate::scene_graph::elements::LIBRARY;
use crate::schema::{self, DefaultValue, PropertyInfo};
use crate::syntax::keywords::{KEYWORDS, Scope, forms_in};
use crate::syntax::tree::Component;

const HEADER: &str = "\
# Reference

<!-- Generated from the elements, src/schema, src/builtins and src/syntax/keywords by scripts/update-golden. -->

Every [element](#elements), [setting](#settings), [declaration](#declarations), [statement](#statements) and
[function](#functions). The [guide](guide/README.md) shows them in use.
";

#[test]
fn the_golden_reference_is_current() {
    let (path, current) =
        (Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/reference.md"), generate_reference());
    if std::env::var("INSTA_UPDATE").is_ok_and(|value| value == "always") {
        fs::write(&path, &current).unwrap();
    }
    let is_current = fs::read_to_string(path).is_ok_and(|written| written == current);
    assert!(is_current, "docs/reference.md is out of date; run scripts/update-golden");
}

fn generate_reference() -> String {
    let links = LIBRARY.elements.iter().map(|kind| kind.name());
    let links =
        links.chain(stdlib::get_names().iter().copied()).map(|name| format!("[`{name}`](#{name})"));
    let mut page = format!("{HEADER}\n## Elements\n\n{}\n", Vec::from_iter(links).join(" · "));
    page += &format_properties(
        "Every element",
        "A component takes these too.",
        schema::Common::PROPERTIES.iter(),
    );
    for kind in &LIBRARY.elements {
        let doc = match kind.capabilities.rejected_properties {
            [] => kind.doc().to_owned(),
            names => format!("{} It does not take `{}`.", kind.doc(), names.join("`, `")),
        };
        page += &format_properties(&format!("`{}`", kind.name()), &doc, kind.own_properties());
    }
    page.extend(stdlib::iterate_components().map(format_stdlib_component));

    page += "\n## Settings\n";
    for (heading, doc, table) in [
        ("The stage", "In `stage { … }`.", schema::STAGE),
        (
            "A theme",
            "In `stage { theme: { … } }`. A scene reads each but `base` as `theme.NAME`.",
            schema::THEME,
        ),
        ("Captions", "In `stage { captions: { … } }`.", schema::CAPTIONS),
        ("An act", "In `act name { … }`.", schema::ACT),
        ("A scene", "In `scene name { … }`.", schema::SCENE),
        ("A motion", "In `motion name { … }`.", schema::MOTION),
        ("A key", "In a motion's `at 50% { … }`.", schema::MOTION_KEY),
        ("An event", "In a machine's `event name { … }`.", schema::EVENT),
        ("A state", "In a machine's `state name { … }`.", schema::STATE),
    ] {
        page += &format_properties(heading, doc, table.iter());
    }

    page += "\n## Declarations\n";
    page += &format_keywords("In a file", &[Scope::File, Scope::FileOrAct]);
    page += &format_keywords("In a file, an act or a scene", &[Scope::FileActOrScene]);
    page += &format_keywords("In a scene's picture", &[Scope::Picture, Scope::Scene]);
    let slot = describe::describe_children_slot();
    page += &format_row(&[&format!("`{}`", slot.heading), &slot.doc]);
    page += &format_keywords("In a machine", &[Scope::Machine]);
    page += "\n## Statements\n";
    page += &format_keywords("Anywhere", &[Scope::Statements]);
    page += &format_keywords("In a script or a proc", &[Scope::Script]);
    page += &format_keywords("In an event", &[Scope::Event]);

    page +=
        "\n## Functions\n\nA parameter with `?` may be left out, and `…` stands for any more.\n";
    for &(topic, builtins) in TOPICS {
        page += &format_usage_table(topic, builtins.iter().map(|it| (it.signature(), it.doc)));
    }
    page += &format_usage_table("Constructions", std::iter::empty());
    for name in stdlib::iterate_functions() {
        let description = describe::describe_stdlib_name(name.span);
        page += &format_row(&[&format!("`{}`", description.heading), &description.doc]);
    }
    page += &format_usage_table(
        "Constants and changes",
        SPECIAL_FORMS.iter().map(|&(form, doc)| (form.into(), doc)),
    );
    let reserved = KEYWORDS.iter().filter(|keyword| keyword.is_reserved);
    let reserved = Vec::from_iter(reserved.map(|it| format!("`{}`", it.word))).join(" ");
    page + &format!("\n## Reserved words\n\n{reserved}\n\nAny other word can be a name.\n")
}

fn format_stdlib_component(component: &Component) -> String {
    let doc = describe::describe_stdlib_name(component.name.span).doc;
    let heading = format!("`{}`", component.name.symbol);
    let mut table = format_properties(&heading, &doc, std::iter::empty());
    for parameter in &component.parameters {
        let description = describe::describe_stdlib_name(parameter.name.span);
        let (name, default) = description.heading.split_once(" = ").unwrap();
        // Every parameter in the library is a number.
        let takes = schema::PropertyType::Number.describe();
        table +=
            &format_row(&[&format!("`{name}`"), &takes, &format!("`{default}`"), &description.doc]);
    }
    table
}

fn format_row(cells: &[&str]) -> String {
    let cells = Vec::from_iter(cells.iter().map(|cell| cell.replace('|', "\\|")));
    format!("| {} |\n", cells.join(" | "))
}

fn format_properties<'a>(
    heading: &str,
    doc: &str,
    all: impl Iterator<Item = &'a PropertyInfo>,
) -> String {
    let mut seen = Vec::new();
    let mut table = format!("\n### {heading}\n\n{doc}\n\n");
    table += "| Property | Takes | Default | Meaning |\n|---|---|---|---|\n";
    for property in all {
        let default = match describe::default_of(property) {
            Some(default) => format!("`{default}`"),
            None if property.default == DefaultValue::Required => "required".into(),
            None => String::new(),
        };
        if !seen.contains(&property.id) {
            let name = format!("`{}`", property.name());
            table += &format_row(&[&name, &property.value_type.describe(), &default, property.doc]);
        }
        seen.push(property.id);
    }
    table
}

fn format_keywords(heading: &str, scopes: &[Scope]) -> String {
    format_usage_table(heading, forms_in(scopes).map(|(_, form)| (form.usage.into(), form.doc)))
}

fn format_usage_table(
    heading: &str,
    entries: impl Iterator<Item = (String, &'static str)>,
) -> String {
    let rows =
        String::from_iter(entries.map(|(written, doc)| format_row(&[&format_code(&written), doc])));
    format!("\n### {heading}\n\n| Written | Meaning |\n|---|---|\n{rows}")
}

fn format_code(code: &str) -> String {
    if code.contains('`') { format!("`` {code} ``") } else { format!("`{code}`") }
}
