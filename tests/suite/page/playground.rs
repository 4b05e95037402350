//! The site's playground: writing, sharing and downloading a scene.

use std::path::PathBuf;

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use serde_json::{Value, json};

use super::browser::Browser;
use super::site_harness::{PREVIEW, insert_text, open_playground, replace_source};
use super::viewer::{Device, Viewer};
use crate::support::TempProject;

const SOURCE: &str =
    "[...document.querySelectorAll('.cm-line')].map(line => line.textContent).join('\\n')";
const STATUS: &str = "document.getElementById('status').textContent";
const RED: &str = "255,0,0";
const BLUE: &str = "0,0,255";

fn format_disc(colour: &str) -> String {
    format!("scene disc {{ circle {{ radius: 200, fill: {colour} }} }}")
}

fn start_playground(fragment: &str) -> Viewer {
    let mut viewer = Viewer::start(Device::Desktop);
    open_playground(&mut viewer, fragment);
    viewer
}

/// Waits until the centre of the picture in `window` has the channels `rgb`.
#[track_caller]
fn wait_for_colour(browser: &mut Browser, window: &str, rgb: &str) {
    browser.wait_until(&format!(
        "const canvas = {window}?.document.getElementById('picture');
         canvas?.getContext('2d').getImageData(canvas.width / 2, canvas.height / 2, 1, 1).data.join() == '{rgb},255'"
    ));
}

#[track_caller]
fn wait_for_status(browser: &mut Browser, status: &str) {
    browser.wait_until(&format!("{STATUS} == '{status}'"));
}

fn list_texts(browser: &mut Browser, selector: &str) -> Value {
    browser.evaluate(&format!(
        "[...document.querySelectorAll('{selector}')].map(it => it.textContent)"
    ))
}

/// The fragment of the link that Share gives.
fn share_source(viewer: &mut Viewer) -> String {
    viewer.click_button("Share");
    viewer.wait_until("document.getElementById('share-dialog').open");
    let fragment = viewer.evaluate("new URL(link.value).hash");
    viewer.click_button("Close");
    fragment.as_str().unwrap().into()
}

fn reload_page(browser: &mut Browser) {
    browser.evaluate("window.isStale = true");
    browser.send_command("Page.reload", json!({}));
    browser.wait_for_document("!window.isStale && document.querySelector('iframe.ready') != null");
}

fn download_page(viewer: &mut Viewer, project: &TempProject, name: &str) -> PathBuf {
    let behaviour = json!({ "behavior": "allow", "downloadPath": project.path("") });
    viewer.send_command("Browser.setDownloadBehavior", behaviour);
    viewer.click_button("Download page");
    viewer.wait_until("document.getElementById('download-page').ariaBusy == null");
    assert_eq!(viewer.evaluate("notice.textContent"), "");
    super::firefox::poll_until_some(name, || Some(project.path(name)).filter(|path| path.exists()))
}

#[test]
fn a_scene_is_written_broken_and_repaired() {
    let viewer = &mut start_playground("");
    assert_eq!(viewer.evaluate(STATUS), "No problems");
    replace_source(viewer, &format_disc("#f00"));
    wait_for_colour(viewer, PREVIEW, RED);

    // The comment makes offsets differ between bytes, characters and UTF-16.
    replace_source(
        viewer,
        &format!("/* é😀 */ {}", format_disc("#00f").replace("radius", "radiu")),
    );
    wait_for_status(viewer, "1 error");
    assert_eq!(list_texts(viewer, ".cm-lintRange-error"), json!(["radiu"]));
    assert_eq!(list_texts(viewer, "#problems small"), json!(["did you mean radius?"]));
    wait_for_colour(viewer, PREVIEW, RED);

    viewer.click_button("Change to radius");
    wait_for_colour(viewer, PREVIEW, BLUE);
    wait_for_status(viewer, "No problems");
    assert_eq!(viewer.evaluate(SOURCE), format!("/* é😀 */ {}", format_disc("#00f")));
    assert_eq!(viewer.errors, [""; 0]);
}

