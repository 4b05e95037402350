//! The location of the user's cache.

use std::path::PathBuf;

/// Canal's directory in the user's cache. `XDG_CACHE_HOME` applies on every system.
pub fn get_cache_directory() -> Option<PathBuf> {
    let configured = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
    let root = configured.filter(|path| path.is_absolute()).or_else(dirs::cache_dir)?;
    Some(root.join("canal"))
}
