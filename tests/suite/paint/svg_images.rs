use super::*;

const LIME: [u8; 3] = [0, 255, 0];
/// A red square at the top left, under a group of a blue square and a black line.
const PARTS: &str = "<rect id='left-square' width='10' height='10' fill='red'/>
    <g id='pair'><rect id='inner' x='10' y='10' width='10' height='10' fill='blue'/>
    <path d='M0 15H10' stroke='black'/></g>";

/// `file.svg` has `shapes` in a view box of 20 × 20, and is 200 pixels wide.
fn create_svg_project(shapes: &str, body: &str) -> TempProject {
    let project = create_project(body);
    let attributes =
        "xmlns='http://www.w3.org/2000/svg' width='200' height='200' viewBox='0 0 20 20'";
    project.write("file.svg", format!("<svg {attributes}>{shapes}</svg>"));
    project
}

#[track_caller]
fn assert_image(shapes: &str, properties: &str, script: &str, expected: &[(i32, i32, [u8; 3])]) {
    let body = format!("image a {{ file: \"file.svg\"; {properties} }}\n{script}");
    for raster in render_project(&create_svg_project(shapes, &body)) {
        expected.iter().for_each(|&(x, y, colour)| raster.assert_pixel(x, y, colour));
    }
}

#[test]
fn an_element_with_an_id_is_a_child_at_any_depth() {
    let body = "image a { file: \"file.svg\", size: 100, at: (10, 0) }; dot d { at: a.inner.top, radius: 0 }";
    let project = create_svg_project(PARTS, body);
    assert_bounds(&project, "a.left_square", [-40.0, 0.0, 10.0, 50.0]);
    assert_bounds(&project, "a.inner", [10.0, -50.0, 60.0, 0.0]);
    assert_bounds(&project, "d", [35.0, 0.0, 35.0, 0.0]);
}

#[test]
fn a_part_moves_with_its_descendants_and_keeps_its_paint_order() {
    let script = "script { tween a.pair.at to (-200, 200) over 1s ease linear }";
    assert_image(PARTS, "", script, &[(-50, 50, BLUE), (50, -50, WHITE), (-50, -50, WHITE)]);
    let script = "script { tween a.left_square.at to (200, -200) over 1s ease linear }";
    assert_image(PARTS, "", script, &[(-50, 50, WHITE), (50, -50, BLUE)]);
    assert_image(
        PARTS,
        "",
        "script { hide a.inner over 0s; wait 1s }",
        &[(50, -50, WHITE), (-50, -50, BLACK)],
    );
}

#[test]
fn fill_and_stroke_recolour_the_image_or_a_part() {
    assert_image(
        PARTS,
        "fill: lime",
        "",
        &[(-50, 50, LIME), (50, -50, LIME), (-50, -50, BLACK), (50, 50, WHITE)],
    );
    assert_image(PARTS, "stroke: lime", "", &[(-50, 50, RED), (-50, -50, LIME)]);
    let script = "script { tween a.pair.stroke to white over 1s ease linear }";
    assert_image(PARTS, "", script, &[(-50, -50, compute_grey(0.5)), (50, -50, BLUE)]);
    let halves = "fill: linear_gradient([0.2: lime, 0.3: black])";
    assert_image(PARTS, halves, "", &[(-90, 50, LIME), (-10, 50, BLACK), (10, -50, BLACK)]);
    assert_image("<path d='M0 10H20' stroke='black'/>", "fill: lime", "", &[(0, 0, LIME)]);
    let square = "<rect x='5' y='5' width='10' height='10'/>";
    assert_image(
        square,
        "fill: none, stroke: red, thickness: 4",
        "",
        &[(0, 0, WHITE), (50, 0, RED)],
    );
}

#[test]
fn draw_follows_the_centre_line_of_a_stroke() {
    let script = "script { show a by draw over 1s ease linear }";
    assert_image("<path d='M0 10H20' stroke='red'/>", "", script, &[(-5, 3, RED), (9, 3, WHITE)]);
}

