//! The keyword lists in `grammar/scene.pest` and in the editors' grammars, against the table.
//! `scripts/update-golden` rewrites any list that differs.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::fs;

use super::get_project_path;
use crate::syntax::keywords::{KEYWORDS, Keyword, Role, Scope, find_keyword, words_in};

type Words = BTreeSet<&'static str>;

/// The text before a list, which occurs once in the file; the text after it; and its words.
type List = (&'static str, &'static str, Words);

fn select_words(predicate: impl Fn(&Keyword) -> bool) -> Words {
    KEYWORDS.iter().filter(|keyword| predicate(keyword)).map(|keyword| keyword.word).collect()
}

fn reserved_words() -> Words {
    select_words(|keyword| keyword.is_reserved)
}

fn with_role(role: Role) -> Words {
    select_words(|keyword| keyword.role == role)
}

/// The keywords that start an entry in `scopes` and are not reserved.
fn contextual_words(scopes: &[Scope]) -> Words {
    &Words::from_iter(words_in(scopes)) - &reserved_words()
}

/// The contextual keywords that start any entry other than a statement.
fn declaration_words() -> Words {
    &contextual_words(Scope::DECLARATIONS) | &contextual_words(&[Scope::Motion, Scope::Machine])
}

/// The contextual keywords that follow an operand. `live` is matched together with `say`.
fn clause_words() -> Words {
    &(&with_role(Role::Clause) - &reserved_words()) - &Words::from(["live"])
}

/// Compares each of `lists` in `file` with its words. `format` joins the words of a stale list.
#[track_caller]
fn check_lists<const N: usize>(file: &str, format: fn(&[&str]) -> String, lists: [List; N]) {
    let path = get_project_path(file);
    let mut text = fs::read_to_string(&path).unwrap();
    for (prefix, suffix, expected) in lists {
        assert_eq!(text.matches(prefix).count(), 1, "occurrences of `{prefix}` in {file}");
        let start = text.find(prefix).unwrap() + prefix.len();
        let range = start..start + text[start..].find(suffix).unwrap();
        let words = text[range.clone()].split(|c: char| !c.is_alphanumeric() && c != '_');
        let actual = BTreeSet::from_iter(words.filter(|word| !word.is_empty()));
        if actual != expected && std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
            // Longest first, because a PEG's ordered choice commits to a matching prefix.
            let mut words = Vec::from_iter(expected);
            words.sort_by_key(|word| Reverse(word.len()));
            text.replace_range(range, &format(&words));
            fs::write(&path, &text).unwrap();
        } else {
            assert_eq!(actual, expected, "after `{prefix}` in {file}; run scripts/update-golden");
        }
    }
}

fn join_quoted(words: &[&str], separator: &str) -> String {
    Vec::from_iter(words.iter().map(|word| format!("\"{word}\""))).join(separator)
}

#[test]
fn golden_lists_in_the_pest_grammar_match_the_table() {
    let lists = [
        ("\nreserved = _{\n    (", ")", reserved_words()),
        ("\nitem_word = _{\n    (", ")", contextual_words(Scope::DECLARATIONS)),
        ("\nmachine_word = _{\n    (", ")", contextual_words(&[Scope::Machine])),
        ("\nstatement_word = _{\n    (", ")", contextual_words(Scope::COMMANDS)),
    ];
    check_lists("grammar/scene.pest", |words| join_quoted(words, " | "), lists);
}

#[test]
fn golden_lists_in_the_tree_sitter_grammar_match_the_table() {
    let lists = [
        ("ITEM_WORDS = [", "]", contextual_words(Scope::DECLARATIONS)),
        ("MACHINE_WORDS = [", "]", contextual_words(&[Scope::Machine])),
        ("STATEMENT_WORDS = [", "]", contextual_words(Scope::COMMANDS)),
        ("constant: () => choice(", ")", with_role(Role::Constant)),
    ];
    check_lists("editors/tree-sitter/grammar.js", |words| join_quoted(words, ", "), lists);

    let keywords = select_words(|keyword| !matches!(keyword.role, Role::Operator | Role::Constant));
    let lists =
        [("; Keywords\n[", "]", keywords), ("; Word operators\n[", "]", with_role(Role::Operator))];
    let file = "editors/tree-sitter/queries/highlights.scm";
    check_lists(file, |words| join_quoted(words, " "), lists);
}

#[test]
fn golden_lists_in_the_textmate_grammar_match_the_table() {
    let storage = &Words::from_iter(words_in(Scope::DECLARATIONS)) & &reserved_words();
    let (operators, constants) = (with_role(Role::Operator), with_role(Role::Constant));
    let control = &(&(&reserved_words() - &storage) - &operators) - &constants;
    let with_own_pattern = ["component", "machine", "act", "scene", "motion", "at", "table"];
    let lists = [
        (r"table(?!\\s*\\{)|", ")", &declaration_words() - &with_own_pattern.into()),
        (r"try\\s+send|", ")", contextual_words(Scope::COMMANDS)),
        (r"%]\\s)(?:", ")", clause_words()),
        ("\"storage.type.canal\",\n          \"match\": \"\\\\b(?:", ")", storage),
        ("\"keyword.control.canal\",\n          \"match\": \"\\\\b(?:", ")", control),
        ("\"keyword.operator.word.canal\",\n          \"match\": \"\\\\b(?:", ")", operators),
        ("(?:inf|", ")", constants),
    ];
    check_lists("editors/vscode/syntaxes/canal.tmLanguage.json", |words| words.join("|"), lists);
}

#[test]
fn golden_lists_in_the_vim_syntax_match_the_table() {
    let lists = [
        ("keyword canalReserved ", "\n", &reserved_words() - &with_role(Role::Constant)),
        ("keyword canalConstant inf ", "\n", with_role(Role::Constant)),
        ("s:declarations = '", "'", declaration_words()),
        ("s:statements = '", "'", contextual_words(Scope::COMMANDS)),
        ("s:clauses = '", "'", clause_words()),
    ];
    check_lists("editors/vim/syntax/canal.vim", |words| words.join(" "), lists);
}

#[test]
fn the_table_has_exactly_the_words_of_the_pest_grammar() {
    let grammar = include_str!("../../../grammar/scene.pest");
    let rules = grammar.lines().filter(|line| !line.starts_with("//"));
    let is_word = |text: &&str| text.len() > 1 && text.bytes().all(|b| b.is_ascii_lowercase());
    let literals = BTreeSet::from_iter(rules.flat_map(|line| line.split('"')).filter(is_word));
    assert_eq!(literals, select_words(|_| true));
    assert_eq!(literals.len(), KEYWORDS.len(), "a keyword has two rows");
}

#[test]
fn each_row_is_consistent() {
    for keyword in KEYWORDS {
        let required = keyword.required_clause.map(|clause| clause.word);
        for clause in keyword.clauses.iter().copied().chain(required) {
            assert!(find_keyword(clause).is_some(), "`{clause}` of `{}`", keyword.word);
        }
        if let Role::Entry(forms) = keyword.role {
            forms.iter().for_each(|form| assert!(form.usage.starts_with(keyword.word)));
        }
    }
}
