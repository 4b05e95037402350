//! Removes the comments from the files that a page embeds, because a page is published.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::photo_metadata::strip_photo_metadata;
use crate::base::source::Sources;
use crate::syntax;

/// Strips the `sources`, translation files and images among `files`, which are keyed by path.
pub fn strip_comments(files: &mut BTreeMap<String, Arc<[u8]>>, sources: &Sources) {
    let source_paths = BTreeSet::from_iter(sources.iter().map(|(_, source)| &source.path));
    for (path, bytes) in files {
        if let Some(stripped) = strip_photo_metadata(bytes) {
            *bytes = stripped.into();
        }
        let Ok(text) = str::from_utf8(bytes) else { continue };
        let text = text.trim_start_matches('\u{feff}');
        let stripped = if path.to_lowercase().ends_with(".po") {
            strip_po_comments(text)
        } else if source_paths.contains(path) {
            syntax::strip_comments(text)
        } else if text.trim_start().starts_with('<') {
            strip_svg_comments(text)
        } else {
            continue;
        };
        *bytes = stripped.as_bytes().into();
    }
}

/// Empties each comment line and obsolete entry. The flags of the other entries remain.
fn strip_po_comments(text: &str) -> String {
    let (mut lines, mut is_obsolete) = (Vec::from_iter(text.split('\n')), false);
    for line in lines.iter_mut().rev() {
        match line.trim().as_bytes() {
            [] => {}
            [b'#', b',', ..] if !is_obsolete => {}
            [b'#', rest @ ..] => (*line, is_obsolete) = ("", is_obsolete || rest.starts_with(b"~")),
            _ => is_obsolete = false,
        }
    }
    lines.join("\n")
}

/// Removes XML comments and the CSS comments in `style` elements, also in nested SVG images.
fn strip_svg_comments(text: &str) -> String {
    let verbatim = [("<![CDATA[", "]]>"), ("<?", "?>")];
    let text = remove_delimited(text, ("<!--", "-->"), &verbatim);
    let text = replace_sections(&text, "<style", |rest| {
        let tag_end = rest.find('>').filter(|&index| !rest[..index].ends_with('/'))?;
        let (tag, css) = rest[..tag_end + rest[tag_end..].find("</style")?].split_at(tag_end);
        let stripped = remove_delimited(css, ("/*", "*/"), &[("\"", "\""), ("'", "'")]);
        Some((tag.len() + css.len(), format!("{tag}{stripped}")))
    });
    replace_sections(&text, "data:image/svg+xml;base64,", |rest| {
        let length = rest.find(['"', '\'', ')'])?;
        let encoded = String::from_iter(rest[..length].split_ascii_whitespace());
        let nested = String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?).ok()?;
        Some((length, BASE64_STANDARD.encode(strip_svg_comments(&nested))))
    })
}

/// Removes each section between the `comment` delimiters, except inside a `verbatim` section.
fn remove_delimited(mut text: &str, comment: (&str, &str), verbatim: &[(&str, &str)]) -> String {
    let mut output = String::with_capacity(text.len());
    while let Some(character) = text.chars().next() {
        let delimiters = verbatim.iter().chain([&comment]).find(|(open, _)| text.starts_with(open));
        let length = delimiters.map_or(character.len_utf8(), |(open, close)| {
            let body_length = text[open.len()..].find(close);
            body_length.map_or(text.len(), |length| open.len() + length + close.len())
        });
        if delimiters != Some(&comment) {
            output += &text[..length];
        }
        text = &text[length..];
    }
    output
}

/// Calls `replace` on the text between each `marker` and the next. It returns the length of the
/// prefix to replace, and the replacement.
fn replace_sections(
    text: &str,
    marker: &str,
    replace: impl Fn(&str) -> Option<(usize, String)>,
) -> String {
    let mut sections = text.split(marker);
    let mut output = String::from(sections.next().unwrap_or_default());
    for section in sections {
        let (length, replacement) = replace(section).unwrap_or_default();
        output.extend([marker, &replacement, &section[length..]]);
    }
    output
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::source::Source;

    fn strip_file(path: &str, text: &str) -> String {
        let mut sources = Sources::default();
        sources.add(Source { path: "parts/used".into(), name: "used".into(), text: "".into() });
        let mut files = BTreeMap::from([(path.into(), text.as_bytes().into())]);
        strip_comments(&mut files, &sources);
        String::from_utf8(files[path].to_vec()).unwrap()
    }

    #[test]
    fn sources_are_recognised_by_role() {
        assert_eq!(strip_file("parts/used", "\u{feff}// a\nlet a = 1"), "\nlet a = 1");
        assert_eq!(strip_file("data.txt", "// a"), "// a");
    }

    #[test]
    fn svg_comments_are_removed_and_content_remains() {
        let build_svg = |xml: &str, css: &str| {
            let nested = BASE64_STANDARD.encode(format!("<svg>{xml}</svg>"));
            format!(
                "{xml}<svg><style/><text>/* a */{xml}<![CDATA[<!-- b -->]]></text>\
                 <style>{css}a {{ font-family: '/* c */' }}</style>\
                 <image href='data:image/svg+xml;base64,{nested}'/></svg>"
            )
        };
        assert_eq!(
            strip_file("a.svg", &build_svg("<!-- <? é -->", "/* it's */")),
            build_svg("", "")
        );
    }

    #[test]
    fn translation_files_keep_only_the_flags_of_current_entries() {
        let text = "#, fuzzy\n#~ msgid \"a\"\n\n# note\n#, fuzzy\n#| msgid \"b\"\nmsgid \"#\"\n";
        assert_eq!(strip_file("de.po", text), "\n\n\n\n#, fuzzy\n\nmsgid \"#\"\n");
    }
}
