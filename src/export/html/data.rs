//! Leaves out of a page the columns that its scene cannot read, which may be private.
//!
//! A column stays if the source names it, or if playing the scene without it asks for it. To see
//! whether whole rows are displayed, that trial gives each row a marker in place of the others.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::budget::{Budget, CancelToken};
use crate::base::diagnostic::{Diagnostic, DiagnosticCode};
use crate::base::stack::ensure_stack;
use crate::base::symbol::Symbol;
use crate::compiler;
use crate::data::{DataFiles, DataSource};
use crate::export::simulation::simulate_inputs;
use crate::fs::threads::create_parallel_executor;
use crate::player::frame_check::check_frames;
use crate::player::{Presentation, Selection};
use crate::value::{Map, Record, Value};
use crate::vm::Program;

/// The marker of the first file; each further file takes the next private-use character.
const FIRST_MARKER: u32 = 0xf_8000;

/// Removes columns from the records of one file.
struct ColumnFilter<'a> {
    program: &'a Program,
    /// Whether each column that has been seen stays.
    is_kept: &'a mut IndexMap<Symbol, bool>,
    marker: Option<char>,
}

/// The data files that the scene reads with any simulated input, without their unused columns.
pub fn select_page_data(original: &Presentation, selection: &Selection) -> DataFiles {
    let program = &original.program;
    if !program.sources.iter().any(|(_, source)| source.text.contains("read_")) {
        return DataFiles::default();
    }
    let expected_errors = play(program.clone(), original, selection).0;
    let files = program.data.get_files().clone();
    let markers = Vec::from_iter((FIRST_MARKER..).map_while(char::from_u32).take(files.len()));
    let mut columns = vec![IndexMap::new(); files.len()];
    let filter_files = |columns: &mut [IndexMap<Symbol, bool>], has_markers: bool| -> DataFiles {
        let entries = files.iter().zip(columns).zip(&markers);
        let filtered = entries.map(|(((request, value), is_kept), &marker)| {
            let marker = has_markers.then_some(marker);
            (request.clone(), ColumnFilter { program, is_kept, marker }.filter_value(value))
        });
        filtered.collect()
    };
    loop {
        let data =
            DataSource::with_files(original.resources.clone(), filter_files(&mut columns, true));
        let main = &program.sources.get(Default::default()).path;
        let compiled = compiler::parse(&original.resources, main).compile(
            data,
            program.library,
            &CancelToken::default(),
        );
        let (mut errors, displayed) = match compiled.program {
            Some(trial) => play(Arc::new(trial), original, selection),
            None => (compiled.diagnostics, FxHashSet::default()),
        };
        errors.retain(|error| {
            error.is_error() && expected_errors.iter().all(|it| it.span != error.span)
        });
        let mut has_changed = false;
        let mut keep_columns = |is_needed: &dyn Fn(char, Symbol) -> bool| {
            for (columns, &marker) in columns.iter_mut().zip(&markers) {
                for (_, is_kept) in columns
                    .iter_mut()
                    .filter(|(name, is_kept)| !**is_kept && is_needed(marker, **name))
                {
                    (*is_kept, has_changed) = (true, true);
                }
            }
            has_changed
        };
        let is_requested = |name: Symbol| {
            let message = format!("has no field `{name}`");
            errors.iter().any(|error| {
                error.code == DiagnosticCode::UnknownName && error.message.ends_with(&message)
            })
        };
        // Any other new error comes from code that takes every field of a row.
        if !keep_columns(&|marker, name| displayed.contains(&marker) || is_requested(name))
            && !keep_columns(&|_, _| !errors.is_empty())
        {
            return filter_files(&mut columns, false);
        }
    }
}

/// Plays `program` with simulated input. Returns its diagnostics and the characters that it displays.
fn play(
    program: Arc<Program>,
    original: &Presentation,
    selection: &Selection,
) -> (Vec<Diagnostic>, FxHashSet<char>) {
    let (resources, cancel) = (original.resources.with_font_tracking(), &CancelToken::default());
    let diagnostics = match Presentation::new(program, resources.clone(), selection, cancel) {
        Ok(mut presentation) => {
            let mut all = check_frames(&presentation, create_parallel_executor().into(), cancel);
            all.extend(
                presentation.scenes.clone().flat_map(|it| simulate_inputs(&mut presentation, it)),
            );
            all
        }
        Err(errors) => errors,
    };
    (diagnostics, resources.manifest().fonts.characters.into_iter().collect())
}

