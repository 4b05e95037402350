//! The fuzz targets, and the language's names for the mutator.

mod files;
mod scene;

use std::path::Path;

use crate::base::diagnostic::Diagnostic;
use crate::base::report;
use crate::base::source::Sources;
use crate::builtins;
use crate::compiler::stdlib;
use crate::fs::disk::DiskFiles;
use crate::fs::scene_files::SceneFiles;
use crate::graphics::Resources;
use crate::scene_graph::elements::LIBRARY;
use crate::schema::{PropertyInfo, PropertyType};

const MAIN: &str = "main.scene";

pub struct Target {
    pub name: &'static str,
    /// Returns whether the input is worth mutating.
    pub exercise: fn(&[u8]) -> bool,
}

pub static TARGETS: [Target; 7] = [
    Target { name: "scene", exercise: scene::exercise_source },
    Target { name: "regex", exercise: |bytes| run_and_keep(scene::exercise_regex, bytes) },
    Target { name: "audio", exercise: |bytes| run_and_keep(files::exercise_audio, bytes) },
    Target { name: "text", exercise: |bytes| run_and_keep(files::exercise_text_formats, bytes) },
    Target {
        name: "sheet",
        exercise: |bytes| run_and_keep(files::exercise_spreadsheet_entries, bytes),
    },
    Target { name: "archive", exercise: |bytes| run_and_keep(files::exercise_spreadsheet, bytes) },
    Target { name: "po", exercise: |bytes| run_and_keep(files::exercise_catalog, bytes) },
];

fn run_and_keep(exercise: fn(&[u8]), bytes: &[u8]) -> bool {
    exercise(bytes);
    true
}

/// A property's name, and templates for its values, in which `N` stands for a number.
pub type Property = (&'static str, &'static [&'static str]);

pub struct LanguageNames {
    /// Each element with its own properties. Those of the standard library share one list.
    pub elements: Vec<(&'static str, Vec<Property>)>,
    pub common_properties: Vec<Property>,
    pub options: Vec<&'static str>,
    pub functions: Vec<&'static str>,
}

pub fn list_language_names() -> LanguageNames {
    let elements = (LIBRARY.elements.iter())
        .map(|kind| (kind.name(), kind.own_properties().map(describe_property).collect()));
    let components = stdlib::get_names().iter().map(|&name| {
        (name, stdlib::iterate_parameter_names().map(|it| (it, &["N"][..])).collect())
    });
    let functions = builtins::all().map(|builtin| builtin.name);
    LanguageNames {
        elements: elements.chain(components).collect(),
        common_properties: LIBRARY.group().properties().map(describe_property).collect(),
        options: LIBRARY.properties().flat_map(|it| it.value_type.options()).copied().collect(),
        functions: functions.chain(stdlib::get_function_names().iter().copied()).collect(),
    }
}

fn describe_property(property: &PropertyInfo) -> Property {
    use PropertyType as Type;
    let templates: &[&str] = match property.value_type {
        Type::Number | Type::Integer | Type::Angle | Type::Time | Type::Weight => &["N"],
        Type::Point | Type::Endpoint | Type::Size | Type::SizeLimit => {
            &["(N, N)", "(N, N, N)", "N"]
        }
        Type::Points => &["[(N, N), (N, N), (N, N)]", "[(N, N, N), (N, N, N), (N, N, N)]"],
        Type::Range | Type::AutoRange | Type::Portion => &["N..N"],
        Type::Level | Type::Thickness | Type::Dash => &["N", "[N, N]"],
        Type::Affine => &["affine([[N, N, N], [N, N, N]])"],
        Type::Paint | Type::Paints => {
            &["linear_gradient([red, #0000], N)", "radial_gradient([red, blue])"]
        }
        Type::Shadow => &["{ offset: (N, N), blur: N }"],
        Type::Bool => &["true"],
        Type::Function => {
            &["x => x * N", "x => (N, N) * x", "(x, y) => x / y * N", "(x, y) => (x * N, y * N, N)"]
        }
        Type::Any => &["N", "[N, N, N]", "[[N, N], [N, N]]"],
        _ => property.value_type.options(),
    };
    (property.name(), templates)
}

/// Writes `bytes` to `path` in the working directory, and opens it as a main file.
fn open_files(path: &str, bytes: &[u8], shared: &Resources) -> SceneFiles {
    // Some file systems flush a file that is truncated and rewritten.
    _ = std::fs::remove_file(path);
    std::fs::write(path, bytes).expect("the working directory is writable");
    SceneFiles::new(DiskFiles::open(Path::new(path), None).expect("the file exists"), shared)
}

fn render_diagnostics(diagnostics: &[Diagnostic], sources: &Sources) {
    for diagnostic in diagnostics.iter().take(3) {
        report::render(diagnostic, sources, false);
    }
}
