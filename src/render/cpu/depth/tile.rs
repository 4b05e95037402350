//! The buffers of one tile, and the pass that samples triangles at the centres of its pixels.

use glam::Vec2;
use vello_common::fearless_simd::prelude::*;
use vello_common::fearless_simd::{f32x8, mask32x8, u32x8};

use super::fragment::{Fragment, Source};
use super::layer::LayerChoice;
use super::resolve::SampledPixel;
use super::triangle::Edges;
use super::{Bin, DepthCommand, TILE_HEIGHT, TILE_WIDTH};
use crate::render::cpu::area::Area;
use crate::render::cpu::band::Band;
use crate::render::cpu::surface::{LANES, Surface};

/// The buffers have a border of one pixel, and each row is padded by a chunk.
const COLUMNS: usize = TILE_WIDTH + 2;
const ROWS: usize = TILE_HEIGHT + 2;
const STRIDE: usize = COLUMNS + LANES;
/// In pixels: a greater second difference of depth is an edge, as where a surface folds over itself.
const MAX_DEPTH_BEND: f32 = 3.0;

/// The buffer index of a pixel of the tile.
#[inline(always)]
pub fn get_pixel_index(column: usize, row: usize) -> usize {
    (row + 1) * STRIDE + column + 1
}

/// A node of a pixel's linked list of what is not an opaque triangle.
#[derive(Clone, Copy, Default)]
pub struct ListNode {
    pub source_index: u32,
    /// A layer's colour. It is 0 for a triangle, whose source has the colour.
    pub colour: u32,
    /// The samples that it covers, in a supersampled pixel.
    pub mask: u32,
    /// 0 ends the list.
    pub next: u32,
}

#[derive(Default)]
pub struct Tile {
    pub output: Surface,
    /// The top left corner, in device pixels.
    pub(super) origin: Vec2,
    /// The background, then the triangles, then the sources of layers.
    pub(super) sources: Vec<Source>,
    /// For each triangle of `sources`, its edges and whether it is opaque.
    pub(super) triangles: Vec<(Edges, bool)>,
    pub(super) nodes: Vec<ListNode>,
    /// For each pixel: the depth, the source index and the colour of the nearest opaque triangle.
    depths: Vec<f32>,
    pub(super) nearest: Vec<u32>,
    pub(super) colours: Vec<u32>,
    /// For each pixel: the source index and the colour of one translucent triangle in front of that.
    /// Most pixels have no other fragment, and are composited a chunk at a time.
    pub(super) overlay_indices: Vec<u32>,
    pub(super) overlay_colours: Vec<u32>,
    /// For each pixel: a hash that differs across an edge, and the head of its list of other fragments.
    signatures: Vec<u32>,
    pub(super) heads: Vec<u32>,
    /// For each row, a bit for each pixel that is supersampled.
    pub(super) edge_masks: [u64; TILE_HEIGHT],
    pub(super) sampled_pixels: Vec<SampledPixel>,
    pub(super) fragments: Vec<Fragment>,
    /// For each pixel of the current layer, the source that gives it its depth.
    pub(super) layer_choices: Vec<LayerChoice>,
    pub(super) layer_band: Band,
}

fn reset_buffer<T: Clone>(buffer: &mut Vec<T>, length: usize, value: T) {
    buffer.clear();
    buffer.resize(length, value);
}

/// A triangle's part of one chunk of a row.
struct Span<S: Simd> {
    /// The buffer index of its first pixel.
    index: usize,
    inside: mask32x8<S>,
    depths: f32x8<S>,
    colours: u32x8<S>,
}

