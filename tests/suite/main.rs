//! Every integration test, in one target so that it links once.

pub mod browser;
pub mod support;
pub mod virtual_device;

mod data;
mod degenerate_scenes;
mod docs;
mod editors;
#[cfg(unix)]
mod files;
mod format;
mod gallery;
mod graphs;
mod hostile_files;
mod katex;
mod language;
mod layers;
mod layout_checks;
mod lsp;
mod machine;
mod media;
#[cfg(target_os = "linux")]
mod narration;
mod new;
mod numerics;
mod page;
mod paint;
#[cfg(target_os = "linux")]
mod record;
mod photos;
mod plots;
mod reference_images;
mod render;
mod render_limits;
mod scaling;
mod styled_text;
mod themes;
mod statements;
mod toolkit;
mod space;
mod translate;
mod usage;
#[cfg(target_os = "linux")]
mod window;
