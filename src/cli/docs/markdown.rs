//! Splits a page into sections, and prints them as Markdown that reads well unrendered: tables
//! become lists, and links their text.

use rustc_hash::FxHashSet;

use super::pages::{Page, REFERENCE};

const PROPERTY_HEADER: &str = "| Property | Takes | Default | Meaning |";

/// A heading, and what follows it up to the next heading of any level.
pub struct Section {
    pub page_name: &'static str,
    heading: &'static str,
    blocks: Vec<Block>,
}

enum Block {
    Line(&'static str),
    /// With its fences.
    Code(String),
    Table(Vec<Row>),
}

pub struct Row {
    header: &'static str,
    pub source: &'static str,
}

pub fn split_sections(page: &Page) -> Vec<Section> {
    let mut sections = Vec::new();
    let mut lines = page.text.lines().filter(|line| !line.starts_with("<!--")).peekable();
    while let Some(heading) = lines.next() {
        let mut blocks = Vec::new();
        while let Some(line) = lines.next_if(|line| !line.starts_with('#')) {
            blocks.push(if line.starts_with("```") {
                let body = lines.by_ref().take_while(|&line| line != "```");
                Block::Code(format!("{line}\n{}\n```", Vec::from_iter(body).join("\n")))
            } else if line.starts_with('|') {
                let sources = std::iter::from_fn(|| lines.next_if(|it| it.starts_with('|')));
                Block::Table(sources.skip(1).map(|source| Row { header: line, source }).collect())
            } else {
                Block::Line(line)
            });
        }
        sections.push(Section { page_name: page.name, heading, blocks });
    }
    sections
}

impl Section {
    pub fn get_title(&self) -> &'static str {
        self.heading.trim_start_matches(['#', ' '])
    }

    pub fn is_reference(&self) -> bool {
        self.page_name == REFERENCE
    }

    pub fn iterate_rows(&self) -> impl Iterator<Item = &Row> {
        self.blocks.iter().flat_map(|block| match block {
            Block::Table(rows) => &rows[..],
            _ => &[],
        })
    }

    /// The blocks that are `.scene` files without an error.
    pub fn iterate_examples(&self) -> impl Iterator<Item = &str> {
        self.blocks.iter().filter_map(|block| match block {
            Block::Code(code) => {
                let fence = code.lines().next()?;
                (fence.starts_with("```scene") && !fence.ends_with(" fails")).then_some(&**code)
            }
            _ => None,
        })
    }

    pub fn format(&self) -> String {
        self.format_without_repeats(&mut FxHashSet::default())
    }

    /// Only names a property whose row is in `printed_rows`, and adds the others to it.
    pub fn format_without_repeats(&self, printed_rows: &mut FxHashSet<&'static str>) -> String {
        let mut text = format!("{}\n", self.heading);
        for block in &self.blocks {
            match block {
                Block::Line(line) => text += &format!("{}\n", remove_links(line)),
                Block::Code(code) => text += &format!("{code}\n"),
                Block::Table(rows) => {
                    if let Some(row) = rows.first().filter(|_| !self.is_reference()) {
                        text += &row.format_header();
                    }
                    let (repeated, new): (Vec<_>, Vec<_>) = rows
                        .iter()
                        .partition(|row| row.is_property() && !printed_rows.insert(row.source));
                    text.extend(new.iter().map(|row| row.format()));
                    if !repeated.is_empty() {
                        let names = Vec::from_iter(repeated.iter().map(|row| row.get_subject()));
                        text += &format!("- As above: {}\n", names.join(", "));
                    }
                }
            }
        }
        format!("{}\n", text.trim_end())
    }
}

impl Row {
    pub fn is_property(&self) -> bool {
        self.header == PROPERTY_HEADER
    }

    /// The first cell.
    pub fn get_subject(&self) -> String {
        split_cells(self.source).swap_remove(0)
    }

    /// The names of the first two columns. `format` labels the others.
    fn format_header(&self) -> String {
        let names = split_cells(self.header).into_iter().take(2).filter(|name| !name.is_empty());
        match Vec::from_iter(names).join(" / ").as_str() {
            "" => String::new(),
            names => format!("{names}:\n"),
        }
    }

    pub fn format(&self) -> String {
        let cells = split_cells(self.source);
        match &cells[..] {
            [name, takes, default, meaning] if self.is_property() => match default.as_str() {
                "" => format!("- {name}: {takes}. {meaning}\n"),
                "required" => format!("- {name} (required): {takes}. {meaning}\n"),
                _ => format!("- {name} = {default}: {takes}. {meaning}\n"),
            },
            [subject, meaning, rest @ ..] => {
                let labels = split_cells(self.header).into_iter().skip(2);
                let rest = labels.zip(rest).filter(|(_, cell)| !cell.is_empty());
                let rest =
                    String::from_iter(rest.map(|(label, cell)| format!(" — {label}: {cell}")));
                format!("- {subject}: {meaning}{rest}\n")
            }
            _ => format!("- {}\n", cells.concat()),
        }
    }
}

fn split_cells(row: &str) -> Vec<String> {
    let row = row.replace("\\|", "\0");
    let cells = row[1..].strip_suffix('|').unwrap_or(&row[1..]).split('|');
    cells.map(|cell| remove_links(cell.trim()).replace('\0', "|")).collect()
}

/// Replaces each `[text](target)` with `text`. In code, as in `walk[i](x)`, no target has a file
/// extension or a fragment.
fn remove_links(line: &str) -> String {
    let mut text = String::new();
    let mut rest = line;
    while let Some((before, after)) = rest.split_once("](") {
        match (before.rsplit_once('['), after.split_once(')')) {
            (Some((prefix, label)), Some((target, tail))) if target.contains(['.', '#']) => {
                text.extend([prefix, label]);
                rest = tail;
            }
            _ => {
                text.extend([before, "]("]);
                rest = after;
            }
        }
    }
    text + rest
}
