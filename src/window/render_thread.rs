//! The render thread, which keeps slow scripts and frames from blocking the event loop.

use std::sync::mpsc::{Receiver, Sender};
use std::time::{Duration, Instant};

use winit::dpi::LogicalSize;
use winit::event_loop::EventLoopProxy;

use super::error::{WindowError, WindowResult};
use super::framebuffer::SharedFramebuffer;
use super::input::WindowInput;
use super::loading::{LoadEvent, LoadTask};
use super::messages::{RenderCommand, RenderHandle, Viewport, WindowMessage};
use super::options::WindowOptions;
use super::presenter::{self, AudienceState, PresenterCommand};
use super::thread_pool;
use crate::base::budget::CancelToken;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Severity};
use crate::base::limits::IMAGE_SIDE;
use crate::base::source::Sources;
use crate::base::ticks::Ticks;
use crate::device::SoundOutput;
use crate::fs::scene_files::SceneFiles;
use crate::fs::stderr::{print_diagnostic, print_stderr};
use crate::fs::watch::FileWatcher;
use crate::player::{HostRequest, PlaybackSession, Player, Selection};
use crate::render::cpu::CpuRenderer;

/// How long to wait for the first load, so that the window can open at the stage's size.
const OPEN_TIMEOUT: Duration = Duration::from_millis(500);
/// While an error is displayed, key presses and clicks older than this are discarded.
const STALE_INPUT_AGE: Duration = Duration::from_secs(1);

pub struct RenderThread {
    options: WindowOptions,
    handle: RenderHandle,
    window: EventLoopProxy<WindowMessage>,
    watcher: FileWatcher,
    /// Cancels the loading and checking of the current version.
    load_cancel: CancelToken,
    version: u64,
    /// The revision that is playing; `None` until one has loaded.
    files: Option<SceneFiles>,
    /// The diagnostics already reported for the current version.
    diagnostics: Vec<Diagnostic>,
    player: Player,
    renderer: CpuRenderer,
    framebuffer: SharedFramebuffer,
    presenter: Option<Sender<PresenterCommand>>,
    next_presenter_update: Instant,
    viewport: Option<Viewport>,
    /// Provides the player's clock, which starts when the window opens.
    sound: Option<SoundOutput>,
    /// When the displayed frame becomes outdated.
    redraw_at: Option<Instant>,
    /// The earliest time for the next frame, according to the refresh rate.
    next_frame_slot: Instant,
    is_frame_consumed: bool,
    /// Whether [`WindowMessage::StageChanged`] has been sent, which opens the window.
    is_stage_sent: bool,
    should_quit: bool,
}

impl RenderThread {
    pub fn new(
        options: WindowOptions,
        handle: RenderHandle,
        window: EventLoopProxy<WindowMessage>,
        framebuffer: SharedFramebuffer,
        presenter: Option<Sender<PresenterCommand>>,
    ) -> Self {
        let watcher_handle = handle.clone();
        let watcher = FileWatcher::start(&options.file, options.root.as_deref(), move || {
            watcher_handle.send(RenderCommand::FilesChanged)
        });
        let mut player = Player::new(PlaybackSession::blank(), Ticks::ZERO);
        player.set_paused(options.is_paused);
        Self {
            options,
            handle,
            window,
            watcher,
            load_cancel: CancelToken::default(),
            version: 0,
            files: None,
            diagnostics: Vec::new(),
            player,
            renderer: CpuRenderer::new(0, 0),
            framebuffer,
            presenter,
            next_presenter_update: Instant::now(),
            viewport: None,
            sound: None,
            redraw_at: None,
            next_frame_slot: Instant::now(),
            is_frame_consumed: true,
            is_stage_sent: false,
            should_quit: false,
        }
    }

    /// Plays until the viewer quits.
    pub fn run(mut self, commands: &Receiver<RenderCommand>) -> WindowResult {
        self.load();
        let open_deadline = Instant::now() + OPEN_TIMEOUT;
        while !self.should_quit {
            let next = if self.is_stage_sent { self.next_frame() } else { Some(open_deadline) };
            let next = next.into_iter().chain(self.next_sound_update());
            let next =
                next.chain(self.presenter.as_ref().map(|_| self.next_presenter_update)).min();
            match commands.recv_timeout(next.map_or(Duration::MAX, |next| next - Instant::now())) {
                // Handle all pending commands before rendering one frame.
                Ok(first) => {
                    let pending = Vec::from_iter(std::iter::once(first).chain(commands.try_iter()));
                    pending.into_iter().try_for_each(|command| self.handle_command(command))?;
                }
                Err(_) if !self.is_stage_sent && open_deadline <= Instant::now() => {
                    self.send_stage()
                }
                Err(_) => {}
            }
            self.update_sound();
            self.update_presenter();
            if !self.should_quit && self.next_frame().is_some_and(|next| next <= Instant::now()) {
                self.render_frame();
            }
            self.handle_player_requests();
        }
        Ok(())
    }

