//! One element in a scene tree: its property values, private state and effects.

use std::any::Any;
use std::marker::PhantomData;
use std::sync::Arc;

use glam::DVec2;
use kurbo::Rect;
use smallvec::SmallVec;

use super::displacement::Displacement;
use crate::base::colour::Colour;
use crate::base::diagnostic::Diagnostic;
use crate::base::keyframes::Pose;
use crate::base::source::Span;
use crate::graphics::display_list::Paint;
use crate::schema::types::ValueType;
use crate::schema::{
    Anchored, Common, ElementKind, Presence, PropertyId, PropertyInfo, PropertyKey,
};
use crate::timeline::element_tracks::MorphRole;
use crate::value::Value;
use crate::value::address::Path;

pub type NodeId = usize;

/// Values with their weights in a running step, which add up to 1. An ease that overshoots gives
/// negative weights.
pub type Weighted<T> = SmallVec<(f64, T), 2>;

pub(super) type SharedState = Arc<dyn Any + Send + Sync>;

#[derive(Clone, Debug)]
pub struct Node {
    pub kind: ElementKind,
    /// Matches the element across states.
    pub identity: u64,
    /// `None` if it has no name.
    pub path: Option<Path>,
    pub span: Span,
    pub parent: NodeId,
    /// In the order in which they are painted, apart from `layer`.
    pub children: Vec<NodeId>,
    /// The properties that are set or inherited, already coerced.
    pub properties: Vec<PropertyEntry>,
    /// The element's private state, of the type that its declaration names.
    pub(super) state: Option<SharedState>,
    pub(super) variants: Option<Arc<Variants>>,
    /// The position from the parent's layout, which is added to `at`.
    pub layout_offset: DVec2,
    /// The size of its box, for an element that computes this from its parts or children.
    pub extent: Option<DVec2>,
    /// The enlargement that `fit` and `max_size` give.
    pub fit_scale: f64,
    pub pose: Option<Box<Pose>>,
    pub reveal: Reveal,
    pub displacement: Option<Box<Displacement>>,
    /// The other element of a running `morph`, and this one's role.
    pub morph: Option<(Path, MorphRole)>,
    /// Whether its children are still being added.
    pub is_open: bool,
}

#[derive(Clone, Debug)]
pub struct PropertyEntry {
    pub id: PropertyId,
    pub value: Value,
    pub span: Span,
}

/// What differs between the states of a running step, for the element to interpolate itself.
#[derive(Clone, Debug, Default)]
pub(super) struct Variants {
    pub properties: Vec<(PropertyId, Weighted<Value>)>,
    /// Empty if all states share one value.
    pub states: Weighted<SharedState>,
}

/// A typed handle to an element's private state, such as `SpriteElem::STATE`.
pub struct StateKey<T>(pub PhantomData<fn() -> T>);

/// The progress of each entrance effect; all are 1 when the element is fully visible.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reveal {
    pub fade: f64,
    pub draw: f64,
    pub grow: f64,
    pub write: f64,
    /// Its weight in a cross-fade of its own content, which does not affect its children.
    pub cross_fade_weight: f64,
    /// Hidden by the script. It still takes part in layout.
    pub is_hidden: bool,
}

impl Reveal {
    pub const COMPLETE: Self = Self {
        fade: 1.0,
        draw: 1.0,
        grow: 1.0,
        write: 1.0,
        cross_fade_weight: 1.0,
        is_hidden: false,
    };
}

impl Node {
    pub fn new(
        kind: ElementKind,
        identity: u64,
        path: Option<Path>,
        span: Span,
        parent: NodeId,
    ) -> Self {
        Self {
            kind,
            identity,
            path,
            span,
            parent,
            children: Vec::new(),
            properties: Vec::new(),
            state: None,
            variants: None,
            layout_offset: DVec2::ZERO,
            extent: None,
            fit_scale: 1.0,
            pose: None,
            reveal: Reveal::COMPLETE,
            displacement: None,
            morph: None,
            is_open: false,
        }
    }

