//! The interface through which the core reads files.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::diagnostic::{Diagnostic, DiagnosticCode, Result};

/// The files that a scene may read. A path is `/`-separated and relative to the main file's
/// directory, as [`resolve_relative_path`] returns it.
pub trait Files: Send + Sync {
    /// Fails for a file longer than `limit` without reading all of it.
    /// An error names the file and has no span.
    fn read(&self, path: &str, limit: usize) -> Result<Arc<[u8]>>;

    /// Identifies the current contents of `path` without reading them, where that is reliable.
    fn get_version(&self, _path: &str) -> Option<FileVersion> {
        None
    }

    /// The file's name in diagnostics.
    fn display_name(&self, path: &str) -> String {
        path.into()
    }
}

/// A hash of a file's location and metadata. Equal versions have equal contents.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileVersion(pub u128);

/// Resolves `relative` against the directory of the file `from`.
pub fn resolve_relative_path(from: &str, relative: &str) -> String {
    let relative = relative.replace('\\', "/");
    if relative.starts_with('/') {
        return relative;
    }
    let directory = from.rfind('/').map_or("", |end| &from[..=end]);
    let mut parts: Vec<&str> = Vec::new();
    for part in directory.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|&last| last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    let root = if from.starts_with('/') { "/" } else { "" };
    format!("{root}{}", parts.join("/"))
}

/// The error for a file that exceeds the `limit` of [`Files::read`].
pub fn file_too_large_error(name: &str, limit: usize) -> Diagnostic {
    Diagnostic::error(
        DiagnosticCode::Limit,
        format!("`{name}` is larger than the limit of {} MiB", limit >> 20),
    )
    .help("split it or make it smaller")
}

/// Files held in memory, as in a web page or a test.
#[derive(Clone, Debug, Default)]
pub struct MemoryFiles(pub BTreeMap<String, Arc<[u8]>>);

impl MemoryFiles {
    pub fn with(mut self, path: &str, bytes: impl AsRef<[u8]>) -> Self {
        self.0.insert(path.into(), bytes.as_ref().into());
        self
    }
}

impl Files for MemoryFiles {
    fn read(&self, path: &str, limit: usize) -> Result<Arc<[u8]>> {
        match self.0.get(path) {
            Some(bytes) if bytes.len() > limit => Err(file_too_large_error(path, limit)),
            Some(bytes) => Ok(bytes.clone()),
            None => Err(Diagnostic::error(
                DiagnosticCode::FileNotFound,
                format!("there is no file `{path}`"),
            )),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::resolve_relative_path;

    #[test]
    fn paths_resolve_against_the_referencing_file() {
        assert_eq!(resolve_relative_path("main.scene", "./parts/boat.scene"), "parts/boat.scene");
        assert_eq!(resolve_relative_path("parts/boat.scene", "../hull.png"), "hull.png");
        assert_eq!(resolve_relative_path("main.scene", "../../a.scene"), "../../a.scene");
        assert_eq!(
            resolve_relative_path("parts/boat.scene", r"art\hull.png"),
            "parts/art/hull.png"
        );
    }
}
