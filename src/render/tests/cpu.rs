use std::f64::consts::PI;

use crate::base::gradient::{ColourStop, Gradient};
use crate::graphics::display_list::{Blur, BlurKind, Paint};
use kurbo::{Point, Rect};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::graphics::bitmap::Bitmap;
use crate::render::cpu::{PixelRect, fit_stage};

fn square(half: f64) -> Geometry {
    Geometry::Rect(Rect::ZERO.inflate(half, half), 0.0)
}

#[test]
fn y_points_up_and_only_changed_pixels_are_reported() {
    let at =
        |x| display_list(40, vec![filled_item(square(2.0), Affine::translate((x, 10.0)), RED)]);
    let mut renderer = CpuRenderer::new(40, 40);
    assert_eq!(renderer.draw(&at(0.0)), Some(PixelRect { x: 0, y: 0, width: 40, height: 40 }));
    assert_eq!((pixel(&renderer, 20, 10), covered_area(&renderer)), ([255, 0, 0, 255], 16.0));
    assert_eq!(renderer.draw(&at(0.0)), None);
    assert_eq!(renderer.draw(&at(1.0)), Some(PixelRect { x: 18, y: 8, width: 5, height: 4 }));
}

#[test]
fn the_stage_is_fitted_and_clips_the_picture() {
    let mut scene = display_list(10, vec![filled_item(square(99.0), Affine::IDENTITY, RED)]);
    scene.background = Colour::WHITE.into();
    let mut renderer = CpuRenderer::new(40, 20);
    renderer.draw(&scene);
    assert_eq!([9, 10, 29, 30].map(|x| pixel(&renderer, x, 0)[1]), [255, 0, 0, 255]);
    let corner = |pixel_art| fit_stage(scene.size, 35, 25, pixel_art) * Point::new(-5.0, 5.0);
    assert_eq!((corner(false), corner(true)), (Point::new(5.0, 0.0), Point::new(7.0, 2.0)));
}

#[test]
fn half_transparent_white_has_no_dark_fringe() {
    let scene = display_list(
        8,
        vec![filled_item(square(2.0), Affine::IDENTITY, Colour::WHITE.multiply_alpha(0.5))],
    );
    assert_eq!(render(&scene).straight_pixels().as_chunks().0[4 * 8 + 4], [255, 255, 255, 128]);
}

#[test]
fn shapes_cover_their_true_area() {
    let fill = |geometry| {
        filled_item(geometry, Affine::rotate(0.4).then_translate((0.3, 0.1).into()), RED)
    };
    for (item, area) in [
        (fill(Geometry::Ellipse(3.0, 3.0)), 9.0 * PI),
        (fill(Geometry::Ellipse(3.0, 2.0)), 6.0 * PI),
        (fill(Geometry::Ellipse(20.0, 9.0)), 180.0 * PI),
        // By Ramanujan's formula this ellipse is 102.1 round.
        (stroked_item(Geometry::Ellipse(20.0, 12.0), 3.0, &[]), 306.3),
        (fill(Geometry::Ellipse(45.0, 45.0)), 2025.0 * PI),
        (fill(Geometry::Rect(Rect::new(0.0, 0.0, 20.0, 10.0), 3.0)), 164.0 + 9.0 * PI),
        (fill(Geometry::Rect(Rect::new(0.0, 0.0, 40.0, 0.25), 0.0)), 10.0),
        (stroked_item(Geometry::Ellipse(10.0, 10.0), 0.5, &[]), 10.0 * PI),
        (stroked_item(Geometry::Ellipse(2.0, 2.0), 20.0, &[]), 144.0 * PI),
        (stroked_item(geometry("M0 0L20 15"), 8.0, &[]), 200.0 + 16.0 * PI),
        (stroked_item(geometry("M0 0H30V30"), 10.0, &[]), 575.0 + 31.25 * PI),
        (stroked_item(geometry("M0 0H30H0"), 10.0, &[]), 300.0 + 25.0 * PI),
        (stroked_item(geometry("M-40 0H40"), 4.0, &[6.0, 4.0]), 192.0),
        (stroked_item(geometry("M-1e12 0H1e12"), 4.0, &[6.0, 4.0]), 240.0),
        (stroked_item(geometry("M-1e12 0H1e12"), 4.0, &[1e-9]), 200.0),
        (stroked_item(geometry("M5 5L5 5"), 4.0, &[]), 0.0),
        (stroked_item(geometry("M0 0H1"), 1e12, &[]), 10_000.0),
        (filled_item(Geometry::Ellipse(1e12, 1e12), Affine::translate((1e12, 0.0)), RED), 5000.0),
    ] {
        let actual = covered_area(&render(&display_list(100, vec![item.clone()])));
        assert!((actual - area).abs() <= area * 0.025, "{actual} for {area}: {item:?}");
    }
}

