//! The VS Code extension. `src/syntax/tests` checks the editors' grammars.

use std::process::Command;

use crate::support::{ProcessOutput, get_project_path};

/// A program that `scripts/setup` has installed into `target/tools`, or else found on the `PATH`.
pub fn tool(name: &str) -> Command {
    let installed = get_project_path("target/tools/bin").join(name);
    Command::new(if installed.exists() { installed } else { name.into() })
}

#[test]
fn the_extension_passes_its_tests_and_packages() {
    let npm = |script| {
        ProcessOutput::capture(
            Command::new("npm").args(["run", script]).current_dir(get_project_path("editors")),
        )
    };
    npm("test").expect_success();
    let listing = npm("package").expect_success();
    for file in ["canal.vsix", "extension.js", "canal.tmLanguage.json", "snippets.json"] {
        assert!(listing.contains(file), "no {file} in:\n{listing}");
    }
}
