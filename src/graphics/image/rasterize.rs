//! Rasterizes an SVG, or some of its elements, at the highest resolution within `MAX_COST`. Costs are in nanoseconds.

use std::sync::Arc;

use kurbo::Affine;
use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{Group, ImageKind, Node, Paint, Path, Rect, Tree};

use super::paint::to_affine;
use super::{MAX_COST, TOO_COMPLEX};
use crate::graphics::bitmap::Bitmap;
use crate::graphics::display_list::Item;

/// Candidate lengths of the longer side, in order of preference.
const SIDES: [f32; 4] = [2048.0, 1024.0, 512.0, 256.0];

const NODE_COST: f64 = 1_000.0;
const POINT_COST: f64 = 100.0;
const STROKED_POINT_COST: f64 = 1_500.0;
/// For each pixel that is painted, lies along an edge, or passes one stage of a filter.
const SOLID_PIXEL_COST: f64 = 1.0;
const SHADED_PIXEL_COST: f64 = 8.0;
const EDGE_PIXEL_COST: f64 = 20.0;
const FILTER_PIXEL_COST: f64 = 60.0;
/// Layers and pattern tiles occupy memory, so their pixels are charged above their time.
const BUFFER_PIXEL_COST: f64 = 20.0;

/// Returns the bitmap and its estimated cost. `kernel` is the size of the largest convolution.
pub fn rasterize_svg(tree: &Tree, kernel: usize) -> Result<(Bitmap, f64), String> {
    let (width, height) = (tree.size().width(), tree.size().height());
    for side in SIDES {
        let [x_extent, y_extent] =
            [width, height].map(|length| (length / width.max(height) * side).ceil().max(1.0));
        let transform = Transform::from_scale(x_extent / width, y_extent / height);
        let mut estimator = RenderCostEstimator { time: 0.0, kernel: kernel as f64 };
        if estimator.add_group(tree.root(), transform, side.into()).is_some() {
            let mut pixmap =
                Pixmap::new(x_extent as u32, y_extent as u32).ok_or("it has no size")?;
            resvg::render(tree, transform, &mut pixmap.as_mut());
            let (width, height) = (pixmap.width(), pixmap.height());
            return Ok((Bitmap { width, height, pixels: pixmap.take() }, estimator.time));
        }
    }
    Err(TOO_COMPLEX.into())
}

/// An element that shapes cannot express.
pub struct RasterJob<'a> {
    pub node: &'a Node,
    /// From the coordinates of its parent to those of the image, which have y up.
    pub transform: Affine,
    pub item_index: usize,
}

impl RasterJob<'_> {
    /// Its pixels inside `viewport`, where `to_pixels` maps the image, and its transform to them.
    fn locate(&self, viewport: kurbo::Rect, to_pixels: Affine) -> Option<(kurbo::Rect, Transform)> {
        let bounds = match self.node {
            Node::Group(group) => to_affine(group.transform())
                .transform_rect_bbox(to_rect(group.layer_bounding_box()?.to_rect())),
            node => to_rect(node.stroke_bounding_box()?),
        };
        let visible = self.transform.transform_rect_bbox(bounds).intersect(viewport);
        let pixels = to_pixels.transform_rect_bbox(visible).inflate(1.0, 1.0).expand();
        let transform = (to_pixels * self.transform).then_translate(-pixels.origin().to_vec2());
        let [a, b, c, d, e, f] = transform.as_coeffs().map(|coefficient| coefficient as f32);
        Some((pixels, Transform::from_row(a, b, c, d, e, f)))
    }
}

/// An image item for each of `jobs`, and their estimated cost.
pub fn rasterize_nodes(
    jobs: &[RasterJob],
    viewport: kurbo::Rect,
    kernel: usize,
) -> Option<(Vec<Item>, f64)> {
    let (to_pixels, cost) = SIDES.into_iter().find_map(|side| {
        let to_pixels = Affine::FLIP_Y.then_scale(f64::from(side) / viewport.size().max_side());
        let mut estimator = RenderCostEstimator { time: 0.0, kernel: kernel as f64 };
        for job in jobs {
            let (pixels, transform) = job.locate(viewport, to_pixels)?;
            estimator.add(SHADED_PIXEL_COST * pixels.area())?;
            estimator.add_node(job.node, transform, pixels.size().max_side())?;
        }
        Some((to_pixels, estimator.time))
    })?;
    let rasterize = |job: &RasterJob| {
        let (pixels, transform) = job.locate(viewport, to_pixels)?;
        let (width, height) = (pixels.width() as u32, pixels.height() as u32);
        let (mut pixmap, layer) = (Pixmap::new(width, height)?, job.node.abs_layer_bounding_box()?);
        // resvg subtracts the origin of the layer.
        resvg::render_node(
            job.node,
            transform.pre_translate(layer.x(), layer.y()),
            &mut pixmap.as_mut(),
        )?;
        let bitmap = Arc::new(Bitmap { width, height, pixels: pixmap.take() });
        let transform =
            to_pixels.inverse().pre_translate(pixels.center().to_vec2()) * Affine::FLIP_Y;
        Some(Item::Image { source: bitmap.rect(), bitmap, transform, opacity: 1.0, smooth: true })
    };
    Some((jobs.iter().map(rasterize).collect::<Option<_>>()?, cost))
}

pub fn to_rect(rect: Rect) -> kurbo::Rect {
    kurbo::Rect::new(
        rect.left().into(),
        rect.top().into(),
        rect.right().into(),
        rect.bottom().into(),
    )
}

