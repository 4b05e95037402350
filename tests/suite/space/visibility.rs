//! What hides what, edges, and the choice between shapes and a bitmap in SVG.

use super::*;
use crate::support::gallery_path;

/// Seen from the side: y runs to the right, z up and x towards the eye, with 40 pixels to the unit.
pub const SIDE_VIEW: &str = "projection: isometric, unit: 40 / sqrt(1.5), yaw: 45deg, pitch: 0deg";

const PYRAMID: &str = "for i, colour in [red, lime, blue, yellow] {
  polygon { points: [(cos(k * 90deg), sin(k * 90deg), 0) for k in [i, i + 1]] + [(0, 0, 1.5)], fill: colour }
}";

fn render_side_view(children: &str) -> Pixels {
    render_png(&format!("space {{ {SIDE_VIEW}\n{children} }}"))
}

#[test]
fn a_pyramid_never_shows_a_far_face() {
    for step in 0..24 {
        // The blue face looks along (-1, -1), which is straight away from the eye at a yaw of 0.
        let yaw = step * 15;
        let pixels = render_png(&format!("space {{ yaw: {yaw}deg, pitch: 10deg\n{PYRAMID} }}"));
        let is_visible = pixels.count(|pixel| pixel == [0, 0, 255, 255]) > 0;
        assert_eq!(is_visible, (90..=270).contains(&yaw), "at {yaw}deg");
    }
}

#[test]
fn a_plane_hides_the_far_half_of_a_line_in_both_back_ends() {
    for style in ["", ", dash: [100, 1]", ", arrowheads: both"] {
        let space = format!(
            "space {{ line {{ from: (0, 0, -1.8), to: (0, 0, 1.8), stroke: red, thickness: 6{style} }}
               rect {{ size: 2, fill: lime }} }}"
        );
        let (source, svg) = render_svg(&space);
        assert!(!source.contains("<image"));
        for pixels in [render_png(&space), svg] {
            let column =
                [50.0, 4.0, -4.0, -30.0, -48.0].map(|y| pixels.get_dominant_channel(1.0, y));
            assert_eq!(column, ['r', 'r', 'g', 'g', 'r'], "{style}");
        }
    }
}

#[test]
fn translucent_planes_that_cross_blend_in_the_order_of_each_side() {
    let pixels = render_side_view(
        "for i, colour in [#ff000080, #0000ff80] {
           let sign = 1 - 2 * i
           polygon { points: [(sign * p.x, p.x, p.y) for p in [(-1, -1), (1, -1), (1, 1), (-1, 1)]], fill: colour }
         }",
    );
    assert_all_near(
        &pixels.get_on_stage(20.0, 0.0).map(f64::from),
        &[128.0, 0.0, 64.0, 192.0],
        1.5,
    );
    assert_all_near(
        &pixels.get_on_stage(-20.0, 0.0).map(f64::from),
        &[64.0, 0.0, 128.0, 192.0],
        1.5,
    );
}

#[test]
fn three_shapes_that_overlap_in_a_cycle_each_cover_the_next() {
    let pixels = render_side_view(
        "for i, colour in [red, lime, blue] {
           let ends = [polar(1.5, k * 120deg) for k in [i, i + 1]]
           line { from: (-1, ends[0].x, ends[0].y), to: (1, ends[1].x, ends[1].y), stroke: colour, thickness: 10 }
         }",
    );
    let corners = [(-30.0, 52.0), (-30.0, -52.0), (60.0, 0.0)];
    assert_eq!(corners.map(|(x, y)| pixels.get_dominant_channel(x, y)), ['r', 'g', 'b']);
}

#[test]
fn no_seam_shows_inside_a_surface_or_between_faces() {
    let tiles =
        "for x in -2..2 { for y in -2..2 { rect { at: (x + 0.5, y + 0.5), size: 1, fill: red } } }";
    for (children, alpha) in [
        (
            "surface { z: (x, y) => x * y / 9, x: -2..2, y: -2..2, fill: #ff000080, stroke: none }"
                .into(),
            128,
        ),
        ("sphere { fill: #ff000080 }".into(), 128),
        (format!("{tiles}\nsphere {{ radius: 0.6 }}"), 255),
    ] {
        let pixels = render_png(&format!("space {{ yaw: 13deg, pitch: 60deg\n{children} }}"));
        for (x, y) in (-30..30).flat_map(|x| (-30..30).map(move |y| (x, y))) {
            assert_eq!(
                pixels.get_on_stage(x.into(), y.into())[3],
                alpha,
                "({x}, {y}) of {children}"
            );
        }
    }
}

