//! Conversion between URIs and file paths.

use std::fs;
use std::path::{Path, PathBuf};

use lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ENCODED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// The file's path with links resolved, or `None` if the system has no path for it.
pub fn to_path(uri: &Uri) -> Option<PathBuf> {
    Some(resolve_links(Path::new(&decode_path(uri.as_str(), cfg!(windows))?)))
}

fn decode_path(uri: &str, is_windows: bool) -> Option<String> {
    let rest = percent_decode_str(uri.strip_prefix("file:")?).decode_utf8().ok()?;
    let (host, path) = match rest.strip_prefix("//") {
        Some(rest) => rest.split_at(rest.find('/')?),
        None => ("", &*rest),
    };
    let is_local = host.is_empty() || host.eq_ignore_ascii_case("localhost");
    match (is_local, is_windows) {
        (true, false) => path.starts_with('/').then(|| path.into()),
        (false, false) => None,
        // `file:////host/share` is an older spelling of a UNC path.
        (true, true) if path.starts_with("//") => Some(path.replace('/', r"\")),
        (true, true) => Some(path.strip_prefix('/')?.replace('/', r"\")),
        (false, true) => Some(format!("//{host}{path}").replace('/', r"\")),
    }
}

/// The URI of an absolute path.
pub fn from_path(path: &Path) -> Uri {
    let uri = encode_path(&path.to_string_lossy(), cfg!(windows));
    uri.parse().expect("every other character is encoded")
}

fn encode_path(path: &str, is_windows: bool) -> String {
    let host_and_path = if is_windows {
        let local = path.strip_prefix(r"\\?\");
        let unc = local.map_or(path.strip_prefix(r"\\"), |local| local.strip_prefix(r"UNC\"));
        unc.map_or_else(|| format!("/{}", local.unwrap_or(path)), Into::into).replace('\\', "/")
    } else {
        path.into()
    };
    format!("file://{}", utf8_percent_encode(&host_and_path, ENCODED))
}

/// The path with its links resolved, as far as it exists.
pub fn resolve_links(path: &Path) -> PathBuf {
    let resolved = path.ancestors().find_map(|ancestor| {
        let mut real = fs::canonicalize(ancestor).ok()?;
        real.extend(path.strip_prefix(ancestor).ok()?);
        Some(real)
    });
    resolved.unwrap_or_else(|| path.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_drive_and_unc_paths_convert_in_both_directions() {
        for (uri, path, verbatim) in [
            ("file:///C%3A/a%20b/c", r"C:\a b\c", r"\\?\C:\a b\c"),
            ("file://wsl%24/share/c", r"\\wsl$\share\c", r"\\?\UNC\wsl$\share\c"),
        ] {
            assert_eq!(decode_path(uri, true).unwrap(), path);
            assert_eq!([encode_path(path, true), encode_path(verbatim, true)], [uri, uri]);
        }
        assert_eq!(decode_path("file:////host/share", true).unwrap(), r"\\host\share");
    }

    #[test]
    fn unix_paths_have_no_remote_host() {
        for uri in ["file:/a", "file:///a", "file://localhost/a"] {
            assert_eq!(decode_path(uri, false).unwrap(), "/a");
        }
        assert_eq!(decode_path("file://localhost2/a", false), None);
    }
}
