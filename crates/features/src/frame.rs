//! A segment's own frame, in which a turn about z or a shift changes nothing.

use nalgebra::{Matrix3, Vector2, Vector3};
use scanlore_geometry::{Point, Vector};

/// A frame at a segment's centroid, with z up and x along its longest horizontal spread.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UprightFrame {
    /// The mean of the points.
    pub centroid: Point,
    /// The unit direction of the x axis. Its sign is arbitrary.
    pub heading: Vector2<f32>,
    /// The covariance of the points along the cloud's axes, in m².
    pub covariance: Matrix3<f64>,
}

impl UprightFrame {
    /// The frame of `points`; the cloud's own frame if there are none.
    pub fn new(points: impl Iterator<Item = Point>) -> Self {
        let mut points = points.peekable();
        let anchor = points.peek().copied().unwrap_or_default();
        let (mut count, mut sum, mut products) = (0.0, Vector3::zeros(), Matrix3::zeros());
        for offset in points.map(|point| (point - anchor).cast::<f64>()) {
            count += 1.0;
            sum += offset;
            products += offset * offset.transpose();
        }
        let mean = sum / f64::max(count, 1.0);
        let covariance = products / f64::max(count, 1.0) - mean * mean.transpose();
        let angle = 0.5 * (2.0 * covariance.m12).atan2(covariance.m11 - covariance.m22);
        Self { centroid: anchor + mean.cast(), heading: Vector2::new(angle.cos(), angle.sin()).cast(), covariance }
    }

    /// A direction, seen in this frame.
    #[inline]
    pub fn turn(&self, direction: Vector) -> Vector {
        let (cosine, sine) = (self.heading.x, self.heading.y);
        Vector::new(cosine * direction.x + sine * direction.y, cosine * direction.y - sine * direction.x, direction.z)
    }

    /// A point, seen in this frame.
    #[inline]
    pub fn locate(&self, point: Point) -> Vector {
        self.turn(point - self.centroid)
    }

    /// The length, width and height of `points` in this frame, in metres.
    pub fn size_of(&self, points: impl Iterator<Item = Point>) -> Vector {
        extent(points.map(|point| self.locate(point)))
    }
}

/// The sides of the box around `positions`.
pub(crate) fn extent(mut positions: impl Iterator<Item = Vector>) -> Vector {
    let first = positions.next().unwrap_or_default();
    let (low, high) = positions.fold((first, first), |(low, high), position| (low.inf(&position), high.sup(&position)));
    high - low
}