#[test]
fn silhouettes_and_intersections_are_antialiased() {
    let sphere = render_side_view("sphere { radius: 1.5 }");
    for (x, y) in
        (-70..70).flat_map(|x| (-70..70).map(move |y| (f64::from(x) + 0.5, f64::from(y) + 0.5)))
    {
        let coverage = (60.5 - x.hypot(y)).clamp(0.0, 1.0);
        assert_all_near(&[f64::from(sphere.get_on_stage(x, y)[3]) / 255.0], &[coverage], 0.3);
    }
    // The planes meet in the line z = y / 4, which crosses a pixel's height in four columns.
    for stroke in ["none", "black"] {
        let pixels = render_side_view(&format!(
            "stroke: {stroke}; let corners = [(-1, -1), (1, -1), (1, 1), (-1, 1)]
             polygon {{ points: [(0, p.x, p.y) for p in corners], fill: blue }}
             polygon {{ points: [(p.y - p.x / 4, p.x, p.y) for p in corners], fill: red }}"
        ));
        let reds = [0.5, 1.5, 2.5, 3.5].map(|x| f64::from(pixels.get_on_stage(x, 0.5)[0]) / 255.0);
        assert_all_near(&reds, &[0.875, 0.625, 0.375, 0.125], 0.1);
    }
}

#[test]
fn a_line_or_a_dot_on_a_surface_is_whole_and_one_behind_it_is_hidden() {
    let is_red = |pixel| pixel == [255, 0, 0, 255];
    for mark in [
        "curve { point: t => (cos(t), sin(t), 0) * 1.5, over: -1..1, stroke: red, thickness: 8 }",
        "dot { at: (0.9, 1.2, 0), radius: 9, fill: red }",
    ] {
        let count = |children: String| render_side_view(&children).count(is_red);
        assert_eq!(
            count(format!("{mark}\nsphere {{ radius: 1.5 }}")),
            count(mark.into()),
            "{mark}"
        );
        assert_eq!(
            count(format!("sphere {{ radius: 1.9 }}\ngroup {{ rotate: 180deg; {mark} }}")),
            0,
            "{mark}"
        );
    }
}

#[test]
fn a_group_keeps_its_depths_when_it_is_clipped_faded_or_glows() {
    for property in ["clip: (9, 9)", "opacity: 0.9", "glow: 3", "shadow: true", "blur: 1"] {
        let pixels = render_png(&format!(
            "space {{ pitch: 90deg; rect {{ at: (0, 0, 0.8), size: 2, fill: lime }}
               group {{ {property}; sphere {{ fill: red }} }} }}"
        ));
        // The sphere rises above the plane within 0.6 units of its axis, which are 29 pixels.
        assert_eq!(
            [0.0, 22.0, 40.0].map(|x| pixels.get_dominant_channel(x, 0.0)),
            ['r', 'r', 'g'],
            "{property}"
        );
    }
}

#[test]
fn the_far_edges_of_a_translucent_box_are_behind_what_it_holds() {
    let pixels = render_png(
        "space { box { at: (-1, -1, -1), size: 2, fill: #0000ff10, stroke: red, thickness: 4 }
           sphere { radius: 0.7, fill: lime } }",
    );
    assert_eq!([15.0, 60.0, -15.0].map(|y| pixels.get_dominant_channel(0.5, y)), ['g', 'r', 'r']);
}

#[test]
fn a_floor_that_passes_behind_the_eye_is_cut_there() {
    for floor in [
        "rect { size: 900, fill: lime }",
        "surface { z: (x, y) => 0, x: -450..450, y: -450..450, resolution: 1, fill: lime }",
    ] {
        let pixels = render_png(&format!(
            "space {{ projection: perspective, yaw: 10deg, pitch: 1deg; {floor}; sphere {{ fill: red }} }}"
        ));
        // The horizon is 1500 tan(1deg) = 26 pixels up.
        let points = [(0.0, 9.0), (0.0, -9.0), (90.0, -75.0), (-90.0, 15.0), (90.0, 30.0)];
        assert_eq!(
            points.map(|(x, y)| pixels.get_dominant_channel(x, y)),
            ['r', 'g', 'g', 'g', ' '],
            "{floor}"
        );
    }
}

