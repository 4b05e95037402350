//! Presents the framebuffer through `pixels` or `softbuffer`.

use std::error::Error;
use std::num::NonZeroU32;
use std::path::Path;
use std::sync::Arc;

use pixels::{Pixels, PixelsBuilder, SurfaceTexture, wgpu};
use winit::window::Window;

use super::framebuffer::SharedFramebuffer;
use crate::base::limits::IMAGE_SIDE;
use crate::render::cpu::PixelRect;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const LINUX_DEVICES: [&str; 3] = ["/dev/dri", "/dev/nvidiactl", "/dev/dxg"];

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Backend {
    /// Through the graphics card
    Pixels,
    /// Straight from memory
    Softbuffer,
}

impl Backend {
    /// Selects `Pixels` only for a hardware adapter: a software one is far slower than softbuffer.
    pub fn detect() -> Self {
        // Requesting an adapter loads every driver, which takes longer than the rest of startup.
        let has_device = LINUX_DEVICES.iter().any(|device| Path::new(device).exists());
        if cfg!(target_os = "linux") && !has_device {
            return Self::Softbuffer;
        }
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            backends: wgpu::Backends::PRIMARY,
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        });
        match pollster::block_on(instance.request_adapter(&Default::default())) {
            Ok(adapter) if adapter.get_info().device_type != wgpu::DeviceType::Cpu => Self::Pixels,
            _ => Self::Softbuffer,
        }
    }
}

pub struct WindowSurface {
    pub window: Arc<Window>,
    /// The surface's size, which lags the window's during a resize.
    size: [u32; 2],
    surface: Surface,
}

enum Surface {
    Pixels(Box<Pixels<'static>>),
    /// With the previous frame's damage, which a buffer of age 2 lacks.
    Softbuffer(softbuffer::Surface<Arc<Window>, Arc<Window>>, PixelRect),
}

impl WindowSurface {
    /// Falls back to softbuffer if `pixels` finds no adapter.
    pub fn new(window: Arc<Window>, backend: Backend) -> Result<Self> {
        let size = window.inner_size();
        let texture = SurfaceTexture::new(size.width.max(1), size.height.max(1), window.clone());
        let build = || PixelsBuilder::new(1, 1, texture).build().ok();
        let surface = match (backend == Backend::Pixels).then(build).flatten() {
            Some(pixels) => Surface::Pixels(Box::new(pixels)),
            None => Surface::softbuffer(&window)?,
        };
        Ok(Self { window, size: [0; 2], surface })
    }

    pub fn backend(&self) -> Backend {
        if matches!(self.surface, Surface::Pixels(_)) {
            Backend::Pixels
        } else {
            Backend::Softbuffer
        }
    }

    /// The window's size in pixels, or `None` if a dimension is zero.
    pub fn size(&self) -> Option<[NonZeroU32; 2]> {
        let size = self.window.inner_size();
        let side = |side: u32| NonZeroU32::new(side.min(IMAGE_SIDE));
        Some([side(size.width)?, side(size.height)?])
    }

    /// Presents the framebuffer's dirty area, or all of it if `needs_full_redraw`.
    pub fn present(
        &mut self,
        framebuffer: &SharedFramebuffer,
        mut needs_full_redraw: bool,
    ) -> Result<()> {
        let Some(size) = self.size() else { return Ok(()) };
        let [width, height] = size.map(NonZeroU32::get);
        if std::mem::replace(&mut self.size, [width, height]) != self.size {
            self.resize(size)?;
            needs_full_redraw = true;
        }
        let (full_area, mut framebuffer) = (PixelRect::full(width, height), framebuffer.lock());
        let changed = framebuffer.dirty_area.take();
        let area = if needs_full_redraw || framebuffer.size != self.size {
            Some(full_area)
        } else {
            changed
        };
        let Some(area) = area.filter(|_| framebuffer.size != [0; 2]) else { return Ok(()) };
        match &mut self.surface {
            Surface::Pixels(pixels) => {
                let frame = bytemuck::cast_slice_mut(pixels.frame_mut());
                framebuffer.copy_to(area, frame, width, |rgba| rgba);
                drop(framebuffer);
                pixels.render()?;
            }
            Surface::Softbuffer(surface, previous_damage) => {
                let mut buffer = surface.buffer_mut()?;
                let stale = match buffer.age() {
                    1 => vec![area],
                    2 if area != full_area => vec![area, *previous_damage],
                    _ => vec![full_area],
                };
                for area in stale {
                    framebuffer
                        .copy_to(area, &mut buffer, width, |rgba| u32::from_be_bytes(rgba) >> 8);
                }
                drop(framebuffer);
                *previous_damage = area;
                let sides = NonZeroU32::new(area.width).zip(NonZeroU32::new(area.height));
                let damage = sides.map(|(width, height)| softbuffer::Rect {
                    x: area.x,
                    y: area.y,
                    width,
                    height,
                });
                buffer.present_with_damage(damage.as_slice())?;
            }
        }
        Ok(())
    }

    fn resize(&mut self, [width, height]: [NonZeroU32; 2]) -> Result<()> {
        match &mut self.surface {
            Surface::Softbuffer(surface, _) => Ok(surface.resize(width, height)?),
            Surface::Pixels(pixels) => {
                let resized = pixels.resize_buffer(width.get(), height.get());
                if resized.and_then(|()| pixels.resize_surface(width.get(), height.get())).is_ok() {
                    return Ok(());
                }
                // The window exceeds the GPU's maximum texture size.
                self.surface = Surface::softbuffer(&self.window)?;
                self.resize([width, height])
            }
        }
    }
}

impl Surface {
    fn softbuffer(window: &Arc<Window>) -> Result<Self> {
        let context = softbuffer::Context::new(window.clone())?;
        let surface = softbuffer::Surface::new(&context, window.clone())?;
        Ok(Self::Softbuffer(surface, PixelRect::full(0, 0)))
    }
}
