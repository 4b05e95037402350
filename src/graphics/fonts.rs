//! The available fonts, in order of preference: built-in, registered, and installed on the system.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use parley::FontData;
use parley::fontique::{
    Blob, Collection, CollectionOptions, FontInfo, FontInfoOverride, GenericFamily, SourceCache,
};
use parley::{FontContext, LayoutContext};
use skrifa::MetadataProvider;
use skrifa::raw::TableProvider;
use skrifa::string::StringId;

use super::cache::GenerationalCache;

pub(super) const SANS: &str = "Inter";
pub const MONOSPACE: &str = "JetBrains Mono";

/// Fallback fonts are registered only before it is moved into a `Resources`, so no cached layout goes stale.
pub struct Fonts {
    /// The files of [`SANS`] and of [`MONOSPACE`].
    built_in: [Blob<u8>; 2],
    /// Their italic faces. A page has only those that its scene can use.
    italics: [Option<Blob<u8>>; 2],
    database: Mutex<FontDatabase>,
}

impl Default for Fonts {
    #[cfg(not(target_family = "wasm"))]
    fn default() -> Self {
        let mut fonts = Self::with_built_in(
            damascene_fonts_inter::INTER_VARIABLE,
            damascene_fonts_jetbrains_mono::JETBRAINS_MONO_VARIABLE,
        );
        fonts.register_italic(false, damascene_fonts_inter::INTER_VARIABLE_ITALIC);
        fonts.register_italic(true, damascene_fonts_jetbrains_mono::JETBRAINS_MONO_VARIABLE_ITALIC);
        fonts
    }

    /// The web player links no fonts: each page supplies subsets to [`Fonts::with_built_in`].
    #[cfg(target_family = "wasm")]
    fn default() -> Self {
        Self::with_built_in(Vec::new(), Vec::new())
    }
}

impl Fonts {
    /// Uses the given files as [`SANS`] and [`MONOSPACE`].
    pub fn with_built_in<B: AsRef<[u8]> + Send + Sync + 'static>(sans: B, monospace: B) -> Self {
        let built_in = [sans, monospace].map(|bytes| Blob::new(Arc::new(bytes)));
        let mut collection =
            Collection::new(CollectionOptions { shared: false, system_fonts: false });
        for (name, blob) in [SANS, MONOSPACE].into_iter().zip(&built_in) {
            register_as(&mut collection, blob, name);
        }
        let database = FontDatabase {
            without_system: FontContext { collection, source_cache: SourceCache::default() },
            with_system: None,
            layout_context: LayoutContext::new(),
            registered: Vec::new(),
            covering_families: GenerationalCache::new(1 << 20),
        };
        Self { built_in, italics: [None, None], database: Mutex::new(database) }
    }

    /// Adds the italic face of [`MONOSPACE`] if `monospace`, or else of [`SANS`].
    pub fn register_italic(
        &mut self,
        monospace: bool,
        bytes: impl AsRef<[u8]> + Send + Sync + 'static,
    ) {
        let (blob, name) = (Blob::new(Arc::new(bytes)), if monospace { MONOSPACE } else { SANS });
        register_as(&mut self.lock().without_system.collection, &blob, name);
        self.italics[usize::from(monospace)] = Some(blob);
    }

    /// Adds a scene's font file as the family `name`, which must identify its contents. It is no
    /// fallback, so other layouts stay valid. Returns whether it holds a font.
    pub(super) fn register_file(&self, name: &str, bytes: Arc<[u8]>) -> bool {
        let (blob, database) = (Blob::new(Arc::new(bytes)), &mut *self.lock());
        if !database.has_family(name, false) {
            for context in
                [&mut database.without_system].into_iter().chain(&mut database.with_system)
            {
                register_as(&mut context.collection, &blob, name);
            }
        }
        database.has_family(name, false)
    }

    /// Adds the fonts of a font file, both by name and as fallbacks. Returns whether it had any.
    pub fn register(&mut self, bytes: Vec<u8>) -> bool {
        self.lock().register(bytes, None)
    }

    /// Like [`Self::register`], for the font that `serif` names where there are no system fonts.
    pub fn register_serif(&mut self, bytes: Vec<u8>) -> bool {
        self.lock().register(bytes, Some(GenericFamily::Serif))
    }

    /// The file of [`MONOSPACE`] if `monospace`, or else of [`SANS`].
    pub fn built_in(&self, monospace: bool) -> &Blob<u8> {
        &self.built_in[usize::from(monospace)]
    }

    /// The italic or oblique face in the family of `upright` that is nearest to `weight`.
    pub(super) fn find_italic_face(&self, upright: &FontData, weight: f32) -> Option<FontData> {
        use parley::fontique::{FontStyle, FontWeight, FontWidth};
        let (name, mut database) = (read_family_name(upright)?, self.lock());
        let (FontContext { collection, source_cache }, _) = database.contexts(true);
        let family = collection.family_by_name(&name)?;
        let face = family
            .match_font(FontWidth::NORMAL, FontStyle::Italic, FontWeight::new(weight), false)
            .filter(|face| face.style() != FontStyle::Normal)?;
        Some(FontData::new(face.load(Some(source_cache))?, face.index()))
    }

    /// The italic face of [`MONOSPACE`] if `monospace`, or else of [`SANS`].
    pub fn find_built_in_italic(&self, monospace: bool) -> Option<FontData> {
        Some(FontData::new(self.italics[usize::from(monospace)].clone()?, 0))
    }

    /// Adds `font` to `used`, unless it is built in or already there.
    pub(super) fn record_used_font(&self, used: &mut Vec<FontData>, font: &FontData) {
        if self.built_in.iter().all(|blob| blob.id() != font.data.id()) && !used.contains(font) {
            used.push(font.clone());
        }
    }

    pub(super) fn lock(&self) -> MutexGuard<'_, FontDatabase> {
        self.database.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn register_as(collection: &mut Collection, file: &Blob<u8>, family_name: &str) {
    let named = FontInfoOverride { family_name: Some(family_name), ..Default::default() };
    collection.register_fonts(file.clone(), Some(named));
}

