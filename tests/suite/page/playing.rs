//! Operating a page with real key, mouse and touch events.

use serde_json::json;

use super::contents::{render_gallery_page, render_page};
use super::viewer::{Device, Viewer};
use crate::support::{MAIN, TempProject, gallery_path};

fn open_page(project: &TempProject, scene: &str, options: &[&str]) -> Viewer {
    let mut viewer = Viewer::start(Device::Desktop);
    viewer.open(&render_page(project, scene, options));
    viewer
}

#[test]
fn the_boat_goes_down_by_keys_and_back_up_by_buttons() {
    let project = TempProject::new();
    let viewer = &mut open_page(&project, &gallery_path("lock"), &["--no-voice"]);
    viewer.evaluate("addEventListener('keydown', event => window.kept = event.defaultPrevented)");
    viewer.click_button("Work the lock");
    viewer.send_key("F2", true);
    viewer.press_key("F9");
    viewer.wait_until("refusal.textContent == 'The gate is closed.' && beeps == 1");
    for name in ["F2", "F9", "F4", "F5", "F6", "F9"] {
        viewer.press_key(name);
        assert_eq!(viewer.evaluate("skip(3); kept"), true, "the browser got {name}");
    }
    let state = viewer.evaluate("canal.inspect()");
    assert_eq!(state["machines"]["lock"]["boat"], "downstream");
    assert_eq!(state["elements"]["canal.boat"]["at"], json!([440, -42]));
    assert_eq!(state["refused"], json!(["move_downstream"]));
    viewer.press_key("F12");
    assert_eq!(viewer.evaluate("kept"), false);

    let upstream_labels = "Boat upstream,Close lower gate,Close lower paddles,Open upper paddles,\
                  Open upper gate,Boat upstream";
    for label in upstream_labels.split(',') {
        viewer.click_button(label);
        viewer.evaluate("skip(3)");
    }
    assert_eq!(viewer.evaluate("canal.inspect().elements['canal.boat'].at"), json!([-430, 58]));
    assert_eq!(viewer.errors, [""; 0]);
}

#[test]
fn each_of_the_locks_switches_fires_its_event() {
    let project = TempProject::new();
    let options = ["--no-voice", "--scene", "free_play"];
    let viewer = &mut open_page(&project, &gallery_path("lock"), &options);
    for (switch, button, variable, expected) in [
        ("upper_paddles", 0, "upper_paddles", "open"),
        ("upper_gate", 0, "upper_gate", "open"),
        ("boat", 1, "boat", "chamber"),
        ("upper_gate", 1, "upper_gate", "closed"),
        ("upper_paddles", 1, "upper_paddles", "closed"),
        ("lower_paddles", 0, "lower_paddles", "open"),
        ("lower_gate", 0, "lower_gate", "open"),
        ("boat", 1, "boat", "downstream"),
        ("boat", 0, "boat", "chamber"),
        ("lower_gate", 1, "lower_gate", "closed"),
        ("lower_paddles", 1, "lower_paddles", "closed"),
    ] {
        let at = viewer
            .inspect_after(0.0, &format!("elements['switches.{switch}.button[{button}]'].at"));
        let point = viewer.locate_on_stage(serde_json::from_value(at).unwrap());
        viewer.click(point);
        assert_eq!(viewer.inspect_after(3.0, &format!("machines.lock.{variable}")), expected);
    }
}

#[test]
fn it_starts_in_the_browsers_language_and_switches_and_seeks() {
    let (project, viewer) = (TempProject::new(), &mut Viewer::start(Device::Desktop));
    let agent = json!({ "userAgent": "", "acceptLanguage": "fr,de-AT,en" });
    viewer.send_command("Emulation.setUserAgentOverride", agent);
    viewer.open(&render_gallery_page(&project, "lock"));
    viewer.evaluate("canal.pause(); canal.seek(1)");
    assert_eq!(viewer.evaluate("caption.textContent"), "Eine Schleuse ist ein Aufzug für Boote.");
    viewer.evaluate("language.value = 'it'; language.dispatchEvent(new Event('change'))");
    viewer.wait_until(
        "caption.textContent.startsWith('Una chiusa') && document.documentElement.lang == 'it'",
    );
    assert_eq!(viewer.evaluate("scenes.querySelector('b').textContent"), "Guarda");

    // The second scene lasts 1 s, and the first one's part of the timeline starts at the left end.
    let middle = (viewer.evaluate("canal.inspect().duration").as_f64().unwrap() - 1.0) / 2.0;
    let [x, _] = viewer.locate("track.firstChild", [0.5, 0.0]);
    let [_, y] = viewer.locate("seek", [0.0, 0.5]);
    viewer.click([x, y]);
    viewer.wait_until(&format!("Math.abs(canal.inspect().time - {middle}) < 0.1"));
    viewer.press_key("ArrowRight");
    viewer.wait_until(&format!("Math.abs(canal.inspect().time - {middle} - 2) < 0.1"));

    viewer.open(&render_page(
        &project,
        &gallery_path("lock"),
        &["--no-voice", "--lang", "en", "--scene", "free_play"],
    ));
    assert_eq!(
        viewer.evaluate("[language.value, canal.inspect().scene]"),
        json!(["en", "free_play"])
    );
}