#[test]
fn an_image_morphs_even_if_its_viewport_clips_it() {
    let script = "rect b { at: (60, 0), size: 20, fill: red }; script { morph a into b over 1s ease linear }";
    for left in [0, -1] {
        let square = format!("<rect x='{left}' y='9' width='2' height='2' fill='red'/>");
        assert_image(&square, "", script, &[(-18, 0, RED), (60, 0, WHITE), (-95, 0, WHITE)]);
    }
}

#[test]
fn gradients_and_even_odd_fills_stay_sharp_beside_a_filter() {
    let shapes = "<linearGradient id='g'><stop stop-color='red'/><stop offset='1' stop-color='blue'/></linearGradient>
        <filter id='f'><feGaussianBlur stdDeviation='0.2'/></filter><rect width='2' height='2' filter='url(#f)'/>
        <path fill-rule='evenodd' fill='url(#g)' d='M5 5H15V15H5Z M10 8H12V12H10Z'/>";
    assert_image(shapes, "scale: 500", "", &[(-2, 0, [128, 0, 128]), (1, 0, WHITE)]);
}

#[test]
fn what_shapes_cannot_express_matches_resvg() {
    let definitions = "<filter id='f' x='-1' y='-1' width='3' height='3'><feGaussianBlur stdDeviation='1'/></filter>
        <mask id='m'><circle cx='8' cy='8' r='4' fill='white'/></mask>
        <pattern id='p' width='4' height='4' patternUnits='userSpaceOnUse'><rect width='2' height='4'/></pattern>
        <radialGradient id='r' fx='0.2'><stop stop-color='red'/><stop offset='1'/></radialGradient>
        <radialGradient id='s'><stop stop-color='lime'/><stop offset='1' stop-opacity='0'/></radialGradient>
        <clipPath id='c'><circle cx='6' cy='6' r='3'/><circle cx='9' cy='9' r='3'/></clipPath>";
    for attribute in [
        "filter='url(#f)'",
        "mask='url(#m)'",
        "fill='url(#p)'",
        "fill='url(#r)'",
        "fill='url(#s)'",
        "clip-path='url(#c)'",
        "fill='gold' style='mix-blend-mode: multiply'",
    ] {
        let shapes = format!(
            "{definitions}<rect width='20' height='9' fill='skyblue'/><g transform='translate(4 0) rotate(9)'>
             <rect x='2' y='3' width='9' height='9' transform='scale(1.2)' {attribute}/></g>
             <rect y='8' width='20' height='2' fill='teal'/>"
        );
        let project = create_svg_project(&shapes, "image { file: \"file.svg\" }");
        let [actual, _] = render_project(&project);
        let expected = rasterize_svg(&project.read("file.svg"));
        let pairs = actual.0.pixels().zip(expected.pixels());
        let count = pairs.filter(|(a, b)| (0..3).any(|i| a[i].abs_diff(b[i]) > 40)).count();
        // Antialiasing differs. The square covers over 11,000 pixels.
        assert!(count < 150, "{attribute}: {count} pixels differ");
    }
}

#[test]
fn two_files_cross_fade_in_a_step() {
    let body = "var on = false; image { file: if on then \"other.svg\" else \"file.svg\" }
        script { on = true; step 1s ease linear }";
    let project = create_svg_project(PARTS, body);
    project.write(
        "other.svg",
        project
            .read("file.svg")
            .replace("width='10' height='10' fill='red'", "x='10' width='10' height='10'")
            .replace("left-square", "right"),
    );
    let [raster, _] = render_project(&project);
    raster.assert_pixel(-50, 50, [255, 128, 128]);
    assert!(raster.get_pixel(50, 50)[0] < 200);
}

#[test]
fn webp_and_gif_files_are_shown() {
    for name in ["file.webp", "file.gif"] {
        let project = create_project(&format!("image {{ file: \"{name}\" }}"));
        let colours = [[255, 0, 0, 255], [0, 0, 255, 255]];
        RgbaImage::from_fn(80, 40, |x, _| colours[x as usize / 40].into())
            .save(project.path(name))
            .unwrap();
        for raster in render_project(&project) {
            raster.assert_pixel(-20, 0, RED);
            raster.assert_pixel(20, 0, BLUE);
        }
    }
}
