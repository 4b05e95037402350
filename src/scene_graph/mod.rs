//! The scene graph: builds a tree of elements from a state, interpolates trees, and paints one.

pub mod accessibility;
pub mod build;
pub mod cache;
mod displacement;
pub mod element;
pub mod elements;
mod frame_context;
pub mod geometry;
pub mod graph_layout;
pub mod hit_test;
mod interpolate;
pub mod local_geometry;
mod motion_clocks;
pub mod node;
pub mod paint;
mod scale;
pub mod solid_mesh;
pub mod spatial;
mod stagger;
#[cfg(test)]
mod tests;
pub mod trails;
pub mod transform;
pub mod tree;
pub mod view;
mod warp;

pub use frame_context::FrameContext;
