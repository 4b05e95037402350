//! What mpv and Chromium show of a movie.

use super::*;

/// The number of 8-connected regions of bright pixels.
fn count_bright_regions(mut image: image::GrayImage) -> usize {
    let mut count = 0;
    for index in 0..image.width() * image.height() {
        let (mut pending, mut is_new) =
            (vec![(index % image.width(), index / image.width())], false);
        while let Some((x, y)) = pending.pop() {
            if let Some(pixel) = image.get_pixel_mut_checked(x, y).filter(|pixel| pixel[0] > 100) {
                (pixel[0], is_new) = (0, true);
                let rows = y.saturating_sub(1)..=y + 1;
                pending
                    .extend(rows.flat_map(|y| (x.saturating_sub(1)..=x + 1).map(move |x| (x, y))));
            }
        }
        count += usize::from(is_new);
    }
    count
}

#[test]
fn mpv_shows_every_character_of_a_caption() {
    // Each of the 15 characters is a single connected shape.
    let scene = r#"
        stage { size: (1280, 720), fps: 1, background: black, captions: { font_size: 60, fill: white } }
        scene s { script { say "{{ a }} \\n \\h <1> {{\\b }} c"; wait 2s } }"#;
    let project = render_project(scene, "plain.mp4", &["--no-captions"]);
    for file in ["out.mp4", "out.mov", "out.webm", "out.srt", "out.vtt"] {
        run_render(&project, file, &[]).expect_success();
        let options =
            "--no-config --really-quiet --vo=image --vo-image-format=png --frames=1 --sid=1";
        let mut mpv = project.command("mpv", &Vec::from_iter(options.split(' ')));
        ProcessOutput::capture(mpv.arg(format!("--sub-file={file}")).arg("plain.mp4"))
            .expect_success();
        let frame = image::open(project.path("00000001.png")).unwrap();
        assert_eq!(count_bright_regions(frame.into_luma8()), 15, "{file}");
    }
}

#[test]
fn chromium_shows_the_colours_of_the_png() {
    let project = TempProject::with_scene(
        "stage { size: (96, 64), background: #335577 }\nscene s { duration: 0.2s }",
    );
    for file in ["out.mp4", "out.webm"] {
        run_render(&project, file, &[]).expect_success();
        project.write("page.html", include_str!("colour.html").replace("MOVIE", file));
        let line = crate::browser::wait_for_console_line(&project, "page.html", "colour:");
        let channels =
            Vec::from_iter(line.split(',').map(|channel| channel.parse::<u8>().unwrap()));
        // YUV rounds by up to 1, and without a GPU Chromium converts blue 2 too low here.
        let is_close = |(actual, expected): (&u8, u8)| actual.abs_diff(expected) <= 3;
        assert!(channels.iter().zip([0x33, 0x55, 0x77]).all(is_close), "{file}: {line}");
    }
}
