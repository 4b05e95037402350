//! Adds each category of names to a completion list.

use super::CompletionList;
use super::context::{Block, CursorContext, PrecedingName};
use super::scope::{self, Scope};
use crate::base::colour::Colour;
use crate::base::source::Span;
use crate::builtins;
use crate::compiler::stdlib;
use crate::ide::describe::{
    Description, describe_children_slot, describe_declaration, describe_keyword, describe_kind,
    describe_property,
};
use crate::ide::document_symbols::declared_by;
use crate::ide::tokens::is_word_part;
use crate::ide::{Analysis, Category};
use crate::schema::PropertyInfo;
use crate::syntax::tree::{Element, ItemKind, Machine, Name};

pub struct Completer<'a> {
    pub analysis: &'a Analysis,
    pub context: &'a CursorContext<'a>,
    pub scope: Scope<'a>,
    list: &'a mut CompletionList,
}

impl<'a> Completer<'a> {
    pub fn new(
        analysis: &'a Analysis,
        context: &'a CursorContext<'a>,
        list: &'a mut CompletionList,
    ) -> Self {
        Self { analysis, context, scope: Scope::new(analysis, context), list }
    }

    fn add(
        &mut self,
        name: &str,
        suffix: &'static str,
        category: Category,
        description: Description,
    ) {
        self.list.add(name, suffix, category, || description);
    }

    fn add_declared(&mut self, name: &str, suffix: &'static str, category: Category, at: Span) {
        self.list.add(name, suffix, category, || describe_declaration(self.analysis, at));
    }

