//! The inputs that determine a frame.

use glam::DVec2;

use crate::base::colour::Colour;
use crate::base::diagnostic::Occurrence;
use crate::base::symbol::Symbol;
use crate::base::theme::Theme;
use crate::base::ticks::Ticks;
use crate::graphics::Resources;
use crate::timeline::Timeline;
use crate::vm::Program;

/// The read-only inputs of one frame.
#[derive(Clone, Copy)]
pub struct FrameContext<'a> {
    pub program: &'a Program,
    pub resources: &'a Resources,
    /// Indexed by scene.
    pub timelines: &'a [Timeline],
    pub scene: usize,
    /// Relative to the start of the scene.
    pub time: Ticks,
    pub language: usize,
    /// The identity of each space that the viewer has turned, and what that adds to its yaw and pitch.
    pub orbits: &'a [(u64, DVec2)],
}

impl<'a> FrameContext<'a> {
    pub fn timeline(&self) -> &'a Timeline {
        &self.timelines[self.scene]
    }

    pub fn language_tag(&self) -> Symbol {
        self.program.languages[self.language].tag
    }

    pub fn describe_occurrence(&self) -> Occurrence {
        Occurrence {
            scene: self.program.scenes[self.scene].name,
            seconds: self.time.seconds(),
            language: self.language_tag(),
            elements: Vec::new(),
        }
    }

    pub fn theme(&self) -> &'a Theme {
        &self.program.stage.theme
    }

    /// The stage's background, made opaque.
    pub fn background(&self) -> Colour {
        self.theme().background
    }

    /// The default colour of text and outlines.
    pub fn foreground(&self) -> Colour {
        self.theme().foreground
    }
}
