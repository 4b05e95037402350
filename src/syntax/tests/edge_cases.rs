//! Unusual encodings, deep nesting, multiple errors and incomplete input.

use crate::base::limits::{NESTING, SOURCE_BYTES};
use crate::base::source::FileId;
use crate::syntax::keywords::KEYWORDS;
use crate::syntax::tree::Expr;
use crate::syntax::{decode, parse_expression};

use super::{parse, scenes_under, tree_of, tree_printer};

/// Each error's message and the text under it.
fn collect_errors(text: &str) -> Vec<(String, &str)> {
    let diagnostics = parse(text).diagnostics;
    diagnostics.iter().map(|it| (it.message.clone(), &text[it.span.unwrap().bytes()])).collect()
}

#[test]
fn line_endings_bom_tabs_and_normalisation_do_not_change_the_tree() {
    for (_, clean) in scenes_under("tests/golden/parses") {
        let messy = format!("\u{feff}{}", clean.trim_end().replace('\n', "\r\n"));
        let (text, error) = decode(FileId(0), messy.as_bytes());
        assert_eq!((tree_of(&text), error), (tree_of(&clean), None));
    }
    assert_eq!(tree_of("\tlet\tcafe\u{301}\t=\te\u{301}"), "Let café = é\n");
}

#[test]
fn a_file_that_is_not_utf8_is_refused_at_the_first_bad_byte() {
    let (text, error) = decode(FileId(0), b"let caf\xe9 = 1");
    let error = error.unwrap();
    assert!(error.message.contains("not UTF-8") && error.message.contains("0xE9"));
    assert_eq!((error.span.unwrap().bytes(), text.as_str()), (7..10, "let caf\u{fffd} = 1"));
    assert!(decode(FileId(0), b"\xff\xfel\0").1.unwrap().help.as_ref().unwrap().contains("UTF-16"));
}

#[test]
fn a_file_past_the_size_limit_is_refused() {
    let spaces = " ".repeat(SOURCE_BYTES + 1);
    assert!(collect_errors(&spaces)[0].0.contains("32 MiB"));
    assert!(decode(FileId(0), spaces.as_bytes()).1.unwrap().message.contains("32 MiB"));
}

/// Nestable constructs: the prefix, the opener, the innermost operand and the closer.
const NESTED_CONSTRUCTS: [[&str; 4]; 19] = [
    ["let x = ", "(", "1", ")"],
    ["let x = ", "[", "1", "]"],
    ["let x = ", "[1: ", "1", "]"],
    ["let x = ", "f(", "1", ")"],
    ["let x = ", "{ a: ", "1", " }"],
    ["let x = ", "\"{", "1", "} \""],
    ["let x = ", "\"`\\val{", "1", "}`\""],
    ["let x = ", "if ", "a", " then b else c"],
    ["let x = ", "if a then b else ", "c", ""],
    ["let x = ", "match ", "a", " { _: 1 }"],
    ["let x = ", "match a { _: ", "a", " }"],
    ["let x = ", "-", "1", ""],
    ["let x = ", "x => ", "1", ""],
    ["let x = ", "2^", "1", ""],
    ["let x = ", "", "1", " + 1"],
    ["let x = ", "", "a", ".b"],
    ["let x = ", "", "a", "[0]"],
    ["", "group { ", "", "}"],
    ["", "if a { ", "", "}"],
];

fn build_nested([first, open, core, close]: [&str; 4], depth: usize) -> String {
    format!("{first}{}{core}{}", open.repeat(depth), close.repeat(depth))
}

