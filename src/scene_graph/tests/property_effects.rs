//! Every property that an element accepts changes what a viewer sees or can do.

use std::panic::{AssertUnwindSafe, catch_unwind};

use kurbo::Point;

use super::raster::{Raster, build_frame};
use crate::scene_graph::elements::LIBRARY;
use crate::scene_graph::geometry::{GeometryCache, GeometryContext};
use crate::scene_graph::hit_test::{find_orbit_target, find_target};
use crate::schema::{ChildSpace, DefaultValue, ElementKind, Font, PropertyInfo, PropertyType};
use crate::test_support::*;

const DECLARATIONS: &str = "
stage { size: (320, 240) }
machine door { var open: bool = false; event push { label: \"go\\non\"; open = true }; event pull { open = false } }
machine lamp { var level: 0..=2 = 0; event raise { require level < 2; level = level + 1 } }
motion shift { duration: 1s; at 100% { translate: (40, 0) } }";

/// What `target` and `source` refer to.
const SUBJECTS: &str = "
rect subject { size: (50, 20), at: polar(80 * time, 5rad * time) - polar(48, 3rad) }
rect other_subject { at: (-60, -50) }";

/// Two different values for a property whose type does not determine them.
fn list_values(kind: ElementKind, property: &PropertyInfo) -> Vec<String> {
    let values: &[&str] = match (kind.name(), property.name(), property.value_type) {
        ("heatmap" | "contours" | "streamlines" | "vector_field", "x" | "y", _) => &["-50..50"],
        ("vector_field", "z", _) => &["0..1"],
        ("heatmap" | "contours", "value", _) | (_, "implicit", _) => {
            &["(x, y) => x * x + y * y - 900", "(x, y) => x"]
        }
        ("heatmap", "colour", _) => &["(x, y) => red", "(x, y) => blue"],
        (_, "vector", _) => &["p => (p.y + 1, -p.x)", "p => p"],
        (_, "values", _) => &["[30, 80]", "[50]"],
        (_, "levels" | "resolution", _) => &["3"],
        (_, "spacing", _) => &["200"],
        (_, "x_scale" | "y_scale", _) => &["log"],
        (_, _, PropertyType::BoolOr(_)) => &["true", "false"],
        (_, _, PropertyType::AutoRange) => &["0.2..3"],
        (_, _, PropertyType::Paints) => &["crimson"],
        (_, _, PropertyType::Level) => &["13"],
        ("surface", "point", _) => &["(u, v) => (u, v, u * v)", "(u, v) => (u, v, 1)"],
        (_, "vertices", _) => &[
            "[(0, 0, 0), (2, 0, 0), (0, 2, 1), (0, 2, 0)]",
            "[(1, 0, 0), (2, 0, 0), (0, 2, 0), (0, 0, 1)]",
        ],
        (_, "faces", _) => &["[[0, 1, 2], [0, 2, 3]]", "[[0, 1, 3]]"],
        ("sphere" | "cylinder" | "cone", "radius", _) => &["0.8"],
        ("space", "axes", _) => &["true"],
        ("space", "z", _) => &["0.2..3"],
        (_, "z_ticks", _) => &["3"],
        (_, "file", _) => &["\"first.png\"", "\"second.png\""],
        (_, "d", _) => &["\"M 0 0 L 60 0 L 0 40 Z\"", "\"M 0 0 L 30 50\""],
        ("code", "content", _) => &["\"def f(): pass\"", "\"x\""],
        (_, "language", _) => &["\"python\""],
        (_, "font", _) => &["\"JetBrains Mono\""],
        ("sprite", "rows", _) => &["[\"aaaaaaaa\" for i in 0..8]", "[\"aabb\" for i in 0..8]"],
        (_, "palette", _) => &["[\"a\": red]", "[\"b\": blue]"],
        (_, "frames", _) => &["(2, 1)"],
        (_, "rows", _) => &["[[1, 2], [3, 4]]", "[[5]]"],
        (_, "items", _) => &["[\"one two\", \"six\"]", "[\"ten\"]"],
        (_, "ticks", _) => &["3"],
        ("callout", "wrap", _) | ("surround", "corner", _) => &["2"],
        (_, _, PropertyType::Element | PropertyType::Elements) => &["subject", "other_subject"],
        (_, "header", _) => &["true"],
        (_, "nodes", _) => &["[1, 2, 3, 4]"],
        (_, "edges", _) => &["[[1, 2], [1, 3]]", "[[1, 2]]"],
        (_, "machines", _) => &["[door, lamp]", "[door]"],
        (_, "node_label", _) => &["state => \"a\""],
        (_, "without", _) => &["[door.pull]"],
        (_, "root" | "x_ticks" | "y_ticks", _) => &["3"],
        (_, "highlight" | "frame" | "layer" | "columns", _) => &["1"],
        (_, "opacity" | "drawn" | "by" | "zoom", _) => &["0.4"],
        (_, "line_height", _) => &["3"],
        (_, "via", _) => &["(a, b) => [a, (0, 60), b]", "arc(90deg)"],
        ("box" | "sphere" | "cylinder" | "cone" | "mesh" | "surface", "max_size", _) => &["0.4"],
        (_, "warp", _) => &["p => 2 * p"],
        (_, "drag", _) => &["position"],
        (_, "value", _) => &["low", "high"],
        (_, "point", _) => &["t => (60 * t, 90 * t * t)", "t => (t, t) * 40"],
        (_, "z", _) => &["(x, y) => x * y", "(x, y) => x"],
        (_, "scale", _) | ("box", "size", _) => &["1.5"],
        (_, "size", _) => &["(90, 50)"],
        (_, _, PropertyType::Thickness | PropertyType::SizeLimit) => &["9"],
        (_, _, PropertyType::Shadow) => &["{ offset: (9, 9), blur: 2 }"],
        (_, _, PropertyType::Number | PropertyType::Integer | PropertyType::Size) => &["13"],
        (_, _, PropertyType::Angle) => &["50deg"],
        (_, _, PropertyType::Time) => &["0.3s"],
        (_, _, PropertyType::Point | PropertyType::Endpoint) => &["(70, 30)", "(20, 50)"],
        (_, _, PropertyType::Points) => {
            &["[(0, 0), (60, 0), (0, 40)]", "[(0, 0), (9, 50), (50, 9)]"]
        }
        (_, _, PropertyType::Range) => &["0.2..3"],
        (_, _, PropertyType::Affine) => &["affine(1, 50deg)"],
        (_, _, PropertyType::Paint) => &["crimson"],
        (_, _, PropertyType::Dash) => &["[6, 9]"],
        (_, _, PropertyType::Text) => &["\"one two\\nsix\"", "\"ten\""],
        (_, _, PropertyType::Bool) => &["true", "false"],
        (_, _, PropertyType::Function) => &["x => 40 * x", "x => -9 * x"],
        (_, _, PropertyType::Event) => &["door.push"],
        (_, _, PropertyType::Machine) => &["door", "lamp"],
        (_, _, PropertyType::Motion) => &["shift"],
        (_, _, value_type) => value_type.options(),
    };
    assert!(!values.is_empty(), "add a value for `{}` of `{}`", property.name(), kind.name());
    let values = values.iter().map(|value| value.to_string());
    // In LaTeX, `\n` would be a command.
    values.map(|value| if property.is_latex { value.replace("\\n", " ") } else { value }).collect()
}

/// The other properties that `kind` needs for `property` to matter.
fn list_prerequisites(kind: ElementKind, property: &PropertyInfo) -> Vec<String> {
    let required = kind.properties().filter(|other| other.default == DefaultValue::Required);
    let mut names = Vec::from_iter(required.map(PropertyInfo::name));
    let is_font = |name| Font::PROPERTIES.iter().any(|it| it.name() == name);
    names.extend_from_slice(match (kind.name(), property.name()) {
        ("sprite", "rows" | "palette") => &["rows", "palette"][..],
        ("sprite", "frame") => &["file", "frames"],
        ("sprite", _) => &["file"],
        ("curve", "y" | "implicit") | ("heatmap", "value" | "rows" | "colour") => &[],
        ("heatmap", _) => &["value", "x", "y"],
        ("contours" | "streamlines", _) => &["x", "y"],
        ("plot", "grid_stroke") => &["grid"],
        ("surface", "point") => &[],
        ("surface", "u" | "v") => &["point"],
        ("surface", _) => &["z"],
        ("curve", _) => &["point"],
        ("brace", "from" | "to") => &["from", "to"],
        ("brace", name) if is_font(name) => &["target", "label"],
        ("brace", _) => &["target"],
        ("angle_mark", name) if is_font(name) => &["label"],
        ("number_line", "label") => &["length"],
        ("sequence_diagram", _) => &["local_events"],
        ("graph", _) => &["edges"],
        ("camera", _) => &["zoom"],
        ("slider", "line_height") => &["label"],
        ("plot", "x_label" | "y_label" | "anchor") => &["size"],
        _ => &[],
    });
    names.extend(match property.name() {
        "origin" => Some("rotate"),
        // A circle is symmetric about its default origin.
        "rotate" | "transform" => Some("origin"),
        "thickness" | "dash" => Some("stroke"),
        _ => None,
    });
    names.retain(|&name| name != property.name());
    let format = |name| {
        let values = list_values(kind, kind.find_property(name).unwrap());
        // With two equal points, an angle or a brace would be empty.
        let is_second = name == "from" && matches!(kind.name(), "angle_mark" | "brace");
        format!("{name}: {}", values[usize::from(is_second)])
    };
    names.into_iter().map(format).collect()
}

/// A translucent PNG whose red grows by `slope` in each column.
fn encode_gradient(slope: u8) -> Vec<u8> {
    let image = image::RgbaImage::from_fn(40, 30, |x, y| [x as u8 * slope, y as u8, 0, 200].into());
    let mut bytes = std::io::Cursor::new(Vec::new());
    image.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

/// The pixels in the middle of a step, or the hit targets if `property` takes input.
fn observe(
    kind: ElementKind,
    property: &PropertyInfo,
    value: Option<&String>,
) -> (Option<Raster>, Vec<bool>) {
    let mut entries = list_prerequisites(kind, property);
    entries.extend(value.map(|value| format!("{}: {value}", property.name())));
    let is_solid =
        matches!(kind.name(), "box" | "sphere" | "cylinder" | "cone" | "mesh" | "surface");
    entries.extend((property.name() == "light").then(|| "sphere {}".into()));
    if matches!(property.name(), "delay" | "via") {
        let start = if is_solid { "(1, 2)" } else { "(2, 40)" };
        entries.push(format!("at: if is_after then (0, 0) else {start}"));
    }
    entries.extend(match (kind.name(), property.name()) {
        // These move it under the points that are tested for a hit.
        ("callout", "click") => Some("offset: (-70, 0)".into()),
        ("angle_mark", "click" | "drag") => Some("offset: (-30, -26)".into()),
        ("intersection", "click" | "drag") => Some("scale: 9".into()),
        ("difference", _) => Some("text { content: \"first\" }".into()),
        _ => None,
    });
    if kind.name() == "intersection" {
        entries.push("rect {}; text { content: \"a\\nb\\nc\" }".into());
    } else if kind.capabilities.child_space != ChildSpace::Local || kind.name() == "slide" {
        entries.push(
            "polygon { points: [(0, 0), (3, 0), (0, 50)] }; text { content: \"a\\nb\" }; dot {}"
                .into(),
        );
    }
    if kind.name() == "plot"
        && matches!(property.name(), "legend" | "clip" | "axis_stroke" | "grid_stroke")
    {
        entries.push("size: 200; curve { y: x => 3 * x, label: \"a\" }".into());
    }
    let element = format!("{} {{ {} }}", kind.name(), entries.join("\n"));
    let element = match property.name() {
        "enter" => format!("if is_after {{ {element} }}"),
        "exit" => format!("if not is_after {{ {element} }}"),
        _ => element,
    };
    let sibling = match property.name() {
        // An annotation stays on its target, and only its size in pixels shows a difference.
        "fixed" if kind.capabilities.is_annotation => "camera { zoom: 2 }",
        "layer" if is_solid => "rect { size: 40, fill: gold, at: (0, 0, 2) }",
        "layer" => "rect { size: 400, fill: gold }",
        "fixed" => "camera { at: (9, 9) }",
        _ if kind.capabilities.is_camera => "rect {}",
        _ => "",
    };
    let subjects = match kind.find_property("target").or(kind.find_property("source")) {
        Some(_) => SUBJECTS,
        None => "",
    };
    let body = format!("{subjects}\n{element}\n{sibling}");
    let has_legend = kind.capabilities.is_series && property.name() == "label";
    let body =
        if has_legend { format!("plot {{ size: 200, legend: true\n {body} }}") } else { body };
    let is_solid = is_solid || (kind.name(), property.name()) == ("vector_field", "z");
    let body = if is_solid { format!("space {{ {body} }}") } else { body };
    let send = if kind.name() == "sequence_diagram" { "send door.push over 0.1s;" } else { "" };
    let source = format!(
        "{DECLARATIONS}
         scene s {{ var is_after = false; var position = (0, 0); var low = 0.25; var high = 0.75
           {body}
           script {{ {send} is_after = true; step 1s ease linear }} }}"
    );
    let files = MemoryFiles::default().with(MAIN, &source);
    let files = files.with("first.png", encode_gradient(5)).with("second.png", encode_gradient(3));
    let loaded =
        Presentation::load(Arc::new(files), MAIN, &Selection::default(), &CancelToken::default());
    let presentation =
        loaded.presentation.unwrap_or_else(|| panic!("{source}\n{:#?}", loaded.diagnostics));
    let frame = build_frame(&presentation, 0.6);
    if !matches!(property.name(), "click" | "drag" | "orbit") {
        return (Some(Raster::from_cpu(&frame.list, 160, 120)), Vec::new());
    }
    let mut geometry = GeometryContext {
        frame: presentation.frame_context(presentation.playhead_at(Ticks::from_seconds(0.6)), 0),
        tree: &frame.scene.tree,
        cache: &mut GeometryCache::default(),
        budget: &mut SceneTreeCache::default().create_budget(),
    };
    if property.name() == "orbit" {
        return (None, vec![find_orbit_target(&mut geometry, Point::ZERO).unwrap().is_some()]);
    }
    let points = (-12..12).map(|step| Point::new(0.0, f64::from(step) * 4.0));
    let targets = points.map(|point| find_target(&mut geometry, point, 0.0).unwrap());
    let inputs = targets.flat_map(|target| match target {
        Some(target) => [target.click.is_some(), target.handle.is_some()],
        None => [false; 2],
    });
    (None, inputs.collect())
}

#[test]
fn every_accepted_property_has_an_effect() {
    let mut failures = Vec::new();
    for &kind in &LIBRARY.elements {
        for property in kind.properties() {
            let values = list_values(kind, property);
            let is_required = property.default == DefaultValue::Required
                || matches!(property.name(), "point" | "file" | "rows" | "palette")
                || matches!(
                    (kind.name(), property.name()),
                    ("curve", "y" | "implicit")
                        | ("heatmap", "value" | "colour")
                        | ("brace", "target" | "from" | "to")
                        | ("surface", "z")
                );
            let has_effect = || {
                let baseline = observe(kind, property, values.first().filter(|_| is_required));
                values.iter().any(|value| observe(kind, property, Some(value)) != baseline)
            };
            // One run lists every failure, also those that panic.
            if !catch_unwind(AssertUnwindSafe(has_effect)).unwrap_or(false) {
                failures.push(format!("{}.{}", kind.name(), property.name()));
            }
        }
    }
    assert!(failures.is_empty(), "these properties fail or change nothing: {failures:?}");
}

#[test]
fn a_rejected_property_is_an_error_in_declarations_and_tweens() {
    assert_reports("scene s { camera { fill: red } }", "fill", "has no property");
    let source = "scene s { camera view {}; script { tween view.opacity to 0 } }";
    assert_reports(source, "opacity", "has no property");
}
