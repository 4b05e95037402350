//! The grammars of programming languages.
//!
//! The web player links none of them. A page that shows code carries syntect's default set, and
//! those of two-face's further megabyte that its scene uses.

use std::sync::OnceLock;

use syntect::parsing::{SyntaxReference, SyntaxSet};

use crate::graphics::Resources;

/// The path, among a page's files, of the result of [`pack_extra_syntaxes`].
#[cfg(any(feature = "web", target_family = "wasm"))]
pub const PACKED_SYNTAXES_PATH: &str = "<syntaxes>";
/// Likewise for [`pack_default_syntaxes`].
#[cfg(any(feature = "web", target_family = "wasm"))]
pub const DEFAULT_SYNTAXES_PATH: &str = "<default-syntaxes>";

/// Language names that have no grammar, each with the closest one.
const ALIASES: [(&str, &str); 6] = [
    ("typescript", "js"),
    ("ts", "js"),
    ("csharp", "cs"),
    ("shell", "sh"),
    ("text", "txt"),
    ("plain", "txt"),
];

static DEFAULT_SYNTAXES: OnceLock<SyntaxSet> = OnceLock::new();
static EXTRA_SYNTAXES: OnceLock<SyntaxSet> = OnceLock::new();

#[derive(Clone, Copy)]
pub struct Syntax<'a> {
    pub set: &'a SyntaxSet,
    pub grammar: &'a SyntaxReference,
}

impl<'a> Syntax<'a> {
    pub(super) fn find_in(set: &'a SyntaxSet, name: &str) -> Option<Self> {
        set.find_syntax_by_token(name).map(|grammar| Self { set, grammar })
    }
}

#[cfg(target_family = "wasm")]
fn unpack_syntaxes(resources: &Resources, path: &str) -> SyntaxSet {
    let packed = crate::base::files::Files::read(resources, path, usize::MAX).ok();
    packed.and_then(|bytes| syntect::dumps::from_reader(&*bytes).ok()).unwrap_or_default()
}

fn get_default_syntaxes(_resources: &Resources) -> &'static SyntaxSet {
    #[cfg(target_family = "wasm")]
    return DEFAULT_SYNTAXES.get_or_init(|| unpack_syntaxes(_resources, DEFAULT_SYNTAXES_PATH));
    #[cfg(not(target_family = "wasm"))]
    DEFAULT_SYNTAXES.get_or_init(SyntaxSet::load_defaults_newlines)
}

fn get_extra_syntaxes(_resources: &Resources) -> &'static SyntaxSet {
    #[cfg(target_family = "wasm")]
    return EXTRA_SYNTAXES.get_or_init(|| unpack_syntaxes(_resources, PACKED_SYNTAXES_PATH));
    #[cfg(not(target_family = "wasm"))]
    EXTRA_SYNTAXES.get_or_init(two_face::syntax::extra_newlines)
}

fn find_default_syntax(resources: &Resources, name: &str) -> Option<Syntax<'static>> {
    let alias = ALIASES.iter().find(|alias| alias.0.eq_ignore_ascii_case(name));
    Syntax::find_in(get_default_syntaxes(resources), alias.map_or(name, |alias| alias.1))
}

/// `name` is the name or a file extension of a programming language.
pub fn find_syntax(resources: &Resources, name: &str) -> Option<Syntax<'static>> {
    find_default_syntax(resources, name).or_else(|| {
        let syntax = Syntax::find_in(get_extra_syntaxes(resources), name)?;
        resources.record_extra_syntax(name);
        Some(syntax)
    })
}

pub fn list_languages(resources: &Resources) -> Vec<String> {
    let grammars = get_default_syntaxes(resources)
        .syntaxes()
        .iter()
        .chain(get_extra_syntaxes(resources).syntaxes());
    let grammars = grammars.filter(|grammar| !grammar.hidden && !grammar.name.contains(' '));
    let names = grammars.map(|grammar| grammar.name.to_lowercase());
    names.chain(ALIASES.map(|alias| alias.0.to_owned())).collect()
}

#[cfg(feature = "web")]
pub fn pack_default_syntaxes() -> Vec<u8> {
    syntect::dumps::dump_binary(&SyntaxSet::load_defaults_newlines())
}

/// Serializes the extra grammars of the languages `names`, and those that they embed.
#[cfg(any(feature = "web", test))]
pub fn pack_extra_syntaxes(names: &std::collections::BTreeSet<String>) -> Vec<u8> {
    let all = two_face::syntax::extra_newlines();
    let find_index = |name: &String| {
        let grammar = all.find_syntax_by_token(name)?;
        all.syntaxes().iter().position(|other| std::ptr::eq(other, grammar))
    };
    let mut pending = Vec::from_iter(names.iter().filter_map(find_index));
    let builder = all.into_builder();
    let mut is_used = vec![false; builder.syntaxes().len()];
    while let Some(index) = pending.pop() {
        if !std::mem::replace(&mut is_used[index], true) {
            let contexts = serde_json::to_value(&builder.syntaxes()[index].contexts);
            collect_syntax_indices(&contexts.expect("its keys are strings"), &mut pending);
        }
    }
    // Grammars refer to each other by index, so an unused one stays as an empty entry.
    let mut subset = syntect::parsing::SyntaxSetBuilder::new();
    for (mut definition, is_used) in builder.syntaxes().iter().cloned().zip(is_used) {
        if !is_used {
            (definition.name, definition.file_extensions, definition.first_line_match) =
                Default::default();
            (definition.variables, definition.contexts, definition.hidden) =
                (Default::default(), Default::default(), true);
        }
        subset.add(definition);
    }
    syntect::dumps::dump_binary(&subset.build())
}

/// syntect exposes the target of a reference between grammars only through serde.
#[cfg(any(feature = "web", test))]
fn collect_syntax_indices(value: &serde_json::Value, indices: &mut Vec<usize>) {
    indices.extend(value["syntax_index"].as_u64().map(|index| index as usize));
    let fields = value.as_object().into_iter().flat_map(|object| object.values());
    for child in fields.chain(value.as_array().into_iter().flatten()) {
        collect_syntax_indices(child, indices);
    }
}
