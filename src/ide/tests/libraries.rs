//! Aliases, `private`, `children {}`, element parameters and the standard library.

use kurbo::{Point, Shape};

use crate::ide::Analysis;
use crate::scene_graph::elements::LIBRARY;
use crate::test_support::*;

const GEOMETRY: &str = "
use \"shared.scene\"
private use \"internal.scene\"
private let factor = 2
let unit = 10
var count = 1
fn double(x) = x * factor + offset
proc increment() { count += 1 }
motion slide(dx) { duration: 1s; at 100% { translate: (dx, 0) } }
machine door { var lid: shut | ajar = shut; event open { lid = ajar } }
private component Inner() { circle disc { radius: unit } }
component Badge(size = 1) { Inner { scale: size } }
";

fn create_project(main: &str) -> Arc<MemoryFiles> {
    let files = MemoryFiles::default().with(MAIN, main).with("geometry.scene", GEOMETRY);
    Arc::new(files.with("shared.scene", "let base = 7").with("internal.scene", "let offset = 0"))
}

#[track_caller]
fn assert_size(presentation: &Presentation, seconds: f64, element: &str, expected: [f64; 2]) {
    let bounds = flatten_numbers(&get_field(presentation, seconds, element, "bounds"));
    assert_near(&Json::from([bounds[2] - bounds[0], bounds[3] - bounds[1]]), &expected);
}

const ALIASED: &str = "
use \"geometry.scene\" as geo
let unit = 3
fn read_field(geo) = geo.unit
scene s {
  var results = []
  geo.Badge badge { size: 2 }
  script {
    geo.increment()
    geo.count += 10
    tween geo.count to geo.count + 8 over 1s
    send geo.door.open
    play geo.slide(40) on badge
    results = [geo.double(geo.unit), unit, geo.count, geo.base, read_field({ unit: 5 }),
      if geo.door.lid == ajar then 1 else 0, [geo.double][0](4)]
  }
}";

#[test]
fn an_alias_qualifies_every_kind_of_declaration() {
    let loaded =
        Presentation::load(create_project(ALIASED), MAIN, &Default::default(), &Default::default());
    let end =
        inspect_end(&loaded.presentation.unwrap_or_else(|| panic!("{:?}", loaded.diagnostics)));
    assert_near(&end["vars"]["results"], &[20.0, 3.0, 20.0, 7.0, 5.0, 1.0, 8.0]);
    assert_near(&end["elements"]["badge.disc"]["bounds"], &[20.0, -20.0, 60.0, 20.0]);
    assert_near(&end["elements"]["badge.disc"]["at"], &[40.0, 0.0]);
}

#[test]
fn a_name_that_an_import_does_not_provide_is_one_error() {
    for (alias, entry, span_text, expected) in [
        ("as geo", "let a = geo.factor", "factor", "`geo.factor` is private"),
        ("as geo", "geo.Inner {}", "Inner", "`geo.Inner` is private"),
        ("as geo", "let a = geo.offset", "offset", "`geo` has no `offset`"),
        ("as geo", "let a = geo.duoble(1)", "duoble", "did you mean `double`?"),
        ("as geo", "geo.Bagde {}", "Bagde", "did you mean `Badge`?"),
        ("as geo", "let a = double(1)", "double", "write `geo.double`"),
        ("as geo", "let a = geo.double()", "geo.double()", "takes 1 argument"),
        ("as geo", "let a = geo", "geo", "is not a value"),
        ("", "let a = factor", "factor", "`factor` is private"),
        ("", "let a = offset", "offset", "nothing is called"),
        ("", "private choices a, b", "private choices a, b", "cannot be `private`"),
    ] {
        let main = format!("use \"geometry.scene\" {alias}\nscene s {{ {entry} }}");
        let (sources, diagnostics) = check_files(create_project(&main));
        let [error] = &diagnostics[..] else { panic!("{entry}: {diagnostics:?}") };
        assert_eq!(sources.text(error.span.unwrap()), span_text);
        assert!(format!("{error:?}").contains(expected), "{entry}: {error:?}");
    }
}

#[test]
fn aliases_and_qualified_names_can_be_renamed() {
    let analysis = Analysis::new(&*create_project(ALIASED), MAIN, &LIBRARY);
    for (name, expected_count) in [("geo\n", 14), ("Badge", 2), ("double", 3), ("door", 3)] {
        let declaration = analysis.definition(ALIASED.find(name).unwrap()).unwrap();
        let spans = Vec::from_iter(analysis.references([declaration]).into_iter().map(|it| it.0));
        assert_eq!(spans.len(), expected_count, "{name}");
        assert_eq!(analysis.check_rename(&spans, "fresh"), Ok(()), "{name}");
    }
}

