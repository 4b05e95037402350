//! The presenter's window. It has a thread and a run of the scripts of its own, because the
//! audience's timeline ends at the `pause` that waits.

mod view;

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use winit::event_loop::{ActiveEventLoop, EventLoopProxy};
use winit::window::Window;

use self::view::{PresenterView, STAGE_SIZE};
use super::error::{WindowError, WindowResult};
use super::framebuffer::SharedFramebuffer;
use super::messages::WindowMessage;
use super::surface::{Backend, WindowSurface};
use crate::base::budget::CancelToken;
use crate::base::rich_text::RichText;
use crate::base::ticks::Ticks;
use crate::graphics::Resources;
use crate::player::{PlaybackSession, Presentation, Selection};
use crate::render::cpu::CpuRenderer;
use crate::vm::Program;

/// How often the presenter's window follows the audience's.
pub const UPDATE_INTERVAL: Duration = Duration::from_millis(100);

pub enum PresenterCommand {
    Load(Arc<Program>, Resources, Selection),
    Update(AudienceState),
    Resize([u32; 2]),
}

#[derive(Clone, Default, PartialEq)]
pub struct AudienceState {
    scene: usize,
    /// As on the timeline bar.
    elapsed: Ticks,
    language: usize,
    note: Option<RichText>,
}

/// The event loop's side of the window.
pub struct PresenterWindow {
    pub sender: Sender<PresenterCommand>,
    framebuffer: SharedFramebuffer,
    /// `None` before it opens and after it is closed.
    pub surface: Option<WindowSurface>,
}

impl AudienceState {
    pub fn new(session: &PlaybackSession) -> Self {
        let (playhead, language) = (session.playhead(), session.language);
        let note = session.timeline().note_at(playhead.time).map(|note| note.get(language).clone());
        Self { scene: playhead.scene, elapsed: session.elapsed(), language, note }
    }
}

impl PresenterWindow {
    pub fn start(proxy: EventLoopProxy<WindowMessage>) -> Self {
        let ((sender, commands), framebuffer) = (mpsc::channel(), SharedFramebuffer::default());
        let shared = framebuffer.clone();
        std::thread::spawn(move || render_frames(&commands, &shared, &proxy));
        Self { sender, framebuffer, surface: None }
    }

    pub fn open(&mut self, event_loop: &ActiveEventLoop) -> WindowResult {
        let size = winit::dpi::LogicalSize::new(STAGE_SIZE.width, STAGE_SIZE.height);
        let attributes =
            Window::default_attributes().with_title("Presenter - Canal").with_inner_size(size);
        let window = Arc::new(event_loop.create_window(attributes).map_err(WindowError::platform)?);
        self.surface =
            Some(WindowSurface::new(window, Backend::Softbuffer).map_err(WindowError::platform)?);
        self.send_size();
        Ok(())
    }

    pub fn send_size(&self) {
        if let Some(size) = self.surface.as_ref().and_then(WindowSurface::size) {
            let _ = self.sender.send(PresenterCommand::Resize(size.map(Into::into)));
        }
    }

    pub fn present(&mut self, needs_full_redraw: bool) -> WindowResult {
        let Some(surface) = &mut self.surface else { return Ok(()) };
        surface.present(&self.framebuffer, needs_full_redraw).map_err(WindowError::platform)
    }
}

fn render_frames(
    commands: &Receiver<PresenterCommand>,
    framebuffer: &SharedFramebuffer,
    proxy: &EventLoopProxy<WindowMessage>,
) {
    let (mut view, mut state, mut renderer) =
        (None, AudienceState::default(), CpuRenderer::new(0, 0));
    let start = Instant::now();
    while let Ok(first) = commands.recv() {
        for command in std::iter::once(first).chain(commands.try_iter()) {
            match command {
                PresenterCommand::Load(program, resources, selection) => {
                    // The audience's window reports errors.
                    let presentation =
                        Presentation::new(program, resources, &selection, &CancelToken::default());
                    view = presentation.ok().map(PresenterView::new);
                    state = AudienceState::default();
                }
                PresenterCommand::Update(update) => state = update,
                PresenterCommand::Resize([width, height]) => {
                    renderer = CpuRenderer::new(width, height)
                }
            }
        }
        if let Some(view) = view.as_mut().filter(|_| renderer.width() > 0)
            && let Some(area) = renderer.draw(&view.build_frame(&state, start.elapsed()))
        {
            framebuffer.lock().update(&renderer, area);
            let _ = proxy.send_event(WindowMessage::PresenterFrameReady);
        }
    }
}