    fn next_frame(&self) -> Option<Instant> {
        self.viewport?.size?;
        Some(self.redraw_at.filter(|_| self.is_frame_consumed)?.max(self.next_frame_slot))
    }

    fn next_sound_update(&self) -> Option<Instant> {
        Some(self.sound.as_ref()?.clock.to_instant(self.player.next_sound_update_time()?))
    }

    fn update_sound(&mut self) {
        if self.next_sound_update().is_some_and(|next| next <= Instant::now()) {
            self.tick();
        }
        if let (Some(sound), Some(files)) = (&self.sound, &self.files) {
            sound.execute(self.player.take_sound_commands(), files);
        }
    }

    fn update_presenter(&mut self) {
        if let Some(presenter) = self.presenter.clone()
            && self.next_presenter_update <= Instant::now()
        {
            self.next_presenter_update = Instant::now() + presenter::UPDATE_INTERVAL;
            // An occluded window renders no frames, which would otherwise advance the playhead.
            self.tick();
            let update = PresenterCommand::Update(AudienceState::new(self.player.session()));
            let _ = presenter.send(update);
        }
    }

    fn reload_presenter(&mut self) {
        let Some(presenter) = &self.presenter else { return };
        let presentation = &self.player.session().presentation;
        let (program, resources) = (presentation.program.clone(), presentation.resources.clone());
        let selection = Selection { scene: self.options.scene.clone(), ..Selection::default() };
        let _ = presenter.send(PresenterCommand::Load(program, resources, selection));
        self.next_presenter_update = Instant::now();
    }

    fn handle_command(&mut self, command: RenderCommand) -> WindowResult {
        // Tick with the old token first, or an infinite loop could restart before the interrupt.
        self.tick();
        self.player.set_cancel(&self.handle.acknowledge(&command));
        match command {
            RenderCommand::FilesChanged => self.load(),
            RenderCommand::Load(version, _) if version != self.version => {}
            RenderCommand::Load(_, LoadEvent::UsageError(error)) => {
                return Err(WindowError::InvalidOption(error));
            }
            RenderCommand::Load(_, LoadEvent::Diagnostics(diagnostics, sources)) => {
                self.report_diagnostics(diagnostics, &sources)
            }
            RenderCommand::Load(_, LoadEvent::Counterexamples(counterexamples)) => {
                self.player.set_counterexamples(counterexamples)
            }
            RenderCommand::Load(_, LoadEvent::Loaded(session, files)) => {
                self.player.set_counterexamples(Vec::new());
                self.install_session(*session, files)
            }
            RenderCommand::Load(_, LoadEvent::ClipsPrepared(session)) => {
                let sources = session.presentation.program.sources.clone();
                self.player.reload(*session);
                self.reload_presenter();
                self.player.show_diagnostics(&self.diagnostics, &sources);
            }
            RenderCommand::Input(input, timestamp) => {
                // Each queued press would run into the same limit again.
                let is_stale =
                    timestamp.elapsed() > STALE_INPUT_AGE && self.player.message().is_some();
                let was_muted = self.player.is_muted();
                let is_press = matches!(input, WindowInput::Key { .. } | WindowInput::Pressed(_));
                if is_stale && is_press && !input.is_escape()
                    || !input.dispatch_to(&mut self.player)
                {
                    return Ok(());
                }
                if !was_muted && self.player.is_muted() {
                    self.sound.iter().for_each(SoundOutput::stop_all);
                }
            }
            RenderCommand::Viewport(viewport) => {
                self.sound.get_or_insert_with(SoundOutput::start);
                self.player.is_full_screen = viewport.is_full_screen;
                self.viewport = Some(viewport);
            }
            RenderCommand::FrameConsumed => {
                self.is_frame_consumed = true;
                return Ok(());
            }
        }
        self.handle_player_requests();
        self.redraw_at = Some(Instant::now());
        Ok(())
    }

    fn send_to_window(&self, message: WindowMessage) {
        let _ = self.window.send_event(message);
    }

