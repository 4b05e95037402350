//! Builds a scene tree by running a picture's code on one state.

mod animation;
mod effects;
mod element_reads;
mod outline;
mod fit;
mod partial_tree;
mod parts;
mod series;
mod style;

use indexmap::IndexSet;
pub use partial_tree::PartialTree;
pub use parts::PartKey;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use self::partial_tree::Scope;
use super::FrameContext;
use super::motion_clocks::MotionClocks;
use super::node::{NodeId, PropertyEntry};
use super::spatial::reject_z_outside_space;
use super::tree::SceneTree;
use crate::base::budget::Budget;
use crate::base::diagnostic::Result;
use crate::base::hash;
use crate::base::source::Span;
use crate::base::symbol::Symbol;
use crate::base::ticks::Ticks;
use crate::schema::{Common, PropertyId, PropertyInfo, PropertyType};
use crate::timeline::property_track::PropertyTween;
use crate::value::Value;
use crate::value::address::LoopKey;
use crate::vm::bytecode::{DrawRequest, Request};
use crate::vm::evaluate::{Coroutine, Evaluator, Outcome};
use crate::vm::host::{ElementField, Host};

pub struct Builder<'a> {
    pub partial: PartialTree<'a>,
    pub budget: &'a mut Budget,
    /// `None` while only the conditions of motions or the `overrides` are needed.
    clocks: Option<&'a MotionClocks>,
    /// The elements that have such a condition, and those for which it is true.
    conditional_motions: FxHashSet<u64>,
    running_motions: FxHashSet<u64>,
    /// The time from the start of the scene being built to the start of the current scene.
    time_offset: Ticks,
    /// For each keyed loop, the number of occurrences of each key so far.
    key_counts: Vec<FxHashMap<u64, u32>>,
    /// The open component's parameter names. Their tweens do not apply to the group's properties.
    tweened_parameters: Vec<Symbol>,
    /// For each plot, the hashes of the labels that have taken a colour of the palette.
    series_labels: FxHashMap<NodeId, IndexSet<u64, FxBuildHasher>>,
    /// By identity, the properties that the first pass has computed from an element's children.
    measured_properties: MeasuredProperties,
    /// Recorded only without `clocks`.
    overrides: Vec<PropertyOverride>,
}

/// A property or component parameter whose declared value a script's tween replaces.
pub struct PropertyOverride {
    pub node: NodeId,
    pub name: Symbol,
    pub declared: Value,
    pub tween: PropertyTween,
}

type MeasuredProperties = FxHashMap<u64, Vec<(PropertyId, Value)>>;

pub(super) fn build_tree(
    context: FrameContext,
    slots: &[Value],
    clocks: &MotionClocks,
    budget: &mut Budget,
) -> Result<SceneTree> {
    Ok(Builder::run(context, slots, Some(clocks), budget)?.partial.tree)
}

/// The identities of the elements whose `motion: … while` has a true condition.
pub(super) fn evaluate_motion_conditions(
    context: FrameContext,
    budget: &mut Budget,
) -> Result<FxHashSet<u64>> {
    let slots = context.timeline().slots_at(context.time, context.program, budget)?;
    Ok(Builder::run(context, &slots, None, budget)?.running_motions)
}

/// The tree of `slots` without its motions, and the properties that tweens override in it.
pub fn build_with_overrides(
    context: FrameContext,
    slots: &[Value],
    budget: &mut Budget,
) -> Result<(SceneTree, Vec<PropertyOverride>)> {
    let Builder { partial, overrides, .. } = Builder::run(context, slots, None, budget)?;
    Ok((partial.tree, overrides))
}

/// Builds the tree and reads `field` from it.
pub(super) fn read_element_field(
    context: FrameContext,
    slots: &[Value],
    clocks: &MotionClocks,
    field: ElementField,
    budget: &mut Budget,
) -> Result<Value> {
    let Builder { mut partial, budget, .. } = Builder::run(context, slots, Some(clocks), budget)?;
    partial.read_element_field(field, budget)
}

