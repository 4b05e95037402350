//! A display list as an SVG file that needs no fonts and no other files.

mod attributes;
mod paint;

use std::fmt::{self, Write};
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use kurbo::{Affine, Rect, Size};
use rustc_hash::{FxHashMap, FxHashSet};

use self::attributes::{Numbers, OpacityAttribute, PathData, TransformAttribute};
use super::cpu::{CpuRenderer, fit_stage, stage_pixel_rect};
use super::vector::flatten_depth_group;
use crate::graphics::bitmap::Bitmap;
use crate::graphics::display_list::{DisplayList, Geometry, Item, Paint, PlacedGradient, Stroke};
use crate::graphics::photo::Photo;
use crate::graphics::text::TextBlock;
use crate::graphics::xml::Escaped;

/// Glyphs are written this large, since viewers draw tiny curves coarsely.
const GLYPH_UNITS: f64 = 1000.0;

pub fn render_svg(list: &DisplayList, width: u32, height: u32) -> String {
    let mut writer = SvgWriter::default();
    writer.write_frame(list, width, height).expect("writing to a string succeeds");
    let SvgWriter { definitions, mut body, .. } = writer;
    let head = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" xmlns:xlink=\"http://www.w3.org/1999/xlink\" \
         width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" \
         stroke-linecap=\"round\" stroke-linejoin=\"round\">\n\
         <defs>\n{definitions}</defs>\n"
    );
    // Avoid copying `body`, which may take most of the available memory.
    body.insert_str(0, &head);
    body + "</svg>\n"
}

#[derive(Default)]
struct SvgWriter {
    definitions: String,
    body: String,
    /// The ids of the glyphs and images in `definitions`, by pointer, region and smoothing.
    defined: FxHashMap<(usize, [u64; 4], bool), usize>,
    /// The content hashes of the photos in `definitions`.
    defined_photos: FxHashSet<u128>,
    clip_count: usize,
    filter_count: usize,
    gradient_count: usize,
    /// The gradient that was defined last, which consecutive glyphs share.
    last_gradient: Option<Arc<PlacedGradient>>,
    stage_size: Size,
    /// The pixels of the output along one pixel of the stage.
    scale: f64,
    /// The images of depth groups, which are kept so that no later one has the same pointer.
    bitmaps: Vec<Item>,
}

impl SvgWriter {
    fn write_frame(&mut self, list: &DisplayList, width: u32, height: u32) -> fmt::Result {
        let view = fit_stage(list.size, width, height, list.pixel_art);
        let stage = Geometry::Rect(stage_pixel_rect(list.size, view), 0.0);
        (self.stage_size, self.scale) = (list.size, view.as_coeffs()[0]);
        if list.pixel_art {
            // At full size, since some viewers smooth every image that they enlarge.
            let mut renderer = CpuRenderer::new(width, height);
            renderer.draw(&DisplayList { overlay: Vec::new(), ..list.clone() });
            let (width, height, pixels) =
                (renderer.width(), renderer.height(), renderer.pixels().to_vec());
            let pixel_art = Arc::new(Bitmap { width, height, pixels });
            let upright = Affine::FLIP_Y.then_translate(pixel_art.rect().center().to_vec2());
            self.write_image(&pixel_art, pixel_art.rect(), upright, 1.0, false)?;
        } else {
            let fill = self.format_paint("fill", Some(&list.background.apply_transform(view)))?;
            writeln!(self.body, "<rect width=\"{width}\" height=\"{height}\"{fill}/>")?;
        }
        self.begin_group(1.0, Some(&(stage, Affine::IDENTITY)))?;
        writeln!(self.body, "<g{}>", TransformAttribute(view))?;
        if !list.pixel_art {
            self.write_items(&list.items)?;
        }
        self.write_items(&list.overlay)?;
        writeln!(self.body, "</g>\n</g>")
    }

