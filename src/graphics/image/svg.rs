//! An SVG file as display items: shapes where they can express it, and otherwise bitmaps.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use kurbo::{Affine, Point, Rect, Shape, Size};
use resvg::usvg::roxmltree::{Document, ParsingOptions};
use resvg::usvg::{self, ImageKind, Tree};

use super::font_resolver::SvgFontResolver;
use super::normalize::normalize_svg;
use super::shapes::{Converter, ShapeRole, SvgItem, SvgPart};
use super::{MAX_COST, TOO_COMPLEX, external_reference_error, parse_cost, rasterize};
use crate::base::limits::{ELEMENTS, IMAGE_SIDE, NESTING};
use crate::base::stack::ensure_stack;
use crate::graphics::display_list::{Geometry, Item};
use crate::graphics::fonts;
use crate::graphics::photo::decode_bitmap;
use crate::graphics::resources::{Partition, Resource, Resources};

/// Nanoseconds per pixel of a raster image inside an SVG.
const EMBED_COST_PER_PIXEL: f64 = 25.0;
/// A file with more ids has no parts, since each is an element in every frame.
const MAX_PARTS: usize = 5_000;
/// How deep SVG files may be embedded in each other.
const MAX_EMBEDDING_DEPTH: usize = 4;

#[derive(Debug)]
pub struct SvgImage {
    pub size: Size,
    /// Centred on the origin with y up, at `size`.
    pub items: Vec<SvgItem>,
    /// The whole file, and then its elements that have an `id`, in document order.
    pub parts: Vec<SvgPart>,
    /// The bounds of each of `parts`, unless it paints nothing.
    pub part_bounds: Vec<Option<Rect>>,
    /// The estimated decoding time in nanoseconds.
    pub(super) decode_cost: f64,
    /// The features of the file that are not drawn, as noun phrases.
    pub omissions: BTreeSet<String>,
}

impl Resource for SvgImage {
    const PARTITION: Partition = Partition::Media;

    fn byte_size(&self) -> usize {
        let heap_size = |item: &SvgItem| match &item.item {
            Item::Image { bitmap, .. } => bitmap.byte_size(),
            Item::Shape { geometry: Geometry::Path(path), .. } => 2 * size_of_val(path.elements()),
            _ => 0,
        };
        size_of_val(&*self.items) + self.items.iter().map(heap_size).sum::<usize>()
    }
}

impl SvgImage {
    /// An error ends the sentence "cannot show FILE: …".
    pub fn decode(resources: &Resources, bytes: &[u8]) -> Result<Self, String> {
        let parser = SvgParser { resources, totals: Mutex::default() };
        let tree = parser.parse_file(bytes, 0)?;
        let ParseTotals { cost, kernel_size, omissions } =
            std::mem::take(&mut *parser.lock_totals());
        ensure_stack(|| {
            let outline_cost = rasterize::estimate_outline_cost(&tree)?;
            let size = Size::new(tree.size().width().into(), tree.size().height().into());
            if size.max_side() > IMAGE_SIDE.into() {
                return Err(format!("it is past the limit of {IMAGE_SIDE} pixels a side"));
            }
            let viewport = Rect::from_center_size(Point::ZERO, size);
            let (items, mut parts, conversion_cost) = convert_tree(&tree, viewport, kernel_size)?;
            if parts.len() > MAX_PARTS {
                parts.clear();
            }
            let mut part_bounds = vec![Some(viewport)];
            let item_bounds =
                Vec::from_iter(items.iter().take_while(|_| !parts.is_empty()).map(measure_item));
            part_bounds.extend(parts.iter().map(|part| {
                item_bounds[part.items.clone()].iter().flatten().copied().reduce(|a, b| a.union(b))
            }));
            let (name, descendant_count) = (String::new(), parts.len());
            parts.insert(0, SvgPart { name, items: 0..items.len(), descendant_count });
            let decode_cost = cost + outline_cost + conversion_cost;
            Ok(Self { size, items, parts, part_bounds, decode_cost, omissions })
        })
    }

    /// The indices of the parts directly inside the part at `index`.
    pub fn list_child_parts(&self, index: usize) -> impl Iterator<Item = usize> {
        let get_end = |index: usize| index + 1 + self.parts[index].descendant_count;
        let keep_inside = move |child: usize| (child < get_end(index)).then_some(child);
        std::iter::successors(keep_inside(index + 1), move |&child| keep_inside(get_end(child)))
    }
}

fn measure_item(item: &SvgItem) -> Option<Rect> {
    match &item.item {
        Item::Shape { geometry, transform, .. } => {
            Some((*transform * geometry.to_path()).bounding_box())
        }
        Item::Image { source, transform, .. } => {
            Some(transform.transform_rect_bbox(*source - source.center().to_vec2()))
        }
        _ => None,
    }
}

