//! A display list as layers, which can be composited at one point with and without a text.

use std::sync::Arc;

use kurbo::{Affine, Point, Rect};
use smallvec::SmallVec;

use super::grid::SpatialGrid;
use super::raster::{ItemSampler, Pixel, contains_point};
use crate::base::budget::Budget;
use crate::base::colour::Colour;
use crate::base::diagnostic::Result;
use crate::graphics::depth::DepthGroup;
use crate::graphics::display_list::{BlurKind, Geometry, Item, Paint};
use crate::graphics::text::TextBlock;

/// The group of the items that are in no other.
const ROOT_GROUP: usize = 0;
/// In em: a thinner stroke crosses a text, and is neither its background nor its cover.
const MIN_STROKE_WIDTH: f64 = 0.5;
/// How many layers are tested on each side of a text, which bounds the cost of a sample.
const MAX_SCANNED_LAYERS: usize = 256;
/// It replaces the texts of a depth group, to find where they are visible.
const PROBE_COLOUR: Colour = Colour::hex(0xfd01fb);

/// A text item of the display list.
pub struct TextItem {
    pub block: Arc<TextBlock>,
    pub transform: Affine,
    pub paint: Paint,
    group: usize,
    /// The number of layers behind it.
    layer_count: usize,
    /// If it is in a depth group: the index of that group's probe. The last layer is the group.
    probe: Option<usize>,
}

impl TextItem {
    /// The size of an em on the stage, in the direction in which it is smallest.
    pub fn measure_font_size(&self) -> f64 {
        let [a, b, ..] = self.transform.as_coeffs();
        let width = (a * a + b * b).sqrt();
        width.min(self.transform.determinant().abs() / width)
    }
}

struct Group {
    parent: usize,
    /// The index after its last descendant.
    end: usize,
    opacity: f32,
    /// Including that of its ancestors.
    total_opacity: f32,
    /// The geometry, and the transform from the stage to it.
    clip: Option<(Geometry, Affine)>,
}

struct Layer {
    sampler: ItemSampler,
    group: usize,
    /// The largest font size for which it counts.
    max_font_size: f64,
}

pub struct LayerStack {
    pub stage: Rect,
    pub texts: Vec<TextItem>,
    /// In preorder.
    groups: Vec<Group>,
    layers: Vec<Layer>,
    probes: Vec<ItemSampler>,
    grid: SpatialGrid,
}

/// The layers at one point of a text, from back to front, each with its group.
pub struct PointSample {
    behind: SmallVec<(usize, Pixel), 4>,
    in_front: SmallVec<(usize, Pixel), 2>,
    text_group: usize,
    /// The fraction of the text that a depth group leaves visible.
    depth_visibility: f32,
    /// The bounds of the nearest layer behind the text. `None` if too many layers lie there.
    pub backdrop_bounds: Option<Rect>,
}

impl LayerStack {
    pub fn new(stage: Rect, background: &Paint, items: Vec<Item>) -> Self {
        let root =
            Group { parent: 0, end: usize::MAX, opacity: 1.0, total_opacity: 1.0, clip: None };
        let mut stack = Self {
            stage,
            texts: Vec::new(),
            groups: vec![root],
            layers: Vec::new(),
            probes: Vec::new(),
            grid: SpatialGrid::new(stage, items.len(), 32),
        };
        let (geometry, fill) = (Geometry::Rect(stage, 0.0), Some(background.over_white()));
        let background = Item::Shape { geometry, transform: Affine::IDENTITY, fill, stroke: None };
        stack.add_items(std::iter::once(background).chain(items), ROOT_GROUP, None);
        stack
    }

