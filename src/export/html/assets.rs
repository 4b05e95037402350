//! Collects every file and font that a page may need, for any viewer input.
//!
//! Three passes add to one manifest: the scripted frames, the frames after simulated input, and
//! the string literals in the sources.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::comments::strip_comments;
use super::data::select_page_data;
use super::fonts::{Subset, subset_font_files, subset_fonts};
use crate::base::budget::CancelToken;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::files::{Files, resolve_relative_path};
use crate::base::limits::{FONT_FILE_BYTES, IMAGE_FILE_BYTES, SOURCE_BYTES};
use crate::data::pack::{PACKED_EXTENSION, get_packed_path, pack};
use crate::export::simulation::simulate_inputs;
use crate::export::string_literals::{collect_string_literals, image_paths};
use crate::fs::threads::create_parallel_executor;
use crate::graphics::Resources;
use crate::graphics::font_file::is_font_file;
use crate::graphics::fonts::MONOSPACE;
use crate::graphics::highlight::syntaxes::{
    DEFAULT_SYNTAXES_PATH, PACKED_SYNTAXES_PATH, pack_default_syntaxes, pack_extra_syntaxes,
};
use crate::graphics::photo::convert_for_page;
use crate::graphics::resources::FontUsage;
use crate::graphics::text::{self, TextStyle};
use crate::player::frame_check::check_frames;
use crate::player::{Presentation, Selection};
use crate::translation::{Catalog, get_catalog_path};
use crate::vm::Program;
use crate::wasm::page_needs::ITALIC_MARKERS;
use crate::wasm::page_notes::strip_notes;

type FileContents = BTreeMap<String, Arc<[u8]>>;

pub struct PageAssets {
    pub main: String,
    pub selection: Selection,
    pub files: FileContents,
    pub fonts: Vec<Subset>,
}

pub fn collect_assets(original: &Presentation) -> Result<PageAssets> {
    let (program, resources) = (&original.program, original.resources.with_font_tracking());
    let is_single_scene = original.scenes.len() < program.scenes.len();
    let scene = is_single_scene.then(|| program.scenes[original.scenes.start].name.to_string());
    let selection = Selection { scene, ..Selection::default() };

    record_reads(program, &selection, &resources)?;
    let records = resources.manifest().files.into_iter();
    let mut files: FileContents =
        records.filter_map(|(path, record)| Some((path, record.contents.ok()?))).collect();
    strip_comments(&mut files, &program.sources);
    strip_notes(&mut files, original)?;
    for (request, value) in select_page_data(original, &selection) {
        files.insert(get_packed_path(&request), pack(&request.format, &value).into());
    }
    let mut usage = collect_font_usage(program, &files, &resources);
    subset_font_files(&mut files, &mut usage);
    let fonts = subset_fonts(&resources, &usage)?;
    for bytes in files.values_mut() {
        if let Some(converted) = convert_for_page(bytes) {
            *bytes = converted.into();
        }
    }
    if program.has_element(|it| it.capabilities.highlights_code) {
        files.insert(DEFAULT_SYNTAXES_PATH.into(), pack_default_syntaxes().into());
    }
    let syntax_names = resources.manifest().extra_syntaxes;
    if !syntax_names.is_empty() {
        files.insert(PACKED_SYNTAXES_PATH.into(), pack_extra_syntaxes(&syntax_names).into());
    }
    let main = program.sources.get(Default::default()).path.clone();
    Ok(PageAssets { main, selection, files, fonts })
}

/// The first language's PO file holds only the player's labels, so the compiler has not read it.
fn read_first_catalog(program: &Program, resources: &Resources) -> Result<()> {
    let main = &program.sources.get(Default::default()).path;
    let path = get_catalog_path(main, program.languages[0].tag.as_str());
    let Ok(bytes) = resources.read(&path, SOURCE_BYTES) else { return Ok(()) };
    let text = String::from_utf8_lossy(&bytes);
    Catalog::parse(Default::default(), text.trim_start_matches('\u{feff}')).map(drop).map_err(
        |error| {
            let message =
                format!("cannot read `{}`: {}", resources.display_name(&path), error.message);
            Diagnostic::error(error.code, message).help("`canal translate` shows the line")
        },
    )
}

