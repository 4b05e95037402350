//! The paint and the effects with which a node is drawn.

use std::ops::Range;

use crate::graphics::display_list::{Paint, Stroke};
use crate::scene_graph::node::Node;
use crate::schema::Common;
use crate::value::Value;

/// The combined effects of an element and its ancestors.
#[derive(Clone, Copy, Debug)]
pub struct EffectState {
    pub opacity: f64,
    /// The drawn fraction of the outline, and the fraction before it that is not drawn.
    pub drawn: f64,
    pub skipped: f64,
    /// The progress of the `write` effect.
    pub written: f64,
}

impl EffectState {
    pub const NONE: Self = Self { opacity: 1.0, drawn: 1.0, skipped: 0.0, written: 1.0 };

    /// The combined progress of `draw` and `write`.
    pub fn progress(self) -> f64 {
        self.drawn * self.written
    }

    /// The fractions of the outline's length between which it is drawn.
    pub fn get_drawn_range(self) -> Range<f64> {
        self.skipped..self.skipped + self.progress()
    }

    /// The opacity of content that has no outline to trace, and so fades instead.
    pub fn fallback_opacity(self) -> f64 {
        self.opacity * self.drawn * self.written
    }

    /// Multiplies in the effects of `node`, with `fade` as its fade progress.
    pub fn combined_with(self, node: &Node, fade: f64) -> Self {
        let (start, end) = node.get(Common::drawn);
        let (start, end) = (start.clamp(0.0, 1.0), end.clamp(0.0, 1.0));
        Self {
            opacity: self.opacity * node.opacity() * fade,
            drawn: self.drawn * (end - start) * node.reveal.draw,
            skipped: start + (end - start) * self.skipped,
            written: self.written * node.reveal.write,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct ShapeStyle {
    pub fill: Option<Paint>,
    pub stroke: Option<Stroke>,
}

impl ShapeStyle {
    pub fn from_node(node: &Node) -> Self {
        let (paint, width) = (node.get_paint(Common::stroke), node.get(Common::thickness));
        let lengths = node.get(Common::dash).unwrap_or_default().iter().flat_map(Value::as_number);
        let dash: Vec<_> = lengths.map(|length| length.max(0.0)).collect();
        let dash = dash.iter().any(|&length| length > 0.0).then(|| dash.into());
        let stroke = paint.filter(|_| width > 0.0).map(|paint| Stroke { paint, width, dash });
        Self { fill: node.get_paint(Common::fill), stroke }
    }

    pub fn filled(paint: impl Into<Paint>) -> Self {
        Self { fill: Some(paint.into()), stroke: None }
    }

    pub fn stroked(paint: impl Into<Paint>, width: f64) -> Self {
        Self { fill: None, stroke: Some(Stroke::new(paint, width)) }
    }
}
