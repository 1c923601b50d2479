//! Tables and boxes that stand on the floor.

use nalgebra::{Isometry2, Point2, Vector2};
use scanlore_camera::Vector;

const TABLE_TOP: f32 = 0.04;

/// A table, or a solid box, that stands on the floor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Furniture {
    /// The x and y of its middle.
    pub position: [f32; 2],
    /// Its turn about z.
    pub heading: f32,
    /// Its sides along x and y, and its height.
    pub size: [f32; 3],
    /// Whether it is a top on four legs.
    pub is_table: bool,
}

impl Furniture {
    /// How far a point is outside its footprint, or minus how far inside.
    pub(super) fn gap(&self, point: Point2<f32>) -> f32 {
        let own = Isometry2::new(self.position.into(), self.heading).inverse_transform_point(&point);
        let beyond = own.coords.abs() - Vector2::new(self.size[0], self.size[1]) / 2.0;
        beyond.sup(&Vector2::zeros()).norm() + beyond.max().min(0.0)
    }

    pub(super) fn corners(&self) -> [Point2<f32>; 4] {
        let corner = |[x, y]: [f32; 2]| Point2::new(x * self.size[0], y * self.size[1]);
        [[0.5, 0.5], [0.5, -0.5], [-0.5, 0.5], [-0.5, -0.5]]
            .map(|at| Isometry2::new(self.position.into(), self.heading) * corner(at))
    }

    /// The sides and the middle of each of its blocks.
    pub(super) fn blocks(&self) -> Vec<([f32; 3], Vector)> {
        let [length, width, height] = self.size;
        if !self.is_table {
            return vec![(self.size, Vector::z() * height / 2.0)];
        }
        let leg = |[x, y]: [f32; 2]| {
            let under = height - TABLE_TOP;
            ([0.05, 0.05, under], Vector::new(x * (length - 0.1), y * (width - 0.1), under) / 2.0)
        };
        let top = ([length, width, TABLE_TOP], Vector::z() * (height - TABLE_TOP / 2.0));
        [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]].map(leg).into_iter().chain([top]).collect()
    }
}
