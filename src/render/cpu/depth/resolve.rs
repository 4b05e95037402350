//! Sorts and composites the fragments of a tile's pixels.

use glam::{Vec2, Vec4};
use vello_common::fearless_simd::prelude::*;
use vello_common::fearless_simd::{f32x16, u32x8, u32x16};

use super::fragment::{
    Fragment, Source, compare_fragments, composite_over, pack_colour, unpack_colour,
};
use super::tile::{ListNode, Tile, get_pixel_index, list_bits, load_chunk, mask_columns};
use super::{TILE_HEIGHT, TILE_WIDTH};
use crate::render::cpu::surface::{LANES, over};

const SAMPLE_COUNT: usize = 16;
/// The x and the y of the samples in a pixel, in the standard 16× multisampling pattern of GPUs.
const SAMPLE_OFFSETS: [[f32; SAMPLE_COUNT]; 2] = {
    const ROWS: [u8; SAMPLE_COUNT] = [8, 0, 12, 6, 2, 10, 14, 5, 1, 9, 13, 3, 7, 11, 15, 4];
    let (mut offsets, mut column) = ([[0.0; SAMPLE_COUNT]; 2], 0);
    while column < SAMPLE_COUNT {
        offsets[0][column] = (column as f32 + 0.5) / SAMPLE_COUNT as f32;
        offsets[1][column] = (ROWS[column] as f32 + 0.5) / SAMPLE_COUNT as f32;
        column += 1;
    }
    offsets
};

/// The depth buffer of a supersampled pixel.
#[derive(Clone, Copy)]
pub struct SampledPixel {
    depths: [f32; SAMPLE_COUNT],
    nearest: [u32; SAMPLE_COUNT],
    head: u32,
}

#[inline(always)]
fn create_fragment(sources: &[Source], node: &ListNode, point: Vec2) -> Fragment {
    let source = &sources[node.source_index as usize];
    let colour =
        if node.colour == 0 { source.colour_at(point) } else { unpack_colour(node.colour) };
    Fragment { source_index: node.source_index, position: source.locate(point), colour }
}

impl Tile {
    /// The colour at `point`, and whether two of its fragments intersect in the pixel. `nearest` is
    /// the opaque triangle, and the list at `head` has the rest, of which those in `mask` count.
    fn composite_point(&mut self, point: Vec2, nearest: u32, head: u32, mask: u32) -> (Vec4, bool) {
        let (sources, fragments) = (&self.sources[..], &mut self.fragments);
        let opaque = &sources[nearest as usize];
        let (opaque_position, mut colour) =
            (point.extend(opaque.depth_at(point)), opaque.colour_at(point));
        let (mut next, mut has_intersection) = (head, false);
        fragments.clear();
        while next != 0 {
            let node = &self.nodes[next as usize];
            let is_only = next == head && node.next == 0;
            next = node.next;
            if node.mask & mask != mask {
                continue;
            }
            let fragment = create_fragment(sources, node, point);
            let source = &sources[fragment.source_index as usize];
            let (is_visible, is_close) =
                compare_fragments((source, fragment.position), (opaque, opaque_position));
            // The mask of a sampled triangle already holds where it passes behind the opaque ones.
            has_intersection |= is_close && (mask == 0 || node.colour != 0);
            if is_only {
                return (
                    if is_visible { composite_over(fragment.colour, colour) } else { colour },
                    has_intersection,
                );
            }
            if is_visible {
                fragments.push(fragment);
            }
        }
        // The order is not transitive, so a library sort by depth only prepares the insertion sort.
        if fragments.len() > 8 {
            fragments.sort_by(|a, b| a.position.z.total_cmp(&b.position.z));
        }
        for start in 1..fragments.len() {
            for index in (1..=start).rev() {
                let get = |index: usize| {
                    (&sources[fragments[index].source_index as usize], fragments[index].position)
                };
                let (is_over, is_close) = compare_fragments(get(index - 1), get(index));
                has_intersection |= is_close;
                if !is_over {
                    break;
                }
                fragments.swap(index - 1, index);
            }
        }
        for fragment in fragments {
            colour = composite_over(fragment.colour, colour);
        }
        (colour, has_intersection)
    }

