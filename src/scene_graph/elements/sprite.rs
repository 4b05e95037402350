//! `sprite`: one frame of a sheet, which comes from a file or from rows of characters.

use std::sync::Arc;

use glam::DVec2;
use kurbo::{Affine, Rect, Size};
use rustc_hash::FxHashMap;

use super::image::{paint_with_frame, resolve_image_path};
use crate::base::budget::Budget;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::hash;
use crate::base::limits::IMAGE_SIDE;
use crate::graphics::bitmap::{Bitmap, MipLevel};
use crate::graphics::display_list::{Geometry, Item};
use crate::graphics::image::{LoadedImage, decode_photo, load_image};
use crate::scene_graph::FrameContext;
use crate::scene_graph::build::Builder;
use crate::scene_graph::element::{Element, element};
use crate::scene_graph::geometry::GeometryContext;
use crate::scene_graph::local_geometry::LocalGeometry;
use crate::scene_graph::node::{Node, NodeId};
use crate::scene_graph::paint::{EffectState, Painter, is_finite};
use crate::schema::{Anchored, DefaultPaint, ElementKind};
use crate::value::Value;

pub const ELEMENTS: &[ElementKind] = &[SpriteElem::KIND];

element! {
    /// Pixel art from a sheet or from rows of characters, drawn without smoothing.
    pub struct SpriteElem: "sprite" {
        /// The path of a picture or a sheet of frames.
        file: Text, keep_variants;
        /// The sheet's columns and rows.
        frames: Size = (1.0, 1.0);
        /// The frame to show, from 0, row by row.
        frame: Integer = 0.0;
        /// Whether left and right are exchanged.
        flip: Bool = false, keep_variants;
        /// A list of texts, with a character for each pixel.
        rows: Any, keep_variants;
        /// A map from characters to colours; others are clear.
        palette: Any, keep_variants;
    }
    include: [Anchored];
    state: SpriteFrame;
    capabilities: { reads_images: true, default_paint: DefaultPaint::Explicit };
}

struct SpriteFrame {
    sheet: Arc<Bitmap>,
    source: Rect,
    flipped: bool,
}

/// A cross-fade would add colours, so in a step the frame switches half way.
fn get_current_frame(node: &Node) -> Option<(&SpriteFrame, Rect)> {
    let states = node.states(SpriteElem::STATE).into_iter();
    let (_, sprite_frame) = states.max_by(|a, b| a.0.total_cmp(&b.0))?;
    Some((
        sprite_frame,
        node.anchored_rect(DVec2::new(sprite_frame.source.width(), sprite_frame.source.height())),
    ))
}

impl Element for SpriteElem {
    fn expand(&self, builder: &mut Builder, id: NodeId) -> Result<()> {
        let node = &builder.partial.tree[id];
        let sheet = load_sheet(node, builder.partial.frame, builder.budget)?;
        let (grid, sheet_size) =
            (node.get(SpriteElem::frames), DVec2::new(sheet.width.into(), sheet.height.into()));
        let size = sheet_size / grid;
        if grid.min_element() < 1.0 || grid.fract() != DVec2::ZERO || size.fract() != DVec2::ZERO {
            let message = format!(
                "a sheet of {}×{} pixels has no {} by {} equal frames",
                sheet_size.x, sheet_size.y, grid.x, grid.y
            );
            let error = Diagnostic::error(DiagnosticCode::InvalidValue, message)
                .help("`frames` is its columns and rows, as in `(4, 1)`");
            return Err(node.attach_property_span(SpriteElem::frames, error));
        }
        // The index wraps, so that `frame: time * 8` loops.
        let frame = node.get(SpriteElem::frame).floor().rem_euclid(grid.x * grid.y);
        let corner = DVec2::new(frame % grid.x, (frame / grid.x).floor()) * size;
        let source = Rect::from_origin_size((corner.x, corner.y), Size::new(size.x, size.y));
        let sprite_frame = SpriteFrame { sheet, source, flipped: node.get(SpriteElem::flip) };
        builder.node_mut(id).set_state(Self::STATE, sprite_frame);
        Ok(())
    }

    fn local_geometry(&self, geometry: &mut GeometryContext, id: NodeId) -> Result<LocalGeometry> {
        Ok(get_current_frame(&geometry.tree[id])
            .map_or(LocalGeometry::None, |(_, rect)| LocalGeometry::from_pixel_rect(rect)))
    }

