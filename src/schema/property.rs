//! The declaration of a property, and the typed key by which it is read.

use std::marker::PhantomData;

use glam::DVec2;

use super::types::ValueType;
use super::{Blending, PropertyType};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::value::Value;

/// A hash of a property's name. It is a compile-time constant without a central list of names;
/// the registry's tests rule out collisions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PropertyId(pub(super) u32);

impl PropertyId {
    /// 32-bit FNV-1a.
    pub const fn from_name(name: &str) -> Self {
        let (mut hash, mut bytes) = (0x811c_9dc5_u32, name.as_bytes());
        while let [byte, rest @ ..] = bytes {
            (hash, bytes) = ((hash ^ *byte as u32).wrapping_mul(0x0100_0193), rest);
        }
        Self(hash)
    }
}

/// A property's value when it is not set.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DefaultValue {
    /// There is none, and the property must be set.
    Required,
    /// There is none: the element computes a value, or the property has no effect.
    Unset,
    Number(f64),
    Vector(f64, f64),
    Range(f64, f64),
    Bool(bool),
    Word(&'static str),
}

/// The declaration of a property, from [`properties!`](super::properties).
#[derive(Clone, Copy, Debug)]
pub struct PropertyInfo {
    pub id: PropertyId,
    name: &'static str,
    pub doc: &'static str,
    pub value_type: PropertyType,
    pub default: DefaultValue,
    pub blending: Blending,
    pub is_inherited: bool,
    pub is_non_negative: bool,
    pub is_position: bool,
    pub keeps_variants: bool,
    pub is_content: bool,
    pub is_latex: bool,
    pub is_translatable: bool,
    pub accepts_bare_word: bool,
    pub accepts_function: bool,
    pub parameters: Option<&'static str>,
}

/// The constructor, and the flags that may follow a property in a declaration.
impl PropertyInfo {
    pub const fn new(
        name: &'static str,
        doc: &'static str,
        value_type: PropertyType,
        default: DefaultValue,
    ) -> Self {
        Self {
            id: PropertyId::from_name(name),
            name,
            doc: doc.trim_ascii(),
            value_type,
            default,
            blending: value_type.blending(),
            is_inherited: false,
            is_non_negative: false,
            is_position: false,
            keeps_variants: false,
            is_content: false,
            is_latex: false,
            is_translatable: false,
            accepts_bare_word: false,
            accepts_function: false,
            parameters: None,
        }
    }

    /// The compiler rejects an element that omits it. `none` can still leave it unset.
    pub const fn required(self) -> Self {
        Self { default: DefaultValue::Required, ..self }
    }

    /// If unset, it takes the value of the nearest ancestor that has `passes_style`.
    pub const fn inherited(self) -> Self {
        Self { is_inherited: true, ..self }
    }

    /// A negative value counts as 0, which `canal check` reports.
    pub const fn non_negative(self) -> Self {
        Self { is_non_negative: true, ..self }
    }

    /// It holds positions, whose z must be 0 outside a space.
    pub const fn position(self) -> Self {
        Self { is_position: true, ..self }
    }

    /// Values without a weighted sum do not cross-fade; the element reads all of a step's values.
    pub const fn keep_variants(self) -> Self {
        Self { keeps_variants: true, ..self }
    }

    /// It holds the text that the element displays, for `canal inspect` and `canal check`.
    pub const fn content(self) -> Self {
        Self { is_content: true, ..self }
    }

    /// The viewer reads its text, so a PO file can translate it.
    pub const fn translatable(self) -> Self {
        Self { is_translatable: true, ..self }
    }

    /// Its text is LaTeX.
    pub const fn latex(self) -> Self {
        Self { is_latex: true, ..self }
    }

    /// An undeclared name is accepted as a word, as in `language: python`.
    pub const fn bare_word(self) -> Self {
        Self { accepts_bare_word: true, ..self }
    }

    /// It also takes a function, which the element calls.
    pub const fn accepts_function(self) -> Self {
        Self { accepts_function: true, ..self }
    }

    /// The usual parameter list of its function, for the quick fix that inserts `x =>`.
    pub const fn parameters(self, parameters: &'static str) -> Self {
        Self { parameters: Some(parameters), ..self }
    }

    /// Overrides the blending of its type.
    pub const fn blending(self, blending: Blending) -> Self {
        Self { blending, ..self }
    }
}

impl PropertyInfo {
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Whether a tween blends what its values lead to, since the values have no weighted sum.
    pub fn is_blended_by_result(&self) -> bool {
        self.value_type == PropertyType::SizeLimit
            || self.keeps_variants && matches!(self.value_type, PropertyType::Function)
    }

    /// Converts `value` to the canonical form of the type. An error describes the property.
    #[inline]
    pub fn coerce(&self, value: Value) -> Result<Value> {
        if self.accepts_function && matches!(value, Value::Function(_) | Value::Builtin(_)) {
            return Ok(value);
        }
        self.value_type.coerce(value).map_err(|error| self.add_help(error))
    }

    /// Adds the property's documentation to an error that has no help.
    pub fn add_help(&self, error: Diagnostic) -> Diagnostic {
        match error.help {
            Some(_) => error,
            None => error.help(format!("`{}`: {}", self.name, self.doc)),
        }
    }

