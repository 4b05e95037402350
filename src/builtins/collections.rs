//! Functions of lists, maps and texts.

use unicode_segmentation::UnicodeSegmentation;

use super::invalid_value;
use super::numbers::random_fraction;
use super::sorting::sort;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::graphemes::estimate_segmentation_cost;
use crate::base::limits;
use crate::syntax::tree::BinaryOp;
use crate::value::operators::{apply_binary, find_index};
use crate::value::text::Text;
use crate::value::{Builtin, CallContext, Value};

pub const ALL: &[Builtin] = &[
    Builtin::new("len", &["xs"], "How many items, keys or characters there are.", |cx, a| {
        if let Value::Text(text) = &a[0] {
            cx.budget().charge(estimate_segmentation_cost(text.source(0)))?;
        }
        Ok(a[0].length()?.into())
    }),
    Builtin::new(
        "sum",
        &["xs"],
        "The sum of numbers or of vectors; 0 if there are none.",
        |cx, a| {
            let items = a[0].items(cx.budget())?;
            cx.budget().charge(items.len() * 2)?;
            let Some((first, rest)) = items.split_first() else { return Ok(Value::Number(0.0)) };
            if let Some(sum) = sum_numbers(&items) {
                return Ok(sum.into());
            }
            rest.iter().try_fold(first.clone(), |sum, item| {
                apply_binary(BinaryOp::Add, &sum, item, cx.budget())
            })
        },
    ),
    Builtin::new("reverse", &["xs"], "A list, range or text backwards.", |cx, a| {
        let items = a[0].items(cx.budget())?;
        cx.budget().charge(items.len())?;
        Ok(match &a[0] {
            Value::Text(text) => {
                Value::text(text.source(0).graphemes(true).rev().collect::<String>())
            }
            _ => Value::list(items.iter().rev().cloned().collect()),
        })
    }),
    Builtin::new(
        "sort",
        &["xs", "by?"],
        "The items in rising order, or in that of what `by` gives for each. Equals keep their order.",
        sort,
    ),
    Builtin::new(
        "index_of",
        &["xs", "v"],
        "The index of the first item equal to `v`, or `none`.",
        |cx, a| {
            Ok(find_index(&a[0].items(cx.budget())?, &a[1], cx.budget())?
                .map_or(Value::None, Value::from))
        },
    ),
    Builtin::new(
        "keys",
        &["m"],
        "A map's keys, in the order in which they were added, or a record's field names as texts.",
        |cx, a| match &a[0] {
            Value::Map(_) => Ok(Value::list(a[0].items(cx.budget())?.into_owned())),
            Value::Record(record) => {
                cx.budget().charge(10 * record.names.len())?;
                Ok(Value::list(record.names.iter().map(|it| Value::text(it.as_str())).collect()))
            }
            other => Err(other.type_error("a map or a record")),
        },
    ),
    Builtin::new("values", &["m"], "The values of a map or a record, in order.", |cx, a| {
        if let Value::Record(record) = &a[0] {
            cx.budget().charge(record.values.len())?;
            return Ok(Value::list(record.values.to_vec()));
        }
        let Value::Map(map) = &a[0] else { return Err(a[0].type_error("a map")) };
        cx.budget().charge_allocation(map.0.len())?;
        Ok(Value::list(map.0.values().cloned().collect()))
    }),
    Builtin::new(
        "zip",
        &["xs", "ys"],
        "The pairs `[x, y]` of two lists of one length. A list of points takes pairs of numbers.",
        zip,
    ),
    Builtin::new(
        "any",
        &["xs", "test?"],
        "Whether some item is true, or passes the test.",
        |cx, a| Ok(any_matches(cx, a, true)?.into()),
    ),
    Builtin::new(
        "all",
        &["xs", "test?"],
        "Whether every item is true, or passes the test.",
        |cx, a| Ok((!any_matches(cx, a, false)?).into()),
    ),
    Builtin::new(
        "join",
        &["xs", "text?"],
        "The items as one text, with `text` between them.",
        |cx, a| {
            let empty = Text::plain("".into());
            let separator = a.get(1).map_or(Ok(&empty), Value::as_text)?;
            let items = a[0].items(cx.budget())?;
            if let Some(joined) = join_plain(&items, separator) {
                cx.budget().charge(10 + 2 * items.len() + joined.len() / 32)?;
                return Ok(Value::text(joined));
            }
            let printed = items.iter().map(|item| match item {
                Value::Text(_) => Ok(item.clone()),
                _ => cx.format_value(item).map(Value::from),
            });
            let texts: Vec<Value> = printed.collect::<Result<_>>()?;
            let parts = texts.iter().flat_map(Value::as_text).flat_map(|text| [separator, text]);
            Ok(Text::join(&parts.skip(1).collect::<Vec<_>>(), cx.budget())?.into())
        },
    ),
    Builtin::new("chars", &["text"], "A text's characters, as a list of texts.", |cx, a| {
        a[0].as_text()?;
        Ok(Value::list(a[0].items(cx.budget())?.into_owned()))
    }),
    Builtin::new(
        "split",
        &["text", "separator"],
        "The parts of a text between the separators, as a list of texts.",
        split,
    ),
    Builtin::new("to_upper", &["text"], "The text in capitals. Its formulas stay.", |cx, a| {
        convert_case(cx, &a[0], str::to_uppercase)
    }),
    Builtin::new(
        "to_lower",
        &["text"],
        "The text in small letters. Its formulas stay.",
        |cx, a| convert_case(cx, &a[0], str::to_lowercase),
    ),
    Builtin::new(
        "steps_of",
        &["from", "to", "by"],
        "The numbers from `from` in steps of `by`, leaving out `to`.",
        |cx, a| {
            let (from, to, by) = (a[0].as_number()?, a[1].as_number()?, a[2].as_number()?);
            if by == 0.0 {
                return Err(Diagnostic::error(
                    DiagnosticCode::InvalidValue,
                    "steps of 0 never arrive",
                ));
            }
            // The epsilon excludes an end that rounding error puts just inside the range.
            let count = ((to - from) / by - 1e-9).ceil() as usize;
            cx.budget().charge_allocation(count)?;
            Ok(Value::list((0..count).map(|i| (from + i as f64 * by).into()).collect()))
        },
    ),
    Builtin::new(
        "shuffle",
        &["xs", "seed"],
        "The items in an order that depends only on the seed, on every machine.",
        |cx, a| {
            let seed = a[1].fingerprint(cx.budget())?;
            let mut items = a[0].items(cx.budget())?.into_owned();
            cx.budget().charge(items.len() * 4)?;
            for last in (1..items.len()).rev() {
                items.swap(last, (random_fraction(seed, last as u64) * (last + 1) as f64) as usize);
            }
            Ok(Value::list(items))
        },
    ),
];