    fn write_items(&mut self, items: &[Item]) -> fmt::Result {
        let mut open_group_count = 0;
        for item in items {
            match item {
                Item::Shape { geometry, transform, fill, stroke } => {
                    self.write_shape(geometry, *transform, fill.as_ref(), stroke.as_ref())?;
                }
                Item::Text { block, transform, paint } => {
                    self.write_text(block, *transform, paint)?
                }
                Item::Image { bitmap, source, transform, opacity, smooth } => {
                    self.write_image(bitmap, *source, *transform, *opacity, *smooth)?;
                }
                Item::Photo { photo, transform, opacity } => {
                    self.write_photo(photo, *transform, *opacity)?;
                }
                Item::BeginGroup { opacity, clip } => {
                    self.begin_group(*opacity, clip.as_ref())?;
                    open_group_count += 1;
                }
                Item::EndGroup if open_group_count > 0 => {
                    self.body.push_str("</g>\n");
                    open_group_count -= 1;
                }
                Item::EndGroup => {}
                Item::Markers { batch, transform } => {
                    batch.to_items(*transform).try_for_each(|item| self.write_items(&[item]))?
                }
                Item::Blur(blur) => self.write_blur(blur)?,
                Item::Depth { group, transform } => {
                    let stage = Rect::from_center_size((0.0, 0.0), self.stage_size);
                    let flattened = flatten_depth_group(group, *transform, stage, self.scale);
                    self.write_items(&flattened)?;
                    self.bitmaps.extend(
                        flattened.into_iter().filter(|item| matches!(item, Item::Image { .. })),
                    );
                }
            }
        }
        self.body.write_str(&"</g>\n".repeat(open_group_count))
    }

    fn begin_group(&mut self, opacity: f32, clip: Option<&(Geometry, Affine)>) -> fmt::Result {
        write!(self.body, "<g{}", OpacityAttribute("opacity", opacity))?;
        if let Some((geometry, transform)) = clip {
            self.clip_count += 1;
            let (id, path) = (self.clip_count, *transform * geometry.to_path());
            writeln!(
                self.definitions,
                "<clipPath id=\"c{id}\"><path{}/></clipPath>",
                PathData(&path)
            )?;
            write!(self.body, " clip-path=\"url(#c{id})\"")?;
        }
        writeln!(self.body, ">")
    }

    fn write_shape(
        &mut self,
        geometry: &Geometry,
        transform: Affine,
        fill: Option<&Paint>,
        stroke: Option<&Stroke>,
    ) -> fmt::Result {
        // A viewer would draw the caps of a line with no length.
        if geometry.bounds().size() == Size::ZERO {
            return Ok(());
        }
        let (path, fill) = (geometry.to_path(), self.format_paint("fill", fill)?);
        write!(self.body, "<path{}{}{fill}", PathData(&path), TransformAttribute(transform))?;
        if let Some(stroke) = stroke.filter(|stroke| stroke.width > 0.0) {
            let (paint, width) =
                (self.format_paint("stroke", Some(&stroke.paint))?, Numbers(&[stroke.width]));
            write!(self.body, "{paint} stroke-width=\"{width}\"")?;
            if let Some(lengths) = stroke.dash_pattern().map(Numbers) {
                let cap = if stroke.has_dots() { "round" } else { "butt" };
                write!(self.body, " stroke-dasharray=\"{lengths}\" stroke-linecap=\"{cap}\"")?;
            }
        }
        if let Geometry::Tile(..) = geometry {
            self.body.push_str(" shape-rendering=\"crispEdges\"");
        }
        writeln!(self.body, "/>")
    }