/// Calls `visit` for each chunk of a triangle's bounding box in buffers at `origin`. For small
/// triangles this is quicker than finding each row's span, whose length no branch predictor knows.
#[inline(always)]
fn rasterise_triangle<S: Simd>(
    simd: S,
    source: &Source,
    edges: &Edges,
    origin: Vec2,
    mut visit: impl FnMut(Span<S>),
) {
    let lanes = f32x8::load_array(simd, [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]);
    let ([columns, rows], [_, along_x, along_y]) =
        (edges.find_bounds(origin, [COLUMNS, ROWS], 0.0), source.colours);
    for column in columns.step_by(LANES) {
        let centre = origin + Vec2::new(column as i32 as f32, rows.start as i32 as f32) + 0.5;
        let (xs, mut ys) = (lanes + centre.x, f32x8::splat(simd, centre.y));
        let (mut depths, colour) =
            (lanes * source.gradient.x + source.depth_at(centre), source.colour_at(centre));
        let (mut red, mut green) = (lanes * along_x.x + colour.x, lanes * along_x.y + colour.y);
        let (mut blue, mut alpha) = (lanes * along_x.z + colour.z, lanes * along_x.w + colour.w);
        for row in rows.clone() {
            let limit = alpha.min(255.0);
            let colours = (round_channel(red, limit) & 255)
                | (round_channel(green, limit) << 8)
                | (round_channel(blue, limit) << 16)
                | (round_channel(limit, limit) << 24);
            visit(Span {
                index: row * STRIDE + column,
                inside: edges.contains_points(xs, ys),
                depths,
                colours,
            });
            (ys, depths) = (ys + 1.0, depths + source.gradient.y);
            (red, green, blue, alpha) =
                (red + along_y.x, green + along_y.y, blue + along_y.z, alpha + along_y.w);
        }
    }
}

/// Leaves `values`, clamped from 0 to `limit` and rounded, in the low byte of each lane.
#[inline(always)]
fn round_channel<S: Simd>(values: f32x8<S>, limit: f32x8<S>) -> u32x8<S> {
    (values.min(limit).max(0.0) + 8_388_608.0).bitcast()
}

#[inline(always)]
pub fn load_chunk<S: Simd, V: SimdBase<S>>(simd: S, buffer: &[V::Element], index: usize) -> V {
    V::from_slice(simd, &buffer[index..index + V::LEN])
}

/// Writes the lanes of `values` that `mask` selects to `buffer`, from `index` on.
#[inline(always)]
fn store_masked<S: Simd, V: SimdBase<S>>(
    simd: S,
    buffer: &mut [V::Element],
    index: usize,
    mask: V::Mask,
    values: V,
) {
    let chunk = &mut buffer[index..index + V::LEN];
    mask.select(values, V::from_slice(simd, chunk)).store_slice(chunk);
}

impl Tile {
    /// Paints `area` into `output`.
    #[inline(always)]
    pub(super) fn paint<S: Simd>(
        &mut self,
        simd: S,
        command: &DepthCommand,
        bin: &Bin,
        area: Area,
    ) {
        self.reset(area);
        for &index in &bin.triangles {
            let (triangle, order, is_thin) = &command.triangles[index as usize];
            let tolerance = command.tolerances[*order as usize];
            let Some(source) = Source::for_triangle(triangle, tolerance, *order) else { continue };
            let edges = Edges::new(triangle.corners);
            let is_opaque = triangle.colours.iter().all(|colour| colour[3] == u8::MAX);
            if is_opaque {
                self.draw_opaque(simd, &source, &edges);
            }
            if *is_thin {
                for row in edges.find_bounds(self.origin, [TILE_WIDTH, TILE_HEIGHT], 0.5)[1].clone()
                {
                    self.edge_masks[row] |=
                        mask_columns(edges.find_touched_columns(self.origin, row, TILE_WIDTH));
                }
            }
            self.sources.push(source);
            self.triangles.push((edges, is_opaque));
        }
        for index in 0..self.triangles.len() {
            if let (edges, false) = self.triangles[index] {
                self.draw_translucent(simd, index + 1, &edges);
            }
        }
        for entries in bin.layer_sources.chunk_by(|a, b| a[0] == b[0]) {
            self.draw_layer(simd, &command.layers[entries[0][0] as usize], entries);
        }
        if !command.aliased && !self.triangles.is_empty() {
            self.find_edges(simd);
        }
        self.resolve_centres(simd, command.aliased);
        self.resolve_edges(simd);
    }

    fn reset(&mut self, area: Area) {
        self.origin = Vec2::new(area.x0 as f32, area.y0 as f32);
        self.output.reset(area, 0);
        self.triangles.clear();
        self.edge_masks = [0; TILE_HEIGHT];
        reset_buffer(&mut self.sources, 1, Source::BACKGROUND);
        reset_buffer(&mut self.nodes, 1, ListNode::default());
        reset_buffer(&mut self.depths, ROWS * STRIDE, Source::BACKGROUND.origin.z);
        let Self { nearest, colours, overlay_indices, overlay_colours, signatures, heads, .. } =
            self;
        for buffer in [nearest, colours, overlay_indices, overlay_colours, signatures, heads] {
            reset_buffer(buffer, ROWS * STRIDE, 0);
        }
    }

