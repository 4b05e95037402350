//! Display lists as the pages of a PDF, with vector shapes and text in embedded fonts.

mod convert;
mod images;
mod text;

use krilla::Document;
use krilla::destination::XyzDestination;
use krilla::geom::Point;
use krilla::metadata::Metadata;
use krilla::outline::{Outline, OutlineNode};
use krilla::page::PageSettings;
use krilla::paint::FillRule;
use krilla::surface::Surface;
use kurbo::{Affine, Rect, Size};

use self::convert::{
    convert_fill, convert_opacity, convert_path, convert_stroke, convert_transform,
};
use self::images::PhotoCache;
use self::text::FontCache;
use super::vector::flatten_depth_group;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::graphics::display_list::{DisplayList, Geometry, Item, Paint, Stroke};
use crate::render::cpu::item_bounds;

/// As in CSS, so that the default stage is a common slide of 13.33 by 7.5 inches.
const POINTS_PER_PIXEL: f64 = 0.75;

/// The largest coordinate or scale in vector output. A product of three is a finite `f32`.
const MAX_NUMBER: f64 = 1e12;

#[derive(Default)]
pub struct PdfWriter {
    document: Document,
    page_count: usize,
    fonts: FontCache,
    photos: PhotoCache,
}

/// What stands below a page's picture.
pub struct Footer {
    pub height: f64,
    /// With the origin at the middle of the picture's lower edge.
    pub items: Vec<Item>,
}

pub struct Bookmark {
    pub title: String,
    pub page_index: usize,
    pub children: Vec<Bookmark>,
}

struct PageWriter<'a, 's> {
    surface: &'a mut Surface<'s>,
    fonts: &'a mut FontCache,
    photos: &'a mut PhotoCache,
    stage: Rect,
}

impl PdfWriter {
    pub fn page_count(&self) -> usize {
        self.page_count
    }

    pub fn add_page(&mut self, list: &DisplayList, footer: Option<&Footer>) {
        let size =
            Size::new(list.size.width, list.size.height + footer.map_or(0.0, |it| it.height));
        let points = size * POINTS_PER_PIXEL;
        let settings = PageSettings::from_wh(points.width as f32, points.height as f32);
        let mut page =
            self.document.start_page_with(settings.expect("a stage has a positive size"));
        let mut surface = page.surface();
        let view =
            Affine::FLIP_Y.then_translate(list.size.to_vec2() / 2.0).then_scale(POINTS_PER_PIXEL);
        surface.push_transform(&convert_transform(view));
        let stage = Rect::from_center_size((0.0, 0.0), list.size);
        let mut writer = PageWriter {
            surface: &mut surface,
            fonts: &mut self.fonts,
            photos: &mut self.photos,
            stage,
        };
        writer.write_picture(list);
        if let Some(footer) = footer {
            let below = Affine::translate((0.0, stage.y0));
            writer.with_transform(below, |writer| writer.write_items(&footer.items));
        }
        surface.pop();
        self.page_count += 1;
    }

    /// `language` is a BCP 47 tag.
    pub fn finish(
        mut self,
        title: Option<String>,
        language: &str,
        bookmarks: Vec<Bookmark>,
    ) -> Result<Vec<u8>> {
        let metadata = Metadata::new().creator("Canal".into()).language(language.into());
        self.document.set_metadata(title.into_iter().fold(metadata, Metadata::title));
        let mut outline = Outline::new();
        bookmarks.into_iter().for_each(|bookmark| outline.push_child(bookmark.into_node()));
        self.document.set_outline(outline);
        self.document.finish().map_err(|error| {
            Diagnostic::error(DiagnosticCode::Export, format!("cannot make a PDF: {error}"))
                .help("if a font is the cause, choose another with `font`")
        })
    }
}

impl Bookmark {
    fn into_node(self) -> OutlineNode {
        let destination = XyzDestination::new(self.page_index, Point::from_xy(0.0, 0.0));
        let mut node = OutlineNode::new(self.title, destination).with_open(true);
        self.children.into_iter().for_each(|child| node.push_child(child.into_node()));
        node
    }
}

impl PageWriter<'_, '_> {
    fn write_picture(&mut self, list: &DisplayList) {
        let stage = Geometry::Rect(self.stage, 0.0);
        let push_count = self.begin_group(1.0, Some(&(stage.clone(), Affine::IDENTITY)));
        if list.pixel_art {
            self.write_pixel_art(list);
        } else {
            self.write_shape(&stage, Affine::IDENTITY, Some(&list.background), None);
            self.write_items(&list.items);
        }
        self.write_items(&list.overlay);
        (0..push_count).for_each(|_| self.surface.pop());
    }

