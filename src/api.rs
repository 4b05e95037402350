//! The public API for loading a scene and rendering a frame.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use crate::base::budget::CancelToken;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode};
use crate::base::files::{Files, MemoryFiles};
use crate::base::source::Sources;
use crate::base::ticks::Ticks;
use crate::base::{limits, report};
use crate::fs::disk::DiskFiles;
use crate::player::{FrameOptions, Presentation, Selection};
use crate::render::cpu::CpuRenderer;
use crate::scene_graph::cache::SceneTreeCache;

/// A loaded `.scene` file whose scripts have run, so that it can be drawn at any time.
///
/// ```
/// let mut file = canal::SceneFile::from_text(
///     "stage { size: (200, 100) }
///      scene hello {
///        var x = -50
///        circle { at: (x, 0), radius: 20, fill: red }
///        script { tween x to 50 over 2s }
///      }",
/// )?;
/// assert_eq!(file.duration(), 2.0);
///
/// let image = file.draw(1.0, 200, 100)?;
/// let centre = 4 * (50 * 200 + 100);
/// assert_eq!(image.pixels[centre..centre + 4], [255, 0, 0, 255]);
/// # Ok::<(), canal::SceneError>(())
/// ```
pub struct SceneFile {
    presentation: Presentation,
    options: FrameOptions,
    cache: SceneTreeCache,
    renderer: CpuRenderer,
}

/// A drawn frame.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    pub width: u32,
    pub height: u32,
    /// sRGB with straight alpha, four bytes a pixel, row by row from the top.
    pub pixels: Vec<u8>,
}

/// The diagnostics of a file that failed to load or draw, formatted as by `canal check`.
///
/// ```
/// let error = canal::SceneFile::from_text("scene s { cirlce {} }").err().unwrap();
/// assert!(error.to_string().contains("did you mean `circle`?"));
/// ```
#[derive(Clone, Debug)]
pub struct SceneError(String);

impl SceneFile {
    /// Loads a file, which may read other files under its own directory. It loads no audio, so
    /// narrated lines last their reading time.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, SceneError> {
        let disk = DiskFiles::open(path.as_ref(), None);
        let disk = Arc::new(disk.map_err(|error| SceneError::new(&[error], &Sources::default()))?);
        Self::load(disk.clone(), disk.main_path())
    }

    /// Loads a file's text, which can read no other file.
    pub fn from_text(text: &str) -> Result<Self, SceneError> {
        Self::load(Arc::new(MemoryFiles::default().with("main.scene", text)), "main.scene")
    }

    fn load(files: Arc<dyn Files>, main: &str) -> Result<Self, SceneError> {
        let loaded =
            Presentation::load(files, main, &Selection::default(), &CancelToken::default());
        let presentation = loaded
            .presentation
            .ok_or_else(|| SceneError::new(&loaded.diagnostics, &loaded.sources))?;
        let options = FrameOptions { captions: true, ..FrameOptions::default() };
        Ok(Self {
            presentation,
            options,
            cache: SceneTreeCache::default(),
            renderer: CpuRenderer::new(0, 0),
        })
    }

    /// The length of all its scenes, in seconds.
    pub fn duration(&self) -> f64 {
        self.presentation.duration().seconds()
    }

    /// The stage's width and height.
    pub fn size(&self) -> glam::DVec2 {
        self.presentation.program.stage.size
    }

    /// Chooses one of the file's `languages` for texts and captions.
    pub fn set_language(&mut self, tag: &str) -> Result<(), SceneError> {
        self.options.language = self
            .presentation
            .program
            .find_language(tag)
            .map_err(|error| self.to_scene_error(error))?;
        Ok(())
    }

    /// Draws the frame at `seconds` with its caption, scaled to fit. A time after
    /// [`SceneFile::duration`] draws the final frame.
    pub fn draw(&mut self, seconds: f64, width: u32, height: u32) -> Result<Image, SceneError> {
        if width.max(height) > limits::IMAGE_SIDE {
            let message = format!("a side is past the limit of {} pixels", limits::IMAGE_SIDE);
            return Err(self.to_scene_error(Diagnostic::error(DiagnosticCode::Usage, message)));
        }
        let position = self.presentation.playhead_at(Ticks::from_seconds(seconds));
        let frame = self.presentation.build_frame(&mut self.cache, position, self.options);
        let frame = frame.map_err(|error| self.to_scene_error(error))?;
        if (self.renderer.width(), self.renderer.height()) != (width, height) {
            self.renderer = CpuRenderer::new(width, height);
        }
        self.renderer.draw(&frame.list);
        Ok(Image { width, height, pixels: self.renderer.straight_pixels() })
    }

    fn to_scene_error(&self, error: Diagnostic) -> SceneError {
        SceneError::new(&[error], &self.presentation.program.sources)
    }
}

impl SceneError {
    fn new(diagnostics: &[Diagnostic], sources: &Sources) -> Self {
        let rendered = diagnostics.iter().map(|each| report::render(each, sources, false));
        Self(rendered.collect::<Vec<_>>().join("\n"))
    }
}

impl fmt::Display for SceneError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for SceneError {}
