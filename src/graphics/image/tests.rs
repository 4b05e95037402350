use kurbo::Rect;

use super::SvgImage;
use crate::graphics::tests::RESOURCES;
use crate::render::cpu::CpuRenderer;
use crate::render::tests::{display_list, pixel, pixels, render};

const SQUARE: &str = "<rect id='a' width='200' height='200'";
const DIV: &str = "<div xmlns='http://www.w3.org/1999/xhtml'";

fn wrap_svg(body: &str) -> String {
    format!("<svg xmlns='http://www.w3.org/2000/svg' width='200' height='200'>{body}</svg>")
}

fn decode_svg(body: &str) -> Result<SvgImage, String> {
    SvgImage::decode(&RESOURCES, wrap_svg(body).as_bytes())
}

#[track_caller]
fn render_svg(body: &str) -> CpuRenderer {
    let image = decode_svg(body).unwrap();
    assert!(image.omissions.is_empty(), "{:?}", image.omissions);
    render(&display_list(200, image.items.into_iter().map(|it| it.item).collect()))
}

/// The bounds of the pixels in which `channel` is above 127.
fn find_bounds(renderer: &CpuRenderer, channel: usize) -> Rect {
    let matches = (0..).zip(pixels(renderer)).filter(|(_, pixel)| pixel[channel] > 127);
    let origins = matches.map(|(index, _)| (f64::from(index % 200), f64::from(index / 200)));
    origins
        .map(|origin| Rect::from_origin_size(origin, (1.0, 1.0)))
        .reduce(|a, b| a.union(b))
        .unwrap()
}

#[test]
fn modern_css_colours_are_resolved() {
    for (sheet, attributes) in [
        ("", "style='fill: light-dark(rgb(255, 0, 0), #202020)'"),
        ("", "fill='oklch(62.8% 0.2577 29.23)'"),
        ("", "fill='rgb(255 0 0 / 100%)'"),
        ("", "style='fill: var(--missing, var(--absent, red))'"),
        ("", "style='fill: color-mix(in srgb, red 100%, blue)'"),
        ("", "fill='rgb(from blue b g calc(r * 2 - 1 / 2))'"),
        (
            "",
            "fill='color(from white srgb clamp(0,((r + g) - 1.9)*1e9,1) calc(1 + -1*g) min(b, 0))'",
        ),
        ("svg { --a: var(--b, blue); --b: var(--c); --c: var(--d); --d: red }", "fill='var(--a)'"),
        (":root { --a: var(--b); --b: red }", "fill='var(--a)'"),
        ("svg { --a: blue } #a { --a: red } rect { fill: var(--a) }", ""),
        ("@supports (color: light-dark(#000, #fff)) { #a { fill: light-dark(red, blue) } }", ""),
        ("#a { fill: red } @media (prefers-color-scheme: dark) { #a { fill: blue } }", ""),
        (
            "@keyframes k { to { fill: blue } } /* } */ rect { fill: red !important }",
            "style='fill: blue'",
        ),
    ] {
        let renderer = render_svg(&format!("<style>{sheet}</style>{SQUARE} {attributes}/>"));
        assert_eq!(pixel(&renderer, 9, 9), [255, 0, 0, 255], "{sheet} {attributes}");
    }
}

#[test]
fn variables_cannot_expand_without_bound() {
    let levels = (1..60).map(|n| format!("--v{n}: var(--v{0}) var(--v{0});", n - 1));
    let style = format!("--v0: red; {} fill: var(--v59)", String::from_iter(levels));
    let image = decode_svg(&format!("{SQUARE} style='{style}'/>")).unwrap();
    assert_eq!(Vec::from_iter(image.omissions), ["the CSS value `var(--v59)`"]);
}

#[test]
fn a_flex_label_is_centred_and_replaces_its_fallback() {
    let feature = "requiredFeatures='http://www.w3.org/TR/SVG11/feature#Extensibility'";
    let renderer = render_svg(&format!(
        "<switch><foreignObject width='100%' height='100%' {feature}>{DIV} style='display: flex; \
         align-items: unsafe center; justify-content: unsafe center; width: 100px; height: 1px; \
         padding-top: 120px; margin-left: 80px'><div style='font-size: 0; text-align: center'>\
         <div style='display: inline-block; font-size: 20px; color: light-dark(red, blue)'>\
         HHHH <b>HHHH</b></div></div></div></foreignObject>{SQUARE}/></switch>\
         <switch><g {feature}/>{SQUARE}/></switch>"
    ));
    let bounds = find_bounds(&renderer, 0);
    assert_eq!(bounds, find_bounds(&renderer, 3));
    assert!(bounds.center().distance((130.0, 120.5).into()) < 2.0, "{bounds}");
    // Two lines: one line height of 24, and Inter's cap height of 0.73 em.
    assert!((bounds.height() - 38.6).abs() < 2.0, "{bounds}");
}

#[test]
fn a_label_takes_its_colours_from_the_style_sheet() {
    let renderer = render_svg(&format!(
        "<style>svg {{ font-size: 20px }} .label span {{ color: red }} \
         .label p {{ margin: 0; background-color: blue }}</style>\
         <g class='label' transform='translate(50 70)' stroke='lime'>\
         <foreignObject width='100' height='60'>{DIV} style='display: table-cell; \
         white-space: nowrap; line-height: 1.5; text-align: center'>\
         <span><p>HH<br/>HH</p></span></div></foreignObject></g>"
    ));
    let (text, background) = (find_bounds(&renderer, 0), find_bounds(&renderer, 2));
    assert!(text.center().distance((100.0, 100.0).into()) < 2.0, "{text}");
    assert_eq!((background.y0, background.y1), (70.0, 130.0));
    assert!(pixels(&renderer).iter().all(|pixel| pixel[1] == 0));
}

#[test]
fn italic_text_slants_in_every_family() {
    for family in ["sans-serif", "serif", "monospace", "Absent"] {
        let measure_slant = |style: &str| {
            let renderer = render_svg(&format!(
                "<text x='50' y='150' font-size='140' font-family='{family}' font-style='{style}'>I</text>"
            ));
            let left_edge = |y| (0..200).position(|x| pixel(&renderer, x, y)[3] > 127).unwrap();
            left_edge(80) as i32 - left_edge(120) as i32
        };
        assert_eq!(measure_slant("normal"), 0, "{family}");
        assert!(measure_slant("italic") >= 4 && measure_slant("oblique") >= 4, "{family}");
    }
}

#[test]
fn an_embedded_svg_is_drawn_up_to_the_depth_limit() {
    use base64::prelude::{BASE64_STANDARD, Engine};
    let embed = |body: &String| {
        let data = BASE64_STANDARD.encode(wrap_svg(body));
        Some(format!("<image width='100' height='100' href='data:image/svg+xml;base64,{data}'/>"))
    };
    let innermost = format!("{SQUARE} fill='light-dark(red, blue)'/>");
    let bodies = Vec::from_iter(std::iter::successors(Some(innermost), embed).take(6));
    assert_eq!(find_bounds(&render_svg(&bodies[2]), 0), Rect::new(0.0, 0.0, 50.0, 50.0));
    assert!(decode_svg(&bodies[5]).unwrap_err().contains("limit of 4 deep"));
}