    /// The property's value or default. It is an `Option` if `key` has no default.
    ///
    /// Panics if `key` has a default but belongs to another element; see [`Self::try_get`].
    #[inline]
    pub fn get<T: ValueType, P: Presence>(
        &self,
        key: PropertyKey<T, P>,
    ) -> P::Output<T::Output<'_>> {
        key.read(self.value(key))
    }

    /// Like [`Self::get`], for a node whose element may not declare the property.
    pub fn try_get<T: ValueType, P>(&self, key: PropertyKey<T, P>) -> Option<T::Output<'_>> {
        self.value(key).and_then(T::read)
    }

    /// The value that is set or inherited, ignoring the default.
    #[inline]
    pub fn explicit<T: ValueType, P>(&self, key: PropertyKey<T, P>) -> Option<T::Output<'_>> {
        self.explicit_value(key).and_then(T::read)
    }

    /// The values of a `keep_variants` property: several during a step, and otherwise at most one.
    pub fn variants<T: ValueType, P>(&self, key: PropertyKey<T, P>) -> Weighted<T::Output<'_>> {
        let mut properties = self.variants.iter().flat_map(|variants| &variants.properties);
        match properties.find(|(id, _)| *id == key.info.id) {
            Some((_, values)) => values
                .iter()
                .filter_map(|(weight, value)| Some((*weight, T::read(value)?)))
                .collect(),
            None => self.try_get(key).map(|value| (1.0, value)).into_iter().collect(),
        }
    }

    /// Gives `value` the share `weight` of the variants of property `id`, and the rest to the others.
    pub(super) fn add_variant(&mut self, id: PropertyId, weight: f64, value: Value) {
        let current = self.value(id).cloned().unwrap_or_default();
        let properties = &mut Arc::make_mut(self.variants.get_or_insert_default()).properties;
        let mut values = match properties.iter().position(|(other, _)| *other == id) {
            Some(index) => properties.swap_remove(index).1,
            None => Weighted::from_iter([(1.0, current)]),
        };
        values.iter_mut().for_each(|(share, _)| *share *= 1.0 - weight);
        values.push((weight, value));
        values.retain(|(share, _)| *share != 0.0);
        properties.push((id, values));
    }

    /// Whether any of the properties `ids` is set. This is one pass, for code that every node runs.
    #[inline]
    pub fn has_any<const N: usize>(&self, ids: [PropertyId; N]) -> bool {
        self.properties.iter().any(|entry| ids.contains(&entry.id))
    }

    #[inline]
    pub fn entry(&self, id: impl Into<PropertyId>) -> Option<&PropertyEntry> {
        let id = id.into();
        self.properties.iter().find(|entry| entry.id == id)
    }

    /// Whether the property is set or inherited.
    #[inline]
    pub fn has(&self, id: impl Into<PropertyId>) -> bool {
        self.entry(id).is_some()
    }

    /// The untyped form of [`Self::explicit`].
    #[inline]
    pub fn explicit_value(&self, id: impl Into<PropertyId>) -> Option<&Value> {
        self.entry(id).map(|entry| &entry.value)
    }

    /// The untyped form of [`Self::try_get`].
    #[inline]
    pub fn value(&self, id: impl Into<PropertyId>) -> Option<&Value> {
        let id = id.into();
        self.explicit_value(id).or_else(|| self.kind.default_value(id))
    }

    /// Sets a declared property to `value`, which must already be coerced.
    pub fn set(&mut self, id: impl Into<PropertyId>, value: impl Into<Value>) {
        let (id, value) = (id.into(), value.into());
        match self.properties.iter_mut().find(|entry| entry.id == id) {
            Some(entry) => entry.value = value,
            None => self.properties.push(PropertyEntry { id, value, span: self.span }),
        }
    }

    /// Like [`Self::set`], unless the property is already set or inherited.
    pub fn set_default(&mut self, id: impl Into<PropertyId>, value: impl Into<Value>) {
        let id = id.into();
        if !self.has(id) {
            self.set(id, value);
        }
    }

    pub fn remove(&mut self, id: impl Into<PropertyId>) {
        let id = id.into();
        self.properties.retain(|entry| entry.id != id);
    }

    pub fn set_state<T: Any + Send + Sync>(&mut self, _: StateKey<T>, state: T) {
        self.state = Some(Arc::new(state));
    }

    /// The private state. During a step, that of the latest state of the timeline.
    pub fn state<T: Any>(&self, _: StateKey<T>) -> Option<&T> {
        self.state.as_ref()?.downcast_ref()
    }

    /// The private states: several during a step, and otherwise at most one. A weight may be 0.
    pub fn states<T: Any>(&self, key: StateKey<T>) -> Weighted<&T> {
        match self.variants.as_ref().filter(|variants| !variants.states.is_empty()) {
            Some(variants) => {
                let states = variants.states.iter();
                states
                    .filter_map(|(weight, state)| Some((*weight, state.downcast_ref()?)))
                    .collect()
            }
            None => self.state(key).map(|state| (1.0, state)).into_iter().collect(),
        }
    }

    /// From 0 to 1, without its effects.
    pub fn opacity(&self) -> f64 {
        self.get(Common::opacity).clamp(0.0, 1.0)
    }

    /// The fill, or `None` if it is unset or transparent.
    pub fn fill(&self) -> Option<Colour> {
        self.explicit(Common::fill).filter(|colour| colour.alpha() > 0.0)
    }

    /// The fill or the stroke `key` with its gradient, or `None` if it is unset or transparent.
    #[inline]
    pub fn get_paint(&self, key: impl Into<PropertyId>) -> Option<Paint> {
        match self.explicit_value(key)? {
            Value::Gradient(gradient) => Some(Paint::from_gradient(gradient.clone(), Rect::ZERO)),
            Value::Colour(colour) => Some(Paint::Solid(*colour)),
            _ => None,
        }
        .filter(Paint::is_visible)
    }

    /// The stroke colour, or `None` if it is unset or transparent.
    pub fn stroke(&self) -> Option<Colour> {
        self.explicit(Common::stroke).filter(|colour| colour.alpha() > 0.0)
    }

    /// A box of `size` whose `anchor` point is at the origin. The element must include [`Anchored`].
    pub fn anchored_rect(&self, size: DVec2) -> Rect {
        let corner = -(self.get(Anchored::anchor) + 1.0) * size / 2.0;
        Rect::new(corner.x, corner.y, corner.x + size.x, corner.y + size.y).abs()
    }

    /// The properties that are set or inherited, with their declarations.
    pub fn declared_entries(
        &self,
    ) -> impl Iterator<Item = (&'static PropertyInfo, &PropertyEntry)> {
        self.properties.iter().filter_map(|entry| Some((self.kind.property(entry.id)?, entry)))
    }

    /// The property with the `content` flag, if it is set.
    pub fn content_entry(&self) -> Option<(&'static PropertyInfo, &PropertyEntry)> {
        self.declared_entries().find(|(info, _)| info.is_content)
    }

    /// The span of the property's value, or of the element if the property is unset.
    pub fn property_span(&self, id: impl Into<PropertyId>) -> Span {
        self.entry(id).map_or(self.span, |entry| entry.span)
    }

    /// Gives `error` the span of a property, and that property's documentation as its help.
    pub fn attach_property_span(&self, id: impl Into<PropertyId>, error: Diagnostic) -> Diagnostic {
        let id = id.into();
        let error = match self.kind.property(id) {
            Some(property) => property.add_help(error),
            None => error,
        };
        error.at(self.property_span(id))
    }
}
