//! The entries of a map, in insertion order, with removal in amortized constant time.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::Value;
use super::equality::{BorrowedKey, Key};
use crate::base::stack::ensure_stack;

#[derive(Clone, Debug, Default)]
pub struct Map(pub Entries);

/// A removed entry leaves a tombstone, until they outnumber the others.
#[derive(Clone, Debug, Default)]
pub struct Entries {
    table: IndexMap<Key, Value, FxBuildHasher>,
    tombstone_count: usize,
}

impl Entries {
    pub fn len(&self) -> usize {
        self.table.len() - self.tombstone_count
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&Key, &Value)> + Clone {
        self.table.iter().filter(|(key, _)| !key.is_tombstone())
    }

    pub fn keys(&self) -> impl DoubleEndedIterator<Item = &Key> + Clone {
        self.iter().map(|(key, _)| key)
    }

    pub fn values(&self) -> impl DoubleEndedIterator<Item = &Value> + Clone {
        self.iter().map(|(_, value)| value)
    }

    /// Returns the value that it replaces.
    pub fn insert(&mut self, key: Key, value: Value) -> Option<Value> {
        self.table.insert(key, value)
    }

    pub fn get_or_insert_none(&mut self, key: Key) -> &mut Value {
        self.table.entry(key).or_default()
    }

    pub fn remove(&mut self, key: &Key) -> Option<Value> {
        let index = self.table.get_index_of(key)?;
        self.table.replace_index(index, Key::create_tombstone(index)).ok()?;
        let removed = std::mem::take(&mut self.table[index]);
        self.tombstone_count += 1;
        if self.tombstone_count > self.len() {
            self.table.retain(|key, _| !key.is_tombstone());
            self.tombstone_count = 0;
            // `retain` takes time in proportion to the capacity.
            self.table.shrink_to(4 * self.table.len());
        }
        Some(removed)
    }
}

impl FromIterator<(Key, Value)> for Entries {
    fn from_iter<I: IntoIterator<Item = (Key, Value)>>(entries: I) -> Self {
        Self { table: entries.into_iter().collect(), tombstone_count: 0 }
    }
}

/// A lookup gives `None` also if `key` is not a valid key.
impl Map {
    pub fn get(&self, key: &Value) -> Option<&Value> {
        self.0.table.get(&BorrowedKey(key))
    }

    pub fn get_mut(&mut self, key: &Value) -> Option<&mut Value> {
        self.0.table.get_mut(&BorrowedKey(key))
    }

    /// [`Self::get`], which first tries the index of the last entry found, and updates it. A script
    /// often tests, reads and writes one key in a row.
    #[inline]
    pub fn get_with_hint(&self, key: &Value, last_index: &mut usize) -> Option<&Value> {
        self.find_index(key, last_index)?;
        Some(self.0.table.get_index(*last_index)?.1)
    }

    #[inline]
    pub fn get_mut_with_hint(&mut self, key: &Value, last_index: &mut usize) -> Option<&mut Value> {
        self.find_index(key, last_index)?;
        Some(self.0.table.get_index_mut(*last_index)?.1)
    }

    #[inline]
    fn find_index(&self, key: &Value, index: &mut usize) -> Option<()> {
        let (table, key) = (&self.0.table, BorrowedKey(key));
        if !table.get_index(*index).is_some_and(|(last, _)| key.equals(last)) {
            *index = table.get_index_of(&key)?;
        }
        Some(())
    }
}

impl Drop for Map {
    fn drop(&mut self) {
        ensure_stack(|| self.0.table.clear());
    }
}
