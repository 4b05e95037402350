//! Interpolates the trees of a sample's states: P(now) + Σ (1 − ease)(P(before) − P(after)).

mod matching;
mod properties;
mod route;

use std::rc::Rc;

use smallvec::SmallVec;

use self::matching::{NodeTrack, index_in_track, match_children};
use self::properties::{has_same_properties, interpolate_properties};
use self::route::follow_route;
use super::displacement::Displacement;
use super::node::{Node, NodeId, Reveal};
use super::tree::{ROOT, SceneTree};
use crate::base::diagnostic::Result;
use crate::base::ticks::Ticks;
use crate::schema::movement::Effect;
use crate::schema::{Common, PropertyId};
use crate::timeline::sample::ActiveStep;
use crate::value::Value;
use crate::vm::evaluate::Evaluator;

/// An element whose children are being interpolated.
struct ParentFrame {
    track: NodeTrack,
    output_id: NodeId,
    remaining: Rc<[f64]>,
    children: std::vec::IntoIter<NodeTrack>,
}

/// An entering or exiting element that has children.
struct ContainerEffect {
    output_id: NodeId,
    effect: Effect,
    presence: f64,
    /// Its state without `effect`.
    reveal: Reveal,
    displacement: Option<Box<Displacement>>,
    /// Its presence after all steps, and each step's index and coefficient in `presence`.
    final_presence: f64,
    terms: SmallVec<(usize, f64), 1>,
}

struct Interpolator<'a, 'e> {
    trees: &'a [&'a SceneTree],
    steps: &'a [ActiveStep<'a>],
    time: Ticks,
    evaluator: &'a mut Evaluator<'e>,
    output: SceneTree,
    container_effects: Vec<ContainerEffect>,
}

pub fn interpolate_trees(
    trees: &[&SceneTree],
    steps: &[ActiveStep],
    time: Ticks,
    evaluator: &mut Evaluator,
) -> Result<SceneTree> {
    let output = SceneTree::new(trees[0][ROOT].kind);
    let mut interpolator =
        Interpolator { trees, steps, time, evaluator, output, container_effects: Vec::new() };
    interpolator.output.has_warp = trees.iter().any(|tree| tree.has_warp);
    interpolator.output.nodes.reserve(trees.last().map_or(0, |now| now.nodes.len()));
    let remaining = interpolator.remaining_fractions(Ticks::ZERO)?;
    let stage = (0..trees.len()).map(|state| (state, ROOT)).collect();
    let mut parents = vec![interpolator.create_parent_frame(stage, ROOT, remaining)];
    while let Some(parent) = parents.last_mut() {
        let Some(track) = parent.children.next() else {
            parents.pop();
            continue;
        };
        let inner = interpolator.interpolate_element(track, parent)?;
        parents.extend(inner);
    }
    interpolator.stagger_container_effects()?;
    Ok(interpolator.output)
}

