//! `graph`: the author's nodes and edges.

use indexmap::IndexMap;

use super::node_link::{Link, NodeLinkDiagram, Vertex};
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::rich_text::RichText;
use crate::base::suggest::{find_closest_match, format_alternatives};
use crate::scene_graph::build::{Builder, PartKey};
use crate::scene_graph::element::{Element, element};
use crate::scene_graph::graph_layout::{LayoutStyle, Side, choose_roots};
use crate::scene_graph::node::{Node, NodeId};
use crate::schema::{
    Anchored, Common, ElementKind, Font, Optional, PropertyId, PropertyInfo, PropertyKey,
    PropertyType, types,
};
use crate::value::text::{format_brief, to_text};
use crate::value::{Key, Record, Value};

pub const ELEMENTS: &[ElementKind] = &[GraphElem::KIND];

element! {
    /// Nodes and edges. Its children are `node[id]` and `edge[from][to]`.
    pub struct GraphElem: "graph" {
        /// A list of ids, or of `{ id, label, at, fill, stroke }`.
        nodes: Any;
        /// A list of `{ from, to, label, stroke, thickness, side }`. In a tree, `side` is `left` or `right`.
        edges: Any;
        /// How the nodes are placed, if not by their `at`.
        layout: Options(&["layered", "tree", "circle", "force"]);
        /// The id of the node at the top of a `tree`. By default the one that all arrows leave or
        /// reach, or else the first.
        root: Any;
        /// The box that the layout fills.
        size: Size;
        /// Whether edges are arrows.
        directed: Bool = false;
    }
    include: [Font, Anchored];
    capabilities: { generates_children: true, passes_style: true };
}

const NODE_FIELDS: [&str; 5] = ["id", "label", "at", "fill", "stroke"];
const EDGE_FIELDS: [&str; 6] = ["from", "to", "label", "stroke", "thickness", "side"];

type Vertices = IndexMap<Key, Vertex>;

impl Element for GraphElem {
    fn expand(&self, builder: &mut Builder, id: NodeId) -> Result<()> {
        let (mut vertices, mut links, mut sides) = (Vertices::new(), Vec::new(), Vec::new());
        for_each_item(builder, id, Self::nodes, |builder, node| {
            let vertex = parse_vertex(builder, node)?;
            vertices.insert(Key::new(vertex.key.clone())?, vertex).map_or(Ok(()), |duplicate| {
                Err(Diagnostic::error(
                    DiagnosticCode::Duplicate,
                    format!("two nodes have the id {}", format_brief(&duplicate.key)),
                )
                .help("give each its own `id`; their `label`s may be the same"))
            })
        })?;
        let lists_nodes = builder.node(id).has(Self::nodes);
        for_each_item(builder, id, Self::edges, |builder, edge| {
            let (link, side) = parse_link(builder, edge, &mut vertices, lists_nodes)?;
            links.push(link);
            sides.push(parse_side(side, builder.node(id))?);
            Ok(())
        })?;

        let node = builder.node(id);
        let root = find_root(node, &vertices)
            .map_err(|error| node.attach_property_span(Self::root, error))?;
        let is_tree = root.is_some() || sides.iter().any(|&side| side != Side::Middle);
        let style =
            node.get(Self::layout).or(is_tree.then_some("tree")).map(|layout| match layout {
                "tree" => {
                    let edges = Vec::from_iter(links.iter().map(|link| (link.from, link.to)));
                    // Without `nodes`, the edges' directions are all that indicates a root.
                    let is_directed = node.get(Self::directed) || !lists_nodes;
                    LayoutStyle::Tree(
                        choose_roots(vertices.len(), &edges, root, is_directed),
                        sides,
                    )
                }
                "force" => LayoutStyle::Force,
                "circle" => LayoutStyle::Circle,
                _ => LayoutStyle::Layered,
            });
        let (vertices, is_directed) = (vertices.into_values().collect(), node.get(Self::directed));
        let diagram = NodeLinkDiagram {
            vertices,
            links,
            entry: None,
            size: node.get(Self::size),
            is_directed,
            label_part: PartKey::Unnamed(0),
        };
        let layout = diagram.compute_layout(builder, id, style)?;
        diagram.add_parts(builder, id, &layout)
    }
}

/// The index of the vertex that `root` names. An empty graph has no root.
fn find_root(node: &Node, vertices: &Vertices) -> Result<Option<usize>> {
    let Some(root) = node.get(GraphElem::root).filter(|_| !vertices.is_empty()) else {
        return Ok(None);
    };
    if let Some(layout) = node.get(GraphElem::layout).filter(|&layout| layout != "tree") {
        let message = format!("the layout `{layout}` has no root");
        return Err(Diagnostic::error(DiagnosticCode::InvalidValue, message)
            .help("write `layout: tree`, or remove `root`"));
    }
    let index = vertices.get_index_of(&Key::new(root.clone())?).ok_or_else(|| {
        let ids = format_alternatives(vertices.keys().map(Key::value).map(format_brief));
        let message = format!("the graph has no node {}", format_brief(root));
        Diagnostic::error(DiagnosticCode::UnknownName, message).help(format!("use {ids}"))
    })?;
    Ok(Some(index))
}

fn for_each_item(
    builder: &mut Builder,
    id: NodeId,
    key: PropertyKey<types::Any, Optional>,
    mut read: impl FnMut(&mut Builder, &Value) -> Result<()>,
) -> Result<()> {
    let Some(list) = builder.node(id).get(key).cloned() else { return Ok(()) };
    let items = list.items(builder.budget);
    let result = items.and_then(|items| items.iter().try_for_each(|item| read(builder, item)));
    result.map_err(|error| builder.node(id).attach_property_span(key, error))
}

