//! `diagram`: a machine's states and arrows.

use indexmap::{IndexMap, IndexSet};

use super::machine_view::{MachineView, MachineViewProperties};
use super::node_link::{Link, NodeLinkDiagram, Vertex};
use super::state_graph::{GraphKind, StateGraph};
use super::state_highlights::Highlights;
use super::state_labels::{self, EMPTY_MOVE, LabelStyle, MIN_LEGIBLE_FONT_SIZE, StateLabels};
use crate::base::diagnostic::Result;
use crate::base::rich_text::RichText;
use crate::base::symbol::Symbol;
use crate::scene_graph::build::{Builder, PartKey};
use crate::scene_graph::element::{Element, element};
use crate::scene_graph::graph_layout::LayoutStyle;
use crate::scene_graph::node::NodeId;
use crate::schema::{Anchored, Common, ElementKind, Font};
use crate::value::Value;
use crate::value::text::{format_brief, to_text};
use crate::vm::machine::Construction;

pub const ELEMENTS: &[ElementKind] = &[DiagramElem::KIND];

element! {
    /// A machine's state graph, which follows it as it runs.
    pub struct DiagramElem: "diagram" {
        /// Gives a state's label, or `none` for the default. It receives a record of the variables,
        /// or the value of `state` if there is nothing else to tell.
        node_label: Function;
    }
    include: [MachineViewProperties, Font, Anchored];
    capabilities: { generates_children: true, passes_style: true };
}

/// The events of one arrow share a line up to this many characters.
const MAX_LINE_LENGTH: usize = 16;
/// With more states, their variables never fit, so no layout is tried for them.
const MAX_DESCRIBED_STATES: usize = 48;
/// The variables' names are left out if they would shrink the text below this size.
const MIN_VERBOSE_FONT_SIZE: f64 = 18.0;

impl Element for DiagramElem {
    fn expand(&self, builder: &mut Builder, id: NodeId) -> Result<()> {
        let view = MachineView::new(builder, id)?;
        let graph = StateGraph::for_machine(builder, &view, true)?;
        let highlights = Highlights::new(builder, &view, &graph)?;
        let labels = StateLabels::new(&view, &graph, builder.partial.frame.language);
        let custom_labels = evaluate_node_labels(builder, id, &labels, graph.values.len())
            .map_err(|error| builder.node(id).attach_property_span(Self::node_label, error))?;

        // Thompson's construction numbers the states in the order of the pattern.
        let layout_style = match view.machine.construction {
            Some(Construction::Regex) => LayoutStyle::Ordered,
            _ => LayoutStyle::Layered,
        };
        // Each is tried until the text is legible: a style for the states, whether keys stand for
        // the events, and the minimum font size.
        let mut candidates = Vec::new();
        if !labels.has_names && graph.values.len() <= MAX_DESCRIBED_STATES {
            candidates.push((LabelStyle::Assignments, false, MIN_VERBOSE_FONT_SIZE));
            candidates.push((LabelStyle::Values, false, MIN_LEGIBLE_FONT_SIZE));
        }
        candidates.push((LabelStyle::Name, false, MIN_LEGIBLE_FONT_SIZE));
        candidates.push((LabelStyle::Name, true, 0.0));
        for (style, uses_keys, min_font_size) in candidates {
            let event_labels = (0..view.event_indices.len()).map(|event| {
                let title = state_labels::format_event_title(builder, &view, event, true);
                // A key that is no shorter gains nothing, and `A` would misname the letter `a`.
                let key = uses_keys.then(|| state_labels::find_unique_key(&view, event)).flatten();
                key.filter(|key| key.len() < title.source().len()).map_or(title, RichText::from)
            });
            let event_labels = Vec::from_iter(event_labels.chain([EMPTY_MOVE.into()]));
            let mut diagram = NodeLinkDiagram {
                vertices: build_vertices(builder, id, &view, &graph, &highlights, |state| {
                    let label = custom_labels[state].clone();
                    (labels.get_key(state), label.unwrap_or_else(|| labels.format(state, style)))
                }),
                links: Vec::new(),
                entry: Some(0),
                size: builder.node(id).get(MachineViewProperties::size),
                is_directed: true,
                label_part: PartKey::Named(Symbol::new("label"), &[]),
            };
            add_links(builder, id, &mut diagram, &graph, &highlights, &event_labels);
            let layout = diagram.compute_layout(builder, id, Some(layout_style.clone()))?;
            if layout.fit >= 1.0 || layout.font_size() >= min_font_size || uses_keys {
                return diagram.add_parts(builder, id, &layout);
            }
        }
        Ok(())
    }
}

