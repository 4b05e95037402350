//! The mouse or a finger: clicks, drags, sliders and the timeline bar. Points are on the stage.

use kurbo::Point;

use super::Player;
use super::orbit::OrbitDrag;
use crate::base::ticks::Ticks;
use crate::player::overlay::bar::{self, Layout};
use crate::player::overlay::message;
use crate::scene_graph::hit_test::{self, DragHandle, HitTarget};
use crate::timeline::input::InputEvent;

const BAR_DISPLAY_TIME: Ticks = Ticks::from_seconds(2.0);
const BAR_FADE_TIME: Ticks = Ticks::from_seconds(0.25);

/// The pointer's cursor icon.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Cursor {
    #[default]
    Arrow,
    Click,
    Grab,
    Grabbing,
}

#[derive(Default)]
pub(super) struct Pointer {
    pub position: Option<Point>,
    /// Motion events are coalesced and applied once per frame.
    has_moved: bool,
    gesture: Option<Gesture>,
    cursor: Cursor,
    /// The clock time at which the bar has faded out.
    bar_until: Ticks,
}

enum Gesture {
    Scrub,
    /// The scene index, the dragged handle, and the last input that the drag produced.
    Drag(usize, DragHandle, Option<InputEvent>),
    Orbit(OrbitDrag),
}

/// What lies under the pointer.
enum HitResult {
    Message,
    TakeoverNotice,
    Bar(bar::Part),
    Element(HitTarget),
    Stage,
}

impl Pointer {
    pub fn bar_opacity(&self, now: Ticks) -> f64 {
        1.0 - now.fraction(self.bar_until - BAR_FADE_TIME, self.bar_until)
    }

    /// When the bar next looks different.
    pub fn next_bar_change(&self, now: Ticks) -> Ticks {
        let is_settled = now >= self.bar_until || self.bar_until == Ticks::NEVER;
        if is_settled { Ticks::NEVER } else { self.bar_until - BAR_FADE_TIME }
    }
}

impl Player {
    pub fn cursor(&self) -> Cursor {
        self.pointer.cursor
    }

    pub fn pointer_moved(&mut self, to: Point) {
        self.pointer.has_moved |= self.pointer.position.replace(to) != Some(to);
    }

    pub fn pointer_left(&mut self) {
        if self.pointer.gesture.is_none() {
            self.pointer.position = None;
            self.pointer.bar_until = self.pointer.bar_until.min(self.now + BAR_FADE_TIME);
        }
    }

    pub fn pointer_pressed(&mut self, position: Point) {
        self.pointer.position = Some(position);
        if std::mem::take(&mut self.shows_help) && self.overlays.help {
            return;
        }
        let scene = self.session.playhead().scene;
        match self.hit_test(position) {
            HitResult::Message => (self.load_message, self.playback_error) = (None, None),
            HitResult::TakeoverNotice | HitResult::Bar(bar::Part::Play) => self.toggle_playback(),
            HitResult::Bar(bar::Part::Language) => self.set_language(self.session.language + 1),
            HitResult::Bar(bar::Part::Track) => {
                (self.pointer.gesture, self.is_scrubbing) = (Some(Gesture::Scrub), true)
            }
            HitResult::Element(HitTarget { click, handle }) => {
                click.into_iter().for_each(|event| self.click_event(event));
                self.pointer.gesture = handle.map(|handle| Gesture::Drag(scene, handle, None));
            }
            HitResult::Stage => match self.find_orbit_drag(position) {
                Some(drag) => self.pointer.gesture = Some(Gesture::Orbit(drag)),
                None => self.click_stage(),
            },
        }
        self.pointer.has_moved |= self.pointer.gesture.is_some();
        self.apply_pointer_motion();
    }

    pub fn pointer_released(&mut self) {
        self.apply_pointer_motion();
        if let Some(Gesture::Orbit(OrbitDrag { has_moved: false, .. })) = self.pointer.gesture {
            self.click_stage();
        }
        self.pointer.has_moved = self.pointer.gesture.take().is_some();
        self.set_scrubbing(false);
    }

