//! Weighted least squares for a small change of pose.

use scanlore_camera::{Point, Pose, Vector};
use scanlore_perception::{Covariance, Twist, nudged, spread};

/// The normal equations. Each row has the six entries of the matrix, then the right side.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Normal {
    rows: [[f32; 8]; 6],
}

impl Normal {
    /// Asks that the point at `arm` from the pivot moves by `gap` along `direction`.
    #[inline(always)]
    pub(crate) fn add(&mut self, direction: &Vector, arm: &Vector, gap: f32, weight: f32) {
        let turn = arm.cross(direction);
        let terms = [direction.x, direction.y, direction.z, turn.x, turn.y, turn.z, gap, 0.0];
        for (row, term) in self.rows.iter_mut().zip(terms) {
            let factor = term * weight;
            row.iter_mut().zip(terms).for_each(|(sum, term)| *sum += factor * term);
        }
    }

    /// The matrix, with `damping` as the weight of a point that asks to stay, in each direction.
    pub(crate) fn information(&self, diameter: f32, damping: f32) -> Covariance {
        Covariance::from_fn(|row, column| self.rows[row][column]) + spread(1.0, 0.3 * diameter) * damping
    }

    /// The pose after the best change about `pivot`.
    pub(crate) fn step(&self, pose: &Pose, pivot: &Point, diameter: f32, damping: f32) -> Pose {
        let pull = Twist::from_fn(|row, _| self.rows[row][6]);
        let twist = self.information(diameter, damping).cholesky().map(|factor| factor.solve(&pull));
        twist.filter(|twist| twist.sum().is_finite()).map_or(*pose, |twist| nudged(pose, pivot, &twist))
    }
}