    fn load(&mut self) {
        std::mem::take(&mut self.load_cancel).cancel();
        self.version += 1;
        self.diagnostics.clear();
        let load = LoadTask {
            options: self.options.clone(),
            files: self.watcher.open(),
            snapshot: self.files.is_some().then(|| self.player.session().snapshot()),
            clips: self.player.session().presentation.resources.clips().clone(),
            is_first: self.version == 1,
            cancel: self.load_cancel.clone(),
        };
        let (handle, version) = (self.handle.clone(), self.version);
        std::thread::spawn(move || {
            load.run(|event| handle.send(RenderCommand::Load(version, event)))
        });
    }

    fn install_session(&mut self, session: PlaybackSession, files: SceneFiles) {
        if self.files.replace(files).is_some() {
            self.player.reload(session);
        } else {
            self.player.replace_session(session);
        }
        self.reload_presenter();
        if self.version > 1 {
            print_stderr(format_args!("reloaded {}", self.options.file.display()));
        }
        self.next_frame_slot = Instant::now();
        self.send_stage();
    }

    fn report_diagnostics(&mut self, mut new_diagnostics: Vec<Diagnostic>, sources: &Sources) {
        new_diagnostics
            .retain(|new| new.severity != Severity::Note && !self.diagnostics.contains(new));
        new_diagnostics.iter().for_each(|diagnostic| print_diagnostic(diagnostic, sources));
        // Show warnings in the window only after a reload, not to an audience on first open.
        // A missing voice is the exception, because it explains the silence.
        new_diagnostics.retain(|diagnostic| {
            diagnostic.is_error()
                || self.version > 1
                || diagnostic.code == DiagnosticCode::MissingVoice
        });
        if !new_diagnostics.is_empty() {
            self.diagnostics.extend(new_diagnostics);
            self.player.show_diagnostics(&self.diagnostics, sources);
        }
        if !self.is_stage_sent {
            self.send_stage();
        }
    }

    fn send_stage(&mut self) {
        self.is_stage_sent = true;
        let session = self.player.session();
        let stage = &session.presentation.program.stage;
        let name = self.options.file.file_name().unwrap_or_default().to_string_lossy();
        let title = stage.title.as_ref().map(|title| title.source(session.language));
        let title = format!("{name} - {}", title.unwrap_or("Canal"));
        let shrink = (f64::from(IMAGE_SIDE / 4) / stage.size.max_element()).min(1.0);
        let size = (stage.size * shrink).ceil();
        self.send_to_window(WindowMessage::StageChanged {
            title: title.replace(char::is_control, " "),
            size: LogicalSize::new(size.x, size.y),
        });
    }

    fn tick(&mut self) {
        if let Some(sound) = &self.sound {
            self.player.tick(sound.clock.now());
        }
    }

    fn render_frame(&mut self) {
        let (Some(viewport), now) = (self.viewport, Instant::now()) else { return };
        let Some([width, height]) = viewport.size else { return };
        if (self.renderer.width(), self.renderer.height()) != (width, height) {
            self.renderer =
                CpuRenderer::with_executor(width, height, thread_pool::create_executor());
        }
        self.tick();
        self.player.resize(width, height, viewport.scale_factor);
        if let Some(area) = self.renderer.draw(self.player.frame()) {
            self.framebuffer.lock().update(&self.renderer, area);
        }
        self.is_frame_consumed = false;
        self.send_to_window(WindowMessage::FrameReady(self.player.cursor()));
        let due = self.sound.as_ref().zip(self.player.next_frame_time());
        self.redraw_at = due.map(|(sound, time)| sound.clock.to_instant(time));
        // Keep a steady cadence, but do not catch up after a slow frame.
        self.next_frame_slot = (self.next_frame_slot + viewport.frame_interval)
            .clamp(now, now + viewport.frame_interval);
    }

    fn handle_player_requests(&mut self) {
        for request in self.player.take_requests() {
            match request {
                HostRequest::Bell => self.sound.iter().for_each(SoundOutput::ring_bell),
                HostRequest::Quit => self.should_quit = true,
                HostRequest::FullScreen(is_on) => {
                    self.send_to_window(WindowMessage::FullScreen(is_on))
                }
                HostRequest::ReportError(error)
                    if self.diagnostics.iter().any(|reported| reported.span == error.span) => {}
                HostRequest::ReportError(error) => {
                    print_diagnostic(&error, &self.player.session().presentation.program.sources);
                }
            }
        }
    }
}