impl<'a> Builder<'a> {
    fn run(
        context: FrameContext<'a>,
        slots: &'a [Value],
        clocks: Option<&'a MotionClocks>,
        budget: &'a mut Budget,
    ) -> Result<Self> {
        let first = Self::run_pass(context, slots, clocks, budget, MeasuredProperties::default())?;
        if first.measured_properties.is_empty() {
            return Ok(first);
        }
        Self::run_pass(context, slots, clocks, first.budget, first.measured_properties)
    }

    fn run_pass(
        context: FrameContext<'a>,
        slots: &'a [Value],
        clocks: Option<&'a MotionClocks>,
        budget: &'a mut Budget,
        measured_properties: MeasuredProperties,
    ) -> Result<Self> {
        let (conditional_motions, running_motions, key_counts, tweened_parameters) =
            Default::default();
        let partial = PartialTree::new(context, slots);
        let mut builder = Self {
            partial,
            budget,
            clocks,
            conditional_motions,
            running_motions,
            time_offset: Ticks::ZERO,
            key_counts,
            tweened_parameters,
            series_labels: FxHashMap::default(),
            measured_properties,
            overrides: Vec::new(),
        };
        let scenes = Vec::from_iter(context.program.iterate_drawn_scenes(context.scene));
        let get_start = |scene: usize| context.timelines[scene].history.time_offset;
        for scene in scenes.into_iter().rev() {
            builder.time_offset = get_start(context.scene) - get_start(scene);
            let mut coroutine =
                Coroutine::new(context.program, context.program.scenes[scene].picture, &[])?;
            while let Outcome::Request(Request::Draw(draw)) =
                builder.evaluator().resume(&mut coroutine)?
            {
                builder
                    .handle_request(draw, &mut coroutine)
                    .map_err(|error| coroutine.attach_location(error, context.program))?;
            }
        }
        Ok(builder)
    }