#[test]
fn the_new_words_remain_valid_names() {
    let presentation = load_source(
        "component private(as) { circle c { radius: as } }
        component children(children) { private p { as: children } }
        component Outer() { children inner { children: 4 } }
        scene s { let as = 2; private motion { as: as + 1 }; Outer o {} }",
    );
    assert_size(&presentation, 0.0, "motion.c", [6.0, 6.0]);
    assert_size(&presentation, 0.0, "o.inner.p.c", [8.0, 8.0]);
}

#[test]
fn children_are_drawn_in_the_slot_with_the_scope_and_paths_of_the_caller() {
    let presentation = load_source(
        "component Stack(width = 1) { row body { gap: 10, at: (0, 100); children {} } }
        component Framed() { Stack inner { rect first { size: (20, 20) }; children {} } }
        scene s {
          for width in [40] {
            Framed card {
              let height = width / 2
              rect a { size: (width, height) }
              rect b { size: a.size }
            }
          }
          Framed empty {}
          script { tween card[0].b.size to (40, 60) over 1s }
        }",
    );
    // The row is 20 + 10 + 40 + 10 + 40 = 120 wide, and so starts at x = -60.
    assert_near(&get_field(&presentation, 0.0, "card[0].inner.first", "at"), &[-50.0, 100.0]);
    assert_near(&get_field(&presentation, 0.0, "card[0].a", "at"), &[-10.0, 100.0]);
    assert_near(&get_field(&presentation, 0.0, "card[0].b", "at"), &[40.0, 100.0]);
    assert_size(&presentation, 1.0, "card[0].b", [40.0, 60.0]);
    assert_eq!(build_shapes(&presentation, 0.0).len(), 4);
}

#[test]
fn a_misplaced_slot_is_reported() {
    assert_reports("scene s { children {} }", "children", "only in a component");
    assert_reports("component C() { children { at: (1, 2) } }", "children", "takes no name");
}

#[test]
fn a_parameter_can_be_an_element() {
    for name in ["ball", "dot", "left"] {
        let presentation = load_source(&format!(
            "component Marker(item) {{ rect r {{ at: item.top, size: item.size }} }}
            scene s {{
              group g {{ circle {name} {{ at: (30, 0), radius: 10 }}; Marker m {{ item: {name} }} }}
            }}"
        ));
        assert_near(&get_field(&presentation, 0.0, "g.m.r", "at"), &[30.0, 10.0]);
        assert_size(&presentation, 0.0, "g.m.r", [20.0, 20.0]);
    }
}

#[test]
fn library_polygons_have_the_expected_vertices() {
    let presentation = load_scene(
        "regular_polygon p { sides: 4, radius: 10, at: (100, 0) }
        star s { points: 2, radius: 10, inner_radius: 3 }
        dot d { at: (p.sides, p.radius) }
        script { tween p.radius to 30 over 1s ease linear }",
    );
    let expected = [100.0, 20.0, 80.0, 0.0, 100.0, -20.0, 120.0, 0.0];
    assert_near(&get_field(&presentation, 0.5, "p", "points"), &expected);
    assert_near(&get_field(&presentation, 0.5, "d", "at"), &[4.0, 20.0]);
    let expected = [0.0, 10.0, -3.0, 0.0, 0.0, -10.0, 3.0, 0.0];
    assert_near(&get_field(&presentation, 0.0, "s", "points"), &expected);
}

#[test]
fn a_computed_default_follows_the_tween_of_an_earlier_parameter() {
    let presentation = load_scene(
        "star s { points: 2, radius: 10 }; script { tween s.radius to 30 over 1s ease linear }",
    );
    let expected = [0.0, 20.0, -8.0, 0.0, 0.0, -20.0, 8.0, 0.0];
    assert_near(&get_field(&presentation, 0.5, "s", "points"), &expected);
}

