//! What fits on a screen: phones in both orientations, full screen, captions and embedding.

use serde_json::json;

use super::contents::{render_gallery_page, render_page};
use super::viewer::{Device, Viewer, test_on_each_device};
use crate::support::{MAIN, TempProject};

/// Rejects an event under a caption, and checks that both and all buttons are whole and readable.
#[track_caller]
fn assert_readable(viewer: &mut Viewer) {
    viewer.evaluate("canal.pause(); canal.seek(0.2); canal.press('F9')");
    viewer.wait_for_frames();
    let obscured = viewer.evaluate(
        "[...document.querySelectorAll('#events .current button, #panel > button, #language, #caption')]
           .filter(element => element.checkVisibility() && !isUnobscured(element))
           .map(element => `${innerWidth} × ${innerHeight}: ${element.id || element.textContent}`)",
    );
    assert_eq!(obscured, json!([]));
    assert_eq!(viewer.evaluate("events.checkVisibility() && refusal.textContent != ''"), true);
    // A large canvas draws the reason itself, in the caption's size.
    let is_readable =
        "[caption, refusal].every(it => parseFloat(getComputedStyle(it).fontSize) >= 14)
        && isUnobscured(view.matches('.draws-rejection') ? picture : refusal)";
    assert_eq!(viewer.evaluate(is_readable), true);
}

#[test]
fn the_lock_is_readable_on_phones_in_both_orientations_and_in_full_screen() {
    let project = TempProject::new();
    test_on_each_device(&render_gallery_page(&project, "lock"), |viewer| {
        assert_readable(viewer);
        if viewer.device == Device::Phone {
            for (width, height) in [(390, 664), (664, 390), (375, 553), (640, 360), (360, 640)] {
                viewer.resize_phone(width, height);
                assert_readable(viewer);
                let is_beside = "events.getBoundingClientRect().left > 0";
                assert_eq!(viewer.evaluate(is_beside), width > height);
                let are_large =
                    "[...events.querySelectorAll('button')].every(it => it.offsetHeight >= 44)";
                assert_eq!(viewer.evaluate(are_large), true);
            }
        }
        viewer.click_button("Full screen");
        viewer.wait_until("document.fullscreenElement != null");
        assert_readable(viewer);
    });
}

#[test]
fn captions_keep_their_direction_and_wide_formulas_fit() {
    let project = TempProject::with_scene(
        r#"languages ar
        scene a { script {
          say "`g(t)` دالة متصلة"; wait 9s
          say "`(a + b)^5 = a^5 + 5 a^4 b + 10 a^3 b^2 + 10 a^2 b^3 + 5 a b^4 + b^5 + c + d + e + f + g + h + i + j + k + l`"
          wait 9s
        } }"#,
    );
    test_on_each_device(&render_page(&project, MAIN, &[]), |viewer| {
        let is_formula_at_right = "canal.pause(); canal.seek(1);
            const [formula, whole] = [caption.querySelector('svg'), caption].map(it => it.getBoundingClientRect());
            formula.left > whole.left + whole.width / 2";
        assert_eq!(viewer.evaluate(is_formula_at_right), true);
        viewer.evaluate("canal.seek(10)");
        let fits_unscaled = "const em = parseFloat(getComputedStyle(caption).fontSize);
            isUnobscured(caption) && [...caption.querySelectorAll('svg')].every(svg => {
              const { left, right, width } = svg.getBoundingClientRect();
              return left >= 0 && right <= innerWidth && Math.abs(width - em * svg.viewBox.baseVal.width) < 1;
            })";
        assert_eq!(viewer.evaluate(fits_unscaled), true);
    });
}

#[test]
fn the_manuals_iframe_fits_and_starts_when_it_is_seen() {
    let project = TempProject::with_scene("scene a { circle {}; duration: 900s }");
    std::fs::rename(render_page(&project, MAIN, &[]), project.path("lock.html")).unwrap();
    let manual = include_str!("../../../docs/web.md");
    let iframe = &manual[manual.find("<iframe").unwrap()..manual.find("</iframe>").unwrap()];
    // A file cannot script another, so the player is sent through `srcdoc`.
    let source = project.read("lock.html").replace('&', "&amp;").replace('"', "&quot;");
    project.write(
        "course.html",
        format!(
            r#"<!doctype html><meta charset="utf-8"><meta name="viewport" content="width=device-width">
            <div style="height: 3000px"></div>{}</iframe>
            <script>onload = () => window.canal = frames[0].canal</script>"#,
            iframe.replace(r#"src="lock.html""#, &format!(r#"srcdoc="{source}""#)),
        ),
    );
    test_on_each_device(&project.path("course.html"), |viewer| {
        viewer.wait_for_frames();
        assert_eq!(viewer.evaluate("frames[0].skip(60); canal.inspect().time"), 0);
        let fits = "document.querySelector('iframe').getBoundingClientRect().right <= screen.width
            || screen.width > 500";
        assert_eq!(viewer.evaluate(fits), true);
        viewer.evaluate("scrollTo(0, 9000)");
        viewer.wait_until("canal.inspect().time > 0");
    });
}
