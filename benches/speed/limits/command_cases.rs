//! The limits that are measured through one command, since every interface meets them alike.

use std::io::{Cursor, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

const CHECK: &str = "check FILE";
const RENDER: &str = "render FILE -o out.png";

/// A name, a command on `FILE`, words of the error, and a source that passes the limit.
type SourceCase = (&'static str, &'static str, &'static str, fn() -> String);

/// A name, words of the error, a scene's entry that reads `FILE`, that file's name, and contents
/// that pass the limit.
type FileCase = (&'static str, &'static str, &'static str, &'static str, fn() -> Vec<u8>);

const STATES: &str = "machine m { var bits: [0..2; 26] = [0 for i in 0..26]
  event flip(i: 0..26) { bits[i] = 1 - bits[i] } }";

pub const SOURCE_CASES: &[SourceCase] = &[
    ("expression", CHECK, "4 million", || format!("let a = 1{}", "+1".repeat(3_000_000))),
    ("scenes", CHECK, "250000 scenes", || {
        (0..250_001).map(|index| format!("scene s{index} {{}}\n")).collect()
    }),
    ("fading groups", RENDER, "memory for groups", || {
        let group = "group { opacity: 0.9; rect { size: 1280 }; ";
        build_scene(&nest(group, "dot {}", "}", 150))
    }),
    ("blurs", CHECK, "8 blurs", || build_scene(&nest("group { blur: 9; ", "dot {}", "}", 99))),
    ("gradient", CHECK, "1000", || {
        build_scene("rect { fill: linear_gradient([red for i in 0..1e6]) }")
    }),
    ("formula size", CHECK, "100000 bytes", || {
        build_scene(&format!("math {{ content: `{}` }}", "x+".repeat(1_000_000)))
    }),
    ("formula depth", CHECK, "deep", || {
        build_scene(&format!("math {{ content: `{}` }}", nest(r"\sqrt{", "x", "}", 9_000)))
    }),
    ("spans", CHECK, "styled spans", || {
        build_scene(r#"var t = "\textbf{a}b"; script { while true { t += t } }"#)
    }),
    ("heatmap", CHECK, "4096", || build_scene("heatmap { value: (x, y) => x, resolution: 1e9 }")),
    ("contours", CHECK, "1000 levels", || {
        build_scene("contours { value: (x, y) => x, levels: 1e9 }")
    }),
    ("vector_field", CHECK, "50000 arrows", || {
        build_scene("plot { vector_field { vector: p => p, spacing: 1e-9 } }")
    }),
    ("solve_ode", CHECK, "steps", || {
        build_scene("var y = solve_ode((t, y) => (y.y, -y.x), (1, 0), 0..1e9)(1)")
    }),
    ("force layout", CHECK, "limit on work", || {
        build_scene("graph { layout: force, edges: [[i, i + 1] for i in 0..100000] }")
    }),
    ("traces", CHECK, "points in the traces", || {
        build_scene("duration: 20000s; dot d { at: polar(99, time) }; trace { target: d }")
    }),
    ("bullets", CHECK, "8 levels", || {
        build_scene(&format!("bullets {{ items: {} }}", nest("[", "1", "]", 99)))
    }),
    ("surface", CHECK, "500", || {
        build_scene("space { surface { z: (x, y) => x, resolution: 1e9 } }")
    }),
    ("states", CHECK, "50 million", || STATES.into()),
    // A table of so many states would pass the limit on memory first.
    ("states, counted", "machine FILE --format count", "50 million", || STATES.into()),
    ("states in memory", CHECK, "limit on memory", || {
        "machine m { var xs: [0..1e15; 1000]; event add(i: 0..9) { xs[i] += 1 } }".into()
    }),
    ("states in a diagram", CHECK, "2000 states", || {
        STATES.replace("26", "16") + "\n" + &build_scene("diagram { machine: m }")
    }),
    ("linked states in a diagram", CHECK, "50000 states", || {
        let linked = "machine n { var on: bool; event go { require m.bits[0] == 1; on = not on } }";
        [&STATES.replace("26", "18"), linked, &build_scene("diagram { machine: n }")].join("\n")
    }),
    ("regex size", CHECK, "10000 states", || build_regex("regex", &"a".repeat(9_000_000))),
    ("regex depth", CHECK, "200 levels", || build_regex("regex", &"(".repeat(9_000_000))),
    ("determinize", CHECK, "subset construction", || {
        build_regex("determinize", &format!("(a|b)*a{}", "(a|b)".repeat(30)))
    }),
    ("minimize", CHECK, "subset construction", || {
        build_regex("minimize", &format!("(a|b)*a{}", "(a|b)".repeat(30)))
    }),
    ("determinize, wide sets", CHECK, "subset construction", || {
        let pattern = format!("(a|b)*a{}|{}", "(a|b)".repeat(30), "(a*b*)*".repeat(1000));
        build_regex("determinize", &pattern)
    }),
    ("hidden events", "machine FILE m --same-as m --hide guess", "subset construction", || {
        "machine m { var n: 0..40
           event guess { require n == 0; n = 1 }
           event a { require n < 39; if n > 0 { n += 1 } }
           event b { require n != 1 and n < 39; if n > 0 { n += 1 } } }"
            .into()
    }),
    ("sends", CHECK, "200 nested sends", || "machine m { event go { send m.go } }".into()),
    ("events", CHECK, "1000000 events", || "machine m { event e(i: 0..1e6, j: 0..1e6) {} }".into()),
    ("array", CHECK, "100000 items", || "machine m { var xs: [0..2; 1e9] }".into()),
    ("variables", CHECK, "4 million items", || {
        let arrays = (0..999).map(|index| format!("var a{index}: [0..2; 100000]\n"));
        format!("machine m {{ {} }}", String::from_iter(arrays))
    }),
    ("wav", "render FILE -o out.wav", "12 hours", || build_scene("duration: 80000s")),
];

const IMAGE: &str = r#"image { file: "FILE" }"#;
const CSV: &str = r#"var rows = read_csv("FILE")"#;
const JSON: &str = r#"var rows = read_json("FILE")"#;
const SHEET: &str = r#"var rows = read_spreadsheet("FILE")"#;
const OVERSIZED: fn() -> Vec<u8> = || vec![0; 257 << 20];

pub const FILE_CASES: &[FileCase] = &[
    ("image file", "256 MiB", IMAGE, "a.png", OVERSIZED),
    ("font file", "256 MiB", r#"text { content: "a", font: "FILE" }"#, "a.ttf", OVERSIZED),
    ("data file", "256 MiB", CSV, "a.csv", OVERSIZED),
    ("SVG depth", "nested", IMAGE, "a.svg", || build_svg(&nest("<g>", "", "</g>", 100_000))),
    ("SVG references", "SVG", IMAGE, "a.svg", || {
        let double = |index| {
            format!(
                r##"<g id="g{}">{}</g>"##,
                index + 1,
                format!(r##"<use href="#g{index}"/>"##).repeat(2)
            )
        };
        build_svg(&format!(r#"<circle id="g0" r="9"/>{}"#, String::from_iter((0..40).map(double))))
    }),
    ("CSV cells", "20 million", CSV, "a.csv", || "a,b,c,d\n".repeat(6_000_000).into()),
    ("CSV columns", "100000 columns", CSV, "a.csv", || "a,".repeat(20_000_000).into()),
    ("JSON values", "20 million", JSON, "a.json", || {
        format!("[{}0]", "0,".repeat(80_000_000)).into()
    }),
    ("text length", "20 million", r#"var text = read_text("FILE")"#, "a.txt", || {
        "é".repeat(130_000_000).into()
    }),
    ("spreadsheet size", "1024 MiB", SHEET, "a.ods", || build_ods(&" ".repeat(1 << 20), 1025)),
    ("spreadsheet cells", "20 million", SHEET, "a.ods", || {
        let row = r#"<table:table-row table:number-rows-repeated="999999">
            <table:table-cell table:number-columns-repeated="9999" office:value="1"/>
            </table:table-row>"#;
        build_ods(row, 1)
    }),
    ("audio file", "2 hours", r#"script { sound "FILE" }"#, "a.wav", || {
        let specification = hound::WavSpec {
            channels: 1,
            sample_rate: 8000,
            bits_per_sample: 8,
            sample_format: hound::SampleFormat::Int,
        };
        let mut bytes = specification.into_header_for_infinite_file();
        bytes.resize(3 * 3600 * 8000, 128);
        bytes
    }),
];

pub fn build_scene(entries: &str) -> String {
    format!("scene s {{ {entries} }}")
}

fn nest(opening: &str, innermost: &str, closing: &str, depth: usize) -> String {
    [&opening.repeat(depth), innermost, &closing.repeat(depth)].concat()
}

fn build_regex(construction: &str, pattern: &str) -> String {
    match construction {
        "regex" => format!(r#"machine m = regex("{pattern}")"#),
        _ => format!(r#"machine m = {construction}(regex("{pattern}"))"#),
    }
}

fn build_svg(content: &str) -> Vec<u8> {
    format!(r#"<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9">{content}</svg>"#)
        .into()
}

/// A spreadsheet whose one table holds `content`, `repeat_count` times.
fn build_ods(content: &str, repeat_count: usize) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    writer.start_file("content.xml", SimpleFileOptions::default()).unwrap();
    let parts = [vec!["<table:table>"], vec![content; repeat_count], vec!["</table:table>"]];
    parts.concat().iter().for_each(|part| writer.write_all(part.as_bytes()).unwrap());
    writer.finish().unwrap().into_inner()
}
