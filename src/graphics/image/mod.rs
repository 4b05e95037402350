//! Loads an image file: a photo, or the shapes of an SVG.

mod cascade;
mod css;
mod css_colour;
mod fill_rule;
mod font_resolver;
mod html_label;
mod normalize;
mod paint;
mod parse_cost;
mod rasterize;
mod shapes;
mod svg;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use kurbo::Size;

pub use self::shapes::{ShapeRole, SvgItem};
pub use self::svg::{SvgImage, is_xml};
use super::bitmap::{Bitmap, MipLevel};
use super::photo::Photo;
use super::resources::{LoadedFile, Resources};
use crate::base::budget::Budget;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::files::Files;
use crate::base::limits::{IMAGE_FILE_BYTES, NANOSECONDS};
use crate::base::optional_code::{SVG_IMAGES, run_optional};

/// The limit in nanoseconds for parsing an SVG, and separately for rasterizing it.
const MAX_COST: f64 = 0.45 * NANOSECONDS;
const TOO_COMPLEX: &str = "it is so complex that it passes the limit on work";
const XHTML_NAMESPACE: &str = "http://www.w3.org/1999/xhtml";
/// Nanoseconds per pixel of the file, and per pixel of the level that is decoded from it.
const FILE_PIXEL_COST: f64 = 2.0;
const LEVEL_PIXEL_COST: f64 = 3.0;

pub enum LoadedImage {
    Photo(Arc<Photo>),
    Svg(Arc<SvgImage>),
}

impl LoadedImage {
    pub fn size(&self) -> Size {
        match self {
            Self::Photo(photo) => photo.size(),
            Self::Svg(svg) => svg.size,
        }
    }

    /// The features of the file that are not drawn, as noun phrases.
    pub fn list_omissions(&self) -> Vec<String> {
        match self {
            Self::Photo(photo) => {
                Vec::from_iter(photo.is_animated().then(|| "the frames after the first".into()))
            }
            Self::Svg(svg) => Vec::from_iter(svg.omissions.iter().cloned()),
        }
    }
}

/// Reads the image at `path`. Parses an SVG, but only the header of a photo.
pub fn load_image(resources: &Resources, path: &str, budget: &mut Budget) -> Result<LoadedImage> {
    let bytes = resources.read(path, IMAGE_FILE_BYTES)?;
    let describe = |reason| invalid_image_error(resources, path, reason);
    if !is_xml(&bytes) {
        return Ok(LoadedImage::Photo(Arc::new(Photo::open(resources, bytes).map_err(describe)?)));
    }
    let decode = |bytes: &[u8]| {
        run_optional::<SVG_IMAGES, _>(|| SvgImage::decode(resources, bytes).map(Arc::new))
    };
    let LoadedFile { value, is_chargeable } =
        resources.load_file(path, IMAGE_FILE_BYTES, decode)?;
    let image = Arc::unwrap_or_clone(value).map_err(describe)?;
    if is_chargeable {
        charge_decoding(budget, image.decode_cost)?;
    }
    Ok(LoadedImage::Svg(image))
}

/// Decodes `level` of the `photo` at `path`, and charges `budget` once in each revision.
pub fn decode_photo(
    resources: &Resources,
    path: &str,
    photo: &Photo,
    level: MipLevel,
    budget: &mut Budget,
) -> Result<Arc<Bitmap>> {
    if resources.mark_charged(photo.content_hash()) {
        let level_cost = LEVEL_PIXEL_COST * photo.level_size(level).area();
        charge_decoding(budget, FILE_PIXEL_COST * photo.size().area() + level_cost)?;
    }
    photo.decode_level(level).map_err(|reason| invalid_image_error(resources, path, reason))
}

fn external_reference_error(href: &str) -> String {
    format!("it refers to `{href}`; embed that in the SVG")
}

fn charge_decoding(budget: &mut Budget, nanoseconds: f64) -> Result<()> {
    budget.reserve(nanoseconds).map_err(|error| error.help("use fewer or smaller images"))
}

fn invalid_image_error(resources: &Resources, path: &str, reason: String) -> Diagnostic {
    let message = format!("cannot show `{}`: {reason}", resources.display_name(path));
    Diagnostic::error(DiagnosticCode::InvalidImage, message)
        .help("save it again, as a PNG, a JPEG or a plain SVG")
}