    /// Calls the author's functions in the state that is being drawn.
    pub fn evaluator(&mut self) -> Evaluator<'_> {
        Evaluator::new(self.partial.frame.program, &mut self.partial, self.budget)
    }

    fn handle_request(&mut self, request: DrawRequest, coroutine: &mut Coroutine) -> Result<()> {
        let program = self.partial.frame.program;
        match request {
            DrawRequest::Open(index) => {
                let site = coroutine.current_chunk_and_locals(program).0.sites[index as usize];
                let path = site.name.map(|name| self.partial.scope().address.child(name));
                self.open(site.kind, site.identity, path, site.span)?;
            }
            DrawRequest::SetDefault(property) if self.partial.top().has(property.id) => {
                drop(coroutine.pop())
            }
            DrawRequest::Set(property) | DrawRequest::SetDefault(property) => {
                self.set_property(property, coroutine.pop(), coroutine.span(program))?
            }
            DrawRequest::Gate => {
                let identity = self.partial.top().identity;
                self.conditional_motions.insert(identity);
                self.running_motions.extend(coroutine.pop().as_bool()?.then_some(identity));
            }
            DrawRequest::Arguments => {
                let (code, locals) = coroutine.current_chunk_and_locals(program);
                self.tween_arguments(&code.parameters, locals, code.span.is_in_stdlib())?;
                if code.span.is_in_stdlib() {
                    let id = self.partial.top_id();
                    let keys = code.parameters.iter().map(|&name| (id, name));
                    self.partial.arguments.extend(keys.zip(locals.iter().cloned()));
                }
            }
            DrawRequest::EarlierArguments => {
                let (code, locals) = coroutine.current_chunk_and_locals(program);
                self.tween_arguments(&code.parameters, locals, code.span.is_in_stdlib())?;
                coroutine.push(true.into());
            }
            DrawRequest::Children => self.begin_children()?,
            DrawRequest::Close => drop(self.close()?),
            DrawRequest::BeginKeys => self.key_counts.push(FxHashMap::default()),
            DrawRequest::EndKeys => drop(self.key_counts.pop()),
            DrawRequest::BeginIteration(may_repeat) => {
                self.begin_iteration(coroutine.pop(), may_repeat)?
            }
            DrawRequest::BeginSlot => {
                let Value::Element(address) = coroutine.pop() else {
                    unreachable!("the operand is the result of `CurrentAddress`")
                };
                let offset = coroutine.span(program).start;
                let identity = hash::combine(self.partial.scope().identity, offset.into());
                self.partial.scopes.push(Scope { address: (*address).clone(), identity });
            }
            DrawRequest::EndScope => drop(self.partial.scopes.pop()),
            DrawRequest::CurrentAddress => {
                coroutine.push(Value::Element(self.partial.scope().address.clone().into()))
            }
        }
        Ok(())
    }

    fn begin_iteration(&mut self, key: Value, may_repeat: bool) -> Result<()> {
        self.budget.charge(10)?;
        let mut key = LoopKey::new(key, self.budget)?;
        if let Some(counts) = self.key_counts.last_mut().filter(|_| may_repeat) {
            key.occurrence =
                *counts.entry(key.fingerprint).and_modify(|count| *count += 1).or_insert(1);
        }
        let Scope { mut address, identity } = self.partial.scope().clone();
        let identity =
            hash::combine(hash::combine(identity, key.fingerprint), key.occurrence.into());
        address.keys.push(key);
        self.partial.scopes.push(Scope { address, identity });
        Ok(())
    }

    /// Checks `value` and sets it on the open element. `none` leaves an optional property unset.
    fn set_property(
        &mut self,
        property: &'static PropertyInfo,
        value: Value,
        span: Span,
    ) -> Result<()> {
        if matches!(value, Value::None) && property.value_type.is_optional() {
            return Ok(());
        }
        let value = self.check_value(property, value)?;
        let entry = PropertyEntry { id: property.id, value, span };
        self.partial.top_mut().properties.push(entry);
        Ok(())
    }

    fn check_value(&mut self, property: &PropertyInfo, value: Value) -> Result<Value> {
        if let Value::List(items) = &value {
            self.budget.charge(items.len())?;
        }
        Ok(match property.coerce(value)? {
            value if property.value_type == PropertyType::Elements => {
                self.partial.resolve_elements(&value, self.budget)?
            }
            Value::Element(address) if property.value_type.accepts_element() => {
                let id = self.partial.find_earlier(&address.path)?;
                Value::Node(self.partial.tree[id].identity)
            }
            Value::Place(dragged) if property.id == Common::drag.id() => {
                dragged.1.as_vec3().map_err(|error| {
                    error.help("`drag` sets a vector; for a number use a `slider`")
                })?;
                Value::Place(dragged)
            }
            value => value,
        })
    }

    /// Finalises the open element's properties, and lets it add its parts.
    fn begin_children(&mut self) -> Result<()> {
        let Some(id) = self.partial.pending.take() else { return Ok(()) };
        let (span, element) = (self.partial.tree[id].span, self.partial.tree[id].element());
        self.resolve_style(id);
        element.prepare(&mut self.partial.tree[id], self.partial.frame);
        self.apply_measured_properties(id);
        self.reject_label_outside_plot(id)?;
        self.apply_script(id)?;
        element.expand(self, id).map_err(|error| error.at(span))?;
        reject_z_outside_space(&self.partial.tree, id)?;
        self.partial.geometry_cache.invalidate(id);
        Ok(())
    }

    /// Ends the open element, and returns it.
    pub fn close(&mut self) -> Result<NodeId> {
        self.begin_children()?;
        let id = self.partial.top_id();
        let (span, element) = (self.partial.tree[id].span, self.partial.tree[id].element());
        element.arrange(self, id).map_err(|error| error.at(span))?;
        self.apply_size_limits(id).map_err(|error| error.at(span))?;
        self.distribute_effects(id)?;
        self.partial.close(id);
        Ok(id)
    }
}
