//! Evaluates CSS colour functions, including relative colours, with which Mermaid picks contrasts.

use color::{ColorSpaceTag, DynamicColor, HueDirection};

use super::css::split_top_level;

pub const COLOUR_FUNCTIONS: [&str; 11] =
    ["rgb", "rgba", "hsl", "hsla", "hwb", "lab", "lch", "oklab", "oklch", "color", "color-mix"];
const MAX_EXPRESSION_DEPTH: usize = 32;

type Channels = [(String, f32)];

/// `name` is one of [`COLOUR_FUNCTIONS`]. `arguments` has no variables or nested colour functions.
pub fn evaluate_colour(name: &str, arguments: &str) -> Option<DynamicColor> {
    if name == "color-mix" {
        return mix_colours(arguments);
    }
    let mut tokens = Vec::from_iter(split_top_level(arguments, b' ').filter(|it| !it.is_empty()));
    let mut channels = Vec::new();
    if let ["from", origin, first, ..] = tokens[..] {
        let (space, names, scale) = match name {
            "rgb" | "rgba" => ("srgb", "rgb", 255.0),
            "color" => (first, if first.starts_with("xyz") { "xyz" } else { "rgb" }, 1.0),
            "hsla" => ("hsl", "hsl", 1.0),
            _ => (name, name.trim_start_matches("ok"), 1.0),
        };
        let components = color::parse_color(origin).ok()?.convert(space.parse().ok()?).components;
        channels.extend(names.chars().map(String::from).zip(components.map(|it| it * scale)));
        channels.push(("alpha".into(), components[3]));
        if !tokens.contains(&"/") {
            tokens.extend(["/", "alpha"]);
        }
        tokens.drain(..2);
    }
    let evaluated = tokens.into_iter().map(|token| {
        evaluate_expression(token, &channels, 0).map_or_else(|| token.into(), |it| it.to_string())
    });
    color::parse_color(&format!("{name}({})", Vec::from_iter(evaluated).join(" "))).ok()
}

/// Evaluates unitless arithmetic with `calc`, `min`, `max` and `clamp`.
fn evaluate_expression(text: &str, channels: &Channels, depth: usize) -> Option<f32> {
    let text = (depth < MAX_EXPRESSION_DEPTH).then(|| text.trim())?;
    let evaluate = |operand: &str| evaluate_expression(operand, channels, depth + 1);
    // CSS requires spaces around `+` and `-`.
    let words = Vec::from_iter(split_top_level(text, b' '));
    if let Some(index) = words.iter().rposition(|word| matches!(*word, "+" | "-")) {
        let (left, right) = (words[..index].join(" "), words[index + 1..].join(" "));
        let sign = if words[index] == "+" { 1.0 } else { -1.0 };
        return Some(evaluate(&left)? + sign * evaluate(&right)?);
    }
    for operator in *b"*/" {
        if let [first, rest @ ..] = &Vec::from_iter(split_top_level(text, operator))[..]
            && !rest.is_empty()
        {
            return rest.iter().try_fold(evaluate(first)?, |result, operand| {
                evaluate(operand).map(|it| if operator == b'*' { result * it } else { result / it })
            });
        }
    }
    let Some((name, arguments)) = text.strip_suffix(')').and_then(|it| it.split_once('(')) else {
        let channel = channels.iter().find(|(name, _)| name == text);
        return channel.map(|&(_, value)| value).or_else(|| text.parse().ok());
    };
    let values: Option<Vec<_>> = split_top_level(arguments, b',').map(evaluate).collect();
    match (name, &values?[..]) {
        ("" | "calc", &[value]) => Some(value),
        ("clamp", &[low, value, high]) => Some(value.min(high).max(low)),
        ("min", values) => values.iter().copied().reduce(f32::min),
        ("max", values) => values.iter().copied().reduce(f32::max),
        _ => None,
    }
}

/// Evaluates arguments such as `in srgb, red 30%, blue`.
fn mix_colours(arguments: &str) -> Option<DynamicColor> {
    let [space, first, second] =
        Vec::from_iter(split_top_level(arguments, b',')).try_into().ok()?;
    let space: ColorSpaceTag = space.strip_prefix("in ")?.trim().parse().ok()?;
    let parse_stop = |stop: &str| {
        let (colour, percentage) = stop.split_once(' ').unwrap_or((stop, ""));
        let weight = percentage.trim().strip_suffix('%').and_then(|it| it.parse::<f32>().ok());
        Some((color::parse_color(colour).ok()?, weight))
    };
    let ((first, first_weight), (second, second_weight)) =
        (parse_stop(first)?, parse_stop(second)?);
    let first_weight = first_weight.unwrap_or(100.0 - second_weight.unwrap_or(50.0));
    let second_weight = second_weight.unwrap_or(100.0 - first_weight);
    let total = Some(first_weight + second_weight).filter(|&total| total > 0.0)?;
    let mixed = first.interpolate(second, space, HueDirection::Shorter).eval(second_weight / total);
    Some(mixed.multiply_alpha((total / 100.0).min(1.0)))
}
