//! The stable sort, with fast paths for keys that are all numbers or all plain texts.

use crate::base::budget::Budget;
use crate::base::diagnostic::Result;
use crate::value::operators::compare_values;
use crate::value::{CallContext, Value};

pub(super) fn sort(context: &mut dyn CallContext, arguments: &[Value]) -> Result<Value> {
    let items = arguments[0].items(context.budget())?;
    let mut computed_keys = Vec::new();
    if let Some(by) = arguments.get(1) {
        computed_keys.reserve_exact(items.len());
        for item in items.iter() {
            computed_keys.push(context.call(by, std::slice::from_ref(item))?);
        }
    }
    let (keys, budget) =
        (if arguments.len() > 1 { &computed_keys } else { &*items }, context.budget());
    budget.charge(keys.len() * (keys.len().max(1).ilog2() as usize / 2 + 2))?;
    let order = match sort_numbers(keys).map(Ok).or_else(|| sort_texts(keys, budget)) {
        Some(order) => order?,
        None => sort_values(keys, budget)?,
    };
    // Cloning in the original order updates the reference counts in the order of their addresses.
    let mut items = items.into_owned();
    Ok(Value::list(order.iter().map(|&index| std::mem::take(&mut items[index as usize])).collect()))
}

/// The indexes of `keys` in sorted order, if all are numbers.
fn sort_numbers(keys: &[Value]) -> Option<Vec<u32>> {
    let mut entries = Vec::with_capacity(keys.len());
    for (index, key) in keys.iter().enumerate() {
        let Value::Number(number) = key else { return None };
        // These bits have the order of `total_cmp`. Adding 0 turns -0 into 0.
        let bits = (number + 0.0).to_bits();
        let ordered = if bits >> 63 == 1 { !bits } else { bits | 1 << 63 };
        entries.push(u128::from(ordered) << 64 | index as u128);
    }
    entries.sort_unstable();
    Some(entries.iter().map(|&entry| entry as u32).collect())
}

/// The indexes of `keys` in sorted order, if all are texts without a formula.
fn sort_texts(keys: &[Value], budget: &mut Budget) -> Option<Result<Vec<u32>>> {
    const PREFIX_LENGTH: usize = 12;
    let sources = keys.iter().map(|key| match key {
        Value::Text(text) if !text.get(0).has_maths() => Some(text.source(0)),
        _ => None,
    });
    let sources: Vec<_> = sources.collect::<Option<_>>()?;
    let byte_count = sources.iter().fold(0, |count: usize, it| count.saturating_add(it.len()));
    if let Err(error) = budget.charge(byte_count / 64 * sources.len().max(1).ilog2() as usize) {
        return Some(Err(error));
    }
    // Sorts by a prefix and the index, and then each run of equal prefixes by the whole text.
    let mut entries = Vec::from_iter(sources.iter().enumerate().map(|(index, source)| {
        let (mut bytes, length) = ([0; 16], source.len().min(PREFIX_LENGTH));
        bytes[..length].copy_from_slice(&source.as_bytes()[..length]);
        u128::from_be_bytes(bytes) | index as u128
    }));
    entries.sort_unstable();
    for run in entries.chunk_by_mut(|a, b| a >> 32 == b >> 32) {
        run.sort_by_key(|&entry| sources[entry as u32 as usize]);
    }
    Some(Ok(entries.iter().map(|&entry| entry as u32).collect()))
}

/// A merge sort, because the standard one cannot stop at a failed comparison.
fn sort_values(keys: &[Value], budget: &mut Budget) -> Result<Vec<u32>> {
    let mut sorted: Vec<u32> = (0..keys.len() as u32).collect();
    let mut merged = Vec::with_capacity(sorted.len());
    let mut width = 1;
    while width < sorted.len() {
        for pair in sorted.chunks(2 * width) {
            let (mut left, mut right) = pair.split_at(width.min(pair.len()));
            while let (Some(&a), Some(&b)) = (left.first(), right.first()) {
                let ordering = compare_values(&keys[a as usize], &keys[b as usize], budget)?;
                let side = if ordering.is_le() { &mut left } else { &mut right };
                merged.extend(side.split_off_first());
            }
            merged.extend(left.iter().chain(right));
        }
        std::mem::swap(&mut sorted, &mut merged);
        merged.clear();
        width *= 2;
    }
    Ok(sorted)
}
