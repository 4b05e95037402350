//! Spelling suggestions.

use std::cmp::Ordering;

/// The candidate of which `name` is the likeliest typo. Ties break alphabetically, so the order of
/// `candidates` does not matter.
pub fn find_closest_match<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    const MAX_NAME_LENGTH: usize = 100;
    let length = name.chars().count();
    let lower = name.to_lowercase();
    candidates
        .into_iter()
        .filter(|&other| length <= MAX_NAME_LENGTH && other != name)
        .filter(|other| other.chars().count().abs_diff(length) <= 2)
        .filter_map(|other| Some((count_typos(&lower, &other.to_lowercase())?, other)))
        .min()
        .map(|(_, other)| other)
}

/// The edit distance from `intended` to `typed`, or `None` if typos do not explain it.
fn count_typos(typed: &str, intended: &str) -> Option<usize> {
    let distance = strsim::osa_distance(typed, intended);
    let is_typo = match distance {
        0 => true,
        1 => is_plausible_edit(&Vec::from_iter(typed.chars()), &Vec::from_iter(intended.chars())),
        // A prefix or suffix, as in `y_spacing`, makes another name.
        2 => typed.chars().count() >= 8 && !typed.contains(intended) && !intended.contains(typed),
        _ => false,
    };
    is_typo.then_some(distance)
}

/// Whether the single edit from `intended` to `typed` is a typo. Most edits of a short name give
/// an unrelated word, such as `sinh` from `sin`, or `cot` from `cos`.
fn is_plausible_edit(typed: &[char], intended: &[char]) -> bool {
    let index = typed.iter().zip(intended).take_while(|(a, b)| a == b).count();
    let is_long = typed.len() >= 6;
    let is_interior = index > 0 && index + 1 < typed.len();
    match typed.len().cmp(&intended.len()) {
        Ordering::Less => typed.len() >= 2,
        Ordering::Greater => {
            let is_doubled = index > 0 && typed[index - 1] == typed[index];
            intended.len() >= 2 && (is_long || is_interior || is_doubled || typed[index] == 's')
        }
        Ordering::Equal => {
            let is_transposed = typed[index + 1..] != intended[index + 1..];
            is_transposed
                || is_long
                || is_interior && typed.len() >= 4
                || typed.len() >= 3 && are_adjacent_keys(typed[index], intended[index])
        }
    }
}

/// Whether two letters are neighbours on a QWERTY keyboard.
fn are_adjacent_keys(first: char, second: char) -> bool {
    // Columns count half keys, because each row is offset from the one above.
    let locate_key = |letter: char| {
        let mut rows = ["qwertyuiop", "asdfghjkl", "zxcvbnm"].into_iter().enumerate();
        rows.find_map(|(row, letters)| Some((row, 2 * letters.find(letter)? + row)))
    };
    let keys = locate_key(first).zip(locate_key(second));
    keys.is_some_and(|(a, b)| a.0.abs_diff(b.0) <= 1 && a.1.abs_diff(b.1) <= 2)
}

/// Names in backticks for a message: `` `a`, `b` or `c` ``. A long list is truncated.
pub fn format_alternatives<T: std::fmt::Display>(names: impl IntoIterator<Item = T>) -> String {
    const MAX_NAMES: usize = 24;
    let mut names: Vec<_> =
        names.into_iter().take(MAX_NAMES + 1).map(|n| format!("`{n}`")).collect();
    if let Some(rest) = names.get_mut(MAX_NAMES) {
        *rest = "more".into();
    }
    match names.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} or {last}", others.join(", ")),
        _ => names.concat(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typos_match_and_unrelated_names_do_not() {
        assert_eq!(find_closest_match("raduis", ["fill", "radius"]), Some("radius"));
        assert_eq!(find_closest_match("Circle", ["circle"]), Some("circle"));
        assert_eq!(find_closest_match("x", ["y"]), None);
        assert_eq!(find_closest_match("banana", ["radius"]), None);
        for (typed, intended) in [
            ("sinn", "sin"),
            ("sim", "sin"),
            ("fil", "fill"),
            ("wiat", "wait"),
            ("thikcnes", "thickness"),
        ] {
            assert_eq!(find_closest_match(typed, [intended]), Some(intended));
        }
        for (typed, unrelated) in [
            ("sinh", "sin"),
            ("acosh", "acos"),
            ("cot", "cos"),
            ("brace", "space"),
            ("sound", "send"),
            ("y_scale", "scale"),
            ("label", "table"),
        ] {
            assert_eq!(find_closest_match(typed, [unrelated]), None, "{typed}");
        }
    }
}
