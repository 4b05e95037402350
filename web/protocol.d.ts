// Generated from src/wasm by scripts/update-golden. Do not edit.

/**
 * `unpacker` and each `gzip` field hold gzip data in Base64.
 */
type PageContents = {
/**
 * The path of the main scene file in `files`.
 */
main: string,
/**
 * The only scene to play, or null for all.
 */
scene: string | null,
/**
 * The tags of the languages to load, which `--languages` may have restricted.
 */
languages: Array<string>,
/**
 * An index into `languages`, or null for the browser's preferred one.
 */
language: number | null,
/**
 * The name that `--theme` gave, or null for the file's theme.
 */
theme: string | null,
/**
 * The initial movie time in seconds.
 */
start: number, captions: boolean, files: Array<EmbeddedFile>,
/**
 * In the order in which the player must register them.
 */
fonts: Array<EmbeddedFont>,
/**
 * The clips' durations and marks, which the script passes on to the player.
 */
clipTable: unknown,
/**
 * Empty with `--no-audio`.
 */
clips: Array<EmbeddedClip>,
/**
 * The WebAssembly module of `web/unpack`, which decompresses `player`.
 */
unpacker: string,
/**
 * The player's WebAssembly module and then its patches from `web/split`: each is LZMA in Z85,
 * with `~` for `<`.
 */
player: Array<string>, };

type EmbeddedFile = { path: string, gzip: string, };

type EmbeddedFont = { role: FontRole, gzip: string, };

type EmbeddedClip = { key: string,
/**
 * Ogg Opus in Base64.
 */
ogg: string, };

type FontRole = "sans" | "monospace" | "sansItalic" | "monospaceItalic" | "serif" | "other";

type RequestMessage = {
/**
 * The page's clock, in milliseconds.
 */
now: number, request: PlayerRequest, };

/**
 * The response has the same tag as its request, or else is `"empty"`.
 */
type PlayerRequest = { "addFile": string } | { "addFont": FontRole } | { "setClipTable": null } | { "open": { main: string, scene: string | null, languages: Array<string>, theme: string | null, } } | { "render": Viewport } | { "inspect": null } | { "describe": null } | { "updateSound": null } | { "setMuted": boolean } | { "seek": number | null } | { "setPlaying": boolean } | { "togglePlayback": null } | { "setScrubbing": boolean } | { "chooseScene": number } | { "setLanguage": number } | { "fireEvent": number } | { "press": string } | { "keyDown": string } | { "pointer": [PointerPhase, PointerPosition] } | { "findTarget": PointerPosition } | { "operateControl": [string, ControlOperation] };

type PlayerResponse = "empty" | { "open": Metadata } | { "render": FrameState } | { "inspect": object } | { "updateSound": SoundState } | { "keyDown": boolean } | { "describe": FrameDescription } | { "findTarget": TargetKind | null };

type PointerPhase = "down" | "move" | "up";

/**
 * In canvas pixels.
 */
type PointerPosition = { x: number, y: number,
/**
 * The side to which the target of a small element is enlarged.
 */
minTargetSize: number, };

type TargetKind = "click" | "drag";

type ControlOperation = { "click": null } | { "move": [number, number] } | { "set": number };

type FrameDescription = {
/**
 * The picture's texts, with maths as Unicode.
 */
texts: Array<string>, controls: Array<PictureControl>,
/**
 * An index into `Metadata::scenes`.
 */
scene: number,
/**
 * Whether each of the scene's `SceneMetadata::events` is allowed.
 */
allowedEvents: Array<boolean>, };

/**
 * An element of the picture that handles clicks or drags.
 */
type PictureControl = { id: string, label: string, valueText: string,
/**
 * Left, top, width and height, as fractions of the stage.
 */
bounds: [number, number, number, number], isClickable: boolean, isDraggable: boolean,
/**
 * A slider's value, its values at the left and right ends, and its step.
 */
slider: [number, number, number, number] | null, };

/**
 * The canvas's size in device pixels.
 */
type Viewport = { width: number, height: number,
/**
 * Canvas pixels per CSS pixel.
 */
pixelRatio: number, isFullscreen: boolean,
/**
 * False if the reason for a rejection would be too small on the canvas.
 */
drawsRejection: boolean, };

/**
 * The description of a presentation. It changes only with the language.
 */
type Metadata = { title: string | null, stageSize: [number, number], captionStyle: CaptionStyle,
/**
 * Language tags.
 */
languages: Array<string>,
/**
 * An index into `languages`.
 */
language: number,
/**
 * The player's labels, keyed by their English text.
 */
labels: { [key in string]: string }, duration: number, scenes: Array<SceneMetadata>, };

type CaptionStyle = {
/**
 * In stage pixels.
 */
fontSize: number, fill: string, background: string, rejectionFill: string, rejectionBackground: string, font: string | null, };

type SceneMetadata = { title: string,
/**
 * Set only on the first scene of an act.
 */
actTitle: string | null, start: number, length: number, events: Array<EventButton>, };

type EventButton = { label: Array<TextRun>, keys: Array<string>, };

type TextRun = string | Formula | { css: string, content: TextRun, };

/**
 * The outline of inline maths, in em, with y down from the baseline.
 */