#[test]
fn the_editor_highlights_completes_and_formats() {
    let viewer = &mut start_playground("");
    replace_source(
        viewer,
        "// é😀\nscene s { var step = 0\ntext t { content: \"a {abs(step)}\" }\nscript { tween step to 1 over 2s; step 1s } }",
    );
    viewer.wait_until("document.querySelector('.token-comment')?.textContent == '// é😀'");
    for (kind, expected) in [
        ("keyword", json!(["scene", "var", "script", "tween", "to", "over", "step"])),
        ("element", json!(["text"])),
        ("property", json!(["content"])),
        ("function", json!(["abs"])),
        ("constant", json!(["0", "1", "2s", "1s"])),
        ("text", json!(["\"a ", "\""])),
    ] {
        assert_eq!(list_texts(viewer, &format!(".token-{kind}")), expected, "{kind}");
    }

    replace_source(viewer, "/* 😀 */ scene s { circle {   rad");
    insert_text(viewer, "i");
    viewer.wait_until("document.querySelector('.cm-tooltip-autocomplete [aria-selected]')?.textContent == 'radius'");
    viewer.wait_until(
        "document.querySelector('.cm-completionInfo')?.textContent.includes('It takes a number')",
    );
    let item = viewer
        .locate("document.querySelector('.cm-tooltip-autocomplete [aria-selected]')", [0.5, 0.5]);
    viewer.click(item);
    insert_text(viewer, "9}}");
    viewer.click_button("Format");
    viewer.wait_until(&format!("{SOURCE} == '/* 😀 */ scene s {{ circle {{ radius: 9 }} }}\\n'"));
    assert_eq!(viewer.errors, [""; 0]);
}

#[test]
fn the_full_check_reports_what_loading_does_not() {
    let viewer = &mut start_playground("");
    for (source, expected) in [
        (
            "scene s { text { content: \"First line\" }; text { content: \"Other words\" } }",
            "text-overlap",
        ),
        (
            "machine m { var n: 0..3 = 0; event up { require n < 2; n += 1 }; always small: n < 2 }\nscene s {}",
            "small",
        ),
        ("scene s { script { sound \"bell.wav\" } }", "the playground has no audio file bell.wav"),
    ] {
        replace_source(viewer, source);
        viewer.wait_until(&format!("problems.textContent.includes('{expected}')"));
    }
}

#[test]
fn a_link_holds_the_source_and_no_text_is_lost() {
    let author = &mut start_playground("");
    let shared = format!("// ü 😀 & #\n{}", format_disc("#f00"));
    replace_source(author, &shared);
    let fragment = share_source(author);

    let visitor = &mut start_playground("");
    let own = format_disc("#00f").replace("disc", "own");
    replace_source(visitor, &own);
    reload_page(visitor);
    assert_eq!(visitor.evaluate(SOURCE), own);

    visitor.evaluate(&format!("location.hash = '{fragment}'"));
    wait_for_colour(visitor, PREVIEW, RED);
    reload_page(visitor);
    assert_eq!(visitor.evaluate(SOURCE), shared);
    replace_source(visitor, &format!("{shared} // edited"));
    reload_page(visitor);
    assert_eq!(visitor.evaluate(SOURCE), format!("{shared} // edited"));

    visitor.evaluate(
        "const menu = document.getElementById('open');
         menu.value = [...menu.options].find(option => option.text.startsWith('own')).value;
         menu.dispatchEvent(new Event('change'))",
    );
    wait_for_colour(visitor, PREVIEW, BLUE);
    assert_eq!(visitor.evaluate(SOURCE), own);

    // Another tab edits both drafts, so this tab's next edit makes a third.
    visitor.evaluate(
        "for (const [key, value] of Object.entries(localStorage))
           localStorage[key] = JSON.stringify({ ...JSON.parse(value), source: 'other tab' })",
    );
    replace_source(visitor, "this tab");
    let sources =
        visitor.evaluate("Object.values(localStorage).map(it => JSON.parse(it).source).sort()");
    assert_eq!(sources, json!(["other tab", "other tab", "this tab"]));
    assert_eq!(visitor.errors, [""; 0]);
}

#[test]
fn a_reload_keeps_the_text_when_storage_is_full() {
    let viewer = &mut start_playground("");
    viewer.evaluate(
        "Storage.prototype.setItem = () => { throw new DOMException('', 'QuotaExceededError') }",
    );
    replace_source(viewer, &format_disc("#00f"));
    viewer.wait_until("notice.textContent.includes('only this tab')");
    reload_page(viewer);
    assert_eq!(viewer.evaluate(SOURCE), format_disc("#00f"));
}

#[test]
fn a_damaged_or_oversized_link_is_reported() {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut encoder, &vec![b' '; 2 << 20]).unwrap();
    let oversized = BASE64_URL_SAFE_NO_PAD.encode(encoder.finish().unwrap());
    let viewer = &mut start_playground("");
    for (fragment, expected) in [
        (format!("source={oversized}"), "This link holds more than 1 MiB of source."),
        (format!("source={}", &oversized[..40]), "This link is incomplete or damaged."),
        ("example=../runtime".into(), "This site has no example ../runtime."),
    ] {
        viewer.evaluate(&format!("location.hash = '{fragment}'"));
        viewer.wait_until(&format!("notice.textContent == '{expected}'"));
    }
}

