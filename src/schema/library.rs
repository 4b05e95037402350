//! The set of elements that a program can use.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::{ElementKind, PropertyInfo, PropertyType, anchor_direction, settings};
use crate::base::colour::Colour;

/// The field behind `point_at`, which no author can spell. Its value is a list: whether the outline
/// is closed, then for each of at least one cubic piece the length up to its end and four points.
pub const OUTLINE_FIELD: &str = "#outline";

/// The element schemas, which the scene graph hands to the compiler and the editor.
#[derive(Debug, Default)]
pub struct Library {
    /// In the order of the reference.
    pub elements: Vec<ElementKind>,
    property_names: FxHashSet<&'static str>,
    option_words: FxHashSet<&'static str>,
}

impl Library {
    /// The first of `elements` must be the group. `parameter_names` are those of the standard
    /// library's components, which are read like properties.
    pub fn new(
        elements: Vec<ElementKind>,
        parameter_names: impl Iterator<Item = &'static str>,
    ) -> Self {
        let library = Self { elements, ..Self::default() };
        let property_names =
            library.properties().map(PropertyInfo::name).chain(parameter_names).collect();
        let options = library.properties().flat_map(|property| property.value_type.options());
        let option_words = options.copied().collect();
        Self { property_names, option_words, ..library }
    }

    /// The element that represents an instance of a component.
    pub fn group(&self) -> ElementKind {
        self.elements[0]
    }

    pub fn find_element(&self, name: &str) -> Option<ElementKind> {
        self.elements.iter().copied().find(|kind| kind.name() == name)
    }

    /// Finds the element that other tools call `alias`, ignoring case.
    pub fn find_by_alias(&self, alias: &str) -> Option<ElementKind> {
        let alias = alias.to_lowercase();
        self.elements.iter().copied().find(|kind| kind.capabilities.aliases.contains(&&*alias))
    }

    /// The properties of all elements and settings, with repetitions.
    pub fn properties(&self) -> impl Iterator<Item = &'static PropertyInfo> {
        let settings = settings::ALL.iter().copied().flatten();
        self.elements.iter().flat_map(|kind| kind.properties()).chain(settings)
    }

    pub fn is_property_name(&self, name: &str) -> bool {
        self.property_names.contains(name)
    }

    /// Whether some property takes `word` as an option.
    pub fn is_option_word(&self, word: &str) -> bool {
        self.option_words.contains(word)
    }

    /// Whether `word` is an option, but no anchor, weight or ease, nor a colour.
    pub fn is_plain_option(&self, word: &str) -> bool {
        use PropertyType::{Anchor, Ease, Weight};
        self.is_option_word(word)
            && [Anchor, Ease, Weight].iter().all(|it| !it.options().contains(&word))
            && Colour::from_name(word).is_none()
    }

    /// Whether `element.name` may read a field, and so need not be a child.
    pub fn is_readable(&self, name: &str) -> bool {
        anchor_direction(name).is_some() || self.is_property_name(name) || name == OUTLINE_FIELD
    }
}

/// A library without elements, for a default `Program`.
impl Default for &Library {
    fn default() -> Self {
        static EMPTY: LazyLock<Library> = LazyLock::new(Library::default);
        &EMPTY
    }
}