/// Reads the sources and every reachable image through `resources`.
fn record_reads(
    program: &Arc<Program>,
    selection: &Selection,
    resources: &Resources,
) -> Result<()> {
    for (_, source) in program.sources.iter() {
        resources.read(&source.path, SOURCE_BYTES)?;
    }
    let cancel = &CancelToken::default();
    let mut presentation = Presentation::new(program.clone(), resources.clone(), selection, cancel)
        .map_err(|mut errors| errors.swap_remove(0))?;
    read_first_catalog(program, resources)?;
    let diagnostics = check_frames(&presentation, create_parallel_executor().into(), cancel);
    diagnostics.into_iter().find(Diagnostic::is_error).map_or(Ok(()), Err)?;
    if program.has_element(|it| it.capabilities.reads_images || it.capabilities.highlights_code) {
        presentation
            .scenes
            .clone()
            .for_each(|scene| drop(simulate_inputs(&mut presentation, scene)));
    }
    for path in image_paths(program) {
        // A literal may resemble a file name without being one.
        let _ = resources.read(&path, IMAGE_FILE_BYTES);
    }
    for name in collect_string_literals(program).iter().filter(|text| is_font_file(text.source())) {
        for (_, source) in program.sources.iter() {
            let _ = resources
                .read(&resolve_relative_path(&source.path, name.source()), FONT_FILE_BYTES);
        }
    }
    Ok(())
}

/// Extends the recorded font usage to the text that no frame has displayed so far.
fn collect_font_usage(program: &Program, files: &FileContents, resources: &Resources) -> FontUsage {
    let mut texts = collect_string_literals(program);
    let has_text =
        |path: &str| path.to_lowercase().ends_with(".svg") || path.ends_with(PACKED_EXTENSION);
    let text_files = files.iter().filter(|(path, _)| has_text(path));
    let file_characters =
        text_files.flat_map(|(_, bytes)| str::from_utf8(bytes).unwrap_or("").chars());
    texts.extend(BTreeSet::from_iter(file_characters).into_iter().map(|c| c.to_string().into()));

    let default_styles = program.languages.iter().map(|language| TextStyle::new(language.tag));
    let styles =
        add_span_styles(default_styles.chain(resources.manifest().fonts.styles).collect(), program);
    styles.iter().for_each(|style| drop(text::shape(resources, "a", style)));
    for text in texts.iter().filter(|text| text.has_maths() || !text.source().is_ascii()) {
        styles.iter().for_each(|style| drop(text::shape(resources, text, style)));
    }
    let mut usage = resources.manifest().fonts;
    // Identifiers can be displayed too, and key names are displayed in upper case.
    let sources = program.sources.iter().filter_map(|(_, source)| files.get(&source.path));
    let source_characters =
        BTreeSet::from_iter(sources.flat_map(|bytes| str::from_utf8(bytes).unwrap_or("").chars()));
    usage
        .characters
        .extend(source_characters.into_iter().flat_map(|c| c.to_uppercase().chain([c])));
    usage
}

/// Adds to `styles` the faces that the sources' spans and `font_style` can select.
fn add_span_styles(mut styles: Vec<TextStyle>, program: &Program) -> Vec<TextStyle> {
    let mut add_variants = |commands: &[&str], change: fn(&mut TextStyle)| {
        let mut sources = program.sources.iter();
        if sources.any(|(_, source)| commands.iter().any(|command| source.text.contains(command))) {
            let mut variants = styles.clone();
            variants.iter_mut().for_each(change);
            variants.retain(|variant| !styles.contains(variant));
            styles.extend(variants);
        }
    };
    add_variants(&[r"\texttt{"], |style| style.font = Some(MONOSPACE.into()));
    add_variants(&[r"\textbf{"], |style| style.weight = 700.0);
    add_variants(&ITALIC_MARKERS, |style| style.is_italic = true);
    styles
}