    /// Paints each pixel from the sample at its centre, and marks those with an intersection.
    #[inline(always)]
    pub(super) fn resolve_centres<S: Simd>(&mut self, simd: S, aliased: bool) {
        let (area, mut colours) = (self.output.area, [0; TILE_WIDTH]);
        for row in 0..TILE_HEIGHT {
            let (start, mut list_mask) = (get_pixel_index(0, row), 0);
            let layers =
                self.overlay_colours[start..].iter().zip(&self.colours[start..start + TILE_WIDTH]);
            colours
                .iter_mut()
                .zip(layers)
                .for_each(|(colour, (&top, &bottom))| *colour = over(top, bottom));
            for column in (0..TILE_WIDTH).step_by(LANES) {
                let heads: u32x8<S> = load_chunk(simd, &self.heads, start + column);
                list_mask |= (!heads.simd_eq(0)).to_bitmask() << column;
            }
            for column in list_bits(list_mask & !self.edge_masks[row]) {
                let mut head = self.heads[start + column];
                if let source_index @ 1.. = self.overlay_indices[start + column] {
                    let next = std::mem::replace(&mut head, self.nodes.len() as u32);
                    self.nodes.push(ListNode { source_index, colour: 0, mask: 0, next });
                }
                let centre = self.origin + Vec2::new(column as i32 as f32, row as i32 as f32) + 0.5;
                let (colour, has_intersection) =
                    self.composite_point(centre, self.nearest[start + column], head, 0);
                self.edge_masks[row] |= u64::from(has_intersection & !aliased) << column;
                colours[column] = pack_colour(colour);
            }
            self.output.row(area, area.y0 + row as i32).copy_from_slice(&colours);
        }
    }

    /// Repaints the marked pixels from all their samples.
    #[inline(always)]
    pub(super) fn resolve_edges<S: Simd>(&mut self, simd: S) {
        let mut row_starts = [0; TILE_HEIGHT];
        self.sampled_pixels.clear();
        for (row, row_start) in row_starts.iter_mut().enumerate() {
            *row_start = self.sampled_pixels.len();
            for column in list_bits(self.edge_masks[row]) {
                // The fragments of layers stay, and the translucent triangles are sampled again.
                let (mut next, mut head) = (self.heads[get_pixel_index(column, row)], 0);
                while next != 0 {
                    let (index, node) = (next, &mut self.nodes[next as usize]);
                    next = node.next;
                    if node.colour != 0 {
                        node.next = std::mem::replace(&mut head, index);
                    }
                }
                let (depths, nearest) = ([f32::MIN; SAMPLE_COUNT], [0; SAMPLE_COUNT]);
                self.sampled_pixels.push(SampledPixel { depths, nearest, head });
            }
        }
        if self.sampled_pixels.is_empty() {
            return;
        }
        self.sample_triangles(simd, &row_starts, true);
        self.sample_triangles(simd, &row_starts, false);
        let area = self.output.area;
        for (row, row_start) in row_starts.into_iter().enumerate() {
            for (index, column) in (row_start..).zip(list_bits(self.edge_masks[row])) {
                let corner = self.origin + Vec2::new(column as i32 as f32, row as i32 as f32);
                let colour = self.average_samples(simd, index, corner);
                self.output.row(area, area.y0 + row as i32)[column] = pack_colour(colour);
            }
        }
    }

