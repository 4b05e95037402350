//! Generates the list of element modules. With the feature `web`, also compiles this library to
//! WebAssembly for `canal` to put into pages.
//! Cargo runs this again when the registry, or a file that the web player compiles, has changed.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

#[cfg(feature = "web")]
#[path = "web/split/mod.rs"]
mod split;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    set_main_stack_size();
    if let Err(message) = list_element_modules() {
        println!("cargo::error={message}");
    }
    #[cfg(feature = "web")]
    if let Err(message) = web::build() {
        println!("cargo::error={message}");
    }
}

/// Gives the main thread 8 MiB of stack on Windows, as on Linux and macOS. Its default is 1 or 2 MiB.
fn set_main_stack_size() {
    let option = match env::var("TARGET").unwrap_or_default() {
        target if target.ends_with("windows-msvc") => "/STACK:",
        target if target.contains("windows-gnu") => "-Wl,--stack,",
        _ => return,
    };
    println!("cargo::rustc-link-arg={option}{}", 8 << 20);
}

/// Writes `&[group::ELEMENTS, …]` for the block of `mod` items in the registry. A macro could
/// declare and list the modules, but `cargo fmt` would then not find their files.
fn list_element_modules() -> Result<(), Box<dyn Error>> {
    const REGISTRY: &str = "src/scene_graph/elements/mod.rs";
    const MARKER: &str = "// Element modules";
    println!("cargo::rerun-if-changed={REGISTRY}");
    let source = fs::read_to_string(REGISTRY)?;
    let (_, rest) = source.split_once(MARKER).ok_or(format!("{REGISTRY} lacks `{MARKER}`"))?;
    let block = rest.lines().take_while(|line| !line.is_empty());
    let modules = block
        .filter_map(|line| line.trim_start_matches("pub ").strip_prefix("mod ")?.split(';').next());
    let list = String::from_iter(modules.map(|module| format!("{module}::ELEMENTS, ")));
    let output_path = PathBuf::from(env::var("OUT_DIR")?).join("element_modules.rs");
    Ok(fs::write(output_path, format!("&[{list}]"))?)
}

#[cfg(feature = "web")]
mod web {
    use std::error::Error;
    use std::io::Write;
    use std::path::{Path, PathBuf};
    use std::process::Command;
    use std::{env, fs, io};

    use lzma_rust2::{LzmaOptions, LzmaWriter};

    const TARGET: &str = "wasm32-unknown-unknown";

    pub fn build() -> Result<(), Box<dyn Error>> {
        for input in ["web/unpack", "Cargo.toml", "Cargo.lock"] {
            println!("cargo::rerun-if-changed={input}");
        }
        println!("cargo::rerun-if-env-changed=CANAL_WEB_TARGET_DIR");
        let output_directory = PathBuf::from(env::var("OUT_DIR")?);
        // Not the outer build's target directory, whose lock that build holds.
        let target_directory = env::var_os("CANAL_WEB_TARGET_DIR")
            .map_or(output_directory.join("target"), PathBuf::from);
        // The split needs the relocations. The threshold is that of `opt-level = "s"`.
        let options =
            ["-Cstrip=debuginfo", "-Clink-arg=--emit-relocs", "-Cllvm-args=-inline-threshold=50"];
        compile_wasm(&target_directory, "Cargo.toml", &options)?;
        compile_wasm(&target_directory, "web/unpack/Cargo.toml", &[])?;
        let artifacts = target_directory.join(TARGET).join("web");
        watch_dependencies(&fs::read_to_string(artifacts.join("canal.d"))?);
        fs::copy(artifacts.join("canal_unpack.wasm"), output_directory.join("unpack.wasm"))?;
        // A line for the core, and one for each patch after the feature sets that need it.
        let module = super::split::split_module(&fs::read(artifacts.join("canal.wasm"))?)?;
        let mut player = compress_player(&module.core)?;
        for (feature_sets, patch) in &module.patches {
            player += &format!("\n{feature_sets} {}", compress_player(patch)?);
        }
        Ok(fs::write(output_directory.join("player.txt"), player)?)
    }

    /// Watches the files of a Makefile rule, `TARGET: FILE…`, in which a path's spaces are escaped.
    fn watch_dependencies(rule: &str) {
        for path in rule.replace("\\ ", "\0").split_whitespace().skip(1) {
            println!("cargo::rerun-if-changed={}", path.replace('\0', " "));
        }
    }

    /// LZMA as Z85 text, with `~` for the `<` that a script element cannot hold.
    fn compress_player(bytes: &[u8]) -> io::Result<String> {
        // WebAssembly is not aligned, and its bytes depend much on the one before.
        let preset = LzmaOptions::with_preset(6);
        let options = LzmaOptions { dict_size: 16 << 20, lc: 4, pb: 0, nice_len: 273, ..preset };
        let mut writer =
            LzmaWriter::new_use_header(Vec::new(), &options, Some(bytes.len() as u64))?;
        writer.write_all(bytes)?;
        Ok(z85::encode(writer.finish()?).replace('<', "~"))
    }

    fn compile_wasm(
        target_directory: &Path,
        manifest: &str,
        rustc_options: &[&str],
    ) -> Result<(), Box<dyn Error>> {
        let sysroot =
            Command::new(env::var("RUSTC")?).args(["--print", "sysroot"]).output()?.stdout;
        let sysroot = PathBuf::from(String::from_utf8(sysroot)?.trim());
        if !sysroot.join("lib/rustlib").join(TARGET).is_dir() {
            let help = format!("run `rustup target add {TARGET}`, or leave out `--features web`");
            return Err(format!("this Rust has no WebAssembly target: {help}").into());
        }
        // Panic messages hold the paths of sources, and a page must not reveal where it was built.
        let home = env::var_os("CARGO_HOME").map(PathBuf::from);
        let home = home.or_else(|| Some(env::home_dir()?.join(".cargo"))).unwrap_or_default();
        let flags = [
            "-Ctarget-feature=+simd128".into(),
            format!("--remap-path-prefix={}=cargo", home.display()),
            format!("--remap-path-prefix={}=rust", sysroot.display()),
        ];
        let status = Command::new(env::var("CARGO")?)
            .args(["rustc", "--locked", "--lib", "--crate-type", "cdylib", "--profile", "web"])
            .args(["--manifest-path", manifest, "--target", TARGET, "--target-dir"])
            .arg(target_directory)
            .args(["--", "-Clink-arg=-zstack-size=4194304"])
            .args(rustc_options)
            .env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"))
            // Clippy sets this, and would run instead of the compiler.
            .env_remove("RUSTC_WORKSPACE_WRAPPER")
            .env_remove("CARGO_FEATURE_WEB")
            .stdout(io::stderr())
            .status()?;
        if status.success() { Ok(()) } else { Err("the web player did not compile".into()) }
    }
}
