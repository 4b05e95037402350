//! The site's manual and gallery.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;
use serde_json::json;

use super::controls::assert_accessible;
use super::site_harness::{PREVIEW, SITE_URL, insert_text};
use super::viewer::{Device, Viewer};

fn open_site(device: Device, path: &str) -> Viewer {
    let mut viewer = Viewer::start(device);
    viewer.navigate(&format!("{}/{path}", *SITE_URL));
    viewer
}

/// Clicks the first link that matches `selector`, and waits for the URL that ends with `expected`.
#[track_caller]
fn follow_link(viewer: &mut Viewer, selector: &str, expected: &str) {
    viewer.evaluate(&format!("document.querySelector('{selector}').click()"));
    wait_for_location(viewer, expected);
}

#[track_caller]
fn wait_for_location(viewer: &mut Viewer, expected: &str) {
    viewer.wait_for_document(&format!("location.href.endsWith('{expected}')"));
}

fn list_files(directory: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { list_files(&path) } else { vec![path] }).collect()
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|it| it == extension)
}

#[test]
fn every_page_is_present_and_its_links_resolve() {
    let root = Path::new(SITE_URL.trim_start_matches("file://"));
    let pages = list_files(root).into_iter().filter(|path| has_extension(path, "html"));
    let pages = BTreeMap::from_iter(
        pages.map(|path| (path.canonicalize().unwrap(), fs::read_to_string(path).unwrap())),
    );
    let pattern = Regex::new(r##"<\w+ [^>]*?(?:href|src)="([^"#:]*)(?:#([^"]*))?""##).unwrap();
    let mut broken = Vec::new();
    for (page, html) in &pages {
        for link in pattern.captures_iter(html) {
            let target =
                if link[1].is_empty() { page.clone() } else { page.with_file_name(&link[1]) };
            let has_fragment = |target: PathBuf| match link.get(2).map(|it| it.as_str()) {
                None => true,
                Some(fragment) => match fragment.strip_prefix("example=") {
                    Some(id) => root.join(format!("data/examples/{id}.js")).exists(),
                    None => pages[&target].contains(&format!("id=\"{fragment}\"")),
                },
            };
            if !target.canonicalize().is_ok_and(has_fragment) {
                broken.push(format!("{}: {}", page.display(), &link[0]));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
    for (sources, extension, directory) in
        [("docs", "md", "manual"), ("scenes", "scene", "gallery")]
    {
        let sources = list_files(&Path::new(env!("CARGO_MANIFEST_DIR")).join(sources));
        // docs/gallery.md becomes the gallery's index, and a library needs no page.
        let is_expected = |path: &&PathBuf| {
            has_extension(path, extension)
                && !path.ends_with("gallery.md")
                && !path.parent().unwrap().ends_with("parts")
        };
        for source in sources.iter().filter(is_expected) {
            let name = source
                .with_extension("html")
                .file_name()
                .unwrap()
                .to_str()
                .unwrap()
                .replace("README", "index");
            let is_page =
                |page: &PathBuf| page.ends_with(&name) && page.iter().any(|part| part == directory);
            assert!(pages.keys().any(is_page), "no link leads to {}", source.display());
        }
    }
}

#[test]
fn search_finds_a_function_and_a_misspelt_topic() {
    let viewer = &mut open_site(Device::Desktop, "manual/guide/plots.html");
    for (query, expected) in [
        ("clamp", "manual/reference.html#entry-clamp"),
        ("acessibility", "manual/web.html#accessibility"),
    ] {
        viewer.click_button("Search");
        insert_text(viewer, query);
        viewer.wait_until(&format!(
            "document.querySelector('#search-results a')?.href.endsWith('{expected}') == true"
        ));
        viewer.evaluate("document.activeElement.dispatchEvent(new KeyboardEvent('keydown', { key: 'Enter', bubbles: true }))");
        wait_for_location(viewer, expected);
        assert_eq!(viewer.evaluate("document.querySelector(':target') != null"), true);
    }
    viewer.press_key("/");
    insert_text(viewer, "qqqq(<");
    viewer.wait_until("document.getElementById('search-status').textContent == 'No results.'");
    assert_eq!(viewer.errors, [""; 0]);
}

#[test]
fn an_example_plays_in_view_and_opens_in_the_playground() {
    let viewer = &mut open_site(Device::Desktop, "manual/guide/scripts.html");
    let listing =
        viewer.evaluate("document.querySelector('.example pre').textContent.split('\\n')[0]");
    viewer.evaluate("document.querySelector('.example .preview').scrollIntoView()");
    viewer.wait_until(&format!("{PREVIEW}?.seek.valueAsNumber > 0"));
    viewer.evaluate("scrollTo(0, document.body.scrollHeight)");
    viewer.wait_until("document.querySelector('.example').querySelector('iframe') == null");
    follow_link(viewer, ".example figcaption a", "playground.html#example=manual-guide-scripts-1");
    viewer.wait_until(&format!("document.querySelector('.cm-line')?.textContent == {listing}"));
    assert_eq!(viewer.errors, [""; 0]);
}

#[test]
fn a_narrated_example_waits_and_then_speaks() {
    let mut viewer = Viewer::start(Device::Desktop);
    viewer.add_init_script("AudioBufferSourceNode.prototype.start = function () { top.spokenSeconds = this.buffer.duration }");
    viewer.navigate(&format!("{}/manual/guide/narration.html", *SITE_URL));
    viewer.evaluate("document.querySelector('.example .preview').scrollIntoView()");
    viewer.wait_until(&format!("{PREVIEW}?.play.dataset.action == 'play'"));
    let [x, y] = viewer.locate(&format!("{PREVIEW}.play"), [0.5, 0.5]);
    let [left, top] = viewer.locate("document.querySelector('iframe')", [0.0, 0.0]);
    viewer.click([left + x, top + y]);
    viewer.wait_until("window.spokenSeconds > 0.1");
}

#[test]
fn the_gallery_s_lock_takes_keys() {
    let viewer = &mut open_site(Device::Desktop, "index.html");
    follow_link(viewer, ".banner a[href*=gallery]", "gallery/index.html");
    follow_link(viewer, ".poster[href=\"lock.html\"]", "gallery/lock.html");
    viewer.wait_until(&format!("{PREVIEW}?.seek.valueAsNumber > 0"));
    viewer.evaluate(&format!("{PREVIEW}.picture.focus()"));
    // The boat cannot pass a closed gate.
    viewer.press_key("Home");
    viewer.press_key("F9");
    viewer.wait_until(&format!("{PREVIEW}.refusal.textContent != ''"));
    assert_eq!(viewer.errors, [""; 0]);
}

#[test]
fn pages_fit_and_are_accessible_in_both_colour_schemes() {
    for (device, scheme) in [(Device::Desktop, "light"), (Device::Phone, "dark")] {
        let viewer = &mut Viewer::start(device);
        let features = json!({ "features": [{ "name": "prefers-color-scheme", "value": scheme }] });
        viewer.send_command("Emulation.setEmulatedMedia", features);
        for path in
            ["index.html", "manual/guide/themes.html", "gallery/sort.html", "playground.html"]
        {
            println!("{path} on {device:?}");
            viewer.navigate(&format!("{}/{path}", *SITE_URL));
            viewer.wait_until("document.querySelector('[class*=token-]') != null");
            let width = if device == Device::Phone { 360 } else { 1280 };
            assert_eq!(
                viewer.evaluate(&format!("document.documentElement.scrollWidth <= {width}")),
                true
            );
            assert_accessible(viewer);
        }
        assert_eq!(viewer.errors, [""; 0]);
    }
}