#[test]
fn nesting_works_up_to_the_limit_on_a_small_stack_and_no_further() {
    let check = || {
        for shape in NESTED_CONSTRUCTS {
            assert_eq!(collect_errors(&build_nested(shape, NESTING)), [], "{shape:?}");
            let text = build_nested(shape, NESTING + 1);
            assert!(collect_errors(&text)[0].0.contains("limit of 200"), "{shape:?}");
        }
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(check).unwrap().join().unwrap();
}

#[test]
fn huge_nests_and_chains_give_the_limits_error_once() {
    for (shape, depth) in [(0, 100_000), (5, 1000), (7, 1000), (14, 100_000), (17, 1000)] {
        let text = build_nested(NESTED_CONSTRUCTS[shape], depth);
        let errors = collect_errors(&text);
        assert!(
            matches!(&errors[..], [(message, _)] if message.contains("limit of 200")),
            "{shape}"
        );
    }
}

#[test]
fn chains_inside_chains_count_together() {
    let chain = " + 1".repeat(150);
    assert!(collect_errors(&format!("let x = (1{chain}){chain}"))[0].0.contains("limit of 200"));
    assert_eq!(collect_errors(&format!("let x = [1{chain}, 1{chain}]")), []);
}

/// With backtracking, each of these would take 2⁶⁰ steps.
#[test]
fn a_deeply_nested_error_is_found_without_backtracking() {
    for [first, open, _, close] in NESTED_CONSTRUCTS {
        assert_ne!(collect_errors(&build_nested([first, open, "@", close], 60)), [], "{open}");
        assert_ne!(collect_errors(&build_nested([first, open, "@", ""], 60)), [], "{open}");
    }
}

#[test]
fn three_invalid_entries_give_three_errors() {
    let text = "let a = 1 +\nfn f(x = 2\nscene s { at = 3 }\nlet b = 2";
    let source_texts: Vec<_> =
        collect_errors(text).into_iter().map(|(_, source_text)| source_text).collect();
    assert_eq!(source_texts, ["+", "(", "="]);
    assert_eq!(tree_printer::items(&parse(text).items), "Broken a\nBroken f\nScene s\nLet b = 2\n");
}

#[test]
fn a_quick_fix_corrects_the_expression() {
    let cases = [
        ("a&&b", "a and b"),
        ("!a", "not a"),
        ("“it’s” + b", "\"it’s\" + b"),
        ("'a'", "\"a\""),
        ("2sec", "2s"),
        ("(1, 2", "(1, 2)"),
        ("1\u{a0}+ 2", "1 + 2"),
    ];
    for (invalid, expected) in cases {
        let fix = parse_expression(FileId(0), invalid).unwrap_err().fix.clone().unwrap();
        let mut fixed = invalid.to_owned();
        fixed.replace_range(fix.span.bytes(), &fix.replacement);
        assert_eq!(fixed, expected);
    }
}

#[test]
fn errors_beyond_the_limit_are_truncated() {
    let errors = parse(&"@\n".repeat(500)).diagnostics;
    assert_eq!(errors.len(), 101);
    assert!(errors[100].message.contains("more errors"));
}

#[test]
fn the_label_is_on_the_right_character_after_an_emoji_and_at_the_end() {
    assert_eq!(collect_errors("let a = \"😀\" @")[0].1, "@");
    assert_eq!(collect_errors("let a = 😀")[0].1, "😀");
    assert_eq!(collect_errors("let é =")[0].1, "=");
    assert_eq!(collect_errors("let é\r\n")[0].1, "é");
}

#[test]
fn truncation_or_deletion_anywhere_gives_errors_with_non_empty_spans() {
    for (_, text) in scenes_under("tests/golden/parses") {
        for (at, character) in text.char_indices().step_by(23) {
            let with_deletion = format!("{}{}", &text[..at], &text[at + character.len_utf8()..]);
            for damaged in [&text[..at], &with_deletion] {
                assert!(
                    collect_errors(damaged).iter().all(|(_, source_text)| !source_text.is_empty()),
                    "{damaged}"
                );
            }
        }
    }
}

#[test]
fn the_reserved_words_are_those_of_the_grammar() {
    for word in KEYWORDS.iter().filter(|it| it.is_reserved).map(|it| it.word) {
        assert!(collect_errors(&format!("let {word} = 1"))[0].0.contains("reserved"), "{word}");
        assert_eq!(tree_of(&format!("let {word}s = {word}_")), format!("Let {word}s = {word}_\n"));
    }
}

#[test]
fn for_each_child_visits_subexpressions_with_their_spans() {
    let children = |text: &'static str| {
        let mut found = Vec::new();
        let expr: Expr = parse_expression(FileId(0), text).unwrap();
        expr.for_each_child(&mut |child| found.push(&text[child.span.bytes()]));
        found
    };
    assert_eq!(children("(a + b) * c\n - d"), ["(a + b) * c", "d"]);
    assert_eq!(children("[k: v for k in ks if ok]"), ["k", "v", "ks", "ok"]);
    assert_eq!(children(r#""{a} `\val{b.c:.2}`""#), ["a", "b.c"]);
    assert_eq!(children("`\n  x\n  \\val{y}`"), ["y"]);
    assert_eq!(children("match s { 1: a, _: b }"), ["s", "1", "a", "b"]);
    for bad in ["", "1 2", "1, 2", "1; 2", "1 }", "1\nx"] {
        assert!(parse_expression(FileId(0), bad).is_err(), "{bad}");
    }
}
