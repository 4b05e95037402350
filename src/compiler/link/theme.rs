//! Derives the theme from the stage's `theme` and `background`.

use std::sync::Arc;

use super::{Linker, read_record_settings};
use crate::base::colour::Colour;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::symbol::Symbol;
use crate::base::theme::Theme;
use crate::compiler::ir::Manifest;
use crate::compiler::reporter::Reporter;
use crate::schema::settings::{StageSettings, ThemeSettings};
use crate::schema::{self, Optional, PropertyKey, PropertyValues, types};
use crate::value::{Items, Record, Value};

const TITLE_SCALE: f64 = 1.6;

impl Linker {
    /// Sets the stage's theme, and returns the stage's settings.
    ///
    /// The settings may read `theme`, so they are evaluated in steps: the theme's record sees its
    /// base, `background` sees that record, and the others see the result.
    pub(super) fn link_theme(
        &mut self,
        manifest: &Manifest,
        reporter: &mut Reporter,
    ) -> Result<PropertyValues> {
        let defaults = PropertyValues::new(schema::THEME, &[], [])?;
        let stage = self.evaluate_stage(manifest, Theme::LIGHT, &defaults)?;
        let declared = read_theme_settings(&stage)?;
        let name =
            manifest.theme_override.map_or(declared.get(ThemeSettings::base), Symbol::as_str);
        let base = Theme::from_name(name).unwrap_or_default();
        let is_default = stage.span(StageSettings::theme).is_none() && base == Theme::LIGHT;
        if is_default && stage.span(StageSettings::background).is_none() {
            return Ok(stage);
        }

        let stage = self.evaluate_stage(manifest, base.clone(), &defaults)?;
        let settings = match manifest.theme_override {
            Some(_) => defaults,
            None => read_theme_settings(&stage)?,
        };
        let theme = build_theme(base.clone(), &settings, None)?;
        let stage = self.evaluate_stage(manifest, theme, &settings)?;
        let background = stage.get(StageSettings::background);
        let theme = build_theme(base.clone(), &settings, background)?;
        self.program.stage.background_gradient =
            settings.value(ThemeSettings::background).and_then(Value::as_gradient).cloned();
        if manifest.theme_override.is_some()
            && theme.background.is_dark() != base.background.is_dark()
        {
            let message = format!(
                "this background hides `--theme {name}`, whose colours would be illegible on it"
            );
            let warning = Diagnostic::warning(DiagnosticCode::InvalidValue, message)
                .at(stage.span(StageSettings::background).unwrap_or_default());
            reporter.report(
                warning.help("write it as `theme: { background: … }`, which `--theme` replaces"),
            );
        }
        self.evaluate_stage(manifest, theme, &settings)
    }

    /// Evaluates the stage's settings with `theme` in effect. `settings` are that theme's.
    fn evaluate_stage(
        &mut self,
        manifest: &Manifest,
        theme: Theme,
        settings: &PropertyValues,
    ) -> Result<PropertyValues> {
        let inherited = [
            ThemeSettings::font.id(),
            ThemeSettings::font_size.id(),
            ThemeSettings::thickness.id(),
        ];
        let read_entry = |id| Some((id, settings.value(id)?.clone(), settings.span(id)?));
        let stage = &mut self.program.stage;
        stage.theme_style = inherited.into_iter().filter_map(read_entry).collect();
        stage.theme_record = build_record(&theme, settings);
        stage.theme = theme;
        // A cached constant may have read the previous theme.
        self.program.constants.iter_mut().flatten().for_each(|cached| drop(cached.take()));
        self.evaluate_settings(&manifest.stage, schema::STAGE, &[])
    }
}

/// The settings in the stage's `theme`. A name stands for `{ base: name }`.
fn read_theme_settings(stage: &PropertyValues) -> Result<PropertyValues> {
    let span = stage.span(StageSettings::theme).unwrap_or_default();
    let settings = match stage.value(StageSettings::theme) {
        Some(Value::Record(record)) => read_record_settings(record, schema::THEME, "theme", span)?,
        name => {
            PropertyValues::new(schema::THEME, &[(ThemeSettings::base.info, span)], name.cloned())?
        }
    };
    for size in schema::THEME {
        if matches!(settings.value(size.id), Some(&Value::Number(number)) if number < 0.0) {
            let message = format!("the theme's `{}` cannot be negative", size.name());
            return Err(
                size.add_help(Diagnostic::error(DiagnosticCode::InvalidValue, message).at(span))
            );
        }
    }
    Ok(settings)
}

/// `base` on the stage's or the settings' background, with the colours that `settings` give.
fn build_theme(
    base: Theme,
    settings: &PropertyValues,
    stage_background: Option<Colour>,
) -> Result<Theme> {
    let backgrounds = [stage_background, settings.get(ThemeSettings::background)];
    let background = backgrounds.into_iter().flatten().find(|colour| colour.alpha() > 0.0);
    let mut theme = match background {
        Some(background) => base.with_background(background.with_alpha(1.0)),
        None => base,
    };
    for (key, colour) in list_colours(&mut theme) {
        *colour = settings.get(key).unwrap_or(*colour);
    }
    if let Some(palette) = settings.get(ThemeSettings::palette) {
        let span = settings.span(ThemeSettings::palette).unwrap_or_default();
        theme.palette = read_palette(palette).map_err(|error| error.at(span))?.into();
    }
    Ok(theme)
}

fn read_palette(palette: &Value) -> Result<Vec<Colour>> {
    match palette {
        Value::List(colours) if !colours.is_empty() => {
            colours.iter().map(Value::as_colour).collect()
        }
        _ => Err(Diagnostic::error(
            DiagnosticCode::Type,
            "`palette` is a list of one or more colours",
        )
        .help("write `palette: [teal, orange, purple]`")),
    }
}

/// The colours other than the background and the palette, each with its setting.
fn list_colours(theme: &mut Theme) -> [(PropertyKey<types::Paint, Optional>, &mut Colour); 8] {
    [
        (ThemeSettings::foreground, &mut theme.foreground),
        (ThemeSettings::muted, &mut theme.muted),
        (ThemeSettings::surface, &mut theme.surface),
        (ThemeSettings::primary, &mut theme.primary),
        (ThemeSettings::secondary, &mut theme.secondary),
        (ThemeSettings::accent, &mut theme.accent),
        (ThemeSettings::success, &mut theme.success),
        (ThemeSettings::error, &mut theme.error),
    ]
}

/// The value of `theme` in a scene.
fn build_record(theme: &Theme, settings: &PropertyValues) -> Value {
    let font_size = settings.get(ThemeSettings::font_size);
    let title_size =
        settings.get(ThemeSettings::title_size).unwrap_or((TITLE_SCALE * font_size).round());
    let mut fields = vec![("background", Value::from(theme.background))];
    fields.extend(
        list_colours(&mut theme.clone()).map(|(key, colour)| (key.name(), (*colour).into())),
    );
    fields.extend([
        ("palette", Value::list(theme.palette.iter().map(|&colour| colour.into()).collect())),
        ("font", settings.value(ThemeSettings::font).cloned().unwrap_or_default()),
        ("font_size", font_size.into()),
        ("title_size", title_size.into()),
        ("spacing", settings.get(ThemeSettings::spacing).into()),
        ("thickness", settings.get(ThemeSettings::thickness).into()),
    ]);
    let (names, values): (Vec<_>, _) =
        fields.into_iter().map(|(name, value)| (Symbol::new(name), value)).unzip();
    Value::Record(Arc::new(Record { names: names.into(), values: Items(values) }))
}
