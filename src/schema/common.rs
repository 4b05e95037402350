//! The property groups that the scene graph itself reads.

use super::properties;

properties! {
    /// The properties of every element.
    pub struct Common {
        /// Where its local (0, 0) stands in its parent.
        at: Point = (0.0, 0.0), position;
        /// Its turn about `origin`, anticlockwise.
        rotate: Angle = 0.0;
        /// Its enlargement about `origin`.
        scale: Size = (1.0, 1.0);
        /// Applied about `origin`, after `scale` and `rotate`.
        transform: Affine;
        /// The local point that it turns about: by default its barycentre, or (0, 0) for a group.
        origin: Point, position;
        /// A shift in pixels, even inside a plot.
        offset: Point = (0.0, 0.0);
        /// From 0, unseen, to 1.
        opacity: Number = 1.0;
        /// It covers its siblings on lower layers.
        layer: Integer = 0.0;
        /// The colour or gradient inside.
        fill: Paint, inherited;
        /// The colour or gradient of the outline.
        stroke: Paint, inherited;
        /// The width of the outline, in pixels. A list of widths tapers along it.
        thickness: Thickness = 2.0, inherited, non_negative;
        /// The outline's lengths on and off, as in `[10, 8]`.
        dash: Dash, inherited;
        /// How much of its outline is drawn, from 0 to 1, or which part, as in `0.2..0.4`.
        drawn: Portion = 1.0;
        /// A drop shadow. The record's fields are optional: `{ offset: (0, -5), blur: 14, colour: #00000059 }`.
        shadow: Shadow = false;
        /// The radius of a halo in its own colours, in pixels.
        glow: Number = 0.0, non_negative;
        /// The radius by which it is blurred, in pixels.
        blur: Number = 0.0, non_negative;
        /// Whether it ignores the camera.
        fixed: Bool = false, keep_variants;
        /// It is scaled evenly until its box, before `scale` and `rotate`, just fits this size.
        fit: SizeLimit;
        /// Like `fit`, but it is only ever shrunk.
        max_size: SizeLimit;
        /// A motion that runs from the scene's start, or only `while` a condition holds.
        motion: Motion;
        /// The event that a click on it fires.
        click: Event;
        /// A vector `var` that the viewer sets by dragging it.
        drag: Variable;
        /// How it appears in a step.
        enter: Effect = fade;
        /// How it disappears in a step.
        exit: Effect = fade;
        /// How long into a step it waits before it changes.
        delay: Time = 0.0;
        /// The route between two values of `at` in a step: `arc(angle)`, or `(a, b) => [points]`.
        via: Route;
    }
}

properties! {
    /// The properties of elements that display text, or pass a font to their children.
    pub struct Font {
        /// The size of text, in pixels. Unless it is given, plots, sliders and machine views choose
        /// their own.
        font_size: Number = 28.0, inherited, non_negative;
        /// The name of a font family, or the path of a `.ttf` or `.otf` file. Inter and JetBrains Mono
        /// are built in.
        font: Text, inherited;
        /// How bold text is, from 100 to 900.
        weight: Weight = normal, inherited;
        /// Whether text is upright or italic.
        font_style: Options(&["normal", "italic"]) = normal, inherited;
        /// The distance between the lines of a text, as a multiple of `font_size`.
        line_height: Number = 1.25, inherited, non_negative;
    }
}

properties! {
    /// The properties of elements that have a box.
    pub struct Anchored {
        /// The point of its box that stands at `at`.
        anchor: Anchor = center;
    }
}

properties! {
    /// The properties of elements whose outline has two ends.
    pub struct OpenOutline {
        /// The ends of its outline that have an arrowhead.
        arrowheads: Arrowheads = none;
    }
}

properties! {
    /// The properties of elements that have the capability `is_series`.
    pub struct Series {
        /// Its name in its plot's `legend`. Without a colour, it takes the next of the theme's palette.
        label: Text, translatable;
    }
}
