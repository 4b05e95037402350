//! Plots, fields, graphs and 3D.

use super::Input;

pub const INPUTS: &[Input] = &[
    ("scatter points", 10_000, |n| {
        format!(
            "let points = [(exp(random_normal(i)), random_normal(i + 0.5)) for i in 0..{n}]\nscene s {{ var k = 1; plot {{ x_scale: log, y: auto, legend: true; scatter {{ points: [k * p for p in points], label: \"Samples\" }} }}; script {{ k = 2; step }} }}"
        )
    }),
    ("bars", 200, |n| {
        format!(
            "scene s {{ var k = 0; plot {{ x: auto, y: auto; bars {{ values: [random(i + k) for i in 0..{n}] }} }}; script {{ k = 1; step }} }}"
        )
    }),
    ("legend entries", 10, |n| {
        format!(
            "scene s {{ plot {{ legend: true, y: auto; for k in 0..{n} {{ curve {{ y: x => sin(x + k) * k, label: \"Series {{k}}\" }} }} }} }}"
        )
    }),
    ("heatmap cells", 10_000, |n| {
        format!(
            "scene s {{ duration: 1s; plot {{ heatmap {{ resolution: {}, value: (x, y) => sin(x * y + time) }} }} }}",
            n.isqrt()
        )
    }),
    ("contour levels", 20, |n| {
        format!(
            "scene s {{ duration: 1s; plot {{ contours {{ levels: {n}, colormap: viridis, value: (x, y) => sin(x + time) * cos(y) + x / 5 }} }} }}"
        )
    }),
    ("implicit curves", 3, |n| {
        format!(
            "scene s {{ plot {{ grid: polar; for k in 0..{n} {{ curve {{ implicit: (x, y) => y^2 - x^3 + 3 * x - 4 * random(k) }} }} }} }}"
        )
    }),
    ("field arrows", 400, |n| {
        format!(
            "scene s {{ duration: 1s; plot {{ vector_field {{ spacing: 10 / sqrt({n}), vector: p => (sin(p.y + time), p.x) }} }} }}"
        )
    }),
    ("streamlines", 15, |n| {
        format!(
            "scene s {{ plot {{ y: 0..{n} / 3, size: (800, {n} * 16), fit: (1200, 650); streamlines {{ spacing: 0.3, vector: p => (2 + sin(p.y), cos(p.x)) }} }} }}"
        )
    }),
    ("nodes in a force layout", 100, |n| {
        format!(
            "scene s {{ graph {{ layout: force, size: (1200, 650), nodes: [i for i in 0..{n}], edges: [{{ from: floor(i * random(i)), to: i }} for i in 1..{n}] }} }}"
        )
    }),
    ("nodes in a tree", 200, |n| {
        format!(
            "scene s {{ graph {{ layout: tree, root: 0, size: (1200, 650), edges: [{{ from: (i - 1) div 2, to: i, side: if i mod 2 == 1 then left else right }} for i in 1..{n}] }} }}"
        )
    }),
    ("spheres and cylinders", 30, |n| {
        format!(
            "scene s {{ duration: 1s; space {{ yaw: time * 1rad, unit: 90 / sqrt({n}); for i in 0..{n} {{ let p = (random(i) - 0.5, random(i + 0.3) - 0.5, 0) * 5 * sqrt({n}); sphere {{ at: p }}; cylinder {{ from: p, to: p + (1, 1, 2), radius: 0.3 }} }} }} }}"
        )
    }),
    ("surface cells", 2_000, |n| {
        format!(
            "scene s {{ duration: 1s; space {{ yaw: time * 1rad, unit: 80, axes: true; surface {{ x: -3..3, y: -3..3, resolution: {}, z: (x, y) => sin(x * y), fill: p => colormap(viridis, p.z / 2 + 0.5) }} }} }}",
            n.isqrt()
        )
    }),
    ("mesh faces", 1_000, |n| {
        format!(
            "let vertices = [(3 * cos(i / {n} * 30), 3 * sin(i / {n} * 30), i / {n} * 4 + (i mod 2) / 2) for i in 0..{n} + 2]\nlet faces = [[i, i + 1, i + 2] for i in 0..{n}]\nscene s {{ duration: 1s; space {{ yaw: time * 1rad, unit: 60; mesh {{ vertices: vertices, faces: faces }} }} }}"
        )
    }),
    ("lines and labels in a space", 100, |n| {
        format!(
            "scene s {{ duration: 1s; space {{ yaw: time * 1rad, unit: 90 / sqrt({n}); for i in 0..{n} {{ let p = (random(i) - 0.5, random(i + 0.3) - 0.5, 0) * 5 * sqrt({n}); arrow {{ from: p, to: p + (2, 1, 2) }}; polygon {{ points: [p, p + (2, 0, 1), p + (0, 2, 1)], fill: gold }}; text {{ content: \"{{i}}\", at: p, font_size: 12 }} }} }} }}"
        )
    }),
    ("points of a 3D line", 1_000, |n| {
        format!(
            "let points = [(3 * cos(i / {n} * 40), 3 * sin(i / {n} * 40), i / {n} * 6 - 3) for i in 0..{n}]\nscene s {{ duration: 1s; space {{ yaw: time * 1rad, unit: 60; sphere {{ radius: 2 }}; polyline {{ points: points }} }} }}"
        )
    }),
];
