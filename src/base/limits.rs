//! The documented limits. Exceeding one gives an error that names it.

pub const SOURCE_BYTES: usize = 32 << 20;
pub const NESTING: usize = 200;
/// Nodes in one expression, excluding the items of its long lists, records and texts.
pub const EXPRESSION_NODES: usize = 4_000_000;
/// Process memory during parsing and compilation.
pub const COMPILATION_BYTES: u64 = 5 << 29;
pub const CALL_DEPTH: usize = 5_000;
/// Operations in one script or frame: about five seconds. Lower under a fuzzer, which often
/// generates infinite loops.
pub const OPERATIONS: u64 = if cfg!(fuzzing) { 5_000_000 } else { 700_000_000 };
/// The further operations that a script gets for each second of timeline that it produces.
pub const OPERATIONS_PER_TIMELINE_SECOND: u64 = OPERATIONS / 7 * 2;
/// Operations in one script, however long its timeline: about two minutes.
pub const SCRIPT_OPERATIONS: u64 = 30 * OPERATIONS;
/// [`OPERATIONS`] in nanoseconds, for estimated costs.
pub const NANOSECONDS: f64 = 5.0 * OPERATIONS as f64;
/// Live allocations of one script or frame.
pub const MEMORY_BYTES: usize = 3 << 29;
/// The cache of decoded images and of text, maths and graph layouts, shared by all threads.
pub const CACHE_BYTES: usize = 480 << 20;
/// An image file.
pub const IMAGE_FILE_BYTES: usize = 256 << 20;
/// A CSV, spreadsheet, JSON or text file.
pub const DATA_FILE_BYTES: usize = 256 << 20;
/// The contents of a spreadsheet's archive, once decompressed.
pub const SPREADSHEET_BYTES: u64 = 1 << 30;
/// The cells of a table, or the values of a JSON file.
pub const DATA_CELLS: usize = 20_000_000;
/// The columns of a table. A record's fields are searched linearly.
pub const DATA_COLUMNS: usize = 100_000;
/// The duration of an audio file. Decoded, an hour takes 660 MiB in the temporary directory.
pub const AUDIO_FILE_SECONDS: f64 = if cfg!(fuzzing) { 20.0 } else { 2.0 * 3600.0 };
/// Items in a list or map, and characters in a text.
pub const ITEMS: usize = 20_000_000;
/// Styled spans in one text.
pub const TEXT_SPANS: usize = 10_000;
/// A font file.
pub const FONT_FILE_BYTES: usize = 256 << 20;
pub const ELEMENTS: usize = 1_000_000;
/// The recorded positions of all traces in one frame.
pub const TRACE_POINTS: usize = 1_000_000;
pub const STATES: u64 = 50_000_000;
/// A machine's events, counting each combination of arguments.
pub const EVENTS: usize = 1_000_000;
/// The named states of a nondeterministic machine, whose ε-closures take quadratic memory.
pub const NFA_STATES: usize = 10_000;
/// Its empty moves, which the search for each state's ε-closure may all visit.
pub const NFA_EMPTY_MOVES: usize = 50_000;
/// Events that send each other within one step.
pub const SEND_DEPTH: usize = 200;
/// The items in one array of a machine.
pub const ARRAY_CELLS: usize = 100_000;
/// The variables of one machine, counting each item of an array.
pub const MACHINE_CELLS: usize = 4_000_000;
/// Process memory while exploring up to [`STATES`] states.
pub const EXPLORATION_BYTES: u64 = 3 << 30;
/// In a `diagram` or a `transitions`.
pub const DRAWN_STATES: u64 = 2_000;
/// Of linked machines together, when they are explored to draw one of them.
pub const DRAWN_PRODUCT_STATES: u64 = 50_000;
pub const IMAGE_SIDE: u32 = 16_384;
/// Each scene's timeline takes several kilobytes, however short its source.
pub const SCENES: usize = 250_000;
pub const SCENE_SECONDS: f64 = 24.0 * 3600.0;
