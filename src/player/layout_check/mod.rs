//! The warnings about what a viewer cannot read: texts, captions and elements off the stage.

mod captions;
mod findings;
mod grid;
mod layers;
mod overlap;
mod overrides;
mod presence;
mod provenance;
mod raster;
mod text_faults;
mod texts;

use rustc_hash::FxHashSet;

use self::findings::{FindingKey, FindingSet};
use self::presence::PresenceTracker;
use self::provenance::Provenance;
use self::text_faults::{FaultKind, FrameTexts, TextFault};
use super::frame::{FADE_DURATION, Frame, FrameOptions};
use super::presentation::{Playhead, Presentation};
use crate::base::budget::{Budget, CancelToken};
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::number_format::format_number;
use crate::base::ticks::Ticks;
use crate::scene_graph::FrameContext;
use crate::scene_graph::cache::SceneTreeCache;
use crate::syntax::AllowList;

/// A fault is at rest if its causes are unchanged after this long, whatever else moves.
const REST_DURATION: Ticks = Ticks::from_seconds(0.25);

/// What the checks have found in some frames.
#[derive(Default)]
pub struct LayoutChecker {
    findings: FindingSet,
    presence: PresenceTracker,
}

/// One frame of a presentation.
#[derive(Clone, Copy)]
pub struct CheckedFrame<'a> {
    pub presentation: &'a Presentation,
    pub allow_list: &'a AllowList,
    pub frame: &'a Frame,
    pub context: FrameContext<'a>,
    /// False in the middle of an animation, where a text has not just come to rest.
    pub may_be_at_rest: bool,
}

impl LayoutChecker {
    pub fn check_frame(
        &mut self,
        checked: CheckedFrame,
        tree_cache: &mut SceneTreeCache,
        budget: &mut Budget,
    ) -> Result<()> {
        let CheckedFrame { frame, context, allow_list, .. } = checked;
        let provenance = &Provenance::new(context, &frame.scene.tree);
        self.presence.record_frame(provenance, allow_list, budget)?;
        let is_fading_in = context.program.scenes[context.scene].fades_in
            && context.time < FADE_DURATION.min(context.timeline().length);
        if checked.may_be_at_rest && !is_fading_in {
            self.check_texts(checked, provenance, tree_cache, budget)?;
        }
        if context.language == 0 {
            overrides::check_overrides(context, allow_list, &mut self.findings, budget)?;
        }
        Ok(())
    }

    fn check_texts(
        &mut self,
        checked: CheckedFrame,
        provenance: &Provenance,
        tree_cache: &mut SceneTreeCache,
        budget: &mut Budget,
    ) -> Result<()> {
        let CheckedFrame { frame, context, allow_list, .. } = checked;
        let texts = FrameTexts::new(frame, context, budget)?;
        let first_scene = context.program.scenes[context.scene].first_in_chain;
        let get_text_key =
            |index: usize| (first_scene, provenance.tree[texts.texts[index].node].identity);
        let faulty = texts
            .faults
            .iter()
            .map(|&fault| (get_text_key(FrameTexts::get_affected_text(fault)), fault.1.get_code()));
        let faulty = FxHashSet::from_iter(faulty);
        for text in (0..texts.texts.len()).map(get_text_key) {
            let codes = [
                DiagnosticCode::TextOverlap,
                DiagnosticCode::LowContrast,
                DiagnosticCode::OffStage,
                DiagnosticCode::UnderCaption,
            ];
            for code in codes.into_iter().filter(|&code| !faulty.contains(&(text, code))) {
                self.findings.add_excuse(text, code, context.language);
            }
        }

        let mut resting_faults = None;
        for &fault @ (_, kind) in &texts.faults {
            let (code, nodes) = (kind.get_code(), texts.list_nodes(fault));
            let key = FindingKey {
                entry: provenance.find_entry(nodes[0]),
                code,
                other: nodes
                    .get(1)
                    .map(|&id| provenance.find_entry(id))
                    .or_else(|| provenance.find_instance(nodes[0])),
                language: Some(context.language),
                excuse: texts
                    .may_be_intended(fault, provenance)
                    .then(|| get_text_key(FrameTexts::get_affected_text(fault))),
            };
            let caption =
                provenance.find_caption().filter(|_| matches!(kind, FaultKind::UnderCaption(_)));
            let spans = nodes.iter().flat_map(|&id| provenance.iterate_spans(id)).chain(caption);
            if self.findings.contains_finding(&key, context)
                || allow_list.allows_any(code, spans)
                || texts.is_inactive(fault, provenance)
            {
                continue;
            }
            let resting = match &resting_faults {
                Some(fingerprints) => fingerprints,
                None => resting_faults
                    .insert(list_resting_faults(checked, provenance, &texts, tree_cache, budget)?),
            };
            if resting.contains(&texts.compute_fingerprint(fault)) {
                self.findings.add_finding(key, texts.create_warning(fault, provenance), context);
            }
        }
        Ok(())
    }

