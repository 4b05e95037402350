//! `mesh`.

use std::sync::Arc;

use glam::DVec3;
use rustc_hash::FxHashSet;

use super::solid::{paint_mesh, require_enclosing_space, set_default_paint};
use crate::base::budget::Budget;
use crate::base::colour::Colour;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::graphics::depth::compute_normal;
use crate::scene_graph::FrameContext;
use crate::scene_graph::build::Builder;
use crate::scene_graph::element::{Element, element};
use crate::scene_graph::geometry::GeometryContext;
use crate::scene_graph::local_geometry::{LocalGeometry, Polyline};
use crate::scene_graph::node::{Node, NodeId};
use crate::scene_graph::paint::{EffectState, Painter};
use crate::scene_graph::solid_mesh::SolidMesh;
use crate::schema::ElementKind;
use crate::value::Value;

pub const ELEMENTS: &[ElementKind] = &[MeshElem::KIND];

element! {
    /// Shaded faces in a `space`. Where two meet at less than 30deg, the shading is smooth.
    pub struct MeshElem: "mesh" {
        /// Its corners.
        vertices: Points, required, position;
        /// For each face, the indices of three or more `vertices` in order, counted from 0.
        faces: Any, required;
    }
    capabilities: { aliases: &["polyhedron"] };
}

/// The cosine of the angle between two normals beyond which their faces meet in a crease.
const CREASE_COSINE: f64 = 0.867;

/// The faces as indices into `vertex_count` vertices.
fn read_faces(node: &Node, vertex_count: usize, budget: &mut Budget) -> Result<Vec<Vec<usize>>> {
    let read_index = |index: &Value| {
        let index = index.as_integer()?;
        usize::try_from(index).ok().filter(|&index| index < vertex_count).ok_or_else(|| {
            let message =
                format!("a face has the index {index}, but there are {vertex_count} `vertices`");
            Diagnostic::error(DiagnosticCode::InvalidValue, message)
                .help("the first vertex has the index 0")
        })
    };
    let faces = match node.get(MeshElem::faces) {
        Some(Value::List(faces)) => &faces[..],
        Some(other) => return Err(other.type_error("a list of faces such as `[[0, 1, 2]]`")),
        None => &[],
    };
    let read_face = |face: &Value| {
        let indices: Vec<usize> = match face {
            Value::Vec3(corners) => {
                corners.to_array().iter().map(|&it| read_index(&it.into())).collect()
            }
            Value::List(corners) => corners.iter().map(read_index).collect(),
            other => Err(other.type_error("a list of indices such as `[0, 1, 2]`")),
        }?;
        budget.charge(20 * indices.len())?;
        if indices.len() < 3 {
            let message =
                format!("a face needs at least 3 vertices, but one has {}", indices.len());
            return Err(Diagnostic::error(DiagnosticCode::InvalidValue, message));
        }
        Ok(indices)
    };
    faces.iter().map(read_face).collect()
}

/// Splits a simple polygon into triangles by clipping ears. Returns indices into `corners`.
fn triangulate_polygon(
    corners: &[DVec3],
    normal: DVec3,
    budget: &mut Budget,
) -> Result<Vec<[usize; 3]>> {
    let (mut remaining, mut triangles) = (Vec::from_iter(0..corners.len()), Vec::new());
    let turn = |a: usize, b: usize, c: usize| {
        (corners[b] - corners[a]).cross(corners[c] - corners[a]).dot(normal)
    };
    let (mut start, mut failure_count) = (0, 0);
    while let count @ 3.. = remaining.len() {
        budget.charge(2 * count)?;
        let [a, b, c] = [0, 1, 2].map(|shift| remaining[(start + shift) % count]);
        let is_inside = |&other: &usize| {
            ![a, b, c].contains(&other)
                && [(a, b), (b, c), (c, a)].iter().all(|side| turn(side.0, side.1, other) >= 0.0)
        };
        // A polygon that crosses itself may have no ear.
        if failure_count == count || turn(a, b, c) >= 0.0 && !remaining.iter().any(is_inside) {
            triangles.push([a, b, c]);
            remaining.remove((start + 1) % count);
            failure_count = 0;
        } else {
            failure_count += 1;
        }
        start = (start + 1) % count;
    }
    Ok(triangles)
}

fn build_mesh(vertices: &[DVec3], faces: &[Vec<usize>], budget: &mut Budget) -> Result<SolidMesh> {
    let list_corners = |face: &[usize]| Vec::from_iter(face.iter().map(|&index| vertices[index]));
    let normals = Vec::from_iter(
        faces.iter().map(|face| compute_normal(&list_corners(face)).normalize_or_zero()),
    );
    let mut adjacent_normals = vec![Vec::new(); vertices.len()];
    for (face, &normal) in faces.iter().zip(&normals) {
        face.iter().for_each(|&index| adjacent_normals[index].push(normal));
    }
    let (mut mesh, mut edges) = (SolidMesh::default(), FxHashSet::default());
    for (patch, (face, &normal)) in (1..).zip(faces.iter().zip(&normals)) {
        let (start, corners, mut has_crease) = (mesh.points.len(), list_corners(face), false);
        for (rank, &index) in face.iter().enumerate() {
            budget.charge(adjacent_normals[index].len())?;
            // Neighbours may run round the other way, which reverses their normals.
            let aligned =
                adjacent_normals[index].iter().map(|other| *other * other.dot(normal).signum());
            has_crease |= aligned.clone().any(|other| other.dot(normal) < CREASE_COSINE);
            mesh.normals.push(aligned.filter(|other| other.dot(normal) >= CREASE_COSINE).sum());
            let next = face[(rank + 1) % face.len()];
            if edges.insert((index.min(next), index.max(next))) {
                mesh.lines
                    .push(Polyline { points: vec![vertices[index], vertices[next]], opacity: 1.0 });
            }
        }
        for triangle in triangulate_polygon(&corners, normal, budget)? {
            mesh.triangles.push((
                triangle.map(|index| (start + index) as u32),
                patch * u32::from(has_crease),
            ));
        }
        mesh.points.extend(corners);
    }
    Ok(mesh)
}

impl Element for MeshElem {
    fn prepare(&self, node: &mut Node, context: FrameContext) {
        set_default_paint(node, context, Colour::TRANSPARENT);
    }

    fn expand(&self, builder: &mut Builder, id: NodeId) -> Result<()> {
        require_enclosing_space(&builder.partial.tree, id)?;
        let node = &builder.partial.tree[id];
        let faces =
            read_faces(node, node.get(Self::vertices).unwrap_or_default().len(), builder.budget);
        faces.map(drop).map_err(|error| node.attach_property_span(Self::faces, error))
    }

    fn local_geometry(&self, geometry: &mut GeometryContext, id: NodeId) -> Result<LocalGeometry> {
        let node = &geometry.tree[id];
        let vertices = Vec::from_iter(
            node.get(Self::vertices).unwrap_or_default().iter().flat_map(Value::as_vec3),
        );
        let faces = read_faces(node, vertices.len(), geometry.budget)?;
        Ok(LocalGeometry::Mesh(Arc::new(build_mesh(&vertices, &faces, geometry.budget)?)))
    }

    fn paint(&self, painter: &mut Painter, id: NodeId, effects: EffectState) -> Result<()> {
        paint_mesh(painter, id, effects)
    }
}
