//! The latest rendered frame, shared by the render thread and the event loop.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::render::cpu::{CpuRenderer, PixelRect};

#[derive(Clone, Default)]
pub struct SharedFramebuffer(Arc<Mutex<FramePixels>>);

#[derive(Default)]
pub struct FramePixels {
    pub size: [u32; 2],
    pixels: Vec<[u8; 4]>,
    /// The area that has not been presented yet.
    pub dirty_area: Option<PixelRect>,
}

impl SharedFramebuffer {
    pub fn lock(&self) -> MutexGuard<'_, FramePixels> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl FramePixels {
    /// Copies the changed `area` from `renderer`.
    pub fn update(&mut self, renderer: &CpuRenderer, area: PixelRect) {
        let (from, width) = (renderer.pixels().as_chunks().0, renderer.width());
        self.size = [width, renderer.height()];
        self.pixels.resize(from.len(), [0; 4]);
        for y in area.y..area.y + area.height {
            let start = y as usize * width as usize + area.x as usize;
            let row = start..start + area.width as usize;
            self.pixels[row.clone()].copy_from_slice(&from[row]);
        }
        let full_area = PixelRect::full(width, renderer.height());
        self.dirty_area = Some(if self.dirty_area.is_some() { full_area } else { area });
    }

    /// Copies `area` to the same coordinates in `to`, clipping it because the sizes differ while the
    /// window is being resized.
    pub fn copy_to<T>(
        &self,
        area: PixelRect,
        to: &mut [T],
        width: u32,
        convert: impl Fn([u8; 4]) -> T,
    ) {
        let (left, right) = (area.x as usize, (area.x + area.width) as usize);
        let own = self.pixels.chunks_exact(self.size[0].max(1) as usize);
        let rows = to.chunks_exact_mut(width as usize).zip(own);
        for (to, from) in rows.skip(area.y as usize).take(area.height as usize) {
            let right = right.min(to.len()).min(from.len());
            let columns = left.min(right)..right;
            for (to, from) in to[columns.clone()].iter_mut().zip(&from[columns]) {
                *to = convert(*from);
            }
        }
    }
}
