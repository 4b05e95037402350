//! The registry of built-in elements. Each is declared in its own file with
//! [`element!`](super::element::element).

// Code that several elements share.
mod field;
mod call_inputs;
mod glyph_runs;
mod text_painter;
mod label;
pub mod machine_view;
mod margins;
mod node_link;
mod open_stroke;
mod projection;
mod range;
mod sampled_function;
mod series;
mod solid;
mod state_graph;
mod state_highlights;
mod state_labels;
mod svg_parts;
mod svg_style;
mod target;

// Element modules, in the order of the reference. `build.rs` lists the `ELEMENTS` of each module
// in this block. `group` must be first.
mod group;
mod rect;
mod circle;
mod line;
mod arc;
mod polygon;
mod spline;
mod path;
mod boolean;
pub mod text;
mod maths;
mod code;
mod image;
mod sprite;
pub mod layout;
mod bullets;
mod slide;
mod table;
mod plot;
mod curve;
mod number_line;
mod scatter;
mod bars;
mod heatmap;
mod contours;
mod vector_field;
mod streamlines;
mod graph;
mod space;
mod cuboid;
mod revolution;
mod mesh;
mod surface;
mod diagram;
mod transitions;
mod sequence_diagram;
mod brace;
mod surround;
mod callout;
mod angle_mark;
mod copy;
mod trace;
mod controls;
mod slider;
mod camera;

use std::sync::LazyLock;

use crate::compiler::stdlib;
use crate::schema::{ElementKind, Library};

/// The schemas of all built-in elements, for the compiler and the editor.
pub static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    let modules: &[&[ElementKind]] = include!(concat!(env!("OUT_DIR"), "/element_modules.rs"));
    Library::new(modules.concat(), stdlib::iterate_parameter_names())
});

#[cfg(test)]
mod tests {
    use super::LIBRARY;
    use crate::schema::DefaultValue;

    #[test]
    fn every_default_matches_its_property_type() {
        for property in LIBRARY.properties() {
            let has_default =
                !matches!(property.default, DefaultValue::Required | DefaultValue::Unset);
            assert_eq!(property.default_value().is_some(), has_default, "{}", property.name());
        }
    }

    #[test]
    fn property_ids_do_not_collide() {
        for first in LIBRARY.properties() {
            for second in LIBRARY.properties().filter(|second| second.id == first.id) {
                assert_eq!(first.name(), second.name());
            }
        }
    }

    #[test]
    fn element_names_are_unique_and_the_group_is_first() {
        assert_eq!(LIBRARY.group().name(), "group");
        for &kind in &LIBRARY.elements {
            assert_eq!(LIBRARY.find_element(kind.name()), Some(kind));
        }
    }
}
