//! The data embedded in a page, and its agreement with the native commands.

use std::io::Read;
use std::path::Path;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use image::{Rgba, RgbaImage};
use serde_json::Value;

use super::browser::Browser;
use crate::support::{MAIN, TempProject, gallery_path};

/// Raster code for different SIMD units rounds differently, by 1 for each layer.
const CHANNEL_TOLERANCE: u8 = 3;
const NUMBER_TOLERANCE: f64 = 1e-6;

pub fn render_page(project: &TempProject, scene: &str, options: &[&str]) -> std::path::PathBuf {
    project.run_canal(&[&["render", scene, "-o", "page.html"], options].concat()).expect_success();
    project.path("page.html")
}

/// The page of `scenes/NAME.scene`, with estimated narration times in place of speech.
pub fn render_gallery_page(project: &TempProject, name: &str) -> std::path::PathBuf {
    render_page(project, &gallery_path(name), &["--no-voice"])
}

fn read_page_data(project: &TempProject) -> Value {
    let page = project.read("page.html");
    let start = page.split_once(r#"type="application/json">"#).unwrap().1;
    serde_json::from_str(start.split_once("</script>").unwrap().0).unwrap()
}

fn decompress(compressed: &Value) -> Vec<u8> {
    let (gzip, mut bytes) =
        (BASE64_STANDARD.decode(compressed.as_str().unwrap()).unwrap(), Vec::new());
    flate2::read::GzDecoder::new(&*gzip).read_to_end(&mut bytes).unwrap();
    bytes
}

fn read_canvas(browser: &mut Browser) -> RgbaImage {
    let data_url = browser.evaluate("picture.toDataURL()");
    let png = BASE64_STANDARD.decode(data_url.as_str().unwrap().split_once(',').unwrap().1);
    image::load_from_memory(&png.unwrap()).unwrap().into()
}

#[track_caller]
fn assert_close(page: &Value, native: &Value, context: &str) {
    match (page, native) {
        (Value::Number(a), Value::Number(b)) => {
            let difference = (a.as_f64().unwrap() - b.as_f64().unwrap()).abs();
            assert!(difference <= NUMBER_TOLERANCE, "{context}: {a} and {b}");
        }
        (Value::Array(a), Value::Array(b)) if a.len() == b.len() => {
            a.iter().zip(b).for_each(|(a, b)| assert_close(a, b, context));
        }
        (Value::Object(a), Value::Object(b)) if a.len() == b.len() => {
            b.iter().for_each(|(key, b)| assert_close(&a[key], b, &format!("{context} {key}")));
        }
        _ => assert_eq!(page, native, "{context}"),
    }
}

/// Checks the open page's state and picture at a time against `canal inspect` and a PNG.
fn assert_matches_native(
    browser: &mut Browser,
    project: &TempProject,
    scene: &str,
    time: f64,
    extra_options: &[&str],
) {
    let (at, context) = (format!("{time}"), format!("{scene} {extra_options:?} at {time}"));
    let options = [&[scene, "--at", &at], extra_options].concat();
    let state = browser
        .evaluate(&format!("canal.pause(); canal.seek({at}); JSON.stringify(canal.inspect())"));
    let native = project.run_canal(&[&["inspect"], &options[..]].concat()).expect_json();
    assert_close(&serde_json::from_str(state.as_str().unwrap()).unwrap(), &native, &context);

    project
        .run_canal(&[&["render", "-o", "still.png", "--no-captions"], &options[..]].concat())
        .expect_success();
    let still = image::open(project.path("still.png")).unwrap().into_rgba8();
    browser.resize_canvas(still.width(), still.height());
    let actual = read_canvas(browser);
    let max_difference =
        actual.iter().zip(still.iter()).map(|(a, b)| a.abs_diff(*b)).max().unwrap();
    assert!(
        max_difference <= CHANNEL_TOLERANCE,
        "{context}: a channel differs by {max_difference}"
    );
}

#[test]
fn every_gallery_scene_agrees_with_inspect_and_the_png() {
    let (project, mut browser) = (TempProject::new(), Browser::start());
    let files = Path::new(env!("CARGO_MANIFEST_DIR")).join("scenes").read_dir().unwrap();
    let names = files.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let scenes = Vec::from_iter(names.filter_map(|it| it.strip_suffix(".scene").map(gallery_path)));
    assert!(scenes.len() >= 7);
    for scene in &scenes {
        browser.open(&render_page(&project, scene, &["--no-voice"]));
        browser.evaluate("language.selectedIndex = 0; language.dispatchEvent(new Event('change'))");
        let duration = browser.evaluate("canal.inspect().duration").as_f64().unwrap();
        for time in [(37.0 * duration).round() / 100.0, duration] {
            assert_matches_native(&mut browser, &project, scene, time, &["--no-voice"]);
        }
    }
    assert_eq!(browser.errors, [""; 0]);
}

#[test]
fn the_locks_page_is_under_4_mb_with_its_speech() {
    let project = TempProject::new();
    let size = render_page(&project, &gallery_path("lock"), &[]).metadata().unwrap().len();
    assert!(size < 4_000_000, "{size} bytes");
}

#[test]
fn a_page_has_only_the_optional_code_that_its_scene_can_use() {
    let project = TempProject::new();
    RgbaImage::from_pixel(40, 40, Rgba([0, 99, 0, 255])).save(project.path("a.png")).unwrap();
    let svg =
        "<svg xmlns='http://www.w3.org/2000/svg' width='90' height='90'><circle r='60'/></svg>";
    project.write("a.svg", svg);
    let (mut browser, mut sizes) = (Browser::start(), Vec::new());
    for element in [
        r#"text { content: "a" }"#,
        r#"math { content: `x^2` }"#,
        r#"code { content: "f(x) = 1", language: "julia" }"#,
        r#"image { file: "a.png" }"#,
        r#"image { file: "a.svg" }"#,
    ] {
        project.write(MAIN, format!("stage {{ size: (320, 180) }}\nscene s {{ {element} }}"));
        browser.open(&render_page(&project, MAIN, &[]));
        assert_matches_native(&mut browser, &project, MAIN, 0.5, &[]);
        let has_grammar_licences = project.read("page.html").contains("Julia/LICENSE");
        assert_eq!(has_grammar_licences, element.starts_with("code"));
        sizes.push(read_page_data(&project)["player"].to_string().len());
    }
    assert!(sizes[1..].iter().all(|size| size - sizes[0] > 100_000), "{sizes:?}");
    assert!(sizes[4] - sizes[3] > 100_000, "{sizes:?}");
}

#[test]
fn the_locks_page_has_one_file_and_no_path_of_this_machine() {
    let project = TempProject::new();
    render_gallery_page(&project, "lock");
    let (page, contents) = (project.read("page.html"), read_page_data(&project));
    assert_eq!(contents["main"], "lock.scene");
    assert_eq!(contents["files"].as_array().unwrap().len(), 1);
    assert_eq!(contents["fonts"].as_array().unwrap().len(), 2, "only the built-in fonts");
    let compressed =
        z85::decode(contents["player"][0].as_str().unwrap().replace('~', "<")).unwrap();
    let mut wasm = decompress(&contents["unpacker"]);
    let mut reader =
        lzma_rust2::LzmaReader::new_mem_limit(&compressed[..], u32::MAX, None).unwrap();
    reader.read_to_end(&mut wasm).unwrap();
    let player = String::from_utf8_lossy(&wasm);
    let home = format!("{}/.", std::env::home_dir().unwrap().display());
    for path in [env!("CARGO_MANIFEST_DIR"), &home, "/.cargo/", "/.rustup/"] {
        assert!(!page.contains(path) && !player.contains(path), "{path}");
    }
}

#[test]
fn scene_text_is_escaped_and_network_access_is_blocked() {
    let words = "</script></title><!--<script> <b>&amp; §script§ '";
    let project = TempProject::with_scene(&format!(
        r#"// </script><!--
        stage {{ title: "{words}" }}
        machine m {{ var on: bool = false; event go {{ label: "{words}"; on = true }} }}
        act a {{ title: "{words}"
          scene s {{ title: "{words}"; circle {{ radius: if m.on then 9 else 5 }}; script {{ say "{words}"; wait 9s }} }}
        }}"#
    ));
    let mut browser = Browser::start();
    browser.open(&render_page(&project, MAIN, &[]));
    assert_eq!(browser.evaluate("document.title"), words);
    for selector in ["h1", "#caption", "#events button", "#scenes b"] {
        assert_eq!(
            browser.evaluate(&format!("document.querySelector('{selector}').textContent")),
            words
        );
    }
    assert_eq!(browser.evaluate("document.scripts.length"), 2);
    assert_eq!(browser.errors, [""; 0]);

    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let violation = format!(
        "new Promise(resolve => {{
           onsecuritypolicyviolation = event => resolve(event.effectiveDirective);
           fetch('http://{}/').catch(() => {{}});
         }})",
        server.local_addr().unwrap()
    );
    assert_eq!(browser.evaluate(&violation), "connect-src");
}

