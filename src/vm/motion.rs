//! A `motion` declaration's values, as a keyframe animation.

use super::evaluate::Evaluator;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::ease::Ease;
use crate::base::keyframes::{Blend, Change, Key, KeyframeAnimation, Pose, Repeat};
use crate::base::source::Span;
use crate::schema::settings::{KeyframeSettings, MotionSettings};
use crate::schema::{self, PropertySpans, PropertyType, PropertyValues};
use crate::value::{Motion, Value};

impl Motion {
    pub fn pose(&self, seconds: f64, evaluator: &mut Evaluator) -> Result<Pose> {
        let mut ease_error = None;
        let pose = self.animation.pose_with(seconds, |key, u| {
            evaluator
                .ease(&self.eases[key], u)
                .map_err(|error| ease_error = Some(error))
                .unwrap_or(u)
        });
        ease_error.map_or(Ok(pose), Err)
    }
}

/// The properties that a motion and its keys declare.
#[derive(Clone, Debug)]
pub struct MotionDescriptor {
    pub properties: PropertySpans,
    pub keys: Vec<KeyDescriptor>,
}

#[derive(Clone, Debug)]
pub struct KeyDescriptor {
    /// Whether its position is a percentage and not a time.
    pub is_fraction: bool,
    pub properties: PropertySpans,
    pub span: Span,
}

impl MotionDescriptor {
    /// The motion's own values come first, then each key's position and values.
    pub fn operand_count(&self) -> usize {
        self.properties.len() + self.keys.iter().map(|key| 1 + key.properties.len()).sum::<usize>()
    }

    pub fn build(&self, operands: &[Value]) -> Result<Motion> {
        let mut values = operands.iter().cloned();
        let motion = PropertyValues::new(schema::MOTION, &self.properties, values.by_ref())?;
        let mut evaluated_keys = Vec::new();
        for descriptor in &self.keys {
            let at = PropertyType::Time.coerce(values.next().unwrap_or_default());
            let at = at.map_err(|error| error.at(descriptor.span))?.as_number()?;
            let properties =
                PropertyValues::new(schema::MOTION_KEY, &descriptor.properties, values.by_ref())?;
            evaluated_keys.push((descriptor, at, properties));
        }
        let times = evaluated_keys
            .iter()
            .filter(|(descriptor, ..)| !descriptor.is_fraction)
            .map(|(_, at, _)| *at);
        let latest = times.reduce(f64::max).filter(|&latest| latest > 0.0);
        let duration = motion.get(MotionSettings::duration).or(latest).unwrap_or(1.0);

        let (mut keys, mut eases) = (Vec::new(), Vec::new());
        for (descriptor, at, properties) in &evaluated_keys {
            let blend =
                properties.get(KeyframeSettings::blend).or(motion.get(MotionSettings::blend));
            keys.push(Key {
                at: if descriptor.is_fraction || *at == 0.0 { *at } else { at / duration },
                change: build_change(properties)?,
                pivot: properties.get(KeyframeSettings::pivot).map(|pivot| pivot.truncate()),
                blend: blend
                    .map(|blend| if blend == "parts" { Blend::Parts } else { Blend::Matrix }),
                ease: Ease::Linear,
            });
            let ease = properties.get(KeyframeSettings::ease);
            eases.push(ease.unwrap_or(motion.get(MotionSettings::ease)).clone());
        }
        let animation = KeyframeAnimation::new(duration, keys).map_err(|key_error| {
            let error = Diagnostic::error(DiagnosticCode::InvalidValue, key_error.message)
                .help(key_error.help);
            match self.keys.get(key_error.key) {
                Some(key) => error.at(key.span),
                None => error,
            }
        })?;
        let repeat =
            motion.get(MotionSettings::repeat).as_number().map_or(Repeat::Forever, Repeat::Times);
        Ok(Motion {
            animation: animation.repeated(repeat, motion.get(MotionSettings::restart)),
            eases,
        })
    }
}

fn build_change(key: &PropertyValues) -> Result<Change> {
    let (scale, rotate, translate) =
        (KeyframeSettings::scale, KeyframeSettings::rotate, KeyframeSettings::translate);
    let Some(matrix) = key.get(KeyframeSettings::matrix) else {
        return Ok(Change::Parts {
            scale: key.get(scale),
            angle: key.get(rotate),
            translation: key.get(translate),
        });
    };
    match key.span(scale).or(key.span(rotate)).or(key.span(translate)) {
        Some(part) => Err(Diagnostic::error(
            DiagnosticCode::Semantic,
            "a key has either a `matrix` or parts, not both",
        )
        .at(part)
        .help("multiply this into the matrix with `affine(scale, angle, translation)`")),
        None => Ok(Change::Matrix(matrix)),
    }
}
