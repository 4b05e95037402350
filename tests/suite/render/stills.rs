//! Stills and contact sheets.

use super::*;

#[test]
fn still_shows_the_end_or_the_requested_time() {
    Frames::decode(&render_project(CROSSING, "out.png", &[]), "out.png")
        .assert_square_positions(&[80.0]);
    let project = render_project(CROSSING, "out.png", &["--at", "250ms"]);
    Frames::decode(&project, "out.png").assert_square_positions(&[32.0]);
}

#[test]
fn other_aspect_ratio_is_padded_with_the_background() {
    let frames =
        Frames::decode(&render_project(CROSSING, "out.png", &["--size", "401x128"]), "out.png");
    assert_eq!((frames.width, frames.height, frames.pixel(0, 0, 0)), (401, 128, GREEN));
    frames.assert_square_positions(&[200.5 + 2.0 * 32.0]);
}

#[test]
fn a_transparent_png_has_straight_alpha() {
    let scene = "stage { size: (32, 32) }\nscene s { rect { size: (16, 16), fill: #ffffff80 } }";
    let frames = Frames::decode(&render_project(scene, "out.png", &["--transparent"]), "out.png");
    assert_eq!((frames.pixel(0, 16, 16), frames.pixel(0, 0, 0)[3]), ([255, 255, 255, 128], 0));
}

#[test]
fn svg_shows_the_requested_time() {
    let project = render_project(CROSSING, "out.svg", &["--at", "0.5"]);
    let frames = Frames::decode(&project, "out.svg");
    assert_eq!([48, 16].map(|x| frames.pixel(0, x, 32)), [WHITE, GREEN]);
}

#[test]
fn contact_sheet_samples_evenly_from_start_to_end() {
    let project = render_project(CROSSING, "out.png", &["--sheet", "3", "--size", "900x300"]);
    let sheet = Frames::decode(&project, "out.png");
    assert_eq!((sheet.width, sheet.height), (900, 300));
    // Along a row through the squares, each tile is green, white and green again.
    let row = Vec::from_iter((0..900).map(|x| sheet.pixel(0, x, 140)));
    let runs = row.chunk_by(|a, b| a == b).filter(|run| [GREEN, WHITE].contains(&run[0]));
    let lengths = Vec::from_iter(runs.map(|run| run.len() as f64));
    let positions =
        lengths.chunks(3).map(|tile| (tile[0] + tile[1] / 2.0) / tile.iter().sum::<f64>());
    assert_eq!(
        Vec::from_iter(positions.map(|position| (position * 12.0).round())),
        [2.0, 6.0, 10.0]
    );
}
