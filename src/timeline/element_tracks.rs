//! A script's animations of one element: visibility changes, emphasis, property tweens and motions.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Timing;
use super::element_history::ElementHistory;
use super::pose_track::PoseTrack;
use super::property_track::PropertyTrack;
use crate::base::diagnostic::Result;
use crate::base::source::Span;
use crate::base::symbol::Symbol;
use crate::base::ticks::Ticks;
use crate::schema::movement::{Effect, Emphasis};
use crate::value::address::Path;
use crate::vm::evaluate::Evaluator;

/// Its times include [`ElementHistory::time_offset`].
#[derive(Clone, Debug)]
pub struct ElementTracks {
    pub path: Path,
    /// The span of the first executed statement of this scene that refers to the element.
    pub first_reference: Option<Span>,
    /// The `order` and `shows` of the first executed visibility change.
    pub first_change: Option<(usize, bool)>,
    pub visibility_changes: Vec<VisibilityChange>,
    pub property_tracks: Vec<PropertyTrack>,
    pub poses: PoseTrack,
    pub indications: Vec<Indication>,
}

#[derive(Clone, Debug)]
pub struct VisibilityChange {
    /// Sequence number among the changes of all elements.
    pub order: usize,
    pub shows: bool,
    pub effect: Effect,
    /// The other element of a `morph` or a `show … from`.
    pub morph: Option<(Path, MorphRole)>,
    /// Of the whole statement.
    pub timing: Timing,
    pub stagger: Option<Arc<Stagger>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MorphRole {
    Source,
    Target,
    /// A target whose source stays.
    CopyTarget,
}

/// An `indicate`.
#[derive(Clone, Debug)]
pub struct Indication {
    pub emphasis: Emphasis,
    /// Of the whole statement.
    pub timing: Timing,
    pub stagger: Option<Arc<Stagger>>,
}

#[derive(Debug)]
pub struct Stagger {
    /// When each element starts within the statement, by identity.
    pub delays: FxHashMap<u64, Ticks>,
    /// The time that each takes.
    pub duration: Ticks,
    /// Whether the elements are children of the statement's only target.
    pub is_for_children: bool,
}

/// An element's visibility, from 0 (hidden) to 1 (shown).
pub struct Visibility<'a> {
    pub amount: f64,
    /// The visibility change in progress, if any.
    pub active_change: Option<&'a VisibilityChange>,
}

impl Timing {
    /// The part of a statement's timing that `stagger` gives to the element with `identity`.
    pub fn with_stagger(&self, stagger: Option<&Stagger>, identity: u64) -> Self {
        let Some(stagger) = stagger else { return self.clone() };
        let start = self.start + stagger.delays.get(&identity).copied().unwrap_or_default();
        Self { start, end: start + stagger.duration, ease: self.ease.clone() }
    }
}

impl VisibilityChange {
    /// The timing for the element with `identity` and this `delay` property.
    pub fn get_timing(&self, identity: u64, delay: Ticks) -> Timing {
        self.timing.with_stagger(self.stagger.as_deref(), identity).with_delay(delay)
    }
}

/// The visibility of an element that all of `element_tracks` select, as `bar` and `bar[7]` do.
/// Each change starts after the element's `delay`.
pub fn compute_visibility<'a>(
    element_tracks: &[&'a ElementTracks],
    starts_hidden: bool,
    time: Ticks,
    identity: u64,
    delay: Ticks,
    evaluator: &mut Evaluator,
) -> Result<Visibility<'a>> {
    let latest_before = |order: usize| {
        let latest = |tracks: &&'a ElementTracks| {
            let count = tracks
                .visibility_changes
                .partition_point(|a| a.timing.start <= time && a.order < order);
            tracks.visibility_changes[..count].last()
        };
        element_tracks.iter().filter_map(latest).max_by_key(|change| change.order)
    };
    // Each change starts from the amount that the previous one had reached.
    let (mut chain, mut until, mut order) = (Vec::new(), time, usize::MAX);
    let mut amount = loop {
        match latest_before(order) {
            Some(change) if until < change.timing.end => {
                chain.push((change, until));
                (until, order) = (change.timing.start, change.order);
            }
            Some(change) => break f64::from(change.shows),
            None => break f64::from(!starts_hidden),
        }
    };
    for (change, until) in chain.iter().rev() {
        amount += (f64::from(change.shows) - amount)
            * change.get_timing(identity, delay).progress(*until, evaluator)?;
    }
    Ok(Visibility { amount, active_change: chain.first().map(|&(change, _)| change) })
}

/// The last `show` among `element_tracks` that has started at `time`.
pub fn find_last_show<'a>(
    element_tracks: &[&'a ElementTracks],
    time: Ticks,
) -> Option<&'a VisibilityChange> {
    let find_in_track = |tracks: &&'a ElementTracks| {
        let changes = &tracks.visibility_changes;
        let started_count = changes.partition_point(|change| change.timing.start <= time);
        changes[..started_count].iter().rfind(|change| change.shows)
    };
    element_tracks.iter().filter_map(find_in_track).max_by_key(|change| change.order)
}

/// The `indicate` among `element_tracks` that started last, if it is running at `time`.
pub fn find_indication<'a>(
    element_tracks: &[&'a ElementTracks],
    time: Ticks,
) -> Option<&'a Indication> {
    let latest = element_tracks.iter().filter_map(|tracks| {
        let all = &tracks.indications;
        all[..all.partition_point(|it| it.timing.start <= time)].last()
    });
    latest.filter(|it| time < it.timing.end).max_by_key(|it| it.timing.start)
}

impl ElementTracks {
    pub fn new(path: Path) -> Self {
        Self {
            path,
            first_reference: None,
            first_change: None,
            visibility_changes: Vec::new(),
            property_tracks: Vec::new(),
            poses: PoseTrack::default(),
            indications: Vec::new(),
        }
    }

    pub fn get_last_order(&self) -> Option<usize> {
        let orders = [
            self.visibility_changes.last().map(|last| last.order),
            self.poses.motions.last().map(|last| last.order),
            self.poses.resets.last().map(|last| last.order),
        ];
        orders.into_iter().max()?
    }

    pub fn list_tweened_names(&self) -> Vec<Symbol> {
        self.property_tracks.iter().map(|track| track.name).collect()
    }

    /// The tracks without what has no effect in the scene that starts with `history`.
    pub fn compact(&self, history: &ElementHistory, evaluator: &mut Evaluator) -> Result<Self> {
        let (time, properties) = (history.time_offset, self.property_tracks.iter());
        Ok(Self {
            first_change: self.first_change,
            visibility_changes: Vec::from_iter(self.visibility_changes.last().cloned()),
            property_tracks: properties.map(|it| it.compact(time, history.route_end)).collect(),
            poses: self.poses.compact(time, history.keyed_reset_order, evaluator)?,
            ..Self::new(self.path.clone())
        })
    }

    pub fn iterate_spans_mut(&mut self) -> impl Iterator<Item = &mut Span> {
        let tweens = self.property_tracks.iter_mut().flat_map(|track| &mut track.tweens);
        tweens.map(|tween| &mut tween.span).chain(&mut self.first_reference)
    }
}
