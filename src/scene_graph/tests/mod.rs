//! Geometry, painting and interpolation of elements, from scene source.

mod alignment;
mod axes;
mod curve_sampling;
mod layouts;
mod outlines;
mod plots;
mod property_effects;
mod raster;
mod shapes;
mod spaces;
mod steps;
mod traces;
mod transitions;