#[test]
fn page_embeds_exactly_the_reachable_images() {
    let project = TempProject::with_scene(
        r#"use "parts/card.scene"
        stage { size: (200, 100) }
        machine deck { var top: 0..=2 = 0; event turn { key: N; require top < 2; top += 1 } }
        scene s {
          var level = 0; var spot = (0, 40); var stop = 0
          Card { number: deck.top }
          image { file: "level{level}.png", at: (-80, 0) }
          image { file: "stop{stop}.png", at: (80, 0) }
          slider { value: level, over: 0..1, by: 1, at: (0, -40), size: (60, 10) }
          dot { at: spot, drag: spot }
          if spot.x > 50 { image { file: "dragged.png" } }
          script { wait 30s; stop = 1; wait 1s }
        }"#,
    );
    project.write(
        "parts/card.scene",
        r#"component Card(number) { image { file: "card{number}.png" } }"#,
    );
    let used = "dragged level0 level1 parts/card0 parts/card1 parts/card2 stop0 stop1".split(' ');
    for name in used.clone().chain(["private", "parts/card3", "level2"]) {
        let green = if name == "parts/card2" { 200 } else { 0 };
        let image = RgbaImage::from_pixel(20, 20, Rgba([0, green, 0, 255]));
        image.save(project.path(&format!("{name}.png"))).unwrap();
    }
    let page = render_page(&project, MAIN, &[]);
    let mut expected = Vec::from_iter(used.map(|name| format!("{name}.png")));
    expected.extend([MAIN.into(), "parts/card.scene".into()]);
    expected.sort();
    let files = read_page_data(&project)["files"].take();
    let paths = files.as_array().unwrap().iter().map(|file| file["path"].as_str().unwrap());
    assert_eq!(Vec::from_iter(paths), expected);

    let mut browser = Browser::start();
    browser.open(&page);
    browser.resize_canvas(200, 100);
    browser.evaluate("canal.press('N'); canal.press('turn')");
    browser.wait_until(
        "picture.getContext('2d').getImageData(100, 50, 1, 1).data.join() == '0,200,0,255'",
    );
}