/// The cost of converting `tree` to paths, without rasterizing.
pub fn estimate_outline_cost(tree: &Tree) -> Result<f64, String> {
    let mut estimator = RenderCostEstimator { time: 0.0, kernel: 0.0 };
    estimator.add_group(tree.root(), Transform::from_scale(0.0, 0.0), 0.0).ok_or(TOO_COMPLEX)?;
    Ok(estimator.time)
}

/// Its methods return `None` as soon as the total exceeds `MAX_COST`.
struct RenderCostEstimator {
    time: f64,
    kernel: f64,
}

/// The width and the height of a box on the canvas.
fn projected_size(rect: Rect, transform: Transform, canvas_side: f64) -> (f64, f64) {
    let Transform { sx, kx, ky, sy, .. } = transform;
    let along = |x: f32, y: f32| {
        f64::from(rect.width() * x.abs() + rect.height() * y.abs()).min(canvas_side)
    };
    (along(sx, kx), along(ky, sy))
}

impl RenderCostEstimator {
    fn add(&mut self, time: f64) -> Option<()> {
        self.time += time;
        (self.time <= MAX_COST).then_some(())
    }

    fn add_group(
        &mut self,
        add_group: &Group,
        outer: Transform,
        mut canvas_side: f64,
    ) -> Option<()> {
        let transform = outer.pre_concat(add_group.transform());
        self.add(NODE_COST)?;
        if let Some(layer) = add_group.layer_bounding_box().filter(|_| add_group.should_isolate()) {
            // A filter region may extend two canvas sides in each direction.
            let max_side =
                if add_group.filters().is_empty() { canvas_side } else { 5.0 * canvas_side };
            let (width, height) = projected_size(layer.to_rect(), transform, max_side);
            let stages: usize = add_group.filters().iter().map(|filter| filter.nodes().len()).sum();
            self.add(
                width
                    * height
                    * (BUFFER_PIXEL_COST + stages as f64 * (FILTER_PIXEL_COST + self.kernel)),
            )?;
            canvas_side = width.max(height);
            for clip in std::iter::successors(add_group.clip_path(), |clip| clip.clip_path()) {
                self.add(width * height * SHADED_PIXEL_COST)?;
                self.add_group(clip.root(), transform.pre_concat(clip.transform()), canvas_side)?;
            }
            for mask in std::iter::successors(add_group.mask(), |mask| mask.mask()) {
                self.add(width * height * BUFFER_PIXEL_COST)?;
                self.add_group(mask.root(), transform, canvas_side)?;
            }
        }
        add_group.children().iter().try_for_each(|node| self.add_node(node, transform, canvas_side))
    }

    fn add_node(&mut self, add_node: &Node, transform: Transform, canvas_side: f64) -> Option<()> {
        match add_node {
            Node::Group(group) => {
                let mut within_budget = self.add_group(group, transform, canvas_side);
                // Only `subroots` visits the images inside filters.
                if !group.filters().is_empty() {
                    let inner = transform.pre_concat(group.transform());
                    add_node.subroots(|root| {
                        within_budget =
                            within_budget.and_then(|()| self.add_group(root, inner, canvas_side))
                    });
                }
                within_budget
            }
            Node::Text(text) => self.add_group(text.flattened(), transform, canvas_side),
            Node::Path(path) => self.add_path(path, transform, canvas_side),
            Node::Image(image) if let ImageKind::SVG(tree) = image.kind() => {
                self.add(SOLID_PIXEL_COST * canvas_side * canvas_side)?;
                self.add_group(tree.root(), transform, canvas_side)
            }
            Node::Image(image) => {
                let (width, height) = projected_size(image.bounding_box(), transform, canvas_side);
                let source_pixels = f64::from(image.size().width() * image.size().height());
                self.add(NODE_COST + BUFFER_PIXEL_COST * (source_pixels + width * height))
            }
        }
    }

    fn add_path(&mut self, add_path: &Path, transform: Transform, canvas_side: f64) -> Option<()> {
        let points = add_path.data().points();
        let length: f64 =
            points.windows(2).map(|segment| f64::from(segment[0].distance(segment[1]))).sum();
        let bounds = add_path.stroke_bounding_box().or(add_path.bounding_box());
        let (width, height) =
            bounds.map_or((0.0, 0.0), |bounds| projected_size(bounds, transform, canvas_side));
        let (x_extent, y_extent) = transform.get_scale();
        let edges = (length * f64::from(x_extent.max(y_extent)))
            .min(points.len() as f64 * (width + height));
        self.add(NODE_COST + POINT_COST * points.len() as f64 + EDGE_PIXEL_COST * edges)?;
        if let Some(stroke) = add_path.stroke() {
            let dashes = stroke.dasharray().map_or(0.0, |lengths| {
                length * lengths.len() as f64 / f64::from(lengths.iter().sum::<f32>())
            });
            self.add(
                STROKED_POINT_COST * (points.len() as f64 + dashes.min(2e6))
                    + EDGE_PIXEL_COST * edges,
            )?;
        }
        let paints = [
            add_path.fill().map(|fill| fill.paint()),
            add_path.stroke().map(|stroke| stroke.paint()),
        ];
        for paint in paints.into_iter().flatten() {
            self.add(
                width
                    * height
                    * if matches!(paint, Paint::Color(_)) {
                        SOLID_PIXEL_COST
                    } else {
                        SHADED_PIXEL_COST
                    },
            )?;
            if let Paint::Pattern(pattern) = paint {
                let (x_extent, y_extent) = transform.pre_concat(pattern.transform()).get_scale();
                let scale = Transform::from_scale(x_extent, y_extent);
                let (width, height) =
                    projected_size(pattern.rect().to_rect(), scale, f64::INFINITY);
                self.add(width * height * BUFFER_PIXEL_COST)?;
                self.add_group(pattern.root(), scale, width.max(height))?;
            }
        }
        Some(())
    }
}
