//! The declarations of elements and properties, which the compiler, the editor, the scene graph
//! and the reference share. The elements themselves are in `scene_graph::elements`.

mod anchor;
mod common;
mod decoration;
mod element;
mod library;
pub mod movement;
mod property;
mod property_type;
pub mod settings;
pub mod types;
mod values;

pub use anchor::{ANCHORS, anchor_direction};
pub use common::{Anchored, Common, Font, OpenOutline, Series};
pub use decoration::Shadow;
pub use element::{Capabilities, ChildSpace, DefaultPaint, ElementKind, ElementSchema};
pub use library::{Library, OUTLINE_FIELD};
pub(crate) use property::properties;
pub use property::{
    DefaultValue, Defaulted, Optional, Presence, PropertyId, PropertyInfo, PropertyKey,
};
pub use property_type::{Blending, EMPHASES, PropertyType, require_finite, to_size_3d};
pub use settings::{ACT, CAPTIONS, EVENT, MOTION, MOTION_KEY, SCENE, STAGE, STATE, THEME};
pub use types::{AlignmentValue as Alignment, EndpointValue as Endpoint};
pub use values::{PropertySpans, PropertyValues};