    /// The default, already coerced.
    pub fn default_value(&self) -> Option<Value> {
        let value = match self.default {
            DefaultValue::Required | DefaultValue::Unset => return None,
            DefaultValue::Number(number) => number.into(),
            DefaultValue::Vector(x, y) => DVec2::new(x, y).into(),
            DefaultValue::Range(start, end) => Value::Range(start, end, false),
            DefaultValue::Bool(flag) => flag.into(),
            DefaultValue::Word(word) => Value::word(word),
        };
        self.value_type.coerce(value).ok()
    }
}

/// Whether a property always has a value, which decides the type that reading it returns.
pub trait Presence {
    type Output<V>;

    fn from_option<V>(value: Option<V>, info: &PropertyInfo) -> Self::Output<V>;
}

/// The property has a default, so reading it returns the value itself.
pub enum Defaulted {}

/// The property has no default, so reading it returns an `Option`.
pub enum Optional {}

impl Presence for Defaulted {
    type Output<V> = V;

    #[inline]
    fn from_option<V>(value: Option<V>, info: &PropertyInfo) -> V {
        value.unwrap_or_else(|| panic!("this element does not declare `{}`", info.name))
    }
}

impl Presence for Optional {
    type Output<V> = Option<V>;

    #[inline]
    fn from_option<V>(value: Option<V>, _: &PropertyInfo) -> Option<V> {
        value
    }
}

/// A typed handle to a property, such as `RectElem::size`.
pub struct PropertyKey<T, P = Defaulted> {
    pub info: &'static PropertyInfo,
    marker: PhantomData<fn() -> (T, P)>,
}

impl<T: ValueType, P: Presence> PropertyKey<T, P> {
    pub const fn new(info: &'static PropertyInfo) -> Self {
        Self { info, marker: PhantomData }
    }

    pub const fn id(self) -> PropertyId {
        self.info.id
    }

    pub fn name(self) -> &'static str {
        self.info.name
    }

    /// Pairs the property with a value, for the property list of a generated part.
    pub fn with(self, value: impl Into<Value>) -> (PropertyId, Value) {
        (self.info.id, value.into())
    }

    /// Converts a coerced value to the key's Rust type.
    #[inline]
    pub fn read(self, value: Option<&Value>) -> P::Output<T::Output<'_>> {
        P::from_option(value.and_then(T::read), self.info)
    }
}

impl<T, P> Clone for PropertyKey<T, P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, P> Copy for PropertyKey<T, P> {}

impl<T, P> From<PropertyKey<T, P>> for PropertyId {
    #[inline]
    fn from(key: PropertyKey<T, P>) -> Self {
        key.info.id
    }
}

/// Declares a group of properties as a unit struct, with one [`PropertyKey`] constant for each
/// property and the table `PROPERTIES`.
///
/// A property is `name: Type = default, flag, …;` under the doc comment that the reference shows.
/// `Type` is a variant of [`PropertyType`], and each flag is a method of [`PropertyInfo`]. The
/// optional default is `1.0`, `true`, `word`, `(x, y)`, `(start..end)` or `{ CONSTANT }`.
macro_rules! properties {
    (
        $(#[$attribute:meta])*
        $visibility:vis struct $group:ident {$(
            $(#[doc = $doc:literal])+
            $name:ident: $type:ident $(($options:expr))? $(= $default:tt)?
            $(, $flag:ident $(($argument:expr))?)*;
        )*}
    ) => {
        $(#[$attribute])*
        $visibility struct $group;

        #[allow(non_upper_case_globals)]
        impl $group {
            $(
                $(#[doc = $doc])+
                pub const $name: $crate::schema::PropertyKey<
                    $crate::schema::types::$type,
                    $crate::schema::properties!(@presence $($default)?),
                > = $crate::schema::PropertyKey::new(
                    &$crate::schema::PropertyInfo::new(
                        stringify!($name),
                        concat!($($doc),+),
                        $crate::schema::PropertyType::$type $(($options))?,
                        $crate::schema::properties!(@default $($default)?),
                    )
                    $(.$flag($($argument)?))*,
                );
            )*

            pub const PROPERTIES: &[$crate::schema::PropertyInfo] = &[$(*Self::$name.info),*];
        }
    };
    (@presence) => { $crate::schema::Optional };
    (@presence $default:tt) => { $crate::schema::Defaulted };
    (@default) => { $crate::schema::DefaultValue::Unset };
    (@default true) => { $crate::schema::DefaultValue::Bool(true) };
    (@default false) => { $crate::schema::DefaultValue::Bool(false) };
    (@default $word:ident) => { $crate::schema::DefaultValue::Word(stringify!($word)) };
    (@default ($x:literal, $y:literal)) => { $crate::schema::DefaultValue::Vector($x, $y) };
    (@default ($start:literal..$end:literal)) => { $crate::schema::DefaultValue::Range($start, $end) };
    (@default { $number:expr }) => { $crate::schema::DefaultValue::Number($number) };
    (@default $number:literal) => { $crate::schema::DefaultValue::Number($number) };
}

pub(crate) use properties;