    /// With a `probe`, `items` are those of a depth group, which is already a layer.
    fn add_items(
        &mut self,
        items: impl Iterator<Item = Item>,
        mut group: usize,
        probe: Option<usize>,
    ) {
        for item in items {
            match item {
                Item::BeginGroup { opacity, clip } => {
                    self.groups.push(Group {
                        parent: group,
                        end: usize::MAX,
                        opacity,
                        total_opacity: opacity * self.groups[group].total_opacity,
                        clip: clip.map(|(geometry, transform)| (geometry, transform.inverse())),
                    });
                    group = self.groups.len() - 1;
                }
                Item::EndGroup => {
                    self.groups[group].end = self.groups.len();
                    group = self.groups[group].parent;
                }
                Item::Text { block, transform, paint } => {
                    let layer_count = self.layers.len();
                    self.texts.push(TextItem {
                        block,
                        transform,
                        paint,
                        group,
                        layer_count,
                        probe,
                    });
                }
                _ if probe.is_some() => {}
                Item::Shape { geometry, transform, fill, stroke } => {
                    let create_shape = |fill, stroke| Item::Shape {
                        geometry: geometry.clone(),
                        transform,
                        fill,
                        stroke,
                    };
                    if fill.is_some() {
                        self.add_layer(create_shape(fill, None), group, f64::INFINITY);
                    }
                    if let Some(stroke) = stroke {
                        let width = stroke.width * transform.determinant().abs().sqrt();
                        let shape = create_shape(None, Some(stroke));
                        self.add_layer(shape, group, width / MIN_STROKE_WIDTH);
                    }
                }
                Item::Depth { group: depth_group, transform } => {
                    self.add_depth_group(&depth_group, transform, group)
                }
                // A glow has the colours of its own text, and markers are too small to matter.
                Item::Blur(ref blur) if blur.kind == BlurKind::Glow => {}
                Item::Markers { .. } => {}
                Item::Blur(_) | Item::Image { .. } | Item::Photo { .. } => {
                    self.add_layer(item, group, f64::INFINITY)
                }
            }
        }
    }

    fn add_layer(&mut self, item: Item, group: usize, max_font_size: f64) {
        let sampler = ItemSampler::new(item, self.stage);
        if !sampler.bounds.is_zero_area() {
            self.grid.insert(self.layers.len(), sampler.bounds);
            self.layers.push(Layer { sampler, group, max_font_size });
        }
    }

    fn add_depth_group(&mut self, depth_group: &DepthGroup, transform: Affine, group: usize) {
        let replace_texts = |fill: Option<Paint>| {
            let mut replaced = depth_group.clone();
            for item in replaced.primitives.iter_mut().flat_map(|it| &mut it.items) {
                if let Item::Text { block, transform, .. } = item {
                    let geometry = Geometry::Rect(block.ink_bounds.inflate(0.2, 0.2), 0.0);
                    let (transform, fill) = (*transform, fill.clone());
                    *item = Item::Shape { geometry, transform, fill, stroke: None };
                }
            }
            Item::Depth { group: Arc::new(replaced), transform }
        };
        let layer_count = self.layers.len();
        self.add_layer(replace_texts(None), group, f64::INFINITY);
        if self.layers.len() > layer_count {
            self.probes
                .push(ItemSampler::new(replace_texts(Some(PROBE_COLOUR.into())), self.stage));
            let primitives = depth_group.primitives.iter();
            let mut items = Vec::from_iter(primitives.flat_map(|it| &it.items).cloned());
            items.iter_mut().for_each(|item| item.apply_transform(transform));
            self.add_items(items.into_iter(), group, Some(self.probes.len() - 1));
        }
    }

    /// Whether `point` is inside the clips around `text`.
    pub fn is_inside_clips(&self, text: &TextItem, point: Point) -> bool {
        self.is_inside_group(text.group, point)
    }

    fn is_inside_group(&self, mut index: usize, point: Point) -> bool {
        while index != ROOT_GROUP {
            let Group { clip, parent, .. } = &self.groups[index];
            if clip
                .as_ref()
                .is_some_and(|(shape, to_clip)| !contains_point(shape, *to_clip * point))
            {
                return false;
            }
            index = *parent;
        }
        true
    }

