//! Sliders and draggable elements by keyboard, screen reader and touch, and WCAG's automatic checks.

use serde_json::json;

use super::contents::{render_gallery_page, render_page};
use super::viewer::{Device, Viewer, test_on_each_device};
use crate::support::{MAIN, TempProject};

pub const DISC: &str = r#"
    scene disc {
      var size = 100
      var middle = (0, 0)
      var has_continued = false
      circle { at: middle, radius: size, fill: skyblue }
      slider { value: size, over: 50..250, by: 25, label: "Size", at: (0, -250), size: (400, 28) }
      dot { radius: 12, drag: middle }
      text { content: "`d = 2r` is {2 * size}", at: (0, 300) }
      script { say "Is `\frac{1}{2} \ne x^2`?"; pause; has_continued = true; wait 900s }
    }"#;

/// Each node of the accessibility tree that has a name, as `ROLE NAME`.
fn read_accessibility_tree(viewer: &mut Viewer) -> Vec<String> {
    let tree = viewer.send_command("Accessibility.getFullAXTree", json!({}));
    let nodes = tree["nodes"].as_array().unwrap().iter().filter(|node| node["ignored"] == false);
    let describe = |node: &serde_json::Value| {
        Some(format!("{} {}", node["role"]["value"].as_str()?, node["name"]["value"].as_str()?))
    };
    nodes.filter_map(describe).collect()
}

#[test]
fn a_keyboard_moves_the_controls_and_a_screen_reader_gets_the_picture() {
    let project = TempProject::with_scene(DISC);
    test_on_each_device(&render_page(&project, MAIN, &[]), |viewer| {
        for key in ["Tab", "ArrowRight", "ArrowRight", "Tab", "ArrowLeft", "ArrowUp", "ArrowUp"] {
            viewer.press_key(key);
        }
        let expected = json!({ "size": 150, "middle": [-10, 20], "has_continued": false });
        assert_eq!(viewer.inspect_after(5.0, "vars"), expected);
        let tree = read_accessibility_tree(viewer);
        for expected in [
            "slider Size",
            "button middle (-10, 20)",
            "StaticText d = 2r is 300",
            "StaticText ½ ≠ x²",
        ] {
            assert!(tree.contains(&expected.into()), "no {expected:?} in {tree:?}");
        }
        assert!(!tree.concat().contains('\\'), "{tree:?}");
        viewer.press_key(" ");
        viewer.evaluate("play.focus()");
        viewer.press_key("Enter");
        assert_eq!(viewer.inspect_after(1.0, "vars.has_continued"), true);
    });
}

#[test]
fn a_near_miss_hits_and_a_miss_or_a_pinch_does_nothing() {
    let project = TempProject::with_scene(DISC);
    test_on_each_device(&render_page(&project, MAIN, &[]), |viewer| {
        let initial = viewer.inspect_after(1.0, "vars");
        let [x, y] = viewer.locate_on_stage([0.0, 0.0]);
        viewer.click([x + 30.0, y]);
        if viewer.device == Device::Phone {
            let [knob_x, knob_y] = viewer.locate_on_stage([180.0, -265.0]);
            for [x, y] in [[x + 90.0, y], [knob_x, knob_y]] {
                viewer.send_touches("touchStart", &[[x, y]]);
                viewer.send_touches("touchStart", &[[x, y], [x - 60.0, y - 60.0]]);
                viewer.send_touches("touchMove", &[[x - 9.0, y - 9.0], [x - 50.0, y - 50.0]]);
                viewer.send_touches("touchEnd", &[]);
            }
        }
        assert_eq!(viewer.inspect_after(5.0, "vars"), initial);

        // The dot's radius is 3.4 px on the phone.
        let offset = if viewer.device == Device::Phone { 20.0 } else { 10.0 };
        viewer.click([x + offset, y]);
        viewer.click_button("Right");
        assert_eq!(viewer.inspect_after(0.0, "vars.middle"), json!([10, 0]));
        viewer.drag([x + offset, y], [1.0, y + 5000.0]);
        assert_eq!(viewer.inspect_after(5.0, "vars.middle.map(Math.round)"), json!([-628, -348]));
        assert_eq!(viewer.inspect_after(5.0, "vars.has_continued"), false);
    });
}

#[test]
fn a_slider_recovers_from_the_error_that_it_caused() {
    let project = TempProject::with_scene(
        r#"scene a { var index = 0
             slider { value: index, over: 0..4, by: 1, size: (800, 28) }
             text { content: ["a", "b"][index], at: (0, 200) } }"#,
    );
    test_on_each_device(&render_page(&project, MAIN, &[]), |viewer| {
        let [start, second, end] =
            [-399.0, -200.0, 399.0].map(|x| viewer.locate_on_stage([x, -15.0]));
        viewer.drag(start, end);
        viewer.wait_until("error.textContent != ''");
        viewer.drag(end, second);
        viewer.wait_until("error.textContent == '' && texts.textContent == 'b'");
    });
}

#[test]
fn a_drag_or_an_arrow_key_turns_a_space_with_orbit() {
    let project = TempProject::with_scene(
        "scene a { space world { orbit: true, unit: 90; sphere { radius: 1 }; dot tip { at: (2, 2, 0) } } }",
    );
    test_on_each_device(&render_page(&project, MAIN, &[]), |viewer| {
        let get_x = |viewer: &mut Viewer| {
            viewer.inspect_after(0.0, "elements['world.tip'].at[0]").as_f64().unwrap()
        };
        let initial_x = get_x(viewer);
        ["Tab", "ArrowRight"].iter().for_each(|key| viewer.press_key(key));
        let turned_x = get_x(viewer);
        let [from, to] = [[0.0, 0.0], [80.0, 0.0]].map(|point| viewer.locate_on_stage(point));
        viewer.drag(from, to);
        assert!(initial_x < turned_x && turned_x < get_x(viewer));
    });
}

#[track_caller]
pub fn assert_accessible(viewer: &mut Viewer) {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/editors/node_modules/axe-core/axe.min.js");
    viewer.evaluate(&std::fs::read_to_string(path).expect("scripts/setup installs axe-core"));
    let violations = viewer.evaluate(
        "axe.run({ preload: false, rules: { 'target-size': { enabled: true } } }).then(({ violations }) =>
           violations.flatMap(({ id, nodes }) => nodes.map(node => `${id} ${node.html} ${node.failureSummary}`)))",
    );
    assert_eq!(violations, json!([]));
}

#[test]
fn axe_finds_no_violation() {
    let project = TempProject::with_scene(DISC);
    test_on_each_device(&render_page(&project, MAIN, &[]), |viewer| {
        let dot = viewer.locate_on_stage([0.0, 0.0]);
        viewer.click(dot);
        assert_accessible(viewer);
        viewer.press_key("h");
        viewer.wait_until("help.open");
        assert_accessible(viewer);
    });
    test_on_each_device(&render_gallery_page(&project, "lock"), |viewer| {
        viewer.evaluate("canal.pause(); canal.seek(0.2); canal.press('F9')");
        assert_accessible(viewer);
        viewer.evaluate("canal.press('open_upper_gate'); canal.press('L')");
        assert_accessible(viewer);
    });
}
