//! A thread-safe cache of values of any type, keyed by a hash of their inputs.

use std::any::{Any, TypeId};
use std::hash::Hash;
use std::sync::Arc;

use siphasher::sip128::{Hasher128, SipHasher13};

use super::lru::LruCache;

/// An immutable value that [`Resources`](super::Resources) can cache.
pub trait Resource: Any + Send + Sync {
    const PARTITION: Partition = Partition::Computed;

    /// The approximate heap size.
    fn byte_size(&self) -> usize;
}

/// Caches a failure too, for inputs that are as slow to reject as to accept.
impl<T: Resource> Resource for Result<Arc<T>, String> {
    const PARTITION: Partition = T::PARTITION;

    fn byte_size(&self) -> usize {
        self.as_ref().map_or_else(String::len, |value| size_of::<T>() + value.byte_size())
    }
}

/// A share of the byte budget. A scene may lay out new text in every frame, which must neither
/// evict its photos nor grow to the size that photos need.
pub enum Partition {
    /// Layouts, glyphs and sprites, which may differ in every frame.
    Computed,
    /// Decoded files.
    Media,
}

pub(super) struct ResourceCache {
    computed: LruCache<Arc<dyn Any + Send + Sync>>,
    media: LruCache<Arc<dyn Any + Send + Sync>>,
}

impl ResourceCache {
    pub fn new(byte_budget: usize) -> Self {
        let computed_bytes = byte_budget / 15;
        Self {
            computed: LruCache::new(computed_bytes),
            media: LruCache::new(byte_budget - computed_bytes),
        }
    }

    pub fn get_or_compute<T: Resource, E>(
        &self,
        key: impl Hash,
        compute: impl FnOnce() -> Result<T, E>,
    ) -> Result<Arc<T>, E> {
        let partition = match T::PARTITION {
            Partition::Computed => &self.computed,
            Partition::Media => &self.media,
        };
        // With 128 bits, collisions are negligible, so keys are neither stored nor compared.
        let mut hasher = SipHasher13::new();
        (TypeId::of::<T>(), key).hash(&mut hasher);
        let value = partition.get_or_compute(hasher.finish128().as_u128(), || {
            let value = compute()?;
            let byte_size = size_of::<T>() + value.byte_size();
            Ok((Arc::new(value), byte_size))
        })?;
        Ok(value.downcast().expect("the key includes the `TypeId`"))
    }
}
