//! The fonts of an SVG's text.

use std::sync::{Arc, Mutex};

use resvg::usvg::{self, FontKey};

use crate::base::symbol::Symbol;
use crate::graphics::Resources;
use crate::graphics::fonts::FontData;
use crate::graphics::text::{self, TextStyle};

/// Gives an SVG's text the fonts that any other text would get. Keys 0 and 1 are the built-in ones.
pub struct SvgFontResolver<'a> {
    resources: &'a Resources,
    /// The SVG's source, which holds the characters that a page needs of an italic face.
    source: &'a str,
    /// The fonts with keys from 2 up.
    installed: Mutex<Vec<FontData>>,
}

impl<'a> SvgFontResolver<'a> {
    pub fn new(resources: &'a Resources, source: &'a str) -> Self {
        Self { resources, source, installed: Mutex::default() }
    }

    fn find_installed_font(
        &self,
        sample: char,
        family: Option<&str>,
        font: &usvg::Font,
    ) -> Option<FontKey> {
        let mut style = TextStyle::new(Symbol::new("und"));
        (style.font, style.weight) = (family.map(Arc::from), font.weight().into());
        let face = text::shape(self.resources, &sample.to_string(), &style).fonts.first()?.clone();
        self.intern_face(face)
    }

    /// The italic counterpart of `upright`, or else of the built-in font: usvg cannot slant a face.
    fn find_italic_font(&self, FontKey(upright): FontKey, font: &usvg::Font) -> Option<FontKey> {
        let fonts = self.resources.fonts();
        let installed =
            self.installed.lock().ok()?.get((upright as usize).wrapping_sub(2)).cloned();
        let face = installed
            .and_then(|face| fonts.find_italic_face(&face, font.weight().into()))
            .or_else(|| fonts.find_built_in_italic(upright == 1))?;
        self.resources.record_font_usage(|usage| usage.record_face(&face, self.source));
        self.intern_face(face)
    }

    fn intern_face(&self, face: FontData) -> Option<FontKey> {
        let mut faces = self.installed.lock().ok()?;
        let index = faces.iter().position(|candidate| *candidate == face).unwrap_or_else(|| {
            faces.push(face);
            faces.len() - 1
        });
        Some(FontKey(index as u64 + 2))
    }
}

impl usvg::FontResolver for SvgFontResolver<'_> {
    fn select_font(&self, font: &usvg::Font) -> Option<FontKey> {
        let chosen = font.families().iter().find_map(|family| match family {
            usvg::FontFamily::Monospace => Some(FontKey(1)),
            usvg::FontFamily::Serif => self.find_installed_font('a', Some("serif"), font),
            usvg::FontFamily::Named(name) => self.find_installed_font('a', Some(name), font),
            _ => Some(FontKey(0)),
        });
        let upright = chosen.unwrap_or(FontKey(0));
        let is_italic = font.style() != usvg::FontStyle::Normal;
        is_italic.then(|| self.find_italic_font(upright, font)).flatten().or(Some(upright))
    }

    fn select_fallback(
        &self,
        sample: char,
        font: &usvg::Font,
        used: &[FontKey],
    ) -> Option<FontKey> {
        let built_in = || [FontKey(0), FontKey(1)].into_iter().find(|key| !used.contains(key));
        self.find_installed_font(sample, None, font).or_else(built_in)
    }

    fn load(&self, FontKey(key): FontKey) -> Option<usvg::FontData> {
        if key < 2 {
            return Some(usvg::FontData::new(self.resources.fonts().built_in(key == 1).clone(), 0));
        }
        let face = self.installed.lock().ok()?.get(key as usize - 2)?.clone();
        Some(usvg::FontData::new(face.data, face.index))
    }
}
