//! Bugs known from other animation tools, checked across a whole transition.

use crate::test_support::*;

/// Checks an element's matrix at each eighth of a linear step in which `property` changes.
#[track_caller]
fn assert_blend(property: &str, [from, to]: [&str; 2], matrix: impl Fn(f64) -> [f64; 6]) {
    let presentation = load_scene(&format!(
        "var u = false\nrect r {{ {property}: if u then {to} else {from} }}
        script {{ u = true; step 1s ease linear }}"
    ));
    for u in (0..=8).map(|eighths| f64::from(eighths) / 8.0) {
        assert_near(&get_field(&presentation, u, "r", "matrix"), &matrix(u));
    }
}

fn rotation_matrix(degrees: f64) -> [f64; 6] {
    let (sin, cos) = degrees.to_radians().sin_cos();
    [cos, sin, -sin, cos, 0.0, 0.0]
}

#[test]
fn rotation_keeps_its_scale_and_direction_and_a_flip_never_rotates() {
    assert_blend("rotate", ["0deg", "180deg"], |u| rotation_matrix(180.0 * u));
    assert_blend("rotate", ["350deg", "10deg"], |u| rotation_matrix(350.0 - 340.0 * u));
    assert_blend("scale", ["(1, 1)", "(-1, 1)"], |u| [1.0 - 2.0 * u, 0.0, 0.0, 1.0, 0.0, 0.0]);
}

#[test]
fn one_and_two_orbits_keep_their_radius() {
    for degrees in [360.0, 720.0] {
        let presentation = load_scene(&format!(
            "motion m {{ at 1s {{ rotate: {degrees}deg, pivot: (10, 20) }} }}
            dot d {{ at: (15, 20) }}\nscript {{ play m on d }}"
        ));
        for u in (0..=20).map(|twentieths| f64::from(twentieths) / 20.0) {
            let [cos, sin, ..] = rotation_matrix(degrees * u);
            assert_near(
                &get_field(&presentation, u, "d", "at"),
                &[10.0 + 5.0 * cos, 20.0 + 5.0 * sin],
            );
        }
    }
}

#[test]
fn seeking_back_hides_an_element_again() {
    let (presentation, mut tree_cache) =
        (load_scene("dot d {}\nscript { wait 3s; show d }"), SceneTreeCache::default());
    for (seconds, is_visible) in
        [(0.0, false), (4.0, true), (2.999, false), (3.5, true), (0.0, false)]
    {
        let playhead = presentation.playhead_at(Ticks::from_seconds(seconds));
        let frame =
            presentation.build_frame(&mut tree_cache, playhead, FrameOptions::default()).unwrap();
        assert_eq!(!frame.list.items.is_empty(), is_visible, "at {seconds}s");
    }
}

#[test]
fn text_that_grows_keeps_its_shape_and_spacing() {
    let presentation = load_scene(
        "var size = 12\ntext { content: \"AVATAR fit, 1 1\", font_size: size }
        script { tween size to 120 over 1s ease linear }",
    );
    let outline = |u: f64| {
        let [Item::Text { block, transform, .. }] = &build_items(&presentation, u, 0)[..] else {
            panic!()
        };
        let path = kurbo::Affine::scale(1.0 / (12.0 + 108.0 * u)) * *transform * block.outline();
        Vec::from_iter(path.elements().iter().filter_map(|part| part.end_point()))
    };
    let small = outline(0.0);
    assert!(small.len() > 50);
    for u in (1..=25).map(|step| f64::from(step) / 25.0) {
        let grown = outline(u);
        assert_eq!(grown.len(), small.len());
        assert!(grown.iter().zip(&small).all(|(a, b)| a.distance(*b) < 1e-9), "at {u}");
    }
}

#[test]
fn a_character_that_no_font_has_is_named_with_its_language() {
    let file = r#"languages en, zh
        scene s { text { content: { en "Lock" zh "船闸\u{10FFF0}" } } }"#;
    let reported = collect_diagnostics(file);
    assert!(
        matches!(&reported[..], [only] if only.contains("(U+10FFF0), in `zh`")),
        "{reported:?}"
    );
}