#[test]
fn a_shared_source_runs_no_script() {
    const MARKUP: &str =
        "</script></title><img src=x onerror=top.ran=1><script>top.ran=1</script><!--";
    let source = format!(
        "stage {{ title: \"{MARKUP}\" }}
         machine m {{ event press {{ label: \"{MARKUP}\", key: F1 }} }}
         scene s {{ title: \"{MARKUP}\"
           text {{ content: \"{MARKUP}\" }}
           script {{ say \"{MARKUP}\"; send m.press; wait 600s }} }}"
    );
    let author = &mut start_playground("");
    replace_source(author, &source);
    let fragment = share_source(author);
    // The content security policy would block a script, so this also looks for injected elements.
    let assert_inert = |browser: &mut Browser, window: &str, selectors: &[&str]| {
        for selector in selectors {
            browser.wait_until(&format!(
                "{window}?.document.querySelector('{selector}')?.textContent.includes('{}') == true",
                &MARKUP[..28]
            ));
        }
        let script = format!("top.ran ?? {window}.document.querySelectorAll('[onerror]').length");
        assert_eq!(browser.evaluate(&script), 0);
        assert_eq!(browser.errors, [""; 0]);
    };
    let (visitor, project) = (&mut start_playground(&fragment), TempProject::new());
    let player_selectors = ["title", "#caption", "#scenes", "#events", "#texts"];
    assert_inert(visitor, PREVIEW, &player_selectors);
    let page = download_page(visitor, &project, "lesson.html");
    replace_source(visitor, &format!("use \"{MARKUP}\"\n{source}"));
    assert_inert(visitor, "window", &["#problems", "#drafts", ".cm-content"]);
    visitor.open(&page);
    assert_inert(visitor, "window", &player_selectors);
}

#[test]
fn a_runaway_is_terminated_by_the_next_edit() {
    let viewer = &mut start_playground("");
    viewer.evaluate(
        "const terminate = Worker.prototype.terminate;
         Worker.prototype.terminate = function () { terminationCount++; terminate.call(this) }",
    );
    let function = "fn spin() { var n = 0; while true { n += 1 }; return n }";
    for (scene, status, colour, rgb) in [
        ("scene s { var n = 0; script { n = spin() } }", "Running…", "#f00", RED),
        ("scene s { circle { radius: spin() + time } }", "Checking…", "#00f", BLUE),
    ] {
        viewer.evaluate("window.terminationCount = 0");
        replace_source(viewer, &format!("{function}\n{scene}"));
        // Only a responsive tab can show this status before the budget's error.
        wait_for_status(viewer, status);
        replace_source(viewer, &format_disc(colour));
        wait_for_colour(viewer, PREVIEW, rgb);
        wait_for_status(viewer, "No problems");
        assert_eq!(viewer.evaluate("terminationCount > 0"), true);
    }
    assert_eq!(viewer.errors, [""; 0]);
}

#[test]
fn a_downloaded_page_plays_without_comments_and_notes() {
    let (viewer, project) = (&mut start_playground(""), TempProject::new());
    replace_source(viewer, "scene s { circle { radius: nothing } }");
    viewer.click_button("Download page");
    viewer.wait_until("notice.textContent.includes('nothing')");
    replace_source(
        viewer,
        "// private remark\nscene s { circle { radius: 200, fill: #f00 }
           text { content: \"`x^2`\", at: (0, 280) }\nscript { note \"private note\"; wait 1s } }",
    );
    let page = download_page(viewer, &project, "lesson.html");
    assert!(page.metadata().unwrap().len() < 4_000_000);
    viewer.open(&page);
    wait_for_colour(viewer, "window", RED);
    viewer.wait_until("texts.textContent == 'x²'");
    let gzip = viewer.evaluate("JSON.parse(contents.text).files[0].gzip");
    let gzip = BASE64_STANDARD.decode(gzip.as_str().unwrap()).unwrap();
    let embedded = std::io::read_to_string(flate2::read::GzDecoder::new(&gzip[..])).unwrap();
    assert!(embedded.contains("radius") && !embedded.contains("private"), "{embedded}");
    assert_eq!(viewer.errors, [""; 0]);
}

#[test]
fn a_download_has_the_imports_data_and_grammars_of_its_example() {
    for name in ["regression", "binary_search"] {
        let (viewer, project) =
            (&mut start_playground(&format!("#example={name}")), TempProject::new());
        let page = download_page(viewer, &project, &format!("{name}.html"));
        viewer.open(&page);
        assert_eq!(viewer.evaluate("canal.seek(20); error.textContent"), "");
        assert_eq!(viewer.errors, [""; 0]);
    }
}