    pub fn add_words<'w>(&mut self, words: impl IntoIterator<Item = &'w str>, category: Category) {
        words.into_iter().for_each(|word| self.add(word, "", category, Description::default()));
    }

    pub fn add_names(&mut self, names: impl IntoIterator<Item = Name>, category: Category) {
        for Name { symbol, span } in names {
            self.add_declared(symbol.as_str(), "", category, span);
        }
    }

    pub fn add_keywords(&mut self, block: Block) {
        for (word, form) in block.keywords() {
            self.add(word, "", Category::Keyword, describe_keyword(form));
        }
    }

    pub fn add_element_kinds(&mut self) {
        for &kind in &self.analysis.library.elements {
            self.add(kind.name(), "", Category::ElementKind, describe_kind(kind));
        }
        self.add_names(stdlib::iterate_components().map(|it| it.name), Category::ElementKind);
        if self.context.levels.iter().any(|level| matches!(level.block, Block::Component(_))) {
            self.add("children", " {}", Category::ElementKind, describe_children_slot());
        }
    }

    pub fn add_properties(&mut self, properties: Vec<&PropertyInfo>, suffix: &'static str) {
        for property in properties {
            self.add(property.name(), suffix, Category::Property, describe_property(property));
        }
    }

    /// The parameters that have not been given, if `kind` is a component.
    pub fn add_parameters(&mut self, kind: &str, suffix: &'static str) {
        for parameter in self.scope.component(kind).iter().flat_map(|it| &it.parameters) {
            let Name { symbol, span } = parameter.name;
            if !self.context.has_property(symbol.as_str()) {
                self.add_declared(symbol.as_str(), suffix, Category::Property, span);
            }
        }
    }

    pub fn add_builtins(&mut self, filter: fn(&str) -> bool) {
        for builtin in builtins::all().filter(|builtin| filter(builtin.name)) {
            let description = Description::new(builtin.signature(), builtin.doc);
            self.add(builtin.name, "", Category::Function, description);
        }
    }

    pub fn add_forms(&mut self, filter: fn(&str) -> bool) {
        for (name, &(signature, doc)) in builtins::special_form_names().zip(builtins::SPECIAL_FORMS)
        {
            let category = if name == signature { Category::Constant } else { Category::Function };
            if filter(name) {
                self.add(name, "", category, Description::new(signature, doc));
            }
        }
    }

    pub fn add_colours(&mut self) {
        let mut names = Vec::from_iter(Colour::names());
        names.sort_unstable();
        for name in names {
            // Editors paint a swatch from a hex colour that stands alone.
            let hex = Colour::from_name(name).unwrap_or_default().to_hex();
            self.add(name, "", Category::Colour, Description::new(hex, ""));
        }
    }

    pub fn add_declarations(&mut self, categories: &[Category]) {
        let declared = self.scope.items().filter_map(|item| match item.kind {
            ItemKind::Broken(name) => Some((name?, Category::Constant)),
            _ => declared_by(item).map(|(name, category, _)| (name, category)),
        });
        for (name, category) in Vec::from_iter(declared.filter(|(_, it)| categories.contains(it))) {
            self.add_names([name], category);
        }
        let aliases = Vec::from_iter(self.scope.iterate_aliases().map(|(name, _)| name));
        self.add_names(aliases, Category::Constant);
    }

    /// The public declarations of the file that has the scope `imported`.
    pub fn add_imported_names(&mut self, imported: &Scope) {
        for (name, category, _) in imported.items().filter_map(declared_by) {
            if !matches!(category, Category::Act | Category::Scene) {
                self.add_names([name], category);
            }
        }
    }

    /// Locals, parameters, and every `let` and `var` in scope.
    pub fn add_variables(&mut self) {
        let locals =
            self.context.preceding_names().iter().rev().filter_map(|earlier| match earlier {
                PrecedingName::Local(name) => Some(*name),
                _ => None,
            });
        self.add_words(locals.chain(self.context.bound_names()), Category::Variable);
        self.add_own_members(|category| category != Category::Event);
        self.add_declarations(&[Category::Variable, Category::Constant]);
    }

    pub fn add_own_members(&mut self, filter: impl Fn(Category) -> bool) {
        if let Some(machine) = self.scope.machine {
            self.add_machine_members(machine, filter);
        }
    }

    pub fn add_machine_members(&mut self, machine: &Machine, filter: impl Fn(Category) -> bool) {
        for (name, category, span) in scope::list_members(machine) {
            // An event such as "0" cannot follow a dot.
            let is_name = name.chars().all(is_word_part) && !name.starts_with(char::is_numeric);
            if filter(category) && is_name {
                self.add_declared(name, "", category, span);
            }
        }
    }

    /// The events of every machine in scope.
    pub fn add_events(&mut self) {
        for item in Vec::from_iter(self.scope.items()) {
            if let ItemKind::Machine(machine) = &item.kind {
                self.add_machine_members(machine, |category| category == Category::Event);
            }
        }
    }

    pub fn add_choices(&mut self, variable: &[&str]) {
        self.add_names(self.scope.choices(variable), Category::Word);
    }

    pub fn add_declared_words(&mut self) {
        let words = self.scope.items().flat_map(|item| match &item.kind {
            ItemKind::Choices(names) => names.clone(),
            ItemKind::Machine(machine) => scope::words_of(machine, None),
            _ => Vec::new(),
        });
        self.add_names(Vec::from_iter(words), Category::Word);
    }

    pub fn add_elements(&mut self, elements: Vec<&Element>) {
        self.add_names(elements.iter().filter_map(|element| element.name), Category::Element);
    }

    pub fn add_visible_elements(&mut self) {
        self.add_elements(self.scope.elements());
        let siblings = self.context.preceding_names().iter().filter_map(|earlier| match earlier {
            PrecedingName::Element(name) => Some(*name),
            _ => None,
        });
        self.add_words(siblings, Category::Element);
    }

    pub fn add_scenes(&mut self) {
        let here = self.context.entry()[0].start;
        let names = scope::list_scenes(self.analysis.items()).map(|(name, ..)| name);
        self.add_names(names.take_while(|name| name.span.bytes().end < here), Category::Scene);
    }

    pub fn add_languages(&mut self) {
        for item in self.analysis.items() {
            if let ItemKind::Languages(tags) = &item.kind {
                self.add_names(tags.iter().copied(), Category::Word);
            }
        }
    }
}
