//! Scripts, declarations and the plain elements.

use super::{Input, join_lines};

pub const INPUTS: &[Input] = &[
    ("steps", 20_000, |n| {
        format!(
            "scene s {{ var xs = []; dot d {{ at: (len(xs) mod 99, 0) }}; script {{ for i in 0..{n} {{ push(xs, i); step 10ms }} }} }}"
        )
    }),
    ("scenes", 200, |n| {
        join_lines(n, |i| {
            format!(
                "scene s{i} {{ var x = 0; dot d {{ at: (x, 0) }}; script {{ say \"{i}\"; x = 9; step }} }}"
            )
        })
    }),
    ("declarations", 2_000, |n| {
        join_lines(n, |i| format!("fn f{i}(x) = x + c{i}\nlet c{i} = {i}"))
            + "scene s { dot { radius: f1(1) } }"
    }),
    ("shown elements", 300, |n| {
        let picture = join_lines(n, |i| format!("dot d{i} {{ at: ({}, 0) }}", i % 500));
        format!(
            "scene s {{ {picture} script {{ together {{ {} }} }} }}",
            join_lines(n, |i| format!("show d{i}"))
        )
    }),
    ("parallel tweens", 500, |n| {
        format!(
            "scene s {{ var xs = [0 for i in 0..{n}]; for x in xs {{ dot {{ at: (x, 0) }} }}; script {{ together {{ for i in 0..{n} {{ tween xs[i] to i mod 600 }} }} }} }}"
        )
    }),
    ("texts", 500, |n| {
        format!(
            "scene s {{ for i in 0..{n} {{ text {{ content: \"word {{i}}\", at: polar(300 * random(i), i * 1rad), font_size: 14 }} }} }}"
        )
    }),
    ("nested components", 400, |n| {
        format!(
            "component C(n) {{ dot {{}}; if n > 0 {{ C {{ n: n - 1, at: (1, 0), rotate: 1deg }} }} }}\nscene s {{ C {{ n: {n} }} }}"
        )
    }),
    ("laid-out children", 1_000, |n| {
        format!("scene s {{ grid {{ gap: 1; for i in 0..{n} {{ rect {{ size: 4 }} }} }} }}")
    }),
    ("graph nodes", 200, |n| {
        format!(
            "scene s {{ graph {{ layout: layered, size: (1200, 650), nodes: [i for i in 0..{n}], edges: [{{ from: floor(i * random(i)), to: i }} for i in 1..{n}] }} }}"
        )
    }),
    ("curves", 20, |n| {
        format!(
            "scene s {{ plot {{ for k in 0..{n} {{ curve {{ y: x => sin(9 * x + k) * 4 }} }} }} }}"
        )
    }),
    ("sprites", 500, |n| {
        format!(
            "scene s {{ for i in 0..{n} {{ sprite {{ rows: [\".a.\", \"aba\"], palette: [\"a\": red, \"b\": blue], scale: 4, at: polar(300 * random(i), i * 1rad) }} }} }}"
        )
    }),
    ("boxes in a space", 200, |n| {
        format!(
            "scene s {{ space {{ unit: 6; for i in 0..{n} {{ box {{ at: (i mod 45, i div 45, 0), size: (0.8, 0.8, 1 + random(i)) }} }} }} }}"
        )
    }),
    ("captions", 300, |n| {
        let say = |i| {
            format!("say {{ en \"Caption number {i}\" de \"Untertitel Nummer {i}\" }}; wait 0.2s")
        };
        format!("languages en, de\nscene s {{ dot {{}}; script {{ {} }} }}", join_lines(n, say))
    }),
    ("words in a paragraph", 300, |n| {
        let words = String::from_iter((0..n).map(|i| format!("w{} ", i * 7919 % 10_007)));
        format!(
            "scene s {{ text t {{ content: \"{words}\", wrap: 1200, font_size: 9 }}; script {{ show t by write }} }}"
        )
    }),
    ("formulas", 100, |n| {
        format!(
            "scene s {{ for i in 0..{n} {{ math {{ content: `\\frac{{x^\\val{{i}}}}{{\\sqrt 2}}`, font_size: 12, at: polar(300 * random(i), i * 1rad + time) }} }} }}"
        )
    }),
    ("table rows", 100, |n| {
        format!(
            "scene s {{ var lit = 0; table {{ rows: [[i, i^2, random(i)] for i in 0..{n}], highlight: lit, scale: 10 / {n} }}; script {{ lit = 9; step }} }}"
        )
    }),
    ("points in a line", 5_000, |n| {
        format!(
            "scene s {{ polyline {{ points: [polar(200 + 99 * sin(i / 9 + time), i / {n} * tau) for i in 0..{n}] }} }}"
        )
    }),
    ("morphs", 30, |n| {
        format!(
            "scene s {{ for i in 0..{n} {{ group {{ at: polar(300 * random(i), i * 1rad); rect a {{ size: 20 }}; text b {{ content: \"{{100 + i}}\" }} }} }}; script {{ together {{ for i in 0..{n} {{ morph a[i] into b[i] }} }} }} }}"
        )
    }),
    ("motions", 500, |n| {
        format!(
            "motion orbit {{ duration: 3s, repeat: forever; at 100% {{ rotate: 1turn, pivot: (0, 0) }} }}\nscene s {{ for i in 0..{n} {{ rect {{ size: 6, at: polar(300 * random(i), i * 1rad), motion: orbit }} }} }}"
        )
    }),
    ("events sent", 5_000, |n| {
        format!(
            "machine m {{ var x: 0..9 = 0; event up {{ takes: 10ms; x = (x + 1) mod 9 }} }}\nscene s {{ diagram {{ machine: m }}; script {{ for i in 0..{n} {{ send m.up }} }} }}"
        )
    }),
];