type Formula = {
/**
 * The formula as Unicode, for screen readers.
 */
text: string,
/**
 * The x coordinates at which a line may break, in ascending order.
 */
breaks: Array<number>,
/**
 * SVG path data.
 */
path: string,
/**
 * x, y, width and height.
 */
viewBox: [number, number, number, number], };

/**
 * A rendered frame, and the player's state at that frame.
 */
type FrameState = {
/**
 * Set only if it has changed since the last response that had it.
 */
metadata: Metadata | null,
/**
 * The address of the RGBA pixels in the module's memory.
 */
pixelsAddress: number,
/**
 * The x, y, width and height of the pixels that differ from the previous frame.
 */
dirtyRect: [number, number, number, number] | null,
/**
 * Milliseconds until the frame expires, or null if only input can change it.
 */
nextFrameDelay: number | null,
/**
 * An index into `Metadata::scenes`.
 */
scene: number,
/**
 * The movie time in seconds.
 */
time: number,
/**
 * Whether the movie time is passing.
 */
isAdvancing: boolean, playbackAction: PlaybackAction, showsHelp: boolean, caption: Array<TextRun>,
/**
 * The reason for the displayed rejection.
 */
rejection: Array<TextRun>,
/**
 * How far the rejection in the frame moves the caption up, in stage pixels.
 */
captionOffset: number, ringsBell: boolean, togglesFullscreen: boolean,
/**
 * A value of the CSS property `cursor`.
 */
cursor: string, error: string | null, };

/**
 * What the play button does.
 */
type PlaybackAction = "play" | "pause" | "continue" | "resume" | "replay";

/**
 * Its times and durations are in milliseconds, on the page's clock.
 */
type SoundState = { stoppedVoices: Array<number>, startedVoices: Array<PageVoice>,
/**
 * A voice's id, and `(time, gain)` points that replace its gain.
 */
envelope: [number, Array<[number, number]>] | null, isMuted: boolean,
/**
 * The delay until the next `updateSound`, or null if only input can require one.
 */
nextUpdateDelay: number | null, };

type PageVoice = { id: number,
/**
 * The `key` of an `EmbeddedClip`.
 */
clip: string,
/**
 * The time of the clip's first sample, which may be in the past.
 */
origin: number,
/**
 * How much may be added to `origin` so that latency does not truncate the clip.
 */
maxDelay: number, gain: number, isLooping: boolean, };

/**
 * What `canal web-runtime` prints. The encodings are those of `PageContents`.
 */
type WebRuntime = { unpacker: string, core: string, patches: Array<PlayerPatch>,
/**
 * The built-in fonts, whole.
 */
fonts: Array<EmbeddedFont>,
/**
 * The same fonts with only the characters that every page has.
 */
basicFonts: Array<EmbeddedFont>,
/**
 * The default grammars of programming languages, and the extra ones.
 */
grammars: [GrammarSet, GrammarSet],
/**
 * The HTML of a page without a language, a title and contents.
 */
emptyPage: string, };

type PlayerPatch = {
/**
 * The bit masks of features with which a page needs this patch.
 */
featureSets: Array<number>, code: string, };

type GrammarSet = { file: EmbeddedFile, licences: string, };

/**
 * The message's payload is the current text of the file `main`.
 */
type EditorMessage = { main: string, request: EditorRequest, };

/**
 * The response has the same tag as its request. Files and fonts are added beforehand.
 */
type EditorRequest = { "load": null } | { "check": null } | { "preparePage": null } | { "highlight": null } | { "complete": number } | { "hover": number } | { "format": null };

type EditorResponse = { "load": LoadOutcome } | { "check": Array<EditorDiagnostic> } | { "preparePage": PreparedPage } | { "highlight": Array<[number, number, HighlightKind]> } | { "complete": EditorCompletions } | { "hover": EditorHover | null } | { "format": string | null };

type LoadOutcome = {
/**
 * Null if there are errors.
 */
metadata: Metadata | null, diagnostics: Array<EditorDiagnostic>, };

type EditorDiagnostic = { from: number, to: number, severity: "error" | "warning" | "note", code: string, message: string,
/**
 * The help, and the labels of related spans.
 */
details: Array<string>, fix: EditorFix | null, };

type EditorFix = { title: string, from: number, to: number, insert: string, };

type HighlightKind = "comment" | "constant" | "element" | "function" | "keyword" | "property" | "text";

type EditorCompletions = {
/**
 * The start of the word that an item replaces.
 */
from: number,
/**
 * The likeliest first.
 */
items: Array<EditorCompletion>, isIncomplete: boolean, };

type EditorCompletion = { name: string,
/**
 * What is typed after the name.
 */
suffix: string,
/**
 * The name of a variant of `ide::Category`.
 */
category: string, heading: string, doc: string, };

type EditorHover = { from: number, to: number, heading: string, doc: string, };

type PreparedPage = { metadata: Metadata,
/**
 * The main file and its imports by path, without comments and notes.
 */
sources: { [key in string]: string },
/**
 * A bit mask that selects the player's patches.
 */
features: number,
/**
 * Whether it needs each of `WebRuntime::grammars`.
 */
needsGrammars: [boolean, boolean], needsItalics: boolean,
/**
 * Whether `WebRuntime::basic_fonts` lack a character that it can show.
 */
needsWholeFonts: boolean, };
