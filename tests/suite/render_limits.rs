//! Scenes and SVG files that would take minutes or gigabytes to render are rejected beforehand.

use image::{Rgba, RgbaImage};

use crate::media::encode_png;
use crate::support::{MAIN, ProcessOutput, TempProject};

fn run_check(body: &str, svg: &str) -> ProcessOutput {
    let project = TempProject::with_scene(&format!("\nscene s {{\n{body}\n}}"));
    project.write("a.png", encode_png(&RgbaImage::from_pixel(512, 512, Rgba([9; 4]))));
    project.write("a.svg", svg);
    project.run_canal(&["check", MAIN])
}

fn check_svg(prologue: &str, body: &str) -> ProcessOutput {
    let head = "<svg xmlns='http://www.w3.org/2000/svg' width='99' height='99'>";
    run_check("image { file: \"a.svg\" }", &format!("{prologue}{head}{body}</svg>"))
}

/// `levels` elements, each with ten copies of `child`, in which `$` is the previous element's id.
fn nest_tenfold(tag: &str, child: &str, levels: usize) -> String {
    let level = |n| {
        format!(
            "<{tag} id='n{n}'>{}</{tag}>",
            child.replace('$', &format!("n{}", n - 1)).repeat(10)
        )
    };
    (1..=levels).map(level).collect()
}

#[test]
fn painting_counts_against_the_limit_on_work() {
    for (count, element) in [
        (20_000, "rect { size: (1280, 720), fill: #f008 }"),
        (5_000, "circle { radius: 300, thickness: 1e5 }"),
        (1_000, "line { from: (-1e7, 0), to: (1e7, 0), dash: 0.6, thickness: 600 }"),
        (10_000, "group { opacity: 0.5; dot { at: (-630, -350) }; dot { at: (630, 350) } }"),
        (2_000, "group { clip: 2; circle { radius: 300, thickness: 1e5 } }"),
        (10_000, "text { content: \"MM\", font_size: 1000 }"),
        (1_000, "image { file: \"a.png\", size: 1300, rotate: i * 1rad }"),
    ] {
        let output = run_check(&format!("for i in 0..{count} {{ {element} }}"), "");
        assert!(output.stderr.contains("main.scene:3:"), "{element}: {}", output.stderr);
        output.assert_failure(1, "painting counts too");
    }
}

#[test]
fn small_offscreen_and_cached_items_are_cheap() {
    let project = TempProject::with_scene(
        "scene s { for i in 0..20000 {
           rect { at: (0, 9000), size: (1280, 720), fill: #f008 }
           sprite { rows: [\"x\"], palette: [\"x\": red], scale: 200, rotate: 1rad } } }",
    );
    project.run_canal(&["check", MAIN]).expect_success();
}

#[test]
fn nested_large_layers_are_rejected() {
    let nest = |size: u32| {
        let inner = format!(
            "group {{ opacity: 0.99; rect {{ size: {size} }}; if n > 0 {{ C {{ n: n - 1 }} }} }}"
        );
        run_check(&format!("component C(n) {{ {inner} }}\nC {{ n: 300 }}"), "")
    };
    nest(1280).assert_failure(1, "limit on memory for groups");
    nest(100).expect_success();
}

#[test]
fn svg_with_exponential_expansion_is_rejected() {
    let square = "<rect width='99' height='99' fill='white' class='$'/>";
    let long = format!("<path id='n0' d='M0 0{}'/>", "L99 9 0 99".repeat(5_000));
    let rules: String = (0..=9).map(|n| format!(".n{n} {{ mask: url(#n{n}) }}")).collect();
    let blurs = "<feGaussianBlur stdDeviation='30'/>".repeat(2_000);
    for body in [
        format!("{long}{}", nest_tenfold("g", "<use href='#$'/>", 5)),
        nest_tenfold("marker", "<path d='M0 0h1v1h1v1' marker-mid='url(#$)'/>", 6),
        format!("<style>{rules}</style>{}", nest_tenfold("mask", square, 9)),
        format!("<filter id='f'>{blurs}</filter><g filter='url(#f)'>{square}</g>"),
        format!(
            "<pattern id='p' width='900' height='900'>{square}</pattern><circle r='50' fill='url(#p)'/>"
        ),
        "<path d='M0 0H90000' stroke='red' stroke-dasharray='.1'/>".repeat(100),
    ] {
        check_svg("", &body).assert_failure(1, "a.svg`: it is so complex");
    }
    let entities = format!(
        "<!DOCTYPE svg [<!ENTITY a '{}'><!ENTITY b '{}'>]>",
        "x".repeat(9_000),
        "&a;".repeat(200)
    );
    check_svg(&entities, &"&b;".repeat(9_000)).assert_failure(1, "a.svg`: it is so complex");
    let chain = |n| format!("<clipPath id='n{}' clip-path='url(#n{n})'>{square}</clipPath>", n + 1);
    check_svg("", &String::from_iter((0..300).map(chain))).assert_failure(1, "200 deep");
}

#[test]
fn an_svg_with_ordinary_references_is_shown() {
    let body = "<style>.a { fill: url(#g) }</style><linearGradient id='g'><stop/></linearGradient>\
        <marker id='m'><circle r='2'/></marker><filter id='f'><feGaussianBlur stdDeviation='1'/></filter>\
        <path id='p' class='a' d='M0 0H50V9' marker-mid='url(#m)' filter='url(#f)' stroke='&ink;'/>\
        <use href='#p'/><use id='self' href='#self'/>";
    check_svg("<!DOCTYPE svg [<!ENTITY ink 'red'>]>", body).expect_success();
}

#[test]
fn an_svg_arc_of_a_huge_radius_is_rejected() {
    check_svg("", "<path d='M 0 0 A 1e60 1e60 0 1 0 1e60 0'/>")
        .assert_failure(1, "cannot show `a.svg`");
}
