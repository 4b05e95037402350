//! The editors' grammars, each run by its real engine and compared with Canal's own parser.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use super::{get_project_path, parse, scenes_under};

/// A program that `scripts/setup` has installed into `target/tools`, or else found on the `PATH`.
fn find_tool(name: &str) -> Command {
    let installed = get_project_path("target/tools/bin").join(name);
    Command::new(if installed.exists() { installed } else { name.into() })
}

/// Runs `command`, asserts that it succeeds, and returns its standard output and standard error.
#[track_caller]
fn run_command(command: &mut Command) -> [String; 2] {
    let output = command.output().unwrap_or_else(|error| {
        panic!("cannot run {:?}: {error}; scripts/setup installs it", command.get_program())
    });
    let [stdout, stderr] = [output.stdout, output.stderr].map(String::from_utf8_lossy_owned);
    assert_eq!(output.status.code(), Some(0), "{stderr}{}", stdout.lines().last().unwrap_or(""));
    [stdout, stderr]
}

struct Sample {
    path: PathBuf,
    text: String,
    /// The tree as `Debug` prints it, in which to look for any kind of node.
    tree: String,
}

/// Every `.scene` file in the project that has no syntax error.
fn load_samples() -> Vec<Sample> {
    let valid = |(path, text): (PathBuf, String)| {
        let parsed = parse(&text);
        parsed.diagnostics.is_empty().then(|| Sample {
            path,
            tree: format!("{:?}", parsed.items),
            text,
        })
    };
    scenes_under(".").into_iter().filter_map(valid).collect()
}

impl Sample {
    /// Where each node starts whose `Debug` text starts with `kind`, if the first span in that text
    /// is the node's own.
    fn find_node_offsets(&self, kind: &str) -> Vec<usize> {
        let start = |node: &str| node.split_once("start: ")?.1.split_once(',')?.0.parse().ok();
        self.tree.split(kind).skip(1).map(|node| start(node).unwrap()).collect()
    }

    fn position(&self, offset: usize) -> Value {
        let before = &self.text[..offset];
        let in_line = before.rsplit('\n').next().unwrap();
        let (line, utf16) = (before.matches('\n').count() + 1, in_line.encode_utf16().count());
        json!({ "line": line, "byte": in_line.len(), "utf16": utf16 })
    }
}

/// Checks the highlighting of each number, colour, reserved constant, `let` and empty text.
/// `highlight` reads `positions.json` in its directory and returns a scope per position. `names`
/// has the expected scope prefixes, and last that of a raw text, whose values are plain text.
fn check_highlighter(names: [&str; 5], highlight: impl Fn(&Path) -> String) {
    let [number, constant, keyword, text, raw] = names;
    let kinds = [
        ("kind: Number(", number),
        ("kind: Colour(", number),
        ("kind: Bool(", constant),
        ("kind: Text([])", text),
    ];
    let (mut requests, mut expected) = (Vec::new(), Vec::new());
    for sample in load_samples() {
        let mut probes: Vec<_> = kinds
            .iter()
            .flat_map(|&(kind, name)| {
                sample.find_node_offsets(kind).into_iter().map(move |at| (at, name))
            })
            .collect();
        let before = |name: usize| sample.text[..name].trim_end().strip_suffix("let").map(str::len);
        probes.extend(
            sample
                .find_node_offsets("Let(Binding")
                .into_iter()
                .filter_map(before)
                .map(|at| (at, keyword)),
        );
        let positions: Vec<_> = probes.iter().map(|&(at, _)| sample.position(at)).collect();
        let described =
            |(position, (_, name))| (format!("{} {position}", sample.path.display()), name);
        expected.extend(positions.iter().zip(probes).map(described));
        requests.push(json!({ "file": sample.path, "positions": positions }));
    }
    let temporary = tempfile::tempdir().unwrap();
    let directory = temporary.path();
    fs::write(directory.join("positions.json"), json!(requests).to_string()).unwrap();
    let scopes = highlight(directory);
    assert_eq!(scopes.lines().count(), expected.len());
    let in_raw_text = scopes.lines().filter(|scope| scope.starts_with(raw)).count();
    assert!(in_raw_text * 20 < expected.len(), "a raw text is unterminated");
    for (scope, (position, name)) in scopes.lines().zip(expected) {
        assert!(
            scope.starts_with(name) || scope.starts_with(raw),
            "{position}: {scope}, not {name}"
        );
    }
}

