//! Gradients, filters, warps, traces and SVG images.

use super::{Input, format_attachment, hash_below, join_lines, scatter_elements};

pub const INPUTS: &[Input] = &[
    ("gradients", 200, |n| {
        scatter_elements(
            n,
            "rect { size: 24, at: p, fill: linear_gradient([colormap(viridis, random(i)), gold], i * 1rad), stroke: radial_gradient([red, blue]) }",
        )
    }),
    ("gradient stops", 100, |n| {
        format!(
            "scene s {{ var k = 0; rect {{ size: 600, fill: linear_gradient([colormap(magma, random(i + k)) for i in 0..{n} - k]) }}; script {{ k = 7; step }} }}"
        )
    }),
    ("shadows and glows", 100, |n| {
        scatter_elements(
            n,
            "star { radius: 9 + i mod 11, at: p, fill: teal, shadow: i mod 3 == 0, glow: if i mod 3 == 1 then 6 else 0, blur: if i mod 3 == 2 then 3 else 0 }",
        )
    }),
    ("warped shapes", 100, |n| {
        format!(
            "scene s {{ var k = 0; group {{ warp: p => p + k * (sin(p.y / 40), cos(p.x / 40)); for i in 0..{n} {{ rect {{ size: 30, at: polar(300 * random(i), i * 1rad) }} }} }}; script {{ k = 20; step }} }}"
        )
    }),
    ("tapered points", 500, |n| {
        format!(
            "scene s {{ duration: 1s; polyline {{ points: [polar(200 + 99 * sin(i / {n} * 50 + time), i / {n} * 6rad) for i in 0..{n}], thickness: [1 + 9 * random(i) for i in 0..{n} div 10], drawn: 0.1..0.9, arrowheads: both }} }}"
        )
    }),
    ("seconds of a trace", 10, |n| {
        format!(
            "scene s {{ duration: {n}s; dot d {{ at: (300 * sin(1.3 * time), 300 * cos(1.7 * time)) }}; trace {{ target: d, fade: true }} }}"
        )
    }),
    ("traces", 20, |n| {
        format!(
            "scene s {{ duration: 2s; for i in 0..{n} {{ dot d {{ at: polar(300 * random(i), i * 1rad + time) }}; trace {{ target: d, duration: 1s }} }} }}"
        )
    }),
    ("elements beside a trace", 100, |n| {
        format!(
            "scene s {{ duration: 3s; for i in 0..{n} {{ rect {{ size: 5, at: polar(300 * random(i), i * 1rad + time) }} }}; dot d {{ at: polar(200, time * 1rad) }}; trace {{ target: d }} }}"
        )
    }),
    ("SVG parts", 300, |n| {
        let shapes = join_lines(n, |i| {
            format!(
                "<path id=\"p{i}\" d=\"M{} {}q9 -20 18 0t18 0z\" fill=\"#{:06x}\"/>",
                hash_below(i, 1100),
                hash_below(i + n, 600),
                hash_below(i, 1 << 24)
            )
        });
        let image = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"1140\" height=\"620\">{shapes}</svg>"
        );
        "scene s { image a { file: \"a.svg\" }; script { show a by draw; indicate a.p1 } }"
            .to_owned()
            + &format_attachment("a.svg", &image)
    }),
];
