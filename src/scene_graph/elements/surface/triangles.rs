//! The triangles, normals and net of a sampled surface.

use glam::DVec3;

use super::grid::Grid;
use crate::scene_graph::solid_mesh::SolidMesh;

/// In pixels. Near a pole the estimated error is huge, and lines behind the surface would show.
const MAX_TOLERATED_ERROR: f64 = 3.0;

pub fn build_mesh(grid: &Grid, has_colours: bool, pixels_per_unit: f64) -> SolidMesh {
    let [us, vs] = &grid.parameters;
    let mut mesh = SolidMesh {
        points: grid.samples.iter().map(|sample| sample.0).collect(),
        normals: vec![DVec3::ZERO; grid.samples.len()],
        colours: grid.samples.iter().filter(|_| has_colours).map(|sample| sample.1).collect(),
        max_error: grid.max_error.min(MAX_TOLERATED_ERROR) / pixels_per_unit,
        ..SolidMesh::default()
    };
    let mut is_moved = vec![false; grid.samples.len()];
    grid.boundary_samples.iter().for_each(|&[index, _]| is_moved[index] = true);
    for (column, row) in
        (1..vs.len()).flat_map(|row| (1..us.len()).map(move |column| (column, row)))
    {
        let corners =
            [(1, 1), (0, 1), (0, 0), (1, 0)].map(|(x, y)| grid.get_index(column - x, row - y));
        let first_triangle = mesh.triangles.len();
        mesh.add_quadrilateral(corners, 0);
        let normals = mesh.triangles[first_triangle..].iter().map(|(indices, _)| {
            let [a, b, c] = indices.map(|index| mesh.points[index as usize]);
            (b - a).cross(c - a)
        });
        // The centre of a smaller cell is closer to the corner, so its normal counts for more.
        let size = ((us[column] - us[column - 1]) * (vs[row] - vs[row - 1])).abs();
        // A cell on the boundary of the domain may be a sliver, whose normal is only a last resort.
        let weight = if corners.iter().any(|&index| is_moved[index]) { 1e-3 } else { 1.0 };
        let normal = normals.sum::<DVec3>().normalize_or_zero() * weight / size;
        corners.into_iter().for_each(|index| mesh.normals[index] += normal);
    }
    mesh.normals.iter_mut().for_each(|normal| *normal = normal.normalize_or_zero());
    for &[index, neighbour] in &grid.boundary_samples {
        mesh.normals[index] = mesh.normals[neighbour];
    }

    let tolerance = 1e-3 / pixels_per_unit;
    let column_ends =
        (0..us.len()).map(|column| [0, vs.len() - 1].map(|row| grid.get_index(column, row)));
    let row_ends =
        (0..vs.len()).map(|row| [0, us.len() - 1].map(|column| grid.get_index(column, row)));
    // Where opposite sides meet, as on a torus, they share their normals, so that no seam shows.
    for [first, last] in column_ends.chain(row_ends) {
        let (a, b) = (mesh.normals[first], mesh.normals[last]);
        if mesh.points[first].distance(mesh.points[last]) < tolerance && a.dot(b) > 0.8 {
            let shared = (a + b).normalize();
            (mesh.normals[first], mesh.normals[last], mesh.points[last]) =
                (shared, shared, mesh.points[first]);
        }
    }
    for &column in &grid.line_indices[0] {
        mesh.add_line((0..vs.len()).map(|row| grid.get_index(column, row)));
    }
    for &row in &grid.line_indices[1] {
        mesh.add_line((0..us.len()).map(|column| grid.get_index(column, row)));
    }
    mesh
}