/// Returns the items that fill `viewport`, the parts, and the estimated cost of the conversion.
fn convert_tree(
    tree: &Tree,
    viewport: Rect,
    kernel_size: usize,
) -> Result<(Vec<SvgItem>, Vec<SvgPart>, f64), String> {
    let frame = Affine::FLIP_Y.pre_translate(viewport.origin().to_vec2());
    if let Some((converter, cost)) = Converter::convert(tree, frame, viewport, kernel_size) {
        return Ok((converter.items, converter.parts, cost));
    }
    let (bitmap, render_cost) = rasterize::rasterize_svg(tree, kernel_size)?;
    let (source, bitmap) = (bitmap.rect(), Arc::new(bitmap));
    let transform =
        Affine::scale_non_uniform(viewport.width() / source.x1, viewport.height() / source.y1);
    let item = Item::Image { bitmap, source, transform, opacity: 1.0, smooth: true };
    Ok((vec![SvgItem { item, role: ShapeRole::Other }], Vec::new(), render_cost))
}

pub fn is_xml(bytes: &[u8]) -> bool {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii_start().starts_with(b"<")
}

struct SvgParser<'a> {
    resources: &'a Resources,
    /// usvg requires its callbacks to be `Sync`.
    totals: Mutex<ParseTotals>,
}

/// Accumulated over a file and those that it embeds.
#[derive(Default)]
struct ParseTotals {
    cost: f64,
    kernel_size: usize,
    omissions: BTreeSet<String>,
}

impl SvgParser<'_> {
    fn lock_totals(&self) -> MutexGuard<'_, ParseTotals> {
        self.totals.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn charge(&self, nanoseconds: f64) -> Result<(), String> {
        let mut totals = self.lock_totals();
        totals.cost += nanoseconds;
        if totals.cost > MAX_COST { Err(TOO_COMPLEX.into()) } else { Ok(()) }
    }

    fn parse_file(&self, bytes: &[u8], depth: usize) -> Result<Tree, String> {
        let text = str::from_utf8(bytes).map_err(corrupt_file_error)?;
        if parse_cost::estimate_entity_cost(text) > MAX_COST {
            return Err(TOO_COMPLEX.into());
        }
        ensure_stack(|| {
            let original = parse_xml(text.trim_start_matches('\u{feff}'))?;
            let original_cost = parse_cost::estimate_document_cost(&original)?;
            self.charge(original_cost)?;
            let normalized =
                normalize_svg(self.resources, &original, &mut self.lock_totals().omissions)?;
            drop(original);
            let document = parse_xml(&normalized)?;
            // A variable can add references, which the first estimate did not follow.
            self.charge((parse_cost::estimate_document_cost(&document)? - original_cost).max(0.0))?;
            let kernel_size = max_kernel_size(&document).max(self.lock_totals().kernel_size);
            self.lock_totals().kernel_size = kernel_size;
            self.build_tree(&document, depth)
        })
    }

    fn parse_embedded_image(&self, bytes: &[u8], depth: usize) -> Result<ImageKind, String> {
        if depth > MAX_EMBEDDING_DEPTH {
            return Err(format!("it is embedded past the limit of {MAX_EMBEDDING_DEPTH} deep"));
        }
        if is_xml(bytes) {
            return self.parse_file(bytes, depth).map(ImageKind::SVG);
        }
        // resvg would ignore the orientation and the colour profile of the original.
        let bitmap = decode_bitmap(bytes)?;
        self.charge(EMBED_COST_PER_PIXEL * bitmap.rect().area())?;
        Ok(ImageKind::PNG(Arc::new(bitmap.to_png())))
    }

    fn build_tree(&self, document: &Document, depth: usize) -> Result<Tree, String> {
        let first_error = OnceLock::<String>::new();
        let image_href = usvg::ImageHrefResolver {
            resolve_data: Box::new(|_, data, _, _| {
                let image = first_error
                    .get()
                    .is_none()
                    .then(|| self.parse_embedded_image(&data, depth + 1))?;
                let describe = |reason| format!("an image inside it cannot be shown: {reason}");
                image.map_err(|reason| first_error.set(describe(reason))).ok()
            }),
            resolve_string: Box::new(|href, _, _| {
                first_error.get_or_init(|| external_reference_error(href));
                None
            }),
        };
        let font_family = fonts::SANS.to_owned();
        let options =
            usvg::Options { max_depth: NESTING as u32, font_family, ..Default::default() };
        let font = &SvgFontResolver::new(self.resources, document.input_text());
        let tree = Tree::from_xmltree(document, &options, &usvg::Resolvers { image_href, font });
        first_error.into_inner().map_or(tree.map_err(corrupt_file_error), Err)
    }
}

fn parse_xml(text: &str) -> Result<Document<'_>, String> {
    let nodes_limit = 2 * ELEMENTS as u32;
    let options = ParsingOptions { allow_dtd: true, nodes_limit, ..ParsingOptions::default() };
    Document::parse_with_options(text, options).map_err(corrupt_file_error)
}

fn corrupt_file_error(error: impl std::fmt::Display) -> String {
    format!("it is damaged ({error})")
}

/// The number of weights in its largest convolution.
fn max_kernel_size(document: &Document) -> usize {
    let kernels = document.descendants().filter_map(|node| node.attribute("kernelMatrix"));
    kernels.map(|weights| weights.len() / 2).max().unwrap_or(0)
}
