//! The view from above: grid cells, and the spread of positions.

use std::ops::{Add, AddAssign};

use nalgebra::{Matrix2, Vector2};

/// A position or an offset seen from above, in metres.
pub type PlanVector = Vector2<f32>;

/// The square of side `size` that holds `position`.
#[inline]
pub fn plan_cell(position: PlanVector, size: f32) -> [i32; 2] {
    // `floor` is a library call on a stock x86-64 build.
    let floor = |value: f32| (value as i32).saturating_sub(i32::from(value < value as i32 as f32));
    [floor(position.x / size), floor(position.y / size)]
}

/// The mean and covariance of positions seen from above. Spreads add up as their sets unite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PlanSpread {
    count: f64,
    sum: Vector2<f64>,
    products: Matrix2<f64>,
}

impl PlanSpread {
    /// The spread of no position.
    pub const EMPTY: Self =
        Self { count: 0.0, sum: Vector2::new(0.0, 0.0), products: Matrix2::new(0.0, 0.0, 0.0, 0.0) };

    /// The spread of one position.
    #[inline]
    pub fn of(position: PlanVector) -> Self {
        let sum = position.cast();
        Self { count: 1.0, sum, products: sum * sum.transpose() }
    }

    /// The number of positions.
    pub fn count(&self) -> f32 {
        self.count as f32
    }

    /// Their mean.
    pub fn centre(&self) -> PlanVector {
        (self.sum / self.count.max(1.0)).cast()
    }

    /// The standard deviations along and across their main direction.
    #[inline]
    pub fn deviations(&self) -> [f32; 2] {
        let mean = self.sum / self.count.max(1.0);
        let covariance = self.products / self.count.max(1.0) - mean * mean.transpose();
        let middle = 0.5 * covariance.trace();
        let gap = ((covariance.m11 - middle).powi(2) + covariance.m12.powi(2)).sqrt();
        [middle + gap, middle - gap].map(|variance| variance.max(0.0).sqrt() as f32)
    }

    /// The length of an even bar that spreads as far.
    pub fn length(&self) -> f32 {
        self.deviations()[0] * 12f32.sqrt()
    }
}

impl Add for PlanSpread {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self { count: self.count + other.count, sum: self.sum + other.sum, products: self.products + other.products }
    }
}

impl AddAssign for PlanSpread {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl FromIterator<PlanVector> for PlanSpread {
    #[inline]
    fn from_iter<I: IntoIterator<Item = PlanVector>>(positions: I) -> Self {
        positions.into_iter().map(Self::of).fold(Self::EMPTY, Add::add)
    }
}