/// The fields of `record` with these `names`; `none` counts as absent. Other fields are allowed,
/// unless one looks like a misspelling of a missing name.
fn read_fields<const N: usize>(record: &Record, names: [&str; N]) -> Result<[Option<Value>; N]> {
    let others = record
        .names
        .iter()
        .map(|name| name.as_str())
        .filter(|name| name.len() > 3 && !names.contains(name));
    for other in others {
        if let Some(suggestion) =
            find_closest_match(other, names).filter(|suggestion| record.get(suggestion).is_none())
        {
            return Err(Diagnostic::error(
                DiagnosticCode::UnknownName,
                format!("a graph has no use for the field `{other}`"),
            )
            .help(format!("did you mean `{suggestion}`?")));
        }
    }
    Ok(names.map(|name| record.get(name).filter(|value| !matches!(value, Value::None)).cloned()))
}

fn format_label(builder: &mut Builder, value: &Value) -> Result<RichText> {
    let context = builder.partial.frame;
    Ok(to_text(value, context.program, builder.budget)?.get(context.language).clone())
}

/// The properties that have values, coerced here so that an error points at the list.
fn coerce_paint(values: [(&PropertyInfo, Option<Value>); 2]) -> Result<Vec<(PropertyId, Value)>> {
    values
        .into_iter()
        .filter_map(|(info, value)| {
            Some(info.value_type.coerce(value?).map(|value| (info.id, value)))
        })
        .collect()
}

fn parse_vertex(builder: &mut Builder, node: &Value) -> Result<Vertex> {
    builder.budget.charge(100)?;
    let [key, label, at, fill, stroke] = match node {
        Value::Record(record) => read_fields(record, NODE_FIELDS)?,
        key => [Some(key.clone()), None, None, None, None],
    };
    let help =
        "write a node as a number, a text or a word, or as `{ id: \"A\", label: \"Start\" }`";
    let key = key.ok_or_else(|| {
        Diagnostic::error(DiagnosticCode::InvalidValue, "this node has no `id`").help(help)
    })?;
    Key::new(key.clone()).map_err(|_| key.type_error("a node's id").help(help))?;
    Ok(Vertex {
        label: format_label(builder, label.as_ref().unwrap_or(&key))?,
        key,
        at: at.map(|at| PropertyType::Point.coerce(at)?.as_vec2()).transpose()?,
        has_ring: false,
        parent: None,
        paint: coerce_paint([(Common::fill.info, fill), (Common::stroke.info, stroke)])?,
    })
}

fn parse_side(side: Option<Value>, graph: &Node) -> Result<Side> {
    let Some(side) = side else { return Ok(Side::Middle) };
    if let Some(layout) = graph.get(GraphElem::layout).filter(|&layout| layout != "tree") {
        let message = format!("in the layout `{layout}`, an edge has no `side`");
        return Err(Diagnostic::error(DiagnosticCode::InvalidValue, message)
            .help("write `layout: tree`, or remove `side`"));
    }
    let name = match &side {
        Value::Word(word) => word.as_str(),
        _ => side.as_text().map_or("", |text| text.source(0)),
    };
    match name {
        "left" => Ok(Side::Left),
        "right" => Ok(Side::Right),
        _ => Err(side.type_error("`left` or `right` as a `side`")),
    }
}

/// The link, and the value of its `side`. Unless `lists_nodes` is set, unknown endpoints are added to `vertices`.
fn parse_link(
    builder: &mut Builder,
    edge: &Value,
    vertices: &mut Vertices,
    lists_nodes: bool,
) -> Result<(Link, Option<Value>)> {
    builder.budget.charge(100)?;
    let help = "write an edge as `{ from: \"A\", to: \"B\" }`, or as `[\"A\", \"B\"]`";
    let [from, to, label, stroke, thickness, side] = match edge {
        Value::Record(record) => read_fields(record, EDGE_FIELDS)?,
        Value::List(ends) if ends.len() == 2 => {
            [Some(ends[0].clone()), Some(ends[1].clone()), None, None, None, None]
        }
        Value::Vec2(ends) => [Some(ends.x.into()), Some(ends.y.into()), None, None, None, None],
        _ => return Err(edge.type_error("an edge").help(help)),
    };
    let mut index_of = |end: Option<Value>, name: &str| {
        let end = end.ok_or_else(|| {
            Diagnostic::error(DiagnosticCode::InvalidValue, format!("this edge has no `{name}`"))
                .help(help)
        })?;
        let key = Key::new(end.clone()).map_err(|_| end.type_error("a node's id").help(help))?;
        match vertices.get_index_of(&key) {
            Some(index) => Ok(index),
            None if lists_nodes => {
                let error = Diagnostic::error(
                    DiagnosticCode::UnknownName,
                    format!("the graph has no node {}", format_brief(&end)),
                );
                Err(error.help(
                    match format_alternatives(vertices.keys().map(Key::value).map(format_brief)) {
                        known if known.is_empty() => "add it to `nodes`".into(),
                        known => format!("add it to `nodes`, or use {known}"),
                    },
                ))
            }
            None => Ok(vertices.insert_full(key, parse_vertex(builder, &end)?).0),
        }
    };
    let link = Link {
        from: index_of(from, "from")?,
        to: index_of(to, "to")?,
        label: label.map_or(Ok(RichText::default()), |label| format_label(builder, &label))?,
        label_colour: builder.partial.frame.foreground(),
        paint: coerce_paint([(Common::stroke.info, stroke), (Common::thickness.info, thickness)])?,
    };
    Ok((link, side))
}