    #[inline(always)]
    fn draw_opaque<S: Simd>(&mut self, simd: S, source: &Source, edges: &Edges) {
        let source_index = u32x8::splat(simd, self.sources.len() as u32);
        let (patch_hash, epsilon) = (u32x8::splat(simd, source.patch_hash), source.depth_epsilon());
        let (depths, nearest) = (&mut self.depths[..], &mut self.nearest[..]);
        let (colours, signatures) = (&mut self.colours[..], &mut self.signatures[..]);
        rasterise_triangle(
            simd,
            source,
            edges,
            self.origin - 1.0,
            #[inline(always)]
            |span| {
                let old_depths: f32x8<S> = load_chunk(simd, depths, span.index);
                let is_nearer = span.inside & (span.depths + epsilon).simd_ge(old_depths);
                store_masked(simd, depths, span.index, is_nearer, span.depths);
                store_masked(simd, nearest, span.index, is_nearer, source_index);
                store_masked(simd, colours, span.index, is_nearer, span.colours);
                store_masked(simd, signatures, span.index, is_nearer, patch_hash);
            },
        );
    }

    /// Call this after all opaque triangles are drawn.
    #[inline(always)]
    fn draw_translucent<S: Simd>(&mut self, simd: S, source_index: usize, edges: &Edges) {
        let (source, source_index) = (self.sources[source_index], source_index as u32);
        let epsilon = source.depth_epsilon();
        rasterise_triangle(
            simd,
            &source,
            edges,
            self.origin - 1.0,
            #[inline(always)]
            |span| {
                let leads = span.depths - load_chunk::<S, f32x8<S>>(simd, &self.depths, span.index);
                let is_visible = span.inside & leads.simd_ge(-epsilon);
                let signatures: u32x8<S> = load_chunk(simd, &self.signatures, span.index);
                store_masked(
                    simd,
                    &mut self.signatures,
                    span.index,
                    is_visible,
                    signatures + source.patch_hash,
                );
                let overlays: u32x8<S> = load_chunk(simd, &self.overlay_indices, span.index);
                let is_overlay = is_visible & leads.simd_gt(epsilon) & overlays.simd_eq(0);
                store_masked(
                    simd,
                    &mut self.overlay_indices,
                    span.index,
                    is_overlay,
                    u32x8::splat(simd, source_index),
                );
                store_masked(simd, &mut self.overlay_colours, span.index, is_overlay, span.colours);
                for lane in list_bits((is_visible & !is_overlay).to_bitmask()) {
                    let next = std::mem::replace(
                        &mut self.heads[span.index + lane],
                        self.nodes.len() as u32,
                    );
                    self.nodes.push(ListNode { source_index, colour: 0, mask: 0, next });
                }
            },
        );
    }

    /// Marks the pixels that show other patches than one of their four neighbours, or a step in depth.
    #[inline(always)]
    fn find_edges<S: Simd>(&mut self, simd: S) {
        for row in 0..TILE_HEIGHT {
            for column in (0..TILE_WIDTH).step_by(LANES) {
                let (index, mut is_edge) =
                    (get_pixel_index(column, row), mask32x8::splat(simd, false));
                let signatures: u32x8<S> = load_chunk(simd, &self.signatures, index);
                let mut bends = load_chunk::<S, f32x8<S>>(simd, &self.depths, index) * -4.0;
                for neighbour in [index - 1, index + 1, index - STRIDE, index + STRIDE] {
                    is_edge |= !signatures.simd_eq(load_chunk::<S, u32x8<S>>(
                        simd,
                        &self.signatures,
                        neighbour,
                    ));
                    bends += load_chunk::<S, f32x8<S>>(simd, &self.depths, neighbour);
                }
                let is_covered = !load_chunk::<S, u32x8<S>>(simd, &self.nearest, index).simd_eq(0);
                is_edge |= is_covered & bends.abs().simd_gt(MAX_DEPTH_BEND);
                self.edge_masks[row] |= is_edge.to_bitmask() << column;
            }
        }
    }
}

/// The indices of the set bits of `mask`.
#[inline(always)]
pub fn list_bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let index = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(index)
    })
}

/// A bit for each of `columns` of a tile's row.
#[inline(always)]
pub fn mask_columns(columns: std::ops::Range<usize>) -> u64 {
    u64::MAX.unbounded_shl(columns.start as u32) & !u64::MAX.unbounded_shl(columns.end as u32)
}
