//! Runtime values. Large values are reference-counted and copied on write.

pub mod address;
mod builtin;
mod characters;
pub mod complex;
mod convert;
pub mod edit;
mod equality;
mod format;
mod ids;
pub mod interpolate;
mod map;
pub mod operators;
pub mod select;
mod store;
pub mod template;
pub mod text;

use std::borrow::Cow;
use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex};

use glam::{DVec2, DVec3};
use unicode_segmentation::UnicodeSegmentation;

pub use self::builtin::{
    Builtin, CallContext, ComputedFunction, DataFormat, DataRequest, arity_error,
};
pub use self::convert::require_finite;
pub use self::equality::Key;
pub use self::ids::{ChunkId, EventId, MachineId, Slot};
pub use self::map::Map;
pub(crate) use self::store::get_unique;
use crate::base::affine::AffineTransformation;
use crate::base::budget::Budget;
use crate::base::colour::Colour;
use crate::base::diagnostic::Result;
use crate::base::ease::Ease;
use crate::base::gradient::Gradient;
use crate::base::graphemes::count_graphemes;
use crate::base::keyframes::KeyframeAnimation;
use crate::base::rich_text::RichText;
use crate::base::stack::ensure_stack;
use crate::base::symbol::Symbol;
use crate::value::address::Address;
use crate::value::text::Text;

#[derive(Clone, Debug, Default)]
pub enum Value {
    #[default]
    None,
    Bool(bool),
    Number(f64),
    Vec2(DVec2),
    Complex(complex::Complex64),
    Colour(Colour),
    Word(Symbol),
    /// The start, the end, and whether the end is included.
    Range(f64, f64, bool),
    Builtin(&'static Builtin),
    Machine(MachineId),
    /// An event, and which combination of arguments it has been given, if any.
    Event(EventId, Option<u32>),
    Stage,
    /// A node of the scene graph under construction, by its identity hash.
    Node(u64),
    /// An omitted argument, until its default replaces it.
    Absent,
    Vec3(Arc<DVec3>),
    Text(Arc<Text>),
    List(Arc<Items>),
    Map(Arc<Map>),
    Record(Arc<Record>),
    Affine(Arc<AffineTransformation>),
    Gradient(Arc<Gradient>),
    Ease(Arc<Ease>),
    Function(Arc<Closure>),
    Computed(Arc<dyn ComputedFunction>),
    Motion(Arc<Motion>),
    Element(Arc<Address>),
    /// The target of `drag` or a slider, and its current value.
    Place(Arc<(Place, Value)>),
    /// A local variable that the branches of a `together` share.
    Cell(Arc<Mutex<Value>>),
}

/// Values that may nest without limit, and so are dropped on a stack that can grow.
#[derive(Clone, Debug, Default)]
pub struct Items(pub Vec<Value>);

#[derive(Clone, Debug)]
pub struct Record {
    pub names: Arc<[Symbol]>,
    pub values: Items,
}

#[derive(Debug)]
pub struct Closure {
    pub code: ChunkId,
    pub captures: Items,
}

#[derive(Debug)]
pub struct Motion {
    pub animation: KeyframeAnimation,
    /// Each key's ease, which may be a user function.
    pub eases: Vec<Value>,
}

/// A variable, or the part of it that `path` leads to by indexes, keys and field names.
#[derive(Clone, Debug)]
pub struct Place {
    pub slot: Slot,
    pub path: Vec<Value>,
}

impl Value {
    pub fn list(items: Vec<Value>) -> Self {
        Self::List(Arc::new(Items(items)))
    }

    pub fn text(text: impl Into<RichText>) -> Self {
        Self::Text(Arc::new(Text::plain(text.into())))
    }

    pub fn word(name: &str) -> Self {
        Self::Word(Symbol::new(name))
    }

    pub fn function(code: ChunkId) -> Self {
        Self::Function(Arc::new(Closure { code, captures: Items::default() }))
    }

    /// What `for` iterates over: a list's items, a range's numbers, a map's keys or a text's
    /// characters.
    pub fn items(&self, budget: &mut Budget) -> Result<Cow<'_, [Value]>> {
        if let Self::List(items) = self {
            return Ok(Cow::Borrowed(items));
        }
        let length = self.length().map_err(|_| self.type_error("a list or a range"))?;
        budget.charge_allocation(length)?;
        Ok(Cow::Owned(match self {
            Self::Range(start, ..) => (0..length).map(|i| (start + i as f64).into()).collect(),
            Self::Map(map) => map.0.keys().map(|key| key.value().clone()).collect(),
            _ => {
                budget.charge(length * 12)?;
                let text = self.as_text()?;
                match text.as_ascii() {
                    Some(bytes) => {
                        bytes.iter().map(|&byte| characters::get_ascii_text(byte).clone()).collect()
                    }
                    None => text.source(0).graphemes(true).map(Value::text).collect(),
                }
            }
        }))
    }

    pub fn length(&self) -> Result<usize> {
        Ok(match *self {
            Self::List(ref items) => items.len(),
            Self::Map(ref map) => map.0.len(),
            Self::Text(ref text) => {
                text.as_ascii().map_or_else(|| count_graphemes(text.source(0)), <[u8]>::len)
            }
            Self::Range(start, end, true) => ((end - start).floor() + 1.0) as usize,
            Self::Range(start, end, false) => (end - start).ceil() as usize,
            _ => return Err(self.type_error("a list, range, map or text")),
        })
    }
}

impl Deref for Items {
    type Target = Vec<Value>;

    fn deref(&self) -> &Vec<Value> {
        &self.0
    }
}

impl DerefMut for Items {
    fn deref_mut(&mut self) -> &mut Vec<Value> {
        &mut self.0
    }
}

impl Drop for Items {
    fn drop(&mut self) {
        if self.0.iter().all(Value::is_inline) {
            // SAFETY: shortening a vector only skips the items' destructors, which do nothing.
            return unsafe { self.0.set_len(0) };
        }
        ensure_stack(|| self.0.clear());
    }
}

impl Record {
    pub fn create_value(names: Arc<[Symbol]>, values: Vec<Value>) -> Value {
        Value::Record(Arc::new(Self { names, values: Items(values) }))
    }

    #[inline(always)]
    pub fn find_index(&self, name: Symbol) -> Option<usize> {
        self.names.iter().position(|&field| field == name)
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        self.fields().find(|(field, _)| field == name).map(|(_, value)| value)
    }

    pub fn fields(&self) -> impl Iterator<Item = (Symbol, &Value)> {
        self.names.iter().copied().zip(self.values.iter())
    }
}