pub(super) fn read_family_name(font: &FontData) -> Option<String> {
    let font = skrifa::FontRef::from_index(font.data.data(), font.index).ok()?;
    Some(font.localized_strings(StringId::FAMILY_NAME).english_or_first()?.to_string())
}

fn has_colour(face: &FontInfo) -> bool {
    face.load(None).is_some_and(|data| {
        skrifa::FontRef::from_index(data.data(), face.index())
            .is_ok_and(|font| font.colr().is_ok() || font.cbdt().is_ok() || font.sbix().is_ok())
    })
}

/// The mutable state of text layout, which is locked only on a cache miss.
pub(super) struct FontDatabase {
    /// Separate from `with_system`, so that a layout does not depend on earlier layouts.
    without_system: FontContext,
    with_system: Option<FontContext>,
    layout_context: LayoutContext<()>,
    registered: Vec<String>,
    covering_families: GenerationalCache<char, Option<String>>,
}

impl FontDatabase {
    fn register(&mut self, bytes: Vec<u8>, generic: Option<GenericFamily>) -> bool {
        let collection = &mut self.without_system.collection;
        let families = collection.register_fonts(Blob::new(Arc::new(bytes)), None);
        for (id, faces) in &families {
            if let Some(generic) =
                faces.iter().any(has_colour).then_some(GenericFamily::Emoji).or(generic)
            {
                collection.append_generic_families(generic, [*id].into_iter());
            }
        }
        let names = families.iter().filter_map(|(id, _)| collection.family(*id));
        let mut names: Vec<_> = names.map(|family| family.name().to_owned()).collect();
        names.sort();
        self.registered.extend(names);
        !families.is_empty()
    }

    /// Enumerating the system's fonts is slow, so pass `system` only when something is missing.
    pub fn contexts(&mut self, system: bool) -> (&mut FontContext, &mut LayoutContext<()>) {
        let font_context = match system {
            false => &mut self.without_system,
            true => self.with_system.get_or_insert_with(|| {
                let mut context = self.without_system.clone();
                context.collection.load_system_fonts();
                context
            }),
        };
        (font_context, &mut self.layout_context)
    }

