//! File I/O: confined reads, change detection, atomic writes and standard error.

pub mod atomic;
pub mod disk;
pub mod installation;
pub mod scene_files;
pub mod segment_cache;
pub mod speech_cache;
pub mod stderr;
pub mod threads;
mod user_cache;
pub mod watch;
