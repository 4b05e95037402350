//! Finds the properties that a tween has detached from a variable that changes later.

use rustc_hash::FxHashMap;

use super::findings::FindingSet;
use super::provenance::Provenance;
use crate::base::budget::Budget;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::ticks::Ticks;
use crate::scene_graph::FrameContext;
use crate::scene_graph::build::{PropertyOverride, build_with_overrides};
use crate::scene_graph::tree::SceneTree;
use crate::syntax::AllowList;
use crate::value::Value;
use crate::value::select::get_at_path;

/// Compares what the tweened properties declare before and after the variables' changes at
/// `context.time`. Both trees have the same time, so only a variable can make them differ.
pub fn check_overrides(
    context: FrameContext,
    allow_list: &AllowList,
    findings: &mut FindingSet,
    budget: &mut Budget,
) -> Result<()> {
    let (timeline, time) = (context.timeline(), context.time);
    let (before, after) = (timeline.log.index_at(time - Ticks(1)), timeline.log.index_at(time));
    let mut tracks = timeline.elements.values().flat_map(|it| &it.property_tracks);
    let track_time = time + timeline.history.time_offset;
    let has_tween = timeline.history.has_inherited_tween
        || tracks.any(|track| track.tweens.first().is_some_and(|it| it.timing.start < track_time));
    if before == after || !has_tween {
        return Ok(());
    }
    let old_slots = timeline.log.reconstruct_state(before, None, budget)?;
    let new_slots =
        timeline.log.reconstruct_state(after, Some((before, old_slots.clone())), budget)?;
    let (tree, overrides) = build_with_overrides(context, &new_slots, budget)?;
    if overrides.is_empty() {
        return Ok(());
    }
    let (old_tree, old_overrides) = build_with_overrides(context, &old_slots, budget)?;
    let get_key = |tree: &SceneTree, it: &PropertyOverride| (tree[it.node].identity, it.name);
    let old_values =
        FxHashMap::from_iter(old_overrides.iter().map(|it| (get_key(&old_tree, it), &it.declared)));
    let (provenance, opacities) = (Provenance::new(context, &tree), tree.effective_opacities());
    for entry @ PropertyOverride { node, name, declared, tween } in &overrides {
        let Some(old_value) = old_values.get(&get_key(&tree, entry)) else { continue };
        let [old_value, new_value] =
            [old_value, declared].map(|it| get_at_path(it, &tween.fields, budget).ok());
        let mut differs_from = |other: &Option<Value>| match (&new_value, other) {
            (Some(new_value), Some(other)) => {
                new_value.equals(other, budget).is_ok_and(|is_equal| !is_equal)
            }
            _ => false,
        };
        let code = DiagnosticCode::OverriddenProperty;
        // If the variable only catches up with the tween, the element is where both put it.
        if tween.timing.start >= track_time
            || opacities[*node].is_none()
            || !differs_from(&old_value)
            || !differs_from(&tween.to)
            || allow_list.allows_any(code, provenance.iterate_spans(*node).chain([tween.span]))
        {
            continue;
        }
        let property = format!("{}.{name}", provenance.find_path(*node).unwrap_or_default());
        let message =
            format!("`{property}` no longer follows its variable, because this tween overrides it");
        let help =
            format!("tween the variable instead, or write `reset {property}` before it changes");
        let declaration =
            tree[*node].kind.find_property(name.as_str()).and_then(|it| tree[*node].entry(it.id));
        let span = declaration.map(|it| it.span).filter(|it| !it.is_in_stdlib());
        let warning = Diagnostic::warning(code, message).at(tween.span).help(help);
        let warning = warning
            .related(span.unwrap_or(provenance.find_entry(*node)), "this changes, with no effect");
        findings
            .add_warning_for_all_languages(provenance.locate_warning(warning, &[*node]), context);
    }
    Ok(())
}