    pub fn merge(&mut self, other: Self) {
        self.findings.merge(other.findings);
        self.presence.merge(other.presence);
    }

    /// `is_complete` tells whether every frame of a scene has been checked.
    pub fn into_warnings(
        mut self,
        presentation: &Presentation,
        allow_list: &AllowList,
        is_complete: impl Fn(usize) -> bool,
        cancel: &CancelToken,
    ) -> Vec<Diagnostic> {
        let program = &presentation.program;
        for scene in presentation.scenes.clone() {
            for language in 0..program.languages.len() {
                let context =
                    presentation.frame_context(Playhead { scene, time: Ticks::ZERO }, language);
                // The frame of a caption reports its errors.
                _ = captions::check_captions(
                    context,
                    allow_list,
                    &mut self.findings,
                    &mut Budget::new(cancel),
                );
            }
        }
        // An element may reach the stage in a scene that continues its own.
        let mut is_chain_complete = Vec::from_iter((0..program.scenes.len()).map(is_complete));
        for (index, scene) in program.scenes.iter().enumerate().rev() {
            scene
                .continues
                .into_iter()
                .for_each(|earlier| is_chain_complete[earlier] &= is_chain_complete[index]);
        }
        let mut warnings = self.findings.into_warnings(program);
        // An entry gets one `off-stage` warning, although a loop or a table has many texts.
        let mut reported = FxHashSet::from_iter(warnings.iter().map(|it| (it.span, it.code)));
        let absences = self.presence.list_warnings(|scene| is_chain_complete[scene]);
        warnings.extend(absences.into_iter().filter(|it| reported.insert((it.span, it.code))));
        warnings.into_iter().map(add_moment_to_help).collect()
    }
}

/// The fingerprints of the faults of `texts` that are at rest.
fn list_resting_faults(
    CheckedFrame { presentation, frame, context, .. }: CheckedFrame,
    provenance: &Provenance,
    texts: &FrameTexts,
    tree_cache: &mut SceneTreeCache,
    budget: &mut Budget,
) -> Result<FxHashSet<u64>> {
    let list_fingerprints = |texts: &FrameTexts| {
        texts.faults.iter().map(|&fault: &TextFault| texts.compute_fingerprint(fault)).collect()
    };
    let playhead = Playhead { scene: context.scene, time: context.time + REST_DURATION };
    // A viewer stays at a `pause` or an `await`, however soon a movie continues.
    let is_waiting =
        context.timeline().wait_points.binary_search_by_key(&context.time, |it| it.start).is_ok();
    if frame.valid_until > playhead.time || is_waiting && !provenance.is_time_dependent() {
        return Ok(list_fingerprints(texts));
    }
    let options = FrameOptions { language: context.language, captions: true, transparent: false };
    let later_frame =
        presentation.build_frame_with_budget(tree_cache, playhead, options, budget)?;
    let later_context = presentation.frame_context(playhead, context.language);
    Ok(list_fingerprints(&FrameTexts::new(&later_frame, later_context, budget)?))
}

fn add_moment_to_help(warning: Diagnostic) -> Diagnostic {
    let (Some(occurrence), Some(help)) = (&warning.occurrence, &warning.help) else {
        return warning;
    };
    let seconds = format_number((occurrence.seconds * 100.0).round() / 100.0, None, ".");
    let help = format!("in scene `{}` at {seconds} s: {help}", occurrence.scene);
    warning.help(help)
}
