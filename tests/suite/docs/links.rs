//! Links between the pages.

use std::fs;

use super::read_pages;

#[test]
fn links_lead_to_files_and_headings_that_exist() {
    let mut broken = Vec::new();
    for (page, text) in read_pages() {
        let prose = text.split("```").step_by(2).flat_map(|part| part.split('`').step_by(2));
        let targets = prose.flat_map(|part| part.split("](").skip(1));
        for target in targets.filter_map(|rest| Some(rest.split_once(')')?.0)) {
            let (file, heading) = target.split_once('#').unwrap_or((target, ""));
            let path = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_heading =
                |text: String| text.lines().filter_map(get_heading_anchor).any(|it| it == heading);
            let is_found = path.exists()
                && (heading.is_empty() || fs::read_to_string(&path).is_ok_and(has_heading));
            if !is_found && !target.contains("://") {
                broken.push(format!("{}: {target}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

/// What a link calls this line, if it is a heading.
fn get_heading_anchor(line: &str) -> Option<String> {
    let words = line.strip_prefix('#')?.trim_start_matches('#').trim().to_lowercase();
    Some(words.replace(' ', "-").replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), ""))
}
