//! Source files and spans.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

/// A file's index in [`Sources`]. The main file is the default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(pub u32);

impl FileId {
    /// The embedded standard library. [`Sources::get`] finds it, and [`Sources::iter`] omits it.
    pub const STDLIB: Self = Self(u32::MAX);
}

/// The files of `src/stdlib`, as one source.
pub static STDLIB_SOURCE: LazyLock<Source> = LazyLock::new(|| Source {
    path: String::new(),
    name: "the standard library".into(),
    text: concat!(include_str!("../stdlib/shapes.scene"), include_str!("../stdlib/geometry.scene"))
        .into(),
});

/// A range of bytes in a source file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(file: FileId, bytes: Range<usize>) -> Self {
        Self { file, start: bytes.start as u32, end: bytes.end as u32 }
    }

    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Self {
        Self { end: last.end, ..self }
    }

    pub fn is_in_stdlib(self) -> bool {
        self.file == FileId::STDLIB
    }

    pub fn bytes(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Clone, Debug)]
pub struct Source {
    /// Its path in [`Files`](super::files::Files).
    pub path: String,
    /// The name that messages show.
    pub name: String,
    /// The text, without a byte-order mark.
    pub text: Arc<str>,
}

impl Source {
    /// The line and the column in characters, both from 1.
    pub fn line_and_column(&self, offset: u32) -> (usize, usize) {
        let before = &self.text[..self.text.floor_char_boundary(offset as usize)];
        let line_start = before.rfind('\n').map_or(0, |at| at + 1);
        (
            before.bytes().filter(|&byte| byte == b'\n').count() + 1,
            before[line_start..].chars().count() + 1,
        )
    }
}

/// The main file and its transitive imports.
#[derive(Clone, Debug, Default)]
pub struct Sources(Vec<Source>);

impl Sources {
    pub fn add(&mut self, source: Source) -> FileId {
        self.0.push(source);
        FileId(self.0.len() as u32 - 1)
    }

    pub fn get(&self, file: FileId) -> &Source {
        if file == FileId::STDLIB { &STDLIB_SOURCE } else { &self.0[file.0 as usize] }
    }

    pub fn iter(&self) -> impl Iterator<Item = (FileId, &Source)> {
        (0..).map(FileId).zip(&self.0)
    }

    pub fn text(&self, span: Span) -> &str {
        &self.get(span.file).text[span.bytes()]
    }
}
