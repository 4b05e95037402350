//! A raster image file that is decoded on demand, at the resolution at which it is shown.
//!
//! The pixels of a [`MipLevel`] depend only on the file and the level, never on what is cached.

mod colour_profile;
mod decode;
mod embedding;
#[cfg(test)]
mod tests;

use std::fmt;
use std::sync::Arc;

use kurbo::{Affine, Size};

use self::decode::Header;
pub use self::decode::decode_bitmap;
#[cfg(any(feature = "web", test))]
pub use self::embedding::convert_for_page;
use super::bitmap::{Bitmap, MipLevel};
use super::resources::{Partition, Resource, Resources};
use crate::base::optional_code::{PHOTOS, run_optional};

/// Levels whose sides are at most this long are derived from one decoded thumbnail.
const THUMBNAIL_SIDE: u32 = 1024;

pub struct Photo {
    bytes: Arc<[u8]>,
    content_hash: u128,
    header: Arc<Header>,
    resources: Resources,
}

/// The cache entry of one level.
struct DecodedLevel(Result<Arc<Bitmap>, String>);

impl Resource for DecodedLevel {
    const PARTITION: Partition = Partition::Media;

    fn byte_size(&self) -> usize {
        self.0.byte_size()
    }
}

impl Photo {
    /// Parses only the header. An error ends the sentence "cannot show FILE: …".
    pub fn open(resources: &Resources, bytes: Arc<[u8]>) -> Result<Self, String> {
        let content_hash = resources.hash_contents(&bytes);
        let parse = || run_optional::<PHOTOS, _>(|| Header::parse(&bytes));
        let header = resources.try_get_or_compute(content_hash, parse)?;
        Ok(Self { bytes, content_hash, header, resources: resources.clone() })
    }

    pub fn content_hash(&self) -> u128 {
        self.content_hash
    }

    /// In pixels, after the EXIF orientation is applied.
    pub fn size(&self) -> Size {
        self.level_size(MipLevel::FULL)
    }

    pub fn level_size(&self, level: MipLevel) -> Size {
        let (width, height) = level.reduce(self.header.oriented_size());
        Size::new(width.into(), height.into())
    }

    pub fn is_animated(&self) -> bool {
        self.header.is_animated
    }

    /// The largest level whose sides are at most [`THUMBNAIL_SIDE`].
    pub fn thumbnail_level(&self) -> MipLevel {
        let side = self.header.width.max(self.header.height);
        let halvings = side.div_ceil(THUMBNAIL_SIDE).next_power_of_two().ilog2();
        MipLevel { x: halvings, y: halvings }
    }

    pub fn decode_level(&self, level: MipLevel) -> Result<Arc<Bitmap>, String> {
        let thumbnail = self.thumbnail_level();
        let base_halvings = level.x.min(level.y).min(thumbnail.x);
        let base_level = MipLevel { x: base_halvings, y: base_halvings };
        let size = level.reduce(self.header.oriented_size());
        let decode = || match level == base_level {
            true => run_optional::<PHOTOS, _>(|| self.header.decode(&self.bytes, base_halvings)),
            false => self.decode_level(base_level).map(|base| base.downsample(base.rect(), size)),
        };
        let key = (self.content_hash, level);
        self.resources.get_or_compute(key, || DecodedLevel(decode().map(Arc::new))).0.clone()
    }

    /// The pixels of `level`, and `transform` adjusted so that they cover the same area.
    /// `None` if the file is damaged.
    pub fn decode_scaled(
        &self,
        level: MipLevel,
        transform: Affine,
    ) -> Option<(Arc<Bitmap>, Affine)> {
        let bitmap = self.decode_level(level).ok()?;
        let (size, rect) = (self.size(), bitmap.rect());
        Some((bitmap, transform.pre_scale_non_uniform(size.width / rect.x1, size.height / rect.y1)))
    }
}

impl PartialEq for Photo {
    fn eq(&self, other: &Self) -> bool {
        self.content_hash == other.content_hash
    }
}

impl fmt::Debug for Photo {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "Photo({}, {:032x})", self.size(), self.content_hash)
    }
}
