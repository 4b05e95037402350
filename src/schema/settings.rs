//! The properties of declarations that are not elements.

use super::{PropertyInfo, properties};
use crate::base::theme::THEME_NAMES;

pub static STAGE: &[PropertyInfo] = StageSettings::PROPERTIES;
pub static THEME: &[PropertyInfo] = ThemeSettings::PROPERTIES;
pub static CAPTIONS: &[PropertyInfo] = CaptionSettings::PROPERTIES;
pub static ACT: &[PropertyInfo] = ActSettings::PROPERTIES;
pub static SCENE: &[PropertyInfo] = SceneSettings::PROPERTIES;
pub static MOTION: &[PropertyInfo] = MotionSettings::PROPERTIES;
pub static MOTION_KEY: &[PropertyInfo] = KeyframeSettings::PROPERTIES;
pub static EVENT: &[PropertyInfo] = EventSettings::PROPERTIES;
pub static STATE: &[PropertyInfo] = StateSettings::PROPERTIES;

/// `THEME` is absent: its names, such as `base`, must not become properties that an element is asked for.
pub(super) static ALL: &[&[PropertyInfo]] =
    &[STAGE, CAPTIONS, ACT, SCENE, MOTION, MOTION_KEY, EVENT, STATE];

const BLENDS: &[&str] = &["parts", "matrix"];

properties! {
    /// `stage { … }`.
    pub struct StageSettings {
        /// The name of the whole file.
        title: Text, translatable;
        /// The width and height, in pixels.
        size: Point = (1280.0, 720.0);
        /// Frames a second in a movie.
        fps: Number = 60.0;
        /// The source of every default colour. `--theme` overrides it.
        theme: Theme = light;
        /// The colour or gradient behind everything; by default the theme's.
        background: Paint;
        /// Draws without smoothing and enlarges by whole factors.
        pixel_art: Bool = false;
        /// The look of captions: `{ font_size, fill, background, font }`.
        captions: Any;
        /// The voice of `narrate`, for all languages or for each: `"piper"`, `"espeak-ng"` or
        /// `"ENGINE:NAME"`.
        voice: Any;
        /// The speed of synthesised speech and of reading-time estimates, from 0.5 to 2.5.
        speech_rate: Number = 1.0;
        /// The silence after each narrated line.
        narration_gap: Time = 0.3;
        /// An audio file that loops under the whole file.
        music: Text;
        /// The volume of the music.
        music_volume: Number = 0.2;
    }
}

properties! {
    /// `stage { theme: { … } }`.
    pub struct ThemeSettings {
        /// The theme that supplies the other settings.
        base: Options(&THEME_NAMES) = light;
        /// The colour behind everything.
        background: Paint;
        /// The colour of text and outlines.
        foreground: Paint;
        /// The colour of less important text and lines.
        muted: Paint;
        /// The fill of panels, such as the caption's.
        surface: Paint;
        /// The main colour, with which built-in elements highlight.
        primary: Paint;
        /// A colour to set against `primary`.
        secondary: Paint;
        /// The colour of emphasis.
        accent: Paint;
        /// The colour of what is right or accepted.
        success: Paint;
        /// The colour of what is wrong or refused.
        error: Paint;
        /// A list of colours for series of data. Its indexes wrap round.
        palette: Any;
        /// The font of every text and caption.
        font: Text;
        /// The size of text.
        font_size: Number = 28.0;
        /// The size of a heading; by default 1.6 times `font_size`.
        title_size: Number;
        /// The space between the parts of a slide.
        spacing: Number = 24.0;
        /// The width of outlines.
        thickness: Number = 2.0;
    }
}

properties! {
    /// `stage { captions: { … } }`.
    pub struct CaptionSettings {
        /// The size of the text; 28 on a stage of 1280 × 720.
        font_size: Number;
        /// The colour of the text; by default the theme's `foreground`.
        fill: Paint;
        /// The colour of the box behind the text; by default the theme's `surface`.
        background: Paint;
        /// The name of a font family.
        font: Text;
    }
}

properties! {
    /// `act name { … }`.
    pub struct ActSettings {
        /// Its name on the timeline.
        title: Text, translatable;
    }
}

properties! {
    /// `scene name { … }`.
    pub struct SceneSettings {
        /// Its name on the timeline and as a chapter.
        title: Text, translatable;
        /// How long it lasts at least.
        duration: Time;
        /// How it follows the scene before.
        enter: Options(&["fade", "cut"]) = cut;
    }
}

properties! {
    /// `motion name { … }`.
    pub struct MotionSettings {
        /// How long one run takes: by default up to the last key's time, or 1s.
        duration: Time;
        /// How many times it runs.
        repeat: Repeat = 1.0;
        /// Whether a repeat begins from the start, and not from the pose reached.
        restart: Bool = false;
        /// The ease of keys that name none.
        ease: Ease = linear;
        /// The blend of keys that name none.
        blend: Options(BLENDS);
    }
}

properties! {
    /// A motion's `at 50% { … }`.
    pub struct KeyframeSettings {
        /// Applied first, about the origin or the pivot.
        scale: Size = (1.0, 1.0);
        /// Applied second, about the same point.
        rotate: Angle = 0.0;
        /// Applied last, in the parent's axes.
        translate: Point = (0.0, 0.0);
        /// The point in the parent to scale and turn about.
        pivot: Point;
        /// The whole key as one transformation.
        matrix: Affine;
        /// The ease on the way to this key.
        ease: Ease;
        /// `parts` goes straight, and `matrix` orbits. It is `matrix` for a key with a pivot or a
        /// matrix.
        blend: Options(BLENDS);
    }
}

properties! {
    /// A machine's `event name { … }`.
    pub struct EventSettings {
        /// The key that fires it, or a list of keys.
        key: Any;
        /// Its name for the viewer.
        label: Text, translatable;
        /// How long its change takes.
        takes: Time = 0.5;
        /// The ease of its change.
        ease: Ease = smooth;
        /// It fires by itself once it has been allowed for this long.
        after: Time;
        /// An audio file that plays when it fires.
        sound: Text;
    }
}

properties! {
    /// A machine's `state name { … }`.
    pub struct StateSettings {
        /// Its name for the viewer.
        label: Text, translatable;
    }
}