impl<'a> Interpolator<'a, '_> {
    fn node(&self, (state, id): (usize, NodeId)) -> &'a Node {
        &self.trees[state][id]
    }

    /// The remaining fraction of each step, for an element with this `delay`.
    fn remaining_fractions(&mut self, delay: Ticks) -> Result<Rc<[f64]>> {
        let remaining_fraction = |step: &ActiveStep| {
            Ok(1.0 - step.timing.with_delay(delay).progress(self.time, self.evaluator)?)
        };
        self.steps.iter().map(remaining_fraction).collect()
    }

    fn create_parent_frame(
        &self,
        track: NodeTrack,
        output_id: NodeId,
        remaining: Rc<[f64]>,
    ) -> ParentFrame {
        ParentFrame {
            children: match_children(self.trees, &track).into_iter(),
            track,
            output_id,
            remaining,
        }
    }

    /// Adds one interpolated element, and returns its frame if it has children.
    fn interpolate_element(
        &mut self,
        track: NodeTrack,
        parent: &ParentFrame,
    ) -> Result<Option<ParentFrame>> {
        let ParentFrame { track: parent, output_id: output_parent, remaining: inherited, .. } =
            parent;
        let nodes: SmallVec<&Node, 2> = track.iter().map(|&each| self.node(each)).collect();
        let latest = nodes[nodes.len() - 1];
        self.evaluator
            .budget
            .charge(20 * nodes.len() + self.steps.len())
            .map_err(|error| error.at(latest.span))?;
        let remaining = match latest.explicit(Common::delay) {
            Some(delay) => self.remaining_fractions(Ticks::from_seconds(delay))?,
            None => inherited.clone(),
        };
        let mut weights: SmallVec<f64, 2> = std::iter::repeat_n(0.0, track.len()).collect();
        weights[track.len() - 1] = 1.0;
        let is_retained = track[track.len() - 1].0 == parent[parent.len() - 1].0;
        let mut presence = f64::from(is_retained);
        let mut moves: SmallVec<_, 2> = SmallVec::new();
        let mut terms = SmallVec::new();
        for (index, (step, &remaining_fraction)) in self.steps.iter().zip(&*remaining).enumerate() {
            match (index_in_track(&track, step.before), index_in_track(&track, step.after)) {
                (Some(before), Some(after)) => {
                    weights[before] += remaining_fraction;
                    weights[after] -= remaining_fraction;
                    moves.push((nodes[before], nodes[after], remaining_fraction));
                }
                // An element that enters or exits with its parent is covered by the parent's effect.
                _ if index_in_track(parent, step.before)
                    .and(index_in_track(parent, step.after))
                    .is_none() => {}
                (before, after) => {
                    let coefficient = f64::from(before.is_some()) - f64::from(after.is_some());
                    presence += remaining_fraction * coefficient;
                    terms.extend((coefficient != 0.0).then_some((index, coefficient)));
                }
            }
        }
        if !is_retained && presence <= 0.0 {
            return Ok(None);
        }

        let (children, properties) = (Vec::new(), latest.properties.clone());
        let (path, pose, morph) = (latest.path.clone(), latest.pose.clone(), latest.morph.clone());
        let (state, variants) = (latest.state.clone(), None);
        let mut node = Node {
            parent: *output_parent,
            children,
            properties,
            path,
            pose,
            morph,
            state,
            variants,
            displacement: latest.displacement.clone(),
            ..*latest
        };
        let effect = node.value(if is_retained { Common::enter } else { Common::exit });
        let effect = effect.and_then(Effect::from_value).unwrap_or_default();
        node.apply_effect(effect, presence);
        let parts: SmallVec<_, 2> = weights.into_iter().zip(nodes).collect();
        if !parts.iter().all(|(_, other)| has_same_properties(other, latest)) {
            let fading = interpolate_properties(&mut node, &parts, self.evaluator.budget)?;
            follow_route(&mut node, &moves, self.evaluator)?;
            self.cross_fade(&mut node, &fading, &parts)?;
        }
        let id = self.output.add(node);
        let has_children = parts.iter().any(|(_, each)| !each.children.is_empty());
        if has_children && !terms.is_empty() {
            let (reveal, final_presence) = (latest.reveal, f64::from(is_retained));
            self.container_effects.push(ContainerEffect {
                output_id: id,
                effect,
                presence,
                reveal,
                displacement: latest.displacement.clone(),
                final_presence,
                terms,
            });
        }
        Ok(has_children.then(|| self.create_parent_frame(track, id, remaining)))
    }

    /// Moves each container's effect to the descendants that have a `delay`, innermost first.
    fn stagger_container_effects(&mut self) -> Result<()> {
        while let Some(container) = self.container_effects.pop() {
            let targets = self.output.find_stagger_targets(container.output_id);
            if !targets.is_empty() {
                let node = &mut self.output[container.output_id];
                (node.reveal, node.displacement) = (container.reveal, container.displacement);
            }
            for (target, delay) in targets {
                let mut presence = container.presence;
                if let Some(delay) = delay {
                    let remaining = self.remaining_fractions(delay)?;
                    let terms =
                        container.terms.iter().map(|&(step, factor)| remaining[step] * factor);
                    presence = container.final_presence + terms.sum::<f64>();
                }
                self.output[target].apply_effect(container.effect, presence);
            }
        }
        Ok(())
    }

    /// Adds an unnamed copy of `node` for each older content, and sets the cross-fade weights.
    fn cross_fade(
        &mut self,
        node: &mut Node,
        fading: &[PropertyId],
        parts: &[(f64, &Node)],
    ) -> Result<()> {
        // An image paints the parts of its file itself, so a copy needs no children.
        let capabilities = &node.kind.capabilities;
        if fading.is_empty() || capabilities.generates_children && !capabilities.reads_images {
            return Ok(());
        }
        let content = |each: &Node| {
            Value::list(
                fading.iter().map(|&id| each.value(id).cloned().unwrap_or_default()).collect(),
            )
        };
        let mut contents: Vec<(f64, &Node, Value)> = Vec::new();
        'parts: for &(weight, each) in parts.iter().rev() {
            let own = content(each);
            for (total_weight, _, existing) in &mut contents {
                if existing.equals(&own, self.evaluator.budget)? {
                    *total_weight += weight;
                    continue 'parts;
                }
            }
            contents.push((weight, each, own));
        }
        node.reveal.cross_fade_weight = contents[0].0.clamp(0.0, 1.0);
        for (total_weight, older, _) in
            contents[1..].iter().rev().filter(|(total_weight, ..)| *total_weight > 0.0)
        {
            let mut copy = Node { path: None, ..node.clone() };
            copy.properties.retain(|entry| !fading.contains(&entry.id));
            copy.properties.extend(
                older.properties.iter().filter(|entry| fading.contains(&entry.id)).cloned(),
            );
            copy.reveal.cross_fade_weight = total_weight.min(1.0);
            self.output.add(copy);
        }
        Ok(())
    }
}