    fn paint(&self, painter: &mut Painter, id: NodeId, effects: EffectState) -> Result<()> {
        let Some((sprite_frame, rect)) = get_current_frame(&painter.geometry.tree[id]) else {
            return Ok(());
        };
        let pixel_transform = painter.view * painter.geometry.world_transform(id)?.pixel_transform;
        let flip = if sprite_frame.flipped { Affine::FLIP_X } else { Affine::IDENTITY };
        let transform = pixel_transform.pre_translate(rect.center().to_vec2()) * flip;
        let item = Item::Image {
            bitmap: sprite_frame.sheet.clone(),
            source: sprite_frame.source,
            transform,
            opacity: effects.fallback_opacity() as f32,
            smooth: false,
        };
        paint_with_frame(painter, id, effects, |painter| {
            if is_finite(&Geometry::Rect(rect, 0.0), transform) {
                painter.push(item);
            }
            Ok(())
        })
    }
}

fn load_sheet_file(node: &Node, context: FrameContext, budget: &mut Budget) -> Result<Arc<Bitmap>> {
    let path = resolve_image_path(node, SpriteElem::file, context);
    match load_image(context.resources, &path, budget)? {
        LoadedImage::Photo(photo) => {
            decode_photo(context.resources, &path, &photo, MipLevel::FULL, budget)
        }
        LoadedImage::Svg(_) => Err(Diagnostic::error(
            DiagnosticCode::InvalidImage,
            "a sprite is made of pixels, but this file is an SVG",
        )
        .help("use a PNG, or show it as an `image`")),
    }
}

fn load_sheet(node: &Node, context: FrameContext, budget: &mut Budget) -> Result<Arc<Bitmap>> {
    match (node.get(SpriteElem::file), node.get(SpriteElem::rows), node.get(SpriteElem::palette)) {
        (Some(_), None, None) => load_sheet_file(node, context, budget)
            .map_err(|error| node.attach_property_span(SpriteElem::file, error)),
        (None, Some(rows), Some(palette)) => {
            let key = hash::combine(rows.fingerprint(budget)?, palette.fingerprint(budget)?);
            context.resources.try_get_or_compute(key, || {
                let palette = parse_palette(palette)
                    .map_err(|error| node.attach_property_span(SpriteElem::palette, error))?;
                rasterize_rows(rows, &palette, budget)
                    .map_err(|error| node.attach_property_span(SpriteElem::rows, error))
            })
        }
        _ => Err(Diagnostic::error(
            DiagnosticCode::MissingProperty,
            "a sprite needs either a `file`, or `rows` with a `palette`",
        )
        .help("for example `rows: [\"x.\", \".x\"], palette: [\"x\": red]`")),
    }
}

fn parse_palette(palette: &Value) -> Result<FxHashMap<char, [u8; 4]>> {
    let Value::Map(map) = palette else {
        return Err(palette.type_error("a map from characters to colours"));
    };
    let entries = map.0.iter().map(|(key, colour)| {
        let mut characters = key.value().as_text()?.source(0).chars();
        let (Some(character), None) = (characters.next(), characters.next()) else {
            return Err(Diagnostic::error(
                DiagnosticCode::InvalidValue,
                "each key of a palette is one character",
            )
            .help("as in `[\"x\": red]`"));
        };
        Ok((
            character,
            if let Value::None = colour { [0; 4] } else { colour.as_colour()?.to_rgba8() },
        ))
    });
    entries.collect()
}

/// Short rows are padded with transparent pixels. `rows` is a list of texts or one multi-line text.
fn rasterize_rows(
    rows: &Value,
    palette: &FxHashMap<char, [u8; 4]>,
    budget: &mut Budget,
) -> Result<Bitmap> {
    let lines: Vec<&str> = match rows {
        Value::Text(text) => text.source(0).trim_end().lines().collect(),
        Value::List(rows) => {
            rows.iter().map(|row| Ok(row.as_text()?.source(0))).collect::<Result<_>>()?
        }
        other => return Err(other.type_error("a list of texts")),
    };
    let width = lines.iter().map(|line| line.chars().count()).max().unwrap_or(0);
    if width.max(lines.len()) > IMAGE_SIDE as usize {
        return Err(Diagnostic::error(
            DiagnosticCode::Limit,
            format!("this passes the limit of {IMAGE_SIDE} pixels a side"),
        ));
    }
    budget.charge(4 * width * lines.len())?;
    let mut pixels = Vec::with_capacity(width * lines.len());
    for (line, count) in lines.iter().zip(1..) {
        pixels.extend(
            line.chars().map(|character| palette.get(&character).copied().unwrap_or_default()),
        );
        pixels.resize(count * width, [0; 4]);
    }
    Ok(Bitmap::from_straight_alpha(width as u32, lines.len() as u32, pixels.into_flattened()))
}
