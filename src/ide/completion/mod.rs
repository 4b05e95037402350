//! Code completion.

mod completer;
pub(super) mod context;
mod list;
mod scope;
#[cfg(test)]
mod tests;

use completer::Completer;
use context::{Block, CursorContext, trailing_path};
pub use list::{Completion, CompletionList};

use super::tokens::{Token, TokenKind, tokenize};
use super::{Analysis, Category};
use crate::base::files::MemoryFiles;
use crate::compiler::stdlib;
use crate::schema::{self, EMPHASES, Library, PropertyInfo, PropertyType};
use crate::syntax::keywords::{Operand, Role, find_keyword, operand_of};
use crate::syntax::tree::ExprKind;
use crate::vm::machine::KeyName;

/// What may replace the word that ends at `offset`.
/// `analysis` supplies the declarations, and may be of a slightly earlier `text`.
pub fn complete(analysis: &Analysis, text: &str, offset: usize) -> CompletionList {
    let Some(context) = CursorContext::at(text, offset) else { return CompletionList::new("") };
    let machine = machine_without_entry(&context, text, offset, analysis.library);
    let mut list = CompletionList::new(&text[context.word_start..offset]);
    for analysis in machine.iter().chain([analysis]) {
        let mut completer = Completer::new(analysis, &context, &mut list);
        match context.entry() {
            _ if context.is_at_entry_start() => completer.complete_entry_start(),
            [path @ .., Token { text: ".", .. }] => completer.complete_member(&trailing_path(path)),
            entry => completer.complete_in_entry(entry),
        }
    }
    list
}

/// An incomplete entry makes its whole machine `Broken`, so this analyses the machine without it.
fn machine_without_entry(
    context: &CursorContext,
    text: &str,
    offset: usize,
    library: &'static Library,
) -> Option<Analysis> {
    let Block::Machine(_) = context.block() else { return None };
    let entry_start = context.entry().first().map_or(context.word_start, |first| first.start);
    let mut depth = 1;
    let closer = tokenize(&text[offset..]).find(|token| {
        depth += i32::from(token.text == "{") - i32::from(token.text == "}");
        depth == 0
    });
    let end = closer.map_or(text.len(), |closer| offset + closer.start + 1);
    let repaired = [&text[context.head().first()?.start..entry_start], &text[offset..end]].concat();
    Some(Analysis::new(&MemoryFiles::default().with("machine", repaired), "machine", library))
}