#[test]
fn outlines_agree_with_vello_at_every_size() {
    let outline = path("M-9 -8L9 -6Q2 0 8 9L0 3L-7 8.5C-3 3 -12 0 -9 -8Z");
    for size in [0.7, 2.0, 6.0] {
        let transform = Affine::rotate(size).pre_scale_non_uniform(size, size * 0.8);
        let stroke = Some(Stroke { paint: RED.into(), width: 1.5, dash: None });
        let geometry = Geometry::Path(Arc::new(outline.clone()));
        let actual = render(&display_list(
            140,
            vec![Item::Shape { geometry, transform, fill: Some(Colour::WHITE.into()), stroke }],
        ));
        let mut context = vello_cpu::RenderContext::new(140, 140);
        let stroke_style = kurbo::Stroke::new(1.5);
        let band = kurbo::stroke(&outline, &stroke_style, &Default::default(), 1e-3);
        for (shape, colour) in [(&outline, Colour::WHITE), (&band, RED)] {
            let mut fine = BezPath::new();
            let transformed =
                fit_stage(Size::new(140.0, 140.0), 140, 140, false) * transform * shape;
            kurbo::flatten(transformed, 0.01, |element| fine.push(element));
            context.set_paint(colour.to_srgb());
            context.fill_path(&fine);
        }
        let mut expected = vello_cpu::Pixmap::new(140, 140);
        context.flush();
        context.render(&mut expected, &mut vello_cpu::Resources::new());
        let differences =
            expected.data_as_u8_slice().iter().zip(actual.pixels()).map(|(a, b)| a.abs_diff(*b));
        // The two strokers overlap themselves differently inside the five corners.
        assert!(
            differences.filter(|&difference| difference > 24).count() <= 5 * 8,
            "at size {size}"
        );
    }
}

#[test]
fn extreme_values_do_not_affect_other_items() {
    let bitmap = Arc::new(Bitmap::from_fn(2, 2, |_, _| [9, 9, 9, 255]));
    let sizes = [0.0, 1e-300, 1e-9, 1.0, 1e5, 1e12, 1e300];
    for (a, b) in sizes.into_iter().flat_map(|a| sizes.map(|b| (a, b))) {
        let transform = Affine::rotate(1.0).pre_scale_non_uniform(a, b);
        let source = bitmap.rect();
        let items = vec![
            stroked_item(Geometry::Ellipse(a, b), b, &[]),
            stroked_item(Geometry::Ellipse(a, a), 2.0, &[b, 1.0]),
            stroked_item(Geometry::Rect(Rect::new(0.0, 0.0, a, a), b), b, &[a, b]),
            filled_item(square(1.0), transform, RED),
            text_item("a", transform),
            Item::Image { bitmap: bitmap.clone(), source, transform, opacity: 1.0, smooth: true },
            filled_item(square(1.0), Affine::IDENTITY, Colour::WHITE),
        ];
        assert_eq!(pixel(&render(&display_list(16, items)), 8, 8), [255; 4], "{a} and {b}");
    }
}

#[test]
fn framebuffer_sizes_range_from_zero_to_the_limit() {
    let scene = display_list(
        10,
        vec![filled_item(square(5.0), Affine::IDENTITY, RED), text_item("a", Affine::IDENTITY)],
    );
    assert_eq!(CpuRenderer::new(0, 0).draw(&scene), None);
    for size in [Size::new(16_384.0, 2.0), Size::new(2.0, 16_384.0)] {
        let items = vec![filled_item(square(1e4), Affine::IDENTITY, RED)];
        assert_eq!(covered_area(&render(&DisplayList { size, items, ..scene.clone() })), 32_768.0);
    }
}

#[test]
fn a_group_fades_as_one_and_is_clipped() {
    let shape = filled_item(square(9.0), Affine::IDENTITY, RED);
    let begin = Item::BeginGroup { opacity: 0.5, clip: Some((square(5.0), Affine::IDENTITY)) };
    let renderer = render(&display_list(20, vec![begin, shape.clone(), shape, Item::EndGroup]));
    assert_eq!((pixel(&renderer, 5, 5), pixel(&renderer, 4, 5)), ([128, 0, 0, 128], [0; 4]));
}

#[test]
fn pixel_art_is_hard_edged_under_a_smooth_overlay() {
    let disc = |y| filled_item(Geometry::Ellipse(3.3, 3.3), Affine::translate((0.0, y)), RED);
    let items = vec![disc(4.0), stroked_item(geometry("M-8 0H8"), 1.0, &[])];
    let scene =
        DisplayList { pixel_art: true, overlay: vec![disc(-4.5)], ..display_list(16, items) };
    let mut renderer = CpuRenderer::new(48, 48);
    renderer.draw(&scene);
    let (top, bottom) = pixels(&renderer).split_at(48 * 27);
    let soft = |pixel: &[u8; 4]| ![0, 255].contains(&pixel[3]);
    assert!(!top.iter().any(soft) && bottom.iter().any(soft));
    assert_eq!((0..48).filter(|&y| pixel(&renderer, 0, y)[3] == 255).count(), 3);
}

