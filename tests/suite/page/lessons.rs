//! Following a lesson: taking over, trying again, choosing scenes and replaying.

use serde_json::json;

use super::contents::{render_gallery_page, render_page};
use super::viewer::{Device, Viewer, test_on_each_device};
use crate::support::{MAIN, TempProject};

#[test]
fn solving_the_river_early_continues_the_lesson() {
    let project = TempProject::new();
    test_on_each_device(&render_gallery_page(&project, "river"), |viewer| {
        viewer.evaluate("canal.pause(); canal.seek(1)");
        for label in ["Goat", "Alone", "Wolf", "Goat", "Cabbage", "Alone", "Goat"] {
            viewer.click_button(label);
            viewer.wait_until("isUnobscured(takeover)");
            viewer.inspect_after(2.0, "time");
        }
        viewer.wait_until("takeover.hidden && caption.textContent.startsWith('All are across')");
        viewer.click_button("Play");
        assert_eq!(viewer.inspect_after(3.0, "scene"), "shortest_way");
    });
}

#[test]
fn a_rejected_key_stops_nothing_and_one_press_ends_a_takeover() {
    let project = TempProject::new();
    test_on_each_device(&render_gallery_page(&project, "lock"), |viewer| {
        viewer.evaluate("canal.pause(); canal.seek(0.2)");
        viewer.click_button("Boat downstream");
        viewer.wait_until("refusal.textContent == 'The gate is closed.'");
        assert_eq!(viewer.evaluate("takeover.hidden && caption.textContent != ''"), true);
        viewer.click_button("Open upper gate");
        viewer.wait_until("isUnobscured(takeover) && caption.textContent == ''");
        viewer.click_button("Resume the lesson");
        viewer.wait_until("takeover.hidden && caption.textContent != ''");
        assert_eq!(viewer.inspect_after(60.0, "scene"), "free_play");
    });
}

#[test]
fn choosing_or_restarting_a_scene_discards_its_inputs() {
    let project = TempProject::new();
    test_on_each_device(&render_gallery_page(&project, "dfa"), |viewer| {
        for (button, digits, expected) in
            [("Your turn", "10", "r2"), ("Your turn", "11", "r0"), ("Restart the scene", "1", "r1")]
        {
            viewer.click_button(button);
            assert_eq!(viewer.inspect_after(30.0, "machines.mod3.state"), "r0");
            digits.chars().for_each(|digit| viewer.press_key(&digit.to_string()));
            assert_eq!(viewer.inspect_after(5.0, "machines.mod3.state"), expected);
        }
    });
}

const COLOURS: &str = "
    scene first { rect { size: (1280, 720), fill: #ff0000 }; duration: 100s }
    scene second { enter: fade; rect { size: (1280, 720), fill: #0000ff }; duration: 100s }";

#[test]
fn a_scene_chosen_while_paused_shows_its_own_picture() {
    let project = TempProject::with_scene(COLOURS);
    test_on_each_device(&render_page(&project, MAIN, &[]), |viewer| {
        viewer.click_button("Pause");
        viewer.click_button("second");
        viewer.wait_until(
            "picture.getContext('2d').getImageData(9, 9, 1, 1).data.join() == '0,0,255,255'",
        );
        assert_eq!(viewer.inspect_after(5.0, "time"), 100);
    });
}

#[test]
fn holding_the_knob_holds_playback_and_the_end_offers_a_replay() {
    let project = TempProject::with_scene(COLOURS);
    test_on_each_device(&render_page(&project, MAIN, &[]), |viewer| {
        let point = viewer.locate("seek", [0.25, 0.5]);
        viewer.press_pointer(point);
        let held_time = viewer.inspect_after(0.0, "time");
        assert_eq!(viewer.inspect_after(20.0, "time"), held_time);
        viewer.release_pointer(point);
        assert_eq!(viewer.inspect_after(300.0, "time"), 200);
        viewer.click_button("Replay");
        viewer.wait_until("canal.inspect().scene == 'first' && play.ariaLabel == 'Pause'");
    });
}

const LAMP: &str = r#"
    languages en, de, zh-Hans, zh-Hant, cy
    machine lamp { var lit: bool = false; event light { key: K; require not lit; lit = true } }
    scene a { circle { radius: if lamp.lit then 90 else 30 } }"#;

#[test]
fn the_language_menu_translates_the_labels_and_releases_the_keyboard() {
    let project = TempProject::with_scene(LAMP);
    project.run_canal(&["translate", MAIN, "--lang", "cy"]).expect_success();
    let entry = "msgctxt \"player\"\nmsgid \"Restart the scene\"\nmsgstr \"";
    let catalog = project.read("main.cy.po").replace(entry, &format!("{entry}Ailgychwyn"));
    project.write("main.cy.po", catalog);
    test_on_each_device(&render_page(&project, MAIN, &[]), |viewer| {
        for (tag, expected) in [("de", "Szene neu starten"), ("cy", "Ailgychwyn")] {
            viewer.evaluate(&format!(
                "language.focus(); language.value = '{tag}';
                 language.dispatchEvent(new Event('change', {{ bubbles: true }}))"
            ));
            viewer.click_button(expected);
            viewer.wait_until("events.querySelector('button').ariaDisabled == 'false'");
            viewer.evaluate("language.focus()");
            viewer.press_key("k");
            viewer.wait_until("events.querySelector('button').ariaDisabled == 'true'");
        }
        let opacity = "getComputedStyle(events.querySelector('button')).opacity";
        assert_eq!(viewer.evaluate(&format!("{opacity} < 1")), true);
    });
}

#[test]
fn the_browsers_region_selects_the_chinese_script() {
    let project = TempProject::with_scene(LAMP);
    let page = render_page(&project, MAIN, &[]);
    for (device, accepted, expected) in [
        (Device::Desktop, "zh-TW", ["zh-Hant", "全螢幕"]),
        (Device::Phone, "zh-HK", ["zh-Hant", "全螢幕"]),
        (Device::Phone, "zh-CN", ["zh-Hans", "全屏"]),
    ] {
        let mut viewer = Viewer::start(device);
        let agent = json!({ "userAgent": "", "acceptLanguage": accepted });
        viewer.send_command("Emulation.setUserAgentOverride", agent);
        viewer.open(&page);
        assert_eq!(viewer.evaluate("[language.value, fullscreen.ariaLabel]"), json!(expected));
    }
}

#[test]
fn the_first_language_gets_its_labels_from_a_po_file() {
    let project = TempProject::with_scene("languages cy\nscene a { script { say \"Helo\" } }");
    project.run_canal(&["translate", MAIN, "--lang", "cy"]).expect_success();
    let (catalog, entry) = (project.read("main.cy.po"), "msgid \"Next\"\nmsgstr \"");
    assert!(!catalog.contains("Helo"), "{catalog}");
    project.write("main.cy.po", catalog.replace(entry, &format!("{entry}Nesaf")));
    let mut viewer = Viewer::start(Device::Desktop);
    viewer.open(&render_page(&project, MAIN, &[]));
    assert_eq!(viewer.evaluate("next.ariaLabel"), "Nesaf");
    project.write("main.cy.po", "msgid");
    project.run_canal(&["render", MAIN, "-o", "page.html"]).assert_failure(1, "main.cy.po");
}
