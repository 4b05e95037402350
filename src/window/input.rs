//! Translates winit events to player input.

use kurbo::Point;
use rustc_hash::FxHashMap;
use winit::dpi::PhysicalPosition;
use winit::event::{ElementState, KeyEvent, MouseButton, Touch, TouchPhase, WindowEvent};
use winit::keyboard::{Key, KeyCode, ModifiersState, PhysicalKey};

use crate::player::Player;

/// A key or pointer event. Points are in window pixels.
pub enum WindowInput {
    /// `fallback` applies if nothing is bound to `name`.
    Key {
        name: String,
        fallback: Option<String>,
    },
    Pressed(Point),
    Moved(Point),
    Released,
    Left,
}

impl WindowInput {
    pub fn is_escape(&self) -> bool {
        matches!(self, Self::Key { name, .. } if name == "Escape")
    }

    /// Returns whether the player handled the input.
    pub fn dispatch_to(self, player: &mut Player) -> bool {
        match self {
            Self::Key { name, fallback } => {
                return player.press_key(&name)
                    || fallback.is_some_and(|name| player.press_key(&name));
            }
            Self::Pressed(at) => player.pointer_pressed(player.to_stage(at)),
            Self::Moved(to) => player.pointer_moved(player.to_stage(to)),
            Self::Released => player.pointer_released(),
            Self::Left => player.pointer_left(),
        }
        true
    }
}

#[derive(Default)]
pub struct InputState {
    key_states: FxHashMap<PhysicalKey, KeyState>,
    modifiers: ModifiersState,
    mouse: Option<PhysicalPosition<f64>>,
}

/// On focus, winit emits synthetic presses for the keys that are down. It then reports the next
/// event of such a key as a press, whether it is an auto-repeat or a real press that was queued.
#[derive(Clone, Copy, PartialEq)]
enum KeyState {
    /// A synthetic press arrived in the current batch of events.
    Synthetic,
    /// A press followed in the same batch. It was real if no repeat precedes the release.
    Ambiguous,
    Down,
}

impl InputState {
    /// Ends a batch of events.
    pub fn end_batch(&mut self) {
        self.key_states
            .values_mut()
            .filter(|key_states| **key_states == KeyState::Synthetic)
            .for_each(|key_states| *key_states = KeyState::Down);
    }

    /// While the window `is_new`, the first cursor position is not treated as a movement.
    pub fn translate_event(&mut self, event: WindowEvent, is_new: bool) -> Option<WindowInput> {
        let point = |at: PhysicalPosition<f64>| Point::new(at.x, at.y);
        match event {
            WindowEvent::KeyboardInput { event, is_synthetic, .. } => {
                let physical_key = event.physical_key;
                let name = self.translate_key(event, is_synthetic)?;
                let fallback = get_us_layout_name(physical_key).filter(|_| !name.is_ascii());
                Some(WindowInput::Key { name, fallback })
            }
            WindowEvent::ModifiersChanged(modifiers) => {
                self.modifiers = modifiers.state();
                None
            }
            WindowEvent::Focused(false) => {
                self.key_states.clear();
                None
            }
            WindowEvent::CursorMoved { position, .. } => {
                let last = self.mouse.replace(position);
                let has_moved = last.map_or(!is_new, |last| last != position);
                has_moved.then(|| WindowInput::Moved(point(position)))
            }
            WindowEvent::CursorLeft { .. } => Some(WindowInput::Left),
            WindowEvent::MouseInput { button: MouseButton::Left, state, .. } => {
                let pressed = self.mouse.filter(|_| state == ElementState::Pressed);
                Some(pressed.map_or(WindowInput::Released, |at| WindowInput::Pressed(point(at))))
            }
            WindowEvent::Touch(Touch { phase, location, .. }) => Some(match phase {
                TouchPhase::Started => WindowInput::Pressed(point(location)),
                TouchPhase::Moved => WindowInput::Moved(point(location)),
                TouchPhase::Ended | TouchPhase::Cancelled => WindowInput::Released,
            }),
            _ => None,
        }
    }

    /// Returns the name of a newly pressed key, unless a modifier other than Shift is held.
    fn translate_key(&mut self, event: KeyEvent, is_synthetic: bool) -> Option<String> {
        let previous = self.key_states.remove(&event.physical_key);
        let is_press = match event.state {
            ElementState::Released => previous == Some(KeyState::Ambiguous),
            ElementState::Pressed => {
                let next = match previous {
                    _ if is_synthetic => KeyState::Synthetic,
                    Some(KeyState::Synthetic) if !event.repeat => KeyState::Ambiguous,
                    _ => KeyState::Down,
                };
                self.key_states.insert(event.physical_key, next);
                previous.is_none() && !event.repeat
            }
        };
        let is_shortcut = !self.modifiers.difference(ModifiersState::SHIFT).is_empty();
        match event.logical_key {
            _ if !is_press || is_synthetic || is_shortcut => None,
            Key::Character(typed) => Some(typed.to_string()),
            Key::Named(named) => Some(format!("{named:?}").replace("Arrow", "")),
            Key::Unidentified(_) | Key::Dead(_) => None,
        }
    }
}

/// The letter, digit, comma or full stop that `key` types on a US layout.
fn get_us_layout_name(key: PhysicalKey) -> Option<String> {
    match key {
        PhysicalKey::Code(KeyCode::Comma) => Some(",".into()),
        PhysicalKey::Code(KeyCode::Period) => Some(".".into()),
        PhysicalKey::Code(code) => {
            let code = format!("{code:?}");
            code.strip_prefix("Key").or(code.strip_prefix("Digit")).map(Into::into)
        }
        PhysicalKey::Unidentified(_) => None,
    }
}
