//! The event loop: forwards input to the render thread and presents its frames.

use std::num::NonZeroU32;
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoopProxy};
use winit::window::{CursorIcon, Fullscreen, Window, WindowId};

use super::error::{WindowError, WindowResult};
use super::framebuffer::SharedFramebuffer;
use super::input::{InputState, WindowInput};
use super::messages::{RenderCommand, RenderHandle, Viewport, WindowMessage};
use super::options::WindowOptions;
use super::presenter::PresenterWindow;
use super::render_thread::RenderThread;
use super::surface::{Backend, WindowSurface};
use crate::fs::stderr::print_stderr;
use crate::player::Cursor;

const STARTUP_PERIOD: Duration = Duration::from_millis(250);

pub struct App {
    options: WindowOptions,
    render_thread: Option<JoinHandle<WindowResult>>,
    render_handle: RenderHandle,
    framebuffer: SharedFramebuffer,
    has_new_frame: bool,
    input_state: InputState,
    backend: Option<JoinHandle<Backend>>,
    surface: Option<WindowSurface>,
    presenter: Option<PresenterWindow>,
    stage_size: LogicalSize<f64>,
    frame_interval: Duration,
    is_hidden: bool,
    /// The viewport that was last sent to the render thread.
    sent_viewport: Option<Viewport>,
    /// The time of the first redraw request.
    first_exposed: Option<Instant>,
    pub result: WindowResult,
}

/// Notifies the event loop when the render thread exits, including by a panic.
struct ExitGuard(EventLoopProxy<WindowMessage>);

impl Drop for ExitGuard {
    fn drop(&mut self) {
        let _ = self.0.send_event(WindowMessage::RenderThreadExited);
    }
}

impl App {
    pub fn new(options: WindowOptions, proxy: EventLoopProxy<WindowMessage>) -> Self {
        let ((sender, commands), backend) = (mpsc::channel(), options.backend);
        let (render_handle, framebuffer) =
            (RenderHandle::new(sender), SharedFramebuffer::default());
        let captured = (options.clone(), render_handle.clone(), framebuffer.clone());
        let presenter = options.has_presenter.then(|| PresenterWindow::start(proxy.clone()));
        let presenter_sender = presenter.as_ref().map(|presenter| presenter.sender.clone());
        let run_render_thread = move || {
            let (_exit_guard, (options, render_handle, framebuffer)) =
                (ExitGuard(proxy.clone()), captured);
            RenderThread::new(options, render_handle, proxy, framebuffer, presenter_sender)
                .run(&commands)
        };
        Self {
            render_thread: Some(std::thread::spawn(run_render_thread)),
            backend: Some(std::thread::spawn(move || backend.unwrap_or_else(Backend::detect))),
            options,
            render_handle,
            framebuffer,
            has_new_frame: false,
            input_state: InputState::default(),
            surface: None,
            presenter,
            stage_size: LogicalSize::default(),
            frame_interval: Duration::ZERO,
            is_hidden: false,
            sent_viewport: None,
            first_exposed: None,
            result: Ok(()),
        }
    }

    fn open_window(&mut self, title: String, event_loop: &ActiveEventLoop) -> WindowResult {
        let Some(backend) = self.backend.take() else { return Ok(()) };
        let attributes = Window::default_attributes()
            .with_title(title)
            .with_inner_size(self.stage_size)
            .with_fullscreen(fullscreen_mode(self.options.is_full_screen));
        let window = Arc::new(event_loop.create_window(attributes).map_err(WindowError::platform)?);
        let rate = window.current_monitor().and_then(|monitor| monitor.refresh_rate_millihertz());
        self.frame_interval = Duration::from_secs(1000) / rate.unwrap_or(0).clamp(60_000, 240_000);
        let surface = WindowSurface::new(window, backend.join().unwrap_or(Backend::Softbuffer));
        let surface = self.surface.insert(surface.map_err(WindowError::platform)?);
        if self.options.backend.is_some_and(|requested| requested != surface.backend()) {
            print_stderr(
                "warning: `pixels` has found no graphics adapter, so softbuffer stands in",
            );
        }
        self.send_viewport();
        self.presenter.iter_mut().try_for_each(|presenter| presenter.open(event_loop))
    }

    /// Sends the viewport to the render thread if it has changed.
    fn send_viewport(&mut self) {
        let Some(surface) = &self.surface else { return };
        let viewport = Viewport {
            size: surface.size().filter(|_| !self.is_hidden).map(|size| size.map(NonZeroU32::get)),
            scale_factor: surface.window.scale_factor(),
            is_full_screen: surface.window.fullscreen().is_some(),
            frame_interval: self.frame_interval,
        };
        if self.sent_viewport.replace(viewport) != self.sent_viewport {
            self.render_handle.send(RenderCommand::Viewport(viewport));
        }
    }