#[test]
fn svg_has_a_bitmap_only_where_areas_cross() {
    for (children, has_bitmap) in [
        (PYRAMID, false),
        ("axes: true; surface { z: (x, y) => x * y }; dot { at: (0.5, 0.5, 0.25) }", false),
        (
            "surface { point: (u, v) => (polar(1 + cos(v) / 3, u).x, polar(1 + cos(v) / 3, u).y, sin(v) / 3), u: 0..2 * pi, v: 0..2 * pi }",
            false,
        ),
        (
            "sphere { fill: #ff000080 }; sphere { radius: 0.5 }; cone { from: (1.6, 0, 0), to: (1.6, 0, 1) }",
            false,
        ),
        ("sphere {}; rect { at: (0, 0, 0.3), size: 3, fill: gold }", true),
        ("cylinder { from: (0, 0, -1), radius: 0.01 }; rect { size: 3, fill: gold }", true),
    ] {
        let (source, pixels) = render_svg(&format!("space {{ {children} }}"));
        assert_eq!(source.contains("<image"), has_bitmap, "{children}");
        let expected = render_png(&format!("space {{ {children} }}"));
        // The strokes that close the seams of an SVG also widen its silhouette a little.
        let pairs = pixels.0.as_chunks::<4>().0.iter().zip(expected.0.as_chunks::<4>().0);
        let different =
            pairs.filter(|(a, b)| b[3] == 255 && (0..4).any(|i| a[i].abs_diff(b[i]) > 80)).count();
        assert!(different < 40, "{different} pixels differ for {children}");
    }
}

#[test]
fn a_frame_is_the_same_by_playing_as_by_seeking() {
    let body = "var h = 0.0
        space { surface { z: (x, y) => h * x * y, fill: p => mix(red, blue, (p.x + 1) / 2) }
          sphere { at: (time - 1, 0, 0), radius: 0.4, fill: #00ff0080 } }
        dot { at: (time * 40, 10) }
        script { tween h to 1 over 1s; h = -1; step 1s }";
    let mut playing = load_scene(body);
    for seconds in [0.0, 0.4, 0.8, 1.0, 1.5, 2.0] {
        assert!(
            draw_frame(&mut playing, seconds) == draw_frame(&mut load_scene(body), seconds),
            "at {seconds} s"
        );
    }
}

#[test]
fn each_marker_and_each_arrow_of_a_field_has_its_own_depth() {
    let wall = "polygon { points: [(0, -2, -2), (0, 2, -2), (0, 2, 2), (0, -2, 2)], fill: lime }";
    for count in [1, 600] {
        let pixels = render_side_view(&format!(
            "scatter {{ points: [(1 - 2 * (i mod 2), 1 - 2 * (i mod 2), floor(i / 2) / 9) for i in 0..2 * {count}], fill: red }}\n{wall}"
        ));
        assert_eq!([40.0, -40.0].map(|x| pixels.get_dominant_channel(x, 0.0)), ['r', 'g']);
    }
    // Only the arrows at x = 1, which point up, are in front of the wall.
    let pixels = render_side_view(&format!(
        "vector_field {{ vector: p => if p.x > 0 then (0, 0, 1) else (0, 1, 0), x: -1..1, y: -1..1, z: -1..1, spacing: 1, stroke: red, thickness: 4 }}
         group {{ at: (0.5, 0, 0); {wall} }}"
    ));
    assert_eq!(
        [(0.0, -12.0), (-12.0, 0.0)].map(|(x, y)| pixels.get_dominant_channel(x, y)),
        ['r', 'g']
    );
}

/// The images are those of the sort by whole elements, which is right for sprites among boxes.
#[test]
fn the_pixel_art_street_keeps_its_exact_pixels() {
    let project = TempProject::new();
    for time in ["4s", "18s"] {
        let arguments =
            ["render", &gallery_path("street"), "--at", time, "--no-captions", "-o", "out.png"];
        project.run_canal(&arguments).expect_success();
        let expected = format!("{}/tests/reference/street/{time}.png", env!("CARGO_MANIFEST_DIR"));
        let [actual, expected] = [project.path("out.png"), expected.into()]
            .map(|path| image::open(path).unwrap().into_rgba8());
        assert!(actual == expected, "at {time}");
    }
}