pub fn any_item() -> impl Strategy<Value = Item> {
    let bitmap = Arc::new(Bitmap::from_fn(5, 4, |x, y| [x as u8 * 40, y as u8 * 50, 0, 200]));
    let pose = (-40.0..40.0, -40.0..40.0, prop_oneof![Just(0.0), 0.0..6.0], 1.0..30.0_f64);
    (0..14, pose, any::<bool>()).prop_map(move |(kind, (x, y, angle, size), flag)| {
        let transform = Affine::rotate(angle).then_translate((x, y).into());
        let colour = Colour([0.2, size as f32 / 30.0, 0.7, if flag { 1.0 } else { 0.6 }]);
        let shape = |geometry, dash: Option<Arc<[f64]>>| {
            let stroke =
                Some(Stroke { paint: RED.multiply_alpha(0.7).into(), width: size / 5.0, dash });
            Item::Shape { geometry, transform, fill: Some(colour.into()), stroke }
        };
        match kind {
            0 => shape(Geometry::Ellipse(size, size), None),
            1 => shape(Geometry::Ellipse(size, 9.0), Some([3.0].into())),
            2 => shape(square(size), None),
            3 => shape(geometry("M0 0L30 5Q0 40 -9 -20"), None),
            4 => text_item("Ag fj", transform.pre_scale(size)),
            5 => {
                let (bitmap, transform) = (bitmap.clone(), transform.pre_scale(size / 4.0));
                Item::Image { source: bitmap.rect(), bitmap, transform, opacity: 0.9, smooth: flag }
            }
            6 => Item::BeginGroup { opacity: 0.5, clip: None },
            7 => Item::BeginGroup { opacity: 1.0, clip: Some((square(size + 9.0), transform)) },
            8 => {
                let stops = [(0.0, colour), (1.0, RED)]
                    .map(|(offset, colour)| ColourStop { offset, colour });
                let gradient = Arc::new(Gradient::new(angle, f64::from(flag), stops.into()));
                let fill = Some(Paint::from_gradient(gradient, square(size).bounds()));
                Item::Shape { geometry: square(size), transform, fill, stroke: None }
            }
            9..12 => Item::Blur(Arc::new(Blur {
                items: vec![shape(square(if flag { 9.0 } else { 60.0 }), None)],
                kind: [BlurKind::Content, BlurKind::Glow, BlurKind::Shadow(colour)]
                    [kind as usize - 9],
                std_deviation: (size / 8.0).floor(),
                offset: (3.0, angle).into(),
                opacity: 0.9,
            })),
            _ => Item::EndGroup,
        }
    })
}

pub fn proptest_config() -> ProptestConfig {
    ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}

proptest! {
    #![proptest_config(proptest_config())]

    #[test]
    fn a_partial_redraw_equals_a_full_one(
        items in prop::collection::vec(any_item(), 1..10),
        edits in prop::collection::vec((0..5, 0..99_usize, 0..99_usize, any_item()), 6),
        pixel_art in prop::bool::weighted(0.25),
    ) {
        let mut scene = DisplayList { pixel_art, ..display_list(if pixel_art { 40 } else { 80 }, items) };
        let mut renderer = CpuRenderer::new(93, 81);
        renderer.draw(&scene);
        for (edit, a, b, item) in edits {
            let count = scene.items.len();
            match edit {
                0 => scene.items.insert(a % count, item),
                1 if count > 1 => _ = scene.items.remove(a % count),
                2 => scene.items.swap(a % count, b % count),
                3 => scene.overlay = vec![item],
                _ => scene.items[a % count] = item,
            }
            let before = pixels(&renderer).to_vec();
            let reported = renderer.draw(&scene);
            let mut fresh = CpuRenderer::new(93, 81);
            fresh.draw(&scene);
            prop_assert!(renderer.pixels() == fresh.pixels());
            let changed = (0..93 * 81_u32).filter(|&i| before[i as usize] != pixels(&fresh)[i as usize]);
            let boxes = changed.map(|i| [i % 93, i / 93, i % 93, i / 93]);
            let all = boxes.reduce(|a, b| [a[0].min(b[0]), a[1], a[2].max(b[2]), b[3]]);
            let expected =
                all.map(|[x, y, right, low]| PixelRect { x, y, width: right + 1 - x, height: low + 1 - y });
            prop_assert_eq!(reported, expected);
        }
    }
}
