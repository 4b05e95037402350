//! What a page needs of the player and its fonts, for both the exporter and the playground.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use crate::base::optional_code::{EDITOR, HIGHLIGHTING, MATHS, PHOTOS, SVG_IMAGES, USED_FEATURES};
use crate::graphics::image::is_xml;
use crate::schema::ChildSpace;
use crate::vm::Program;

/// Characters that the player generates itself: numbers, axis ticks, messages and help.
pub const PLAYER_CHARACTERS: [RangeInclusive<char>; 6] =
    [' '..='~', '\u{a0}'..='ÿ', '‐'..='\u{202f}', '⁰'..='⁻', '←'..='↓', '−'..='−'];

/// A source that contains one of these can select an italic face.
pub const ITALIC_MARKERS: [&str; 3] = [r"\textit{", r"\emph{", "font_style"];

/// A bit mask of the features that any input can reach, and of those that this process has run.
/// `files` are those of the page, by path.
pub fn find_features(program: &Program, files: &BTreeMap<String, Arc<[u8]>>) -> usize {
    let reads_images = program.has_element(|kind| kind.capabilities.reads_images);
    let mut sources = program.sources.iter().filter_map(|(_, it)| files.get(&it.path));
    // A space names its axes in maths.
    let has_maths = sources.any(|bytes| bytes.contains(&b'`'))
        || program.has_element(|kind| kind.capabilities.child_space == ChildSpace::Spatial)
        || program.has_element(|kind| kind.properties().any(|property| property.is_latex));
    let reachable = [
        (MATHS, has_maths),
        (HIGHLIGHTING, program.has_element(|kind| kind.capabilities.highlights_code)),
        (PHOTOS, reads_images),
        (SVG_IMAGES, reads_images && files.values().any(|bytes| is_xml(bytes))),
    ];
    let add = |mask, (feature, is_reachable)| mask | usize::from(is_reachable) << feature;
    reachable.into_iter().fold(USED_FEATURES.load(Ordering::Relaxed) & !(1 << EDITOR), add)
}