    fn write_text(&mut self, block: &TextBlock, transform: Affine, paint: &Paint) -> fmt::Result {
        let text_transform = transform;
        let (label, fill) = (block.content.source(), self.format_paint("fill", Some(paint))?);
        writeln!(self.body, "<g role=\"img\" aria-label=\"{}\"{fill}>", Escaped(label))?;
        for positioned in &block.glyphs {
            let (glyph, transform) = (&positioned.glyph, transform * positioned.transform);
            let paint = paint.resolve_glyph_paint(positioned.colour);
            if let Some((bitmap, bitmap_transform)) = &glyph.colour_bitmap {
                self.write_image(
                    bitmap,
                    bitmap.rect(),
                    transform * *bitmap_transform,
                    paint.max_alpha(),
                    true,
                )?;
                continue;
            }
            // A gradient is in the coordinates of the element that it fills, so `use` would move it.
            if let Paint::Gradient(..) = paint {
                let outline = Affine::scale(GLYPH_UNITS) * positioned.outline();
                let paint = paint.apply_transform(Affine::scale(GLYPH_UNITS));
                let transform = text_transform.pre_scale(1.0 / GLYPH_UNITS);
                self.write_shape(
                    &Geometry::Path(Arc::new(outline)),
                    transform,
                    Some(&paint),
                    None,
                )?;
                continue;
            }
            let (id, is_new) =
                self.intern_definition(Arc::as_ptr(glyph) as usize, Rect::ZERO, false);
            if is_new {
                let outline = Affine::scale(GLYPH_UNITS) * &*glyph.outline;
                writeln!(self.definitions, "<path id=\"d{id}\"{}/>", PathData(&outline))?;
            }
            let transform = TransformAttribute(transform.pre_scale(1.0 / GLYPH_UNITS));
            write!(self.body, "<use xlink:href=\"#d{id}\"{transform}")?;
            if positioned.colour.is_some() {
                let fill = self.format_paint("fill", Some(&paint))?;
                self.body.push_str(&fill);
            }
            writeln!(self.body, "/>")?;
        }
        writeln!(self.body, "</g>")
    }

    fn write_image(
        &mut self,
        bitmap: &Arc<Bitmap>,
        source: Rect,
        transform: Affine,
        opacity: f32,
        smooth: bool,
    ) -> fmt::Result {
        let region = source.round().intersect(bitmap.rect());
        let (id, is_new) = self.intern_definition(Arc::as_ptr(bitmap) as usize, region, smooth);
        if is_new {
            let part = bitmap.crop(region);
            let (width, height, data) =
                (part.width, part.height, BASE64_STANDARD.encode(part.to_png()));
            // Older viewers know only the attribute, and browsers only the style.
            let sharp = " image-rendering=\"optimizeSpeed\" style=\"image-rendering:pixelated\"";
            writeln!(
                self.definitions,
                "<image id=\"d{id}\" width=\"{width}\" height=\"{height}\"{} \
                 xlink:href=\"data:image/png;base64,{data}\"/>",
                if smooth { "" } else { sharp },
            )?;
        }
        let transform = transform * Affine::FLIP_Y.pre_translate(region.origin() - source.center());
        let (transform, opacity) =
            (TransformAttribute(transform), OpacityAttribute("opacity", opacity));
        writeln!(self.body, "<use xlink:href=\"#d{id}\"{transform}{opacity}/>")
    }

    fn write_photo(&mut self, photo: &Photo, transform: Affine, opacity: f32) -> fmt::Result {
        let id = photo.content_hash();
        if self.defined_photos.insert(id)
            && let Some(embedded) = photo.embed_in_svg()
        {
            let Size { width, height } = embedded.size;
            let centred = embedded.orientation.pre_translate(-embedded.size.to_vec2() / 2.0);
            writeln!(
                self.definitions,
                "<image id=\"p{id:x}\" width=\"{width}\" height=\"{height}\"{} \
                 xlink:href=\"data:{};base64,{}\"/>",
                TransformAttribute(Affine::FLIP_Y * centred),
                embedded.mime_type,
                BASE64_STANDARD.encode(&embedded.bytes),
            )?;
        }
        let (transform, opacity) =
            (TransformAttribute(transform), OpacityAttribute("opacity", opacity));
        writeln!(self.body, "<use xlink:href=\"#p{id:x}\"{transform}{opacity}/>")
    }

    /// The id of a definition, and whether it is new and has yet to be written.
    fn intern_definition(&mut self, address: usize, region: Rect, smooth: bool) -> (usize, bool) {
        let region = [region.x0, region.y0, region.x1, region.y1].map(f64::to_bits);
        let next = self.defined.len();
        let number = *self.defined.entry((address, region, smooth)).or_insert(next);
        (number, number == next)
    }
}
