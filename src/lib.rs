//! Canal: a language and player for animations that explain.
//!
//! The library offers affine transformations ([`AffineTransformation`]), keyframe animations made
//! of them ([`KeyframeAnimation`]), and drawing any moment of a `.scene` file (`SceneFile`).

mod base;
mod builtins;
mod compiler;
mod data;
mod graphics;
mod ide;
mod machine;
mod player;
mod render;
mod scene_graph;
mod schema;
mod syntax;
mod timeline;
mod translation;
mod value;
mod vm;
mod wasm;

#[cfg(not(target_family = "wasm"))]
pub use api::{Image, SceneError, SceneFile};
pub use base::affine::{AffineTransformation, NoLogarithm};
pub use base::ease::Ease;
pub use base::keyframes::{Blend, Change, Key, KeyError, KeyframeAnimation, Pose, Repeat};
#[doc(hidden)]
pub use base::memory::CountingAllocator;
#[cfg(not(target_family = "wasm"))]
#[doc(hidden)]
pub use cli::{run_canal, run_canal_play};
pub use glam::{DVec2, DVec3};

#[cfg(not(target_family = "wasm"))]
mod api;
#[cfg(not(target_family = "wasm"))]
mod audio;
#[cfg(not(target_family = "wasm"))]
mod cli;
#[cfg(not(target_family = "wasm"))]
mod device;
#[cfg(not(target_family = "wasm"))]
mod export;
#[cfg(not(target_family = "wasm"))]
mod fs;
#[cfg(not(target_family = "wasm"))]
mod lsp;
#[cfg(not(target_family = "wasm"))]
mod speech;
#[cfg(not(target_family = "wasm"))]
mod window;

#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals;
#[cfg(test)]
mod test_support;

#[cfg(doctest)]
#[doc = include_str!("../docs/rust.md")]
struct LibraryGuide;