    fn handle_message(
        &mut self,
        message: WindowMessage,
        event_loop: &ActiveEventLoop,
    ) -> WindowResult {
        match (message, &mut self.surface) {
            (WindowMessage::StageChanged { title, size }, None) => {
                self.stage_size = size;
                self.open_window(title, event_loop)?;
            }
            (WindowMessage::StageChanged { title, size }, Some(WindowSurface { window, .. })) => {
                window.set_title(&title);
                // Follow the stage size unless the user has resized the window.
                let old = std::mem::replace(&mut self.stage_size, size);
                if old != size && window.inner_size() == old.to_physical(window.scale_factor()) {
                    let _ = window.request_inner_size(size);
                    self.send_viewport();
                }
            }
            (WindowMessage::FrameReady(cursor), Some(surface)) => {
                surface.window.set_cursor(match cursor {
                    Cursor::Arrow => CursorIcon::Default,
                    Cursor::Click => CursorIcon::Pointer,
                    Cursor::Grab => CursorIcon::Grab,
                    Cursor::Grabbing => CursorIcon::Grabbing,
                });
                self.has_new_frame = true;
            }
            (WindowMessage::FullScreen(is_on), Some(WindowSurface { window, .. })) => {
                window.set_fullscreen(fullscreen_mode(is_on));
                self.send_viewport();
            }
            (WindowMessage::PresenterFrameReady, _) => {
                self.presenter.iter_mut().try_for_each(|presenter| presenter.present(false))?
            }
            (WindowMessage::RenderThreadExited, _) => {
                event_loop.exit();
                let ended = self.render_thread.take().map_or(Ok(Ok(())), JoinHandle::join);
                return ended.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            }
            (WindowMessage::FrameReady(_) | WindowMessage::FullScreen(_), None) => {}
        }
        Ok(())
    }

    fn present(&mut self, needs_full_redraw: bool, event_loop: &ActiveEventLoop) {
        // Let the render thread start the next frame while this one is presented.
        if std::mem::take(&mut self.has_new_frame) {
            self.render_handle.send(RenderCommand::FrameConsumed);
        }
        let Some(surface) = self.surface.as_mut().filter(|_| !event_loop.exiting()) else { return };
        let result =
            surface.present(&self.framebuffer, needs_full_redraw).map_err(WindowError::platform);
        self.exit_on_error(result, event_loop);
    }

    fn exit_on_error(&mut self, result: WindowResult, event_loop: &ActiveEventLoop) {
        if result.is_err() {
            self.result = result;
            event_loop.exit();
        }
    }
}

fn fullscreen_mode(is_on: bool) -> Option<Fullscreen> {
    is_on.then_some(Fullscreen::Borderless(None))
}

impl ApplicationHandler<WindowMessage> for App {
    fn resumed(&mut self, _: &ActiveEventLoop) {}

    fn user_event(&mut self, event_loop: &ActiveEventLoop, message: WindowMessage) {
        if !event_loop.exiting() {
            let result = self.handle_message(message, event_loop);
            self.exit_on_error(result, event_loop);
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, id: WindowId, event: WindowEvent) {
        let Some(surface) = self.surface.as_ref().filter(|_| !event_loop.exiting()) else { return };
        if let Some(presenter) = self.presenter.as_mut().filter(|_| id != surface.window.id()) {
            // Keys work in either window.
            match event {
                WindowEvent::KeyboardInput { .. }
                | WindowEvent::ModifiersChanged(_)
                | WindowEvent::Focused(_) => {}
                WindowEvent::CloseRequested | WindowEvent::Destroyed => {
                    return presenter.surface = None;
                }
                WindowEvent::Resized(_) | WindowEvent::ScaleFactorChanged { .. } => {
                    return presenter.send_size();
                }
                WindowEvent::RedrawRequested | WindowEvent::Occluded(false) => {
                    let result = presenter.present(true);
                    return self.exit_on_error(result, event_loop);
                }
                _ => return,
            }
        }
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::Resized(_) | WindowEvent::ScaleFactorChanged { .. } => {
                self.send_viewport()
            }
            WindowEvent::Occluded(is_hidden) => {
                self.is_hidden = is_hidden;
                self.send_viewport();
                // Metal drops a frame that is presented while the window is occluded.
                if !is_hidden {
                    self.present(true, event_loop);
                }
            }
            WindowEvent::RedrawRequested => {
                self.present(true, event_loop);
                self.first_exposed.get_or_insert_with(Instant::now);
            }
            event => {
                let is_new = self
                    .first_exposed
                    .is_none_or(|first_exposed| first_exposed.elapsed() < STARTUP_PERIOD);
                if let Some(input) = self.input_state.translate_event(event, is_new) {
                    // The window manager may have left full-screen mode without an event.
                    if matches!(input, WindowInput::Key { .. }) {
                        self.send_viewport();
                    }
                    self.render_handle.send(RenderCommand::Input(input, Instant::now()));
                }
            }
        }
    }

    /// Frames are presented only here, so that slow presentation cannot starve input events.
    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        self.input_state.end_batch();
        if self.has_new_frame {
            self.present(false, event_loop);
        }
    }

    /// Some platforms require the window to be dropped before the display connection.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        (self.surface, self.presenter) = (None, None);
    }
}