const LESSON: &str = r#"
    machine lamp { var lit: bool = false; event light { require not lit; lit = true } }
    scene lesson {
      var level = 0
      var part = 0
      circle { at: (300, 200), radius: 60, fill: if lamp.lit then gold else grey, click: lamp.light }
      slider { value: level, over: 0..10, by: 1, size: (800, 60) }
      script { say "Is `x^2` even?"; pause; part = 1; await lamp.lit; part = 2; wait 1s }
    }"#;

#[test]
fn phone_viewport_handles_scale_touches_and_wait_points() {
    let project = TempProject::with_scene(LESSON);
    let viewer = &mut Viewer::start(Device::Phone);
    viewer.open(&render_page(&project, MAIN, &[]));
    viewer.wait_until("picture.width == 720 && picture.height == 405");
    let [from, to, lamp] =
        [[-400.0, 0.0], [240.0, 0.0], [300.0, 200.0]].map(|it| viewer.locate_on_stage(it));
    viewer.drag(from, to);
    viewer.wait_until("canal.inspect().vars.level == 8");
    assert_eq!(viewer.evaluate("skip(60); canal.inspect().vars.part"), 0);
    viewer.click_button("Continue");
    assert_eq!(viewer.evaluate("skip(60); canal.inspect().vars.part"), 1);
    viewer.click(lamp);
    viewer.wait_until("skip(1); canal.inspect().vars.part == 2");
    assert_eq!(viewer.errors, [""; 0]);
}

#[test]
fn a_still_page_does_no_work_and_a_keyboard_works_its_buttons() {
    let project = TempProject::with_scene(LESSON);
    let viewer = &mut open_page(&project, MAIN, &[]);
    let is_idle = "const before = drawn; new Promise(resolve => setTimeout(() => resolve(drawn == before), 1500))";
    viewer.wait_until(is_idle);
    viewer.evaluate("document.querySelector('#events button').focus()");
    viewer.press_key("Enter");
    viewer.wait_until("canal.inspect().machines.lamp.lit");
    viewer.wait_until(is_idle);

    viewer.click_button("Full screen");
    viewer.wait_until("document.fullscreenElement != null");
    let unknown = "try { canal.press('F7') } catch (error) { error.message }";
    assert_eq!(viewer.evaluate(unknown), "the scene `lesson` has no key or event `F7`");
}

#[test]
fn components_nest_as_deeply_as_in_the_window() {
    let scene = "machine m { var n: 0..2 = 0; event hit { takes: 1s; n = 1 } }
        component Nest(n) {
          if n > 0 { Nest { n: n - 1 } } else { circle core { at: (m.n * 100, 0), radius: 50, click: m.hit } }
        }
        scene s { row { Nest outer { n: 4900 } } }";
    let project = TempProject::with_scene(scene);
    let viewer = &mut open_page(&project, MAIN, &[]);
    let centre = viewer.locate_on_stage([0.0, 0.0]);
    viewer.click(centre);
    viewer.evaluate("skip(0.5)");
    viewer.wait_until("canal.inspect().machines.m.n == 1");
    let bounds = viewer.evaluate("canal.inspect().elements.outer.bounds.map(Math.round)");
    assert_eq!(bounds, json!([-50, -50, 50, 50]));
    assert_eq!(viewer.evaluate("document.getElementById('error').textContent"), "");
}

#[test]
fn browser_stack_overflow_is_reported() {
    let project = TempProject::with_scene(
        "machine m { var on: bool = false; event go { key: G; on = true } }
         fn f(n) = sort([n], f)
         scene s { if m.on { dot { radius: f(0) } } }",
    );
    let viewer = &mut open_page(&project, MAIN, &[]);
    viewer.press_key("g");
    viewer.wait_until(
        "/limit on (nesting|call depth)/.test(document.getElementById('error').textContent)",
    );
}
