//! `canal render`, with every format read back by ffmpeg.

mod audio;
mod cache;
mod captions;
mod conformance;
mod inputs;
mod movies;
mod options;
mod pdf;
mod players;
mod safety;
mod stills;
mod x264;

use serde_json::Value;

use crate::support::{MAIN, ProcessOutput, TempProject};

/// A square that crosses a small stage in one second, from x = 16 to x = 80 in pixels.
const CROSSING: &str = "
stage { size: (96, 64), fps: 10, background: #008800 }
scene crossing {
  var x = -32
  rect { at: (x, 0), size: (16, 16), fill: white }
  script { x = 32; step 1s ease linear }
}";

const GREEN: [u8; 4] = [0x00, 0x88, 0x00, 0xff];
const WHITE: [u8; 4] = [0xff; 4];

fn run_render(project: &TempProject, output: &str, options: &[&str]) -> ProcessOutput {
    project.run_canal(&[&["render", MAIN, "-o", output], options].concat())
}

/// Renders `scene` to `output` in a new project.
#[track_caller]
fn render_project(scene: &str, output: &str, options: &[&str]) -> TempProject {
    let project = TempProject::with_scene(scene);
    run_render(&project, output, options).expect_success();
    project
}

/// Runs ffprobe on `file` with `options` and returns its JSON report.
fn run_ffprobe(project: &TempProject, file: &str, options: &str) -> Value {
    let mut ffprobe = project.command("ffprobe", &["-v", "error", "-of", "json", file]);
    ProcessOutput::capture(ffprobe.args(options.split(' '))).expect_json()
}

/// Runs ffmpeg, asserts that it reports no error, and returns its standard output.
fn run_ffmpeg(project: &TempProject, options: &str) -> Vec<u8> {
    let mut ffmpeg = project.command("ffmpeg", &["-nostdin", "-v", "error"]);
    let output = ffmpeg.args(options.split(' ')).arg("-").output().unwrap();
    assert_eq!((output.status.code(), &*String::from_utf8_lossy(&output.stderr)), (Some(0), ""));
    output.stdout
}

/// Every frame of a file, as RGBA.
struct Frames {
    width: usize,
    height: usize,
    bytes: Vec<u8>,
}

impl Frames {
    fn decode(project: &TempProject, file: &str) -> Self {
        let stream = &run_ffprobe(project, file, "-show_streams")["streams"][0];
        let side = |name: &str| stream[name].as_u64().unwrap() as usize;
        // ffmpeg's own VP9 decoder ignores the alpha channel.
        let decoder = if file.ends_with("webm") { "-c:v libvpx-vp9 " } else { "" };
        let options = format!("{decoder}-i {file} -vsync passthrough -f rawvideo -pix_fmt rgba");
        Self { width: side("width"), height: side("height"), bytes: run_ffmpeg(project, &options) }
    }

    fn count(&self) -> usize {
        self.bytes.len() / (self.width * self.height * 4)
    }

    fn pixel(&self, frame: usize, x: usize, y: usize) -> [u8; 4] {
        self.bytes.as_chunks().0[(frame * self.height + y) * self.width + x]
    }

    /// The centre of the white pixels in the middle row.
    fn square_centre(&self, frame: usize) -> f64 {
        let is_white = |&x: &usize| self.pixel(frame, x, self.height / 2)[0] > 128;
        let white = Vec::from_iter((0..self.width).filter(is_white));
        white.iter().sum::<usize>() as f64 / white.len() as f64 + 0.5
    }

    #[track_caller]
    fn assert_square_positions(&self, positions: &[f64]) {
        let actual = Vec::from_iter((0..self.count()).map(|frame| self.square_centre(frame)));
        let is_close =
            actual.iter().zip(positions).all(|(actual, position)| (actual - position).abs() <= 1.0);
        assert!(is_close && actual.len() == positions.len(), "{actual:?} is not {positions:?}");
    }
}