#[test]
fn page_embeds_font_subsets_for_its_languages() {
    let project = TempProject::with_scene(
        r#"stage { size: (600, 400) }
        languages en, ja, ar
        machine gate { var open: bool = false; event go { key: G, takes: 0s; open = true } }
        scene s {
          text { content: { en "Lock 🚢" ja "閘門を通る" ar "هويس القناة" }, font_size: 60, at: (0, 120) }
          text { content: "Serif {2 + 2}", font: "serif", font_size: 60 }
          text { content: if gate.open then "नमस्ते" else "", font_size: 60, weight: bold, at: (0, -120) }
          script { wait 1s }
        }"#,
    );
    let mut browser = Browser::start();
    browser.open(&render_page(&project, MAIN, &[]));
    let fonts = read_page_data(&project)["fonts"].take();
    let size: usize =
        fonts.as_array().unwrap().iter().map(|font| decompress(&font["gzip"]).len()).sum();
    // Whole, the Japanese font alone has 16 MB.
    assert!(size < 1_000_000, "{size} bytes of fonts");
    for language in ["en", "ja", "ar"] {
        assert_matches_native(&mut browser, &project, MAIN, 0.5, &["--lang", language]);
        browser.evaluate("canal.press('L')");
    }
    browser.evaluate("canal.press('G')");
    project.run_canal(&["render", MAIN, "-o", "still.png", "--keys", "G"]).expect_success();
    let still = image::open(project.path("still.png")).unwrap().into_rgba8();
    let actual = read_canvas(&mut browser);
    assert!(actual.iter().zip(still.iter()).all(|(a, b)| a.abs_diff(*b) <= CHANNEL_TOLERANCE));
}

#[test]
fn a_page_has_licences_and_no_comments() {
    let project = TempProject::with_scene(
        "use \"part.scene\" // secret\nscene s { image { file: \"a.svg\" } }",
    );
    project.write("part.scene", "/* secret */ let a = 1");
    project.write(
        "a.svg",
        "<!-- secret --><svg xmlns='http://www.w3.org/2000/svg' width='4' height='4'/>",
    );
    render_page(&project, MAIN, &[]);
    let data = read_page_data(&project);
    let files = data["files"].as_array().unwrap().iter();
    let texts =
        Vec::from_iter(files.map(|file| String::from_utf8(decompress(&file["gzip"])).unwrap()));
    assert!(texts.len() == 3 && !texts.concat().contains("secret"), "{texts:?}");
    let page = project.read("page.html");
    for notice in ["The Canal authors", "ratex-parser: Copyright", "SIL OPEN FONT LICENSE"] {
        assert!(page.contains(notice), "{notice}");
    }
}