impl Completer<'_> {
    fn complete_entry_start(&mut self) {
        let block = self.context.block();
        if let Block::Element(kind) = block {
            self.add_parameters(kind, ": ");
        }
        let unused = properties_of(block, self.analysis.library)
            .into_iter()
            .filter(|it| !self.context.has_property(it.name()));
        self.add_properties(unused.collect::<Vec<_>>(), ": ");
        match block {
            Block::Scene(_) | Block::Component(_) | Block::Element(_) | Block::Picture => {
                self.add_declarations(&[Category::Component]);
                self.add_element_kinds();
            }
            Block::Machine(_) | Block::Table => self.add_choices(&["state"]),
            Block::Event | Block::Arrow | Block::Statements | Block::Script => {
                self.add_keywords(block);
                self.add_variables();
                self.add_declarations(&[Category::Function]);
                self.add_forms(|name| ["push", "pop", "insert", "remove", "swap"].contains(&name));
            }
            Block::Value if self.context.head().iter().any(|token| token.text == "match") => {
                self.add_choices(&trailing_path(self.context.head()));
            }
            Block::Value => self.add_languages(),
            _ => {}
        }
        self.add_keywords(block);
    }

    fn complete_member(&mut self, path: &[&str]) {
        let words = Vec::from_iter(self.context.entry().iter().map(|token| token.text));
        let expects_event =
            matches!(words[..], ["send", ..] | ["try", "send", ..] | ["click", ":", ..])
                && !self.context.is_in_brackets();
        let is_tweened = words[0] == "tween" && !words.contains(&"to");
        let expects_element = matches!(
            operand_of(words[0]),
            Operand::Element | Operand::ElementList | Operand::Motion
        );
        let Some((&last, _)) = path.split_last() else { return };
        if let ([_], Some(imported)) = (path, self.scope.find_alias(last)) {
            self.add_imported_names(&imported);
        } else if let Some(machine) = self.scope.machine_named(&path.join(".")) {
            self.add_machine_members(machine, |category| {
                !expects_event || category == Category::Event
            });
        } else if let Some(element) = self.scope.element(path) {
            self.add_elements(self.scope.children(element));
            let kind = element.kind.symbol.as_str();
            if is_tweened {
                self.add_parameters(kind, "");
                self.add_properties(properties_of(Block::Element(kind), self.analysis.library), "");
            } else if !expects_element {
                self.add_geometry_members();
            }
        } else if path == ["theme"] && self.scope.value(last).is_none() {
            let readable = crate::schema::THEME.iter().map(|setting| setting.name());
            self.add_words(readable.filter(|&name| name != "base"), Category::Property);
        } else if path == ["stage"] {
            self.add_geometry_members();
        } else if let ([_], Some(ExprKind::Record(fields))) = (path, self.scope.value(last)) {
            self.add_names(fields.iter().map(|(name, _)| *name), Category::Property);
        } else {
            self.add_words(["x", "y", "z"], Category::Property);
        }
    }

    fn complete_in_entry(&mut self, entry: &[Token]) {
        let (block, words) = (self.context.block(), Vec::from_iter(entry.iter().map(|it| it.text)));
        let is_in_machine = matches!(block, Block::Machine(_));
        match words[..] {
            ["key", ":", ..] if matches!(block, Block::Event) => return self.add_keys(),
            [.., "->"] | ["accept", ..] | ["state"] | [_, "->", "history", "("]
                if is_in_machine =>
            {
                return self.add_choices(&["state"]);
            }
            ["internal", ..] if is_in_machine => {
                return self.add_own_members(|category| category == Category::Event);
            }
            ["always"] if is_in_machine => return self.add_words(["possible"], Category::Keyword),
            [.., "leads"] if is_in_machine => return self.add_words(["to"], Category::Keyword),
            ["machine", _, "="] | ["machine", _, "=", .., "("] => {
                self.add_words(["regex", "determinize", "minimize"], Category::Function);
                return self.add_declarations(&[Category::Machine]);
            }
            _ if matches!(block, Block::Table) => return self.add_choices(&["state"]),
            [_, "->", _] | [_, "->", "history", "(", _, ")"] => {
                return self.add_words(["on", "after"], Category::Keyword);
            }
            [_, "->", _, "on"] | [_, "->", "history", "(", _, ")", "on"] => {
                return self.add_own_members(|category| category == Category::Event);
            }
            ["var", _, ":"] if is_in_machine => return self.add_words(["bool"], Category::Keyword),
            ["var", _, ":", ref domain @ .., "="] if is_in_machine => {
                let choices = domain.iter().copied().filter(|&word| word != "|");
                match domain.contains(&"|") {
                    true => self.add_words(choices, Category::Word),
                    false => self.complete_value(PropertyType::Any),
                }
                return;
            }
            ["scene", _, "continues"] => return self.add_scenes(),
            ["try"] => return self.add_words(["send"], Category::Keyword),
            ["without", ":", ..] => return self.add_events(),
            [.., "for" | "let" | "var" | "|"] | ["for", _, ","] => return,
            ["fn" | "proc" | "component" | "motion" | "event", _, .., "(" | ","]
                if !words.contains(&"=") =>
            {
                return;
            }
            _ => {}
        }
        let (last, before) = (entry[entry.len() - 1], &entry[..entry.len() - 1]);
        let is_property = words.get(1) == Some(&":");
        let keyword = find_keyword(words[0]).filter(|_| !is_property);
        let clauses = keyword.map_or(&[][..], |keyword| keyword.clauses);
        let is_keyword = find_keyword(last.text)
            .is_some_and(|it| it.is_reserved && it.role != Role::Constant)
            && !matches!(last.text, "fn" | "proc")
            || clauses.contains(&last.text) && before.len() > usize::from(words[0] != "step")
            || matches!(words[..], ["say", "live"] | ["try", "send"] | [_, "->", _, "after"])
            || before.is_empty() && matches!(block, Block::Script | Block::Event);
        let follows_operand = match last.kind {
            TokenKind::Punctuation => matches!(last.text, ")" | "]" | "}"),
            _ => !is_keyword,
        };
        if follows_operand {
            let branches = ["then", "else"].into_iter().filter(|_| words[1..].contains(&"if"));
            let open = clauses.iter().copied().filter(|clause| !words[1..].contains(clause));
            return self.add_words(open.chain(branches), Category::Keyword);
        }
        if matches!(last.text, "==" | "!=" | "=") {
            let path = trailing_path(before);
            if !self.scope.choices(&path).is_empty() {
                self.add_choices(&path);
                return self.add_variables();
            }
        }
        match (words[0], last.text) {
            (name, ":" | "then" | "else") if is_property => {
                let property = properties_of(block, self.analysis.library)
                    .into_iter()
                    .find(|it| it.name() == name);
                self.complete_value(
                    property.map_or(PropertyType::Any, |property| property.value_type),
                );
            }
            _ if is_property || self.context.is_in_brackets() => {
                self.complete_value(PropertyType::Any)
            }
            (first, ",") if operand_of(first) == Operand::ElementList => {
                self.add_visible_elements()
            }
            ("tween", ",") => self.complete_operand("tween"),
            ("indicate", "by") => self.complete_value(PropertyType::Options(EMPHASES)),
            (_, word) => self.complete_operand(word),
        }
    }

    fn complete_operand(&mut self, keyword: &str) {
        match operand_of(keyword) {
            Operand::Ease => self.complete_value(PropertyType::Ease),
            Operand::Effect => self.complete_value(PropertyType::Effect),
            Operand::ResetTarget => {
                self.complete_value(PropertyType::Machine);
                self.add_visible_elements();
            }
            Operand::Machine => self.complete_value(PropertyType::Machine),
            Operand::Motion => self.complete_value(PropertyType::Motion),
            Operand::Element | Operand::ElementList => self.add_visible_elements(),
            Operand::TweenTarget => {
                self.add_declarations(&[Category::Variable]);
                self.add_visible_elements();
            }
            Operand::Other | Operand::Block | Operand::NameList => {
                let next = [("say", "live"), ("step", "ease"), ("wait", "until")]
                    .into_iter()
                    .find(|it| it.0 == keyword);
                self.add_words(next.map(|(_, next)| next), Category::Keyword);
                self.complete_value(PropertyType::Any);
            }
        }
    }

    /// What can start a value of this type.
    fn complete_value(&mut self, expected: PropertyType) {
        self.add_words(expected.options().iter().copied(), Category::Word);
        match expected {
            PropertyType::Event | PropertyType::Machine => {
                self.add_declarations(&[Category::Machine])
            }
            PropertyType::Motion => self.add_declarations(&[Category::Motion]),
            PropertyType::Variable => return self.add_declarations(&[Category::Variable]),
            PropertyType::Bool => self.add_words(["true", "false"], Category::Keyword),
            PropertyType::Ease => self.add_builtins(|name| matches!(name, "bezier" | "steps")),
            PropertyType::Paint => {
                self.add_variables();
                self.add_colours();
                self.add_builtins(|name| matches!(name, "rgb" | "hsl" | "oklch" | "alpha" | "mix"));
                self.add_builtins(|name| name.ends_with("_gradient"));
                self.add_words(["none"], Category::Keyword);
            }
            PropertyType::Options(_)
            | PropertyType::Effect
            | PropertyType::Arrowheads
            | PropertyType::Anchor
            | PropertyType::Alignment
            | PropertyType::Weight
            | PropertyType::Theme
            | PropertyType::Repeat => {}
            _ => return self.complete_any_value(),
        }
        self.add_variables();
        self.add_declarations(&[Category::Function]);
        self.add_words(["if", "match"], Category::Keyword);
    }

    fn complete_any_value(&mut self) {
        self.add_variables();
        self.add_declarations(&[Category::Function, Category::Machine, Category::Motion]);
        self.add_visible_elements();
        self.add_declared_words();
        self.add_builtins(|_| true);
        self.add_names(stdlib::iterate_functions(), Category::Function);
        self.add_forms(|_| true);
        self.add_words(["if", "match", "not", "true", "false", "none"], Category::Keyword);
        self.add_colours();
    }

    /// What can be read from any element and from the stage.
    fn add_geometry_members(&mut self) {
        self.add_words(schema::ANCHORS.into_iter().chain(["size"]), Category::Property);
    }

    fn add_keys(&mut self) {
        let functions = (1..=24).map(|number| format!("F{number}"));
        let typed = ('A'..='Z').chain('0'..='9').map(String::from);
        let keys: Vec<_> =
            KeyName::NAMED.map(String::from).into_iter().chain(functions).chain(typed).collect();
        self.add_words(keys.iter().map(String::as_str), Category::Word);
    }
}

fn properties_of(block: Block, library: &Library) -> Vec<&'static PropertyInfo> {
    let table = match block {
        Block::Element(kind) => {
            return match library.find_element(kind) {
                Some(kind) => kind.properties().collect(),
                None if stdlib::get_names().contains(&kind) => {
                    schema::Common::PROPERTIES.iter().collect()
                }
                None => library.group().properties().collect(),
            };
        }
        Block::Component(_) => return library.group().properties().collect(),
        Block::Act(_) => schema::ACT,
        Block::Scene(_) => schema::SCENE,
        Block::Motion => schema::MOTION,
        Block::Event => schema::EVENT,
        Block::Settings(table) => table,
        _ => &[],
    };
    table.iter().collect()
}