    /// Shadows count only if `includes_shadows`.
    pub fn sample_point(
        &self,
        text: &TextItem,
        point: Point,
        includes_shadows: bool,
        budget: &mut Budget,
    ) -> Result<PointSample> {
        let (cell, font_size) = (self.grid.get_cell(point), text.measure_font_size());
        let (behind, in_front) = cell.split_at(cell.partition_point(|&it| it < text.layer_count));
        let sample_layer = |index: usize, budget: &mut Budget| -> Result<Option<Pixel>> {
            let Layer { sampler, group, max_font_size } = &self.layers[index];
            budget.charge(1)?;
            if font_size > *max_font_size
                || !sampler.bounds.contains(point)
                || sampler.item.is_backdrop() && !includes_shadows
                || !self.is_inside_group(*group, point)
            {
                return Ok(None);
            }
            Ok(Some(sampler.sample_pixel(point, budget)?).filter(|pixel| pixel.alpha() > 0.0))
        };
        let mut sample = PointSample {
            behind: SmallVec::new(),
            in_front: SmallVec::new(),
            text_group: text.group,
            depth_visibility: 1.0,
            backdrop_bounds: None,
        };
        let mut nearest_bounds = None;
        for &index in behind.iter().rev().take(MAX_SCANNED_LAYERS) {
            let Some(pixel) = sample_layer(index, budget)? else { continue };
            let Layer { sampler, group, .. } = &self.layers[index];
            nearest_bounds.get_or_insert(sampler.bounds);
            sample.behind.push((*group, pixel));
            if pixel.alpha() * self.groups[*group].total_opacity > 0.99 {
                sample.backdrop_bounds = nearest_bounds;
                break;
            }
        }
        sample.behind.reverse();
        for &index in in_front.iter().take(MAX_SCANNED_LAYERS) {
            let pixel = sample_layer(index, budget)?;
            sample.in_front.extend(pixel.map(|pixel| (self.layers[index].group, pixel)));
        }
        if let Some(probe) = text.probe {
            let without_text =
                self.layers[text.layer_count - 1].sampler.sample_pixel(point, budget)?;
            let change =
                self.probes[probe].sample_pixel(point, budget)?.measure_distance(without_text);
            let full_change = without_text.measure_distance(PROBE_COLOUR.into());
            sample.depth_visibility = (change / full_change).min(1.0);
        }
        Ok(sample)
    }

    /// The colour on screen if the text paints `pixel` at the point of `sample`.
    pub fn composite_text(&self, sample: &PointSample, pixel: Pixel) -> Pixel {
        let text = (sample.text_group, pixel.multiply_alpha(sample.depth_visibility));
        let end = (ROOT_GROUP, Pixel::default());
        let mut open_groups = SmallVec::<_, 4>::from_iter([end]);
        let blend =
            |open_groups: &mut SmallVec<(usize, Pixel), 4>, group, pixel: Pixel| match open_groups
                .last_mut()
                .filter(|last| last.0 == group)
            {
                Some((_, backdrop)) => *backdrop = pixel.composite_over(*backdrop),
                None => open_groups.push((group, pixel)),
            };
        for &(group, pixel) in
            sample.behind.iter().chain([&text]).chain(&sample.in_front).chain([&end])
        {
            while let Some(&(last, content)) = open_groups.last()
                && !(last..self.groups[last].end).contains(&group)
            {
                let Group { parent, opacity, .. } = self.groups[last];
                open_groups.pop();
                blend(&mut open_groups, parent, content.multiply_alpha(opacity));
            }
            blend(&mut open_groups, group, pixel);
        }
        open_groups[0].1
    }

    /// The fraction of the text's colour that its groups and the layers in front of it let through.
    pub fn compute_transmission(&self, sample: &PointSample) -> f32 {
        if sample.in_front.is_empty() {
            return self.groups[sample.text_group].total_opacity * sample.depth_visibility;
        }
        let [white, black] =
            [Colour::WHITE, Colour::BLACK].map(|it| self.composite_text(sample, it.into()));
        white.measure_distance(black)
    }
}
