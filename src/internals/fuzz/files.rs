//! The targets whose input is an audio, data or PO file.

use std::io::{Cursor, Write};
use std::sync::{Arc, LazyLock};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::{MAIN, open_files, render_diagnostics};
use crate::audio::{ClipStore, Mixer, Soundtrack};
use crate::base::budget::{Budget, CancelToken};
use crate::base::files::MemoryFiles;
use crate::base::sound::{ClipId, SoundRole};
use crate::base::source::FileId;
use crate::compiler;
use crate::data::DataSource;
use crate::graphics::Resources;
use crate::player::{Presentation, Selection};
use crate::scene_graph::elements::LIBRARY;
use crate::translation::{Catalog, get_catalog_path, update_catalog};
use crate::value::{DataFormat, DataRequest};

const INPUT: &str = "input";
const TRANSLATED_SOURCE: &str = include_str!("../../../fuzz/translated.scene");

static SHARED_RESOURCES: LazyLock<Resources> = LazyLock::new(Resources::default);

pub fn exercise_audio(bytes: &[u8]) {
    let files = open_files(INPUT, bytes, &SHARED_RESOURCES);
    let soundtrack =
        Soundtrack::from_clip(ClipId::File(INPUT.into()), SoundRole::Speech, Default::default());
    let mixer = Mixer::new(&soundtrack, &ClipStore::default(), &files, &CancelToken::default());
    let mut samples = [0.0; 256];
    if mixer.and_then(|mixer| mixer.fill(0, &mut samples)).is_ok() {
        assert!(samples.iter().all(|sample| sample.abs() <= 1.0), "the mix clips");
    }
}

pub fn exercise_text_formats(bytes: &[u8]) {
    read_data(bytes, &[DataFormat::Csv, DataFormat::Json, DataFormat::Text]);
}

pub fn exercise_spreadsheet(bytes: &[u8]) {
    let formats = [None, Some("Other".into())].map(DataFormat::Spreadsheet);
    read_data(bytes, &formats[bytes.len() % 2..][..1]);
}

/// `bytes` alternates paths and contents, each ended by a NUL. They are archived here, since a
/// mutated archive fails its checksums.
pub fn exercise_spreadsheet_entries(bytes: &[u8]) {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    let mut fields = bytes.split(|&byte| byte == 0);
    while let (Some(path), Some(contents)) = (fields.next(), fields.next()) {
        if writer.start_file(String::from_utf8_lossy(path), options).is_ok() {
            writer.write_all(contents).expect("a vector is writable");
        }
    }
    exercise_spreadsheet(writer.finish().expect("a vector is writable").get_ref());
}

fn read_data(bytes: &[u8], formats: &[DataFormat]) {
    let files = Arc::new(MemoryFiles::default().with(INPUT, bytes));
    let source = DataSource::new(SHARED_RESOURCES.reload(files));
    for format in formats {
        let request = DataRequest { path: INPUT.into(), format: format.clone() };
        _ = source.read(&request, &mut Budget::default());
    }
}

/// Loads `bytes` as a scene's PO file, and asserts that `canal translate` keeps it readable.
pub fn exercise_catalog(bytes: &[u8]) {
    let path = get_catalog_path(MAIN, "fr");
    let files = Arc::new(MemoryFiles::default().with(MAIN, TRANSLATED_SOURCE).with(&path, bytes));
    let resources = SHARED_RESOURCES.reload(files.clone());
    let loaded =
        Presentation::load(resources, MAIN, &Selection::default(), &CancelToken::default());
    render_diagnostics(&loaded.diagnostics, &loaded.sources);

    let mut parsed = compiler::parse_sources(&*files, MAIN);
    let messages = parsed.extract_messages(&LIBRARY).expect("the source has no errors");
    let existing = parsed.read_catalog_source(&*files, &path);
    if let Ok(update) = existing.and_then(|it| update_catalog(&messages, "fr", &parsed.sources, it))
        && let Err(error) = Catalog::parse(FileId::default(), &update.text)
    {
        panic!("the updated file is unreadable: {}\n{}", error.message, update.text);
    }
}