/// `None` unless all `items` are numbers.
fn sum_numbers(items: &[Value]) -> Option<f64> {
    items.iter().try_fold(-0.0, |sum, item| match item {
        Value::Number(number) => Some(sum + number),
        _ => None,
    })
}

/// `None` unless all the texts are plain, and the result is within the limit on length.
fn join_plain(items: &[Value], separator: &Text) -> Option<String> {
    let (mut joined, separator) = (String::new(), separator.as_plain()?);
    for (index, item) in items.iter().enumerate() {
        let Value::Text(text) = item else { return None };
        if index > 0 {
            joined.push_str(separator);
        }
        joined.push_str(text.as_plain()?);
        (joined.len() <= limits::ITEMS).then_some(())?;
    }
    Some(joined)
}

fn zip(context: &mut dyn CallContext, arguments: &[Value]) -> Result<Value> {
    let (xs, ys) = (arguments[0].items(context.budget())?, arguments[1].items(context.budget())?);
    if xs.len() != ys.len() {
        let message = format!("`xs` has {} items, but `ys` has {}", xs.len(), ys.len());
        return Err(invalid_value(message).help("slice the longer one, as in `xs[0..len(ys)]`"));
    }
    let pairs = xs.iter().zip(ys.iter()).map(|(x, y)| {
        context.budget().charge(12)?;
        Ok(Value::list(vec![x.clone(), y.clone()]))
    });
    Ok(Value::list(pairs.collect::<Result<_>>()?))
}

/// Each part keeps its translations, so every language must have equally many parts.
fn split(context: &mut dyn CallContext, arguments: &[Value]) -> Result<Value> {
    let (text, separator) = (arguments[0].as_text()?, arguments[1].as_text()?);
    if let (Some(plain), Some(separator)) = (text.as_plain(), separator.as_plain())
        && !separator.is_empty()
    {
        context.budget().charge(plain.len() / 8)?;
        let (mut parts, mut start) = (Vec::new(), 0);
        for end in memchr::memmem::find_iter(plain.as_bytes(), separator).chain([plain.len()]) {
            context.budget().charge(15)?;
            parts.push(Value::text(&plain[start..end]));
            start = end + separator.len();
        }
        return Ok(Value::list(parts));
    }
    let mut columns = Vec::new();
    for (language, text) in text.translations().iter().enumerate() {
        let separator = separator.source(language);
        if separator.is_empty() {
            return Err(invalid_value("`separator` is empty").help("use `chars(text)`"));
        }
        context.budget().charge(text.source().len() / 8)?;
        let (mut parts, mut start) = (Vec::new(), 0);
        for (index, _) in text.source().match_indices(separator) {
            if text.can_split_at(index) && text.can_split_at(index + separator.len()) {
                context.budget().charge(20)?;
                parts.push(text.slice(start..index));
                start = index + separator.len();
            }
        }
        parts.push(text.slice(start..text.source().len()));
        columns.push(parts.into_iter());
    }
    let part_count = columns[0].len();
    if columns.iter().any(|parts| parts.len() != part_count) {
        return Err(invalid_value("the translations of `text` have different numbers of parts")
            .help("write `separator` equally often in each language"));
    }
    context.budget().charge_allocation(part_count)?;
    let part = |_| Text::translated(columns.iter_mut().filter_map(Iterator::next)).into();
    Ok(Value::list((0..part_count).map(part).collect()))
}

fn convert_case(
    context: &mut dyn CallContext,
    text: &Value,
    convert: fn(&str) -> String,
) -> Result<Value> {
    let translations = text.as_text()?.translations();
    context.budget().charge(translations.iter().map(|text| 10 + text.source().len() / 2).sum())?;
    Ok(Text::translated(translations.iter().map(|text| text.map_plain(convert))).into())
}

/// Whether some item, or the result of its test, equals `expected`.
fn any_matches(context: &mut dyn CallContext, arguments: &[Value], expected: bool) -> Result<bool> {
    for item in arguments[0].items(context.budget())?.iter() {
        context.budget().charge(1)?;
        let outcome = match arguments.get(1) {
            Some(test) => context.call(test, std::slice::from_ref(item))?.as_bool()?,
            None => item.as_bool()?,
        };
        if outcome == expected {
            return Ok(true);
        }
    }
    Ok(false)
}
