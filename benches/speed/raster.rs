//! Painting 1080p frames on one core, against handing the same shapes straight to vello_cpu.

use std::sync::Arc;
use std::time::Instant;

use canal::internals::Bitmap;
use canal::internals::Colour;
use canal::internals::MemoryFiles;
use canal::internals::Resources;
use canal::internals::Symbol;
use canal::internals::{CpuRenderer, fit_stage};
use canal::internals::{DisplayList, Geometry, Item, Paint, Stroke};
use canal::internals::{TextStyle, shape};
use kurbo::{Affine, BezPath, Rect, Size, Vec2};
use vello_cpu::{Pixmap, RenderContext};

use crate::measure::{print_header, print_row};

const STAGE: Size = Size::new(1920.0, 1080.0);
const FRAMES: u32 = 60;

type ItemsAt<'a> = &'a dyn Fn(f64) -> Vec<Item>;

pub fn run(filter: &str) {
    let sprite = Arc::new(Bitmap::from_fn(16, 16, |x, y| [x as u8 * 16, y as u8 * 16, 0, 255]));
    let resources = Resources::new(Arc::new(MemoryFiles::default()));
    let cases: [(&str, ItemsAt); 5] = [
        ("swarm", &|time| (0..2000).map(|i| create_circle(i, time)).collect()),
        ("all different", &|time| (0..2000).map(|i| create_varied_shape(i, time)).collect()),
        ("one moves", &|time| {
            (0..2000).map(|i| create_varied_shape(i, if i == 9 { time } else { 0.0 })).collect()
        }),
        ("scrolling code", &|time| {
            (0..50).map(|i| create_code_line(&resources, i, time)).collect()
        }),
        ("sprites", &|time| (0..2000).map(|i| create_sprite_item(&sprite, i, time)).collect()),
    ];
    print_header(&["case", "ms a frame", "vello_cpu alone", "ratio"]);
    for (name, items) in cases.iter().filter(|case| case.0.contains(filter)) {
        let lists = Vec::from_iter((0..FRAMES).map(|frame| DisplayList {
            size: STAGE,
            background: Colour::BLACK.into(),
            pixel_art: false,
            items: items(f64::from(frame) / 60.0),
            overlay: Vec::new(),
        }));
        let mut renderer = CpuRenderer::new(1920, 1080);
        let canal_ms = measure_median_ms(&lists, |list| _ = renderer.draw(list));
        let (mut context, mut pixmap) = (RenderContext::new(1920, 1080), Pixmap::new(1920, 1080));
        if let Item::Shape { .. } = lists[0].items[0] {
            let vello_ms =
                measure_median_ms(&lists, |list| draw_with_vello(list, &mut context, &mut pixmap));
            print_row(&[
                name,
                &format!("{canal_ms:.2}"),
                &format!("{vello_ms:.2}"),
                &format!("{:.1}", vello_ms / canal_ms),
            ]);
        } else {
            print_row(&[name, &format!("{canal_ms:.2}"), &"", &""]);
        }
    }
}

fn measure_median_ms(lists: &[DisplayList], mut draw: impl FnMut(&DisplayList)) -> f64 {
    let mut times = Vec::from_iter(lists.iter().map(|list| {
        let start = Instant::now();
        draw(list);
        start.elapsed()
    }));
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1000.0
}

fn draw_with_vello(list: &DisplayList, context: &mut RenderContext, pixmap: &mut Pixmap) {
    context.reset();
    for item in &list.items {
        let Item::Shape { geometry, transform, fill, stroke } = item else { continue };
        let path = match *geometry {
            Geometry::Ellipse(x, y) => {
                kurbo::Shape::to_path(&kurbo::Ellipse::new((0.0, 0.0), (x, y), 0.0), 0.1)
            }
            _ => geometry.to_path(),
        };
        context.set_transform(fit_stage(STAGE, 1920, 1080, false) * *transform);
        if let Some(Paint::Solid(fill)) = fill {
            context.set_paint(fill.to_srgb());
            context.fill_path(&path);
        }
        if let Some(stroke) = stroke {
            let colour = stroke.paint.to_colour();
            context.set_paint(colour.to_srgb());
            context.set_stroke(kurbo::Stroke::new(stroke.width));
            context.stroke_path(&path);
        }
    }
    context.flush();
    context.render(pixmap, &mut vello_cpu::Resources::new());
}

fn compute_spiral_transform(index: u32, time: f64) -> Affine {
    let index = f64::from(index);
    Affine::translate(Vec2::from_angle(index * 2.399963 + time) * 11.0 * index.sqrt())
}

fn create_outlined_item(geometry: Geometry, transform: Affine) -> Item {
    let stroke = Some(Stroke { paint: Colour::WHITE.into(), width: 2.0, dash: None });
    Item::Shape {
        geometry,
        transform,
        fill: Colour::from_hex("#58c4dd80").map(Paint::Solid),
        stroke,
    }
}

fn create_circle(index: u32, time: f64) -> Item {
    create_outlined_item(Geometry::Ellipse(12.0, 12.0), compute_spiral_transform(index, time))
}

fn create_varied_shape(index: u32, time: f64) -> Item {
    let size = 6.0 + (f64::from(index) * 0.618).fract() * 14.0 + time;
    let polygon = |corners: u32, inner_ratio: f64| {
        let corner = |n: u32| {
            let direction =
                Vec2::from_angle(std::f64::consts::TAU * f64::from(n) / f64::from(corners));
            (direction * if n % 2 == 1 { size * inner_ratio } else { size }).to_point()
        };
        let mut path = BezPath::new();
        path.move_to(corner(0));
        (1..corners).for_each(|n| path.line_to(corner(n)));
        path.close_path();
        Geometry::Path(Arc::new(path))
    };
    let geometry = match index % 6 {
        0 => Geometry::Ellipse(size, size),
        1 => Geometry::Ellipse(size, size * 0.6),
        2 => Geometry::Rect(Rect::ZERO.inflate(size, size * 0.7), 0.0),
        3 => Geometry::Rect(Rect::ZERO.inflate(size, size * 0.7), 4.0),
        4 => polygon(3, 1.0),
        _ => polygon(10, 0.5),
    };
    create_outlined_item(
        geometry,
        compute_spiral_transform(index, time).pre_rotate(f64::from(index) + time),
    )
}

fn create_code_line(resources: &Resources, index: u32, time: f64) -> Item {
    let style = TextStyle { font: Some("monospace".into()), ..TextStyle::new(Symbol::new("en")) };
    let line =
        format!("let value_{index} = items.iter().map(|item| item.weight * {index}).sum(); ");
    let position = Vec2::new(0.0, 500.0 - 21.0 * f64::from(index) + time * 17.0);
    let transform = Affine::scale(17.0).then_translate(position);
    Item::Text {
        block: shape(resources, &line.repeat(2), &style),
        transform,
        paint: Colour::WHITE.into(),
    }
}

fn create_sprite_item(bitmap: &Arc<Bitmap>, index: u32, time: f64) -> Item {
    let (source, transform) = (bitmap.rect(), compute_spiral_transform(index, time).pre_scale(2.0));
    Item::Image { bitmap: bitmap.clone(), source, transform, opacity: 1.0, smooth: false }
}
