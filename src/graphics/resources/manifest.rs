//! The record of what one revision of a scene has read.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::base::diagnostic::Result;
use crate::base::files::FileVersion;
use crate::graphics::fonts::FontData;
use crate::graphics::text::{TextBlock, TextStyle};

#[derive(Clone, Default)]
pub struct Manifest {
    /// Every requested path, including those that could not be read.
    pub files: BTreeMap<String, FileRecord>,
    /// The paths that were opened as streams, with their fingerprints if they could be opened.
    pub streamed_files: BTreeMap<String, Option<u128>>,
    /// Empty, except after `Resources::with_font_tracking`.
    pub fonts: FontUsage,
    /// The names of the programming languages in use whose grammars the web player lacks.
    pub extra_syntaxes: BTreeSet<String>,
}

#[derive(Clone)]
pub struct FileRecord {
    /// The size limit, in bytes, that the file was read with.
    pub limit: usize,
    pub contents: Result<Arc<[u8]>>,
    /// The version just before a successful read.
    pub version: Option<FileVersion>,
}

impl FileRecord {
    /// Whether a read with `limit` would give the same `contents`.
    pub(super) fn is_valid_for(&self, limit: usize) -> bool {
        limit == self.limit || self.contents.as_ref().is_ok_and(|bytes| bytes.len() <= limit)
    }
}

/// The fonts, styles and characters of every text that was laid out.
#[derive(Clone, Default)]
pub struct FontUsage {
    pub characters: BTreeSet<char>,
    /// The fonts that are not built in, in order of first use, with the characters of their texts.
    pub installed: Vec<(FontData, BTreeSet<char>)>,
    /// Reduced to the fields that select a font.
    pub styles: Vec<TextStyle>,
}

impl FontUsage {
    pub fn record(&mut self, block: &TextBlock, style: &TextStyle) {
        let TextStyle { font, weight, is_italic, language, .. } = style.clone();
        // A tweened weight takes every value, but a family has at most nine.
        let weight = (weight / 100.0).round() * 100.0;
        let style = TextStyle { font, weight, is_italic, ..TextStyle::new(language) };
        if !self.styles.contains(&style) {
            self.styles.push(style);
        }
        self.characters.extend(block.content.without_delimiters().chars());
        for font in &block.fonts {
            self.record_face(font, &block.content.without_delimiters());
        }
    }

    pub fn record_face(&mut self, font: &FontData, text: &str) {
        match self.installed.iter_mut().find(|(used, _)| used == font) {
            Some((_, characters)) => characters.extend(text.chars()),
            None => self.installed.push((font.clone(), text.chars().collect())),
        }
    }
}
