//! `image`.

use std::sync::Arc;

use glam::DVec2;
use kurbo::{Affine, Rect, Size, Vec2};

use super::svg_parts::{self, SvgFile};
use crate::base::budget::Budget;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::files::{Files, resolve_relative_path};
use crate::base::hash::hash_str;
use crate::graphics::display_list::{Geometry, Item};
use crate::graphics::image::{self, LoadedImage, SvgImage};
use crate::graphics::photo::Photo;
use crate::scene_graph::FrameContext;
use crate::scene_graph::build::Builder;
use crate::scene_graph::element::{Element, element};
use crate::scene_graph::geometry::GeometryContext;
use crate::scene_graph::local_geometry::LocalGeometry;
use crate::scene_graph::node::{Node, NodeId};
use crate::scene_graph::paint::{ChildPainting, EffectState, Painter, ShapeStyle, is_finite};
use crate::scene_graph::transform::invert;
use crate::schema::{
    Anchored, Blending, DefaultPaint, ElementKind, Optional, PropertyKey, PropertyType, types,
};
use crate::value::Value;

pub const ELEMENTS: &[ElementKind] = &[ImageElem::KIND];

element! {
    /// A PNG, JPEG, WebP, GIF or SVG file. `fill` and `stroke` recolour an SVG, whose elements with
    /// an `id` are its children. For any other file they are painted behind and around it.
    pub struct ImageElem: "image" {
        /// Its path, from the file in which this stands.
        file: Text, required;
        /// Its width and height, or only its width. By default its own.
        size: Any, blending(Blending::Sum);
    }
    include: [Anchored];
    capabilities: { reads_images: true, generates_children: true, default_paint: DefaultPaint::Explicit };
}

/// The path of the node's `file`, which is written relative to the source file that contains it.
pub fn resolve_image_path(
    node: &Node,
    file: PropertyKey<types::Text, Optional>,
    context: FrameContext,
) -> String {
    let source = context.program.sources.get(node.property_span(file).file);
    let relative_path = node.get(file).map_or("", |text| text.source(context.language));
    resolve_relative_path(&source.path, relative_path)
}

fn load_image(node: &Node, context: FrameContext, budget: &mut Budget) -> Result<LoadedImage> {
    let path = resolve_image_path(node, ImageElem::file, context);
    image::load_image(context.resources, &path, budget)
        .map_err(|error| error.at(node.property_span(ImageElem::file)))
}

/// Paints the node's `fill`, then calls `paint_content`, then paints its `stroke`.
pub fn paint_with_frame(
    painter: &mut Painter,
    id: NodeId,
    effects: EffectState,
    paint_content: impl FnOnce(&mut Painter) -> Result<()>,
) -> Result<()> {
    let ShapeStyle { fill, stroke } = ShapeStyle::from_node(&painter.geometry.tree[id]);
    let paint_frame = |painter: &mut Painter, style: ShapeStyle| -> Result<()> {
        if (style.fill.is_some() || style.stroke.is_some())
            && let Some((shape, transform)) = painter.geometry.stage_shape(id)?
        {
            painter.paint_shape(shape, transform, style, effects);
        }
        Ok(())
    };
    paint_frame(painter, ShapeStyle { fill, stroke: None })?;
    paint_content(painter)?;
    paint_frame(painter, ShapeStyle { fill: None, stroke })
}

impl Element for ImageElem {
    fn expand(&self, builder: &mut Builder, id: NodeId) -> Result<()> {
        let node = &builder.partial.tree[id];
        let image = load_image(node, builder.partial.frame, builder.budget)?;
        let intrinsic_size = image.size();
        let (node, mut size) =
            (builder.node_mut(id), DVec2::new(intrinsic_size.width, intrinsic_size.height));
        if let Some(value) = node.get(Self::size) {
            let requested_size = match *value {
                Value::Number(width) => (size * (width / size.x)).into(),
                _ => value.clone(),
            };
            let coerced = PropertyType::Size
                .coerce(requested_size)
                .map_err(|error| error.at(node.property_span(Self::size)))?;
            size = coerced.as_vec3()?.truncate().abs();
            node.set(Self::size, coerced);
        }
        node.extent = Some(size);
        let LoadedImage::Svg(image) = image else { return Ok(()) };
        builder.partial.invalidate_geometry(id);
        let mut geometry = builder.partial.geometry(builder.budget);
        // Outside a plot, the ratio of the sizes is valid even while the scale is 0.
        let ratios = size / DVec2::new(intrinsic_size.width, intrinsic_size.height);
        let mut to_pixels = Affine::scale_non_uniform(ratios.x, ratios.y);
        if let Some(from_stage) = invert(geometry.content_transform(id)?.pixel_transform) {
            to_pixels = from_stage * compute_placement(&mut geometry, id, intrinsic_size)?;
        }
        let file = describe_file(&geometry.tree[id], geometry.frame, image);
        svg_parts::add_parts(builder, id, &file, 0, to_pixels.with_translation(Vec2::ZERO))
    }