/// Whether a source has `.name` or `"name"`.
fn is_named(program: &Program, name: &str) -> bool {
    let (field, text) = (format!(".{name}"), format!("\"{name}\""));
    program.sources.iter().any(|(_, source)| {
        let is_whole = |(start, _)| {
            !source.text[start + field.len()..]
                .starts_with(|c: char| c == '_' || c.is_alphanumeric())
        };
        source.text.contains(&text) || source.text.match_indices(&field).any(is_whole)
    })
}

impl ColumnFilter<'_> {
    fn filter_value(&mut self, value: &Value) -> Value {
        ensure_stack(|| match value {
            Value::List(items) => self.filter_rows(items),
            Value::Map(map) => {
                let entries =
                    map.0.iter().map(|(key, value)| (key.clone(), self.filter_value(value)));
                Value::Map(Arc::new(Map(entries.collect())))
            }
            _ => value.clone(),
        })
    }

    fn filter_rows(&mut self, rows: &[Value]) -> Value {
        let get_fingerprint = |row: &Value| row.fingerprint(&mut Budget::default()).ok();
        let mut variants = FxHashMap::<_, FxHashMap<_, usize>>::default();
        let mut filtered = Vec::from_iter(rows.iter().map(|row| {
            let Value::Record(record) = row else { return (self.filter_value(row), 0) };
            let kept = self.filter_record(record);
            let same_rows = variants.entry(get_fingerprint(&kept)).or_default();
            let count = same_rows.len();
            (kept, *same_rows.entry(get_fingerprint(row)).or_insert(count))
        }));
        // Rows that differed only in removed columns must stay unequal, for `==` and as keys.
        if filtered.iter().any(|&(_, variant)| variant > 0) {
            for (row, variant) in &mut filtered {
                if let Value::Record(record) = row {
                    let record = Arc::make_mut(record);
                    record.names = record.names.iter().copied().chain([Symbol::new("#")]).collect();
                    record.values.push((*variant).into());
                }
            }
        }
        Value::list(filtered.into_iter().map(|(row, _)| row).collect())
    }

    fn filter_record(&mut self, record: &Record) -> Value {
        let (mut names, mut values) = (Vec::new(), Vec::new());
        for (name, value) in record.fields() {
            if *self.is_kept.entry(name).or_insert_with(|| is_named(self.program, name.as_str())) {
                names.push(name);
                values.push(self.filter_value(value));
            }
        }
        if let Some(marker) = self.marker.filter(|_| names.len() < record.names.len()) {
            names.push(Symbol::new(&marker.to_string()));
            values.push(Value::text(marker.to_string()));
        }
        Record::create_value(names.into(), values)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::files::MemoryFiles;
    use crate::scene_graph::elements::LIBRARY;

    fn list_page_columns(picture: &str) -> String {
        let files = MemoryFiles::default()
            .with("marks.csv", "name,email,q1,q2\nAda,a@example.org,1,5\nBo,b@example.org,1,7\n")
            .with("main", format!("let rows = read_csv(\"marks.csv\")\nscene s {{ {picture} }}"));
        let (resources, cancel) = (Arc::new(files).into(), &CancelToken::default());
        let program = compiler::compile(&resources, "main", &LIBRARY, cancel).program.unwrap();
        let selection = Selection::default();
        let presentation =
            Presentation::new(Arc::new(program), resources, &selection, cancel).unwrap();
        let Value::List(rows) = &select_page_data(&presentation, &selection)[0] else { panic!() };
        let Value::Record(first) = &rows[0] else { panic!() };
        Vec::from_iter(first.names.iter().map(|name| name.as_str())).join(" ")
    }

    #[test]
    fn a_page_holds_only_the_columns_that_can_be_read() {
        assert_eq!(
            list_page_columns("table { rows: [[r.name, r[\"q2\"]] for r in rows] }"),
            "name q2"
        );
        assert_eq!(list_page_columns("table { rows: rows }"), "name email q1 q2");
        let slider =
            "var n = 1; slider { value: n, over: 1..2, by: 1 }; dot { radius: rows[0][\"q{n}\"] }";
        assert_eq!(list_page_columns(slider), "q1 q2");
    }

    #[test]
    fn rows_that_differ_in_removed_columns_stay_unequal() {
        assert_eq!(list_page_columns("dot { radius: rows[0].q1 }"), "q1 #");
    }
}
