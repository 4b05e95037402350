//! Finds the files that a program can read in any scene and at any time, for the overwrite guard.
//!
//! The manifest covers only what was evaluated. String literals and templates add the names that
//! can be predicted statically, and playing every scene adds the other computed names.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::simulation::simulate_inputs;
use super::string_literals::{IMAGE_EXTENSIONS, collect_string_literals};
use crate::base::budget::CancelToken;
use crate::base::files::resolve_relative_path;
use crate::base::rich_text::RichText;
use crate::base::sound::ClipId;
use crate::compiler;
use crate::fs::scene_files::SceneFiles;
use crate::fs::threads::create_parallel_executor;
use crate::player::frame_check::check_frames;
use crate::player::{Presentation, Selection};
use crate::scene_graph::elements::LIBRARY;
use crate::value::template::Template;
use crate::vm::Program;

/// The formats that are both an output and a possible source of sound.
const SOUND_EXTENSIONS: [&str; 4] = [".wav", ".mp4", ".mov", ".webm"];
/// Stands for a template's placeholder. No path contains this character.
const PLACEHOLDER: &str = "\0";

/// The locations of the possible inputs. `outputs` only decides how thorough the search must be.
pub fn find_inputs(
    program: &Arc<Program>,
    files: &SceneFiles,
    outputs: &[PathBuf],
) -> BTreeSet<PathBuf> {
    // `--languages` drops the other languages' texts, which can be file names, from `program`.
    let compile = || {
        compiler::compile(&files.resources, files.main_path(), &LIBRARY, &CancelToken::default())
    };
    let uses_images = program.has_element(|it| it.capabilities.reads_images);
    let unfiltered = uses_images.then(compile).and_then(|compiled| compiled.program);
    let program = &unfiltered.map_or_else(|| program.clone(), Arc::new);
    let image_extensions = if uses_images { &IMAGE_EXTENSIONS[..] } else { &[] };
    let has_media_extension = |name: &&str| {
        let name = name.to_lowercase();
        let mut extensions = image_extensions.iter().chain(&SOUND_EXTENSIONS);
        extensions.any(|extension| name.ends_with(extension) || name == extension[1..])
    };
    let locate = |name: &str| {
        let paths = program.sources.iter().map(|(_, from)| resolve_relative_path(&from.path, name));
        Vec::from_iter(files.locate_all(BTreeSet::from_iter(paths)))
    };
    let literals = collect_string_literals(program);
    let literals = BTreeSet::from_iter(literals.iter().map(RichText::source));
    let mut inputs = BTreeSet::from_iter(files.requested_locations());

    let mut has_computed_names = false;
    for name in literals.iter().copied().filter(has_media_extension) {
        let locations = locate(name);
        // A literal that names no file, such as ".png", is a suffix of a computed name.
        has_computed_names |= !locations.iter().any(|location| location.exists())
            || outputs.iter().any(|output| output.to_string_lossy().ends_with(name));
        inputs.extend(locations);
    }
    let templates = program.chunks().iter().flat_map(|chunk| &chunk.templates);
    let patterns = BTreeSet::from_iter(templates.map(convert_to_pattern));
    for pattern in patterns.iter().map(String::as_str).filter(has_media_extension) {
        inputs.extend(locate(pattern).iter().flat_map(|path| expand_pattern(path, &literals)));
    }
    if has_computed_names {
        inputs.extend(trace_reads(program, files));
    }
    inputs
}

fn convert_to_pattern(template: &Template) -> String {
    template.parts.iter().map(|part| part.as_literal().unwrap_or(PLACEHOLDER)).collect()
}

/// The paths that match `pattern`, whose components may contain placeholders.
fn expand_pattern(pattern: &Path, literals: &BTreeSet<&str>) -> Vec<PathBuf> {
    pattern.iter().fold(vec![PathBuf::new()], |parents, component| {
        match component.to_str().filter(|component| component.contains(PLACEHOLDER)) {
            None => parents.iter().map(|parent| parent.join(component)).collect(),
            Some(component) => {
                let entries =
                    parents.iter().flat_map(|parent| parent.read_dir()).flatten().flatten();
                entries
                    .filter(|entry| {
                        matches_pattern(&entry.file_name().to_string_lossy(), component, literals)
                    })
                    .map(|entry| entry.path())
                    .collect()
            }
        }
    })
}

/// Whether `name` is `pattern` with a number or one of `literals` for each placeholder.
fn matches_pattern(name: &str, pattern: &str, literals: &BTreeSet<&str>) -> bool {
    let is_value = |text: &str| {
        literals.contains(text)
            || text.trim_start().replace('−', "-").parse().is_ok_and(f64::is_finite)
    };
    let mut parts = pattern.split(PLACEHOLDER);
    // The unmatched suffix of `name`, for each way to match the parts so far.
    let mut suffixes = BTreeSet::from_iter(parts.next().and_then(|first| name.strip_prefix(first)));
    for part in parts {
        let splits = suffixes.iter().flat_map(|&suffix| {
            (0..=suffix.len()).filter_map(move |index| suffix.split_at_checked(index))
        });
        suffixes = splits
            .filter_map(|(value, rest)| rest.strip_prefix(part).filter(|_| is_value(value)))
            .collect();
    }
    suffixes.contains("")
}

/// The locations that are read when every scene plays, with simulated input. Errors are ignored,
/// because they may be in scenes that the export does not include.
fn trace_reads(program: &Arc<Program>, files: &SceneFiles) -> Vec<PathBuf> {
    let (disk, cancel) = (files.disk.clone(), &CancelToken::default());
    let traced = SceneFiles { resources: files.resources.reload(disk.clone()), disk };
    let mut sound_paths = BTreeSet::new();
    let mut play = |scene: Option<String>| {
        let selection = Selection { scene, ..Selection::default() };
        let loaded =
            Presentation::new(program.clone(), traced.resources.clone(), &selection, cancel);
        let Ok(mut presentation) = loaded else { return false };
        for language in 0..program.languages.len() {
            for cue in presentation.collect_sound_cues(language) {
                if let ClipId::File(path) = cue.clip {
                    sound_paths.insert(path.to_string());
                }
            }
        }
        check_frames(&presentation, create_parallel_executor().into(), cancel);
        presentation
            .scenes
            .clone()
            .for_each(|scene| drop(simulate_inputs(&mut presentation, scene)));
        true
    };
    if !play(None) {
        program.scenes.iter().for_each(|scene| _ = play(Some(scene.name.to_string())));
    }
    traced.requested_locations().chain(traced.locate_all(sound_paths)).collect()
}
