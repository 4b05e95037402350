//! An open presentation: its player, and the framebuffer that the page copies to its canvas.

use kurbo::Point;

use super::metadata::{describe_presentation, to_text_runs};
use super::protocol::{FrameState, PointerPhase, PointerPosition, TargetKind, Viewport};
use crate::base::budget::Budget;
use crate::base::diagnostic::Result;
use crate::base::rich_text::RichText;
use crate::base::ticks::Ticks;
use crate::player::{
    Cursor, HostRequest, OverlayOptions, PlaybackSession, Player, Presentation, captions, keys,
};
use crate::render::cpu::CpuRenderer;
use crate::scene_graph::FrameContext;

pub struct PlayerView {
    pub player: Player,
    renderer: CpuRenderer,
    /// The language of the last `Metadata` sent to the script.
    metadata_language: usize,
}

impl PlayerView {
    pub fn new(presentation: Presentation) -> Self {
        let mut player = Player::new(PlaybackSession::new(presentation), Ticks::ZERO);
        player.overlays = OverlayOptions {
            captions: false,
            bar: false,
            help: false,
            messages: false,
            rejections: true,
        };
        player.set_paused(true);
        Self { player, renderer: CpuRenderer::new(0, 0), metadata_language: 0 }
    }

    /// Presses the key `name`, or else fires the event `name`.
    pub fn press(&mut self, name: &str) -> Result<()> {
        if !self.player.press_key(name) {
            let session = self.player.session();
            let (program, scene) = (&session.presentation.program, session.playhead().scene);
            let event = keys::parse_input(name, program, scene)?;
            self.player.apply_input(event);
        }
        Ok(())
    }

    pub fn fire_event(&mut self, index: usize) {
        if let Some(binding) = self.player.session().bindings().into_iter().nth(index) {
            self.player.apply_input(binding.event);
        }
    }

    /// `index` counts from the first scene that plays.
    pub fn choose_scene(&mut self, index: usize) {
        if let Some(scene) = self.player.session().presentation.scenes.clone().nth(index) {
            self.player.choose_scene(scene);
        }
    }

    pub fn handle_pointer(&mut self, phase: PointerPhase, position: &PointerPosition) {
        let point = self.locate_pointer(position);
        match phase {
            PointerPhase::Down => self.player.pointer_pressed(point),
            PointerPhase::Move => self.player.pointer_moved(point),
            PointerPhase::Up => self.player.pointer_released(),
        }
    }

    pub fn find_target(&mut self, position: &PointerPosition) -> Option<TargetKind> {
        let point = self.locate_pointer(position);
        let Some(target) = self.player.find_target(point) else {
            return self.player.can_orbit().then_some(TargetKind::Drag);
        };
        Some(if target.handle.is_some() { TargetKind::Drag } else { TargetKind::Click })
    }

    /// Sets the player's target size, and returns the pointer's position on the stage.
    fn locate_pointer(&mut self, position: &PointerPosition) -> Point {
        let pixel = Point::new(position.x, position.y);
        let point = self.player.to_stage(pixel);
        self.player.min_target_size =
            point.distance(self.player.to_stage(pixel + (position.min_target_size, 0.0)));
        point
    }

    pub fn render(&mut self, viewport: &Viewport, now: Ticks) -> FrameState {
        let dirty_rect = self.render_pixels(viewport);
        let Self { player, renderer, metadata_language } = self;
        let (requests, caption) = (player.take_requests(), player.caption());
        let playback_action = player.playback_action();
        let (session, rejection) = (player.session(), player.rejection_reason());
        let context = session.frame_context();
        let previous_language = std::mem::replace(metadata_language, session.language);
        FrameState {
            metadata: (previous_language != session.language)
                .then(|| describe_presentation(session)),
            pixels_address: renderer.pixels().as_ptr().expose_provenance(),
            dirty_rect,
            next_frame_delay: player.next_frame_time().map(|due| 1000.0 * (due - now).seconds()),
            scene: session.playhead().scene - session.presentation.scenes.start,
            time: session.elapsed().seconds(),
            is_advancing: !player.is_paused()
                && session.active_wait_point().is_none()
                && session.playhead().time < session.timeline().length,
            playback_action,
            shows_help: player.shows_help,
            caption: to_text_runs(caption.as_ref(), context),
            rejection: to_text_runs(rejection.as_ref(), context),
            caption_offset: rejection
                .filter(|_| viewport.draws_rejection)
                .map_or(0.0, |reason| measure_rejection(&reason, context)),
            rings_bell: requests.contains(&HostRequest::Bell),
            toggles_fullscreen: requests
                .iter()
                .any(|request| matches!(request, HostRequest::FullScreen(_))),
            cursor: match player.cursor() {
                Cursor::Arrow => "",
                Cursor::Click => "pointer",
                Cursor::Grab => "grab",
                Cursor::Grabbing => "grabbing",
            },
            error: player.message().map(String::from),
        }
    }

    /// Returns the rectangle of pixels that changed.
    fn render_pixels(&mut self, viewport: &Viewport) -> Option<[u32; 4]> {
        let &Viewport { width, height, pixel_ratio, is_fullscreen, draws_rejection } = viewport;
        if (self.renderer.width(), self.renderer.height()) != (width, height) {
            self.renderer = CpuRenderer::new(width, height);
        }
        self.player.is_full_screen = is_fullscreen;
        self.player.overlays.rejections = draws_rejection;
        self.player.resize(width, height, pixel_ratio);
        let dirty = self.renderer.draw(self.player.frame());
        dirty.map(|rect| [rect.x, rect.y, rect.width, rect.height])
    }
}

/// The height, in stage pixels, of the box that displays `reason`, including its margin.
fn measure_rejection(reason: &RichText, context: FrameContext) -> f64 {
    let block = captions::typeset_caption(reason, context, &mut Budget::default());
    block.map_or(0.0, |block| (block.size.height + 0.7) * context.program.stage.captions.font_size)
}
