//! `canal render` never overwrites the scene's input files.

use std::fs;

use super::*;

/// The last frame shows only `0001.png`, whose name is computed.
const SLIDES: &str = r#"
use "parts/mark.scene"
stage { size: (32, 32), fps: 2 }
scene first { duration: 1s; image { file: "title.png" }; Mark {} }
scene second { duration: 1s; var n = 1; image { file: "000{n}.png" } }"#;

fn create_slides_project() -> TempProject {
    let project = TempProject::with_scene(SLIDES);
    project.write("parts/mark.scene", r#"component Mark() { image { file: "mark.svg" } }"#);
    project
        .write("parts/mark.svg", "<svg xmlns='http://www.w3.org/2000/svg' width='4' height='4'/>");
    for name in ["title.png", "0001.png"] {
        image::RgbaImage::new(4, 4).save(project.path(name)).unwrap();
    }
    project
}

#[track_caller]
fn assert_overwrite_rejected(project: &TempProject, file: &str, output: &str, options: &[&str]) {
    let state = || (fs::read(project.path(file)).unwrap(), safety::list_file_names(project));
    let before = state();
    run_render(project, output, options)
        .assert_failure(1, &format!("{file}`: it is one of the scene's own"));
    assert_eq!(state(), before);
}

#[test]
fn an_image_is_never_replaced_whether_or_not_it_is_drawn() {
    let project = create_slides_project();
    assert_overwrite_rejected(&project, "title.png", "parts/../title.png", &[]);
    assert_overwrite_rejected(&project, "parts/mark.svg", "parts/mark.svg", &["--scene", "second"]);
    assert_overwrite_rejected(&project, "0001.png", "0001.png", &[]);
    assert_overwrite_rejected(&project, "0001.png", "0001.png", &["--sheet", "2"]);
    assert_overwrite_rejected(&project, "0001.png", "%04d.png", &[]);
    project.write("earlier.png", "earlier");
    run_render(&project, "earlier.png", &[]).expect_success();
}

#[cfg(unix)]
#[test]
fn a_source_is_never_replaced_through_a_link() {
    let project = create_slides_project();
    for (source, link) in [(MAIN, "out.mp4"), ("parts/mark.scene", "out.vtt")] {
        std::os::unix::fs::symlink(source, project.path(link)).unwrap();
        assert_overwrite_rejected(&project, link, link, &[]);
    }
}

#[test]
fn computed_names_are_protected_in_every_scene_and_at_every_time() {
    let cases = [
        (
            r#"var n = 0; image { file: "card{n}.png" }; script { wait 1s; n = 1; wait 1s }"#,
            "card0.png",
        ),
        (r#"duration: 9s; image { file: "art/{floor(time * 7)}/a.png" }"#, "art/31/a.png"),
        (r#"for name in ["cat"] { image { file: "{name}.png" } }"#, "cat.png"),
        (r#"for name in chars("xy") { image { file: "{name}.png" } }"#, "y.png"),
        (
            r#"var name = "x"; image { file: name + ".png" }; script { wait 1s; name = "y"; wait 1s; name = "x"; wait 1s }"#,
            "y.png",
        ),
    ];
    let png = crate::media::encode_png(&image::RgbaImage::new(4, 4));
    for (body, file) in cases {
        let scene = format!("stage {{ size: (32, 32) }}\nscene a {{ {body} }}\nscene b {{}}");
        let project = TempProject::with_scene(&scene);
        for name in [file, "x.png", "card1.png", "cards.png", "0000.png"] {
            project.write(name, &png);
        }
        assert_overwrite_rejected(&project, file, file, &["--scene", "b"]);
        run_render(&project, "cards.png", &["--scene", "b"]).expect_success();
    }
}

#[cfg(unix)]
#[test]
fn computed_names_are_protected_through_links() {
    let project = create_slides_project();
    fs::rename(project.path("0001.png"), project.path("target.png")).unwrap();
    std::os::unix::fs::symlink("target.png", project.path("0001.png")).unwrap();
    fs::hard_link(project.path("target.png"), project.path("hard.svg")).unwrap();
    for file in ["target.png", "hard.svg"] {
        assert_overwrite_rejected(&project, file, file, &["--scene", "first"]);
    }
}

#[test]
fn a_shorter_sequence_is_rejected_before_it_writes() {
    let project = render_project(CROSSING, "f%02d.png", &[]);
    for name in ["f00.png", "f010.png", "f10.png.txt", "g10.png", "f+10.png"] {
        project.write(name, "earlier");
    }
    let names = safety::list_file_names(&project);
    run_render(&project, "f%02d.png", &["--to", "0.4"]).assert_failure(1, "`f04.png` to `f09.png`");
    assert_eq!(project.read("f00.png"), "earlier");
    run_render(&project, "f%02d.png", &[]).expect_success();
    assert_eq!(safety::list_file_names(&project), names);
}

#[test]
fn images_of_excluded_languages_are_protected() {
    let project = create_slides_project();
    project.write(
        MAIN,
        "languages en, de\nscene s { image { file: { en \"title.png\" de \"0001.png\" } } }",
    );
    assert_overwrite_rejected(&project, "0001.png", "0001.png", &["--languages", "en"]);
}
