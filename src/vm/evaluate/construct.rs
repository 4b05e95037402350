//! The instructions that construct a value from several operands.

use std::mem::take;
use std::sync::Arc;

use glam::DVec3;

use super::dispatch::Interpreter;
use crate::base::diagnostic::Result;
use crate::base::rich_text::RichText;
use crate::value::text::Text;
use crate::value::{Closure, Items, Key, Map, Place, Record, Value, select};
use crate::vm::instruction::{Constructor, Variadic};

impl Interpreter<'_, '_> {
    #[inline(always)]
    pub(super) fn construct(&mut self, kind: Constructor, operands: Variadic) -> Result<Value> {
        let (program, chunk) = (self.evaluator.program, self.get_chunk());
        let take_all = |values: &mut [Value]| Vec::from_iter(values.iter_mut().map(take));
        self.with_operands(operands, |this, values| {
            let budget = &mut *this.evaluator.budget;
            budget.charge(6)?;
            Ok(match kind {
                Constructor::Vec3 => {
                    let get = |index: usize| get_component(&values[index]);
                    DVec3::new(get(0)?, get(1)?, get(2)?).into()
                }
                Constructor::List => Value::list(take_all(values)),
                Constructor::Map => {
                    let mut map = Map::default();
                    for [key, value] in values.as_chunks_mut().0 {
                        map.0.insert(Key::new(take(key))?, take(value));
                    }
                    Value::Map(Arc::new(map))
                }
                Constructor::Record(index) => {
                    let names = chunk.records[index as usize].clone();
                    Value::Record(Arc::new(Record { names, values: Items(take_all(values)) }))
                }
                Constructor::Text(index) => {
                    chunk.templates[index as usize].fill(values, program, budget)?.into()
                }
                Constructor::Translated => merge_translations(values)?,
                Constructor::Formula => {
                    let filled = values[1].as_text()?.clone();
                    values[0].as_text()?.clone().with_values_filled(filled).into()
                }
                Constructor::Motion(index) => {
                    budget.charge(values.len() * 10)?;
                    Value::Motion(Arc::new(chunk.motions[index as usize].build(values)?))
                }
                Constructor::Closure(code) => {
                    Value::Function(Arc::new(Closure { code, captures: Items(take_all(values)) }))
                }
                Constructor::Place(slot) => {
                    let root = this.evaluator.host.read_variable(slot)?;
                    let value = select::get_at_path(&root, values, budget)?;
                    Value::Place(Arc::new((Place { slot, path: take_all(values) }, value)))
                }
            })
        })
    }
}

#[inline]
pub(super) fn get_component(value: &Value) -> Result<f64> {
    value.as_number().map_err(|error| {
        error.help("`(a, b)` is a vector of numbers; for other values write a record, as in `{ name: \"a\", colour: red }`")
    })
}

/// Merges one text per language. A language with `none` falls back to the default language.
fn merge_translations(forms: &[Value]) -> Result<Value> {
    let default = forms[0].as_text()?;
    let texts: Vec<_> = forms.iter().map(|form| form.as_text().unwrap_or(default)).collect();
    let each = |read: fn(&Text, usize) -> RichText| {
        Text::translated(texts.iter().enumerate().map(|(language, text)| read(text, language)))
    };
    let text = each(|text, language| text.get(language).clone());
    Ok(match texts.iter().any(|text| text.has_values_to_fill()) {
        true => text.with_values_filled(each(|text, language| text.latex(language).into())).into(),
        false => text.into(),
    })
}
