//! Annotations, layouts and composite shapes.

use super::{Input, join_lines, scatter_elements};

pub const INPUTS: &[Input] = &[
    ("braces and surrounds", 100, |n| {
        scatter_elements(
            n,
            "rect r { size: 30, at: p }; brace { target: r, label: \"{i}\", font_size: 14 }; surround { target: r, shape: ellipse }",
        )
    }),
    ("callouts", 50, |n| {
        scatter_elements(
            n,
            "dot d { at: p }; callout { target: d, content: \"Point {i}\", font_size: 14 }",
        )
    }),
    ("angle marks", 100, |n| {
        scatter_elements(
            n,
            "angle_mark { vertex: p, from: p + (9, 0), to: (0, 0), radius: 14, label: \"{i}\", font_size: 14 }",
        )
    }),
    ("targets of a surround", 300, |n| {
        let picture = join_lines(n, |i| {
            format!("dot d{i} {{ at: polar(300 * random({i}), {i}rad + time) }}")
        });
        let targets = super::join_items(n, ", ", |i| format!("d{i}"));
        format!("scene s {{ duration: 1s; {picture} surround {{ target: [{targets}] }} }}")
    }),
    ("bullets", 50, |n| {
        format!(
            "scene s {{ slide {{ bullets b {{ numbered: true, items: [if i mod 3 == 1 then [\"Detail {{i}}\"] else \"Item {{i}}\" for i in 0..{n}] }} }}; script {{ show b stagger 1s / {n} }} }}"
        )
    }),
    ("baseline-aligned texts", 100, |n| {
        format!(
            "scene s {{ row {{ max_size: (1200, inf); for i in 0..{n} {{ text {{ content: \"t{{i}}\" }}; math {{ content: `x_\\val{{i}}` }} }} }} }}"
        )
    }),
    ("number line ticks", 100, |n| {
        format!(
            "scene s {{ duration: 1s; number_line {{ over: 0..{n}, ticks: 1; for i in 0..{n} {{ dot {{ at: (i, 50 * sin(i + time)) }} }} }} }}"
        )
    }),
    ("standard library shapes", 200, |n| {
        scatter_elements(
            n,
            "star { radius: 9, at: p }; ring { radius: 9, at: p / 2 }; regular_polygon { sides: 3 + i mod 6, radius: 9, at: -p }",
        )
    }),
    ("spline points", 500, |n| {
        format!(
            "scene s {{ duration: 1s; spline c {{ closed: true, points: [polar(250 + 40 * sin(i / {n} * 20 * tau + time), i / {n} * tau) for i in 0..{n}] }} }}"
        )
    }),
    ("points along an outline", 100, |n| {
        format!(
            "scene s {{ duration: 1s; spline c {{ points: [polar(250 + 40 * sin(i / {n} * 60 + time), i / {n} * 6rad) for i in 0..{n}] }}; for i in 0..{n} {{ dot {{ at: point_at(c, i / {n}) + 9 * tangent_at(c, i / {n}) }} }} }}"
        )
    }),
    ("operands of a union", 50, |n| {
        format!(
            "scene s {{ duration: 1s; union {{ fill: teal; for i in 0..{n} {{ circle {{ radius: 200 / sqrt({n}), at: polar(300 * sqrt(random(i)), i * 1rad + time) }} }} }} }}"
        )
    }),
    ("holes in a difference", 50, |n| {
        format!(
            "scene s {{ duration: 1s; difference {{ fill: teal; rect {{ size: 660 }}; for i in 0..{n} {{ rect {{ size: 200 / sqrt({n}), at: polar(300 * sqrt(random(i)), i * 1rad + time) }} }} }} }}"
        )
    }),
    ("copies", 200, |n| {
        format!(
            "scene s {{ duration: 1s; group g {{ star {{ radius: 9 }}; text {{ content: \"a\" }} }}; for i in 0..{n} {{ copy {{ source: g, at: polar(300 * random(i), i * 1rad + time) }} }} }}"
        )
    }),
];
