//! Relates the nodes of a tree to the entries of the source.

use std::sync::OnceLock;

use crate::base::diagnostic::Diagnostic;
use crate::base::source::Span;
use crate::scene_graph::FrameContext;
use crate::scene_graph::node::{NodeId, PropertyEntry};
use crate::scene_graph::tree::{ROOT, SceneTree};
use crate::schema::Common;
use crate::vm::bytecode::Dependency;
use crate::vm::dependencies::collect_reachable;

pub struct Provenance<'a> {
    pub context: FrameContext<'a>,
    pub tree: &'a SceneTree,
    accepts_input: OnceLock<bool>,
    is_time_dependent: OnceLock<bool>,
}

impl<'a> Provenance<'a> {
    pub fn new(context: FrameContext<'a>, tree: &'a SceneTree) -> Self {
        Self { context, tree, accepts_input: OnceLock::new(), is_time_dependent: OnceLock::new() }
    }

    /// Whether node `id` is a part that an element or the standard library has added.
    pub fn is_generated(&self, id: NodeId) -> bool {
        let node = &self.tree[id];
        node.span.is_in_stdlib() || node.span == self.tree[node.parent].span
    }

    /// The span of the author's entry for node `id`. For the root, that of the caption's statement.
    pub fn find_entry(&self, id: NodeId) -> Span {
        match self.tree.ancestors(id).find(|&id| !self.tree[id].span.is_in_stdlib()) {
            Some(ROOT) | None => self.find_caption().unwrap_or(self.get_scene_span()),
            Some(id) => self.tree[id].span,
        }
    }

    pub fn find_caption(&self) -> Option<Span> {
        self.context.timeline().caption_at(self.context.time).map(|event| event.span)
    }

    pub fn get_scene_span(&self) -> Span {
        self.context.program.scenes[self.context.scene].span
    }

    /// The outermost instance of a component that contains node `id`. Only an instance can follow
    /// its descendant in the source, or be in another file.
    pub fn find_instance(&self, id: NodeId) -> Option<Span> {
        let ancestors = self.tree.ancestors(id).filter(|&id| id != ROOT);
        let is_instance = |&id: &NodeId| {
            let (inner, outer) = (self.tree[id].span, self.tree[self.tree[id].parent].span);
            self.tree[id].parent != ROOT
                && !inner.is_in_stdlib()
                && !outer.is_in_stdlib()
                && (inner.file != outer.file || inner.start < outer.start)
        };
        ancestors.filter(is_instance).last().map(|id| self.tree[self.tree[id].parent].span)
    }

    /// The spans above which an `allow` comment applies to node `id`.
    pub fn iterate_spans(&self, id: NodeId) -> impl Iterator<Item = Span> {
        let ancestors = self.tree.ancestors(id).filter(|&id| id != ROOT);
        let captions = self.context.program.stage.captions.span.filter(|_| id == ROOT);
        (ancestors.map(|id| self.tree[id].span))
            .chain(self.tree[id].properties.iter().map(|entry| entry.span))
            .chain(captions)
            .chain([self.find_entry(id), self.get_scene_span()])
    }

    /// The path of node `id`, or else of its nearest named ancestor.
    pub fn find_path(&self, id: NodeId) -> Option<String> {
        self.tree.ancestors(id).find_map(|id| self.tree[id].path.as_ref()).map(ToString::to_string)
    }

    /// Points `warning` at the entry of the first of `ids`, and adds where and when it occurs.
    pub fn locate_warning(&self, warning: Diagnostic, ids: &[NodeId]) -> Diagnostic {
        let mut occurrence = self.context.describe_occurrence();
        occurrence.elements.extend(ids.iter().filter_map(|&id| self.find_path(id)));
        occurrence.elements.dedup();
        let warning = warning.at(self.find_entry(ids[0])).with_occurrence(occurrence);
        match self.find_instance(ids[0]) {
            Some(span) => warning.related(span, "in this instance"),
            None => warning,
        }
    }

    /// Whether a viewer can reach states that the script does not.
    pub fn accepts_input(&self) -> bool {
        *self.accepts_input.get_or_init(|| {
            let mut nodes = self.tree.nodes.iter();
            !self.context.program.scenes[self.context.scene].machines.is_empty()
                || nodes.any(|it| it.has(Common::drag) || it.element().input_control(it).is_some())
        })
    }

    /// Whether the picture can change while the script does nothing.
    pub fn is_time_dependent(&self) -> bool {
        *self.is_time_dependent.get_or_init(|| {
            let program = self.context.program;
            let scenes = program.iterate_drawn_scenes(self.context.scene);
            let pictures = scenes.map(|scene| program.scenes[scene].picture);
            let mut dependencies = collect_reachable(program.chunks(), pictures).into_iter();
            self.tree.nodes.iter().any(|node| node.has(Common::motion))
                || dependencies.any(|(it, _)| matches!(it, Dependency::Time))
        })
    }

    /// Whether the source of `entry` has no name other than the stage's points.
    pub fn is_literal(&self, entry: &PropertyEntry) -> bool {
        let source = self.context.program.sources.text(entry.span);
        let mut words = source.split(|it: char| !(it.is_alphanumeric() || "._".contains(it)));
        words.all(|word| !word.starts_with(char::is_alphabetic) || word.starts_with("stage."))
    }
}
