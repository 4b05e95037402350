//! Paints a band of rows that is small enough to stay in the CPU cache.

use std::sync::Arc;

use super::area::Area;
use super::commands::DrawCommand;
use super::coverage::Coverage;
use super::depth::Tile;
use super::diff::Entry;
use super::surface::Surface;

#[derive(Default)]
pub struct Band {
    /// The render target: the frame, or the layer of the innermost open group.
    pub surface: Surface,
    /// For each open group: its backdrop, its opacity and its clip.
    groups: Vec<(Surface, u32, Option<Arc<Coverage>>)>,
    surface_pool: Vec<Surface>,
    depth_tile: Option<Box<Tile>>,
}

impl Band {
    #[inline(always)]
    pub fn paint(&mut self, entries: &[Entry], indices: &[u32]) {
        for &index in indices {
            let entry = &entries[index as usize];
            let clip_area = entry.area.intersect(self.surface.area);
            self.execute_commands(entry.commands.as_deref().unwrap_or_default(), clip_area);
        }
    }

    #[inline(always)]
    pub fn execute_commands(&mut self, commands: &[DrawCommand], clip_area: Area) {
        for command in commands {
            self.execute_command(command, clip_area);
        }
    }

    #[inline(always)]
    fn execute_command(&mut self, execute_command: &DrawCommand, clip_area: Area) {
        match execute_command {
            DrawCommand::Rounded(rounded) => rounded.paint(&mut self.surface, clip_area),
            DrawCommand::MaskFill { coverage, offset: at, area, colour } => {
                let part = area.intersect(clip_area);
                if !part.is_empty() {
                    self.surface.fill_mask(part, coverage, *at, *colour);
                }
            }
            DrawCommand::MaskShade { coverage, offset, area, shader } => self.surface.shade_mask(
                area.intersect(clip_area),
                coverage,
                *offset,
                #[inline(always)]
                |x, y| shader.shade(x, y),
            ),
            DrawCommand::Markers(markers) => markers.paint(&mut self.surface, clip_area),
            DrawCommand::Enlarge(enlargement) => enlargement.paint(&mut self.surface, clip_area),
            DrawCommand::Blit { pixels, offset: at, opacity } => {
                self.surface.composite(clip_area, pixels, *at, *opacity)
            }
            DrawCommand::PushLayer { opacity, clip } => {
                let mut layer = self.surface_pool.pop().unwrap_or_default();
                layer.reset(clip_area, 0);
                let backdrop = std::mem::replace(&mut self.surface, layer);
                self.groups.push((backdrop, *opacity, clip.clone()));
            }
            DrawCommand::Depth(command) => {
                command.paint(&mut self.surface, clip_area, self.depth_tile.get_or_insert_default())
            }
            DrawCommand::PopLayer => {
                let Some((backdrop, opacity, clip)) = self.groups.pop() else { return };
                let layer = std::mem::replace(&mut self.surface, backdrop);
                match clip {
                    Some(clip) => self.surface.composite_clipped(&layer, &clip, opacity),
                    None => self.surface.composite(layer.area, &layer, (0, 0), opacity),
                }
                self.surface_pool.push(layer);
            }
        }
    }
}
