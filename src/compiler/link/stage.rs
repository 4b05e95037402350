//! Evaluates and validates the settings of the stage.

use glam::DVec2;

use super::{Linker, get_text, read_record_settings};
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::limits::IMAGE_SIDE;
use crate::compiler::ir::Manifest;
use crate::compiler::reporter::Reporter;
use crate::schema::settings::{CaptionSettings, StageSettings, ThemeSettings};
use crate::schema::{self, PropertyValues};
use crate::value::Value;
use crate::vm::program::{CaptionStyle, Stage};

/// The opacity of the box behind a caption.
const CAPTION_OPACITY: f32 = 0.9;

impl Linker {
    pub(super) fn link_stage(
        &mut self,
        manifest: &Manifest,
        reporter: &mut Reporter,
    ) -> Result<Stage> {
        let settings = self.link_theme(manifest, reporter)?;
        let size_span = settings.span(StageSettings::size).unwrap_or_default();
        let size = settings.value(StageSettings::size).cloned().unwrap_or_default();
        let size = size.as_vec2().map_err(|error| error.at(size_span))?;
        if size.min_element() < 1.0 || size.max_element() > IMAGE_SIDE.into() {
            let message =
                format!("a side of the stage is from 1 to the limit of {IMAGE_SIDE} pixels");
            let error = Diagnostic::error(DiagnosticCode::InvalidValue, message);
            return Err(error.at(size_span).help("try `size: (1280, 720)`"));
        }
        let fps = settings.get(StageSettings::fps);
        if !(0.01..=1000.0).contains(&fps) {
            return Err(Diagnostic::error(
                DiagnosticCode::InvalidValue,
                "`fps` is from 0.01 to 1000",
            )
            .at(settings.span(StageSettings::fps).unwrap_or_default())
            .help("try `fps: 60`"));
        }
        let captions =
            build_caption_style(&settings, size, &self.program.stage).map_err(|error| {
                error.at(settings.span(StageSettings::captions).unwrap_or_default())
            })?;
        Ok(Stage {
            title: get_text(&settings, StageSettings::title),
            size,
            fps,
            background: settings
                .get(StageSettings::background)
                .unwrap_or(self.program.stage.theme.background),
            background_gradient: match settings.value(StageSettings::background) {
                Some(background) => background.as_gradient().cloned(),
                None => self.program.stage.background_gradient.clone(),
            },
            pixel_art: settings.get(StageSettings::pixel_art),
            theme_override: manifest.theme_override,
            captions,
            sound: self.link_sound(&settings)?,
            ..self.program.stage.clone()
        })
    }
}

/// `themed` is the stage once its theme is linked.
fn build_caption_style(
    stage: &PropertyValues,
    stage_size: DVec2,
    themed: &Stage,
) -> Result<CaptionStyle> {
    let (span, theme) = (stage.span(StageSettings::captions), &themed.theme);
    let settings = match stage.get(StageSettings::captions) {
        Some(Value::Record(record)) => {
            read_record_settings(record, schema::CAPTIONS, "captions", span.unwrap_or_default())?
        }
        Some(other) => {
            return Err(other
                .type_error("a record")
                .help("write `{ font_size: 28, fill: white }`"));
        }
        None => PropertyValues::new(schema::CAPTIONS, &[], [])?,
    };
    let fill = settings.get(CaptionSettings::fill);
    let default_background = match fill {
        Some(fill) if fill.is_dark() == theme.surface.is_dark() => fill.contrasting_foreground(),
        _ => theme.surface,
    };
    let background = settings
        .get(CaptionSettings::background)
        .unwrap_or(default_background.with_alpha(CAPTION_OPACITY));
    let theme_font = themed.theme_style.iter().find_map(|entry| match entry {
        (id, Value::Text(font), _) if *id == ThemeSettings::font.id() => Some(font.clone()),
        _ => None,
    });
    let default_font_size = 28.0 * stage_size.min_element() / 720.0;
    Ok(CaptionStyle {
        font_size: settings.get(CaptionSettings::font_size).unwrap_or(default_font_size).max(1.0),
        fill: fill.unwrap_or_else(|| theme.choose_foreground(background)),
        background,
        gradients: [CaptionSettings::fill, CaptionSettings::background]
            .map(|key| settings.value(key).and_then(Value::as_gradient).cloned()),
        font: get_text(&settings, CaptionSettings::font).or(theme_font),
        span,
    })
}
