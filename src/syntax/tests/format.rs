//! The formatter.

use crate::syntax::format;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

use super::golden::check_golden;
use super::{parse, scenes_under, tree_of};

#[test]
fn unformatted_files_match_their_golden_text() {
    for (path, text) in scenes_under("tests/golden/formats") {
        check_golden(&path, &format(&text).unwrap());
    }
}

#[test]
fn the_gallery_is_formatted() {
    for (path, text) in scenes_under("scenes") {
        assert!(format(&text).unwrap() == text, "run `canal fmt {}`", path.display());
    }
}

#[test]
fn indentation_and_spacing_are_normalised() {
    let lock = include_str!("../../../scenes/lock.scene");
    let unformatted = lock.lines().map(|line| line.trim().replace(": (", "  :(") + " \n");
    assert_eq!(format(&unformatted.collect::<String>()).unwrap(), lock);
}

#[test]
fn a_file_keeps_its_kind_of_line_end_and_ends_in_one() {
    assert_eq!(format("let a=1 // b\r\nlet c=2").unwrap(), "let a = 1 // b\r\nlet c = 2\r\n");
    assert_eq!(format(" \n;\n").unwrap(), "");
}

/// Fragments to insert at token boundaries. `N` becomes a number that identifies the comment.
const NOISE: [&str; 10] =
    [" ", "\t", "\n", "\n\n\n", "\r\n", ",", ";", " /* <N> */", " // <N>\n", "\n/* <N>\n */"];

/// The text with those of the edits that leave it valid, though perhaps with another meaning.
/// An edit without noise deletes whitespace.
fn apply_edits(mut text: String, edits: &[(Index, Option<&str>)]) -> String {
    for (number, (index, noise)) in edits.iter().enumerate() {
        let from = text.floor_char_boundary(index.index(text.len()));
        let Some(at) = text[from..].find([' ', '\n', ',', '(', ')', ']']) else { continue };
        let (before, after) = text.split_at(from + at);
        let edited = match noise {
            Some(noise) => [before, &noise.replace('N', &number.to_string()), after].concat(),
            None => [before, after.trim_start()].concat(),
        };
        if parse(&edited).diagnostics.is_empty() {
            text = edited;
        }
    }
    text
}

fn numbered_comments(text: &str) -> Vec<u32> {
    text.split('<').filter_map(|after| after.split_once('>')?.0.parse().ok()).collect()
}

fn load_samples() -> Vec<String> {
    let files = [scenes_under("tests/golden/parses"), scenes_under("tests/golden/formats")];
    files.concat().into_iter().map(|(_, text)| text).collect()
}

proptest! {
    #![proptest_config(Config {
        cases: 60, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default()
    })]

    #[test]
    fn formatting_keeps_the_tree_and_the_comments_and_is_stable(
        text in select(load_samples()),
        edits in prop::collection::vec((any::<Index>(), prop::option::weighted(0.8, select(&NOISE[..]))), 0..40),
    ) {
        let text = apply_edits(text, &edits);
        let formatted = format(&text).unwrap();
        prop_assert_eq!(tree_of(&formatted), tree_of(&text));
        prop_assert_eq!(numbered_comments(&formatted), numbered_comments(&text));
        prop_assert_eq!(format(&formatted).unwrap(), formatted);
    }
}
