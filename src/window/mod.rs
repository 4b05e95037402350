//! The player's native window, which reloads the scene whenever one of its files changes.

mod app;
mod error;
mod framebuffer;
mod input;
mod loading;
mod messages;
mod options;
mod presenter;
mod render_thread;
mod surface;
pub mod thread_pool;

use winit::event_loop::EventLoop;

use self::app::App;
pub use self::error::{WindowError, WindowResult};
pub use self::options::WindowOptions;
pub use self::surface::Backend;

/// Opens the window and runs its event loop until it is closed.
pub fn run(options: WindowOptions) -> WindowResult {
    #[cfg(windows)]
    raise_timer_resolution();
    let event_loop = EventLoop::with_user_event().build();
    let event_loop = event_loop.map_err(|_| WindowError::platform("there is no display"))?;
    let mut app = App::new(options, event_loop.create_proxy());
    event_loop.run_app(&mut app).map_err(WindowError::platform)?;
    app.result
}

/// By default Windows rounds a timeout up to 15.6 ms, which is too coarse to pace frames.
#[cfg(windows)]
fn raise_timer_resolution() {
    #[link(name = "winmm")]
    unsafe extern "system" {
        safe fn timeBeginPeriod(milliseconds: u32) -> u32;
    }
    timeBeginPeriod(1);
}