    fn write_items(&mut self, items: &[Item]) {
        // For each open group, how many states it has pushed.
        let mut push_counts = Vec::new();
        for item in items {
            match item {
                _ if exceeds_number_range(item) => self.write_rasterized(item),
                Item::Shape { geometry, transform, fill, stroke } => {
                    self.write_shape(geometry, *transform, fill.as_ref(), stroke.as_ref())
                }
                Item::Text { block, transform, paint } => self.write_text(block, *transform, paint),
                Item::Image { bitmap, source, transform, opacity, smooth } => {
                    self.write_bitmap(bitmap, *source, *transform, *opacity, *smooth)
                }
                Item::Photo { photo, transform, opacity } => {
                    self.write_photo(photo, *transform, *opacity)
                }
                Item::BeginGroup { opacity, clip } => {
                    push_counts.push(self.begin_group(*opacity, clip.as_ref()))
                }
                Item::EndGroup => {
                    (0..push_counts.pop().unwrap_or(0)).for_each(|_| self.surface.pop())
                }
                Item::Markers { batch, transform } => {
                    batch.to_items(*transform).for_each(|item| self.write_items(&[item]))
                }
                Item::Depth { group, transform } => {
                    self.write_items(&flatten_depth_group(group, *transform, self.stage, 1.0))
                }
                // PDF has no filters.
                Item::Blur(_) => self.write_rasterized(item),
            }
        }
        (0..push_counts.iter().sum()).for_each(|_| self.surface.pop());
    }

    /// Returns how many states it has pushed.
    fn begin_group(&mut self, opacity: f32, clip: Option<&(Geometry, Affine)>) -> usize {
        let path =
            clip.map(|(geometry, transform)| convert_path(&(*transform * geometry.to_path())));
        // An empty clip hides everything.
        self.surface.push_opacity(convert_opacity(if matches!(path, Some(None)) {
            0.0
        } else {
            opacity
        }));
        let Some(path) = path.flatten() else { return 1 };
        self.surface.push_clip_path(&path, &FillRule::NonZero);
        2
    }

    fn with_transform(&mut self, transform: Affine, write: impl FnOnce(&mut Self)) {
        if is_within_range(transform.inverse().as_coeffs(), MAX_NUMBER * MAX_NUMBER) {
            self.surface.push_transform(&convert_transform(transform));
            write(self);
            self.surface.pop();
        }
    }

    fn write_shape(
        &mut self,
        geometry: &Geometry,
        transform: Affine,
        fill: Option<&Paint>,
        stroke: Option<&Stroke>,
    ) {
        let fill = fill.filter(|fill| fill.is_visible());
        let stroke = stroke.filter(|stroke| stroke.width > 0.0 && stroke.paint.is_visible());
        // A viewer would draw the caps of a line with no length, and the fill of a flat shape.
        let bounds = geometry.bounds();
        let fill = fill.filter(|_| !bounds.is_zero_area());
        let path = convert_path(&geometry.to_path()).filter(|_| bounds.size() != Size::ZERO);
        let Some(path) = path.filter(|_| fill.is_some() || stroke.is_some()) else { return };
        self.surface.set_fill(fill.map(convert_fill));
        self.surface.set_stroke(stroke.map(convert_stroke));
        self.with_transform(transform, |writer| writer.surface.draw_path(&path));
    }
}

fn is_within_range(numbers: impl IntoIterator<Item = f64>, limit: f64) -> bool {
    numbers.into_iter().all(|number| number.abs() <= limit)
}

/// krilla computes with `f32`, and panics if a transformed bounding box overflows.
fn exceeds_number_range(item: &Item) -> bool {
    let (Item::Shape { transform, .. }
    | Item::Text { transform, .. }
    | Item::Image { transform, .. }
    | Item::Photo { transform, .. }) = item
    else {
        return false;
    };
    let Rect { x0, y0, x1, y1 } = item_bounds(item, Affine::IDENTITY).unwrap_or_default();
    let coefficients = [*transform, transform.inverse()].map(|it| it.as_coeffs());
    !is_within_range(coefficients.into_iter().flatten().chain([x0, y0, x1, y1]), MAX_NUMBER)
}
