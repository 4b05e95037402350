//! The JSON messages between the page's script and the player. `web/protocol.d.ts` is generated
//! from these types.
//!
//! The enums are externally tagged, because serde's other representations add a buffering
//! deserializer to the WebAssembly module.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::player::{Inspection, PlaybackAction};

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct RequestMessage {
    /// The page's clock, in milliseconds.
    pub now: f64,
    pub request: PlayerRequest,
}

/// The response has the same tag as its request, or else is `"empty"`.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum PlayerRequest {
    /// Stores the request's payload as the file at this path.
    AddFile(String),
    /// Registers the request's payload as a font.
    AddFont(FontRole),
    /// Parses the request's payload as the JSON of `PageContents::clip_table`.
    SetClipTable(()),
    /// Loads the file `main`, paused. The requests below require it.
    Open {
        main: String,
        scene: Option<String>,
        languages: Vec<String>,
        theme: Option<String>,
    },
    Render(Viewport),
    Inspect(()),
    /// Lists what a keyboard or a screen reader needs of the current frame.
    Describe(()),
    /// Collects the commands that synchronise the page's voices with the playhead.
    UpdateSound(()),
    SetMuted(bool),
    /// The movie time in seconds. JSON encodes NaN and infinity as null, which is an error.
    Seek(Option<f64>),
    SetPlaying(bool),
    /// Performs `FrameState::playback_action`.
    TogglePlayback(()),
    /// Holds playback while the viewer holds the timeline's knob.
    SetScrubbing(bool),
    /// Starts the scene at this index of `Metadata::scenes`, without the viewer's earlier inputs.
    ChooseScene(usize),
    /// An index into `Metadata::languages`.
    SetLanguage(usize),
    /// An index into the current scene's `SceneMetadata::events`.
    FireEvent(usize),
    /// The name of a key or an event. An unknown name is an error.
    Press(String),
    /// The name of a key. An unbound key is ignored.
    KeyDown(String),
    Pointer(PointerPhase, PointerPosition),
    /// Reports what a press would hit, without pressing.
    FindTarget(PointerPosition),
    /// A `PictureControl::id`, and what to do with that control.
    OperateControl(String, ControlOperation),
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum PlayerResponse {
    Empty,
    Open(Metadata),
    Render(Box<FrameState>),
    Inspect(#[cfg_attr(test, ts(type = "object"))] Box<Inspection>),
    UpdateSound(SoundState),
    /// Whether the key is bound.
    KeyDown(bool),
    Describe(FrameDescription),
    FindTarget(Option<TargetKind>),
}

#[derive(Clone, Copy, Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum FontRole {
    Sans,
    Monospace,
    SansItalic,
    MonospaceItalic,
    Serif,
    Other,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum PointerPhase {
    Down,
    Move,
    Up,
}

/// In canvas pixels.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct PointerPosition {
    pub x: f64,
    pub y: f64,
    /// The side to which the target of a small element is enlarged.
    pub min_target_size: f64,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum TargetKind {
    Click,
    Drag,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum ControlOperation {
    Click(()),
    /// Drags by this x and y, in stage pixels with y up.
    Move(f64, f64),
    /// Sets a slider's value.
    Set(f64),
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct FrameDescription {
    /// The picture's texts, with maths as Unicode.
    pub texts: Vec<String>,
    pub controls: Vec<PictureControl>,
    /// An index into `Metadata::scenes`.
    pub scene: usize,
    /// Whether each of the scene's `SceneMetadata::events` is allowed.
    pub allowed_events: Vec<bool>,
}

/// An element of the picture that handles clicks or drags.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct PictureControl {
    pub id: String,
    pub label: String,
    pub value_text: String,
    /// Left, top, width and height, as fractions of the stage.
    pub bounds: [f64; 4],
    pub is_clickable: bool,
    pub is_draggable: bool,
    /// A slider's value, its values at the left and right ends, and its step.
    pub slider: Option<[f64; 4]>,
}

/// The canvas's size in device pixels.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Viewport {
    pub width: u32,
    pub height: u32,
    /// Canvas pixels per CSS pixel.
    pub pixel_ratio: f64,
    pub is_fullscreen: bool,
    /// False if the reason for a rejection would be too small on the canvas.
    pub draws_rejection: bool,
}

/// The description of a presentation. It changes only with the language.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Metadata {
    pub title: Option<String>,
    pub stage_size: [f64; 2],
    pub caption_style: CaptionStyle,
    /// Language tags.
    pub languages: Vec<&'static str>,
    /// An index into `languages`.
    pub language: usize,
    /// The player's labels, keyed by their English text.
    pub labels: BTreeMap<&'static str, String>,
    pub duration: f64,
    pub scenes: Vec<SceneMetadata>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct CaptionStyle {
    /// In stage pixels.
    pub font_size: f64,
    pub fill: String,
    pub background: String,
    pub rejection_fill: String,
    pub rejection_background: String,
    pub font: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct SceneMetadata {
    pub title: String,
    /// Set only on the first scene of an act.
    pub act_title: Option<String>,
    pub start: f64,
    pub length: f64,
    pub events: Vec<EventButton>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct EventButton {
    pub label: Vec<TextRun>,
    pub keys: Vec<&'static str>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(untagged)]
pub enum TextRun {
    Plain(String),
    Formula(Formula),
    /// `css` is generated from a span's style, and holds no text of the author's.
    Styled {
        css: String,
        content: Box<TextRun>,
    },
}

/// The outline of inline maths, in em, with y down from the baseline.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Formula {
    /// The formula as Unicode, for screen readers.
    pub text: String,
    /// The x coordinates at which a line may break, in ascending order.
    pub breaks: Vec<f64>,
    /// SVG path data.
    pub path: String,
    /// x, y, width and height.
    pub view_box: [f64; 4],
}

/// A rendered frame, and the player's state at that frame.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct FrameState {
    /// Set only if it has changed since the last response that had it.
    pub metadata: Option<Metadata>,
    /// The address of the RGBA pixels in the module's memory.
    pub pixels_address: usize,
    /// The x, y, width and height of the pixels that differ from the previous frame.
    pub dirty_rect: Option<[u32; 4]>,
    /// Milliseconds until the frame expires, or null if only input can change it.
    pub next_frame_delay: Option<f64>,
    /// An index into `Metadata::scenes`.
    pub scene: usize,
    /// The movie time in seconds.
    pub time: f64,
    /// Whether the movie time is passing.
    pub is_advancing: bool,
    pub playback_action: PlaybackAction,
    pub shows_help: bool,
    pub caption: Vec<TextRun>,
    /// The reason for the displayed rejection.
    pub rejection: Vec<TextRun>,
    /// How far the rejection in the frame moves the caption up, in stage pixels.
    pub caption_offset: f64,
    pub rings_bell: bool,
    pub toggles_fullscreen: bool,
    /// A value of the CSS property `cursor`.
    pub cursor: &'static str,
    pub error: Option<String>,
}

/// Its times and durations are in milliseconds, on the page's clock.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct SoundState {
    pub stopped_voices: Vec<f64>,
    pub started_voices: Vec<PageVoice>,
    /// A voice's id, and `(time, gain)` points that replace its gain.
    pub envelope: Option<(f64, Vec<(f64, f64)>)>,
    pub is_muted: bool,
    /// The delay until the next `updateSound`, or null if only input can require one.
    pub next_update_delay: Option<f64>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct PageVoice {
    pub id: f64,
    /// The `key` of an `EmbeddedClip`.
    pub clip: String,
    /// The time of the clip's first sample, which may be in the past.
    pub origin: f64,
    /// How much may be added to `origin` so that latency does not truncate the clip.
    pub max_delay: f64,
    pub gain: f64,
    pub is_looping: bool,
}
