//! What the benchmarks and the fuzzer call. The feature `internals` is off by default, so that
//! the dead-code lint sees the whole crate.

#[cfg(feature = "fuzz")]
pub mod fuzz;

pub use crate::base::budget::CancelToken;
pub use crate::base::colour::Colour;
pub use crate::base::files::{Files, MemoryFiles};
pub use crate::base::memory::allocated_bytes;
pub use crate::base::symbol::Symbol;
pub use crate::base::ticks::Ticks;
pub use crate::fs::disk::DiskFiles;
pub use crate::graphics::Resources;
pub use crate::graphics::bitmap::Bitmap;
pub use crate::graphics::display_list::{DisplayList, Geometry, Item, Paint, Stroke};
pub use crate::graphics::text::{TextStyle, shape};
pub use crate::player::{FrameOptions, PlaybackSession, Player, Presentation, Selection};
pub use crate::render::cpu::{CpuRenderer, fit_stage};
pub use crate::scene_graph::cache::SceneTreeCache;
pub use crate::window::thread_pool::create_executor;