#[test]
fn textmate_highlights_what_the_parser_finds() {
    let names = [
        "constant.numeric",
        "constant.language",
        "storage.type",
        "string.quoted.double",
        "string.quoted.other.raw",
    ];
    check_highlighter(names, |directory| {
        let script = get_project_path("editors/vscode/test/scopes.mts");
        let [scopes, _] =
            run_command(Command::new("node").arg(script).arg(directory.join("positions.json")));
        scopes
    });
}

#[test]
fn vim_highlights_what_the_parser_finds() {
    const SCRIPT: &str = "
        let s:scopes = []
        for s:request in json_decode(join(readfile('positions.json')))
          execute 'view' fnameescape(s:request.file)
          let s:scopes += map(s:request.positions, 'synIDattr(synID(v:val.line, v:val.byte + 1, 1), \"name\")')
        endfor
        call writefile(s:scopes, 'scopes')";
    check_highlighter(
        ["canalNumber", "canalConstant", "canalReserved", "canalText", "canalRaw"],
        |directory| {
            fs::write(directory.join("query.vim"), SCRIPT).unwrap();
            let mut nvim = find_tool("nvim");
            nvim.current_dir(directory).env("CANAL_VIM", get_project_path("editors/vim"));
            nvim.args([
                "--clean",
                "--headless",
                "-n",
                "--cmd",
                "let &rtp = $CANAL_VIM . ',' . &rtp",
            ]);
            let [_, stderr] = run_command(nvim.args(["-S", "query.vim", "-c", "qall!"]));
            assert_eq!(stderr.trim(), "");
            fs::read_to_string(directory.join("scopes")).unwrap()
        },
    );
}

#[test]
fn tree_sitter_finds_the_same_nodes_and_its_queries_run() {
    let temporary = tempfile::tempdir().unwrap();
    let directory = temporary.path();
    for name in ["grammar.js", "tree-sitter.json"] {
        fs::copy(get_project_path("editors/tree-sitter").join(name), directory.join(name)).unwrap();
    }
    let tree_sitter = |arguments: &[&str], file: Option<&Path>| {
        let mut command = find_tool("tree-sitter");
        command.current_dir(directory).env("NO_COLOR", "1").env("CFLAGS", "-O0");
        command
            .env("TREE_SITTER_LIBDIR", directory.join("lib"))
            .env("XDG_CACHE_HOME", directory.join("cache"));
        let [stdout, _] = run_command(command.args(arguments).args(file));
        stdout
    };
    tree_sitter(&["generate"], None);

    let counterparts: [(&str, &[&str]); 10] = [
        ("kind: Element(", &["element"]),
        ("kind: Narrate(", &["narrate_statement"]),
        ("kind: WaitUntil(", &["wait_until_statement"]),
        ("kind: Timed(", &["timed_statement", "show_statement", "tween_statement"]),
        ("kind: Assign {", &["assignment"]),
        ("kind: Arrow(", &["arrow"]),
        ("kind: Binary(", &["binary"]),
        ("kind: Lambda {", &["lambda"]),
        ("kind: Translated(", &["translated"]),
        ("TableRow {", &["table_row"]),
    ];
    for Sample { path, tree, .. } in load_samples() {
        let tree_sitter_tree = tree_sitter(&["parse"], Some(&path));
        // To tree-sitter, the values in a raw text are text.
        if tree.contains("as_maths: [Literal") || tree.contains("as_maths: [Value") {
            continue;
        }
        for (kind, nodes) in counterparts {
            let count: usize = nodes
                .iter()
                .map(|node| tree_sitter_tree.matches(&format!("({node} [")).count())
                .sum();
            assert_eq!(count, tree.matches(kind).count(), "{nodes:?} in {}", path.display());
        }
    }
    for (query, capture) in [("highlights", "keyword"), ("folds", "fold"), ("indents", "indent")] {
        let query = get_project_path(&format!("editors/tree-sitter/queries/{query}.scm"));
        let captures = tree_sitter(
            &["query", query.to_str().unwrap()],
            Some(&get_project_path("scenes/lock.scene")),
        );
        assert!(captures.contains(capture), "{captures}");
    }
}

#[test]
fn every_snippet_parses_as_it_is_first_inserted() {
    let snippets: Value =
        serde_json::from_str(include_str!("../../../editors/vscode/snippets.json")).unwrap();
    for (title, snippet) in snippets.as_object().unwrap() {
        let lines = snippet["body"].as_array().unwrap().iter().map(|line| line.as_str().unwrap());
        let body = lines.collect::<Vec<_>>().join("\n").replace("$0", "");
        let mut pieces = body.split("${");
        let mut text = pieces.next().unwrap().to_owned();
        text.extend(pieces.map(|piece| piece.split_once(':').unwrap().1.replacen('}', "", 1)));
        assert_eq!(parse(&text).diagnostics, [], "{title}");
    }
}
