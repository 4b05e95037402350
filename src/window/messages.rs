//! Messages between the event loop and the render thread.

use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use winit::dpi::LogicalSize;

use super::input::WindowInput;
use super::loading::LoadEvent;
use crate::base::budget::CancelToken;
use crate::player::Cursor;

/// A message to the render thread.
pub enum RenderCommand {
    FilesChanged,
    /// An event from the load task of the given version.
    Load(u64, LoadEvent),
    Input(WindowInput, Instant),
    Viewport(Viewport),
    /// The event loop has handled the last [`WindowMessage::FrameReady`] and can accept another.
    FrameConsumed,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Viewport {
    /// `None` while the window is occluded or has zero size.
    pub size: Option<[u32; 2]>,
    pub scale_factor: f64,
    pub is_full_screen: bool,
    /// The monitor's refresh interval.
    pub frame_interval: Duration,
}

/// A message to the event loop.
pub enum WindowMessage {
    /// The first such message opens the window.
    StageChanged {
        title: String,
        size: LogicalSize<f64>,
    },
    FrameReady(Cursor),
    PresenterFrameReady,
    FullScreen(bool),
    RenderThreadExited,
}

/// Sends commands to the render thread, and interrupts its current work if necessary.
#[derive(Clone)]
pub struct RenderHandle {
    sender: Sender<RenderCommand>,
    interruption: Arc<Mutex<Interruption>>,
}

#[derive(Default)]
struct Interruption {
    /// Cancels the script or frame that the render thread is evaluating.
    cancel: CancelToken,
    /// The number of interrupting commands that are still queued.
    pending_count: usize,
}

impl RenderHandle {
    pub fn new(sender: Sender<RenderCommand>) -> Self {
        Self { sender, interruption: Arc::default() }
    }

    pub fn send(&self, command: RenderCommand) {
        if command.is_interrupting() {
            let mut interruption = self.lock_interruption();
            interruption.pending_count += 1;
            interruption.cancel.cancel();
        }
        let _ = self.sender.send(command);
    }

    /// Marks `command` as received and returns the cancel token for the work that follows.
    pub fn acknowledge(&self, command: &RenderCommand) -> CancelToken {
        let mut interruption = self.lock_interruption();
        if command.is_interrupting() {
            interruption.pending_count -= 1;
            if interruption.pending_count == 0 {
                interruption.cancel = CancelToken::default();
            }
        }
        interruption.cancel.clone()
    }

    fn lock_interruption(&self) -> MutexGuard<'_, Interruption> {
        self.interruption.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl RenderCommand {
    /// A file change, a completed load and the Esc key cancel a long script or frame.
    fn is_interrupting(&self) -> bool {
        match self {
            Self::Input(input, _) => input.is_escape(),
            other => matches!(other, Self::FilesChanged | Self::Load(_, LoadEvent::Loaded(..))),
        }
    }
}
