//! Splits the web player into a core and patches, so that a page can omit the features of
//! `base::optional_code` that its scene cannot use.
//!
//! It repeats the linker's garbage collection for each set of features. The core is the whole
//! module with zeros for the optional bytes: zeros are valid data, and in code they trap.

mod module;

use std::collections::BTreeMap;
use std::error::Error;
use std::ops::Range;

use wasm_encoder::{Encode, SectionId};

use self::module::LinkedModule;

/// The start of an entry function's demangled name, which its feature's index follows.
const ENTRY_PREFIX: &str = "canal::base::optional_code::run_optional::<";
const HEADER_LENGTH: usize = 8;

/// A feature set is a bit mask. Bit `n` of a `FeatureSets` stands for the feature set `n`.
pub type FeatureSets = u64;

pub struct SplitModule {
    pub core: Vec<u8>,
    /// Keyed by the feature sets that need it. A patch is a count of runs, each run's distance
    /// from the previous one and its length, all as little-endian `u32`, and then the runs' bytes.
    pub patches: BTreeMap<FeatureSets, Vec<u8>>,
}

pub fn split_module(bytes: &[u8]) -> Result<SplitModule, Box<dyn Error>> {
    let module = LinkedModule::parse(bytes)?;
    let users = find_users(&module)?;
    let (mut core, mut core_users) = (bytes[..HEADER_LENGTH].to_vec(), vec![0; HEADER_LENGTH]);
    for (id, range) in &module.sections {
        let (contents, content_users) = match *id == SectionId::Code as u8 {
            true => compact_code(&module, &users)?,
            false => (bytes[range.clone()].to_vec(), users[range.clone()].to_vec()),
        };
        core.push(*id);
        contents[..].encode(&mut core);
        core_users.resize(core.len() - contents.len(), 0);
        core_users.extend(content_users);
    }
    let patches = extract_patches(&mut core, &core_users);
    Ok(SplitModule { core, patches })
}

/// For each byte of the module, the feature sets in which an export reaches it.
fn find_users(module: &LinkedModule) -> Result<Vec<FeatureSets>, Box<dyn Error>> {
    let parse_entry = |symbol: &module::Symbol| {
        let name = symbol.name.contains("run_optional").then_some(symbol.name)?;
        let name = format!("{:#}", rustc_demangle::demangle(name));
        let feature = name.strip_prefix(ENTRY_PREFIX)?.split(',').next()?.parse::<u32>().ok()?;
        // Matched by position, because merged functions have several names.
        name.ends_with('>').then_some((symbol.range.start, feature))
    };
    let entries = BTreeMap::from_iter(module.symbols.iter().filter_map(parse_entry));
    let feature_count = 1 + entries.values().max().ok_or("the web player has no `run_optional`")?;
    let list_references =
        |range: &Range<usize>| Vec::from_iter(module.list_references(range.clone()));
    let references = Vec::from_iter(module.symbols.iter().map(|it| list_references(&it.range)));
    let mut symbol_users = vec![0 as FeatureSets; module.symbols.len()];
    for set in 0..1_u32 << feature_count {
        let bit =
            (1 as FeatureSets).checked_shl(set).ok_or("at most 6 features can be optional")?;
        let exports = module.exported_functions.iter().map(|&index| &module.functions[index]);
        let mut pending = Vec::from_iter(exports.flat_map(list_references));
        while let Some(index) = pending.pop() {
            let feature = entries.get(&module.symbols[index].range.start);
            if symbol_users[index] & bit == 0 && feature.is_none_or(|it| set >> it & 1 == 1) {
                symbol_users[index] |= bit;
                pending.extend(&references[index]);
            }
        }
    }
    // Symbols overlap where the linker has merged strings.
    let mut users = vec![0; module.sections.last().map_or(0, |(_, range)| range.end)];
    for (symbol, sets) in module.symbols.iter().zip(symbol_users) {
        users[symbol.range.clone()].iter_mut().for_each(|byte_users| *byte_users |= sets);
    }
    Ok(users)
}

/// The contents of the code section, and the users of each of its bytes.
fn compact_code(
    module: &LinkedModule,
    users: &[FeatureSets],
) -> wasmparser::Result<(Vec<u8>, Vec<FeatureSets>)> {
    let (mut code, mut code_users) = (Vec::new(), Vec::new());
    module.functions.len().encode(&mut code);
    for range in &module.functions {
        let body = module.compact_body(range.clone())?;
        body[..].encode(&mut code);
        // The body's length and its final `end` stay in the core.
        code_users.resize(code.len() - body.len(), 0);
        code_users.resize(code.len() - 1, users[range.start]);
    }
    code_users.resize(code.len(), 0);
    Ok((code, code_users))
}

/// Moves the bytes that only a non-empty feature set uses from `core` into patches.
fn extract_patches(core: &mut [u8], users: &[FeatureSets]) -> BTreeMap<FeatureSets, Vec<u8>> {
    let (mut runs, mut start) = (BTreeMap::<FeatureSets, Vec<Range<usize>>>::new(), 0);
    for run in users.chunk_by(|a, b| a == b) {
        if run[0] != 0 && run[0] & 1 == 0 {
            runs.entry(run[0]).or_default().push(start..start + run.len());
        }
        start += run.len();
    }
    let encode_patch = |(sets, runs): (FeatureSets, Vec<Range<usize>>)| {
        let (mut table, mut bytes, mut end) = (vec![runs.len()], Vec::new(), 0);
        for run in runs {
            table.extend([run.start - std::mem::replace(&mut end, run.end), run.len()]);
            bytes.extend_from_slice(&core[run.clone()]);
            core[run].fill(0);
        }
        (sets, table.into_iter().flat_map(|it| (it as u32).to_le_bytes()).chain(bytes).collect())
    };
    runs.into_iter().map(encode_patch).collect()
}
