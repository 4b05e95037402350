//! The script's effects that need an element's descendants: staggered entrances, and emphasis.

use super::Builder;
use crate::base::diagnostic::Result;
use crate::base::ticks::Ticks;
use crate::scene_graph::displacement::ActiveEmphasis;
use crate::scene_graph::node::{Node, NodeId, Reveal};
use crate::scene_graph::transform::invert;
use crate::schema::Common;
use crate::schema::movement::Emphasis;
use crate::timeline::element_tracks::{
    ElementTracks, Indication, Stagger, VisibilityChange, compute_visibility, find_indication,
};
use crate::value::{Value, interpolate};

/// How far a `pulse` moves a lone element's colours to the accent. Those in a group move half as
/// far, so that a label stays readable on its box.
const PULSE_TINT: f64 = 0.9;

impl Node {
    /// Applies a running `change` that has reached `amount`.
    pub(super) fn apply_visibility_change(
        &mut self,
        change: &VisibilityChange,
        amount: f64,
        time: Ticks,
    ) {
        if change.stagger.is_some() && amount == 0.0 {
            let timing = change.get_timing(self.identity, Ticks::ZERO);
            self.reveal.is_hidden |= !(timing.start..timing.end).contains(&time);
        }
        self.apply_effect(change.effect, amount);
        self.morph = change.morph.clone().or(self.morph.take());
    }
}

impl Builder<'_> {
    /// Runs when the subtree at `id` is complete.
    pub(super) fn distribute_effects(&mut self, id: NodeId) -> Result<()> {
        let tracks = self.find_tracks(id);
        if tracks.is_empty() {
            return Ok(());
        }
        if !self.partial.tree[id].children.is_empty() {
            self.stagger_visibility_change(id, &tracks)?;
        }
        let Some(indication) = find_indication(&tracks, self.get_track_time()) else {
            return Ok(());
        };
        let targets = self.find_staggered_children(id, indication.stagger.as_deref());
        targets.unwrap_or(vec![id]).into_iter().try_for_each(|id| self.emphasize(id, indication))
    }

    /// The descendants of `id` that take its effect in turn, if `stagger` is for those.
    fn find_staggered_children(
        &self,
        id: NodeId,
        stagger: Option<&Stagger>,
    ) -> Option<Vec<NodeId>> {
        let (tree, stagger) = (&self.partial.tree, stagger.filter(|it| it.is_for_children)?);
        let descendants = id + 1..tree.nodes.len();
        Some(descendants.filter(|&id| stagger.delays.contains_key(&tree[id].identity)).collect())
    }

    /// Moves the effect of a running `show` or `hide` to the descendants that its `stagger` names,
    /// or else to those that have a `delay`.
    fn stagger_visibility_change(&mut self, id: NodeId, tracks: &[&ElementTracks]) -> Result<()> {
        let (time, identity) = (self.get_track_time(), self.partial.tree[id].identity);
        let own_delay = self.partial.tree.get_delay(id).unwrap_or_default();
        let starts_hidden = self.starts_hidden(id, tracks);
        let own = compute_visibility(
            tracks,
            starts_hidden,
            time,
            identity,
            own_delay,
            &mut self.evaluator(),
        )?;
        let Some(change) = own.active_change else { return Ok(()) };
        self.budget.charge(self.partial.tree.nodes.len() - id)?;
        let tree = &self.partial.tree;
        let targets: Vec<_> = match self.find_staggered_children(id, change.stagger.as_deref()) {
            Some(children) => {
                // An element with its own content, such as a plot, arrives with its first child and
                // leaves with its last.
                let turn = if change.shows { children.first() } else { children.last() };
                let own = turn.filter(|_| !tree.shows_only_children(id)).map(|&turn| (id, turn));
                let turns = children.iter().map(|&child| (child, child)).chain(own);
                turns.map(|(id, turn)| (id, tree[turn].identity, tree.get_delay(id))).collect()
            }
            None if change.morph.is_some() => Vec::new(),
            None => {
                let targets = tree.find_stagger_targets(id).into_iter();
                targets.map(|(target, delay)| (target, identity, delay)).collect()
            }
        };
        if !targets.is_empty() {
            let node = &mut self.partial.tree[id];
            (node.reveal, node.displacement, node.morph) = (Reveal::COMPLETE, None, None);
            self.partial.geometry_cache.invalidate(id);
        }
        for (target, identity, delay) in targets {
            let (delay, evaluator) = (delay.unwrap_or(own_delay), &mut self.evaluator());
            let amount =
                compute_visibility(tracks, starts_hidden, time, identity, delay, evaluator)?.amount;
            self.partial.tree[target].apply_visibility_change(change, amount, time);
            self.partial.geometry_cache.invalidate(target);
        }
        Ok(())
    }

    fn emphasize(&mut self, id: NodeId, indication: &Indication) -> Result<()> {
        let (time, identity) = (self.get_track_time(), self.partial.tree[id].identity);
        let timing = indication.timing.with_stagger(indication.stagger.as_deref(), identity);
        if !(timing.start < time && time < timing.end) {
            return Ok(());
        }
        let progress = timing.progress(time, &mut self.evaluator())?.clamp(0.0, 1.0);
        let geometry = &mut self.partial.geometry(self.budget);
        let Some(from_stage) = invert(geometry.world_transform(id)?.pixel_transform) else {
            return Ok(());
        };
        let centre = geometry.bounds_or_point(id, from_stage)?.center();
        let emphasis = ActiveEmphasis { style: indication.emphasis, progress, centre };
        self.partial.tree[id].displacement.get_or_insert_default().emphasis = Some(emphasis);
        self.partial.geometry_cache.invalidate(id);
        if emphasis.style == Emphasis::Pulse {
            self.tint_subtree(id, PULSE_TINT * emphasis.get_intensity())?;
        }
        Ok(())
    }

    fn tint_subtree(&mut self, root: NodeId, amount: f64) -> Result<()> {
        let (tree, accent) = (&mut self.partial.tree, self.partial.frame.theme().accent);
        let amount = if tree[root].children.is_empty() { amount } else { amount / 2.0 };
        let mut stack = vec![root];
        while let Some(id) = stack.pop() {
            stack.extend(&tree[id].children);
            for property in [Common::fill.id(), Common::stroke.id()] {
                if let Some(&Value::Colour(colour)) = tree[id].explicit_value(property) {
                    let tint = accent.with_alpha(colour.alpha()).into();
                    let mixed = interpolate::mix(&colour.into(), &tint, amount, self.budget)?;
                    tree[id].set(property, mixed);
                }
            }
            self.partial.geometry_cache.invalidate(id);
        }
        Ok(())
    }
}