/// For each state, the result of `node_label`.
fn evaluate_node_labels(
    builder: &mut Builder,
    id: NodeId,
    labels: &StateLabels,
    state_count: usize,
) -> Result<Vec<Option<RichText>>> {
    let Some(function) = builder.node(id).get(DiagramElem::node_label).cloned() else {
        return Ok(vec![None; state_count]);
    };
    let context = builder.partial.frame;
    let evaluate = |state| {
        Ok(match builder.evaluator().call(&function, &[labels.create_argument(state)])? {
            Value::None => None,
            label => Some(
                to_text(&label, context.program, builder.budget)?.get(context.language).clone(),
            ),
        })
    };
    (0..state_count).map(evaluate).collect()
}

/// `describe_state` gives a state's key and label.
fn build_vertices(
    builder: &Builder,
    id: NodeId,
    view: &MachineView,
    graph: &StateGraph,
    highlights: &Highlights,
    describe_state: impl Fn(usize) -> (Value, RichText),
) -> Vec<Vertex> {
    let context = builder.partial.frame;
    let (theme, background) = (context.theme(), context.background());
    let (_, thickness) = NodeLinkDiagram::get_default_stroke(builder.node(id), context);
    let rejection = highlights.rejected_event.map_or(0.0, |_| highlights.intensity);
    let highlight = theme.primary.mix(theme.error, rejection);
    let mut vertices = Vec::new();
    // The open parents of the current state, outermost first.
    let mut ancestors: Vec<usize> = Vec::new();
    for state in 0..graph.values.len() {
        let states = &view.machine.states;
        ancestors.retain(|&ancestor| states[ancestor].descendants.contains(&state));
        let is_parent = graph.kind == GraphKind::Declared && !states[state].is_leaf();
        let paint = match (is_parent, highlights.is_active[state]) {
            (false, false) => Vec::new(),
            // A tint, so that the label keeps its colour and stays legible through a step.
            (false, true) => vec![
                Common::fill.with(background.mix(highlight, 0.45)),
                Common::stroke.with(highlight),
                Common::thickness.with(2.3 * thickness),
            ],
            (true, false) => vec![Common::fill.with(background.mix(theme.foreground, 0.03))],
            (true, true) => vec![
                Common::fill.with(background.mix(highlight, 0.05)),
                Common::stroke.with(highlight),
                Common::thickness.with(1.6 * thickness),
            ],
        };
        let ((key, label), parent) = (describe_state(state), ancestors.last().copied());
        vertices.push(Vertex {
            key,
            label,
            at: None,
            has_ring: graph.accepting[state],
            paint,
            parent,
        });
        ancestors.extend(is_parent.then_some(state));
    }
    vertices
}

/// Adds one link for all transitions between two states, and a vertex for each history.
fn add_links(
    builder: &Builder,
    id: NodeId,
    diagram: &mut NodeLinkDiagram,
    graph: &StateGraph,
    highlights: &Highlights,
    event_labels: &[RichText],
) {
    let context = builder.partial.frame;
    let (foreground, accent) = (context.foreground(), context.theme().primary);
    let (stroke, thickness) = NodeLinkDiagram::get_default_stroke(builder.node(id), context);
    let (mut bundles, mut histories) = (IndexMap::<_, Vec<_>>::new(), IndexSet::new());
    for transition in &graph.transitions {
        let to = match transition.is_history {
            true => graph.values.len() + histories.insert_full(transition.to).0,
            false => transition.to,
        };
        bundles.entry((transition.from, to)).or_default().push(transition);
    }
    for parent in histories {
        diagram.vertices.push(Vertex {
            key: Value::text(format!("history({})", format_brief(&graph.values[parent][0]))),
            label: "H".into(),
            at: None,
            has_ring: false,
            paint: vec![Common::fill.with(context.background())],
            parent: Some(parent),
        });
    }
    for ((from, to), transitions) in bundles {
        let label = join_event_names(transitions.iter().map(|it| &event_labels[it.event]));
        let mut link = Link { from, to, label, label_colour: foreground, paint: Vec::new() };
        if transitions.iter().any(|&it| highlights.transitions.contains(it)) {
            let intensity = highlights.intensity;
            link.label_colour = foreground.mix(accent, intensity);
            link.paint.push(Common::stroke.with(stroke.mix(accent, intensity)));
            link.paint.push(Common::thickness.with(thickness * (1.0 + 1.3 * intensity)));
        }
        diagram.links.push(link);
    }
}

fn join_event_names<'a>(names: impl Iterator<Item = &'a RichText>) -> RichText {
    let (mut label, mut line_length) = (RichText::default(), None);
    for name in names {
        let length = name.source().chars().count();
        let joined_length = line_length.map(|previous| previous + 2 + length);
        let (separator, length) = match joined_length {
            None => ("", length),
            Some(joined @ ..=MAX_LINE_LENGTH) => (", ", joined),
            Some(_) => ("\n", length),
        };
        label.push_str(separator);
        label.append(name);
        line_length = Some(length);
    }
    label
}
