//! Locates what is installed with the running program, as in a Python virtual environment.

use std::env::{self, consts::EXE_SUFFIX};
use std::path::PathBuf;

/// The directory of the running program, after resolving symlinks such as those of pipx.
fn get_program_directory() -> Option<PathBuf> {
    let program = env::current_exe().ok()?;
    // On Windows a canonical path has the prefix `\\?\`, which not every program accepts.
    let program = if program.is_symlink() { program.canonicalize().ok()? } else { program };
    Some(program.parent()?.into())
}

/// Searches for the program `name` in the running program's directory, and then on the `PATH`.
pub fn find_program(name: &str) -> Option<PathBuf> {
    let search_path = env::var_os("PATH").unwrap_or_default();
    let directories = get_program_directory().into_iter().chain(env::split_paths(&search_path));
    directories.map(|it| it.join(format!("{name}{EXE_SUFFIX}"))).find(|path| path.is_file())
}

/// `PREFIX/share/canal` for a program in `PREFIX/bin` or `PREFIX/Scripts`. It need not exist.
pub fn get_share_directory() -> Option<PathBuf> {
    Some(get_program_directory()?.parent()?.join("share").join("canal"))
}