    /// The colour of the sampled pixel at `index`. Samples that have the same fragments are composited
    /// once, unless two of those intersect.
    #[inline(always)]
    fn average_samples<S: Simd>(&mut self, simd: S, index: usize, corner: Vec2) -> Vec4 {
        let SampledPixel { nearest, head, .. } = self.sampled_pixels[index];
        let (mut remaining, mut sum) = ((1u32 << SAMPLE_COUNT) - 1, Vec4::ZERO);
        while remaining != 0 {
            let sample = remaining.trailing_zeros() as usize;
            let point = corner + Vec2::new(SAMPLE_OFFSETS[0][sample], SAMPLE_OFFSETS[1][sample]);
            let mut alike = remaining
                & u32x16::load_array(simd, nearest).simd_eq(nearest[sample]).to_bitmask() as u32;
            let (mut next, mut has_fragment) = (head, false);
            while next != 0 {
                let ListNode { mask, next: following, .. } = self.nodes[next as usize];
                let is_covered = mask >> sample & 1 == 1;
                alike &= if is_covered { mask } else { !mask };
                (next, has_fragment) = (following, has_fragment | is_covered);
            }
            let (colour, has_intersection) = match has_fragment {
                true => self.composite_point(point, nearest[sample], head, 1 << sample),
                false => (self.sources[nearest[sample] as usize].colour_at(point), false),
            };
            let resolved = if has_intersection { 1 << sample } else { alike };
            sum += colour * resolved.count_ones() as i32 as f32;
            remaining &= !resolved;
        }
        sum / SAMPLE_COUNT as f32
    }

    /// Samples the opaque triangles, or else the translucent ones, in the marked pixels. `row_starts`
    /// holds the index in `sampled_pixels` of each row's first one.
    #[inline(always)]
    fn sample_triangles<S: Simd>(
        &mut self,
        simd: S,
        row_starts: &[usize; TILE_HEIGHT],
        is_opaque: bool,
    ) {
        let (x_offsets, y_offsets) = (
            f32x16::load_array(simd, SAMPLE_OFFSETS[0]),
            f32x16::load_array(simd, SAMPLE_OFFSETS[1]),
        );
        for (source_index, (edges, _)) in
            (1u32..).zip(&self.triangles).filter(|it| it.1.1 == is_opaque)
        {
            let [columns, rows] = edges.find_bounds(self.origin, [TILE_WIDTH, TILE_HEIGHT], 0.5);
            let (column_mask, source) =
                (mask_columns(columns), &self.sources[source_index as usize]);
            for row in rows {
                for column in list_bits(self.edge_masks[row] & column_mask) {
                    let rank =
                        (self.edge_masks[row] & mask_columns(0..column)).count_ones() as usize;
                    let pixel = &mut self.sampled_pixels[row_starts[row] + rank];
                    let xs = x_offsets + (self.origin.x + column as i32 as f32);
                    let ys = y_offsets + (self.origin.y + row as i32 as f32);
                    let depths = (xs - source.origin.x) * source.gradient.x
                        + (ys - source.origin.y) * source.gradient.y
                        + source.origin.z;
                    let old_depths = f32x16::load_array(simd, pixel.depths);
                    let is_nearer = edges.contains_points(xs, ys)
                        & (depths + source.depth_epsilon()).simd_ge(old_depths);
                    if is_opaque {
                        // Both only grow, and a maximum avoids a masked store, which is slow on AMD.
                        let depths = is_nearer.select(depths, f32x16::splat(simd, f32::MIN));
                        let indices = is_nearer
                            .select(u32x16::splat(simd, source_index), u32x16::splat(simd, 0));
                        pixel.depths = depths.max(old_depths).to_array();
                        pixel.nearest =
                            indices.max(u32x16::load_array(simd, pixel.nearest)).to_array();
                    } else if let mask @ 1.. = is_nearer.to_bitmask() as u32 {
                        let next = std::mem::replace(&mut pixel.head, self.nodes.len() as u32);
                        self.nodes.push(ListNode { source_index, colour: 0, mask, next });
                    }
                }
            }
        }
    }
}
