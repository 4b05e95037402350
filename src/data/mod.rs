//! Data files as values: tables, JSON and text.

mod json;
pub mod pack;
#[cfg(not(target_family = "wasm"))]
mod table;

use std::fmt;
use std::sync::{Mutex, MutexGuard, PoisonError};

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::base::budget::Budget;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::files::Files;
use crate::base::{limits, memory};
use crate::graphics::Resources;
use crate::graphics::resources::{Partition, Resource};
use crate::value::{DataRequest, Value};

pub type DataFiles = IndexMap<DataRequest, Value, FxBuildHasher>;

/// Reads the data files of one program, and remembers them.
#[derive(Default)]
pub struct DataSource {
    resources: Resources,
    files: Mutex<DataFiles>,
}

/// A decoded file, which survives reloads in the resource cache.
struct DecodedData {
    value: Value,
    byte_size: usize,
}

impl Resource for DecodedData {
    const PARTITION: Partition = Partition::Media;

    fn byte_size(&self) -> usize {
        self.byte_size
    }
}

impl DataSource {
    pub fn new(resources: Resources) -> Self {
        Self::with_files(resources, DataFiles::default())
    }

    /// Answers the requests in `files` with those values.
    pub fn with_files(resources: Resources, files: DataFiles) -> Self {
        Self { resources, files: Mutex::new(files) }
    }

    /// What has been read so far.
    pub fn get_files(&self) -> MutexGuard<'_, DataFiles> {
        self.files.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn read(&self, request: &DataRequest, budget: &mut Budget) -> Result<Value> {
        budget.charge(100)?;
        if let Some(value) = self.get_files().get(request) {
            return Ok(value.clone());
        }
        // A page has no table readers, and holds what the exporter has packed.
        let is_packed = cfg!(target_family = "wasm");
        let path = if is_packed { pack::get_packed_path(request) } else { request.path.clone() };
        let bytes = self.resources.read(&path, limits::DATA_FILE_BYTES).map_err(|error| {
            let message = format!("this page has no data from `{}`", request.path);
            if is_packed { Diagnostic::error(error.code, message) } else { error }
        })?;
        let key = (self.resources.hash_contents(&bytes), &request.format);
        let decoded = self.resources.try_get_or_compute(key, || {
            let allocated_before = memory::allocated_bytes();
            let value = match is_packed {
                true => pack::unpack(&request.format, &bytes, budget),
                false => decode(request, &bytes, budget),
            };
            let byte_size =
                memory::allocated_bytes().wrapping_sub(allocated_before).max(0) as usize;
            value.map(|value| DecodedData { value, byte_size: byte_size.max(bytes.len()) })
        });
        let name = self.resources.display_name(&request.path);
        let value = decoded.map_err(|error| error.prefix(&format!("`{name}`: ")))?.value.clone();
        self.get_files().insert(request.clone(), value.clone());
        Ok(value)
    }
}

impl fmt::Debug for DataSource {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_list().entries(self.get_files().keys()).finish()
    }
}

#[cfg(target_family = "wasm")]
fn decode(request: &DataRequest, bytes: &[u8], budget: &mut Budget) -> Result<Value> {
    pack::unpack(&request.format, bytes, budget)
}

#[cfg(not(target_family = "wasm"))]
fn decode(request: &DataRequest, bytes: &[u8], budget: &mut Budget) -> Result<Value> {
    use crate::value::DataFormat;

    let decode_text = || match encoding_rs::UTF_8.decode(bytes) {
        _ if bytes.starts_with(b"PK\x03\x04") => Err(create_error(
            "this is a spreadsheet or another archive, and not text",
            "read it with `read_spreadsheet`",
        )),
        (text, _, false) => Ok(text),
        (text, _, true) => {
            let line = text.split('\u{fffd}').next().unwrap_or_default().matches('\n').count() + 1;
            let help = "save it again with the encoding UTF-8, which Excel calls `CSV UTF-8`";
            Err(create_error(format!("line {line} is not UTF-8 text"), help))
        }
    };
    match &request.format {
        DataFormat::Csv => table::read_csv(&decode_text()?, budget),
        DataFormat::Spreadsheet(sheet) => table::read_spreadsheet(bytes, sheet.as_deref(), budget),
        DataFormat::Json => json::parse_json(decode_text()?.as_bytes(), budget),
        DataFormat::Text => {
            let text = decode_text()?;
            crate::base::budget::check_length(text.chars().count())?;
            Ok(create_text(&text.replace("\r\n", "\n").replace('\r', "\n")))
        }
    }
}

/// A text in NFC, as macOS does not always save it, so that it equals the same text in a scene.
fn create_text(text: &str) -> Value {
    use unicode_normalization::UnicodeNormalization;
    if text.is_ascii() { Value::text(text) } else { Value::text(String::from_iter(text.nfc())) }
}

fn create_error(message: impl Into<String>, help: impl Into<String>) -> Diagnostic {
    Diagnostic::error(DiagnosticCode::InvalidValue, message.into()).help(help.into())
}

fn check_cell_count(count: usize) -> Result<()> {
    if count <= limits::DATA_CELLS {
        return Ok(());
    }
    let message =
        format!("this passes the limit of {} million values", limits::DATA_CELLS / 1_000_000);
    Err(Diagnostic::error(DiagnosticCode::Limit, message)
        .help("save only the rows and columns that the scene needs"))
}
