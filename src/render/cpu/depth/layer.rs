//! Turns the pixels of a primitive's ordinary commands into fragments.

use glam::Vec2;
use vello_common::fearless_simd::prelude::*;
use vello_common::fearless_simd::u32x8;

use super::fragment::SourceKind;
use super::tile::{ListNode, Tile, get_pixel_index, list_bits, load_chunk, mask_columns};
use super::triangle::Edges;
use super::{Layer, TILE_HEIGHT, TILE_WIDTH};
use crate::render::cpu::surface::{LANES, coverage_to_weight, scale};

/// A source of a layer at one pixel.
#[derive(Clone, Copy)]
struct Candidate {
    /// Its index among the layer's sources in this tile.
    rank: u32,
    depth: f32,
    /// For a segment, the pixel's distance from its centre line.
    distance: f32,
}

#[derive(Clone, Copy)]
pub struct LayerChoice {
    /// The source on top among those that cover the pixel, and the closest segment.
    top: Option<Candidate>,
    closest: Option<Candidate>,
}

const NO_CHOICE: LayerChoice = LayerChoice { top: None, closest: None };

/// For each row of a tile, a bit for each pixel that a layer paints.
type PaintedPixels = [u64; TILE_HEIGHT];

impl Tile {
    /// `entries` hold the indices of the sources of `layer` that are near this tile.
    #[inline(always)]
    pub(super) fn draw_layer<S: Simd>(&mut self, simd: S, layer: &Layer, entries: &[[u32; 2]]) {
        let (tile, mut painted) = (self.output.area, [0; TILE_HEIGHT]);
        let area = layer.area.intersect(tile);
        self.layer_band.surface.reset(tile, 0);
        self.layer_band.execute_commands(&layer.commands, area);
        for y in area.y0..area.y1 {
            let row = self.layer_band.surface.row(tile, y);
            for column in (0..TILE_WIDTH).step_by(LANES) {
                let colours: u32x8<S> = load_chunk(simd, row, column);
                painted[(y - tile.y0) as usize] |= (!colours.simd_eq(0)).to_bitmask() << column;
            }
        }
        if painted != [0; TILE_HEIGHT] {
            self.add_fragments(layer, entries, &painted);
        }
    }

    fn add_fragments(&mut self, layer: &Layer, entries: &[[u32; 2]], painted: &PaintedPixels) {
        let (tile, first_index) = (self.output.area, self.sources.len() as u32);
        self.sources.extend(entries.iter().map(|entry| layer.sources[entry[1] as usize]));
        self.layer_choices.resize(TILE_WIDTH * TILE_HEIGHT, NO_CHOICE);
        for (rank, entry) in (0..).zip(entries).filter(|_| entries.len() > 1) {
            self.offer_source(layer, entry[1] as usize, rank, painted);
        }
        for (row, &mask) in painted.iter().enumerate() {
            let colours = self.layer_band.surface.row(tile, tile.y0 + row as i32);
            for column in list_bits(mask) {
                let (mut colour, head) =
                    (colours[column], &mut self.heads[get_pixel_index(column, row)]);
                let choice = std::mem::replace(
                    &mut self.layer_choices[row * TILE_WIDTH + column],
                    NO_CHOICE,
                );
                let mut push = |rank: u32, colour: u32| {
                    if colour != 0 {
                        let next = std::mem::replace(head, self.nodes.len() as u32);
                        self.nodes.push(ListNode {
                            source_index: first_index + rank,
                            colour,
                            mask: u32::MAX,
                            next,
                        });
                    }
                };
                // Where a stroke passes in front of itself, each of the two takes its share of the pixel.
                let source = &self.sources[first_index as usize];
                if let (Some(top), Some(closest)) = (choice.top, choice.closest)
                    && top.depth - closest.depth > 4.0 * source.tolerance
                {
                    let compute_coverage =
                        |it: Candidate| (source.radius + 0.5 - it.distance).min(1.0);
                    let share = scale(
                        colour,
                        coverage_to_weight(compute_coverage(top) / compute_coverage(closest)),
                    );
                    push(closest.rank, colour - share);
                    colour = share;
                }
                push(choice.top.or(choice.closest).map_or(0, |chosen| chosen.rank), colour);
            }
        }
    }

    /// Updates the choices of the `painted` pixels with the source of `layer` at `index`.
    fn offer_source(&mut self, layer: &Layer, index: usize, rank: u32, painted: &PaintedPixels) {
        let (source, size) = (&layer.sources[index], [TILE_WIDTH, TILE_HEIGHT]);
        let is_segment = source.kind == SourceKind::Segment;
        let edges = match layer.corners.get(index.wrapping_sub(1)) {
            Some(&corners) => Some(Edges::new(corners)),
            // The plane through a mesh's centre serves the pixels that no triangle covers.
            None if !layer.corners.is_empty() => return,
            None => None,
        };
        let [columns, rows] = match edges {
            Some(edges) => [0..TILE_WIDTH, edges.find_rows(self.origin, TILE_HEIGHT)],
            None if is_segment => {
                let ends = [source.origin, source.origin, source.origin + source.gradient];
                Edges::new(ends).find_bounds(self.origin, size, layer.extent)
            }
            None => size.map(|count| 0..count),
        };
        for row in rows {
            let columns = edges
                .map_or(columns.clone(), |edges| edges.find_columns(self.origin, row, TILE_WIDTH));
            for column in list_bits(painted[row] & mask_columns(columns)) {
                let centre = self.origin + Vec2::new(column as i32 as f32, row as i32 as f32) + 0.5;
                let position = source.locate(centre);
                // The front of a convex solid is on the farthest plane of its front faces.
                let depth = if is_segment || edges.is_some() { position.z } else { -position.z };
                let candidate =
                    Candidate { rank, depth, distance: position.truncate().distance(centre) };
                let choice = &mut self.layer_choices[row * TILE_WIDTH + column];
                if candidate.distance < source.radius + 0.5
                    && choice.top.is_none_or(|top| depth > top.depth)
                {
                    choice.top = Some(candidate);
                }
                if is_segment
                    && choice.closest.is_none_or(|closest| candidate.distance < closest.distance)
                {
                    choice.closest = Some(candidate);
                }
            }
        }
    }
}
