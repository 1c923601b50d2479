//! Fewer triangles, by merging the vertices in each cell of a grid (Lindstrom, 2000).

use nalgebra::Matrix3;
use rustc_hash::FxHashMap;

use crate::{Mesh, Paint, Point, Vector};

/// The planes that meet in a cell, about its first vertex.
#[derive(Default)]
struct Cell {
    origin: Point,
    planes: Matrix3<f32>,
    offsets: Vector,
    weighted_sum: Vector,
}

impl Mesh {
    /// The shape without colours or detail under `spacing` metres. Corners and edges keep their places.
    pub fn simplified(&self, spacing: f32) -> Self {
        let (mut ids, mut cells) = (FxHashMap::default(), Vec::new());
        let mut cell_of = |vertex: &Point| {
            *ids.entry(vertex.map(|value| (value / spacing).floor() as i64)).or_insert_with(|| {
                cells.push(Cell { origin: *vertex, ..Cell::default() });
                cells.len() as u32 - 1
            })
        };
        let merged: Vec<u32> = self.vertices().iter().map(&mut cell_of).collect();
        let mut triangles = Vec::new();
        for (index, triangle) in self.triangles().iter().enumerate() {
            let (corners, mut ids) = (self.corners(index), triangle.map(|vertex| merged[vertex as usize]));
            let across = ((corners[1] - corners[0]) / spacing).cross(&((corners[2] - corners[0]) / spacing));
            let Some(normal) = across.try_normalize(1e-12) else { continue };
            let plane = across * normal.transpose();
            for (corner, id) in corners.iter().zip(ids) {
                let cell = &mut cells[id as usize];
                cell.planes += plane;
                cell.offsets += plane * (corner - cell.origin);
                cell.weighted_sum += (corner - cell.origin) * plane.trace();
            }
            ids.sort_unstable();
            triangles.extend((ids[0] != ids[1] && ids[1] != ids[2]).then_some(ids));
        }
        triangles.sort_unstable();
        triangles.dedup();
        // A mesh that falls into one cell has nothing left, and stays as it is.
        Self::new(cells.iter().map(Cell::vertex).collect(), triangles, Paint::None).unwrap_or_else(|_| self.clone())
    }
}

impl Cell {
    /// The point nearest to all the planes, held near the mean where they leave it free.
    fn vertex(&self) -> Point {
        const HOLD: f32 = 0.02;
        let weight = self.planes.trace().max(1e-30);
        let inverse = (self.planes / weight + Matrix3::identity() * HOLD).try_inverse().unwrap_or_default();
        self.origin + inverse * (self.offsets + self.weighted_sum * HOLD) / weight
    }
}