#[test]
fn library_functions_are_called_passed_shadowed_and_checked() {
    let presentation = load_source(
        "scene s {
          var results = [angle_between((2, 0), (-3, 3)) / 1deg, [angle_between][0]((0, 0, 1), (1, 0, 0)) / 1deg,
            project_onto_line((0, 2), (0, 0), (5, 5)), line_intersection((0, 0), (1, 1), (0, 4), (4, 0)),
            if line_intersection((0, 0), (1, 1), (0, 4), (1, 5)) == none then 1 else 0]
        }
        scene t { fn angle_between(a) = a; var own = angle_between(7) }",
    );
    let expected = [135.0, 90.0, 1.0, 1.0, 2.0, 2.0, 1.0];
    let first = presentation.inspect(&mut SceneTreeCache::default(), Default::default(), 0);
    assert_near(&serde_json::to_value(first.unwrap()).unwrap()["vars"]["results"], &expected);
    assert_near(&inspect_end(&presentation)["vars"]["own"], &[7.0]);
    for (call, expected) in
        [("angle_between((0, 0), (1, 0))", "has no angle"), ("angle_between(1)", "2 arguments")]
    {
        assert_reports(&format!("scene s {{ var a = {call} }}"), call, expected);
    }
}

#[test]
fn a_ring_has_a_hole_and_interpolates_in_a_language_with_a_decimal_comma() {
    let presentation = load_source(
        "languages de
        scene s {
          var r = 40.5
          ring { radius: r, inner_radius: r / 2, fill: red }
          script { r = 80.5; step 1s ease linear }
        }",
    );
    for (seconds, radius) in [(0.0, 40.5), (0.5, 60.5)] {
        let [(outline, _)] = &build_shapes(&presentation, seconds)[..] else { panic!() };
        let expected_area = std::f64::consts::PI * radius * radius * 0.75;
        assert!((outline.area().abs() / expected_area - 1.0).abs() < 0.01, "{}", outline.area());
        assert_eq!(outline.winding(outline.bounding_box().center()), 0);
        let inside: Point = outline.bounding_box().center() + (radius * 0.75, 1.0);
        assert_ne!(outline.winding(inside), 0);
    }
}

#[test]
fn library_errors_are_reported_at_the_use() {
    for (entry, span_text, expected) in [
        (
            "regular_polygon { sides: 2 }",
            "regular_polygon",
            "sides must be from 3 to 10000, but is 2",
        ),
        ("ring { inner_radius: -1 }", "ring", "inner_radius must be finite"),
        ("star { points: 1e12 }", "star", "points must be from 2 to 10000"),
        ("star { radius: \"big\" }", "\"big\"", "number"),
        ("star { raduis: 1 }", "raduis", "did you mean `radius`?"),
        ("star { clip: (1, 1) }", "clip", "has no property"),
        ("ring { d: \"M 0 0\" }", "d", "has no property"),
        ("regular_polgon {}", "regular_polgon", "did you mean `regular_polygon`?"),
        ("ring {}; let a = check_length(1, 2)", "check_length", "nothing is called"),
        ("ring {}; let a = fail(1, 2)", "fail", "nothing is called"),
    ] {
        assert_reports(&format!("scene s {{ {entry} }}"), span_text, expected);
    }
}

#[test]
fn library_names_never_take_precedence() {
    let presentation = load_source(
        "component star() { rect r { size: (1, 2) } }
        let ring = 5
        scene s { star a {}; ring b { radius: ring } }",
    );
    assert_size(&presentation, 0.0, "a.r", [1.0, 2.0]);
    assert_size(&presentation, 0.0, "b", [10.0, 10.0]);
}

#[test]
fn the_library_is_compiled_only_if_an_element_uses_it() {
    let count_chunks = |body: &str| {
        let files = create_files(&format!("scene s {{ {body} }}"));
        compile(&files.into(), MAIN, &LIBRARY, &Default::default()).program.unwrap().chunks.len()
    };
    assert_eq!(count_chunks("circle ring {}"), 1);
    assert!(count_chunks("ring {}") > 3);
}

#[test]
fn library_names_have_hover_and_no_definition_or_rename() {
    let text = "scene s { star { inner_radius: angle_between((1, 0), (0, 1)) } }";
    let analysis = Analysis::new(&*create_files(text), MAIN, &LIBRARY);
    for (name, expected) in [
        ("star", "one tip"),
        ("inner_radius", "between two tips"),
        ("angle_between", "two vectors"),
    ] {
        let offset = text.find(name).unwrap();
        assert!(analysis.hover(offset).unwrap().1.doc.contains(expected), "{name}");
        assert_eq!(analysis.definition(offset), None);
        assert!(analysis.prepare_rename(offset).is_err());
    }
}
