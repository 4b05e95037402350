//! What a scene's run depends on, and how its checkpoints carry over to an edited program.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{SchedulerContext, SchedulerState};
use crate::base::source::{FileId, Span};
use crate::timeline::Timeline;
use crate::timeline::element_tracks::ElementTracks;
use crate::value::Value;
use crate::vm::Program;
use crate::vm::bytecode::{ChunkId, Slot};
use crate::vm::digest::Digest;
use crate::vm::instruction::Op;
use crate::vm::sound::SoundSettings;

#[derive(Debug)]
pub struct RunSignature {
    /// Covers all that the scheduler reads, apart from the picture and the viewer's inputs.
    /// `None` if the run uses a machine or reads a data file, and so is valid in no other program.
    pub digest: Option<u128>,
    /// The variables that the script can read or write.
    pub variables: IndexSet<Slot, FxBuildHasher>,
    /// The chunks that the script can run. Equal digests give corresponding lists.
    chunks: Vec<ChunkLocation>,
    /// Those in the element tracks of the scene that this one continues.
    inherited_spans: Vec<Span>,
}

#[derive(Debug)]
struct ChunkLocation {
    id: ChunkId,
    /// The address of its first instruction.
    address: usize,
    /// Those that the timeline can record: of its requests and calls.
    spans: Vec<Span>,
}

impl RunSignature {
    /// `slots` is the initial state of `scene`.
    pub fn new(scene: usize, slots: &[Value], cx: &SchedulerContext) -> Self {
        let history = &cx.timelines[scene].history;
        let (program, scene) = (cx.program, &cx.program.scenes[scene]);
        let mut digest = Digest::new(program, slots, scene.script);
        let SoundSettings { voices, speech_rate, narration_gap, voice_span: _, music: _ } =
            &program.stage.sound;
        digest.add((scene.duration, &program.languages, voices, speech_rate, narration_gap));
        digest.add((cx.clips, &program.macros, &program.sources.get(FileId::default()).path));
        // An input names its variable, which another of that name may shadow.
        let names = Vec::from_iter(digest.variables.iter().map(|&slot| {
            let variable = scene.variables.iter().find(|variable| variable.slot == slot)?;
            Some((variable.name, scene.find_variable(variable.name)))
        }));
        digest.add(names);
        let mut inherited = Vec::from_iter(history.inherited.values().cloned());
        inherited.sort_by_key(|tracks| tracks.path.hash());
        let spans = inherited.iter_mut().flat_map(ElementTracks::iterate_spans_mut);
        let inherited_spans = spans.map(std::mem::take).collect();
        digest.add((history.time_offset, history.keyed_reset_order, history.route_end, inherited));
        let locate = |&id: &ChunkId| {
            let chunk = program.chunk(id);
            let spans = chunk.ops.iter().zip(&chunk.spans).filter_map(|(op, &span)| {
                matches!(op, Op::Yield { .. } | Op::CallCode(..) | Op::Call(..)).then_some(span)
            });
            ChunkLocation { id, address: chunk.ops.as_ptr().addr(), spans: spans.collect() }
        };
        Self {
            digest: (digest.is_complete && scene.machines.is_empty()).then(|| digest.finish()),
            chunks: digest.chunks.iter().map(locate).collect(),
            variables: digest.variables,
            inherited_spans,
        }
    }

    /// Adapts a run with the signature `old` to `program`, whose signature is `self` and has an
    /// equal digest. The variables that the script cannot reach get their values from `slots`.
    pub fn relocate_run(
        &self,
        old: &Self,
        (state, timeline): (&mut SchedulerState, &mut Timeline),
        slots: &[Value],
        program: &Program,
    ) {
        let pairs = || old.chunks.iter().zip(&self.chunks);
        let chunks =
            FxHashMap::from_iter(pairs().map(|(old, new)| (old.id, (old.address, new.id))));
        for coroutine in state.branches.iterate_coroutines_mut() {
            coroutine.relocate(program, |id| chunks[&id]);
        }
        state.definitions.clear();

        let mut spans = FxHashMap::from_iter(old.inherited_spans.iter().zip(&self.inherited_spans));
        spans.extend(pairs().flat_map(|(old, new)| old.spans.iter().zip(&new.spans)));
        let pending = state.pending_captions.iter_mut().map(|caption| &mut caption.span);
        for span in timeline.iterate_spans_mut().chain(pending) {
            *span = spans.get(span).map_or(*span, |&&new| new);
        }

        let merge_slots = |old_slots: &[Value]| {
            let mut merged = slots.to_vec();
            for slot in &self.variables {
                merged[slot.index()] = old_slots[slot.index()].clone();
            }
            merged
        };
        timeline.log.map_checkpoints(merge_slots);
        for goal in timeline.wait_points.iter_mut().filter_map(|it| it.goal.as_mut()) {
            Arc::make_mut(goal).slots = merge_slots(&goal.slots);
        }
        state.recorder.replace_slots(merge_slots(&state.recorder.slots));
    }
}

impl Timeline {
    fn iterate_spans_mut(&mut self) -> impl Iterator<Item = &mut Span> {
        (self.elements.values_mut().flat_map(ElementTracks::iterate_spans_mut))
            .chain(self.tweens.values_mut().map(|tween| &mut tween.span))
            .chain(
                self.captions
                    .iter_mut()
                    .flat_map(|it| it.replaced.iter_mut().chain([&mut it.span])),
            )
            .chain(self.narrations.iter_mut().map(|line| &mut line.span))
            .chain(self.sound_effects.iter_mut().map(|effect| &mut effect.span))
    }
}