    pub(super) fn apply_pointer_motion(&mut self) {
        let has_moved = std::mem::take(&mut self.pointer.has_moved);
        let Some(position) = self.pointer.position.filter(|_| has_moved) else { return };
        let (builder, scene) = (self.overlay_builder(), self.session.playhead().scene);
        let layout = Layout::new(&builder, &self.session);
        let is_over_bar = layout.part_at(builder.to_overlay(position)).is_some();
        let (cursor, bar_until) = match &mut self.pointer.gesture {
            Some(Gesture::Scrub) => {
                self.seek(layout.time_at(builder.to_overlay(position).x));
                (Cursor::Click, Ticks::NEVER)
            }
            Some(Gesture::Drag(drag_scene, handle, last)) if *drag_scene == scene => {
                let event = handle
                    .value_at(position)
                    .and_then(|value| self.session.create_assignment(&handle.place, value));
                let is_new = |event: &InputEvent| match (&*last, event) {
                    (Some(InputEvent::SetVariable(.., old)), InputEvent::SetVariable(.., new)) => {
                        !old.shallow_equals(new)
                    }
                    _ => true,
                };
                if let Some(event) = event.filter(is_new) {
                    *last = Some(event.clone());
                    self.apply_input(event);
                }
                (Cursor::Grabbing, Ticks::ZERO)
            }
            Some(Gesture::Orbit(drag)) => {
                let mut drag = *drag;
                self.apply_orbit_drag(&mut drag, position);
                self.pointer.gesture = Some(Gesture::Orbit(drag));
                (Cursor::Grabbing, Ticks::ZERO)
            }
            _ => match self.hit_test(position) {
                HitResult::Bar(_) => (Cursor::Click, Ticks::NEVER),
                // Hide the bar when it covers an interactive element under the pointer.
                HitResult::Element(target) => (
                    if target.handle.is_some() { Cursor::Grab } else { Cursor::Click },
                    if is_over_bar { Ticks::ZERO } else { self.now + BAR_DISPLAY_TIME },
                ),
                HitResult::Message | HitResult::TakeoverNotice => {
                    (Cursor::Click, self.now + BAR_DISPLAY_TIME)
                }
                HitResult::Stage => (
                    if self.can_orbit() { Cursor::Grab } else { Cursor::Arrow },
                    self.now + BAR_DISPLAY_TIME,
                ),
            },
        };
        (self.pointer.cursor, self.pointer.bar_until) = (cursor, bar_until);
    }

    fn hit_test(&mut self, position: Point) -> HitResult {
        self.refresh_frame();
        let mut builder = self.overlay_builder();
        let point = builder.to_overlay(position);
        if let Some(current) = self.current_message().filter(|_| self.overlays.messages)
            && message::draw(&mut builder, &current.text, current.is_error).contains(point)
        {
            return HitResult::Message;
        }
        if self.draw_takeover_notice(&mut builder).is_some_and(|bounds| bounds.contains(point)) {
            return HitResult::TakeoverNotice;
        }
        let layout = Layout::new(&builder, &self.session);
        let part = layout.part_at(point).filter(|_| self.overlays.bar);
        match (part, self.find_target(position)) {
            (Some(part), target) if target.is_none() || layout.is_at_bottom_edge(point) => {
                HitResult::Bar(part)
            }
            (_, target) => target.map_or(HitResult::Stage, HitResult::Element),
        }
    }

    /// The element that a press at `position` would click or drag.
    pub fn find_target(&mut self, position: Point) -> Option<HitTarget> {
        let min_size = self.min_target_size;
        self.query_frame(|geometry| hit_test::find_target(geometry, position, min_size))?
    }

    /// A press beside an interactive element is probably a miss, so it must not end a `pause`.
    fn click_stage(&mut self) {
        let tree = self.cached_frame.frame().map(|frame| &frame.scene.tree);
        if tree.is_none_or(|tree| hit_test::list_interactive(tree).is_empty()) {
            self.resume();
        }
    }
}