    /// In a plot or a space an explicit `size` is in their units, and the intrinsic size in pixels.
    fn local_geometry(&self, geometry: &mut GeometryContext, id: NodeId) -> Result<LocalGeometry> {
        let node = &geometry.tree[id];
        let rect = Geometry::Rect(node.anchored_rect(node.extent.unwrap_or_default()), 0.0);
        Ok(if node.has(Self::size) {
            LocalGeometry::Shape(rect)
        } else {
            LocalGeometry::PixelShape(rect)
        })
    }

    fn paint(&self, painter: &mut Painter, id: NodeId, effects: EffectState) -> Result<()> {
        let (node, context) = (&painter.geometry.tree[id], painter.geometry.frame);
        let image = load_image(node, context, painter.geometry.budget)?;
        let to_stage = compute_placement(&mut painter.geometry, id, image.size())?;
        match image {
            LoadedImage::Svg(image) => svg_parts::paint_part(
                painter,
                id,
                &describe_file(node, context, image),
                0,
                to_stage,
                effects,
            ),
            LoadedImage::Photo(photo) => paint_with_frame(painter, id, effects, |painter| {
                paint_photo(painter, node, photo, to_stage, effects.fallback_opacity() as f32)
            }),
        }
    }

    fn paint_children(
        &self,
        painter: &mut Painter,
        id: NodeId,
        effects: EffectState,
    ) -> Result<ChildPainting> {
        let tree = painter.geometry.tree;
        for &child in tree.children_in_paint_order(id).iter() {
            if !svg_parts::is_part(&tree[child]) {
                painter.paint_node(child, effects)?;
            }
        }
        Ok(ChildPainting::Custom)
    }

    fn find_warning(
        &self,
        geometry: &mut GeometryContext,
        id: NodeId,
    ) -> Result<Option<Diagnostic>> {
        let (node, context) = (&geometry.tree[id], geometry.frame);
        let omissions = load_image(node, context, geometry.budget)?.list_omissions();
        Ok((!omissions.is_empty()).then(|| {
            let name =
                context.resources.display_name(&resolve_image_path(node, Self::file, context));
            let message = format!("`{name}` is shown without {}", omissions.join(", "));
            Diagnostic::warning(DiagnosticCode::UnsupportedImageFeature, message)
                .at(node.property_span(Self::file))
                .help("export it as a still PNG")
        }))
    }
}

fn describe_file(node: &Node, context: FrameContext, image: Arc<SvgImage>) -> SvgFile {
    SvgFile { image, path_hash: hash_str(&resolve_image_path(node, ImageElem::file, context)) }
}

/// The transform to the stage from the pixels of a file of `size`, counted from its centre.
fn compute_placement(geometry: &mut GeometryContext, id: NodeId, size: Size) -> Result<Affine> {
    let (node, world_transform) = (&geometry.tree[id], geometry.world_transform(id)?);
    let rect = node.anchored_rect(node.extent.unwrap_or_default());
    let to_stage = match geometry.local_geometry(id)?.is_in_pixels() {
        true => world_transform.pixel_transform,
        false => world_transform.matrix(),
    };
    Ok((to_stage * Affine::translate(rect.center().to_vec2()))
        .pre_scale_non_uniform(rect.width() / size.width, rect.height() / size.height))
}

fn paint_photo(
    painter: &mut Painter,
    node: &Node,
    photo: Arc<Photo>,
    to_stage: Affine,
    opacity: f32,
) -> Result<()> {
    let (context, transform) = (painter.geometry.frame, painter.view * to_stage);
    let (stage_size, rect) =
        (context.program.stage.size, Rect::from_center_size((0.0, 0.0), photo.size()));
    let stage = Rect::from_center_size((0.0, 0.0), (stage_size.x, stage_size.y));
    let is_visible = opacity > 0.0 && is_finite(&Geometry::Rect(rect, 0.0), transform);
    // A warp can bring a photo from outside onto the stage.
    if is_visible
        && (painter.geometry.tree.has_warp || transform.transform_rect_bbox(rect).overlaps(stage))
    {
        // A back end cannot report damaged pixel data, so this decodes all of it first.
        let path = resolve_image_path(node, ImageElem::file, context);
        let (level, budget) = (photo.thumbnail_level(), &mut *painter.geometry.budget);
        image::decode_photo(context.resources, &path, &photo, level, budget)
            .map_err(|error| error.at(node.property_span(ImageElem::file)))?;
        painter.push(Item::Photo { photo, transform, opacity });
    }
    Ok(())
}