#[test]
fn a_page_has_none_of_the_presenters_notes() {
    let project = TempProject::with_scene(
        r#"languages en, de, fr
        let answer = "secret 1"
        let hint = "secret 2: {answer}"
        let shared = "public"
        scene s { script {
          note { en "secret 3"
                 de "secret 4" }; note hint; note "secret 5 {shared}"
          say shared; wait 9s
        } }"#,
    );
    let entries = "msgid \"secret 3\"\nmsgstr \"secret 6\"\n\nmsgid \"Title\"\nmsgstr \"Titre\"\n";
    project.write("main.fr.po", entries);
    project.write(MAIN, project.read(MAIN) + "\nstage { title: \"Title\" }");
    let mut browser = Browser::start();
    browser.open(&render_page(&project, MAIN, &["--lang", "fr"]));
    assert_eq!(browser.evaluate("`${document.title} ${caption.textContent}`"), "Titre public");
    for file in read_page_data(&project)["files"].as_array().unwrap() {
        let text = String::from_utf8(decompress(&file["gzip"])).unwrap();
        assert!(!text.contains("secret"), "{text}");
    }

    project
        .write(MAIN, r#"scene s { proc remind(text) { note text }; script { remind("secret") } }"#);
    project.run_canal(&["render", MAIN, "-o", "page.html"]).assert_failure(1, "cannot leave out");
}

#[test]
fn a_page_has_the_theme_option_spans_italics_font_files_and_macros() {
    let project = TempProject::with_scene(
        r#"stage { size: (600, 400), captions: { font: "own.ttf" } }
        macros `\newcommand{\field}{\mathbb{Q}}`
        scene s {
          text { content: "\textit{affair \textbf{two} \texttt{f}} \underline{`\field`}", font_size: 50, at: (0, 100) }
          text { content: "Own \emph{file}", font: "own.ttf", font_size: 50 }
          script { say "A \textbf{bold} word"; wait 1s }
        }"#,
    );
    project.write("own.ttf", damascene_fonts_jetbrains_mono::JETBRAINS_MONO_VARIABLE);
    let mut browser = Browser::start();
    browser.open(&render_page(&project, MAIN, &["--theme", "dark"]));
    assert_matches_native(&mut browser, &project, MAIN, 0.5, &["--theme", "dark"]);
    let weight = "getComputedStyle(document.querySelector('#caption span')).fontWeight";
    assert_eq!(browser.evaluate(weight), "700");
    assert_eq!(
        browser.evaluate("[...document.fonts].some(font => font.family.includes('own.ttf'))"),
        true
    );
    assert_eq!(browser.errors, [""; 0]);
}

#[test]
fn a_page_has_only_the_data_columns_that_it_reads() {
    let project = TempProject::with_scene(
        r#"stage { size: (320, 180) }
        let rows = read_csv("marks.csv")
        scene s { for i, row in rows { circle { at: (60 * i, 0), radius: row.mark } } }"#,
    );
    project.write("marks.csv", "student,mark\nsecret1,12\nsecret2,25\n");
    let mut browser = Browser::start();
    browser.open(&render_page(&project, MAIN, &[]));
    assert_matches_native(&mut browser, &project, MAIN, 0.5, &[]);
    for file in read_page_data(&project)["files"].as_array().unwrap() {
        assert!(!String::from_utf8_lossy(&decompress(&file["gzip"])).contains("secret"));
    }
}

#[test]
fn gradients_effects_and_tables_agree_with_the_png() {
    let project = TempProject::with_scene(
        r#"stage { size: (640, 360), theme: dark }
        scene s {
          rect { at: (-200, 80), size: (150, 99), fill: linear_gradient([teal, gold]), shadow: true }
          circle { at: (0, 80), radius: 40, fill: radial_gradient([white, crimson]), glow: 12 }
          difference { at: (200, 80), fill: teal; circle { radius: 50 }; star { radius: 40 } }
          table { rows: [["a", "b"], [1, 2]], at: (0, -80) }
        }"#,
    );
    let mut browser = Browser::start();
    browser.open(&render_page(&project, MAIN, &[]));
    assert_matches_native(&mut browser, &project, MAIN, 0.5, &[]);
}