    pub fn has_family(&mut self, name: &str, system: bool) -> bool {
        self.contexts(system).0.collection.family_id(name).is_some()
    }

    /// The families that follow the author's choice, best first.
    pub fn fallback_families(&self, language: &str) -> Vec<String> {
        // One file often holds a Han font for each region, and their glyphs differ.
        let subtags: Vec<_> = language.split('-').map(str::to_ascii_lowercase).collect();
        let has_subtag = |expected: &str| subtags.iter().any(|subtag| subtag == expected);
        let region = match subtags[0].as_str() {
            "ja" => " JP",
            "ko" => " KR",
            _ if has_subtag("hant") || has_subtag("tw") || has_subtag("hk") => " TC",
            _ => " SC",
        };
        let mut registered = self.registered.clone();
        registered.sort_by_key(|name| (!name.ends_with(region), name.contains("Mono")));
        [SANS, MONOSPACE].map(String::from).into_iter().chain(registered).collect()
    }

    /// The sans-serif family to use for `letter` if the system's fallback, `font`, is of another style.
    ///
    /// Of the fonts that cover a script, fontconfig may choose any, such as Rashi for Hebrew. The
    /// fallbacks of macOS and Windows are already sans-serif.
    pub fn find_sans_replacement(&mut self, font: &FontData, letter: char) -> Option<String> {
        let name = read_family_name(font)?;
        // Urdu is customarily set in Nastaliq.
        let is_suitable = ["Sans", "Gothic", "Hei", "Nastaliq", SANS, MONOSPACE]
            .iter()
            .any(|word| name.contains(word));
        if is_suitable || cfg!(any(target_os = "macos", windows)) || self.registered.contains(&name)
        {
            return None;
        }
        // This keeps the region of a Han font.
        let sibling = name.replace("Serif", "Sans");
        if sibling != name && self.has_family(&sibling, true) {
            return Some(sibling);
        }
        self.find_family_covering(letter).filter(|name| name.contains("Sans"))
    }

    /// Any installed family that has `character`, for symbols that belong to no script.
    pub fn find_family_covering(&mut self, character: char) -> Option<String> {
        if let Some(cached) = self.covering_families.get(&character) {
            return cached;
        }
        let (FontContext { collection, source_cache }, _) = self.contexts(true);
        let mut names: Vec<_> = collection.family_names().map(String::from).collect();
        names.sort_by_cached_key(|name| {
            // Noto's family for one script does not take over the characters of another.
            let is_noto = character.is_alphabetic() && name.starts_with("Noto Sans");
            (!is_noto, !name.contains("Sans"), name.clone())
        });
        let found = names.into_iter().find(|name| {
            let glyph = collection.family_by_name(name).and_then(|family| {
                let face = family.default_font()?;
                let data = face.load(Some(source_cache))?;
                face.charmap_index().charmap(data.data())?.map(character)
            });
            glyph.is_some_and(|id| id != 0)
        });
        self.covering_families.insert(character, found, 32)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::Fonts;
    use crate::base::files::MemoryFiles;
    use crate::base::symbol::Symbol;
    use crate::graphics::Resources;
    use crate::graphics::text::{TextStyle, shape};

    #[test]
    fn the_fonts_that_a_block_lists_serve_as_fallbacks_once_registered() {
        let shape_ogham = |fonts| {
            let resources = Resources::with_fonts(Arc::new(MemoryFiles::default()), fonts);
            shape(&resources, "ᚁᚂ", &TextStyle::new(Symbol::new("en")))
        };
        let installed = shape_ogham(Fonts::default());
        let (mut fonts, copy) = (Fonts::default(), installed.fonts[0].data.data().to_vec());
        let pointer = copy.as_ptr();
        assert!(fonts.register(copy));
        let registered = shape_ogham(fonts);
        assert_eq!(registered.fonts[0].data.data().as_ptr(), pointer);
        assert_eq!(registered.outline(), installed.outline());
    }
}
