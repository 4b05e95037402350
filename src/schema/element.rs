//! What the compiler, the editor and the scene graph know about one kind of element.

use std::any::Any;
use std::fmt;
use std::ops::Deref;
use std::sync::OnceLock;

use super::{Common, PropertyId, PropertyInfo};
use crate::value::Value;

/// The fill and stroke of an element that sets neither.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DefaultPaint {
    /// It paints no shape of its own.
    None,
    /// It is stroked unless it has a fill.
    Outlined,
    /// It has only a stroke, which falls back to the fill.
    Stroked,
    /// It always has a fill, which falls back to the stroke.
    Filled,
    /// It is filled, and inherits no stroke.
    Text,
    /// It inherits neither a fill nor a stroke, and has none by default.
    Explicit,
}

/// The coordinate system in which an element places its children.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ChildSpace {
    /// Its own coordinates. The children do not count as members of an enclosing plot or space.
    Local,
    /// That of its parent, as in a group: the children belong to an enclosing plot or space.
    Transparent,
    /// Positions that it computes: in the units of an enclosing plot, or else in pixels.
    Layout,
    /// 2D data units, as in a plot.
    Data,
    /// 3D units, as in a space.
    Spatial,
}

/// What code outside an element's file may ask about it, instead of testing for its kind.
#[derive(Debug)]
pub struct Capabilities {
    pub default_paint: DefaultPaint,
    pub child_space: ChildSpace,
    /// It adds children that the source does not declare. Their names cannot be checked at compile
    /// time, and they cross-fade in its stead.
    pub generates_children: bool,
    /// Each `\part` of its text is a child.
    pub has_text_parts: bool,
    /// Its descendants take their `inherited` properties from it.
    pub passes_style: bool,
    /// Without a fill, only its outline can be clicked.
    pub is_open_path: bool,
    /// It reads image files, which an exported page must include.
    pub reads_images: bool,
    /// Its text is source code, not prose with maths. A page with it needs the grammars.
    pub highlights_code: bool,
    /// It sets the view, and takes no part in layout.
    pub is_camera: bool,
    /// It is a text or a formula, which a row aligns by its baseline.
    pub has_baseline: bool,
    /// In it, at any depth, the labels outside an element's box take room in layouts.
    pub lays_out_labels: bool,
    /// It marks something else. Its bounds include its label and pointer, and no plot clips it.
    pub is_annotation: bool,
    /// It needs the past positions of an element.
    pub has_trail: bool,
    /// It includes [`Series`](super::Series), so a plot's legend can list it.
    pub is_series: bool,
    /// The names of the common properties that could have no effect on it, and are errors.
    pub rejected_properties: &'static [&'static str],
    /// Other tools' names for it, in lower case, for the help of an unknown element.
    pub aliases: &'static [&'static str],
}

impl Capabilities {
    pub const NONE: Self = Self {
        default_paint: DefaultPaint::None,
        child_space: ChildSpace::Local,
        generates_children: false,
        has_text_parts: false,
        passes_style: false,
        is_open_path: false,
        reads_images: false,
        highlights_code: false,
        is_camera: false,
        has_baseline: false,
        lays_out_labels: false,
        is_annotation: false,
        has_trail: false,
        is_series: false,
        rejected_properties: &[],
        aliases: &[],
    };
}

/// The static data that `element!` generates for one element.
pub struct ElementSchema {
    name: &'static str,
    doc: &'static str,
    property_groups: &'static [&'static [PropertyInfo]],
    pub capabilities: Capabilities,
    /// The scene graph's trait object for the element, whose type this layer cannot name.
    pub implementation: &'static (dyn Any + Sync),
    table: OnceLock<PropertyTable>,
}

impl ElementSchema {
    pub const fn new(
        name: &'static str,
        doc: &'static str,
        property_groups: &'static [&'static [PropertyInfo]],
        capabilities: Capabilities,
        implementation: &'static (dyn Any + Sync),
    ) -> Self {
        let doc = doc.trim_ascii();
        Self { name, doc, property_groups, capabilities, implementation, table: OnceLock::new() }
    }

    pub fn name(&self) -> &'static str {
        self.name
    }

    pub fn doc(&self) -> &'static str {
        self.doc
    }

    /// The properties that it has besides [`Common`].
    pub fn own_properties(&self) -> impl Iterator<Item = &'static PropertyInfo> + use<> {
        self.property_groups.iter().copied().flatten()
    }

    /// Its own properties, then the common ones. The first of a name overrides the others.
    pub fn properties(&self) -> impl Iterator<Item = &'static PropertyInfo> + use<> {
        let rejected = self.capabilities.rejected_properties;
        let common = Common::PROPERTIES.iter().filter(|info| !rejected.contains(&info.name()));
        self.own_properties().chain(common)
    }

    pub fn find_property(&self, name: &str) -> Option<&'static PropertyInfo> {
        let property = self.property(PropertyId::from_name(name))?;
        (property.name() == name && !self.capabilities.rejected_properties.contains(&name))
            .then_some(property)
    }

    #[inline]
    pub fn property(&self, id: PropertyId) -> Option<&'static PropertyInfo> {
        Some(self.find_slot(id)?.info)
    }

    /// The coerced default of property `id`.
    #[inline]
    pub fn default_value(&self, id: PropertyId) -> Option<&Value> {
        self.find_slot(id)?.default.as_ref()
    }

    #[inline]
    fn find_slot(&self, id: PropertyId) -> Option<&Slot> {
        // Rejected properties keep their defaults, which the scene graph reads on every node.
        let properties = || self.own_properties().chain(Common::PROPERTIES);
        let table = self.table.get_or_init(|| PropertyTable::new(properties()));
        table.0[table.probe(id)].as_ref()
    }
}

/// Over twice the number of properties of any element, so that most lookups take one probe.
const SLOT_COUNT: usize = 256;

/// An open-addressing table. Ids are constants at most call sites, so a lookup compiles to a load
/// at a fixed offset; every node reads about a dozen defaults per frame.
struct PropertyTable(Box<[Option<Slot>; SLOT_COUNT]>);

struct Slot {
    id: PropertyId,
    info: &'static PropertyInfo,
    default: Option<Value>,
}

impl PropertyTable {
    fn new(properties: impl Iterator<Item = &'static PropertyInfo>) -> Self {
        let mut table = Self(Box::new([const { None }; SLOT_COUNT]));
        for (count, info) in properties.enumerate() {
            assert!(count < SLOT_COUNT / 2, "an element has too many properties for SLOT_COUNT");
            let slot = Slot { id: info.id, info, default: info.default_value() };
            table.0[table.probe(info.id)].get_or_insert(slot);
        }
        table
    }

    /// The index of the slot that holds `id`, or else of the empty slot where it belongs.
    #[inline]
    fn probe(&self, id: PropertyId) -> usize {
        let mut index = id.0 as usize % SLOT_COUNT;
        while self.0[index].as_ref().is_some_and(|slot| slot.id != id) {
            index = (index + 1) % SLOT_COUNT;
        }
        index
    }
}

/// A handle to an [`ElementSchema`], which compares by address.
#[derive(Clone, Copy)]
pub struct ElementKind(pub &'static ElementSchema);

impl Deref for ElementKind {
    type Target = ElementSchema;

    fn deref(&self) -> &ElementSchema {
        self.0
    }
}

impl PartialEq for ElementKind {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for ElementKind {}

impl fmt::Debug for ElementKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name)
    }
}
