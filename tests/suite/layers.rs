//! The order of the layers in `docs/architecture.md`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

const LAYERS: &[&str] = &[
    "base",
    "syntax",
    "translation",
    "graphics",
    "render",
    "value",
    "data",
    "schema",
    "builtins",
    "vm",
    "compiler",
    "machine",
    "timeline",
    "scene_graph",
    "player",
    "ide",
    "wasm",
    "fs",
    "audio",
    "speech",
    "device",
    "export",
    "lsp",
    "window",
    "cli",
];

fn list_source_files(directory: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path());
    let all =
        paths.flat_map(|path| if path.is_dir() { list_source_files(&path) } else { vec![path] });
    all.filter(|path| path.extension().is_some_and(|extension| extension == "rs")).collect()
}

#[test]
fn a_layer_uses_only_those_before_it_and_the_core_has_no_io() {
    for (index, layer) in LAYERS.iter().enumerate() {
        let mut forbidden: Vec<_> =
            LAYERS[index + 1..].iter().map(|later| format!("crate::{later}::")).collect();
        if !["fs", "audio", "speech", "device", "export", "lsp", "window", "cli"].contains(layer) {
            forbidden.extend(
                ["fs", "process", "net", "thread", "time::Instant", "time::SystemTime"]
                    .map(|io| format!("std::{io}")),
            );
        }
        for path in
            list_source_files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(layer))
        {
            let text = fs::read_to_string(&path).unwrap();
            let product = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
            let is_test = path.ends_with("tests.rs") || path.parent().unwrap().ends_with("tests");
            for name in forbidden.iter().filter(|_| !is_test) {
                assert!(!product.contains(name), "{} uses {name}", path.display());
            }
        }
    }
}

/// The paths that the `use` declarations of `source` import, with one level of braces expanded.
fn list_imports(source: &str) -> Vec<String> {
    let declarations = source.split("\nuse ").skip(1).filter_map(|rest| rest.split(';').next());
    let expand = |declaration: &str| match declaration.split_once('{') {
        Some((prefix, names)) => {
            Vec::from_iter(names.split([',', '}']).map(|name| format!("{prefix}{}", name.trim())))
        }
        None => vec![declaration.to_owned()],
    };
    declarations.flat_map(expand).collect()
}

/// The modules under `directory` that lie on an import cycle, or import one that does.
fn find_cyclic_modules(directory: &str) -> Vec<String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut imports = BTreeMap::new();
    for path in list_source_files(&root.join(directory)) {
        let relative = path.strip_prefix(&root).unwrap().with_extension("");
        let names = relative.iter().map(|name| name.to_str().unwrap()).filter(|&it| it != "mod");
        let module = format!("crate::{}::", Vec::from_iter(names).join("::"));
        let parent = format!("{}::", module.trim_end_matches(':').rsplit_once("::").unwrap().0);
        let resolve = |import: String| match import.split_once("::") {
            Some(("crate", _)) => format!("{import}::"),
            Some(("super", rest)) => format!("{parent}{rest}::"),
            _ => format!("{module}{}::", import.trim_start_matches("self::")),
        };
        let paths = list_imports(&fs::read_to_string(&path).unwrap());
        let paths = Vec::from_iter(paths.into_iter().map(resolve));
        imports.insert(module, paths);
    }
    let modules = Vec::from_iter(imports.keys().cloned());
    let find_owner = |path: &String| modules.iter().rfind(|module| path.starts_with(*module));
    loop {
        let is_leaf = |module: &&String| {
            let mut owners = imports[*module].iter().filter_map(find_owner);
            owners.all(|owner| owner == *module || !imports.contains_key(owner))
        };
        match imports.keys().find(is_leaf).cloned() {
            Some(leaf) => imports.remove(&leaf),
            None => return imports.into_keys().collect(),
        };
    }
}

#[test]
fn elements_and_exporters_have_no_import_cycle() {
    assert_eq!(find_cyclic_modules("scene_graph/elements"), [""; 0]);
    assert_eq!(find_cyclic_modules("export"), [""; 0]);
}
