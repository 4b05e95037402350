//! `canal docs`.

use std::fs;

use super::get_project_path;
use crate::support::TempProject;

fn run_docs(name: &str) -> String {
    TempProject::new().run_canal(&["docs", name]).expect_success()
}

fn list_examples(text: &str) -> Vec<&str> {
    let blocks = text.split("\n```").skip(1).step_by(2);
    blocks.filter(|block| block.starts_with("scene")).collect()
}

fn read_page(name: &str) -> String {
    fs::read_to_string(get_project_path("docs").join(name)).unwrap()
}

#[test]
fn the_whole_language_has_every_name_and_every_example_of_the_guide() {
    let text = TempProject::new().run_canal(&["docs"]).expect_success();
    let reference = read_page("reference.md");
    for line in reference.lines() {
        if line.starts_with("### ") {
            assert!(text.contains(&format!("\n{line}\n")), "{line}");
        } else if let Some(row) = line.strip_prefix("| `") {
            let subject = row.split(" | ").next().unwrap().replace("\\|", "|");
            assert!(text.contains(&format!("`{subject}")), "{line}");
        }
    }
    let mut source_size = reference.len();
    for entry in fs::read_dir(get_project_path("docs/guide")).unwrap() {
        let page = fs::read_to_string(entry.unwrap().path()).unwrap();
        source_size += page.len();
        list_examples(&page).iter().for_each(|code| assert!(text.contains(code), "{code}"));
    }
    assert!(!text.contains(".md)") && !text.contains("|---"), "links or tables remain");
    assert_eq!(text.matches("How bold text is").count(), 1);
    assert!(text.len() < source_size, "{} bytes", text.len());
}

#[test]
fn every_element_has_an_entry_whose_example_uses_it() {
    let reference = read_page("reference.md");
    for name in reference.lines().filter_map(|it| it.strip_prefix("### `")?.strip_suffix('`')) {
        let entry = run_docs(name);
        assert!(entry.starts_with(&format!("### `{name}`\n")), "{entry}");
        let [example] = list_examples(&entry)[..] else { panic!("no single example: {entry}") };
        let pattern = regex::Regex::new(&format!(r"\b{name}( \w+)? \{{")).unwrap();
        assert!(pattern.is_match(example), "{entry}");
    }
}

#[test]
fn an_entry_has_only_what_concerns_its_name() {
    for (name, expected, unexpected) in [
        ("circle", "- `radius` = `50`: a number. Its radius.", "`corner`"),
        ("tween", "`tween x to 1 over 1s ease smooth`: Moves", "`hide a"),
        ("gcd", "- `gcd(a, b)`: The greatest", "factorial"),
        ("stage", "- `fps` = `60`", "`radius`"),
        ("radius", "### `sphere`\n", "`corner`"),
        ("sphere.radius", "- `radius` = `1`", "`50`"),
        ("circle.opacity", "- `opacity` = `1`", "`radius`"),
        ("theme.accent", "The colour of emphasis", "`primary`"),
        ("guide/text", "## Styled spans", "### `text`"),
        ("numerics", "## Statistics", "# Plots"),
        ("gradients", "radial_gradient([0: white", "## Warps"),
        ("stagger", "`stagger 0.1s` starts them", "`wait 1s`"),
        ("bounce", "the default is `smooth`", "## Captions"),
        ("inspect", "`--at TIME`", "## `canal voices`"),
    ] {
        let entry = run_docs(name);
        assert!(entry.contains(expected) && !entry.contains(unexpected), "{name}: {entry}");
    }
}

#[test]
fn an_unknown_name_gets_a_suggestion() {
    let project = TempProject::new();
    project.run_canal(&["docs", "polyilne"]).assert_failure(2, "did you mean `polyline`?");
    for name in ["", "circle.corner", "zzz"] {
        project.run_canal(&["docs", name]).assert_failure(2, "has no entry");
    }
}
