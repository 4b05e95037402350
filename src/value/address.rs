//! The paths by which scripts and pictures refer to elements.

use std::fmt;
use std::sync::Arc;

use smallvec::SmallVec;

use super::Value;
use super::text::format_brief;
use crate::base::budget::Budget;
use crate::base::diagnostic::Result;
use crate::base::hash;
use crate::base::stack::ensure_stack;
use crate::base::symbol::Symbol;

/// Names and loop keys, as in `chart.bar[7]`. The default is the empty path of the stage.
#[derive(Clone, Debug, Default)]
pub struct Path(Option<Arc<Link>>);

#[derive(Debug)]
struct Link {
    parent: Path,
    segment: Segment,
    hash: u64,
}

#[derive(Clone, Debug)]
enum Segment {
    Name(Symbol),
    Key(LoopKey),
}

#[derive(Clone, Debug)]
pub struct LoopKey {
    pub value: Value,
    pub fingerprint: u64,
    /// The 1-based count of the loop's iterations with this key.
    pub occurrence: u32,
}

impl LoopKey {
    pub fn new(value: Value, budget: &mut Budget) -> Result<Self> {
        Ok(Self { fingerprint: value.fingerprint(budget)?, value, occurrence: 1 })
    }
}

impl Path {
    /// The path's identity: paths with equal hashes are treated as equal.
    pub fn hash(&self) -> u64 {
        self.0.as_ref().map_or(0, |link| link.hash)
    }

    /// The hash of the path that [`Path::with_name`] would return.
    pub fn hash_with_name(&self, name: Symbol) -> u64 {
        hash::combine(!self.hash(), hash::hash_str(name.as_str()))
    }

    pub fn with_name(&self, name: Symbol) -> Self {
        self.with_segment(Segment::Name(name), self.hash_with_name(name))
    }

    pub fn with_key(&self, key: LoopKey) -> Self {
        let hash =
            hash::combine(hash::combine(self.hash(), key.fingerprint), key.occurrence.into());
        self.with_segment(Segment::Key(key), hash)
    }

    fn with_segment(&self, segment: Segment, hash: u64) -> Self {
        Self(Some(Arc::new(Link { parent: self.clone(), segment, hash })))
    }

    fn links(&self) -> impl Iterator<Item = &Link> {
        std::iter::successors(self.0.as_deref(), |link| link.parent.0.as_deref())
    }

    /// The first name, such as `chart` in `chart.bar[7]`.
    pub fn get_root_name(&self) -> Option<Symbol> {
        match self.links().last()?.segment {
            Segment::Name(name) => Some(name),
            Segment::Key(_) => None,
        }
    }

    /// The hashes of the paths that this one lies below: `chart.bar` and `chart` for `chart.bar[7]`.
    pub fn iterate_prefix_hashes(&self) -> impl Iterator<Item = u64> {
        self.links().skip(1).map(|link| link.hash)
    }

    /// The hashes of the paths that reach this element: `cell[1][2]`, `cell[1]` and `cell`.
    pub fn selectors(&self) -> impl Iterator<Item = u64> {
        let keys = self.links().take_while(|link| matches!(link.segment, Segment::Key(_))).count();
        self.links().take(keys + 1).map(|link| link.hash)
    }
}

impl Value {
    pub fn as_element_path(&self) -> Result<Path> {
        match self {
            Self::Element(address) => Ok(address.path.clone()),
            // An element named `left` or `dot`, passed to a proc, arrives as a word or a built-in.
            Self::Word(name) => Ok(Path::default().with_name(*name)),
            Self::Builtin(builtin) => Ok(Path::default().with_name(Symbol::new(builtin.name))),
            other => Err(other
                .type_error("an element")
                .help("name it in the picture, as in `circle ball { … }`")),
        }
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        ensure_stack(|| self.parent.0 = None);
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let links: Vec<_> = self.links().collect();
        for (index, link) in links.iter().rev().enumerate() {
            match &link.segment {
                Segment::Name(name) if index == 0 => write!(f, "{name}")?,
                Segment::Name(name) => write!(f, ".{name}")?,
                Segment::Key(LoopKey { value, occurrence: 1, .. }) => {
                    write!(f, "[{}]", format_brief(value))?;
                }
                Segment::Key(key) => {
                    write!(f, "[{}#{}]", format_brief(&key.value), key.occurrence)?
                }
            }
        }
        Ok(())
    }
}

/// A path, and the keys of enclosing loops, which are appended after the next name.
#[derive(Clone, Debug, Default)]
pub struct Address {
    pub path: Path,
    pub keys: SmallVec<LoopKey, 1>,
}

impl Address {
    pub fn child(&self, name: Symbol) -> Path {
        self.keys.iter().fold(self.path.with_name(name), |path, key| path.with_key(key.clone()))
    }
}

impl From<Path> for Address {
    fn from(path: Path) -> Self {
        Self { path, keys: SmallVec::new() }
    }
}

impl From<Path> for Value {
    fn from(path: Path) -> Self {
        Value::Element(Arc::new(path.into()))
    }
}
