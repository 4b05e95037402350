//! A completion list of bounded length.

use rustc_hash::FxHashSet;

use crate::ide::Category;
use crate::ide::describe::Description;

/// Beyond this many items, only names that match the prefix are added.
const MAX_UNFILTERED_ITEMS: usize = 100;
const MAX_ITEMS: usize = 400;

pub struct Completion {
    pub name: String,
    /// What is typed after the name, such as a property's colon.
    pub suffix: &'static str,
    pub category: Category,
    pub description: Description,
}

pub struct CompletionList {
    /// The part of a word before the cursor, which a completion replaces.
    pub prefix: String,
    /// The likeliest first.
    pub items: Vec<Completion>,
    /// Whether items were omitted, so that the client must request again as the prefix changes.
    pub is_incomplete: bool,
    seen: FxHashSet<(String, &'static str)>,
}

impl CompletionList {
    pub(super) fn new(prefix: &str) -> Self {
        Self {
            prefix: prefix.into(),
            items: Vec::new(),
            is_incomplete: false,
            seen: FxHashSet::default(),
        }
    }

    /// The first item with a name shadows later ones, as an inner declaration does.
    pub(super) fn add(
        &mut self,
        name: &str,
        suffix: &'static str,
        category: Category,
        describe: impl FnOnce() -> Description,
    ) {
        let count = self.items.len();
        if count >= MAX_ITEMS || count >= MAX_UNFILTERED_ITEMS && !self.matches_prefix(name) {
            self.is_incomplete = true;
        } else if self.seen.insert((name.into(), suffix)) {
            self.items.push(Completion {
                name: name.into(),
                suffix,
                category,
                description: describe(),
            });
        }
    }

    /// Whether the prefix is a case-insensitive subsequence of `name`.
    fn matches_prefix(&self, name: &str) -> bool {
        let mut letters = name.chars();
        self.prefix.chars().all(|prefix| letters.any(|letter| letter.eq_ignore_ascii_case(&prefix)))
    }
}
